// Binary relations between integer tuples. Each operation lays polyhedra over one another and projects.
import { Family, isSameTuple, type Piece, run, sizeOf } from "./family.ts";
import { parsePieces } from "./notation/parse.ts";
import type { Parameter } from "./parameter.ts";
import { IntegerSet } from "./set.ts";

/** A union of relations, such as `[n] -> { S[i] -> A[i + 1] : 0 <= i < n }`. */
export class Relation extends Family<Relation> {
  /**
   * Reads isl's notation. A parameter's name means the one in `parameters`, or else `Parameter.named`.
   * @throws SyntaxError, with the position.
   */
  static parse(text: string, parameters: readonly Parameter[] = []): Relation {
    return new Relation(...parsePieces(text, parameters, "relation"));
  }

  /** @internal */
  make(parameters: readonly Parameter[], pieces: readonly Piece[]): Relation {
    return new Relation(parameters, pieces);
  }

  /** The same pairs, each turned round. */
  inverse(): Relation {
    const pieces = this.pieces.map((piece) => {
      const [from, to] = piece.tuples;
      return this.select(piece, [to, from], [...run(from.size, to.size), ...run(0, from.size)]);
    });
    return new Relation(this.parameters, pieces);
  }

  /** The points that are related to something. */
  domain(): IntegerSet {
    const pieces = this.pieces.map((piece) => this.select(piece, [piece.tuples[0]], run(0, piece.tuples[0].size)));
    return new IntegerSet(this.parameters, pieces);
  }

  /** The points that something is related to. */
  range(): IntegerSet {
    return this.inverse().domain();
  }

  /** The pairs whose first point is in the set. A set without a tuple restricts the parameters of every pair. */
  intersectDomain(set: IntegerSet): Relation {
    const [a, b] = this.alignedWith(set);
    const pieces = a.pieces.flatMap((ours) =>
      b.pieces
        .filter(({ tuples }) => tuples.length === 0 || isSameTuple(tuples[0], ours.tuples[0]))
        .map((theirs) => ({ tuples: ours.tuples, polyhedron: a.overlay(ours, theirs, 0, sizeOf(ours.tuples)) })),
    );
    return new Relation(a.parameters, pieces);
  }

  /** The pairs whose second point is in the set. */
  intersectRange(set: IntegerSet): Relation {
    return this.inverse().intersectDomain(set).inverse();
  }

  /** The image of a set. */
  apply(set: IntegerSet): IntegerSet {
    return this.intersectDomain(set).range();
  }

  /** Composition: `x -> z` wherever this has `x -> y` and `next` has `y -> z`. It is isl's `apply_range`. */
  andThen(next: Relation): Relation {
    const [a, b] = this.alignedWith(next);
    const pieces: Piece[] = [];
    for (const ours of a.pieces) {
      const [from, middle] = ours.tuples;
      for (const theirs of b.pieces) {
        if (!isSameTuple(middle, theirs.tuples[0])) continue;
        const to = theirs.tuples[1];
        const tuples = [from, middle, to];
        const polyhedron = a.overlay(ours, theirs, from.size, sizeOf(tuples));
        if (polyhedron.isEmpty()) continue;
        const ends = [...run(0, from.size), ...run(from.size + middle.size, to.size)];
        pieces.push(a.select({ tuples, polyhedron }, [from, to], ends));
      }
    }
    return new Relation(a.parameters, pieces);
  }
}
