// What IR passes may know of the machine. Costs are throughputs, in integer adds, of the code that is selected.
import { type AddressingMode, elementCount, neutralCosts, type TargetCosts, type Type } from "@ordo/core";
import { GENERAL, registers, VECTOR } from "./registers.ts";

const CALL = 20;
const table = (...rows: [cost: number, names: string][]): ReadonlyMap<string, number> =>
  new Map(rows.flatMap(([cost, names]) => names.split(" ").map((name) => [name, cost] as const)));

/** Operations on one general register or one float that do not cost 1. */
const SCALAR_COSTS = table(
  [0, "trunc ptrtoint inttoptr freeze phi"],
  [2, "mul fadd fsub fmul fma fmuladd smin smax umin umax abs cttz sitofp uitofp fptosi fptoui"],
  [4, "ctpop copysign uadd.sat usub.sat sadd.sat ssub.sat"],
  [10, "udiv sdiv urem srem fdiv sqrt"],
  [CALL, "frem round sin cos exp log pow"],
);

/** Operations on one vector register. Any other goes lane by lane. */
const VECTOR_COSTS = table(
  [0, "bitcast ptrtoint inttoptr freeze phi"],
  [1, "add sub and or xor shl lshr ashr abs icmp select load store shufflevector fneg fabs zext sext trunc"],
  [1, "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat"],
  [
    2,
    "mul fadd fsub fmul fma fmuladd fcmp minnum maxnum floor ceil rint nearbyint roundeven sitofp uitofp fptosi fptoui fpext fptrunc",
  ],
  [2, "insertelement extractelement"],
  [3, "fshl fshr copysign"],
  [12, "fdiv sqrt"],
);

const bitsOf = ({ scalar }: Type): number => (scalar.kind === "pointer" ? 64 : scalar.bits);
const isHardware = ({ scalar }: Type): boolean => scalar.kind !== "float" || scalar.bits === 32 || scalar.bits === 64;

function operationCost(operation: string, type: Type, operandType: Type = type): number {
  const bits = Math.max(bitsOf(type), bitsOf(operandType), 8);
  const isNative = isHardware(type) && isHardware(operandType);
  const scalar = isNative ? (SCALAR_COSTS.get(operation) ?? 1) * Math.ceil(bits / 64) : CALL;
  const vector = type.kind === "vector" ? type : operandType;
  if (vector.kind !== "vector") return scalar;
  const lanes = elementCount(vector);
  const name = operation.replace("vector.reduce.", "");
  const each = VECTOR_COSTS.get(name);
  const hasLanes = isNative && bits <= 64 && (bits & (bits - 1)) === 0 && !(name === "mul" && bits === 64);
  if (each === undefined || !hasLanes) return lanes * (scalar + 3);
  const count = Math.ceil((bits * lanes) / 128);
  if (name !== operation) return (each + 1) * Math.ceil(Math.log2(lanes)) + count;
  return name.endsWith("element") ? each : each * count;
}

/** An index, and an offset of over a byte, count in units of the access, which is most often a word. */
function isLegalAddress({ hasGlobal, hasBase, scale, offset, size }: AddressingMode): boolean {
  if (hasGlobal) return false;
  if (scale !== 0) return offset === 0 && hasBase && (size ? [1, size] : [1, 2, 4, 8]).includes(scale);
  const unit = size ?? (offset < 4096 ? 1 : 4);
  return offset >= -256 && (offset < 256 || (offset < 4096 * unit && offset % unit === 0));
}

/** The costs of Armv8.0-A. */
export const costs: TargetCosts = {
  ...neutralCosts,
  integerRegisters: registers.classes[GENERAL].order.length,
  vectorRegisters: registers.classes[VECTOR].order.length,
  vectorBits: 128,
  isLegalAddress,
  operationCost,
};
