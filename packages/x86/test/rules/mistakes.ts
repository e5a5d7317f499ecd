// The type checker must find each mistake here. A line that it accepts makes the comment above it an error.
import type { Address } from "@ordo/codegen";
import type { Code } from "../../src/select/code.ts";
import { exact, type General, imm, type Vector, working } from "../../src/select/operands.ts";
import { rule } from "../../src/select/rule.ts";

export function instructions(
  code: Code,
  general: General,
  vector: Vector,
  address: Address,
  either: "paddd" | "sqrtps",
) {
  code.op("add", 32, general, imm(1));
  code.op("add", 8, address, general);
  code.sse("pshufd", address, imm(0));
  code.emit("div", "m", 64, [], address);
  // @ts-expect-error: a misspelt mnemonic
  code.op("addd", 32, general, general);
  // @ts-expect-error: a width that the row lacks
  code.op("imul", 8, general, general);
  // @ts-expect-error: two operands in memory
  code.op("add", 32, address, address);
  // @ts-expect-error: a missing operand
  code.op("add", 32, general);
  // @ts-expect-error: a missing immediate
  code.sse("pshufd", vector);
  // @ts-expect-error: an immediate where the row has none
  code.sse("paddd", vector, imm(1));
  // @ts-expect-error: a number that is neither a register nor an immediate
  code.op("shl", 32, general, 3);
  // @ts-expect-error: a register of the other class
  code.sse("paddd", vector, general);
  // @ts-expect-error: a result of the other class
  code.op("neg", 32, code.sse("pxor", vector, vector));
  // @ts-expect-error: operands that suit only one of two mnemonics
  code.sse(either, vector, vector);
  // @ts-expect-error: an instruction that reads registers which it does not name
  code.op("div", 32, general);
  // @ts-expect-error: a form that the row lacks
  code.emit("lea", "rr", 64, []);
}

export const RULES = [
  rule("add|sub:i32(x, shl:once(y, 1)) if bmi !avx", (code, { node, x, y }) => code.op(node.kind, working(x), x, y)),
  // @ts-expect-error: a kind for which there is no instruction of that name
  rule("add|lshr(x, y)", (code, { node, x, y }) => code.op(node.kind, working(x), x, y)),
  // @ts-expect-error: a width that may be one which the row lacks
  rule("mul(x, y)", (code, { x, y }) => code.op("imul", exact(x), x, y)),
  // @ts-expect-error: a variable that the pattern does not bind
  rule("abs(x)", (code, { y }) => code.use(y)),
  // @ts-expect-error: an unknown kind
  rule("subtract(x, y)", () => null),
  // @ts-expect-error: an unknown test
  rule("add(x, shl:onec(y, 1))", () => null),
  // @ts-expect-error: an unknown feature
  rule("add(x, y) if avx3", () => null),
];
