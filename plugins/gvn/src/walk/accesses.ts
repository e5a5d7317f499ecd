// The accesses of each block, and the search back through them for what a load would read.
import {
  type AliasAnalysis,
  argumentLocation,
  blockOperationOf,
  Effect,
  haveSameVariablePart,
  isOpaqueCall,
  type LinearAddress,
  type MemoryLocation,
  type Timing,
} from "@ordo/analysis";
import {
  type Block,
  Builder,
  type CallInstruction,
  constants,
  type DataLayout,
  type Instruction,
  type IrFunction,
  type LoadInstruction,
  readConstant,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { intersectPromises } from "@ordo/transform";
import { canExtract, extract, filledConstant } from "../coerce.ts";

/** How many accesses and blocks the search for one load may pass. */
const MAX_STEPS = 2000;

/** A plain load, or anything that may write. Those of a block are linked from the last to the first. */
export interface Access {
  readonly instruction: Instruction;
  readonly earlier: Access | undefined;
  /** For a load: its result, or what has replaced it. */
  result: Value | undefined;
  /** For a load that the walk has passed: where it reads. */
  readonly address: LinearAddress | undefined;
}

/** Where the contents of a location can be had: a value, or a part of what a store wrote. */
export interface Source {
  readonly value: Value;
  /** Whether the value is an earlier load of the location. */
  readonly isLoad: boolean;
  readonly part: { readonly store: StoreInstruction; readonly offset: number } | undefined;
}

/** What a search finds in a block: the contents, something that may change them, or neither. */
export type Finding = Source | "changed" | "nothing";

const whole = (value: Value): Source => ({ value, isLoad: false, part: undefined });

/** The last access of each block. The walk lists those that it passes, and the others are listed on demand. */
export class Accesses {
  private readonly lasts: (Access | undefined | null)[];

  constructor(fn: IrFunction) {
    this.lasts = new Array(fn.blockIdLimit).fill(null);
  }

  set(block: Block, last: Access | undefined): void {
    this.lasts[block.id] = last;
  }

  lastIn(block: Block): Access | undefined {
    let last = this.lasts[block.id];
    if (last !== null) return last;
    last = undefined;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (instruction.isPure) continue;
      const isLoad = instruction.kind === "load" && instruction.isSimple;
      if (isLoad || instruction.mayWriteMemory)
        last = { instruction, earlier: last, result: isLoad ? instruction : undefined, address: undefined };
    }
    this.lasts[block.id] = last;
    return last;
  }
}

/** Whether metadata can make the result of a load poison. */
const restrictsResult = ({ attachments }: Instruction): boolean =>
  attachments.some(({ name }) => name === "range" || name === "nonnull" || name === "align");

/** The search for what one load reads. */
export class Search {
  readonly load: LoadInstruction;
  readonly address: LinearAddress;
  steps = 0;
  /** A scope of `noalias` metadata is trusted only until the search passes a place where it may begin. */
  timing: Timing = "same-iteration";
  private exposed: boolean | undefined = undefined;
  private readonly location: MemoryLocation;
  private readonly aliases: AliasAnalysis;
  private readonly layout: DataLayout;

  constructor(load: LoadInstruction, address: LinearAddress, aliases: AliasAnalysis, layout: DataLayout) {
    this.load = load;
    this.address = address;
    this.location = { pointer: load.pointer, size: layout.storeSizeOf(load.type), access: load };
    this.aliases = aliases;
    this.layout = layout;
  }

  get isExhausted(): boolean {
    return this.steps > MAX_STEPS;
  }

  /** Searches from an access back to the start of its block. */
  scan(last: Access | undefined): Finding {
    const { address, load } = this;
    if (++this.steps > MAX_STEPS) return "changed";
    for (let access = last; access !== undefined; access = access.earlier) {
      if (++this.steps > MAX_STEPS) return "changed";
      const { instruction, result } = access;
      if (result === undefined) {
        const finding = this.inspectWriter(instruction);
        if (finding !== "nothing") return finding;
      } else if (result.type === load.type && instruction !== load) {
        const theirs = access.address ?? this.aliases.addressOf(instruction.operand(0));
        if (theirs.offset !== address.offset || !haveSameVariablePart(theirs, address)) continue;
        if (result.isInstruction() && !result.isAttached) continue;
        if (result === instruction) return { value: result, isLoad: true, part: undefined };
        // What replaced a load may rest on other loads, whose metadata is out of reach here.
        if (!restrictsResult(instruction)) return whole(result);
      }
    }
    return "nothing";
  }

  /** Whether a call that knows nothing of this function may write the location. */
  private isExposed(): boolean {
    this.exposed ??= !this.aliases.isPrivate(this.location.pointer) && !this.aliases.isReadOnly(this.location);
    return this.exposed;
  }

  private inspectWriter(writer: Instruction): Finding {
    if (writer.kind === "call") {
      const { intrinsic } = writer;
      if (intrinsic === "" && isOpaqueCall(writer) && this.isExposed()) return "changed";
      if (intrinsic === "experimental.noalias.scope.decl") this.timing = "any-scopes";
      if (intrinsic === "experimental.noalias.scope.decl" || intrinsic === "assume") return "nothing";
      if (intrinsic === "lifetime.start" || intrinsic === "lifetime.end") {
        const { base } = this.address;
        if (writer.operand(0) === base)
          return intrinsic === "lifetime.end" ? "changed" : whole(constants.undef(this.load.type));
        if (base.kind === "alloca" ? writer.operand(0).kind === "alloca" : base.kind === "argument") return "nothing";
      }
    }
    if ((this.aliases.effectOn(writer, this.location, this.timing) & Effect.Write) === 0) return "nothing";
    if (writer.kind === "store") return (writer.isSimple && this.readStore(writer)) || "changed";
    const operation = blockOperationOf(writer);
    const constant = operation && this.readBlock(writer as CallInstruction, operation);
    return constant === undefined ? "changed" : whole(constant);
  }

  /** How far into `size` bytes at `pointer` the load lies, or -1 if it is not wholly within. */
  private offsetWithin(pointer: Value, size: number): number {
    const written = this.aliases.addressOf(pointer);
    const offset = this.address.offset - written.offset;
    return offset >= 0 && offset + this.location.size <= size && haveSameVariablePart(written, this.address)
      ? offset
      : -1;
  }

  private readStore(store: StoreInstruction): Source | undefined {
    const { value } = store;
    const { type } = this.load;
    const offset = this.offsetWithin(store.pointer, this.layout.storeSizeOf(value.type));
    if (offset < 0) return undefined;
    if (value.type === type) return whole(value);
    const constant = value.isConstant() ? readConstant(value, offset, type, this.layout) : undefined;
    if (constant !== undefined) return whole(constant);
    return canExtract(value.type, type) ? { value, isLoad: false, part: { store, offset } } : undefined;
  }

  private readBlock(call: CallInstruction, operation: "copy" | "fill"): Value | undefined {
    const { pointer, size } = argumentLocation(call, 0);
    const isPlain = size < Number.POSITIVE_INFINITY && call.operand(3) === constants.false;
    const offset = isPlain ? this.offsetWithin(pointer, size) : -1;
    if (offset < 0) return undefined;
    const { type } = this.load;
    if (operation === "fill") return filledConstant(call.operand(1), type, this.layout);
    const { base, terms, offset: start } = this.aliases.addressOf(call.operand(1));
    const initializer = base.kind === "variable" && base.isReadOnly ? base.definiteInitializer : undefined;
    return initializer && terms.length === 0 ? readConstant(initializer, start + offset, type, this.layout) : undefined;
  }

  /** The value that a source gives the load. A part is taken out before `position`, or else beside its store. */
  take({ value, isLoad, part }: Source, position?: Instruction): Value {
    if (part !== undefined) return extract(new Builder(position ?? part.store), value, part.offset, this.load.type);
    if (isLoad) intersectPromises(value as Instruction, this.load);
    return value;
  }
}
