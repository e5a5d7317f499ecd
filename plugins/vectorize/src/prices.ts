// The target's costs, refined by what is known of the operands.
import type { Instruction, TargetCosts, Type } from "@ordo/core";
import { operationOf } from "./lanes.ts";

/** How the lanes of an operation's last operand are related, which decides the cost of shifting or dividing by it. */
export type Uniformity = "constant" | "uniform" | "varying";

const DIVISIONS: ReadonlySet<string> = new Set(["udiv", "sdiv", "urem", "srem"]);
const SHIFTS: ReadonlySet<string> = new Set(["shl", "lshr", "ashr", "fshl", "fshr"]);
/** The shifts and adds round the multiplication that stands for a division by a constant. */
const DIVISION_FIXUP = 3;

/** Whether an operation's last operand is a count of bits. */
export function isShift(name: string): boolean {
  return SHIFTS.has(name);
}

/** What an operation costs on scalars or vectors. The target's own figure knows nothing of the operands. */
export function operationCost(
  costs: TargetCosts,
  name: string,
  type: Type,
  operandType: Type,
  last: Uniformity,
): number {
  const plain = costs.operationCost(name, type, operandType);
  if (DIVISIONS.has(name) && last === "constant" && type.scalar.bits <= 32) {
    const products = (type.kind === "vector" ? 2 : 1) + (name.endsWith("rem") ? 1 : 0);
    return products * costs.operationCost("mul", type) + DIVISION_FIXUP * costs.operationCost("add", type);
  }
  if (!isShift(name) || type.kind !== "vector") return plain;
  if (last === "constant" || (last === "uniform" && !name.startsWith("f"))) return plain;
  return (
    type.length * (1 + 2 * costs.operationCost("extractelement", type) + costs.operationCost("insertelement", type))
  );
}

/** What a scalar instruction costs. A load extends its result for nothing. */
export function scalarCost(instruction: Instruction, costs: TargetCosts): number {
  if (instruction.kind === "phi") return costs.operationCost("select", instruction.type);
  if ((instruction.kind === "zext" || instruction.kind === "sext") && instruction.source.kind === "load") return 0;
  const { name } = operationOf(instruction);
  const last = instruction.isBinary() && instruction.rhs.isConstant() ? "constant" : "varying";
  const operandType =
    instruction.kind === "load" || instruction.kind === "select" ? instruction.type : instruction.operand(0).type;
  return operationCost(costs, name, instruction.type, operandType, last);
}

/** A permutation of whole words is one instruction, and one of smaller lanes takes several. */
export function permutationCost(costs: TargetCosts, type: Type): number {
  return costs.operationCost("shufflevector", type) * Math.max(1, 64 / (type.scalar.bits || 64) - 1);
}
