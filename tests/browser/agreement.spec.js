// Each view gives the figure that the others do, and shows only figures that mean something.
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

test("under a search by argument, Functions and Merged total only the calls that match", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("2", "/");
  await page.keyboard.type("rows:42");
  expect(await viewer.sketch()).toBe("main 100 µs / parse 100 µs");
  await page.getByRole("tab", { name: "Functions" }).click();
  expect(await viewer.table()).toEqual(["parse | 1 | 100 µs | 100 µs"]);
  await viewer.press("ArrowDown", "Enter");
  await expect(viewer.panel).toContainText(/Path\s*main\/parse\s*time/);
});

test("Outline clips its frames to the range, as Functions does", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.click("job");
  await viewer.press("r", "3");
  expect(await viewer.table(3)).toContain("main | 1 | 300 µs");
  await viewer.press("4");
  await expect(page.getByRole("row", { name: "main" })).toContainText("300 µs");
});

test("a sampled profile has no calls, median or slowest", async ({ viewer, page }) => {
  await viewer.open(fixture("profiles/node-http.cpuprofile.gz"));
  await viewer.press("3", "ArrowDown");
  await expect(page.getByRole("columnheader")).toHaveText(["Name", "Total", "Self"]);
  await expect(viewer.panel).toContainText("Total");
  await expect(viewer.panel).not.toContainText(/Calls|Median|Slowest/, { useInnerText: true });
  await viewer.press("2", "ArrowDown");
  await expect(viewer.panel).toContainText("This stack");
  await expect(viewer.panel).not.toContainText(/Calls|Median|Slowest/, { useInnerText: true });
});

test("the panel and the toolbar count the same decisions", async ({ viewer, page }) => {
  await viewer.open(fixture("llvm/before.opt.yaml.gz"));
  const counts = async () => {
    await viewer.ready();
    const pill = await page.getByRole("button", { name: /\d+ declined/ }).textContent();
    return [Number.parseInt(pill, 10), Number((await viewer.panel.textContent()).match(/Declined\s*(\d+)/)[1])];
  };
  // The file has 15 missed remarks, of which 11 are figures from `regalloc`.
  expect(await counts()).toEqual([4, 4]);
  await page.getByLabel(/Statistics/).check();
  expect(await counts()).toEqual([15, 15]);
});

test("hiding a track in a comparison hides its partner too", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  const later = { name: "later.json", mimeType: "text/plain", buffer: Buffer.from(JSON.stringify(PROGRAM)) };
  await viewer.pick("Compare", later);
  await page.getByRole("button", { name: /^Before › front/ }).click({ button: "right" });
  await viewer.choose("Hide");
  expect(await viewer.headers()).toEqual(["Before › worker", "After › worker"]);
  await expect(page.getByRole("region", { name: "Filters" })).toContainText("Wall time 300 → 300 µs");
});

test("a track that is mostly idle is drawn so, in the chart and in the overview", async ({ viewer, page }) => {
  const kernels = Array.from({ length: 20_000 }, (_, at) => frame("gemm", at * 10, 3, { tid: 7 }));
  await viewer.open([frame("step", 0, 200_000), ...kernels]);
  const coloured = (selector) =>
    page.locator(selector).evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        count += Math.max(...data.subarray(at, at + 3)) - Math.min(...data.subarray(at, at + 3)) > 25;
      }
      return count;
    });
  const pixelsOf = async (track) => {
    await page.getByPlaceholder("Filter tracks").fill(track);
    await viewer.ready();
    return [await coloured("#chart"), await coloured(".overview canvas")];
  };
  const [busy, idle] = [await pixelsOf("Thread 1"), await pixelsOf("Thread 7")];
  for (const part of [0, 1]) expect(idle[part] / busy[part]).toBeCloseTo(0.3, 1);
});
