import { expect, fixture, frame, test } from "./viewer.js";

// The chart is 1000 pixels wide, so at first a pixel is a microsecond.
const TRACE = [frame("run", 0, 1000), frame("plan", 100, 200), frame("scan", 500, 300), frame("read", 600, 100)];

async function zoomByWheel(page, notches, deltaY) {
  await page.keyboard.down("Control");
  for (let notch = 0; notch < notches; notch++) await page.mouse.wheel(0, deltaY);
  await page.keyboard.up("Control");
}

test("ctrl + wheel zooms about the pointer, and a wide frame keeps its label", async ({ viewer, page }) => {
  await viewer.open(TRACE);
  expect(await viewer.barsBeside("scan")).toEqual([
    [100, 299],
    [500, 799],
  ]);
  await page.mouse.move(500, 500);
  await zoomByWheel(page, 3, -100 * (Math.LN2 / 3));
  await viewer.showing("250 – 750 µs");
  expect(await viewer.barsBeside("scan")).toEqual([
    [0, 99],
    [500, 1000],
  ]);
  expect((await viewer.at("run"))[0]).toBeLessThan(10);
  await viewer.press("0");
  await viewer.showing("0.00 – 1.00 ms");
});

test("dragging, the sideways wheel and keys pan, and stop at the ends", async ({ viewer, page }) => {
  await viewer.open(TRACE);
  await viewer.press("w", "w");
  const start = async () => (await viewer.barsBeside("read"))[0][0];
  const before = await start();
  await viewer.drag([600, 500], [450, 500]);
  expect(await start()).toBe(before - 150);
  await page.mouse.wheel(-100, 0);
  await expect.poll(start).toBe(before - 50);
  await viewer.press("d");
  expect(await start()).toBe(before - 130);
  await page.mouse.wheel(5000, 0);
  await viewer.showing("0.408 – 1.000 ms");
  await expect(viewer.panel).toContainText("Contents");
});

test("the overview sets, moves and resizes the window", async ({ viewer, page }) => {
  await viewer.open(TRACE);
  const y = (await page.locator(".overview").boundingBox()).y + 20;
  await viewer.drag([250, y], [500, y]);
  await viewer.showing("250 – 500 µs");
  await viewer.drag([375, y], [625, y]);
  await viewer.showing("500 – 750 µs");
  expect(await viewer.barsBeside("read")).toEqual([[400, 799]]);
  await viewer.drag([750, y], [625, y]);
  await viewer.showing("500 – 625 µs");
});

test("zoom is exact at a nanosecond, fifty years into a trace", async ({ viewer, page }) => {
  await viewer.open(fixture("fifty-years.json"));
  await viewer.press("ArrowDown", "ArrowRight", "f");
  await page.mouse.dblclick(...(await viewer.at("three")));
  await viewer.showing("1,760,000,000.000000122 – 1,760,000,000.000000127 s");
  // Three nanoseconds fill 1000 / 1.06 pixels; the child is the middle one.
  expect(await viewer.barsBeside("one")).toEqual([[343, 656]]);
});

test("the wheel and the scrollbar scroll tracks, under a header that stays", async ({ viewer, page }) => {
  const deep = Array.from({ length: 60 }, (_, depth) => frame(`level ${depth}`, depth, 1000 - 2 * depth));
  await viewer.open([...deep, frame("other", 0, 500, { tid: 2 })]);
  expect(await viewer.texts()).not.toContain("level 45");
  await page.mouse.move(500, 500);
  await page.mouse.wheel(0, 400);
  await expect.poll(() => viewer.texts()).toContain("level 45");
  expect(await viewer.texts()).not.toContain("level 5");
  await expect(page.getByRole("button", { name: "Thread 1" })).toBeInViewport({ ratio: 1 });

  const thumb = await page.locator(".scrollbar:visible").boundingBox();
  await viewer.drag([thumb.x + 6, thumb.y + 20], [thumb.x + 6, 790]);
  expect(await viewer.texts()).toContain("other");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 480, height: 800 }, hasTouch: true, deviceScaleFactor: 2 });

  test("a pinch zooms, a finger pans, and a tap opens the sheet", async ({ viewer, page }) => {
    await viewer.open(TRACE);
    const session = await page.context().newCDPSession(page);
    const swipe = async (from, to) => {
      for (const [type, xs] of [
        ["touchStart", from],
        ["touchMove", to],
        ["touchEnd", []],
      ]) {
        const touchPoints = xs.map((x, id) => ({ x, y: 500, id }));
        await session.send("Input.dispatchTouchEvent", { type, touchPoints });
      }
    };
    expect(await viewer.barsBeside("read")).toEqual([[576, 670]]);
    await swipe([180, 300], [120, 360]);
    await expect.poll(() => viewer.barsBeside("read")).toEqual([[672, 862]]);
    await swipe([300], [200]);
    await expect.poll(() => viewer.barsBeside("read")).toEqual([[472, 662]]);

    await expect(viewer.panel).toBeHidden();
    await page.touchscreen.tap(...(await viewer.at("read")));
    await expect(viewer.panel).toContainText("run/scan/read");
    expect(await viewer.panel.boundingBox()).toMatchObject({ x: 0, width: 480 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(480);
  });
});
