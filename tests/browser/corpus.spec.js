// Real files from the shared corpus, dropped on the page. They are skipped if it is not there.

import { existsSync, readFileSync } from "node:fs";
import { expect, fixture, test } from "./viewer.js";

const corpus = (name) => fixture(`../../../shared/corpus/${name}`);

test.skip(!existsSync(corpus("misread")), "needs ../shared/corpus");

/** The Functions table, as a map from each name to its figures. */
async function functions(viewer) {
  await viewer.press("3");
  const saving = viewer.page.waitForEvent("download");
  await viewer.page.getByRole("button", { name: "Save CSV" }).click();
  const csv = readFileSync(await (await saving).path(), "utf8");
  const rows = [...csv.matchAll(/^(.*),\w+,(\d+),(\d+),(\d*),\d+,\d+,\d+,\w+$/gm)].reverse();
  return Object.fromEntries(
    rows.map(([, name, count, total, self]) => [name, { count: +count, total: +total, self: +self }]),
  );
}

test("each file that was once misread gives its answer", async ({ viewer }) => {
  test.slow();
  for (const [name, expected] of Object.entries(JSON.parse(readFileSync(corpus("misread/expected.json"))))) {
    await viewer.page.getByRole("button", { name: "flamewalk: close the trace" }).click();
    await viewer.drop(corpus(`misread/${name}`));
    if (expected.refused_naming) {
      await expect(viewer.alert, name).toContainText(expected.refused_naming);
    } else {
      await viewer.ready();
      if (expected.top) expect(await functions(viewer), name).toMatchObject(expected.top);
    }
  }
});

test("a key with a slash and a percent sign can be searched", async ({ viewer }) => {
  await viewer.open(corpus("public/kineto/resnet-ddp-nccl.json.gz"));
  await viewer.search.getByRole("searchbox").fill("est. achieved occupancy %:");
  await expect(viewer.search).toContainText("2,700");
});
