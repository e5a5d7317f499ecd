// What sets and relations share: a union of polyhedra, each in the space of its tuples. The columns of a polyhedron
// are the constant, the parameters, the tuples' coordinates in order, and its existentials.
import { type Integer, negate } from "./arithmetic/integer.ts";
import { zeroRow } from "./arithmetic/row.ts";
import { printPieces } from "./notation/print.ts";
import { mergeParameters, type Parameter } from "./parameter.ts";
import { simplifyExistentials } from "./polyhedra/existentials.ts";
import type { Polyhedron } from "./polyhedra/polyhedron.ts";
import { coalesce, intersect, lexicographicOptimum, subtract } from "./polyhedra/unions.ts";

/** The `S[i, j]` of isl's notation. Points of tuples that differ in name or size are unrelated. */
export interface Tuple {
  /** It may be empty. */
  readonly name: string;
  readonly size: number;
}

/** One convex part of a set (one tuple), a relation (two), or a set of parameter values (none). */
export interface Piece {
  readonly tuples: readonly Tuple[];
  /** Its columns are the constant, the parameters, the coordinates, and any number of existential variables. */
  readonly polyhedron: Polyhedron;
}

/** Whether two tuples are the same. */
export const isSameTuple = (a: Tuple, b: Tuple): boolean => a.name === b.name && a.size === b.size;

const isSameSpace = (a: Piece, b: Piece): boolean =>
  a.tuples.length === b.tuples.length && a.tuples.every((tuple, i) => isSameTuple(tuple, b.tuples[i]));

/** How many coordinates the tuples have. */
export const sizeOf = (tuples: readonly Tuple[]): number => tuples.reduce((sum, { size }) => sum + size, 0);

/** The integers from `first`, `count` of them. */
export const run = (first: number, count: number): number[] => Array.from({ length: count }, (_, i) => first + i);

/** The operations that sets and relations have in common. Values are immutable. */
export abstract class Family<Self extends Family<Self>> {
  readonly parameters: readonly Parameter[];
  /** They may overlap, and some may be empty. */
  readonly pieces: readonly Piece[];

  constructor(parameters: readonly Parameter[], pieces: readonly Piece[]) {
    this.parameters = parameters;
    this.pieces = pieces;
    if (mergeParameters([], parameters).length < parameters.length) throw new Error("a parameter is listed twice");
    for (const piece of pieces) {
      if (piece.polyhedron.width < this.visible(piece))
        throw new RangeError("a polyhedron is too narrow for its tuples");
    }
  }

  /** @internal */
  abstract make(parameters: readonly Parameter[], pieces: readonly Piece[]): Self;

  /** @internal The first existential column of a piece. */
  visible({ tuples }: Piece): number {
    return 1 + this.parameters.length + sizeOf(tuples);
  }

  /** @internal The same points over a list of parameters that includes its own. */
  over(parameters: readonly Parameter[]): Self {
    if (parameters === this.parameters) return this as unknown as Self;
    const head = [0, ...this.parameters.map((parameter) => 1 + parameters.indexOf(parameter))];
    const pieces = this.pieces.map(({ tuples, polyhedron }) => {
      const rest = run(1 + parameters.length, polyhedron.width - head.length);
      return { tuples, polyhedron: polyhedron.remap(1 + parameters.length + rest.length, [...head, ...rest]) };
    });
    return this.make(parameters, pieces);
  }

  /** @internal Both, over the same parameters. */
  alignedWith<Other extends Family<Other>>(other: Other): [Self, Other] {
    const parameters = mergeParameters(this.parameters, other.parameters);
    return [this.over(parameters), other.over(parameters)];
  }

  /** Replaces the polyhedra of each space. */
  private eachSpace(change: (polyhedra: Polyhedron[], model: Piece) => Polyhedron[]): Self {
    const pieces: Piece[] = [];
    for (let rest = this.pieces; rest.length > 0; ) {
      const model = rest[0];
      const polyhedra = rest.filter((piece) => isSameSpace(piece, model)).map(({ polyhedron }) => polyhedron);
      for (const polyhedron of change(polyhedra, model)) pieces.push({ tuples: model.tuples, polyhedron });
      rest = rest.filter((piece) => !isSameSpace(piece, model));
    }
    return this.make(this.parameters, pieces);
  }

  private polyhedraLike(model: Piece): Polyhedron[] {
    return this.pieces.filter((piece) => isSameSpace(piece, model)).map(({ polyhedron }) => polyhedron);
  }

  union(other: Self): Self {
    const [a, b] = this.alignedWith(other);
    return this.make(a.parameters, [...a.pieces, ...b.pieces]);
  }

  intersect(other: Self): Self {
    const [a, b] = this.alignedWith(other);
    return a.eachSpace((polyhedra, model) =>
      b
        .polyhedraLike(model)
        .flatMap((theirs) => polyhedra.map((ours) => intersect(ours, theirs, a.visible(model))))
        .filter((both) => !both.isEmpty()),
    );
  }

  subtract(other: Self): Self {
    const [a, b] = this.alignedWith(other);
    return a.eachSpace((polyhedra, model) =>
      polyhedra.flatMap((ours) => subtract(ours, b.polyhedraLike(model), a.visible(model))),
    );
  }

  /** Whether it has no point for any value of the parameters. */
  isEmpty(): boolean {
    return this.pieces.every(({ polyhedron }) => polyhedron.isEmpty());
  }

  isSubsetOf(other: Self): boolean {
    return this.subtract(other).isEmpty();
  }

  /** Whether both have the same points, however they are written. */
  equals(other: Self): boolean {
    return this.isSubsetOf(other) && other.isSubsetOf(this as unknown as Self);
  }

  /** The same points in fewer pieces, without empty pieces or redundant inequalities. */
  coalesce(): Self {
    return this.eachSpace((polyhedra, model) => coalesce(polyhedra, this.visible(model)));
  }

  /** The least point of the last tuple, for each value of all that comes before. Where there is no least, nothing. */
  lexmin(): Self {
    return this.optimum(1);
  }

  /** The greatest point of the last tuple, as {@link lexmin} finds the least. */
  lexmax(): Self {
    return this.optimum(-1);
  }

  private optimum(sign: number): Self {
    return this.eachSpace((polyhedra, model) => {
      const visible = this.visible(model);
      return lexicographicOptimum(polyhedra, visible - sizeOf(model.tuples.slice(-1)), visible, sign);
    });
  }

  /** Whether some piece holds the point: the values of the parameters, then the coordinates. Names are ignored. */
  contains(point: readonly Integer[]): boolean {
    return this.pieces.some((piece) => {
      if (this.visible(piece) !== 1 + point.length) return false;
      const zero = zeroRow(piece.polyhedron.width);
      const fixed = point.map((value, i) => zero.with(0, negate(value)).with(1 + i, 1));
      return !piece.polyhedron.where([], fixed).isEmpty();
    });
  }

  /** @internal A piece with new tuples, whose coordinates are the old ones listed in `kept`. The rest are projected out. */
  select(piece: Piece, tuples: readonly Tuple[], kept: readonly number[]): Piece {
    const first = 1 + this.parameters.length;
    let hidden = first + kept.length;
    const columns = run(0, piece.polyhedron.width).map((column) => {
      if (column < first) return column;
      return kept.includes(column - first) ? first + kept.indexOf(column - first) : hidden++;
    });
    return { tuples, polyhedron: simplifyExistentials(piece.polyhedron.remap(hidden, columns), first + kept.length) };
  }

  /** @internal Intersects a piece with another, whose coordinates stand for those from `offset` on, of `size` in all. */
  overlay(piece: Piece, other: Piece, offset: number, size: number): Polyhedron {
    const first = 1 + this.parameters.length;
    const place = (each: Piece, at: number): Polyhedron => {
      const hidden = run(first + size, each.polyhedron.width - this.visible(each));
      const columns = [...run(0, first), ...run(first + at, sizeOf(each.tuples)), ...hidden];
      return each.polyhedron.remap(first + size + hidden.length, columns);
    };
    return intersect(place(piece, 0), place(other, offset), first + size);
  }

  /** In isl's notation. */
  toString(): string {
    return printPieces(this.parameters, this.pieces);
  }
}
