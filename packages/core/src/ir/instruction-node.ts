// The one class behind every kind of instruction. A single fixed shape keeps each property access monomorphic, which
// a subclass per opcode does not. `instruction-kinds.ts` says which members each kind has, and what they mean.
import { unboxed } from "../arithmetic/boxing.ts";
import { CompileError } from "../diagnostics.ts";
import { attributesProblem } from "../verify/attributes.ts";
import { type AttributeList, type AttributeSet, type AttributeValue, MemoryEffect, withNamed } from "./attributes.ts";
import type { Block } from "./block.ts";
import { positionIn, putAt, removeAt } from "./block-lists.ts";
import type { IntConstant } from "./constant.ts";
import type { IrFunction } from "./function.ts";
import { InstructionBase, NO_BLOCKS } from "./instruction.ts";
import type { Instruction, OperandBundle, TailKind } from "./instruction-kinds.ts";
import { MetadataNode } from "./metadata.ts";
import { type AtomicOrdering, Trait } from "./opcodes.ts";
import { type Operand, toValue } from "./operands.ts";
import type { Type } from "./type.ts";
import type { Operands, Value } from "./value.ts";

/** @internal */
export interface AccessDetails {
  readonly isVolatile: boolean;
  readonly ordering: AtomicOrdering;
  readonly syncScope: string;
  readonly failureOrdering: AtomicOrdering;
  readonly isWeak: boolean;
  readonly operation: string;
}

/** @internal Shared by every access that is neither volatile nor atomic. */
export const SIMPLE_ACCESS: AccessDetails = {
  isVolatile: false,
  ordering: "none",
  syncScope: "",
  failureOrdering: "none",
  isWeak: false,
  operation: "",
};

/** @internal */
export interface CallDetails {
  readonly attributes: AttributeList;
  readonly callingConvention: string;
  readonly tail: TailKind;
  readonly argumentCount: number;
  readonly bundles: readonly { readonly tag: string; readonly count: number }[];
}

type Details = AccessDetails | CallDetails | IntConstant[] | readonly number[] | string | boolean | null;

const NO_BUNDLES: readonly OperandBundle[] = [];

function union(own: AttributeSet, inherited: AttributeSet | undefined): AttributeSet {
  if (inherited === undefined || inherited.size === 0 || inherited === own) return own;
  return own.size === 0 ? inherited : own.over(inherited);
}

/** @internal */
export class InstructionNode extends InstructionBase {
  declare readonly lhs: Value;
  declare readonly rhs: Value;
  declare readonly callee: Value;
  /** 0 stands for the natural alignment, which is not known until the module has its data layout. */
  alignment: number;
  /** The allocated type of an alloca, the source type of a GEP, or the signature of a call. */
  subjectType: Type | null;
  details: Details;

  constructor(kind: string, type: Type, traits: number, details: Details = null, subjectType: Type | null = null) {
    super(kind, type, traits);
    this.alignment = 0;
    this.subjectType = subjectType;
    this.details = details;
  }

  private change(details: Details): void {
    if (details === this.details) return;
    if (this.isPure) this.block?.function.debugRecords?.forget(this as unknown as Instruction);
    this.details = details;
    this.touch();
  }

  clone(mapOperand?: (operand: Value, index: number) => Value): this {
    const details = this.kind === "switch" ? this.cases.slice() : this.details;
    const copy = new InstructionNode(this.kind, this.type, this.traits, details, this.subjectType);
    copy.name = this.name;
    copy.location = this.location;
    copy.flagBits = this.flagBits;
    copy.attached = this.attached;
    copy.alignment = this.alignment;
    if (this.blocks !== NO_BLOCKS) copy.blocks = this.blocks.slice();
    for (let i = 0; i < this.operandCount; i++) copy.pushOperand(mapOperand?.(this.operand(i), i) ?? this.operand(i));
    return copy as this;
  }

  isSameOperationAs(instruction: Instruction): boolean {
    const other = instruction as unknown as InstructionNode;
    if (this.kind !== other.kind || this.type !== other.type) return false;
    if (this.operandCount !== other.operandCount || this.subjectType !== other.subjectType) return false;
    for (let i = 0; i < this.operandCount; i++) if (this.operand(i).type !== other.operand(i).type) return false;
    if ((this.traits & Trait.Call) !== 0 && (this.hasAttribute("nomerge") || other.hasAttribute("nomerge")))
      return false;
    if (this.details === other.details) return true;
    if (typeof this.details !== "object") return false;
    if ((this.traits & Trait.Call) !== 0) {
      const [a, b] = [this.call, other.call];
      const isPlain = a.bundles.length + b.bundles.length === 0 && a.tail !== "musttail" && b.tail !== "musttail";
      return isPlain && a.callingConvention === b.callingConvention && a.attributes.equals(b.attributes);
    }
    const [ours, theirs] = [Object.values(this.details!), Object.values(other.details!)];
    return ours.length === theirs.length && ours.every((part, i) => part === theirs[i]);
  }

  // Named operands.

  get source(): Value {
    return this.lhs;
  }
  get condition(): Value {
    return this.lhs;
  }
  get ifTrue(): Value {
    return this.rhs;
  }
  get ifFalse(): Value {
    return this.moreUses[0].value;
  }
  get count(): Value {
    return this.lhs;
  }
  get value(): Value | undefined {
    return this.lhs;
  }
  get pointer(): Value {
    const { kind } = this;
    return kind === "store" || kind === "atomicrmw" || kind === "cmpxchg" ? this.rhs : this.lhs;
  }
  get expected(): Value {
    return this.lhs;
  }
  get replacement(): Value {
    return this.moreUses[0].value;
  }
  get aggregate(): Value {
    return this.lhs;
  }
  get vector(): Value {
    return this.lhs;
  }
  get element(): Value {
    return this.rhs;
  }
  get index(): Value {
    return this.operand(this.operandCount - 1);
  }
  get address(): Value {
    return this.lhs;
  }

  // Immediate parts.

  get predicate(): string {
    return this.details as string;
  }
  set predicate(predicate: string) {
    this.change(predicate);
  }
  get indices(): Details {
    return this.details;
  }
  get mask(): Details {
    return this.details;
  }
  get sourceType(): Type | null {
    return this.subjectType;
  }
  setIndices(sourceType: Type, indices: readonly Value[]): void {
    while (this.operandCount > 1) this.popOperand();
    (this as Operands).rhs = undefined;
    (this as Operands).addressParts = undefined;
    for (let i = 0; i < indices.length; i++) this.pushOperand(indices[i]);
    this.subjectType = sourceType;
    this.touch();
  }
  get isCleanup(): boolean {
    return this.details as boolean;
  }
  set isCleanup(isCleanup: boolean) {
    this.change(isCleanup);
  }
  get isSwiftError(): boolean {
    return this.details as boolean;
  }
  set isSwiftError(isSwiftError: boolean) {
    this.change(isSwiftError);
  }
  addClause(clause: Value): void {
    this.pushOperand(clause);
    this.touch();
  }

  // Memory.

  get allocatedType(): Type | null {
    return this.subjectType;
  }
  get isStatic(): boolean {
    return this.count.kind === "int" && this.block === this.function.entry;
  }
  get accessType(): Type {
    return this.kind === "load" ? this.type : this.lhs.type;
  }
  get align(): number {
    if (this.alignment !== 0) return this.alignment;
    const layout = this.function.module.dataLayout;
    if (this.kind === "alloca") return layout.preferredAlignOf(this.subjectType!);
    if (this.kind === "load" || this.kind === "store") return layout.alignOf(this.accessType);
    return layout.storeSizeOf(this.accessType);
  }
  set align(align: number) {
    if (align === this.alignment) return;
    this.alignment = unboxed(align);
    this.touch();
  }
  get isSimple(): boolean {
    return this.details === SIMPLE_ACCESS;
  }
  get isVolatile(): boolean {
    return (this.details as AccessDetails).isVolatile;
  }
  get ordering(): AtomicOrdering {
    return (this.details as AccessDetails).ordering;
  }
  get syncScope(): string {
    return (this.details as AccessDetails).syncScope;
  }
  get failureOrdering(): AtomicOrdering {
    return (this.details as AccessDetails).failureOrdering;
  }
  get isWeak(): boolean {
    return (this.details as AccessDetails).isWeak;
  }
  get operation(): string {
    return (this.details as AccessDetails).operation;
  }

  // Effects.

  /** The `MemoryEffect` bits of an instruction that has the trait `Memory`. */
  private get effects(): number {
    if (this.details === SIMPLE_ACCESS) return this.kind === "load" ? MemoryEffect.Read : MemoryEffect.Write;
    if ((this.traits & Trait.Call) !== 0) return this.memoryEffects;
    const { kind } = this;
    if (kind !== "load" && kind !== "store") return MemoryEffect.Any;
    if (this.isVolatile || this.ordering !== "unordered") return MemoryEffect.Any;
    return kind === "load" ? MemoryEffect.Read : MemoryEffect.Write;
  }
  get mayReadMemory(): boolean {
    return (this.traits & Trait.Memory) !== 0 && (this.effects & MemoryEffect.Read) !== 0;
  }
  get mayWriteMemory(): boolean {
    return (this.traits & Trait.Memory) !== 0 && (this.effects & MemoryEffect.Write) !== 0;
  }
  get mayThrow(): boolean {
    if ((this.traits & Trait.Call) === 0) return this.kind === "resume";
    const { callee } = this;
    if ((this.details as CallDetails).attributes.function.isNoUnwind && callee.kind !== "asm") return false;
    if (callee.kind === "function") return !callee.attributes.function.isNoUnwind;
    return callee.kind !== "asm" || callee.assembly.canUnwind;
  }
  get willReturn(): boolean {
    if ((this.traits & Trait.Call) === 0) return this.kind !== "store" || !this.isVolatile;
    const { callee } = this;
    if (callee.kind === "asm") return !callee.assembly.hasSideEffects && this.kind !== "callbr";
    if (callee.kind === "function" && callee.attributes.function.willReturn) return true;
    return (this.details as CallDetails).attributes.function.willReturn;
  }

  // Phis.

  get incomingBlocks(): readonly Block[] {
    return this.blocks;
  }
  incomingFor(block: Block): Value {
    const index = positionIn(this.blocks, block);
    if (index < 0) throw new RangeError(`the phi has no value for the block %${block.name || block.id}`);
    return this.operand(index);
  }
  addIncoming(incoming: Operand, block: Block): void {
    const value = typeof incoming === "object" ? incoming : toValue(incoming, this.type);
    if (value.type !== this.type) throw new CompileError(`a phi of type ${this.type} cannot take a ${value.type}`);
    this.pushOperand(value);
    putAt(this.blocks, this.blocks.length, block);
    this.touch();
  }
  setIncomingBlock(index: number, block: Block): void {
    putAt(this.blocks, index, block);
    this.touch();
  }
  removeIncoming(index: number): void {
    const last = this.operandCount - 1;
    this.setOperand(index, this.operand(last));
    removeAt(this.blocks, index);
    this.popOperand();
    this.touch();
  }

  // Calls.

  private get call(): CallDetails {
    return this.details as CallDetails;
  }
  /** The fields are written out as the builder has them, since a spread would give the details a second shape. */
  private changeCall(attributes: AttributeList, callingConvention: string, tail: TailKind): void {
    const { argumentCount, bundles } = this.call;
    this.change({ attributes, callingConvention, tail, argumentCount, bundles });
  }
  setCallee(callee: Value): void {
    this.setOperand(this.operandCount - 1, callee);
  }
  get calledFunction(): IrFunction | undefined {
    const { callee } = this;
    return callee.kind === "function" && callee.functionType === this.subjectType ? callee : undefined;
  }
  get functionType(): Type | null {
    return this.subjectType;
  }
  get argumentCount(): number {
    return (this.details as CallDetails).argumentCount;
  }
  get arguments(): Value[] {
    const values: Value[] = [];
    for (let i = 0; i < (this.details as CallDetails).argumentCount; i++) values.push(this.operand(i));
    return values;
  }
  get bundles(): readonly OperandBundle[] {
    if ((this.details as CallDetails).bundles.length === 0) return NO_BUNDLES;
    const rest = this.operands.slice(this.argumentCount);
    return (this.details as CallDetails).bundles.map(({ tag, count }) => ({ tag, operands: rest.splice(0, count) }));
  }
  get callingConvention(): string {
    return (this.details as CallDetails).callingConvention;
  }
  set callingConvention(callingConvention: string) {
    if (callingConvention !== this.callingConvention) this.changeCall(this.attributes, callingConvention, this.tail);
  }
  get attributes(): AttributeList {
    return (this.details as CallDetails).attributes;
  }
  set attributes(attributes: AttributeList) {
    if (attributes !== this.attributes) this.changeCall(attributes, this.callingConvention, this.tail);
  }
  addAttribute(name: string, value: AttributeValue = true): this {
    return this.setChecked(this.attributes.withFunction(withNamed(this.attributes.function, name, value)));
  }
  addArgumentAttribute(index: number, name: string, value: AttributeValue = true): this {
    const { attributes } = this;
    return this.setChecked(attributes.withParameter(index, withNamed(attributes.parameter(index), name, value)));
  }
  private setChecked(attributes: AttributeList): this {
    const given = this.arguments.map(({ type }) => type);
    const problem = attributesProblem(attributes, this.type, given);
    if (problem !== undefined) throw new CompileError(problem);
    this.attributes = attributes;
    return this;
  }
  get tail(): TailKind {
    return (this.details as CallDetails).tail;
  }
  set tail(tail: TailKind) {
    if (tail !== this.tail) this.changeCall(this.attributes, this.callingConvention, tail);
  }
  get memoryEffects(): number {
    const own = (this.details as CallDetails).attributes.function.memoryEffects;
    const { callee } = this;
    const isDirect = callee.kind === "function" && callee.functionType === this.subjectType;
    return isDirect ? own & callee.attributes.function.memoryEffects : own;
  }
  hasAttribute(name: string): boolean {
    if ((this.details as CallDetails).attributes.function.has(name)) return true;
    const { callee } = this;
    return callee.kind === "function" && callee.attributes.function.has(name);
  }
  argumentAttributes(index: number): AttributeSet {
    return union(this.attributes.parameter(index), this.calledFunction?.attributes.parameter(index));
  }
  get resultAttributes(): AttributeSet {
    return union(this.attributes.result, this.calledFunction?.attributes.result);
  }

  // Edges.

  get target(): Block {
    return this.blocks[0];
  }
  get trueTarget(): Block {
    return this.blocks[0];
  }
  get falseTarget(): Block {
    return this.blocks[1];
  }
  get normalTarget(): Block {
    return this.blocks[0];
  }
  get unwindTarget(): Block {
    return this.blocks[1];
  }
  get defaultTarget(): Block {
    return this.blocks[0];
  }
  swapTargets(): void {
    this.blocks.reverse();
    this.block?.function.touchControlFlow();
    const weights = this.getMetadata("prof")?.operands;
    if (weights) this.setMetadata("prof", new MetadataNode([...weights.slice(0, -2), ...weights.slice(-2).reverse()]));
  }
  get cases(): IntConstant[] {
    return this.details as IntConstant[];
  }
  addCase(label: IntConstant | number | bigint, target: Block): void {
    const { type } = this.condition;
    const value = toValue(label, type) as IntConstant;
    if (value.type !== type) throw new CompileError(`a switch on ${type} cannot have a case of type ${value.type}`);
    this.cases.push(value);
    this.blocks.push(target);
    if (this.block !== null) target.addEdgeFrom(this.block);
    this.setMetadata("prof", undefined);
  }
  removeCase(index: number): void {
    const { cases, blocks } = this;
    if (this.block !== null) blocks[index + 1].removeEdgeFrom(this.block);
    cases[index] = cases[cases.length - 1];
    blocks[index + 1] = blocks[cases.length];
    cases.pop();
    blocks.pop();
    this.setMetadata("prof", undefined);
  }
}
