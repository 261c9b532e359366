// Prints figures as a Markdown table, under a line that describes the machine.
import os from "node:os";

export const RUNS = Number(process.env.RUNS ?? 3);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const rounded = (value) => (+value.toPrecision(3)).toLocaleString("en");

export function printTable(headings, rows) {
  const memory = Math.round(os.totalmem() / 2 ** 30);
  console.log(`\n${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${memory} GiB\n`);
  for (const cells of [headings, headings.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
}
