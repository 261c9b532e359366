// What the page offers to keyboards, screen readers and those who ask for less motion.
import AxeBuilder from "@axe-core/playwright";
import { expect, fixture, PROGRAM, test } from "./viewer.js";

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in any view, ${colorScheme}`, async ({ viewer, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    const check = async (state) => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect
        .soft(
          serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          state,
        )
        .toEqual([]);
    };
    await check("empty");
    await viewer.open(fixture("reported/truncated-object.json"));
    await viewer.press("3", "ArrowDown");
    await check("unfinished frames in the table");
    await viewer.open(fixture("vortex/odd-rule-labels.attempts.txt"));
    await viewer.press("/", "r", "Enter");
    await check("a decision and a search");
    await viewer.open(fixture("jay/run-error.txt"));
    await viewer.press("/", "k", "Enter");
    await check("a searched outline");
    await viewer.open(fixture("llvm/edge.opt.yaml"));
    await viewer.press("5", "ArrowDown");
    await check("a group of decisions");
    await viewer.open(fixture("vize/classes.before.folio"));
    await viewer.pick("Compare", fixture("vize/classes.after.folio"));
    await viewer.press("ArrowDown");
    await check("a comparison");
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByRole("button", { name: "Copy link" }).first().click();
    await check("the Share dialog");
    await viewer.press("Escape");
    await viewer.open(PROGRAM);
    for (const keys of [["r"], ["1", "ArrowDown", "ArrowDown"], ["Shift+F10"], ["Escape", "2", "ArrowDown"], ["?"]]) {
      await viewer.press(...keys);
      await check(keys.join(" "));
    }
  });
}

test("the selection is announced, the focus shows, and the menu gives it back", async ({ viewer, page }) => {
  await viewer.open(PROGRAM);
  await viewer.press("1", "ArrowDown", "ArrowDown", ".");
  await expect(page.locator("[aria-live]#announcement")).toHaveText("parse, 200 µs, at 400 µs, under eval");
  const chart = page.getByRole("application", { name: "Timeline" });
  await viewer.press("Shift+F10");
  await expect(page.getByRole("menu", { name: "parse" })).toBeFocused();
  await viewer.press("Escape");
  await expect(chart).toBeFocused();
  expect(await chart.evaluate((element) => getComputedStyle(element, "::after").borderTopStyle)).toBe("solid");
  await viewer.press("r");
  await expect(viewer.title).toHaveText("Range 400 – 600 µs");
});

test("nothing is animated for those who ask for less motion", async ({ page, viewer, site }) => {
  const fade = () =>
    page.getByRole("region", { name: "Loading" }).evaluate((card) => getComputedStyle(card).animationDuration);
  await page.goto(`${site}#v=1&url=/held.json`);
  await viewer.state("loading");
  expect(await fade()).toBe("0.15s");
  await page.emulateMedia({ reducedMotion: "reduce" });
  expect(await fade()).toBe("0s");
});
