// A target's page: shows an operand's or a modifier's facts while it is hovered or focused.
"use strict";
{
  const tip = element("div", { className: "tip", id: "isadoc-tip", role: "tooltip", hidden: true });
  document.querySelector("main")?.append(tip);

  /** @type {Element | null} */
  let described = null;

  const hide = () => {
    tip.hidden = true;
    described?.removeAttribute("aria-describedby");
    described = null;
  };

  /** @param {EventTarget | null} at */
  const show = (at) => {
    hide();
    const link = at instanceof Element ? at.closest(".forms td a") : null;
    const rows = document.querySelectorAll(`.legend a[href="${CSS.escape(link?.getAttribute("href") ?? "")}"]`);
    // Modifiers that share a heading share a link.
    const entry = Array.from(rows).find((row) => row.textContent === link?.textContent) ?? rows[0];
    const cells = entry?.closest("tr")?.cells;
    if (!link || !cells) return;
    tip.replaceChildren(element("b", {}, cells[1]?.textContent ?? ""), cells[2]?.textContent ?? "");
    tip.hidden = false;
    const place = link.getBoundingClientRect();
    const fitsBelow = place.bottom + tip.offsetHeight + 8 < innerHeight;
    tip.style.top = `${fitsBelow ? place.bottom + 6 : place.top - tip.offsetHeight - 6}px`;
    tip.style.left = `${Math.max(8, Math.min(place.left, document.documentElement.clientWidth - tip.offsetWidth - 8))}px`;
    link.setAttribute("aria-describedby", tip.id);
    described = link;
  };

  document.addEventListener("mouseover", (event) => show(event.target));
  document.addEventListener("focusin", (event) => show(event.target));
  document.addEventListener("focusout", hide);
  document.addEventListener("scroll", () => show(described), { passive: true });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    hide();
    document.querySelector(".switch")?.removeAttribute("open");
  });
}
