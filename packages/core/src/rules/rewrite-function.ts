/**
 * Rewrites a function to a fixed point. Reachable instructions are visited in reverse postorder, so every operand but
 * a phi's is already in its final form, and after that only what a change can have affected is visited again. Dead
 * instructions go at once, so that use counts are exact.
 */
import { Builder } from "../ir/builder.ts";
import { reversePostorder } from "../ir/dominators.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import { BlockSet } from "../ir/tables.ts";
import type { Value } from "../ir/value.ts";
import { IrSubject } from "./ir-subject.ts";
import { Matcher } from "./matcher.ts";
import { type RewriteSummary, type Rewrites, rewriteBudget } from "./rewriting.ts";
import { type Dependencies, TopologicalWorklist } from "./worklist.ts";

/** Changes a function on behalf of a rewrite, and keeps the worklist informed. The control flow must stay as it is. */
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
}

/** What {@link rewriteFunction} rewrites with. */
export interface FunctionRewrites extends Rewrites<Value, Instruction, FunctionEditor> {
  /**
   * The function's `version` when these rewrites last finished on it. Only what has changed since then, what uses that
   * within two steps, and what is dead are visited at first.
   */
  readonly changedSince?: number;
}

/** How many steps from a changed instruction a pattern can notice it. */
const PATTERN_DEPTH = 2;

const OPERANDS: Dependencies<Instruction> = {
  count: (instruction) => (instruction.kind === "phi" || !instruction.isAttached ? 0 : instruction.operandCount),
  at(instruction, index) {
    const operand = instruction.operand(index);
    return operand.isInstruction() ? operand : undefined;
  },
};

const NO_FACTS = {};

const isDead = (instruction: Instruction): boolean => !instruction.hasUses && !instruction.hasSideEffects;

class FunctionRewriter implements FunctionEditor {
  private readonly rewrites: FunctionRewrites;
  private readonly matcher: Matcher<Value>;
  private readonly worklist: TopologicalWorklist<Instruction>;
  private readonly reachable: BlockSet;
  private readonly size: number;
  private readonly sharedBuilder: Builder;
  private current: Instruction = null!;
  private isBuilderPlaced = false;

  constructor(fn: IrFunction, rewrites: FunctionRewrites) {
    const order: Instruction[] = [];
    this.reachable = new BlockSet(fn);
    for (const block of fn.analysis(reversePostorder)) {
      this.reachable.add(block);
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) order.push(instruction);
    }
    this.rewrites = rewrites;
    this.matcher = new Matcher(rewrites.rules, new IrSubject(this), rewrites.facts ?? NO_FACTS);
    this.worklist = new TopologicalWorklist(OPERANDS);
    this.worklist.start(order, fn.valueIdLimit);
    if (rewrites.changedSince !== undefined) this.skipUnchanged(order, fn.valueIdLimit, rewrites.changedSince);
    this.size = order.length;
    this.sharedBuilder = new Builder(fn.entry);
  }

  private skipUnchanged(order: readonly Instruction[], idLimit: number, since: number): void {
    // By id, how many more steps a change reaches. A phi may come before a changed operand, so it looks for itself.
    const reach = new Uint8Array(idLimit);
    for (let i = 0; i < order.length; i++) {
      const instruction = order[i];
      let steps = instruction.changedAt > since ? PATTERN_DEPTH + 1 : 0;
      for (let j = 0; j < instruction.operandCount && steps < PATTERN_DEPTH; j++) {
        const operand = instruction.operand(j);
        if (operand.isInstruction())
          steps = operand.changedAt > since ? PATTERN_DEPTH : Math.max(steps, reach[operand.id] - 1);
      }
      reach[instruction.id] = steps;
      if (steps === 0 && !isDead(instruction)) this.worklist.skip(instruction);
    }
  }

  get builder(): Builder {
    if (!this.isBuilderPlaced) this.sharedBuilder.moveTo(this.current);
    this.isBuilderPlaced = true;
    return this.sharedBuilder;
  }

  run(): RewriteSummary {
    const { size, worklist } = this;
    const budget = rewriteBudget(size);
    let visits = 0;
    let rewrites = 0;
    for (let next = worklist.next(); next !== undefined && rewrites < budget; next = worklist.next()) {
      if (!next.isAttached) continue;
      visits++;
      if (this.visit(next)) rewrites++;
    }
    return { size, visits, rewrites, converged: rewrites < budget };
  }

  private visit(instruction: Instruction): boolean {
    if (isDead(instruction)) {
      this.erase(instruction);
      return true;
    }
    if (instruction.kind === "phi") this.addNewOperands(instruction);
    this.current = instruction;
    this.isBuilderPlaced = false;
    const { rewrites } = this;
    const result =
      rewrites.before?.(instruction, this) ?? this.applyRules(instruction) ?? rewrites.after?.(instruction, this);
    if (result === undefined) return false;
    if (!instruction.isAttached) return true;
    if (result !== instruction) this.replace(instruction, result);
    else {
      this.worklist.add(instruction);
      this.revisitUsers(instruction);
    }
    return true;
  }

  private applyRules(instruction: Instruction): Value | undefined {
    const result = this.matcher.rewrite(instruction);
    if (result !== undefined) this.rewrites.onRule?.(this.matcher.rule.name, instruction);
    return result;
  }

  /** The worklist does not look through phis, so it would not find these. */
  private addNewOperands(phi: Instruction): void {
    for (let i = 0; i < phi.operandCount; i++) this.addIfNew(phi.operand(i));
  }

  private addIfNew(value: Value): void {
    if (value.isInstruction() && !this.worklist.knows(value)) this.enqueue(value);
  }

  private enqueue(instruction: Instruction): boolean {
    return instruction.isAttached && this.reachable.has(instruction.block) && this.worklist.add(instruction);
  }

  revisit(instruction: Instruction): void {
    // Patterns are deeper than one level, so a user that has been visited may fit a rule now.
    if (!this.enqueue(instruction)) return;
    for (let use = instruction.firstUse; use !== null; use = use.next) this.enqueue(use.user);
  }

  private revisitUsers(instruction: Instruction): void {
    for (let use = instruction.firstUse; use !== null; use = use.next) this.revisit(use.user);
  }

  replace(instruction: Instruction, value: Value): void {
    if (value === instruction) return;
    if (value.isInstruction() && value.name === "" && !this.worklist.knows(value)) value.name = instruction.name;
    this.addIfNew(value);
    this.revisitUsers(instruction);
    instruction.replaceAllUsesWith(value);
    this.erase(instruction);
  }

  setOperand(instruction: Instruction, index: number, value: Value): void {
    const old = instruction.operand(index);
    instruction.setOperand(index, value);
    this.revisit(instruction);
    if (this.release(old)) this.erase(old);
  }

  erase(instruction: Instruction): void {
    const dead = [instruction];
    for (let next = dead.pop(); next !== undefined; next = dead.pop()) {
      if (!next.isAttached) continue;
      next.erase();
      for (let i = 0; i < next.operandCount; i++) {
        const operand = next.operand(i);
        if (this.release(operand)) dead.push(operand);
      }
    }
  }

  /** Notes that a value has lost a use, and returns whether it is now dead. */
  private release(value: Value): value is Instruction {
    if (!value.isInstruction() || !value.isAttached) return false;
    if (value.hasOneUse) this.revisit(value.firstUse!.user);
    return isDead(value);
  }
}

/** Applies rules, and any code beside them, to the reachable instructions of a function until none applies. */
export function rewriteFunction(fn: IrFunction, rewrites: FunctionRewrites): RewriteSummary {
  return new FunctionRewriter(fn, rewrites).run();
}
