// The Merged and Functions views, ranges and the side panel.
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

test("Merged goes top-down and bottom-up, for all threads or one, with the timeline's gestures", async ({
  viewer,
  page,
}) => {
  await viewer.open(PROGRAM);
  await viewer.press("2");
  expect(await viewer.sketch()).toBe("main 1 ms job 300 µs / eval 700 µs parse / eval 500 µs / parse 200 µs");
  await viewer.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "f");
  await expect(viewer.panel).toContainText(/^parse.*Total\s*200 µs.*Calls\s*1/);
  expect((await viewer.barsBeside("parse"))[0][1]).toBeGreaterThan(900);

  await page.getByLabel("Thread").selectOption({ label: "front (5 frames)" });
  await page.getByRole("button", { name: "Bottom-up" }).click();
  expect(await viewer.sketch()).toMatch(
    /^eval 500 µs parse 300 µs main 200 µs \/ eval 300 µs main 200 µs eval 200 µs main/,
  );
});

test("Functions sorts, shows callers and callees, and leads to the slowest call", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await page.getByRole("tab", { name: "Functions" }).click();
  expect((await viewer.table(7))[0]).toBe("eval | 2 | 700 µs | 500 µs | 500 µs | 700 µs | 700 µs");
  await page.getByRole("button", { name: "Total" }).click();
  expect(await viewer.table(1)).toEqual(["main", "eval", "job", "parse"]);
  await page.getByRole("button", { name: "Total" }).click();
  expect(await viewer.table(1)).toEqual(["parse", "job", "eval", "main"]);

  await page.getByRole("row", { name: "parse" }).click();
  expect(await viewer.sketch("#callers")).toBe("parse 300 µs / eval 200 µs main 100 µs / eval 200 µs / main 200 µs");
  await viewer.press("ArrowDown", "ArrowDown");
  expect(await viewer.sketch("#callees")).toBe("eval 700 µs / eval 500 µs / parse 200 µs");
  await viewer.press("Home", "Enter");
  await viewer.showing("394 – 606 µs");
  await expect(viewer.panel).toContainText("main/eval/eval/parse");
});

test("a table of many names draws only what is on screen, and saves all of it as CSV", async ({ viewer, page }) => {
  const events = Array.from({ length: 5000 }, (_, at) => frame(`f${at}`, at * 5000, 5000 - at));
  await viewer.open([...events, { ph: "B", name: "=open", ts: 24_995_000, pid: 1, tid: 2 }]);
  await viewer.press("3", "End");
  expect((await viewer.table()).length).toBeLessThan(40);
  await expect(page.getByRole("row", { selected: true })).toHaveText(/f4999/);
  await expect(page.getByRole("row", { selected: true })).toBeInViewport();
  expect(await viewer.table()).toContain("=openunfinished | 1 | ≥ 1 µs | ≥ 1 µs");

  const { name, bytes } = await viewer.save("Save CSV");
  const lines = bytes.toString().trim().split("\n");
  expect([name, lines.length, lines[1]]).toEqual([
    "events-functions.csv",
    5002,
    `f0,sync,1${",5000000".repeat(5)},false`,
  ]);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy CSV" }).click();
  await expect(page.getByText("Copied.")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(bytes.toString());
});

test("a range clips the frames in the panel, the table and the merged graph", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await page.keyboard.down("Shift");
  await viewer.drag([650, 500], [350, 500]);
  await page.keyboard.up("Shift");
  await viewer.showing("0.00 – 1.00 ms");
  await expect(viewer.panel).toContainText(/Range 350 – 650 µs.*Length\s*300 µs.*parse\s*200 µs · 44%/);
  await viewer.press("3");
  expect(await viewer.table()).toEqual([
    "parse | 1 | 200 µs | 200 µs",
    "job | 1 | 150 µs | 150 µs",
    "eval | 2 | 300 µs | 100 µs",
    "main | 1 | 300 µs | 0 ns",
  ]);
  await viewer.press("2");
  expect(await viewer.sketch()).toMatch(/^main 300 µs job 150 µs/);
  await viewer.press("Escape");
  expect(await viewer.sketch()).toMatch(/^main 1 ms job 300 µs/);
});

test("the panel leads from the heaviest name, to ancestors, and from call to call", async ({ viewer }) => {
  await viewer.open(PROGRAM);
  await expect(viewer.panel).toContainText(/Heaviest names.*?eval\s*500 µs · 38%.*Longest frames\s*main\s*1 ms/);
  await viewer.click("parse");
  await expect(viewer.panel).toContainText(/Same name · 2 frames\s*Median\s*100 µs p95 200 µs/);
  await expect(viewer.panel.getByRole("img", { name: "Histogram of lengths from 100 µs to 200 µs" })).toBeVisible();
  await viewer.panel.getByRole("button", { name: "Next" }).click();
  await expect(viewer.panel).toContainText("main/eval/eval/parse");
  await expect(viewer.panel.getByRole("button", { name: "Next" })).toBeFocused();
  await viewer.panel.getByRole("button", { name: "eval 700 µs" }).click();
  await expect(viewer.panel).toContainText(/Path\s*main\/eval\s*time/);
  await viewer.press("Escape");
  await viewer.panel.getByRole("button", { name: "parse 300 µs" }).click();
  expect(await viewer.sketch("#callers")).toMatch(/^parse 300 µs/);
});

test("the slowest function and its caller can be found by keyboard alone", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("3", "ArrowDown");
  await expect(viewer.title).toHaveText("eval");
  const callers = page.getByRole("application", { name: "Callers" });
  for (let tabs = 0; tabs < 8; tabs++) await viewer.press("Tab");
  await expect(callers).toBeFocused();
  await viewer.press("ArrowDown", "ArrowDown");
  await expect(page.locator("#announcement")).toHaveText("main, 700 µs, 1 call, calls eval");
  await viewer.press("c");
  await expect(page.getByRole("row", { selected: true })).toHaveText(/^main/);
});

test("keys that come faster than their answers all count, and are about the newest search", async ({
  viewer,
  page,
}) => {
  await viewer.open(PROGRAM);
  await viewer.press("3");
  // In one task, since no real key could be sure to beat the worker.
  const burst = (text, enters) =>
    viewer.search.getByRole("searchbox").evaluate(
      (box, [text, enters]) => {
        box.value = text;
        box.dispatchEvent(new Event("input"));
        for (let at = 0; at < enters; at++) box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      },
      [text, enters],
    );
  await burst("job", 1);
  await expect(viewer.title).toHaveText("job");
  await viewer.press("1");
  await burst("a", 4);
  await expect(viewer.search).toContainText("4 of 5");
  await page.getByRole("tab", { name: "Merged" }).click();
  await viewer.press("Enter");
  await expect(viewer.panel).toContainText(/^main.*This stack/);
});

test("a frame outside the range says so, and a hidden row hands on the cursor", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.click("parse");
  await viewer.press("r");
  await viewer.click("job");
  await viewer.press("l");
  await expect(page.locator("#notice")).toHaveText(/^No frame of this name is in the range/);
  await viewer.press("Escape", "Escape", "3", "ArrowDown", "ArrowDown", "Shift+F10", "End", "ArrowUp", "Enter");
  await expect(page.getByRole("row", { selected: true })).toHaveText(/^parse/);
  await expect(viewer.panel).toContainText(/^parse.*Total\s*300 µs/);
});

test("a trace of steps is totalled in steps", async ({ viewer }) => {
  await viewer.open(fixture("vortex/odd-rule-labels.attempts.txt"));
  await viewer.press("3");
  expect(await viewer.table()).toContain("optimize | 1 | 10 steps | 1 step");
});

test("the chart is saved as a PNG of its own size, with its headers", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await page.evaluate(() => {
    const { toBlob } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.toBlob = function (...args) {
      window.saved = this.labels.map(({ text }) => text);
      toBlob.apply(this, args);
    };
  });
  const { name, bytes } = await viewer.save("Save PNG");
  expect([name, bytes.toString("latin1", 1, 4), bytes.readUInt32BE(16)]).toEqual(["events-timeline.png", "PNG", 1000]);
  expect(await page.evaluate(() => window.saved)).toEqual(expect.arrayContaining(["worker", "job"]));
  expect(await viewer.texts()).not.toContain("worker");
});
