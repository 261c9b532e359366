// Search, flows, reshaping, tracks, and several files.
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

test("search counts, dims the rest, steps, and takes patterns and arguments", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("/");
  await page.keyboard.type("PARSE");
  await expect(viewer.search).toContainText("2 matches");
  expect(await viewer.barsBeside("parse")).toEqual([[0, 99]]);
  await viewer.press("Enter", "Enter");
  await expect(viewer.search).toContainText("2 of 2");
  await expect(viewer.panel).toContainText("main/eval/eval/parse");
  await viewer.press("Shift+Enter");
  await expect(viewer.search).toContainText("1 of 2");

  const box = viewer.search.getByRole("searchbox");
  await box.fill("rows:42");
  await expect(viewer.search).toContainText("1 of 1");
  await page.getByRole("button", { name: "Regular expression" }).click();
  await box.fill("^(job|eval");
  await expect(viewer.search).toContainText("Not a regular expression");
  await box.fill("^(job|eval)$");
  await page.getByRole("tab", { name: "Functions" }).click();
  expect(await viewer.table(1)).toEqual(["eval", "job"]);
  await viewer.press("/", "Escape");
  expect(await viewer.table(1)).toHaveLength(4);
});

test("a match far thinner than a pixel shows in the chart and the overview", async ({ viewer, page }) => {
  const hay = Array.from({ length: 20_000 }, (_, at) =>
    frame(at === 15_000 ? "needle" : "hay", at, at === 15_000 ? 0.1 : 0.9),
  );
  await viewer.open([frame("all", 0, 20_000), ...hay]);
  await viewer.search.getByRole("searchbox").fill("needle");
  const [[start, end], ...others] = await viewer.marked((await viewer.at("all"))[1] + 20);
  expect([Math.abs(start - 750) <= 1, end - start, others]).toEqual([true, 2, []]);
  const redness = (canvas, x) => {
    const [red, , blue] = canvas.getContext("2d").getImageData(x, canvas.height - 4, 1, 1).data;
    return red - blue;
  };
  const overview = page.getByRole("img", { name: "Activity" });
  expect([(await overview.evaluate(redness, 750)) > 150, (await overview.evaluate(redness, 700)) > 150]).toEqual([
    true,
    false,
  ]);
  await viewer.press("Enter");
  expect(await viewer.texts()).toContain("needle");
});

test("text that is pasted into the search box opens no trace", async ({ viewer }) => {
  await viewer.open(PROGRAM);
  await viewer.press("/");
  await viewer.paste(fixture("fifty-years.json"), () => "job");
  await expect(viewer.search).toContainText("1 match");
});

test("a flow is drawn, and followed to a thread that was hidden", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  const between = (await viewer.at("job"))[1] - 24;
  expect(await viewer.bars(between, 100)).toEqual([]);
  await viewer.click("parse");
  expect(await viewer.bars(between, 100)).toHaveLength(1);
  await page.getByRole("searchbox", { name: "Filter tracks" }).fill("FRO");
  expect(await viewer.headers()).toEqual(["front"]);
  await viewer.panel.getByRole("button", { name: "To job worker" }).click();
  await expect(viewer.title).toHaveText("job");
  expect(await viewer.headers()).toEqual(["front", "worker"]);
  await viewer.press("[");
  await expect(viewer.title).toHaveText("parse");
});

test("the menu hides, folds and focuses, and chips undo each", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  const [whole, chip] = [await viewer.sketch(), page.getByRole("button", { name: "Remove filter" })];
  for (const [item, expected] of [
    ["Hide this name", "main 1 ms / parse 100 µs parse 200 µs / job 300 µs"],
    ["Fold its recursion", "main 1 ms / parse 100 µs eval 700 µs / parse 200 µs / job 300 µs"],
    ["Focus on this subtree", "eval 700 µs / eval 500 µs / parse 200 µs"],
  ]) {
    await viewer.rightClick("eval");
    await viewer.choose(item);
    expect(await viewer.sketch()).toBe(expected);
    await chip.click();
    await viewer.press("0");
    expect(await viewer.sketch()).toBe(whole);
  }
  await viewer.press("2", "ArrowDown", "Shift+F10", "End", "ArrowUp", "Enter", "3");
  await expect(chip).toHaveText(/Hiding\s*main/);
  expect(await viewer.table(1)).toEqual(["eval", "job", "parse"]);
});

test("tracks follow their sort indexes, and can be moved, pinned and hidden", async ({ viewer, page }) => {
  const threads = Array.from({ length: 30 }, (_, tid) => frame(`job ${tid}`, 0, 1000, { tid }));
  await viewer.open([...threads, { ph: "M", name: "thread_sort_index", pid: 1, tid: 5, args: { sort_index: -1 } }]);
  const header = (tid) => page.getByRole("button", { name: `Thread ${tid} 1 frame` });
  const first = async () => (await viewer.headers()).slice(0, 3);
  expect(await first()).toEqual(["Thread 5", "Thread 0", "Thread 1"]);
  await header(5).focus();
  await viewer.press("Alt+ArrowDown", "Alt+ArrowDown");
  expect(await first()).toEqual(["Thread 0", "Thread 1", "Thread 5"]);

  await header(1).click({ button: "right" });
  await viewer.choose("Hide");
  await header(3).click({ button: "right" });
  await viewer.choose("Pin to the top");
  await page.mouse.wheel(0, 5000);
  await expect(header(29)).toBeInViewport();
  expect(await viewer.sketch()).toMatch(/^job 3 1 ms \/ job 1\d/);
  await viewer.press("3");
  await expect(page.getByRole("grid")).toHaveAttribute("aria-rowcount", "30");
});

test("a trace of thousands of threads opens on the busy ones", async ({ viewer, page }) => {
  const idle = Array.from({ length: 2000 }, (_, tid) => frame("wait", 0, 1000, { tid }));
  await viewer.open([...idle, ...[0, 200, 400].map((ts) => frame("work", ts, 100, { tid: 1500 }))]);
  expect((await viewer.headers())[0]).toBe("Thread 1500");
  await page.getByRole("button", { name: "busiest first" }).click();
  expect((await viewer.headers())[0]).toBe("Thread 0");
});

test("several files are groups, aligned by clock or by start; other units are refused", async ({ viewer, page }) => {
  await viewer.open(["ranks/rank10.json", "ranks/rank2.json"].map(fixture));
  expect(await viewer.headers()).toEqual(["rank2.json", "Thread 7", "rank10.json", "Thread 7"]);
  expect(await viewer.barsBeside("receive")).toEqual([[700, 899]]);
  await page.getByRole("button", { name: "By start" }).click();
  expect(await viewer.barsBeside("receive")).toEqual([[250, 749]]);
  await page.goBack();
  expect(await viewer.barsBeside("receive")).toEqual([[700, 899]]);

  await page
    .locator("input[type=file]")
    .setInputFiles(["ranks/rank2.json", "vortex/recursive.executed.txt"].map(fixture));
  await expect(viewer.alert).toContainText("rank2.json counts time, but recursive.executed.txt counts steps");
  await expect(viewer.status).toContainText("2 files");
});

test("a zip opens from a drop or a link, and says what it left out", async ({ viewer, page, site }) => {
  await viewer.drop(fixture("ranks/job.zip"));
  expect(await viewer.headers()).toEqual(["job/rank2.json", "Thread 7", "job/rank10.json.gz", "Thread 7"]);
  await expect(viewer.status).toContainText("1 file was left out");

  await page.goto(`${site}#v=1&url=/fixtures/ranks/job.zip&url=/fixtures/ranks/rank2.json&align=start`);
  await expect(viewer.status).toContainText("3 files");
  await viewer.showing("0 – 400 µs");
  await page.getByRole("button", { name: "By clock" }).click();
  await expect(page).toHaveURL(/&align=clock$/);
});
