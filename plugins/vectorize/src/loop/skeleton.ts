// The control flow round a vector loop. The scalar loop stays, for short runs, for failed checks, and for the
// iterations that are left over.
//
//   preheader -> run-time checks -> vector.preheader -> vector.body -> vector.exit -> exit
//       |              |                                                    |           ^
//       +--------------+---------------> scalar.preheader <-----------------+           |
//                                               +--------> the scalar loop -------------+
import type { ScalarEvolution } from "@ordo/analysis";
import { type Block, Builder, constants, type IntPredicate, type PhiInstruction, types, type Value } from "@ordo/core";
import {
  addPhi,
  closeLoop,
  type Expander,
  foldTerminator,
  forgetVariables,
  setLoopProperty,
  splitBlock,
} from "@ordo/transform";
import { type Frame, writeBody } from "./body.ts";
import type { Candidate } from "./candidate.ts";
import type { Choice } from "./cost.ts";
import type { OverlapCheck } from "./dependences.ts";
import { isSafeAtRunTime } from "./overlap.ts";
import { combineLanes } from "./reductions.ts";
import type { Plan, Step } from "./steps.ts";
import type { Stream } from "./streams.ts";

function markFinished(latch: Block, mayUnroll = false): void {
  setLoopProperty(latch, "llvm.loop.isvectorized", constants.int(types.i32, 1));
  if (!mayUnroll) setLoopProperty(latch, "llvm.loop.unroll.disable");
}

/** A loop that is going to be vectorized. */
export class VectorLoop {
  private readonly candidate: Candidate;
  private readonly plan: Plan;
  private readonly checks: readonly OverlapCheck[];
  private readonly lanes: number;
  private readonly minimumTrips: number;
  private readonly starts = new Map<Stream, Value>();
  private readonly increments = new Map<PhiInstruction, Value>();
  private readonly assumed: (readonly [IntPredicate, Value, Value])[];
  private readonly backedges: Value;
  /** The trip count, which wraps to zero at its greatest. The scalar loop then does it all. */
  private readonly trips: Value;
  private readonly isMultipleOfLanes: boolean;

  /** Computes in the preheader what is known on entry. No edge changes yet. */
  constructor(
    candidate: Candidate,
    plan: Plan,
    checks: readonly OverlapCheck[],
    { lanes, minimumTrips }: Choice,
    evolution: ScalarEvolution,
    expander: Expander,
  ) {
    this.candidate = candidate;
    this.plan = plan;
    this.checks = checks;
    this.lanes = lanes;
    this.minimumTrips = minimumTrips;
    const entry = candidate.loop.preheader!.terminator;
    const trips = evolution.offset(candidate.backedges, 1);
    this.trips = expander.expand(trips, entry);
    this.backedges = candidate.backedges.value ?? expander.plus(this.trips, constants.int(trips.type, -1), entry);
    this.isMultipleOfLanes = 2 ** evolution.trailingZeros(trips) >= lanes;
    for (const { stream } of candidate.accesses) this.starts.set(stream, expander.expand(stream.start, entry));
    this.assumed = candidate.assumptions.map(({ predicate, lhs, rhs }) => [
      predicate,
      expander.expand(lhs, entry),
      rhs.value!,
    ]);
    for (const [phi, step] of candidate.inductions) this.increments.set(phi, expander.expand(step, entry));
  }

  /** Puts the vector loop before the scalar one. */
  build(registerBits: number): void {
    const { loop } = this.candidate;
    const { lanes, starts, increments } = this;
    const latch = loop.latch!;
    closeLoop(loop);
    const [exit] = loop.exitBlocks;
    const entry = loop.preheader!;
    const initials = new Map([...loop.header.phis].map((phi) => [phi, phi.incomingFor(entry)]));
    // A value that is used afterwards, and that no phi passes on, is left for the scalar loop to compute.
    const passedOn = new Map([...initials.keys()].map((phi) => [phi.incomingFor(latch), phi]));
    const needsTail =
      this.candidate.overwritten.size > 0 ||
      [...exit.phis].some((phi) => !loop.isInvariant(phi.operand(0)) && !passedOn.has(phi.operand(0)));

    const scalarEntry = splitBlock(entry.terminator, "scalar.preheader");
    const [preheader, block, middle] = ["vector.preheader", "vector.body", "vector.exit"].map((name) =>
      entry.function.addBlock(name, scalarEntry),
    );
    const available = needsTail ? this.backedges : this.trips;
    this.guard(entry, available, preheader, scalarEntry);
    const builder = new Builder(preheader);
    builder.location = latch.terminator.location;
    const done = this.roundDown(builder, available, needsTail);
    builder.br(block);
    forgetVariables(loop.blocks, preheader);

    const index = builder.moveTo(block).phi(done.type, [[0, preheader]]);
    index.name = "index";
    const frame: Frame = { preheader, block, index, lanes, registerBits, starts, initials, increments };
    const vectors = writeBody(this.plan, frame);
    const next = builder.add(index, lanes);
    index.addIncoming(next, block);
    builder.condBr(builder.icmp("eq", next, done), middle, block);
    markFinished(block);
    markFinished(latch, this.candidate.assumesStrides);
    // Unless a check can fail, the scalar loop runs only what is left over.
    if (this.checks.length + this.assumed.length === 0)
      setLoopProperty(latch, "llvm.loop.estimated_trip_count", constants.int(types.i32, this.minimumTrips >> 1));

    const finals = this.finalValues(builder.moveTo(middle), initials, vectors, done);
    if (needsTail || (done.kind === "int" && done !== available)) builder.br(scalarEntry);
    else {
      if (done === available) builder.br(exit);
      else builder.condBr(builder.icmp("eq", done, available), exit, scalarEntry);
      for (const phi of exit.phis) phi.addIncoming(finals.get(passedOn.get(phi.operand(0))!) ?? phi.operand(0), middle);
    }
    for (const [phi, initial] of initials) {
      const resumed = addPhi(scalarEntry, phi.type, phi.name);
      for (const from of scalarEntry.predecessors)
        resumed.addIncoming(from === middle ? finals.get(phi)! : initial, from);
      phi.setOperand(phi.incomingBlocks.indexOf(scalarEntry), resumed);
    }
    foldTerminator(entry);
  }

  private roundDown(builder: Builder, count: Value, needsTail: boolean): Value {
    if (count.kind === "int") return constants.int(count.type, count.value & BigInt(-this.lanes));
    return this.isMultipleOfLanes && !needsTail ? count : builder.binary("and", count, -this.lanes);
  }

  /** Enters the vector loop if there are iterations enough, and if then every check passes. */
  private guard(entry: Block, count: Value, vectorEntry: Block, scalarEntry: Block): void {
    const { lanes, minimumTrips, starts, backedges } = this;
    const { mayOvershoot } = this.candidate;
    const { location } = entry.terminator;
    entry.terminator.erase();
    const builder = new Builder(entry);
    builder.location = location;
    let condition: Value =
      count.kind === "int" ? constants.bool(count.value >= lanes) : builder.icmp("uge", count, minimumTrips);
    const tests = [
      ...this.assumed.map((comparison) => (): Value => builder.icmp(...comparison)),
      ...this.checks.map(
        (check) => (): Value => isSafeAtRunTime(builder, check, { starts, backedges, lanes, mayOvershoot }),
      ),
    ];
    // What only some iterations use may be poison in a run that has none of those.
    const mayBePoison = this.candidate.conditionalBlocks.size > 0;
    for (const test of tests) {
      const next = entry.function.addBlock("vector.check", vectorEntry);
      builder.condBr(condition, next, scalarEntry);
      builder.moveTo(next);
      condition = mayBePoison ? builder.freeze(test()) : test();
    }
    builder.condBr(condition, vectorEntry, scalarEntry);
  }

  /** The value of each phi of the header after `done` iterations. */
  private finalValues(
    builder: Builder,
    initials: ReadonlyMap<PhiInstruction, Value>,
    vectors: ReadonlyMap<Step, Value>,
    done: Value,
  ): Map<PhiInstruction, Value> {
    const finals = new Map<PhiInstruction, Value>();
    for (const [phi, step] of this.increments) {
      const gain = builder.mul(builder.resize(done, step.type, "zext"), step);
      const initial = initials.get(phi)!;
      finals.set(phi, phi.type.kind === "pointer" ? builder.offset(initial, gain) : builder.add(initial, gain));
    }
    for (const [reduction, result] of this.plan.results) {
      finals.set(reduction.phi, combineLanes(builder, reduction, initials.get(reduction.phi)!, vectors.get(result)!));
    }
    for (const { action, operands } of this.plan.steps) {
      if (action.kind !== "delay") continue;
      finals.set(action.phi, builder.extractElement(vectors.get(operands[0])!, this.lanes - 1));
    }
    return finals;
  }
}
