// Two runs: starting a comparison, the Compare view, and the other views of either run.
import { writeFileSync } from "node:fs";
import { expect, fixture, frame, test } from "./viewer.js";

const rule = (ts, outcome, child) => frame("Fuse", ts, 200, { args: { outcome, child } });
const BEFORE = [
  frame("scan", 0, 1000),
  frame("optimize", 0, 300),
  rule(50, "applied", "plain"),
  frame("decode", 300, 400),
  frame("spill", 750, 200),
];
const AFTER = [
  frame("load", 0, 400),
  frame("scan", 400, 1600),
  frame("optimize", 400, 300),
  rule(450, "declined", "dict"),
  frame("decode", 700, 1200),
];

async function compare(viewer, info) {
  writeFileSync(info.outputPath("after.json"), JSON.stringify(AFTER.map((event) => ({ ...event, pid: 7, tid: 8 }))));
  await viewer.open(BEFORE);
  await viewer.pick("Compare", info.outputPath("after.json"));
}

test("a regression leads to both its frames, what differs, and the time around it", async ({ viewer, page }, info) => {
  await compare(viewer, info);
  await expect(page.getByRole("region", { name: "Filters" })).toContainText("1 regressed");
  await expect(page.getByRole("region", { name: "Filters" })).toContainText("Wall time 1 → 2 ms (+100%)");
  expect(await viewer.table()).toEqual(["regressed | Fuse  | scan/optimize/Fuse | applied 1 → 0, declined 0 → 1"]);
  expect(await viewer.texts()).toContain("1.2 ms  +800 µs");

  await viewer.press("ArrowDown");
  await expect(viewer.panel).toContainText("child- plain+ dict");
  await expect(viewer.panel).toContainText("scan1 → 1.6 ms +60%");
  await expect(viewer.panel).toContainText("decode400 µs → 1.2 ms +200%");
  await viewer.press("f");
  await expect(viewer.status).toContainText("Before moved by +400 µs");
  const [before, after] = (await viewer.labels()).filter(({ text }) => text === "optimize");
  expect(before.x).toBe(after.x);
  expect(before.y).toBeLessThan(after.y);

  await page.getByRole("button", { name: "Show in timeline" }).click();
  expect(await viewer.headers()).toEqual(["After", "Thread 8"]);
  await page.getByRole("button", { name: "Before", exact: true }).click();
  await expect(viewer.panel).toContainText("applied");
  expect(await viewer.headers()).toEqual(["Before", "Thread 1"]);
});

test("only what changed has a colour", async ({ viewer }, info) => {
  await compare(viewer, info);
  const labels = await viewer.labels();
  const [scanBefore, scanAfter] = labels.filter(({ text }) => text === "scan");
  expect(await viewer.bars(scanBefore.y - 7)).toEqual([]);
  expect((await viewer.bars(scanAfter.y - 7)).length).toBe(2);
  expect((await viewer.barsBeside("spill")).length).toBe(1);
});

test("names, the differential graph, Markdown and swapping", async ({ viewer, page }, info) => {
  await compare(viewer, info);
  await page.getByRole("button", { name: "Names" }).click();
  expect((await viewer.table(5))[0]).toBe(
    "decode | 400 µs → 1.2 ms +800 µs | 400 µs → 1.2 ms +800 µs | 1 → 1 | too few calls to tell",
  );
  await page.getByRole("button", { name: "Differential" }).click();
  await viewer.click("decode");
  await expect(viewer.panel).toContainText("400 µs → 1.2 ms");
  expect(await viewer.texts()).toContain("spill");

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await expect(page.getByText("Copied.")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("| **regressed** | `Fuse` |");

  await page.getByRole("button", { name: "Swap" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("after.json → events.json");
  expect((await viewer.table(2))[0]).toBe("decode | 1.2 ms → 400 µs −800 µs");
  await page.getByRole("button", { name: "Changes" }).click();
  expect(await viewer.table(1)).toEqual(["improved"]);
});

test("a file dropped on an open trace can replace it, join it or be compared with it", async ({ viewer, page }) => {
  const [before, after] = ["before", "after"].map((side) => fixture(`vize/classes.${side}.folio`));
  const title = page.getByRole("heading", { level: 1 });
  await viewer.open(before);
  await viewer.drop(after, { choice: "Compare" });
  await page.getByRole("button", { name: "2 rekinded" }).click();
  expect(await viewer.table(1)).toEqual(["rekindedlost", "rekinded"]);
  await viewer.drop(fixture("fifty-years.json"), { choice: "Compare" });
  await expect(viewer.alert).toContainText("cannot be compared");
  await expect(title).toHaveText("classes.before.folio → classes.after.folio");
  await viewer.drop(after, { choice: "Replace" });
  await expect(title).toHaveText("classes.after.folio");
  await viewer.drop(before, { choice: "Add" });
  await expect(title).toHaveText("classes.after.folio and 1 more");
});
