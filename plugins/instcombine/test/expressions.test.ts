// The combines that are code have no proofs, so they face random expressions over small integers instead: dense in
// flags, masks and compares, and run on inputs at which poison and overflow are common.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 1500);

const NUMBERS = [0, 1, -1, 2, 3, 4, 7, 8, 15, 16, 32, 33, 64, 127, -128, -2, -16, 100];
const WRAPPING = ["add", "sub", "mul", "shl"].flatMap((name) => [name, name, `${name} nsw`, `${name} nuw`]);
const ARITHMETIC = [
  ...WRAPPING,
  "and",
  "and",
  "and",
  "or",
  "or",
  "or disjoint",
  "xor",
  "xor",
  "lshr",
  "ashr",
  "lshr exact",
];
const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

function randomSource(seed: number) {
  let state = seed;
  return <T>(choices: readonly T[]) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[(Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 8) % choices.length];
  };
}

function randomFunction(pick: ReturnType<typeof randomSource>) {
  const lines: string[] = [];
  const made: Record<string, string[]> = { i1: ["%c"], i8: ["%x", "%y"], i16: ["%z"] };
  const emit = (type: string, text: string) => {
    const name = `%v${lines.length}`;
    lines.push(`  ${name} = ${text}`);
    made[type].push(name);
    return name;
  };
  function expression(type: string, depth: number): string {
    if (depth <= 0 || pick([0, 1, 2, 3, 4, 5]) === 0) return pick(made[type]);
    const part = (of: string) => expression(of, depth - pick([1, 1, 2]));
    const partOrNumber = (of: string) =>
      pick([0, 1, 2]) === 0 ? part(of) : of === "i1" ? pick(["true", "false"]) : `${pick(NUMBERS)}`;
    const form = pick(["binary", "binary", "binary", "binary", "cast", "select", "other"]);
    if (form === "select")
      return emit(
        type,
        `select i1 ${part("i1")}, ${type} ${pick([part, partOrNumber])(type)}, ${type} ${partOrNumber(type)}`,
      );
    if (type === "i1") {
      if (form !== "binary") return emit(type, `${pick(["and", "or", "xor"])} i1 ${part(type)}, ${part(type)}`);
      const compared = pick(["i8", "i8", "i16"]);
      return emit(type, `icmp ${pick(PREDICATES)} ${compared} ${part(compared)}, ${partOrNumber(compared)}`);
    }
    if (form === "cast") {
      const from = pick(["i1", type === "i8" ? "i16" : "i8", type === "i8" ? "i16" : "i8"]);
      const cast = pick(from === "i16" ? ["trunc", "trunc", "trunc nuw", "trunc nsw"] : ["zext", "sext"]);
      return emit(type, `${cast} ${from} ${part(from)} to ${type}`);
    }
    if (form === "other")
      return emit(type, `${pick(["udiv", "urem", "sdiv", "srem"])} ${type} ${part(type)}, ${pick([2, 3, 4, 10, -3])}`);
    const operation = pick(ARITHMETIC);
    const isShift = /sh/.test(operation) && pick([0, 1, 2, 3]) > 0;
    return emit(type, `${operation} ${type} ${part(type)}, ${isShift ? pick([1, 2, 3, 4, 7]) : partOrNumber(type)}`);
  }
  const type = pick(["i1", "i8", "i16"]);
  const result = expression(type, 5);
  return `define ${type} @f(i8 %x, i8 %y, i16 %z, i1 %c) {\n${lines.join("\n")}\n  ret ${type} ${result}\n}`;
}

test("random expressions are refined, and rewriting ends", async () => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const pick = randomSource(seed);
    const text = randomFunction(pick);
    const before = parseModule(text);
    const after = await optimize(parseModule(text), { plugins, passes: "instcombine", verifyEach: true, statistics });
    expect(statistics.get("instcombine.unfinished"), text).toBeUndefined();
    for (let trial = 0; trial < 16; trial++) {
      const number = () => pick(NUMBERS) + pick([0, 0, 1, -1, 37]);
      const options = { entry: "f", args: [number(), number(), number() * pick([1, 256, 129]), trial] };
      const difference = runDifference(interpret(before, options), interpret(after, options));
      if (difference !== undefined) expect.fail(`${text}\non ${options.args}, ${difference}`);
    }
  }
  expect(statistics.get("instcombine.rewrites")).toBeGreaterThan(SEEDS);
}, 600_000);
