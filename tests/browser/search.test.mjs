import assert from "node:assert/strict";
import { amdgpu, scenario, search } from "./scenario.mjs";

const names = (page) => page.locator("dialog [role=option] b").allTextContents();

for (const place of ["url", "file"]) {
  scenario(`search leads from MI300X to gfx942, by ${place}`, {}, async (page) => {
    await page.goto(amdgpu[place]("instructions/s_nop.html"));
    await search(page, "MI300X");
    await page.keyboard.press("Enter");
    await page.waitForURL(amdgpu[place]("AMDGPU/AMDGPUAsmGFX942.html"), { waitUntil: "commit" });
  });
}

scenario("search shows that buffer_load_dword has lds on gfx942 and not on gfx11", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  await search(page, "buffer_load_dword");
  await page.keyboard.press("Enter");
  assert.match(await page.locator(".support #gfx942").innerText(), /\blds\b/);
  const gfx11 = await page.locator(".support #gfx11").innerText();
  assert.match(gfx11, /buffer_load_b32.*\bglc\b/s);
  assert.doesNotMatch(gfx11, /\blds\b/);
});

scenario("search takes parts, typos, pasted lines and every sort of name", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  for (const [query, expected] of [
    ["mfma 32x32 f16", /^v_mfma_\w*32x32\w*_f16$/],
    ["bufer_load_dword", /^buffer_load_dword$/],
    ["v_add_f23", /^v_add_f32$/],
    ["mfam 32x32", /^v_mfma_\w*32x32/],
    ["loop: V_ADD_F32_e64 v0, -v1, |v2| clamp ; sum", /^v_add_f32$/],
    ["s_waitcnt vmcnt(0)", /^s_waitcnt$/],
    ["row_mask", /^row_mask$/],
    ["hwreg", /^hwreg$/],
    ["gfx1103", /^gfx1103$/],
  ]) {
    await search(page, query);
    assert.match((await names(page))[0] ?? "", expected, query);
    await page.keyboard.press("Escape");
  }
  await search(page, "<img src=x> qqqq");
  assert.equal(await page.locator("dialog img").count(), 0);
});

scenario("search keeps its query in the URL, and works by keyboard", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  await search(page, "ds add u32");
  const found = await names(page);
  await page.reload();
  await page.locator("dialog [role=option]").first().waitFor();
  assert.deepEqual(await names(page), found);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(amdgpu.url(`instructions/${found[1]}.html`));
  await search(page, "x");
  await page.keyboard.press("Escape");
  await page.waitForURL((url) => url.search === "");
});
