// Folding any instruction whose operands are all constants.
import { type Constant, constantElement, constantParts, constants } from "../ir/constant.ts";
import type { DataLayout } from "../ir/data-layout.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import { elementCount, type Type, type VectorType } from "../ir/type.ts";
import { foldGep } from "./addresses.ts";
import { foldIntrinsic } from "./intrinsics.ts";
import { foldLanes } from "./lanes.ts";
import { foldLoad } from "./memory.ts";
import { foldBinary, foldCast, foldFloatCompare, foldIntCompare, foldNegation } from "./operations.ts";

const MAX_REBUILT_ELEMENTS = 256;

function foldSelect(operands: readonly Constant[]): Constant | undefined {
  const [condition, ifTrue, ifFalse] = operands;
  if (condition.kind === "int") return condition.small === 0 ? ifFalse : ifTrue;
  if (condition.kind === "undef" || condition.kind === "poison") return ifFalse;
  return condition.kind === "aggregate" ? foldLanes(ifTrue.type as VectorType, operands, foldSelect) : undefined;
}

function foldFreeze(value: Constant): Constant | undefined {
  if (value.kind === "undef" || value.kind === "poison") return constants.zero(value.type);
  if (value.kind === "expression") return undefined;
  if (value.kind !== "aggregate") return value;
  return rebuild(value.type, (index) => foldFreeze(constantParts(value)[index]));
}

function rebuild(type: Type, elementAt: (index: number) => Constant | undefined): Constant | undefined {
  if (elementCount(type) > MAX_REBUILT_ELEMENTS) return undefined;
  const elements = Array.from({ length: elementCount(type) }, (_, index) => elementAt(index));
  return elements.includes(undefined) ? undefined : constants.aggregate(type, elements as Constant[]);
}

function insert(aggregate: Constant | undefined, element: Constant, path: readonly number[]): Constant | undefined {
  if (aggregate === undefined || path.length === 0) return aggregate && element;
  return rebuild(aggregate.type, (index) => {
    const old = constantElement(aggregate, index);
    return index === path[0] ? insert(old, element, path.slice(1)) : old;
  });
}

/** The lane that an index names; -1 if there is none, and `undefined` if it is not known. */
function laneOf(index: Constant, vector: Type): number | undefined {
  if (index.kind === "int") return index.value < elementCount(vector) ? Number(index.value) : -1;
  return index.kind === "poison" ? -1 : undefined;
}

/**
 * The result of `instruction` if it had these constant operands, or `undefined` if that is no constant or it has an
 * effect. For a call they are the arguments, which the callee may follow. Flags are ignored.
 */
export function foldInstruction(
  instruction: Instruction,
  operands: readonly Constant[],
  layout: DataLayout,
): Constant | undefined {
  const { type } = instruction;
  const a = operands[0];
  if (instruction.isBinary()) return foldBinary(instruction.kind, a, operands[1], layout);
  if (instruction.isCast()) return foldCast(instruction.kind, a, type, layout);
  switch (instruction.kind) {
    case "icmp":
      return foldIntCompare(instruction.predicate, a, operands[1], layout);
    case "fcmp":
      return foldFloatCompare(instruction.predicate, a, operands[1]);
    case "fneg":
      return foldNegation(a);
    case "freeze":
      return foldFreeze(a);
    case "select":
      return foldSelect(operands);
    case "getelementptr":
      return foldGep(instruction.sourceType, operands, layout);
    case "load":
      return instruction.isVolatile ? undefined : foldLoad(a, type, layout);
    case "extractvalue":
      return instruction.indices.reduce<Constant | undefined>((part, index) => part && constantElement(part, index), a);
    case "insertvalue":
      return insert(a, operands[1], instruction.indices);
    case "extractelement": {
      const lane = laneOf(operands[1], a.type);
      return lane === undefined ? undefined : lane < 0 ? constants.poison(type) : constantElement(a, lane);
    }
    case "insertelement": {
      const lane = laneOf(operands[2], type);
      return lane === undefined ? undefined : lane < 0 ? constants.poison(type) : insert(a, operands[1], [lane]);
    }
    case "shufflevector":
      return rebuild(type, (index) => {
        const lane = instruction.mask[index];
        const length = elementCount(a.type);
        return lane < 0
          ? constants.poison(type.scalar)
          : constantElement(operands[lane < length ? 0 : 1], lane % length);
      });
    case "call": {
      const { intrinsic, argumentCount } = instruction;
      return intrinsic === "" ? undefined : foldIntrinsic(intrinsic, type, operands.slice(0, argumentCount));
    }
    default:
      return undefined;
  }
}
