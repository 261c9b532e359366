// Each kind of file opens in the view that suits it, and the first download stays small.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { fromRoot } from "./site.js";
import { expect, fixture, PROGRAM, test } from "./viewer.js";

const SAMPLES = [
  ["perfetto/features.pftrace", "Perfetto protobuf", "Timeline", "plan"],
  ["profiles/samply.json", "Firefox Profiler JSON", "Timeline", "main"],
  ["profiles/node-http.cpuprofile.gz", "V8 CPU profile", "Timeline", "emit"],
  ["profiles/v8-chunks.json", "Trace Event JSON", "Timeline", "(anonymous)"],
  ["profiles/begin-end-ties.json.zst", "Trace Event JSON", "Timeline", "decode"],
  ["profiles/py-spy-pipeline.speedscope.json.gz", "speedscope JSON", "Timeline", "<module>"],
  ["profiles/py-spy-pipeline.folded.gz", "folded stacks", "Merged", "MainThread"],
  ["profiles/pprof-node-fib.pb.gz", "pprof", "Merged", "sortMany"],
  ["profiles/otlp-checkout.json.gz", "OTLP JSON", "Timeline", "POST /checkout"],
  ["profiles/two-events.perf.txt", "perf script", "Timeline", "20 ms"],
];

test("profiles and traces of other tools are drawn", async ({ viewer, page }) => {
  for (const [file, format, tab, label] of SAMPLES) {
    await viewer.open(fixture(file));
    await expect(viewer.panel).toContainText(format);
    await expect(page.getByRole("tab", { selected: true })).toHaveText(tab);
    const drawn = await page.locator("canvas").evaluateAll((all) => all.flatMap((canvas) => canvas.labels ?? []));
    expect(drawn.map(({ text }) => text).join(" "), file).toContain(label);
  }
});

test("the choice of sample type is part of a link", async ({ viewer, page }) => {
  await viewer.open(fixture("profiles/pprof-node-fib.pb.gz"));
  await expect(viewer.status).toContainText("208 ms");
  await page.getByLabel("Weigh by").selectOption("sample");
  await expect(viewer.status).toContainText("104 samples");
  await expect(page).toHaveURL(/sample_type=sample/);
  await page.reload();
  await expect(viewer.status).toContainText("104 samples");
});

test("a plan shows its rows, and two show the index that was lost", async ({ viewer }) => {
  await viewer.open(fixture("plans/postgres-15-pair-index.before.psql.txt.gz"));
  expect((await viewer.table(7)).join("\n")).toMatch(/Index Scan using line_order on line.* 40 \| 40 \| 1× \| 10$/m);
  await viewer.pick("Compare", fixture("plans/postgres-15-pair-index.after.json.gz"));
  expect((await viewer.table())[0]).toContain("Index Scan using line_order on line → Seq Scan on line");
});

test("a known kind of file that is not read is named", async ({ viewer, page }) => {
  const buffer = Buffer.from("PERFILE2h\0\0\0");
  await page.locator("input[type=file]").setInputFiles({ name: "perf.data", mimeType: "text/plain", buffer });
  await expect(viewer.alert).toContainText("Run `perf script");
});

test("the download before the first chart stays within its budget, for any format", async ({ viewer, page, site }) => {
  const fetched = new Set();
  page.on("request", (request) => request.url().startsWith(site) && fetched.add(request.url().slice(site.length)));
  await page.reload();
  await viewer.state("idle");
  await viewer.open(PROGRAM);
  const size = (name) => gzipSync(readFileSync(fromRoot(`dist/${name || "index.html"}`)), { level: 9 }).length;
  const largestReader = Math.max(...readdirSync(fromRoot("dist/readers")).map((name) => size(`readers/${name}`)));
  expect([...fetched].filter((name) => /\.wasm$|^readers/.test(name))).toHaveLength(2);
  expect([...fetched].reduce((sum, name) => sum + size(name), largestReader)).toBeLessThan(2_000_000);
});

test("UTF-16 is read in any script, though the build blanks the tables of other encodings", async ({
  viewer,
}, info) => {
  const name = "Größe 漢字 한글 𝛼";
  const little = Buffer.from(`\ufeff${JSON.stringify([{ ph: "X", name, ts: 0, dur: 9 }])}`, "utf16le");
  for (const [file, bytes] of Object.entries({ "little.json": little, "big.json": Buffer.from(little).swap16() })) {
    writeFileSync(info.outputPath(file), bytes);
    await viewer.open(info.outputPath(file));
    expect(await viewer.texts()).toContain(name);
  }
});

test("a reader that does not arrive fails the whole load, and what was open stays open", async ({ viewer, page }) => {
  const zip = fromRoot("web/static/examples/ninja-build.zip");
  await viewer.open(PROGRAM);
  await page.context().route("**/readers/*", (route) => route.fulfill({ status: 404 }));
  await page.locator("input[type=file]").setInputFiles(zip);
  await expect(viewer.alert).toContainText(/reads this format did not load \(readers\/ninja-.*404/);
  await expect(viewer.panel).toContainText("Trace Event JSON");
  await page.context().unrouteAll();
  await viewer.open(zip);
  await expect(viewer.panel).toContainText("Ninja log");
});
