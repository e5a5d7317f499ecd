// What branches, switches and assumptions say about the code that they dominate. The uses that are there already are
// rewritten at once. The fact is kept as well, for the instructions that turn out later to repeat the value.
import { logicalOperation } from "@ordo/analysis";
import {
  type Block,
  constants,
  type DominatorTree,
  type Instruction,
  type IntCompareInstruction,
  type Value,
} from "@ordo/core";
import { blockOfUse } from "@ordo/transform";
import { isInterchangeable, isNegation } from "../equivalence.ts";

const MAX_CONDITION_DEPTH = 4;
/** A value with many uses may be tested by as many branches. */
const MAX_USES = 48;

/** A value equals `equal` in the blocks that `block` dominates, from the point that the walk had reached. */
interface Fact {
  readonly equal: Value;
  readonly block: Block;
  readonly outer: Fact | undefined;
}

/** The facts that hold where the walk is. */
export class Conditions {
  private readonly tree: DominatorTree;
  /** By the id of the value, the innermost first. */
  private readonly facts = new Map<number, Fact>();
  /** By block id, which successor of its switch it is. */
  private readonly caseIndices = new Map<number, number>();

  constructor(tree: DominatorTree) {
    this.tree = tree;
  }

  /** Learns what the edge into a block with one predecessor says. */
  enter(block: Block): void {
    const { terminator, successors } = block.predecessors[0];
    if (terminator.kind === "condbr") this.assume(terminator.condition, successors[0] === block, block, undefined);
    else if (terminator.kind === "switch" && successors[0] !== block) {
      const { condition, cases } = terminator;
      this.record(condition, cases[this.caseIndexOf(block, successors) - 1], block, undefined);
    }
  }

  private caseIndexOf(block: Block, successors: readonly Block[]): number {
    if (this.caseIndices.get(block.id) === undefined)
      for (let i = 1; i < successors.length; i++) this.caseIndices.set(successors[i].id, i);
    return this.caseIndices.get(block.id)!;
  }

  /** Learns what follows from `condition` being `isTrue` in `block`: throughout, or only `after` an instruction. */
  assume(condition: Value, isTrue: boolean, block: Block, after: Instruction | undefined, depth = 0): void {
    if (condition.isConstant()) return;
    this.record(condition, isTrue ? constants.true : constants.false, block, after);
    if (condition.kind !== "icmp" && condition.kind !== "fcmp") {
      const logic = depth < MAX_CONDITION_DEPTH ? logicalOperation(condition) : undefined;
      if (logic?.isAnd !== isTrue) return;
      this.assume(logic.lhs, isTrue, block, after, depth + 1);
      this.assume(logic.rhs, isTrue, block, after, depth + 1);
      return;
    }
    const { predicate, lhs, rhs } = condition;
    if (isTrue ? predicate !== "eq" && predicate !== "oeq" : predicate !== "ne" && predicate !== "une") return;
    const keepsRight = rhs.isConstant() || (!lhs.isConstant() && this.isOlder(rhs, lhs));
    const kept = keepsRight ? rhs : lhs;
    if (isInterchangeable(kept)) this.record(keepsRight ? lhs : rhs, kept, block, after);
  }

  /** Of two values that one instruction uses, whether `a` is computed first. */
  private isOlder(a: Value, b: Value): boolean {
    return b.isInstruction() ? this.tree.isAvailableAt(a, b) : !a.isInstruction() && a.id < b.id;
  }

  private record(value: Value, equal: Value, block: Block, after: Instruction | undefined): void {
    if (value === equal || value.isConstant()) return;
    this.facts.set(value.id, { equal, block, outer: this.factOf(value, block) });
    let use = value.firstUse!;
    if (use === null || use.next === null) return;
    for (let steps = 0; use !== null && steps < MAX_USES; steps++) {
      const current = use;
      use = use.next!;
      const home = blockOfUse(current);
      const isAfter =
        home === block
          ? after === undefined || current.user.kind === "phi" || after.comesBefore(current.user)
          : this.tree.dominates(block, home);
      if (isAfter) current.set(equal);
    }
  }

  /** A fact that does not hold in this block holds in no later one either. */
  private factOf(value: Value, block: Block): Fact | undefined {
    const innermost = this.facts.get(value.id);
    let fact = innermost;
    while (fact !== undefined && !this.tree.dominates(fact.block, block)) fact = fact.outer;
    if (fact === innermost) return fact;
    if (fact === undefined) this.facts.delete(value.id);
    else this.facts.set(value.id, fact);
    return fact;
  }

  /** What a value is known to equal where the walk is, or else the value itself. */
  refine(value: Value, block: Block): Value {
    return this.factOf(value, block)?.equal ?? value;
  }

  /** The result of a comparison whose negation is known where the walk is. */
  decide(compare: IntCompareInstruction): Value | undefined {
    const { lhs } = compare;
    let use = lhs.isConstant() ? null : lhs.firstUse;
    for (let steps = 0; use !== null && steps < MAX_USES / 4; use = use.next, steps++) {
      const { user } = use;
      if (user === compare || user.kind !== "icmp" || !isNegation(user, compare)) continue;
      const known = this.factOf(user, compare.block)?.equal;
      if (known?.kind === "int") return constants.bool(known === constants.false);
    }
    return undefined;
  }
}
