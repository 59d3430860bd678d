import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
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

// Each line has a query and a pattern for the right page. The independent ones were written without sight of the matching.
scenario("the right page is first for 95% of the queries", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  await search(page, "x");
  for (const file of ["tuned", "independent", "from_elsewhere"]) {
    const rows = readFileSync(`queries/${file}.tsv`, "utf8").trim().split("\n").map((line) => line.split("\t"));
    const firsts = await page.evaluate(async (queries) => {
      // Chromium limits how often a page may change its URL.
      history.replaceState = () => {};
      const [input, hrefs] = [document.querySelector("dialog input"), []];
      for (const query of queries) {
        input.value = query;
        input.dispatchEvent(new Event("input"));
        await Promise.resolve();
        hrefs.push(document.querySelector("dialog [role=option]")?.getAttribute("href") ?? "nothing");
      }
      return hrefs;
    }, rows.map(([query]) => query));
    const isRight = (first, expected) => [first, first.replace(/\?.*/, "")].some((href) => new RegExp(expected).test(href));
    const wrong = rows.flatMap(([query, expected], row) => (isRight(firsts[row], expected) ? [] : `${file}: ${query} opens ${firsts[row]}`));
    console.log(wrong.join("\n"));
    assert.ok(rows.length >= 80 && wrong.length <= rows.length / 20, wrong.join("\n"));
  }
});

for (const [query, path, words] of [
  ["__ballot_sync(mask, x)", "instructions/v_cmp_ne_u32.html", /Counterpart of __ballot,.*64 in wave64/],
  ["threadfence", "cache.html#release-fences", /Counterpart of __threadfence,/],
  ["wait for loads to finish", "instructions/s_wait_loadcnt.html", /Counterpart of wait for memory/],
  ["wait for loads to finish on MI300X", "instructions/s_waitcnt.html?target=gfx942", /vmcnt/],
  ["how do I wait for scalar loads to complete on gfx1201", "instructions/s_wait_kmcnt.html?target=gfx12", /scalar memory/],
  ["s_setprio 3", "instructions/s_setprio.html", /priority/],
  ["s_barrier_signal -1", "instructions/s_barrier_signal.html", /barrier/],
  ["v_mad_f32 MI300X", "instructions/v_mad_f32.html?target=gfx942", /not on gfx942[^]*v_fma_f32/i],
  ["MI250 to MI300X", "compare/index.html?old=gfx90a&new=gfx942", /gfx942/],
]) {
  scenario(`search opens ${path} for ${query}`, {}, async (page) => {
    await page.goto(amdgpu.file("index.html"));
    await search(page, query);
    await page.keyboard.press("Enter");
    await page.waitForURL(amdgpu.file(path));
    assert.match(await page.locator("main").innerText(), words);
  });
}

scenario("search shows a guess as a guess, corrects no number, and says what to try", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  for (const [query, words] of [["bufer_load_dword", /a guess at buffer_load_dword/], ["v_add_f23", /Nothing found. Try/], ["qqqq zzzz", /Nothing found/], ["<img src=x> qqqq", /Nothing matches all of it/]]) {
    await search(page, query);
    assert.match(await page.locator("dialog [role=status]").innerText(), words);
    await page.keyboard.press("Escape");
  }
  assert.equal(await page.locator("dialog img").count(), 0);
});

scenario("search finds float atomic adds in every address space, and all the loads of a pattern", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  await search(page, "atomic add float");
  for (const name of ["buffer_atomic_add_f32", "flat_atomic_add_f32", "global_atomic_add_f32", "ds_add_f32"]) assert.ok((await names(page)).includes(name), name);
  await page.locator("dialog input").fill("buffer_load_*");
  const loads = amdgpu.run("show", "buffer_load_*").trim().split("\n").length;
  assert.equal((await names(page)).length, loads);
});

scenario("search prefers the reader's target", {}, async (page) => {
  for (const [target, expected] of [["942", /^ds_read_b128/], ["12", /^ds_load_b128/]]) {
    await page.goto(amdgpu.url("index.html"));
    await page.getByRole("link", { name: `gfx${target}`, exact: true }).click();
    await page.goto(amdgpu.url("index.html"));
    await search(page, "ds b128");
    assert.ok((await names(page)).slice(0, 3).some((name) => expected.test(name)), target);
  }
});

scenario("search says whose summary it shows, unless that is the reader's or everyone's", {}, async (page) => {
  for (const [target, query, summary] of [
    ["all", "s_waitcnt", /^On gfx12 \(others differ\): Waits for everything/],
    ["gfx1250", "s_waitcnt", /^On gfx12 \(others differ\)/],
    ["gfx942", "s_waitcnt", /^Waits until no more/],
    ["all", "v_add_f32", /^Adds/],
  ]) {
    await page.goto(amdgpu.url(`index.html?target=${target}`));
    await search(page, query);
    assert.match(await page.locator("dialog [role=option] span").first().innerText(), summary);
  }
});

scenario("search keeps its query in the URL, and works by keyboard", {}, async (page) => {
  await page.goto(amdgpu.url("index.html"));
  await search(page, "ds add u32");
  const found = await names(page);
  await page.reload();
  await page.locator("dialog [role=option]").first().waitFor();
  assert.deepEqual(await names(page), found);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL((url) => url.pathname.endsWith(`instructions/${found[1]}.html`));
  await search(page, "x");
  await page.keyboard.press("Escape");
  await page.waitForURL((url) => !url.searchParams.has("q"));
});
