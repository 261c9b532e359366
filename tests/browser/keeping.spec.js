// No action discards the view.
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { run, withServer } from "./binary.js";
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

function saved(name, content) {
  const path = test.info().outputPath(name);
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}
const chips = (page) => page.getByRole("button", { name: /^Remove filter/ });
const header = (page, name) => page.locator("button[aria-expanded]").filter({ hasText: name });

async function trackMenu(viewer, name, item) {
  await header(viewer.page, name).click({ button: "right" });
  await viewer.choose(item);
}

test("Compare and Swap keep the filters, the search and the notes", async ({ viewer, page }) => {
  await viewer.open(saved("old.json", PROGRAM));
  await viewer.rightClick("parse");
  await viewer.choose("Hide this name");
  await viewer.click("job");
  await viewer.press("n", "x", "Enter");
  await page.getByRole("search").getByRole("searchbox").fill("eval");
  await viewer.pick(
    "Compare",
    saved(
      "new.json",
      PROGRAM.map((it) => (it.dur === 500 ? { ...it, dur: 550 } : it)),
    ),
  );
  await page.getByRole("button", { name: "Differential" }).click();
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("new.json → old.json");
  await viewer.ready();
  await expect(chips(page)).toHaveText([/Hiding.*parse/]);
  await expect(page).toHaveURL(/search=eval.*differential=1.*note=frame%7Cafter%231%3A2%7Cjob/);
  await expect(page.getByRole("region", { name: "Notes" })).not.toContainText("not found");
});

test("Add keeps pins, hidden tracks and the frames on screen", async ({ viewer }) => {
  await viewer.open(saved("a.json", [...PROGRAM, frame("idle", 0, 10, { tid: 3 })]));
  await trackMenu(viewer, "worker", "Pin to the top");
  await trackMenu(viewer, "Thread 3", "Hide");
  await viewer.click("job");
  await viewer.press("f");
  const bars = await viewer.barsBeside("job");
  await viewer.drop(saved("b.json", [frame("early", -400, 1200)]), { choice: "Add" });
  await expect(viewer.status).toContainText("2 files");
  expect(await viewer.headers()).toEqual(["a.json › worker", "a.json", "front", "b.json", "Thread 1"]);
  expect(await viewer.barsBeside("job")).toEqual(bars);
  await expect(viewer.panel).toContainText(/File\s*a\.json/);
});

test("Weigh by keeps the range, the hidden names and the search", async ({ viewer, page, site }) => {
  const link = "#v=1&url=/fixtures/profiles/pprof-node-fib.pb.gz&range=0-104000000&hide=fib&search=sort";
  await page.goto(site + link);
  await page.getByLabel("Weigh by").selectOption("sample");
  await expect(viewer.status).toContainText("104 samples");
  await expect(page).toHaveURL(/range=0-52&search=sort.*hide=fib/);
});

test("the track filter outlasts a flow and spares a pinned track", async ({ viewer, page }) => {
  await viewer.open([...PROGRAM, frame("idle", 0, 10, { tid: 3 }), frame("idle", 0, 10, { tid: 4 })]);
  await trackMenu(viewer, "Thread 4", "Pin to the top");
  await page.getByLabel("Filter tracks").fill("front");
  await viewer.click("parse");
  await viewer.press("]");
  await expect(viewer.title).toHaveText("job");
  await expect(page.getByLabel("Filter tracks")).toHaveValue("front");
  expect(await viewer.headers()).toEqual(["Thread 4", "front", "worker"]);
});

test("a reload keeps the folds and the scroll", async ({ viewer, page }) => {
  await viewer.open(
    Array.from({ length: 60 }, (_, tid) => [frame(`top ${tid}`, 0, 9, { tid }), frame("inner", 1, 2, { tid })]).flat(),
  );
  await page.getByRole("button", { name: "Thread 5 2 frames" }).click();
  await page.mouse.wheel(0, 300);
  await expect.poll(() => viewer.texts()).not.toContain("top 0");
  const labels = await viewer.labels();
  await viewer.press("4", "ArrowDown", "ArrowDown", "ArrowLeft");
  await page.getByRole("rowgroup").hover({ position: { x: 200, y: 100 } });
  await page.mouse.wheel(0, 500);
  const list = page.locator(".table");
  await expect.poll(() => list.evaluate((it) => it.scrollTop)).toBe(500);
  await viewer.press("Escape");
  const height = await list.evaluate((it) => it.scrollHeight);
  await page.reload();
  await expect.poll(() => list.evaluate((it) => [it.scrollTop, it.scrollHeight])).toEqual([500, height]);
  await viewer.press("1");
  await page.mouse.wheel(0, -5000);
  await page.mouse.wheel(0, 300);
  await expect.poll(() => viewer.labels()).toEqual(labels);
  await page.reload();
  await expect.poll(() => viewer.labels()).toEqual(labels);
});

test("sixteen files outlast a reload, and are one recent trace", async ({ viewer, page }) => {
  const ranks = Array.from({ length: 16 }, (_, rank) => saved(`rank${rank}.json`, [frame(`step ${rank}`, 0, 5)]));
  await viewer.open([...ranks, saved("README", "These are the traces of a job.")]);
  await expect(viewer.status).toContainText(/16 files.*left out/);
  const stored = () => page.evaluate(async () => (await flamewalkHost.recentFiles()).length);
  await expect.poll(stored).toBe(16);
  await page.reload();
  await expect(viewer.status).toContainText("16 files");
  await page.getByRole("button", { name: "close the trace" }).click();
  await expect(page.locator(".recents li")).toHaveText([/rank0\.json and 15 more.*\d:\d\d:\d\d/]);
  await page.getByRole("button", { name: "Clear them" }).click();
  await expect.poll(stored).toBe(0);
});

test("Back onto an address that has gone leaves that entry alone", async ({ viewer, page, site }) => {
  await page.goto(`${site}#v=1&url=/fixtures/reported/begin-end-ties.json`);
  await viewer.ready();
  await viewer.open(PROGRAM);
  await page.context().route("**/begin-end-ties.json", (route) => route.fulfill({ status: 404 }));
  await page.goBack();
  await expect(viewer.alert).toContainText("404");
  await viewer.press("Escape");
  await expect(page).toHaveURL(/begin-end-ties/);
  await page.goForward();
  await expect(page).toHaveURL(/events\.json/);
});

test("an HTML file leads back to its trace, and can be exported again", async ({ colleague }) => {
  const [trace, html] = [saved("run.json", PROGRAM), test.info().outputPath("run.html")];
  run("export", trace, "--as", "html", "-o", html);
  const viewer = await colleague(pathToFileURL(html).href);
  await viewer.page.getByRole("button", { name: "close the trace" }).click();
  await viewer.page.getByRole("button", { name: "Back to the trace" }).click();
  await viewer.click("job");
  run("export", saved("run.json", [...PROGRAM, frame("later", 1000, 500)]), "--as", "html", "-o", html);
  await viewer.page.reload();
  await expect(viewer.title).toHaveText("job");
  expect(await viewer.texts()).toContain("later");
});

test("a share can be copied and deleted after a reload, with no trace open", async ({ viewer, page }) => {
  await withServer(
    ["serve", "--listen", "127.0.0.1:0", "--store", test.info().outputPath("store"), "--token", "sesame"],
    async (url) => {
      await page.goto(url);
      await viewer.open(PROGRAM);
      const share = () => page.getByRole("button", { name: "Share", exact: true }).click();
      await share();
      await page.getByLabel("Token").fill("sesame");
      await page.getByRole("button", { name: "Upload" }).click();
      const link = await page.getByLabel("Link", { exact: true }).inputValue();
      await page.reload();
      await share();
      await expect(page.getByLabel("Token")).toHaveValue("sesame");
      await page.getByLabel("Server").fill("http://127.0.0.1:1/");
      await expect(page.getByLabel("Token")).toHaveValue("");

      await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
      await page.goto(url);
      const shares = page.getByRole("region", { name: "Your shares" });
      await expect(shares).toContainText(/events\.json.*expire/);
      await shares.getByRole("button", { name: "Copy it" }).click();
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);
      await shares.getByRole("button", { name: "Delete it now" }).click();
      await expect(shares).toContainText("Deleted.");
      await page.goto(link);
      await expect(viewer.alert).toBeVisible();
    },
  );
});

test("a subtree outlasts the filter that shaped its stack", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("2");
  await viewer.rightClick("main");
  await viewer.choose("Hide this name");
  await viewer.rightClick("eval");
  await viewer.choose("Focus on this subtree");
  await chips(page).first().click();
  await expect(chips(page)).toHaveText([/Every call of.*eval/]);
  expect(await viewer.sketch()).toBe("eval 700 µs / eval 500 µs / parse 200 µs");
});

test("Shortest frame changes the counts, and a hidden flow is not denied", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.click("job");
  await page.goto(`${page.url().replace(/rest=\d+/, "rest=0")}&min=250000`);
  await expect(viewer.status).toContainText("4 of 6 frames");
  await viewer.press("[");
  await expect(page.locator("#notice")).toContainText("the filters hide its other end");
});

test("a run that printed nothing is compared in the format of the other", async ({ viewer }) => {
  await viewer.open(fixture("vortex/stack-kernel.executed.txt"));
  await viewer.pick("Compare", saved("empty.txt", "\r\n"));
  await expect(viewer.status).toContainText(/→ 0 frames/);
});
