#!/usr/bin/env node
// Opens one trace in one viewer, in a fresh headless Chromium (Linux), and prints one JSON line.
//
//   node open.mjs speedscope|perfetto|devtools|flamewalk FILE [--dir FOLDER] [--timeout S] [--shots DIR] [--views] [--compare]
//     [--gpu] [--link | --command BINARY]
//
// status     ok, error, crash, timeout, blank (ready, yet nothing drawn) or harness-error
// openMs     file input event -> the viewer is ready and two more frames have passed. With --link it
//            counts from navigation with an empty cache, and with --command from `flamewalk FILE`
// stallMs    longest gap of a 10 ms main-thread timer in that time
// cpuMs      CPU time of the renderers while loading: the figure least upset by a busy machine
// peakMB     peak resident memory of the renderers (workers included) above idleMB, while loading
//            (sampled every 50 ms); peakAllMB adds the browser, GPU and utility processes
// socketBytes with --command: what the WebSocket carried until the first chart. peakMB then includes the binary
// frameMs    animation frame intervals, one wheel event a frame: 40 in, 40 sideways, 40 out.
//            Main thread only: it says nothing about a canvas drawn by a worker.
// catchUpMs  longest wait after a gesture until the viewer is ready again (two frames at least)
// ink, moved share of the chart's pixels that are coloured, and that each gesture changed
// viewsMs    with --views: from a key or click until flamewalk is ready again, with the time of two
//            frames. See views.mjs
// compareMs  with --compare: from the trace being open beside itself until the Compare view is ready
// gpuMs      with --gpu: from the key that opens the GPU view until it is ready
// download   every distinct file the viewer fetched, raw and at gzip -9
// --shots    saves the screen at 80, 90 and 100% of openMs and after each gesture (filming costs time)
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { setup } from "./setup.mjs";
import { viewers } from "./viewers.mjs";
import { measureComparison, measureGpuView, measureViews } from "./views.mjs";

const VIEWPORT = { width: 1440, height: 900 };
const TRACE_PATH = "/trace.json";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Runs in the page before the viewer does. */
function instrument(storage) {
  Object.assign(localStorage, storage);
  // The driver would be sent every message, which a user with a closed console doesn't pay for.
  for (const level of ["debug", "log", "info", "warn"]) console[level] = () => {};
  const now = () => performance.now();
  const frame = () => new Promise(requestAnimationFrame);
  const tick = () => new Promise((resolve) => setTimeout(resolve, 10));
  const bench = { errors: [], socketBytes: 0 };
  window.bench = bench;
  addEventListener("error", (event) => bench.errors.push(event.message));
  addEventListener("unhandledrejection", (event) => bench.errors.push(String(event.reason)));

  // When the viewer became ready and then stayed so for half a second.
  bench.ready = async () => {
    for (; ; await tick()) {
      const state = bench.state();
      if (state?.startsWith("error")) throw new Error(`viewer ${state}`);
      if (state !== "ready") continue;
      await frame();
      await frame();
      await new Promise((resolve) => setTimeout(resolve)); // that frame's drawing is done too
      const at = now();
      while (bench.state() === "ready" && now() - at < 500) await tick();
      if (bench.state() === "ready") return at;
    }
  };

  bench.measure = async (start) => {
    const beats = [now()];
    const timer = setInterval(() => beats.push(now()), 10);
    const end = await bench.ready().finally(() => clearInterval(timer));
    const stall = beats.reduce((max, t, i) => (t < end ? Math.max(max, (beats[i + 1] ?? end) - t) : max), 0);
    return { open: end - start, stall, epoch: performance.timeOrigin + end, socketBytes: bench.socketBytes };
  };

  bench.arm = (input) => {
    bench.errors.length = 0;
    bench.loaded = new Promise((resolve) => input.addEventListener("input", () => resolve(bench.measure(now()))));
  };

  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      const count = ({ data }) => (bench.socketBytes += data.byteLength);
      this.addEventListener("message", count);
      const context = CanvasRenderingContext2D.prototype;
      const { fillText } = context;
      context.fillText = function (text, ...place) {
        fillText.call(this, text, ...place);
        // Only a frame's name starts with a letter.
        if (!/^[a-z]/i.test(text)) return;
        context.fillText = fillText;
        stopCounting();
      };
      const stopCounting = () => this.removeEventListener("message", count);
    }
  };

  bench.turn = async (init) => {
    let target = document.elementFromPoint(init.clientX, init.clientY);
    for (;;) {
      const inner = target.shadowRoot?.elementFromPoint(init.clientX, init.clientY);
      if (!inner || inner === target) break;
      target = inner;
    }
    const intervals = [];
    await frame();
    for (let start = now(), last = start; intervals.length < 40 && last - start < 30_000; ) {
      target.dispatchEvent(new WheelEvent("wheel", { bubbles: true, cancelable: true, composed: true, ...init }));
      await frame();
      const time = now();
      intervals.push(time - last);
      last = time;
    }
    return intervals;
  };

  bench.wheel = async (init) => {
    const intervals = await bench.turn(init);
    const end = now();
    return { intervals, catchUp: (await bench.ready()) - end };
  };

  bench.compare = async (pngs) => {
    const images = [];
    for (const png of pngs) {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      images.push(new Uint32Array(context.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer));
    }
    const share = (image, test) => +(image.filter(test).length / image.length).toFixed(3);
    const coloured = (p) => Math.abs((p & 255) - ((p >> 8) & 255)) + Math.abs((p & 255) - ((p >> 16) & 255)) > 40;
    return {
      ink: share(images[0], coloured),
      moved: images.slice(1).map((image, i) => share(image, (p, at) => p !== images[i][at])),
    };
  };
}

/** Serves `read(pathname)` on loopback, without isolation headers, and keeps what it sent. */
async function serve(read, trace) {
  const sent = new Map();
  const server = http.createServer(async (request, response) => {
    try {
      const pathname = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
      if (pathname === TRACE_PATH) {
        response.writeHead(200, { "content-length": fs.statSync(trace).size });
        return fs.createReadStream(trace, { highWaterMark: 1 << 20 }).pipe(response);
      }
      const body = await read(pathname);
      sent.set(pathname, body);
      response.writeHead(200, { "content-type": TYPES[path.extname(pathname)] ?? "application/octet-stream" });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { host: `127.0.0.1:${server.address().port}`, sent };
}

async function readDevtools(profile, pathname) {
  const [port] = fs.readFileSync(path.join(profile, "DevToolsActivePort"), "utf8").split("\n");
  const response = pathname.startsWith("/devtools/") && (await fetch(`http://127.0.0.1:${port}${pathname}`));
  if (!response.ok) throw new Error("not found");
  return Buffer.from(await response.arrayBuffer());
}

function usage(processes) {
  let [kilobytes, ticks] = [0, 0];
  for (const { id } of processes) {
    try {
      const read = (name) => fs.readFileSync(`/proc/${id}/${name}`, "utf8");
      const fields = read("stat").split(") ").at(-1).split(" ");
      kilobytes += Number(/VmRSS:\s+(\d+)/.exec(read("status"))[1]);
      ticks += Number(fields[11]) + Number(fields[12]); // user and system, in hundredths of a second
    } catch {} // it has exited
  }
  return { mb: Math.round(kilobytes / 1024), cpuMs: ticks * 10 };
}

/** Waits until the browser stops using the CPU, and returns its processes. */
async function idle(browser) {
  const session = await browser.newBrowserCDPSession();
  for (let tries = 0, before = -1; ; tries++) {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const cpu = processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    if (cpu - before < 0.05 || tries === 30) return processInfo;
    before = cpu;
    await sleep(1000);
  }
}

/** Keeps `result` up to date, so that a crash still reports its peak. Returns a stop function. */
function watchUsage(all, result) {
  const renderers = all.filter(({ type }) => type === "renderer");
  const others = all.filter(({ type }) => type !== "renderer");
  const before = usage(renderers);
  const idleAll = before.mb + usage(others).mb;
  Object.assign(result, { idleMB: before.mb, peakMB: 0, peakAllMB: 0, cpuMs: 0 });
  const timer = setInterval(() => {
    const { mb, cpuMs } = usage(renderers);
    result.cpuMs = Math.max(result.cpuMs, cpuMs - before.cpuMs);
    result.peakMB = Math.max(result.peakMB, mb - before.mb);
    result.peakAllMB = Math.max(result.peakAllMB, mb + usage(others).mb - idleAll);
  }, 50);
  return () => clearInterval(timer);
}

/** Films the page. Returns a function that stops, and gives the frame on screen at a given time. */
async function film(page) {
  const session = await page.context().newCDPSession(page);
  const frames = [];
  session.on("Page.screencastFrame", (frame) => {
    frames.push(frame);
    session.send("Page.screencastFrameAck", { sessionId: frame.sessionId }).catch(() => {});
  });
  await session.send("Page.startScreencast", { format: "jpeg", maxWidth: 720 });
  return async (epoch) => {
    await session.send("Page.stopScreencast");
    const shown = frames.findLast(({ metadata }) => metadata.timestamp * 1000 <= epoch);
    return Buffer.from(shown?.data ?? "", "base64");
  };
}

async function gestures(page, viewer, save) {
  const box = await page.locator(viewer.chart).last().boundingBox();
  // The right half only: track names and side bars must not count as chart.
  const clip = { x: box.x + box.width / 2, y: box.y, width: box.width / 2, height: Math.min(box.height, 500) };
  const at = { clientX: Math.round(box.x + box.width * 0.6), clientY: Math.round(box.y + clip.height * 0.3) };
  const pngs = [];
  const shoot = async (label) => {
    pngs.push((await page.screenshot({ clip })).toString("base64"));
    await save?.(`${label}.png`, await page.screenshot());
  };
  await page.mouse.move(at.clientX, at.clientY);
  await shoot("loaded");
  const { zoom } = viewer;
  const runs = [];
  for (const [label, wheel] of Object.entries({
    in: { ...zoom, deltaY: -zoom.deltaY },
    pan: { deltaX: 20 },
    out: zoom,
  })) {
    runs.push(await page.evaluate((init) => bench.wheel(init), { ...at, ...wheel }));
    await shoot(label);
  }
  const sorted = runs.flatMap(({ intervals }) => intervals).sort((a, b) => a - b);
  const quantile = (q) => +sorted[Math.ceil(q * sorted.length) - 1].toFixed(1);
  return {
    frameMs: { p50: quantile(0.5), p95: quantile(0.95), max: quantile(1), n: sorted.length },
    catchUpMs: Math.round(Math.max(...runs.map(({ catchUp }) => catchUp))),
    ...(await page.evaluate((all) => bench.compare(all), pngs)),
  };
}

async function measure({ name, file, dir, timeout, shots, views, compare, gpu, link, command }, result, cleanups) {
  const files = fs.statSync(file).isFile() ? [file] : fs.readdirSync(file).map((it) => path.join(file, it));
  result.fileBytes = files.reduce((sum, it) => sum + fs.statSync(it).size, 0);
  const cache = setup();
  const viewer = viewers[name]({ cache, dir });
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), "flamewalk-profile-"));
  cleanups.push(() => fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  const { host, sent } = await serve(
    (pathname) =>
      viewer.root ? fs.promises.readFile(path.join(viewer.root, pathname)) : readDevtools(profile, pathname),
    file,
  );
  cleanups.push(() => {
    const sum = (size) => [...sent.values()].reduce((total, body) => total + size(body), 0);
    const gzip = sum((body) => gzipSync(body, { level: 9 }).length);
    result.download = { files: sent.size, raw: sum((body) => body.length), gzip };
  });

  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((candidate) => fs.existsSync(candidate));
  if (!executablePath) throw new Error("no chromium on PATH; set CHROMIUM");
  const { chromium } = createRequire(path.join(cache, "package.json"))("playwright-core");
  const context = await chromium.launchPersistentContext(profile, {
    executablePath,
    viewport: VIEWPORT,
    args: [
      ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
      ...["--no-first-run", "--disable-quic", "--no-proxy-server"],
      // Only our server resolves. Other loopback ports don't: Perfetto would probe one.
      `--host-resolver-rules=${command ? "EXCLUDE 127.0.0.1" : `MAP ${host} ${host}`}, MAP * ~NOTFOUND`,
      ...(viewer.root ? [] : ["--remote-debugging-port=0"]),
    ],
  });
  cleanups.push(() => Promise.race([context.close(), sleep(10_000)])); // the driver kills it at exit
  context.setDefaultTimeout(120_000);
  result.chromium = context.browser().version();
  result.version = viewer.root ? viewer.version : result.chromium;

  const [page] = context.pages();
  await page.addInitScript(`(${instrument})(${JSON.stringify(viewer.storage ?? {})}); bench.state = ${viewer.state}`);
  const input = page.locator(viewer.input).first();
  if (link || command) {
    // An empty page of the same site has the renderer started, so that its idle memory is known.
    await page.route("**/empty", (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await page.goto(`http://${host}/empty`);
    await page.unrouteAll();
    await page.addInitScript("bench.loaded = bench.measure(0)");
  } else {
    await page.goto(`http://${host}/${viewer.entry ?? ""}`);
    await input.waitFor({ state: "attached" });
    if (viewer.prepare) await page.evaluate(viewer.prepare);
  }
  const stopWatching = watchUsage(await idle(context.browser()), result);
  cleanups.push(stopWatching);

  if (shots) fs.mkdirSync(shots, { recursive: true });
  const save = shots && ((label, data) => fs.writeFileSync(path.join(shots, `${name}-${label}`), data));
  const frameAt = shots && (await film(page));
  const failed = new Promise((_, reject) => {
    page.on("crash", () => reject(new Error("viewer crash: the renderer died")));
    page.on("dialog", (dialog) => reject(new Error(`viewer error: ${dialog.message()}`)));
  });
  const limited = (work) =>
    Promise.race([work, failed, sleep(timeout * 1000).then(() => Promise.reject(new Error("viewer timeout")))]);

  result.stage = "load";
  const start = { epoch: Date.now() };
  const begin = async () => {
    if (link) return page.goto(`http://${host}/${viewer.link(`http://${host}${TRACE_PATH}`)}`, { waitUntil: "commit" });
    if (!command) {
      await input.evaluate((element) => bench.arm(element));
      return input.setInputFiles(file, { timeout: 0 });
    }
    start.server = spawn(command, [file, "--no-browser"], { stdio: ["ignore", "pipe", "ignore"] });
    cleanups.push(() => start.server.kill());
    const [url] = await once(createInterface(start.server.stdout), "line");
    return page.goto(url, { waitUntil: "commit" });
  };
  const loaded = await limited(begin().then(() => page.evaluate(() => bench.loaded)));
  stopWatching();
  const { epoch, stall, socketBytes } = loaded;
  const open = command ? epoch - start.epoch : loaded.open;
  if (command) {
    const [, kilobytes] = /VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${start.server.pid}/status`, "utf8"));
    result.serverMB = Math.round(kilobytes / 1024);
    result.peakMB += result.serverMB;
  }
  Object.assign(result, { openMs: Math.round(open), stallMs: Math.round(stall), socketBytes, stage: "gestures" });
  for (const percent of shots ? [80, 90, 100] : []) {
    save(`at-${percent}.jpg`, await frameAt(epoch - open * (1 - percent / 100)));
  }
  if (gpu) result.gpuMs = await limited(measureGpuView(page));
  Object.assign(result, await limited(gestures(page, viewer, save)));
  if (views) result.viewsMs = await limited(measureViews(page));
  if (compare) result.compareMs = await limited(measureComparison(page, file));
  delete result.stage;
  return result.ink < 0.002 ? "blank" : "ok";
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    dir: { type: "string" },
    timeout: { type: "string", default: "300" },
    shots: { type: "string" },
    views: { type: "boolean" },
    compare: { type: "boolean" },
    gpu: { type: "boolean" },
    link: { type: "boolean" },
    command: { type: "string" },
  },
});
const [name, file] = positionals;
if (!Object.hasOwn(viewers, name) || !file || !(values.timeout > 0)) {
  console.error(`usage: open.mjs ${Object.keys(viewers).join("|")} FILE [--dir FOLDER] [--timeout S] [--shots DIR]`);
  process.exit(2);
}
const result = { viewer: name, file: path.basename(file), status: null, loadavg: +os.loadavg()[0].toFixed(1) };
const cleanups = [];
try {
  result.status = await measure({ ...values, name, file }, result, cleanups);
} catch ({ message }) {
  result.status =
    /viewer (error|crash|timeout)/.exec(message)?.[1] ?? (/crashed/.test(message) ? "crash" : "harness-error");
  result.error = message.split("\n")[0].replace("page.evaluate: Error: ", "").slice(0, 300);
}
for (const cleanup of cleanups.reverse()) await Promise.resolve().then(cleanup).catch(console.error);
process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit(result.status === "harness-error" ? 1 : 0));
