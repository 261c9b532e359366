// Notes on frames, ranges and decisions.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

const notes = (viewer) => viewer.page.getByRole("region", { name: "Notes" });
const listed = (viewer) => notes(viewer).getByRole("listitem");
const pins = (viewer) => viewer.page.getByRole("button", { name: /^Note \d+$/ });

async function write(viewer, text) {
  await viewer.press("n");
  await viewer.page.keyboard.type(text);
  await viewer.press("Enter");
}

async function threeNotes(viewer) {
  await viewer.open(PROGRAM);
  await viewer.click("job");
  await write(viewer, "starts late");
  await viewer.press("r");
  await write(viewer, "main waits here");
  await viewer.click("parse");
  await write(viewer, "<b>42</b> rows, @all");
}
const THREE = [/job.*starts late/, /Range 500 – 800 µs.*main waits here/, /parse.*<b>42<\/b> rows, @all/];

test("notes are drawn, stepped through, edited, deleted and brought back", async ({ viewer, page }) => {
  await threeNotes(viewer);
  await expect(listed(viewer)).toHaveText(THREE);
  const [[, y], chart, pin] = [
    await viewer.at("job"),
    await page.locator("#chart").boundingBox(),
    await pins(viewer).first().boundingBox(),
  ];
  expect(Math.abs(pin.x + pin.width / 2 - (chart.x + 0.8 * chart.width))).toBeLessThan(2);
  expect(Math.abs(pin.y + pin.height / 2 - y)).toBeLessThan(12);

  await viewer.press("j");
  await expect(viewer.title).toHaveText("job");
  await viewer.press("j");
  await expect(viewer.title).toContainText("Range 500 – 800");
  await pins(viewer).last().click();
  await expect(viewer.title).toHaveText("parse");

  await listed(viewer).first().getByRole("button", { name: "Edit" }).click();
  await page.keyboard.type(", by 400 µs");
  await viewer.press("Escape");
  await listed(viewer).first().getByRole("button", { name: "Delete" }).click();
  await expect(pins(viewer)).toHaveCount(2);
  await notes(viewer).getByRole("button", { name: "Undo" }).click();
  await expect(listed(viewer)).toHaveText([/job.*starts late, by 400 µs/, ...THREE.slice(1)]);
});

test("notes outlast filters, Back, a reload and opening the file again", async ({ viewer, page }) => {
  await threeNotes(viewer);
  await viewer.rightClick("job");
  await viewer.choose("Hide this name");
  await expect(listed(viewer).first()).toContainText("hidden");
  await expect(pins(viewer)).toHaveCount(2);
  await viewer.click("main");
  await write(viewer, "written after the filter");
  const four = [...THREE, /main.*written after/];
  await page.goBack();
  await expect(pins(viewer)).toHaveCount(4);
  await viewer.ready();
  await page.reload();
  await expect(listed(viewer)).toHaveText(four);
  await page.getByRole("button", { name: "close the trace" }).click();
  await expect(page.getByRole("button", { name: /events\.json 4 notes/ })).toBeVisible();
  await page.getByRole("button", { name: "Clear them" }).click();
  await expect(page.getByRole("button", { name: "Delete these notes" })).toBeVisible();
  await viewer.open(PROGRAM);
  await expect(listed(viewer)).toHaveText(four);
});

test("two tabs keep each other's notes, on a trace from an address", async ({ viewer, page, site }) => {
  const link = `${site}#v=1&url=/fixtures/reported/begin-end-ties.json`;
  await page.goto(link);
  await viewer.click("filter");
  const other = await page.context().newPage();
  await other.goto(`${link}&range=0-9000`);
  await other.getByRole("button", { name: "Write a note on it" }).click();
  await other.keyboard.type("second tab\n");
  await expect(other).toHaveURL(/note=/);
  await write(viewer, "first tab");
  await other.reload();
  await expect(other.getByRole("region", { name: "Notes" }).getByRole("listitem")).toHaveText([/first/, /second/]);
  await page.getByRole("button", { name: "close the trace" }).click();
  await page.getByRole("button", { name: /begin-end-ties\.json 2 notes/ }).click();
  await expect(listed(viewer)).toHaveCount(2);
});

test("notes outlast their files, and stay off a run that replaces theirs", async ({ viewer, page }) => {
  await threeNotes(viewer);
  for (let length = 1; length <= 12; length++) await viewer.open([frame("other", 0, length)]);
  await expect.poll(() => page.evaluate(async () => (await flamewalkHost.recentFiles()).length)).toBe(12);
  await viewer.open(PROGRAM);
  await expect(listed(viewer)).toHaveText(THREE);

  await viewer.pick("Compare", fixture("reported/begin-end-ties.json"));
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(listed(viewer).first()).toContainText("job (after)");
  await viewer.drop(fixture("reported/begin-end-ties.json"), { choice: "Compare" });
  await expect(page).not.toHaveURL(/note=/);
});

test("a range of steps keeps its frames when attempts are hidden", async ({ viewer, page }) => {
  await viewer.open(fixture("vortex/stack-kernel.attempts.txt"));
  await viewer.press("ArrowDown", "ArrowDown", "ArrowRight", "r");
  await write(viewer, "a range");
  const before = await listed(viewer).textContent();
  await page.getByRole("button", { name: "Executed only" }).click();
  await expect(listed(viewer)).not.toHaveText(before);
  await page.getByRole("button", { name: "With attempts" }).click();
  await expect(listed(viewer)).toHaveText(before);
});

test("notes travel in a link, in Markdown and in the HTML file", async ({ viewer, page, colleague }, testInfo) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await threeNotes(viewer);
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await page.getByRole("region", { name: "Link with the trace inside" }).getByRole("button").click();
  await expect(listed(await colleague(await page.getByLabel("Link", { exact: true }).inputValue()))).toHaveText(THREE);

  await page.getByRole("dialog").getByRole("button", { name: "Copy the notes" }).click();
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  const links = [...markdown.matchAll(/\(<(.*?)>\)/g)].map((it) => it[1]);
  expect(markdown.replaceAll(/\(<.*?>\)/g, "")).toBe(
    "Notes on `events.json`\n\n1. [`job`]: starts late\n2. [`Range 500 – 800 µs`]: main waits here\n3. [`parse`]: \\<b\\>42\\</b\\> rows, `@all`\n",
  );
  const reader = await colleague(links[0]);
  await expect(reader.title).toHaveText("job");
  await expect(listed(reader)).toHaveText(THREE.slice(0, 1));

  const save = page.getByRole("region", { name: "One HTML file" }).getByRole("button");
  const [download] = await Promise.all([page.waitForEvent("download"), save.click()]);
  await download.saveAs(testInfo.outputPath("a.html"));
  await expect(listed(await colleague(pathToFileURL(testInfo.outputPath("a.html")).href))).toHaveText(THREE);
});

test("a link of version 1 opens with each kind of note", async ({ colleague, site }) => {
  const viewer = await colleague(site + readFileSync(fixture("links/v1-notes.txt"), "utf8").trim());
  await expect(listed(viewer)).toHaveText([/a\|b.*first\nsecond/, /flush.*an instant/, /Range.*a range/]);
  await expect(pins(viewer)).toHaveCount(3);
});
