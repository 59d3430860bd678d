// An instruction's page: narrows the forms and encodings to one target, which the URL keeps.
"use strict";
{
  const rows = Array.from(document.querySelectorAll(".support tbody tr"));
  const choice = element("select", {}, element("option", { value: "" }, "all targets"), ...rows.map((row) => element("option", {}, row.id)));
  const absent = element("p", { className: "notice", hidden: true });
  document.querySelector("#forms h2")?.after(element("p", {}, element("label", {}, "Show ", choice)), absent);

  const narrow = () => {
    const target = location.hash.slice(1);
    // A link to an encoding leaves the choice as it is.
    if (target && !rows.some((row) => row.id === target)) return;
    choice.value = target;
    for (const part of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".form, .example, .layout"))) {
      const targets = part.querySelector(":scope > :is(p, figcaption) > span")?.textContent.split(", ");
      part.hidden = target !== "" && targets?.includes(target) === false;
    }
    absent.textContent = `This instruction is not on ${target}.`;
    absent.hidden = document.querySelector(".form:not([hidden])") !== null;
  };

  choice.addEventListener("change", () => {
    const place = scrollY;
    location.replace(`#${choice.value}`);
    scrollTo({ top: place });
    choice.focus();
  });
  addEventListener("hashchange", narrow);
  narrow();
}
