// When two computations are the same expression, and the table that gives each expression its class. Flags are no part
// of an expression, apart from a comparison's: elimination intersects them.
import { constants, floatPredicates, type Instruction, intPredicates, type Type } from "@ordo/core";
import type { Node } from "./graph.ts";

/** An operator applied to classes. */
export class Expression {
  readonly operator: string;
  readonly type: Type;
  readonly operands: readonly Node[];
  /** What else must be identical: a phi's block, a memory state, a comparison's flags. */
  readonly context: unknown;
  /** What must be equal besides: the offset and scales of an address. */
  readonly numbers: readonly number[];
  /** An instruction that holds the rest of the operation, such as a call's attributes. */
  readonly model: Instruction | undefined;
  readonly hash: number;
  leader: Node = null!;
  next: Expression | undefined = undefined;

  constructor(
    operator: string,
    type: Type,
    operands: readonly Node[],
    context?: { readonly id: number } | number,
    numbers = NO_NUMBERS,
    model?: Instruction,
  ) {
    this.operator = operator;
    this.type = type;
    this.operands = operands;
    this.context = context;
    this.numbers = numbers;
    this.model = model;
    let hash = mix(operator.charCodeAt(0) + operator.length * 256, typeof context === "object" ? context.id : 0);
    for (let i = 0; i < operands.length; i++) hash = mix(hash, operands[i].id);
    for (let i = 0; i < numbers.length; i++) hash = mix(hash, numbers[i]);
    this.hash = (hash ^ (hash >>> 15)) & 0x3fffffff;
  }

  equals(other: Expression): boolean {
    if (this.hash !== other.hash || this.operator !== other.operator || this.type !== other.type) return false;
    if (this.context !== other.context || !areEqual(this.operands, other.operands)) return false;
    return (
      areEqual(this.numbers, other.numbers) && (this.model === undefined || this.model.isSameOperationAs(other.model!))
    );
  }
}

const NO_NUMBERS: readonly number[] = [];
const COMMUTATIVE_INTRINSIC = /^([su](min|max)|[su](add|mul)\.with\.overflow|[su]add\.sat)$/;

const mix = (hash: number, part: number): number => Math.imul(hash ^ part, 0x9e3779b1) ^ (hash >>> 13);

/** Whether two lists hold the same elements in the same order. */
export function areEqual<T>(a: readonly T[], b: readonly T[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** The expression of a comparison, or of its negation. */
export function comparison(
  compare: Instruction & { kind: "icmp" | "fcmp" },
  operands: readonly Node[],
  isNegated: boolean,
): Expression {
  const table: Record<string, { inverse: string; swapped: string }> =
    compare.kind === "icmp" ? intPredicates : floatPredicates;
  const predicate = isNegated ? table[compare.predicate].inverse : compare.predicate;
  if (operands[0].id <= operands[1].id) return new Expression(predicate, compare.type, operands, compare.flags);
  return new Expression(table[predicate].swapped, compare.type, [operands[1], operands[0]], compare.flags);
}

/** The expression of a `select`, and of a phi that a branch gates. A negated condition exchanges the arms. */
export function selection(type: Type, condition: Node, ifTrue: Node, ifFalse: Node): Expression {
  const { negates } = condition;
  return new Expression("select", type, negates ? [negates, ifFalse, ifTrue] : [condition, ifTrue, ifFalse]);
}

/** The expression of a pure instruction or a call on the given classes, which it may reorder. */
export function operation(instruction: Instruction, operands: Node[], state?: { readonly id: number }): Expression {
  const { kind, type } = instruction;
  if (instruction.kind === "icmp" || instruction.kind === "fcmp") return comparison(instruction, operands, false);
  if (kind === "select") return selection(type, operands[0], operands[1], operands[2]);
  const commutes =
    instruction.isCommutative || (instruction.kind === "call" && COMMUTATIVE_INTRINSIC.test(instruction.intrinsic));
  if (commutes && operands[0].id > operands[1].id) [operands[0], operands[1]] = [operands[1], operands[0]];
  return new Expression(
    kind,
    type,
    operands,
    state,
    NO_NUMBERS,
    instruction.isBinary() || instruction.isCast() ? undefined : instruction,
  );
}

/** The class that an `xor` with `true` negates. */
export function negatedBy({ operator, operands }: Expression): Node | undefined {
  if (operator !== "xor") return undefined;
  return operands[0].value === constants.true
    ? operands[1]
    : operands[1].value === constants.true
      ? operands[0]
      : undefined;
}

/** The expressions met so far. Those that a round of guessing added can be taken back. */
export class ExpressionTable {
  private readonly buckets: (Expression | undefined)[];
  private readonly entries: Expression[] = [];

  constructor(capacity: number) {
    this.buckets = new Array(2 ** (33 - Math.clz32(capacity))).fill(undefined);
  }

  get size(): number {
    return this.entries.length;
  }

  find(expression: Expression): Node | undefined {
    let entry = this.buckets[expression.hash & (this.buckets.length - 1)];
    while (entry !== undefined && !entry.equals(expression)) entry = entry.next;
    return entry?.leader;
  }

  /** The class of the expression, which is that of `leader` if the expression is new. */
  intern(expression: Expression, leader: Node): Node {
    const known = this.find(expression);
    if (known !== undefined) return known;
    const bucket = expression.hash & (this.buckets.length - 1);
    expression.leader = leader;
    expression.next = this.buckets[bucket];
    this.buckets[bucket] = expression;
    this.entries.push(expression);
    return leader;
  }

  /** Forgets all but the first `size` expressions. */
  truncate(size: number): void {
    while (this.entries.length > size) {
      const { hash, next } = this.entries.pop()!;
      this.buckets[hash & (this.buckets.length - 1)] = next;
    }
  }
}
