// From a loop's instructions to the steps of its vector body. The accesses are taken in order, and whatever a store or
// a phi needs is planned on demand. Branches vanish: both sides are computed, and a phi becomes a select on the
// condition of its edge.
import type { ValueFacts } from "@ordo/analysis";
import {
  type Block,
  constants,
  Flag,
  type Instruction,
  type PhiInstruction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { inputsOf, isLaneType, operationOf, plainOperation } from "../lanes.ts";
import type { Candidate } from "./candidate.ts";
import type { Reduction } from "./reductions.ts";
import { type Action, liveSteps, type Plan, type Step } from "./steps.ts";
import { isOverwritten } from "./streams.ts";
import { Widths } from "./widths.ts";

const NO_LANE_FORM: ReadonlySet<string> = new Set(["getelementptr", "extractelement", "extractvalue", "addrspacecast"]);

class Planner {
  readonly steps: Step[] = [];
  /** Why the loop cannot be planned. Planning goes on to the end regardless, with a stand-in for the missing step. */
  obstacle: string | undefined = undefined;
  private readonly candidate: Candidate;
  private readonly widths: Widths;
  /** The forms of each value, one for each type of lane. The first is the one that is computed. */
  private readonly forms = new Map<Value, Step[]>();
  private readonly masks = new Map<Block, Step>();
  private readonly pendingDelays = new Set<PhiInstruction>();

  constructor(candidate: Candidate, widths: Widths) {
    this.candidate = candidate;
    this.widths = widths;
  }

  planAccesses(): void {
    for (const access of this.candidate.accesses) {
      const { instruction } = access;
      const type = instruction.accessType;
      if (instruction.kind === "load" ? !this.widths.isDemanded(instruction) : isOverwritten(access)) continue;
      const operands = instruction.kind === "store" ? [this.lanesOf(instruction.value)] : [];
      if (access.masking !== "none") operands.push(this.blockMask(instruction.block)!);
      this.formsOf(instruction).push(this.add({ kind: instruction.kind, access }, type, operands));
    }
  }

  /** The step that holds a value in lanes of `type`, which for an integer may be narrower than its own. */
  lanesOf(value: Value, type: Type = value.type): Step {
    const forms = this.formsOf(value);
    const known = forms.find((form) => form.type === type);
    if (known !== undefined) return known;
    const step = this.makeForm(value, type, forms);
    if (!forms.includes(step)) forms.push(step);
    return step;
  }

  private formsOf(value: Value): Step[] {
    if (!this.forms.has(value)) this.forms.set(value, []);
    return this.forms.get(value)!;
  }

  private add(action: Action, type: Type, operands: readonly Step[] = []): Step {
    const step = { action, type, operands, channels: 1 };
    if (type !== types.i1 && !isLaneType(type)) this.obstacle ??= "it computes in a type that fits no lane";
    this.steps.push(step);
    return step;
  }

  private refuse(obstacle: string, type: Type): Step {
    this.obstacle ??= obstacle;
    return this.add({ kind: "invariant", value: constants.poison(type) }, type);
  }

  private apply(name: string, type: Type, operands: readonly Step[]): Step {
    return this.add({ kind: "operation", operation: plainOperation(name), origin: undefined }, type, operands);
  }

  private makeForm(value: Value, type: Type, forms: Step[]): Step {
    const { loop, inductions } = this.candidate;
    if (!value.isInstruction() || loop.isInvariant(value)) return this.add({ kind: "invariant", value }, type);
    if (value.kind === "phi" && inductions.has(value)) {
      return type.kind === "int"
        ? this.add({ kind: "induction", phi: value }, type)
        : this.refuse("it computes with addresses", type);
    }
    if (value.kind === "trunc" || value.kind === "zext" || value.kind === "sext") {
      const { source } = value;
      if (type.bits <= source.type.bits) return this.lanesOf(source, type);
      return this.add({ kind: "operation", operation: operationOf(value), origin: value }, type, [
        this.lanesOf(source),
      ]);
    }
    if (forms.length === 0) forms.push(this.compute(value));
    const [computed] = forms;
    if (computed.type === type) return computed;
    const { bits } = computed.type;
    return this.apply(type.bits < bits ? "trunc" : this.widths.extensionOf(value, bits), type, [computed]);
  }

  private compute(instruction: Instruction): Step {
    const { loop, reductions } = this.candidate;
    const { kind } = instruction;
    if (kind === "load")
      return this.refuse("a store needs what a later load read in the iteration before", instruction.type);
    if (NO_LANE_FORM.has(kind)) return this.refuse(`it needs the lanes of a ${kind}`, instruction.type);
    if (kind === "phi" && instruction.block === loop.header) return this.carry(instruction);

    const width = this.widths.narrowed(instruction);
    const laneType = ({ type }: Value): Type => (width !== undefined && type.bits > width ? types.int(width) : type);
    if (kind === "phi") return this.blend(instruction, laneType(instruction));
    const operands = inputsOf(instruction).map((input) => this.lanesOf(input, laneType(input)));
    // Narrower lanes wrap where the value does not, and so may a lane's share of a reduction.
    const mayWrap = width !== undefined || reductions.some(({ members }) => members.has(instruction));
    const flags = mayWrap ? instruction.flags & ~Flag.PoisonGenerating : instruction.flags;
    const operation = { ...operationOf(instruction), flags };
    return this.add({ kind: "operation", operation, origin: instruction }, laneType(instruction), operands);
  }

  /** What the next trip gets of a reduction. */
  resultOf(reduction: Reduction): Step {
    const { phi, inOrder } = reduction;
    if (inOrder === undefined) return this.lanesOf(phi.incomingFor(this.candidate.loop.latch!));
    const inputs = inputsOf(inOrder).flatMap((input) => (input === phi ? [] : [this.lanesOf(input)]));
    const term =
      inOrder.kind === "fadd" ? inputs[0] : this.apply(inOrder.kind === "fsub" ? "fneg" : "fmul", phi.type, inputs);
    return this.add({ kind: "fold", reduction }, phi.type, [term]);
  }

  /** A phi of the header that is no counter. */
  private carry(phi: PhiInstruction): Step {
    const { loop, reductions } = this.candidate;
    const reduction = reductions.find((other) => other.phi === phi);
    if (reduction !== undefined) return this.add({ kind: "accumulator", reduction }, phi.type);
    if (this.pendingDelays.has(phi))
      return this.refuse("a value depends on its own past, and is no reduction", phi.type);
    this.pendingDelays.add(phi);
    return this.add({ kind: "delay", phi }, phi.type, [this.lanesOf(phi.incomingFor(loop.latch!))]);
  }

  private blend(phi: PhiInstruction, type: Type): Step {
    let result = this.lanesOf(phi.operand(0), type);
    for (let i = 1; i < phi.operandCount; i++) {
      const mask = this.edgeMask(phi.incomingBlocks[i], phi.block);
      const value = this.lanesOf(phi.operand(i), type);
      result = mask === undefined ? value : this.choose(mask, value, result);
    }
    return result;
  }

  /** A negated mask exchanges the arms. The negation is then dead, unless something else uses it. */
  private choose(mask: Step, ifTrue: Step, ifFalse: Step): Step {
    const { action, operands } = mask;
    const isNegation = action.kind === "operation" && action.origin === undefined && action.operation.name === "xor";
    return this.apply("select", ifTrue.type, isNegation ? [operands[0], ifFalse, ifTrue] : [mask, ifTrue, ifFalse]);
  }

  /** The lanes that take an edge; `undefined` for all. A branch that is not reached may test poison, hence the select. */
  private edgeMask(from: Block, to: Block): Step | undefined {
    const reached = this.blockMask(from);
    const branch = from.terminator;
    if (branch.kind !== "condbr" || branch.trueTarget === branch.falseTarget) return reached;
    const condition = this.lanesOf(branch.condition);
    const taken =
      branch.trueTarget === to ? condition : this.apply("xor", types.i1, [condition, this.lanesOf(constants.true)]);
    return reached === undefined
      ? taken
      : this.apply("select", types.i1, [reached, taken, this.lanesOf(constants.false)]);
  }

  private blockMask(block: Block): Step | undefined {
    if (!this.candidate.conditionalBlocks.has(block)) return undefined;
    if (!this.masks.has(block)) {
      const all = this.lanesOf(constants.true);
      const edges = block.predecessors.map((from) => this.edgeMask(from, block) ?? all);
      this.masks.set(
        block,
        edges.reduce((either, edge) => this.apply("or", types.i1, [either, edge])),
      );
    }
    return this.masks.get(block);
  }
}

/** The vector body of a loop, or why it has none. */
export function planBody(candidate: Candidate, facts: ValueFacts): Plan | string {
  const { loop, body, inductions, reductions } = candidate;
  const widths = new Widths(candidate, facts);
  const planner = new Planner(candidate, widths);
  planner.planAccesses();
  for (const phi of loop.header.phis) if (!inductions.has(phi)) planner.lanesOf(phi);
  const results = new Map(reductions.map((one) => [one, planner.resultOf(one)]));
  if (planner.obstacle !== undefined) return planner.obstacle;
  const replaced = body.filter((instruction) => instruction.kind === "store" || widths.isDemanded(instruction));
  return { steps: liveSteps(planner.steps, results.values()), results, replaced, sinksStores: false };
}
