/**
 * Infers the types of a rule by unification. Whatever the replacement and the conditions demand of types becomes a
 * demand on the match, so `trunc(zext(x)) => x` applies only where `x` has the type of the whole, and a rule can
 * never build something ill-typed.
 */
import type { BoundRule } from "./binding.ts";
import { RuleMistake, type TermNode, type TypeVariable } from "./term.ts";

/** A type variable, with what the matcher needs to know of it. */
export interface InferredType extends TypeVariable {
  /** The slot of a term of the pattern that has this type, or -1. */
  readonly slot: number;
  /** False if values of this type are only compared, or only selected: they may then be pointers, or anything. */
  readonly needsInteger: boolean;
}

/** The type of a count that meets only other counts, as in `width(x) < width(y)`. */
const COUNT_WIDTH = 32;

const Role = { Compared: 1, Selected: 2, Computed: 3 } as const;

class Inference {
  private readonly slots: readonly TermNode[];
  private readonly parents: number[] = [];
  private readonly widths: number[] = [];
  private readonly named = new Map<string, number>();
  private readonly terms: TermNode[] = [];
  /** By type, the `Role` bits of the terms that have it. */
  private readonly roles: number[] = [];

  constructor(slots: readonly TermNode[]) {
    this.slots = slots;
  }

  fresh(width = 0): number {
    this.widths.push(width);
    this.roles.push(0);
    return this.parents.push(this.parents.length) - 1;
  }

  private find(type: number): number {
    let root = type;
    while (this.parents[root] !== root) root = this.parents[root];
    return root;
  }

  unify(term: TermNode, type: number): void {
    const a = this.find(term.type);
    const b = this.find(type);
    const { widths } = this;
    if (widths[a] !== 0 && widths[b] !== 0 && widths[a] !== widths[b]) {
      throw new RuleMistake(`this is an i${widths[a]}, where an i${widths[b]} is needed`, term.column);
    }
    widths[b] ||= widths[a];
    this.roles[b] |= this.roles[a];
    this.parents[a] = b;
  }

  private note(term: TermNode, role: number): void {
    this.roles[this.find(term.type)] |= role;
  }

  infer(term: TermNode): void {
    // A shorthand can mention its operand twice.
    if (term.type >= 0) return;
    term.type = this.fresh();
    this.terms.push(term);
    for (let i = 0; i < term.operands.length; i++) this.infer(term.operands[i]);
    if (term.binding >= 0) this.unify(term, this.slots[term.binding].type);
    if (term.annotation !== "") this.unify(term, this.annotated(term.annotation));
    if (term.form === "operation") this.inferOperation(term);
    else if (term.form === "fact") this.inferFact(term);
    else if (term.form !== "value") this.note(term, Role.Computed);
  }

  private annotated(name: string): number {
    if (name[0] === "i") return this.fresh(Number(name.slice(1)));
    if (!this.named.has(name)) this.named.set(name, this.fresh());
    return this.named.get(name)!;
  }

  private inferFact(term: TermNode): void {
    const answer = term.fact?.answer ?? "truth";
    if (answer !== "count") this.unify(term, answer === "same" ? term.operands[0].type : this.fresh(1));
    if (term.operands.length > 0 && term.name !== "oneUse") this.note(term.operands[0], Role.Computed);
    this.note(term, Role.Computed);
  }

  private inferOperation(term: TermNode): void {
    const { signature } = term.operation!;
    const { 0: a, 1: b, 2: c } = term.operands;
    if (signature === "select") {
      this.unify(a, this.fresh(1));
      this.unify(b, term.type);
      this.unify(c, term.type);
      this.note(term, Role.Selected);
      return;
    }
    if (signature === "same" || signature === "sum") this.unify(term, a.type);
    else if (signature === "test" || signature === "carry") this.unify(term, this.fresh(1));
    if (b !== undefined) this.unify(b, a.type);
    if (c !== undefined) this.unify(c, signature === "same" ? a.type : this.fresh(1));
    this.note(term, Role.Computed);
    this.note(a, term.name === "icmp" ? Role.Compared : Role.Computed);
  }

  /** Numbers the types densely, and gives each term its number. */
  finish(): InferredType[] {
    const { terms } = this;
    const roots: number[] = [];
    for (let i = 0; i < terms.length; i++) {
      const root = this.find(terms[i].type);
      const known = roots.indexOf(root);
      terms[i].type = known >= 0 ? known : roots.push(root) - 1;
    }
    const types = roots.map((root, type) => {
      const slot = this.slots.findIndex((term) => term.type === type);
      const width = this.widths[root] || (slot < 0 ? this.countWidth(type) : 0);
      return { width, widerThan: [] as number[], slot, needsInteger: this.roles[root] === Role.Computed };
    });
    for (let i = 0; i < terms.length; i++) {
      const { operation, operands, type } = terms[i];
      if (operation?.signature === "widen") types[type].widerThan.push(operands[0].type);
      else if (operation?.signature === "narrow") types[operands[0].type].widerThan.push(type);
    }
    return types;
  }

  private countWidth(type: number): number {
    const terms = this.terms.filter((term) => term.type === type);
    if (terms.every((term) => term.isConstant) && terms.some((term) => term.fact?.answer === "count"))
      return COUNT_WIDTH;
    throw new RuleMistake("nothing decides the type of this; annotate it, as in `trunc(x):T`", terms[0].column);
  }
}

/** Sets the `type` of every term of the rule, and returns the types that those numbers stand for. */
export function inferTypes({ pattern, replacement, conditions, slots }: BoundRule): InferredType[] {
  const inference = new Inference(slots);
  inference.infer(pattern);
  inference.infer(replacement);
  inference.unify(replacement, pattern.type);
  for (const condition of conditions) {
    inference.infer(condition);
    inference.unify(condition, inference.fresh(1));
  }
  return inference.finish();
}
