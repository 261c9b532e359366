import { withServer } from "./binary.js";
import { expect, fixture, test } from "./viewer.js";

const TIES = fixture("reported/begin-end-ties.json");

test("a dropped file is drawn", async ({ viewer, page }) => {
  await viewer.drop(TIES, { whileOver: () => expect(page.getByText("Drop to open")).toBeVisible() });
  expect(await viewer.texts()).toEqual(expect.arrayContaining(["query", "26 µs", "scan", "decode", "filter"]));
  // 26 µs across 1000 pixels, less a gap after each frame.
  expect(await viewer.barsBeside("decode")).toEqual([
    [0, 461],
    [462, 807],
  ]);
  await expect(page.getByText("Drop to open")).toBeHidden();
  await expect(viewer.status).toContainText("5 frames · 26 µs");
  await expect(page).toHaveTitle("begin-end-ties.json · flamewalk");
});

test("the Open button picks a file, also the same one twice", async ({ viewer, page }) => {
  for (const _ of [1, 2]) {
    const chooser = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Open", exact: true }).click();
    await (await chooser).setFiles(TIES);
    await viewer.showing("0.0 – 26.0 µs");
    await viewer.ready();
    await viewer.press("w");
  }
});

test("a trace pasted from a test opens on a step axis", async ({ viewer }) => {
  await viewer.paste(fixture("vortex/stack-kernel.executed.txt"), (text) => text.replace(/^/gm, "        "));
  expect(await viewer.texts()).toContain("vortex.filter(i32, len=25) → vortex.primitive(i32, len=25)");
  await viewer.showing("steps 0 – 11");
});

for (const [title, label] of [
  ["Query engine", "scan"],
  ["Vortex optimizer", "execute_until"],
  ["PyTorch training", "ProfilerStep#2"],
  ["JAX and XLA", "PjitFunction(mlp)"],
]) {
  test(`the example "${title}" opens, and survives a reload`, async ({ viewer, page }) => {
    await page.getByRole("button", { name: title }).click();
    expect(await viewer.texts()).toContain(label);
    await page.reload();
    expect(await viewer.texts()).toContain(label);
  });
}

test("a bad file is explained, and the open trace stays usable", async ({ viewer, page }) => {
  await viewer.open(TIES);
  await viewer.drop(fixture("reported/unquoted-keys.json"), { choice: "Replace" });
  await viewer.state("error");
  await expect(viewer.alert).toContainText("Could not open unquoted-keys.json");
  await expect(viewer.alert).toContainText("Line 2, byte 4: expected a key in double quotes");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await viewer.click("filter");
  await expect(viewer.panel).toContainText("query/scan[1]/filter");
  await expect(viewer.alert).toBeHidden();
});

test("warnings are listed and explained", async ({ viewer, page }) => {
  await viewer.open(fixture("reported/truncated-object.json"));
  await page.getByRole("button", { name: "2 frames never ended" }).click();
  await expect(page.getByText("runs to the end of the trace and is marked")).toBeVisible();
  await expect(page.getByText("at line 6, byte")).toBeVisible();
});

test("a trace with nothing to draw says so", async ({ viewer, page }) => {
  await viewer.open([{ ph: "M", name: "thread_name", args: { name: "idle" } }]);
  await expect(page.getByText("no frames, instants or counters")).toBeVisible();
});

test("a browser that lacks something is told what", async ({ page, site }) => {
  for (const [name, words] of Object.entries({ WebAssembly: "WebAssembly with SIMD", Worker: "web workers" })) {
    await page.addInitScript((name) => delete globalThis[name], name);
    await page.goto(site);
    await expect(page.getByRole("alert")).toContainText(`${words}, which this browser lacks`);
    await expect(page.locator("html")).toHaveAttribute("data-state", "error");
  }
});

test("the binary's own viewer opens the file that it was given", async ({ viewer, page }) => {
  await withServer([TIES, "--no-browser"], async (url) => {
    await page.goto(url);
    expect(await viewer.texts()).toContain("decode");
    await expect(page).toHaveTitle("begin-end-ties.json · flamewalk");
  });
});
