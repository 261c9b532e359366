// The GPU view, the derived tracks, the critical path, and comparing parts of one trace.
import { share } from "./share.js";
import { expect, fixture, PROGRAM, test } from "./viewer.js";

const RANKS = [1, 0].map((rank) => fixture(`kineto/rank-${rank}.json`));

const rowsOf = (page, name) =>
  page
    .getByRole("table", { name })
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()).join("|")));

/** A point under a track's header, at a time in the 200 µs of the fixture. */
async function pointOn(page, track, micros) {
  const header = await page.locator("button[aria-expanded]", { hasText: track }).first().boundingBox();
  const chart = await page.locator("#chart").boundingBox();
  return [chart.x + (chart.width * micros) / 200, header.y + header.height + 10];
}

test("only a trace with GPU work has the view, and the view follows the range", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await expect(page.getByRole("tab", { name: "GPU" })).toHaveCount(0);
  await viewer.open([RANKS[1]]);
  await expect(page.getByRole("tab", { name: "GPU" })).toBeVisible();
  await viewer.press("7");
  expect(await rowsOf(page, "Devices and steps")).toEqual([
    "Rank 0 · GPU 0||165 µs|48 µs|30 µs|10 µs|77 µs|25%|⋯",
    "ProfilerStep#1||100 µs|30 µs|30 µs|10 µs|30 µs|25%|⋯",
    "ProfilerStep#2||15 µs|13 µs|-|-|2 µs|-|⋯",
  ]);
  await page
    .getByRole("table", { name: "Devices and steps" })
    .getByRole("button", { name: "ProfilerStep#2", exact: true })
    .click();
  await expect(viewer.title).toHaveText("ProfilerStep#2");
  await viewer.press("r", "7");
  expect((await rowsOf(page, "Devices and steps"))[0]).toBe("Rank 0 · GPU 0||75 µs|18 µs|-|10 µs|47 µs|-|⋯");
});

test("a click on a gap says why the GPU was idle, and a link brings the gap back", async ({
  viewer,
  page,
  colleague,
}) => {
  await viewer.open([RANKS[1]]);
  await page.mouse.click(...(await pointOn(page, "utilization", 140)));
  await expect(viewer.title).toHaveText("Idle gap");
  await expect(viewer.panel).toContainText("The CPU had not yet launched the next work.");
  const other = await colleague(await share(viewer, "Link with the trace inside"));
  await other.panel.getByRole("button", { name: /^load batch/ }).click();
  await expect(other.title).toHaveText("load batch");
});

test("a kernel leads to its operator, and its callers go on through its launch", async ({ viewer, page }) => {
  await viewer.open([RANKS[1]]);
  await viewer.click("gemm");
  await expect(viewer.panel).toContainText(/Shapes\[\[2, 2\]\]Delay8 µs/);
  await viewer.press("c");
  expect(await viewer.sketch("#callers")).toMatch(/^gemm 40 µs \/ cudaLaunchKernel 30 µs .*\/ aten::mm 30 µs/);
  await viewer.press("2");
  await page.getByRole("button", { name: "GPU time" }).click();
  expect(await viewer.sketch()).toMatch(/^ProfilerStep#1 80 µs .*\/ all_reduce 40 µs aten::mm 30 µs/);
});

test("the peak of memory leads to its operator", async ({ viewer, page }) => {
  await viewer.open([RANKS[1]]);
  await page.mouse.click(...(await pointOn(page, "memory, allocated", 175)));
  await expect(viewer.panel.locator(".path")).toHaveText("ProfilerStep#2/aten::mm");
});

test("the example names its straggler, and fits each rank on one line", async ({ viewer, page }) => {
  await page.getByRole("button", { name: "GPU ranks (synthetic)" }).click();
  await page.getByRole("checkbox", { name: "Compact" }).check();
  expect((await viewer.texts()).filter((text) => text.startsWith("Rank"))).toEqual(
    [0, 1, 2, 3].map((rank) => `Rank ${rank} · GPU ${rank}`),
  );
  await viewer.press("7");
  await expect(page.getByRole("region", { name: "Ranks by step" })).toContainText("Rank 2 · GPU 2 in ProfilerStep#12");
  expect((await rowsOf(page, "Collectives"))[0]).toMatch(/\|Rank 2 · GPU 2\|ProfilerStep#12\|nccl/);
  await page.getByRole("button", { name: /^Rank 2 · GPU 2, ProfilerStep#12/ }).click();
  await expect(viewer.title).toHaveText("ProfilerStep#12");
});

test("the critical path dims the other frames, and is kept in the address", async ({ viewer, page }) => {
  await viewer.open([RANKS[1]]);
  // An arrow may cross the row, so only a wide run of full colour counts.
  const onStream = async (name) =>
    (await viewer.bars((await viewer.at(name))[1] - 7, 90)).filter(([left, right]) => right - left > 20).length;
  const before = await onStream("ncclKernel_AllReduce");
  await viewer.rightClick("ProfilerStep#1");
  await viewer.choose("Show its critical path");
  await expect(viewer.title).toHaveText("Critical path");
  await expect(viewer.panel).toContainText("Length120 µs");
  expect([before, await onStream("ncclKernel_AllReduce")]).toEqual([1, 0]);
  await page.reload();
  await viewer.panel.getByRole("button", { name: /^Memcpy HtoD 10 µs/ }).click();
  await expect(viewer.title).toHaveText("Memcpy HtoD");
});

test("two ranks compare from their menus, and the whole trace comes back", async ({ viewer, page }) => {
  await viewer.open(RANKS);
  await viewer.press("7");
  for (const [rank, item] of ["Compare with another…", "Compare with the one chosen before"].entries()) {
    await page.getByRole("button", { name: `Actions for Rank ${rank} · GPU 0`, exact: true }).click();
    await viewer.choose(item);
  }
  await expect(page.getByRole("banner")).toContainText("Rank 0 → Rank 1");
  await expect(page.getByRole("row", { name: /^ncclKernel_AllReduce/ })).toContainText("20 µs");
  await page.getByRole("button", { name: "Whole trace" }).click();
  await expect(viewer.status).toContainText("2 files");
  await expect(page.getByRole("banner")).not.toContainText("Rank 0 → Rank 1");
});
