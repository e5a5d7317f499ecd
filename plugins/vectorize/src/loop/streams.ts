// The addresses of a loop. Accesses that move at one stride and lie a constant apart form a stream: they share a
// pointer in the vector loop, and their dependences need no run-time check.
import { type Expression, isSafeToSpeculate, type Loop, type ScalarEvolution } from "@ordo/analysis";
import type { Block, Instruction, LoadInstruction, StoreInstruction } from "@ordo/core";

const MAX_STRIDE = 64;
const MAX_OFFSET = 2 ** 28;

/** The address `start + stride * i` in iteration `i`. */
export interface Stream {
  readonly start: Expression;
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
}

/** Sorts the accesses of one loop into streams. */
export class Streams {
  private readonly loop: Loop;
  private readonly evolution: ScalarEvolution;
  private readonly streams: Stream[] = [];

  constructor(loop: Loop, evolution: ScalarEvolution) {
    this.loop = loop;
    this.evolution = evolution;
  }

  /** The accesses among the instructions, or what is wrong with one. */
  collect(body: readonly Instruction[], conditionalBlocks: ReadonlySet<Block>): Access[] | string {
    const accesses: Access[] = [];
    for (const instruction of body) {
      if (instruction.kind !== "load" && instruction.kind !== "store") continue;
      const access = this.accessOf(instruction);
      if (access === undefined) return "an address does not move by a small, constant stride";
      if (instruction.kind === "store" && access.stream.stride === 0)
        return "it stores to one place in every iteration";
      accesses.push(access);
    }
    const always = accesses.filter(({ instruction }) => !conditionalBlocks.has(instruction.block));
    for (const access of always) if (access.stream.stride === 2 * access.size) access.half = halfOfPair(access, always);
    // The vector loop loads in every lane, which cannot fault if each iteration touches those bytes anyway.
    const isSafe = (access: Access): boolean =>
      always.some((other) => covers(other, access)) || isSafeToSpeculate(access.instruction);
    return always.length === accesses.length || accesses.every(isSafe) ? accesses : "it loads only in some iterations";
  }

  private accessOf(instruction: LoadInstruction | StoreInstruction): Access | undefined {
    const { evolution, loop, streams } = this;
    const address = evolution.of(instruction.pointer);
    const moves = address.loop === loop;
    if (!(moves ? Math.abs(address.step.small) <= MAX_STRIDE : evolution.isInvariant(address, loop))) return undefined;
    const start = moves ? address.start : address;
    const stride = moves ? address.step.small : 0;
    const distance = (stream: Stream): number => evolution.constantDifference(start, stream.start);
    let stream = streams.find((other) => other.stride === stride && Math.abs(distance(other)) < MAX_OFFSET);
    if (stream === undefined) {
      stream = { start, stride };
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
    };
  }
}

function covers(outer: Access, inner: Access): boolean {
  const isAligned = outer.instruction.align >= inner.instruction.align;
  return outer.stream === inner.stream && outer.offset === inner.offset && outer.size >= inner.size && isAligned;
}

function halfOfPair({ stream, offset, size }: Access, always: readonly Access[]): number | undefined {
  const isTouched = (at: number): boolean =>
    always.some((other) => other.stream === stream && other.offset === at && other.size === size);
  return isTouched(offset + size) ? 0 : isTouched(offset - size) ? 1 : undefined;
}
