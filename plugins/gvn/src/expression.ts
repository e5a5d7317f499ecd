// When two instructions are the same expression, and the table that finds an earlier one. Flags and metadata are no
// part of an expression: an instruction that comes to stand for another keeps only those of both.
import {
  type DominatorTree,
  type FloatCompareInstruction,
  floatPredicates,
  type Instruction,
  type IntCompareInstruction,
  type IrFunction,
  intPredicates,
  MemoryEffect,
  type Value,
} from "@ordo/core";

/** How many instructions that compute the same elsewhere are passed, in search of one that is available. */
const MAX_TRIES = 8;
const COMMUTATIVE_INTRINSIC = /^([su](min|max)|[su](add|mul)\.with\.overflow|[su]add\.sat|fma|fmuladd)$/;

/** An operator applied to values. */
export class Expression {
  /** An opcode or a predicate. */
  readonly operator: string;
  readonly operands: readonly Value[];
  /** The instruction that computes it, which holds the type and the rest of the operation. */
  readonly model: Instruction;
  readonly hash: number;
  /** Its place in the table, and the entry before it in its bucket. */
  index = -1;
  older: Expression | undefined = undefined;

  constructor(operator: string, operands: readonly Value[], model: Instruction) {
    this.operator = operator;
    this.operands = operands;
    this.model = model;
    let hash = operator === "phi" ? model.block.id : operator.charCodeAt(0);
    for (let i = 0; i < operands.length; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ operands[i].id, 0x9e3779b1);
    this.hash = hash >>> 8;
  }

  hasOperandsOf({ hash, operator, operands }: Expression): boolean {
    if (hash !== this.hash || operator !== this.operator || operands.length !== this.operands.length) return false;
    for (let i = 0; i < operands.length; i++) if (operands[i] !== this.operands[i]) return false;
    return true;
  }

  hasOperationOf({ model }: Expression): boolean {
    if (model.type !== this.model.type) return false;
    if (this.operator === "phi") return model.block === this.model.block;
    return this.operator !== model.kind || this.operator === "select" || model.isSameOperationAs(this.model);
  }
}

/** The expression of a comparison of the two operands, which it may exchange, or of its negation. */
export function comparison(
  compare: IntCompareInstruction | FloatCompareInstruction,
  operands: Value[],
  isNegated = false,
): Expression {
  const table: Record<string, { inverse: string; swapped: string }> =
    compare.kind === "icmp" ? intPredicates : floatPredicates;
  const predicate = isNegated ? table[compare.predicate].inverse : compare.predicate;
  if (operands[0].id >= operands[1].id) return new Expression(predicate, operands, compare);
  return new Expression(table[predicate].swapped, operands.reverse(), compare);
}

/** The expression of an instruction other than a phi, on operands that it may reorder. */
export function operation(instruction: Instruction, operands: Value[]): Expression {
  if (instruction.kind === "icmp" || instruction.kind === "fcmp") return comparison(instruction, operands);
  const commutes =
    instruction.isCommutative || (instruction.kind === "call" && COMMUTATIVE_INTRINSIC.test(instruction.intrinsic));
  if (commutes && operands[0].id < operands[1].id) [operands[0], operands[1]] = [operands[1], operands[0]];
  return new Expression(instruction.kind, operands, instruction);
}

/** Whether two runs of a call on the same arguments and memory give the same result, and one may go. */
export function isRepeatable(instruction: Instruction): boolean {
  if (instruction.kind !== "call" || instruction.type.kind === "void" || instruction.tail === "musttail") return false;
  if ((instruction.memoryEffects & MemoryEffect.Write) !== 0 || instruction.callee.kind === "asm") return false;
  if (instruction.hasAttribute("convergent") || instruction.hasAttribute("nomerge")) return false;
  return !instruction.resultAttributes.has("noalias");
}

/** The expressions met so far. Those that a round of guessing added can be taken back. */
export class ExpressionTable {
  private readonly tree: DominatorTree;
  private readonly buckets: (Expression | undefined)[];
  private readonly entries: Expression[] = [];

  constructor(fn: IrFunction, tree: DominatorTree) {
    this.tree = tree;
    this.buckets = new Array(2 ** (32 - Math.clz32(fn.valueIdLimit))).fill(undefined);
  }

  get size(): number {
    return this.entries.length;
  }

  /** The newest instruction from the entry `since` on that computes the expression and is available at `position`. */
  find(expression: Expression, position: Instruction, since = 0): Instruction | undefined {
    let entry = this.buckets[expression.hash & (this.buckets.length - 1)];
    for (let tries = 0; entry !== undefined && entry.index >= since && tries < MAX_TRIES; entry = entry.older) {
      if (!entry.hasOperandsOf(expression)) continue;
      tries++;
      const { model } = entry;
      if (!model.isAttached || model === position || !entry.hasOperationOf(expression)) continue;
      // The phis of a block take their values at once.
      if (entry.operator === "phi" || this.tree.isAvailableAt(model, position)) return model;
    }
    return undefined;
  }

  add(expression: Expression): void {
    const bucket = expression.hash & (this.buckets.length - 1);
    expression.index = this.entries.push(expression) - 1;
    expression.older = this.buckets[bucket];
    this.buckets[bucket] = expression;
  }

  /** Forgets all but the first `size` expressions. */
  truncate(size: number): void {
    while (this.entries.length > size) {
      const { hash, older } = this.entries.pop()!;
      this.buckets[hash & (this.buckets.length - 1)] = older;
    }
  }
}
