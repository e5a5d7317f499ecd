// Makes one instruction of several, on laid-out code: a pair of two neighbouring accesses, and a pre- or post-indexed
// access of one and the step of its base. The later instruction is moved up to the earlier, if those between allow.
//
// Both then stay in the block, so that debugging information still knows what each does. The first has the fused
// instruction as its payload, and the others are written as nothing.
import { Address, type MachineBlock, MachineInstruction, NO_REGISTER, OpcodeTrait, type Register } from "@ordo/codegen";
import { Marking } from "../encode/writer.ts";
import { RealOpcode } from "../instructions/opcodes.ts";
import { Indexing, isShortOffset, PairOpcode, TransferOpcode } from "../instructions/transfers.ts";

const { SideEffects, Call, Terminator, Loads, Stores, WritesFlags } = OpcodeTrait;
/** How many instructions are searched for a partner. */
const WINDOW = 12;

const writes = ({ registers, constraints }: MachineInstruction, register: Register): boolean =>
  registers.some((each, i) => each === register && constraints[i].isDef);
/** Whether it reads or writes a register. */
export const touches = ({ registers, address }: MachineInstruction, register: Register): boolean =>
  registers.includes(register) || address?.base === register || address?.index === register;

/** The first later instruction that passes `isWanted`, unless one before it passes `isObstacle`. */
function search(
  start: MachineInstruction,
  isWanted: (later: MachineInstruction) => boolean,
  isObstacle: (later: MachineInstruction) => boolean,
): MachineInstruction | undefined {
  for (let at = start.next, left = WINDOW; at !== null && left > 0; at = at.next, left--) {
    if (at.has(SideEffects | Call | Terminator)) return undefined;
    if (at.relocation === 0 && isWanted(at)) return at;
    if (isObstacle(at)) return undefined;
  }
  return undefined;
}

/** Whether it accesses memory at a register plus a number, and may be moved. */
const isPlainAccess = ({ opcode, address }: MachineInstruction): boolean =>
  opcode instanceof TransferOpcode &&
  opcode.pinned !== opcode &&
  address!.base !== NO_REGISTER &&
  address!.index === NO_REGISTER;

/** The base of `access` must be the same at both. */
function mayOverlap(access: MachineInstruction, other: MachineInstruction): boolean {
  if (!isPlainAccess(other) || other.address!.base !== access.address!.base) return !other.address?.isInvariant;
  const distance = other.address!.displacement - access.address!.displacement;
  return distance < (access.opcode as TransferOpcode).bytes && -distance < (other.opcode as TransferOpcode).bytes;
}

function canMoveUp(access: MachineInstruction, first: MachineInstruction): boolean {
  const [register] = access.registers;
  const isLoad = access.has(Loads);
  for (let at = first.next!; at !== access; at = at.next!) {
    if (isLoad ? touches(at, register) : writes(at, register)) return false;
    if (at.has(isLoad ? Stores : Loads | Stores) && mayOverlap(access, at)) return false;
  }
  return !isLoad || register !== first.registers[0];
}

/** The constant that an instruction adds to a whole register, or NaN. */
export function amountAddedBy({ opcode, immediate }: MachineInstruction): number {
  if (!(opcode instanceof RealOpcode) || opcode.size !== 64) return Number.NaN;
  return opcode.row === "add#" ? Number(immediate) : opcode.row === "sub#" ? -Number(immediate) : Number.NaN;
}

/** What `instruction` adds to `base` in place, or NaN. */
function stepOf(instruction: MachineInstruction, base: Register): number {
  const { registers } = instruction;
  return registers[0] === base && registers[1] === base ? amountAddedBy(instruction) : Number.NaN;
}

const canStep = ({ opcode, registers, address }: MachineInstruction, step: number): boolean =>
  !registers.includes(address!.base) && (opcode instanceof PairOpcode ? opcode.fits(step) : isShortOffset(step));

function indexed({ opcode, registers, address }: MachineInstruction, step: number, mode: number): MachineInstruction {
  return Object.assign(new MachineInstruction(opcode, registers, new Address(address!.base, step)), {
    condition: mode,
  });
}

/** Moves `later` to directly after `last`, and makes `first` stand for all three as `fused`. */
function fuse(
  block: MachineBlock,
  first: MachineInstruction,
  last: MachineInstruction,
  later: MachineInstruction,
  fused: MachineInstruction,
): void {
  block.remove(later);
  block.insert(later, last.next);
  later.relocation = Marking.Absorbed;
  first.relocation = Marking.Fused;
  first.payload = fused;
}

/** The access that can make a pair with `first`, once it is moved up. */
function partnerOf(first: MachineInstruction): MachineInstruction | undefined {
  const { pair, bytes } = first.opcode as TransferOpcode;
  const { base, displacement } = first.address!;
  if (pair === undefined || writes(first, base)) return undefined;
  const isNeighbour = ({ address }: MachineInstruction): boolean =>
    address!.base === base &&
    Math.abs(address!.displacement - displacement) === bytes &&
    pair.fits(Math.min(displacement, address!.displacement));
  const isPartner = (at: MachineInstruction): boolean =>
    at.opcode === first.opcode && isPlainAccess(at) && isNeighbour(at) && canMoveUp(at, first);
  return search(first, isPartner, (at) => writes(at, base));
}

/** Before allocation, brings together the loads that can make a pair, so that they get a register each. */
export function gatherLoads(block: MachineBlock): void {
  for (let at = block.first; at !== null; at = at.next) {
    const partner = at.has(Loads) && isPlainAccess(at) ? partnerOf(at) : undefined;
    if (partner === undefined) continue;
    block.remove(partner);
    block.insert(partner, at.next);
    at = partner;
  }
}

function formPair(block: MachineBlock, first: MachineInstruction): void {
  const second = partnerOf(first);
  if (second === undefined) return;
  const [low, high] = first.address!.displacement < second.address!.displacement ? [first, second] : [second, first];
  const fused = new MachineInstruction(
    (first.opcode as TransferOpcode).pair!,
    [low.registers[0], high.registers[0]],
    low.address,
  );
  fused.condition = Indexing.Offset;
  fuse(block, first, first, second, fused);
}

/** For an access, or a pair, whose base steps on afterwards. */
function takeLaterStep(block: MachineBlock, first: MachineInstruction): void {
  const isPair = first.relocation === Marking.Fused;
  const [access, last] = isPair ? [first.payload as MachineInstruction, first.next!] : [first, first];
  const { base, displacement } = access.address!;
  const update = search(
    last,
    (at) => canStep(access, stepOf(at, base)),
    (at) => touches(at, base),
  );
  const step = update && stepOf(update, base);
  if (step !== undefined && (displacement === 0 || displacement === step))
    fuse(block, first, last, update!, indexed(access, step, displacement === 0 ? Indexing.After : Indexing.Before));
}

/** For a step that an access to the new address follows. */
function takeLaterAccess(block: MachineBlock, update: MachineInstruction, step: number): void {
  const [base] = update.registers;
  const isAtBase = (at: MachineInstruction): boolean =>
    isPlainAccess(at) &&
    at.address!.base === base &&
    at.address!.displacement === 0 &&
    canStep(at, step) &&
    canMoveUp(at, update);
  const access = search(update, isAtBase, (at) => writes(at, base));
  if (access !== undefined) fuse(block, update, update, access, indexed(access, step, Indexing.Before));
}

/** Each reader of a comparison makes it anew, though the flags often hold it still. */
function dropRepeats(block: MachineBlock, test: MachineInstruction): void {
  const { registers } = test;
  const isRepeat = (at: MachineInstruction): boolean =>
    at.hasSameOperation(test) && at.registers.every((each, i) => each === registers[i]);
  const isObstacle = (at: MachineInstruction): boolean =>
    at.has(WritesFlags) || registers.some((each) => writes(at, each));
  for (let repeat = search(test, isRepeat, isObstacle); repeat; repeat = search(test, isRepeat, isObstacle))
    block.remove(repeat);
}

/** Fuses what it can in one block. */
export function fuseInstructions(block: MachineBlock): void {
  for (let at = block.first; at !== null; at = at.next) {
    if (at.relocation !== 0) continue;
    if (isPlainAccess(at)) {
      formPair(block, at);
      takeLaterStep(block, at);
    } else if (at.opcode.traits === WritesFlags && !at.constraints[0].isDef) dropRepeats(block, at);
    else {
      const step = stepOf(at, at.registers[0]);
      if (!Number.isNaN(step)) takeLaterAccess(block, at, step);
    }
  }
}
