// Uploading and deleting in the Share dialog, when they go well and when they do not.
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { withServer } from "./binary.js";
import { openDialog, share, startSharing } from "./share.js";
import { expect, fixture, PROGRAM, test } from "./viewer.js";

const PAIR = ["before", "after"].map((side) => fixture(`vize/classes.${side}.folio`));
const ids = (link) => [...link.matchAll(/share=([\w-]+)/g)].map((match) => match[1]);

/** Opens the viewer of a share server, through a proxy that `server.intercept` can answer for. */
async function withShareServer({ page }, info, options, use) {
  const store = info.outputPath("store");
  const files = () => readdirSync(store, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const server = {
    intercept: () => false,
    stored: () => files().map((it) => it.name),
    lose: (id) => rmSync(join(files().find((it) => it.name === id).parentPath, id)),
  };
  await withServer(["serve", "--listen", "127.0.0.1:0", "--store", store, ...options], async (url) => {
    const proxy = createServer((asked, answer) => {
      if (server.intercept(asked, answer)) return;
      const onward = request(new URL(asked.url, url), { method: asked.method, headers: asked.headers }, (got) => {
        got.pipe(answer.writeHead(got.statusCode, got.headers));
      });
      asked.pipe(onward.on("error", () => answer.destroy()));
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    try {
      await page.goto(`http://127.0.0.1:${proxy.address().port}/`);
      await use(server);
    } finally {
      proxy.close().closeAllConnections();
    }
  });
}

async function openPair(viewer) {
  await viewer.open(PAIR[0]);
  await viewer.pick("Compare", PAIR[1]);
}

const deleteButtons = (page) => page.getByRole("button", { name: "Delete it now" });

test("Delete it now deletes one upload, even if a part of it is gone", async ({ viewer, page }, info) => {
  await withShareServer(viewer, info, [], async (server) => {
    await openPair(viewer);
    const links = [];
    for (const count of [1, 2, 3]) {
      await startSharing(viewer, "Short link", "Upload");
      await expect(deleteButtons(page)).toHaveCount(count);
      links.push(await page.getByRole("textbox", { name: "Link", exact: true }).inputValue());
    }
    await deleteButtons(page).last().click();
    await expect(deleteButtons(page)).toHaveCount(2);
    await expect(page.getByRole("textbox", { name: "Link", exact: true })).toHaveValue(links[2]);

    server.lose(ids(links[2])[0]);
    await page.getByText("This link to").getByRole("button", { name: "Delete it now" }).click();
    await expect(page.getByText("Deleted.")).toBeVisible();
    expect(server.stored().sort()).toEqual(ids(links[1]).sort());
  });
});

test("an answer from anything but the server is not taken for a deletion", async ({ viewer, page }, info) => {
  await withShareServer(viewer, info, [], async (server) => {
    await viewer.open(PROGRAM);
    const link = await share(viewer, "Short link", "Upload");
    for (const [status, words] of [
      [303, "was redirected to"],
      [200, "not how a flamewalk server answers"],
      [404, "answered 404"],
      [401, "may want you to sign in"],
    ]) {
      server.intercept = ({ url }, answer) =>
        answer.writeHead(url === "/sign-in" ? 200 : status, { location: "/sign-in" }).end("<html>");
      await deleteButtons(page).click();
      await expect(viewer.alert).toContainText(words);
    }
    expect(server.stored()).toEqual(ids(link));
    server.intercept = () => false;
    await deleteButtons(page).click();
    await expect(page.getByText("Deleted.")).toBeVisible();
    expect(server.stored()).toEqual([]);
  });
});

test("the dialog shows the expiry that the server gives", async ({ viewer, page }, info) => {
  await withShareServer(viewer, info, ["--max-age", "3d"], async () => {
    await viewer.open(PROGRAM);
    await openDialog(page);
    await expect(page.getByLabel("Keep it").locator("option")).toHaveText([
      "for 3 days (the most allowed)",
      "for a day",
    ]);
    const seconds = ids(await share(viewer, "Short link", "Upload"))[0].split("-")[1];
    expect(seconds - Date.now() / 1000).toBeCloseTo(3 * 86400, -3);
    const date = await page.evaluate((seconds) => new Date(seconds * 1000).toLocaleString(), seconds);
    await expect(page.getByRole("dialog")).toContainText(`expires on ${date}`);
  });
});

test("a pair that fails or is cancelled leaves no half", async ({ viewer, page }, info) => {
  await withShareServer(viewer, info, [], async (server) => {
    await openPair(viewer);
    const uploadFirstOnly = async (second) => {
      let posts = 0;
      server.intercept = ({ method }, answer) => method === "POST" && ++posts === 2 && second(answer);
      await startSharing(viewer, "Short link", "Upload");
      await expect.poll(() => posts).toBe(2);
    };
    await uploadFirstOnly((answer) => answer.writeHead(413).end());
    await expect(viewer.alert).toContainText("answered 413");
    expect(server.stored()).toEqual([]);

    await uploadFirstOnly(() => true);
    expect(server.stored()).toHaveLength(1);
    await page.getByRole("button", { name: "Cancel" }).click();
    await expect(page.getByText("Cancelled.")).toBeVisible();
    expect(server.stored()).toEqual([]);
    await expect(deleteButtons(page)).toHaveCount(0);

    await uploadFirstOnly(() => true);
    await page.keyboard.press("Escape");
    await expect.poll(server.stored).toEqual([]);
  });
});
