// Prints how fast the binary reads each trace, on one core and on all, and in how much memory (Linux).
//
//   node readers.mjs BINARY TRACE...
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { median, printTable, RUNS, rounded } from "./markdown.mjs";

const FRAME_BYTES = 32;
const [binary, ...traces] = process.argv.slice(2);
const all = os.availableParallelism();
const coreCounts = [1, 2, 4, 8, 16, 32].filter((count) => count < all).concat(all);

/** The first line of `frames` comes when the trace is open. The process then waits on its full pipe. */
async function measure(trace, cores) {
  const start = performance.now();
  const args = ["--cpu-list", `0-${cores - 1}`, binary, "frames", trace];
  const child = spawn("taskset", args, { stdio: ["ignore", "pipe", "ignore"] });
  await once(child.stdout, "readable");
  const seconds = (performance.now() - start) / 1000;
  const [, kilobytes] = /VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${child.pid}/status`, "utf8"));
  child.kill();
  await once(child, "exit");
  return { seconds, peak: kilobytes * 1024 };
}

const rows = [];
for (const trace of traces) {
  const summary = JSON.parse(execFileSync(binary, ["summary", "--json", trace], { stdio: "pipe" }));
  const [bytes, frames] = [fs.statSync(trace).size, Object.values(summary.frames).reduce((a, b) => a + b)];
  const [speeds, peaks] = [[], []];
  for (const cores of coreCounts) {
    const runs = [];
    while (runs.length < RUNS) runs.push(await measure(trace, cores));
    speeds.push(bytes / 1e6 / median(runs.map((run) => run.seconds)));
    peaks.push(median(runs.map((run) => run.peak)));
  }
  const figures = [bytes / 1e6, frames, ...speeds, peaks.at(-1) / 1e6, (peaks.at(-1) - FRAME_BYTES * frames) / bytes];
  rows.push([path.basename(trace), ...figures.map(rounded)]);
}
const speeds = coreCounts.map((cores) => `MB/s on ${cores}`);
printTable(["Trace", "MB", "Frames", ...speeds, "Peak (MB)", "Peak beside the frames ÷ file"], rows);
