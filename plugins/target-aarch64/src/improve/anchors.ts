// An access whose offset fits no instruction, or that is to a variable, first builds an address in the scratch register.
// Where several lie close, in memory and in their block, one such address is kept for all: their anchor.
import {
  Address,
  isVirtual,
  type MachineBlock,
  type MachineFunction,
  MachineInstruction,
  OpcodeTrait,
  type Reference,
  type Register,
} from "@ordo/codegen";
import { ADDRESS } from "../instructions/sequences.ts";
import { TransferOpcode } from "../instructions/transfers.ts";
import { GENERAL } from "../registers.ts";

/** An anchor takes a register, so it is given up after this many instructions without a use. */
const PATIENCE = 12;
/** One `add` reaches any multiple of this, up to 16 MB. */
const STEP = 4096;

interface Anchor {
  readonly origin: Register | Reference;
  readonly offset: number;
  readonly first: MachineInstruction;
  /** It is made when a second access comes. */
  register: Register | undefined;
  lastUse: number;
}

function rebase(access: MachineInstruction, { register, offset }: Anchor): void {
  access.address = new Address(register, access.address!.displacement - offset);
}

/** Works on a block before allocation. */
export function shareAnchors(fn: MachineFunction, block: MachineBlock): void {
  let anchors: Anchor[] = [];
  for (let at = block.first, position = 0; at !== null; at = at.next, position++) {
    const { opcode, address } = at;
    if (anchors.length > 0 && at.has(OpcodeTrait.Call)) anchors = [];
    if (!(opcode instanceof TransferOpcode) || address!.isInvariant) continue;
    const { symbol, base, displacement } = address!;
    if (symbol === null && (!isVirtual(base) || opcode.fits(displacement))) continue;
    const origin = symbol ?? base;
    anchors = anchors.filter(({ lastUse }) => position - lastUse <= PATIENCE);
    const anchor = anchors.find((each) => each.origin === origin && opcode.fits(displacement - each.offset));
    if (anchor === undefined) {
      const offset = Math.floor(displacement / STEP) * STEP;
      if (opcode.fits(displacement - offset))
        anchors.push({ origin, offset, first: at, register: undefined, lastUse: position });
      continue;
    }
    if (anchor.register === undefined) {
      const { first, offset } = anchor;
      anchor.register = fn.newRegister(GENERAL, 8);
      const made = new MachineInstruction(
        ADDRESS,
        [anchor.register],
        first.address!.clone(offset - first.address!.displacement),
      );
      made.location = first.location;
      block.insert(made, first);
      rebase(first, anchor);
    }
    rebase(at, anchor);
    anchor.lastUse = position;
  }
}
