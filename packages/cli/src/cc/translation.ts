// A step of clang's that would reach LLVM, split into clang's part, which ends at IR, and Ordo's.
import { CompileError, type OptimizationLevel } from "@ordo/core";
import type { Options } from "@ordo/driver";
import { pattern } from "../flags.ts";
import { type Step, wordAfter } from "./clang.ts";
import { treatmentOf } from "./option-table.ts";

/** What Ordo makes of one source. */
export interface Translation {
  readonly input: string;
  /** As `-x` spells it. */
  readonly language: string;
  readonly output: string;
  readonly product: "ir" | "assembly" | "object";
  /** These are the same for every source of a command. */
  readonly options: Options;
  /** IR that clang did not write has not been told of the processor. */
  readonly processor: Options;
  /** The step that writes the IR to a file, before any of LLVM's passes. */
  frontEnd(file: string): Step;
}

const PRODUCTS: Readonly<Record<string, Translation["product"] | "bitcode">> = {
  "-emit-obj": "object",
  "-S": "assembly",
  "-emit-llvm": "ir",
  "-emit-llvm-bc": "bitcode",
};

/** The other things that the compiler proper can be asked to do. `-Xclang` may name one after the driver's. */
const OTHER_ACTION = /^-(E|Eonly|fsyntax-only|analyze|ast-(dump(-all)?(=.*)?|print|list)|dump-(raw-)?tokens|plugin)$/;

/** Options whose value is the next word, even if that begins with a dash. */
const TAKES_ANY_WORD =
  /^-(target-feature|o|M[TQ]|main-file-name|dependency-file|dwarf-debug-flags|record-command-line|[DIU])$/;

const LEVELS: Readonly<Record<string, OptimizationLevel>> = { "": 1, 0: 0, 1: 1, 2: 2, g: 1, s: 2, z: 2 };

interface Option {
  readonly name: string;
  readonly value: string | undefined;
}

/** The options of a step of the compiler proper, which ends in its input. Those after `-mllvm` count among them. */
function optionsOf(step: Step): Option[] {
  const options: Option[] = [];
  const words = step.slice(2, -1).filter((word) => word !== "-mllvm");
  for (let i = 0; i < words.length; i++) {
    const equals = words[i].indexOf("=");
    const name = equals < 0 ? words[i] : words[i].slice(0, equals);
    const isFollowed =
      TAKES_ANY_WORD.test(words[i]) || words[i].startsWith("-plugin-arg-") || !words[i + 1]?.startsWith("-");
    if (!name.startsWith("-")) continue;
    options.push({ name, value: equals >= 0 ? words[i].slice(equals + 1) : isFollowed ? words[++i] : undefined });
  }
  return options;
}

function requireTreatment({ name, value }: Option): void {
  for (const one of name === "-fsanitize" ? value!.split(",") : [value]) {
    const treatment = treatmentOf(name, one);
    if (treatment !== undefined && treatment !== "refused") continue;
    const reason =
      treatment === undefined
        ? "Ordo does not know whether clang or LLVM acts on it"
        : "LLVM acts on it outside the IR, and Ordo has no counterpart";
    throw new CompileError(`clang's ${one === undefined ? name : `${name}=${one}`} is not supported`, {
      notes: [reason],
    });
  }
}

function honour(options: readonly Option[]): Options {
  const find = (name: string): Option | undefined => options.findLast((option) => option.name === name);
  const level = options.findLast(({ name }) => name.startsWith("-O"))?.name.slice(2) ?? "0";
  const [remarks, missedRemarks] = ["-Rpass", "-Rpass-missed"].map((name) => find(name)?.value);
  return {
    level: LEVELS[level] ?? 3,
    triple: find("-triple")?.value,
    relocationModel: find("-mrelocation-model")?.value === "static" ? "static" : "pic",
    functionSections: find("-ffunction-sections") !== undefined,
    dataSections: find("-fdata-sections") !== undefined,
    ...((find("-disable-llvm-passes") || find("-disable-llvm-optzns")) && { passes: "" }),
    ...(find("-llvm-verify-each") && { verifyEach: true }),
    ...(find("-ftime-report") && { timings: new Map() }),
    ...(remarks && { remarks: pattern(remarks) }),
    ...(missedRemarks && { missedRemarks: pattern(missedRemarks) }),
  };
}

/** Clang names one of these when nobody has asked for any, and a target need not know processors at all. */
const UNASKED_PROCESSORS: readonly (string | undefined)[] = ["x86-64", "generic"];

function processorOf(options: readonly Option[]): Options {
  const valuesOf = (wanted: string) => options.filter(({ name }) => name === wanted).map(({ value }) => value);
  const cpu = valuesOf("-target-cpu").at(-1);
  return { cpu: UNASKED_PROCESSORS.includes(cpu) ? undefined : cpu, features: valuesOf("-target-feature").join() };
}

/** Ordo's part in a step, if it has one. Whatever it cannot honour there is refused. */
export function translationOf(step: Step): Translation | undefined {
  if (step[1] !== "-cc1") return undefined;
  const options = optionsOf(step);
  const action = options.findLast(({ name }) => name in PRODUCTS || OTHER_ACTION.test(name))?.name ?? "";
  const product = PRODUCTS[action];
  // `-save-temps` keeps the front end's own bitcode.
  if (product === undefined || (product === "bitcode" && step.includes("-disable-llvm-passes"))) return undefined;
  if (product === "bitcode") {
    throw new CompileError("Ordo writes no bitcode", { notes: ["-S -emit-llvm writes IR as text"] });
  }
  // The syntax that `-masm=intel` chooses for assembly text is nothing to an object.
  const isSyntax = ({ name }: Option): boolean => name === "-x86-asm-syntax" || name === "--output-asm-variant";
  for (const option of options) if (product === "assembly" || !isSyntax(option)) requireTreatment(option);
  const outputAt = step.lastIndexOf("-o") + 1;
  return {
    input: step.at(-1)!,
    language: wordAfter(step, "-x")!,
    output: step[outputAt],
    product,
    options: honour(options),
    processor: wordAfter(step, "-x") === "ir" ? processorOf(options) : {},
    frontEnd: (file) => [
      ...step.with(outputAt, file).map((word) => (word in PRODUCTS ? "-emit-llvm" : word)),
      "-disable-llvm-passes",
    ],
  };
}
