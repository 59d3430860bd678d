// How much of a real target `import assembler` finds, in a project that has only older targets.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CASES = [
  { name: "gfx942", gpu: "gfx942", like: "gfx90a", without: ["gfx942", "gfx950", "gfx11", "gfx1150", "gfx12", "gfx1250"] },
  { name: "gfx11", gpu: "gfx1100", like: "gfx1030", without: ["gfx11", "gfx1150", "gfx12", "gfx1250"] },
];

/** Prose, layouts and comparisons name the targets that go, so they go too. Definitions stay. */
function strip(/** @type {string} */ content, /** @type {string[]} */ without) {
  for (const path of ["pages", "notes", "layouts", ...without.map((name) => `targets/${name}.toml`)]) {
    rmSync(join(content, path), { recursive: true });
  }
  for (const file of readdirSync(content, { recursive: true }).filter((name) => name.endsWith(".toml"))) {
    const text = readFileSync(join(content, file), "utf8")
      .replace(/^(?:about|footer) = (?:('''|""")[^]*?\1|.*)\n/gm, "")
      .replace(/^(?:notes|compare) = \[[^]*?\]\n(?!\])/gm, "")
      .replace(/\]\(\w+:[^)]*\)/g, "]");
    writeFileSync(join(content, file), text);
  }
}

export function compareInferred(/** @type {string} */ isadoc, /** @type {string} */ real, /** @type {string} */ scratch) {
  const run = (project, ...words) => execFileSync(isadoc, [...words, "--project", project], { stdio: "pipe", maxBuffer: 1 << 28 });
  console.log("\n| Derived | Time | Mnemonics found | False mnemonics | Forms exact | Type tags aside |\n|---|--:|--:|--:|--:|--:|");
  for (const { name, gpu, like, without } of CASES) {
    const project = join(scratch, `without-${name}`);
    cpSync(join(real, "content"), join(project, "content"), { recursive: true });
    strip(join(project, "content"), without);
    const start = performance.now();
    run(project, "import", "assembler", "--gpu", gpu, "--like", like, "--name", name);
    const seconds = ((performance.now() - start) / 1000).toFixed(0);

    const [truth, derived] = [real, project].map((folder) => JSON.parse(run(folder, "export", name)));
    const mnemonics = (target) => new Set(target.forms.map((form) => form.mnemonic.replace(/(_e32|_e64)?(_dpp|_sdwa)?$/, "")));
    const [wanted, found] = [truth, derived].map(mnemonics);
    const hits = [...wanted].filter((mnemonic) => found.has(mnemonic)).length;
    const exact = (withTypes) => {
      const derivedForms = new Set(derived.forms.map((form) => facts(derived, form, withTypes)));
      return share(truth.forms.filter((form) => derivedForms.has(facts(truth, form, withTypes))).length, truth.forms.length);
    };
    console.log(`| ${name} from ${like} | ${seconds} s | ${share(hits, wanted.size)} | ${found.size - hits} | ${exact(true)} | ${exact(false)} |`);
  }
}

/** What a form says, without keys and names. */
function facts(target, form, /** @type {boolean} */ withTypes) {
  const operands = form.operands.map((slot) => {
    const { bits, kinds, range, syntax, values, cases } = target.operands[slot.operand];
    const tags = slot.tags.filter((_, index) => withTypes || slot.tag_keys[index] !== "type");
    return [bits, kinds.toSorted(), range, syntax, values, cases, tags.toSorted()];
  });
  const modifiers = form.modifier_keys.map((key) => target.modifiers[key].syntax.join());
  return JSON.stringify([form.mnemonic, operands, modifiers.sort(), form.required]);
}

function share(/** @type {number} */ part, /** @type {number} */ whole) {
  return `${((100 * part) / whole).toFixed(1)}% of ${whole.toLocaleString("en")}`;
}
