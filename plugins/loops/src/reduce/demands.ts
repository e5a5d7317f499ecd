// What a loop needs of its counters. Arithmetic that leads from one recurrence to another is of no interest, since it
// will be written anew; a demand is a place where anything else reads a recurrence.
import type { Expression, Loop, ScalarEvolution } from "@ordo/analysis";
import type {
  Block,
  Instruction,
  IntCompareInstruction,
  LoadInstruction,
  StoreInstruction,
  Use,
  Value,
} from "@ordo/core";
import { blockOfUse, canExpand } from "@ordo/transform";
import { isRealCall } from "../size.ts";

/** How often, for each iteration, a block runs that some iterations skip, and one that follows the loop. */
const CONDITIONAL_WEIGHT = 0.5;
const AFTER_LOOP_WEIGHT = 0.05;
const MAX_DEMANDS = 32;
const MAX_COUNTERS = 12;

/** One operand to rewrite. */
export interface Site {
  readonly use: Use;
  /** Where its value is computed. */
  readonly position: Instruction;
  /** What it adds to the value of its demand. */
  readonly offset: number;
  /** The bytes that it loads or stores, if it is an address. */
  readonly size: number | undefined;
  /** Whether the counters have been stepped by then. */
  readonly isAfterStep: boolean;
}

/** Operands that are one linear function of the iteration, apart from the displacements of addresses. */
export interface Demand {
  readonly start: Expression;
  readonly step: Expression;
  /** A `test` is an operand of the comparison that the latch branches on. */
  readonly kind: "address" | "test" | "value";
  readonly sites: Site[];
  /** How often it is computed in an iteration. */
  weight: number;
}

/** The demands of a loop, and what else competes for its registers. */
export interface Survey {
  readonly demands: Demand[];
  /** The recurrences of the phis that it has now. */
  readonly counters: Expression[];
  /** The integers and pointers that are live throughout, whatever is chosen. */
  readonly otherValues: Set<Value>;
  hasCall: boolean;
  /** The counters are stepped just before this, which runs in every iteration that takes the back edge. */
  stepPosition: Instruction;
}

/** An expression as a constant that fits a displacement, and the rest. */
export function splitOffset(expression: Expression, evolution: ScalarEvolution): readonly [Expression, number] {
  const { small } = expression.kind === "sum" ? expression.operands[0] : expression;
  return Math.abs(small) < 2 ** 30 ? [evolution.offset(expression, -small), small] : [expression, 0];
}

const isAddressUse = ({ user, index }: Use): boolean =>
  (user.kind === "load" && index === 0) || (user.kind === "store" && index === 1);

const needsRegister = (value: Value): boolean =>
  (value.type.kind === "int" || value.type.kind === "pointer") && !value.isConstant() && value.kind !== "alloca";

/** The comparison that stands just before the latch's branch, and serves only that. */
export function latchTest({ terminator }: Block): IntCompareInstruction | undefined {
  const test = terminator.previous;
  return terminator.kind === "condbr" && terminator.condition === test && test.kind === "icmp" && test.hasOneUse
    ? test
    : undefined;
}

/** The end of a latch, but before its test, and before a load that the test may take as its memory operand. */
function lastStepPosition(latch: Block): Instruction {
  const test = latchTest(latch);
  const load = test?.operands.find(
    (operand) => operand.kind === "load" && operand.block === latch && operand.hasOneUse,
  );
  return (load as Instruction | undefined) ?? test ?? latch.terminator;
}

/** Only a phi begins a recurrence, and only arithmetic carries one on. */
function mayRecur(instruction: Instruction, recurrences: ReadonlyMap<Value, Expression>): boolean {
  if (!instruction.isPure) return instruction.kind === "phi";
  for (let i = 0; i < instruction.operandCount; i++) if (recurrences.has(instruction.operand(i))) return true;
  return false;
}

/** Collects the demands of one loop. */
export class Surveyor {
  private readonly survey: Survey;
  private readonly loop: Loop;
  private readonly latch: Block;
  private readonly exits: readonly Block[];
  private readonly evolution: ScalarEvolution;
  private readonly of: (value: Value) => Expression;

  constructor(loop: Loop, evolution: ScalarEvolution, of: (value: Value) => Expression) {
    this.loop = loop;
    this.latch = loop.latch!;
    this.exits = loop.exitBlocks;
    this.evolution = evolution;
    this.of = of;
    const stepPosition = lastStepPosition(this.latch);
    this.survey = { demands: [], counters: [], otherValues: new Set(), hasCall: false, stepPosition };
  }

  private recurrenceOf(instruction: Instruction): Expression | undefined {
    const { type } = instruction;
    const { layout } = this.evolution;
    const fits =
      type.kind === "pointer"
        ? layout.bitsOf(type) === layout.pointerBits
        : type.kind === "int" && type.bits >= 8 && type.bits <= layout.pointerBits;
    const expression = fits ? this.of(instruction) : undefined;
    return expression?.loop === this.loop && canExpand(expression) ? expression : undefined;
  }

  /** The survey, or `undefined` if the loop has too many demands or counters to search. */
  run(): Survey | undefined {
    const { loop, survey } = this;
    const recurrences = new Map<Instruction, Expression>();
    for (const block of loop.blocks) {
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        const recurrence = mayRecur(instruction, recurrences) ? this.recurrenceOf(instruction) : undefined;
        if (recurrence === undefined) this.noteOther(instruction);
        else recurrences.set(instruction, recurrence);
      }
    }
    if (recurrences.size === 0) return undefined;
    for (const phi of loop.header.phis)
      if (recurrences.has(phi)) this.stepBeforeUsers(phi.incomingFor(this.latch), recurrences);
    for (const [instruction, recurrence] of recurrences) {
      if (instruction.kind === "phi") survey.counters.push(recurrence);
      for (let use = instruction.firstUse; use !== null; use = use.next) {
        if (!recurrences.has(use.user)) this.addSite(use, instruction, recurrence);
        if (survey.demands.length > MAX_DEMANDS) return undefined;
      }
    }
    return survey.counters.length > MAX_COUNTERS ? undefined : survey;
  }

  /** Where the loop wants a counter's next value before the latch's test, stepping there saves computing it twice. */
  private stepBeforeUsers(next: Value, recurrences: ReadonlyMap<Instruction, Expression>): void {
    const { survey, loop, evolution } = this;
    for (let use = loop.isInvariant(next) ? null : next.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.kind === "phi" || recurrences.has(user) || isAddressUse(use) || !loop.contains(user.block)) continue;
      const { block } = survey.stepPosition;
      const isEarlier =
        user.block === block ? user.comesBefore(survey.stepPosition) : evolution.tree.dominates(user.block, block);
      if (isEarlier) survey.stepPosition = user;
    }
  }

  private noteOther(instruction: Instruction): void {
    const { loop, survey } = this;
    survey.hasCall ||= isRealCall(instruction);
    if (instruction.kind === "phi") {
      if (instruction.block === loop.header && needsRegister(instruction)) survey.otherValues.add(instruction);
      return;
    }
    // The bound of a comparison can stay in memory at no cost.
    for (let i = 0; i < instruction.operandCount && instruction.kind !== "icmp"; i++) {
      const operand = instruction.operand(i);
      if (loop.isInvariant(operand) && needsRegister(operand)) survey.otherValues.add(operand);
    }
  }

  /** Code for a use after the loop stands in the exit that leads to it, or failing that where the value is now. */
  private positionOf(use: Use, definition: Instruction): Instruction {
    const block = blockOfUse(use);
    if (this.loop.contains(block)) return use.user.kind === "phi" ? block.terminator : use.user;
    const exit = this.exits.find((each) => this.evolution.tree.dominates(each, block));
    return exit?.firstInsertionPoint ?? definition.block.terminator;
  }

  private addSite(use: Use, definition: Instruction, recurrence: Expression): void {
    const { loop, latch, evolution } = this;
    const position = this.positionOf(use, definition);
    const { block } = position;
    const isInside = loop.contains(block);
    const isLatchTest = position === use.user && position === latchTest(latch);
    const { stepPosition } = this.survey;
    const isAfterStep =
      block === stepPosition.block
        ? !position.comesBefore(stepPosition)
        : evolution.tree.dominates(stepPosition.block, block);
    const isAddress = isInside && position === use.user && isAddressUse(use);
    const { step } = recurrence;
    const whole = isAfterStep ? evolution.subtract(recurrence.start, step) : recurrence.start;
    const [start, offset] = isAddress ? splitOffset(whole, evolution) : [whole, 0];

    const { demands } = this.survey;
    const kind = isLatchTest ? "test" : isAddress ? "address" : "value";
    let demand = demands.find((each) => each.start === start && each.step === step && each.kind === kind);
    if (demand === undefined) {
      demand = { start, step, kind, sites: [], weight: 0 };
      demands.push(demand);
    }
    if (!demand.sites.some((site) => site.position.block === block)) {
      demand.weight += !isInside ? AFTER_LOOP_WEIGHT : evolution.tree.dominates(block, latch) ? 1 : CONDITIONAL_WEIGHT;
    }
    const size = isAddress
      ? evolution.layout.storeSizeOf((use.user as LoadInstruction | StoreInstruction).accessType)
      : undefined;
    demand.sites.push({ use, position, offset, size, isAfterStep });
  }
}
