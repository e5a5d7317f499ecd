// Exceptions in code that is inlined at an invoke. Whatever would have unwound out of the callee must now reach the
// invoke's landing pad: calls become invokes, the callee's own pads take on the outer clauses, and a resume jumps to
// the outer pad's code with the exception in hand.
import {
  type Block,
  Builder,
  type CallInstruction,
  type InvokeInstruction,
  type LandingPadInstruction,
  type PhiInstruction,
  type ResumeInstruction,
  type Value,
} from "@ordo/core";
import { addPhi, splitBlock } from "../cfg/split.ts";
import { optionsOfCall } from "../cfg/terminators.ts";

/** The landing pad of an invoke that is being inlined. */
export class OuterHandler {
  private readonly block: Block;
  private readonly pad: LandingPadInstruction;
  private readonly phis: PhiInstruction[];
  /** What each phi takes from the invoke. */
  private readonly values: Value[];

  /** Takes the invoke's entries out of the phis. */
  constructor(invoke: InvokeInstruction) {
    this.block = invoke.unwindTarget;
    this.pad = this.block.firstNonPhi as LandingPadInstruction;
    this.phis = [...this.block.phis];
    this.values = this.phis.map((phi) => phi.incomingFor(invoke.block));
    this.block.removePhiEntries(invoke.block);
  }

  /** Ends `block` with an invoke in place of `call`, which is in no block. */
  invokeInstead(call: CallInstruction, block: Block): InvokeInstruction {
    const rest = block.function.addBlock("", block.next);
    const invoke = new Builder(block).invoke(call.callee, call.arguments, rest, this.block, optionsOfCall(call));
    invoke.name = call.name;
    invoke.location = call.location;
    invoke.attachments = call.attachments;
    invoke.setMetadata("prof", undefined);
    call.erase();
    for (let i = 0; i < this.phis.length; i++) this.phis[i].addIncoming(this.values[i], block);
    return invoke;
  }

  /** Makes an inlined landing pad stop for whatever the outer one does. */
  extend(inner: LandingPadInstruction): void {
    for (const clause of this.pad.operands) if (!inner.operands.includes(clause)) inner.addClause(clause);
    if (this.pad.isCleanup) inner.isCleanup = true;
  }

  /** Replaces inlined resumes by branches to the code after the outer pad. */
  forward(resumes: readonly ResumeInstruction[]): void {
    if (resumes.length === 0) return;
    const body = splitBlock(this.pad.next!, this.block.name);
    [...this.phis, this.pad].forEach((outer, index) => {
      const merged = addPhi(body, outer.type, outer.name);
      outer.replaceAllUsesWith(merged);
      merged.addIncoming(outer, this.block);
      for (const resume of resumes) merged.addIncoming(this.values[index] ?? resume.value, resume.block);
    });
    for (const resume of resumes) {
      const { block, location } = resume;
      resume.erase();
      new Builder(block).br(body).location = location;
    }
  }
}
