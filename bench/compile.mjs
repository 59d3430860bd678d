// What a newcomer waits for: the README's first command in a fresh clone.
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";

/** Clones the revision into the folder, and prints how long the command takes there: first, and after an edit. */
export function timeFirstCommand(/** @type {string} */ repository, /** @type {string} */ revision, /** @type {string} */ folder) {
  const git = (/** @type {string[]} */ ...words) => execFileSync("git", words, { encoding: "utf8" }).trim();
  git("clone", "--quiet", "--no-checkout", repository, folder);
  git("-C", folder, "checkout", "--quiet", "--detach", git("-C", repository, "rev-parse", revision));
  const setting = { cwd: folder, env: { ...process.env, CARGO_TARGET_DIR: "target" }, stdio: "pipe" };
  execFileSync("cargo", ["fetch", "--locked"], setting);
  const time = () => {
    const start = performance.now();
    execFileSync("cargo", ["run", "--release", "--", "build"], setting);
    return ((performance.now() - start) / 1000).toFixed(1);
  };
  const first = time();
  appendFileSync(join(folder, "content/site.toml"), "# An edit.\n");
  console.log(`\n\`cargo run --release -- build\` at ${revision}: ${first} s in a fresh clone, and ${time()} s after an edit to content/.`);
}
