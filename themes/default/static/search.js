// Search on every page, opened with "/". The index loads when it is first needed.
"use strict";

/**
 * @typedef {{sort: string, name: string, detail: string, url: string, words: string}} Entry
 * @typedef {Entry & {key: string, parts: string[], text: string}} Item
 * @typedef {{instruction_url: string, suffixes: string[], targets: string[],
 *   instructions: [name: string, targets: number, aliasOf: string][], entries: Entry[]}} Index
 */
{
  const MOST_RESULTS = 40;
  /** Operands of one name are many, and would crowd out the rest. */
  const MOST_OF_ONE_NAME = 6;
  const root = document.documentElement.dataset.root ?? "";

  /** @type {Item[]} */
  let items = [];
  /** @type {string[]} */
  let suffixes = [];
  /** @type {Promise<void> | undefined} */
  let loading;

  const load = async () => {
    const index = /** @type {Index} */ (await loadData(`${root}search-index.js`));
    const instructions = index.instructions.map(([name, targets, aliasOf]) => ({
      sort: aliasOf ? "alias" : "instruction",
      name,
      detail: (aliasOf ? `of ${aliasOf} · ` : "") + index.targets[targets],
      url: index.instruction_url.replace("*", aliasOf || name),
      words: "",
    }));
    suffixes = index.suffixes;
    items = [...index.entries, ...instructions].map((entry) => {
      const key = entry.name.toLowerCase();
      return { ...entry, key, parts: key.split(/[_ ]/), text: `${key} ${entry.words.toLowerCase()}` };
    });
  };

  /**
   * Whether two words are at most `edits` apart, where swapping neighbours is one edit.
   * @type {(a: string, b: string, edits: number) => boolean}
   */
  const isNear = (a, b, edits) => {
    if (Math.abs(a.length - b.length) > edits) return false;
    let same = 0;
    while (same < a.length && a[same] === b[same]) same++;
    if (same === a.length || same === b.length) return true;
    if (edits === 0) return false;
    const [restA, restB] = [a.slice(same), b.slice(same)];
    const isSwap = restA[0] === restB[1] && restA[1] === restB[0];
    const ways = [[1, 1], [1, 0], [0, 1], ...(isSwap ? [[2, 2]] : [])];
    return ways.some(([fromA, fromB]) => isNear(restA.slice(fromA), restB.slice(fromB), edits - 1));
  };

  /** @param {string} word */
  const withoutSuffix = (word) => {
    const suffix = suffixes.find((ending) => word.endsWith(ending) && word !== ending);
    return suffix ? word.slice(0, -suffix.length) : word;
  };

  /**
   * Lower is better; Infinity is no match.
   * @type {(item: Item, words: string[], joined: string) => number}
   */
  const rank = (item, words, joined) => {
    const length = item.key.length / 100 + (item.sort === "operand" || item.sort === "alias" ? 0.5 : 0);
    if (item.key === joined || item.key === words.join(" ")) return length;
    if (!words.every((word) => item.text.includes(word))) return Infinity;
    const misses = words.map((word) => (item.parts.includes(word) ? 0 : item.key.startsWith(word) ? 0.5 : item.key.includes(word) ? 1 : 2));
    return 2 + misses.reduce((/** @type {number} */ sum, miss) => sum + miss, 0) + length;
  };

  /** @type {(item: Item, words: string[], joined: string) => number} */
  const rankWithTypos = (item, words, joined) => {
    if (joined.length > 2 && isNear(joined, item.key, 1)) return 1;
    if (joined.length > 7 && isNear(joined, item.key, 2)) return 2;
    const fits = (/** @type {string} */ word) => item.key.includes(word) || (word.length > 2 && item.parts.some((part) => isNear(word, part, 1)));
    return joined.split("_").every(fits) || words.every(fits) ? 3 + item.key.length / 100 : Infinity;
  };

  /** @type {(ranker: typeof rank, words: string[]) => Item[]} */
  const ranked = (ranker, words) => {
    const joined = words.join("_");
    const found = items.map((item) => ({ item, rank: ranker(item, words, joined) })).filter((result) => result.rank < Infinity);
    return found.sort((a, b) => a.rank - b.rank).map((result) => result.item);
  };

  /**
   * The instructions and modifiers in a line of assembly.
   * @param {string[]} words
   */
  const inLine = (words) =>
    words.flatMap((word) => {
      const keyword = word.split(":")[0] ?? word;
      const isNamed = (/** @type {Item} */ item) =>
        item.sort === "modifier" ? item.text.split(" ").includes(keyword) : item.key === keyword && ["instruction", "alias"].includes(item.sort);
      return items.filter(isNamed);
    });

  /** @param {string} query */
  const find = (query) => {
    const code = query.toLowerCase().replace(/(;|\/\/).*/, "").replace(/^\s*[\w.$]+:\s/, "");
    const words = code.slice(0, 300).split(/[\s,]+/).filter(Boolean).map(withoutSuffix);
    const [first] = words;
    if (!first) return [];
    const steps = [
      () => (code.includes(",") ? inLine(words) : []),
      () => ranked(rank, words),
      () => inLine(words),
      () => ranked(rankWithTypos, words),
      () => ranked(rankWithTypos, [first]),
    ];
    /** @type {Map<string, number>} */
    const seen = new Map();
    const found = steps.reduce((/** @type {Item[]} */ results, step) => (results.length ? results : step()), []);
    return [...new Set(found)].filter((item) => (seen.set(item.key, (seen.get(item.key) ?? 0) + 1).get(item.key) ?? 0) <= MOST_OF_ONE_NAME);
  };

  const label = "Search instructions, modifiers, operands and GPUs";
  const input = element("input", { type: "search", role: "combobox", ariaLabel: label, placeholder: label, autocomplete: "off", spellcheck: false });
  const list = element("div", { id: "isadoc-results", role: "listbox", ariaLabel: "Results" });
  const status = element("p", { role: "status" });
  const dialog = element("dialog", { className: "search", ariaLabel: "Search" }, input, list, status);
  input.setAttribute("aria-controls", list.id);
  let selected = 0;

  /** @param {number} index */
  const select = (index) => {
    selected = (index + list.children.length) % list.children.length || 0;
    Array.from(list.children).forEach((option, place) => (option.ariaSelected = String(place === selected)));
    const option = list.children[selected];
    option?.scrollIntoView({ block: "nearest" });
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  };

  const update = () => {
    const found = find(input.value);
    list.replaceChildren(
      ...found.slice(0, MOST_RESULTS).map((item, index) => {
        const option = element("a", { id: `isadoc-result-${index}`, role: "option", href: root + item.url, tabIndex: -1 });
        option.append(element("b", {}, item.name), element("small", {}, item.sort), element("span", {}, item.detail));
        return option;
      }),
    );
    list.hidden = found.length === 0;
    input.ariaExpanded = String(found.length > 0);
    const count = found.length > MOST_RESULTS ? `The first ${MOST_RESULTS} of ${found.length}` : `${found.length || "Nothing"} found`;
    status.textContent = input.value.trim() ? count : "Type a name or its parts, or paste a line of assembly.";
    select(0);
  };

  const refresh = () => (loading ??= load()).then(update, () => (status.textContent = "The search index did not load."));
  const open = () => {
    if (!dialog.isConnected) document.body.append(dialog);
    input.ariaExpanded ??= "false";
    dialog.showModal();
    input.select();
    refresh();
  };

  input.addEventListener("input", () => {
    setQuery("q", input.value);
    refresh();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") select(selected + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key === "Enter") loading?.then(() => list.querySelectorAll("a")[selected]?.click());
    else if (event.key === "Escape") dialog.close();
    else return;
    event.preventDefault();
  });
  // The event comes late, and the dialog may be open again by then.
  dialog.addEventListener("close", () => setQuery("q", dialog.open ? input.value : ""));
  dialog.addEventListener("click", (event) => {
    // A result on this same page loads nothing, so the dialog would stay over it.
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (event.target === dialog || link?.pathname === location.pathname) dialog.close();
  });
  document.addEventListener("keydown", (event) => {
    // The dialog's own field keeps the focus for a moment after it closes.
    const isTyping = event.target !== input && event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea");
    if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || dialog.open) return;
    event.preventDefault();
    open();
  });
  document.querySelector(".tools")?.prepend(element("button", { type: "button", onclick: open }, "Search", element("kbd", { ariaHidden: "true" }, "/")));
  input.value = getQuery("q");
  if (input.value) open();
}
