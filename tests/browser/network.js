// A slow connection to a local server, which can also be cut.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const PACKET_BYTES = 16_000;

/** Gives `use` a relay on loopback. Set its `target` to the port that it should lead to. */
export async function withRelay({ roundTripMs = 0, bitsPerSecond = Infinity }, use) {
  const sockets = new Set();
  const relay = { isDown: false, socketBytes: 0, roundTripMs };
  // Each direction is one line, which all connections share.
  const [up, down] = [{ freeAt: 0 }, { freeAt: 0 }];
  const forward = (from, to, line) => {
    let delivered = Promise.resolve();
    const later = (bytes, act) => {
      line.freeAt = Math.max(line.freeAt, performance.now()) + (bytes * 8000) / bitsPerSecond;
      const delay = line.freeAt + relay.roundTripMs / 2 - performance.now();
      delivered = Promise.all([delivered, new Promise((done) => setTimeout(done, delay))]).then(act);
    };
    sockets.add(from.setNoDelay().on("error", () => {}));
    from.on("close", () => later(0, () => to.end()));
    from.on("data", (data) => {
      for (let at = 0; at < data.length; at += PACKET_BYTES) {
        const packet = data.subarray(at, at + PACKET_BYTES);
        later(packet.length, () => to.write(packet));
      }
    });
  };
  const server = createServer((client) => {
    if (relay.isDown) return client.destroy();
    const origin = connect(relay.target, "127.0.0.1");
    let isSocket = false;
    client.on("data", (data) => (isSocket ||= data.includes("/engine?")));
    origin.on("data", (data) => (relay.socketBytes += isSocket ? data.length : 0));
    forward(client, origin, up);
    forward(origin, client, down);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  relay.port = server.address().port;
  /** Leads the relay to the server of `url`, and returns the address that goes through it. */
  relay.to = (url) => {
    relay.target = new URL(url).port;
    return Object.assign(new URL(url), { port: relay.port }).href;
  };
  relay.cut = () => {
    relay.isDown = true;
    for (const socket of sockets) socket.destroy();
  };
  try {
    await use(relay);
  } finally {
    relay.cut();
    server.close();
  }
}
