// The only tests that run in Firefox: a stock build, driven through WebDriver BiDi.
import { expect, fixture, PROGRAM, test } from "./viewer.js";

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

test("a note outlasts a reload and a comparison, and travels in a link", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.click("job");
  await viewer.press("n", "x", "y", "Enter");
  const notes = page.getByRole("region", { name: "Notes" }).getByRole("listitem");
  await expect(page).toHaveURL(/note=.*xy/);
  await page.reload();
  await expect(notes).toHaveText([/job.*xy/]);
  await viewer.pick("Compare", fixture("reported/begin-end-ties.json"));
  await expect(page.getByRole("button", { name: "Swap" })).toBeVisible();
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await page.getByRole("region", { name: "Link with the trace inside" }).getByRole("button").click();
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(notes).toHaveText([/job.*xy/]);
});

test("a search narrows the Functions table", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("3");
  await page.getByRole("search").getByRole("searchbox").fill("eval");
  await expect(page.getByRole("rowgroup").getByRole("row")).toHaveText([/eval/]);
});
