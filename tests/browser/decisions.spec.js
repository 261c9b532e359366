// The Outline and Decisions views, and the formats that open in them.
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

const attempt = (name, ts, dur, outcome, reason) => frame(name, ts, dur, { args: { outcome, reason } });
const PLAN = [
  frame("simplify", 0, 500),
  attempt("Fuse", 0, 200, "declined", "too wide"),
  attempt("Fuse", 200, 100, "applied"),
  attempt("Fold", 300, 40, "no-match"),
  frame("lower", 500, 500),
  attempt("Inline", 600, 300, "applied"),
];

test("Outline is driven by keys, and shares selection, search and filters", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.click("job");
  await viewer.press("4");
  const cursor = page.getByRole("row", { selected: true });
  await expect(cursor).toHaveText("job300 µs");
  await viewer.press("Home", "ArrowRight", "ArrowLeft");
  expect(await viewer.table()).toEqual(["front5 frames", "main1 ms", "worker1 frame", "job300 µs"]);

  await viewer.search.getByRole("searchbox").fill("rows:420");
  await viewer.press("Enter");
  await expect(cursor).toHaveText("parse200 µs");
  await expect(viewer.panel).toContainText("main/eval/eval/parse");
  await page.getByRole("row", { name: "eval" }).first().click({ button: "right" });
  await viewer.choose("Hide this name");
  expect((await viewer.table()).slice(1, 4)).toEqual(["main1 ms", "parse100 µs", "parse200 µs"]);

  await page.getByRole("row", { name: "job" }).dblclick();
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Timeline");
  await expect(viewer.title).toHaveText("job");
});

test("a long outline draws only what is on screen", async ({ viewer, page }) => {
  await viewer.open(Array.from({ length: 50_000 }, (_, at) => frame(`f${at}`, at, 1)));
  await viewer.press("4", "End");
  expect((await viewer.table()).length).toBeLessThan(45);
  await expect(page.getByRole("row", { selected: true })).toHaveText(/^f49999/);
  await expect(page.getByRole("row", { selected: true })).toBeInViewport();
});

test("Decisions counts, filters, regroups and leads to a frame", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await expect(page.getByRole("tab", { name: "Decisions" })).toBeHidden();
  await viewer.open(PLAN);
  await page.getByRole("tab", { name: "Decisions 3" }).click();
  await page.getByRole("button", { name: "Collapse all" }).click();
  expect(await viewer.table(6)).toEqual(["Fuse | 1 | 1 | – | 200 µs | 1 × too wide", "Inline | 1 | – | – | – | "]);
  await page.getByRole("button", { name: "1 no-match" }).click();
  await page.getByRole("button", { name: "2 applied" }).click();
  expect(await viewer.table(1)).toEqual(["Fuse", "Fold"]);
  await page.getByLabel("Group by").selectOption("pass");
  expect(await viewer.table(5)).toEqual(["simplify | 1 | 1 | 1 | 240 µs"]);

  await page.getByRole("row", { name: "simplify" }).click();
  await expect(viewer.panel).toContainText(/Wasted\s*240 µs.*too wide/);
  await viewer.press("Enter", "ArrowDown", "Enter");
  expect(await viewer.texts()).toContain("simplify");
  await expect(viewer.panel).toContainText(/declined.*too wide.*simplify\/Fuse/);
});

test("libjay opens in Outline, with the fallback that ran and where a run stopped", async ({ viewer, page }) => {
  await viewer.open(fixture("jay/run-error.txt"));
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Outline");
  const fallbacks = page.getByRole("row", { name: "falls back to" });
  await expect(fallbacks.nth(0)).toHaveAttribute("aria-expanded", "false");
  await expect(fallbacks.nth(1)).toHaveAttribute("aria-expanded", "true");
  await fallbacks.nth(1).locator(".twisty").click();
  expect((await viewer.table()).join("\n")).toMatch(
    /in 1\{x\}→ 5 \$ float.*the run stopped herelength error.*not reached/s,
  );
});

test("remarks open in Decisions, and LLVM's statistics wait to be asked for", async ({ viewer, page }) => {
  await viewer.open(fixture("vize/classes.after.folio"));
  expect((await viewer.table(3))[0]).toBe("static-subtree | 5 | 8");
  await viewer.open(fixture("llvm/edge.opt.yaml"));
  expect((await viewer.table(3))[0]).toBe("licm | 3 | 5");
  expect(await viewer.table(1)).not.toContain("regalloc");
  await page.getByLabel(/Statistics/).check();
  expect(await viewer.table(1)).toContain("regalloc");
});

test("remarks opened with their time trace are on its timeline", async ({ viewer, page }) => {
  await viewer.open(["before.opt.yaml.gz", "before.time-trace.json.gz"].map((name) => fixture(`llvm/${name}`)));
  expect(await viewer.texts()).toContain("ExecuteCompiler");
  await viewer.press("5");
  await page.getByRole("row", { name: "Vectorized applied" }).first().click();
  await expect(viewer.panel).toContainText(/signal\.cpp:\d+:3.*LoopVectorizePass\/Vectorized/);
});

test("a pasted scope path finds its frame, and no format needs another download", async ({ viewer, page }) => {
  await viewer.open(fixture("megengine/scope-paths.chrome_timeline.json.gz"));
  await viewer.search.getByRole("searchbox").fill("a[1].b.NEGATE:0");
  await viewer.press("Enter");
  await expect(viewer.title).toHaveText("NEGATE");

  const fetched = [];
  page.on("request", (request) => request.url().endsWith(".wasm") && fetched.push(request.url()));
  await viewer.open(fixture("jay/run-error.txt"));
  await viewer.open(fixture("vize/page-before.json"));
  expect(fetched).toEqual([]);
});
