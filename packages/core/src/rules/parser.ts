/**
 * Reads the text of a rule, `PATTERN => REPLACEMENT if CONDITION`, by recursive descent. Infix operators and
 * shorthands become ordinary operations here, so nothing later knows of them.
 */
import { FACTS } from "./facts.ts";
import { FLAGS, OPERATIONS, SHORTHANDS } from "./operations.ts";
import { PREDICATE_FUNCTIONS, PREDICATE_TESTS, PREDICATES } from "./predicates.ts";
import { RuleMistake, TermNode } from "./term.ts";

/** A rule before its names are resolved and its types inferred. */
export interface ParsedRule {
  readonly pattern: TermNode;
  readonly replacement: TermNode;
  readonly conditions: TermNode[];
}

const TOKEN = /[\w$]+|=>|[=!<>]=|<<|>>|&&|\|\||\S/g;

/** Operators by rising precedence. Unlike in C, comparisons bind more loosely than bitwise operators. */
const INFIX: ReadonlyMap<string, readonly [precedence: number, operation: string]> = new Map(
  [
    "|| or",
    "&& and",
    "== eq != ne < ult <= ule > ugt >= uge",
    "| or",
    "^ xor",
    "& and",
    "<< shl >> lshr",
    "+ add - sub",
    "* mul / udiv % urem",
  ].flatMap((level, precedence) =>
    level.match(/\S+ \S+/g)!.map((pair) => [pair.split(" ")[0], [precedence, pair.split(" ")[1]]] as const),
  ),
);

const NO_TERMS: TermNode[] = [];

export function parseRule(text: string): ParsedRule {
  return new Parser(text, NO_TERMS, -1).rule();
}

/** Only the pattern, which is all that it takes to tell where a rule may apply. */
export function parsePattern(text: string): TermNode {
  return new Parser(text, NO_TERMS, -1).expression(0);
}

function literalTerm(value: bigint, column: number): TermNode {
  const term = new TermNode("literal", "", NO_TERMS, column);
  term.literal = value;
  term.valuesByWidth = new Map();
  term.small = Number.isSafeInteger(Number(value)) ? Number(value) : Number.NaN;
  return term;
}

/** An operation, or a compare if `name` is a predicate. */
export function operationTerm(name: string, operands: TermNode[], column: number): TermNode {
  const predicate = PREDICATES.get(name);
  const operation = OPERATIONS.get(predicate === undefined ? name : "icmp");
  if (operation === undefined) throw new RuleMistake(`there is no operation or fact named ${name}`, column);
  if (operands.length !== operation.arity) throw new RuleMistake(`${name} takes ${operation.arity} operands`, column);
  const term = new TermNode("operation", operation.name, operands, column);
  if (operation.needsConstants && !term.isConstant) throw new RuleMistake(`${name} takes constants only`, column);
  if (predicate !== undefined) term.predicate = new TermNode("predicate", predicate, NO_TERMS, column);
  term.operation = operation;
  if (operation.signature === "same" && operands.every(({ valuesByWidth }) => valuesByWidth))
    term.valuesByWidth = new Map();
  return term;
}

class Parser {
  private readonly text: string;
  /** The operands of the shorthand whose definition is being read. */
  private readonly parameters: readonly TermNode[];
  /** Where that shorthand was used, or -1. */
  private readonly origin: number;
  private token = "";
  private start = 0;

  constructor(text: string, parameters: readonly TermNode[], origin: number) {
    this.text = text;
    this.parameters = parameters;
    this.origin = origin;
    this.advance();
  }

  rule(): ParsedRule {
    const pattern = this.expression(0);
    this.expect("=>");
    const replacement = this.expression(0);
    const conditions = this.accept("if") ? [this.expression(0)] : [];
    if (this.token !== "") this.fail("`if` or the end of the rule");
    return { pattern, replacement, conditions };
  }

  private get column(): number {
    return this.origin < 0 ? this.start : this.origin;
  }

  private advance(): string {
    const { token } = this;
    TOKEN.lastIndex = this.start + token.length;
    const found = TOKEN.exec(this.text);
    this.token = found === null ? "" : found[0];
    this.start = found === null ? this.text.length : found.index;
    return token;
  }

  private accept(token: string): boolean {
    return this.token === token && this.advance() === token;
  }

  private expect(token: string): void {
    if (!this.accept(token)) this.fail(`\`${token}\``);
  }

  private fail(expected: string): never {
    throw new RuleMistake(`expected ${expected}, found ${this.token ? `\`${this.token}\`` : "the end"}`, this.column);
  }

  expression(lowest: number): TermNode {
    let left = this.unary();
    for (let infix = INFIX.get(this.token); infix !== undefined && infix[0] >= lowest; infix = INFIX.get(this.token)) {
      const { column } = this;
      this.advance();
      left = this.operator(infix[1], left, this.expression(infix[0] + 1), column);
    }
    return left;
  }

  private operator(name: string, left: TermNode, right: TermNode, column: number): TermNode {
    if (left.isConstant && right.isConstant) return operationTerm(name, [left, right], column);
    throw new RuleMistake(`operators are for constants; write ${name}(a, b) for an instruction`, column);
  }

  private unary(): TermNode {
    const { column, token } = this;
    if (token !== "-" && token !== "~" && token !== "!") {
      const term = this.primary();
      if (this.accept(":"))
        term.annotation = /^[A-Z]\w*$|^i[1-9]\d*$/.test(this.token) ? this.advance() : this.fail("a type");
      return term;
    }
    this.advance();
    const operand = this.unary();
    if (token !== "-") return this.operator("xor", operand, literalTerm(-1n, column), column);
    if (operand.form !== "literal") return this.operator("sub", literalTerm(0n, column), operand, column);
    const negated = literalTerm(-operand.literal, column);
    negated.annotation = operand.annotation;
    return negated;
  }

  private primary(): TermNode {
    const { column } = this;
    if (this.accept("(")) {
      const term = this.expression(0);
      this.expect(")");
      return term;
    }
    if (!/^([a-zA-Z$]\w*|\d+|0x[\da-f]+)$/.test(this.token)) this.fail("a name or a number");
    const name = this.advance();
    if (name[0] === "$") return this.parameters[+name.slice(1)] ?? this.fail("another operand");
    if (name[0] <= "9") return literalTerm(BigInt(name), column);
    if (this.token === "(" || this.token === ".") return this.application(name, column);
    if (this.accept("@")) {
      const term = this.primary();
      term.label = name;
      return term;
    }
    if (name === "true" || name === "false") {
      const term = literalTerm(name === "true" ? -1n : 0n, column);
      term.annotation = "i1";
      return term;
    }
    if (SHORTHANDS.has(name)) return new Parser(SHORTHANDS.get(name)!, NO_TERMS, column).expression(0);
    return new TermNode(name[0] <= "Z" ? "constant" : "value", name, NO_TERMS, column);
  }

  private application(name: string, column: number): TermNode {
    let flags = 0;
    let optionalFlags = 0;
    while (this.accept(".")) {
      const flag = FLAGS.get(this.token) ?? this.fail(`a flag (${[...FLAGS.keys()].join(", ")})`);
      this.advance();
      if (this.accept("?")) optionalFlags |= flag;
      else flags |= flag;
    }
    this.expect("(");
    const term =
      PREDICATE_TESTS.has(name) || name === "icmp" ? this.withPredicate(name, column) : this.call(name, column);
    this.expect(")");
    if (((flags | optionalFlags) & ~(term.operation?.flags ?? 0)) !== 0) {
      throw new RuleMistake(`${name} cannot have that flag`, column);
    }
    term.flags |= flags;
    term.optionalFlags |= optionalFlags;
    return term;
  }

  private operands(): TermNode[] {
    const operands = [this.expression(0)];
    while (this.accept(",")) operands.push(this.expression(0));
    return operands;
  }

  private call(name: string, column: number): TermNode {
    const operands = this.operands();
    const shorthand = SHORTHANDS.get(name);
    if (shorthand !== undefined) {
      if (!shorthand.includes(`$${operands.length - 1}`))
        throw new RuleMistake(`too many operands for ${name}`, column);
      return new Parser(shorthand, operands, column).expression(0);
    }
    if (!FACTS.has(name)) return operationTerm(name, operands, column);
    const [operand] = operands;
    if (operands.length !== 1) throw new RuleMistake(`${name} takes one operand`, column);
    if (operand.form === "operation" && !operand.isConstant) {
      if (name !== "oneUse") throw new RuleMistake(`${name} takes a name; give one in the pattern, with @`, column);
      operand.needsOneUse = true;
      return operand;
    }
    const term = new TermNode("fact", name, operands, column);
    term.fact = FACTS.get(name);
    return term;
  }

  private withPredicate(name: string, column: number): TermNode {
    const predicate = this.predicate();
    if (name === "icmp") this.expect(",");
    const term =
      name === "icmp" ? operationTerm(name, this.operands(), column) : new TermNode("fact", name, NO_TERMS, column);
    term.predicate = predicate;
    return term;
  }

  private predicate(): TermNode {
    const { column, token } = this;
    if (!PREDICATES.has(token) && !PREDICATE_FUNCTIONS.has(token) && !/^[A-Z]/.test(token)) this.fail("a predicate");
    this.advance();
    if (!PREDICATE_FUNCTIONS.has(token))
      return new TermNode("predicate", PREDICATES.get(token) ?? token, NO_TERMS, column);
    this.expect("(");
    const operand = this.predicate();
    this.expect(")");
    return new TermNode("predicate", token, [operand], column);
  }
}
