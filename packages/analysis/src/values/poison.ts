// Where poison and undef can come from, and where they go.
import { Flag, type Instruction, isIntegerIntrinsic, type Value } from "@ordo/core";
import { hasAnnotation } from "./annotations.ts";
import { smallInteger } from "./patterns.ts";

const MAX_POISON_DEPTH = 5;

function isInRange(index: Value, limit: number): boolean {
  const small = smallInteger(index);
  return small >= 0 && small < limit;
}

/** Whether an instruction can give poison or undef although none of its operands is. */
function canCreatePoison(instruction: Instruction): boolean {
  if ((instruction.flags & Flag.PoisonGenerating) !== 0) return true;
  switch (instruction.kind) {
    case "shl":
    case "lshr":
    case "ashr":
      return !isInRange(instruction.rhs, instruction.type.scalar.bits);
    case "fptosi":
    case "fptoui":
      return true;
    case "extractelement":
    case "insertelement": {
      const { type } = instruction.vector;
      return type.kind !== "vector" || !isInRange(instruction.index, type.length);
    }
    case "shufflevector":
      return instruction.mask.includes(-1);
    case "phi":
      return instruction.operandCount === 0;
    case "call": {
      const name = instruction.intrinsic;
      if (instruction.attributes.result.size > 0 || instruction.attachments.length > 0) return true;
      if (name === "abs" || name === "ctlz" || name === "cttz") return smallInteger(instruction.operand(1)) !== 0;
      return !(name.endsWith(".with.overflow") || (isIntegerIntrinsic(name) && !name.endsWith("shl.sat")));
    }
    default:
      return !instruction.isPure;
  }
}

function isClean(value: Value, allowsUndef: boolean, depth: number): boolean {
  if (value.isConstant()) {
    if (value.kind === "aggregate") return value.elements.every((element) => isClean(element, allowsUndef, depth));
    if (value.kind === "expression") return value.flags === 0 || value.operands[0].isGlobal();
    return value.kind !== "poison" && (allowsUndef || value.kind !== "undef");
  }
  if (value.kind === "freeze" || value.kind === "alloca" || hasAnnotation(value, "noundef")) return true;
  if (value.kind === "argument" || depth >= MAX_POISON_DEPTH || value.operandCount > 4 || canCreatePoison(value))
    return false;
  for (let i = 0; i < value.operandCount; i++) {
    if (!isClean(value.operand(i), allowsUndef, depth + (value.kind === "phi" ? 2 : 1))) return false;
  }
  return true;
}

/** Whether a value is known not to be poison, in any part. It may be undef. */
export function isNeverPoison(value: Value): boolean {
  return isClean(value, true, 0);
}

/** Whether a value is known to be neither poison nor undef, so that all its uses see the same bits. */
export function isWellDefined(value: Value): boolean {
  return isClean(value, false, 0);
}

function poisonReaches(source: Value, target: Value, depth: number): boolean {
  if (source === target) return true;
  if (depth >= 3 || !target.isInstruction() || target.type.kind === "vector") return false;
  if (target.kind === "select") return poisonReaches(source, target.condition, depth + 1);
  if (target.isCast()) return poisonReaches(source, target.source, depth + 1);
  if (!target.isBinary() && target.kind !== "icmp" && target.kind !== "fcmp") return false;
  return poisonReaches(source, target.lhs, depth + 1) || poisonReaches(source, target.rhs, depth + 1);
}

/** Whether `target` is poison whenever `source` is. */
export function poisonImplies(source: Value, target: Value, depth = 0): boolean {
  if (poisonReaches(source, target, 0) || isClean(source, true, depth + 2)) return true;
  if (depth >= 3 || !source.isInstruction() || !source.isPure || canCreatePoison(source)) return false;
  for (let i = 0; i < source.operandCount; i++) if (!poisonImplies(source.operand(i), target, depth + 1)) return false;
  return true;
}
