// A machine's legality, indexed for the questions that are asked of every node: is this operation legal, and how is
// a value of this type held in registers.
import { type DagKind, type DagLegality, dagKindIndex, type Type, types, type VectorType } from "@ordo/core";
import type { CallingRules } from "./abi.ts";
import type { Legality, LegalityRow } from "./legality.ts";

/**
 * How a value of an illegal type is held: as `count` pieces of type `piece`, which may be illegal in turn.
 *
 * - `limbs`: an integer, lowest limb first. The bits of the top limb that lie past its width may be anything.
 * - `soft`: a float, as one integer of its bits.
 * - `registers`: a vector, in legal vectors. The lanes past its length may be anything.
 * - `lanes`: a vector, lane by lane.
 * - `mask`: a vector of `i1`, as one lane mask. Within a block its lanes have whatever width was handy.
 */
export interface Shape {
  readonly form: "legal" | "limbs" | "soft" | "registers" | "lanes" | "mask";
  readonly piece: Type;
  readonly count: number;
}

/** What the selector takes at every legal type without a row. */
const ALWAYS_LEGAL =
  "int float aggregate undef global symbol slot blockaddress register result export entry tokenfactor load store " +
  "atomicrmw cmpxchg fence alloca stacksave stackrestore vastart call landingpad asm intrinsic target targeteffect " +
  "br condbr jumptable indirectbr invoke tailcall ret unreachable";

const IMPLIED: LegalityRow = { kinds: [], types: [] };

/** A {@link Legality}, ready for use. Make one for each target. */
export class LegalityTable implements DagLegality {
  readonly description: Legality;
  readonly abi: CallingRules;
  /** @internal The legal integer types but `i1`, narrowest first. */
  readonly integers: readonly Type[];
  /** @internal The widest legal integer. */
  readonly word: Type;
  /** @internal The size of a narrow vector register, or 0 if there are none. */
  readonly vectorBits: number;
  private readonly legalTypes: Uint8Array;
  /** By the kind's index, and then the type's id. */
  private readonly rows: (LegalityRow[] | undefined)[][] = Array.from({ length: 256 }, () => []);
  private readonly alwaysLegal = new Uint8Array(256);
  private readonly shapes = new Map<Type, Shape>();
  private readonly registerLists = new Map<Type, readonly Type[]>();

  constructor(description: Legality, abi: CallingRules) {
    this.abi = abi;
    this.description = description;
    const legal = [types.void, types.i1, ...description.types];
    this.legalTypes = new Uint8Array(Math.max(...legal.map((type) => type.id)) + 1);
    for (const type of legal) this.legalTypes[type.id] = 1;
    this.integers = legal.filter((type) => type.kind === "int" && type.bits > 1).sort((a, b) => a.bits - b.bits);
    this.word = this.integers.at(-1)!;
    const vector = legal.find((type) => type.kind === "vector");
    this.vectorBits = vector === undefined ? 0 : vector.length * vector.element.bits;
    for (const kind of ALWAYS_LEGAL.split(" ")) this.alwaysLegal[dagKindIndex(kind as DagKind)] = 1;
    const scalars = [types.i1, ...this.integers];
    const vectors = legal.filter((type) => type.kind === "vector");
    const implied: LegalityRow[] = [
      { kinds: ["trunc", "anyext"], types: scalars, from: scalars },
      { kinds: ["zext"], types: this.integers, from: [types.i1] },
      { kinds: ["and", "or", "xor"], types: [types.i1] },
      { kinds: ["bitcast"], types: vectors, from: vectors },
      { kinds: ["half", "concat"], types: vectors },
    ];
    for (const row of [...description.operations, ...implied]) {
      for (const kind of row.kinds) {
        const byType = this.rows[dagKindIndex(kind)];
        for (const { id } of row.types) if (byType[id]?.push(row) === undefined) byType[id] = [row];
      }
    }
  }

  isLegalType(type: Type): boolean {
    const { legalTypes } = this;
    const { id } = type;
    return id < legalTypes.length && legalTypes[id] === 1;
  }

  isLegal(kind: DagKind, type: Type, from?: Type): boolean {
    const row = this.rowFor(dagKindIndex(kind), type, from);
    return row !== undefined && row.lower === undefined && this.isLegalType(type);
  }

  /** @internal Whether the target has a way to do it, be that an instruction or a lowering of its own. */
  has(kind: DagKind, type: Type, from?: Type): boolean {
    return this.rowFor(dagKindIndex(kind), type, from) !== undefined;
  }

  /** @internal The row that decides, if there is one. */
  rowFor(kindIndex: number, type: Type, from: Type | undefined): LegalityRow | undefined {
    const byType = this.rows[kindIndex];
    const rows = type.id < byType.length ? byType[type.id] : undefined;
    for (let i = 0; rows !== undefined && i < rows.length; i++) {
      const row = rows[i];
      if (from === undefined || (row.from === undefined ? this.isLegalType(from) : row.from.includes(from))) return row;
    }
    return this.alwaysLegal[kindIndex] === 1 && this.isLegalType(type) ? IMPLIED : undefined;
  }

  /** @internal The narrowest legal integer with at least `bits`, or else the widest. */
  integerFor(bits: number): Type {
    return this.integers.find((type) => type.bits >= bits) ?? this.word;
  }

  /** @internal The narrowest legal vector of `element` that has `lanes` lanes, or else the widest; if there is one. */
  vectorOf(element: Type, lanes = 1): VectorType | undefined {
    let found: VectorType | undefined;
    for (const type of this.description.types) {
      if (type.kind === "vector" && type.element === element && (found?.length ?? 0) < lanes) found = type;
    }
    return found;
  }

  /** @internal How a scalar or vector without pointers is held. */
  shapeOf(type: Type): Shape {
    let shape = this.shapes.get(type);
    if (shape === undefined) {
      shape = this.computeShape(type);
      this.shapes.set(type, shape);
    }
    return shape;
  }

  private computeShape(type: Type): Shape {
    if (this.isLegalType(type)) return { form: "legal", piece: type, count: 1 };
    if (type.kind === "float") return { form: "soft", piece: types.int(type.bits), count: 1 };
    if (type.kind !== "vector") {
      const piece = this.integerFor(type.bits);
      return { form: "limbs", piece, count: Math.ceil(type.bits / piece.bits) };
    }
    const { element, length } = type;
    if (element === types.i1) {
      const fitting = 2 ** Math.floor(Math.log2(Math.max(8, this.vectorBits / length)));
      return { form: "mask", piece: types.vector(types.int(Math.min(fitting, 64)), length), count: 1 };
    }
    const piece = length > 1 ? this.vectorOf(element, length) : undefined;
    if (piece === undefined) return { form: "lanes", piece: element, count: length };
    return { form: "registers", piece, count: Math.ceil(length / piece.length) };
  }

  /** @internal The legal types of the registers that hold a scalar or vector without pointers. */
  registerTypes(type: Type): readonly Type[] {
    let list = this.registerLists.get(type);
    if (list === undefined) {
      const { form, piece, count } = this.shapeOf(type);
      list = form === "legal" ? [type] : new Array(count).fill(this.registerTypes(piece)).flat();
      this.registerLists.set(type, list);
    }
    return list;
  }
}
