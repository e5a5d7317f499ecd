// Paths that a correct program never takes, and exception edges that lead to no work.
import { type Block, type Instruction, type IrFunction, isZero, type Terminator, type Value } from "@ordo/core";
import { branchOnlyTo, eraseWithOperands, invokeToCall, isLifetimeMarker, truncateBlock } from "@ordo/transform";
import { valueFrom } from "./blocks.ts";
import type { Simplifier } from "./simplifier.ts";

const MAX_CLEANUP_BLOCKS = 16;

/** Ends each block at its first call that does not return, and at an assumption that is false. */
export function cutAfterLastCalls(fn: IrFunction): void {
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first!; instruction.next !== null; instruction = instruction.next) {
      if (instruction.kind !== "call") continue;
      const name = instruction.intrinsic;
      if (name === "lifetime.start" || name === "lifetime.end") continue;
      if (name === "assume" && isZero(instruction.operand(0))) truncateBlock(instruction);
      else if (
        instruction.next.kind === "unreachable" ||
        instruction.tail === "musttail" ||
        !instruction.hasAttribute("noreturn")
      )
        continue;
      else truncateBlock(instruction.next);
      break;
    }
  }
}

function alwaysContinues(instruction: Instruction): boolean {
  if (instruction.kind === "landingpad" || (instruction.kind === "load" && instruction.isVolatile)) return false;
  return !instruction.mayThrow && instruction.willReturn;
}

function avoid(terminator: Terminator, block: Block): boolean {
  switch (terminator.kind) {
    case "br":
      truncateBlock(terminator);
      return true;
    case "condbr":
      branchOnlyTo(terminator, terminator.trueTarget === block ? terminator.falseTarget : terminator.trueTarget);
      return true;
    case "invoke":
      if (terminator.unwindTarget === block) invokeToCall(terminator);
      return !terminator.isAttached;
    default:
      return false;
  }
}

/** Erases what can only lead to `unreachable`, and then the edges into the block. */
export function avoidUnreachable(block: Block, simplifier: Simplifier): boolean {
  const { terminator } = block;
  let changed = false;
  while (terminator.previous !== null && !terminator.previous.hasUses && alwaysContinues(terminator.previous)) {
    eraseWithOperands(terminator.previous);
    changed = true;
  }
  const { first } = block;
  if (first !== terminator && !(first?.kind === "landingpad" && first.operandCount === 0 && first.next === terminator))
    return changed;
  for (const source of new Set(block.predecessors)) {
    // A switch drops all such cases at once, when its own turn comes.
    if (source.terminator.kind === "switch" && source.terminator.defaultTarget !== block) simplifier.revisit(source);
    if (!avoid(source.terminator, block)) continue;
    simplifier.revisit(source);
    changed = true;
  }
  return changed;
}

/** Whether a landing pad does nothing but pass its exception on. */
function onlyResumes(landing: Block): boolean {
  const pad = landing.firstNonPhi;
  if (pad.operandCount > 0) return false;
  const path = [landing];
  for (let instruction = pad.next!; instruction.kind !== "resume"; ) {
    if (instruction.kind === "br" && path.length < MAX_CLEANUP_BLOCKS) {
      path.push(instruction.target);
      instruction = instruction.target.firstNonPhi;
    } else if (instruction.isPure || isLifetimeMarker(instruction)) instruction = instruction.next!;
    else return false;
  }
  let exception: Value = path[path.length - 1].terminator.operand(0);
  for (let i = path.length - 1; i > 0; i--) exception = valueFrom(exception, path[i], path[i - 1]);
  return exception === pad;
}

/** Turns an invoke into a call if it cannot unwind, or nothing is done when it does. */
export function dropUnwindEdge(block: Block, simplifier: Simplifier): boolean {
  const invoke = block.terminator;
  if (invoke.kind !== "invoke" || (invoke.mayThrow && !onlyResumes(invoke.unwindTarget))) return false;
  simplifier.revisit(invoke.unwindTarget);
  const call = invokeToCall(invoke);
  if (call.hasAttribute("noreturn")) {
    simplifier.revisitAll(block.successors);
    truncateBlock(call.next!);
  }
  return true;
}
