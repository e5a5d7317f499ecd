// One walk down the dominator tree, which replaces each redundant instruction as it meets it. The operands of an
// instruction are then the leaders of their classes already, so a value is its own number and no class is stored.
// That finds what the fixed point would, except where a fact must be guessed round a loop.
import { simplifyInstruction, ValueFacts } from "@ordo/analysis";
import {
  type Block,
  type CallInstruction,
  type DominatorTree,
  dominators,
  type Instruction,
  type IrFunction,
  type PhiInstruction,
  type Statistics,
  type Value,
} from "@ordo/core";
import { foldTerminator, intersectPromises, removeUnreachableBlocks } from "@ordo/transform";
import { isRepeatable, reconcile } from "../equivalence.ts";
import { areTwins, TwinTable } from "../twins.ts";
import { Conditions } from "./conditions.ts";
import { mergeOperation, twinOfPhi, twinOfSelect } from "./joins.ts";
import { Loads } from "./loads.ts";

/** How many calls back one that reads memory looks for its twin. */
const MAX_READING_CALLS = 8;

/** The calls that read memory since it was last written, the newest first. */
interface ReadingCall {
  readonly call: CallInstruction;
  readonly earlier: ReadingCall | undefined;
}

class Walk {
  readonly loads: Loads;
  readonly eliminated = { values: 0, loads: 0 };
  /** The operations that phis have replaced. */
  readonly merged = new Map<Instruction, PhiInstruction>();
  /** The blocks whose branch has a constant condition. */
  readonly decided: Block[] = [];
  private readonly tree: DominatorTree;
  private readonly twins: TwinTable;
  private readonly conditions: Conditions;
  private readonly facts: ValueFacts;
  private readonly removesPartial: boolean;
  /** An instruction that has not changed since then is as simple as it can be. */
  private readonly simplifiedUpTo: number;
  private readonly readingCallsAtEnd: (ReadingCall | undefined)[];
  private readingCalls: ReadingCall | undefined = undefined;

  constructor(fn: IrFunction, removesPartial: boolean, simplifiedUpTo: number, statistics: Statistics) {
    this.tree = fn.analysis(dominators);
    this.loads = new Loads(fn, this.tree, removesPartial, statistics);
    this.twins = new TwinTable(fn, this.tree);
    this.conditions = new Conditions(this.tree);
    this.facts = new ValueFacts(fn, { ignoresFlags: true });
    this.removesPartial = removesPartial;
    this.simplifiedUpTo = simplifiedUpTo;
    this.readingCallsAtEnd = new Array(fn.blockIdLimit).fill(undefined);
  }

  visit(block: Block): void {
    const { predecessors } = block;
    const { loads, conditions } = this;
    if (predecessors.length === 1) conditions.enter(block);
    this.readingCalls = predecessors.length === 1 ? this.readingCallsAtEnd[predecessors[0].id] : undefined;
    const merges = this.removesPartial && predecessors.length > 1 && this.followsItsPredecessors(block);
    for (let instruction = block.first, next: Instruction | null; instruction !== null; instruction = next) {
      next = instruction.next;
      const { kind } = instruction;
      let value: Value | undefined;
      if (instruction.isPure) value = this.visitOperation(instruction, block, merges);
      else if (kind === "load" && instruction.isSimple) value = loads.passLoad(instruction);
      else if (kind === "phi") value = twinOfPhi(instruction, this.tree);
      else if (kind === "condbr" || kind === "switch") {
        if (instruction.condition.kind === "int") this.decided.push(block);
      } else if (instruction.mayWriteMemory) {
        if (kind === "call" && instruction.intrinsic === "assume") {
          conditions.assume(instruction.operand(0), true, block, instruction);
        } else {
          loads.passWriter(instruction);
          this.readingCalls = undefined;
        }
      } else if (kind === "call" && isRepeatable(instruction)) value = this.visitCall(instruction, block);
      if (value === undefined) continue;
      if (value.type.kind === "pointer") loads.refresh(value);
      instruction.replaceWith(conditions.refine(value, block));
      if (kind === "load") this.eliminated.loads++;
      else this.eliminated.values++;
    }
    loads.leave(block);
    this.readingCallsAtEnd[block.id] = this.readingCalls;
  }

  private followsItsPredecessors(block: Block): boolean {
    const { predecessors } = block;
    const index = this.tree.indexOf(block);
    for (let i = 0; i < predecessors.length; i++) if (this.tree.indexOf(predecessors[i]) >= index) return false;
    return true;
  }

  private visitOperation(operation: Instruction, block: Block, merges: boolean): Value | undefined {
    if (operation.function.version > this.simplifiedUpTo) {
      const simpler = simplifyInstruction(operation, this.facts);
      if (simpler !== undefined) return simpler;
    }
    const { kind } = operation;
    let known: Value | undefined;
    if (kind === "icmp") known = this.conditions.decide(operation);
    else if (kind === "select") known = twinOfSelect(operation, this.tree);
    if (known !== undefined) return known;
    const twin = this.twins.findOrAdd(operation, block);
    if (twin !== undefined) {
      intersectPromises(twin, operation);
      const phi = twin.hasUses ? undefined : this.merged.get(twin);
      if (phi === undefined) return twin;
      for (const entry of phi.operands) reconcile(entry, operation);
      return phi;
    }
    if (kind === "getelementptr") this.loads.refresh(operation);
    const phi = merges ? mergeOperation(operation, this.tree, this.facts) : undefined;
    if (phi === undefined) return undefined;
    // The operation stays in the table, and so in its place, for its later twins to find.
    operation.replaceAllUsesWith(phi);
    this.merged.set(operation, phi);
    return undefined;
  }

  private visitCall(call: CallInstruction, block: Block): Value | undefined {
    if (!call.mayReadMemory) return this.visitOperation(call, block, false);
    let entry = this.readingCalls;
    for (let steps = 0; entry !== undefined && steps < MAX_READING_CALLS; entry = entry.earlier, steps++) {
      if (!areTwins(entry.call, call)) continue;
      intersectPromises(entry.call, call);
      return entry.call;
    }
    this.readingCalls = { call, earlier: this.readingCalls };
    return undefined;
  }
}

/**
 * Removes the redundancies that need no guess, the partial ones too if `removesPartial`. Instructions that have not
 * changed since the version `simplifiedUpTo` are not simplified. Returns false if it gave up on a load.
 */
export function walk(fn: IrFunction, removesPartial: boolean, simplifiedUpTo: number, statistics: Statistics): boolean {
  const pass = new Walk(fn, removesPartial, simplifiedUpTo, statistics);
  const { preorder } = fn.analysis(dominators);
  for (let i = 0; i < preorder.length; i++) pass.visit(preorder[i]);
  pass.loads.finish();
  const { eliminated, merged, decided } = pass;
  for (const operation of merged.keys()) if (!operation.hasUses) operation.erase();
  if (eliminated.values > 0) statistics.count("values-eliminated", eliminated.values);
  if (eliminated.loads > 0) statistics.count("loads-eliminated", eliminated.loads);
  if (merged.size > 0) statistics.count("values-merged", merged.size);
  if (decided.length > 0) {
    statistics.count("branches-decided", decided.length);
    for (const block of decided) foldTerminator(block);
    removeUnreachableBlocks(fn);
  }
  return !pass.loads.hasGivenUp;
}
