// The names and expressions of GNU as. An expression is folded as it is read, into `symbol - minus + addend`.
import { CompileError, nameFromBytes } from "@ordo/core";
import type { ObjectOutput } from "../object/output.ts";
import type { AssemblySymbol, Expression } from "../symbol.ts";
import { isString, type Statement, unescaped } from "./tokens.ts";

/** An expression whose number may need all 64 bits. */
export interface Sum {
  readonly symbol?: AssemblySymbol | undefined;
  readonly minus?: AssemblySymbol | undefined;
  readonly modifier?: string | undefined;
  readonly addend: bigint;
}

type Operator = readonly [precedence: number, apply: (left: bigint, right: bigint) => bigint];

const truth = (holds: boolean): bigint => (holds ? -1n : 0n);
const ADDITIVE = 4;

// Unlike in C, the bitwise operators bind more tightly than addition, and a comparison that holds is -1.
const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ["||", [1, (a, b) => BigInt(a !== 0n || b !== 0n)]],
  ["&&", [2, (a, b) => BigInt(a !== 0n && b !== 0n)]],
  ["==", [3, (a, b) => truth(a === b)]],
  ["!=", [3, (a, b) => truth(a !== b)]],
  ["<>", [3, (a, b) => truth(a !== b)]],
  ["<", [3, (a, b) => truth(a < b)]],
  ["<=", [3, (a, b) => truth(a <= b)]],
  [">", [3, (a, b) => truth(a > b)]],
  [">=", [3, (a, b) => truth(a >= b)]],
  ["+", [ADDITIVE, (a, b) => a + b]],
  ["-", [ADDITIVE, (a, b) => a - b]],
  ["|", [5, (a, b) => a | b]],
  ["!", [5, (a, b) => a | ~b]],
  ["&", [5, (a, b) => a & b]],
  ["^", [5, (a, b) => a ^ b]],
  ["*", [6, (a, b) => a * b]],
  ["/", [6, (a, b) => a / divisor(b)]],
  ["%", [6, (a, b) => a % divisor(b)]],
  ["<<", [6, (a, b) => a << shiftCount(b)]],
  [">>", [6, (a, b) => BigInt.asUintN(64, a) >> shiftCount(b)]],
]);

const MAX_NESTING = 200;
const MAX_COUNT = 2 ** 30;

const shiftCount = (count: bigint): bigint => (count < 0n || count > 64n ? 64n : count);

function divisor(value: bigint): bigint {
  if (value === 0n) throw new CompileError("division by zero");
  return value;
}

/** Whether a sum mentions no symbol. */
export function isAbsolute(sum: Sum): boolean {
  return sum.symbol === undefined && sum.minus === undefined;
}

/** A sum as an output takes it. */
export function toExpression({ symbol, minus, modifier = "", addend }: Sum): Expression {
  if (!Number.isSafeInteger(Number(addend))) throw new CompileError(`the offset ${addend} is too large`);
  return { symbol, addend: Number(addend), modifier, minus };
}

/** Reads expressions, and knows what the names in them mean. */
export class ExpressionReader {
  /** @internal The names that have been set to numbers. */
  readonly numbers: Map<string, bigint> = new Map();
  private readonly output: ObjectOutput;
  /** For each numeric label, its latest definition and the one to come. */
  private readonly behind = new Map<string, AssemblySymbol>();
  private readonly ahead = new Map<string, AssemblySymbol>();
  private nesting = 0;

  /** @internal */
  constructor(output: ObjectOutput) {
    this.output = output;
  }

  /** Reads a name, bare or in quotes. */
  name(statement: Statement): string {
    if (isString(statement.peek())) return nameFromBytes(statement.string());
    if (!/^[A-Za-z_.\u{80}-\u{10ffff}]/u.test(statement.peek())) throw statement.unexpected("a name");
    return statement.next();
  }

  symbol(statement: Statement): AssemblySymbol {
    return this.output.symbol(this.name(statement));
  }

  /** @internal The label for a new definition of a numeric label, which `Nf` has meant until now and `Nb` means from now on. */
  nextNumericLabel(number: string): AssemblySymbol {
    const label = this.ahead.get(number) ?? this.output.newLabel();
    this.ahead.delete(number);
    this.behind.set(number, label);
    return label;
  }

  /** Reads an expression that must be a number. */
  constant(statement: Statement): bigint {
    const sum = this.sum(statement);
    if (!isAbsolute(sum)) throw new CompileError("expected a number, but found an address");
    return sum.addend;
  }

  /** Reads a number that must be within limits, which by default are those of a count of bytes. */
  number(statement: Statement, least = 0, most: number = MAX_COUNT): number {
    const value = this.constant(statement);
    if (value < least || value > most)
      throw new CompileError(`expected a number from ${least} to ${most}, not ${value}`);
    return Number(value);
  }

  sum(statement: Statement, leastPrecedence = 1): Sum {
    let left = this.primary(statement);
    for (;;) {
      const token = statement.peek();
      const operator = OPERATORS.get(token);
      if (operator === undefined || operator[0] < leastPrecedence) return left;
      statement.next();
      left = combine(token, operator, left, this.sum(statement, operator[0] + 1));
    }
  }

  private primary(statement: Statement): Sum {
    if (++this.nesting > MAX_NESTING) throw new CompileError("the expression is nested too deeply");
    const sum = this.unary(statement) ?? this.literal(statement) ?? this.reference(statement);
    this.nesting--;
    return sum;
  }

  private unary(statement: Statement): Sum | undefined {
    const applyTo = (token: string, addend: bigint): Sum =>
      combine(token, OPERATORS.get(token)!, { addend }, this.primary(statement));
    if (statement.accept("+")) return this.primary(statement);
    if (statement.accept("-")) return applyTo("-", 0n);
    if (statement.accept("~")) return applyTo("-", -1n);
    if (statement.accept("!")) return { addend: -applyTo("==", 0n).addend };
    if (!statement.accept("(")) return undefined;
    const inner = this.sum(statement);
    statement.expect(")");
    return inner;
  }

  private literal(statement: Statement): Sum | undefined {
    const token = statement.peek();
    if (token[0] === "'" && token.length > 1) return { addend: BigInt(unescaped(statement.next().slice(1))[0]) };
    if (!/^(?:0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i.test(token)) return undefined;
    const value = BigInt(statement.next().replace(/^0(?=\d)/, "0o"));
    if (value >> 64n !== 0n) throw new CompileError(`the number ${token} does not fit in 64 bits`);
    return { addend: BigInt.asIntN(64, value) };
  }

  private reference(statement: Statement): Sum {
    if (statement.accept(".")) {
      const here = this.output.newLabel();
      this.output.label(here);
      return { symbol: here, addend: 0n };
    }
    if (/^\d+[bf]$/.test(statement.peek())) return { symbol: this.numericLabel(statement.next()), addend: 0n };
    const name = this.name(statement);
    if (this.numbers.has(name)) return { addend: this.numbers.get(name)! };
    const modifier = statement.accept("@") ? statement.next().toUpperCase() : undefined;
    return { symbol: this.output.symbol(name), modifier, addend: 0n };
  }

  private numericLabel(token: string): AssemblySymbol {
    const number = token.slice(0, -1);
    if (token.endsWith("f") && !this.ahead.has(number)) this.ahead.set(number, this.output.newLabel());
    const label = (token.endsWith("f") ? this.ahead : this.behind).get(number);
    if (label === undefined) throw new CompileError(`no label ${number} comes before ${token}`);
    return label;
  }
}

function combine(token: string, [precedence, apply]: Operator, left: Sum, right: Sum): Sum {
  const addend = BigInt.asIntN(64, apply(left.addend, right.addend));
  if (isAbsolute(left) && isAbsolute(right)) return { addend };
  const [plus, minus] = token === "-" ? [right.minus, right.symbol] : [right.symbol, right.minus];
  if (precedence !== ADDITIVE || (left.symbol && plus) || (left.minus && minus) || (token === "-" && right.modifier)) {
    throw new CompileError(`no relocation can express '${token}' on these addresses`);
  }
  return folded({
    symbol: left.symbol ?? plus,
    minus: left.minus ?? minus,
    modifier: left.modifier ?? right.modifier,
    addend,
  });
}

/** The distance between two labels is known at once if no branch or padding stands between them. */
function folded(sum: Sum): Sum {
  const { symbol, minus } = sum;
  if (symbol?.section === undefined || symbol.section !== minus?.section || symbol.part !== minus.part) return sum;
  return sum.modifier ? sum : { addend: sum.addend + BigInt(symbol.offset - minus.offset) };
}
