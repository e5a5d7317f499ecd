// Which source location each finished instruction counts as coming from. One that has none continues the one before
// it, except at the start of a block, where the instruction before is only a neighbour in memory.
import type { MetadataNode } from "@ordo/core";
import type { MachineBlock } from "../machine/block.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait } from "../machine/opcode.ts";

const { Call, Stores, Terminator } = OpcodeTrait;

/** The location that a block starts in. A call without one stands for several, and belongs to no line. */
export function openingLocation({ first }: MachineBlock): MetadataNode | undefined {
  let at = first;
  while (at !== null && at.location === undefined && !at.has(Call)) at = at.next;
  return at?.location;
}

/** Where a breakpoint on the function goes: once the frame is built, and the arguments are stored in it. */
export function endOfPrologue({ first }: MachineBlock): MachineInstruction | null {
  let end: MachineInstruction | null = null;
  for (let at = first; at !== null; at = at.next) {
    if (!at.location?.number("line")) {
      if (at.has(Stores)) end = null;
      continue;
    }
    end ??= at;
    if (at.has(Call | Terminator) || (at.has(Stores) && at.address?.resolvedObject?.kind !== "spill")) break;
  }
  return end;
}
