// The addresses of a loop. Accesses that move at one stride and lie a constant apart form a stream: they share a
// pointer in the vector loop, and their dependences need no run-time check.
import { type Expression, isSafeToSpeculate, type Loop, readableExtent, type ScalarEvolution } from "@ordo/analysis";
import type { Block, Instruction, LoadInstruction, StoreInstruction, Value } from "@ordo/core";
import type { Assumptions } from "./assumptions.ts";

const MAX_STRIDE = 64;
const MAX_OFFSET = 2 ** 28;
/** A smaller extent is more likely what an attribute promises of an array's start than its size. */
const LEAST_KNOWN_ELEMENTS = 7;

/**
 * What becomes of the lanes whose iterations skip an access.
 *
 * - `none`: there are none, or they load all the same.
 * - `blended`: they store what memory holds. Those iterations write there anyway, so no race is new.
 * - `masked`: they leave memory alone.
 */
export type Masking = "none" | "blended" | "masked";

/** The address `start + stride * i` in iteration `i`. */
export interface Stream {
  readonly start: Expression;
  /** The same, traced back as far as it goes. */
  readonly origin: Expression;
  /** In bytes; 0 for an invariant address. */
  readonly stride: number;
}

/** A load or store of `size` bytes, `offset` bytes past the address of its stream. */
export interface Access {
  readonly instruction: LoadInstruction | StoreInstruction;
  readonly stream: Stream;
  readonly offset: number;
  readonly size: number;
  /** Whether each iteration takes the element next to that of the one before, upwards or downwards. */
  readonly isConsecutive: boolean;
  /** 0 or 1, if the loop touches whole pairs of elements and this is one half. A load may then read both halves. */
  half: number | undefined;
  masking: Masking;
}

/** Sorts the accesses of one loop into streams. */
export class Streams {
  private readonly loop: Loop;
  private readonly evolution: ScalarEvolution;
  private readonly assumptions: Assumptions;
  private readonly nearExpressionOf: (value: Value) => Expression;
  private readonly streams: Stream[] = [];

  constructor(loop: Loop, evolution: ScalarEvolution, assumptions: Assumptions) {
    this.loop = loop;
    this.evolution = evolution;
    this.assumptions = assumptions;
    this.nearExpressionOf = evolution.within(loop);
  }

  /** The accesses among the instructions, or what is wrong with one. */
  collect(body: readonly Instruction[], conditionalBlocks: ReadonlySet<Block>): Access[] | string {
    const accesses: Access[] = [];
    for (const instruction of body) {
      if (instruction.kind !== "load" && instruction.kind !== "store") continue;
      const access = this.accessOf(instruction);
      if (access === undefined) return "an address does not move by a small, constant stride";
      accesses.push(access);
    }
    const always = accesses.filter(({ instruction }) => !conditionalBlocks.has(instruction.block));
    for (const access of always) if (access.stream.stride === 2 * access.size) access.half = halfOfPair(access, always);
    for (const access of accesses) {
      const { kind, block } = access.instruction;
      if (!conditionalBlocks.has(block)) continue;
      access.masking = this.maskingOf(access, accesses);
      if (access.masking !== "none" && !access.isConsecutive)
        return `it ${kind}s at a stride, and only in some iterations`;
    }
    return accesses;
  }

  /** A load may read bytes that it can be sure exist. A store may touch only those that its iteration writes anyway. */
  private maskingOf(access: Access, all: readonly Access[]): Masking {
    const { instruction } = access;
    const isStore = instruction.kind === "store";
    const writesAlike = (other: Instruction): boolean =>
      other.kind === "store" && other.getMetadata("tbaa") === instruction.getMetadata("tbaa");
    const alike = all.filter((other) => covers(other, access) && (!isStore || writesAlike(other.instruction)));
    if (this.isOnEveryPath(alike.map((other) => other.instruction.block))) return isStore ? "blended" : "none";
    return !isStore && (isSafeToSpeculate(instruction) || this.staysWithinObject(access)) ? "none" : "masked";
  }

  private isOnEveryPath(blocks: readonly Block[]): boolean {
    const { header, latch } = this.loop;
    const avoiding = new Set(blocks.includes(header) ? [] : [header]);
    for (const block of avoiding) {
      if (block === latch) return false;
      for (const next of block.successors) if (!blocks.includes(next)) avoiding.add(next);
    }
    return true;
  }

  /** Whether an access walks up an object of known size. The run is then assumed to end within it. */
  private staysWithinObject({ stream, offset, size, instruction: { align } }: Access): boolean {
    const { evolution } = this;
    const first = evolution.offsetOf(stream.origin).small + offset;
    const [extent, baseAlign] = readableExtent(evolution.baseOf(stream.origin).value!, evolution.layout);
    const isAligned = baseAlign >= align && first % align === 0 && stream.stride % align === 0;
    const most = Math.floor((extent - size - first) / stream.stride);
    if (!(stream.stride > 0 && first >= 0 && isAligned && most >= LEAST_KNOWN_ELEMENTS)) return false;
    this.assumptions.limitBackedges(BigInt(most));
    return true;
  }

  private accessOf(instruction: LoadInstruction | StoreInstruction): Access | undefined {
    const { evolution, loop, streams } = this;
    const isPlain = (address: Expression): boolean =>
      address.loop === loop ? Math.abs(address.step.small) <= MAX_STRIDE : evolution.isInvariant(address, loop);
    const startOf = (address: Expression): Expression => (address.loop === loop ? address.start : address);
    // In terms of the values before the loop, an address expands to the least code. Looking further may relate it to
    // another, or prove that its index does not wrap.
    const near = this.nearExpressionOf(instruction.pointer);
    const address = isPlain(near) ? near : this.assumptions.expressionOf(instruction.pointer);
    if (!isPlain(address)) return undefined;
    const start = startOf(address);
    const origin = address === near ? startOf(evolution.of(instruction.pointer)) : start;
    const stride = address.loop === loop ? address.step.small : 0;
    const distance = (stream: Stream): number => {
      const plain = evolution.constantDifference(start, stream.start);
      const isComparable =
        Number.isNaN(plain) && [origin, stream.origin].every((each) => evolution.isInvariant(each, loop));
      return isComparable ? evolution.constantDifference(origin, stream.origin) : plain;
    };
    let stream = streams.find((other) => other.stride === stride && Math.abs(distance(other)) < MAX_OFFSET);
    if (stream === undefined) {
      stream = { start, origin, stride };
      streams.push(stream);
    }
    const size = evolution.layout.storeSizeOf(instruction.accessType);
    return {
      instruction,
      stream,
      offset: distance(stream),
      size,
      isConsecutive: Math.abs(stride) === size,
      half: undefined,
      masking: "none",
    };
  }
}

/** Whether each iteration stores to the same place. The last one's store is then the only one that is needed. */
export const isOverwritten = ({ instruction, stream }: Access): boolean =>
  instruction.kind === "store" && stream.stride === 0;

function covers(outer: Access, inner: Access): boolean {
  const isAligned = outer.instruction.align >= inner.instruction.align;
  return outer.stream === inner.stream && outer.offset === inner.offset && outer.size >= inner.size && isAligned;
}

function halfOfPair({ stream, offset, size }: Access, always: readonly Access[]): number | undefined {
  const isTouched = (at: number): boolean =>
    always.some((other) => other.stream === stream && other.offset === at && other.size === size);
  return isTouched(offset + size) ? 0 : isTouched(offset - size) ? 1 : undefined;
}
