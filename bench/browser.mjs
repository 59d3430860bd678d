// What a reader and an author wait for in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { median } from "./measure.mjs";

/** @typedef {import("playwright-core").Browser} Browser */

export function launch() {
  return chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(), args: ["--disable-gpu"] });
}

/** A fresh context that reaches only files and loopback. */
async function newPage(/** @type {Browser} */ browser) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 } });
  await context.route(/^https?:\/\/(?!127\.0\.0\.1:)/, (route) => route.abort());
  return context.newPage();
}

/** Prints the size of each file, and the time until it is loaded and drawn. */
export async function compareLoads(/** @type {Browser} */ browser, /** @type {[string, string][]} */ files, /** @type {number} */ runs) {
  const times = files.map(() => []);
  for (let round = 0; round < runs; round++) {
    for (const [index, [, file]] of files.entries()) {
      const page = await newPage(browser);
      await page.addInitScript(() => {
        window.drawn = new Promise((done) => addEventListener("load", () => requestAnimationFrame(() => setTimeout(() => done(performance.now())))));
      });
      await page.goto(pathToFileURL(file).href);
      times[index].push(await page.evaluate(() => window.drawn));
      await page.context().close();
    }
  }
  const rows = files.map(([name, file], index) => ({ name, bytes: statSync(file).size, time: median(times[index]) }));
  console.log("\n| The gfx11 page | Bytes | Loaded and drawn | Bytes ratio | Time ratio |\n|---|--:|--:|--:|--:|");
  for (const { name, bytes, time } of rows) {
    const ratios = [bytes / rows[0].bytes, time / rows[0].time].map((ratio) => ratio.toFixed(2));
    console.log(`| ${name} | ${bytes.toLocaleString("en")} | ${time.toFixed(0)} ms | ${ratios.join(" | ")} |`);
  }
}

/** The milliseconds from saving an operand's new words until its open page shows them. */
export async function timeEdits(/** @type {Browser} */ browser, /** @type {string} */ isadoc, /** @type {string} */ project, /** @type {number} */ runs) {
  const server = spawn(isadoc, ["serve", "--project", project, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = /http:\/\/[\d.:]+/.exec(String(await once(server.stdout, "data")));
    const page = await newPage(browser);
    await page.goto(`${url}/AMDGPU/gfx942_vdst_89680f.html`);
    const folder = join(project, "content/operands");
    const files = readdirSync(folder).filter((name) => name.endsWith(".toml")).map((name) => join(folder, name));
    const file = files.find((path) => readFileSync(path, "utf8").includes('digits = "89680f"'));
    const text = readFileSync(file, "utf8");
    const times = [];
    for (let round = 0; round < runs; round++) {
      // An author's pause, in which the server checks the whole site.
      await sleep(3000);
      const words = `Edit number ${round}.`;
      const start = performance.now();
      writeFileSync(file, text.replace(/(digits = "89680f"[^]*?about = ")/, `$1${words} `));
      await page.waitForEvent("domcontentloaded");
      times.push(performance.now() - start);
      if (!(await page.textContent("main")).includes(words)) throw new Error("the page reloaded without the edit");
    }
    await page.context().close();
    return median(times);
  } finally {
    server.kill();
  }
}
