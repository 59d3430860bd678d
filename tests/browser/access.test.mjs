import assert from "node:assert/strict";
import axe from "axe-core";
import { amdgpu, samplePages, scenario, toy } from "./scenario.mjs";

async function seriousFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${page.url()}: ${id} at ${nodes[0].html}`);
}

// A real target's page takes axe too long, so the toy's stand in for them.
const everyKind = [...toy.pages().filter((path) => !path.includes("toy2_")).map(toy.url), ...samplePages().map(amdgpu.url)];

for (const colorScheme of ["light", "dark"]) {
  scenario(`axe finds no serious fault on any kind of page, ${colorScheme}`, { colorScheme }, async (page) => {
    const faults = [];
    for (const url of everyKind) {
      await page.goto(url);
      faults.push(...(await seriousFaults(page)));
    }
    await page.goto("about:blank");
    // Without what would take the browser away.
    await page.setContent(toy.read("manual.html").replace(/<meta http-equiv.*?>|<script>.*?<\/script>/gs, ""));
    faults.push(...(await seriousFaults(page)));
    assert.deepEqual(faults, []);
  });
}

scenario("no page scrolls sideways at 390 px", { viewport: { width: 390, height: 844 } }, async (page) => {
  const wide = [];
  for (const url of [...everyKind, amdgpu.url("AMDGPU/AMDGPUAsmGFX11.html")]) {
    await page.goto(url);
    // Sections out of view would not be laid out, and would clip what is too wide.
    await page.addStyleTag({ content: "* { content-visibility: visible !important }" });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    if (width > 390) wide.push(`${url}: ${width} px`);
  }
  assert.deepEqual(wide, []);
});
