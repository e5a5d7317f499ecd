// Congruence classes and their leaders, as one optimistic fixed point.
//
// Every node starts out assumed never to run. A cycle is numbered round after round, each time with a table that has
// forgotten the round before, until a round changes nothing (Simpson). The classes then satisfy all their equations at
// once, which by induction on the run makes them true, so no step needs to be monotone for the result to be right.
import { type DataFlowProblem, simplifyInstruction, type ValueFacts } from "@ordo/analysis";
import {
  type Block,
  constants,
  type Instruction,
  type PhiInstruction,
  type Terminator,
  type Type,
  type Value,
} from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";
import { gateOf } from "../equivalence.ts";
import type { Equalities } from "./equalities.ts";
import { comparison, Expression, type ExpressionTable, negatedBy, operation, selection } from "./expression.ts";
import type { Graph, Node } from "./graph.ts";
import type { Contents } from "./memory.ts";

/** The parts that numbering works with, and leaves its results in. */
export interface Numbering {
  readonly graph: Graph;
  readonly table: ExpressionTable;
  readonly equalities: Equalities;
  readonly contents: Contents;
  /** They ignore flags, which elimination may drop. */
  readonly facts: ValueFacts;
  /** Whether the pipeline simplifies instructions anyway, so that one whose operands stay as written need not be. */
  readonly trustsInput: boolean;
}

const FEW_EDGES = 16;

/** What comes into a phi or merge. */
class Edges {
  /** The class on each edge that has one. */
  readonly inputs: Node[] = [];
  /** For each of those, whether it is computed before the join on all paths. */
  readonly areAbove: boolean[] = [];
  /** The edges that are dead or not numbered yet, and complemented, those that carry the phi itself. */
  readonly gaps: number[] = [];

  add(edge: number, input: Node | undefined, isAbove: boolean): void {
    if (input === undefined) this.skip(edge);
    else {
      this.inputs.push(input);
      this.areAbove.push(isAbove);
    }
  }

  skip(gap: number): void {
    this.gaps.push(gap);
  }
}

/** The equations of value numbering. */
export class Congruence implements DataFlowProblem<Node> {
  readonly nodes: readonly Node[];
  readonly maxRounds: number;
  /** How many cycles did not settle, and were numbered without guessing. */
  unsettled = 0;
  private readonly graph: Graph;
  private readonly table: ExpressionTable;
  private readonly equalities: Equalities;
  private readonly contents: Contents;
  private readonly facts: ValueFacts;
  private readonly trustsInput: boolean;
  private settledExpressions = 0;
  private settledFacts = 0;
  private isGuessing = true;

  constructor(
    { graph, table, equalities, contents, facts, trustsInput }: Numbering,
    nodes: readonly Node[],
    maxRounds: number,
  ) {
    this.graph = graph;
    this.table = table;
    this.equalities = equalities;
    this.contents = contents;
    this.facts = facts;
    this.trustsInput = trustsInput;
    this.nodes = nodes;
    this.maxRounds = maxRounds;
  }

  beginRound(round: number): void {
    if (round === 1) {
      this.settledExpressions = this.table.size;
      this.settledFacts = this.equalities.size;
    }
    this.table.truncate(this.settledExpressions);
    this.equalities.truncate(this.settledFacts);
  }

  widen(cycle: readonly Node[]): void {
    this.unsettled++;
    this.beginRound(this.maxRounds + 1);
    this.isGuessing = false;
    for (const node of cycle) this.update(node);
    this.isGuessing = true;
  }

  update(node: Node): boolean {
    const { leader, exit, negates } = node;
    node.negates = undefined;
    node.exit = undefined;
    const isReached =
      node.role === "block" ? this.isReached(node.block!) : this.graph.blockNode(node.block!).leader !== undefined;
    node.leader = isReached ? this.classify(node) : undefined;
    return node.leader !== leader || node.exit !== exit || node.negates !== negates;
  }

  private isReached(block: Block): boolean {
    const { predecessors } = block;
    for (let i = 0; i < predecessors.length; i++) {
      if (this.graph.isLive(predecessors[i], block) && !this.graph.tree.dominates(block, predecessors[i])) return true;
    }
    return predecessors.length === 0 || !this.isGuessing;
  }

  private classify(node: Node): Node | undefined {
    const instruction = node.value as Instruction;
    switch (node.role) {
      case "operation":
        return this.classifyOperation(node, instruction) ?? node;
      case "load":
        return this.contents.classOf(node.reading!) ?? node;
      case "phi":
        return this.isGuessing ? this.classifyPhi(node, instruction as PhiInstruction) : node;
      case "merge":
        return this.isGuessing ? this.classifyMerge(node) : node;
      case "branch":
        node.exit = this.followBranch(instruction as Terminator);
        return node;
      case "assume":
        this.equalities.assume(instruction.operand(0), true, instruction, instruction.block);
        return node;
      default:
        return node;
    }
  }

  private followBranch(terminator: Terminator): Block | "anywhere" {
    if (terminator.kind !== "condbr" && terminator.kind !== "switch") return "anywhere";
    const { condition, successors } = terminator;
    const leader = this.equalities.classAt(condition, terminator);
    if (leader?.value?.kind === "int") return chosenSuccessor(terminator, leader.value) ?? "anywhere";
    for (let i = 0; leader !== undefined && i < successors.length; i++) {
      const block = successors[i];
      if (block.predecessors.length !== 1) continue;
      if (terminator.kind === "condbr") this.equalities.assume(condition, i === 0, terminator, block);
      else if (i > 0)
        this.equalities.record(leader, { equal: this.graph.nodeOf(terminator.cases[i - 1]), block, after: undefined });
    }
    return "anywhere";
  }

  private classifyOperation(node: Node, instruction: Instruction): Node | undefined {
    const operands: Node[] = [];
    for (let i = 0; i < instruction.operandCount; i++) {
      const leader = this.equalities.classAt(instruction.operand(i), instruction);
      if (leader === undefined) return undefined;
      operands.push(leader);
    }
    const simpler = this.simplify(instruction, operands);
    const simplerClass = simpler && this.graph.nodeOf(simpler).leader;
    if (simplerClass !== undefined) return simplerClass;

    const readsMemory = instruction.kind === "call" && instruction.mayReadMemory;
    const state = readsMemory ? this.graph.memory.everything.stateIn(instruction.block, instruction) : undefined;
    let expression = operation(instruction, operands, state);
    if ((instruction.kind === "icmp" || instruction.kind === "fcmp") && instruction.type.kind === "int") {
      // A comparison whose negation is known is that one negated, so that one fact serves both.
      const opposite = this.table.find(comparison(instruction, operands, true));
      if (opposite !== undefined) expression = this.negation(opposite);
    }
    const negated = negatedBy(expression);
    if (negated?.negates !== undefined) return negated.negates;
    const leader = this.table.intern(expression, node);
    if (leader === node) node.negates = negated;
    return leader;
  }

  /** What the instruction simplifies to when its operands are the leaders of their classes. */
  private simplify(instruction: Instruction, leaders: readonly Node[]): Value | undefined {
    let values: Value[] | undefined;
    for (let i = 0; i < leaders.length; i++) {
      const leader = leaders[i];
      const repeats = i > 0 && leader === leaders[i - 1];
      // A leader on another path may have joined its class through facts that hold only there.
      if (
        leader.value === instruction.operand(i) ? !repeats : !repeats && !this.graph.isAvailableAt(leader, instruction)
      )
        continue;
      values ??= instruction.operands;
      values[i] = repeats ? values[i - 1] : leader.value!;
    }
    const isAsWritten = values === undefined && !instruction.operand(0).isConstant();
    return isAsWritten && this.trustsInput ? undefined : simplifyInstruction(instruction, this.facts, values);
  }

  private negation(operand: Node): Expression {
    const truth = this.graph.nodeOf(constants.true);
    return new Expression("xor", constants.true.type, operand.id < truth.id ? [operand, truth] : [truth, operand]);
  }

  private classifyPhi(node: Node, phi: PhiInstruction): Node | undefined {
    const { block, incomingBlocks } = phi;
    const { predecessors } = block;
    const byBlock =
      predecessors.length > FEW_EDGES ? new Map(incomingBlocks.map((from, i) => [from, phi.operand(i)])) : undefined;
    const edges = new Edges();
    for (let i = 0; i < predecessors.length; i++) {
      const from = predecessors[i];
      const value = byBlock?.get(from) ?? phi.incomingFor(from);
      if (!this.graph.isLive(from, block)) edges.skip(i);
      else if (value === phi) edges.skip(~i);
      else
        edges.add(
          i,
          this.equalities.classAt(value, from.terminator),
          this.graph.tree.isAvailableAt(value, block.first!),
        );
    }
    return this.classifyJoin(node, phi.type, edges);
  }

  private classifyMerge(node: Node): Node | undefined {
    const block = node.block!;
    const { predecessors } = block;
    const reading = node.reading!;
    const edges = new Edges();
    for (let i = 0; i < predecessors.length; i++) {
      const incoming = reading.incoming!.get(predecessors[i])!;
      if (!this.graph.isLive(predecessors[i], block)) edges.skip(i);
      else if (incoming === reading) edges.skip(~i);
      else {
        const input = this.contents.classOf(incoming);
        // Contents that no instruction computes have no flags to differ in.
        edges.add(i, input, input?.value === undefined);
      }
    }
    const leader = this.classifyJoin(node, reading.cell.type, edges);
    // A load whose address is computed after the join knows these contents only by address and state.
    const expression = this.contents.expressionOf(reading);
    const known = leader && expression && this.table.intern(expression, leader);
    return leader === node ? (known ?? node) : leader;
  }

  private classifyJoin(node: Node, type: Type, { inputs, areAbove, gaps }: Edges): Node | undefined {
    const block = node.block!;
    if (inputs.length < 2) return inputs[0];
    let isSame = true;
    // Equal values on separate paths may differ in their flags, which only elimination by dominance reconciles.
    let reconciled = 0;
    for (let i = 0; i < inputs.length; i++) {
      isSame &&= inputs[i] === inputs[0];
      if (areAbove[i] || this.graph.isAvailableAt(inputs[i], block.first!)) reconciled++;
    }
    if (isSame && reconciled > 0) return inputs[0];
    const gate = reconciled === 2 && block.predecessors.length === 2 ? gateOf(block, this.graph.tree) : undefined;
    const condition = gate && this.equalities.classAt(gate.branch.condition, gate.branch);
    if (gate === undefined || condition === undefined)
      return this.table.intern(new Expression("phi", type, inputs, block, gaps), node);
    return this.table.intern(selection(type, condition, inputs[gate.trueEdge], inputs[1 - gate.trueEdge]), node);
  }
}
