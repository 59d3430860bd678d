// The reader's target: what chooses it, what keeps it, and what a page shows of it.
import assert from "node:assert/strict";
import { amdgpu, scenario, search, toy } from "./scenario.mjs";

const picker = (page) => page.locator(".choice select");
const remembered = (page) => page.evaluate(() => localStorage.getItem("isadoc-target") ?? "");
const shown = (page, selector) => page.locator(`${selector}:visible`).allInnerTexts();

async function open(page, name, target, at = amdgpu.url) {
  await page.goto(at(`instructions/${name}.html${target ? `?target=${target}` : ""}`));
  await picker(page).waitFor();
}

for (const [where, at] of [["a server", amdgpu.url], ["file://", amdgpu.file]]) {
  scenario(`an operand and the highlighted chip lead to the chosen target, on ${where}`, {}, async (page) => {
    await open(page, "v_cvt_pk_fp8_f32", "", at);
    await picker(page).selectOption("gfx942");
    await page.locator(".form h3:visible a", { hasText: "vdst" }).first().click();
    await page.waitForURL(/gfx942_vdst_\w+\.html$/);
    await page.goBack();
    await page.locator(".support [aria-current]").click();
    await page.waitForURL(/GFX942\.html#v_cvt_pk_fp8_f32$/);
    assert.equal(await remembered(page), "gfx942");
  });
}

scenario("on each target, a form has one syntax, with that target's operands", {}, async (page) => {
  for (const name of ["v_add_f32", "s_load_dword", "s_getreg_b32"]) {
    await open(page, name);
    const wrong = await page.evaluate(async () => {
      const [select, wrong] = [document.querySelector(".choice select"), []];
      for (const { value } of Array.from(select.options).slice(1)) {
        Object.assign(select, { value }).dispatchEvent(new Event("change"));
        await new Promise((resolve) => setTimeout(resolve));
        for (const form of document.querySelectorAll(".form:not([hidden])")) {
          const syntaxes = Array.from(form.querySelectorAll("h3")).filter((syntax) => syntax.checkVisibility());
          const links = Array.from(syntaxes[0].querySelectorAll(":scope > a"), (link) => link.pathname);
          if (syntaxes.length !== 1 || links.some((path) => !path.includes(`/${value}_`))) wrong.push(`${value}: ${links}`);
        }
      }
      return wrong;
    });
    assert.deepEqual(wrong, [], name);
  }
});

scenario("no visit, reload or Back chooses a target, and All targets clears the choice", {}, async (page) => {
  await open(page, "s_nop");
  await page.reload();
  assert.equal(await picker(page).inputValue(), "all");
  assert.ok((await shown(page, ".does small.on")).length > 1);
  await open(page, "s_nop", "gfx12");
  await page.goto(toy.url("isa/TOY1.html"));
  assert.equal(await remembered(page), "");
  await page.goBack();
  assert.deepEqual([await picker(page).inputValue(), await remembered(page)], ["gfx12", ""]);
  for (const path of ["instructions/s_nop.html", "instructions.html"]) {
    await open(page, "s_nop");
    await picker(page).selectOption("gfx942");
    await page.goto(amdgpu.url(path));
    await page.waitForURL(/target=gfx942/);
    await page.locator("main select").selectOption({ label: "All targets" });
    await page.reload();
    assert.equal(await remembered(page), "", path);
  }
});

scenario("the home page and a target's switch choose, and another target's page offers the way back", {}, async (page) => {
  await page.goto(toy.url("index.html"));
  await page.getByRole("link", { name: "toy1", exact: true }).click();
  await page.locator("main[data-target=toy1]").waitFor();
  await page.goto(toy.url("isa/TOY2.html"));
  await page.getByText("This page shows toy2, and your target is toy1").waitFor();
  await page.getByRole("button", { name: "Make toy2 my target" }).click();
  assert.equal(await remembered(page), "toy2");
  await page.locator(".switch summary").click();
  await page.locator(".switch").getByRole("link", { name: "toy1" }).click();
  await page.locator("main[data-target=toy1]").waitFor();
  assert.equal(await remembered(page), "toy1");
});

scenario("a shared link's target lasts through prose and search, and leaves the choice alone", {}, async (page) => {
  await open(page, "s_nop");
  await picker(page).selectOption("gfx11");
  await open(page, "buffer_load_dword", "gfx942");
  await page.locator(".form h3:visible a", { hasText: "sc0" }).click();
  await page.waitForURL(/ModifierSyntax\.html\?target=gfx942#/);
  await search(page, "v_fma_f32");
  await page.keyboard.press("Enter");
  assert.deepEqual([await picker(page).inputValue(), await remembered(page)], ["gfx942", "gfx11"]);
  await page.locator(".form h3:visible a").first().click();
  await page.locator("main[data-target=gfx942] .offer a").click();
  await page.waitForURL(/gfx11_vdst_\w+\.html$|GFX11\.html$/);
});

scenario("a target's reader sees only its examples and porting notes, and its name first", {}, async (page) => {
  for (const [name, target, count] of [["image_sample", "gfx11", 1], ["image_sample", "gfx10", 1], ["global_atomic_cmpswap", "gfx942", 1], ["global_atomic_cmpswap", "gfx90a", 0]]) {
    await open(page, name, target);
    assert.equal((await shown(page, ".does .copyable")).length, count, `${name} on ${target}`);
  }
  await open(page, "image_sample", "gfx12");
  assert.doesNotMatch((await shown(page, ".does")).join(), /s_waitcnt vmcnt/);
  await open(page, "buffer_load_dword", "gfx942");
  const notes = await shown(page, ".porting b");
  assert.ok(notes.length > 0 && notes.every((note) => note.includes("gfx942")), notes.join());
  await open(page, "ds_load_b128", "gfx942");
  assert.match((await shown(page, ".related")).join(), /^See also ds_write_b128\./);
  assert.deepEqual(await shown(page, "main > [role=status]"), ["On gfx942, its name is ds_read_b128. The assembler does not take ds_load_b128."]);
  await open(page, "v_mad_f32", "gfx950");
  await page.locator("[role=status] + .notes .porting:visible", { hasText: "v_fma_f32" }).waitFor();
});

scenario("with no target chosen, a page gives each text and its example once", {}, async (page) => {
  for (const name of ["s_setprio", "s_add_u32", "s_load_dword"]) {
    await page.goto(amdgpu.url(`instructions/${name}.html`));
    const examples = await page.locator(".does .copyable code:visible").allInnerTexts();
    assert.ok(examples.length > 0);
    assert.deepEqual(examples, [...new Set(examples)]);
  }
});

scenario("the index has a name wherever it assembles", {}, async (page) => {
  await page.goto(amdgpu.url("instructions.html?target=gfx12&filter=ds_read_b32"));
  await page.locator(".filter output", { hasText: "of" }).waitFor();
  assert.match((await shown(page, ".index li")).join(), /^ds_read_b32.*Alias of ds_load_b32 on gfx11/s);
});
