// Making expressions in canonical form. Sums and products are flat and sorted, like terms are merged, constants
// distribute over sums, and whatever is invariant in a recurrence's loop folds into the recurrence. Every step here
// is an identity of modular arithmetic, so none needs to know about wrapping.
import {
  type Block,
  compareIntegers,
  constants,
  type DataLayout,
  type DominatorTree,
  dominators,
  type IntConstant,
  type IrFunction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { Expression, type ExpressionKind, type ExtremumKind } from "./expression.ts";
import type { Loop } from "./forest.ts";

const NO_OPERANDS: readonly Expression[] = [];
const PREFERRED = { smin: "slt", smax: "sgt", umin: "ult", umax: "ugt" } as const;

function insertByAge(sorted: Expression[], expression: Expression): void {
  let index = sorted.length;
  for (; index > 0 && sorted[index - 1].id > expression.id; index--) sorted[index] = sorted[index - 1];
  sorted[index] = expression;
}

const coefficientOf = (term: Expression): IntConstant | undefined =>
  term.kind === "product" ? term.operands[0].constant : undefined;

/** Whether two terms differ at most in their constant coefficients. */
function haveSameFactors(a: Expression, b: Expression): boolean {
  if (a.kind !== "product") return b.kind === "product" ? haveSameFactors(b, a) : a === b;
  const i = a.operands[0].kind === "constant" ? 1 : 0;
  if (b.kind !== "product") return i === 1 && a.operands.length === 2 && a.operands[1] === b;
  const j = b.operands[0].kind === "constant" ? 1 : 0;
  if (a.operands.length - i !== b.operands.length - j) return false;
  for (let k = i; k < a.operands.length; k++) if (a.operands[k] !== b.operands[k - i + j]) return false;
  return true;
}

function addConstants(a: IntConstant, b: IntConstant): IntConstant {
  const sum = a.small + b.small;
  return constants.int(a.type, Number.isSafeInteger(sum) ? sum : a.value + b.value);
}

function multiplyConstants(a: IntConstant, b: IntConstant): IntConstant {
  const product = a.small * b.small;
  return constants.int(a.type, Number.isSafeInteger(product) ? product : a.value * b.value);
}

function flatten(kind: ExpressionKind, operands: readonly Expression[]): Expression[] {
  const flat: Expression[] = [];
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i];
    if (operand.kind !== kind) flat.push(operand);
    else for (let j = 0; j < operand.operands.length; j++) flat.push(operand.operands[j]);
  }
  return flat;
}

function areSame(a: readonly Expression[], b: readonly Expression[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** The arithmetic of expressions. Operands have one width; a pointer may be added to integers of its own width. */
export class ExpressionAlgebra {
  readonly layout: DataLayout;
  /** The dominators as they were when the analysis was made. */
  readonly tree: DominatorTree;
  /** By the id of the value. */
  private readonly leaves = new Map<number, Expression>();
  private readonly table = new Map<number, Expression>();
  private count = 0;

  /** @internal */
  constructor(fn: IrFunction) {
    this.layout = fn.module.dataLayout;
    this.tree = fn.analysis(dominators);
  }

  /** The integer type in which values of a type are counted. */
  integerType(type: Type): Type {
    return type.kind === "pointer" ? types.int(this.layout.bitsOf(type)) : type;
  }

  /** Whether the expression has one value throughout a run of the loop, which is known before the loop begins. */
  isInvariant({ definedIn }: Expression, { header }: Loop): boolean {
    return definedIn === undefined || (definedIn !== header && this.tree.dominates(definedIn, header));
  }

  private later(a: Block | undefined, b: Block | undefined): Block | undefined {
    if (a === undefined || b === undefined) return a ?? b;
    // A block that the tree does not know has the index -1, and so counts as the last.
    return this.tree.indexOf(a) >>> 0 >= this.tree.indexOf(b) >>> 0 ? a : b;
  }

  /** A value as an expression that is not looked into. */
  unknown(value: Value): Expression {
    let leaf = this.leaves.get(value.id);
    if (leaf === undefined) {
      leaf = new Expression(
        value.kind === "int" ? "constant" : "unknown",
        value.type,
        this.count++,
        NO_OPERANDS,
        value.isInstruction() ? value.block : undefined,
        value,
      );
      this.leaves.set(value.id, leaf);
    }
    return leaf;
  }

  constant(type: Type, value: number | bigint): Expression {
    return this.unknown(constants.int(this.integerType(type), value));
  }

  /** @internal */
  intern(kind: ExpressionKind, type: Type, operands: readonly Expression[], loop?: Loop): Expression {
    let hash = loop === undefined ? type.id : loop.header.id;
    for (let i = 0; i < operands.length; i++) hash = (Math.imul(hash, 40503) + operands[i].id) & 0x3fffffff;
    const first = this.table.get(hash);
    for (let known = first; known !== undefined; known = known.collision) {
      const isAlike = known.kind === kind && known.type === type && known.loop === loop;
      if (isAlike && areSame(known.operands, operands)) return known;
    }
    let definedIn = loop?.header;
    for (const operand of operands) definedIn = this.later(definedIn, operand.definedIn);
    const made = new Expression(kind, type, this.count++, operands, definedIn, undefined, loop);
    made.collision = first;
    this.table.set(hash, made);
    return made;
  }

  /** `{start,+,step}`. Both must be invariant in the loop. */
  recurrence(start: Expression, step: Expression, loop: Loop): Expression {
    return step.small === 0 ? start : this.intern("recurrence", start.type, [start, step], loop);
  }

  add(a: Expression, b: Expression): Expression {
    if (b.small === 0) return a;
    if (a.small === 0) return b;
    if (a.kind === "constant") return this.addConstant(b, a);
    if (b.kind === "constant") return this.addConstant(a, b);
    const { loop } = a;
    if (loop === undefined) return b.loop === undefined ? this.sum([a, b]) : this.add(b, a);
    const { operands } = a;
    if (b.loop === loop)
      return this.recurrence(this.add(operands[0], b.operands[0]), this.add(operands[1], b.operands[1]), loop);
    return this.isInvariant(b, loop) ? this.recurrence(this.add(operands[0], b), operands[1], loop) : this.sum([a, b]);
  }

  /** The commonest sum, which needs no sorting or merging. */
  private addConstant(expression: Expression, constant: Expression): Expression {
    const { kind, operands, type, loop } = expression;
    if (kind === "constant")
      return this.unknown(addConstants(expression.value as IntConstant, constant.value as IntConstant));
    if (loop !== undefined) return this.recurrence(this.addConstant(operands[0], constant), operands[1], loop);
    if (kind !== "sum") return this.intern("sum", type, [constant, expression]);
    if (expression.hasRecurrence) return this.sum([expression, constant]);
    const terms = operands.slice();
    if (terms[0].kind !== "constant") terms.unshift(constant);
    else {
      terms[0] = this.addConstant(terms[0], constant);
      if (terms[0].small === 0) terms.shift();
    }
    return this.join("sum", type, terms);
  }

  /** The expression plus a constant. */
  offset(expression: Expression, amount: number | bigint): Expression {
    return amount === 0 ? expression : this.add(expression, this.constant(expression.type, amount));
  }

  /** `a - b`. The difference of two pointers is an integer, in which a common base cancels. */
  subtract(a: Expression, b: Expression): Expression {
    if (a === b) return this.constant(a.type, 0);
    return this.add(b.type.kind === "pointer" ? this.toInteger(a) : a, this.scale(this.toInteger(b), -1));
  }

  /** An integer expression times a constant. */
  scale(expression: Expression, factor: number | bigint): Expression {
    return factor === 1 ? expression : this.multiply(this.constant(expression.type, factor), expression);
  }

  /** The loop of the last recurrence among the operands. */
  private lastLoop(operands: readonly Expression[]): Loop | undefined {
    let last: Loop | undefined;
    for (let i = 0; i < operands.length; i++) {
      const { loop } = operands[i];
      if (loop !== undefined && this.later(loop.header, last?.header) === loop.header) last = loop;
    }
    return last;
  }

  /** The sum of one or more terms. */
  sum(operands: readonly Expression[]): Expression {
    if (operands.length === 1) return operands[0];
    const terms = flatten("sum", operands);
    const loop = this.lastLoop(terms);
    if (loop === undefined) return this.mergeTerms(terms);
    const starts: Expression[] = [];
    const steps: Expression[] = [];
    const rest: Expression[] = [];
    for (let i = 0; i < terms.length; i++) {
      const term = terms[i];
      if (term.loop === loop) {
        starts.push(term.operands[0]);
        steps.push(term.operands[1]);
      } else (this.isInvariant(term, loop) ? starts : rest).push(term);
    }
    const folded = this.recurrence(this.sum(starts), this.sum(steps), loop);
    if (rest.length === 0) return folded;
    rest.push(folded);
    return folded.loop === loop ? this.mergeTerms(rest) : this.sum(rest);
  }

  private mergeTerms(terms: readonly Expression[]): Expression {
    let constant: Expression | undefined;
    let { type } = terms[0];
    const merged: Expression[] = [];
    for (let i = 0; i < terms.length; i++) {
      const term = terms[i];
      if (term.kind === "constant") {
        constant = constant === undefined ? term : this.addConstant(constant, term);
        continue;
      }
      if (term.type.kind === "pointer") type = term.type;
      let like = merged.length - 1;
      while (like >= 0 && !haveSameFactors(merged[like], term)) like--;
      const sum = like < 0 ? term : this.addLikeTerms(merged.splice(like, 1)[0], term);
      if (sum.small !== 0) insertByAge(merged, sum);
    }
    if (merged.length === 0) return constant ?? this.constant(type, 0);
    if (constant !== undefined && constant.small !== 0) merged.unshift(constant);
    return this.join("sum", type, merged);
  }

  private addLikeTerms(a: Expression, b: Expression): Expression {
    const one = constants.int(a.type, 1);
    const coefficient = addConstants(coefficientOf(a) ?? one, coefficientOf(b) ?? one);
    const body = coefficientOf(a) === undefined ? a : this.join("product", a.type, a.operands.slice(1));
    return this.multiply(this.unknown(coefficient), body);
  }

  private join(kind: ExpressionKind, type: Type, operands: readonly Expression[]): Expression {
    return operands.length === 1 ? operands[0] : this.intern(kind, type, operands);
  }

  multiply(a: Expression, b: Expression): Expression {
    if (a.small === 1) return b;
    if (b.small === 1) return a;
    if (a.kind === "constant") return this.multiplyByConstant(b, a);
    return b.kind === "constant" ? this.multiplyByConstant(a, b) : this.product([a, b]);
  }

  private multiplyByConstant(expression: Expression, constant: Expression): Expression {
    const { kind, operands, loop } = expression;
    if (kind === "constant")
      return this.unknown(multiplyConstants(expression.value as IntConstant, constant.value as IntConstant));
    if (constant.small === 0) return constant;
    if (loop !== undefined)
      return this.recurrence(this.multiply(constant, operands[0]), this.multiply(constant, operands[1]), loop);
    if (kind === "sum") return this.sum(operands.map((term) => this.multiply(constant, term)));
    if (kind === "product" || constant.value === constants.true) return this.product([constant, expression]);
    return this.intern("product", constant.type, [constant, expression]);
  }

  /** The product of one or more integers. */
  product(operands: readonly Expression[]): Expression {
    const { type } = operands[0];
    const one = constants.int(type, 1);
    let coefficient = one;
    const factors: Expression[] = [];
    const flat = flatten("product", operands);
    for (let i = 0; i < flat.length; i++) {
      const factor = flat[i];
      if (factor.kind === "constant") coefficient = multiplyConstants(coefficient, factor.constant!);
      else insertByAge(factors, factor);
    }
    const constant = this.unknown(coefficient);
    if (factors.length === 0 || coefficient.small === 0) return constant;
    if (factors.length === 1 && factors[0].kind === "sum") {
      return this.sum(factors[0].operands.map((term) => this.multiply(constant, term)));
    }
    const loop = this.lastLoop(factors);
    if (loop !== undefined) {
      const varying = factors.filter((factor) => !this.isInvariant(factor, loop));
      if (varying.length === 1) {
        const rest = this.product([constant, ...factors.filter((factor) => factor !== varying[0])]);
        return this.recurrence(this.multiply(rest, varying[0].start), this.multiply(rest, varying[0].step), loop);
      }
    }
    if (coefficient !== one) factors.unshift(constant);
    return this.join("product", type, factors);
  }

  /** Unsigned division. */
  divide(a: Expression, b: Expression): Expression {
    if (b.small === 1 || a.small === 0) return a;
    if (a.constant && b.constant && b.small !== 0) return this.constant(a.type, a.constant.value / b.constant.value);
    return this.intern("udiv", a.type, [a, b]);
  }

  /** The minimum or maximum of two integers. */
  extremum(kind: ExtremumKind, a: Expression, b: Expression): Expression {
    if (a === b) return a;
    if (a.constant && b.constant) {
      return compareIntegers(PREFERRED[kind], a.type.bits, a.constant.value, b.constant.value) ? a : b;
    }
    return this.intern(kind, a.type, a.id < b.id ? [a, b] : [b, a]);
  }

  /** The low bits of an integer. */
  truncate(expression: Expression, type: Type): Expression {
    if (expression.type === type) return expression;
    const { kind, operands } = expression;
    if (kind === "constant") return this.constant(type, expression.constant!.value);
    if (kind === "trunc" || kind === "zext" || kind === "sext") {
      return operands[0].type.bits >= type.bits ? this.truncate(operands[0], type) : this.intern(kind, type, operands);
    }
    if (kind !== "sum" && kind !== "product" && kind !== "recurrence") return this.intern("trunc", type, [expression]);
    const narrow = operands.map((operand) => this.truncate(operand, type));
    if (kind === "recurrence") return this.recurrence(narrow[0], narrow[1], expression.loop!);
    return kind === "sum" ? this.sum(narrow) : this.product(narrow);
  }

  /** The unknown that a pointer expression is an offset from. */
  baseOf(pointer: Expression): Expression {
    let base = pointer;
    while (base.kind !== "unknown") {
      const { operands } = base;
      let index = 0;
      while (operands[index].type.kind !== "pointer") index++;
      base = operands[index];
    }
    return base;
  }

  /** How many bytes a pointer expression lies past its {@link baseOf}. */
  offsetOf(pointer: Expression): Expression {
    return this.rebase(pointer, this.constant(pointer.type, 0));
  }

  /** The address of a pointer; an integer stays as it is. */
  toInteger(expression: Expression): Expression {
    if (expression.type.kind !== "pointer") return expression;
    const base = this.baseOf(expression);
    if (base.value!.kind === "null") return this.offsetOf(expression);
    return this.rebase(expression, this.intern("ptrtoint", this.integerType(base.type), [base]));
  }

  private rebase(part: Expression, base: Expression): Expression {
    if (part.type.kind !== "pointer") return part;
    if (part.kind === "unknown") return base;
    if (part.kind === "recurrence") return this.recurrence(this.rebase(part.start, base), part.step, part.loop!);
    return this.sum(part.operands.map((term) => this.rebase(term, base)));
  }

  /** `a - b`, if that is a constant and a safe integer; otherwise NaN. It makes no expression. */
  constantDifference(a: Expression, b: Expression): number {
    if (a === b) return 0;
    if (a.type !== b.type) return Number.NaN;
    if (a.kind === "recurrence") {
      return a.loop === b.loop && a.step === b.step ? this.constantDifference(a.start, b.start) : Number.NaN;
    }
    if (a.kind !== "sum" && b.kind !== "sum" && (a.kind !== "constant" || b.kind !== "constant")) return Number.NaN;
    const ours = a.kind === "sum" ? a.operands : [a];
    const theirs = b.kind === "sum" ? b.operands : [b];
    const i = ours[0].kind === "constant" ? 1 : 0;
    const j = theirs[0].kind === "constant" ? 1 : 0;
    if (ours.length - i !== theirs.length - j) return Number.NaN;
    for (let k = i; k < ours.length; k++) if (ours[k] !== theirs[k - i + j]) return Number.NaN;
    const difference = (i === 1 ? ours[0].small : 0) - (j === 1 ? theirs[0].small : 0);
    return Number.isSafeInteger(difference) ? constants.int(this.integerType(a.type), difference).small : Number.NaN;
  }
}
