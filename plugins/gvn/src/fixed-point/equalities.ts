// What branches, switches and assumptions say: that a class equals another in the code that they dominate.
import { logicalOperation } from "@ordo/analysis";
import { type Block, constants, type Instruction, type Value } from "@ordo/core";
import { isInterchangeable } from "../equivalence.ts";
import type { Graph, Node } from "./graph.ts";

/** A class equals `equal` in the blocks that `block` dominates, and in `block` itself from `after` on. */
export interface Fact {
  readonly equal: Node;
  readonly block: Block;
  readonly after: Instruction | undefined;
}

const MAX_CONDITION_DEPTH = 4;
const MAX_CHAINED_FACTS = 4;
/** With more facts than this about one class, climbing the dominator tree is quicker than trying each. */
const FEW_FACTS = 8;
const MAX_CLIMB = 64;

const isConstant = (node: Node): boolean => node.value?.isConstant() === true;

/** The facts found so far. Those that a round of guessing added can be taken back. */
export class Equalities {
  private readonly graph: Graph;
  private readonly log: (readonly [Node, Block])[] = [];

  constructor(graph: Graph) {
    this.graph = graph;
  }

  get size(): number {
    return this.log.length;
  }

  truncate(size: number): void {
    while (this.log.length > size) {
      const [leader, block] = this.log.pop()!;
      leader.facts!.delete(block);
    }
  }

  /** Records that the class `leader` equals another in a part of the function. */
  record(leader: Node, fact: Fact): void {
    if (isConstant(leader) || leader === fact.equal || leader.facts?.has(fact.block)) return;
    leader.facts ??= new Map();
    leader.facts.set(fact.block, fact);
    this.log.push([leader, fact.block]);
  }

  /** Records what follows from `condition`, as it is at `position`, being `isTrue`. */
  assume(condition: Value, isTrue: boolean, position: Instruction, block: Block, depth = 0): void {
    const leader = this.classAt(condition, position);
    if (leader === undefined || condition.type.kind !== "int") return;
    const after = position.isTerminator() ? undefined : position;
    const equal = this.graph.nodeOf(constants.bool(isTrue === (leader.negates === undefined)));
    this.record(leader.negates ?? leader, { equal, block, after });
    const logic = depth < MAX_CONDITION_DEPTH ? logicalOperation(condition) : undefined;
    if (logic !== undefined && logic.isAnd === isTrue) {
      this.assume(logic.lhs, isTrue, position, block, depth + 1);
      this.assume(logic.rhs, isTrue, position, block, depth + 1);
    }
    if (condition.kind !== "icmp" && condition.kind !== "fcmp") return;
    const { predicate, lhs, rhs } = condition;
    if (isTrue ? predicate !== "eq" && predicate !== "oeq" : predicate !== "ne" && predicate !== "une") return;
    const [a, b] = [this.classAt(lhs, position), this.classAt(rhs, position)];
    if (a === undefined || b === undefined) return;
    // Constants and arguments are never visited, so their index puts them first.
    const [kept, replaced] = isConstant(b) || (!isConstant(a) && b.index < a.index) ? [b, a] : [a, b];
    if (isInterchangeable(isConstant(kept) ? kept.value! : kept === a ? lhs : rhs))
      this.record(replaced, { equal: kept, block, after });
  }

  /** The class of `value` where `position` uses it; `undefined` if the value is not numbered yet. */
  classAt(value: Value, position: Instruction): Node | undefined {
    let { leader } = this.graph.nodeOf(value);
    if (leader?.negates?.facts !== undefined) {
      const known = this.factAt(leader.negates, position)?.equal.value;
      if (known?.kind === "int") return this.graph.nodeOf(constants.bool(known === constants.false));
    }
    for (let steps = 0; leader?.facts !== undefined && steps < MAX_CHAINED_FACTS; steps++) {
      const fact = this.factAt(leader, position);
      if (fact === undefined) break;
      leader = fact.equal;
    }
    return leader;
  }

  private factAt({ facts }: Node, position: Instruction): Fact | undefined {
    if (facts!.size <= FEW_FACTS) {
      for (const fact of facts!.values()) if (this.holdsAt(fact, position)) return fact;
      return undefined;
    }
    let block: Block | undefined = position.block;
    for (let steps = 0; block !== undefined && steps < MAX_CLIMB; steps++) {
      const fact = facts!.get(block);
      if (fact !== undefined && this.holdsAt(fact, position)) return fact;
      block = this.graph.tree.immediateDominator(block);
    }
    return undefined;
  }

  private holdsAt({ block, after }: Fact, position: Instruction): boolean {
    if (block !== position.block) return this.graph.tree.dominates(block, position.block);
    return after === undefined || after.comesBefore(position);
  }
}
