// The instructions, kind by kind. Each interface is a view of the one class in `instruction-node.ts`, and `kind`
// tells them apart. Named operands are read through getters and written with `setOperand`; each comment lists the
// operands in order.
import type { AttributeList, AttributeSet, AttributeValue } from "./attributes.ts";
import type { Block } from "./block.ts";
import type { AssemblyConstant, IntConstant } from "./constant.ts";
import type { IrFunction } from "./function.ts";
import type { InstructionBase } from "./instruction.ts";
import type {
  AtomicOperation,
  AtomicOrdering,
  BinaryOpcode,
  CastOpcode,
  FloatPredicate,
  IntPredicate,
} from "./opcodes.ts";
import type { Operand } from "./operands.ts";
import type { FunctionType, Type } from "./type.ts";
import type { Value } from "./value.ts";

/** `lhs, rhs` */
export interface BinaryInstruction extends InstructionBase {
  readonly kind: BinaryOpcode;
  readonly lhs: Value;
  readonly rhs: Value;
}

/** `source` */
export interface CastInstruction extends InstructionBase {
  readonly kind: CastOpcode;
  readonly source: Value;
}

/** `source` */
export interface UnaryInstruction extends InstructionBase {
  readonly kind: "fneg" | "freeze";
  readonly source: Value;
}

/** `lhs, rhs`: integers or pointers. */
export interface IntCompareInstruction extends InstructionBase {
  readonly kind: "icmp";
  predicate: IntPredicate;
  readonly lhs: Value;
  readonly rhs: Value;
}

/** `lhs, rhs` */
export interface FloatCompareInstruction extends InstructionBase {
  readonly kind: "fcmp";
  predicate: FloatPredicate;
  readonly lhs: Value;
  readonly rhs: Value;
}

/** `condition, ifTrue, ifFalse`. Poison in the arm that is not chosen does not reach the result. */
export interface SelectInstruction extends InstructionBase {
  readonly kind: "select";
  readonly condition: Value;
  readonly ifTrue: Value;
  readonly ifFalse: Value;
}

/**
 * One operand for each edge into the block; edges from the same block carry the same value. All the phis of a block
 * take their values at once, on the edge, so two phis that name each other swap.
 */
export interface PhiInstruction extends InstructionBase {
  readonly kind: "phi";
  /** The predecessor that `operand(i)` comes from. */
  readonly incomingBlocks: readonly Block[];
  /** The value that comes from `block`, which must be among the incoming blocks. */
  incomingFor(block: Block): Value;
  addIncoming(value: Operand, block: Block): void;
  setIncomingBlock(index: number, block: Block): void;
  /** Removes one entry, whose place the last entry takes. */
  removeIncoming(index: number): void;
}

/** `count` */
export interface AllocaInstruction extends InstructionBase {
  readonly kind: "alloca";
  readonly allocatedType: Type;
  readonly count: Value;
  align: number;
  /** Whether it stands in the entry block with a constant count, and so has a fixed place in the frame. */
  readonly isStatic: boolean;
  /** Whether it is marked `swifterror`, as one that is passed for such a parameter must be. */
  isSwiftError: boolean;
}

/** What every instruction that accesses one address has. */
export interface MemoryAccess extends InstructionBase {
  readonly pointer: Value;
  /** The type of the value in memory. */
  readonly accessType: Type;
  align: number;
  readonly isVolatile: boolean;
  readonly ordering: AtomicOrdering;
  /** Empty for the whole system. */
  readonly syncScope: string;
  /** Neither volatile nor atomic. */
  readonly isSimple: boolean;
}

/** `pointer` */
export interface LoadInstruction extends MemoryAccess {
  readonly kind: "load";
}

/** `value, pointer` */
export interface StoreInstruction extends MemoryAccess {
  readonly kind: "store";
  readonly value: Value;
}

/** `value, pointer`. The result is what memory held before. */
export interface AtomicUpdateInstruction extends MemoryAccess {
  readonly kind: "atomicrmw";
  readonly operation: AtomicOperation;
  readonly value: Value;
}

/** `expected, pointer, replacement`. The result is `{ what memory held, whether it was replaced }`. */
export interface CompareExchangeInstruction extends MemoryAccess {
  readonly kind: "cmpxchg";
  readonly expected: Value;
  readonly replacement: Value;
  readonly failureOrdering: AtomicOrdering;
  readonly isWeak: boolean;
}

/** No operands. */
export interface FenceInstruction extends InstructionBase {
  readonly kind: "fence";
  readonly ordering: AtomicOrdering;
  readonly syncScope: string;
}

/** `pointer, ...indices` */
export interface GepInstruction extends InstructionBase {
  readonly kind: "getelementptr";
  /** The type that the first index steps over. */
  readonly sourceType: Type;
  readonly pointer: Value;
  /** Spells the step in another way. The type of the result must stay as it is. */
  setIndices(sourceType: Type, indices: readonly Value[]): void;
}

/** `aggregate` */
export interface ExtractValueInstruction extends InstructionBase {
  readonly kind: "extractvalue";
  readonly aggregate: Value;
  readonly indices: readonly number[];
}

/** `aggregate, element` */
export interface InsertValueInstruction extends InstructionBase {
  readonly kind: "insertvalue";
  readonly aggregate: Value;
  readonly element: Value;
  readonly indices: readonly number[];
}

/** `vector, index` */
export interface ExtractElementInstruction extends InstructionBase {
  readonly kind: "extractelement";
  readonly vector: Value;
  readonly index: Value;
}

/** `vector, element, index` */
export interface InsertElementInstruction extends InstructionBase {
  readonly kind: "insertelement";
  readonly vector: Value;
  readonly element: Value;
  readonly index: Value;
}

/** `lhs, rhs` */
export interface ShuffleInstruction extends InstructionBase {
  readonly kind: "shufflevector";
  readonly lhs: Value;
  readonly rhs: Value;
  /** For each lane of the result, a lane of `lhs` followed by `rhs`, or -1 for poison. */
  readonly mask: readonly number[];
}

/** `pointer`, to a `va_list`. */
export interface VaArgInstruction extends InstructionBase {
  readonly kind: "va_arg";
  readonly pointer: Value;
}

/** One constant for each clause: an array is a `filter`, and anything else a `catch`. */
export interface LandingPadInstruction extends InstructionBase {
  readonly kind: "landingpad";
  isCleanup: boolean;
  addClause(clause: Value): void;
}

/** A tagged group of further operands of a call. */
export interface OperandBundle {
  readonly tag: string;
  readonly operands: readonly Value[];
}

/** Whether a call may, must or must not reuse its caller's frame. */
export type TailKind = "" | "tail" | "musttail" | "notail";

/** `...arguments, ...operands of the bundles, callee`: what every kind of call has. */
export interface CallBase extends InstructionBase {
  readonly callee: Value;
  /** The function that is called, if the callee is one and has the signature of this call. */
  readonly calledFunction: IrFunction | undefined;
  /** The called intrinsic without prefix and type suffixes (`memcpy`, `uadd.with.overflow`), or the empty string. */
  readonly intrinsic: string;
  readonly functionType: FunctionType;
  /** `operand(i)` is argument `i` for every `i` below this. */
  readonly argumentCount: number;
  /** A snapshot of the arguments. */
  readonly arguments: Value[];
  readonly bundles: readonly OperandBundle[];
  /** As the IR spells it: `ccc`, `fastcc`, `cc 10`. */
  callingConvention: string;
  /** The attributes written at this call, without the callee's. */
  attributes: AttributeList;
  /** The `MemoryEffect` bits that both the call and its callee allow. */
  readonly memoryEffects: number;
  setCallee(callee: Value): void;
  /** Gives the call a function attribute, such as `cold`. */
  addAttribute(name: string, value?: AttributeValue): this;
  /** Gives an argument an attribute, such as `zeroext`, or `byval` with a type. */
  addArgumentAttribute(index: number, name: string, value?: AttributeValue): this;
  /** Whether the call or its callee has the function attribute. */
  hasAttribute(name: string): boolean;
  /** The attributes of an argument, from both the call and its callee. */
  argumentAttributes(index: number): AttributeSet;
  /** The attributes of the result, from both the call and its callee. */
  readonly resultAttributes: AttributeSet;
}

/** A call that continues with the next instruction. */
export interface CallInstruction extends CallBase {
  readonly kind: "call";
  tail: TailKind;
}

/** A call that continues at `normalTarget` (successor 0), where its result exists, or unwinds to `unwindTarget`. */
export interface InvokeInstruction extends CallBase {
  readonly kind: "invoke";
  readonly normalTarget: Block;
  readonly unwindTarget: Block;
}

/**
 * `asm goto`: inline assembly that runs off its end to successor 0, or jumps to one of the others, each of which has a
 * `!i` among its constraints. Its result exists on every edge.
 */
export interface CallBranchInstruction extends CallBase {
  readonly kind: "callbr";
  readonly callee: AssemblyConstant;
}

/** `value`, unless the function returns `void`. */
export interface ReturnInstruction extends InstructionBase {
  readonly kind: "ret";
  readonly value: Value | undefined;
}

/** An unconditional `br`. */
export interface BranchInstruction extends InstructionBase {
  readonly kind: "br";
  readonly target: Block;
}

/** A conditional `br`: `condition`. The true target is successor 0. */
export interface ConditionalBranchInstruction extends InstructionBase {
  readonly kind: "condbr";
  readonly condition: Value;
  readonly trueTarget: Block;
  readonly falseTarget: Block;
  /** Exchanges the targets and their branch weights. The condition stays as it is. */
  swapTargets(): void;
}

/** `condition`. Successor 0 is the default, and `cases[i]` leads to successor `i + 1`. */
export interface SwitchInstruction extends InstructionBase {
  readonly kind: "switch";
  readonly condition: Value;
  readonly defaultTarget: Block;
  readonly cases: readonly IntConstant[];
  /** Adds a case and drops the branch weights. The phis of `target` are left to the caller. */
  addCase(value: IntConstant | number | bigint, target: Block): void;
  /** Removes a case, whose place the last one takes, and drops the branch weights. Phis are left to the caller. */
  removeCase(index: number): void;
}

/** `address`. The successors are the blocks that it may be the address of. */
export interface IndirectBranchInstruction extends InstructionBase {
  readonly kind: "indirectbr";
  readonly address: Value;
}

/** `value`: the exception that goes on unwinding. */
export interface ResumeInstruction extends InstructionBase {
  readonly kind: "resume";
  readonly value: Value;
}

/** No operands. */
export interface UnreachableInstruction extends InstructionBase {
  readonly kind: "unreachable";
}

/** A `call`, an `invoke` or a `callbr`. */
export type Call = CallInstruction | InvokeInstruction | CallBranchInstruction;

/** An instruction that ends a block. */
export type Terminator =
  | ReturnInstruction
  | BranchInstruction
  | ConditionalBranchInstruction
  | SwitchInstruction
  | IndirectBranchInstruction
  | InvokeInstruction
  | CallBranchInstruction
  | ResumeInstruction
  | UnreachableInstruction;

/** Any instruction. */
export type Instruction =
  | BinaryInstruction
  | CastInstruction
  | UnaryInstruction
  | IntCompareInstruction
  | FloatCompareInstruction
  | SelectInstruction
  | PhiInstruction
  | AllocaInstruction
  | LoadInstruction
  | StoreInstruction
  | AtomicUpdateInstruction
  | CompareExchangeInstruction
  | FenceInstruction
  | GepInstruction
  | ExtractValueInstruction
  | InsertValueInstruction
  | ExtractElementInstruction
  | InsertElementInstruction
  | ShuffleInstruction
  | VaArgInstruction
  | LandingPadInstruction
  | CallInstruction
  | Terminator;
