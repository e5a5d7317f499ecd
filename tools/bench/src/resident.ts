// Compile time as a build sees it: with the resident compiler, and with a cold process, beside LLVM.
import { copyFileSync } from "node:fs";
import {
  type Command,
  geometricMean,
  measure,
  ordo,
  race,
  residentOrdo,
  row,
  run,
  scratch,
  servers,
  sum,
  times,
} from "./processes.ts";
import { Program } from "./programs.ts";

/** The same work for both compilers. */
interface Work {
  readonly name: string;
  readonly ours: readonly string[];
  readonly theirs: Command;
}

const OUTPUT = ["-o", scratch("out.o")];

function irOf(program: Program, flavour: "optimizable" | "debug"): string {
  const file = scratch(`${program.name}.${flavour}.ll`);
  copyFileSync(program.emitIr("x86_64", flavour), file);
  return file;
}

function optimizing(program: Program): Work {
  const args = ["-O2", "-c", irOf(program, "optimizable"), ...OUTPUT];
  return { name: program.name, ours: ["build", ...args], theirs: ["clang-22", "-w", ...args] };
}

function fromSource(program: Program): Work {
  const args = ["-O2", "-c", ...program.sourceArguments("x86_64"), ...OUTPUT];
  return { name: program.name, ours: ["cc", ...args], theirs: ["clang-22", ...args] };
}

function debugging(program: Program): Work {
  const args = ["-O0", "-filetype=obj", "-relocation-model=pic", irOf(program, "debug"), ...OUTPUT];
  return { name: program.name, ours: ["llc", ...args], theirs: ["llc-22", ...args] };
}

function measureFirstBuild(works: readonly Work[]): void {
  run(residentOrdo("server", "stop"));
  const costs = works.map(({ ours, theirs }) => [residentOrdo(...ours), ordo(...ours), theirs].map(measure));
  const [resident, cold, llvm] = [0, 1, 2].map((side) => sum(costs.map((cost) => cost[side].seconds)));
  row(["The first build at -O2", "Resident, with its start", "Cold"], true);
  row(["summed", times(resident / llvm), times(cold / llvm)]);
}

function measureLaterBuild(title: string, works: readonly Work[], rounds: number): void {
  console.log();
  row([title, "Resident", "Resident, CPU", "Cold", "Cold, CPU"], true);
  const costs = works.map(({ name, ours, theirs }) => {
    const [resident, cold, llvm] = race([residentOrdo(...ours), ordo(...ours), theirs], rounds);
    const pairs = [resident, cold].flatMap(({ seconds, cpuSeconds }) => [
      [seconds, llvm.seconds],
      [cpuSeconds, llvm.cpuSeconds],
    ]);
    row([name, ...pairs.map(([own, peer]) => times(own / peer))]);
    return pairs;
  });
  const columns = costs[0].map((_, column) => costs.map((pairs) => pairs[column]));
  row(["geometric mean", ...columns.map((pairs) => times(geometricMean(pairs.map(([own, peer]) => own / peer))))]);
  row([
    "summed",
    ...columns.map((pairs) => times(sum(pairs.map(([own]) => own)) / sum(pairs.map(([, peer]) => peer)))),
  ]);
}

/** Prints tables of ratios to LLVM, and what the server has grown to. CPU time counts the server's. */
export function measureResident(only: RegExp, rounds: number): void {
  const programs = Program.all("x86_64", only);
  const optimized = programs.map(optimizing);
  measureFirstBuild(optimized);
  measureLaterBuild("Later builds at -O2", optimized, rounds);
  const sources = programs.filter(({ name }) => !name.endsWith(".rs"));
  if (sources.length > 0) measureLaterBuild("ordo cc -O2", sources.map(fromSource), rounds);
  measureLaterBuild("ordo llc -O0, with -g", programs.map(debugging), rounds);
  console.log();
  row(["The server after all that", "Jobs", "CPU time", "Memory", "Peak memory"], true);
  for (const { jobs, cpuSeconds, megabytes, peakMegabytes } of servers()) {
    row(["", `${jobs}`, `${cpuSeconds.toFixed(1)} s`, `${megabytes} MB`, `${peakMegabytes} MB`]);
  }
}
