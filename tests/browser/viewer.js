// The page as a user meets it. What is drawn is read back from the canvas and its text calls.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test as base, expect } from "@playwright/test";
import { fromRoot, serveSite } from "./site.js";

export { expect };

export const fixture = (name) => fromRoot(`tests/fixtures/${name}`);

/** A complete event. Times are in microseconds. */
export const frame = (name, ts, dur, more = {}) => ({ ph: "X", name, ts, dur, pid: 1, tid: 1, ...more });

/** `main` calls `parse`, then `eval`, which recurses and calls `parse` again. A worker thread runs a job. */
export const PROGRAM = [
  { ph: "M", name: "thread_name", pid: 1, tid: 1, args: { name: "front" } },
  { ph: "M", name: "thread_name", pid: 1, tid: 2, args: { name: "worker" } },
  frame("main", 0, 1000),
  frame("parse", 0, 100, { args: { rows: 42 } }),
  frame("eval", 200, 700),
  frame("eval", 300, 500),
  frame("parse", 400, 200, { args: { rows: 420 } }),
  frame("job", 500, 300, { tid: 2 }),
  { ph: "s", name: "spawn", id: 1, ts: 50, pid: 1, tid: 1 },
  { ph: "f", name: "spawn", id: 1, ts: 500, pid: 1, tid: 2, bp: "e" },
];

/** Runs in the page: keeps the text of the chart's latest painting, in CSS pixels on screen. */
function recordLabels() {
  const context = CanvasRenderingContext2D.prototype;
  const { putImageData, fillText } = context;
  context.putImageData = function (...args) {
    this.canvas.labels = [];
    putImageData.apply(this, args);
  };
  context.fillText = function (text, x, y) {
    const { left, top } = this.canvas.getBoundingClientRect();
    this.canvas.labels.push({ text, x: left + x / devicePixelRatio, y: top + y / devicePixelRatio - 4 });
    fillText.call(this, text, x, y);
  };
}

class Viewer {
  constructor(page) {
    this.page = page;
    this.panel = page.getByRole("complementary");
    this.status = page.getByRole("contentinfo");
    this.alert = page.getByRole("alert");
    this.title = this.panel.getByRole("heading", { level: 2 });
    this.search = page.getByRole("search");
  }

  static async of(page) {
    const viewer = Object.assign(new Viewer(page), { faults: [] });
    page.on("pageerror", (error) => viewer.faults.push(error.message));
    page.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && viewer.faults.push(message.text()),
    );
    await page.addInitScript(recordLabels);
    return viewer;
  }

  async state(state) {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await expect(this.page.locator("html")).toHaveAttribute("data-state", state);
  }

  ready() {
    return this.state("ready");
  }

  /** Takes a path, a list of paths, or a list of events. */
  async open(trace) {
    const inMemory = () => ({
      name: "events.json",
      mimeType: "text/plain",
      buffer: Buffer.from(JSON.stringify(trace)),
    });
    await this.page.locator("input[type=file]").setInputFiles(typeof trace[0] === "string" ? trace : inMemory());
    await this.ready();
  }

  /** As the operating system does it, through the browser's own drag handling. */
  async drop(path, { whileOver = () => {}, choice, isHeld } = {}) {
    const session = await this.page.context().newCDPSession(this.page);
    const drag = { x: 300, y: 20, data: { items: [], files: [path], dragOperationsMask: 1 } };
    for (const type of ["dragEnter", "dragOver"]) await session.send("Input.dispatchDragEvent", { type, ...drag });
    await whileOver();
    await session.send("Input.dispatchDragEvent", { type: "drop", ...drag });
    if (choice) await this.page.getByRole("dialog").getByRole("button", { name: choice }).click();
    else if (!isHeld) await expect(this.page.getByText(basename(path)).first()).toBeVisible();
  }

  /** Through the file picker that a button opens. */
  async pick(name, path) {
    const button = this.page.getByRole("button", { name, exact: true });
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), button.click()]);
    await chooser.setFiles(path);
    await this.ready();
  }

  async paste(path, change) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), change(readFileSync(path, "utf8")));
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.ready();
  }

  async labels(canvas = "#chart") {
    await this.ready();
    return this.page.locator(canvas).evaluate((canvas) => canvas.labels);
  }

  async texts() {
    return (await this.labels()).map(({ text }) => text);
  }

  /** The names and lengths on a chart's bars: `main 1 ms / parse 100 µs`. */
  async sketch(canvas = "#chart") {
    const { y } = await this.page.locator(canvas).boundingBox();
    const labels = (await this.labels(canvas)).filter((label) => label.y > y + 22);
    return labels
      .map((label, at) => (at > 0 && label.y !== labels[at - 1].y ? `/ ${label.text}` : label.text))
      .join(" ");
  }

  /** The text of the first few cells of each row that the table has drawn. */
  async table(cells = 4) {
    await this.ready();
    const read = (rows, cells) =>
      rows.map((row) =>
        [...row.children]
          .slice(0, cells)
          .map((cell) => cell.textContent)
          .join(" | "),
      );
    return this.page.getByRole("rowgroup").getByRole("row").evaluateAll(read, cells);
  }

  async headers() {
    await this.ready();
    return this.page.locator("button[aria-expanded] strong").allTextContents();
  }

  async choose(item) {
    await this.page.getByRole("menuitem", { name: item }).click();
    await this.ready();
  }

  async rightClick(text) {
    await this.page.mouse.click(...(await this.at(text)), { button: "right" });
  }

  /** The bytes of the file that a button saves, and its name. */
  async save(button) {
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.page.getByRole("button", { name: button }).click(),
    ]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  /** A point on the first label that reads `text`. */
  async at(text) {
    const labels = await this.labels();
    const label = labels.find((label) => label.text === text);
    expect(label, `${text} among ${labels.map((label) => label.text)}`).toBeDefined();
    return [label.x + 3, label.y];
  }

  async click(text) {
    await this.page.mouse.click(...(await this.at(text)));
    await this.ready();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.ready();
    }
  }

  async drag([fromX, fromY], [toX, toY]) {
    await this.page.mouse.move(fromX, fromY);
    await this.page.mouse.down();
    await this.page.mouse.move(toX, toY, { steps: 4 });
    await this.page.mouse.up();
  }

  /** The runs of device pixels, along one line of the screen, that are of a colour and not grey. */
  async bars(y, least = 25) {
    await this.ready();
    return this.page.locator("#chart").evaluate(
      (canvas, [y, least]) => {
        const line = (y - canvas.getBoundingClientRect().top) * devicePixelRatio;
        const { data } = canvas.getContext("2d").getImageData(0, line, canvas.width, 1);
        const bars = [];
        for (let x = 0; x < canvas.width; x++) {
          const channels = data.subarray(4 * x, 4 * x + 3);
          if (Math.max(...channels) - Math.min(...channels) < least) continue;
          if (bars.at(-1)?.[1] === x) bars.at(-1)[1]++;
          else bars.push([x, x + 1]);
        }
        return bars;
      },
      [y, least],
    );
  }

  /** As {@link bars}, for the accent colour. */
  marked(y) {
    return this.bars(y, 150);
  }

  /** As {@link bars}, along the row of a label, clear of its letters. */
  async barsBeside(text) {
    return this.bars((await this.at(text))[1] - 7);
  }

  /** How many answer. One that is ended before it has started can stay on the debugger's list. */
  async workers() {
    const answers = (worker) => Promise.race([worker.evaluate(() => true).catch(() => false), sleep(1000, false)]);
    return (await Promise.all(this.page.workers().map(answers))).filter(Boolean).length;
  }

  showing(text) {
    return expect(this.status).toContainText(`Showing ${text}`);
  }
}

export const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const site = await serveSite();
      await use(site.url);
      site.close();
    },
    { scope: "worker" },
  ],

  viewer: async ({ page, site }, use) => {
    const viewer = await Viewer.of(page);
    await page.goto(site);
    await viewer.state("idle");
    await use(viewer);
    expect(viewer.faults).toEqual([]);
  },

  /** Follows a link in a browser that has never seen the viewer. */
  colleague: async ({ browser }, use) => {
    const viewers = [];
    await use(async (link, options) => {
      const viewer = await Viewer.of(await (await browser.newContext(options)).newPage());
      viewers.push(viewer);
      await viewer.page.goto(link);
      return viewer;
    });
    for (const { page } of viewers) await page.context().close();
    expect(viewers.flatMap(({ faults }) => faults)).toEqual([]);
  },
});
