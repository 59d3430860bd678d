// The main ways through the site, in Firefox. Playwright drives only its own builds of that, so these use Puppeteer.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { amdgpu } from "./scenario.mjs";

let browser;
after(async () => (await browser)?.close());

function scenario(name, steps) {
  if (!`Firefox: ${name}`.includes(process.env.SCENARIO ?? "")) return;
  test(`Firefox: ${name}`, async () => {
    browser ??= puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
    const context = await (await browser).createBrowserContext();
    const [page, faults] = [await context.newPage(), []];
    page.on("pageerror", (error) => faults.push(String(error)));
    await page.setViewport({ width: 1200, height: 800 });
    await steps(page);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

const texts = (page, selector) => page.$$eval(selector, (all) => all.filter((element) => element.checkVisibility()).map((element) => element.textContent));

for (const place of ["url", "file"]) {
  scenario(`search opens an instruction on the target that it names, by ${place}`, async (page) => {
    await page.goto(amdgpu[place]("index.html"));
    await page.keyboard.press("/");
    await page.keyboard.type("buffer_load_dword MI300X");
    await page.waitForSelector("dialog [role=option][href$=gfx942]");
    await page.keyboard.press("Enter");
    await page.waitForSelector("main.one");
    assert.match((await texts(page, ".form h3")).join("\n"), /^buffer_load_dword .*sc0 nt sc1[^\n]*$/);
  });
}

scenario("the home page's filter leads to a target, and a switch keeps the instruction", async (page) => {
  await page.goto(amdgpu.url("index.html?filter=7900xtx"));
  await page.waitForSelector(".card[hidden]");
  await page.focus("input[data-filter]");
  await page.keyboard.press("Enter");
  await page.waitForSelector("main[data-target=gfx11] #operands");
  await page.type("input[data-filter]", "global_load_b128");
  await page.waitForFunction(() => location.search.endsWith("b128"));
  await page.click(".switch summary");
  await page.click(".switch a[href$='GFX942.html']");
  await page.waitForSelector("#global_load_dwordx4:target");
  assert.deepEqual(await texts(page, ".forms tbody th a:not(.mark)"), ["global_load_dwordx4"]);
});

scenario("the compare page gives the command's counts", async (page) => {
  await page.goto(amdgpu.url("compare/index.html?old=gfx90a&new=gfx942"));
  await page.waitForSelector(".pair ins");
  assert.equal(`gfx90a → gfx942: ${await texts(page, ".counts")}`, amdgpu.run("diff", "gfx90a", "gfx942", "--summary").split("\n")[0]);
});

scenario("a former name's URL keeps its fragment", async (page) => {
  await page.goto(amdgpu.url("AMDGPU/AMDGPUAsmGFX940.html#s_nop"));
  await page.waitForSelector("main[data-target=gfx942] #s_nop:target");
});

scenario("at 390 px nothing scrolls sideways, and axe finds nothing serious", async (page) => {
  await page.setViewport({ width: 390, height: 844 });
  for (const path of ["index.html", "instructions/v_fma_f32.html", "cache.html"]) {
    await page.goto(amdgpu.url(path));
    await page.evaluate(axe.source);
    const faults = await page.evaluate(async () => (await window.axe.run()).violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id));
    assert.deepEqual([faults, await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)], [[], true], path);
  }
});
