// The builder makes instructions at an insertion point. It checks each one against the verifier's typing rules before
// placing it, so a mistake throws at the faulty call and leaves the function as it was. It never folds.
import { unboxed } from "../arithmetic/boxing.ts";
import { CompileError, requireOneOf } from "../diagnostics.ts";
import { typingProblem } from "../verify/typing.ts";
import type { Block } from "./block.ts";
import { constants, type IntConstant } from "./constant.ts";
import { buildChoice, buildIf, buildWhile, type LoopExits } from "./control-flow.ts";
import type { IrFunction } from "./function.ts";
import type { GlobalVariable } from "./global.ts";
import type * as Kinds from "./instruction-kinds.ts";
import type { InstructionNode } from "./instruction-node.ts";
import { resolveIntrinsic } from "./intrinsic-calls.ts";
import type { MetadataNode } from "./metadata.ts";
import type { Module } from "./module.ts";
import {
  type AccessOptions,
  accessNode,
  type CallOptions,
  callNode,
  type ExchangeOptions,
  memberType,
  NO_OPTIONS,
  node,
  withOperands,
} from "./new-instruction.ts";
import {
  ATOMIC_OPERATIONS,
  type AtomicOperation,
  type AtomicOrdering,
  type BinaryOpcode,
  type CastOpcode,
  Flag,
  type FloatPredicate,
  type IntPredicate,
  isBinaryOpcode,
  isCastOpcode,
} from "./opcodes.ts";
import { type Operand, pointeeOf, requireValue, toValue, typeOf } from "./operands.ts";
import { requireType, type Type, types } from "./type.ts";
import { type Value, ValueBase } from "./value.ts";

function toStored(value: Operand, pointer: Value): Value {
  requireValue(pointer);
  return typeof value === "object" ? requireValue(value) : toValue(value, pointeeOf(pointer));
}

/** Makes instructions, each after the one before. */
export class Builder {
  /** The `!dbg` location that new instructions get. */
  location: MetadataNode | undefined = undefined;
  private current: Block = null!;
  private before: Kinds.Instruction | null = null;

  /** Starts at the end of a block, or before an instruction. */
  constructor(position: Block | Kinds.Instruction) {
    this.moveTo(position);
  }

  /** Goes on at the end of a block, or before an instruction, whose location it then takes. */
  moveTo(position: Block | Kinds.Instruction): this {
    if (!position?.isAttached) throw new CompileError("a builder needs a block, or an instruction that is in one");
    if (position instanceof ValueBase) {
      this.current = position.block;
      this.before = position;
      this.location = position.location;
    } else {
      this.current = position;
      this.before = null;
    }
    return this;
  }

  /** @internal The instruction that new ones go before, or the block that they end. */
  get position(): Block | Kinds.Instruction {
    return this.before ?? this.current;
  }

  /** The block that instructions go into. */
  get block(): Block {
    return this.before?.block ?? this.current;
  }

  get function(): IrFunction {
    return this.block.function;
  }

  get module(): Module {
    return this.block.function.module;
  }

  /** Places an instruction, such as a clone, at the insertion point. */
  insert<T extends Kinds.Instruction>(instruction: T): T {
    if (this.before === null) instruction.moveToEnd(this.current);
    else instruction.moveBefore(this.before);
    return instruction;
  }

  private place<T extends Kinds.Instruction>(made: InstructionNode, a?: Value, b?: Value, c?: Value, flags = 0): T {
    if (a !== undefined) made.pushOperand(a);
    if (b !== undefined) made.pushOperand(b);
    if (c !== undefined) made.pushOperand(c);
    made.flagBits = flags;
    made.location = this.location;
    const instruction = made as unknown as T;
    const { block, before } = this;
    const problem =
      (flags | 0) === flags
        ? (this.placementProblem() ?? typingProblem(instruction, block.function))
        : `flags must be bits of Flag, such as Flag.NoSignedWrap, but are ${flags}`;
    if (problem !== undefined) {
      made.erase();
      throw new CompileError(problem);
    }
    block.insert(instruction, before);
    return instruction;
  }

  private placementProblem(): string | undefined {
    if (this.before !== null) return this.before.isAttached ? undefined : "the builder's insertion point was erased";
    const { isTerminated, name, last } = this.current;
    return isTerminated ? `the block %${name} already ends in ${last!.kind}; start another block` : undefined;
  }

  binary(kind: BinaryOpcode, lhs: Operand, rhs: Operand, flags = 0): Kinds.BinaryInstruction {
    if (!isBinaryOpcode(kind)) throw new CompileError(`there is no binary operation named ${kind}`);
    const left = toValue(lhs, typeOf(rhs));
    return this.place(node(kind, left.type), left, toValue(rhs, left.type), undefined, flags);
  }

  add(lhs: Operand, rhs: Operand, flags = 0): Kinds.BinaryInstruction {
    return this.binary("add", lhs, rhs, flags);
  }

  sub(lhs: Operand, rhs: Operand, flags = 0): Kinds.BinaryInstruction {
    return this.binary("sub", lhs, rhs, flags);
  }

  mul(lhs: Operand, rhs: Operand, flags = 0): Kinds.BinaryInstruction {
    return this.binary("mul", lhs, rhs, flags);
  }

  /** `xor` with all ones. */
  not(value: Value): Kinds.BinaryInstruction {
    return this.binary("xor", value, -1);
  }

  fneg(value: Value, flags = 0): Kinds.UnaryInstruction {
    return this.place(node("fneg", requireValue(value).type), value, undefined, undefined, flags);
  }

  freeze(value: Value): Kinds.UnaryInstruction {
    return this.place(node("freeze", requireValue(value).type), value);
  }

  cast(kind: CastOpcode, value: Value, type: Type, flags = 0): Kinds.CastInstruction {
    if (!isCastOpcode(kind)) throw new CompileError(`there is no cast named ${kind}`);
    return this.place(node(kind, type), requireValue(value), undefined, undefined, flags);
  }

  /** Brings an integer to the width of `type` by `trunc` or the given extension. It may need no instruction. */
  resize(value: Value, type: Type, extension: "zext" | "sext"): Value {
    if (requireValue(value).type === type) return value;
    if (value.kind === "int") return constants.int(type, extension === "zext" ? value.value : value.signed);
    return this.cast(value.type.scalar.bits > type.scalar.bits ? "trunc" : extension, value, type);
  }

  private compare<T extends Kinds.Instruction>(
    kind: string,
    predicate: string,
    lhs: Operand,
    rhs: Operand,
    flags: number,
  ): T {
    const left = toValue(lhs, typeOf(rhs));
    const made = node(kind, types.withScalar(left.type, types.i1), predicate);
    return this.place(made, left, toValue(rhs, left.type), undefined, flags);
  }

  icmp(predicate: IntPredicate, lhs: Operand, rhs: Operand, flags = 0): Kinds.IntCompareInstruction {
    return this.compare("icmp", predicate, lhs, rhs, flags);
  }

  fcmp(predicate: FloatPredicate, lhs: Operand, rhs: Operand, flags = 0): Kinds.FloatCompareInstruction {
    return this.compare("fcmp", predicate, lhs, rhs, flags);
  }

  select(condition: Operand, ifTrue: Operand, ifFalse: Operand, flags = 0): Kinds.SelectInstruction {
    const first = toValue(ifTrue, typeOf(ifFalse));
    return this.place(
      node("select", first.type),
      toValue(condition, types.i1),
      first,
      toValue(ifFalse, first.type),
      flags,
    );
  }

  /** A phi, at the insertion point like any instruction. Entries can also be added later, with `addIncoming`. */
  phi(type: Type, incoming?: readonly (readonly [Operand, Block])[]): Kinds.PhiInstruction {
    const previous = this.before === null ? this.current.last : this.before.previous;
    if (previous !== null && previous.kind !== "phi") {
      throw new CompileError(
        `a phi must come before the other instructions of its block, but follows ${previous.kind}`,
      );
    }
    const made = node("phi", type);
    made.blocks = incoming?.map(([, block]) => block) ?? [];
    const values = incoming?.map(([value]) => toValue(value, type));
    return this.place(values ? withOperands(made, values) : made);
  }

  /** Stack memory for `count` values of `type`. In the entry block it costs nothing at run time. */
  alloca(type: Type, count: Operand = 1, align = 0): Kinds.AllocaInstruction {
    if (typeof count === "number" && count < 0) throw new CompileError(`alloca cannot hold ${count} values`);
    const made = node("alloca", types.ptr, false, requireType(type, "what an alloca holds"));
    made.alignment = unboxed(align);
    return this.place(made, toValue(count, types.i32));
  }

  load(type: Type, pointer: Value, options: AccessOptions = NO_OPTIONS): Kinds.LoadInstruction {
    return this.place(accessNode("load", type, options, "none"), requireValue(pointer));
  }

  /** A number takes the type of the stack slot, the global or the member that `pointer` is the address of. */
  store(value: Operand, pointer: Value, options: AccessOptions = NO_OPTIONS): Kinds.StoreInstruction {
    return this.place(accessNode("store", types.void, options, "none"), toStored(value, pointer), pointer);
  }

  /** The ordering is `seq_cst` by default. */
  atomicrmw(
    operation: AtomicOperation,
    pointer: Value,
    value: Operand,
    options: AccessOptions = NO_OPTIONS,
  ): Kinds.AtomicUpdateInstruction {
    requireOneOf(operation, ATOMIC_OPERATIONS, "the operation of atomicrmw");
    const operand = toStored(value, pointer);
    return this.place(accessNode("atomicrmw", operand.type, options, "seq_cst", operation), operand, pointer);
  }

  cmpxchg(
    pointer: Value,
    expected: Operand,
    replacement: Operand,
    options: ExchangeOptions = NO_OPTIONS,
  ): Kinds.CompareExchangeInstruction {
    const old = typeof replacement === "object" ? toValue(expected, typeOf(replacement)) : toStored(expected, pointer);
    const made = accessNode("cmpxchg", types.struct([old.type, types.i1]), options, "seq_cst");
    return this.place(made, old, requireValue(pointer), toValue(replacement, old.type));
  }

  fence(ordering: AtomicOrdering, syncScope = ""): Kinds.FenceInstruction {
    return this.place(accessNode("fence", types.void, { ordering, syncScope }, "none"));
  }

  /** A `getelementptr`. An index given as a number is an `i32`, or an `i64` if it needs one. */
  gep(sourceType: Type, pointer: Value, indices: readonly Operand[], flags = 0): Kinds.GepInstruction {
    let { type } = requireValue(pointer);
    if (!Array.isArray(indices)) throw new CompileError("the indices of gep must be an array");
    const operands = [pointer];
    for (const operand of indices) {
      const index = toValue(operand, typeof operand === "number" && (operand | 0) === operand ? types.i32 : types.i64);
      if (index.type.kind === "vector" && type.kind === "pointer") type = types.vector(type, index.type.length);
      operands.push(index);
    }
    const implied = (flags & Flag.InBounds) !== 0 ? Flag.NoSignedWrap : 0;
    const made = withOperands(node("getelementptr", type, null, sourceType), operands);
    return this.place(made, undefined, undefined, undefined, flags | implied);
  }

  /** `pointer` plus a number of bytes. The sum wraps, as addresses do. An offset of zero needs no instruction. */
  offset(pointer: Value, bytes: Operand, flags = 0): Value {
    const index =
      typeof bytes === "object" ? requireValue(bytes) : constants.int(this.module.dataLayout.indexType, bytes);
    return index.kind === "int" && index.small === 0 ? pointer : this.gep(types.i8, pointer, [index], flags);
  }

  extractValue(aggregate: Value, indices: readonly number[]): Kinds.ExtractValueInstruction {
    return this.place(node("extractvalue", memberType(requireValue(aggregate).type, indices), indices), aggregate);
  }

  insertValue(aggregate: Value, element: Operand, indices: readonly number[]): Kinds.InsertValueInstruction {
    const value = toValue(element, memberType(requireValue(aggregate).type, indices));
    return this.place(node("insertvalue", aggregate.type, indices), aggregate, value);
  }

  extractElement(vector: Value, index: Operand): Kinds.ExtractElementInstruction {
    return this.place(node("extractelement", requireValue(vector).type.scalar), vector, toValue(index, types.i64));
  }

  insertElement(vector: Value, element: Operand, index: Operand): Kinds.InsertElementInstruction {
    const { type } = requireValue(vector);
    return this.place(node("insertelement", type), vector, toValue(element, type.scalar), toValue(index, types.i64));
  }

  /** A lane of -1 in the mask is poison. */
  shuffle(lhs: Value, rhs: Value, mask: readonly number[]): Kinds.ShuffleInstruction {
    const type = types.vector(requireValue(lhs).type.scalar, mask.length);
    return this.place(node("shufflevector", type, mask), lhs, requireValue(rhs));
  }

  vaArg(type: Type, list: Value): Kinds.VaArgInstruction {
    return this.place(node("va_arg", type), requireValue(list));
  }

  landingPad(type: Type, clauses: readonly Value[], isCleanup: boolean): Kinds.LandingPadInstruction {
    return this.place(withOperands(node("landingpad", type, isCleanup), clauses));
  }

  /** A call. Past the parameters of a variadic function, a whole number is an `i32`, a bigint an `i64` and a fraction a `double`. */
  call(callee: Value, args: readonly Operand[] = [], options: CallOptions = NO_OPTIONS): Kinds.CallInstruction {
    return this.place(callNode("call", callee, args, options), callee, undefined, undefined, options.flags);
  }

  invoke(
    callee: Value,
    args: readonly Operand[],
    normal: Block,
    unwind: Block,
    options: CallOptions = NO_OPTIONS,
  ): Kinds.InvokeInstruction {
    const made = callNode("invoke", callee, args, options);
    made.blocks = [normal, unwind];
    return this.place(made, callee, undefined, undefined, options.flags);
  }

  /** `asm goto`. The first of `targets` is where it goes on if it does not jump. */
  callBr(
    assembly: Value,
    args: readonly Operand[],
    targets: readonly Block[],
    options: CallOptions,
  ): Kinds.CallBranchInstruction {
    const made = callNode("callbr", assembly, args, options);
    made.blocks = targets.slice();
    return this.place(made, assembly);
  }

  /**
   * Calls `llvm.NAME`, declaring it if need be, and checks the types. `result` is needed only where the arguments do not
   * decide it. An intrinsic whose signature Ordo does not know returns the type of its first argument by default, and
   * may need `overloads`, the types that end its name.
   */
  intrinsic(
    name: string,
    args: readonly Operand[] = [],
    result?: Type,
    overloads?: readonly Type[],
  ): Kinds.CallInstruction {
    return this.call(...resolveIntrinsic(this.module, name, args, result, overloads));
  }

  /** Copies bytes between ranges that are the same or apart. */
  memcpy(target: Value, source: Value, size: Operand): Kinds.CallInstruction {
    return this.intrinsic("memcpy", [target, source, toValue(size, this.module.dataLayout.indexType), false]);
  }

  /** Copies bytes between ranges that may overlap. */
  memmove(target: Value, source: Value, size: Operand): Kinds.CallInstruction {
    return this.intrinsic("memmove", [target, source, toValue(size, this.module.dataLayout.indexType), false]);
  }

  memset(target: Value, byte: Operand, size: Operand): Kinds.CallInstruction {
    return this.intrinsic("memset", [target, byte, toValue(size, this.module.dataLayout.indexType), false]);
  }

  /** A private, read-only global that holds `text` in UTF-8 and a closing zero. Equal texts share one. */
  string(text: string): GlobalVariable {
    return this.module.string(text);
  }

  /**
   * A local variable: a slot in the entry block, wherever the builder is, which the optimizer keeps in registers if its
   * address stays put. `initial` is stored at the insertion point.
   */
  variable(type: Type, name = "", initial?: Operand): Kinds.AllocaInstruction {
    if (typeof name !== "string") throw new CompileError(`a variable takes its name before its value, but has ${name}`);
    const value = initial === undefined ? undefined : toValue(initial, type);
    if (value !== undefined && value.type !== type)
      throw new CompileError(`a variable of type ${type} cannot start as a ${value.type}`);
    const { entry } = this.function;
    const slot = new Builder(entry.first ?? entry).alloca(type);
    slot.name = name;
    slot.location = undefined;
    if (value !== undefined) this.store(value, slot);
    return slot;
  }

  /** Runs `then` or `otherwise`, and goes on after them. If both end their blocks, the builder's block has ended too. */
  if(condition: Operand, then: () => void, otherwise?: () => void): void {
    buildIf(this, condition, otherwise ? [then, otherwise] : [then]);
  }

  /** An `if` whose arms give a value. Unlike `select`, it runs only the arm that is chosen. */
  choose(condition: Operand, then: () => Operand, otherwise: () => Operand, type?: Type): Value {
    return buildChoice(this, condition, [then, otherwise], type);
  }

  /** Runs `body` while `condition` gives true, and goes on after the loop. */
  while(condition: () => Operand, body: (loop: LoopExits) => void): void {
    buildWhile(this, condition, body);
  }

  private terminate<T extends Kinds.Terminator>(kind: string, targets: Block[], operand?: Value): T {
    const made = node(kind, types.void);
    made.blocks = targets;
    return this.place(made, operand);
  }

  ret(value?: Operand): Kinds.ReturnInstruction {
    return this.terminate("ret", [], value === undefined ? value : toValue(value, this.function.functionType.result));
  }

  br(target: Block): Kinds.BranchInstruction {
    return this.terminate("br", [target]);
  }

  condBr(condition: Operand, ifTrue: Block, ifFalse: Block): Kinds.ConditionalBranchInstruction {
    return this.terminate("condbr", [ifTrue, ifFalse], toValue(condition, types.i1));
  }

  /** Cases can also be added later, with `addCase`. */
  switch(
    condition: Value,
    defaultTarget: Block,
    cases: readonly (readonly [IntConstant | number | bigint, Block])[] = [],
  ): Kinds.SwitchInstruction {
    const made = node(
      "switch",
      types.void,
      cases.map(([value]) => toValue(value, condition.type) as IntConstant),
    );
    made.blocks = [defaultTarget, ...cases.map(([, target]) => target)];
    return this.place(made, requireValue(condition));
  }

  indirectBr(address: Value, targets: readonly Block[]): Kinds.IndirectBranchInstruction {
    return this.terminate("indirectbr", targets.slice(), requireValue(address));
  }

  resume(exception: Value): Kinds.ResumeInstruction {
    return this.terminate("resume", [], requireValue(exception));
  }

  unreachable(): Kinds.UnreachableInstruction {
    return this.terminate("unreachable", []);
  }
}
