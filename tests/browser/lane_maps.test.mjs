import assert from "node:assert/strict";
import { amdgpu, scenario, search } from "./scenario.mjs";

scenario("a lane map answers the pointer, the keyboard and the reverse question", { viewport: { width: 390, height: 800 } }, async (page) => {
  await page.goto(amdgpu.file("instructions/v_wmma_f32_16x16x16_f16.html"));
  await page.getByLabel("Target").waitFor();
  assert.deepEqual(await page.locator(".map-set h3:visible").allTextContents(), ["On gfx12", "On gfx11, gfx1150", "On gfx1250"]);
  await page.getByLabel("Target").selectOption("gfx11");
  const set = page.locator(".map-set:visible");
  const [a, d] = ["A", "D"].map((matrix) => set.locator(`figure[data-matrix=${matrix}]:visible`));
  await a.locator(".tiles rect").nth(5).click({ position: { x: 3, y: 3 }, force: true });
  assert.equal(await a.locator(".answer").textContent(), "A[5][0] is in lanes 5 and 21, v0, bits 0 to 15.");
  for (const key of ["End", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await set.getByRole("status").textContent(), "A[6][15] is in lanes 6 and 22, v7, bits 16 to 31.");
  await set.getByLabel("Wave").selectOption("wave64");
  await set.getByRole("spinbutton").fill("17");
  await set.getByRole("combobox", { name: "Register" }).selectOption("v3");
  assert.equal(await d.locator(".answer").textContent(), "Lane 17, v3 holds D[13][1].");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  for (const query of ["lane map", "matrix layout", "register layout"]) {
    await page.goto(amdgpu.url("cache.html"));
    await search(page, query);
    assert.equal(await page.locator("dialog [role=option]").first().evaluate((link) => link.href), amdgpu.url("matrices.html"), query);
  }
});
