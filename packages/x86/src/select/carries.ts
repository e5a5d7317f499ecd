// Arithmetic that leaves a second result in the flags. That result reaches a register only if something needs it there.
import type { DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { emitBinary, emitProduct, emitWideProduct, sourceAt } from "./arithmetic.ts";
import { type Code, isImmediate } from "./code.ts";
import { conditionLeftBy, saveCondition, setFlags } from "./comparisons.ts";

/** Saves the second result of `node` from the flags, if a register must hold it. */
export function saveFlagResult(code: Code, node: DagNode): void {
  if (!code.needs(node, 1)) return;
  const flag = node.result(1)!;
  saveCondition(code, conditionLeftBy(flag), code.define(flag));
}

function emitComparison(code: Code, node: DagNode): void {
  const width = node.operand0.type.bits;
  const lhs = code.use(node.operand0);
  const rhs = node.operand1;
  if (isImmediate(rhs)) code.emit("cmp", "ri", width, [lhs], null, rhs.small);
  else {
    const source = sourceAt(code, rhs, width);
    if (typeof source === "number") code.emit("cmp", "rr", width, [lhs, source]);
    else code.emit("cmp", "rm", width, [lhs], source);
  }
}

/** Selects `addcarry`, `subborrow` and `sborrow`. */
export function selectCarryStep(code: Code, node: DagNode): void {
  const { kind } = node;
  const { type } = node.operand0;
  const carry = node.operand2;
  const isAddition = kind === "addcarry";
  const isValueNeeded = kind !== "sborrow" && code.needs(node, 0);
  const target = isValueNeeded ? code.define(node) : code.fresh(type.bits);
  if (carry.small !== 0) {
    if (carry.kind === "int") code.emit("stc", "", 0, []);
    else setFlags(code, carry, Condition.Below);
    emitBinary(code, isAddition ? "adc" : "sbb", type.bits, node, target);
  } else if (isAddition) emitBinary(code, "add", type.bits, node, target);
  else if (!isValueNeeded) emitComparison(code, node);
  else if (node.operand0.small === 0) code.inPlace("neg", type.bits, code.use(node.operand1), target);
  else emitBinary(code, "sub", type.bits, node, target);

  if (kind !== "sborrow") saveFlagResult(code, node);
  else if (code.needs(node, 0)) saveCondition(code, Condition.Less, code.define(node));
}

/** Selects `saddoverflow`, `ssuboverflow`, `smuloverflow` and `umuloverflow`. */
export function selectOverflow(code: Code, node: DagNode): void {
  const { kind } = node;
  const width = node.type.bits;
  const target = code.defineResult(node, 0);
  if (kind === "umuloverflow") emitWideProduct(code, "mul", node, target, code.fresh(width));
  else if (kind === "smuloverflow") emitProduct(code, width, node, target);
  else emitBinary(code, kind === "saddoverflow" ? "add" : "sub", width, node, target);
  saveFlagResult(code, node);
}
