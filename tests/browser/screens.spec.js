// Phones, narrow windows and short ones.
import { fromRoot } from "./site.js";
import { expect, frame, PROGRAM, test } from "./viewer.js";

test("the top bar fits at every width", async ({ viewer, page }) => {
  const ranks = fromRoot("web/static/examples/synthetic-ranks.zip");
  await viewer.open(ranks);
  await viewer.pick("Compare", ranks);
  await page.getByRole("search").getByRole("searchbox").fill("a");
  for (const width of [360, 600, 800, 880, 975, 1060, 1100, 1300]) {
    for (const height of [400, 800]) {
      await page.setViewportSize({ width, height });
      for (const name of ["Share", "Help"]) {
        await expect(page.getByRole("button", { name, exact: true }), `${width}×${height}`).toBeInViewport({
          ratio: 1,
        });
      }
    }
  }
});

test("W zooms about the selection when there is no pointer", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.click("parse");
  await page.mouse.move(300, 5);
  await viewer.press(...Array(8).fill("w"));
  expect(await viewer.sketch()).toBe("main 1 ms / parse 100 µs");
});

test("the scrollbar leaves the end of the axis clear, and a name keeps to its row", async ({ viewer, page }) => {
  await viewer.open(Array.from({ length: 60 }, (_, tid) => frame("two\nlines", 0, 9, { tid })));
  const [chart, bar] = [
    await page.locator("#chart").boundingBox(),
    await page.locator(".scrollbar:visible").boundingBox(),
  ];
  expect(chart.x + chart.width).toBeLessThanOrEqual(bar.x);
  await viewer.press("3");
  expect((await page.getByRole("rowgroup").locator(".name").boundingBox()).height).toBeLessThan(27);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

  test("a tap just under a header selects, and the details start at their top", async ({ viewer, page }) => {
    await viewer.open(PROGRAM);
    const tap = async (text, up) => {
      const [x, y] = await viewer.at(text);
      await page.touchscreen.tap(x + 20, y - up);
    };
    await tap("main", 3);
    await expect(viewer.title).toHaveText("main");
    await expect(page.locator("[aria-expanded=false]")).toHaveCount(0);
    await viewer.panel.locator(".sheet").evaluate((it) => it.scrollTo(0, 200));
    await tap("eval", 0);
    await expect(viewer.title).toHaveText("eval");
    await expect(viewer.title).toBeInViewport();
  });

  test("the sorted column is on screen", async ({ viewer, page }) => {
    await viewer.open(PROGRAM);
    await page.getByRole("tab", { name: "Functions" }).tap();
    await expect(page.locator("[aria-sort]")).toBeInViewport({ ratio: 1 });
  });

  test("held sideways, most of the height is the chart's", async ({ viewer, page }) => {
    await page.setViewportSize({ width: 740, height: 330 });
    await viewer.open(PROGRAM);
    await viewer.click("eval");
    expect((await page.locator("#chart").boundingBox()).height).toBeGreaterThan(200);
    await expect(viewer.title).toBeInViewport();
  });
});
