// The page of `flamewalk FILE`, whose engine is native.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { withServer } from "./binary.js";
import { withRelay } from "./network.js";
import { share } from "./share.js";
import { expect, fixture, frame, PROGRAM, test } from "./viewer.js";

function write(path, events) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof events === "string" ? events : JSON.stringify(events));
  return path;
}

const withOpen = (args, use) => withServer([...args, "--no-browser"], use);

async function showTab(viewer, name) {
  await viewer.page.getByRole("tab", { name }).click();
  await viewer.ready();
}

/** What each view shows, and what an export holds. */
async function tour(viewer) {
  const seen = [await viewer.sketch()];
  await viewer.click("parse");
  seen.push(await viewer.panel.locator(".path").textContent());
  await viewer.press("ArrowRight", "ArrowDown");
  seen.push(await viewer.panel.innerText());
  await showTab(viewer, "Merged");
  seen.push(await viewer.sketch());
  await showTab(viewer, "Functions");
  seen.push(await viewer.table(7));
  await viewer.search.getByRole("searchbox").fill("rows:420");
  await expect(viewer.search).toContainText("1 match");
  seen.push(await viewer.table(7));
  await viewer.page.getByRole("button", { name: "Export…" }).click();
  const [download] = await Promise.all([
    viewer.page.waitForEvent("download"),
    viewer.page.getByRole("region", { name: "Folded stacks" }).getByRole("button", { name: "Save" }).click(),
  ]);
  return [...seen, Buffer.concat(await (await download.createReadStream()).toArray()).toString()];
}

test("every view shows what a worker shows, with no worker and no download of the file", async ({
  viewer,
  colleague,
}, info) => {
  const path = write(info.outputPath("program.json"), PROGRAM);
  await viewer.open(path);
  const expected = await tour(viewer);
  expect(expected.at(-1)).toContain("parse");
  await withOpen([path], async (url) => {
    const native = await colleague(url);
    expect(await tour(native)).toEqual(expected);
    const fetched = await native.page.evaluate(() => performance.getEntriesByType("resource").map((it) => it.name));
    expect(fetched.filter((name) => /worker|files\//.test(name))).toEqual([]);
    expect(await native.workers()).toBe(0);
  });
});

test("a dropped file opens in a worker, and Back returns to the native trace", async ({ viewer, page }, info) => {
  await withOpen([write(info.outputPath("program.json"), PROGRAM)], async (url) => {
    await page.goto(url);
    await viewer.click("job");
    await expect(page).toHaveURL(/frame=job/);
    await viewer.drop(fixture("reported/begin-end-ties.json"), { choice: "Replace" });
    await expect.poll(() => viewer.texts()).toContain("decode");
    expect(await viewer.workers()).toBe(1);
    await page.goBack();
    await expect(viewer.title).toHaveText("job");
    await page.reload();
    await expect(viewer.title).toHaveText("job");
    await page.goForward();
    await expect.poll(() => viewer.texts()).toContain("decode");
  });
});

test("a rerun is offered, to compare or to open", async ({ viewer, page, colleague }, info) => {
  const path = write(info.outputPath("run.json"), [frame("old", 0, 1000)]);
  await withOpen([path], async (url) => {
    await page.goto(url);
    const second = await colleague(url);
    await Promise.all([viewer.ready(), second.ready()]);
    write(path, [frame("new", 0, 1000)]);
    await expect(page.getByText("run.json has changed on disk")).toBeVisible();
    expect(await viewer.texts()).toContain("old");
    await page.getByRole("button", { name: "Compare it with this one" }).click();
    await expect(page.getByRole("tab", { name: "Compare", selected: true })).toBeVisible();
    await expect
      .poll(async () => (await viewer.texts()).filter((it) => /^(old|new)$/.test(it)))
      .toEqual(["old", "new"]);
    await expect(page.getByText("has changed on disk")).toBeHidden();

    await second.page.getByRole("button", { name: "Open the new run" }).click();
    await expect.poll(() => second.texts()).toContain("new");
  });
});

test("a lost connection is shown, and the page comes back to the same view", async ({ viewer, page }, info) => {
  await withOpen([write(info.outputPath("program.json"), PROGRAM)], (url) =>
    withRelay({}, async (relay) => {
      await page.goto(relay.to(url));
      await viewer.rightClick("main");
      await viewer.choose(/^Hide/);
      await viewer.click("job");
      await viewer.press("f");
      const [sketch, status] = [await viewer.sketch(), await viewer.status.innerText()];
      relay.cut();
      await expect(page.getByText("The connection is lost")).toBeVisible();
      relay.isDown = false;
      await expect(page.getByText("The connection is lost")).toBeHidden();
      await expect.poll(() => viewer.sketch()).toBe(sketch);
      expect(await viewer.status.innerText()).toBe(status);
      await expect(viewer.title).toHaveText("job");
      await showTab(viewer, "Functions");
      expect(await viewer.table(1)).toEqual(["eval", "job", "parse"]);
    }),
  );
});

test("it works under the path of a proxy", async ({ viewer, page }, info) => {
  const path = write(info.outputPath("program.json"), PROGRAM);
  await withRelay({}, (relay) =>
    withOpen([path, "--proxy-url", `http://127.0.0.1:${relay.port}/user/a/proxy/{port}/`], async (url) => {
      relay.target = /proxy\/(\d+)/.exec(url)[1];
      await page.goto(url);
      expect(await viewer.texts()).toContain("main");
      expect(relay.socketBytes).toBeGreaterThan(0);
    }),
  );
});

test("where a proxy passes no WebSocket, a worker reads the file", async ({ viewer, page }, info) => {
  await withOpen([write(info.outputPath("program.json"), PROGRAM)], async (url) => {
    await page.routeWebSocket(/engine/, (socket) => socket.close());
    await page.goto(url);
    expect(await viewer.texts()).toContain("main");
    expect(await viewer.workers()).toBe(1);
  });
});

test("another site cannot use the socket, even with its address", async ({ viewer, colleague }, info) => {
  await withOpen([write(info.outputPath("program.json"), PROGRAM)], async (url) => {
    const own = await colleague("about:blank");
    const [socket] = await Promise.all([own.page.waitForEvent("websocket"), own.page.goto(url)]);
    const attempt = (address) =>
      new Promise((done) => Object.assign(new WebSocket(address), { onopen: done, onerror: done })).then(
        (it) => it.type,
      );
    expect(await own.page.evaluate(attempt, socket.url())).toBe("open");
    expect(await viewer.page.evaluate(attempt, socket.url())).toBe("error");
  });
});

test("a folder opens the same from the command, a drop, the picker and its HTML file", async ({
  viewer,
  page,
  site,
  colleague,
}, info) => {
  const folder = info.outputPath("ranks");
  for (const rank of [10, 2]) write(`${folder}/node/rank${rank}.json`, [frame(`step of ${rank}`, 5, 1000)]);
  write(`${folder}/README`, "These are traces.");
  write(`${folder}/.cache/hidden.json`, [frame("step that is hidden", 5, 1000)]);
  const expectRanks = async (viewer) => {
    const steps = async () => (await viewer.texts()).filter((it) => it.startsWith("step"));
    await expect.poll(steps).toEqual(["step of 2", "step of 10"]);
    await expect(viewer.alert).toBeHidden();
  };
  await viewer.drop(folder);
  await expectRanks(viewer);
  await page.reload();
  await expectRanks(viewer);

  const picker = await colleague(site);
  await picker.pick("choose a folder", folder);
  await expectRanks(picker);

  await withOpen([folder], async (url) => {
    await page.goto(url);
    await expectRanks(viewer);
    await expectRanks(await colleague(await share(viewer, "Link with the trace inside")));
    const saved = write(info.outputPath("saved.html"), (await viewer.save(/^Save$/)).bytes.toString());
    await expectRanks(await colleague(pathToFileURL(saved).href));
  });
});

test("the empty page is drawn, and takes a drop, before any wasm has arrived", async ({ viewer, page, site }, info) => {
  const held = [];
  await page.route("**/*.wasm", (route) => held.push(route));
  await page.goto("about:blank");
  await page.goto(site);
  await expect(page.getByRole("heading", { name: "Drop a trace anywhere" })).toBeVisible();
  await viewer.drop(write(info.outputPath("program.json"), PROGRAM), { isHeld: true });
  await expect(page.getByRole("heading", { name: "Opening…" })).toBeVisible();
  await expect.poll(() => held.length).toBe(2);
  await Promise.all(held.map((route) => route.continue()));
  expect(await viewer.texts()).toContain("main");
});
