/**
 * Live ranges, one value at a time: walk backward from each use until the definition. The work is the size of the
 * result, and needs neither dominators nor loops, so irreducible graphs are nothing special.
 *
 * Many values that all cross a long stretch of blocks would make that quadratic, so the walk leaps between *cuts*:
 * blocks that every path from an earlier block to a later one enters, and that no edge goes back across.
 */
import { IntList } from "../int-list.ts";
import { DEF, LATE } from "../problem.ts";
import type { LiveFunction } from "./live-function.ts";
import { type LiveValue, Segment } from "./live-value.ts";

/** A leap counts blocks that leave the function as live, which is safe but not precise, so short ones are walked. */
const SHORTEST_LEAP = 64;

const firstRead = new IntList();
/** Linked pairs of the position up to which a read keeps its value live, and the next read. */
const reads = new IntList();
const visitStorage = new IntList();
const endStorage = new IntList();
const cutStorage = new IntList();
const touched = new IntList();
const pending = new IntList();

/** Sets `segments` of every value. A parameter that nothing reads gets none. */
export function computeLiveness(fn: LiveFunction): void {
  collectReads(fn);
  const walk = new BackwardWalk(fn);
  for (const value of fn.values) {
    if (value.parameter < 0 || firstRead.data[value.id] >= 0) value.segments = walk.liveRange(value);
  }
}

function addRead(value: LiveValue, end: number): void {
  const read = reads.push(end);
  reads.push(firstRead.data[value.id]);
  firstRead.data[value.id] = read;
}

function collectReads(fn: LiveFunction): void {
  const { problem, flow } = fn;
  const { firstOperand, operandFlags, firstParameter, edgeTarget } = problem;
  firstRead.filled(problem.valueClass.length, -1);
  reads.clear();
  for (let instruction = 0; instruction < problem.instructionBlock.length; instruction++) {
    const early = flow.positionOf(instruction);
    for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
      const flags = operandFlags.data[operand];
      if ((flags & DEF) !== 0) continue;
      // A fixed use reads a copy that is made in the gap, so the value itself need not reach the instruction.
      if (fn.fixedRegister(operand) >= 0) addRead(fn.operands[operand], early);
      else addRead(fn.operands[operand], (flags & LATE) !== 0 ? early + 2 : early + 1);
    }
  }
  for (let edge = 0; edge < edgeTarget.length; edge++) {
    const target = edgeTarget.data[edge];
    const count = firstParameter.data[target + 1] - firstParameter.data[target];
    for (let index = 0; index < count; index++) addRead(fn.argument(edge, index), flow.exitOf(edge) + 1);
  }
}

/** For each block, the first cut at or after it, or the number of blocks. */
function findCuts(fn: LiveFunction): Int32Array {
  const { edgeSource, edgeTarget } = fn.problem;
  const { blockCount } = fn.flow;
  const cuts = cutStorage.filled(blockCount + 1, 0);
  for (let edge = 0; edge < edgeTarget.length; edge++) {
    const source = edgeSource.data[edge];
    const target = edgeTarget.data[edge];
    cuts[Math.min(source, target) + 1]++;
    cuts[target > source ? target : source + 1]--;
  }
  for (let block = 1; block < blockCount; block++) cuts[block] += cuts[block - 1];
  cuts[blockCount] = blockCount;
  for (let block = blockCount - 1; block >= 0; block--) cuts[block] = cuts[block] === 0 ? block : cuts[block + 1];
  return cuts;
}

class BackwardWalk {
  private readonly fn: LiveFunction;
  /** The last value found live in each block, and the position up to which it is. */
  private readonly visitor: Int32Array;
  private readonly liveEnd: Int32Array;
  private readonly nextCut: Int32Array;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.visitor = visitStorage.filled(fn.flow.blockCount, -1);
    this.liveEnd = endStorage.filled(fn.flow.blockCount, 0);
    this.nextCut = findCuts(fn);
  }

  liveRange(value: LiveValue): Segment[] {
    const { flow } = this.fn;
    const definingBlock = flow.blockAt(value.definedAt);
    touched.clear();
    pending.clear();
    this.visitor[definingBlock] = value.id;
    this.liveEnd[definingBlock] = value.afterDefinition;
    this.reachReads(value, definingBlock);
    if (pending.length === 0) return [new Segment(value, value.definedAt, this.liveEnd[definingBlock])];
    this.enterPending(value, this.nextCut[definingBlock + 1]);
    touched.push(definingBlock);
    return this.joinBlocks(value, definingBlock);
  }

  // The two loops have methods of their own: V8 compiles a long first loop before the code after it has ever run, and
  // then deoptimizes at its end on every later call.
  private enterPending(value: LiveValue, firstCut: number): void {
    while (pending.length > 0) this.enter(value, pending.pop(), firstCut);
  }

  private reachReads(value: LiveValue, definingBlock: number): void {
    const { flow } = this.fn;
    for (let read = firstRead.data[value.id]; read >= 0; read = reads.data[read + 1]) {
      const end = reads.data[read];
      const block = flow.blockAt(end - 1);
      if (block === definingBlock && end < value.afterDefinition) throw notDominated(value);
      this.reach(value, block, end);
    }
  }

  private reach(value: LiveValue, block: number, end: number): void {
    if (this.visitor[block] !== value.id) {
      this.visitor[block] = value.id;
      this.liveEnd[block] = end;
      touched.push(block);
      pending.push(block);
    } else if (end > this.liveEnd[block]) this.liveEnd[block] = end;
  }

  /** Follows a value that is live into `block`. */
  private enter(value: LiveValue, block: number, firstCut: number): void {
    const { flow, statistics } = this.fn;
    if (block === 0) throw notDominated(value);
    statistics.steps++;
    const leaps = block - firstCut > SHORTEST_LEAP && this.nextCut[block] === block;
    if (leaps) this.reach(value, firstCut, flow.start[block]);
    for (let index = flow.firstIncoming[block]; index < flow.firstIncoming[block + 1]; index++) {
      const source = flow.problem.edgeSource.data[flow.incoming[index]];
      // A cut may head a loop, whose back edges the leap does not cover.
      if (!leaps || source >= block) this.reach(value, source, flow.start[source + 1]);
    }
  }

  private joinBlocks(value: LiveValue, definingBlock: number): Segment[] {
    const blocks = touched.data.subarray(0, touched.length).sort();
    const segments: Segment[] = [];
    let last: Segment | null = null;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const from = block === definingBlock ? value.definedAt : this.fn.flow.start[block];
      if (last !== null && from <= last.to && block !== definingBlock) last.to = Math.max(last.to, this.liveEnd[block]);
      else {
        last = new Segment(value, from, this.liveEnd[block]);
        segments.push(last);
      }
    }
    return segments;
  }
}

function notDominated(value: LiveValue): Error {
  return new Error(`register allocation: value ${value.id} is not defined on every path to its uses`);
}
