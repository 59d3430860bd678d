// The filter box: hides the items that lack any of its words.
"use strict";
{
  const input = document.querySelector("input[data-filter]");
  const only = document.querySelector("input[data-only]");
  const target = /** @type {HTMLSelectElement | null} */ (document.querySelector("select[data-targets]"));
  const status = document.querySelector(".filter output");

  /** @type {{item: HTMLElement, text: string}[] | undefined} */
  let items;

  /** @param {HTMLInputElement} box */
  const apply = (box) => {
    const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(box.dataset.filter ?? ""));
    items ??= Array.from(all, (item) => ({
      item,
      text: Array.from(item.children, (part) => part.textContent).join(" ").toLowerCase(),
    }));
    const words = box.value.toLowerCase().split(/[\s,]+/).filter(Boolean);
    const mark = only instanceof HTMLInputElement && only.checked ? only.dataset.only : undefined;
    /** @type {Map<HTMLElement, number>} */
    const groups = new Map();
    let shown = 0;
    for (const { item, text } of items) {
      const matches = words.every((word) => text.includes(word)) && (!mark || item.querySelector(mark) !== null) && (!target?.value || holdsOn(item, target.selectedIndex - 1));
      if (item.hidden === matches) item.hidden = !matches;
      shown += Number(matches);
      const group = item.parentElement?.closest("section");
      if (group) groups.set(group, (groups.get(group) ?? 0) + Number(matches));
    }
    for (const [group, rows] of groups) {
      group.hidden = rows === 0;
      group.style.setProperty("--rows", String(rows));
    }
    if (status) status.textContent = words.length || mark || target?.value ? `${shown} of ${items.length}` : "";
    setQuery("filter", box.value.trim());
    if (target) setQuery("target", target.value);
  };

  if (input instanceof HTMLInputElement) {
    const update = () => {
      apply(input);
      // Once the bar is stuck to the top, the first matches would be out of view above it.
      if (input.getBoundingClientRect().top < input.offsetHeight) {
        document.querySelector(".forms:not([hidden])")?.scrollIntoView();
      }
    };
    input.addEventListener("input", update);
    only?.addEventListener("change", update);
    target?.addEventListener("change", update);
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") items?.find(({ item }) => !item.hidden)?.item.querySelector("a")?.click();
    });
    // A link may lead to something that the filter hides.
    addEventListener("hashchange", () => {
      const wanted = document.querySelector(":target");
      if (!wanted?.closest("[hidden]")) return;
      input.value = "";
      if (only instanceof HTMLInputElement) only.checked = false;
      apply(input);
      wanted.scrollIntoView();
    });
    input.value = getQuery("filter");
    if (target) target.value = Array.from(target.options).find((option) => option.dataset.names?.split(" ").includes(getQuery("target")))?.value ?? "";
    if (input.value || target?.value) apply(input);
  }
}
