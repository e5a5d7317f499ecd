// The passes that Ordo is known for, beside LLVM: carry chains, huge blocks and merged addresses.
import { readdirSync, writeFileSync } from "node:fs";
import { asset, type Command, measure, ordo, race, row, run, scratch, sum, times } from "./processes.ts";
import { Program, TARGETS } from "./programs.ts";

const count = (number: number): string => number.toLocaleString("en-US");

const tripleOf = (target: string): string =>
  run(["clang-22", ...TARGETS[target].flags, "-print-effective-triple"]).trim();

/** Ordo's back end and LLVM's, on one file. */
function backEnds(input: string, target: string): Command[] {
  const flags = ["-O2", `-mtriple=${tripleOf(target)}`, "-relocation-model=pic", "-filetype=obj", input, "-o"];
  return [ordo("llc", ...flags, scratch("ordo.o")), ["llc-22", ...flags, scratch("llvm.o")]];
}

/** The instructions of a function in the objects that those two wrote. */
function listings(name: string): string[][] {
  return ["ordo.o", "llvm.o"].map((object) => {
    const text = run(["llvm-objdump-22", "--no-show-raw-insn", `--disassemble-symbols=${name}`, scratch(object)]);
    return [...text.matchAll(/^ +[\da-f]+:\s+(.*)/gm)].map(([, instruction]) => instruction);
  });
}

const ONLY_MOVES = /^(?:mov|push|pop|ret|nop|ld|st)/;

/** Each spelling of a sum, difference or comparison of many words, after LLVM's optimizer. */
export function measureCarries(target: string, only: RegExp): void {
  row([`${target}, instructions that compute`, "Ordo", "llc"], true);
  const names = readdirSync(asset("carries")).filter((name) => only.test(name));
  const results = names.sort().map((name) => {
    run(["opt-22", "-O2", "-S", `-mtriple=${tripleOf(target)}`, asset(`carries/${name}`), "-o", scratch("carry.ll")]);
    backEnds(scratch("carry.ll"), target).forEach(run);
    const counts = listings("kernel").map((code) => code.filter((line) => !ONLY_MOVES.test(line)).length);
    row([name, ...counts.map(count)]);
    return counts;
  });
  row(["all", ...[0, 1].map((i) => count(sum(results.map((counts) => counts[i]))))]);
}

const STEPS = 10_000;
// biome-ignore format: one line
const BLOCKS = "loads-then-store loads-then-call loads-then-stores copy shuffled update global-stores strided-stores select-loads carry-chain".split(" ");

/** One block of many steps, and then of ten times as many. */
export function measureWideBlocks(target: string, only: RegExp, rounds: number): void {
  const commandsFor = (shape: string, steps: number): Command[] => {
    writeFileSync(scratch("wide.ll"), run([process.execPath, asset("wide-block.mjs"), shape, `${steps}`]));
    return backEnds(scratch("wide.ll"), target);
  };
  row(
    [`${target}, ${count(STEPS)} steps`, "Instructions", "llc's", "Cold time against llc", "Ten times the steps"],
    true,
  );
  for (const shape of BLOCKS.filter((name) => only.test(name))) {
    const [ours, theirs] = race(commandsFor(shape, STEPS), rounds).map(({ seconds }) => seconds);
    const lengths = listings("hot").map(({ length }) => count(length));
    row([shape, ...lengths, times(ours / theirs), times(measure(commandsFor(shape, 10 * STEPS)[0]).seconds / ours)]);
  }
}

/** The instructions that a program executes in `kernel`. qemu logs each, under either name of the option. */
function executed(command: Command, target: string): number {
  const emulator = TARGETS[target].launcher === undefined ? [`qemu-${TARGETS[target].machine}`] : [];
  const logging = ["QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1", "QEMU_LOG=exec,nochain"];
  const script = '"$@" 2>&1 >/dev/null | grep -c " kernel$"';
  return Number(run(["sh", "-c", script, "sh", "env", ...logging, ...emulator, ...command]));
}

const ADDRESS_PROGRAMS = "../../plugins/instcombine-gep/bench/programs";

/** Loops that are mostly addresses. Nobody vectorizes or unrolls. */
export function measureAddresses(target: string, only: RegExp): void {
  row([`${target}, instructions executed`, "Ordo", "clang", "Ratio"], true);
  for (const program of Program.all(target, only, ADDRESS_PROGRAMS)) {
    const ir = program.emitIr(target);
    const scalar = ["loop-vectorize", "slp-vectorizer", "loop-unroll"].map((pass) => `--disable=${pass}`);
    const peer = [
      "clang-22",
      "-fno-vectorize",
      "-fno-slp-vectorize",
      "-fno-unroll-loops",
      ...program.sourceArguments(target),
    ];
    const executables = [ordo("build", ...scalar, ir), peer].map((compiler, i) => {
      run([...compiler, "-O2", "-c", "-o", scratch(`${i}.o`)]);
      return program.link(scratch(`${i}.o`), target);
    });
    program.requireSameOutput(executables[0], executables[1]);
    const [ours, theirs] = executables.map((command) => executed(command, target));
    row([program.name, count(ours), count(theirs), times(ours / theirs)]);
  }
}
