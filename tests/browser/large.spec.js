import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, fixture, frame, test } from "./viewer.js";

const TIES = fixture("reported/begin-end-ties.json");

test("a file of many slices, plain or gzipped, is read whole by helpers that then go", async ({
  viewer,
  page,
}, info) => {
  const decoy = JSON.stringify([frame("decoy", 0, 1), frame("decoy", 0, 1)]);
  const rows = Array.from({ length: 60_000 }, (_, at) => frame("row", at, 1, { args: { at, decoy } }));
  const text = JSON.stringify([...rows, frame("scan", 0, 60_000)]);
  for (const [name, bytes] of Object.entries({ "plain.json": text, "packed.gz": gzipSync(text) })) {
    writeFileSync(info.outputPath(name), bytes);
    await viewer.open(info.outputPath(name));
    await expect(page).toHaveTitle(`${name} · flamewalk`);
    await expect(viewer.status).toHaveText(/^60,001 frames · 60 ms\s*Showing/);
    await page.mouse.click(750, (await viewer.at("scan"))[1] + 20);
    await expect(viewer.panel).toContainText(/scan\/row\[(4[45]\d\d\d)\].*at\s*\1/s);
    await expect.poll(() => viewer.workers()).toBe(2);
  }
});

test("a long load shows what it has, and keeps the user's place as more comes", async ({ viewer, page, site }) => {
  await page.goto(`${site}#v=1&url=/held.json`);
  await expect(viewer.status).toContainText("frames so far");
  await expect(page.getByRole("region", { name: "Loading" })).toContainText(/of \d+ MB · \d+ (s|min) left/);
  await viewer.state("loading");
  const first = () => page.locator("#chart").evaluate((canvas) => canvas.labels?.find(({ text }) => text === "first"));
  await expect.poll(first).toBeDefined();
  const { x, y } = await first();
  await page.mouse.dblclick(x + 3, y);
  await viewer.showing("0.0 – 53.0 ms");

  await page.request.get(new URL("/release", site).href);
  expect(await viewer.texts()).toEqual(expect.arrayContaining(["whole", "first"]));
  await expect(viewer.status).toContainText("100,002 frames · 150 ms");
  await viewer.showing("0.0 – 53.0 ms");
  await expect(viewer.panel.locator(".path")).toHaveText("whole/first");
});

test("cancelling a preview brings back the trace that was open, as it was", async ({ viewer, page, site }) => {
  await viewer.open(TIES);
  await viewer.click("filter");
  await expect(page).toHaveURL(/frame=/);
  const link = page.url();
  await page.goto(`${site}#v=1&url=/held.json`);
  await expect(viewer.status).toContainText("frames so far");
  await page.getByRole("button", { name: "Cancel" }).click();
  expect(await viewer.texts()).toContain("decode");
  await expect(viewer.panel).toContainText("query/scan[1]/filter");
  await expect(page).toHaveURL(link);
  // The open trace's, and a spare.
  await expect.poll(() => viewer.workers()).toBe(2);
});

test("what no browser can hold is refused early, with the way out", async ({ viewer, page, site }, info) => {
  await viewer.open(TIES);
  await page.goto(`${site}#v=1&url=/enormous.json`);
  await expect(viewer.alert).toContainText(/3.6 GB of memory at most.*Run `flamewalk FILE` in a terminal/);
  await viewer.state("error");

  const blank = gzipSync(Buffer.alloc(1 << 20, " "));
  writeFileSync(info.outputPath("bomb.gz"), Buffer.concat([gzipSync("[{}"), ...Array(5000).fill(blank)]));
  await viewer.drop(info.outputPath("bomb.gz"), { choice: "Replace" });
  await expect(viewer.alert).toContainText("limit of 200 times");
  await viewer.press("Escape");
  expect(await viewer.texts()).toContain("decode");
});
