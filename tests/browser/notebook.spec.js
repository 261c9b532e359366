// The viewer in real notebooks, with the wheel that `cargo xtask test` has installed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { expect, fixture, PROGRAM, test } from "./viewer.js";

const PYTHON = process.env.FLAMEWALK_PYTHON;
test.skip(!PYTHON, "needs FLAMEWALK_PYTHON, a Python that has the wheel, JupyterLab and marimo");
test.setTimeout(180_000);

/** Runs a server in a folder that has these files, and gives `use` its address. */
async function withNotebook(files, args, use) {
  const cwd = mkdtempSync(join(tmpdir(), "flamewalk-"));
  for (const [name, text] of Object.entries({ ...files, "run.json": JSON.stringify(PROGRAM) })) {
    writeFileSync(join(cwd, name), text);
  }
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  const path = dirname(PYTHON) + delimiter + process.env.PATH;
  const env = { ...process.env, PATH: path, HOME: cwd, MARIMO_SKIP_UPDATE_CHECK: "1" };
  const server = spawn(PYTHON, ["-m", ...args, `--port=${port}`], { cwd, env, stdio: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  try {
    await expect(() => fetch(url)).toPass({ timeout: 60_000 });
    await use(url);
  } finally {
    server.kill();
    await once(server, "exit");
  }
}

function withLab(page, cells, use) {
  const cell = (source, at) => ({
    id: `c${at}`,
    cell_type: "code",
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  });
  const metadata = { kernelspec: { name: "python3", display_name: "Python" } };
  const notebook = JSON.stringify({ cells: cells.map(cell), metadata, nbformat: 4, nbformat_minor: 5 });
  const args = ["jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--IdentityProvider.token=test"];
  // JupyterLab would ask the internet for news, updates and extensions.
  args.push("--LabApp.news_url=", "--LabApp.extension_manager=readonly");
  args.push("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate");
  return withNotebook({ "a.ipynb": notebook }, args, async (url) => {
    await page.setViewportSize({ width: 1350, height: 1100 });
    await page.goto(`${url}/lab/tree/a.ipynb?token=test`);
    await expect(page.getByText("| Idle")).toBeVisible({ timeout: 60_000 });
    await use(async (index) => {
      const own = page.locator(".jp-CodeCell").nth(index);
      await own.locator(".cm-content").click();
      await page.keyboard.press("Control+Enter");
      return own.locator(".jp-OutputArea");
    });
  });
}

/** The page in the widget's frame. */
function viewerIn(page) {
  const frame = page.frameLocator("iframe[title=flamewalk]");
  const ready = () => expect(frame.locator("html")).toHaveAttribute("data-state", "ready", { timeout: 60_000 });
  const click = async (text) => {
    await ready();
    const { x, y } = await frame
      .locator("#chart")
      .evaluate((it, text) => it.labels.find((it) => it.text === text), text);
    await frame.locator("html").click({ position: { x: x + 3, y } });
  };
  return { frame, ready, click, title: frame.getByRole("complementary").getByRole("heading", { level: 2 }) };
}

const READ = "import flamewalk\ntrace = flamewalk.read('run.json')";

test("in JupyterLab, Python reads and sets the selection and the range", async ({ viewer, page }) => {
  const cells = [
    `${READ}\nviewer = trace.show()\nviewer`,
    "names = {it['id']: it['name'] for it in trace.frames().to_pylist()}\nnames[viewer.selection], viewer.range",
    "viewer.selection = trace.frames(only='main').to_pylist()[0]['id']\nviewer.range = (0, 100_000)",
  ];
  await withLab(page, cells, async (run) => {
    const { frame, click, title } = viewerIn(page);
    const requested = [];
    page.on("request", (it) => it.frame().parentFrame() && requested.push(it.url()));
    await run(0);
    await click("job");
    await expect(title).toHaveText("job");
    await page.keyboard.press("r");
    await expect(
      frame
        .getByText(/^Range/)
        .filter({ visible: true })
        .first(),
    ).toBeVisible();
    await click("job");
    await expect(title).toHaveText("job");
    await expect(await run(1)).toHaveText(/\('job', \(500000, 800000\)\)/);

    await run(2);
    await expect(title).toHaveText("main");
    await frame.getByRole("tab", { name: "Functions" }).click();
    await expect(frame.getByRole("rowgroup").getByRole("row")).toHaveText([/parse.*100 µs/, /main/]);
    for (const name of ["Share", "Open", "Compare"]) {
      await expect(frame.getByRole("button", { name, exact: true })).toBeHidden();
    }

    await frame.getByRole("button", { name: "Export" }).click();
    const save = frame.getByRole("region", { name: "Folded stacks" }).getByRole("button");
    const [download] = await Promise.all([page.waitForEvent("download"), save.click()]);
    expect(readFileSync(await download.path(), "utf8")).toBe("main;parse 100000\n");
    expect(requested.filter((url) => url.startsWith("http"))).toEqual([]);
  });
  viewer.faults = viewer.faults.filter((fault) => /flamewalk|wasm|Policy/.test(fault));
});

test("in JupyterLab, two runs are compared and swapped", async ({ viewer, page }) => {
  const run = (side) => `flamewalk.read(${JSON.stringify(fixture(`vortex/diff-declined.${side}.attempts.txt`))})`;
  await withLab(page, [`import flamewalk\n${run("after")}.show(before=${run("before")})`], async (run) => {
    const { frame, ready } = viewerIn(page);
    await run(0);
    await ready();
    await expect(frame.getByRole("main")).toContainText(/regressed/i);
    await frame.getByRole("button", { name: "Swap" }).click();
    await expect(frame.getByRole("heading", { level: 1 })).toHaveText(/after.* → .*before/);
    await expect(frame.getByRole("main")).toContainText(/improved/i);
  });
  viewer.faults = viewer.faults.filter((fault) => /flamewalk|wasm|Policy/.test(fault));
});

test("in marimo, a cell follows the selection", async ({ viewer, page }) => {
  const app = `import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import flamewalk, marimo
    trace = flamewalk.read("run.json")
    viewer = marimo.ui.anywidget(trace.show())
    viewer
    return trace, viewer

@app.cell
def _(trace, viewer):
    "Selected: " + "".join(it["name"] for it in trace.frames().to_pylist() if it["id"] == viewer.selection)
`;
  await withNotebook({ "app.py": app }, ["marimo", "run", "app.py", "--headless"], async (url) => {
    await page.goto(url);
    await viewerIn(page).click("job");
    await expect(page.getByText("Selected: job")).toBeVisible();
  });
  viewer.faults = viewer.faults.filter((fault) => /flamewalk|wasm|Policy/.test(fault));
});
