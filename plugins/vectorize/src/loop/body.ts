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
import { applyOperation, broadcast, isShift, laneMask, permute } from "../lanes.ts";
import { initialLanes } from "./reductions.ts";
import { isUniform, type Plan, type Step } from "./steps.ts";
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
  private readonly before: Builder;
  private readonly within: Builder;
  private readonly vectors = new Map<Step, Value>();
  private readonly scalars = new Map<Step, Value>();
  private readonly pointers = new Map<Stream, Value>();
  /** Each phi of the vector loop, with how to make what it gets from the back edge. */
  private readonly carried: [phi: PhiInstruction, next: () => Value][] = [];

  constructor(frame: Frame) {
    this.frame = frame;
    this.before = new Builder(frame.preheader.terminator);
    this.within = new Builder(frame.block);
  }

  write(plan: Plan): Map<Step, Value> {
    for (const step of plan.steps) this.vectors.set(step, this.writeStep(step, plan));
    for (const [phi, next] of this.carried) phi.addIncoming(next(), this.frame.block);
    return this.vectors;
  }

  private writeStep(step: Step, plan: Plan): Value {
    const { action, type, operands } = step;
    const { lanes, initials } = this.frame;
    switch (action.kind) {
      case "invariant":
        return this.uniform(step, this.before.resize(action.value, type, "zext"));
      case "induction":
        return this.induction(action.phi, type);
      case "accumulator": {
        const { reduction } = action;
        const start = initialLanes(this.before, reduction, initials.get(reduction.phi)!, lanes);
        return this.carry(start, () => this.vectors.get(plan.results.get(reduction)!)!);
      }
      case "delay": {
        const current = this.vectors.get(operands[0])!;
        const previous = this.carry(broadcast(this.before, initials.get(action.phi)!, lanes), () => current);
        return this.within.shuffle(
          previous,
          current,
          laneMask(lanes, (lane) => lanes - 1 + lane),
        );
      }
      case "load":
        return isUniform(step) ? this.uniform(step, this.invariantLoad(action.access)) : this.load(action.access);
      case "store":
        return this.store(action.access, this.vectors.get(operands[0])!);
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
    return this.broadcastOutside(scalar);
  }

  /** One register lives through the loop, however many the vector fills. */
  private broadcastOutside(scalar: Value): Value {
    const { lanes, registerBits } = this.frame;
    const held = registerBits / this.before.module.dataLayout.bitsOf(scalar.type);
    if (scalar.isConstant() || held >= lanes || held < 2) return broadcast(this.before, scalar, lanes);
    return permute(
      this.within,
      broadcast(this.before, scalar, held),
      laneMask(lanes, (lane) => lane % held),
    );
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
    const multiples = (unit: bigint): Value =>
      constants.aggregate(
        types.vector(type, lanes),
        Array.from({ length: lanes }, (_, lane) => constants.int(type, unit * BigInt(lane))),
      );
    const offsets =
      step.kind === "int" ? multiples(step.value) : before.mul(broadcast(before, step, lanes), multiples(1n));
    const first = before.add(broadcast(before, start, lanes), offsets);
    const phi: Value = this.carry(first, () => this.within.add(phi, this.broadcastOutside(scaled(lanes))));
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

  private standingFor<T extends Instruction>({ instruction }: Access, made: T): T {
    made.location = instruction.location;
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
    return stream.stride > 0
      ? vector
      : permute(
          this.within,
          vector,
          laneMask(lanes, (lane) => lanes - 1 - lane),
        );
  }

  private lowestAddress(access: Access): Value {
    return this.address(access, access.stream.stride > 0 ? 0 : this.frame.lanes - 1);
  }

  private load(access: Access): Value {
    const { within } = this;
    const { lanes } = this.frame;
    const { accessType, align } = access.instruction;
    const type = types.vector(accessType, lanes);
    if (access.isConsecutive) {
      return this.inMemoryOrder(
        access,
        this.standingFor(access, within.load(type, this.lowestAddress(access), { align })),
      );
    }
    let vector: Value = constants.poison(type);
    for (let lane = 0; lane < lanes; lane++) {
      const element = this.standingFor(access, within.load(accessType, this.address(access, lane), { align }));
      vector = within.insertElement(vector, element, lane);
    }
    return vector;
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
  return new BodyWriter(frame).write(plan);
}
