// Partial redundancies. A load or an operation that every edge into a join has computed, or all but one, is computed on
// that edge too and becomes a phi. No path gets longer.
import { isSafeToSpeculate } from "@ordo/analysis";
import {
  type Block,
  Builder,
  constants,
  type Instruction,
  type LoadInstruction,
  type PhiInstruction,
  type Value,
} from "@ordo/core";
import { addPhi, intersectPromises, splitEdge } from "@ordo/transform";
import { extract, repeatByte } from "./coerce.ts";
import type { Congruence } from "./congruence.ts";
import { operation } from "./expression.ts";
import type { GvnOptions } from "./index.ts";
import { type Bytes, restrictsResult } from "./memory.ts";
import { type Gap, type GapFiller, incoming, isChosenInCycle, type Join, resolve, type Source } from "./search.ts";

const MAX_EDGES = 16;
const MAX_ADDRESS_DEPTH = 4;
const MAX_INSTRUCTIONS_PASSED = 200;
const MAX_SIBLING_DISTANCE = 16;

const mayStop = (instruction: Instruction): boolean =>
  !instruction.isPure && (instruction.mayThrow || !instruction.willReturn);

/** Whether `instruction` runs whenever `join`, which dominates it, is entered. */
function isAnticipated(instruction: Instruction, join: Block): boolean {
  let current = join.first;
  for (let steps = 0; current !== null && steps < MAX_INSTRUCTIONS_PASSED; steps++) {
    if (current === instruction) return true;
    if (mayStop(current)) return false;
    current = current.kind === "br" ? current.target.first : current.next;
  }
  return false;
}

/** Whether an operand is a phi of the join, or comes from before it and has another user that may be a twin. */
function mayHaveTwins(operand: Value, join: Block): boolean {
  if (operand.isInstruction() && operand.block === join) return operand.kind === "phi";
  return operand.isConstant() || !operand.hasOneUse;
}

/** Makes the phis, and the instructions that they need. */
export class PartialRedundancies {
  private readonly congruence: Congruence;
  private readonly options: GvnOptions;
  /** Instructions that belong on a critical edge. They are parked in its source, so that the dominator tree holds. */
  private readonly onEdges: { readonly to: Block; readonly instruction: Instruction }[] = [];
  /** What the latest merge has made: the phi of each join, and the load that fills a gap unless it is parked. */
  readonly phis = new Map<Join, PhiInstruction>();
  newLoad: LoadInstruction | undefined = undefined;
  readonly fill: GapFiller = this.findGap.bind(this);

  constructor(congruence: Congruence, options: GvnOptions) {
    this.congruence = congruence;
    this.options = options;
  }

  /** A phi that can replace an operation, in a block that several edges enter and none from within. */
  mergeOperation(instruction: Instruction): PhiInstruction | undefined {
    // A comparison or an address costs nothing where it is used, but would hold a register as a phi.
    if (!instruction.isBinary() && !instruction.isCast()) return undefined;
    const { block, kind } = instruction;
    const { predecessors } = block;
    if (!mayHaveTwins(instruction.operand(0), block) || !instruction.hasUses || predecessors.length > MAX_EDGES)
      return undefined;
    if (instruction.isBinary() && !mayHaveTwins(instruction.rhs, block)) return undefined;
    const values: (Value | undefined)[] = [];
    let gap = -1;
    for (let i = 0; i < predecessors.length; i++) {
      values.push(this.valueAtEnd(instruction, predecessors[i]));
      if (values[i] !== undefined) continue;
      if (gap >= 0 || predecessors[i].terminator.kind !== "br") return undefined;
      gap = i;
    }
    if (gap >= 0) {
      if (!values.some((value) => value?.kind === kind)) return undefined;
      if (!isSafeToSpeculate(instruction) && !isAnticipated(instruction, block)) return undefined;
      const copy = instruction.clone((operand) => incoming(operand, predecessors[gap], block));
      copy.moveBefore(predecessors[gap].terminator);
      this.congruence.table.add(operation(copy, copy.operands));
      values[gap] = copy;
    }
    const phi = addPhi(block, instruction.type, instruction.name);
    for (const [i, value] of values.entries())
      phi.addIncoming(
        value!.kind === kind ? this.congruence.standFor(value as Instruction, instruction) : value!,
        predecessors[i],
      );
    return phi;
  }

  private valueAtEnd(instruction: Instruction, from: Block): Value | undefined {
    const { congruence } = this;
    const operands = instruction.operands.map((operand) => incoming(operand, from, instruction.block));
    const simpler = operands[0].isConstant() ? congruence.simplify(instruction, operands) : undefined;
    if (simpler !== undefined) return congruence.tree.isAvailableAt(simpler, from.terminator) ? simpler : undefined;
    return congruence.find(operation(instruction, operands), from.terminator);
  }

  private findGap(load: LoadInstruction, from: Block, join: Block, isTranslated: boolean): Gap | undefined {
    const { reachability } = this.congruence;
    const { kind, successors } = from.terminator;
    if (!this.options.pre || (kind !== "br" && kind !== "condbr") || successors[0] === successors[1]) return undefined;
    const isBackEdge = reachability.isBackEdge(from, join);
    if (isTranslated && reachability.isHead(join) && (isBackEdge || !this.mayCarry(load, join))) return undefined;
    if (!isAnticipated(load, join) || !this.canCompute(load.pointer, join, 0)) return undefined;
    const sibling = kind === "condbr" ? this.siblingOf(load, from, join) : undefined;
    // Splitting the edge of a loop's latch would cost a jump in every iteration.
    return sibling === undefined && kind === "condbr" && isBackEdge ? undefined : { kind: "gap", sibling };
  }

  private mayCarry({ pointer }: LoadInstruction, head: Block): boolean {
    return this.options.carry || isChosenInCycle(this.congruence.memory.addressOf(pointer), head);
  }

  /** The same load at the top of the other block that `from` leads to. */
  private siblingOf(load: LoadInstruction, from: Block, join: Block): LoadInstruction | undefined {
    const other = from.successors[from.successors[0] === join ? 1 : 0];
    const ours = load.pointer;
    const isSamePointer = (theirs: Value): boolean =>
      theirs === incoming(ours, from, join) ||
      (ours.kind === "getelementptr" &&
        theirs.kind === "getelementptr" &&
        theirs.isSameOperationAs(ours) &&
        theirs.operands.every((operand, i) => operand === incoming(ours.operand(i), from, join)));
    let current = other.predecessors.length === 1 ? other.first : null;
    for (let steps = 0; current !== null && steps < MAX_SIBLING_DISTANCE; current = current.next, steps++) {
      if (current.mayWriteMemory || mayStop(current)) return undefined;
      if (
        current.kind !== "load" ||
        !current.isSimple ||
        current.type !== load.type ||
        this.congruence.parked.has(current)
      )
        continue;
      if (isSamePointer(current.pointer)) return current;
    }
    return undefined;
  }

  /** Whether an address is known at the top of the join, or is a few pure steps from values that are. */
  private canCompute(value: Value, join: Block, depth: number): boolean {
    if (!value.isInstruction() || !this.congruence.tree.dominates(join, value.block)) return true;
    if (value.kind === "phi") return value.block === join;
    if (depth >= MAX_ADDRESS_DEPTH || !value.isPure || value.kind === "freeze" || !isSafeToSpeculate(value))
      return false;
    return value.operands.every((operand) => this.canCompute(operand, join, depth + 1));
  }

  /** The value that can replace a load, made from its source. */
  mergeLoad(load: LoadInstruction, source: Source): Value {
    this.phis.clear();
    this.newLoad = undefined;
    return this.build(load, source, load);
  }

  private build(load: LoadInstruction, found: Source, position: Instruction): Value {
    const source = resolve(found);
    if (source.kind === "join") return this.phis.get(source) ?? this.buildPhi(load, source);
    if (source.kind !== "select") return this.buildBytes(load, source as Bytes, position);
    const [ifTrue, ifFalse] = source.inputs.map((input) => this.build(load, input, position));
    return new Builder(position).select(source.select.condition, ifTrue, ifFalse);
  }

  private buildBytes(load: LoadInstruction, { kind, value, offset, isLoaded }: Bytes, position: Instruction): Value {
    const { congruence } = this;
    if (isLoaded && value.isInstruction()) {
      if (value.type === load.type) return congruence.standFor(value, load);
      if (restrictsResult(value) && value.getMetadata("noundef") === undefined) value.attachments = [];
    }
    const builder = new Builder(position);
    const { dataLayout } = congruence.fn.module;
    if (kind === "fill") return repeatByte(builder, value, load.type);
    return extract(builder, congruence.leaderOf(value), offset, load.type, dataLayout);
  }

  private buildPhi(load: LoadInstruction, join: Join): Value {
    const { block, inputs } = join;
    const phi = addPhi(block, load.type, load.name);
    this.phis.set(join, phi);
    for (const [edge, from] of block.predecessors.entries()) {
      const input = inputs[edge];
      let value: Value;
      if (block.predecessors.indexOf(from) < edge) value = phi.incomingFor(from);
      else if (input === undefined) value = constants.poison(load.type);
      else
        value =
          input.kind === "gap" ? this.buildLoad(load, input, from, block) : this.build(load, input, from.terminator);
      phi.addIncoming(value, from);
    }
    return phi;
  }

  private buildLoad(load: LoadInstruction, { sibling }: Gap, from: Block, join: Block): Value {
    if (sibling !== undefined) {
      const { pointer } = sibling;
      if (pointer.kind === "getelementptr" && load.pointer.kind === "getelementptr")
        pointer.flags &= load.pointer.flags;
      this.congruence.memory.aliases.forget(pointer);
      if (pointer.isInstruction() && pointer.block === sibling.block) pointer.moveBefore(from.terminator);
      intersectPromises(sibling, load);
      sibling.moveBefore(from.terminator);
      return sibling;
    }
    const copy = this.copyToEdge(load, from, join) as LoadInstruction;
    // The scopes may begin after the join.
    copy.setMetadata("alias.scope", undefined);
    copy.setMetadata("noalias", undefined);
    if (from.successors.length === 1) this.newLoad = copy;
    return copy;
  }

  private copyToEdge(value: Value, from: Block, join: Block): Value {
    const { tree, parked } = this.congruence;
    if (!value.isInstruction() || !tree.dominates(join, value.block)) return value;
    if (value.kind === "phi") return value.incomingFor(from);
    const instruction = value.clone((operand) => this.copyToEdge(operand, from, join));
    instruction.moveBefore(from.terminator);
    if (from.successors.length > 1) {
      parked.add(instruction);
      this.onEdges.push({ to: join, instruction });
    }
    return instruction;
  }

  /** Splits the critical edges that have been given instructions. */
  moveOntoEdges(): void {
    const made = new Set<Block>();
    for (const { to, instruction } of this.onEdges) {
      const from = instruction.block;
      const block = from.successors.includes(to)
        ? splitEdge(from, to)!
        : from.successors.find((each) => made.has(each) && each.successors[0] === to)!;
      made.add(block);
      instruction.moveBefore(block.terminator);
    }
  }
}
