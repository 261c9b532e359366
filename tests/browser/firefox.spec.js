// The only tests that run in Firefox: a stock build, driven through WebDriver BiDi.
import { expect, fixture, test } from "./viewer.js";

test.skip(!process.env.FIREFOX, "FIREFOX does not name a Firefox");

test("a trace opens, zooms, is selected, and outlasts a reload", async ({ viewer, page }) => {
  expect(await page.evaluate(() => navigator.userAgent)).toContain("Firefox/");
  await viewer.open(fixture("reported/begin-end-ties.json"));
  await viewer.click("filter");
  await expect(viewer.panel).toContainText("query/scan[1]/filter");
  const whole = await viewer.status.textContent();
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -200);
  await page.keyboard.up("Control");
  await expect(viewer.status).not.toHaveText(whole);
  await viewer.press("f");
  await viewer.showing("11.73 – 21.27 µs");
  expect(await viewer.sketch()).toBe("query 26 µs / scan 14 µs / filter 9 µs");
  await expect(page).toHaveURL(/window=/);
  await page.reload();
  await expect(viewer.panel).toContainText("query/scan[1]/filter");
});

test("a format other than Trace Event opens too", async ({ viewer }) => {
  await viewer.open(fixture("plans/postgres-15-pair-index.before.psql.txt.gz"));
  expect((await viewer.table()).join("\n")).toContain("Index Scan using line_order on line");
});
