// Plans as tables, the text before and after each rule, and remarks beside the source.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { withServer } from "./binary.js";
import { openDialog, share, startSharing } from "./share.js";
import { fromRoot } from "./site.js";
import { expect, fixture, test } from "./viewer.js";

const [LOG, SOURCE] = ["gcc.log", "loops.c"].map((name) => fixture(`compilers/${name}`));
const pane = ({ page }, name) => page.getByRole("region", { name, exact: true });

async function selectRemarkAt(viewer, place) {
  await viewer.search.getByRole("searchbox").fill(place);
  await viewer.ready();
  await viewer.press("Enter");
}

test("a pasted plan is a sortable table, and the panel opens on its findings", async ({ viewer, page }) => {
  await viewer.paste(fromRoot("web/static/examples/postgres-plan.txt"), (text) => text);
  await expect(viewer.panel).toContainText("spilled 9.8 MB to disk");
  expect((await viewer.table(6))[3]).toBe("Sort⚠o.note | 137 ms | 174 ms | 126,778 | 120,434 | ▲ 1.1×");
  const table = page.getByRole("treegrid");
  expect(await table.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);

  await page.getByRole("button", { name: "Removed" }).click();
  expect((await viewer.table(1))[0]).toMatch(/^Seq Scan on orders/);
  await viewer.panel.getByRole("button", { name: /20× more rows/ }).click();
  await expect(page.getByRole("row", { selected: true })).toContainText("Seq Scan on customer");
  await expect(viewer.panel).toContainText("discarded 96.6% of 20,000 rows");
  await viewer.ready();
  await page.reload();
  expect((await viewer.table(1))[0]).toMatch(/^Seq Scan on orders/);
});

test("arrow keys step through the rules, and a line of the final plan leads to its rule", async ({ viewer, page }) => {
  await page.getByRole("button", { name: "DataFusion optimizer" }).click();
  await viewer.ready();
  const text = pane(viewer, "Text");
  await expect(text).toContainText("Inner Join: c.id = o.customer");
  await viewer.press("ArrowRight", "ArrowRight");
  await expect(viewer.title).toHaveText("simplify_expressions");
  await expect(text.locator(".removed").first()).toContainText("c.region = Int64(1) + Int64(2)");
  await expect(text.locator(".added").first()).toContainText("c.region = Int64(3)");
  await viewer.press("ArrowLeft");
  await expect(viewer.title).toHaveText("type_coercion");

  await viewer.press("Escape");
  await text.locator(".same", { hasText: "Inner Join: c.id" }).getByRole("button").click();
  await expect(viewer.title).toHaveText("extract_equijoin_predicate");
  await expect(text.locator(".added").last()).toContainText("Inner Join: c.id = o.customer");
  await text.getByRole("button", { name: "Before" }).click();
  await expect(text).not.toContainText("Inner Join: c.id = o.customer");
});

test("a comparison names the rule at which the runs diverge", async ({ viewer, page }) => {
  await viewer.open(fixture("plans/datafusion-verbose.txt.gz"));
  await viewer.pick("Compare", fixture("plans/datafusion-verbose.after.txt.gz"));
  await expect(page.locator(".divergence")).toContainText("first diverge at FilterPushdown(Post) in physical plan");
  await page.getByRole("button", { name: "See the earlier run's change" }).click();
  await expect(pane(viewer, "Text").locator(".added mark")).toContainText("DynamicFilter");
});

test("a dropped source file shows each remark under its line", async ({ viewer, page }) => {
  await viewer.open(LOG);
  await selectRemarkAt(viewer, "loops.c:9");
  await expect(viewer.panel).toContainText("To see the code");
  await expect(pane(viewer, "Source")).toHaveCount(0);
  await viewer.drop(SOURCE, { choice: "Source code" });
  const line = pane(viewer, "Source").locator(".current");
  await expect(line).toHaveText("9  for (int i = 0; i < n; i++)");
  await expect(line).toBeInViewport();
  await expect(line.locator(".keyword")).toHaveText(["for", "int"]);
  await expect(page.locator(".current + .remark")).toContainText("couldn't vectorize loop");
  await page.locator(".remark", { hasText: "function not inlinable" }).click();
  await expect(viewer.title).toHaveText("not inlinable");
  await expect(line).toContainText("mix(in[i])");
});

test("source code enters a share only if it is ticked", async ({ viewer, page, colleague }, info) => {
  await viewer.open([LOG, SOURCE]);
  await selectRemarkAt(viewer, "loops.c:9");
  await expect(pane(viewer, "Source")).toBeVisible();
  await expect(viewer.status).not.toContainText("left out");
  expect(page.url()).not.toContain("code_");
  const without = await share(viewer, "Link with the trace inside");
  expect(without).not.toContain("code_");
  await expect((await colleague(without)).panel).toContainText("To see the code");

  await openDialog(page);
  await page.getByRole("checkbox", { name: /include the source files that I opened: loops.c/ }).check();
  await startSharing(viewer, "Link with the trace inside");
  const link = page.getByRole("textbox", { name: "Link", exact: true });
  await expect(link).toHaveValue(/code_data/);
  const other = await colleague(await link.inputValue());
  await other.ready();
  await other.page.reload();
  await expect(pane(other, "Source").locator(".current")).toContainText("for (int i");

  const [download] = await Promise.all([page.waitForEvent("download"), startSharing(viewer, "One HTML file", "Save")]);
  await download.saveAs(info.outputPath("remarks.html"));
  const offline = await colleague(pathToFileURL(info.outputPath("remarks.html")).href);
  await expect(pane(offline, "Source").locator(".current")).toContainText("for (int i");
});

test("`open --source-root` shows the source with no drop", async ({ viewer, page }) => {
  await withServer([LOG, "--source-root", fixture("compilers"), "--no-browser"], async (url) => {
    await page.goto(url);
    await viewer.ready();
    await selectRemarkAt(viewer, "loops.c:14");
    await expect(pane(viewer, "Source").locator(".current")).toContainText("14  for");
    await selectRemarkAt(viewer, "stdlib.h:364");
    await expect(viewer.panel).toContainText("To see the code");
    await expect(pane(viewer, "Source")).toHaveCount(0);
  });
});

test("a profile's lines have their times, and source text stays text", async ({ viewer, page }) => {
  const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  const profile = file("app.folded", "main (app.py:1);load (app.py:2) 50\nmain (app.py:1) 20\n");
  await page.locator("input[type=file]").setInputFiles([profile, file("app.py", "load()\nx = '<img src=x>'\n")]);
  await viewer.click("load (app.py:2)");
  const source = pane(viewer, "Source");
  await expect(source.locator(".time")).toHaveText([/^20/, /^50/]);
  await expect(source.locator(".current .string")).toHaveText("'<img src=x>'");
});

test("libraries are hidden in one step, and one group can be kept", async ({ viewer, page }) => {
  const long = readFileSync(LOG, "utf8").replaceAll("loops.c", `/${"a-long-folder/".repeat(9)}loops.c`);
  await viewer.paste(LOG, () => long);
  await page.getByLabel("Group by").selectOption("file");
  await page.getByRole("button", { name: "Expand all" }).click();
  await expect(page.getByRole("treegrid")).toContainText("stdlib.h");
  await page.getByRole("checkbox", { name: "Hide libraries" }).check();
  await expect(page.getByRole("treegrid")).not.toContainText("stdlib.h");
  const [box, text] = await Promise.all(
    [".location", ".location bdi"].map((it) => page.locator(it).first().boundingBox()),
  );
  expect(text.x).toBeLessThan(box.x);
  expect(text.x + text.width).toBeCloseTo(box.x + box.width, 0);

  await page.getByLabel("Group by").selectOption("pass");
  await page.getByRole("row", { name: /^unroll/ }).click();
  await viewer.panel.getByRole("button", { name: "Show only this pass" }).click();
  await expect(page.getByRole("treegrid")).not.toContainText("vectorize");
  await expect(page).toHaveURL(/hide_libraries=1&pass=unroll/);
});
