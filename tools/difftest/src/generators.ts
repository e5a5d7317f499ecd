// Where test programs come from, and what each must print.
import { printModule } from "@ordo/llvm-ir";
import { interpret, randomModule } from "@ordo/testkit";
import { randomLoops } from "./loops.ts";
import { ABNORMAL_END, observe, scratch, tool } from "./processes.ts";
import { TARGETS } from "./targets.ts";

/** A program in IR, and its right output. */
export interface Subject {
  readonly ir: string;
  readonly expected: string;
}

/** Makes the subject of a seed; `undefined` if that program does not end soon. */
export type Generator = (seed: number, target: string) => Subject | undefined;

function frontEnd(source: string, target: string, ...flags: string[]): string {
  const unoptimized = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"];
  return tool("clang-22", [...TARGETS[target].flags, ...flags, "-w", ...unoptimized, "-xc", "-", "-o", "-"], source);
}

function outputUnderLlvm(ir: string, target: string): string {
  const { flags, linkFlags = [] } = TARGETS[target];
  tool("clang-22", [...flags, ...linkFlags, "-w", "-O0", "-xir", "-", "-o", scratch("reference")], ir);
  return observe(scratch("reference"), TARGETS[target], 1);
}

let lastCsmith = { seed: -1, source: "", ends: true };

const csmith: Generator = (seed, target) => {
  if (lastCsmith.seed !== seed) lastCsmith = { seed, source: tool("csmith", ["--seed", `${seed}`]), ends: true };
  if (!lastCsmith.ends) return undefined;
  const ir = frontEnd(lastCsmith.source, target, "-I/usr/include/csmith");
  const expected = outputUnderLlvm(ir, target);
  lastCsmith.ends = !expected.includes(ABNORMAL_END);
  return lastCsmith.ends ? { ir, expected } : undefined;
};

const loops: Generator = (seed, target) => {
  const ir = frontEnd(randomLoops(seed), target, "-ffp-contract=off");
  const expected = outputUnderLlvm(ir, target);
  return expected.includes(ABNORMAL_END) ? undefined : { ir, expected };
};

const random: Generator = (seed) => {
  const module = randomModule(seed, { blocks: 16, hasUnusualTypes: seed % 2 === 0 });
  return { ir: printModule(module), expected: interpret(module).output };
};

const randomUnderLlvm: Generator = (seed, target) => {
  const subject = random(seed, target)!;
  if (outputUnderLlvm(subject.ir, target) !== subject.expected)
    throw new Error(`LLVM and the interpreter disagree on seed ${seed}`);
  return subject;
};

/** The generators, by the name that the command takes. */
export const GENERATORS: Readonly<Record<string, Generator>> = {
  csmith,
  loops,
  random,
  "random-llvm": randomUnderLlvm,
};
