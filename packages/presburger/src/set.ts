// Sets of integer tuples, defined by Presburger formulas over parameters.
import { Family, type Piece, run } from "./family.ts";
import { parsePieces } from "./notation/parse.ts";
import type { Parameter } from "./parameter.ts";

/** A union of sets of tuples, such as `[n] -> { S[i] : 0 <= i < n; T[i, j] : j = 2i }`. */
export class IntegerSet extends Family<IntegerSet> {
  /**
   * Reads isl's notation. A parameter's name means the one in `parameters`, or else `Parameter.named`.
   * @throws SyntaxError, with the position.
   */
  static parse(text: string, parameters: readonly Parameter[] = []): IntegerSet {
    return new IntegerSet(...parsePieces(text, parameters, "set"));
  }

  /** @internal */
  make(parameters: readonly Parameter[], pieces: readonly Piece[]): IntegerSet {
    return new IntegerSet(parameters, pieces);
  }

  /** Removes `count` coordinates from every tuple, exactly: a point stays if some values of them complete it. */
  projectOut(first: number, count: number): IntegerSet {
    const pieces = this.pieces.map((piece) => {
      const { name, size } = piece.tuples[0] ?? { name: "", size: 0 };
      if (first < 0 || count < 0 || first + count > size) {
        throw new RangeError(`cannot project ${count} coordinates from position ${first} out of a tuple of ${size}`);
      }
      return this.select(piece, [{ name, size: size - count }], run(0, size).toSpliced(first, count));
    });
    return new IntegerSet(this.parameters, pieces);
  }

  /** The values of the parameters for which it has a point. */
  parameterValues(): IntegerSet {
    return new IntegerSet(
      this.parameters,
      this.pieces.map((piece) => this.select(piece, [], [])),
    );
  }
}
