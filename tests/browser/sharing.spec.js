// Each way of sharing gives a fresh browser what the sender saw.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { pathToFileURL } from "node:url";
import { run, withServer } from "./binary.js";
import { share } from "./share.js";
import { expect, fixture, PROGRAM, test } from "./viewer.js";

const KERNEL = fixture("vortex/stack-kernel.attempts.txt");
const PAIR = ["before", "after"].map((side) => fixture(`vize/classes.${side}.folio`));

/** All that shows. */
async function sight(viewer) {
  await viewer.ready();
  await expect(viewer.panel).toHaveAttribute("aria-busy", "false");
  const parts = ["banner", "region", "complementary", "contentinfo", "rowgroup"];
  const texts = await Promise.all(parts.map((role) => viewer.page.getByRole(role).allInnerTexts()));
  const labels = await viewer.page.locator("#chart").evaluateAll((all) => all.flatMap((canvas) => canvas.labels));
  const search = await viewer.search.getByRole("searchbox").inputValue();
  return {
    texts,
    search,
    labels: labels.map(({ text }) => text),
    tab: await viewer.page.getByRole("tab", { selected: true }).innerText(),
  };
}

async function explore(viewer) {
  await viewer.page.getByRole("button", { name: "Executed only" }).click();
  await viewer.ready();
  await viewer.search.getByRole("searchbox").fill("runend");
  await viewer.press("Enter", "Enter", "1", "f");
  return sight(viewer);
}

test("a link with the trace inside, and the same link cut off", async ({ viewer, page, colleague }) => {
  await viewer.open(KERNEL);
  const seen = await explore(viewer);
  const link = await share(viewer, "Link with the trace inside");
  await expect(page.getByRole("dialog")).toContainText("works on this computer only");
  expect(await sight(await colleague(link))).toEqual(seen);
  for (const cut of [link.slice(0, -3), link.slice(0, link.length / 2)]) {
    await expect((await colleague(cut)).alert).toContainText("was cut off");
  }
});

test("a link to where the trace is, on a node of the merged graph", async ({ viewer, page, colleague }) => {
  await page.getByRole("button", { name: "Query engine" }).click();
  await viewer.press("2", "ArrowDown", "ArrowDown", "f");
  const seen = await sight(viewer);
  expect(await sight(await colleague(await share(viewer, "Link to where the trace is")))).toEqual(seen);
  await share(viewer, "Link with the trace inside");
  await expect(page.getByRole("dialog")).toContainText("too long for most chat tools");
});

test("a link without the trace asks for the file", async ({ viewer, page, colleague }) => {
  await viewer.open(KERNEL);
  const seen = await explore(viewer);
  const other = await colleague(page.url());
  await expect(other.page.getByRole("dialog")).toContainText("stack-kernel.attempts.txt");
  await other.pick("Choose", KERNEL);
  expect(await sight(other)).toEqual(seen);
});

test("a link without the trace holds none, even of a run that came in a link", async ({ site, colleague }) => {
  const sender = await colleague(run("link", PAIR[0], "--viewer", site));
  await sender.ready();
  await sender.pick("Compare", PAIR[1]);
  const link = await share(sender, "Link without the trace");
  expect(link).not.toContain("data=");
  const other = await colleague(link);
  await other.pick("Choose", PAIR);
  expect((await other.table(1))[0]).toBe("regressed");
  await expect(other.page.getByText("differs in size")).toBeHidden();
});

test("a link's filters can be seen, and a track that is not there hides nothing", async ({ site, colleague }) => {
  const other = await colleague(`${site}#v=1&url=/fixtures/reported/begin-end-ties.json&only_track=9:9&min=1234`);
  expect(await other.texts()).toContain("query");
  await expect(other.page.getByLabel("Shortest frame")).toHaveValue("1234");
});

test("an upload of a pair through a proxy, until it is deleted", async ({ viewer, page, colleague }, info) => {
  await withServer(
    ["serve", "--listen", "127.0.0.1:0", "--store", info.outputPath(), "--token", "sesame"],
    async (url) => {
      const proxy = createServer((asked, answer) => {
        const onward = request(url + asked.url.replace("/team/traces/", ""), {
          method: asked.method,
          headers: asked.headers,
        });
        asked.pipe(onward).on("response", (got) => got.pipe(answer.writeHead(got.statusCode, got.headers)));
      });
      await once(proxy.listen(0, "127.0.0.1"), "listening");
      const server = `http://127.0.0.1:${proxy.address().port}/team/traces`;
      await viewer.open(PAIR[0]);
      await viewer.pick("Compare", PAIR[1]);
      await viewer.press("ArrowDown", "ArrowDown", "Enter");
      const seen = await sight(viewer);

      await page.getByRole("button", { name: "Share" }).click();
      await page.getByLabel("Server").fill(server);
      await page.getByRole("button", { name: "Upload" }).click();
      await expect(viewer.alert).toContainText("token is missing or wrong");
      await page.getByLabel("Token").fill("sesame");
      const link = await share(viewer, "Short link", "Upload");
      expect(link.startsWith(`${server}/#v=1&before_share=`)).toBe(true);
      expect(await sight(await colleague(link))).toEqual(seen);

      await page.keyboard.press("Escape");
      await viewer.open(KERNEL);
      await page.getByRole("button", { name: "Share" }).click();
      await expect(page.getByRole("dialog")).toContainText(`--server ${server}/`);
      await page.getByRole("button", { name: "Delete it now" }).click();
      await expect(page.getByText("Deleted.")).toBeVisible();
      await expect((await colleague(link)).alert).toContainText("expired or was deleted");
      proxy.close().closeAllConnections();
    },
  );
});

test("one HTML file opens from disk with no network", async ({ viewer, page, colleague }, info) => {
  const name = "<!--<script>.txt";
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: readFileSync(KERNEL) });
  const seen = await explore(viewer);
  await page.getByRole("button", { name: "Share" }).click();
  writeFileSync(info.outputPath("saved.html"), (await viewer.save(/^Save$/)).bytes);
  const offline = await colleague(pathToFileURL(info.outputPath("saved.html")).href, { offline: true });
  expect(await sight(offline)).toEqual(seen);
  await offline.page.reload();
  expect(await sight(offline)).toEqual(seen);
  await offline.page.getByRole("button", { name: "close the trace" }).click();
  await offline.state("idle");
  await expect(offline.page.getByRole("button", { name: "Query engine" })).toBeHidden();
});

test("the command line's link and HTML file", async ({ site, colleague }, info) => {
  run("export", PAIR[1], "--before", PAIR[0], "--as", "html", "-o", info.outputPath("pair.html"));
  for (const link of [
    run("link", PAIR[1], "--before", PAIR[0], "--viewer", site),
    pathToFileURL(info.outputPath("pair.html")).href,
  ]) {
    expect((await (await colleague(link)).table(1))[0]).toBe("regressed");
  }
  run("export", KERNEL, "--only", "execute_until", "--as", "html", "-o", info.outputPath("part.html"));
  const part = await colleague(pathToFileURL(info.outputPath("part.html")).href);
  expect(await part.texts()).toContain("execute_until");
  expect(await part.texts()).not.toContain("iter");
});

test("a pzstd file's link and HTML file open, from the page and the command line", async ({
  viewer,
  site,
  colleague,
}, info) => {
  const file = fixture("profiles/begin-end-ties.json.pzstd.zst");
  await viewer.open(file);
  run("export", file, "--as", "html", "-o", info.outputPath("zstd.html"));
  for (const link of [
    await share(viewer, "Link with the trace inside"),
    run("link", file, "--viewer", site),
    pathToFileURL(info.outputPath("zstd.html")).href,
  ]) {
    expect(await (await colleague(link)).texts()).toContain("decode");
  }
});

test("a link of version 1 still opens", async ({ site, colleague }) => {
  const other = await colleague(site + readFileSync(fixture("links/v1-data.txt"), "utf8").trim());
  await other.showing("steps 1 – 6");
  await expect(other.panel).toContainText("execute_until/iter[1]");
  await expect(other.search.getByRole("searchbox")).toHaveValue("runend");
  await expect(other.page.getByRole("button", { name: "Hiding ExecuteSlot" })).toBeVisible();
});

test("reload, Back and Forward; and zooming adds nothing to the history", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  const entries = await page.evaluate(() => history.length);
  await viewer.click("job");
  await viewer.press("w", "w", "d", "f");
  const zoomed = await sight(viewer);
  expect(await page.evaluate(() => history.length)).toBe(entries);
  await viewer.press("3", "ArrowDown");
  const table = await sight(viewer);

  await page.reload();
  expect(await sight(viewer)).toEqual(table);
  await page.goBack();
  expect(await sight(viewer)).toEqual(zoomed);
  await page.goBack();
  await viewer.state("idle");
  await page.goForward();
  expect(await sight(viewer)).toEqual(zoomed);

  await page.getByRole("button", { name: "close the trace" }).click();
  await expect(page.getByRole("button", { name: "events.json" })).toBeVisible();
  await page.getByRole("button", { name: "Clear them" }).click();
  await expect(page.getByRole("button", { name: "events.json" })).toBeHidden();
  await page.goBack();
  await expect(page.getByRole("dialog")).toContainText("events.json");
});

test("each way in which a link fails has its own explanation", async ({ viewer, page, site }) => {
  const other = createServer((_, response) => response.end("[]"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  const elsewhere = `http://127.0.0.1:${other.address().port}/a.json`;
  const explains = async (address, words) => {
    await page.goto(address);
    await expect(viewer.alert).toContainText(words);
  };
  await explains(`${site}#v=1&url=${elsewhere}`, "(CORS)");
  other.close().closeAllConnections();
  await explains(`${site}#v=1&url=${elsewhere}?again`, "did not answer");
  await explains(`${site}#v=1&url=absent.json`, "No file is at that address");
  await explains(`${site}#v=1&url=/page.html`, "an HTML page, not a trace");
  await page.route("**/api/shares/*", (route) => route.fulfill({ status: 401, body: "Unauthorized" }));
  await explains(`${site}#v=1&share=abc`, "401 Unauthorized. It needs a sign-in");
  await explains(`${site}#v=9&url=absent.json`, "Open it in a newer flamewalk");
  await page.route("https://viewer.test/**", async (route) => {
    await route.fulfill({
      response: await route.fetch({ url: site + new URL(route.request().url()).pathname.slice(1) }),
    });
  });
  await explains("https://viewer.test/#v=1&url=http://traces.test/a.json", "(mixed content)");
});

test("a page that frames or opens the viewer hands it a trace", async ({ viewer, page, site }) => {
  await page.goto(`${site}#profileURL=${encodeURIComponent("/fixtures/reported/string-ids.json")}&title=Nightly`);
  expect(await viewer.texts()).toContain("convolve");
  await expect(page).toHaveTitle("Nightly · flamewalk");

  await page.goto(new URL("/page.html", site).href);
  const replies = await page.evaluate(
    async ([src, data]) => {
      const next = () => new Promise((done) => addEventListener("message", ({ data }) => done(data), { once: true }));
      const frame = document.body.appendChild(
        Object.assign(document.createElement("iframe"), { src, width: 1200, height: 600 }),
      );
      const replies = [await next()];
      for (const message of [{ data: "nonsense" }, { name: "mine", data, view: "view=functions" }]) {
        frame.contentWindow.postMessage({ flamewalk: "open", ...message }, "*");
        replies.push(await next());
      }
      return replies.map((reply) => reply.flamewalk);
    },
    [site, JSON.stringify(PROGRAM)],
  );
  expect(replies).toEqual(["ready", "failed", "opened"]);
  await expect(page.frameLocator("iframe").getByRole("row", { name: "eval" })).toBeVisible();

  const handOver = ([url, text]) => {
    const opened = open(url);
    const timer = setInterval(() => opened.postMessage("PING", "*"), 50);
    window.onmessage = ({ data }) => {
      if (data !== "PONG") return;
      clearInterval(timer);
      opened.postMessage({ perfetto: { buffer: new TextEncoder().encode(text).buffer, title: "From a tool" } }, "*");
    };
  };
  const [popup] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(handOver, [site, JSON.stringify(PROGRAM)]),
  ]);
  await expect(popup.getByRole("contentinfo")).toContainText("6 frames");
  await expect(popup).toHaveTitle("From a tool · flamewalk");
});

test("a link keeps the order of the decisions, and the group that is chosen", async ({ viewer, page, colleague }) => {
  await viewer.open(KERNEL);
  await viewer.press("5");
  await page.getByRole("columnheader", { name: "Applied" }).getByRole("button").click();
  await viewer.ready();
  await page.getByRole("rowgroup").getByRole("row").first().click();
  const seen = await sight(viewer);
  const link = await share(viewer, "Link with the trace inside");
  expect(link).toMatch(/group_order=applied&chosen_group=/);
  expect(await sight(await colleague(link))).toEqual(seen);
});
