// Affine loop nests at -O3, beside clang with and without Polly, and the matrix product beside the processor's peak.
import { geometricMean, measure, ordo, race, row, run, scratch, times } from "./processes.ts";
import { Program, TARGETS } from "./programs.ts";

const POLLY = ["-mllvm", "-polly"];

function compare(program: Program, target: string, rounds: number): number[] {
  const ir = program.emitIr(target);
  const objects = ["ordo.o", "polly.o", "plain.o"].map(scratch);
  const clang = ["clang-22", ...TARGETS[target].flags, "-O3", "-ffp-contract=off", "-c", ir];
  const builds = [ordo("build", "-O3", "-c", ir), [...clang, ...POLLY], clang].map((command, i) =>
    measure([...command, "-o", objects[i]]),
  );
  const executables = objects.map((object) => program.link(object, target));
  program.requireSameOutput(executables[0], executables[2]);
  const [ours, polly, plain] = race(executables, rounds).map(({ seconds }) => seconds);
  return [ours / polly, ours / plain, builds[0].seconds / builds[1].seconds];
}

function measurePeak(target: string): void {
  const program = new Program("support/peak.c");
  const [ours, peak] = ["ordo.o", "peak.o"].map(scratch);
  run(ordo("build", "-O3", "-c", program.emitIr(target), "-o", ours));
  run(["clang-22", "-O2", "-DPEAK", "-c", ...program.sourceArguments(target), "-o", peak]);
  const rates = [ours, peak].map((object) => Number(run(program.link(object, target))));
  row([`${target}, doubles`, "Matrix product", "Peak", "Share"], true);
  row(["", ...rates.map((rate) => `${(rate / 1e9).toFixed(1)} GFLOPS`), `${Math.round((100 * rates[0]) / rates[1])}%`]);
}

/** Prints tables of ratios for one target. */
export function measureNests(target: string, only: RegExp, rounds: number): void {
  row([`${target} -O3`, "Run time against Polly", "Against clang -O3", "Cold compile time against Polly"], true);
  const results = Program.all(target, only, "nests").map((program) => {
    const ratios = compare(program, target, rounds);
    row([program.name, ...ratios.map(times)]);
    return ratios;
  });
  row(["geometric mean", ...results[0].map((_, i) => times(geometricMean(results.map((ratios) => ratios[i]))))]);
  if (TARGETS[target].machine !== "x86_64") return;
  console.log();
  measurePeak(target);
}
