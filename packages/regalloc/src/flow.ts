/**
 * Blocks and edges, laid along one line of positions.
 *
 * Each instruction has two positions, early (even) and late (odd). Each block opens with a label, two more positions
 * at which its parameters and live-in values have a location. The *gap* at an instruction's early position is where
 * moves go: they read locations as of the position before it, and write those of the position itself.
 */
import type { Use, Value } from "./value.ts";

/** The positions `start` up to `end`. */
export interface Block {
  readonly index: number;
  readonly frequency: number;
  /** The position of its label. */
  readonly start: number;
  end: number;
  /** Its operands run from here to the next block's first. */
  readonly firstOperand: number;
  parameters: Value[] | null;
  /** The first of the edges that enter it, and of those that leave it. */
  incoming: Edge | null;
  outgoing: Edge | null;
  /** The summed frequency of the edges that leave it. */
  outflow: number;
  /** For liveness: the last value found live in it, and the position up to which that is. */
  visitor: Value | null;
  liveEnd: number;
}

/** A way from the end of one block to the label of another. */
export interface Edge {
  readonly index: number;
  readonly source: Block;
  readonly targetIndex: number;
  /** Set by `linkEdges`, as are the next three. */
  target: Block;
  nextIncoming: Edge | null;
  nextOutgoing: Edge | null;
  /** Whether code on it needs a block of its own. */
  isCritical: boolean;
  /** Negative if it is yet to be estimated. */
  frequency: number;
  /** The early position of the instruction that an abnormal edge leaves from, or -1. */
  exit: number;
  /** One for each parameter of the target. */
  arguments: Use[] | null;
}

const LOWEST_FREQUENCY = 1e-6;
const HIGHEST_FREQUENCY = 1e12;

/** Keeps weights positive and finite. */
export function clampFrequency(frequency: number): number {
  if (frequency > HIGHEST_FREQUENCY) return HIGHEST_FREQUENCY;
  return frequency > LOWEST_FREQUENCY ? frequency : LOWEST_FREQUENCY;
}

/** The number of the instruction at `position`, which is in `block`. */
export function instructionAt(block: Block, position: number): number {
  return (position >> 1) - block.index - 1;
}

/** Connects blocks and edges, and returns the labels of the targets of abnormal edges in ascending order. */
export function linkEdges(blocks: readonly Block[], edges: readonly Edge[]): number[] {
  const abnormalLabels: number[] = [];
  for (let index = edges.length - 1; index >= 0; index--) {
    const edge = edges[index];
    const { source } = edge;
    const target = blocks[edge.targetIndex];
    edge.target = target;
    edge.nextIncoming = target.incoming;
    edge.nextOutgoing = source.outgoing;
    target.incoming = source.outgoing = edge;
    if (edge.exit >= 0) abnormalLabels.push(target.start);
  }
  for (let index = 0; index < edges.length; index++) {
    const edge = edges[index];
    const { source, target } = edge;
    edge.isCritical = source.outgoing!.nextOutgoing !== null && target.incoming!.nextIncoming !== null;
    edge.frequency = clampFrequency(edge.frequency >= 0 ? edge.frequency : estimateFrequency(edge));
    source.outflow += edge.frequency;
  }
  return abnormalLabels.length < 2 ? abnormalLabels : [...new Set(abnormalLabels)].sort((a, b) => a - b);
}

function estimateFrequency({ source, target, isCritical }: Edge): number {
  return Math.min(
    target.frequency,
    isCritical && target.index > source.index ? source.frequency / 2 : source.frequency,
  );
}
