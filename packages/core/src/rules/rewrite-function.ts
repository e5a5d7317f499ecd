/**
 * Rewrites a function to a fixed point. One sweep takes the reachable instructions in reverse postorder, so every
 * operand but a phi's is already in its final form. An instruction to which nothing applies gets a mark, which the IR
 * clears when the instruction changes, and the sweep passes over those that have it. A change also takes the mark from
 * the users of what changed, since patterns are deeper than one level; those wait in a queue, in case the sweep is past
 * them. Dead instructions go at once, so that use counts are exact.
 */
import type { Block } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { reversePostorder } from "../ir/dominators.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import { Trait } from "../ir/opcodes.ts";
import { BlockSet } from "../ir/tables.ts";
import type { Value } from "../ir/value.ts";
import { IrSubject } from "./ir-subject.ts";
import { Matcher } from "./matcher.ts";
import { type RewriteSummary, type Rewrites, rewriteBudget } from "./rewriting.ts";

/** Changes a function on behalf of a rewrite, and notes what to visit again. The control flow must stay as it is. */
export interface FunctionEditor {
  /** Stands before the instruction being visited. What it makes is visited once something visited uses it. */
  readonly builder: Builder;
  /** Replaces every use of an instruction, and erases it. */
  replace(instruction: Instruction, value: Value): void;
  /** Erases an instruction that has no uses, and whatever only it kept alive. */
  erase(instruction: Instruction): void;
  /** Changes an operand, and erases the old one if that leaves it dead. */
  setOperand(instruction: Instruction, index: number, value: Value): void;
  /** Has an instruction visited, again or for the first time. */
  revisit(instruction: Instruction): void;
  /** Builds the replacement of the first rule that fits the instruction being visited, if any does. */
  applyRules(instruction: Instruction): Value | undefined;
}

/** What {@link rewriteFunction} rewrites with. */
export interface FunctionRewrites extends Rewrites<Value, Instruction, FunctionEditor> {
  /**
   * What to leave in `settledBy`. A run with the mark of an earlier one visits only what has changed since then, what
   * uses that, and what is dead. By default everything is visited.
   */
  readonly mark?: object;
  /** A quick test for instructions that nothing applies to, and whose changes cannot matter to their users. */
  isInert?(instruction: Instruction): boolean;
  /** Takes the place of `before`, the rules and `after`, for a pass that chooses its steps by the kind of instruction. */
  visit?(instruction: Instruction, editor: FunctionEditor): Value | undefined;
}

/** The mark of an instruction that has to be visited, although it has not changed itself. */
const NEAR_CHANGE = {};

const NO_FACTS = {};
const NEVER = (): boolean => false;

class FunctionRewriter implements FunctionEditor {
  private readonly fn: IrFunction;
  private readonly rewrites: FunctionRewrites;
  private readonly mark: object;
  private readonly isInert: (instruction: Instruction) => boolean;
  private readonly matcher: Matcher<Value>;
  /** Instructions with this id or a higher one were made by this run. */
  private readonly firstNewId: number;
  /** What is to be visited next, users below their operands. */
  private readonly stack: Instruction[] = [];
  private readonly queue: Instruction[] = [];
  private sharedBuilder: Builder | undefined = undefined;
  /** The instruction being visited, until the builder has been put before it. */
  private builderPosition: Instruction | undefined = undefined;
  private visits = 0;
  private changes = 0;
  private readonly budget: number;

  constructor(fn: IrFunction, rewrites: FunctionRewrites) {
    this.fn = fn;
    this.rewrites = rewrites;
    this.mark = rewrites.mark ?? {};
    this.isInert = rewrites.isInert ?? NEVER;
    this.matcher = new Matcher(rewrites.rules, new IrSubject(this), rewrites.facts ?? NO_FACTS);
    this.firstNewId = fn.valueIdLimit;
    this.budget = rewriteBudget(fn.valueIdLimit);
  }

  get builder(): Builder {
    const position = this.builderPosition;
    if (position !== undefined) this.sharedBuilder = this.sharedBuilder?.moveTo(position) ?? new Builder(position);
    this.builderPosition = undefined;
    return this.sharedBuilder!;
  }

  run(): RewriteSummary {
    const { fn } = this;
    const blocks = fn.entry.next === null ? [fn.entry] : fn.analysis(reversePostorder);
    let size = 0;
    for (let i = 0; i < blocks.length; i++) size += this.sweep(blocks[i]);
    this.emptyQueue(blocks);
    return { size, visits: this.visits, rewrites: this.changes, converged: this.changes < this.budget };
  }

  /** Returns how many instructions it came by. */
  private sweep(block: Block): number {
    const { mark, isInert } = this;
    let count = 0;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (!instruction.isAttached) continue;
      count++;
      const isSettled = instruction.settledBy === mark;
      if (instruction.firstUse === null && (instruction.traits & Trait.Terminator) === 0) {
        // Losing its last use does not count as a change to an instruction, and only a change can free it of effects.
        const mayBeDead = instruction.kind !== "store" && (!isSettled || (instruction.traits & Trait.Call) === 0);
        if (mayBeDead && !instruction.hasSideEffects) {
          this.eraseDead(instruction);
          continue;
        }
      }
      if (isSettled) continue;
      if (isInert(instruction)) instruction.settledBy = mark;
      else if (this.visit(instruction)) this.emptyStack();
    }
    return count;
  }

  private emptyQueue(blocks: readonly Block[]): void {
    const { queue, mark } = this;
    let reachable: BlockSet | undefined;
    for (let i = 0; i < queue.length; i++) {
      const instruction = queue[i];
      if (instruction.settledBy === mark || !instruction.isAttached) continue;
      if (reachable === undefined) {
        reachable = new BlockSet(this.fn);
        for (let j = 0; j < blocks.length; j++) reachable.add(blocks[j]);
      }
      if (!reachable.has(instruction.block)) continue;
      this.stack.push(instruction);
      this.emptyStack();
    }
  }

  /** Visits what is on the stack, each after its operands, and then whatever takes its place. */
  private emptyStack(): void {
    const { stack, mark } = this;
    for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
      if (next.settledBy === mark || !next.isAttached) continue;
      if (next.kind !== "phi" && this.waitsForOperands(next)) continue;
      if (next.firstUse === null && !next.hasSideEffects) this.eraseDead(next);
      else if (this.isInert(next)) next.settledBy = mark;
      else this.visit(next);
    }
  }

  private waitsForOperands(instruction: Instruction): boolean {
    let waits = false;
    for (let i = instruction.operandCount - 1; i >= 0; i--) {
      const operand = instruction.operand(i);
      if (!operand.isInstruction() || operand.settledBy === this.mark) continue;
      if (!waits) this.stack.push(instruction);
      this.stack.push(operand);
      waits = true;
    }
    return waits;
  }

  /** A phi does not wait for its operands, and the sweep may be past the place of a new one. */
  private enqueueNewOperands(phi: Instruction): void {
    if (this.fn.valueIdLimit === this.firstNewId) return;
    for (let i = 0; i < phi.operandCount; i++) {
      const operand = phi.operand(i);
      if (operand.id >= this.firstNewId) this.queue.push(operand as Instruction);
    }
  }

  private eraseDead(instruction: Instruction): void {
    this.erase(instruction);
    this.changes++;
  }

  /** Returns whether anything changed. What takes the instruction's place is then on the stack. */
  private visit(instruction: Instruction): boolean {
    const { rewrites } = this;
    if (this.changes >= this.budget) {
      instruction.settledBy = this.mark;
      return false;
    }
    this.visits++;
    if (instruction.kind === "phi") this.enqueueNewOperands(instruction);
    const hasChanged = instruction.settledBy !== NEAR_CHANGE;
    this.builderPosition = instruction;
    const result =
      rewrites.visit !== undefined
        ? rewrites.visit(instruction, this)
        : (rewrites.before?.(instruction, this) ?? this.applyRules(instruction) ?? rewrites.after?.(instruction, this));
    if (result === undefined) {
      if (hasChanged || instruction.settledBy === null) this.disturbUsers(instruction);
      instruction.settledBy = this.mark;
      return false;
    }
    this.changes++;
    if (!instruction.isAttached) return true;
    if (result === instruction) instruction.settledBy = null;
    else this.replace(instruction, result);
    if (result.isInstruction()) this.stack.push(result);
    return true;
  }

  applyRules(instruction: Instruction): Value | undefined {
    const result = this.matcher.rewrite(instruction);
    if (result !== undefined) this.rewrites.onRule?.(this.matcher.rule.name, instruction);
    return result;
  }

  /** No pattern looks through a phi, so going round a loop would find nothing. */
  private disturbUsers(instruction: Instruction): void {
    for (let use = instruction.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.settledBy !== this.mark || user.kind === "phi") continue;
      user.settledBy = NEAR_CHANGE;
      this.queue.push(user);
    }
  }

  revisit(instruction: Instruction): void {
    instruction.settledBy = null;
    this.queue.push(instruction);
  }

  replace(instruction: Instruction, value: Value): void {
    if (value === instruction) return;
    if (value.id >= this.firstNewId) {
      const made = value as Instruction;
      if (made.name === "" && made.settledBy !== this.mark) made.name = instruction.name;
      this.queue.push(made);
    }
    for (let use = instruction.firstUse; use !== null; use = use.next) {
      if (use.user.settledBy === this.mark) this.queue.push(use.user);
    }
    instruction.replaceAllUsesWith(value);
    this.erase(instruction);
  }

  setOperand(instruction: Instruction, index: number, value: Value): void {
    const old = instruction.operand(index);
    instruction.setOperand(index, value);
    this.revisit(instruction);
    if (value.id >= this.firstNewId) this.queue.push(value as Instruction);
    if (this.release(old)) this.erase(old);
  }

  erase(instruction: Instruction): void {
    let dead: Instruction[] | undefined;
    for (let next: Instruction | undefined = instruction; next !== undefined; next = dead?.pop()) {
      if (!next.isAttached) continue;
      next.erase();
      for (let i = 0; i < next.operandCount; i++) {
        const operand: Value = next.operand(i);
        if (!this.release(operand)) continue;
        dead ??= [];
        dead.push(operand);
      }
    }
  }

  /** Notes that a value has lost a use, and returns whether it is now dead. */
  private release(value: Value): value is Instruction {
    if (!value.isInstruction() || !value.isAttached) return false;
    const use = value.firstUse;
    if (use === null) return !value.hasSideEffects;
    if (use.next === null && use.user.settledBy === this.mark) this.revisit(use.user);
    return false;
  }
}

/** Applies rules, and any code beside them, to the reachable instructions of a function until none applies. */
export function rewriteFunction(fn: IrFunction, rewrites: FunctionRewrites): RewriteSummary {
  return new FunctionRewriter(fn, rewrites).run();
}
