// What a function's body can do, as its callers see it. A call of the function by itself is assumed to add nothing,
// which induction on the depth of the recursion justifies for everything but termination.
import { underlyingObject } from "@ordo/analysis";
import {
  type Block,
  BlockSet,
  type Call,
  type Instruction,
  type IrFunction,
  MemoryEffect,
  reversePostorder,
  type Value,
} from "@ordo/core";

/** A summary of one body. */
export interface Behaviour {
  /** `MemoryEffect` bits. */
  effects: number;
  mayThrow: boolean;
  mayReturn: boolean;
  mayRunForEver: boolean;
}

const OTHER_TO_ARGUMENTS = 4;

/** Where an access through `pointer` falls, given its read and write bits as for arguments. */
function effectThrough(pointer: Value, access: number): number {
  const object = underlyingObject(pointer);
  if (object.kind === "alloca" || (object.kind === "variable" && object.isReadOnly)) return MemoryEffect.None;
  if (object.kind === "argument") return access;
  return (access << OTHER_TO_ARGUMENTS) | (object.kind === "variable" ? 0 : access);
}

function effectThroughArguments(call: Call, access: number): number {
  let effects = 0;
  for (let i = 0; i < call.argumentCount; i++) {
    if (call.operand(i).type.scalar.kind !== "pointer") continue;
    const attributes = call.argumentAttributes(i);
    const allowed = attributes.has("byval")
      ? MemoryEffect.ReadArguments
      : attributes.has("readonly")
        ? access & MemoryEffect.ReadArguments
        : access;
    effects |= effectThrough(call.operand(i), allowed);
  }
  return effects;
}

function effectOfCall(call: Call): number {
  const name = call.intrinsic;
  if (name === "assume" || name === "experimental.noalias.scope.decl") return MemoryEffect.None;
  const volatility = name.startsWith("mem") ? call.operand(3) : undefined;
  if (call.bundles.length > 0 || (volatility?.kind === "int" && volatility.small !== 0)) return MemoryEffect.Any;
  const effects = call.memoryEffects;
  // Other memory includes whatever has escaped, which this function's arguments may have.
  const escaped = (effects & MemoryEffect.Other) >> OTHER_TO_ARGUMENTS;
  return (effects & ~MemoryEffect.Arguments) | escaped | effectThroughArguments(call, effects & MemoryEffect.Arguments);
}

function effectOf(instruction: Instruction): number {
  if (instruction.isCall()) return effectOfCall(instruction);
  if (instruction.kind === "load" && instruction.isSimple)
    return effectThrough(instruction.pointer, MemoryEffect.ReadArguments);
  if (instruction.kind === "store" && instruction.isSimple)
    return effectThrough(instruction.pointer, MemoryEffect.WriteArguments);
  return instruction.mayReadMemory || instruction.mayWriteMemory ? MemoryEffect.Any : MemoryEffect.None;
}

/** Summarizes the reachable part of a body. */
export function behaviourOf(fn: IrFunction): Behaviour {
  const found: Behaviour = { effects: MemoryEffect.None, mayThrow: false, mayReturn: false, mayRunForEver: false };
  const recursiveCalls: Call[] = [];
  const cannotThrow = fn.hasAttribute("nounwind");
  const passed = new BlockSet(fn);
  const order = fn.analysis(reversePostorder);
  for (let b = 0; b < order.length; b++) {
    const block = order[b];
    const { successors } = block;
    passed.add(block);
    for (let i = 0; i < successors.length; i++) found.mayRunForEver ||= passed.has(successors[i]);
    found.mayReturn ||= block.terminator.kind === "ret";
    if (found.effects === MemoryEffect.Any && found.mayRunForEver && (found.mayThrow || cannotThrow)) continue;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (instruction.isPure) continue;
      if (instruction.isCall() && instruction.calledFunction === fn) {
        recursiveCalls.push(instruction);
        continue;
      }
      if (found.effects !== MemoryEffect.Any) found.effects |= effectOf(instruction);
      // What an invoke throws passes its landing pad by, unless that is a cleanup or catches it; so it counts too.
      found.mayThrow ||=
        instruction.mayThrow && (instruction.kind !== "invoke" || !catchesAll(instruction.unwindTarget.firstNonPhi));
      found.mayRunForEver ||= !instruction.willReturn;
    }
  }
  for (const call of recursiveCalls)
    found.effects |= effectThroughArguments(call, found.effects & MemoryEffect.Arguments);
  found.mayRunForEver ||= recursiveCalls.length > 0;
  return found;
}

/** The operand of each `ret` in a function that has a result. */
export function returnedValues(fn: IrFunction): Value[] {
  const values: Value[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next)
    if (block.terminator.kind === "ret") values.push(block.terminator.operand(0));
  return values;
}

function catchesAll(pad: Instruction): boolean {
  return pad.operands.some(
    (clause) => clause.kind === "null" || (clause.type.kind === "array" && clause.type.length === 0),
  );
}
