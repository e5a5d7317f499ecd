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
import { mentionsScopes, ScopeRenamer } from "./scopes.ts";
import type { OuterHandler } from "./unwinding.ts";

/** Stands for the tables that a body of one block does without. */
const UNUSED: never[] = [];

/** One copy of a callee's body, in place of a call. */
export class BodyCopy {
  readonly calls: Call[] = [];
  readonly returns: ReturnInstruction[] = [];
  readonly resumes: ResumeInstruction[] = [];
  /** The callee's static stack slots, which are now in the caller's entry block. */
  readonly slots: AllocaInstruction[] = [];
  hasDynamicSlots = false;
  /** What the body returns, if it runs straight into the call's place rather than by one of `returns`. */
  result: Value | undefined = undefined;
  private readonly caller: IrFunction;
  private facts: ValueFacts | undefined = undefined;
  private locations: InlinedLocations | undefined = undefined;
  private scopes: ScopeRenamer | undefined = undefined;
  private argumentScopes: ArgumentScopes | undefined = undefined;
  // By the id of the callee's block: where its copy starts, and where it ends once calls have become invokes.
  private starts: (Block | undefined)[] = UNUSED;
  private ends: (Block | undefined)[] = UNUSED;
  private isPassed: boolean[] = UNUSED;
  private loopPhis: PhiInstruction[] = UNUSED;
  /** Whether an operand of the latest copy is a constant that the original's is not. */
  private hasNewConstant = false;
  private readonly mapOperand = this.copyOf.bind(this);

  /** `values` has a place for each of the callee's values, by id, and holds the arguments. */
  constructor(
    private readonly callee: IrFunction,
    private readonly call: Call,
    private readonly values: (Value | undefined)[],
    private readonly keepsTailCalls: boolean,
    private readonly handler?: OuterHandler,
  ) {
    this.caller = call.function;
  }

  /** Copies a callee that returns from its entry block, to stand before the call. */
  copyStraightLine(): void {
    this.copyExit(this.callee.entry.first!);
  }

  /**
   * Copies the body, from the end of `head` to before the block that starts with the call. The code of `exit`, the only
   * block that returns, goes into that block.
   */
  copyBlocks(head: Block, exit: Block | undefined): void {
    const { callee } = this;
    const starts: (Block | undefined)[] = new Array(callee.blockIdLimit).fill(undefined);
    const isPassed: boolean[] = new Array(callee.blockIdLimit).fill(false);
    this.starts = starts;
    this.ends = starts.slice();
    this.isPassed = isPassed;
    this.loopPhis = [];
    const tail = this.call.block;
    starts[callee.entry.id] = head;
    if (exit !== undefined) starts[exit.id] = tail;
    this.argumentScopes = callee.analysis(argumentScopes);
    if (this.argumentScopes !== undefined) this.declareScopes(this.argumentScopes, head);
    const order = callee.analysis(reversePostorder);
    for (let i = 0; i < order.length; i++) {
      const block = order[i];
      if (block !== exit && (starts[block.id] !== undefined || this.mayBeEnteredLater(block))) this.copyBlock(block);
      isPassed[block.id] = true;
    }
    if (exit !== undefined && tail.predecessors.length > 0) this.copyExit(this.copyPhis(exit, tail));
    const { loopPhis } = this;
    for (let i = 0; i < loopPhis.length; i++) this.fill(loopPhis[i], this.values[loopPhis[i].id] as PhiInstruction);
  }

  private copyOf(value: Value): Value {
    const { id } = value;
    if (id < 0) return value;
    const copy = this.values[id]!;
    if (copy.id < 0) this.hasNewConstant = true;
    return copy;
  }

  private declareScopes({ declarations }: ArgumentScopes, head: Block): void {
    const builder = new Builder(head);
    for (const list of declarations)
      this.adapt(builder.intrinsic("experimental.noalias.scope.decl", [constants.metadata(list)], types.void, []));
  }

  /** Whether a block that nothing leads to yet may still be reached, as a second entry of an irreducible loop. */
  private mayBeEnteredLater(block: Block): boolean {
    const later = block.predecessors.filter((source) => !this.isPassed[source.id]);
    if (later.length === 0) return false;
    const tree = this.callee.analysis(dominators);
    return (
      this.ends[tree.immediateDominator(block)!.id] !== undefined &&
      later.some((source) => !tree.dominates(block, source))
    );
  }

  private startOf(block: Block): Block {
    this.starts[block.id] ??= this.caller.addBlock(block.name, this.call.block);
    return this.starts[block.id]!;
  }

  private copyExit(first: Instruction): void {
    const { call } = this;
    let original = first;
    for (; original.next !== null; original = original.next) this.copyInstruction(original, call.block, call);
    this.copyRecords(original, call);
    if (original.operandCount > 0) this.result = this.copyOf(original.operand(0));
  }

  private copyBlock(block: Block): void {
    let current = this.startOf(block);
    if (block !== this.callee.entry) current.moveBefore(this.call.block);
    for (let original = this.copyPhis(block, current); original.next !== null; original = original.next)
      current = this.copyInstruction(original, current, null);
    this.ends[block.id] = current;
    const { terminator, successors } = block;
    this.copyRecords(terminator, current);
    const chosen =
      terminator.operandCount === 1 ? chosenSuccessor(terminator, this.copyOf(terminator.operand(0))) : undefined;
    const copy = chosen ? new Builder(current).br(this.startOf(chosen)) : terminator.clone(this.mapOperand);
    copy.location = terminator.location;
    this.adapt(copy);
    if (chosen) return;
    for (let i = 0; i < successors.length; i++) copy.setSuccessor(i, this.startOf(successors[i]));
    copy.moveToEnd(current);
    if (copy.kind === "ret") this.returns.push(copy);
    else if (copy.kind === "resume") this.resumes.push(copy);
    else if (copy.isCall()) {
      this.values[terminator.id] = copy;
      if (copy.intrinsic === "") this.calls.push(copy);
    }
  }

  /** Copies the phis of `block` into `target`, and returns the instruction after them. */
  private copyPhis(block: Block, target: Block): Instruction {
    let phi = block.first!;
    if (phi.kind !== "phi") return phi;
    const { predecessors } = block;
    let isComplete = true;
    for (let i = 0; i < predecessors.length; i++) isComplete &&= this.isPassed[predecessors[i].id];
    for (; phi.kind === "phi"; phi = phi.next!) {
      const copy = addPhi(target, phi.type, phi.name);
      if (isComplete) this.fill(phi, copy);
      else this.loopPhis.push(phi);
      const value = isComplete ? simplifyPhi(copy) : undefined;
      this.values[phi.id] = value ?? copy;
      if (value !== undefined) copy.erase();
    }
    return phi;
  }

  private fill(phi: PhiInstruction, copy: PhiInstruction): void {
    const { incomingBlocks } = phi;
    let folded: Set<Block> | undefined;
    for (let i = 0; i < incomingBlocks.length; i++) {
      const source = this.ends[incomingBlocks[i].id];
      if (source === undefined) continue;
      // A branch or switch that became a jump keeps one of its edges at most.
      if (source.terminator.kind !== incomingBlocks[i].terminator.kind) {
        folded ??= new Set();
        if (source.successors[0] !== copy.block || folded.has(source)) continue;
        folded.add(source);
      }
      copy.addIncoming(this.copyOf(phi.operand(i)), source);
    }
  }

  /** Copies an instruction, unless the arguments make it needless. Returns the block in which the code goes on. */
  private copyInstruction(original: Instruction, block: Block, position: Instruction | null): Block {
    this.copyRecords(original, position ?? block);
    this.hasNewConstant = false;
    const copy = original.clone(this.mapOperand);
    const { kind } = copy;
    // The callee is simple already, so little else than a constant can bring anything new.
    if (this.hasNewConstant || kind === "extractvalue" || (kind === "icmp" && copy.lhs.kind === "alloca")) {
      this.facts ??= new ValueFacts(this.caller);
      const simpler = simplifyInstruction(copy, this.facts);
      if (simpler !== undefined) {
        this.values[original.id] = simpler;
        copy.erase();
        return block;
      }
    }
    this.argumentScopes?.annotate(original, copy);
    this.adapt(copy);
    this.values[original.id] = copy;
    if (kind === "call") {
      if (copy.tail === "tail" && !this.keepsTailCalls) copy.tail = "";
      // Of the intrinsics, only those that run a coroutine can throw.
      if (this.handler !== undefined && copy.mayThrow && /^$|^coro\./.test(copy.intrinsic)) {
        const invoke = this.handler.invokeInstead(copy, block);
        this.values[original.id] = invoke;
        this.calls.push(invoke);
        return invoke.normalTarget;
      }
      if (copy.intrinsic === "") this.calls.push(copy);
    } else if (kind === "landingpad") this.handler?.extend(copy);
    else if (kind === "alloca") {
      if (original.block === this.callee.entry && copy.count.kind === "int") {
        this.hoist(copy);
        return block;
      }
      this.hasDynamicSlots = true;
    }
    if (position === null) copy.moveToEnd(block);
    else copy.moveBefore(position);
    return block;
  }

  private copyRecords(original: Instruction, position: Instruction | Block): void {
    const records = this.callee.debugRecords?.before(original);
    if (records === undefined) return;
    this.locations ??= new InlinedLocations(this.call.location);
    for (const record of records) {
      const copy = this.locations.copyRecord(record, (value) => (value.id < 0 ? value : this.values[value.id]));
      if (copy !== undefined) this.caller.addDebugRecord(copy, position);
    }
  }

  private hoist(slot: AllocaInstruction): void {
    const { entry } = this.caller;
    if (entry.first === null) slot.moveToEnd(entry);
    else slot.moveBefore(entry.first);
    this.slots.push(slot);
  }

  /** Gives a copy locations and alias scopes of its own. */
  private adapt(copy: Instruction): void {
    const hasMetadata = copy.attachments.length > 0;
    const mayCloseLoop = hasMetadata && copy.isTerminator();
    if (copy.location === undefined && !mayCloseLoop) copy.location = this.call.location;
    else {
      this.locations ??= new InlinedLocations(this.call.location);
      this.locations.relocate(copy);
    }
    if ((hasMetadata || copy.kind === "call") && mentionsScopes(copy)) {
      this.scopes ??= new ScopeRenamer();
      this.scopes.rename(copy);
    }
  }
}
