// Small functions in which any block may lead to any other, over so few values that tests often repeat or decide one
// another. Some edges are never taken, so that cycles lose entries and gain headers while the passes run.
import { optimize } from "@ordo/driver";
import { parseModule } from "@ordo/llvm-ir";
import { Choices, interpret, OutOfSteps, runDifference, UndefinedBehaviour } from "@ordo/testkit";
import { expect, test } from "vitest";
import { TARGETS, toolchain } from "./native.ts";

const FIRST = Number(process.env.ORDO_FIRST_SEED ?? 1);
const SEEDS = Number(process.env.ORDO_SEEDS ?? 300);
const PIPELINES = ["sroa,simplifycfg", "sroa,instcombine,simplifycfg,gvn", "default<O2>", "default<O3>"];
const PREDICATES = ["eq", "ne", "eq", "ne", "slt", "sgt", "ult", "uge"];
const OPERATIONS = ["add", "add", "add nsw", "sub", "and", "or", "xor", "mul"];
const INPUTS = [0, 1, 2, 5].flatMap((x) => [0, 1, 3].map((y) => [x, y]));
const MOST_STEPS = 1500;

function tangle(seed) {
  const random = new Choices(seed);
  const below = (limit) => random.below(limit);
  const count = 3 + below(7);
  const lines = [
    "%v0 = alloca i32",
    "%v1 = alloca i32",
    "store i32 %x, ptr %v0",
    "store i32 0, ptr %v1",
    "br label %b0",
  ];
  const define = (text) => `%t${lines.push(`%t${lines.length + 1} = ${text}`)}`;
  const cell = () => (below(5) ? below(2) : define(`and i32 ${operand()}, 3`));
  const place = () => (below(2) ? `%v${below(2)}` : define(`getelementptr inbounds i32, ptr @cells, i32 ${cell()}`));
  const operand = () => (below(2) ? define(`load i32, ptr ${place()}`) : random.pick(["%x", "%y", 0, 1, 2, -1]));
  const condition = () => define(`icmp ${random.pick(PREDICATES)} i32 ${operand()}, ${operand()}`);
  const expression = () =>
    random.pick([
      operand,
      () => define(`${random.pick(OPERATIONS)} i32 ${operand()}, ${operand()}`),
      () => define(`add i32 ${define(`load i32, ptr %v${below(2)}`)}, 1`),
      () => define(`select i1 ${condition()}, i32 ${operand()}, i32 ${operand()}`),
    ])();
  for (let block = 0; block < count; block++) {
    const target = () => `label %b${below(3) ? below(count + 1) : block + 1}`;
    lines.push(`b${block}:`);
    for (let left = below(3); left > 0; left--) {
      const value = expression();
      lines.push(below(12) ? `store i32 ${value}, ptr ${place()}` : `call i32 @putchar(i32 ${value})`);
    }
    const form = below(10);
    if (form < 2) lines.push(`br ${target()}`);
    else if (form < 4) lines.push(`br i1 ${form === 2}, ${target()}, ${target()}`);
    else if (form < 9) lines.push(`br i1 ${condition()}, ${target()}, ${target()}`);
    else
      lines.push(`switch i32 ${operand()}, ${target()} [ i32 0, ${target()} i32 1, ${target()} i32 3, ${target()} ]`);
  }
  lines.push(`b${count}:`);
  lines.push(`ret i32 ${expression()}`);
  return `@cells = global [4 x i32] [i32 2, i32 0, i32 1, i32 3]
declare i32 @putchar(i32)
define i32 @main(i32 %x, i32 %y) {\n${lines.join("\n")}\n}`;
}

/** How a run ends, if it does and is defined. */
function attempt(module, args) {
  try {
    return interpret(module, { args, maxSteps: MOST_STEPS });
  } catch (error) {
    if (error instanceof OutOfSteps || error instanceof UndefinedBehaviour) return undefined;
    throw error;
  }
}

test("tangled cycles keep their meaning", { timeout: 1000 * SEEDS }, async () => {
  let compared = 0;
  for (let seed = FIRST; seed < FIRST + SEEDS; seed++) {
    const text = tangle(seed);
    const module = parseModule(text);
    const runs = INPUTS.map((args) => ({ args, before: attempt(module, args) })).filter(({ before }) => before);
    for (const passes of runs.length > 0 ? PIPELINES : []) {
      try {
        const after = await optimize(text, { ...toolchain, triple: TARGETS[0].triple, passes, verifyEach: true });
        for (const { args, before } of runs)
          expect(
            runDifference(before, interpret(after, { args, maxSteps: 10 * MOST_STEPS })),
            `${args}`,
          ).toBeUndefined();
      } catch (cause) {
        throw new Error(`seed ${seed} goes wrong under ${passes}: ${cause.message}\n${text}`, { cause });
      }
    }
    compared += runs.length;
  }
  expect(compared).toBeGreaterThan(SEEDS);
});
