// Whatever a name or an argument holds, it is shown and exported as text.
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { run } from "./binary.js";
import { expect, frame, test } from "./viewer.js";

const ODD = "=</script><img src=x><b>|\u001b[2J\u202eabc";
const SHOWN = String.raw`=</script><img src=x><b>|\u{1b}[2J\u{202e}abc`;

function writeRun(path, outcome) {
  const args = { outcome, reason: ODD, pass: ODD, input: ODD, output: ODD, [ODD]: { [ODD]: [ODD] } };
  const names = ["process_name", "thread_name"].map((name) => ({ ph: "M", name, pid: 1, tid: 1, args: { name: ODD } }));
  writeFileSync(path, JSON.stringify([...names, frame(ODD, 0, 9), frame(ODD, 1, 5, { cat: ODD, args })]));
  return path;
}

async function expectTextInEveryView(viewer) {
  const { page } = viewer;
  await viewer.press("1", "ArrowDown", "ArrowDown");
  await expect(viewer.title).toHaveText(SHOWN);
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await viewer.ready();
    const titles = await page.locator("[title]").evaluateAll((all) => all.map(({ title }) => title));
    const text = (await page.locator("main").innerText()) + titles.join();
    expect(text).toContain(SHOWN);
    expect([..."\u001b\u202e"].filter((mark) => text.includes(mark))).toEqual([]);
    await expect(page.locator("img[src=x], main b:not([class])")).toHaveCount(0);
  }
}

test("markup, escapes and right-to-left marks stay text in every view", async ({ viewer }, info) => {
  await viewer.open(writeRun(info.outputPath("old.json"), "applied"));
  await viewer.pick("Compare", writeRun(info.outputPath("\u202enew.json"), "declined"));
  await expectTextInEveryView(viewer);
  expect(await viewer.page.title()).not.toContain("\u202e");
});

test("and in one HTML file", async ({ colleague }, info) => {
  const html = info.outputPath("run.html");
  run("export", writeRun(info.outputPath('"><img src=x>.json'), "declined"), "--as", "html", "-o", html);
  const viewer = await colleague(pathToFileURL(html).href);
  await viewer.ready();
  await expectTextInEveryView(viewer);
});
