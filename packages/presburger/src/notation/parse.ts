// Reading isl's notation by recursive descent. Each variable in scope has a column, and a formula evaluates to a
// union of polyhedra over those columns. A quantifier adds columns and, on leaving, calls them existential; so does a
// comparison for the quotients that `floor`, `ceil` and `mod` bring in.
import { add, type Integer, integer, multiply, negate } from "../arithmetic/integer.ts";
import { combine, complement, lastColumn, opposite, padded, type Row, shifted, zeroRow } from "../arithmetic/row.ts";
import type { Piece, Tuple } from "../family.ts";
import { Parameter } from "../parameter.ts";
import { simplifyExistentials } from "../polyhedra/existentials.ts";
import { Polyhedron } from "../polyhedra/polyhedron.ts";
import { intersect, subtract } from "../polyhedra/unions.ts";
import { isName, Tokens } from "./tokens.ts";

/** `numerator / denominator`. The numerator omits the columns that were declared after it was read. */
interface Fraction {
  readonly numerator: Row;
  readonly denominator: Integer;
}

type Formula = readonly Polyhedron[];

/** For each comparison `a OP b`, its alternatives as inequalities in `d = a - b`. */
const COMPARISONS: ReadonlyMap<string, (d: Row) => Row[][]> = new Map([
  [">=", (d: Row) => [[d]]],
  [">", (d: Row) => [[shifted(d, -1)]]],
  ["<=", (d: Row) => [[opposite(d)]]],
  ["<", (d: Row) => [[complement(d)]]],
  ["=", (d: Row) => [[d, opposite(d)]]],
  ["!=", (d: Row) => [[complement(d)], [shifted(d, -1)]]],
]);

const whole = (numerator: Row): Fraction => ({ numerator, denominator: 1 });

function scaled({ numerator, denominator }: Fraction, factor: Integer, divisor: Integer = 1): Fraction {
  return { numerator: numerator.map((entry) => multiply(entry, factor)), denominator: multiply(denominator, divisor) };
}

function sum(a: Fraction, b: Fraction): Fraction {
  const width = Math.max(a.numerator.length, b.numerator.length);
  const numerator = combine(b.denominator, padded(a.numerator, width), a.denominator, padded(b.numerator, width));
  return { numerator, denominator: multiply(a.denominator, b.denominator) };
}

class PieceParser {
  private readonly tokens: Tokens;
  /** The name of each column in scope. */
  private readonly scope: string[];
  /** Inequalities that define the quotients and coordinates read so far. */
  private definitions: Row[] = [];

  constructor(tokens: Tokens, parameters: readonly string[]) {
    this.tokens = tokens;
    this.scope = ["", ...parameters];
  }

  pieces(kind: "set" | "relation"): Piece[] {
    const { tokens, scope } = this;
    const coordinates = [...scope.keys()];
    const tuples = kind === "set" && tokens.peek() === ":" ? [] : [this.tuple(coordinates)];
    if (kind === "relation") {
      tokens.expect("->");
      tuples.push(this.tuple(coordinates));
    }
    let formula: Formula = [this.defined()];
    if (tokens.accept(":") && tokens.peek() !== "}") formula = this.both(formula, this.implication());
    return formula.map((polyhedron) => {
      let hidden = coordinates.length;
      const columns = zeroRow(polyhedron.width).map((_, c) =>
        coordinates.includes(c) ? coordinates.indexOf(c) : hidden++,
      );
      return { tuples, polyhedron: simplifyExistentials(polyhedron.remap(hidden, columns), coordinates.length) };
    });
  }

  private tuple(coordinates: number[]): Tuple {
    const { tokens } = this;
    const name = isName(tokens.peek()) ? tokens.next() : "";
    tokens.expect("[");
    const columns = tokens.peek() === "]" ? [] : tokens.list(() => this.coordinate());
    tokens.expect("]");
    coordinates.push(...columns);
    return { name, size: columns.length };
  }

  /** A new name, an expression, or `name = expression`. Returns its column. */
  private coordinate(): number {
    const { tokens, scope } = this;
    const name = isName(tokens.peek()) && !scope.includes(tokens.peek()) ? tokens.next() : "";
    const value = name === "" || tokens.accept("=") ? this.expression() : undefined;
    const variable = this.declare(name);
    if (value !== undefined) {
      const { numerator } = sum(variable, scaled(value, -1));
      this.definitions.push(numerator, opposite(numerator));
    }
    return scope.length - 1;
  }

  private declare(name: string): Fraction {
    return whole([...zeroRow(this.scope.push(name) - 1), 1]);
  }

  /** Takes the pending definitions, as a polyhedron. */
  private defined(): Polyhedron {
    const { length } = this.scope;
    return Polyhedron.universe(length).where(this.definitions.splice(0).map((row) => padded(row, length)));
  }

  private both(a: Formula, b: Formula): Formula {
    return a.flatMap((x) => b.map((y) => intersect(x, y, this.scope.length))).filter((each) => !each.isEmpty());
  }

  private negation(formula: Formula): Formula {
    return subtract(Polyhedron.universe(this.scope.length), formula, this.scope.length);
  }

  private implication(): Formula {
    let formula = this.conjunction();
    while (this.tokens.accept("or")) formula = [...formula, ...this.conjunction()];
    return this.tokens.accept("implies") ? [...this.negation(formula), ...this.implication()] : formula;
  }

  private conjunction(): Formula {
    let formula = this.atom();
    while (this.tokens.accept("and")) formula = this.both(formula, this.atom());
    return formula;
  }

  private atom(): Formula {
    const { tokens, scope } = this;
    if (tokens.accept("not")) return this.negation(this.atom());
    if (tokens.accept("true")) return [Polyhedron.universe(scope.length)];
    if (tokens.accept("false")) return [];
    const isFormula = (token: string): boolean => COMPARISONS.has(token) || token === "true" || token === "false";
    if (tokens.peek() === "(" && tokens.parenthesesHold(isFormula)) return this.parenthesized(() => this.implication());
    const { length } = scope;
    const formula = tokens.accept("exists") ? this.quantified() : this.comparisons();
    scope.length = length;
    return formula.map((polyhedron) => simplifyExistentials(polyhedron, length));
  }

  private parenthesized<Result>(inside: () => Result): Result {
    this.tokens.expect("(");
    const result = inside();
    this.tokens.expect(")");
    return result;
  }

  private quantified(): Formula {
    const { tokens } = this;
    if (tokens.peek() === "(") return this.parenthesized(() => this.quantified());
    tokens.list(() => (tokens.peek(1) === "=" ? this.coordinate() : this.declare(tokens.name())));
    tokens.expect(":");
    return this.both([this.defined()], this.implication());
  }

  /** A chain such as `0 <= i, j < n`. */
  private comparisons(): Formula {
    const { tokens } = this;
    const conditions: Row[][][] = [];
    let left = tokens.list(() => this.expression());
    do {
      const compare = COMPARISONS.get(tokens.peek()) ?? tokens.fail("a comparison");
      tokens.next();
      const right = tokens.list(() => this.expression());
      for (const a of left) for (const b of right) conditions.push(compare(sum(a, scaled(b, -1)).numerator));
      left = right;
    } while (COMPARISONS.has(tokens.peek()));
    const { length } = this.scope;
    const restrict = (each: Polyhedron, rows: Row[]): Polyhedron => each.where(rows.map((row) => padded(row, length)));
    let formula = [this.defined()];
    for (const choices of conditions) formula = formula.flatMap((each) => choices.map((rows) => restrict(each, rows)));
    return formula;
  }

  private expression(): Fraction {
    let value = this.term();
    while (this.tokens.peek() === "+" || this.tokens.peek() === "-") value = sum(value, this.term());
    return value;
  }

  private term(): Fraction {
    const { tokens } = this;
    if (tokens.accept("-")) return scaled(this.term(), -1);
    if (tokens.accept("+")) return this.term();
    let value = this.factor();
    for (;;) {
      if (tokens.accept("*")) value = this.product(value, tokens.peek() === "-" ? this.term() : this.factor());
      else if (tokens.accept("/")) value = scaled(value, 1, this.divisor());
      else if (tokens.accept("mod")) {
        const divisor = this.divisor();
        value = sum(value, scaled(this.floor(scaled(value, 1, divisor)), negate(divisor)));
      } else return value;
    }
  }

  private product(a: Fraction, b: Fraction): Fraction {
    if (lastColumn(a.numerator) === 0) return scaled(b, a.numerator[0], a.denominator);
    if (lastColumn(b.numerator) === 0) return scaled(a, b.numerator[0], b.denominator);
    return this.tokens.fail("a product with a constant to end");
  }

  private divisor(): Integer {
    const { tokens } = this;
    return /^0*[1-9]/.test(tokens.peek()) ? integer(BigInt(tokens.next())) : tokens.fail("a positive integer");
  }

  private factor(): Fraction {
    const { tokens } = this;
    const inner = (): Fraction => this.parenthesized(() => this.expression());
    if (tokens.peek() === "(") return inner();
    if (tokens.accept("floor")) return this.floor(inner());
    if (tokens.accept("ceil")) return scaled(this.floor(scaled(inner(), -1)), -1);
    if (/^\d/.test(tokens.peek())) {
      const value = integer(BigInt(tokens.next()));
      const multiplies = isName(tokens.peek()) || ["(", "floor", "ceil"].includes(tokens.peek());
      return multiplies ? scaled(this.factor(), value) : whole([value]);
    }
    const column = this.scope.lastIndexOf(tokens.peek());
    if (column <= 0 || !isName(tokens.peek())) tokens.fail("a number or a declared variable");
    tokens.next();
    return whole([...zeroRow(column), 1]);
  }

  private floor(value: Fraction): Fraction {
    const quotient = this.declare("");
    const remainder = sum(value, scaled(quotient, -1)).numerator;
    this.definitions.push(remainder, shifted(opposite(remainder), add(value.denominator, -1)));
    return quotient;
  }
}

/** The parameters and pieces that a text describes. */
export function parsePieces(
  text: string,
  known: readonly Parameter[],
  kind: "set" | "relation",
): [readonly Parameter[], Piece[]] {
  const tokens = new Tokens(text);
  let names: string[] = [];
  if (tokens.accept("[")) {
    if (tokens.peek() !== "]") names = tokens.list(() => tokens.name());
    tokens.expect("]");
    tokens.expect("->");
  }
  tokens.expect("{");
  const pieces: Piece[] = [];
  do {
    if (tokens.peek() !== "}") pieces.push(...new PieceParser(tokens, names).pieces(kind));
  } while (tokens.accept(";"));
  tokens.expect("}");
  tokens.expect("");
  return [names.map((name) => known.find((each) => each.name === name) ?? Parameter.named(name)), pieces];
}
