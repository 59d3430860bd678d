// Times commands in turns, so that a change in the machine's load hits all of them alike.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {(round: number) => string[]} command
 * @property {number} [runs] Fewer than the rest, for a slow tool.
 * @property {number[]} [statuses] The exit statuses that mean it did its work.
 * @typedef {{wall: number, cpu: number, memory: number}} Cost Seconds, seconds and MiB.
 */

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @returns {Cost} */
function once(/** @type {Job} */ job, /** @type {number} */ round, /** @type {string} */ scratch) {
  const report = join(scratch, "time.txt");
  // Or one tool would pay for writing back another's files.
  execFileSync("sync");
  const start = performance.now();
  try {
    execFileSync("time", ["-qo", report, "-f", "%U %S %M", ...job.command(round)], { stdio: "ignore" });
  } catch (error) {
    if (!job.statuses?.includes(error.status)) throw error;
  }
  const wall = (performance.now() - start) / 1000;
  const [user, system, kibibytes] = readFileSync(report, "utf8").split(" ").map(Number);
  return { wall, cpu: user + system, memory: kibibytes / 1024 };
}

/** Prints each job's medians, and their ratios to the first job's. */
export function compare(/** @type {string} */ title, /** @type {Job[]} */ jobs, /** @type {{runs: number, scratch: string}} */ { runs, scratch }) {
  /** @type {Cost[][]} */
  const costs = jobs.map(() => []);
  for (let round = 0; round < runs; round++) {
    for (const [index, job] of jobs.entries()) {
      if (round < (job.runs ?? runs)) costs[index].push(once(job, round, scratch));
    }
  }
  const medians = costs.map((list) => ["wall", "cpu", "memory"].map((key) => median(list.map((cost) => cost[key]))));
  console.log(`\n| ${title} | Runs | Wall | CPU | Memory | Wall ratio | Memory ratio |\n|---|--:|--:|--:|--:|--:|--:|`);
  for (const [index, [wall, cpu, memory]] of medians.entries()) {
    const ratios = [wall / medians[0][0], memory / medians[0][2]].map((ratio) => ratio.toFixed(2));
    const cells = [jobs[index].name, costs[index].length, `${wall.toFixed(3)} s`, `${cpu.toFixed(2)} s`, `${memory.toFixed(0)} MiB`];
    console.log(`| ${[...cells, ...ratios].join(" | ")} |`);
  }
}
