/**
 * The syntax tree of a rule. Patterns, conditions and replacements are all made of one kind of term; a term whose
 * leaves are all known while compiling is a constant expression, and is evaluated instead of matched or built.
 */
import type { Fact } from "./facts.ts";
import type { Operation } from "./operations.ts";

/**
 * - `value`: a variable such as `x`, which stands for anything.
 * - `constant`: a variable such as `C1`, which stands for an integer constant or a splat of one.
 * - `literal`: a number.
 * - `operation`: `add(x, y)` and its like.
 * - `fact`: something known about its operand, such as `zeros(x)` or `width(x)`.
 * - `predicate`: a compare's predicate: `ult`, a variable such as `P`, or a function of one such as `inverse(P)`.
 */
export type TermForm = "value" | "constant" | "literal" | "operation" | "fact" | "predicate";

/** One node of a rule's pattern, conditions or replacement. */
export interface Term {
  readonly form: TermForm;
  /** The name of the variable, operation, fact or predicate. */
  readonly name: string;
  readonly operands: readonly Term[];
  /** The predicate of an `icmp`, or the one that a fact such as `isSigned(P)` is about. */
  readonly predicate: Term | undefined;
  /** The signed value of a literal. */
  readonly literal: bigint;
  /** The flags that a pattern demands, or that a replacement sets. */
  readonly flags: number;
  /** The flags marked `?`: a replacement sets one if every operation so marked in the pattern has it. */
  readonly optionalFlags: number;
  /** Whether the term is known while compiling. */
  readonly isConstant: boolean;
  /** The name given with `@`, or the empty string. */
  readonly label: string;
  /** The index of the term's type in {@link Equation.types}. */
  readonly type: number;
}

/** A type that several terms of a rule share. */
export interface TypeVariable {
  /** Its number of bits, or 0 if the matched code decides. */
  readonly width: number;
  /** The types that must be strictly narrower, because of an extension or a truncation. */
  readonly widerThan: readonly number[];
}

/** A rule, parsed and typed. */
export interface Equation {
  readonly pattern: Term;
  /** Constant expressions of type `i1`, all of which must be true. */
  readonly conditions: readonly Term[];
  readonly replacement: Term;
  readonly types: readonly TypeVariable[];
}

/** A term as the parser, the type checker and the matcher see it. */
export class TermNode implements Term {
  readonly form: TermForm;
  readonly name: string;
  readonly operands: TermNode[];
  /** Where the term starts in the rule's text. */
  readonly column: number;
  predicate: TermNode | undefined = undefined;
  literal = 0n;
  /** The literal as a number, to compare with a constant without allocating. */
  small = 0;
  flags = 0;
  optionalFlags = 0;
  isConstant: boolean;
  label = "";
  /** The type written after `:`, or the empty string. */
  annotation = "";
  /** The number of bits that the annotation gives, or 0. It lets a match fail early. */
  width = 0;
  /** For a term such as `signedMin`, whose value depends on nothing but its width: the values that it has had. */
  valuesByWidth: Map<number, bigint> | undefined = undefined;
  type = -1;
  operation: Operation | undefined = undefined;
  fact: Fact | undefined = undefined;
  needsOneUse = false;
  /** For a term of the pattern, its position in preorder, which is where the matcher keeps the value it matched. */
  slot = -1;
  /** For a name that the pattern has bound already, the slot of its first occurrence. */
  binding = -1;

  constructor(form: TermForm, name: string, operands: TermNode[], column: number) {
    this.form = form;
    this.name = name;
    this.operands = operands;
    this.column = column;
    this.isConstant = form !== "value";
    if (form === "operation") for (let i = 0; i < operands.length; i++) this.isConstant &&= operands[i].isConstant;
  }
}

/** A mistake in a rule's text. `Rule` adds the rule's name and a caret. */
export class RuleMistake extends Error {
  readonly column: number;

  constructor(message: string, column: number) {
    super(message);
    this.column = column;
  }
}
