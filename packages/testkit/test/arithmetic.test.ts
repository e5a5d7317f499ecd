// The constant folder and the interpreter share their arithmetic, so neither can find the other's mistakes. Z3 has the
// prover's formulas, which share nothing with it.
import {
  Builder,
  constants,
  Flag,
  foldInstruction,
  intPredicates,
  isBinaryOpcode,
  isCastOpcode,
  Module,
  types,
} from "@ordo/core";
import { Choices, interpret, UndefinedBehaviour } from "@ordo/testkit";
import { expect, test } from "vitest";
import { ALWAYS, all, any, bit, compares, faults, number, POISON, VALUES } from "../src/prover/semantics.ts";
import { Solver } from "../src/prover/solver.ts";

const WIDTHS = [1, 2, 3, 8, 16, 31, 32, 33, 53, 54, 64, 65, 128];
const SAMPLES = 8;
const BINARY = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split(" ");
const INTRINSICS = {
  umin: 2,
  umax: 2,
  smin: 2,
  smax: 2,
  uaddsat: 2,
  usubsat: 2,
  saddsat: 2,
  ssubsat: 2,
  abs: 1,
  ctpop: 1,
  ctlz: 1,
  cttz: 1,
  bswap: 1,
  bitreverse: 1,
  fshl: 3,
  fshr: 3,
};
const FLAGS = Flag.NoUnsignedWrap | Flag.NoSignedWrap | Flag.Exact | Flag.Disjoint | Flag.NonNegative | Flag.SameSign;

function build(builder, name, [a, b, c], flags, type) {
  if (isBinaryOpcode(name)) return builder.binary(name, a, b, flags);
  if (isCastOpcode(name)) return builder.cast(name, a, type, flags);
  if (name in intPredicates) return builder.icmp(name, a, b, flags);
  const operands = /^(abs|ct[lt]z)$/.test(name) ? [a, constants.false] : [a, b, c].slice(0, INTRINSICS[name]);
  return builder.intrinsic(name.replace(/sat$/, ".sat"), operands);
}

/** A formula that is true if the interpreter and the folder are both right about one operation on these numbers. */
function claim(name, bits, numbers, wantedFlags) {
  const resultBits =
    name in intPredicates
      ? 1
      : name === "trunc"
        ? bits - (bits >> 1) - (bits & 1)
        : isCastOpcode(name)
          ? bits + 31
          : bits;
  const [type, resultType] = [types.int(bits), types.int(resultBits)];
  const hazards = POISON[name in intPredicates ? "icmp" : name] ?? [];
  const flags = hazards.reduce((mask, [flag]) => mask | flag, 0) & wantedFlags & FLAGS;
  const fn = new Module().addFunction("f", types.function(resultType, [type, type, type]));
  const builder = new Builder(fn.addBlock());
  const instruction = build(builder, name, fn.arguments, flags, resultType);
  builder.ret(instruction);

  const [a, b, c] = numbers.map((value) => number(bits, value));
  const value = name in intPredicates ? bit(compares(name, a, b)) : VALUES[name](bits, a, b, c, resultBits);
  const active = hazards.filter(([flag]) => flag === ALWAYS || (flag & flags) !== 0);
  const isPoison = any(...active.map(([, when]) => when(bits, a, b, c, resultBits)));
  const isFault = faults(name, bits, { value: a, poison: "false" }, { value: b, poison: "false" });

  const operands = instruction.operands.map((operand) =>
    operand.kind === "argument" ? constants.int(type, numbers[operand.index]) : operand,
  );
  const folded = foldInstruction(instruction, operands, fn.module.dataLayout);
  // The folder may give any value in place of poison, but the interpreter must know which is which.
  const isFoldedRight = any(
    isFault,
    isPoison,
    folded?.kind === "int" ? `(= ${value} ${number(resultBits, folded.value)})` : "false",
  );
  try {
    const { result } = interpret(fn.module, { entry: "f", args: numbers });
    const isRunRight =
      typeof result === "bigint" ? all(`(not ${isPoison})`, `(= ${value} ${number(resultBits, result)})`) : isPoison;
    return all(isFoldedRight, `(not ${isFault})`, isRunRight);
  } catch (error) {
    if (error instanceof UndefinedBehaviour) return isFault;
    throw error;
  }
}

const NAMES = [...BINARY, "zext", "sext", "trunc", ...Object.keys(intPredicates), ...Object.keys(INTRINSICS)];

test.each(NAMES)("%s gives what Z3 does", (name) => {
  const choices = new Choices(NAMES.indexOf(name) + 1);
  const widths = WIDTHS.filter((bits) => (name === "bswap" ? bits % 16 === 0 : name !== "trunc" || bits > 1));
  const cases = widths.flatMap((bits) => {
    const edges = [0, 1, -1, bits - 1, bits, 1n << BigInt(bits - 1), (1n << BigInt(bits - 1)) - 1n];
    const pick = () => BigInt.asUintN(bits, choices.oneIn(2) ? BigInt(choices.pick(edges)) : choices.integer(bits));
    const overflowingDivision = [1n << BigInt(bits - 1), BigInt.asUintN(bits, -1n), 0n];
    return [overflowingDivision, ...Array.from({ length: SAMPLES }, () => [pick(), pick(), pick()])].map((numbers) => {
      const flags = choices.oneIn(2) ? 0 : choices.below(64);
      return { text: `i${bits} ${numbers.join(", ")}, flags ${flags}`, formula: claim(name, bits, numbers, flags) };
    });
  });
  return Solver.with(10_000_000, async (solver) => {
    const holds = async (...formulas) => (await solver.check(`(assert (not ${all(...formulas)}))`, "bits")) === "unsat";
    if (await holds(...cases.map(({ formula }) => formula))) return;
    for (const { text, formula } of cases) expect(await holds(formula), text).toBe(true);
  });
});
