// What one instruction says of a place in memory: that it reads or writes what the place holds, that it may change it,
// or nothing. Most loads name a place that nothing before them has named. A footprint shows that, and they cost no search.
import {
  type AliasAnalysis,
  aliases,
  allocatorKinds,
  argumentLocation,
  blockOperationOf,
  Effect,
  type Escapes,
  escapes,
  Footprint,
  haveSameVariablePart,
  isOpaqueCall,
  type LinearAddress,
  locationOf,
  type MemoryLocation,
  type MemorySsa,
  type MemoryState,
  memorySsa,
  type Timing,
} from "@ordo/analysis";
import {
  type Block,
  constants,
  type DataLayout,
  type Instruction,
  type IrFunction,
  type LoadInstruction,
  readConstant,
  type Type,
  type Value,
} from "@ordo/core";
import { canExtract, canFill, filledConstant } from "./coerce.ts";

/** How many harmless writers are passed between two calls. */
const MAX_PASSED_WRITERS = 32;

/** Contents that need no choice between paths: `value` from `offset` on, or the byte `value` repeated. */
export interface Bytes {
  readonly kind: "value" | "fill";
  readonly value: Value;
  readonly offset: number;
  /** Whether the value is an earlier load of the place. */
  readonly isLoaded: boolean;
}

/** A location that is read as one type. */
export interface Place extends MemoryLocation {
  readonly address: LinearAddress;
  readonly type: Type;
  /** Whether a call that knows nothing of this function may write it, once that has been asked. */
  isExposed: boolean | undefined;
}

const whole = (value: Value): Bytes => ({ kind: "value", value, offset: 0, isLoaded: false });
const isErased = (value: Value): boolean => value.isInstruction() && !value.isAttached;

/** Whether the state is a join or the entry, and no writer. */
const isBlock = (state: MemoryState): state is Block => !("kind" in state);

/** Whether metadata can make the result of an instruction poison. */
export const restrictsResult = ({ attachments }: Instruction): boolean =>
  attachments.some(({ name }) => name === "range" || name === "nonnull" || name === "align" || name === "nofpclass");

/** The memory of one function. */
export class Memory {
  readonly aliases: AliasAnalysis;
  private readonly fn: IrFunction;
  private readonly layout: DataLayout;
  private readonly escapes: Escapes;
  private readonly named = new Footprint();
  private states: MemorySsa | undefined = undefined;

  constructor(fn: IrFunction) {
    this.fn = fn;
    this.aliases = fn.analysis(aliases);
    this.escapes = fn.analysis(escapes);
    this.layout = fn.module.dataLayout;
  }

  /** Few functions need it, so it is built on demand. No writer and no edge changes while a function is numbered. */
  private get ssa(): MemorySsa {
    this.states ??= this.fn.analysis(memorySsa);
    return this.states;
  }

  addressOf(pointer: Value): LinearAddress {
    const address = this.aliases.addressOf(pointer);
    let isStale = isErased(address.base);
    for (let i = 0; i < address.terms.length; i++) isStale ||= isErased(address.terms[i].index);
    if (!isStale) return address;
    this.aliases.forget(pointer);
    return this.aliases.addressOf(pointer);
  }

  /** The place at an address. The metadata of `access` describes it. */
  placeAt(address: LinearAddress, type: Type, access: Instruction | undefined): Place {
    return { pointer: address.base, size: this.layout.storeSizeOf(type), access, address, type, isExposed: undefined };
  }

  /** Says whether the place was named before. */
  addLoad({ type }: LoadInstruction, address: LinearAddress): boolean {
    return this.named.add(address, this.layout.storeSizeOf(type));
  }

  addWriter(writer: Instruction): void {
    if (writer.kind === "store")
      this.named.add(this.addressOf(writer.pointer), this.layout.storeSizeOf(writer.value.type));
    else if (writer.kind === "call" && blockOperationOf(writer) !== undefined) {
      const { pointer, size } = argumentLocation(writer, 0);
      if (size < Number.POSITIVE_INFINITY) this.named.add(this.addressOf(pointer), size);
    }
  }

  isNamed(address: LinearAddress): boolean {
    return this.named.has(address);
  }

  /** Whether an initializer or an allocation may say what is at an address. */
  mayBeInitial({ base, terms }: LinearAddress, countsUndefined: boolean): boolean {
    if (base.isCall()) return allocatorKinds(base).includes(countsUndefined ? "alloc" : "zeroed");
    return base.kind === "alloca" ? countsUndefined : terms.length === 0 && base.kind === "variable" && base.isReadOnly;
  }

  /** How far into `size` bytes at `start` the place lies, or -1 if it is not wholly within. */
  private offsetWithin({ address, size: needed }: Place, start: LinearAddress, size: number): number {
    const offset = address.offset - start.offset;
    const isWithin = offset >= 0 && offset + needed <= size && size < Number.POSITIVE_INFINITY;
    return isWithin && haveSameVariablePart(start, address) ? offset : -1;
  }

  /** The part of a load's result that a place holds, if the load reads all of it. */
  loadedContents(place: Place, load: LoadInstruction): Bytes | undefined {
    const size = load.type === place.type ? place.size : this.layout.storeSizeOf(load.type);
    const offset = size < place.size ? -1 : this.offsetWithin(place, this.aliases.addressOf(load.pointer), size);
    const isWithin = offset >= 0 && canExtract(load.type, offset, place.type, this.layout);
    return isWithin ? { kind: "value", value: load, offset, isLoaded: true } : undefined;
  }

  /** The contents of a place that nothing ever writes. */
  initialContents({ address: { base, offset, terms }, type }: Place): Bytes | undefined {
    const initializer = base.kind === "variable" && base.isReadOnly ? base.definiteInitializer : undefined;
    const constant =
      initializer && terms.length === 0 ? readConstant(initializer, offset, type, this.layout) : undefined;
    return constant && whole(constant);
  }

  /** The contents of a place whose object has just been allocated. */
  freshContents(place: Place): Bytes | undefined {
    const { base } = place.address;
    // The search for an invariant load passes the write that initialized the memory.
    if (this.aliases.isReadOnly(place)) return undefined;
    const kinds = base.kind === "alloca" ? ["alloc", "uninitialized"] : allocatorKinds(base);
    if (!kinds.includes("alloc")) return undefined;
    if (kinds.includes("zeroed")) return whole(constants.zero(place.type));
    return kinds.includes("uninitialized") ? whole(constants.undef(place.type)) : undefined;
  }

  mayWrite(writer: Instruction, place: Place, timing: Timing): boolean {
    const { aliases } = this;
    if (writer.isCall() && isOpaqueCall(writer)) {
      place.isExposed ??= !aliases.isPrivate(place.pointer) && !aliases.isReadOnly(place);
      if (place.isExposed) return !this.escapes.isHiddenFrom(place.pointer, writer);
    }
    return (
      (aliases.effectOn(writer, place, timing) & Effect.Write) !== 0 &&
      !this.escapes.isHiddenFrom(place.pointer, writer)
    );
  }

  /** What the last write before a load leaves in its place, however far away that is. */
  distantContents(place: Place, load: LoadInstruction): Bytes | undefined {
    const state = this.ssa.historyOf(place).stateIn(load.block, load);
    return isBlock(state) ? undefined : this.writtenContents(place, state);
  }

  /** What a store or a fill leaves in a place that it covers. */
  writtenContents(place: Place, writer: Instruction): Bytes | undefined {
    const { type } = place;
    if (writer.kind === "store") {
      const { value, pointer, isSimple } = writer;
      const offset = isSimple
        ? this.offsetWithin(place, this.addressOf(pointer), this.layout.storeSizeOf(value.type))
        : -1;
      if (offset < 0) return undefined;
      const constant = value.isConstant() ? readConstant(value, offset, type, this.layout) : undefined;
      if (constant !== undefined) return whole(constant);
      return canExtract(value.type, offset, type, this.layout)
        ? { kind: "value", value, offset, isLoaded: false }
        : undefined;
    }
    if (blockOperationOf(writer) !== "fill" || this.offsetInBlock(place, writer) < 0) return undefined;
    const byte = writer.operand(1);
    const constant = filledConstant(byte, type, this.layout);
    if (constant !== undefined) return whole(constant);
    return canFill(type) ? { kind: "fill", value: byte, offset: 0, isLoaded: false } : undefined;
  }

  /** The address from which a copy takes all that it leaves in this one. */
  copiedAddress(place: Place, writer: Instruction): LinearAddress | undefined {
    const offset = blockOperationOf(writer) === "copy" ? this.offsetInBlock(place, writer) : -1;
    if (offset < 0) return undefined;
    const source = this.addressOf(writer.operand(1));
    return { base: source.base, offset: source.offset + offset, terms: source.terms, isCutShort: source.isCutShort };
  }

  private offsetInBlock(place: Place, call: Instruction): number {
    if (call.kind !== "call" || call.operand(3) !== constants.false) return -1;
    const { pointer, size } = argumentLocation(call, 0);
    return this.offsetWithin(place, this.addressOf(pointer), size);
  }

  /** Whether a load or a call reads the same memory as an earlier one like it, which dominates it. */
  isUnchanged(earlier: Instruction, later: Instruction): boolean {
    const history =
      later.kind === "load"
        ? this.ssa.historyOf(this.placeAt(this.addressOf(later.pointer), later.type, later))
        : this.ssa.everything;
    const wanted = history.stateIn(earlier.block, earlier);
    let state = history.stateIn(later.block, later);
    for (let steps = 0; state !== wanted; steps++) {
      if (steps === MAX_PASSED_WRITERS || isBlock(state) || state.kind !== "store" || !state.isSimple) return false;
      if ((this.aliases.effectOn(later, locationOf(state), "any-scopes") & Effect.Read) !== 0) return false;
      state = history.stateIn(state.block, state);
    }
    return true;
  }
}
