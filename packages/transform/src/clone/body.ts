// Copying a callee's body into its caller, simplifying on the way.
//
// Blocks are copied in reverse postorder, so every operand but a loop's phi entry is ready when it is needed. A branch
// that the arguments decide is copied as a jump, and a block that no copied edge reaches is never copied.
import { simplifyInstruction, simplifyPhi, ValueFacts } from "@ordo/analysis";
import {
  type AllocaInstruction,
  type Block,
  Builder,
  type Call,
  constants,
  dominators,
  type Instruction,
  type IrFunction,
  type PhiInstruction,
  type ResumeInstruction,
  type ReturnInstruction,
  reversePostorder,
  types,
  type Value,
} from "@ordo/core";
import { addPhi } from "../cfg/split.ts";
import { chosenSuccessor } from "../cfg/terminators.ts";
import { InlinedLocations } from "./locations.ts";
import { type ArgumentScopes, argumentScopes } from "./noalias-arguments.ts";
import { ScopeRenamer } from "./scopes.ts";
import type { OuterHandler } from "./unwinding.ts";

/** One copy of a callee's body. */
export class BodyCopy {
  readonly calls: Call[] = [];
  readonly returns: ReturnInstruction[] = [];
  readonly resumes: ResumeInstruction[] = [];
  /** The callee's static stack slots, which are now in the caller's entry block. */
  readonly slots: AllocaInstruction[] = [];
  hasDynamicSlots = false;
  private readonly caller: IrFunction;
  private readonly facts: ValueFacts;
  private readonly locations: InlinedLocations;
  private readonly scopes = new ScopeRenamer();
  private argumentScopes: ArgumentScopes | undefined = undefined;
  private readonly values: (Value | undefined)[];
  // By the id of the callee's block: where its copy starts, and where it ends once calls have become invokes.
  private readonly starts: (Block | undefined)[];
  private readonly ends: (Block | undefined)[];
  private readonly isPassed: Uint8Array;
  private readonly loopPhis: PhiInstruction[] = [];
  readonly copyOf = (value: Value): Value => (value.id < 0 ? value : this.values[value.id]!);

  constructor(
    private readonly callee: IrFunction,
    call: Call,
    args: readonly Value[],
    private readonly keepsTailCalls: boolean,
    private readonly handler?: OuterHandler,
  ) {
    this.caller = call.function;
    this.facts = new ValueFacts(this.caller);
    this.locations = new InlinedLocations(call.location);
    this.values = new Array(callee.valueIdLimit).fill(undefined);
    this.starts = new Array(callee.blockIdLimit).fill(undefined);
    this.ends = new Array(callee.blockIdLimit).fill(undefined);
    this.isPassed = new Uint8Array(callee.blockIdLimit);
    for (const argument of callee.arguments) this.values[argument.id] = args[argument.index];
  }

  /** Copies a callee of one block, without its return, to stand before `position`. */
  copyStraightLine(position: Instruction): void {
    for (let original = this.callee.entry.first!; original.next !== null; original = original.next) {
      const copy = this.copyInstruction(original);
      if (copy !== undefined) this.place(original, copy, position.block, position);
    }
  }

  /** Copies the body, starting at the end of `head`. Further blocks stand before `before`. */
  copyBlocks(head: Block, before: Block | null): void {
    this.starts[this.callee.entry.id] = head;
    this.argumentScopes = this.callee.analysis(argumentScopes);
    for (const list of this.argumentScopes?.declarations ?? []) {
      this.adapt(
        new Builder(head).intrinsic("experimental.noalias.scope.decl", [constants.metadata(list)], types.void, []),
      );
    }
    for (const block of this.callee.analysis(reversePostorder)) {
      if (this.starts[block.id] !== undefined || this.mayBeEnteredLater(block)) this.copyBlock(block, before);
      this.isPassed[block.id] = 1;
    }
    for (const phi of this.loopPhis) this.fill(phi, this.copyOf(phi) as PhiInstruction);
  }

  /** Whether a block that nothing leads to yet may still be reached, as a second entry of an irreducible loop. */
  private mayBeEnteredLater(block: Block): boolean {
    const later = block.predecessors.filter((source) => this.isPassed[source.id] === 0);
    if (later.length === 0) return false;
    const tree = this.callee.analysis(dominators);
    return (
      this.ends[tree.immediateDominator(block)!.id] !== undefined &&
      later.some((source) => !tree.dominates(block, source))
    );
  }

  private startOf(block: Block, before: Block | null): Block {
    this.starts[block.id] ??= this.caller.addBlock(block.name, before);
    return this.starts[block.id]!;
  }

  private copyBlock(block: Block, before: Block | null): void {
    let current = this.startOf(block, before);
    if (block !== this.callee.entry && before !== null) current.moveBefore(before);
    let original = block.first!;
    for (; original.kind === "phi"; original = original.next!) this.copyPhi(original, current);
    for (; original.next !== null; original = original.next) {
      const copy = this.copyInstruction(original);
      if (copy !== undefined) current = this.place(original, copy, current, null);
    }
    this.ends[block.id] = current;
    const { terminator } = block;
    const chosen =
      terminator.operandCount === 1 ? chosenSuccessor(terminator, this.copyOf(terminator.operand(0))) : undefined;
    const copy = chosen ? new Builder(current).br(this.startOf(chosen, before)) : terminator.clone(this.copyOf);
    copy.location = terminator.location;
    this.adapt(copy);
    if (chosen) return;
    for (let i = 0; i < copy.successors.length; i++) copy.setSuccessor(i, this.startOf(copy.successors[i], before));
    this.place(terminator, copy, current, null);
  }

  private copyPhi(phi: PhiInstruction, block: Block): void {
    const copy = addPhi(block, phi.type, phi.name);
    this.values[phi.id] = copy;
    if (phi.incomingBlocks.some((source) => this.isPassed[source.id] === 0)) {
      this.loopPhis.push(phi);
      return;
    }
    this.fill(phi, copy);
    const value = simplifyPhi(copy);
    if (value === undefined) return;
    this.values[phi.id] = value;
    copy.erase();
  }

  private fill(phi: PhiInstruction, copy: PhiInstruction): void {
    for (let i = 0; i < phi.operandCount; i++) {
      const source = this.ends[phi.incomingBlocks[i].id];
      if (source === undefined) continue;
      // A switch that became a jump keeps one of its edges at most.
      const { terminator } = source;
      if (terminator.kind === "br" && (terminator.target !== copy.block || copy.incomingBlocks.includes(source)))
        continue;
      copy.addIncoming(this.copyOf(phi.operand(i)), source);
    }
  }

  /** A copy in no block, or nothing if the arguments make it needless. */
  private copyInstruction(original: Instruction): Instruction | undefined {
    const copy = original.clone(this.copyOf);
    const simpler = this.mayHaveSimplified(original, copy) ? simplifyInstruction(copy, this.facts) : undefined;
    if (simpler === undefined) {
      this.argumentScopes?.annotate(original, copy);
      this.adapt(copy);
      return copy;
    }
    this.values[original.id] = simpler;
    copy.erase();
    return undefined;
  }

  /** The callee is simple already, so only an operand that has changed its kind can bring anything new. */
  private mayHaveSimplified(original: Instruction, copy: Instruction): boolean {
    for (let i = 0; i < copy.operandCount; i++) if (copy.operand(i).kind !== original.operand(i).kind) return true;
    return false;
  }

  private adapt(copy: Instruction): void {
    this.locations.relocate(copy);
    this.scopes.rename(copy);
    if (copy.kind === "call" && copy.tail === "tail" && !this.keepsTailCalls) copy.tail = "";
    if (copy.kind === "landingpad") this.handler?.extend(copy);
  }

  /** Puts a copy in its place, and returns the block in which the code goes on. */
  private place(original: Instruction, copy: Instruction, block: Block, position: Instruction | null): Block {
    if (copy.kind === "call" && this.handler !== undefined && copy.mayThrow) {
      const invoke = this.handler.invokeInstead(copy, block);
      this.values[original.id] = invoke;
      this.calls.push(invoke);
      return invoke.normalTarget;
    }
    this.values[original.id] = copy;
    const { entry } = this.caller;
    if (copy.kind === "alloca" && original.block === this.callee.entry && copy.count.kind === "int") {
      if (entry.first === null) copy.moveToEnd(entry);
      else copy.moveBefore(entry.first);
      this.slots.push(copy);
      return block;
    }
    if (position === null) copy.moveToEnd(block);
    else copy.moveBefore(position);
    if (copy.isCall() && copy.intrinsic === "") this.calls.push(copy);
    else if (copy.kind === "alloca") this.hasDynamicSlots = true;
    else if (copy.kind === "ret") this.returns.push(copy);
    else if (copy.kind === "resume") this.resumes.push(copy);
    return block;
  }
}
