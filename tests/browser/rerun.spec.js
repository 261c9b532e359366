// A rerun rewrites the file that is open. The page must go on meaning the run that it shows.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { withServer } from "./binary.js";
import { openDialog, share, startSharing } from "./share.js";
import { expect, fixture, frame, test } from "./viewer.js";

const OVER_COPY_LIMIT = 101e6;
const events = (name) => JSON.stringify([frame(name, 0, 1000)]);

/** The runs `old` and `new` have one size. They get one time too, unless it is given. */
function write(path, name, { padding = 0, time = 1e9 } = {}) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, events(name));
  appendFileSync(path, Buffer.alloc(padding, " "));
  utimesSync(path, time, time);
  return path;
}

/** The run on each side of the comparison, from top to bottom. */
async function expectPair(viewer) {
  await expect(viewer.page.getByRole("tab", { name: "Compare", selected: true })).toBeVisible();
  await expect.poll(async () => (await viewer.texts()).filter((it) => /^(old|new)$/.test(it))).toEqual(["old", "new"]);
}

async function expectSharedOldRun(viewer, colleague, info) {
  const link = await share(viewer, "Link with the trace inside");
  writeFileSync(info.outputPath("saved.html"), (await viewer.save(/^Save$/)).bytes);
  for (const address of [link, pathToFileURL(info.outputPath("saved.html")).href]) {
    expect(await (await colleague(address)).texts()).toContain("old");
  }
  await viewer.page.keyboard.press("Escape");
}

async function expectRecents({ page }, count) {
  const stored = () => page.evaluate(async () => (await flamewalkHost.recentFiles()).length);
  await expect.poll(stored).toBe(count);
}

for (const [title, time] of Object.entries({ "a later time": 2e9, "the same size and time": 1e9 })) {
  test(`a dropped file that is rewritten with ${title}`, async ({ viewer, page, colleague }, info) => {
    const path = write(info.outputPath("run.json"), "old");
    await viewer.drop(path);
    await viewer.ready();
    write(path, "new", { time });
    await expectSharedOldRun(viewer, colleague, info);
    await viewer.drop(path, { choice: "Compare" });
    await expectPair(viewer);
    await expectRecents(viewer, 2);
    await page.reload();
    await expectPair(viewer);
  });
}

for (const [title, padding] of Object.entries({ small: 0, large: OVER_COPY_LIMIT })) {
  test(`a ${title} file that is rewritten under flamewalk open`, async ({ viewer, page, colleague }, info) => {
    test.setTimeout(180_000);
    const path = write(info.outputPath("run.json"), "old", { padding });
    await withServer([path, "--no-browser"], async (url) => {
      await page.goto(url);
      await viewer.ready();
      write(path, "new");
      expect(await (await colleague(await share(viewer, "Link to where the trace is"))).texts()).toContain("old");
      writeFileSync(info.outputPath("saved.html"), (await viewer.save(/^Save$/)).bytes);
      expect(await (await colleague(pathToFileURL(info.outputPath("saved.html")).href)).texts()).toContain("old");
      await page.keyboard.press("Escape");

      await viewer.pick("Compare", path);
      await expectPair(viewer);
      // The served file stays with its server, so only the picked one is kept in the browser.
      await expectRecents(viewer, 1);
      await page.reload();
      await expectPair(viewer);
      expect(await (await colleague(url)).texts()).toContain("new");
    });
  });
}

test("an address that gives another file later", async ({ viewer, page, site, colleague }, info) => {
  let current = "old";
  const serve = ({ page }) => page.context().route("**/latest.json", (it) => it.fulfill({ body: events(current) }));
  await serve(viewer);
  await page.goto(`${site}#v=1&url=latest.json`);
  await viewer.ready();
  current = "new";
  const link = await share(viewer, "Link to where the trace is");
  const other = await colleague(site);
  await serve(other);
  await other.page.goto(link);
  await expect(other.alert).toContainText("file at that address has changed");

  await expectSharedOldRun(viewer, colleague, info);
  await viewer.pick("Compare", write(info.outputPath("latest.json"), "new"));
  await expectRecents(viewer, 2);
  await page.reload();
  await expectPair(viewer);
});

test("a rewritten file that was too large to copy is neither sent nor compared", async ({ viewer, page }, info) => {
  test.setTimeout(180_000);
  const path = write(info.outputPath("run.json"), "old", { padding: OVER_COPY_LIMIT });
  await viewer.open(path);
  await withServer(["serve", "--listen", "127.0.0.1:0", "--store", info.outputPath("store")], async (url) => {
    for (const time of [1e9, 2e9]) {
      write(path, "new", { padding: OVER_COPY_LIMIT, time });
      await openDialog(page);
      await page.getByLabel("Server").fill(url);
      await startSharing(viewer, "Short link", "Upload");
      await expect(viewer.alert).toContainText("Nothing was shared, because run.json cannot be read again");
      await page.keyboard.press("Escape");
      await viewer.drop(path, { choice: "Compare" });
      await expect(viewer.alert).toContainText("has changed or gone since it was opened");
      await viewer.press("Escape");
      expect(await viewer.texts()).toContain("old");
    }
    expect(readdirSync(info.outputPath("store"))).toEqual([]);
  });
});

test("a link to two files of one name, size and time gives each its own side", async ({ viewer, colleague }, info) => {
  const [before, after] = ["old", "new"].map((name) => write(info.outputPath(name, "run.json"), name));
  await viewer.open(before);
  await viewer.pick("Compare", after);
  const other = await colleague(await share(viewer, "Link without the trace"));
  await expect(other.page.getByRole("dialog")).toBeVisible();
  await other.page.locator("input[type=file]").setInputFiles(after);
  await expect(other.page.getByRole("dialog").getByText("run.json")).toHaveCount(1);
  await other.page.locator("input[type=file]").setInputFiles(after);
  await expect(other.alert).toContainText("is another of this link's files");
  await other.open(before);
  await expectPair(other);
});

test("a link that is given another run of its file says so", async ({ viewer, page, colleague }, info) => {
  const path = write(info.outputPath("run.json"), "old");
  await viewer.open(path);
  await expect(page).toHaveURL(/file=/);
  const other = await colleague(page.url());
  await other.pick("Choose", write(path, "new"));
  await expect(other.page.getByText("differs in content from the one")).toBeVisible();
});

test("a recent file and its link from release 0.1 still open", async ({ viewer, page, site }) => {
  const frozen = JSON.parse(readFileSync(fixture("links/v1-recent-file.json"), "utf8"));
  await page.evaluate(
    ({ record, content }) =>
      new Promise((done) => {
        indexedDB.open("flamewalk", 1).onsuccess = ({ target }) => {
          const transaction = target.result.transaction("files", "readwrite");
          transaction.objectStore("files").put({ ...record, blob: new File([content], record.name) });
          transaction.oncomplete = () => done();
        };
      }),
    frozen,
  );
  await page.goto(site + frozen.link);
  expect(await viewer.texts()).toContain("kept");
  await page.getByRole("button", { name: "close the trace" }).click();
  await page.getByRole("button", { name: "old.json" }).click();
  expect(await viewer.texts()).toContain("kept");
});

test("version 1 of the lists of recent traces and of shares still opens", async ({ viewer, page }) => {
  const frozen = JSON.parse(readFileSync(fixture("links/v1-local-storage.json"), "utf8"));
  await page.evaluate(
    (all) => Object.entries(all).map(([key, it]) => localStorage.setItem(key, JSON.stringify(it))),
    frozen,
  );
  await page.reload();
  await expect(page.getByRole("region", { name: "Your shares" })).toContainText(
    /run\.json.*does not expire.*unshare 5ec2e7/,
  );
  await viewer.open(fixture("reported/begin-end-ties.json"));
  await expect(page.getByRole("region", { name: "Notes" }).getByRole("listitem")).toHaveText([/filter.*kept/]);
});
