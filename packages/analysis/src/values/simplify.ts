// Simplifying one instruction to a constant or to a value that exists already. Nothing is made and nothing changes.
// The result refines the instruction: it may be defined where that was poison, so it replaces it but not the reverse.
// A result that is not a constant is an operand, or an operand of an operand, and so is available where they are.
import {
  type CallInstruction,
  type CastOpcode,
  type Constant,
  constantElement,
  constants,
  type DominatorTree,
  elementCount,
  Flag,
  foldCast,
  foldInstruction,
  type Instruction,
  isZero,
  type PhiInstruction,
  type Type,
  type Value,
} from "@ordo/core";
import type { ValueFacts } from "./facts.ts";
import { impliedCondition } from "./implication.ts";
import { isOne, smallInteger } from "./patterns.ts";
import { isNeverPoison, isWellDefined } from "./poison.ts";
import { simplifyBinary } from "./simplify-arithmetic.ts";
import { simplifyIntCompare } from "./simplify-compare.ts";
import { simplifyFloatCompare } from "./simplify-float-compare.ts";

/** A constant or existing value that can stand for a cast of `value` to `type`. */
export function simplifyCast(opcode: CastOpcode, value: Value, type: Type, facts: ValueFacts): Value | undefined {
  if (value.type === type) return value;
  if (value.isConstant()) return foldCast(opcode, value, type, facts.layout);
  if (!value.isCast() || value.source.type !== type) return undefined;
  const { kind, source } = value;
  switch (opcode) {
    case "trunc":
      return kind === "zext" || kind === "sext" ? source : undefined;
    case "zext":
    case "sext":
      return kind === "trunc" &&
        facts.usesFlags &&
        value.hasFlags(opcode === "zext" ? Flag.NoUnsignedWrap : Flag.NoSignedWrap)
        ? source
        : undefined;
    case "bitcast":
      return kind === "bitcast" ? source : undefined;
    case "fptrunc":
      return kind === "fpext" ? source : undefined;
    // The other way round, `inttoptr (ptrtoint p)`, may reach objects that `p` may not.
    case "ptrtoint":
      return kind === "inttoptr" && type.scalar.bits <= facts.widthOf(value) ? source : undefined;
    default:
      return undefined;
  }
}

/** A constant or existing value that can stand for `select condition, a, b`. */
export function simplifySelect(condition: Value, a: Value, b: Value, facts: ValueFacts): Value | undefined {
  if (a === b || isOne(condition) || b.kind === "poison") return a;
  if (isZero(condition) || a.kind === "poison" || condition.kind === "undef" || condition.kind === "poison") return b;
  if (a.kind === "undef" && isNeverPoison(b)) return b;
  if (b.kind === "undef" && isNeverPoison(a)) return a;
  if (a.type === condition.type) {
    if ((isOne(a) || a === condition) && (isZero(b) || b === condition)) return condition;
    // As a conjunction or disjunction, the first operand may decide the second.
    const isAnd = isZero(b);
    const second = isAnd || isOne(a) ? impliedCondition(condition, isAnd, isAnd ? a : b, facts.usesFlags) : undefined;
    if (second !== undefined) return second === isAnd ? condition : constants.bool(second);
  }
  if (condition.kind !== "icmp" || (condition.predicate !== "eq" && condition.predicate !== "ne")) return undefined;
  const { lhs, rhs } = condition;
  if (!((lhs === a && rhs === b) || (lhs === b && rhs === a))) return undefined;
  const [dropped, kept] = condition.predicate === "eq" ? [a, b] : [b, a];
  // Equal pointers may differ in what they can reach, but null reaches nothing.
  return a.type.scalar.kind === "int" || dropped.kind === "null" ? kept : undefined;
}

/**
 * The one value that a phi always has. An undefined entry may be taken as that value too, but only if it is
 * available at the phi, which for an instruction takes the dominator tree to know.
 */
export function simplifyPhi(phi: PhiInstruction, tree?: DominatorTree): Value | undefined {
  let common: Value | undefined;
  let undefinedEntry: Value | undefined;
  for (let i = 0; i < phi.operandCount; i++) {
    const incoming = phi.operand(i);
    if (incoming === phi || incoming === common) continue;
    if (incoming.kind === "undef") undefinedEntry = incoming;
    else if (incoming.kind === "poison") undefinedEntry ??= incoming;
    else if (common !== undefined) return undefined;
    else common = incoming;
  }
  if (common === undefined) return undefinedEntry ?? constants.poison(phi.type);
  if (undefinedEntry === undefined) return common;
  if (undefinedEntry.kind === "undef" && !isNeverPoison(common)) return undefined;
  return !common.isInstruction() || (common.block !== phi.block && tree?.isAvailableAt(common, phi))
    ? common
    : undefined;
}

const MAX_INSERTIONS_SKIPPED = 32;

function simplifyExtractValue(aggregate: Value, indices: readonly number[]): Value | undefined {
  let source = aggregate;
  for (let steps = 0; steps < MAX_INSERTIONS_SKIPPED && source.kind === "insertvalue"; steps++) {
    const written = source.indices;
    const overlaps = written.every((index, level) => level >= indices.length || index === indices[level]);
    if (overlaps) return written.length === indices.length ? source.element : undefined;
    source = source.aggregate;
  }
  return source.isConstant()
    ? indices.reduce<Constant | undefined>((part, index) => part && constantElement(part, index), source)
    : undefined;
}

/** The aggregate whose members a chain of `insertvalue`, ending with `element` at `index`, only puts together again. */
function reassembledAggregate(aggregate: Value, element: Value, indices: readonly number[]): Value | undefined {
  if (element.kind !== "extractvalue" || element.aggregate.type !== aggregate.type) return undefined;
  const whole = element.aggregate;
  const isMember = (part: Value, path: readonly number[]): boolean =>
    part.kind === "extractvalue" &&
    part.aggregate === whole &&
    path.length === 1 &&
    part.indices.length === 1 &&
    part.indices[0] === path[0];
  if (!isMember(element, indices)) return undefined;
  const written = new Set(indices);
  let rest = aggregate;
  for (
    let steps = 0;
    steps < MAX_INSERTIONS_SKIPPED && rest.kind === "insertvalue" && isMember(rest.element, rest.indices);
    steps++
  ) {
    written.add(rest.indices[0]);
    rest = rest.aggregate;
  }
  return rest === whole || rest.kind === "poison" || written.size === elementCount(whole.type) ? whole : undefined;
}

function simplifyExtractElement(vector: Value, index: Value): Value | undefined {
  let source = vector;
  let lane = smallInteger(index);
  for (let steps = 0; steps < MAX_INSERTIONS_SKIPPED && lane >= 0 && lane < elementCount(source.type); steps++) {
    if (source.kind === "aggregate") return source.elements[lane];
    if (source.kind === "insertelement" && smallInteger(source.index) >= 0) {
      if (smallInteger(source.index) === lane) return source.element;
      source = source.vector;
    } else if (source.kind === "shufflevector") {
      const picked = source.mask[lane];
      const length = elementCount(source.lhs.type);
      lane = picked % length;
      source = picked < length ? source.lhs : source.rhs;
    } else break;
  }
  return undefined;
}

function simplifyExtremum(name: string, a: Value, b: Value, facts: ValueFacts): Value | undefined {
  if (a.kind === "call" && a.intrinsic === name && (a.operand(0) === b || a.operand(1) === b)) return a;
  const predicate = name === "umin" ? "ule" : name === "umax" ? "uge" : name === "smin" ? "sle" : "sge";
  if (isOne(simplifyIntCompare(predicate, a, b, facts) ?? constants.false)) return a;
  return isOne(simplifyIntCompare(predicate, b, a, facts) ?? constants.false) ? b : undefined;
}

function simplifyIntrinsic(call: CallInstruction, a: Value, b: Value, facts: ValueFacts): Value | undefined {
  const name = call.intrinsic;
  const isRepeated = a.kind === "call" && a.intrinsic === name;
  switch (name) {
    case "umin":
    case "umax":
    case "smin":
    case "smax":
      return simplifyExtremum(name, a, b, facts);
    case "abs":
      return facts.isNonNegative(a) ? a : undefined;
    case "bswap":
    case "bitreverse":
      return isRepeated ? a.operand(0) : undefined;
    case "fabs":
    case "floor":
    case "ceil":
    case "trunc":
    case "round":
      return isRepeated ? a : undefined;
    case "uadd.sat":
    case "sadd.sat":
    case "usub.sat":
    case "ssub.sat":
      return isZero(b) ? a : undefined;
    default:
      return undefined;
  }
}

function foldIfConstant(
  instruction: Instruction,
  operands: readonly Value[] | undefined,
  facts: ValueFacts,
): Value | undefined {
  for (let i = 0; i < instruction.operandCount; i++) {
    if (!(operands === undefined ? instruction.operand(i) : operands[i]).isConstant()) return undefined;
  }
  return foldInstruction(instruction, (operands ?? instruction.operands) as readonly Constant[], facts.layout);
}

function simplifyOther(
  instruction: Instruction,
  a: Value,
  b: Value,
  operands: readonly Value[] | undefined,
  facts: ValueFacts,
): Value | undefined {
  switch (instruction.kind) {
    case "getelementptr":
      for (let i = 1; i < instruction.operandCount; i++)
        if (!isZero(operands === undefined ? instruction.operand(i) : operands[i])) return undefined;
      return a.type === instruction.type ? a : undefined;
    case "freeze":
      return facts.usesFlags && isWellDefined(a) ? a : undefined;
    case "fneg":
      return a.kind === "fneg" ? a.source : undefined;
    case "extractvalue":
      return simplifyExtractValue(a, instruction.indices);
    case "insertvalue":
      return b.kind === "poison" ? a : reassembledAggregate(a, b, instruction.indices);
    case "extractelement":
      return simplifyExtractElement(a, b);
    case "shufflevector":
      return a.type === instruction.type && instruction.mask.every((lane, index) => lane === index || lane < 0)
        ? a
        : undefined;
    case "call":
      return instruction.intrinsic === "" ? undefined : simplifyIntrinsic(instruction, a, b, facts);
    default:
      return undefined;
  }
}

/**
 * A constant or existing value that can stand for `instruction`, or for the same operation on other `operands`, which
 * for a call end with the callee. Phis go through {@link simplifyPhi}, and only with their own operands.
 */
export function simplifyInstruction(
  instruction: Instruction,
  facts: ValueFacts,
  operands?: readonly Value[],
): Value | undefined {
  const count = instruction.operandCount;
  if (instruction.kind === "phi") return operands === undefined ? simplifyPhi(instruction) : undefined;
  if (count === 0 || instruction.type.kind === "void") return undefined;
  const a = operands === undefined ? instruction.operand(0) : operands[0];
  if (instruction.isCast()) return simplifyCast(instruction.kind, a, instruction.type, facts);
  const b = count === 1 ? a : operands === undefined ? instruction.operand(1) : operands[1];
  if (instruction.isBinary()) return simplifyBinary(instruction.kind, a, b, facts, instruction.flags);
  if (instruction.kind === "icmp") return simplifyIntCompare(instruction.predicate, a, b, facts);
  if (instruction.kind === "fcmp") return simplifyFloatCompare(instruction.predicate, a, b);
  const folded = a.isConstant() ? foldIfConstant(instruction, operands, facts) : undefined;
  if (folded !== undefined) return folded;
  if (instruction.kind === "select")
    return simplifySelect(a, b, operands === undefined ? instruction.ifFalse : operands[2], facts);
  return simplifyOther(instruction, a, b, operands, facts);
}
