/** Who holds each register of a class, at each position. */
import type { RegisterClass } from "../problem.ts";
import type { ControlFlow } from "../ranges/control-flow.ts";
import { type LiveValue, RESERVED, SPILLED } from "../ranges/live-value.ts";
import { firstRegister, maskOf } from "../register-mask.ts";
import type { Bundle } from "./bundle.ts";
import { MaskTree } from "./mask-tree.ts";
import { SegmentSet } from "./segment-set.ts";

/** Two trees for each class, kept from one function to the next. */
const trees: MaskTree[] = [];

function emptyTree(index: number, positionCount: number): MaskTree {
  while (trees.length <= index) trees.push(new MaskTree());
  trees[index].reset(positionCount);
  return trees[index];
}

/** The registers of one class. Fixed operands and clobbers *reserve* them for good; bundles *occupy* them. */
export class RegisterFile {
  readonly description: RegisterClass;
  readonly allocatable: number;
  /** The callee-saved registers that nothing has touched yet. */
  untouched: number;
  /** The spill cost accepted so far to avoid touching one more callee-saved register. */
  thrift = 0;
  private readonly reserved: MaskTree;
  private readonly occupied: MaskTree;
  private readonly occupants: (SegmentSet | null)[] = new Array(32).fill(null);

  constructor(description: RegisterClass, index: number, flow: ControlFlow) {
    this.description = description;
    this.allocatable = maskOf(description.order);
    this.untouched = description.calleeSaved & this.allocatable;
    this.reserved = emptyTree(2 * index, flow.positionCount);
    this.occupied = emptyTree(2 * index + 1, flow.positionCount);
  }

  reserve(position: number, mask: number): void {
    this.reserved.mark(position, mask);
    this.untouched &= ~mask;
  }

  reservedAt(position: number): number {
    return this.reserved.markedAt(position);
  }

  /** The registers that reservations deny to `value` from `from` up to `to`, where it has the given uses. */
  deniedTo(value: LiveValue, from: number, to: number, firstUse: number, endUse: number): number {
    const { uses } = value;
    const { reserved } = this;
    if (reserved.markedWithin(from, to) === 0) return 0;
    let denied = 0;
    // The end counts as one more use. With code after a long first loop, V8 would deoptimize on every later call.
    for (let index = firstUse, next = from; index <= endUse; index++) {
      const position = index < endUse ? uses[index].position : to;
      if (index < endUse && (uses[index].kind !== RESERVED || position < next)) continue;
      denied |= reserved.markedWithin(next, position);
      if (index < endUse) denied |= reserved.markedAt(position) & ~(1 << uses[index].register);
      next = position + 1;
    }
    return denied;
  }

  occupiedWithin(from: number, to: number): number {
    return this.occupied.presentWithin(from, to);
  }

  /** The registers that `bundle` may have and that no other bundle is in the way of. */
  freeFor(bundle: Bundle): number {
    const { segments } = bundle;
    let free = bundle.allowed;
    for (let index = 0; index < segments.length && free !== 0; index++) {
      free &= ~this.occupied.presentWithin(segments[index].from, segments[index].to);
    }
    return free;
  }

  /** The most desirable register of `mask`, or -1. One that needs no saving comes first. */
  cheapest(mask: number): number {
    const paidFor = mask & ~this.untouched;
    return firstRegister(this.description.order, paidFor !== 0 ? paidFor : mask);
  }

  occupantsOf(register: number): SegmentSet {
    this.occupants[register] ??= new SegmentSet();
    return this.occupants[register];
  }

  occupy(bundle: Bundle, register: number): void {
    const occupants = this.occupantsOf(register);
    bundle.register = register;
    if ((this.untouched & (1 << register)) !== 0) this.thrift = 0;
    this.untouched &= ~(1 << register);
    for (const segment of bundle.segments) {
      segment.location = register;
      segment.value.register = register;
      occupants.add(segment);
      this.occupied.toggle(segment.from, segment.to, 1 << register);
    }
    bundle.web.register = register;
  }

  vacate(bundle: Bundle): void {
    const occupants = this.occupantsOf(bundle.register);
    for (const segment of bundle.segments) {
      segment.location = SPILLED;
      occupants.delete(segment);
      this.occupied.toggle(segment.from, segment.to, 1 << bundle.register);
    }
    bundle.register = -1;
  }
}
