// The meaning of the intrinsics.
import {
  type BinaryOpcode,
  type Call,
  evaluateFloatIntrinsic,
  evaluateIntegerIntrinsic,
  floatToIntegerSaturating,
  isBinaryOpcode,
  isFloatIntrinsic,
  isInFloatClasses,
  isIntegerIntrinsic,
  signBit,
  type Type,
  unsupported,
  wrapsSigned,
  wrapsUnsigned,
} from "@ordo/core";
import { type Datum, definite, lanewise, UndefinedBehaviour } from "./datum.ts";
import type { Memory } from "./memory.ts";
import { binary, formatOf } from "./operations.ts";

const MARKERS = /^(lifetime\.|invariant\.end|experimental\.noalias|donothing|sideeffect|stackrestore|prefetch)/;

/** An intrinsic that works lane by lane, or `undefined` if `name` is not one. */
export function laneIntrinsic(name: string, type: Type, args: readonly Datum[]): Datum | undefined {
  const { bits } = type.scalar;
  if (isIntegerIntrinsic(name)) {
    return lanewise(args, (a, b, c) => {
      const isExcluded = name === "abs" ? a === signBit(bits) : (name === "ctlz" || name === "cttz") && a === 0n;
      return isExcluded && b === 1n
        ? "poison"
        : /shl\.sat/.test(name) && b >= bits
          ? "poison"
          : evaluateIntegerIntrinsic(name, bits, a, b, c);
    });
  }
  if (name === "fmuladd") return binary("fadd", 0, type, binary("fmul", 0, type, args[0], args[1]), args[2]);
  return isFloatIntrinsic(name)
    ? lanewise(args, (a, b, c) => evaluateFloatIntrinsic(name, formatOf(type), a, b, c))
    : undefined;
}

function reduce(operation: string, type: Type, args: readonly Datum[]): Datum {
  const name = { fmax: "maxnum", fmin: "minnum", fmaximum: "maximum", fminimum: "minimum" }[operation] ?? operation;
  return args
    .flat()
    .reduce((a, b) => (isBinaryOpcode(name) ? binary(name, 0, type, a, b) : laneIntrinsic(name, type, [a, b])!));
}

function blockOperation(name: string, memory: Memory, [to, from, length]: readonly Datum[]): void {
  const size = Number(definite(length, "a length"));
  if (size === 0) return;
  const target = definite(to, "an address");
  if (name.startsWith("memset")) {
    memory.fill(target, from as bigint, size);
    return;
  }
  const source = definite(from, "an address");
  if (name !== "memmove" && target !== source && Math.abs(Number(target - source)) < size) {
    throw new UndefinedBehaviour("the ranges of a memcpy overlap");
  }
  memory.copy(target, source, size);
}

/** `masked.load` and `masked.store`, which touch only the lanes that the mask selects. */
function maskedAccess(call: Call, args: readonly Datum[], memory: Memory): Datum | undefined {
  const isLoad = call.intrinsic === "masked.load";
  const [pointer, mask, vector] = isLoad ? [args[0], args.at(-2), args.at(-1)] : [args[1], args.at(-1), args[0]];
  const { scalar } = isLoad ? call.type : call.operand(0).type;
  const size = call.function.module.dataLayout.storeSizeOf(scalar);
  const lanes = (vector as readonly Datum[]).map((datum, lane) => {
    if (definite((mask as readonly Datum[])[lane], "a mask") === 0n) return datum;
    const address = definite(pointer, "an address") + BigInt(lane * size);
    if (isLoad) return memory.load(scalar, address);
    memory.store(scalar, address, datum);
    return datum;
  });
  return isLoad ? lanes : undefined;
}

/** The result of a call of an intrinsic. */
export function callIntrinsic(call: Call, args: readonly Datum[], memory: Memory): Datum | undefined {
  const { intrinsic: name, type } = call;
  const operandType = call.argumentCount > 0 ? call.operand(0).type : type;
  const { bits } = operandType.scalar;
  if (MARKERS.test(name)) return undefined;
  if (/^mem(cpy|move|set)/.test(name)) return void blockOperation(name, memory, args);
  if (name === "masked.load" || name === "masked.store") return maskedAccess(call, args, memory);
  if (name.startsWith("vector.reduce.")) return reduce(name.slice("vector.reduce.".length), type, args);
  if (name.endsWith(".with.overflow")) {
    const operation = name.slice(1, 4) as "add" & BinaryOpcode;
    const wraps = name[0] === "s" ? wrapsSigned : wrapsUnsigned;
    return [
      binary(operation, 0, operandType, args[0], args[1]),
      lanewise(args, (a, b) => BigInt(wraps(operation, bits, a, b))),
    ];
  }
  switch (name) {
    case "assume":
      if (args[0] !== 1n) throw new UndefinedBehaviour("an assumption does not hold");
      return undefined;
    case "trap":
      throw new UndefinedBehaviour("llvm.trap is reached");
    case "expect":
    case "expect.with.probability":
    case "threadlocal.address":
      return args[0];
    case "stacksave":
    case "is.constant":
      return 0n;
    case "ptrmask":
      return lanewise(args, (pointer, mask) => pointer & mask);
    case "scmp":
    case "ucmp":
      return lanewise(args, (...pair) => {
        const [a, b] = name === "scmp" ? pair.map((value) => BigInt.asIntN(bits, value)) : pair;
        return BigInt.asUintN(type.scalar.bits, BigInt(a > b) - BigInt(a < b));
      });
    case "is.fpclass":
      return lanewise(args, (value, mask) => BigInt(isInFloatClasses(formatOf(operandType), value, Number(mask))));
    case "fptosi.sat":
    case "fptoui.sat":
      return lanewise(args, (value) =>
        floatToIntegerSaturating(formatOf(operandType), value, type.scalar.bits, name[4] === "s"),
      );
  }
  const result = laneIntrinsic(name, type, args);
  if (result === undefined) throw unsupported(`interpreting llvm.${name}`, call.function);
  return result;
}
