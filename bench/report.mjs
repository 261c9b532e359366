// Runs open.mjs three times (or RUNS) for each viewer and trace, taking turns, and prints medians as Markdown.
//
//   node report.mjs peers|perfetto|speedscope|alone|link|command|command-alone|views|compare|gpu SITE BINARY TRACE...
//
// With `peers`, the traces go from small to large. A peer that fails is not run again, and one that
// takes over twice as long as the fastest peer is run only once on that trace: it decides no ratio.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { median, printTable, RUNS, rounded } from "./markdown.mjs";
import { VIEW_FIGURES } from "./views.mjs";

const TIMEOUT_SECONDS = 300;
const PEERS = ["perfetto", "devtools", "speedscope"];
const OPENING = {
  "Open (s)": (run) => run.openMs / 1000,
  "Peak memory (MB)": (run) => run.peakMB,
  "Longest stall (ms)": (run) => run.stallMs,
  "Frame p95 (ms)": (run) => run.frameMs.p95,
  "Fresh scene (ms)": (run) => run.catchUpMs,
  "Download (kB)": (run) => run.download.gzip / 1000,
};

const [mode, site, binary, ...traces] = process.argv.slice(2);
const { "Download (kB)": _, ...WITHOUT_DOWNLOAD } = OPENING;
const COMMAND = { ...WITHOUT_DOWNLOAD, "Socket to the first chart (kB)": (run) => run.socketBytes / 1000 };
/** For each mode: the peers, the figures, and the flags for flamewalk and for the peers. */
const MODES = {
  peers: { peers: PEERS },
  perfetto: { peers: ["perfetto"] },
  speedscope: { peers: ["speedscope"] },
  alone: {},
  link: { peers: ["perfetto"], flags: ["--link"], peerFlags: ["--link"] },
  command: { peers: ["perfetto"], figures: COMMAND, flags: ["--command", binary] },
  "command-alone": { figures: COMMAND, flags: ["--command", binary] },
  views: {
    figures: Object.fromEntries(VIEW_FIGURES.map((name) => [`${name} (ms)`, (run) => run.viewsMs[name]])),
    flags: ["--views"],
  },
  gpu: {
    figures: { ...COMMAND, "GPU view (ms)": (run) => run.gpuMs },
    flags: ["--command", binary, "--gpu"],
  },
  compare: {
    figures: { "Compared (ms)": (run) => run.compareMs.timelines, "Differential (ms)": (run) => run.compareMs.graph },
    flags: ["--compare"],
  },
};
const { peers: PEERS_IN_USE = [], figures: FIGURES = OPENING, flags = [], peerFlags = [] } = MODES[mode];

function measure(viewer, trace) {
  const script = fileURLToPath(new URL("open.mjs", import.meta.url));
  const args = [
    script,
    viewer,
    trace,
    "--dir",
    site,
    "--timeout",
    TIMEOUT_SECONDS,
    ...(viewer === "flamewalk" ? flags : peerFlags),
  ];
  const { stdout } = spawnSync(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8" });
  process.stderr.write(stdout);
  const run = JSON.parse(stdout);
  if (run.status === "harness-error") throw new Error(run.error);
  return run;
}

/** Each viewer's runs on one trace. */
function measureAll(viewers, trace) {
  const runs = new Map(viewers.map((viewer) => [viewer, [measure(viewer, trace)]]));
  const seconds = (viewer) => (runs.get(viewer)[0].status === "ok" ? runs.get(viewer)[0].openMs : Infinity);
  const fastestPeer = Math.min(...viewers.slice(1).map(seconds));
  const repeated = viewers.filter((viewer) => seconds(viewer) < 2 * fastestPeer);
  for (let turn = 1; turn < RUNS; turn++) {
    for (const viewer of repeated) runs.get(viewer).push(measure(viewer, trace));
  }
  return runs;
}

let viewers = ["flamewalk", ...PEERS_IN_USE];
const lines = [];
let failed = false;
for (const trace of traces) {
  const medians = new Map();
  for (const [viewer, runs] of measureAll(viewers, trace)) {
    const title = [
      `${path.basename(trace)}, ${rounded(runs[0].fileBytes / 1e6)} MB`,
      `${viewer} ${runs[0].version ?? ""}`,
      runs.length,
    ];
    const failure = runs.find(({ status }) => status !== "ok");
    if (failure) {
      lines.push([...title, `${failure.status}: ${failure.error ?? "nothing drawn"}`]);
      failed ||= viewer === "flamewalk";
      if (mode === "peers") viewers = viewers.filter((other) => other !== viewer || other === "flamewalk");
      continue;
    }
    medians.set(
      viewer,
      Object.values(FIGURES).map((figure) => median(runs.map(figure))),
    );
    lines.push([...title, ...medians.get(viewer).map(rounded)]);
  }
  const peers = PEERS.filter((peer) => medians.has(peer)).map((peer) => medians.get(peer));
  const ratio = (own, at) => `${rounded(Math.min(...peers.map((figures) => figures[at])) / own)}×`;
  if (peers.length && medians.has("flamewalk"))
    lines.push(["", "best peer ÷ flamewalk", "", ...medians.get("flamewalk").map(ratio)]);
}

printTable(["Trace", "Viewer", "Runs", ...Object.keys(FIGURES)], lines);
process.exitCode = failed ? 1 : 0;
