import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { amdgpu, scenario, toy } from "./scenario.mjs";

const scratch = mkdtempSync(join(tmpdir(), "isadoc-"));
after(() => rmSync(scratch, { recursive: true }));

const counts = (page) => page.locator(".counts", { hasText: "added" }).innerText();

/** Thirty ports: between neighbours, across branches, and backwards. */
const PORTS = `6-7 7-8 8-9 9-900 904-906 906-908 908-90a 90a-942 942-950 9-10 10-1011 1013-1030 1030-11 11-1150 11-12
  12-1250 942-12 950-1250 90a-11 908-1030 8-12 6-1250 1150-12 12-8 950-942 1250-11 11-942 1030-9 90a-908 10-7`.split(/\s+/).map((ends) => ends.split("-").map((end) => `gfx${end}`));

/** All that the page says, as the reader sees it. */
const readPage = (page) => page.evaluate(() => {
  const texts = (within, selector) => Array.from(within.querySelectorAll(selector), (found) => found.textContent);
  const notes = (within) => texts(within, ".note summary span").map((text) => text.slice(2));
  const rows = Array.from(document.querySelectorAll(".pair:has(.found)"), (row) => ({
    sorts: row.firstChild.firstChild.textContent.split(", "),
    names: [1, 2].map((side) => row.children[side].querySelector("a")?.textContent),
    breaks: row.querySelector(".mark") !== null,
    sentences: texts(row, "li"),
    line: texts(row, ".broken code")[0],
    notes: notes(row),
  }));
  const builtins = Array.from(document.querySelectorAll(".builtin-changes details"), (fold) => texts(fold, "a").map((name) => `${fold.firstChild.textContent.split(":")[0]}: ${name}`)).flat();
  return { builtins, rows, whole: texts(document, ".whole .text"), notes: notes(document) };
});

scenario("the compare page and the command agree on 30 pairs of targets", {}, async (page) => {
  await page.goto(amdgpu.file("compare/index.html"));
  // Nobody looks at these rows, and laying them out takes most of the time.
  await page.addStyleTag({ content: ".pairs { display: none }" });
  const disagreements = [];
  for (const [old, now] of PORTS) {
    const [diff] = JSON.parse(amdgpu.run("diff", old, now, "--format", "json")).targets;
    await page.evaluate(([old, now]) => {
      const form = document.querySelector(".compare form");
      [form.elements.old.value, form.elements.new.value] = [old, now];
      document.querySelector(".counts").textContent = "";
      form.dispatchEvent(new Event("input"));
      history.replaceState(null, "", `${location.search}&rows=9999`);
    }, [old, now]);
    await counts(page);
    const { builtins, rows, whole, notes } = await readPage(page);
    const same = (what, shown, told) => {
      const only = (items, others) => [...new Set(items)].filter((item) => !others.has(item)).slice(0, 4);
      const { page, command } = { page: only(shown, new Set(told)), command: only(told, new Set(shown)) };
      if (page.length || command.length) disagreements.push({ port: `${old} → ${now}`, what, page, command });
    };
    const sorted = (sort) => rows.filter((row) => row.sorts.includes(sort));
    same("added", sorted("added").map((row) => row.names[1]), diff.added);
    same("removed", sorted("removed").map((row) => row.names[0]), diff.removed);
    same("renamed", sorted("renamed").map((row) => row.names.join()), diff.renamed.map((names) => `${names.old},${names.new}`));
    const said = (name, sentences) => `${name}: ${sentences.filter((text) => !text.startsWith("The old name")).sort().join("; ")}`;
    // A form that only the old target has goes by its instruction's new name, which the page does not show.
    const changed = sorted("changed");
    same("changed", changed.map((row) => said(row.names[0] ?? row.names[1], row.sentences)), diff.changed.map((entry) => said(entry.old ?? entry.mnemonic, entry.changes)));

    const [breaking] = JSON.parse(amdgpu.run("diff", old, now, "--breaking", "--summary", "--format", "json")).targets;
    const lost = [...breaking.removed, ...breaking.renamed.map((names) => names.old), ...breaking.changed.map((entry) => entry.old ?? entry.mnemonic)];
    same("breaking", rows.filter((row) => row.breaks && !row.sorts.includes("alias")).map((row) => row.names[0]), lost);
    const aliases = (prefix) => rows.flatMap((row) => row.sentences).filter((text) => text.startsWith(prefix)).flatMap((text) => text.split(": ")[1].split(", "));
    for (const text of ["Removed aliases", "New aliases"]) same(text, aliases(text), diff.summary.find((line) => line.text === text)?.mnemonics ?? []);
    const remapped = diff.summary.filter((line) => line.text.startsWith("The lane map")).flatMap((line) => line.mnemonics.map((name) => `${name}: ${line.text}`));
    same("lane maps", sorted("lane maps").map((row) => `${row.names[1]}: ${row.sentences}`), remapped);
    same("whole", whole, diff.summary.filter((line) => !line.mnemonics.length).map((line) => line.text));
    same("builtins", builtins, [
      ...diff.builtins.removed.map((name) => `Builtins that no longer compile: ${name}`),
      ...Object.entries(diff.builtins.restricted).map(([name, needs]) => `Builtins that are now ${needs}: ${name}`),
      ...diff.builtins.added.map((name) => `Builtins that now compile: ${name}`),
    ]);
    same("notes", notes, diff.summary.flatMap((line) => line.notes.map((note) => note.instead)));

    // Each line that the page calls broken is legal on the old target, and not on the new.
    const file = join(scratch, "lines.s");
    const lines = [...new Set(rows.flatMap((row) => row.line ?? []))].filter((line) => !line.includes("-mattr"));
    writeFileSync(file, lines.join("\n"));
    // The name gfx1250 also stands for a GPU that lacks some of its target's forms.
    const gpu = old === "gfx1250" ? "gfx1251" : old;
    const report = lines.length ? JSON.parse(amdgpu.run("diff", gpu, now, "--format", "json", "--in", file)).lines : [];
    same("lines", lines, report.filter((line) => line.status === "breaks").map((line) => lines[line.line - 1]));
  }
  assert.equal(disagreements.map((found) => JSON.stringify(found)).join("\n"), "");
});

scenario("notes stand beside their rows, and only where they are true", {}, async (page) => {
  await page.goto(amdgpu.url("compare/index.html?old=MI300X&new=gfx1201&filter=sc1"));
  const row = page.locator(".pair", { hasText: "buffer_atomic_add_f32" }).first();
  await row.getByText("Without sc1 the atomic covered the whole GPU").last().waitFor();
  assert.match(page.url(), /old=gfx942&new=gfx12&/);
  assert.doesNotMatch(await page.locator("main").textContent(), /glc dlc/);

  await page.getByLabel("Filter by mnemonic").fill("v_cvt_pk_fp8_f32");
  await page.getByLabel("Choose the two").fill("AMD Instinct MI300X to MI355X");
  await page.keyboard.press("Enter");
  await page.locator(".pair .porting", { hasText: "448, not 240" }).waitFor();
  assert.match(page.url(), /old=gfx942&new=gfx950&/);
  // No note leads back, but the descriptions still differ.
  await page.goto(amdgpu.url("compare/index.html?old=gfx950&new=gfx942&filter=v_cvt_pk_fp8_f32"));
  await page.locator(".described", { hasText: "240" }).waitFor();
});

scenario("the compare page states what breaks in every instruction, and puts its first pair in the URL", {}, async (page) => {
  await page.goto(amdgpu.url("compare/index.html?old=gfx1100&new=gfx1201&filter=v_mov_b16"));
  await page.locator(".whole > summary", { hasText: "true16 is no longer on by default" }).click();
  await page.locator(".whole .text", { hasText: "Removed directives: .amdhsa_dx10_clamp" }).waitFor();
  await page.goto(amdgpu.url("compare/index.html"));
  await page.waitForURL(/old=gfx12&new=gfx1250/);
});

scenario("the compare page marks differences, and keeps its choices in the URL", {}, async (page) => {
  await page.goto(amdgpu.url("compare/gfx90a-gfx942.html"));
  await page.getByRole("link", { name: "side by side" }).click();
  await counts(page);
  await page.getByLabel("Filter by mnemonic").fill("buffer_load_dwordx2");
  await page.reload();
  await counts(page);
  assert.deepEqual(await page.locator(".pair ins").allTextContents(), ["sc0", "nt", "sc1"]);
  assert.ok((await page.locator(".pair del").allTextContents()).includes("glc"));
});

scenario("the compare page takes GPUs, former names, patterns and aliases, and its counts follow", {}, async (page) => {
  for (const [old, now, filter, extra] of [["GFX90A", "gfx940", "buffer_*", []], ["gfx1100", "gfx1201", "ds_read_b32", []], ["gfx11", "gfx12", "v_*", ["--breaking"]]]) {
    await page.goto(amdgpu.url(`compare/index.html?old=${old}&new=${now}&filter=${filter}${extra.length ? "&breaking=1" : ""}`));
    const [title] = amdgpu.run("diff", old, now, "--summary", "--mnemonic", filter, ...extra).split("\n");
    assert.equal(await counts(page), title.split(": ")[1]);
  }
  await page.getByLabel("Filter by mnemonic").fill("s_nop");
  await page.getByText("have the same operands and modifiers on both targets").waitFor();
  await page.getByLabel("Filter by mnemonic").fill("s_barrier");
  await page.locator(".pair .porting", { hasText: "s_barrier_signal -1" }).waitFor();
});

scenario("the compare page reads a product as search does", {}, async (page) => {
  await page.goto(amdgpu.url("compare/index.html?old=CDNA%202&new=gfx942:xnack-&filter=s_nop"));
  await page.waitForURL(/old=gfx90a&new=gfx942&/);
  await page.getByLabel("Choose the two").fill("Sapphire Radeon RX 7900 XTX 24GB to AMD Radeon™ AI PRO R9700");
  await page.keyboard.press("Enter");
  await page.waitForURL(/old=gfx11&new=gfx12&/);
  await page.getByLabel("Choose the two").fill("Final VII");
  await page.keyboard.press("Enter");
  await page.getByText("There is no Final VII").waitFor();
});

scenario("the compare page tries a failed load again", {}, async (page) => {
  await page.route("**/compare-shared.js", (route) => route.abort(), { times: 1 });
  await page.goto(toy.url("compare/index.html?old=toy1&new=toy2"));
  assert.equal(await counts(page), "1 added, 1 removed, 0 renamed, 1 changed");
});

scenario("Show more keeps the focus, and survives Back", {}, async (page) => {
  await page.goto(amdgpu.url("compare/index.html?old=gfx11&new=gfx12"));
  await page.getByRole("button", { name: "Show more" }).click();
  assert.match(await page.locator(":focus").innerText(), /Show more/);
  await page.locator(".pair a").last().click();
  await page.waitForURL(/instructions/);
  await page.goBack();
  await counts(page);
  assert.equal(await page.locator(".pair").count(), 401);
});

scenario("the compare page names a target that it lacks", {}, async (page) => {
  await page.goto(toy.url("compare/index.html?old=toy9&new=toy2"));
  await page.getByText("There is no toy9").waitFor();
});

async function switchTo(page, target) {
  await page.locator(".switch summary").click();
  await page.locator(".switch").getByRole("link", { name: target, exact: true }).click();
  await page.locator(`main[data-target=${target}]`).waitFor();
}

scenario("switching target keeps the instruction, under its new name too", {}, async (page) => {
  await page.goto(amdgpu.url("AMDGPU/AMDGPUAsmGFX942.html#buffer_load_dword"));
  for (const [target, id] of [["gfx11", "buffer_load_b32"], ["gfx9", "buffer_load_dword"]]) {
    await switchTo(page, target);
    await page.waitForFunction((id) => {
      const row = document.querySelector("tr:target");
      const place = row?.getBoundingClientRect();
      return row?.id === id && place.top > 0 && place.bottom < innerHeight;
    }, id);
  }
});

scenario("switching to a target that lacks the instruction says so", {}, async (page) => {
  await page.goto(toy.file("isa/TOY1.html#neg"));
  await switchTo(page, "toy2");
  await page.getByText("neg is not on toy2").waitFor();
  await page.getByRole("link", { name: "See which targets have it" }).click();
  await page.getByText("This instruction is not on toy2").waitFor();
});

scenario("switching target keeps the instruction that the filter names", {}, async (page) => {
  for (const [from, typed, to, row] of [["11", "global_load_b128", "gfx942", "global_load_dwordx4"], ["8", "v_add_u32", "gfx9", "v_add_co_u32"]]) {
    await page.goto(amdgpu.url(`AMDGPU/AMDGPUAsmGFX${from}.html?filter=${typed}`));
    await page.locator(".filter output", { hasText: "of" }).waitFor();
    await switchTo(page, to);
    await page.locator(`#${row}:target`).waitFor();
    assert.equal(await page.getByLabel("Filter forms").inputValue(), row);
  }
});

scenario("an instruction's page shows one target, which is remembered and stands in the URL", {}, async (page) => {
  await page.goto(amdgpu.url("instructions/buffer_load_dword.html?target=GFX940"));
  await page.waitForURL(/target=gfx942$/);
  assert.match(await page.locator(".form:visible").innerText(), /sc0 nt sc1/);
  assert.equal(await page.locator(".layout:visible").count(), 1);
  assert.match(await page.locator(".support dl").innerText(), /Named buffer_load_b32.*Against gfx1030, it loses lds/);
  await page.getByRole("button", { name: "Make gfx942 my target" }).click();
  await page.goto(amdgpu.url("instructions/v_fma_f32.html"));
  await page.waitForURL(/target=gfx942$/);
  await page.getByLabel("Target").selectOption("gfx11");
  await page.goto(amdgpu.url("instructions/v_mfma_f32_16x16x4_f32.html"));
  await page.getByText("This instruction is not on gfx11").waitFor();
});

scenario("an instruction's page is whole without JavaScript", { javaScriptEnabled: false }, async (page) => {
  await page.goto(amdgpu.url("instructions/buffer_load_dword.html"));
  const text = await page.locator("main").innerText();
  for (const part of ["sc0 nt sc1", "addr64", "SCOPE", "loadcnt", "vmcnt"]) assert.ok(text.includes(part), part);
});
