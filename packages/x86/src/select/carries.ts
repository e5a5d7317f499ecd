// Arithmetic that leaves a second result in the flags. That result reaches a register only if something needs it there.
import type { Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import type { Code } from "./code.ts";
import { conditionLeftBy, saveCondition, setFlags } from "./comparisons.ts";
import { exact, type General, working } from "./operands.ts";
import { wideProduct } from "./rows.ts";
import { type Rules, rule } from "./rule.ts";

/** Saves the `i1` that `node` gives from the flags, if a register must hold it. */
export function saveFlag(code: Code, node: DagNode): void {
  const index = node.kind === "sborrow" ? 0 : 1;
  if (!code.needs(node, index)) return;
  const flag = node.result(index)!;
  code.assign(code.define(flag), saveCondition(code, conditionLeftBy(flag)));
}

/** Defines the results of `node`, whose instruction has just computed `value`. */
function withFlag(code: Code, node: DagNode, value: Register): void {
  if (node.kind !== "sborrow" && code.needs(node, 0)) code.assign(code.define(node), value);
  saveFlag(code, node);
}

/** A link of a carry chain, other than the first. */
function link(code: Code, stem: "adc" | "sbb", x: DagNode, y: DagNode, carry: DagNode): General {
  if (carry.kind === "int") code.op("stc", 0);
  else setFlags(code, carry, Condition.Below);
  return code.op(stem, exact(x), x, y);
}

function compare(code: Code, node: DagNode, x: DagNode, y: DagNode): void {
  code.op("cmp", exact(x), x, y);
  saveFlag(code, node);
}

/** Carry chains, and arithmetic that reports overflow. */
// biome-ignore format: a rule reads best on one line
export const CARRIES: Rules = { on: ["integer"], rules: {
  "first-sum": rule("addcarry(x, y, 0)", (code, { node, x, y }) => withFlag(code, node, code.op("add", exact(x), x, y))),
  "next-sum": rule("addcarry(x, y, c)", (code, { node, x, y, c }) => withFlag(code, node, link(code, "adc", x, y, c))),
  "first-borrow": rule("subborrow:unused(x, y, 0)", (code, { node, x, y }) => compare(code, node, x, y)),
  "first-signed-borrow": rule("sborrow(x, y, 0)", (code, { node, x, y }) => compare(code, node, x, y)),
  "first-negation": rule("subborrow(0, y, 0)", (code, { node, y }) => withFlag(code, node, code.op("neg", exact(y), y))),
  "first-difference": rule("subborrow(x, y, 0)", (code, { node, x, y }) => withFlag(code, node, code.op("sub", exact(x), x, y))),
  "next-difference": rule("subborrow|sborrow(x, y, c)",
    (code, { node, x, y, c }) => withFlag(code, node, link(code, "sbb", x, y, c))),

  "checked-sum": rule("saddoverflow(x, y)", (code, { node, x, y }) => withFlag(code, node, code.op("add", exact(x), x, y))),
  "checked-difference": rule("ssuboverflow(x, y)", (code, { node, x, y }) => withFlag(code, node, code.op("sub", exact(x), x, y))),
  "checked-product": rule("smuloverflow(x, y)", (code, { node, x, y }) => withFlag(code, node, code.op("imul", working(x), x, y))),
  "checked-unsigned-product": rule("umuloverflow", (code, { node }) => {
    wideProduct(code, "mul", node, code.defineResult(node, 0), code.fresh(node.type.bits));
    saveFlag(code, node);
  }),
} };
