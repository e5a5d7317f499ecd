// What IR passes may know of WebAssembly. An engine compiles it again for a machine with about sixteen registers, so
// the costs are those of the native code that this is likely to become.
import type { TargetCosts, Type } from "@ordo/core";
import { OPCODES } from "./instructions.ts";
import { LANE_OPERATIONS } from "./select/operations.ts";

const CALL = 20;

const words = (cost: number, names: string): [string, number][] => names.split(" ").map((name) => [name, cost]);

/** The operations that do not cost 1. */
const COSTS: ReadonlyMap<string, number> = new Map([
  ...words(0, "ptrtoint inttoptr freeze phi"),
  ...words(2, "mul fadd fsub fmul smin smax umin umax sitofp uitofp fpext fptrunc floor ceil rint nearbyint roundeven"),
  ...words(4, "abs fptosi fptoui uadd.sat usub.sat fmuladd"),
  ...words(12, "fdiv sqrt bswap bitreverse sadd.sat ssub.sat minnum maxnum"),
  ...words(CALL, "udiv sdiv urem srem frem fma round sin cos exp log pow"),
]);

/** What serves a vector of any lanes, beyond the operations that have an instruction for each. */
const ANY_LANES = new Set(
  "load store and or xor select shufflevector icmp fcmp insertelement extractelement".split(" "),
);
const RESIZING = new Set("zext sext trunc fpext fptrunc sitofp uitofp fptosi fptoui".split(" "));

const bitsOf = (type: Type): number => (type.kind === "pointer" ? 32 : Math.max(type.bits, 8));

function scalarCost(operation: string, type: Type, operandType: Type): number {
  const widest = operandType.bits > type.bits ? operandType : type;
  if (widest.kind === "float" && widest.bits !== 32 && widest.bits !== 64) return CALL;
  const limbs = Math.ceil(bitsOf(widest) / 64);
  if (operation === "trunc" && type.kind === "int") return 0;
  return (COSTS.get(operation) ?? 1) * (operation === "mul" ? limbs ** 4 : limbs);
}

/** -1 if the operation goes lane by lane. */
function vectorCost(operation: string, result: Type, operand: Type, lanes: number): number {
  const [to, from] = [bitsOf(result), bitsOf(operand)];
  const bits = Math.max(to, from);
  if (bits > 64 || (bits & (bits - 1)) !== 0) return -1;
  const registers = Math.ceil((bits * lanes) / 128);
  if (operation === "bitcast" || COSTS.get(operation) === 0) return 0;
  if (RESIZING.has(operation)) {
    const integerBits = operation.endsWith("tofp") ? from : operation.startsWith("fpto") ? to : 0;
    return integerBits > 32 ? -1 : registers * (1 + Math.abs(Math.log2(to / from)));
  }
  const kind = operation.replace("vector.reduce.", "").replace("fmuladd", "fmul");
  const name = `${operand.kind === "float" ? "f" : "i"}${bits}x${128 / bits}.${LANE_OPERATIONS.get(kind)}`;
  if (!ANY_LANES.has(kind) && !OPCODES.has(name)) return -1;
  const each =
    name === "i64x2.mul" ? 8 : operand.kind === "float" ? (COSTS.get(operation) ?? 1) : kind === "mul" ? 2 : 1;
  if (operation.startsWith("vector.reduce.")) return (each + 1) * Math.ceil(Math.log2(lanes)) + registers;
  return operation.endsWith("element") ? 2 : each * registers;
}

function costsWith(vectorBits: number): TargetCosts {
  return {
    integerRegisters: 12,
    vectorRegisters: 16,
    vectorBits,
    mayLackTailCalls: true,
    isLegalAddress: ({ hasGlobal, hasBase, scale, offset }) => scale === 0 && offset >= 0 && !(hasGlobal && hasBase),
    operationCost(operation, type, operandType = type) {
      const scalar = scalarCost(operation, type.scalar, operandType.scalar);
      const vector = type.kind === "vector" ? type : operandType;
      if (vector.kind !== "vector") return scalar;
      const cost = vectorBits === 0 ? -1 : vectorCost(operation, type.scalar, operandType.scalar, vector.length);
      return cost >= 0 ? cost : vector.length * (scalar + 3);
    },
  };
}

export const SCALAR_COSTS: TargetCosts = costsWith(0);
export const VECTOR_COSTS: TargetCosts = costsWith(128);
