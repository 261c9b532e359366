// Prints the time and memory of `flamewalk gpu` beside those of Holistic Trace Analysis (Linux).
//
//   node gpu.mjs BINARY FOLDER...
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { median, printTable, RUNS, rounded } from "./markdown.mjs";
import { setup } from "./setup.mjs";

/** These calls give fewer figures than `flamewalk gpu` does: none for steps, operators or collectives. */
const ANALYSIS = `
import sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1])
analysis.get_temporal_breakdown(visualize=False)
analysis.get_comm_comp_overlap(visualize=False)
analysis.get_gpu_kernel_breakdown(visualize=False)
analysis.get_idle_time_breakdown(ranks=list(analysis.t.traces), visualize=False)
`;

function installedPython() {
  const { config } = JSON.parse(fs.readFileSync(new URL("package.json", import.meta.url)));
  const folder = path.join(setup(), "hta");
  if (!fs.existsSync(folder)) execFileSync("python3", ["-m", "venv", folder]);
  execFileSync(`${folder}/bin/pip`, ["install", "--quiet", `holistictraceanalysis==${config.hta}`]);
  return `${folder}/bin/python`;
}

/** A process that has just ended reads as empty. */
function read(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

const kilobytes = (text, key) => Number(new RegExp(`^${key}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0);

/** With child processes, a page that they share counts once. */
function memory(pid) {
  const children = read(pid, `task/${pid}/children`).split(" ").filter(Boolean);
  const all = children.length ? [pid, ...children] : [];
  const shared = all.reduce((sum, it) => sum + kilobytes(read(it, "smaps_rollup"), "Pss"), 0);
  return Math.max(shared, kilobytes(read(pid, "status"), "VmHWM")) * 1024;
}

async function measure(program, ...args) {
  const [start, child] = [performance.now(), spawn(program, args, { stdio: "ignore" })];
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, memory(child.pid))), 100);
  const [code] = await once(child, "exit");
  clearInterval(timer);
  if (code !== 0) throw new Error(`${program} exited with ${code}`);
  return [(performance.now() - start) / 1000, peak / 1e6];
}

const [binary, ...folders] = process.argv.slice(2);
const [python, rows] = [installedPython(), []];
for (const folder of folders) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await measure(binary, "gpu", "--json", folder));
  const own = [0, 1].map((at) => median(runs.map((run) => run[at])));
  const theirs = await measure(python, "-c", ANALYSIS, folder);
  rows.push([path.basename(folder), "flamewalk", ...own.map(rounded)], ["", "HTA", ...theirs.map(rounded)]);
  rows.push(["", "HTA ÷ flamewalk", ...own.map((figure, at) => `${rounded(theirs[at] / figure)}×`)]);
}
printTable(["Files", "Tool", "Time (s)", "Peak memory (MB)"], rows);
