// Grouping, labels, the search as a filter, and builds.
import { mkdirSync, writeFileSync } from "node:fs";
import { share } from "./share.js";
import { expect, frame, test } from "./viewer.js";

const QUERY = [
  frame("scan", 0, 400, { args: { table: "orders", rows: 1200 } }),
  frame("scan", 500, 200, { args: { table: "items", rows: 30 } }),
  frame("scan", 700, 100, { args: { table: "orders", rows: 5 } }),
  frame("sort", 800, 200, { args: { rows: 7 } }),
  frame("push", 850, 0, { cat: "rule", args: { outcome: "declined", reason: "not a column" } }),
];

const picker = (page, name) => page.getByRole("combobox", { name, exact: true });

async function chooseForArgument(viewer, key, item) {
  await viewer.panel.getByRole("button", { name: `Group, label or filter by ${key}` }).click();
  await viewer.choose(item);
}

test("a table grouped from a frame's panel unfolds, adds up, and comes back from its link", async ({
  viewer,
  page,
  colleague,
}) => {
  await viewer.open(QUERY);
  await viewer.click("scan");
  await chooseForArgument(viewer, "table", "Group by this");
  const unfolded = ["scan | 3 | 700 µs", "orders | 2 | 500 µs", "items | 1 | 200 µs", "sort | 1 | 200 µs"];
  expect((await viewer.table(3)).slice(0, 4)).toEqual(unfolded);
  await viewer.press("ArrowLeft");
  expect(await viewer.table(1)).toEqual(["scan", "sort", "push"]);
  await viewer.press("ArrowRight", "ArrowRight");
  await expect(viewer.title).toHaveText("orders");
  await expect(viewer.panel).toContainText("This group · 2 frames");
  expect(await viewer.sketch("#callees")).toBe("scan 500 µs");

  await picker(page, "Sum, column 1").selectOption("rows");
  await page.getByRole("button", { name: "Σ rows" }).click();
  const rows = await viewer.table(8);
  expect(rows.map((row) => row.split(" | ").at(-1))).toEqual(["1,235", "1,205", "30", "7", "-"]);
  const csv = (await viewer.save("Save CSV")).bytes.toString().split("\n");
  expect(csv[0]).toMatch(/^name,args.table,origin,.*,sum\(args.rows\)$/);
  expect(csv[1]).toMatch(/^scan,orders,sync,2,500000,.*,1205$/);

  const other = await colleague(await share(viewer, "Link with the trace inside"));
  await expect(other.title).toHaveText("orders");
  expect(await other.table(8)).toEqual(rows);
  await other.page.getByRole("row", { name: /^scan/ }).locator(".twisty").click();
  expect(await other.table(1)).toEqual(["scan", "sort", "push"]);
  await picker(other.page, "Group by").selectOption("(remove)");
  expect(await other.table(2)).toEqual(["orders | 2", "items | 1", "(no table) | 2"]);
});

test("labels change what is drawn and merged, and a path keeps the true names", async ({ viewer, page }) => {
  await viewer.open(QUERY);
  await viewer.click("scan");
  await chooseForArgument(viewer, "table", "Label by this");
  expect(await viewer.texts()).toEqual(expect.arrayContaining(["scan: orders", "scan: items", "sort"]));
  await viewer.click("scan: items");
  await expect(viewer.panel.locator(".path")).toHaveText("scan[1]");
  await viewer.press("2");
  expect(await viewer.sketch()).toMatch(/^scan: orders 500 µs /);
  await picker(page, "Label by").selectOption("name");
  expect(await viewer.sketch()).toMatch(/^scan 700 µs /);
});

test("a value, or a search, becomes a filter with a chip", async ({ viewer, page }) => {
  await viewer.open(QUERY);
  await viewer.click("scan");
  await chooseForArgument(viewer, "table", "Only this value");
  expect(await viewer.sketch()).toBe("scan 400 µs scan 100 µs");
  await page.getByRole("button", { name: 'Remove filter: Only table = "orders"' }).click();
  await viewer.search.getByRole("searchbox").fill("rows>6 duration<300us");
  await expect(viewer.search).toContainText("2 matches");
  await page.getByRole("button", { name: "Filter by the search" }).click();
  expect(await viewer.sketch()).toBe("scan 200 µs sort 200 µs");
  await expect(viewer.search.getByRole("searchbox")).toHaveValue("");
  await page.reload();
  await expect.poll(() => viewer.sketch()).toBe("scan 200 µs sort 200 µs");
});

test("a view says where the matches are that it cannot show", async ({ viewer, page }) => {
  await viewer.open(QUERY);
  await viewer.press("5");
  await viewer.search.getByRole("searchbox").fill("a column");
  await expect(viewer.search).toContainText("1 match");
  expect(await viewer.table(1)).toHaveLength(2);
  await expect(page.locator(".caveat")).toBeHidden();
  await viewer.search.getByRole("searchbox").fill("scan");
  await expect(page.locator(".caveat")).toContainText("The 3 matches are not shown here, because this list has only");
  await page.getByRole("button", { name: "Show on the timeline" }).click();
  await expect(viewer.search).toContainText("1 of 3");
  await expect(viewer.title).toHaveText("scan");
});

test("numbered names fold into one row, with a median and a histogram", async ({ viewer, page }) => {
  await viewer.open([10, 30, 500].map((length, at) => frame(`Step#${at}`, 1000 * at, length)));
  await viewer.press("3");
  await page.getByRole("checkbox", { name: "Fold numbers" }).check();
  expect(await viewer.table(5)).toEqual(["Step#* | 3 | 540 µs | 540 µs | 30 µs"]);
  await page.getByRole("row", { name: /^Step/ }).click();
  await expect(viewer.panel.getByRole("img", { name: "Histogram of lengths from 10 µs to 500 µs" })).toBeVisible();
  await viewer.press("l");
  await expect(viewer.panel.locator(".path")).toHaveText("Step#2");
});

test("the example build opens on its headers, and a header's callers are what included it", async ({
  viewer,
  page,
}) => {
  await page.getByRole("button", { name: "C++ build" }).click();
  await expect(picker(page, "Label by")).toHaveValue("args.detail");
  expect(await viewer.headers()).toEqual(expect.arrayContaining(["Lane 1", "Lane 2"]));
  await viewer.press("3");
  await viewer.search.getByRole("searchbox").fill("Source: ./heavy.h");
  await expect.poll(() => viewer.table(3)).toEqual(["Source: ./heavy.h | 2 | 9.1 s"]);
  await viewer.search.getByRole("searchbox").fill("include/c++/12/regex duration>1s name=Source");
  await viewer.press("Enter");
  expect(await viewer.sketch("#callers")).toMatch(/regex 9.02 s \/ Source: .\/heavy.h .* out\/lexer.o 4.61 s/);

  await viewer.search.getByRole("searchbox").fill("InstantiateClass: std::__and_<");
  await page.getByRole("checkbox", { name: "Fold templates" }).check();
  await expect.poll(() => viewer.table(1)).toEqual(["InstantiateClass: std::__and_<…>"]);

  // A link that has no label selects by the names in the file.
  await page.goto(page.url().replace(/&rest=.*/, "&view=functions&function=InstantiateClass"));
  await expect(picker(page, "Label by")).toHaveValue("name");
  await expect(viewer.panel).toContainText("All its frames");
});

test("a dropped build folder is its log with each compile inside, and nothing else", async ({
  viewer,
  page,
  colleague,
}, info) => {
  const folder = info.outputPath("build");
  const trace = (name) => JSON.stringify([frame(name, 0, 9000)]);
  for (const part of ["x", "y"]) {
    mkdirSync(`${folder}/${part}`, { recursive: true });
    writeFileSync(`${folder}/${part}/a.json`, trace(`compile ${part}`));
  }
  writeFileSync(`${folder}/.ninja_log`, "# ninja log v7\n0\t10\t0\tx/a.o\t1\n10\t20\t0\ty/a.o\t2\n");
  writeFileSync(`${folder}/other.json`, trace("of no step"));
  const expected = "x/a.o 10 ms y/a.o 10 ms / compile x 9 ms compile y 9 ms";
  await viewer.drop(folder, { isHeld: true });
  await expect.poll(() => page.locator("#chart").count()).toBe(1);
  expect(await viewer.sketch()).toBe(expected);
  const link = await share(viewer, "Link with the trace inside");
  expect(link).not.toContain("other.json");
  expect(await (await colleague(link)).sketch()).toBe(expected);
});
