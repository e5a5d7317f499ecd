// The sizes and alignments of types, from a module's `target datalayout` string.

import { unboxed } from "../arithmetic/boxing.ts";
import { CompileError, unsupported } from "../diagnostics.ts";
import { type IntType, type StructType, type Type, type TypeNode, types } from "./type.ts";

/** In bytes. */
interface Alignments {
  readonly abi: number;
  readonly preferred: number;
}

/** @internal What one layout says of one type. The type keeps the last that was asked for. */
export interface Measures extends Alignments {
  readonly layout: DataLayout;
  readonly bits: number;
  readonly storeSize: number;
  readonly size: number;
  readonly offsets: readonly number[];
}

const NO_OFFSETS: readonly number[] = [];

const DEFAULTS = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

/** What the 64-bit targets have in common, and LLVM's defaults lack. */
const PROVISIONAL = "i64:64-i128:128-f80:128";

const alignUp = (size: number, align: number): number => unboxed(Math.ceil(size / align) * align);
const powerOfTwoCeiling = (size: number): number => (size <= 1 ? 1 : unboxed(2 ** (32 - Math.clz32(size - 1))));

/** How a target lays values out in memory. Sizes and alignments are in bytes. Only little-endian layouts are taken. */
export class DataLayout {
  /** LLVM's defaults, for a module that states no layout. */
  static readonly unspecified: DataLayout = new DataLayout("");

  /**
   * The layout of a new module, whose target is not known yet: that of the 64-bit targets, without a text. It remembers
   * the sizes that it gives, so that a target which disagrees can be refused.
   */
  static provisional(): DataLayout {
    return Object.assign(new DataLayout(PROVISIONAL), { text: "", sized: new Set() });
  }

  /** The layout as a module spells it. */
  readonly text: string;
  /** The width of a pointer in the default address space. */
  readonly pointerBits: number;
  /** The integer type as wide as such a pointer, in which addresses are computed. */
  readonly indexType: IntType;
  /** The alignment of the stack at calls; 0 if the layout does not say. */
  readonly stackAlign: number = 0;
  private readonly nonIntegralSpaces: readonly number[] = [];
  private readonly pointerWidths = new Map<number, number>();
  /** By the letter and number that the layout uses: `i32`, `f80`, `v128`, `p0`, `a0`. */
  private readonly specified = new Map<string, Alignments>();
  private readonly sized: Set<Type> | undefined = undefined;
  private readonly measured = new WeakMap<Type, Measures>();

  constructor(text: string) {
    this.text = text;
    for (const part of [...DEFAULTS.split("-"), ...(text === "" ? [] : text.split("-"))]) {
      if (part === "E") throw unsupported("a big-endian data layout");
      if (/^ni(:\d+)+$/.test(part)) this.nonIntegralSpaces = part.split(":").slice(1).map(Number);
      // `s` once gave the alignment of stack objects, and LLVM passes over it.
      if (/^(e|m:[elmoxwa]|ni(:[1-9]\d*)+|[PAG]\d+|F[in]\d+|s\d*(:\d+)*)$/.test(part)) continue;
      const match = /^([pifvanS])(\d*)((?::\d+)*)$/.exec(part);
      if (match === null) throw new CompileError(`the data layout has a part '${part}' that means nothing`);
      const [letter, first] = [match[1], Number(match[2])];
      const numbers = match[3].split(":").slice(1).map(Number);
      if (letter === "S") this.stackAlign = first / 8;
      else if (letter !== "n") {
        if (letter === "p") this.pointerWidths.set(first, numbers.shift() ?? 0);
        const [abi, preferred = abi] = numbers.map((bits) => Math.max(1, bits / 8));
        if (![abi, preferred].every((bytes) => bytes === powerOfTwoCeiling(bytes))) {
          throw new CompileError(`the part '${part}' of the data layout needs an alignment that is a power of two`);
        }
        if (preferred < abi || (letter + first === "i8" && abi !== 1))
          throw new CompileError(`the part '${part}' of the data layout has an alignment that it cannot have`);
        this.specified.set(letter + first, { abi, preferred });
      }
    }
    this.pointerBits = this.pointerWidths.get(0)!;
    this.indexType = types.int(this.pointerBits);
  }

  /**
   * Whether a type is a pointer, or a vector of them, that has no stable value as an integer, as under a moving
   * collector. No pass may add a conversion between it and an integer.
   */
  isNonIntegral({ scalar }: Type): boolean {
    return scalar.kind === "pointer" && this.nonIntegralSpaces.includes(scalar.addressSpace);
  }

  /** The bits that a value holds: 1 for `i1`, 80 for `x86_fp80`, 4 for `<4 x i1>`. */
  bitsOf(type: Type): number {
    return this.measuresOf(type).bits;
  }

  /** The bytes that a load or store touches. */
  storeSizeOf(type: Type): number {
    return this.measuresOf(type).storeSize;
  }

  /** The distance between two elements of an array: the store size with its padding, C's `sizeof`. */
  sizeOf(type: Type): number {
    this.sized?.add(type);
    return this.measuresOf(type).size;
  }

  /** The alignment that the ABI demands. */
  alignOf(type: Type): number {
    return this.measuresOf(type).abi;
  }

  /** The alignment that an object of this type is given when nothing else decides. */
  preferredAlignOf(type: Type): number {
    return this.measuresOf(type).preferred;
  }

  /** The offset of each field of a struct. */
  fieldOffsets(type: StructType): readonly number[] {
    this.sized?.add(type);
    return this.measuresOf(type).offsets;
  }

  /** For a provisional layout, a type whose size or offsets it has given, and which `other` lays out differently. */
  findDisagreement(other: DataLayout): Type | undefined {
    return [...(this.sized ?? [])].find((type) => {
      const [ours, theirs] = [this.measuresOf(type), other.measuresOf(type)];
      return ours.size !== theirs.size || ours.offsets.some((offset, i) => offset !== theirs.offsets[i]);
    });
  }

  private measuresOf(type: Type): Measures {
    const last = (type as unknown as TypeNode).measures;
    if (last !== null && last.layout === this) return last;
    const measures = this.measured.get(type) ?? this.measure(type);
    this.measured.set(type, measures);
    (type as unknown as TypeNode).measures = measures;
    return measures;
  }

  private measure(type: Type): Measures {
    switch (type.kind) {
      case "int": {
        // An unlisted width is aligned as the next wider listed one, or else as the widest.
        const listed = [...this.specified.keys()].filter((key) => key[0] === "i").map((key) => Number(key.slice(1)));
        const wider = listed.filter((bits) => bits >= type.bits);
        return this.measureScalar(type.bits, `i${wider.length > 0 ? Math.min(...wider) : Math.max(...listed)}`);
      }
      case "float":
        return this.measureScalar(type.bits, `f${type.bits}`);
      case "pointer": {
        const space = this.pointerWidths.has(type.addressSpace) ? type.addressSpace : 0;
        return this.measureScalar(this.pointerWidths.get(space)!, `p${space}`);
      }
      case "vector": {
        const bits = type.length * this.bitsOf(type.element);
        return this.measureScalar(bits, `v${bits}`);
      }
      case "array": {
        const { size, abi, preferred } = this.measuresOf(type.element);
        return this.measureAggregate(type.length * size, abi, preferred, NO_OFFSETS);
      }
      case "struct":
        return this.measureStruct(type);
      default:
        throw new CompileError(`the type ${type} has no size`);
    }
  }

  private measureScalar(bits: number, name: string): Measures {
    const storeSize = Math.ceil(bits / 8);
    const natural = powerOfTwoCeiling(storeSize);
    const { abi, preferred } = this.specified.get(name) ?? { abi: natural, preferred: natural };
    return { layout: this, bits, storeSize, size: alignUp(storeSize, abi), abi, preferred, offsets: NO_OFFSETS };
  }

  private measureAggregate(size: number, abi: number, preferred: number, offsets: readonly number[]): Measures {
    return { layout: this, bits: size * 8, storeSize: size, size, abi, preferred, offsets };
  }

  private measureStruct(type: StructType): Measures {
    if (type.isOpaque) throw new CompileError(`the opaque type ${type} has no size`);
    let size = 0;
    let align = 1;
    const offsets = type.fields.map((field) => {
      const fieldAlign = type.isPacked ? 1 : this.alignOf(field);
      const offset = alignUp(size, fieldAlign);
      size = offset + this.measuresOf(field).size;
      align = Math.max(align, fieldAlign);
      return offset;
    });
    const least = this.specified.get("a0")!;
    const abi = type.isPacked ? 1 : Math.max(align, least.abi);
    return this.measureAggregate(alignUp(size, align), abi, Math.max(align, least.preferred), offsets);
  }
}
