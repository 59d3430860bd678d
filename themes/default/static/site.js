// What every page has: the colour theme and copy buttons. It runs before the first paint.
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
  history.replaceState(null, "", url);
}

/** @param {string} name */
function getQuery(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * Whether an element holds for the target at this place in the list of all. Its `data-on` has runs such as "0-3 7".
 * @param {HTMLElement} part
 * @param {number} place
 */
function holdsOn(part, place) {
  const runs = part.dataset.on?.split(" ").map((run) => run.split("-").map(Number));
  return runs?.some(([first = 0, last = first]) => first <= place && place <= last) ?? true;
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
  // Storage throws where the reader has turned it off.
  try {
    root.dataset.theme = localStorage.getItem("isadoc-theme") ?? "";
  } catch {
    root.dataset.theme = "";
  }

  const switchTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = theme;
    try {
      localStorage.setItem("isadoc-theme", theme === system ? "" : theme);
    } catch {
      // The choice then lasts for this page.
    }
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

  document.addEventListener("DOMContentLoaded", () => {
    const theme = element("button", { type: "button", ariaLabel: "Switch between light and dark", onclick: switchTheme }, "◐");
    document.querySelector(".tools")?.append(theme);
    for (const code of document.querySelectorAll(".copyable > code")) code.after(copyButton(code));
    if (matchMedia("(width < 56rem)").matches) document.querySelector(".contents details")?.removeAttribute("open");
    // A table that scrolls must be within the keyboard's reach.
    for (const table of document.querySelectorAll("main:not(.target) table")) {
      if (table.scrollWidth > table.clientWidth) table.setAttribute("tabindex", "0");
    }
  });
}
