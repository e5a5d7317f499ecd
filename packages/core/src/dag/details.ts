// What some nodes carry besides operands: how memory is accessed, how a call passes its values, what inline assembly
// asks for. All of it is immutable.
import type {
  AtomicOperation,
  AtomicOrdering,
  Block,
  Call,
  InlineAssembly,
  Instruction,
  Type,
  Value,
} from "../ir/index.ts";

/** How a narrow integer becomes a wider one. */
export type Extension = "zext" | "sext" | "anyext";

/** One access to memory. Make one with {@link dagMemory}. */
export interface DagMemory {
  /** The type in memory. */
  readonly type: Type;
  /** The bytes that are touched. */
  readonly size: number;
  readonly align: number;
  /** How a load widens `type` to its result. It means nothing when the two are the same. */
  readonly extension: Extension;
  /** The access is `offset` bytes past this pointer of the IR. Without one it may be anywhere. */
  readonly pointer: Value | undefined;
  readonly offset: number;
  /** The load or store that this is all or part of, whose metadata holds for it. */
  readonly instruction: Instruction | undefined;
  readonly addressSpace: number;
  readonly isVolatile: boolean;
  readonly ordering: AtomicOrdering;
  /** Whether the ordering matters only to signal handlers of the same thread. */
  readonly isSingleThread: boolean;
  /** What an `atomicrmw` computes. */
  readonly operation: AtomicOperation | undefined;
}

const sizeOf = (type: Type): number =>
  ((type.kind === "vector" ? type.length * type.element.bits : type.bits) + 7) >> 3;

/** An access to a `type`, which is otherwise like `base` but for `changes`. By default it is plain and unaligned. */
export function dagMemory(type: Type, changes: Partial<DagMemory>, base?: DagMemory): DagMemory {
  return {
    type,
    size: sizeOf(type),
    align: changes.align ?? base?.align ?? 1,
    extension: changes.extension ?? base?.extension ?? "anyext",
    pointer: "pointer" in changes ? changes.pointer : base?.pointer,
    offset: changes.offset ?? base?.offset ?? 0,
    instruction: "instruction" in changes ? changes.instruction : base?.instruction,
    addressSpace: changes.addressSpace ?? base?.addressSpace ?? 0,
    isVolatile: changes.isVolatile ?? base?.isVolatile ?? false,
    ordering: changes.ordering ?? base?.ordering ?? "none",
    isSingleThread: changes.isSingleThread ?? base?.isSingleThread ?? false,
    operation: changes.operation ?? base?.operation,
  };
}

/** The access to a `type` that lies `offset` bytes into `whole`. */
export function dagMemoryPart(
  whole: DagMemory,
  type: Type,
  offset: number,
  extension: Extension = "anyext",
): DagMemory {
  const align = offset === 0 ? whole.align : Math.min(whole.align, offset & -offset || whole.align);
  return {
    type,
    size: sizeOf(type),
    align,
    extension,
    pointer: whole.pointer,
    offset: whole.offset + offset,
    instruction: whole.instruction,
    addressSpace: whole.addressSpace,
    isVolatile: whole.isVolatile,
    ordering: whole.ordering,
    isSingleThread: whole.isSingleThread,
    operation: whole.operation,
  };
}

/** One register's worth of an argument or result. An aggregate is passed member by member. */
export interface AbiPart {
  /**
   * A legal type, and never `i1`. Whoever produces a narrow integer extends it to `i32` if it is `signext` or
   * `zeroext`. Whoever consumes it relies on nothing past the narrowest legal integer.
   */
  readonly type: Type;
  /** The scalar or vector type of the IR that this is all or part of, such as `i128`, `half` or `ptr`. */
  readonly source: Type;
  /** Which of the `count` parts of that value this is, lowest first. */
  readonly index: number;
  readonly count: number;
  /** Whether it is past the named parameters of a variadic function. */
  readonly isVariadic: boolean;
  /** The attribute that changes how it is passed. `sret` also marks the hidden address of a result that is too large. */
  readonly role: "" | "sret" | "byval" | "nest" | "swiftself" | "swifterror" | "swiftasync";
  readonly isInRegister: boolean;
  /** For `byval`, the size of the copy that the callee gets; the part itself is the address. Otherwise 0. */
  readonly byValueSize: number;
  /** The alignment of the `byval` copy, or else that of `source`. */
  readonly align: number;
  /** The type of the whole argument or result, and whether this is the first of all its parts. */
  readonly whole: Type;
  readonly startsWhole: boolean;
  /** What the argument's `alignstack` says, or 0. */
  readonly stackAlign: number;
}

/** What a `call`, `invoke` or `tailcall` passes and gets back. */
export interface DagCall {
  /** As the IR spells it: `ccc`, `fastcc`. */
  readonly convention: string;
  readonly isVariadic: boolean;
  /** Whether the IR guarantees that it is a tail call, with `musttail` or a convention such as `tailcc`. */
  readonly mustJump: boolean;
  /** One for each operand past the chain and the callee. Calls that share this list agree in all their parts, and in any known callee. */
  readonly arguments: readonly AbiPart[];
  readonly results: readonly AbiPart[];
  /** For an `invoke`, the virtual register that takes each result. */
  readonly resultRegisters: readonly number[];
  /** The call in the IR. A call of a run-time helper has none, and never unwinds. */
  readonly instruction: Call | undefined;
  /** The successors of an `invoke`. */
  readonly targets: readonly Block[];
}

/** One numbered operand (`$0`, `$1`, ...) of inline assembly. */
export interface AssemblyOperand {
  readonly isOutput: boolean;
  /** The choices that the constraint offers: letters such as `r`, `m`, `Yz`, or a register such as `{ax}`. */
  readonly codes: readonly string[];
  /** For an input, the output whose place it shares; otherwise -1. */
  readonly tiedTo: number;
  readonly isEarlyClobber: boolean;
  /** Whether it is in memory. Its one node operand is then the address, even for an output. */
  readonly isIndirect: boolean;
  /** Its type in the IR. */
  readonly source: Type;
  /** The legal types of its parts, lowest first. */
  readonly types: readonly Type[];
  /** Where its parts start: among the node's results for a direct output, and otherwise among its operands. */
  readonly start: number;
}

/** An inline assembly statement, with its constraints parsed. */
export interface DagAssembly extends InlineAssembly {
  readonly operands: readonly AssemblyOperand[];
  /** Without their braces: `memory`, `cc`, `eax`. */
  readonly clobbers: readonly string[];
}
