// A page that stays open all day keeps no more than its last trace, and never shows another.
import { expect, fixture, frame, test } from "./viewer.js";

/** What the page's own thread holds once its garbage is collected. Workers are counted apart. */
async function holdings(page) {
  const session = await page.context().newCDPSession(page);
  for (let pass = 0; pass < 3; pass++) await session.send("HeapProfiler.collectGarbage");
  const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  const wasm = await page.evaluate(async () => (await wasm_bindgen()).memory.buffer.byteLength);
  return { nodes, listeners: jsEventListeners, script: usedSize, wasm };
}

test("fifty traces in a row leave no worker or memory behind", async ({ viewer, page }) => {
  test.setTimeout(180_000);
  const rows = Array.from({ length: 2000 }, (_, at) => frame(`row ${at % 100}`, at, 1, { tid: at % 20 }));
  let early;
  for (let turn = 10; turn < 60; turn++) {
    await viewer.open([frame(`trace ${turn}`, 0, 2000, { tid: 0, args: { outcome: "applied" } }), ...rows]);
    expect(await viewer.texts()).toContain(`trace ${turn}`);
    await viewer.press("ArrowDown", "2", "3", "4", "5");
    if (turn === 19) early = await holdings(page);
  }
  await expect.poll(() => viewer.workers()).toBe(2);
  const late = await holdings(page);

  expect(late.nodes).toBeLessThan(early.nodes * 1.1);
  expect(late.listeners).toBeLessThan(early.listeners * 1.1);
  expect(late.script).toBeLessThan(early.script + 2e6);
  expect(late.wasm).toBeLessThan(early.wasm + 1e6);
});

test("loads that are cancelled or overtaken never come back", async ({ viewer, page, site }) => {
  for (let turn = 0; turn < 5; turn++) {
    await page.goto(`${site}#v=1&url=/held.json&name=${turn}`);
    await page.getByRole("button", { name: "Cancel" }).click();
    await viewer.state("idle");
  }
  await page.goto(`${site}#v=1&url=/held.json`);
  await expect(viewer.status).toContainText("frames so far");
  await viewer.drop(fixture("reported/begin-end-ties.json"));
  await page.request.get(new URL("/release", site).href);
  await viewer.ready();
  await expect.poll(() => viewer.workers()).toBe(2);
  expect(await viewer.texts()).toContain("decode");
  await expect(page).toHaveTitle("begin-end-ties.json · flamewalk");
});
