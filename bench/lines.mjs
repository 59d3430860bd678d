// The judge of lines: its speed beside llvm-mc and ptxas, and a fuzzer.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare } from "./measure.mjs";

const LIBRARY = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";
const PTX_LIBRARY = "/usr/lib/clc/nvptx64--nvidiacl.bc";
const PTX_PROJECT = join(import.meta.dirname, "../references/ptx");
const PORTED_LINES = 100_000;
const STATEMENT_LINES = 40_000;
const SINGLE_KERNELS = 100;
const NOISE = [
  ..." ,:[]()|-+*/\\'\";\n\0é=@.#<>&!~%^{}", "::", "/*", "*/", "v", "s[", "v1", "a[0:", "0", "1.5", "1e999", "0x", "9223372036854775807",
  "-9223372036854775808", "4294967296", "abs(", "lit(", "sext(", ".l", "vcc", "off", "offset", "dim:", "x", "\n.set x, ", "\nx = ",
  "\n.macro m\n", "\n.endm\n", "\n.if ", "\n.else\n", "\n.endif\n", "\n.rept 2\n", "\n#define x\n",
];

const json = (/** @type {string} */ isadoc, /** @type {string[]} */ ...words) => JSON.parse(execFileSync(isadoc, words, { maxBuffer: 1 << 30, encoding: "utf8" }));

/** Both tools read the instructions that llc writes for libclc. */
export function compareJudging(/** @type {string} */ isadoc, /** @type {{runs: number, scratch: string}} */ setting) {
  for (const gpu of ["gfx942", "gfx1100"]) {
    const [whole, file] = ["whole.s", "lines.s"].map((name) => join(setting.scratch, name));
    execFileSync("llc-22", [`-mcpu=${gpu}`, LIBRARY, "-o", whole], { stdio: "ignore" });
    const lines = readFileSync(whole, "utf8").match(/^(?:\t[a-z].*|\.L\w+:)/gm);
    writeFileSync(file, `${lines.join("\n")}\n`);
    const jobs = [
      { name: "llvm-mc", command: () => ["llvm-mc-22", "-triple=amdgcn", `-mcpu=${gpu}`, "-filetype=null", file] },
      { name: "isadoc", command: () => [isadoc, "diff", gpu, gpu, "--exit-code", "--in", file] },
    ];
    compare(`Judge ${lines.length} lines for ${gpu}`, jobs, setting);
    // Lines that all differ are the worst case, since a repeated one is judged once.
    writeFileSync(file, `${[...new Set(lines)].slice(0, PORTED_LINES).join("\n")}\n`);
    const port = { name: "isadoc", command: () => [isadoc, "diff", gpu, "gfx1200", "--in", file] };
    compare(`Port ${PORTED_LINES} distinct lines from ${gpu} to gfx1200`, [port], setting);
  }
}

/** Both tools read the whole file of PTX that llc writes for libclc. For a `compute_` target, ptxas makes no machine code. */
export function comparePtxJudging(/** @type {string} */ isadoc, /** @type {{runs: number, scratch: string}} */ setting) {
  const [part, file, object] = ["ptx.bc", "whole.ptx", "whole.o"].map((name) => join(setting.scratch, name));
  // llc crashes on some of these, such as native_exp.
  execFileSync("llvm-extract-22", ["--delete", "--rfunc=native_|half_", PTX_LIBRARY, "-o", part]);
  execFileSync("llc-22", ["-mcpu=sm_80", part, "-o", file]);
  const lines = readFileSync(file, "utf8").split("\n").length - 1;
  const jobs = [
    { name: "ptxas", command: () => ["ptxas", "-arch", "compute_80", file, "-o", object] },
    { name: "isadoc", command: () => [isadoc, "diff", "sm_80", "sm_80", "--exit-code", "--in", file, "--project", PTX_PROJECT] },
  ];
  compare(`Judge a file of ${lines} lines for sm_80`, jobs, setting);
  // A reader that looks back over a statement at each of its lines takes quadratic time here.
  writeFileSync(file, `.version 8.0\n.target sm_80\n.entry k {\n.reg .b32 r;\nmov.b32 r, 0${"\n+ 1".repeat(STATEMENT_LINES)};\n}\n`);
  compare(`Judge one statement of ${STATEMENT_LINES} lines`, jobs, setting);
}

/**
 * Both tools read kernels that use macros. Each line of the list is a GPU, a file, and options that both tools take.
 * isadoc is timed with one process for all files that share options, and then with one for each, as llvm-mc needs.
 */
export function compareKernels(/** @type {string} */ isadoc, /** @type {string} */ list, /** @type {{runs: number, scratch: string}} */ setting) {
  const kernels = readFileSync(list, "utf8").trim().split("\n").map((line) => line.trim().split(/\s+/));
  const batches = new Map();
  for (const [gpu, file, ...options] of kernels) {
    const key = [gpu, ...options].join(" ");
    batches.set(key, [...(batches.get(key) ?? [gpu, ...options, "--in"]), file]);
  }
  const job = (/** @type {string} */ name, /** @type {string[][]} */ commands) => {
    const script = join(setting.scratch, `${name}.sh`);
    const quoted = (/** @type {string} */ word) => `'${word.replaceAll("'", "'\\''")}'`;
    writeFileSync(script, commands.map((words) => words.map(quoted).join(" ")).join("\n"));
    return { name, command: () => ["sh", "-e", script] };
  };
  const assemble = ([id, ...rest]) => {
    const [gpu, ...features] = id.split(":");
    const attributes = features.map((feature) => `-mattr=${feature.at(-1)}${feature.slice(0, -1)}`);
    return ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", `-mcpu=${gpu}`, ...attributes, "-filetype=null", ...rest];
  };
  const jobs = [
    job("llvm-mc", kernels.map(assemble)),
    job("isadoc, files together", [...batches.values()].map(([gpu, ...rest]) => [isadoc, "diff", gpu, gpu, ...rest])),
  ];
  compare(`Judge ${kernels.length} kernels with macros`, jobs, setting);
  const some = kernels.filter((_, index) => index % Math.ceil(kernels.length / SINGLE_KERNELS) === 0);
  const alone = some.map(([gpu, file, ...options]) => [isadoc, "diff", gpu, gpu, ...options, "--in", file]);
  compare(`Judge ${some.length} of them, each in its own process`, [job("llvm-mc", some.map(assemble)), job("isadoc", alone)], setting);
}

/** Damages verified examples at random for so many seconds. Throws at a panic or a hang, and keeps the input. */
export function fuzz(/** @type {string} */ isadoc, /** @type {string} */ file, /** @type {number} */ seconds) {
  const below = (/** @type {number} */ end) => Math.floor(Math.random() * end);
  const pick = (/** @type {string[]} */ list) => list[below(list.length)];
  const targets = ["gfx6", "gfx9", "gfx950", "gfx1030", "gfx11", "gfx12", "gfx1250"];
  const examples = Object.fromEntries(targets.map((name) => [name, json(isadoc, "export", name).forms.map((form) => form.example.text)]));
  let total = 0;
  for (const end = Date.now() + seconds * 1000; Date.now() < end; ) {
    const target = pick(targets);
    // Half of the files get no directives, since an unclosed one ends the run.
    const noise = below(2) ? NOISE : NOISE.filter((piece) => !piece.startsWith("\n") && piece !== "/*");
    const damage = (/** @type {string} */ line) => {
      const [start, other] = [below(line.length + 1), pick(examples[target])];
      const piece = below(3) ? pick(noise).repeat(below(50) ? 1 : below(300)) : other.slice(below(other.length));
      const damaged = line.slice(0, start) + piece + line.slice(start + below(4));
      return below(2) ? damage(damaged) : damaged;
    };
    const lines = Array.from({ length: 20_000 }, () => damage(pick(examples[target])));
    writeFileSync(file, lines.join("\n"));
    const { status, stderr } = spawnSync(isadoc, ["diff", target, pick(targets), "--in", file], { stdio: ["ignore", "ignore", "pipe"], timeout: 60_000 });
    if (status !== 0 && status !== 1) throw new Error(`${file} on ${target}: ${status === null ? "no answer" : stderr}`);
    total += lines.length;
  }
  console.log(`\nNo panic or hang in ${total} damaged lines, in ${seconds} s.`);
}
