// Writing the steps of a plan as instructions. What is the same in every trip goes before the loop.
import {
  type Block,
  Builder,
  constants,
  type Instruction,
  type PhiInstruction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { addPhi } from "@ordo/transform";
import { applyOperation, broadcast, gather, shuffle } from "../lanes.ts";
import { isShift } from "../prices.ts";
import { initialLanes } from "./reductions.ts";
import { isMirrored, isUniform, type Plan, type Step } from "./steps.ts";
import type { Access, Stream } from "./streams.ts";

/** The metadata that holds of a vector access if it holds of each lane. */
const KEPT_METADATA: ReadonlySet<string> = new Set(["tbaa", "nontemporal"]);

/** The empty vector loop, and what is known on entry to it. */
export interface Frame {
  readonly preheader: Block;
  readonly block: Block;
  /** How many iterations are done. */
  readonly index: Value;
  readonly lanes: number;
  readonly registerBits: number;
  readonly starts: ReadonlyMap<Stream, Value>;
  /** The first value of each phi of the scalar loop's header. */
  readonly initials: ReadonlyMap<PhiInstruction, Value>;
  /** The step of each counter. */
  readonly increments: ReadonlyMap<PhiInstruction, Value>;
}

class BodyWriter {
  private readonly frame: Frame;
  private readonly plan: Plan;
  private readonly isMirrored: boolean;
  private readonly before: Builder;
  private readonly within: Builder;
  private readonly vectors = new Map<Step, Value>();
  private readonly scalars = new Map<Step, Value>();
  private readonly pointers = new Map<Stream, Value>();
  /** Each phi of the vector loop, with how to make what it gets from the back edge. */
  private readonly carried: [phi: PhiInstruction, next: () => Value][] = [];

  constructor(plan: Plan, frame: Frame) {
    this.plan = plan;
    this.isMirrored = isMirrored(plan);
    this.frame = frame;
    this.before = new Builder(frame.preheader.terminator);
    this.within = new Builder(frame.block);
  }

  write(): Map<Step, Value> {
    for (const step of this.plan.steps) this.vectors.set(step, this.writeStep(step));
    for (const [phi, next] of this.carried) phi.addIncoming(next(), this.frame.block);
    return this.vectors;
  }

  private writeStep(step: Step): Value {
    const { action, type, operands } = step;
    const { initials } = this.frame;
    const lanes = this.frame.lanes * step.channels;
    switch (action.kind) {
      case "invariant":
        return this.uniform(step, this.before.resize(action.value, type, "zext"));
      case "induction":
        return this.induction(action.phi, type);
      case "accumulator": {
        const { reduction } = action;
        const start = initialLanes(this.before, reduction, initials.get(reduction.phi)!, lanes);
        return this.carry(start, () => this.vectors.get(this.plan.results.get(reduction)!)!);
      }
      case "fold": {
        const terms = this.vectors.get(operands[0])!;
        const before = this.carry(initials.get(action.reduction.phi)!, () => this.vectors.get(step)!);
        return this.within.intrinsic("vector.reduce.fadd", [before, terms], type, [terms.type]);
      }
      case "delay": {
        const current = this.vectors.get(operands[0])!;
        const previous = this.carry(broadcast(this.before, initials.get(action.phi)!, lanes), () => current);
        return shuffle(this.within, lanes, (lane) => lanes - 1 + lane, previous, current);
      }
      case "interleave":
        return this.interleave(operands);
      case "permute": {
        const { order } = action;
        const source = (lane: number): number => lane - (lane % order.length) + order[lane % order.length];
        return shuffle(this.within, lanes, source, this.vectors.get(operands[0])!);
      }
      case "load":
        if (action.access.masking !== "none") return this.maskedLoad(action.access, this.vectors.get(operands[0])!);
        return isUniform(step)
          ? this.uniform(step, this.invariantLoad(action.access))
          : this.load(action.access, lanes);
      case "store":
        if (action.access.masking === "none") return this.store(action.access, this.vectors.get(operands[0])!);
        return this.maskedStore(action.access, this.vectors.get(operands[0])!, this.vectors.get(operands[1])!);
      case "operation": {
        const { operation, origin } = action;
        this.within.location = origin?.location ?? this.within.location;
        const inputs = operands.map((operand) => this.vectors.get(operand)!);
        // The selector sees one block at a time, and must see that a count is the same in every lane.
        const count = isShift(operation.name) ? this.scalars.get(operands.at(-1)!) : undefined;
        if (count !== undefined) inputs[inputs.length - 1] = broadcast(this.within, count, lanes);
        return applyOperation(this.within, operation, inputs, types.vector(type, lanes));
      }
    }
  }

  private uniform(step: Step, scalar: Value): Value {
    this.scalars.set(step, scalar);
    return this.repeat([scalar], this.frame.lanes * step.channels);
  }

  /** Invariant scalars, over and over. If one register holds the pattern, only that one lives through the loop. */
  private repeat(pattern: readonly Value[], lanes: number): Value {
    const { before } = this;
    const [first] = pattern;
    const perRegister = this.frame.registerBits / before.module.dataLayout.bitsOf(first.type);
    const isShared = perRegister > 1 && perRegister < lanes && perRegister % pattern.length === 0;
    const held = isShared && !pattern.every((scalar) => scalar.isConstant()) ? perRegister : lanes;
    const scalars = Array.from({ length: held }, (_, lane) => pattern[lane % pattern.length]);
    const vector = pattern.length === 1 ? broadcast(before, first, held) : gather(before, scalars);
    return held === lanes ? vector : shuffle(this.within, lanes, (lane) => lane % held, vector);
  }

  /** The members are all uniform, or all the same, or two. */
  private interleave(members: readonly Step[]): Value {
    const { length } = members;
    const { lanes } = this.frame;
    if (members.every(isUniform))
      return this.repeat(
        members.map((member) => this.scalars.get(member)!),
        length * lanes,
      );
    const [low, high] = members.map((member) => this.vectors.get(member)!);
    if (members[0] === members[1])
      return shuffle(this.within, length * lanes, (lane) => Math.floor(lane / length), low);
    return shuffle(this.within, 2 * lanes, (lane) => (lane >> 1) + (lane & 1) * lanes, low, high);
  }

  private carry(start: Value, next: () => Value): PhiInstruction {
    const phi = addPhi(this.frame.block, start.type);
    phi.addIncoming(start, this.frame.preheader);
    this.carried.push([phi, next]);
    return phi;
  }

  private induction(counter: PhiInstruction, type: Type): Value {
    const { before, frame } = this;
    const { lanes } = frame;
    const [start, step] = [frame.initials, frame.increments].map((values) =>
      before.resize(values.get(counter)!, type, "zext"),
    );
    const scaled = (factor: number): Value =>
      step.kind === "int" ? constants.int(type, step.value * BigInt(factor)) : before.mul(step, factor);
    const numbers = Array.from({ length: lanes }, (_, lane) =>
      step.kind === "int" ? scaled(lane) : constants.int(type, lane),
    );
    if (this.isMirrored) numbers.reverse();
    const offsets =
      step.kind === "int"
        ? gather(before, numbers)
        : before.mul(broadcast(before, step, lanes), gather(before, numbers));
    const first = before.add(broadcast(before, start, lanes), offsets);
    const phi: Value = this.carry(first, () => this.within.add(phi, this.repeat([scaled(lanes)], lanes)));
    return phi;
  }

  /** The address of an access in one lane. */
  private address({ stream, offset }: Access, lane: number): Value {
    const { within, frame } = this;
    let pointer = this.pointers.get(stream);
    if (pointer === undefined) {
      const index = stream.stride < 0 ? within.sub(0, frame.index) : frame.index;
      pointer = within.gep(types.array(types.i8, Math.abs(stream.stride)), frame.starts.get(stream)!, [index]);
      this.pointers.set(stream, pointer);
    }
    return within.offset(pointer, offset + lane * stream.stride);
  }

  private standingFor<T extends Instruction>({ instruction, size }: Access, made: T): T {
    made.location = instruction.location;
    // A whole record is more than its first member's metadata describes.
    if (size !== this.before.module.dataLayout.storeSizeOf(instruction.accessType)) return made;
    made.attachments = instruction.attachments.filter(({ name }) => KEPT_METADATA.has(name));
    return made;
  }

  /** No store of the loop touches the address, or the loop would not be entered. */
  private invariantLoad(access: Access): Value {
    const { accessType, align } = access.instruction;
    const pointer = this.before.offset(this.frame.starts.get(access.stream)!, access.offset);
    return this.standingFor(access, this.before.load(accessType, pointer, { align }));
  }

  /** Memory holds the lanes of a downward stream in reverse. */
  private inMemoryOrder({ stream }: Access, vector: Value): Value {
    const { lanes } = this.frame;
    return stream.stride > 0 || this.isMirrored
      ? vector
      : shuffle(this.within, lanes, (lane) => lanes - 1 - lane, vector);
  }

  private lowestAddress(access: Access): Value {
    return this.address(access, access.stream.stride > 0 ? 0 : this.frame.lanes - 1);
  }

  private load(access: Access, lanes: number): Value {
    const { within } = this;
    const { accessType, align } = access.instruction;
    const loadAt = (type: Type, pointer: Value): Value =>
      this.standingFor(access, within.load(type, pointer, { align }));
    if (access.isConsecutive) {
      return this.inMemoryOrder(access, loadAt(types.vector(accessType, lanes), this.lowestAddress(access)));
    }
    const { half, size } = access;
    if (half !== undefined) {
      const start = this.address({ ...access, offset: access.offset - half * size }, 0);
      const pairs = within.load(types.vector(accessType, 2 * lanes), start, { align: Math.min(align, size) });
      return shuffle(within, lanes, (lane) => 2 * lane + half, pairs);
    }
    const elements = Array.from({ length: lanes }, (_, lane) => loadAt(accessType, this.address(access, lane)));
    return gather(within, elements);
  }

  private maskedLoad(access: Access, mask: Value): Value {
    const type = types.vector(access.instruction.accessType, this.frame.lanes);
    const args = [this.lowestAddress(access), this.inMemoryOrder(access, mask), constants.poison(type)];
    return this.inMemoryOrder(access, this.within.intrinsic("masked.load", args, type, [type, types.ptr]));
  }

  private maskedStore(access: Access, vector: Value, mask: Value): Value {
    const { within } = this;
    if (access.masking === "blended")
      return this.store(access, within.select(mask, vector, this.load(access, this.frame.lanes)));
    const args = [this.inMemoryOrder(access, vector), this.lowestAddress(access), this.inMemoryOrder(access, mask)];
    return within.intrinsic("masked.store", args, types.void, [vector.type, types.ptr]);
  }

  private store(access: Access, vector: Value): Value {
    const { within } = this;
    const { align } = access.instruction;
    if (access.isConsecutive) {
      this.standingFor(access, within.store(this.inMemoryOrder(access, vector), this.lowestAddress(access), { align }));
      return vector;
    }
    for (let lane = 0; lane < this.frame.lanes; lane++) {
      this.standingFor(
        access,
        within.store(within.extractElement(vector, lane), this.address(access, lane), { align }),
      );
    }
    return vector;
  }
}

/** Fills the frame's block, which is left without a terminator. Returns the vector of each step. */
export function writeBody(plan: Plan, frame: Frame): ReadonlyMap<Step, Value> {
  return new BodyWriter(plan, frame).write();
}
