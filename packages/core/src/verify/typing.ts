// The typing rules of single instructions, which the builder and the verifier share. Each returns what is wrong, in
// words for the person who wrote the instruction, or `undefined`.
import { splatOf } from "../ir/constant.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Instruction, MemoryAccess } from "../ir/instruction-kinds.ts";
import type { InstructionNode } from "../ir/instruction-node.ts";
import { type CastOpcode, floatPredicates, intPredicates } from "../ir/opcodes.ts";
import { elementType, holdsData, isSized, type Type, types } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";
import { callProblem } from "./calls.ts";

type Problem = string | undefined;

const lanes = (type: Type): number => (type.kind === "vector" ? type.length : 0);

function mustBe(role: string, value: Value, expected: Type): Problem {
  return value.type === expected ? undefined : `${role} must have type ${expected}, but has type ${value.type}`;
}

function mustHold(kind: string, type: Type, scalar: Type["kind"]): Problem {
  return type.scalar.kind === scalar ? undefined : `${kind} needs ${scalar} operands, but has ${type}`;
}

function sameTypes(kind: string, a: Value, b: Value): Problem {
  return a.type === b.type ? undefined : `the operands of ${kind} must have one type, but are ${a.type} and ${b.type}`;
}

function mustPoint(kind: string, value: Value): Problem {
  return value.type.kind === "pointer" ? undefined : `${kind} needs a pointer, but has ${value.type}`;
}

/** For each cast but `bitcast`: the kinds that it converts from and to, and the sign of the change in width. */
const CASTS: Readonly<Record<Exclude<CastOpcode, "bitcast">, readonly [Type["kind"], Type["kind"], number?]>> = {
  trunc: ["int", "int", -1],
  zext: ["int", "int", 1],
  sext: ["int", "int", 1],
  fptrunc: ["float", "float", -1],
  fpext: ["float", "float", 1],
  fptoui: ["float", "int"],
  fptosi: ["float", "int"],
  uitofp: ["int", "float"],
  sitofp: ["int", "float"],
  ptrtoint: ["pointer", "int"],
  ptrtoaddr: ["pointer", "int"],
  inttoptr: ["int", "pointer"],
  addrspacecast: ["pointer", "pointer"],
};

function isValidCast(kind: CastOpcode, from: Type, to: Type): boolean {
  if (kind === "bitcast") {
    const a = from.scalar.bits * (lanes(from) || 1);
    const b = to.scalar.bits * (lanes(to) || 1);
    if (from.scalar.kind === "pointer") return from.scalar === to.scalar && (lanes(from) || 1) === (lanes(to) || 1);
    return a === b && a > 0;
  }
  const rule = CASTS[kind];
  if (from.scalar.kind !== rule[0] || to.scalar.kind !== rule[1] || lanes(from) !== lanes(to)) return false;
  if (kind === "addrspacecast") return from !== to;
  return rule[2] === undefined || Math.sign(to.scalar.bits - from.scalar.bits) === rule[2];
}

/** What is wrong with converting `from` to `to` by the given cast, if anything. */
export function castProblem(kind: CastOpcode, from: Type, to: Type): Problem {
  return isValidCast(kind, from, to) ? undefined : `${kind} cannot convert ${from} to ${to}`;
}

/** What is wrong with a `getelementptr` over `sourceType` with these operands, if anything. */
export function gepProblem(sourceType: Type, operands: readonly Value[]): Problem {
  if (operands[0].type.scalar.kind !== "pointer") return mustPoint("getelementptr", operands[0]);
  if (operands.length > 1 && !isSized(sourceType))
    return `getelementptr cannot step over ${sourceType}, which has no size`;
  let type = sourceType;
  let width = lanes(operands[0].type);
  for (let i = 1; i < operands.length; i++) {
    const index = operands[i];
    if (index.type.scalar.kind !== "int") return `an index must be an integer, but has type ${index.type}`;
    width ||= lanes(index.type);
    if (lanes(index.type) !== 0 && lanes(index.type) !== width)
      return "the vectors of a getelementptr differ in length";
    if (i === 1) continue;
    if (type.kind === "struct") {
      const field = splatOf(index) ?? index;
      if (field.kind !== "int" || field.type !== types.i32)
        return `a field of ${type} must be chosen by a constant i32`;
      if (type.fields[field.small] === undefined) return `${type} has no field ${field.small}`;
      type = type.fields[field.small];
    } else if (type.kind === "array" || type.kind === "vector") type = type.element;
    else return `getelementptr cannot index into ${type}`;
  }
  return undefined;
}

function alignmentProblem(instruction: Instruction | MemoryAccess): Problem {
  const { alignment } = instruction as unknown as InstructionNode;
  const isValid = alignment === 2 ** 32 || (alignment >>> 0 === alignment && (alignment & (alignment - 1)) === 0);
  return isValid ? undefined : `an alignment must be a power of two up to 2^32, not ${alignment}`;
}

function accessProblem(access: MemoryAccess): Problem {
  const { kind, accessType, ordering } = access;
  if (!isSized(accessType)) return `${kind} cannot access ${accessType}, which has no size`;
  if (ordering !== "none") {
    const bits = accessType.scalar.bits * (lanes(accessType) || 1);
    if (accessType.kind === "struct" || accessType.kind === "array" || bits % 8 !== 0 || (bits & (bits - 1)) !== 0) {
      return `an atomic ${kind} cannot access ${accessType}`;
    }
    const releases = ordering === "release" || ordering === "acq_rel";
    const acquires = ordering === "acquire" || ordering === "acq_rel";
    if (kind === "load" ? releases : kind === "store" ? acquires : ordering === "unordered") {
      return `${kind} cannot have the ordering ${ordering}`;
    }
  }
  return mustPoint(kind, access.pointer) ?? alignmentProblem(access);
}

function indexProblem(vector: Value, index: Value): Problem {
  if (vector.type.kind !== "vector") return `a vector is needed, but the operand has type ${vector.type}`;
  return index.type.kind === "int" ? undefined : `an index must be an integer, but has type ${index.type}`;
}

function kindProblem(instruction: Instruction, fn: IrFunction): Problem {
  const { kind, type } = instruction;
  switch (instruction.kind) {
    case "load":
    case "store":
      return accessProblem(instruction);
    case "br":
    case "unreachable":
      return undefined;
    case "getelementptr":
      return gepProblem(instruction.sourceType, instruction.operands);
    case "call":
    case "invoke":
    case "callbr":
      return callProblem(instruction, fn);
    case "condbr":
      return mustBe("the condition of a branch", instruction.condition, types.i1);
    case "alloca":
      if (!isSized(instruction.allocatedType))
        return `alloca cannot hold ${instruction.allocatedType}, which has no size`;
      if (instruction.count.type.kind !== "int")
        return `the count of an alloca cannot have type ${instruction.count.type}`;
      return alignmentProblem(instruction);
    case "icmp": {
      const { lhs, rhs, predicate } = instruction;
      if (intPredicates[predicate]?.inverse === undefined) return `icmp has no predicate ${predicate}`;
      return (
        sameTypes(kind, lhs, rhs) ?? (lhs.type.scalar.kind === "pointer" ? undefined : mustHold(kind, lhs.type, "int"))
      );
    }
    case "fcmp":
      if (floatPredicates[instruction.predicate]?.inverse === undefined)
        return `fcmp has no predicate ${instruction.predicate}`;
      return sameTypes(kind, instruction.lhs, instruction.rhs) ?? mustHold(kind, instruction.lhs.type, "float");
    case "phi":
      if (!holdsData(type) || type.kind === "token") return `a phi cannot have type ${type}`;
      for (let i = 0; i < instruction.operandCount; i++) {
        if (instruction.operand(i).type !== type) return mustBe("each value of the phi", instruction.operand(i), type);
      }
      return undefined;
    case "select": {
      const { condition, ifTrue, ifFalse } = instruction;
      if (!holdsData(type) || type.kind === "token") return `a select cannot have type ${type}`;
      const expected = condition.type.kind === "vector" ? types.withScalar(type, types.i1) : types.i1;
      return (
        mustBe("the condition of a select", condition, expected) ??
        sameTypes(kind, ifTrue, ifFalse) ??
        mustBe("an arm of the select", ifTrue, type)
      );
    }
    case "ret": {
      const { result } = fn.functionType;
      const given = instruction.value?.type ?? types.void;
      return given === result ? undefined : `@${fn.name} returns ${result}, but this returns ${given}`;
    }
    case "switch": {
      const { condition, cases } = instruction;
      if (condition.type.kind !== "int") return `a switch needs an integer, but has ${condition.type}`;
      if (cases.some((value) => value.kind !== "int" || value.type !== condition.type)) {
        return `each case of this switch must be a constant ${condition.type}`;
      }
      return new Set(cases).size === cases.length ? undefined : "the switch has two cases of one value";
    }
    case "fneg":
      return mustHold(kind, type, "float") ?? mustBe("the operand of fneg", instruction.source, type);
    case "freeze":
      return holdsData(type) ? mustBe("the operand of freeze", instruction.source, type) : `freeze cannot take ${type}`;
    case "atomicrmw": {
      const { operation } = instruction;
      const isOnFloats = operation[0] === "f";
      if (type.kind === "vector" && !isOnFloats) return `atomicrmw ${operation} cannot access ${type}`;
      const problem =
        operation === "xchg" ? undefined : mustHold(`atomicrmw ${operation}`, type, isOnFloats ? "float" : "int");
      return problem ?? accessProblem(instruction);
    }
    case "cmpxchg": {
      const { expected, failureOrdering } = instruction;
      if (expected.type.kind !== "int" && expected.type.kind !== "pointer")
        return `cmpxchg cannot access ${expected.type}`;
      if (!/^(monotonic|acquire|seq_cst)$/.test(failureOrdering))
        return `cmpxchg cannot fail with the ordering ${failureOrdering}`;
      return sameTypes(kind, expected, instruction.replacement) ?? accessProblem(instruction);
    }
    case "fence":
      return /^(acq|rel|seq)/.test(instruction.ordering) ? undefined : `a fence cannot be ${instruction.ordering}`;
    case "extractvalue":
    case "insertvalue": {
      let member: Type | undefined = instruction.aggregate.type;
      for (const index of instruction.indices) member &&= elementType(member, index);
      const actual = instruction.kind === "insertvalue" ? instruction.element.type : type;
      return member === actual
        ? undefined
        : `that member of ${instruction.aggregate.type} does not have type ${actual}`;
    }
    case "extractelement":
      return indexProblem(instruction.vector, instruction.index);
    case "insertelement":
      return (
        indexProblem(instruction.vector, instruction.index) ?? mustBe("the element", instruction.element, type.scalar)
      );
    case "shufflevector": {
      const limit = 2 * lanes(instruction.lhs.type);
      if (limit === 0) return `shufflevector needs vectors, but has ${instruction.lhs.type}`;
      const isInRange = instruction.mask.every((lane) => lane >= -1 && lane < limit);
      return isInRange
        ? sameTypes(kind, instruction.lhs, instruction.rhs)
        : `the lanes of the mask must be below ${limit}`;
    }
    case "va_arg":
      return isSized(type) ? mustPoint(kind, instruction.pointer) : `va_arg cannot read ${type}`;
    case "indirectbr":
      return mustPoint(kind, instruction.address);
    case "landingpad":
      if (!instruction.isCleanup && instruction.operandCount === 0) return "a landingpad needs a clause or 'cleanup'";
      return instruction.operands.every((clause) => clause.isConstant() && /pointer|array/.test(clause.type.kind))
        ? undefined
        : "a clause must be a constant pointer or array";
    case "resume":
      return holdsData(instruction.value.type) ? undefined : `resume cannot take ${instruction.value.type}`;
    default:
      if (instruction.isCast()) return castProblem(instruction.kind, instruction.source.type, type);
      if (instruction.lhs.type !== type) return mustBe(`the operands of this ${kind}`, instruction.lhs, type);
      return (
        sameTypes(kind, instruction.lhs, instruction.rhs) ?? mustHold(kind, type, kind[0] === "f" ? "float" : "int")
      );
  }
}

/** @internal What is wrong with an instruction of `fn`, judged by itself. It need not be in a block yet. */
export function typingProblem(instruction: Instruction, fn: IrFunction): Problem {
  for (let i = 0; i < instruction.operandCount; i++) {
    const operand = instruction.operand(i);
    if (operand.isGlobal()) {
      if (operand.module !== fn.module) return `@${operand.name} belongs to another module`;
    } else if (operand.kind === "argument" || (operand.isInstruction() && operand.isAttached)) {
      if (operand.function !== fn) return `an operand belongs to @${operand.function.name}, not to @${fn.name}`;
    }
  }
  const { blocks } = instruction;
  for (let i = 0; i < blocks.length; i++) {
    if (blocks[i]?.function !== fn) return `${instruction.kind} can only name blocks of @${fn.name}`;
  }
  return kindProblem(instruction, fn);
}
