// Times flamewalk's views and search on a trace that is open, with real keys and clicks.

const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Changing the shortest frame there and back leaves the worker nothing that it has worked out. */
async function forget(page) {
  await page.keyboard.press("1");
  await page.keyboard.press("ArrowDown"); // with a frame selected, the panel does not total the trace
  for (const index of [1, 0]) await page.getByLabel("Shortest frame").selectOption({ index });
  await settle(page);
}

async function settle(page) {
  await page.evaluate(() => bench.ready());
  await page.locator("aside[aria-busy=false]").waitFor();
}

/** From the first input event of `act` until the page is ready. */
async function timed(page, act) {
  await page.evaluate(() => {
    bench.acted = undefined;
    for (const type of ["keydown", "click", "input"]) {
      addEventListener(type, (event) => (bench.acted ??= event.timeStamp), { capture: true, once: true });
    }
  });
  await act();
  const time = await page.evaluate(async () => (await bench.ready()) - bench.acted);
  await settle(page);
  return Math.round(time);
}

/** The 95th percentile of the intervals between frames, zooming in and out. */
async function zoom(page) {
  const at = { clientX: 500, clientY: 300, ctrlKey: true };
  const gesture = (init) => bench.turn(init);
  const intervals = [];
  for (const deltaY of [-10, 10]) intervals.push(...(await page.evaluate(gesture, { ...at, deltaY })));
  return +intervals.sort((a, b) => a - b)[Math.ceil(0.95 * intervals.length) - 1].toFixed(1);
}

const search = (page, text) => page.getByRole("searchbox", { name: "Search frames" }).fill(text);

const picker = (page, name) => page.getByRole("combobox", { name, exact: true });
const groupBy = (page, field) => timed(page, () => picker(page, "Group by").selectOption(field));

/** In order: each starts from where the one before left off. */
const STEPS = {
  async "Merged, top-down"(page) {
    await forget(page);
    return timed(page, () => page.keyboard.press("2"));
  },
  "Frame p95 in it": zoom,
  "Merged, bottom-up": (page) => timed(page, () => button(page, "Bottom-up").click()),
  async Functions(page) {
    await forget(page);
    return timed(page, () => page.keyboard.press("3"));
  },
  "Callers and callees": (page) => timed(page, () => page.keyboard.press("ArrowDown")),
  async "Name search"(page) {
    await forget(page);
    return timed(page, () => search(page, "HashJoin"));
  },
  "Search that matches all": (page) => timed(page, () => search(page, "e")),
  "Argument search": (page) => timed(page, () => search(page, "rows:42")),
  "The same key again": (page) => timed(page, () => search(page, "rows:43")),
  async "Grouping by an argument"(page) {
    await search(page, "");
    await page.keyboard.press("Escape");
    await page.keyboard.press("3");
    await settle(page);
    return groupBy(page, "args.node");
  },
  async "The same grouping again"(page) {
    await groupBy(page, "category");
    return groupBy(page, "args.node");
  },
  "Grouping by a million values": (page) => groupBy(page, "args.rows"),
  async "Label by an argument"(page) {
    await forget(page);
    return timed(page, () => picker(page, "Label by").selectOption("args.cached"));
  },
  async "Frame p95 during a search"(page) {
    await search(page, "node:plan/7");
    return zoom(page);
  },
};

export const VIEW_FIGURES = Object.keys(STEPS);

export async function measureViews(page) {
  const figures = {};
  for (const [name, step] of Object.entries(STEPS)) figures[name] = await step(page);
  return figures;
}

/** Against itself every frame has a partner, which is the most work. */
export async function measureComparison(page, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Compare").click()]);
  const timing = () =>
    new Promise((done) => {
      const html = document.documentElement;
      const observer = new MutationObserver(([{ oldValue }]) => {
        if (oldValue !== "loading" || html.dataset.state === "loading") return;
        const opened = performance.now();
        observer.disconnect();
        bench.ready().then((now) => done(Math.round(now - opened)));
      });
      observer.observe(html, { attributeFilter: ["data-state"], attributeOldValue: true });
    });
  const [timelines] = await Promise.all([page.evaluate(timing), chooser.setFiles(file)]);
  return { timelines, graph: await timed(page, () => button(page, "Differential").click()) };
}

export async function measureGpuView(page) {
  const time = await timed(page, () => page.keyboard.press("7"));
  await timed(page, () => page.keyboard.press("1"));
  return time;
}
