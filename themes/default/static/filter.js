// The filter box: hides the items that do not match. The URL keeps its state, and the history the place on the page.
"use strict";
{
  const input = /** @type {HTMLInputElement} */ (document.querySelector("input[data-filter]"));
  const only = /** @type {HTMLInputElement | null} */ (document.querySelector("input[data-only]"));
  const target = /** @type {HTMLSelectElement | null} */ (document.querySelector("select[data-targets]"));
  const status = document.querySelector(".filter output");
  const notice = element("p", { className: "notice", role: "status", hidden: true });
  const rows = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(input.dataset.filter ?? "")));
  /** What a row says of only some targets. */
  const parts = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".index li [data-on]")));
  const absence = element("p", { className: "notice" });

  /** @type {(Matchable & {row: HTMLElement})[] | undefined} */
  let items;
  /** @type {HTMLElement | undefined} */
  let best;

  const readItems = () => {
    // A modifier's row in the legend has all of its keywords and values.
    const legend = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".legend [data-words]")));
    // One that has been used has become a whole URL, and may have gained a query.
    const key = (/** @type {Element} */ link) => `${link.getAttribute("href")?.replace(/.*\/|\?[^#]*/g, "")} ${link.textContent}`;
    const values = new Map(legend.map((link) => [key(link), link.dataset.words]));
    const summaries = new Map(Array.from(document.querySelectorAll(".forms th > small"), (summary) => [summary.parentElement?.querySelector("a")?.pathname, summary.textContent]));
    return rows.map((row) => {
      const [first, ...others] = Array.from(/** @type {NodeListOf<HTMLElement>} */ (row.querySelectorAll("th a:not(.mark), .aliases th, .index li > a, .card :is(.name > *, code, span)")));
      const [name, page] = [first?.textContent ?? "", first instanceof HTMLAnchorElement ? first.pathname : ""];
      const suffix = row.closest("section")?.dataset.suffix;
      const names = [name, ...(suffix && !name.endsWith(suffix) ? [name + suffix] : []), ...others.flatMap((aliases) => aliases.textContent.split(", "))];
      const words = Array.from(row.querySelectorAll("td a"), (link) => `${link.textContent} ${values.get(key(link)) ?? ""}`);
      return { ...matchable(names, words.join(" | "), summaries.get(page) || row.querySelector(":scope > span")?.textContent), row };
    });
  };

  /** @param {string[]} suffixes */
  const apply = (suffixes) => {
    const { found, note } = input.value.trim() ? match((items ??= readItems()), input.value, suffixes) : { found: undefined, note: "" };
    const isOnTarget = (/** @type {HTMLElement} */ part) => !target?.value || includesPlace(part.dataset.on, target.selectedIndex - 1);
    // A reader who follows a link to what the target lacks needs to see where it is.
    const lacked = rows.find((row) => row.id && `#${row.id}` === location.hash && !isOnTarget(row));
    const isAllowed = (/** @type {HTMLElement} */ row) => (!only?.checked || row.querySelector(only.dataset.only ?? "") !== null) && (isOnTarget(row) || row === lacked);
    for (const part of parts) part.hidden = !isOnTarget(part) && !lacked?.contains(part);
    absence.textContent = `This is not on ${target?.value}.`;
    if (lacked) lacked.append(absence);
    else absence.remove();
    const shown = new Set((found?.map(({ row }) => row) ?? rows).filter(isAllowed));
    [best] = shown;
    /** @type {Map<HTMLElement, number>} */
    const groups = new Map();
    for (const row of rows) {
      if (row.hidden === shown.has(row)) row.hidden = !shown.has(row);
      const group = row.parentElement?.closest("section");
      if (group) groups.set(group, (groups.get(group) ?? 0) + Number(shown.has(row)));
    }
    for (const [group, count] of groups) {
      group.hidden = count === 0;
      group.style.setProperty("--rows", String(count));
    }
    if (status) status.textContent = shown.size < rows.length ? `${shown.size} of ${rows.length}` : "";
    const left = found?.length && !shown.size ? `${found.length} match, but ${target?.value ? `none on ${target.value}` : "none of them is this target's own"}.` : "";
    notice.textContent = `${note} ${left}`.trim();
    notice.hidden = !notice.textContent;
    setQuery("filter", input.value.trim());
    if (only) setQuery("own", only.checked ? "1" : "");
    if (target) showTarget(target.value || (rememberedTarget() && "all"));
    // A reload or a shared link would go to the fragment.
    if (fragmentElement()?.closest("[hidden]")) dropFragment();
  };

  loadMatching().then(({ targets, suffixes }) => {
    const update = () => {
      apply(suffixes);
      // Once the bar is stuck to the top, the first matches would be out of view above it.
      if (input.getBoundingClientRect().top < input.offsetHeight) (notice.hidden ? best?.closest("main")?.querySelector("section:not([hidden])") : notice)?.scrollIntoView();
    };
    /** A link may lead to something that the filter hides. @param {Element | null} wanted */
    const reveal = (wanted) => {
      if (!wanted?.closest("[hidden]")) return;
      input.value = "";
      if (only) only.checked = false;
      apply(suffixes);
      wanted.scrollIntoView();
    };
    input.parentElement?.after(notice);
    target?.addEventListener("input", () => rememberTarget(target.value));
    for (const control of [input, only, target]) control?.addEventListener("input", update);
    input.addEventListener("keydown", (event) => event.key === "Enter" && best?.querySelector("a")?.click());
    addEventListener("hashchange", () => {
      if (absence.isConnected) apply(suffixes);
      reveal(document.querySelector(":target"));
    });
    document.addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest("a") : null;
      if (link?.getAttribute("href")?.startsWith("#")) reveal(document.getElementById(link.hash.slice(1)));
    });
    // What the reader typed while the scripts loaded stays.
    input.value ||= getQuery("filter");
    if (only) only.checked ||= getQuery("own") !== "";
    const selectCurrent = () => target && (target.selectedIndex = placeOf(targets, currentTarget()) + 1);
    addEventListener("pageshow", ({ persisted }) => persisted && selectCurrent() && apply(suffixes));
    selectCurrent();
    const [linked, isNarrowed] = [fragmentElement(), input.value || only?.checked || target?.value];
    if (isNarrowed) apply(suffixes);
    if (keepPlace() || !linked || !isNarrowed) return;
    // The browser went to the fragment while every row was there.
    if (linked.closest("[hidden]")) scrollTo(0, 0);
    else linked.scrollIntoView();
  });
}
