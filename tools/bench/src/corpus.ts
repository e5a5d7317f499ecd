// The corpus beside LLVM: at -O2 against clang on the same IR, and at -O0 against llc.
import { readFileSync } from "node:fs";
import { type Command, geometricMean, ordo, race, row, run, scratch, sum, times } from "./processes.ts";
import { Program } from "./programs.ts";

type Pair = readonly number[];

interface Result {
  readonly compileSeconds: Pair;
  readonly runSeconds: Pair;
  readonly codeBytes: Pair;
  readonly megabytes: Pair;
}

const ratio = ([ours, theirs]: Pair): number => ours / theirs;
const codeBytes = (object: string): number =>
  sum(
    [...run(["llvm-size-22", "-A", object]).matchAll(/^(?:\.text\S*|CODE)\s+(\d+)/gm)].map(([, bytes]) =>
      Number(bytes),
    ),
  );

function compilers(ir: string, level: number, [ours, theirs]: readonly string[]): Command[] {
  if (level === 2) {
    const triple = /^target triple = "(.*)"/m.exec(readFileSync(ir, "latin1"))![1];
    return [
      ordo("build", "-O2", "-c", ir, "-o", ours),
      ["clang-22", `--target=${triple}`, "-O2", "-ffp-contract=off", "-c", ir, "-o", theirs],
    ];
  }
  // libstdc++ does not link unless `alwaysinline` is honoured, which neither back end does by itself.
  run(["opt-22", "-S", "-passes=always-inline", ir, "-o", scratch("inlined.ll")]);
  const flags = ["-O0", "-filetype=obj", "-relocation-model=pic", scratch("inlined.ll"), "-o"];
  return [ordo("llc", ...flags, ours), ["llc-22", ...flags, theirs]];
}

function compare(program: Program, target: string, level: number, rounds: number): Result {
  const objects = [scratch("ordo.o"), scratch("llvm.o")];
  const builds = race(compilers(program.emitIr(target), level, objects), rounds);
  const executables = objects.map((object) => program.link(object, target));
  program.requireSameOutput(executables[0], executables[1]);
  return {
    compileSeconds: builds.map(({ seconds }) => seconds),
    megabytes: builds.map(({ megabytes }) => megabytes),
    runSeconds: race(executables, rounds).map(({ seconds }) => seconds),
    codeBytes: objects.map(codeBytes),
  };
}

/** Prints a table of ratios to LLVM for one target, at level 0 or 2. */
export function measureCorpus(target: string, level: number, only: RegExp, rounds: number): void {
  row([`${target} -O${level}`, "Cold compile time", "Run time", "Code size", "Peak memory"], true);
  const results = Program.all(target, only).map((program) => {
    const result = compare(program, target, level, rounds);
    const { compileSeconds, runSeconds, codeBytes, megabytes } = result;
    row([program.name, ...[compileSeconds, runSeconds, codeBytes, megabytes].map((pair) => times(ratio(pair)))]);
    return result;
  });
  const columns = (["compileSeconds", "runSeconds", "codeBytes", "megabytes"] as const).map((key) =>
    results.map((result) => ratio(result[key])),
  );
  row(["geometric mean", ...columns.map((ratios) => times(geometricMean(ratios)))]);
  row(["worst", ...columns.map((ratios) => times(Math.max(...ratios)))]);
}
