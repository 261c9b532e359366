// A plain static host for the site in `dist/`: under a sub-path, and with a strict policy.
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const BASE = "/tools/flamewalk/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; style-src 'self'; img-src 'self'; connect-src *";

const rows = (from, count) =>
  Array.from({ length: count }, (_, at) => `{"ph":"X","name":"row","ts":${from + at},"dur":1},`.padEnd(100)).join("");

/** 10 MB, of which a fifth trickles in. The rest waits for `released`. */
async function sendHeld(response, released) {
  const first = '[{"ph":"X","name":"first","ts":0,"dur":50000},';
  const last = '{"ph":"X","name":"whole","ts":0,"dur":150000}]';
  response.writeHead(200, { "content-length": first.length + 10e6 + last.length }).write(first);
  for (let part = 0; part < 6; part++) {
    response.write(rows(50_000 + 3000 * part, 3000));
    await sleep(250);
  }
  await released;
  response.end(rows(68_000, 82_000) + last);
}

/** Claims 100 GB, and stops after 300 MB if the page has not refused it by then. */
async function sendEnormous(response) {
  const events = '{"ph":"X","ts":1,"dur":1},'.repeat(40_000);
  response.writeHead(200, { "content-length": 100e9 });
  await pipeline(Readable.from(["[", ...Array(300).fill(events)]), response).catch(() => {});
}

export async function serveSite() {
  const gate = new EventEmitter();
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    if (path === "/held.json") return sendHeld(response, once(gate, "release"));
    if (path === "/release") return response.end(String(gate.emit("release")));
    if (path === "/page.html") return response.writeHead(200, { "content-type": "text/html" }).end("<!DOCTYPE html>");
    if (path === "/enormous.json") return sendEnormous(response);
    const file = path.startsWith(BASE) ? `dist/${path.slice(BASE.length)}` : `tests${path}`;
    const body = await readFile(fromRoot(file)).catch(() => null);
    if (!body) return response.writeHead(404).end();
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "content-security-policy": POLICY }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}${BASE}`, close: () => server.close().closeAllConnections() };
}
