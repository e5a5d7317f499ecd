// Whether guessing can find what the walk has not. A guess is about a phi of a loop's header: that it keeps the value
// with which the loop is entered, or that it runs in step with another phi. Both tests are about profit alone.
import { type Loop, loops, simplifyInstruction, ValueFacts } from "@ordo/analysis";
import {
  type Block,
  type DominatorTree,
  dominators,
  type IrFunction,
  type PhiInstruction,
  type Value,
} from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";

const MAX_STEPS = 64;
/** How many earlier phis each is compared with. */
const MAX_PAIRS = 16;

/** The value with which a phi of the header enters the loop, or the one that it next has. */
function valueFrom(phi: PhiInstruction, loop: Loop, isInside: boolean): Value {
  return phi.operand(phi.incomingBlocks.findIndex((block) => loop.contains(block) === isInside));
}

/** That a phi keeps its initial value. */
interface Guess {
  readonly phi: PhiInstruction;
  readonly initial: Value;
  /** Whether the guess may decide a condition. */
  readonly isTested: boolean;
  /** The values that are taken to be the same. */
  readonly same: Value[];
}

const isTest = ({ kind }: Value): boolean =>
  kind === "icmp" || kind === "condbr" || kind === "switch" || kind === "select";

function conditionUnder({ phi, initial }: Guess, condition: Value): Value {
  if (condition === phi) return initial;
  if (condition.kind !== "icmp" || condition.lhs !== phi || !initial.isConstant()) return condition;
  return simplifyInstruction(condition, new ValueFacts(phi.function), [initial, condition.rhs]) ?? condition;
}

function isNotTaken({ terminator }: Block, to: Block, guess: Guess): boolean {
  if (terminator.kind !== "condbr" && terminator.kind !== "switch") return false;
  return (chosenSuccessor(terminator, conditionUnder(guess, terminator.condition)) ?? to) !== to;
}

/** The guesses about one loop. */
class Guesses {
  private readonly loop: Loop;
  private readonly tree: DominatorTree;
  private steps = 0;

  constructor(loop: Loop, tree: DominatorTree) {
    this.loop = loop;
    this.tree = tree;
  }

  runInStep(a: PhiInstruction, b: PhiInstruction): boolean {
    this.steps = 0;
    return this.areAlike(valueFrom(a, this.loop, true), valueFrom(b, this.loop, true), [a, b]);
  }

  /** Whether two values are computed alike, if the pairs of phis in `assumed` are equal. */
  private areAlike(a: Value, b: Value, assumed: Value[]): boolean {
    if (a === b || ++this.steps > MAX_STEPS) return true;
    if (!a.isInstruction() || !b.isInstruction() || !a.isSameOperationAs(b)) return false;
    if (!this.loop.contains(a.block) || !this.loop.contains(b.block)) return false;
    if (a.kind === "phi") {
      if (a.block !== b.block) return false;
      if (assumed.includes(a) && assumed.includes(b)) return true;
      assumed.push(a, b);
      return a.incomingBlocks.every((from, i) =>
        this.areAlike(a.operand(i), (b as typeof a).incomingFor(from), assumed),
      );
    }
    return a.isPure && a.operands.every((operand, i) => this.areAlike(operand, b.operand(i), assumed));
  }

  /** Whether the phi comes round with the value that it entered with, by the branches which that value decides. */
  keepsItsValue(phi: PhiInstruction, initial: Value): boolean {
    const next = valueFrom(phi, this.loop, true);
    if (next.kind !== "phi" && next.kind !== "select") return false;
    this.steps = 0;
    const guess = { phi, initial, isTested: initial.isConstant() && phi.users.some(isTest), same: [phi, initial] };
    return phi.incomingBlocks.every((from, i) => !this.loop.contains(from) || this.stays(phi.operand(i), guess));
  }

  private stays(value: Value, guess: Guess): boolean {
    if (guess.same.includes(value)) return true;
    if (!value.isInstruction() || !this.loop.contains(value.block) || ++this.steps > MAX_STEPS) return false;
    if (value.kind === "select") {
      const condition = conditionUnder(guess, value.condition);
      return condition.kind === "int" && this.stays(condition.small === 0 ? value.ifFalse : value.ifTrue, guess);
    }
    if (value.kind !== "phi") return false;
    guess.same.push(value);
    return value.incomingBlocks.every(
      (from, i) => (guess.isTested && this.isDead(from, value.block, guess)) || this.stays(value.operand(i), guess),
    );
  }

  private isDead(from: Block, to: Block, guess: Guess): boolean {
    for (let block = from; block !== this.loop.header && ++this.steps < MAX_STEPS; ) {
      const above = this.tree.immediateDominator(block)!;
      if (block.predecessors.length === 1 && isNotTaken(above, block, guess)) return true;
      block = above;
    }
    return isNotTaken(from, to, guess);
  }
}

function isPromising(loop: Loop, tree: DominatorTree): boolean {
  const guesses = new Guesses(loop, tree);
  const phis: PhiInstruction[] = [];
  const initials: Value[] = [];
  for (let phi = loop.header.first; phi?.kind === "phi"; phi = phi.next) {
    const initial = valueFrom(phi, loop, false);
    if (guesses.keepsItsValue(phi, initial)) return true;
    for (let i = Math.max(0, phis.length - MAX_PAIRS); i < phis.length; i++)
      if (initials[i] === initial && guesses.runInStep(phis[i], phi)) return true;
    phis.push(phi);
    initials.push(initial);
  }
  return false;
}

/** Whether some loop of the function has a phi about which a guess looks right. */
export function mayGainByGuessing(fn: IrFunction): boolean {
  return fn.analysis(loops).all.some((loop) => isPromising(loop, fn.analysis(dominators)));
}
