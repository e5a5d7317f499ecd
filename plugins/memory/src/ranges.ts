// What an instruction writes, and sets of bytes at constant offsets from one address.
import { argumentLocation, blockOperationOf, locationOf, type MemoryLocation } from "@ordo/analysis";
import { type CallInstruction, constants, type Instruction } from "@ordo/core";

/** The instruction as a copy or fill, if it is one and is not volatile. */
export function plainBlockOperation(instruction: Instruction, kind?: "copy" | "fill"): CallInstruction | undefined {
  const found = blockOperationOf(instruction);
  if (found === undefined || (kind !== undefined && found !== kind)) return undefined;
  return instruction.operand(3) === constants.false ? (instruction as CallInstruction) : undefined;
}

/** What a plain store, copy or fill writes. Such an instruction has no other effect. */
export function writtenLocation(instruction: Instruction): MemoryLocation | undefined {
  if (instruction.kind === "store") return instruction.isSimple ? locationOf(instruction) : undefined;
  const call = plainBlockOperation(instruction);
  return call && argumentLocation(call, 0);
}

/** A set of byte offsets, as sorted ranges that do not touch. */
export class ByteRanges {
  static readonly empty: ByteRanges = new ByteRanges([]);
  /** The start and end of each range, in turn. */
  private readonly bounds: readonly number[];

  private constructor(bounds: readonly number[]) {
    this.bounds = bounds;
  }

  with(start: number, end: number): ByteRanges {
    const before = this.bounds.filter((bound) => bound < start);
    const after = this.bounds.filter((bound) => bound > end);
    return new ByteRanges([
      ...before,
      ...(before.length % 2 ? [] : [start]),
      ...(after.length % 2 ? [] : [end]),
      ...after,
    ]);
  }

  /** Where the range that holds `offset` ends; `offset` itself if none does. */
  reachFrom(offset: number): number {
    const index = this.bounds.findIndex((bound) => bound > offset);
    return index % 2 === 1 ? this.bounds[index] : offset;
  }

  /** Where the range that holds the byte before `offset` begins; `offset` itself if none does. */
  reachBackFrom(offset: number): number {
    const index = this.bounds.findIndex((bound) => bound >= offset);
    return index % 2 === 1 ? this.bounds[index - 1] : offset;
  }
}
