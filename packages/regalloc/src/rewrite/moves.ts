/**
 * Finds the moves that connect the pieces of values: in gaps, on edges, into parameters, and into fixed, tied and
 * reloaded operands. All the moves of one gap or edge happen at once.
 *
 * A value is stored either wherever it leaves a register or once, after its definition, whichever runs less often.
 */
import { isRegister, type Location } from "../allocation.ts";
import { DEF } from "../problem.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import type { LiveValue, Segment } from "../ranges/live-value.ts";

/** A transfer of `value`, in the gap at position `at` or on the edge `at`. */
export interface Move {
  readonly at: number;
  readonly value: LiveValue;
  from: Location;
  readonly to: Location;
  size: number;
  /** Whether it is needless if the value is stored once. */
  readonly isStore: boolean;
}

/** The moves of a function, each list in order of `at`. */
export interface Moves {
  readonly inGaps: Move[];
  readonly onEdges: Move[];
}

/** Collects all moves, once every piece and operand has its location. */
export function collectMoves(fn: LiveFunction): Moves {
  const collector = new MoveCollector(fn);
  for (const value of fn.values) {
    if (value.pieces.length > 1) collector.connectPieces(value);
    if (value.parameter >= 0 && value.pieces.length > 0) collector.passArguments(value);
  }
  collector.feedOperands();
  for (const value of fn.values) if (value.storeCost > 0 || value.isStoredOnce) collector.placeStore(value);
  return { inGaps: inOrder(collector.inGaps), onEdges: inOrder(collector.onEdges) };
}

function inOrder(moves: Move[]): Move[] {
  return moves
    .filter((move) => !(move.isStore && move.value.isStoredOnce))
    .sort((a, b) => a.at - b.at || a.value.registerClass - b.value.registerClass);
}

class MoveCollector {
  readonly inGaps: Move[] = [];
  readonly onEdges: Move[] = [];
  private readonly fn: LiveFunction;

  constructor(fn: LiveFunction) {
    this.fn = fn;
  }

  connectPieces(value: LiveValue): void {
    const { flow } = this.fn;
    const { pieces } = value;
    if (pieces.every((piece) => piece.location === pieces[0].location)) return;
    for (let index = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      if (index > 0 && piece.from !== value.definedAt && !flow.isBoundary(piece.from)) {
        this.addInGap(piece.from, value, piece.location, value.size);
      }
      // Every edge that needs a move has a register at one end, and registers bound the work.
      if (isRegister(piece.location)) this.connectEdges(piece);
    }
  }

  passArguments(parameter: LiveValue): void {
    const { flow, problem } = this.fn;
    const block = flow.blockAt(parameter.definedAt);
    const to = parameter.pieceAt(parameter.definedAt)!.location;
    for (let entry = flow.firstIncoming[block]; entry < flow.firstIncoming[block + 1]; entry++) {
      const edge = flow.incoming[entry];
      const argument = this.fn.argument(edge, parameter.parameter);
      const exit = problem.edgeExit.data[edge];
      if (exit >= 0) this.addInGap(flow.positionOf(exit), argument, to, parameter.size);
      else this.addOnEdge(edge, argument, to, parameter.size);
    }
  }

  feedOperands(): void {
    const { fn } = this;
    const { firstOperand, operandFlags, operandTie, instructionBlock } = fn.problem;
    for (let instruction = 0; instruction < instructionBlock.length; instruction++) {
      for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
        const tie = operandTie.data[operand];
        if ((operandFlags.data[operand] & DEF) !== 0 || (tie < 0 && fn.fixedRegister(operand) < 0)) continue;
        const room = fn.operands[tie < 0 ? operand : tie].size;
        this.addInGap(fn.flow.positionOf(instruction), fn.operands[operand], fn.locations[operand], room);
      }
    }
    for (const { from, value, location } of fn.reloads) this.addInGap(from, value, location, value.size);
  }

  placeStore(value: LiveValue): void {
    const { flow, problem } = this.fn;
    const from = value.pieceAt(value.definedAt)!.location;
    const to = value.web!.spillLocation;
    const gap = value.afterDefinition;
    if (from === to) value.isStoredOnce = true;
    else if (!flow.isBoundary(gap)) {
      value.isStoredOnce ||= value.storeCost >= flow.frequencyAt(gap) * 0.999 && value.pieceAt(gap) !== null;
      if (value.isStoredOnce) this.inGaps.push({ at: gap, value, from, to, size: value.size, isStore: false });
    } else if (value.isStoredOnce) {
      const block = flow.blockAt(value.definedAt);
      for (let edge = problem.firstEdge.data[block]; edge < problem.firstEdge.data[block + 1]; edge++) {
        if (value.pieceAt(flow.start[problem.edgeTarget.data[edge]]) === null) continue;
        this.onEdges.push({ at: edge, value, from, to, size: value.size, isStore: false });
      }
    }
  }

  /** Adds the moves on edges into a piece that is in a register, and on edges from it to memory. */
  private connectEdges({ value, from, to, location }: Segment): void {
    const { flow, problem, statistics } = this.fn;
    for (let block = flow.blockAt(from); flow.start[block] < to; block++) {
      statistics.steps++;
      if (flow.start[block] >= from && flow.start[block] !== value.definedAt) {
        for (let entry = flow.firstIncoming[block]; entry < flow.firstIncoming[block + 1]; entry++) {
          this.addOnEdge(flow.incoming[entry], value, location, value.size);
        }
      }
      if (flow.start[block + 1] > to) break;
      for (let edge = problem.firstEdge.data[block]; edge < problem.firstEdge.data[block + 1]; edge++) {
        const label = flow.start[problem.edgeTarget.data[edge]];
        const next = label === value.definedAt || problem.edgeExit.data[edge] >= 0 ? null : value.pieceAt(label);
        if (next !== null && !isRegister(next.location)) this.addOnEdge(edge, value, next.location, value.size);
      }
    }
  }

  private addInGap(gap: number, value: LiveValue, to: Location, room: number): void {
    const from = value.pieceAt(gap - 1)!.location;
    if (from !== to) this.add(this.inGaps, gap, value, from, to, room, this.fn.flow.frequencyAt(gap), true);
  }

  private addOnEdge(edge: number, value: LiveValue, to: Location, room: number): void {
    const { flow } = this.fn;
    const from = value.pieceAt(flow.exitOf(edge))!.location;
    if (from === to) return;
    const frequency = flow.edgeFrequency[edge] * (flow.isCritical(edge) ? 2 : 1);
    // What a branch defines is stored on its edges, and only on those where the value itself lives on.
    const label = flow.start[flow.problem.edgeTarget.data[edge]];
    const followsStore = value.afterDefinition !== flow.exitOf(edge) + 1 || value.pieceAt(label) !== null;
    this.add(this.onEdges, edge, value, from, to, room, frequency, followsStore);
  }

  private add(
    list: Move[],
    at: number,
    value: LiveValue,
    from: Location,
    to: Location,
    room: number,
    frequency: number,
    followsStore: boolean,
  ): void {
    const isSpill = to === value.web!.spillLocation;
    if (isSpill && value.isFreeToSpill) return;
    if (isSpill) value.storeCost += frequency;
    const size = isRegister(to) ? value.size : Math.min(value.size, room);
    list.push({ at, value, from, to, size, isStore: isSpill && followsStore });
  }
}
