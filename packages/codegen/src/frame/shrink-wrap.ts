// Shrink-wrapping: a path that needs no frame, such as an early return, runs without building one.
//
// A block has the frame if it needs it or can be reached from one that does, so that epilogues stand only at exits.
// So has one that leads only to those. A short exit that both kinds of path share is copied. Each way into the framed
// blocks gets a prologue.
import type { Arrival } from "../allocate/arrival.ts";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { MachineModel } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { classOfRegister, indexOfRegister, type Register } from "../machine/register.ts";
import { replaceableRegisters, StandIns } from "./stand-ins.ts";

const LONGEST_COPIED_EXIT = 8;
const MOST_COPIED_EXITS = 16;
const MOST_PROLOGUES = 2;
/** The share of runs that must go without the frame, for each prologue. */
const LEAST_SAVING = 0.1;

/** How some paths can do without the frame. */
interface Wrapping {
  readonly frameless: ReadonlySet<MachineBlock>;
  /** The edges that leave those blocks, by target. */
  readonly entrances: ReadonlyMap<MachineBlock, Edge[]>;
  /** The targets that are copied. */
  readonly exits: ReadonlySet<MachineBlock>;
  readonly standIns: StandIns;
}

/** Sets each block's `frameState`, once the frame is laid out but before its objects are resolved. */
export function shrinkWrap(fn: MachineFunction, model: MachineModel, arrival: Arrival): void {
  const { frame, blocks } = fn;
  blocks[0].frameState = "builds";
  if (fn.options.level === 0 || blocks.length === 1 || frame.size === model.abi.frame.returnAddressSize) return;
  if (fn.callsReturnsTwice) return;
  const replaceable = replaceableRegisters(fn, model, arrival);
  const wrapping =
    (replaceable.length > 0 ? plan(fn, model, arrival, replaceable) : undefined) ?? plan(fn, model, arrival, []);
  if (wrapping === undefined) return;

  const { frameless, entrances, exits, standIns } = wrapping;
  for (const block of frameless) block.frameState = "absent";
  for (const [target, edges] of entrances) {
    if (exits.has(target)) copyExit(fn, target, edges);
    else enterFrame(fn, target, edges, standIns.handOver(edges), model);
  }
  standIns.substitute(blocks.filter(({ frameState }) => frameState === "absent"));
}

/** The wrapping in which the `replaceable` registers get stand-ins, if there is one that pays. */
function plan(
  fn: MachineFunction,
  model: MachineModel,
  arrival: Arrival,
  replaceable: readonly Register[],
): Wrapping | undefined {
  const needsFrame = frameTest(fn, model, replaceable);
  if (needsFrame(fn.blocks[0])) return undefined;
  const isCopyable = (block: MachineBlock): boolean => isShortExit(block) && !needsFrame(block);
  const frameless = leadingOut(findFrameless(fn, needsFrame), isCopyable);
  if (!frameless.has(fn.blocks[0])) return undefined;

  const entrances = new Map<MachineBlock, Edge[]>();
  let saving = 0;
  for (const block of frameless) {
    if (block.last!.has(OpcodeTrait.Exit)) saving += block.frequency;
    for (const edge of block.successors) {
      if (frameless.has(edge.target)) continue;
      if (edge.kind !== "branch") return undefined;
      if (!entrances.has(edge.target)) entrances.set(edge.target, []);
      entrances.get(edge.target)!.push(edge);
    }
  }
  const exits = new Set([...entrances.keys()].filter(isCopyable));
  for (const exit of exits) for (const edge of entrances.get(exit)!) saving += edge.frequency;
  const prologues = entrances.size - exits.size;
  if (prologues > MOST_PROLOGUES || exits.size > MOST_COPIED_EXITS || saving < LEAST_SAVING * prologues)
    return undefined;
  const standIns = new StandIns(fn, model);
  return standIns.choose(replaceable, [...frameless, ...exits], arrival)
    ? { frameless, entrances, exits, standIns }
    : undefined;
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

/** Those of `blocks` from which the function can be left by way of no others, but for an exit that can be copied. */
function leadingOut(blocks: Set<MachineBlock>, isCopyable: (exit: MachineBlock) => boolean): Set<MachineBlock> {
  const leading = new Set<MachineBlock>();
  for (const block of blocks) {
    if (block.successors.length === 0 || block.successors.some(({ target }) => isCopyable(target))) leading.add(block);
  }
  for (const block of leading) for (const { source } of block.predecessors) leading.add(source);
  return leading;
}

function frameTest(
  fn: MachineFunction,
  model: MachineModel,
  replaceable: readonly Register[],
): (block: MachineBlock) => boolean {
  const { returnAddressSize } = model.abi.frame;
  const masks = model.registers.classes.map(() => 0);
  for (const register of [model.abi.frame.stackPointer, ...fn.frame.savedRegisters.map((saved) => saved.register)]) {
    masks[classOfRegister(register)] |= 1 << indexOfRegister(register);
  }
  let replaces = false;
  const belongsToFrame = (register: Register): boolean =>
    register >= 0 &&
    ((masks[classOfRegister(register)] >>> indexOfRegister(register)) & 1) !== 0 &&
    !(replaces && replaceable.includes(register));
  const touchesFrame = ({ opcode, registers, clobbers, address }: MachineInstruction): boolean => {
    if ((opcode.traits & OpcodeTrait.Call) !== 0 || registers.some(belongsToFrame)) return true;
    if (clobbers.some((mask, number) => (mask & masks[number]) !== 0)) return true;
    if (address === null) return false;
    const { frameObject, base, index } = address;
    if (belongsToFrame(base) || belongsToFrame(index)) return true;
    return frameObject !== null && (frameObject.kind !== "incoming" || frameObject.offset < -returnAddressSize);
  };
  return (block) => {
    // A loop that has saved registers leaves too few others free.
    replaces = block.frequency < 2;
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

/** Leads `edges` from `target` to a new block. */
function divert(fn: MachineFunction, target: MachineBlock, edges: readonly Edge[]): MachineBlock {
  const block = fn.addBlock();
  block.frequency = edges.reduce((sum, edge) => sum + edge.frequency, 0);
  block.predecessors = [...edges];
  for (const edge of edges) {
    edge.target = block;
    edge.source.retarget((old) => (old === target ? block : old));
  }
  target.predecessors = target.predecessors.filter((edge) => edge.target === target);
  return block;
}

function copyExit(fn: MachineFunction, exit: MachineBlock, edges: readonly Edge[]): void {
  const copy = divert(fn, exit, edges);
  copy.frameState = "absent";
  for (let at = exit.first; at !== null; at = at.next) copy.insert(at.clone());
  exit.frequency = Math.max(exit.frequency - copy.frequency, 0);
}

/** Builds the frame on the way to `target`, and then makes the `moves`. */
function enterFrame(
  fn: MachineFunction,
  target: MachineBlock,
  edges: readonly Edge[],
  moves: readonly MachineInstruction[],
  model: MachineModel,
): void {
  const block = moves.length === 0 && edges.length === target.predecessors.length ? target : divert(fn, target, edges);
  block.frameState = "builds";
  if (block === target) return;
  for (const instruction of [...moves, model.instructions.jump(target)]) block.insert(instruction);
  block.addEdge(target).frequency = block.frequency;
}
