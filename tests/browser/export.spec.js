import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, PROGRAM, test } from "./viewer.js";

async function save(page, title) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("region", { name: title }).getByRole("button", { name: "Save" }).click(),
  ]);
  await expect(page.getByRole("dialog")).toContainText(`Saved ${download.suggestedFilename()}`);
  return download;
}

const read = async (download) => readFileSync(await download.path());

test("Export saves the current scope in each format", async ({ viewer, page }, info) => {
  await viewer.open(PROGRAM);
  await page.getByRole("searchbox", { name: "Filter tracks" }).fill("w*ker");
  await viewer.ready();
  await page.getByRole("button", { name: "Export…" }).click();
  await expect(page.getByRole("dialog")).toContainText("only these frames: Tracks named w*ker.");
  await expect(page.getByRole("region", { name: "Vortex text" })).toHaveCount(0);

  const { traceEvents } = JSON.parse(await read(await save(page, "Trace Event JSON")));
  expect(traceEvents.filter((event) => event.ph === "X").map((event) => event.name)).toEqual(["job"]);
  expect(String(await read(await save(page, "Folded stacks")))).toBe("job 300000\n");
  expect(JSON.parse(await read(await save(page, "speedscope JSON"))).shared.frames).toEqual([{ name: "job" }]);
  const table = (await read(await save(page, "Parquet"))).toString("latin1");
  expect([table.slice(0, 4), table.slice(-4), table.includes("job"), table.includes("eval")]).toEqual([
    "PAR1",
    "PAR1",
    true,
    false,
  ]);

  const html = info.outputPath("part.html");
  await (await save(page, "One HTML file")).saveAs(html);
  await page.goto(pathToFileURL(html).href);
  await viewer.ready();
  await expect(viewer.status).toContainText("1 frame");
});

test("a frame's menu keeps only its name, and the link says so", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("3");
  await page.getByRole("row", { name: /^parse/ }).click({ button: "right" });
  await viewer.choose("Show only this name");
  await expect(page.getByRole("button", { name: "Remove filter: Only parse" })).toBeVisible();
  expect(await viewer.table()).toHaveLength(1);
  await expect(page).toHaveURL(/&only=parse/);
});
