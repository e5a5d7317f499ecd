// The two guesses about a phi of a loop's header that pay in practice: that it keeps the value with which the loop is
// entered, and that it runs in step with another phi. Each is proved by induction on the run, in a bounded search that
// looks only at what feeds the phi. A search that reaches its bound leaves the question to the fixed point.
import { type Loop, loops, simplifyInstruction, ValueFacts } from "@ordo/analysis";
import {
  type Block,
  type DominatorTree,
  dominators,
  type Instruction,
  type IrFunction,
  type PhiInstruction,
  type Statistics,
  type Value,
} from "@ordo/core";
import { chosenSuccessor, intersectPromises } from "@ordo/transform";

const MAX_STEPS = 200;
const MAX_CLIMB = 16;
/** How many earlier phis each is compared with. */
const MAX_PAIRS = 16;

/** The value of a header's phi on the first edge from inside the loop, or from outside it. */
function valueFrom(phi: PhiInstruction, loop: Loop, isInside: boolean): Value {
  const blocks = phi.incomingBlocks;
  let index = 0;
  while (loop.contains(blocks[index]) !== isInside) index++;
  return phi.operand(index);
}

const isTest = ({ kind }: Value): boolean =>
  kind === "icmp" || kind === "condbr" || kind === "switch" || kind === "select";

/** The guess that a phi always has its initial value, which may in turn decide the branches that would change it. */
class KeptValue {
  /** The phis and selects that are taken to have that value too. */
  readonly same: Instruction[] = [];
  private readonly phi: PhiInstruction;
  private readonly initial: Value;
  private readonly loop: Loop;
  private readonly decidesBranches: boolean;

  constructor(phi: PhiInstruction, initial: Value, loop: Loop) {
    this.phi = phi;
    this.initial = initial;
    this.loop = loop;
    this.decidesBranches = (initial.kind === "int" || initial.kind === "null") && phi.users.some(isTest);
  }

  holdsFor(value: Value): boolean {
    if (value === this.initial) return true;
    if (value.kind !== "phi" && value.kind !== "select") return false;
    if (this.same.includes(value)) return true;
    if (!this.loop.contains(value.block) || this.same.push(value) > MAX_STEPS) return false;
    if (value.kind === "select") {
      const condition = this.decide(value.condition);
      return condition.kind === "int" && this.holdsFor(condition.small === 0 ? value.ifFalse : value.ifTrue);
    }
    const blocks = value.incomingBlocks;
    for (let i = 0; i < blocks.length; i++)
      if (!(this.decidesBranches && this.isDead(blocks[i], value.block)) && !this.holdsFor(value.operand(i)))
        return false;
    return true;
  }

  private decide(condition: Value): Value {
    const { phi, initial } = this;
    if (!this.decidesBranches) return condition;
    if (condition === phi) return initial;
    if (condition.kind !== "icmp" || condition.lhs !== phi || !condition.rhs.isConstant()) return condition;
    return simplifyInstruction(condition, new ValueFacts(phi.function), [initial, condition.rhs]) ?? condition;
  }

  private isNotTaken({ terminator }: Block, to: Block): boolean {
    if (terminator.kind !== "condbr" && terminator.kind !== "switch") return false;
    const condition = this.decide(terminator.condition);
    return condition.kind === "int" && chosenSuccessor(terminator, condition) !== to;
  }

  private isDead(from: Block, to: Block): boolean {
    const { loop } = this;
    if (!loop.contains(from)) return false;
    const tree = from.function.analysis(dominators);
    for (let block = from, climbed = 0; block !== loop.header && climbed < MAX_CLIMB; climbed++) {
      const above = tree.immediateDominator(block)!;
      if (block.predecessors.length === 1 && this.isNotTaken(above, block)) return true;
      block = above;
    }
    return this.isNotTaken(from, to);
  }
}

/** The guess that two phis are always equal, which rests on other pairs being so. */
class EqualPairs {
  readonly lefts: Instruction[] = [];
  readonly rights: Instruction[] = [];
  private readonly loop: Loop;

  constructor(loop: Loop) {
    this.loop = loop;
  }

  holdsFor(a: Value, b: Value): boolean {
    if (a === b) return true;
    if (a.kind !== b.kind || !a.isInstruction() || !b.isInstruction()) return false;
    const { lefts, rights, loop } = this;
    // Two freezes of one value may differ, and so may two loads.
    if (a.kind === "phi" ? a.block !== b.block : !a.isPure || a.kind === "freeze") return false;
    if (!loop.contains(a.block) || !loop.contains(b.block) || !a.isSameOperationAs(b)) return false;
    for (let i = 0; i < lefts.length; i++) if (lefts[i] === a && rights[i] === b) return true;
    rights.push(b);
    if (lefts.push(a) > MAX_STEPS) return false;
    for (let i = 0; i < a.operandCount; i++) {
      const theirs = a.kind === "phi" ? (b as PhiInstruction).incomingFor(a.incomingBlocks[i]) : b.operand(i);
      if (!this.holdsFor(a.operand(i), theirs)) return false;
    }
    return true;
  }

  /** Keeps the earlier of each pair, where one dominates the other. Returns how many instructions went. */
  merge(tree: DominatorTree): number {
    const { lefts, rights } = this;
    // An instruction may stand in several pairs, so all keep only the flags that those of their kind share.
    const flags = new Map<string, number>();
    const all = lefts.concat(rights);
    for (const { kind, flags: own } of all) flags.set(kind, own & (flags.get(kind) ?? own));
    for (const instruction of all) instruction.flags = flags.get(instruction.kind)!;
    let count = 0;
    for (let i = 0; i < lefts.length; i++) {
      if (!lefts[i].isAttached || !rights[i].isAttached) continue;
      const keepsLeft = tree.isAvailableAt(lefts[i], rights[i]);
      const [kept, replaced] = keepsLeft ? [lefts[i], rights[i]] : [rights[i], lefts[i]];
      if (!keepsLeft && !tree.isAvailableAt(kept, replaced)) continue;
      intersectPromises(kept, replaced);
      replaced.replaceWith(kept);
      count++;
    }
    return count;
  }
}

/** Tries the guesses on the loops of one function. */
class Guesser {
  eliminated = 0;
  hasGivenUp = false;

  visit(loop: Loop): void {
    const phis: PhiInstruction[] = [];
    const initials: Value[] = [];
    for (let phi = loop.header.first; phi?.kind === "phi"; phi = phi.next) {
      if (!phi.isAttached) continue;
      const initial = valueFrom(phi, loop, false);
      if (this.dropsUnchanged(phi, initial, loop)) continue;
      for (let i = phis.length - 1; i >= 0 && i >= phis.length - MAX_PAIRS && phi.isAttached; i--)
        if (initials[i] === initial && phis[i].isAttached) this.mergeIfEqual(phis[i], phi, loop);
      phis.push(phi);
      initials.push(initial);
    }
  }

  private dropsUnchanged(phi: PhiInstruction, initial: Value, loop: Loop): boolean {
    const next = valueFrom(phi, loop, true);
    if (next.kind !== "phi" && next.kind !== "select" && next !== initial) return false;
    const guess = new KeptValue(phi, initial, loop);
    const holds = guess.holdsFor(phi);
    this.hasGivenUp ||= guess.same.length > MAX_STEPS;
    if (!holds) return false;
    for (const instruction of guess.same) instruction.replaceWith(initial);
    this.eliminated += guess.same.length;
    return true;
  }

  private mergeIfEqual(a: PhiInstruction, b: PhiInstruction, loop: Loop): void {
    if (this.hasGivenUp) return;
    const guess = new EqualPairs(loop);
    if (guess.holdsFor(a, b)) this.eliminated += guess.merge(a.function.analysis(dominators));
    else this.hasGivenUp = guess.lefts.length > MAX_STEPS;
  }
}

/** Removes the phis of loop headers that never change or that repeat another. Returns false if a search gave up. */
export function proveGuesses(fn: IrFunction, statistics: Statistics): boolean {
  const { all } = fn.analysis(loops);
  if (all.length === 0) return true;
  const guesser = new Guesser();
  for (let i = 0; i < all.length && !guesser.hasGivenUp; i++) guesser.visit(all[i]);
  if (guesser.eliminated > 0) statistics.count("values-eliminated", guesser.eliminated);
  return !guesser.hasGivenUp;
}
