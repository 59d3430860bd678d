// An instruction's page: shows it as one target has it, which is the reader's unless the URL names another.
"use strict";
{
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  /** @param {string} selector */
  const all = (selector) => Array.from(/** @type {NodeListOf<HTMLElement>} */ (main.querySelectorAll(selector)));
  const runs = all("[data-run]");
  const notes = main.querySelector(".notes");
  const name = main.querySelector("h1")?.textContent;
  const ALL = "all";

  // Where targets have a form's facts under other definitions, each way but the newest is a template.
  for (const template of main.querySelectorAll("template")) {
    const shape = element("div", { className: "other-shape", hidden: true }, template.content);
    shape.dataset.on = template.dataset.on;
    template.replaceWith(shape);
  }

  /**
   * Leaves only what is true of a target. If it lacks the instruction, the page is as for all but for the porting notes.
   * @type {(place: number, hasIt: boolean) => void}
   */
  const narrow = (place, hasIt) => {
    main.classList.toggle("one", hasIt);
    for (const part of all("[data-on]")) {
      const isNarrowed = hasIt || (place >= 0 && notes?.contains(part));
      part.hidden = isNarrowed ? !includesPlace(part.dataset.on, place) : part.matches(".other-shape");
    }
    for (const label of all("dt")) {
      let next = label.nextElementSibling;
      while (next instanceof HTMLElement && next.hidden) next = next.nextElementSibling;
      label.hidden = next?.tagName !== "DD";
    }
    for (const list of all(".notes, .related")) list.hidden = !list.querySelector(":scope > :not(h2, [hidden])");
  };

  /**
   * What a reader must know before the rest: that the target lacks the instruction, or has it under another name.
   * @type {(target: string, run: HTMLElement | undefined) => (Node | string)[]}
   */
  const caveat = (target, run) => {
    if (!run) return [`This instruction is not on ${target}. The page shows the targets that have it.`];
    if (run.dataset.name) {
      const here = "alias" in run.dataset ? `The assembler takes ${name} as an alias.` : `The assembler does not take ${name}.`;
      return [`On ${target}, its name is `, element("b", {}, run.dataset.name), `. ${here}`];
    }
    if (!run.matches(".namesake")) return [];
    const difference = all(".support dt").find((term) => term.textContent === run.textContent)?.nextElementSibling;
    return [`On ${target}: `, ...Array.from(difference?.childNodes ?? [], (node) => node.cloneNode(true))];
  };

  const waitsPart = main.querySelector(".waits > div");
  const forAllTargets = Array.from(waitsPart?.childNodes ?? []);
  let waitsTurn = 0;

  /**
   * Shows the rows of one target. They are in a script of that target's, since thousands of pages share them.
   * @type {(target: string | undefined, run: HTMLElement | undefined, script: string | undefined) => Promise<void>}
   */
  const showWaits = async (target, run, script) => {
    if (!waitsPart) return;
    const turn = ++waitsTurn;
    waitsPart.replaceChildren(...forAllTargets, run ? "" : " Choose one that has this instruction, at the top of the page.");
    if (!run) return;
    if (!script) return waitsPart.replaceChildren(`No wait states are listed for ${target}.`);
    const data = /** @type {{table: string, rows: string[], href: string, lists: {sides: number[][], names: string[]}[]} | undefined} */ (await loadOnce(script).catch(() => undefined));
    if (turn !== waitsTurn) return;
    if (!data) return waitsPart.append(` Those of ${target} did not load.`);
    const list = data.lists.find(({ names }) => names.includes(run.dataset.name ?? name ?? ""));
    if (!list) return;
    const tables = list.sides.flatMap((rows, side) => {
      // The generator has escaped these.
      const table = element("div", { innerHTML: data.table });
      table.querySelector("tbody")?.insertAdjacentHTML("beforeend", rows.map((row) => data.rows[row]).join(""));
      return rows.length ? [element("h3", {}, side ? "What it must wait for" : "What must wait after it"), table] : [];
    });
    const link = element("a", { href: data.href }, `the table of ${target}`);
    const source = tables.length ? ["These rows are from ", link, ". Where several fit, all must be met."] : ["No row of ", link, " has it as the first or the second instruction."];
    waitsPart.replaceChildren(element("p", { className: "quiet" }, ...source), ...tables);
  };

  loadTargets().then(async ({ targets, pages, waits }) => {
    let waitsShown = Promise.resolve();
    const runOf = (/** @type {number} */ place) => runs.find((run) => includesPlace(run.dataset.run, place));
    const options = targets.map(([name], place) => element("option", { value: name }, runOf(place) ? `${name}` : `${name} (lacks it)`));
    const choice = element("select", {}, element("option", { value: ALL }, "All targets"), ...options.reverse());
    const notice = element("p", { className: "notice", role: "status", hidden: true });
    main.querySelector("h1")?.after(element("label", { className: "choice" }, "Target ", choice), notice);

    /** @param {number} place -1 for all targets. */
    const show = (place) => {
      const [target, run] = [targets[place]?.[0], runOf(place)];
      choice.value = target ?? ALL;
      narrow(place, Boolean(run));
      waitsShown = showWaits(target, run, waits[place]);
      for (const link of runs) link.ariaCurrent = link === run ? "true" : null;
      if (run instanceof HTMLAnchorElement) run.href = `${document.documentElement.dataset.root}${pages[place]}${run.hash}`;
      notice.replaceChildren(...(target ? caveat(target, run) : []));
      notice.hidden = !notice.firstChild;
      // What to write in its place is then what the reader came for.
      if (notes && target && !run) notice.after(notes);
      else if (notes) main.append(notes);
      if (placeOf(targets, location.hash.slice(1)) >= 0) dropFragment();
      // With no choice the URL names none, so that this page follows a later one.
      showTarget(target ?? (rememberedTarget() && ALL));
    };

    const showCurrent = () => {
      const [linked, asked] = [placeOf(targets, location.hash.slice(1)), getQuery("target")];
      const isUnknown = linked < 0 && asked && asked !== ALL && placeOf(targets, asked) < 0;
      show(linked >= 0 ? linked : placeOf(targets, isUnknown ? rememberedTarget() : currentTarget()));
      if (isUnknown) Object.assign(notice, { hidden: false }).prepend(`There is no target or GPU ${asked}. `);
    };

    choice.addEventListener("change", () => {
      rememberTarget(choice.value === ALL ? "" : choice.value);
      show(placeOf(targets, choice.value));
    });
    for (const run of runs) {
      // The first click shows one of the run's targets, and the next leads to that one's list. Neither is a choice.
      run.addEventListener("click", (event) => {
        if (run.ariaCurrent || !isPlainClick(event)) return;
        event.preventDefault();
        const chosen = placeOf(targets, rememberedTarget());
        show(runOf(chosen) === run ? chosen : targets.findLastIndex((_, place) => runOf(place) === run));
      });
    }
    addEventListener("hashchange", showCurrent);
    addEventListener("pageshow", ({ persisted }) => persisted && showCurrent());
    showCurrent();
    await waitsShown;
    // The browser went to the fragment while other targets' parts stood above it.
    if (!keepPlace()) fragmentElement()?.scrollIntoView();
  });
}
