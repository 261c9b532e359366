import { expect, fixture, frame, test } from "./viewer.js";

test("a click shows a frame's path, times, outcome and arguments", async ({ viewer, page }) => {
  const args = { outcome: "declined", reason: "too wide", plan: { left: { deep: { rows: 42 } } } };
  await viewer.open([frame("pass", 0, 1000), frame("Fuse", 0, 100), frame("Fuse", 250.5, 500, { cat: "rule", args })]);
  const [, y] = await viewer.at("Fuse");
  await page.mouse.move(500, y);
  await expect(page.getByRole("tooltip")).toHaveText(/Fuse\s*declined\s*500 µs\s*too wide/);
  await page.mouse.click(500, y);
  for (const text of ["pass/Fuse[1]", "declined", "too wide", "500 µs 50% of pass", "250.5 µs", "rule · Thread 1"]) {
    await expect(viewer.panel).toContainText(text);
  }
  await expect(viewer.panel.getByText("42")).toBeHidden();
  await viewer.panel.getByText("deep").click();
  await expect(viewer.panel.getByText("42")).toBeVisible();
  await viewer.press("Escape");
  await expect(viewer.panel).toContainText("Contents");
});

test("arrows walk the tree, and F zooms to the selection", async ({ viewer }) => {
  await viewer.open(fixture("reported/begin-end-ties.json"));
  await viewer.click("decode");
  await viewer.press("ArrowRight", "ArrowUp");
  await expect(viewer.panel.locator(".path")).toHaveText("query/scan[1]");
  await viewer.press("ArrowDown", "f");
  expect((await viewer.barsBeside("filter")).at(-1)).toEqual([30, 969]);
});

test("executed-only hides attempts, closes their gaps and keeps the selection", async ({ viewer, page }) => {
  await viewer.open(fixture("vortex/odd-rule-labels.attempts.txt"));
  const count = async (pattern) => (await viewer.texts()).filter((text) => pattern.test(text)).length;
  expect([await count(/^loop$/), await count(/^Trivial/), await count(/^✓$/)]).toEqual([2, 1, 3]);
  await viewer.click("✓");

  await page.getByRole("button", { name: "Executed only" }).click();
  await viewer.showing("steps 0 – 4");
  expect([await count(/^loop$/), await count(/^Trivial/), await count(/^✓$/)]).toEqual([0, 0, 3]);
  expect((await viewer.barsBeside("filter over primitive")).slice(-2)).toEqual([
    [500, 749],
    [750, 999],
  ]);
  await expect(viewer.panel.locator(".path")).toContainText("optimize/loop/MinLen { min_len: 4");

  await page.getByRole("button", { name: "With attempts" }).click();
  expect(await count(/^loop$/)).toBe(2);
});

test("the shortest-frame filter goes by a frame's length, not its time", async ({ viewer, page }) => {
  await viewer.open([frame("run", 0, 1000), frame("long", 0, 100), frame("late", 900, 99)]);
  expect(await viewer.barsBeside("long")).toEqual([
    [0, 99],
    [900, 998],
  ]);
  await page.getByLabel("Shortest frame").selectOption("100 µs");
  expect(await viewer.barsBeside("long")).toEqual([[0, 99]]);
  await viewer.open([frame("other", 0, 1000)]);
  await expect(page.getByLabel("Shortest frame")).toHaveValue("0");
});

test("threads, overflow, async spans, instants and counters share the timeline", async ({ viewer, page }) => {
  const span = { cat: "io", id: 1, name: "fetch", pid: 2 };
  await viewer.open([
    frame("matmul", 0, 500),
    frame("range", 400, 600),
    { ph: "i", name: "tick", ts: 700, pid: 1, tid: 1 },
    { ph: "b", ts: 100, ...span },
    { ph: "e", ts: 300, ...span },
    { ph: "C", name: "heap", ts: 600, pid: 2, args: { value: 2048 } },
  ]);
  expect(await viewer.barsBeside("range")).toEqual([[400, 999]]);
  expect(await viewer.barsBeside("fetch")).toEqual([[100, 299]]);
  await expect(page.getByRole("button", { name: "partly overlaps others" })).toBeVisible();

  await page.mouse.move(702, (await viewer.at("matmul"))[1] - 20);
  await expect(page.getByRole("tooltip")).toHaveText(/tick\s*Instant at 700 µs/);
  const counter = (await page.getByRole("button", { name: "peak 2,048" }).boundingBox()).y + 50;
  expect(await viewer.bars(counter)).toEqual([[600, 1000]]);
  await page.mouse.move(800, counter);
  await expect(page.getByRole("tooltip")).toHaveText(/heap\s*2,048/);

  await page.getByRole("button", { name: "Thread 1 1 frame" }).click();
  expect(await viewer.texts()).not.toContain("matmul");
  await page.getByRole("button", { name: "Process 2" }).click();
  expect(await viewer.texts()).not.toContain("fetch");
  await page.getByRole("button", { name: "Thread 1 1 frame" }).click();
  expect(await viewer.texts()).toEqual(expect.arrayContaining(["matmul", "range"]));
});

test("the keyboard alone reaches frames under instants, and every track", async ({ viewer, page }) => {
  const threads = Array.from({ length: 30 }, (_, tid) => frame(`job ${tid}`, 0, 1000, { tid }));
  await viewer.open([{ ph: "i", name: "tick", ts: 5, pid: 1, tid: 0 }, ...threads]);
  await viewer.press("ArrowDown");
  await expect(viewer.panel.locator(".path")).toHaveText("job 0");
  await page.getByRole("button", { name: "Thread 0" }).focus();
  await viewer.press(...Array(29).fill("Tab"));
  await expect(page.getByRole("button", { name: "Thread 29" })).toBeFocused();
  await expect(page.getByRole("button", { name: "Thread 29" })).toBeInViewport({ ratio: 1 });
});

test("the chart follows the colour scheme", async ({ viewer, page }) => {
  await viewer.open([frame("run", 0, 1000)]);
  const background = () =>
    page.locator("#chart").evaluate((canvas) => [...canvas.getContext("2d").getImageData(550, 400, 1, 1).data]);
  expect(await background()).toEqual([255, 255, 255, 255]);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(background).toEqual([22, 23, 27, 255]);
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(22, 23, 27)");
});

test("? shows the gestures", async ({ viewer, page }) => {
  await viewer.open([frame("run", 0, 1000)]);
  await viewer.press("?");
  await expect(page.getByText("Show everything")).toBeVisible();
  await viewer.press("Escape");
  await expect(page.getByText("Show everything")).toBeHidden();
});

test.describe("at a fractional pixel ratio", () => {
  test.use({ deviceScaleFactor: 1.5 });

  test("the canvas has one pixel for each of the display's", async ({ viewer }) => {
    await viewer.open([frame("run", 0, 1000), frame("plan", 100, 200)]);
    expect(await viewer.barsBeside("plan")).toEqual([[150, 449]]);
  });
});
