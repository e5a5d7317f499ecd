/**
 * The blocks of a problem, laid along one line of positions.
 *
 * Each instruction has two positions, early (even) and late (odd). Each block opens with a label, two more positions
 * at which its parameters and live-in values have a location. The *gap* at an instruction's early position is where
 * moves go: they read locations as of the position before it, and write those of the position itself.
 */
import { IntList } from "../int-list.ts";
import type { Problem } from "../problem.ts";

const LOWEST_FREQUENCY = 1e-6;
const HIGHEST_FREQUENCY = 1e12;

function clampFrequency(frequency: number): number {
  return frequency > LOWEST_FREQUENCY ? Math.min(frequency, HIGHEST_FREQUENCY) : LOWEST_FREQUENCY;
}

const blockStorage = new IntList();
const startStorage = new IntList();
const firstIncomingStorage = new IntList();
const incomingStorage = new IntList();

/** Positions, predecessors and frequencies. Only the latest instance is valid, as they share storage. */
export class ControlFlow {
  readonly problem: Problem;
  readonly blockCount: number;
  readonly positionCount: number;
  /** The position of each block's label, and then `positionCount`. */
  readonly start: Int32Array;
  /** The edges into block `b` are `incoming[firstIncoming[b]]` up to `incoming[firstIncoming[b + 1]]`. */
  readonly firstIncoming: Int32Array;
  readonly incoming: Int32Array;
  readonly frequency: number[] = [];
  readonly edgeFrequency: number[] = [];
  /** For each block, the summed frequency of the edges that leave it. */
  readonly outflow: number[] = [];
  /** The labels of the targets of abnormal edges, in ascending order. */
  readonly abnormalLabels: number[] = [];
  private readonly blocks: Int32Array;

  constructor(problem: Problem) {
    this.problem = problem;
    this.blockCount = problem.blockFrequency.length;
    this.positionCount = 2 * (problem.instructionBlock.length + this.blockCount);
    this.start = startStorage.filled(this.blockCount + 1, this.positionCount);
    this.blocks = blockStorage.filled(this.positionCount >> 1, 0);
    this.firstIncoming = firstIncomingStorage.filled(this.blockCount + 1, 0);
    this.incoming = incomingStorage.filled(problem.edgeTarget.length, 0);
    this.numberBlocks();
    this.invertEdges();
    this.weighEdges();
  }

  blockAt(position: number): number {
    return this.blocks[position >> 1];
  }

  frequencyAt(position: number): number {
    return this.frequency[this.blocks[position >> 1]];
  }

  /** The early position of `instruction`. */
  positionOf(instruction: number): number {
    return 2 * (instruction + this.problem.instructionBlock.data[instruction] + 1);
  }

  instructionAt(position: number): number {
    return (position >> 1) - this.blocks[position >> 1] - 1;
  }

  /** Whether one block ends and the next begins at `position`. */
  isBoundary(position: number): boolean {
    return position === this.positionCount || this.start[this.blocks[position >> 1]] === position;
  }

  /** The last position before `edge`. */
  exitOf(edge: number): number {
    return this.start[this.problem.edgeSource.data[edge] + 1] - 1;
  }

  /** Whether code on `edge` needs a block of its own. */
  isCritical(edge: number): boolean {
    const { edgeSource, edgeTarget } = this.problem;
    return this.successorCount(edgeSource.data[edge]) > 1 && this.predecessorCount(edgeTarget.data[edge]) > 1;
  }

  private successorCount(block: number): number {
    return this.problem.firstEdge.data[block + 1] - this.problem.firstEdge.data[block];
  }

  private predecessorCount(block: number): number {
    return this.firstIncoming[block + 1] - this.firstIncoming[block];
  }

  private numberBlocks(): void {
    const firstInstruction = this.problem.firstInstruction.data;
    for (let block = 0; block < this.blockCount; block++) {
      const label = firstInstruction[block] + block;
      const last = firstInstruction[block + 1] + block;
      if (last === label) throw new Error(`register allocation: block ${block} has no instruction`);
      this.start[block] = 2 * label;
      for (let index = label; index <= last; index++) this.blocks[index] = block;
      this.frequency.push(clampFrequency(this.problem.blockFrequency[block]));
      this.outflow.push(0);
    }
  }

  private invertEdges(): void {
    const { edgeTarget, edgeExit } = this.problem;
    const { firstIncoming, incoming } = this;
    for (let edge = 0; edge < edgeTarget.length; edge++) firstIncoming[edgeTarget.data[edge]]++;
    for (let block = 0; block < this.blockCount; block++) firstIncoming[block + 1] += firstIncoming[block];
    for (let edge = edgeTarget.length - 1; edge >= 0; edge--) incoming[--firstIncoming[edgeTarget.data[edge]]] = edge;
    for (let block = 0; block < this.blockCount; block++) {
      let index = firstIncoming[block];
      while (index < firstIncoming[block + 1] && edgeExit.data[incoming[index]] < 0) index++;
      if (index < firstIncoming[block + 1]) this.abnormalLabels.push(this.start[block]);
    }
  }

  private weighEdges(): void {
    const { edgeSource, edgeTarget, edgeFrequency } = this.problem;
    for (let edge = 0; edge < edgeTarget.length; edge++) {
      const source = edgeSource.data[edge];
      const given = edgeFrequency[edge];
      const frequency = clampFrequency(given >= 0 ? given : this.estimate(source, edgeTarget.data[edge]));
      this.edgeFrequency.push(frequency);
      this.outflow[source] += frequency;
    }
  }

  private estimate(source: number, target: number): number {
    const limit = Math.min(this.frequency[source], this.frequency[target]);
    if (this.predecessorCount(target) === 1 || target <= source) return limit;
    return Math.min(limit, this.frequency[source] / this.successorCount(source));
  }
}
