// A plain static host for the Trunk-built site: under a sub-path, and with a strict policy.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";

export const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const BASE = "/tools/flamewalk/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; style-src 'self'; img-src 'self'; connect-src 'self'";

export async function serveSite() {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    if (path === "/stalled.json") {
      // The first tenth of a 10 MB trace, and then nothing.
      response.writeHead(200, { "content-length": 10e6 }).write("[");
      const event = '{"ph":"X","name":"slow","ts":1,"dur":1},'.padEnd(100);
      for (let part = 0; part < 10; part++) setTimeout(() => response.write(event.repeat(1000)), 80 * part);
      return;
    }
    const file = path.startsWith(BASE) ? `dist/${path.slice(BASE.length)}` : `tests${path}`;
    const body = await readFile(fromRoot(file)).catch(() => null);
    if (!body) return response.writeHead(404).end();
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "content-security-policy": POLICY }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}${BASE}`, close: () => server.close().closeAllConnections() };
}
