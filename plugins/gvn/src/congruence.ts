// The equations of value numbering. The number of a value is its leader: a constant, or an equal value that dominates
// it. `number` finds the leader of one instruction from the leaders of its operands, and is the same whether those are
// certain or guessed. It makes and erases nothing.
import { complementedOperand, simplifyInstruction, simplifySelect, ValueFacts } from "@ordo/analysis";
import {
  type Block,
  type DominatorTree,
  dominators,
  type Instruction,
  type IrFunction,
  type LoadInstruction,
  type PassContext,
  type PhiInstruction,
  type Value,
  ValueMap,
  ValueSet,
} from "@ordo/core";
import { intersectPromises } from "@ordo/transform";
import { comparison, Expression, ExpressionTable, isRepeatable, operation } from "./expression.ts";
import { Memory, restrictsResult } from "./memory.ts";
import { Reachability } from "./reachability.ts";
import type { Source } from "./search.ts";

/** A round that rests on guesses. What it would change in the function waits until they are confirmed. */
export interface Round {
  /** How many expressions were in the table before it. */
  readonly tableSize: number;
  /** Each instruction that stands for another, and that other. */
  readonly twins: [Instruction, Instruction][];
}

const hasExpression = (instruction: Instruction): boolean =>
  instruction.isPure || (instruction.kind === "load" ? instruction.isSimple : isRepeatable(instruction));

const isUnshared = (operand: Value): boolean => operand.hasOneUse && !operand.isConstant();

/** Whether nothing else uses one of its first operands. Most instructions are such, and stay out of the table. */
const isOnlyUser = (instruction: Instruction): boolean =>
  isUnshared(instruction.operand(0)) || (instruction.operandCount > 1 && isUnshared(instruction.operand(1)));

/** The leaders of one function. */
export class Congruence {
  readonly fn: IrFunction;
  readonly tree: DominatorTree;
  readonly table: ExpressionTable;
  readonly reachability: Reachability;
  readonly memory: Memory;
  /** An instruction that is not here leads itself. */
  readonly leaders: ValueMap<Value>;
  /** The instructions of which an operand has been replaced. */
  readonly rewritten: ValueSet;
  /** Instructions that are in a block but not part of it: replaced already, or waiting to move onto an edge. */
  readonly parked: ValueSet;
  round: Round | undefined = undefined;
  /** How many searches for a load's contents have run out of steps. */
  longSearches = 0;
  /** They ignore flags, which may yet be dropped. */
  private readonly facts: ValueFacts;
  /** A pipeline simplifies instructions anyway, so there only those that this pass changes need it. */
  readonly trustsInput: boolean;

  constructor(fn: IrFunction, context: PassContext<unknown>) {
    this.fn = fn;
    this.tree = fn.analysis(dominators);
    this.table = new ExpressionTable(fn, this.tree);
    this.reachability = new Reachability(fn);
    this.memory = new Memory(fn);
    this.leaders = new ValueMap(fn);
    this.rewritten = new ValueSet(fn);
    this.parked = new ValueSet(fn);
    this.facts = new ValueFacts(fn, { ignoresFlags: true });
    this.trustsInput = context.stage !== undefined;
  }

  leaderOf(value: Value): Value {
    let leader = value;
    for (let next = this.leaders.get(leader); next !== undefined; next = this.leaders.get(leader)) leader = next;
    return leader;
  }

  /** The leader of what a block's branch tests. */
  conditionOf({ terminator }: Block): Value | undefined {
    return terminator.kind === "condbr" || terminator.kind === "switch"
      ? this.leaderOf(terminator.condition)
      : undefined;
  }

  /** Another value that the instruction equals. If there is none, it is entered as the leader of its expression. */
  number(instruction: Instruction): Value | undefined {
    if (instruction.kind === "phi") return this.numberPhi(instruction);
    if (!hasExpression(instruction)) return undefined;
    const isLoad = instruction.kind === "load";
    let isAsWritten = isLoad || (this.trustsInput && !this.rewritten.has(instruction));
    if (isAsWritten && this.round === undefined && isOnlyUser(instruction)) return undefined;
    const { operands } = instruction;
    for (let i = 0; this.round !== undefined && i < operands.length; i++) {
      operands[i] = this.leaderOf(operands[i]);
      isAsWritten &&= operands[i] === instruction.operand(i);
    }
    const simpler = isAsWritten || isLoad ? undefined : this.simplify(instruction, operands);
    if (simpler !== undefined) return simpler;
    return this.intern(this.expressionOf(instruction, operands));
  }

  private expressionOf(instruction: Instruction, operands: Value[]): Expression {
    return instruction.kind === "select" ? this.choice(instruction, operands) : operation(instruction, operands);
  }

  /** Enters an instruction in the table without a search for its twin, unless it can have none. */
  enter(instruction: Instruction): void {
    if (!isOnlyUser(instruction)) this.table.add(this.expressionOf(instruction, instruction.operands));
  }

  /** Says that a value is about to gain users, which may repeat the only one that it has. */
  share(value: Value): void {
    const user = value.isConstant() || !value.hasOneUse ? undefined : value.firstUse!.user;
    if (user === undefined || this.parked.has(user) || !hasExpression(user)) return;
    this.table.add(this.expressionOf(user, user.operands));
  }

  /** What an instruction would simplify to on other operands. */
  simplify(instruction: Instruction, operands: readonly Value[]): Value | undefined {
    const simpler = simplifyInstruction(instruction, this.facts, operands);
    return simpler && this.leaderOf(simpler);
  }

  /** A value that holds the expression at `position`. Call `standFor` before it is used. */
  find(expression: Expression, position: Instruction, since = 0): Instruction | undefined {
    const twin = this.table.find(expression, position, since);
    if (twin === undefined || !this.leaders.has(twin)) return twin;
    // What has replaced the twin keeps its promises, and is out of reach here.
    const promisesMore = (twin.flags & ~expression.model.flags) !== 0 || restrictsResult(twin);
    return this.parked.has(twin) && !promisesMore ? twin : undefined;
  }

  private intern(expression: Expression, since = 0): Value | undefined {
    const { model } = expression;
    const twin = this.find(expression, model, since);
    if (twin !== undefined && (!model.mayReadMemory || this.memory.isUnchanged(twin, model)))
      return this.standFor(twin, model);
    this.table.add(expression);
    return undefined;
  }

  /** Makes `kept` fit to stand for `replaced`, which computes the same, and returns its leader. */
  standFor(kept: Instruction, replaced: Instruction): Value {
    if (this.round !== undefined) this.round.twins.push([kept, replaced]);
    else if (kept.kind !== "load") intersectPromises(kept, replaced);
    // A load that stays where it is keeps what it says of memory. With `noundef`, a wrong result is never seen.
    else if (restrictsResult(kept) && kept.getMetadata("noundef") === undefined) intersectPromises(kept, replaced);
    return this.leaderOf(kept);
  }

  /** An earlier value that is true exactly when `condition` is false, unless one of them is poison. */
  oppositeOf(condition: Value): Value | undefined {
    if (condition.kind !== "icmp" && condition.kind !== "fcmp") return complementedOperand(condition);
    return this.table.find(comparison(condition, condition.operands, true), condition);
  }

  /** The expression of a select, or of a phi that a branch gates. A negated condition exchanges the arms. */
  private choice(model: Instruction, operands: readonly Value[]): Expression {
    const [condition, ifTrue, ifFalse] = operands;
    const opposite = this.oppositeOf(condition);
    const hasFlags = (value: Value): boolean => value.isInstruction() && value.flags !== 0;
    if (opposite === undefined || hasFlags(opposite) || hasFlags(condition))
      return new Expression("select", operands, model);
    return new Expression("select", [this.leaderOf(opposite), ifFalse, ifTrue], model);
  }

  private numberPhi(phi: PhiInstruction): Value | undefined {
    const { block, incomingBlocks } = phi;
    const { predecessors } = block;

    const inputs: Value[] = [];
    let sole: Value | undefined;
    let isSole = true;
    for (let i = 0; i < predecessors.length; i++) {
      const from = predecessors[i];
      if (!this.reachability.isLive(from, block)) continue;
      const input = this.leaderOf(incomingBlocks[i] === from ? phi.operand(i) : phi.incomingFor(from));
      inputs.push(input);
      if (input === phi) continue;
      sole ??= input;
      isSole &&= input === sole;
    }
    if (isSole && sole !== undefined && this.isAvailableAbove(sole, phi)) return sole;
    const gated = predecessors.length === 2 && inputs.length === 2 ? this.gate(block, inputs) : undefined;
    if (gated === undefined) return this.intern(new Expression("phi", inputs, phi), this.round?.tableSize);
    const simpler = this.trustsInput ? undefined : simplifySelect(gated[0], gated[1], gated[2], this.facts);
    if (simpler !== undefined && this.isAvailableAbove(simpler, phi)) return this.leaderOf(simpler);
    return this.intern(this.choice(phi, gated));
  }

  private isAvailableAbove(value: Value, phi: PhiInstruction): boolean {
    if (!value.isInstruction()) return true;
    return value.block !== phi.block && this.tree.isAvailableAt(value, phi) && !this.parked.has(value);
  }

  /** The operands of the select that two inputs amount to, if the branch above the block decides between its edges. */
  private gate(block: Block, inputs: readonly Value[]): Value[] | undefined {
    const above = this.tree.immediateDominator(block)!;
    const branch = above.terminator;
    if (branch.kind !== "condbr" || branch.trueTarget === branch.falseTarget) return undefined;
    const leadsTo = (target: Block, edge: number): boolean => {
      const from = block.predecessors[edge];
      return target === block ? from === above : target.predecessors.length === 1 && this.tree.dominates(target, from);
    };
    const trueEdge = leadsTo(branch.trueTarget, 0) ? 0 : 1;
    if (!leadsTo(branch.trueTarget, trueEdge) || !leadsTo(branch.falseTarget, 1 - trueEdge)) return undefined;
    return [this.leaderOf(branch.condition), inputs[trueEdge], inputs[1 - trueEdge]];
  }

  /** The one value that a load finds on every path, if there is one. */
  numberLoad(load: LoadInstruction, source: Source): Value | undefined {
    if (source.kind === "value" && source.value.type === load.type && this.round === undefined)
      return source.isLoaded ? this.standFor(source.value as Instruction, load) : source.value;
    const sources = new Set([source]);
    const twins: Instruction[] = [];
    let sole: Value | undefined;
    for (const each of sources) {
      if (each.kind === "join" || each.kind === "select") {
        for (const input of each.inputs) if (input !== undefined) sources.add(input);
        continue;
      }
      if (each.kind !== "value" || each.value.type !== load.type) return undefined;
      const leader = this.leaderOf(each.value);
      if (leader === load) continue;
      sole ??= leader;
      if (leader !== sole) return undefined;
      if (each.isLoaded && leader.kind === "load") twins.push(leader);
    }
    if (sole === undefined || !this.tree.isAvailableAt(sole, load)) return undefined;
    for (const twin of twins) this.standFor(twin, load);
    return sole;
  }
}
