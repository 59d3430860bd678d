// What every page has: the colour theme, the menu, copy buttons and the reader's target. It runs before the first paint.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children Strings stay text.
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Keeps a value in the URL's query without adding to the history.
 * @param {string} name
 * @param {string} value Empty to take it out.
 */
function setQuery(name, value) {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(history.state, "", url);
}

/** @param {string} name */
function getQuery(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * Whether runs such as "0-3 7" include a place in the list of targets. No runs stand for all places.
 * @param {string | undefined} runs
 * @param {number} place
 */
function includesPlace(runs, place) {
  const ends = runs?.split(" ").map((run) => run.split("-").map(Number));
  return !runs || (ends ?? []).some(([first = 0, last = first]) => first <= place && place <= last);
}

/**
 * The place of the target that has this name, GPU or former name, or -1.
 * @param {string[][]} targets
 * @param {string} name
 */
function placeOf(targets, name) {
  return targets.findIndex((names) => names.some((known) => known.toLowerCase() === name.trim().toLowerCase()));
}

/**
 * Reads a choice of the reader's or, with a value, keeps it.
 * @param {string} key
 * @param {string} [value]
 */
function stored(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key) ?? "";
  } catch {
    // Storage throws where the reader has turned it off. The choice then lasts for this page.
    return "";
  }
}

/** The target that the reader chose, or "". Opening a URL chooses nothing. */
function rememberedTarget() {
  return stored("isadoc-target");
}

/** @param {string} name Empty for all targets. */
function rememberTarget(name) {
  stored("isadoc-target", name);
  dispatchEvent(new Event("targetchange"));
}

/**
 * Notes in the URL which target a page now shows, so that a reload, Back or a shared link shows the same.
 * @param {string} name
 */
function showTarget(name) {
  setQuery("target", name);
  dispatchEvent(new Event("targetchange"));
}

/** The name of the target that this page is about, or else that its URL names, or else the reader's. It may be "all" or "". */
function currentTarget() {
  return document.querySelector("main")?.dataset.target ?? (getQuery("target") || rememberedTarget());
}

/**
 * Whether a click opens its link in this tab.
 * @param {MouseEvent} event
 */
function isPlainClick(event) {
  return !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

/** The element that the URL's fragment names. `:target` outlasts a fragment that a script has taken out. */
function fragmentElement() {
  return location.hash ? document.querySelector(":target") : null;
}

function dropFragment() {
  history.replaceState(history.state, "", location.pathname + location.search);
}

/**
 * Keeps the reader's place in the history, and returns to it. Browsers keep a distance from the top, which is wrong
 * once a script has hidden parts of the page, and where sections out of view have no height yet.
 * @returns {boolean} Whether there was a place to return to.
 */
function keepPlace() {
  const LANDMARK = "main :is(tbody tr, li, .card, .does, .form, .layout, .porting)";
  const landmarks = () => Array.from(document.querySelectorAll(LANDMARK));
  const save = () => {
    const x = (document.querySelector("main")?.getBoundingClientRect().left ?? 0) + 50;
    /** @type {Element | null | undefined} */
    let landmark;
    for (let y = 150; !landmark && scrollY && y < innerHeight; y += 20) landmark = document.elementFromPoint(x, y)?.closest(LANDMARK);
    const place = landmark ? { index: landmarks().indexOf(landmark), top: landmark.getBoundingClientRect().top } : { index: -1, top: -scrollY };
    history.replaceState({ ...history.state, place }, "");
  };
  const { place } = history.state ?? {};
  const landmark = place && (landmarks()[place.index] ?? document.documentElement);
  /** @param {number} frames The sections around it are laid out in the next few. */
  const restore = (frames) => {
    scrollBy(0, landmark.getBoundingClientRect().top - place.top);
    if (frames) requestAnimationFrame(() => restore(frames - 1));
  };
  const isKept = Boolean(landmark) && !landmark.closest("[hidden]");
  if (isKept) restore(8);
  for (const type of ["scrollend", "change"]) document.addEventListener(type, save);
  document.addEventListener("click", save, { capture: true });
  return isKept;
}

/** @type {Map<Element | null, (data: unknown) => void>} */
const awaitedData = new Map();

/**
 * Loads a generated script of data, which a page on file:// may do though it may not fetch.
 * @param {string} src
 * @returns {Promise<unknown>}
 */
function loadData(src) {
  return new Promise((resolve, reject) => {
    const script = element("script", { src, onerror: reject });
    awaitedData.set(script, resolve);
    document.head.append(script);
  });
}

/** @type {Map<string, Promise<unknown>>} */
const loadedOnce = new Map();

/**
 * Loads one of the site's scripts, unless that has been done.
 * @param {string} path From the site's root.
 */
function loadOnce(path) {
  const forget = (/** @type {unknown} */ error) => {
    loadedOnce.delete(path);
    throw error;
  };
  if (!loadedOnce.has(path)) loadedOnce.set(path, loadData((document.documentElement.dataset.root ?? "") + path).catch(forget));
  return /** @type {Promise<unknown>} */ (loadedOnce.get(path));
}

/** Each target's names, its own first, and the suffixes of mnemonics. Then the pages of targets, and of each operand by target. */
function loadTargets() {
  return /** @type {Promise<{targets: string[][], suffixes: string[], pages: string[], subjects: Record<number, string>[], waits: Record<number, string>}>} */ (loadOnce("targets.js"));
}

/** Loads the functions of match.js, and what they need. */
async function loadMatching() {
  return (await Promise.all([loadTargets(), loadOnce("static/match.js")]))[0];
}

/** @type {Finder | undefined} */
let siteFinder;

/** Loads the search index, and find.js, which reads it. */
async function loadFinder() {
  const [index, site] = await Promise.all([/** @type {Promise<Index>} */ (loadOnce("search-index.js")), loadMatching(), loadOnce("static/find.js")]);
  return (siteFinder ??= new Finder(index, site));
}

/**
 * What each script of data calls.
 * @param {unknown} data
 */
function dataLoaded(data) {
  awaitedData.get(document.currentScript)?.(data);
}

{
  const root = document.documentElement;
  root.classList.add("js");
  root.dataset.theme = stored("isadoc-theme");

  const switchTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = theme;
    stored("isadoc-theme", theme === system ? "" : theme);
  };

  /** @param {Element} code */
  const copyButton = (code) => {
    const button = element("button", { type: "button", className: "copy" }, "Copy");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
      } catch {
        getSelection()?.selectAllChildren(code);
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    return button;
  };

  /** Folds the header's links behind a button wherever they do not fit on one line. */
  const addMenu = () => {
    const nav = document.querySelector("body > header nav");
    if (!nav) return;
    const menu = element("button", { type: "button", className: "menu", ariaExpanded: "false" }, "Menu");
    // Tab then leads from the button into the links.
    nav.before(menu);
    const fit = () => {
      nav.parentElement?.classList.remove("folded");
      const [first, last] = [nav.firstElementChild, nav.lastElementChild].map((link) => link?.getBoundingClientRect().top);
      nav.parentElement?.classList.toggle("folded", first !== last || matchMedia("(width < 56rem)").matches);
    };
    fit();
    addEventListener("resize", fit);
    document.addEventListener("click", ({ target }) => (menu.ariaExpanded = String(target === menu && menu.ariaExpanded === "false")));
    document.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || menu.ariaExpanded === "false") return;
      menu.ariaExpanded = "false";
      menu.focus();
    });
  };

  document.addEventListener("DOMContentLoaded", () => {
    const theme = element("button", { type: "button", ariaLabel: "Switch between light and dark", onclick: switchTheme }, "◐");
    document.querySelector(".tools")?.append(theme);
    addMenu();
    document.addEventListener("click", ({ target }) => {
      for (const open of document.querySelectorAll(".switch[open]")) {
        if (target instanceof Node && !open.contains(target)) open.removeAttribute("open");
      }
    });
    for (const code of document.querySelectorAll(".copyable > code")) code.after(copyButton(code));
    const isNarrow = matchMedia("(width < 56rem)").matches;
    for (const part of document.querySelectorAll(".contents details, .overview, .support details")) {
      part.toggleAttribute("open", !isNarrow || part.contains(document.querySelector(":target")));
    }
    // A table that scrolls must be within the keyboard's reach.
    for (const table of document.querySelectorAll("main:not(.target) table")) {
      if (table.scrollWidth > table.clientWidth) table.setAttribute("tabindex", "0");
    }
  });
}

// The reader's target, from page to page.
{
  const root = new URL(document.documentElement.dataset.root || ".", location.href);
  /** @type {WeakSet<HTMLAnchorElement>} */
  const carrying = new WeakSet();
  /** The paths of pages that are about one target, once they have loaded. @type {Set<string>} */
  let targeted = new Set();

  /**
   * Has a link carry the current target, unless the next page would show that anyway.
   * A target's page has too many links to change them all, so each is changed as it is used.
   * @param {Event} event
   */
  const carryTarget = ({ target }) => {
    const link = target instanceof Element ? target.closest("a[href]") : null;
    if (!(link instanceof HTMLAnchorElement) || !link.href.startsWith(root.href) || !link.pathname.endsWith(".html")) return;
    const [url, name] = [new URL(link.href), currentTarget()];
    const staysHere = url.pathname === location.pathname && (link.getAttribute("href")?.startsWith("#") || document.querySelector("main[data-target]"));
    const hasTarget = link.dataset.choose || targeted.has(url.pathname) || url.hash === `#${name}` || (url.searchParams.has("target") && !carrying.has(link));
    if (staysHere || hasTarget) return;
    if (name === rememberedTarget() || (name === "all" && !rememberedTarget())) url.searchParams.delete("target");
    else url.searchParams.set("target", name);
    if (url.href !== link.href) link.href = url.href;
    carrying.add(link);
  };
  for (const type of ["pointerdown", "contextmenu", "click"]) document.addEventListener(type, carryTarget, { capture: true });

  document.addEventListener("click", (event) => {
    const name = event.target instanceof Element && event.target.closest("a")?.dataset.choose;
    if (name && isPlainClick(event)) rememberTarget(name);
  });

  /** @type {WeakMap<HTMLAnchorElement, string>} */
  const firstHrefs = new WeakMap();
  const offer = element("p", { className: "offer" });

  /** Moves links to operands and wait states to the current target, and says so if that is not the reader's. */
  const follow = async () => {
    const main = document.querySelector("main");
    if (!currentTarget() && !main?.matches(".instruction")) return offer.remove();
    const { targets, pages, subjects } = await loadTargets();
    const [place = -1, chosen = -1] = [currentTarget(), rememberedTarget()].map((name) => placeOf(targets, name));
    const byPath = new Map(subjects.flatMap((subject) => Object.values(subject).map((path) => [root.pathname + path, subject])));
    targeted = new Set([...byPath.keys(), ...pages.map((path) => root.pathname + path)]);
    for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("main:is(.instruction, .prose) a:not([data-choose])"))) {
      const subject = byPath.get(link.pathname);
      if (!subject) continue;
      if (!firstHrefs.has(link)) firstHrefs.set(link, link.href);
      // An instruction that the target lacks is shown with other targets' operands.
      const path = main?.matches(".one, .prose") && subject[place];
      link.href = path ? root + path + link.hash : (firstHrefs.get(link) ?? "");
    }

    const [name, chosenName] = [targets[place]?.[0], targets[chosen]?.[0]];
    if (!name || place === chosen || !main?.matches("[data-target], .instruction, .index")) return offer.remove();
    offer.replaceChildren(element("button", { type: "button", onclick: () => rememberTarget(name) }, `Make ${name} my target`));
    if (chosenName) {
      const url = new URL(main.dataset.target ? root + (byPath.get(location.pathname)?.[chosen] ?? pages[chosen] ?? "") : location.pathname + location.search, location.href);
      if (!main.dataset.target) url.searchParams.set("target", chosenName);
      const link = element("a", { href: url.href }, chosenName);
      link.dataset.choose = chosenName;
      offer.prepend(`This page shows ${name}, and your target is `, link, ". ");
    }
    offer.classList.toggle("notice", Boolean(chosenName));
    (main.querySelector(".choice") ?? main.querySelector("h1"))?.after(offer);
  };

  document.addEventListener("DOMContentLoaded", () => {
    // A link may have carried a target to a page that has one of its own.
    if (getQuery("target") && document.querySelector("main[data-target]")) setQuery("target", "");
    follow();
  });
  addEventListener("targetchange", follow);
  // The choice may have changed on a later page, while the browser kept this one.
  addEventListener("pageshow", ({ persisted }) => persisted && follow());
}
