import assert from "node:assert/strict";
import { amdgpu, scenario, toy } from "./scenario.mjs";

const shownForms = (page) => page.locator(".forms:not(.aliases) tbody tr:visible").evaluateAll((rows) => rows.map(({ id }) => id));

scenario("one click leads from a product or a GPU to its target", {}, async (page) => {
  for (const [name, target] of [["MI300X", "942"], ["RX 7900", "11"], ["gfx1103", "11"]]) {
    await page.goto(amdgpu.file("index.html"));
    await page.locator("main a", { hasText: name }).first().click();
    await page.waitForURL(amdgpu.file(`AMDGPU/AMDGPUAsmGFX${target}.html`), { waitUntil: "commit" });
  }
});

for (const action of ["hover", "focus"]) {
  scenario(`${action} shows an operand's size and kinds in place`, {}, async (page) => {
    await page.goto(toy.file("isa/TOY1.html"));
    await page.locator("#add").getByRole("link", { name: "src1" })[action]();
    assert.match(await page.getByRole("tooltip").innerText(), /1 word.*r, tiny/s);
    await page.keyboard.press("Escape");
    assert.ok(await page.getByRole("tooltip").isHidden());
  });
}

scenario("the filter narrows the forms, and its URL can be shared", {}, async (page) => {
  await page.goto(toy.url("isa/TOY2.html"));
  await page.locator("input[data-filter]").fill("SAT src1");
  assert.deepEqual(await shownForms(page), ["add", "mul"]);
  await page.reload();
  assert.deepEqual(await shownForms(page), ["add", "mul"]);
  await page.evaluate(() => (location.hash = "halt"));
  await page.locator("#halt").waitFor();
});

scenario("a target shows what it inherits, and marks its own forms", {}, async (page) => {
  await page.goto(toy.url("isa/TOY2.html"));
  assert.ok((await shownForms(page)).includes("halt"));
  await page.getByLabel("Own only").check();
  assert.deepEqual(await shownForms(page), ["mul", "load"]);
});

scenario("headers stay in view and cover no linked form", {}, async (page) => {
  await page.goto(amdgpu.url("AMDGPU/AMDGPUAsmGFX942.html#v_mul_f64"));
  await page.waitForFunction(() => {
    const row = document.getElementById("v_mul_f64");
    const head = row.closest("table").querySelector("thead th").getBoundingClientRect();
    const { top, bottom } = row.getBoundingClientRect();
    return head.top >= 0 && head.bottom <= top && bottom <= innerHeight;
  });
});

scenario("the keyboard reaches the content past the menu", {}, async (page) => {
  await page.goto(toy.url("guide.html"));
  for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
  assert.equal(await page.locator("main :focus").count(), 1);
});

scenario("the colours follow the system, and a choice lasts", { colorScheme: "dark" }, async (page) => {
  const isDark = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128);
  await page.goto(toy.url("index.html"));
  assert.equal(await isDark(), true);
  await page.getByRole("button", { name: /light and dark/ }).click();
  await page.goto(toy.url("guide.html"));
  assert.equal(await isDark(), false);
});

scenario("the site is readable without JavaScript", { javaScriptEnabled: false }, async (page) => {
  await page.goto(toy.file("index.html"));
  await page.getByRole("link", { name: "Spinning Top" }).click();
  await page.locator("#load").waitFor();
  assert.equal(await page.locator("input:visible").count(), 0);
  await page.locator("#load").getByRole("link", { name: "dst" }).click();
  await page.getByText("Receives what was loaded.").waitFor();
});

scenario("the index of instructions narrows to a target or a GPU", {}, async (page) => {
  await page.goto(amdgpu.url("instructions.html?target=gfx1100"));
  assert.equal(await page.getByLabel("Target", { exact: true }).inputValue(), "gfx11");
  assert.equal(await page.locator("li:not([hidden])", { hasText: /^v_mfma/ }).count(), 0);
  await page.getByLabel("Target", { exact: true }).selectOption("gfx942");
  assert.ok((await page.locator("li:not([hidden])", { hasText: /^v_mfma/ }).count()) > 20);
});
