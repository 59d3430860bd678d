// Prints the tables of docs/performance.md. Start it through bench/run, which installs the peers.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compareLoads, launch, timeEdits } from "./browser.mjs";
import { compareJudging, fuzz } from "./lines.mjs";
import { compare } from "./measure.mjs";
import { readPages, writeHugo, writeSphinx } from "./peers.mjs";
import { withForms, withTargets } from "./scale.mjs";

const { values, positionals } = parseArgs({ options: { runs: { type: "string", default: "7" } }, allowPositionals: true });
const runs = Number(values.runs);
const repository = join(import.meta.dirname, "..");
const isadoc = join(repository, "target/release/isadoc");
const llvmSite = join(process.env.LLVM_DOCS, "llvm-22/usr/share/doc/llvm-22-doc/html");
const sources = join(llvmSite, "_sources");
const scratch = mkdtempSync(join(tmpdir(), "isadoc-bench-"));
const at = (/** @type {string} */ name) => join(scratch, name);
const run = (/** @type {string[]} */ [program, ...rest]) => execFileSync(program, rest, { stdio: "pipe" });
const setting = { runs, scratch };

// Each round writes into a new folder, so every build is cold.
const build = (/** @type {string} */ project) => (round) => [isadoc, "build", "--project", at(project), "--out", at(`${project}-${round}`)];
const hugo = (round) => ["hugo", "build", "--quiet", "--source", at("hugo"), "--destination", at(`hugo-${round}`)];
const sphinx = (round) => ["sphinx-build", "-q", "-b", "html", at("sphinx"), at(`sphinx-${round}`)];

const parts = {
  build() {
    const jobs = [
      { name: "Hugo, LLVM 22", command: hugo },
      { name: "isadoc, imported LLVM 22", command: build("imported") },
      { name: "isadoc, this reference", command: build("reference") },
    ];
    compare("Cold build", jobs, setting);
  },
  sphinx() {
    const jobs = [
      { name: "isadoc, imported LLVM 22", command: (round) => build("imported")(`beside-sphinx-${round}`) },
      { name: "Sphinx, LLVM 22", command: sphinx, runs: 1 },
    ];
    compare("Cold build", jobs, setting);
  },
  check() {
    run(hugo("site"));
    for (const [title, site] of [["Hugo's site", at("hugo-site")], ["LLVM's site", llvmSite]]) {
      const jobs = [
        { name: "hyperlink", command: () => ["hyperlink", "--check-anchors", site], statuses: [1, 2] },
        { name: "isadoc", command: () => [isadoc, "check", site], statuses: [1] },
      ];
      compare(`Check ${title}`, jobs, { ...setting, runs: runs * 3 });
    }
  },
  commands() {
    const lines = ["show v_add_f32", "diff gfx90a gfx942", "diff gfx11 gfx12"];
    const job = (line) => ({ name: `\`${line}\``, command: () => [isadoc, ...line.split(" "), "--project", at("reference")] });
    compare("Command", lines.map(job), { ...setting, runs: runs * 3 });
  },
  scale() {
    // Prose would link to operands of the forms that `withForms` takes out.
    run([isadoc, "import", "llvm", sources, "--facts-only", "--into", at("facts")]);
    const makers = {
      targets: (folder, times) => withTargets(at("imported"), folder, times),
      forms: (folder, times) => withForms(at("facts"), folder, "gfx11", times),
    };
    for (const [what, make] of Object.entries(makers)) {
      const jobs = [1, 10].map((times) => {
        make(at(`${what}${times}`), times);
        return { name: `× ${times}`, command: build(`${what}${times}`) };
      });
      compare(`More ${what}`, jobs, { ...setting, runs: Math.min(runs, 3) });
    }
  },
  async browser() {
    run(build("reference")("site"));
    const browser = await launch();
    try {
      const page = "AMDGPU/AMDGPUAsmGFX11.html";
      await compareLoads(browser, [["LLVM 22", join(llvmSite, page)], ["isadoc", join(at("reference-site"), page)]], runs);
      await timeEdits(browser, isadoc, at("reference"), runs);
    } finally {
      await browser.close();
    }
  },
  lines: () => compareJudging(isadoc, setting),
  fuzz: () => fuzz(isadoc, join(repository, "target/fuzzed.s"), 600),
  inference: () => execFileSync("cargo", ["bench", "--locked", "--bench", "inference"], { cwd: repository, stdio: "inherit" }),
};

try {
  const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
  if (unknown || !(runs >= 1)) throw new Error(`usage: bench/run [--runs N] [${Object.keys(parts).join(" | ")}]...`);
  const pages = readPages(sources);
  writeHugo(pages, at("hugo"));
  writeSphinx(pages, at("sphinx"));
  run([isadoc, "import", "llvm", sources, "--into", at("imported")]);
  for (const name of ["content", "redirects.toml", "urls.lock", "verified.lock"]) {
    cpSync(join(repository, name), join(at("reference"), name), { recursive: true });
  }
  for (const name of positionals.length ? positionals : Object.keys(parts)) await parts[name]();
} finally {
  rmSync(scratch, { recursive: true });
}
