// Repeated runs, as dots with an interval.
import { run } from "./binary.js";
import { expect, fixture, test } from "./viewer.js";

const [BEFORE, AFTER] = ["before", "after"].map((side) => fixture(`runs/${side}.zip`));

test("two zips of runs show each run as a dot, with the interval that the command line gives", async ({
  viewer,
  page,
}) => {
  await viewer.open([AFTER, BEFORE]);
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Runs");
  await expect(page.locator(".verdict")).toHaveText("slowerThe whole interval is above the threshold of 5%.");
  const { time } = JSON.parse(run("diff", "--runs", BEFORE, AFTER, "--json"));
  const total = page.getByRole("table", { name: "Total" });
  await expect(total).toContainText(time.interval.map((it) => `+${it.toFixed(1)}%`).join(" to "));

  const lefts = (side) =>
    total.locator(`.${side} .dot`).evaluateAll((dots) => dots.map((it) => it.getBoundingClientRect().x));
  const [before, after] = [await lefts("before"), await lefts("after")];
  expect([before.length, after.length]).toEqual([8, 8]);
  expect(Math.max(...before)).toBeLessThan(Math.min(...after));
  await expect(page.getByRole("table", { name: "Changed" }).getByRole("rowheader")).toHaveText(["sort"]);
  await expect(page.getByRole("table", { name: "Within the noise" })).toContainText("scan");
  await expect(page.getByRole("listitem").filter({ hasText: "unstable" })).toContainText(
    "applied in 8 of 8 runs → in 4 of 8 runs",
  );
});

test("a dot opens its run, and the other runs still count afterwards", async ({ viewer, page }) => {
  await viewer.open(BEFORE);
  await viewer.pick("Compare", AFTER);
  await page.getByRole("table", { name: "Total" }).getByRole("button", { name: "Open run7.json (before)" }).click();
  expect((await viewer.headers()).filter((it) => it.includes("run"))).toEqual([
    expect.stringContaining("before/run7.json"),
  ]);
  expect(await viewer.texts()).toContain("sort");
  await viewer.press("8");
  await expect(viewer.status).toContainText("8 runs → 8 runs");
});

test("the threshold and the timed name are in the link", async ({ viewer, page }) => {
  await viewer.open([BEFORE, AFTER]);
  await page.getByLabel("Time of").fill("nothing");
  await viewer.press("Enter");
  await expect(page.getByText("has no frame named nothing")).toBeVisible();
  await page.getByLabel("Time of").fill("sort");
  await page.getByLabel("Threshold").fill("40");
  await viewer.press("Enter");
  await page.reload();
  await expect(page.locator(".verdict")).toContainText("inconclusiveThe interval holds the threshold of 40%.");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("Median time of `sort`");
});
