/**
 * Applies rules to a value of the IR or of the DAG. The decision tree gives the arrangements whose shape fits. For each,
 * one walk over the pattern's terms in preorder puts the values in their slots and checks what a shape cannot say:
 * repeated names, exact numbers, flags and uses. Then come the types, the conditions, and last the replacement.
 */
import { allOnes, compareIntegers } from "../arithmetic/integers.ts";
import type { IntConstant } from "../ir/constant.ts";
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import { type Type, types } from "../ir/type.ts";
import type { BoundRule } from "./binding.ts";
import type { DecisionTree, ShapeReader } from "./decision-tree.ts";
import type { Facts } from "./facts.ts";
import type { InferredType } from "./inference.ts";
import { PREDICATE_FUNCTIONS, PREDICATE_TESTS } from "./predicates.ts";
import type { Candidate, Rule, RuleSet } from "./rule.ts";
import type { TermNode } from "./term.ts";

/** What values of the IR and of the DAG have in common. */
export interface Matchable {
  readonly type: Type;
  readonly hasOneUse: boolean;
}

/** How the matcher reads and builds one of the two graphs. */
export interface Subject<V> extends ShapeReader<V> {
  flags(value: V): number;
  predicate(value: V): IntPredicate;
  /** The integer that the value is, or has in every lane. */
  integer(value: V): IntConstant | undefined;
  canBuild(operation: string, type: Type, operandType: Type): boolean;
  constant(type: Type, value: bigint): V;
  build(operation: string, type: Type, operands: V[], flags: number, predicate: IntPredicate | undefined): V;
}

const lanes = (type: Type): number => (type.kind === "vector" ? type.length : 0);

export class Matcher<V extends Matchable> {
  /** The rule that applied last. */
  rule: Rule = null!;
  private readonly tree: DecisionTree<Candidate>;
  private readonly subject: Subject<V>;
  private readonly facts: Facts<V>;
  private bound: BoundRule = null!;
  private types: readonly InferredType[] = null!;
  /** The number of bits of each of `types`, in this match. */
  private readonly widths: number[] = [];
  private readonly values: V[] = [];
  private readonly predicates: IntPredicate[] = [];
  /** Set when a number in the rule is too large for the matched type, which keeps the rule from applying. */
  private overflowed = false;

  constructor(rules: RuleSet, subject: Subject<V>, facts: Facts<V> = {}) {
    this.tree = rules.tree;
    this.subject = subject;
    this.facts = facts;
  }

  /** Builds the replacement of the first rule that fits `value`, if any does. */
  rewrite(value: V): V | undefined {
    const arrangements = this.tree.find(value, this.subject, this.values);
    for (let i = 0; i < arrangements.length; i++) {
      const { rule, swaps } = arrangements[i];
      const { bound } = rule;
      if (!this.fill(bound.slots, swaps, value)) continue;
      this.rule = rule;
      this.bound = bound;
      if (this.typesFit() && this.conditionsHold() && this.canBuild(bound.replacement) && !this.overflowed) {
        return this.build(bound.replacement);
      }
    }
    return undefined;
  }

  private fill(slots: readonly TermNode[], swaps: number, root: V): boolean {
    const { subject, values, predicates } = this;
    values[0] = root;
    for (let slot = 0, laterSwaps = swaps; slot < slots.length; slot++) {
      const term = slots[slot];
      const value = values[slot];
      if (term.binding >= 0 && values[term.binding] !== value) return false;
      if (term.width !== 0 && term.width !== value.type.scalar.bits) return false;
      if (term.form === "literal") {
        const integer = subject.integer(value)!;
        if (integer.small !== term.small && (integer.small >= 0 || integer.value !== term.literal)) return false;
      }
      if (term.form !== "operation") continue;
      if (term.needsOneUse && !value.hasOneUse) return false;
      if (term.flags !== 0 && (subject.flags(value) & term.flags) !== term.flags) return false;
      const { operands, predicate } = term;
      const { commutes } = term.operation!;
      const first = commutes ? laterSwaps & 1 : 0;
      if (commutes) laterSwaps >>= 1;
      for (let i = 0; i < operands.length; i++)
        values[operands[i].slot] = subject.operand(value, i < 2 ? i ^ first : i);
      if (predicate === undefined) continue;
      predicates[slot] = first === 0 ? subject.predicate(value) : intPredicates[subject.predicate(value)].swapped;
      if (predicate.binding >= 0 && predicates[predicate.binding] !== predicates[slot]) return false;
    }
    return true;
  }

  private typesFit(): boolean {
    const { values } = this;
    const { slots } = this.bound;
    const variables = this.rule.types;
    const laneCount = lanes(values[0].type);
    this.types = variables;
    for (let slot = 0; slot < slots.length; slot++) {
      const { type } = values[slot];
      if (type !== values[variables[slots[slot].type].slot].type || lanes(type) !== laneCount) return false;
    }
    const { widths } = this;
    for (let i = 0; i < variables.length; i++) {
      const { slot, width, needsInteger } = variables[i];
      widths[i] = width;
      if (slot < 0) continue;
      const { scalar } = values[slot].type;
      if (scalar.kind === "int" ? width !== 0 && width !== scalar.bits : needsInteger || width !== 0) return false;
      widths[i] = scalar.bits;
    }
    for (let i = 0; i < variables.length; i++) {
      const { widerThan } = variables[i];
      for (let j = 0; j < widerThan.length; j++) if (widths[i] <= widths[widerThan[j]]) return false;
    }
    return true;
  }

  private typeOf(term: TermNode): Type {
    const { slot, width } = this.types[term.type];
    return slot < 0 ? types.withScalar(this.values[0].type, types.int(width)) : this.values[slot].type;
  }

  private conditionsHold(): boolean {
    this.overflowed = false;
    const { tests } = this.bound;
    for (let i = 0; i < tests.length; i++) if (this.evaluate(tests[i]) === 0n) return false;
    return true;
  }

  private canBuild(term: TermNode): boolean {
    if (term.isConstant) this.evaluate(term);
    if (term.isConstant || term.form !== "operation") return true;
    if (term.name === "bswap" && this.widths[term.type] % 16 !== 0) return false;
    if (!this.subject.canBuild(term.name, this.typeOf(term), this.typeOf(term.operands[0]))) return false;
    for (let i = 0; i < term.operands.length; i++) if (!this.canBuild(term.operands[i])) return false;
    return true;
  }

  private build(term: TermNode): V {
    if (term.binding >= 0) return this.values[term.binding];
    if (term.isConstant) return this.subject.constant(this.typeOf(term), this.evaluate(term));
    const operands = term.operands.map((operand) => this.build(operand));
    const flags = term.flags | this.keptFlags(term.optionalFlags);
    return this.subject.build(
      term.name,
      this.typeOf(term),
      operands,
      flags,
      term.predicate && this.predicateOf(term.predicate),
    );
  }

  private keptFlags(wanted: number): number {
    let kept = wanted;
    const { slots } = this.bound;
    for (let slot = 0; kept !== 0 && slot < slots.length; slot++) {
      const { optionalFlags } = slots[slot];
      if ((optionalFlags & kept) !== 0) kept &= this.subject.flags(this.values[slot]) | ~optionalFlags;
    }
    return kept;
  }

  private predicateOf(term: TermNode): IntPredicate {
    if (term.binding >= 0) return this.predicates[term.binding];
    if (term.operands.length === 0) return term.name as IntPredicate;
    return PREDICATE_FUNCTIONS.get(term.name)!(this.predicateOf(term.operands[0]));
  }

  /** The unsigned value of a constant expression. */
  private evaluate(term: TermNode): bigint {
    if (term.form === "constant") return this.subject.integer(this.values[term.binding])!.value;
    const bits = this.widths[term.type];
    const known = term.valuesByWidth?.get(bits);
    if (known !== undefined) return known;
    const value = this.evaluateAt(term, bits);
    if (!this.overflowed) term.valuesByWidth?.set(bits, value);
    return value;
  }

  private evaluateAt(term: TermNode, bits: number): bigint {
    if (term.form === "literal") {
      const value = BigInt.asUintN(bits, term.literal);
      if ((term.literal < 0n ? BigInt.asIntN(bits, value) : value) !== term.literal) this.overflowed = true;
      return value;
    }
    const result = term.form === "fact" ? this.ask(term) : this.compute(term, bits);
    if (typeof result === "boolean") return result ? 1n : 0n;
    if (typeof result === "bigint") return result === 0n ? result : result & allOnes(bits);
    if (bits < 32 && result >= (1 << bits) >>> 0) this.overflowed = true;
    return BigInt(result) & allOnes(bits);
  }

  private compute(term: TermNode, resultBits: number): bigint | boolean {
    const { operands, name } = term;
    const a = this.evaluate(operands[0]);
    // Facts can be dear, so `&&` and `||` ask for no more than they need.
    if (resultBits === 1 && (name === "and" ? a === 0n : name === "or" && a === 1n)) return a;
    const b = operands.length > 1 ? this.evaluate(operands[1]) : 0n;
    const bits = this.widths[operands[0].type];
    if (term.predicate !== undefined) return compareIntegers(this.predicateOf(term.predicate), bits, a, b);
    if (name === "bswap" && bits % 16 !== 0) this.overflowed = true;
    return term.operation!.evaluate(bits, a, b, operands.length > 2 ? this.evaluate(operands[2]) : 0n);
  }

  private ask(term: TermNode): bigint | number | boolean {
    const { fact, predicate } = term;
    if (fact === undefined) return PREDICATE_TESTS.get(term.name)!(this.predicateOf(predicate!));
    const operand = term.operands[0];
    const bits = this.widths[operand.type];
    if (operand.isConstant) return fact.ofConstant(this.evaluate(operand), bits);
    const value = this.values[operand.binding];
    const integer = this.subject.integer(value);
    return integer === undefined ? fact.ofValue(this.facts, value, bits) : fact.ofConstant(integer.value, bits);
  }
}
