// What IR passes may know of the machine.
import type { IrFunction } from "../ir/function.ts";
import type { Type } from "../ir/type.ts";

/** An address of the form `global + base + index * scale + offset`. */
export interface AddressingMode {
  readonly hasGlobal: boolean;
  readonly hasBase: boolean;
  /** 0 if there is no index. */
  readonly scale: number;
  readonly offset: number;
  /** The bytes that are loaded or stored, if that is known. */
  readonly size?: number;
}

/** A target's answers to the questions that IR passes ask. */
export interface TargetCosts {
  /** How many integer registers the allocator can use. */
  readonly integerRegisters: number;
  /** How many registers hold floats and vectors. */
  readonly vectorRegisters: number;
  /** The width of a vector register, or 0 if there are none. */
  readonly vectorBits: number;
  /** Whether a `musttail` call may be refused even between equal signatures, so that no pass should add one. */
  readonly mayLackTailCalls?: boolean;
  /** Whether a load or store can compute such an address at no cost. */
  isLegalAddress(mode: AddressingMode): boolean;
  /**
   * What an operation costs in throughput, where an integer add costs 1. `operation` is an instruction's kind or an
   * intrinsic's name. `operandType` is given where it differs from the result: for casts, compares and stores.
   */
  operationCost(operation: string, type: Type, operandType?: Type): number;
}

/** The costs of no machine in particular, used when no target is installed. */
export const neutralCosts: TargetCosts = {
  integerRegisters: 16,
  vectorRegisters: 16,
  vectorBits: 0,
  isLegalAddress: ({ hasGlobal, scale }) => !hasGlobal && scale === 0,
  operationCost: (operation, type) => (/div|rem/.test(operation) ? 8 : 1) * (type.kind === "vector" ? type.length : 1),
};

/** What a target says of the processor that each function asks for, with "target-cpu" and "target-features". */
export interface Processors {
  /** The costs for a function's processor. Without a function, those for the target's baseline. */
  costsOf(fn?: IrFunction): TargetCosts;
  /** Whether the code of `callee` runs, and means the same, in `caller`. */
  canInline(caller: IrFunction, callee: IrFunction): boolean;
}

function requestsOf({ attributes }: IrFunction): string[] {
  const [processor, features = ""] = ["target-cpu", "target-features"].map((key) => attributes.function.string(key));
  return [...(processor ? [processor] : []), ...features.split(",").filter((feature) => feature[0] === "+")];
}

/** The answers of no machine in particular: a caller must ask for all that its callee does, in the same words. */
export const neutralProcessors: Processors = {
  costsOf: () => neutralCosts,
  canInline(caller, callee) {
    if (caller.attributes.function === callee.attributes.function) return true;
    const available = new Set(requestsOf(caller));
    return requestsOf(callee).every((request) => available.has(request));
  },
};
