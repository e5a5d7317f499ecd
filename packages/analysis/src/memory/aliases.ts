// Alias analysis. Two addresses on one base are compared by their linear forms; otherwise the objects that they point
// into are compared; and metadata decides what is left. Every answer is sound, and each query takes bounded time.
import {
  type Analysis,
  type Call,
  type DataLayout,
  defineAnalysis,
  type Instruction,
  type IrFunction,
  MemoryEffect,
  type Statistics,
  type Value,
} from "@ordo/core";
import { metadataSeparates } from "./alias-metadata.ts";
import { commonStride, haveSameVariablePart, type LinearAddress, linearize } from "./linear-address.ts";
import { argumentLocation, locationAround, type MemoryLocation, writesOnlyErrno } from "./location.ts";
import {
  argumentHas,
  isEscapeSource,
  isIdentifiedObject,
  isLocalObject,
  mayEscape,
  objectSize,
  underlyingObjects,
} from "./objects.ts";

/** `must` means that both begin at one address, whatever their sizes. */
export type AliasResult = "no" | "may" | "must";

/** The bits of what an instruction may do to a location. */
export const Effect = { None: 0, Read: 1, Write: 2, Both: 3 } as const;

/**
 * When two accesses happen. By default a value that both mention is the same in both, as within one iteration of a
 * loop. With `any-scopes` that still holds, but the scopes of `noalias` metadata may have begun anew between them.
 * With `any-iterations` the accesses may belong to different iterations.
 */
export type Timing = "same-iteration" | "any-scopes" | "any-iterations";

/** An object that a pointer may come from. */
interface Source {
  readonly object: Value;
  readonly isIdentified: boolean;
  /** In bytes, or `Infinity`. */
  readonly size: number;
}

/** What is known of all the addresses on one base. */
interface Origin {
  /** `undefined` if they are too many to list. */
  readonly objects: readonly Value[] | undefined;
  readonly sources: readonly Source[];
  /** Whether any of them is an identified object. Two origins without one are never told apart. */
  readonly hasIdentified: boolean;
  readonly isReadOnly: boolean;
  isPrivate: boolean | undefined;
}

const UNKNOWN_ORIGIN: Origin = {
  objects: undefined,
  sources: [],
  hasIdentified: false,
  isReadOnly: false,
  isPrivate: false,
};

const always = (): boolean => true;
const isInvariant = (value: Value): boolean =>
  !value.isInstruction() || (value.isAttached && value.block === value.function.entry);

function originOfBase(base: Value, layout: DataLayout): Origin {
  const objects = base.kind === "load" || base.kind === "alloca" ? [base] : underlyingObjects(base);
  if (objects === undefined) return UNKNOWN_ORIGIN;
  const sources: Source[] = [];
  let hasIdentified = objects.length === 0;
  for (let i = 0; i < objects.length; i++) {
    const object = objects[i];
    const isIdentified = isIdentifiedObject(object);
    sources.push({ object, isIdentified, size: isIdentified ? objectSize(object, layout) : Number.POSITIVE_INFINITY });
    hasIdentified ||= isIdentified;
  }
  const isReadOnly = hasIdentified && objects.every(isReadOnlyObject);
  return { objects, sources, hasIdentified, isReadOnly, isPrivate: hasIdentified ? undefined : false };
}

/** Answers which memory two accesses may share. It stays right while a pass makes no new pointer escape. */
export class AliasAnalysis {
  private readonly layout: DataLayout;
  // All by the ids of values, which hash faster than the values do.
  private readonly addresses = new Map<number, LinearAddress>();
  private readonly origins = new Map<number, Origin>();
  private readonly escapes = new Map<number, boolean>();
  private queries = 0;
  private queriesAtLimit = 0;

  /** @internal */
  constructor(fn: IrFunction) {
    this.layout = fn.module.dataLayout;
  }

  /** The pointer as a base, a constant offset and scaled indices. */
  addressOf(pointer: Value): LinearAddress {
    let address = this.addresses.get(pointer.id);
    if (address === undefined) {
      address = linearize(pointer, this.layout);
      this.addresses.set(pointer.id, address);
    }
    return address;
  }

  /** Drops the remembered address of a pointer, after what it is computed from was replaced or lost flags. */
  forget(pointer: Value): void {
    this.addresses.delete(pointer.id);
  }

  private originOf({ base }: LinearAddress): Origin {
    let origin = this.origins.get(base.id);
    if (origin === undefined) {
      origin = originOfBase(base, this.layout);
      this.origins.set(base.id, origin);
    }
    return origin;
  }

  /** The origins of the pointer, through phis and selects; `undefined` if they are too many to list. */
  objectsOf(pointer: Value): readonly Value[] | undefined {
    return this.originOf(this.addressOf(pointer)).objects;
  }

  /** `b - a` in bytes, if that is a constant. */
  distance(a: Value, b: Value): number | undefined {
    if (a === b) return 0;
    const from = this.addressOf(a);
    const to = this.addressOf(b);
    return haveSameVariablePart(from, to) ? this.wrap(to.offset - from.offset) : undefined;
  }

  private wrap(distance: number): number {
    return this.layout.pointerBits === 32 ? distance | 0 : distance;
  }

  /** Whether a pointer to the object may be stored, returned, turned into an integer or kept by a callee. */
  mayEscape(object: Value): boolean {
    let escapes = this.escapes.get(object.id);
    if (escapes === undefined) {
      escapes = mayEscape(object);
      this.escapes.set(object.id, escapes);
    }
    return escapes;
  }

  /** Whether only this run of the function can reach the memory, apart from calls that are handed the pointer. */
  isPrivate(pointer: Value): boolean {
    const origin = this.originOf(this.addressOf(pointer));
    origin.isPrivate ??= origin.objects!.every((object) => !object.isGlobal() && !this.mayEscape(object));
    return origin.isPrivate;
  }

  /** Whether another thread may reach the memory. The caller may have handed it what a `noalias` argument points to. */
  private mayBeShared(pointer: Value): boolean {
    return !this.isPrivate(pointer) || this.objectsOf(pointer)!.some((object) => object.kind === "argument");
  }

  /** Whether nothing writes the location while the function runs. */
  isReadOnly({ pointer, access }: MemoryLocation): boolean {
    if (access?.kind === "load" && access.getMetadata("invariant.load") !== undefined) return true;
    return this.originOf(this.addressOf(pointer)).isReadOnly;
  }

  alias(a: MemoryLocation, b: MemoryLocation, timing: Timing = "same-iteration"): AliasResult {
    return this.compare(a.address ?? this.addressOf(a.pointer), a.size, a.access, b, timing);
  }

  private compare(
    first: LinearAddress,
    size: number,
    access: Instruction | undefined,
    other: MemoryLocation,
    timing: Timing,
  ): AliasResult {
    this.queries++;
    if (size === 0 || other.size === 0) return "no";
    const second = other.address ?? this.addressOf(other.pointer);
    if (first.base === second.base) {
      const isSame = timing === "any-iterations" ? isInvariant : always;
      const result = isSame(first.base) ? this.compareOffsets(first, size, second, other.size, isSame) : "may";
      if (result !== "may") return result;
    } else {
      const ours = this.originOf(first);
      const theirs = this.originOf(second);
      if (ours.objects === undefined || theirs.objects === undefined) this.queriesAtLimit++;
      else if (
        (ours.hasIdentified || theirs.hasIdentified) &&
        this.areApart(ours.sources, size, theirs.sources, other.size)
      )
        return "no";
      else if (first.isCutShort || second.isCutShort) this.queriesAtLimit++;
    }
    return access && other.access && metadataSeparates(access, other.access, timing === "same-iteration")
      ? "no"
      : "may";
  }

  private compareOffsets(
    a: LinearAddress,
    aSize: number,
    b: LinearAddress,
    bSize: number,
    isSame: (value: Value) => boolean,
  ): AliasResult {
    const stride = a.terms.length + b.terms.length === 0 ? 0 : commonStride(a, b, isSame);
    const distance = this.wrap(b.offset - a.offset);
    if (stride === 0 && distance === 0) return "must";
    if (aSize + bSize === Number.POSITIVE_INFINITY) return "may";
    if (stride === 0) return distance >= aSize || -distance >= bSize ? "no" : "may";
    const residue = ((distance % stride) + stride) % stride;
    return residue >= aSize && stride - residue >= bSize ? "no" : "may";
  }

  private areApart(these: readonly Source[], thisSize: number, those: readonly Source[], thatSize: number): boolean {
    for (let i = 0; i < these.length; i++) {
      for (let j = 0; j < those.length; j++) {
        const a = these[i];
        const b = those[j];
        if (a.object === b.object || !(this.excludes(a, b, thatSize) || this.excludes(b, a, thisSize))) return false;
      }
    }
    return true;
  }

  /** Whether `source` is out of the reach of an access of `size` bytes through a pointer that comes from `other`. */
  private excludes(source: Source, other: Source, size: number): boolean {
    if (!source.isIdentified) return false;
    if (other.isIdentified || (size < Number.POSITIVE_INFINITY && size > source.size)) return true;
    if (other.object.kind === "argument" && !source.object.isGlobal()) return true;
    return isEscapeSource(other.object) && !this.mayEscape(source.object);
  }

  /** The {@link Effect} bits of what the instruction may do to the location. */
  effectOn(instruction: Instruction, location: MemoryLocation, timing: Timing = "same-iteration"): number {
    const effect = this.directEffectOn(instruction, location, timing);
    return (effect & Effect.Write) !== 0 && this.isReadOnly(location) ? effect & Effect.Read : effect;
  }

  private directEffectOn(instruction: Instruction, location: MemoryLocation, timing: Timing): number {
    switch (instruction.kind) {
      case "load":
      case "store":
      case "atomicrmw":
      case "cmpxchg": {
        const { kind, isSimple } = instruction;
        const size = this.layout.storeSizeOf(instruction.accessType);
        if (this.compare(this.addressOf(instruction.pointer), size, instruction, location, timing) !== "no") {
          return !isSimple ? Effect.Both : kind === "load" ? Effect.Read : Effect.Write;
        }
        if (isSimple) return Effect.None;
        const { ordering } = instruction;
        const synchronizes = ordering !== "none" && ordering !== "unordered" && ordering !== "monotonic";
        return synchronizes && this.mayBeShared(location.pointer) ? Effect.Both : Effect.None;
      }
      case "fence":
        return this.mayBeShared(location.pointer) ? Effect.Both : Effect.None;
      case "va_arg": {
        const isApart =
          this.isPrivate(location.pointer) &&
          this.alias(locationAround(instruction.pointer), location, timing) === "no";
        return isApart ? Effect.None : Effect.Both;
      }
      default:
        return instruction.isCall() ? this.callEffectOn(instruction, location, timing) : Effect.None;
    }
  }

  private callEffectOn(call: Call, location: MemoryLocation, timing: Timing): number {
    const { intrinsic } = call;
    if (intrinsic === "stackrestore") {
      const isFixed = (object: Value): boolean =>
        object.isGlobal() ||
        object.kind === "argument" ||
        (object.kind === "alloca" && object.isAttached && object.isStatic);
      return this.objectsOf(location.pointer)?.every(isFixed) ? Effect.None : Effect.Write;
    }
    if (intrinsic === "stacksave") return Effect.None;
    // A second return from `setjmp` sees whatever the function has stored since the first.
    if (intrinsic === "" && call.hasAttribute("returns_twice")) return Effect.Both;
    if (location.access && metadataSeparates(call, location.access, timing === "same-iteration")) return Effect.None;
    const { memoryEffects } = call;
    let effect = (memoryEffects & MemoryEffect.Other) >> 4;
    if (effect !== Effect.None && this.isPrivate(location.pointer) && !this.objectsOf(location.pointer)!.includes(call))
      effect = Effect.None;
    if ((effect & Effect.Write) !== 0 && writesOnlyErrno(call) && !this.mayBeErrno(location)) effect &= Effect.Read;
    if (effect === Effect.Both) return effect;
    // An allocator is described as writing only memory of its own, but when it fails it sets `errno` too.
    const mayFail = (memoryEffects & MemoryEffect.WriteInaccessible) !== 0 && intrinsic === "";
    if (mayFail && this.objectsOf(location.pointer)?.some(isErrno)) return Effect.Both;
    for (let i = 0, count = call.argumentCount; i < count && effect !== Effect.Both; i++) {
      if (call.operand(i).type.scalar.kind !== "pointer") continue;
      if (this.alias(argumentLocation(call, i), location, timing) !== "no")
        effect |= argumentEffect(call, i, memoryEffects);
    }
    return effect;
  }

  /** `errno` is an `int` of the C library's. */
  private mayBeErrno({ pointer, size, access }: MemoryLocation): boolean {
    const type = access?.kind === "load" || access?.kind === "store" ? access.accessType : undefined;
    if (size > ERRNO_SIZE && size < Number.POSITIVE_INFINITY) return false;
    if (
      type !== undefined &&
      (type.kind === "float" || type.kind === "pointer") &&
      access!.getMetadata("tbaa") !== undefined
    )
      return false;
    const isOther = (object: Value): boolean =>
      isIdentifiedObject(object) && !(object.kind === "variable" && object.name.includes("errno"));
    return this.objectsOf(pointer)?.every(isOther) !== true;
  }

  /** Adds the queries since the last report to a pass's counters. */
  report(statistics: Statistics): void {
    if (this.queries > 0) statistics.count("alias-queries", this.queries);
    if (this.queriesAtLimit > 0) statistics.count("alias-queries-at-depth-limit", this.queriesAtLimit);
    this.queries = 0;
    this.queriesAtLimit = 0;
  }
}

const ERRNO_SIZE = 4;
const isErrno = (object: Value): boolean => object.isCall() && object.calledFunction?.name === "__errno_location";

function isReadOnlyObject(object: Value): boolean {
  if (object.kind === "variable") return object.isReadOnly;
  return object.kind === "argument" && object.attributes.has("readonly") && isLocalObject(object);
}

function argumentEffect(call: Call, index: number, memoryEffects: number): number {
  if (argumentHas(call, index, "byval")) return Effect.Read;
  const allowed = memoryEffects & MemoryEffect.Arguments;
  if (allowed === Effect.None || argumentHas(call, index, "readnone")) return Effect.None;
  if (argumentHas(call, index, "readonly")) return allowed & Effect.Read;
  return argumentHas(call, index, "writeonly") ? allowed & Effect.Write : allowed;
}

/** The alias analysis of a function: `fn.analysis(aliases)`. It works on demand, so making it costs nothing. */
export const aliases: Analysis<AliasAnalysis> = defineAnalysis({
  name: "aliases",
  dependsOn: "instructions",
  compute: (fn) => new AliasAnalysis(fn),
});
