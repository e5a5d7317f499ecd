// Rewrites a function so that each of its blocks can become one DAG and one machine block. Whatever needs control
// flow of its own is expanded here, on the IR, where phis and branches are easy to make.
import {
  type Block,
  Builder,
  type CallInstruction,
  type Instruction,
  type IrFunction,
  types,
  unsupported,
} from "@ordo/core";
import { invokeToCall, removeUnreachableBlocks, splitBlock } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";
import { expandAssemblyBranch } from "./assembly-branches.ts";
import { expandAtomic } from "./atomics.ts";
import { splitCondition } from "./branches.ts";
import { branchForSelects } from "./choices.ts";
import { splitEdges } from "./edges.ts";
import { hasLargeAggregates, holdLargeAggregatesInMemory } from "./large-aggregates.ts";
import { inlineLibraryCall, isInlinedLibraryCall } from "./library-calls.ts";
import { cutLongBlocks } from "./long-blocks.ts";
import { expandMaskedAccess, isMaskedAccess, keepMaskedAccess } from "./masked-accesses.ts";
import { sinkToUses } from "./sinking.ts";
import { expandStrictFloat, isStrictFloat } from "./strict-floats.ts";
import { lowerSwitch } from "./switches.ts";
import { duplicateReturn, mayUnwindAfterJump, secureUnwinding } from "./tail-calls.ts";
import { expandWideDivision } from "./wide-division.ts";

/** Prepares the body. Afterwards a `switch` is a jump table, there is no `resume` or `callbr`, and only a `br` feeds a phi. */
export function prepareFunction(fn: IrFunction, table: LegalityTable, optimizes: boolean): void {
  if (hasLargeAggregates(fn)) holdLargeAggregatesInMemory(fn);
  gatherStaticAllocas(fn.entry);
  const special: Instruction[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next)
    collectSpecial(block, table, optimizes, special);
  // Going backwards, splitting a block never moves the same instruction twice.
  for (let i = special.length - 1; i >= 0; i--) expand(special[i], table);
  if (optimizes) branchForSelects(fn, table.description);
  if (fn.entry !== fn.lastBlock) prepareControlFlow(fn, table, optimizes);
  cutLongBlocks(fn);
}

function prepareControlFlow(fn: IrFunction, table: LegalityTable, optimizes: boolean): void {
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    if (block.terminator.kind === "br") duplicateReturn(block, optimizes);
    else while (optimizes && splitCondition(block));
  }
  // Unreachable blocks are rare, and looking for them last shares the search with the order of the blocks.
  splitEdges(fn);
  if (removeUnreachableBlocks(fn) > 0) splitEdges(fn);
  if (optimizes) sinkToUses(fn, table);
}

/** An alloca stays static only in the entry block, which may be split. */
function gatherStaticAllocas(entry: Block): void {
  let other = entry.first!;
  while (other.kind === "alloca" && other.isStatic) other = other.next!;
  for (let instruction = other.next; instruction !== null; ) {
    const { next } = instruction;
    if (instruction.kind === "alloca" && instruction.isStatic) instruction.moveBefore(other);
    instruction = next;
  }
}

/** Whether a call that may not return stands before `instruction` in its block, and after `limit`. */
function followsCall(instruction: Instruction, limit: Instruction | null): boolean {
  for (let before = instruction.previous; before !== null && before !== limit; before = before.previous) {
    if (before.kind === "call" && (before.mayThrow || !before.willReturn)) return true;
  }
  return false;
}

const DIVISIONS = new Set(["udiv", "sdiv", "urem", "srem"]);
const ALWAYS_SPECIAL = new Set(["atomicrmw", "cmpxchg", "switch", "callbr", "resume"]);

function isSpecialCall(call: CallInstruction, optimizes: boolean): boolean {
  return call.intrinsic === "" ? optimizes && isInlinedLibraryCall(call) : isMaskedAccess(call) || isStrictFloat(call);
}

function collectSpecial(block: Block, table: LegalityTable, optimizes: boolean, special: Instruction[]): void {
  let lastDivision: Instruction | null = null;
  for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
    const { kind } = instruction;
    if (instruction.isPure) {
      if (!instruction.isBinary() || instruction.rhs.kind === "int" || !DIVISIONS.has(kind)) continue;
      if (followsCall(instruction, lastDivision) || instruction.type.scalar.bits > 2 * table.word.bits)
        special.push(instruction);
      lastDivision = instruction;
    } else if (kind === "load" || kind === "store") {
      if (!instruction.isSimple && instruction.ordering !== "none") special.push(instruction);
    } else if (instruction.isCall() && mayUnwindAfterJump(instruction)) special.push(instruction);
    else if (kind === "call") {
      if (isSpecialCall(instruction, optimizes)) special.push(instruction);
    } else if (kind === "invoke") {
      if (instruction.intrinsic !== "" || instruction.callee.kind === "asm") special.push(instruction);
    } else if (ALWAYS_SPECIAL.has(kind)) special.push(instruction);
  }
}

function expand(instruction: Instruction, table: LegalityTable): void {
  if (instruction.isCall() && mayUnwindAfterJump(instruction)) {
    secureUnwinding(instruction);
    return;
  }
  switch (instruction.kind) {
    case "switch":
      lowerSwitch(instruction, table);
      break;
    case "callbr":
      lowerSwitch(expandAssemblyBranch(instruction, table.description), table);
      break;
    case "resume": {
      const builder = new Builder(instruction);
      const type = types.function(types.void, [types.ptr]);
      const { value } = instruction;
      const exception = value.type.kind === "struct" ? builder.extractValue(value, [0]) : value;
      const { module } = builder;
      builder.call(module.runtimeFunction("_Unwind_Resume", type), [exception], {
        type,
      });
      builder.unreachable();
      instruction.erase();
      break;
    }
    case "invoke":
      if (instruction.callee.kind === "asm" && instruction.callee.assembly.canUnwind) {
        throw unsupported("inline assembly that unwinds", instruction.function);
      }
      invokeToCall(instruction);
      break;
    case "call":
      if (keepMaskedAccess(instruction, table)) break;
      if (isMaskedAccess(instruction)) expandMaskedAccess(instruction);
      else if (isStrictFloat(instruction)) expandStrictFloat(instruction);
      else inlineLibraryCall(instruction, table);
      break;
    case "load":
    case "store":
    case "atomicrmw":
    case "cmpxchg":
      expandAtomic(instruction, table.description);
      break;
    default:
      // A division is pure in the DAG, but it may trap, so it must not move above a call that may not return.
      splitBlock(instruction);
      if (instruction.isBinary() && instruction.type.scalar.bits > 2 * table.word.bits) expandWideDivision(instruction);
  }
}
