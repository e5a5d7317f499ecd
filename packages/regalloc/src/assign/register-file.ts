/** Who holds each register of a class, at each position. */
import type { Problem, RegisterClass } from "../problem.ts";
import { firstRegister } from "../register-mask.ts";
import { FIXED, type Segment, SPILLED, type Use } from "../value.ts";
import type { ClassStorage } from "../workspace.ts";
import type { Bundle } from "./bundle.ts";
import type { MaskTree } from "./mask-tree.ts";

/** A long segment marks only one position in so many, since thousands may each take a register and be evicted. */
const STRIDE = 128;

/** The registers of one class. Fixed operands and clobbers *reserve* them for good; bundles *occupy* them. */
export class RegisterFile {
  readonly description: RegisterClass;
  readonly allocatable: number;
  /** Whether the class has any value. If not, the trees are meaningless. */
  readonly isInUse: boolean;
  readonly reserved: MaskTree;
  readonly occupied: MaskTree;
  /** The callee-saved registers that nothing has touched yet. */
  untouched: number;
  /** The spill cost accepted so far to avoid touching one more callee-saved register. */
  thrift = 0;
  /** The registers that the function is known to write. */
  written = 0;
  private readonly positionCount: number;
  /** By register and then position: an index into `occupants`. An entry may be stale, but a right one is close before. */
  private readonly owners: Int32Array;
  private readonly occupants: Segment[] = [];

  constructor(problem: Problem, index: number, storage: ClassStorage) {
    this.description = problem.classes[index];
    this.allocatable = problem.allocatable[index];
    this.isInUse = (problem.classesInUse & (1 << index)) !== 0;
    this.untouched = this.description.calleeSaved & this.allocatable;
    this.positionCount = 2 * problem.blockAt.length;
    if (this.isInUse) {
      storage.reserved.reset(this.positionCount);
      storage.occupied.reset(this.positionCount);
      const size = this.positionCount * (32 - Math.clz32(this.allocatable));
      if (storage.owners.length < size) storage.owners = new Int32Array(Math.max(size, 2 * storage.owners.length));
    }
    this.reserved = storage.reserved;
    this.occupied = storage.occupied;
    this.owners = storage.owners;
  }

  clobber(position: number, mask: number): void {
    this.written |= mask;
    if (this.isInUse) this.reserve(position, mask);
  }

  reserve(position: number, mask: number): void {
    this.reserved.add(position, position + 1, mask);
    this.untouched &= ~mask;
  }

  /** The registers that reservations deny to a value from `from` up to `to`, where its uses start with `firstUse`. */
  denied(from: number, to: number, firstUse: Use | null): number {
    const { reserved } = this;
    let denied = 0;
    let next = from;
    for (let use = firstUse; use !== null && use.position + 1 < to; use = use.next) {
      if (use.kind !== FIXED || use.early < next) continue;
      denied |= reserved.within(next, use.early) | (reserved.at(use.early) & ~(1 << use.register));
      next = use.early + 1;
    }
    return denied | reserved.within(next, to);
  }

  /** The registers that `bundle` may have and that no other bundle is in the way of. */
  freeFor({ segments, allowed }: Bundle): number {
    let free = allowed;
    for (let index = 0; index < segments.length && free !== 0; index++) {
      const { from, to } = segments[index];
      free &= ~this.occupied.within(from, to);
    }
    return free;
  }

  /** The most desirable register of `mask`, or -1. One that needs no saving comes first. */
  cheapest(mask: number): number {
    const paidFor = mask & ~this.untouched;
    return firstRegister(this.description.order, paidFor !== 0 ? paidFor : mask);
  }

  /** The first segment that occupies `register` anywhere from `from` up to `to`. */
  firstOccupant(register: number, from: number, to: number): Segment | null {
    const position = this.occupied.find(from, to, 1 << register);
    if (position >= to) return null;
    for (let entry = register * this.positionCount + position; ; entry--) {
      const segment: Segment | undefined = this.occupants[this.owners[entry]];
      if (segment?.location === register && segment.from <= position && position < segment.to) return segment;
    }
  }

  occupy(bundle: Bundle, register: number): void {
    const { segments } = bundle;
    const { owners, occupants } = this;
    const bit = 1 << register;
    const row = register * this.positionCount;
    bundle.register = register;
    if ((this.untouched & bit) !== 0) {
      this.thrift = 0;
      this.untouched &= ~bit;
    }
    for (let index = 0; index < segments.length; index++) {
      const segment = segments[index];
      const { from, to } = segment;
      const owner = occupants.length;
      occupants[owner] = segment;
      segment.location = segment.value.register = register;
      for (let at = from; at < to; at += at < from + STRIDE ? 1 : STRIDE) owners[row + at] = owner;
      this.occupied.add(from, to, bit);
    }
    const { web } = segments[0].value;
    if (web !== null) web.register = register;
  }

  vacate(bundle: Bundle): void {
    const { segments } = bundle;
    for (let index = 0; index < segments.length; index++) {
      const segment = segments[index];
      segment.location = SPILLED;
      this.occupied.remove(segment.from, segment.to, 1 << bundle.register);
    }
    bundle.register = -1;
  }
}
