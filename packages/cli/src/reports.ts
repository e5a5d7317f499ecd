// The tables of `-stats` and `-time-passes`.
import { writeOutput } from "@ordo/driver/node";
import type { Request } from "./flags.ts";

function statisticsReport(statistics: ReadonlyMap<string, number>, format: Request["statistics"]): string {
  const rows = [...statistics].sort(([a], [b]) => (a < b ? -1 : 1));
  if (format === "json") return `${JSON.stringify(Object.fromEntries(rows), undefined, 2)}\n`;
  return `Statistics\n${rows.map(([name, value]) => `${String(value).padStart(10)}  ${name}\n`).join("")}`;
}

function timingReport(timings: ReadonlyMap<string, number>): string {
  const total = [...timings.values()].reduce((sum, time) => sum + time, 0);
  const rows = [...[...timings].sort(([, a], [, b]) => b - a), ["total", total] as const].map(
    ([name, time]) =>
      `${time.toFixed(1).padStart(10)} ms ${((100 * time) / (total || 1)).toFixed(1).padStart(6)}%  ${name}\n`,
  );
  return `Wall time of each pass and phase\n${rows.join("")}`;
}

/** Writes the reports that were asked for. */
export function writeReports({ options: { statistics, timings }, statistics: format, infoFile }: Request): void {
  const times = timings === undefined ? "" : timingReport(timings);
  const counters = statistics === undefined ? "" : statisticsReport(statistics, format);
  // A file of JSON holds nothing else.
  const filed = infoFile === undefined ? "" : counters + (format === "json" ? "" : times);
  const shown = infoFile === undefined ? counters + times : format === "json" ? times : "";
  if (filed !== "") writeOutput(infoFile!, filed);
  if (shown !== "") process.stderr.write(shown);
}
