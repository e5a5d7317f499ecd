// Shrink-wrapping: a path that needs no frame, such as an early return, runs without building one.
//
// A block has the frame if it needs it or can be reached from one that does, so that epilogues stand only at exits.
// A short exit that both kinds of path share is copied. Each way into the framed blocks gets a prologue.
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { MachineModel } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { classOfRegister, indexOfRegister, type Register } from "../machine/register.ts";

const LONGEST_COPIED_EXIT = 5;
const MOST_COPIED_EXITS = 16;
const MOST_PROLOGUES = 2;
/** The share of runs that must go without the frame, for each prologue. */
const LEAST_SAVING = 0.1;

/** Sets each block's `frameState`, once the frame is laid out but before its objects are resolved. */
export function shrinkWrap(fn: MachineFunction, model: MachineModel): void {
  const { frame, blocks } = fn;
  blocks[0].frameState = "builds";
  if (fn.options.level === 0 || blocks.length === 1 || frame.size === model.abi.frame.returnAddressSize) return;
  if (fn.callsReturnsTwice) return;
  const needsFrame = frameTest(fn, model);
  if (needsFrame(blocks[0])) return;
  const frameless = findFrameless(fn, needsFrame);

  const entrances = new Map<MachineBlock, Edge[]>();
  let saving = 0;
  for (const block of frameless) {
    if (block.last!.has(OpcodeTrait.Exit)) saving += block.frequency;
    for (const edge of block.successors) {
      if (frameless.has(edge.target)) continue;
      if (edge.kind !== "branch") return;
      if (!entrances.has(edge.target)) entrances.set(edge.target, []);
      entrances.get(edge.target)!.push(edge);
    }
  }
  const exits = new Set([...entrances.keys()].filter((block) => isShortExit(block) && !needsFrame(block)));
  for (const exit of exits) for (const edge of entrances.get(exit)!) saving += edge.frequency;
  const prologues = entrances.size - exits.size;
  if (prologues > MOST_PROLOGUES || exits.size > MOST_COPIED_EXITS) return;
  if (saving < LEAST_SAVING * prologues) return;

  for (const block of frameless) block.frameState = "absent";
  for (const [target, edges] of entrances) {
    if (edges.length === target.predecessors.length) target.frameState = "builds";
    else divert(fn, target, edges, exits.has(target), model);
  }
}

/** The blocks that no block which needs the frame leads to. */
function findFrameless(fn: MachineFunction, needsFrame: (block: MachineBlock) => boolean): Set<MachineBlock> {
  const frameless = new Set<MachineBlock>();
  const framed = new Set<MachineBlock>();
  const pending: MachineBlock[] = [];
  for (const start of fn.blocks) {
    if (!framed.has(start) && needsFrame(start)) pending.push(start);
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (framed.has(block)) continue;
      framed.add(block);
      for (const edge of block.successors) pending.push(edge.target);
    }
  }
  for (const block of fn.blocks) if (!framed.has(block)) frameless.add(block);
  return frameless;
}

function frameTest(fn: MachineFunction, model: MachineModel): (block: MachineBlock) => boolean {
  const { returnAddressSize } = model.abi.frame;
  const masks = model.registers.classes.map(() => 0);
  for (const register of [model.abi.frame.stackPointer, ...fn.frame.savedRegisters.map((saved) => saved.register)]) {
    masks[classOfRegister(register)] |= 1 << indexOfRegister(register);
  }
  const belongsToFrame = (register: Register): boolean =>
    register >= 0 && ((masks[classOfRegister(register)] >>> indexOfRegister(register)) & 1) !== 0;
  const touchesFrame = ({ opcode, registers, clobbers, address }: MachineInstruction): boolean => {
    if ((opcode.traits & OpcodeTrait.Call) !== 0 || registers.some(belongsToFrame)) return true;
    if (clobbers.some((mask, number) => (mask & masks[number]) !== 0)) return true;
    if (address === null) return false;
    const { frameObject, base, index } = address;
    if (belongsToFrame(base) || belongsToFrame(index)) return true;
    return frameObject !== null && (frameObject.kind !== "incoming" || frameObject.offset < -returnAddressSize);
  };
  return (block) => {
    // A payload may be inline assembly, or name the frame in a way that only the target knows.
    for (let at = block.first; at !== null; at = at.next) if (at.payload !== null || touchesFrame(at)) return true;
    return false;
  };
}

function isShortExit(block: MachineBlock): boolean {
  let length = 0;
  for (let at = block.first; at !== null && length <= LONGEST_COPIED_EXIT; at = at.next) length++;
  return length <= LONGEST_COPIED_EXIT && block.successors.length === 0;
}

/** Leads `edges` to a new block: a copy of `target` that has no frame, or else a prologue on the way to it. */
function divert(
  fn: MachineFunction,
  target: MachineBlock,
  edges: readonly Edge[],
  copies: boolean,
  model: MachineModel,
): void {
  const block = fn.addBlock();
  block.frameState = copies ? "absent" : "builds";
  block.frequency = edges.reduce((sum, edge) => sum + edge.frequency, 0);
  block.predecessors = [...edges];
  for (const edge of edges) {
    edge.target = block;
    edge.source.retarget((old) => (old === target ? block : old));
  }
  target.predecessors = target.predecessors.filter((edge) => edge.target === target);
  if (copies) {
    for (let at = target.first; at !== null; at = at.next) block.insert(at.clone());
    target.frequency = Math.max(target.frequency - block.frequency, 0);
  } else {
    block.insert(model.instructions.jump(target));
    block.addEdge(target).frequency = block.frequency;
  }
}
