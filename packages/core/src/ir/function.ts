// A function: its arguments and blocks, the counters that record every change to them, and the analyses that are
// cached against those counters.
import type { DebugRecord } from "../debug/record.ts";
import { DebugRecords } from "../debug/records.ts";
import { CompileError } from "../diagnostics.ts";
import type { Analysis } from "../plugin/analysis.ts";
import { attributesProblem } from "../verify/attributes.ts";
import { AttributeList, type AttributeSet, type AttributeValue, withNamed } from "./attributes.ts";
import { Block } from "./block.ts";
import { type Constant, noteConstantUse } from "./constant.ts";
import { GlobalBase } from "./global.ts";
import type { Instruction } from "./instruction-kinds.ts";
import { impliedAttributes, intrinsicOf } from "./intrinsics.ts";
import { BlockIterator, InstructionIterator } from "./iterators.ts";
import type { Module } from "./module.ts";
import type { FunctionType, Type } from "./type.ts";
import { type Mutable, ValueBase } from "./value.ts";

function setChecked(fn: IrFunction, attributes: AttributeList): void {
  const problem = attributesProblem(attributes, fn.functionType.result, fn.functionType.parameters);
  if (problem !== undefined) throw new CompileError(`${problem} (in @${fn.name})`);
  fn.attributes = attributes;
}

/** A parameter of a function, as a value in its body. */
export class Argument extends ValueBase {
  declare readonly kind: "argument";
  /** A hint for the printer, which makes names unique. It may be empty. */
  name = "";
  readonly function: IrFunction;
  readonly index: number;

  /** An argument whose index is negative belongs to no signature: it can stand in for a value that is not made yet. */
  constructor(owner: IrFunction, type: Type, index = -1) {
    super();
    const self = this as Mutable<ValueBase>;
    self.kind = "argument";
    self.type = type;
    self.id = index;
    self.traits = 0;
    self.firstUse = null;
    this.function = owner;
    this.index = index;
  }

  get attributes(): AttributeSet {
    return this.function.attributes.parameter(this.index);
  }

  /** Gives the parameter an attribute, such as `noalias`, or `align` with a number. */
  addAttribute(name: string, value: AttributeValue = true): this {
    const { attributes } = this.function;
    setChecked(this.function, attributes.withParameter(this.index, withNamed(this.attributes, name, value)));
    return this;
  }
}

interface CachedAnalysis {
  readonly version: number;
  readonly result: unknown;
}

/** A function. Make one with `Module.addFunction`; it is a declaration until it has a block. */
export class IrFunction extends GlobalBase {
  declare readonly kind: "function";
  readonly functionType: FunctionType;
  readonly arguments: readonly Argument[];
  /** For an intrinsic, its name without prefix and type suffixes (`memcpy`); otherwise the empty string. */
  readonly intrinsic: string;
  /** As the IR spells it: `ccc`, `fastcc`, `cc 10`. */
  callingConvention = "ccc";
  garbageCollector: string | undefined = undefined;
  /** Data that stands just before the entry point. */
  prefix: Constant | undefined = undefined;
  /** Bytes that stand at the entry point, before the code. */
  prologue: Constant | undefined = undefined;
  /** The first block. Only meaningful in a definition. */
  readonly entry: Block = null!;
  readonly lastBlock: Block | null = null;
  /** Every argument and instruction has an `id` below this. */
  readonly valueIdLimit: number;
  /** Every block has an `id` below this. */
  readonly blockIdLimit: number = 0;
  /** Grows with every change to the body or the attributes. */
  readonly version: number = 0;
  /** Grows with every change to the blocks or the edges between them. */
  readonly controlFlowVersion: number = 0;
  /** What is known of its source variables, if anything. No change to that counts as a change to the function. */
  readonly debugRecords: DebugRecords | undefined = undefined;
  private attributeList: AttributeList;
  private personalityRoutine: Constant | undefined = undefined;
  private analyses: Map<Analysis<unknown>, CachedAnalysis> | null = null;

  /** @internal */
  constructor(module: Module, name: string, type: FunctionType, addressSpace: number) {
    super("function", module, name, type, addressSpace);
    this.functionType = type;
    this.arguments = type.parameters.map((parameter, index) => new Argument(this, parameter, index));
    this.valueIdLimit = this.arguments.length;
    this.intrinsic = intrinsicOf(name);
    this.attributeList = (this.intrinsic !== "" && impliedAttributes(this.intrinsic)) || AttributeList.empty;
  }

  get isDeclaration(): boolean {
    return this.entry === null;
  }

  get attributes(): AttributeList {
    return this.attributeList;
  }

  set attributes(attributes: AttributeList) {
    if (attributes === this.attributeList) return;
    this.attributeList = attributes;
    (this as Mutable<IrFunction>).version++;
  }

  /** Gives it a function attribute, such as `noinline`, or `frame-pointer` with the value `all`. */
  addAttribute(name: string, value: AttributeValue = true): this {
    setChecked(this, this.attributes.withFunction(withNamed(this.attributes.function, name, value)));
    return this;
  }

  /** Gives its result an attribute, such as `zeroext`. */
  addResultAttribute(name: string, value: AttributeValue = true): this {
    setChecked(this, this.attributes.withResult(withNamed(this.attributes.result, name, value)));
    return this;
  }

  /** Whether it has the function attribute. */
  hasAttribute(name: string): boolean {
    return this.attributeList.function.has(name);
  }

  /** The routine that the unwinder asks about this function's landing pads. */
  get personality(): Constant | undefined {
    return this.personalityRoutine;
  }

  set personality(personality: Constant | undefined) {
    if (personality !== undefined) noteConstantUse(personality);
    this.personalityRoutine = personality;
  }

  /** Puts a debug record just before an instruction, or last in a block. */
  addDebugRecord(record: DebugRecord, position: Instruction | Block): void {
    (this as Mutable<IrFunction>).debugRecords ??= new DebugRecords(this);
    const before = position instanceof Block ? (position.isTerminated ? position.last : null) : position;
    if (before === null) this.debugRecords!.add(record, position as Block, (position as Block).last);
    else this.debugRecords!.add(record, before.block, before.previous);
  }

  /** The blocks in their listed order. Any of them may be erased on the way. */
  get blocks(): Iterable<Block> {
    return new BlockIterator(this.entry);
  }

  /** Every instruction, block by block. The current one may be erased on the way. */
  get instructions(): Iterable<Instruction> {
    return new InstructionIterator(this.entry, "function");
  }

  /** Adds an empty block, at the end or before another. The first block is the entry. */
  addBlock(name = "", before: Block | null = null): Block {
    const block = new Block(this, (this as Mutable<IrFunction>).blockIdLimit++, name);
    this.linkBlock(block, before);
    return block;
  }

  /** Erases every block, leaving a declaration. */
  eraseBody(): void {
    (this as Mutable<IrFunction>).debugRecords = undefined;
    while (this.lastBlock !== null) this.lastBlock.erase();
    this.personality = undefined;
    this.forgetAnalyses();
  }

  /** Takes over the body of `donor`, which becomes a declaration. Uses of the donor's arguments are left as they are. */
  takeBodyFrom(donor: IrFunction): void {
    for (const block of donor.blocks) {
      donor.unlinkBlock(block);
      (block as Mutable<Block>).function = this;
      this.linkBlock(block, null);
    }
    // The donor keeps them too, for its arguments are still to be replaced.
    (this as Mutable<IrFunction>).debugRecords = donor.debugRecords;
    if (this.debugRecords !== undefined) this.debugRecords.owner = this;
    donor.forgetAnalyses();
    this.compactIds();
  }

  /** Renumbers values and blocks densely. Every table over their ids becomes stale, and every analysis is dropped. */
  compactIds(): void {
    const self = this as Mutable<IrFunction>;
    self.valueIdLimit = this.arguments.length;
    self.blockIdLimit = 0;
    for (let block: Block | null = this.entry; block !== null; block = block.next) {
      (block as Mutable<Block>).id = self.blockIdLimit++;
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        (instruction as Mutable<Instruction>).id = self.valueIdLimit++;
      }
    }
    this.forgetAnalyses();
  }

  /** The result of an analysis, computed now unless what it depends on is unchanged since the last time. */
  analysis<Result>(analysis: Analysis<Result>): Result {
    const version = analysis.dependsOn === "control-flow" ? this.controlFlowVersion : this.version;
    const cached = this.analyses?.get(analysis);
    if (cached !== undefined && cached.version === version) return cached.result as Result;
    const result = analysis.compute(this);
    this.analyses ??= new Map();
    this.analyses.set(analysis, { version, result });
    return result;
  }

  /** Frees the cached analyses. Correctness never needs this. */
  forgetAnalyses(): void {
    this.analyses = null;
  }

  /** @internal */
  touchControlFlow(): void {
    (this as Mutable<IrFunction>).version++;
    (this as Mutable<IrFunction>).controlFlowVersion++;
  }

  /** @internal */
  linkBlock(block: Block, before: Block | null): void {
    const previous = before === null ? this.lastBlock : before.previous;
    const node = block as Mutable<Block>;
    node.previous = previous;
    node.next = before;
    node.isAttached = true;
    if (previous === null) (this as Mutable<IrFunction>).entry = block;
    else (previous as Mutable<Block>).next = block;
    if (before === null) (this as Mutable<IrFunction>).lastBlock = block;
    else (before as Mutable<Block>).previous = block;
    this.touchControlFlow();
  }

  /** @internal */
  unlinkBlock(block: Block): void {
    const { previous, next } = block;
    if (previous === null) (this as Mutable<IrFunction>).entry = next!;
    else (previous as Mutable<Block>).next = next;
    if (next === null) (this as Mutable<IrFunction>).lastBlock = previous;
    else (next as Mutable<Block>).previous = previous;
    (block as Mutable<Block>).isAttached = false;
    this.touchControlFlow();
  }
}
