// What branches, switches and assumptions say about the code that they dominate. The uses that are there already are
// rewritten at once. The fact is kept as well, for the instructions that turn out later to repeat the value.
import { enteringBlock, forEachTruth } from "@ordo/analysis";
import { type Block, classifyFloat, constants, type Instruction, type Value, ValueMap } from "@ordo/core";
import { blockOfUse } from "@ordo/transform";
import type { Congruence } from "./congruence.ts";

/** A value with many uses may be tested by as many branches. */
const MAX_USES = 48;
const MAX_FACTS = 8;

/** All that `block` dominates, apart from the instructions up to `after`. */
interface Scope {
  readonly block: Block;
  readonly after: Instruction | undefined;
}

interface Fact {
  readonly equal: Value;
  readonly scope: Scope;
  readonly older: Fact | undefined;
}

/** Whether `value` may stand wherever an equal value does. */
function isInterchangeable(value: Value): boolean {
  // Equal pointers may reach different objects, and equal floats may be zeros of different signs.
  if (value.kind === "float") return classifyFloat(value.type.format, value.bits) === "normal";
  return value.kind === "null" || value.kind === "int" || (value.type.kind === "int" && !value.isConstant());
}

/** The equalities that the blocks visited so far have shown. */
export class Equalities {
  private readonly congruence: Congruence;
  private readonly facts: ValueMap<Fact>;
  /** Which successor of its switch a block is. */
  private readonly caseIndices = new Map<Block, number>();

  constructor(congruence: Congruence) {
    this.congruence = congruence;
    this.facts = new ValueMap(congruence.fn);
  }

  /** Learns what the edge into a block says. */
  enter(block: Block): void {
    const { predecessors } = block;
    const branch = (predecessors.length === 1 ? predecessors[0] : enteringBlock(block, this.congruence.tree))
      ?.terminator;
    if (branch?.kind === "condbr" && branch.trueTarget !== branch.falseTarget) {
      this.assume(branch.condition, branch.trueTarget === block, { block, after: undefined });
    } else if (branch?.kind === "switch" && predecessors.length === 1) {
      if (!this.caseIndices.has(block))
        for (const [i, target] of branch.successors.entries()) this.caseIndices.set(target, i);
      const index = this.caseIndices.get(block)!;
      if (index > 0) this.record(branch.condition, branch.cases[index - 1], { block, after: undefined });
    }
  }

  /** Learns what follows from a boolean having a value. */
  assume(test: Value, outcome: boolean, scope: Scope): void {
    forEachTruth(test, outcome, (condition, isTrue) => {
      this.record(condition, constants.bool(isTrue), scope);
      if (condition.kind !== "icmp" && condition.kind !== "fcmp") return;
      const { predicate, lhs, rhs } = condition;
      // Nothing else is computed from a value whose only use is the test, though a later instruction may repeat it.
      const opposite = lhs.hasOneUse ? undefined : this.congruence.oppositeOf(condition);
      if (opposite !== undefined) this.record(opposite, constants.bool(!isTrue), scope);
      if (isTrue ? predicate !== "eq" && predicate !== "oeq" : predicate !== "ne" && predicate !== "une") return;
      const keepsRight = rhs.isConstant() || (!lhs.isConstant() && this.isOlder(rhs, lhs));
      const kept = keepsRight ? rhs : lhs;
      if (isInterchangeable(kept)) this.record(keepsRight ? lhs : rhs, kept, scope);
    });
  }

  /** Of two values that one instruction uses, whether `a` is computed first. */
  private isOlder(a: Value, b: Value): boolean {
    return b.isInstruction() ? this.congruence.tree.isAvailableAt(a, b) : !a.isInstruction() && a.id < b.id;
  }

  private covers({ block, after }: Scope, home: Block, user: Instruction): boolean {
    if (home !== block) return this.congruence.tree.dominates(block, home);
    return after === undefined || (user.kind === "phi" && user.block !== home) || after.comesBefore(user);
  }

  private record(value: Value, equal: Value, scope: Scope): void {
    if (value === equal || value.isConstant()) return;
    this.facts.set(value, { equal, scope, older: this.facts.get(value) });
    for (let use = value.hasOneUse ? null : value.firstUse, steps = 0; use !== null && steps < MAX_USES; steps++) {
      const current = use;
      use = use.next;
      if (!this.covers(scope, blockOfUse(current), current.user)) continue;
      this.congruence.share(equal);
      current.set(equal);
      this.congruence.rewritten.add(current.user);
    }
  }

  /** What a value is known to equal at `position`, or else the value itself. */
  refine(value: Value, position: Instruction): Value {
    let fact = this.facts.get(value);
    for (let steps = 0; fact !== undefined && steps < MAX_FACTS; fact = fact.older, steps++)
      if (this.covers(fact.scope, position.block, position)) return this.congruence.leaderOf(fact.equal);
    return value;
  }

  /** The result of a comparison whose opposite is known. */
  decide(compare: Instruction): Value | undefined {
    const opposite = compare.operand(0).hasOneUse ? undefined : this.congruence.oppositeOf(compare);
    const known = opposite && this.refine(opposite, compare);
    return known?.kind === "int" ? constants.bool(known === constants.false) : undefined;
  }
}
