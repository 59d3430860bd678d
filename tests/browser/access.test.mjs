import assert from "node:assert/strict";
import axe from "axe-core";
import { amdgpu, samplePages, scenario, search, toy } from "./scenario.mjs";

/** In long lists and tables, it keeps two of the items that differ only in their words and addresses. */
function dropRepeats() {
  const look = (element) => [element.tagName, element.className, element.style.cssText, element.getAttributeNames(), element.textContent.trim() === ""];
  for (const parent of [...document.querySelectorAll("main *")].filter((element) => element.childElementCount > 20)) {
    const counts = new Map();
    for (const child of [...parent.children].filter((child) => !child.matches("td, th"))) {
      const looks = [...new Set([child, ...child.querySelectorAll("*")].map((element) => look(element).join()))].join();
      counts.set(looks, (counts.get(looks) ?? 0) + 1);
      if (counts.get(looks) > 2) child.remove();
    }
  }
}

/** The dark scheme changes only colours, so only the rules about those run again. */
async function seriousFaults(page, colorScheme) {
  await page.evaluate(dropRepeats);
  await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], ...(colorScheme === "dark" && { runOnly: ["color-contrast", "link-in-text-block"] }) };
  const { violations } = await page.evaluate((options) => window.axe.run(options), options);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${page.url()}: ${id} at ${nodes[0].html}`);
}

// A real target's page takes axe too long, so the toy's stand in for them.
const everyKind = [
  ...["isa/TOY2.html", "isa/toy1_signal_cccccc.html", "definitions.html", "instructions/neg.html#toy2"].map(toy.url),
  ...samplePages().map(amdgpu.url),
  amdgpu.url("instructions/buffer_load_dword.html"),
  amdgpu.url("compare/gfx90a-gfx942.html"),
  amdgpu.url("compare/index.html?old=gfx90a&new=gfx942&filter=32x32"),
];

async function visit(page, url) {
  await page.goto(url);
  if (url.includes("?old=")) await page.locator(".pair ins").first().waitFor();
  if (url.includes("?q=")) await page.getByRole("option").first().waitFor();
}

for (const colorScheme of ["light", "dark"]) {
  scenario(`axe finds no serious fault on any kind of page, ${colorScheme}`, { colorScheme }, async (page) => {
    const faults = [];
    for (const url of everyKind) {
      await visit(page, url);
      faults.push(...(await seriousFaults(page, colorScheme)));
    }
    await page.goto(amdgpu.url("404.html"));
    await search(page, "dpp");
    faults.push(...(await seriousFaults(page, colorScheme)));
    await page.goto("about:blank");
    // Without what would take the browser away.
    await page.setContent(toy.read("manual.html").replace(/<meta http-equiv.*?>|<script>.*?<\/script>/gs, ""));
    faults.push(...(await seriousFaults(page, colorScheme)));
    assert.deepEqual(faults, []);
  });
}

scenario("no page scrolls sideways at 390 px", { viewport: { width: 390, height: 844 } }, async (page) => {
  const wide = [];
  for (const url of [...everyKind, amdgpu.url("AMDGPU/AMDGPUAsmGFX11.html"), amdgpu.url("index.html?q=mfma")]) {
    await visit(page, url);
    // Sections out of view would not be laid out, and would clip what is too wide.
    await page.addStyleTag({ content: "* { content-visibility: visible !important }" });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    if (width > 390) wide.push(`${url}: ${width} px`);
  }
  assert.deepEqual(wide, []);
});
