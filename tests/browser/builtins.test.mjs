import assert from "node:assert/strict";
import { amdgpu, scenario, search } from "./scenario.mjs";

const LOAD = "__builtin_amdgcn_raw_buffer_load_b32";
const FP8 = "__builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8";

scenario("the list of builtins follows the target and the filter", {}, async (page) => {
  await page.goto(amdgpu.file("builtins.html?target=gfx12"));
  await page.locator(`#${FP8}`).waitFor({ state: "hidden" });
  await page.getByLabel("Filter builtins").fill("buffer_load_b32");
  assert.match(await page.locator("main li:visible").allInnerTexts().then(String), /^uint \w+_load_b32\(.*\)\s+gfx11 to gfx1250\s*buffer_load_b32\s*$/);
  await page.getByLabel("Target").selectOption("gfx942");
  assert.match(await page.locator(`#${LOAD}`).innerText(), /buffer_load_dword\s*$/);
});

scenario("search says where a builtin compiles, and leads to it on a target that lacks it", {}, async (page) => {
  await page.goto(amdgpu.file("instructions/s_nop.html"));
  await page.getByLabel("Target").selectOption("gfx90a");
  await search(page, `c = ${FP8}(a, b, c, 0, 0, 0);`);
  const [builtin, instruction] = await page.locator("dialog [role=option]").allInnerTexts();
  assert.match(builtin, /builtin, not on gfx90a\s+Compiles on gfx942, gfx950/);
  assert.match(instruction, /^v_mfma_f32_16x16x32_fp8_fp8/);
  await page.keyboard.press("Enter");
  await page.locator(`#${FP8}`).getByText("This is not on gfx90a.").waitFor();
});

scenario("an instruction's page has only the builtins of the chosen target", {}, async (page) => {
  await page.goto(amdgpu.file("instructions/v_wmma_f32_16x16x16_f16.html?target=gfx12"));
  await page.locator(".one").waitFor();
  const names = await page.locator(".builtins a:visible").allInnerTexts();
  assert.deepEqual(names, ["w32", "w64"].map((size) => `__builtin_amdgcn_wmma_f32_16x16x16_f16_${size}_gfx12`));
});
