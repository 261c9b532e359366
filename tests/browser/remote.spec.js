// The page of `flamewalk FILE` over a slow connection.
import { writeFileSync } from "node:fs";
import { withServer } from "./binary.js";
import { withRelay } from "./network.js";
import { expect, frame, test } from "./viewer.js";

const SLOW = { roundTripMs: 100, bitsPerSecond: 10e6 };
const NAMES = Array.from({ length: 8 }, (_, at) => `part ${at}`);

/** Eight named parts, each filled with tiny frames. */
function withTrace(info, count, use) {
  const length = 8e6 / count;
  const parts = NAMES.map((name, at) => frame(name, 1 + at * 1e6, 1e6));
  const tiny = Array.from({ length: count }, (_, at) => frame(`row ${at % 7}`, 1 + at * length, length / 2));
  writeFileSync(info.outputPath("trace.json"), JSON.stringify([...parts, ...tiny]));
  return withServer([info.outputPath("trace.json"), "--no-browser"], (url) =>
    withRelay(SLOW, (relay) => use(relay.to(url), relay)),
  );
}

/** Waits for what the page has asked for, and then delays every later answer past the test's end. */
async function holdAnswers(page, relay) {
  for (let last = -1; last !== relay.socketBytes; await page.waitForTimeout(600)) last = relay.socketBytes;
  relay.roundTripMs = 120_000;
}

test("hovering waits for no round trip", async ({ viewer, page }, info) => {
  await withTrace(info, 8000, async (url, relay) => {
    await page.goto(url);
    const points = await Promise.all(NAMES.map((name) => viewer.at(name)));
    await page.mouse.move(...points[0]);
    await holdAnswers(page, relay);
    for (const at of [3, 1, 7]) {
      await page.mouse.move(...points[at]);
      await expect(page.getByRole("tooltip")).toContainText(new RegExp(`part ${at}.*1 s.*500 ms`, "s"));
    }
  });
});

test("arrow keys move the selection with no round trip, and the engine then agrees", async ({ viewer, page }, info) => {
  await withTrace(info, 8000, async (url, relay) => {
    await page.goto(url);
    const [[, y], [x]] = [await viewer.at("part 0"), await viewer.at("part 3")];
    await viewer.click("part 0");
    await page.mouse.move(5, 5);
    const outlined = () =>
      page.locator("#chart").evaluate(
        (canvas, [x, y]) => {
          const { left, top } = canvas.getBoundingClientRect();
          return [...canvas.getContext("2d").getImageData(x - left + 40, y - top - 12, 1, 24).data].join();
        },
        [x, y],
      );
    await holdAnswers(page, relay);
    relay.roundTripMs = 6000;
    const before = await outlined();
    for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowRight");
    await expect.poll(outlined).not.toBe(before);
    expect(await viewer.title.textContent()).toBe("part 0");
    const predicted = await outlined();
    relay.roundTripMs = 100;
    await expect(viewer.title).toHaveText("part 3");
    await viewer.ready();
    expect(await outlined()).toBe(predicted);
  });
});

test("zooming draws each step with no round trip", async ({ viewer, page }, info) => {
  await withTrace(info, 8000, async (url, relay) => {
    await page.goto(url);
    await page.mouse.move(...(await viewer.at("part 3")));
    await holdAnswers(page, relay);
    const left = () => page.locator("#chart").evaluate((it) => it.labels.find(({ text }) => text === "part 4").x);
    await page.keyboard.down("Control");
    for (let step = 0; step < 4; step++) {
      const before = await left();
      await page.mouse.wheel(0, -10);
      await expect.poll(left).toBeGreaterThan(before);
    }
  });
});

test("the first chart of a larger trace costs no more traffic", async ({ colleague }, info) => {
  const bytes = [];
  for (const count of [8000, 400_000]) {
    await withTrace(info, count, async (url, relay) => {
      expect(await (await colleague(url)).texts()).toContain("part 7");
      bytes.push(relay.socketBytes);
    });
  }
  expect(bytes[1]).toBeLessThan(bytes[0] * 1.25);
  expect(bytes[1]).toBeLessThan(20_000);
});
