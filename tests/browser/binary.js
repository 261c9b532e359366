// The `flamewalk` binary, with the viewer that it has built for itself.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fromRoot } from "./site.js";

const BINARY = `${process.env.CARGO_TARGET_DIR ?? fromRoot("target")}/debug/flamewalk`;

export const run = (...args) => execFileSync(BINARY, args, { encoding: "utf8", stdio: "pipe" }).trim();

/** Gives `use` the address that a server prints, and stops the server afterwards. */
export async function withServer(args, use) {
  const server = spawn(BINARY, args, { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    await use(url);
  } finally {
    server.kill();
  }
}
