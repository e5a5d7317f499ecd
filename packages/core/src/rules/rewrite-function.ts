/**
 * Rewrites a function to a fixed point. One sweep takes the reachable instructions in reverse postorder, so every
 * operand but a phi's is already in its final form. An instruction to which nothing applies is settled. A change
 * unsettles the users of what changed, and their users too, since patterns are deeper than one level; those wait in a
 * queue, in case the sweep is past them. Dead instructions go at once, so that use counts are exact.
 */
import type { Block } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { reversePostorder } from "../ir/dominators.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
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
  /** Takes the place of `before`, the rules and `after`, for a pass that chooses its steps by the kind of instruction. */
  visit?(instruction: Instruction, editor: FunctionEditor): Value | undefined;
}

const UNSEEN = 0;
/** It has changed since its visit. */
const CHANGED = 1;
/** One of its operands has changed since its visit. */
const NEAR_CHANGE = 2;
const SETTLED = 3;

class FunctionRewriter implements FunctionEditor {
  private readonly fn: IrFunction;
  private readonly rewrites: FunctionRewrites;
  /** By instruction id. */
  private readonly states: number[];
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
    this.states = new Array(fn.valueIdLimit).fill(UNSEEN);
    this.matcher = new Matcher(rewrites.rules, new IrSubject(this), rewrites.facts);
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

  private stateOf({ id }: Instruction): number {
    return id < this.states.length ? this.states[id] : UNSEEN;
  }

  private isSettled(instruction: Instruction): boolean {
    return this.stateOf(instruction) === SETTLED;
  }

  private mark({ id }: Instruction, state: number): void {
    while (this.states.length <= id) this.states.push(UNSEEN);
    this.states[id] = state;
  }

  /** Returns how many instructions it came by. */
  private sweep(block: Block): number {
    let count = 0;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (!instruction.isAttached) continue;
      count++;
      if (instruction.firstUse === null && !instruction.hasSideEffects) this.eraseDead(instruction);
      else if (!this.isSettled(instruction) && this.visit(instruction)) this.emptyStack();
    }
    return count;
  }

  private emptyQueue(blocks: readonly Block[]): void {
    const { queue } = this;
    let reachable: BlockSet | undefined;
    for (let i = 0; i < queue.length; i++) {
      const instruction = queue[i];
      if (this.isSettled(instruction) || !instruction.isAttached) continue;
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
    const { stack } = this;
    for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
      if (this.isSettled(next) || !next.isAttached) continue;
      if (next.kind !== "phi" && this.waitsForOperands(next)) continue;
      if (next.firstUse === null && !next.hasSideEffects) this.eraseDead(next);
      else this.visit(next);
    }
  }

  private waitsForOperands(instruction: Instruction): boolean {
    let waits = false;
    for (let i = instruction.operandCount - 1; i >= 0; i--) {
      const operand = instruction.operand(i);
      if (!operand.isInstruction() || this.isSettled(operand)) continue;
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
      this.mark(instruction, SETTLED);
      return false;
    }
    this.visits++;
    if (instruction.kind === "phi") this.enqueueNewOperands(instruction);
    const { version } = this.fn;
    this.builderPosition = instruction;
    const result =
      rewrites.visit !== undefined
        ? rewrites.visit(instruction, this)
        : (rewrites.before?.(instruction, this) ?? this.applyRules(instruction) ?? rewrites.after?.(instruction, this));
    if (result === undefined) {
      if (this.stateOf(instruction) === CHANGED || this.fn.version !== version) this.disturbUsers(instruction);
      this.mark(instruction, SETTLED);
      return false;
    }
    this.changes++;
    if (!instruction.isAttached) return true;
    if (result === instruction) this.mark(instruction, CHANGED);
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
      if (!this.isSettled(user) || user.kind === "phi") continue;
      this.mark(user, NEAR_CHANGE);
      this.queue.push(user);
    }
  }

  revisit(instruction: Instruction): void {
    this.mark(instruction, CHANGED);
    this.queue.push(instruction);
  }

  replace(instruction: Instruction, value: Value): void {
    if (value === instruction) return;
    if (value.id >= this.firstNewId) {
      const made = value as Instruction;
      if (made.name === "" && !this.isSettled(made)) made.name = instruction.name;
      this.queue.push(made);
    }
    for (let use = instruction.firstUse; use !== null; use = use.next) {
      if (this.stateOf(use.user) !== UNSEEN) this.revisit(use.user);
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
    if (use.next === null && this.isSettled(use.user)) this.revisit(use.user);
    return false;
  }
}

/** Applies rules, and any code beside them, to the reachable instructions of a function until none applies. */
export function rewriteFunction(fn: IrFunction, rewrites: FunctionRewrites): RewriteSummary {
  return new FunctionRewriter(fn, rewrites).run();
}
