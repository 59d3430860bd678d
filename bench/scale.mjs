// Larger projects, made by copying the targets or the forms of an imported one under new names.
import { cpSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A copy without the URLs, which speak of the original's targets. Gives its folder of targets. */
function copy(/** @type {string} */ project, /** @type {string} */ folder) {
  cpSync(join(project, "content"), join(folder, "content"), { recursive: true });
  return join(folder, "content/targets");
}

/** Every target `times` times. */
export function withTargets(/** @type {string} */ project, /** @type {string} */ folder, /** @type {number} */ times) {
  const targets = copy(project, folder);
  for (const file of readdirSync(targets)) {
    const text = readFileSync(join(targets, file), "utf8");
    for (let number = 1; number < times; number++) {
      // Names of targets and GPUs stand alone; in a key, `gfx` follows an underscore.
      writeFileSync(join(targets, `x${number}-${file}`), text.replace(/(?<=^|")gfx\w+/gm, `$&x${number}`));
    }
  }
}

/** `target` with each of its forms `times` times. The other targets keep their names and one form. */
export function withForms(/** @type {string} */ project, /** @type {string} */ folder, /** @type {string} */ target, /** @type {number} */ times) {
  const targets = copy(project, folder);
  for (const file of readdirSync(targets)) {
    const path = join(targets, file);
    const [head, forms] = readFileSync(path, "utf8").split("[forms]\n");
    const copies = (line) => Array.from({ length: times }, (_, number) => (number ? `x${number}_${line}` : line)).join("");
    const first = `${forms.split("\n", 2).join("\n")}\n'''\n`;
    writeFileSync(path, `${head}[forms]\n${file === `${target}.toml` ? forms.replace(/^[a-z].*\n/gm, copies) : first}`);
  }
}
