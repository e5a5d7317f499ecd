// What IR passes may know of x86. Costs are throughputs, in integer adds, of the code that we select.
import type { AddressingMode, TargetCosts, Type } from "@ordo/core";
import type { Feature, Features } from "./features.ts";

const CALL = 20;

const words = (cost: number, names: string): [string, number][] => names.split(" ").map((name) => [name, cost]);

/** Scalar operations on one register that do not cost 1. */
const SCALAR_COSTS: ReadonlyMap<string, number> = new Map([
  ...words(0, "trunc ptrtoint inttoptr freeze phi"),
  ...words(2, "mul fadd fsub fmul smin smax umin umax abs sitofp fptosi fpext fptrunc"),
  ...words(3, "ctlz cttz uitofp fptoui copysign uadd.sat usub.sat fmuladd"),
  ...words(6, "sadd.sat ssub.sat minnum maxnum masked.load masked.store"),
  ...words(12, "fdiv sqrt ctpop bitreverse"),
  ...words(CALL, "udiv sdiv urem srem frem fma floor ceil round rint nearbyint sin cos exp log pow"),
]);

/** Operations on one vector register, for lanes of 8, 16, 32 and 64 bits; 0 where they go lane by lane. */
const VECTOR_COSTS: ReadonlyMap<string, readonly number[]> = new Map(
  (
    [
      ["add sub and or xor load store shufflevector fneg fabs", [1, 1, 1, 1]],
      ["mul", [7, 1, 6, 8]],
      // A count that is the same in every lane.
      ["shl lshr", [2, 1, 1, 1]],
      ["ashr", [4, 1, 1, 4]],
      ["icmp", [1, 1, 1, 6]],
      ["select", [3, 3, 3, 3]],
      ["smin smax", [4, 1, 4, 9]],
      ["umin umax", [1, 2, 6, 9]],
      ["abs", [2, 2, 3, 4]],
      ["uadd.sat usub.sat sadd.sat ssub.sat", [1, 1, 7, 12]],
      ["fshl fshr", [5, 3, 3, 3]],
      ["fadd fsub fmul fcmp", [0, 0, 2, 2]],
      ["fmuladd copysign", [0, 0, 3, 3]],
      ["fdiv sqrt", [0, 0, 12, 12]],
      ["insertelement extractelement", [3, 1, 2, 2]],
    ] as const
  ).flatMap(([names, costs]) => names.split(" ").map((name) => [name, costs] as const)),
);

/** What each feature makes cheaper, in the order in which they came: for scalars, and for lanes as above. */
const CHEAPER: readonly (readonly [Feature, names: string, scalar: number | undefined, lanes?: readonly number[]])[] = [
  ["popcnt", "ctpop", 1],
  ["lzcnt", "ctlz", 1],
  ["bmi", "cttz", 1],
  ["ssse3", "abs", undefined, [1, 1, 1, 4]],
  ["ssse3", "bswap", undefined, [1, 1, 1, 1]],
  ["ssse3", "ctpop", undefined, [6, 7, 8, 7]],
  ["sse4.1", "mul", undefined, [7, 1, 2, 8]],
  ["sse4.1", "select", undefined, [2, 2, 2, 2]],
  ["sse4.1", "smin smax umin umax", undefined, [1, 1, 1, 9]],
  ["sse4.1", "insertelement extractelement", undefined, [1, 1, 1, 1]],
  ["sse4.1", "floor ceil rint nearbyint roundeven", 2, [0, 0, 2, 2]],
  ["sse4.2", "icmp", undefined, [1, 1, 1, 1]],
  ["sse4.2", "smin smax umin umax", undefined, [1, 1, 1, 4]],
  ["avx", "masked.load", undefined, [0, 0, 2, 2]],
  ["avx", "masked.store", undefined, [0, 0, 6, 6]],
  ["fma", "fma fmuladd", 2, [0, 0, 2, 2]],
];

class X86Costs implements TargetCosts {
  readonly integerRegisters: number;
  readonly vectorRegisters: number;
  readonly vectorBits: number;
  private readonly wordBits: number;
  private readonly registerBits: number;
  private readonly scalarCosts = new Map(SCALAR_COSTS);
  private readonly vectorCosts = new Map(VECTOR_COSTS);
  private readonly extendsDirectly: boolean;

  constructor(wordBits: number, features: Features) {
    // AVX alone has 256 bits only for floats, and most loops need integers as well.
    this.registerBits = features.has("avx2") ? 256 : 128;
    this.vectorBits = features.lendsVectors ? this.registerBits : 0;
    this.extendsDirectly = features.has("sse4.1");
    for (const [feature, names, scalar, lanes] of CHEAPER) {
      for (const name of features.has(feature) ? names.split(" ") : []) {
        if (scalar !== undefined) this.scalarCosts.set(name, scalar);
        if (lanes !== undefined) this.vectorCosts.set(name, lanes);
      }
    }
    this.wordBits = wordBits;
    this.integerRegisters = wordBits === 64 ? 15 : 7;
    this.vectorRegisters = wordBits === 64 ? 16 : 8;
  }

  isLegalAddress({ hasGlobal, hasBase, scale, offset }: AddressingMode): boolean {
    if (offset !== (offset | 0)) return false;
    // Position-independent code spends the base on a global, and on x86-64 the index as well.
    if (hasGlobal) return this.wordBits === 64 ? !hasBase && scale === 0 : !hasBase || scale === 0;
    if (scale === 3 || scale === 5 || scale === 9) return !hasBase;
    return scale === 0 || scale === 1 || scale === 2 || scale === 4 || scale === 8;
  }

  operationCost(operation: string, type: Type, operandType: Type = type): number {
    if (type.kind !== "vector" && operandType.kind !== "vector") return this.scalarCost(operation, type, operandType);
    const lanes = type.kind === "vector" ? type.length : operandType.kind === "vector" ? operandType.length : 1;
    const cost = this.vectorCost(operation, type.scalar, operandType.scalar, lanes);
    return cost >= 0 ? cost : lanes * (this.scalarCost(operation, type.scalar, operandType.scalar) + 3);
  }

  private bitsOf(type: Type): number {
    return type.kind === "pointer" ? this.wordBits : type.bits;
  }

  private scalarCost(operation: string, type: Type, operandType: Type): number {
    if (type.kind === "float" && operation === "trunc") return CALL;
    const cost = this.scalarCosts.get(operation) ?? 1;
    const widest = operandType.bits > type.bits ? operandType : type;
    if (widest.kind === "float") return widest.bits === 32 || widest.bits === 64 ? cost : cost * 4;
    const registers = Math.max(1, Math.ceil(widest.bits / this.wordBits));
    return cost * (operation === "mul" ? registers * registers : registers);
  }

  /** -1 if the operation goes lane by lane. */
  private vectorCost(operation: string, result: Type, operand: Type, lanes: number): number {
    const [to, from] = [this.bitsOf(result), this.bitsOf(operand)];
    const bits = Math.max(to, from, 8);
    if (bits > 64 || (bits & (bits - 1)) !== 0) return -1;
    const registers = Math.ceil((bits * lanes) / this.registerBits);
    const doublings = Math.abs(Math.clz32(Math.max(to, 8)) - Math.clz32(Math.max(from, 8)));
    switch (operation) {
      case "bitcast":
      case "ptrtoint":
      case "inttoptr":
      case "freeze":
      case "phi":
        return 0;
      case "zext":
        return registers + Math.max(0, doublings - 1);
      case "sext":
        return (this.extendsDirectly ? 1 : 2) * registers + Math.max(0, doublings - 1);
      case "trunc":
        return 2 * registers + Math.max(0, doublings - 1);
      case "fpext":
      case "fptrunc":
        return Math.min(to, from) === 32 ? 2 * registers : -1;
      case "sitofp":
      case "uitofp":
        return from > 32 ? -1 : registers * (operation === "uitofp" && from === 32 ? 6 : 2 + doublings);
      case "fptosi":
      case "fptoui":
        return to > 32 ? -1 : registers * (operation === "fptoui" && to === 32 ? 7 : 2 + doublings);
    }
    const each = this.vectorCosts.get(operation.replace("vector.reduce.", ""))?.[28 - Math.clz32(bits)] ?? 0;
    if (each === 0) return -1;
    if (operation.startsWith("vector.reduce.")) return (each + 1) * (31 - Math.clz32(lanes)) + registers;
    if (operation.endsWith("element")) return bits * lanes > 128 && this.registerBits > 128 ? each + 1 : each;
    // Narrow lanes take several steps to cross the halves of a register.
    return operation === "shufflevector" && bits < 32 && this.registerBits > 128 && bits * lanes > 128
      ? 3 * registers
      : each * registers;
  }
}

/** The costs for a machine whose general registers hold `wordBits` bits. */
export function costsFor(wordBits: number, features: Features): TargetCosts {
  return new X86Costs(wordBits, features);
}
