// The byte ranges of a stack slot that instructions touch. A slot can be split only if every use of its address comes
// down to accesses at constant offsets.
import {
  type AllocaInstruction,
  type CallInstruction,
  constants,
  type DataLayout,
  decomposeGep,
  type GepInstruction,
  type Instruction,
  type IntConstant,
  isZero,
  type LoadInstruction,
  type PhiInstruction,
  type SelectInstruction,
  type StoreInstruction,
  type Use,
} from "@ordo/core";
import { isLifetimeMarker } from "@ordo/transform";
import { chosenOffsets } from "./indices.ts";

interface Extent {
  readonly start: number;
  readonly end: number;
}

/** A load or store of the bytes from `start` up to `end`. */
export interface Access extends Extent {
  readonly instruction: LoadInstruction | StoreInstruction;
}

/** A `memset`, `memcpy` or `memmove` of those bytes. */
export interface Transfer extends Extent {
  readonly instruction: CallInstruction;
  readonly direction: "fill" | "in" | "out";
}

/** Everything that uses one slot. */
export class SlotUses {
  readonly accesses: Access[] = [];
  readonly transfers: Transfer[] = [];
  readonly markers: CallInstruction[] = [];
  /** The slot and the addresses computed from it, each before its users. */
  readonly addresses: Instruction[] = [];
  /** Phis and selects that choose between this slot and other memory. */
  readonly choices: (PhiInstruction | SelectInstruction)[] = [];
  /** Steps whose index is one of two constants. */
  readonly chosenSteps: GepInstruction[] = [];
  /** Whether some access is of a whole struct or array. */
  hasAggregateAccess = false;
  /** Whether an address is compared. Unfolding the choices may remove that. */
  isCompared = false;
}

/** Whether a call copies or fills a constant number of bytes, and is not volatile. */
export function isPlainTransfer(call: CallInstruction): boolean {
  const name = call.intrinsic;
  if (name !== "memcpy" && name !== "memmove" && name !== "memset") return false;
  return call.operand(2).kind === "int" && call.operand(3) === constants.false;
}

function addTransfer(uses: SlotUses, call: CallInstruction, use: Use, start: number, size: number): boolean {
  if (!isPlainTransfer(call)) return false;
  const length = call.operand(2) as IntConstant;
  if (!(start >= 0 && length.small >= 0 && start + length.small <= size)) return false;
  const direction = call.intrinsic === "memset" ? "fill" : use.index === 0 ? "in" : "out";
  uses.transfers.push({ start, end: start + length.small, instruction: call, direction });
  return true;
}

/** Whether a slot's own address is stored or passed to a function, as that of most slots that must stay is. */
export function plainlyEscapes(slot: AllocaInstruction): boolean {
  for (let use = slot.firstUse; use !== null; use = use.next) {
    const { user } = use;
    const { kind } = user;
    if (kind === "invoke" || (kind === "call" && user.intrinsic === "") || (kind === "store" && use.index === 0))
      return true;
  }
  return false;
}

/** Whether the bytes of a pointer that has no value as an integer are also touched as anything but that pointer. */
function mixesNonIntegralPointers({ accesses, transfers }: SlotUses, layout: DataLayout): boolean {
  if (!accesses.some(({ instruction }) => layout.isNonIntegral(instruction.accessType))) return false;
  const owners = new Map<number, Access>();
  for (const access of accesses) {
    if (!layout.isNonIntegral(access.instruction.accessType)) continue;
    for (let byte = access.start; byte < access.end; byte++) owners.set(byte, access);
  }
  const cuts = (offset: number): boolean => (owners.get(offset)?.start ?? offset) !== offset;
  const conflicts = ({ start, end, instruction: { accessType } }: Access): boolean => {
    // An access of a struct or array is split into those of its members first.
    if (accessType.kind === "struct" || accessType.kind === "array") return false;
    for (let byte = start; byte < end; byte++) {
      const owner = owners.get(byte);
      if (owner !== undefined && (owner.start !== start || owner.instruction.accessType !== accessType)) return true;
    }
    return false;
  };
  return (
    accesses.some(conflicts) ||
    transfers.some(
      ({ start, end, direction, instruction }) =>
        cuts(start) || cuts(end) || (direction === "fill" && !isZero(instruction.operand(1))),
    )
  );
}

/** The uses of a slot of `size` bytes, or `undefined` if its address escapes or some access is not understood. */
export function findUses(slot: AllocaInstruction, size: number, layout: DataLayout): SlotUses | undefined {
  const uses = new SlotUses();
  const offsets = [0];
  uses.addresses.push(slot);
  for (let i = 0; i < offsets.length; i++) {
    const start = offsets[i];
    for (let use = uses.addresses[i].firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.kind === "load" || (user.kind === "store" && use.index === 1)) {
        const type = user.accessType;
        const end = start + layout.storeSizeOf(type);
        uses.hasAggregateAccess ||= type.kind === "struct" || type.kind === "array";
        if (!user.isSimple || start < 0 || end > size) return undefined;
        uses.accesses.push({ start, end, instruction: user });
      } else if (user.kind === "getelementptr" && user.type.kind === "pointer") {
        const { offset, terms } = decomposeGep(user, layout);
        if (terms.length === 0) {
          uses.addresses.push(user);
          offsets.push(start + offset);
        } else if (chosenOffsets(user, layout) !== undefined) uses.chosenSteps.push(user);
        else return undefined;
      } else if (user.kind === "icmp") {
        uses.isCompared = true;
      } else if (user.kind === "phi" || user.kind === "select") {
        uses.choices.push(user);
      } else if (user.kind !== "call") {
        return undefined;
      } else if (isLifetimeMarker(user)) {
        uses.markers.push(user);
      } else if (!addTransfer(uses, user, use, start, size)) {
        return undefined;
      }
    }
  }
  if (mixesNonIntegralPointers(uses, layout)) return undefined;
  // A copy within the slot is listed twice, once for each end.
  const { transfers } = uses;
  return transfers.length < 2 || new Set(transfers.map((transfer) => transfer.instruction)).size === transfers.length
    ? uses
    : undefined;
}
