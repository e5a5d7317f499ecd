// Makes the function that goes on from a suspension: a copy of the coroutine whose entry switches on the state.
//
// The copy is not valid yet. It still uses values that only the ramp, or an earlier run of itself, has computed.
import {
  type Block,
  Builder,
  type CallInstruction,
  type Constant,
  constants,
  type Instruction,
  type IrFunction,
  type TailKind,
  types,
  type Value,
} from "@ordo/core";
import {
  addPhi,
  type CloneMap,
  chosenSuccessor,
  cloneBlockList,
  cloneBody,
  copyPhiEntries,
  splitBlock,
} from "@ordo/transform";
import type { Frame } from "./frame.ts";
import { addEntry } from "./handles.ts";
import { settleSide } from "./ramp.ts";
import { moveScopes } from "./scopes.ts";
import type { Shape } from "./shape.ts";

/** The copy, with the value of the ramp that each of its own stands for. */
export interface Continuation {
  readonly function: IrFunction;
  readonly originals: Map<Value, Value>;
}

/** What describes a call of the ramp, and not the code in it. */
const OF_THE_RAMP = [
  "presplitcoroutine",
  "allockind",
  "allocsize",
  "alwaysinline",
  "memory",
  "norecurse",
  "noreturn",
  "willreturn",
];

/** The blocks at which a suspension goes on: to resume, where it gives 0, and to destroy, where it gives 1. */
function addWaysIn(suspension: CallInstruction, originals: Map<Value, Value>): Block[] {
  const { block, next } = suspension;
  const isSwitchedOn = next!.kind === "switch" && next.condition === suspension && suspension.hasOneUse;
  const result = isSwitchedOn ? undefined : addPhi(splitBlock(next!), types.i8);
  if (result !== undefined) {
    suspension.replaceAllUsesWith(result);
    result.addIncoming(suspension, block);
    originals.set(result, originals.get(suspension)!);
  }
  return [0, 1].map((number) => {
    const value = constants.int(types.i8, number);
    const way = block.function.addBlock(number === 0 ? "resume" : "destroy", block.next);
    const target = result?.block ?? chosenSuccessor(block.terminator, value)!;
    if (result === undefined) copyPhiEntries(target, block, way);
    else result.addIncoming(value, way);
    new Builder(way).br(target).location = suspension.location;
    return way;
  });
}

/** Returns in place of an instruction. What followed stays, out of reach, since its values may be used after a resumption. */
function returnBefore(instruction: Instruction): void {
  const { block, location } = instruction;
  splitBlock(instruction);
  block.terminator.erase();
  new Builder(block).ret().location = location;
}

function copyCoroutine(ramp: IrFunction, fn: IrFunction): CloneMap {
  const map = cloneBlockList(ramp, fn);
  const subprogram = ramp.getMetadata("dbg");
  const node = subprogram && moveScopes(subprogram, fn.name);
  fn.setMetadata("dbg", node?.(subprogram!));
  const constant = (original: Constant): Constant =>
    original.kind === "blockaddress" && original.block.function === ramp
      ? constants.blockAddress(map.block(original.block))
      : original;
  cloneBody(ramp, map, { node, constant });
  fn.attributes = fn.attributes.withFunction(ramp.attributes.function.without(...OF_THE_RAMP));
  Object.assign(fn, {
    personality: ramp.personality,
    garbageCollector: ramp.garbageCollector,
    section: ramp.comdat ? undefined : ramp.section,
  });
  return map;
}

/** The continuation of a coroutine whose slots and states are in its frame. */
export function buildContinuation(shape: Shape, frame: Frame, transferKind: TailKind): Continuation {
  const ramp = shape.function;
  const fn = addEntry(ramp.module, `${ramp.name}.resume`);
  const builder = new Builder(fn.addBlock("dispatch"));
  const map = copyCoroutine(ramp, fn);
  const copyOf = <T extends Instruction>(original: T): T => map.value(original) as T;
  const originals = new Map<Value, Value>([...ramp.instructions].map((original) => [copyOf(original), original]));
  for (const slot of map.block(ramp.entry))
    if (slot.kind === "alloca" && slot.count.kind === "int") builder.insert(slot);
  copyOf(shape.begin).replaceWith(fn.arguments[0]);

  const ways = shape.suspensions.flatMap((suspension) => addWaysIn(copyOf(suspension), originals));
  const nowhere = fn.addBlock("invalid");
  new Builder(nowhere).unreachable();
  const state = builder.load(types.i32, builder.offset(fn.arguments[0], frame.stateOffset));
  builder.switch(state, nowhere, [...ways.entries()]);

  for (const { terminator } of [...fn.blocks]) {
    if (terminator.kind !== "ret") continue;
    const { block, location } = terminator;
    terminator.erase();
    new Builder(block).ret().location = location;
  }
  for (const end of shape.ends) returnBefore(copyOf(end));
  for (const transfer of shape.transfers.map(copyOf)) {
    returnBefore(transfer.next!);
    transfer.tail = transferKind;
  }
  settleSide(fn, false);
  return { function: fn, originals };
}
