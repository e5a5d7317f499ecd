// The expressions of scalar evolution. They are interned, so equal forms are one object. All arithmetic wraps at the
// width of the type, and no expression is poison unless one of its unknowns is.
import type { Block, IntConstant, Type, Value } from "@ordo/core";
import type { Loop } from "./forest.ts";

/** The kinds of minimum and maximum. */
export type ExtremumKind = "smin" | "smax" | "umin" | "umax";

/**
 * What an expression is.
 *
 * - `constant` and `unknown` stand for their `value`.
 * - `sum` and `product` list a constant first, if they have one. A sum of pointer type has one pointer operand.
 * - `ptrtoint` is the address of an unknown pointer.
 * - `recurrence` is `start + step * i` in iteration `i` of its `loop`, counted from 0. Both operands are invariant in
 *   that loop. After the loop it keeps the value of the last iteration.
 */
export type ExpressionKind =
  | "constant"
  | "unknown"
  | "sum"
  | "product"
  | "udiv"
  | "zext"
  | "sext"
  | "trunc"
  | "ptrtoint"
  | "recurrence"
  | ExtremumKind;

/** An integer or pointer as a function of loop iterations. Get one from a `ScalarEvolution`. */
export class Expression {
  readonly kind: ExpressionKind;
  readonly type: Type;
  /** Small, and unique among the expressions of one analysis. */
  readonly id: number;
  readonly operands: readonly Expression[];
  /** The IR value of a constant or unknown. */
  readonly value: Value | undefined;
  /** The loop of a recurrence. */
  readonly loop: Loop | undefined;
  /** A constant's value, read as signed. NaN for any other expression, and if it is not a safe integer. */
  readonly small: number = undefined!; // A field that has held no number leaves small integers unboxed.
  /** The last block that defines one of its unknowns or heads one of its loops; `undefined` if there is none. */
  readonly definedIn: Block | undefined;
  /** How many nodes it has, as a tree. */
  readonly size: number;
  /** Whether a recurrence occurs in it. */
  readonly hasRecurrence: boolean;
  /** @internal The next expression with the same hash. */
  collision: Expression | undefined = undefined;

  /** @internal */
  constructor(
    kind: ExpressionKind,
    type: Type,
    id: number,
    operands: readonly Expression[],
    definedIn: Block | undefined,
    value?: Value,
    loop?: Loop,
  ) {
    this.kind = kind;
    this.type = type;
    this.id = id;
    this.operands = operands;
    this.value = value;
    this.loop = loop;
    this.small = value?.kind === "int" ? value.small : Number.NaN;
    this.definedIn = definedIn;
    this.size = 1;
    this.hasRecurrence = loop !== undefined;
    for (const operand of operands) {
      this.size += operand.size;
      this.hasRecurrence ||= operand.hasRecurrence;
    }
  }

  /** The value of a recurrence in its first iteration. */
  get start(): Expression {
    return this.operands[0];
  }

  /** What a recurrence gains in each iteration: an integer, which counts bytes if the recurrence is a pointer. */
  get step(): Expression {
    return this.operands[1];
  }

  /** The integer that it is, if it is a constant. */
  get constant(): IntConstant | undefined {
    return this.kind === "constant" ? (this.value as IntConstant) : undefined;
  }

  /** Whether it or any part of it passes the test. */
  some(test: (part: Expression) => boolean): boolean {
    if (test(this)) return true;
    for (let i = 0; i < this.operands.length; i++) if (this.operands[i].some(test)) return true;
    return false;
  }

  /** In LLVM's notation, such as `{(4 + %p),+,8}<%loop>`. */
  toString(): string {
    const { kind, operands, value, loop } = this;
    if (value?.kind === "int") return `${value.signed}`;
    if (value !== undefined) {
      return "name" in value ? `${value.isGlobal() ? "@" : "%"}${value.name || value.id}` : value.kind;
    }
    if (loop !== undefined) return `{${this.start},+,${this.step}}<%${loop.header.name || loop.header.id}>`;
    if (operands.length === 1) return `(${kind} ${operands[0]} to ${this.type})`;
    return `(${operands.join(kind === "sum" ? " + " : kind === "product" ? " * " : ` ${kind} `)})`;
  }
}
