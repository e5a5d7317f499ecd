// Accesses through a phi or select of pointers, as `std::min` leaves them. Accessing each pointer and choosing among
// the results instead leaves a slot's address in plain accesses only.
import { isDereferenceable } from "@ordo/analysis";
import {
  type Block,
  Builder,
  type DataLayout,
  decomposeGep,
  type Instruction,
  type LoadInstruction,
  type PhiInstruction,
  type SelectInstruction,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { addPhi, prepareToSpeculate, splitBlock, splitEdge } from "@ordo/transform";

/** A load or store at a constant offset from a choice. */
interface ChosenAccess {
  readonly access: LoadInstruction | StoreInstruction;
  readonly offset: number;
}

const MAX_SCAN = 32;

function accessesThrough(choice: Instruction, layout: DataLayout): ChosenAccess[] | undefined {
  const found: ChosenAccess[] = [];
  const pending = [{ pointer: choice, offset: 0 }];
  for (const { pointer, offset } of pending) {
    for (const { user, index } of pointer.uses) {
      const parts =
        user.kind === "getelementptr" && user.type.kind === "pointer" ? decomposeGep(user, layout) : undefined;
      if (parts?.terms.length === 0) pending.push({ pointer: user, offset: offset + parts.offset });
      else if ((user.kind === "load" || (user.kind === "store" && index === 1)) && user.isSimple)
        found.push({ access: user, offset });
      else return undefined;
    }
  }
  return found;
}

/** Whether a load sees the memory that there was on entry to the block of `phi`, and is sure to run. */
function loadsOnEntry(access: Instruction, phi: PhiInstruction): boolean {
  if (access.kind !== "load" || access.block !== phi.block) return false;
  let earlier = access.previous!;
  for (let steps = 0; steps < MAX_SCAN && earlier.kind !== "phi" && !earlier.hasSideEffects; steps++)
    earlier = earlier.previous!;
  return earlier.kind === "phi";
}

/** Whether `load` could read through `pointer` instead without faulting. */
function canLoadInstead(load: LoadInstruction, pointer: Value, layout: DataLayout): boolean {
  if (isDereferenceable(pointer, layout.storeSizeOf(load.type), 1, layout)) return true;
  let earlier = load.previous;
  for (let steps = 0; steps < MAX_SCAN && earlier !== null && !(earlier.isCall() && earlier.mayWriteMemory); steps++) {
    if (earlier.kind === "load" && earlier.pointer === pointer && earlier.type === load.type) return true;
    earlier = earlier.previous;
  }
  return false;
}

function repeatThrough(pointer: Value, { access, offset }: ChosenAccess, position: Instruction): Instruction {
  const builder = new Builder(position);
  const copy = access.clone();
  copy.setOperand(copy.operandCount - 1, builder.offset(pointer, offset));
  return builder.insert(copy);
}

function unfoldSelect(select: SelectInstruction, chosen: ChosenAccess, layout: DataLayout): Value {
  const { access, offset } = chosen;
  const arms = [select.ifTrue, select.ifFalse];
  const isSafe = (arm: Value): boolean =>
    offset === 0
      ? canLoadInstead(access as LoadInstruction, arm, layout)
      : offset > 0 && isDereferenceable(arm, offset + layout.storeSizeOf(access.type), 1, layout);
  if (access.kind === "load" && arms.every(isSafe)) {
    const [first, second] = arms.map((arm) => {
      const load = repeatThrough(arm, chosen, access) as LoadInstruction;
      prepareToSpeculate(load);
      // Only the arm that is chosen was promised to be aligned.
      if (!isDereferenceable(load.pointer, 1, load.align, layout)) load.align = 1;
      return load;
    });
    return new Builder(access).select(select.condition, first, second);
  }
  const head = access.block;
  const tail = splitBlock(access);
  const copies = arms.map((arm) => repeatThrough(arm, chosen, new Builder(head.function.addBlock("", tail)).br(tail)));
  head.terminator.erase();
  new Builder(head).condBr(select.condition, copies[0].block, copies[1].block);
  if (access.kind === "store") return access;
  const merged = addPhi(tail, access.type);
  for (const copy of copies) merged.addIncoming(copy, copy.block);
  return merged;
}

function unfoldPhi(phi: PhiInstruction, chosen: ChosenAccess): Value {
  const merged = addPhi(phi.block, chosen.access.type, chosen.access.name);
  phi.incomingBlocks.forEach((source, index) => {
    merged.addIncoming(repeatThrough(phi.operand(index), chosen, source.terminator), source);
  });
  return merged;
}

function hasSplittableEdges(block: Block): boolean {
  return !block.isLandingPad && block.predecessors.every((source) => source.terminator.kind !== "indirectbr");
}

/** Moves every access out from behind the given choices, if it can be done for all of them. Returns whether it was. */
export function unfoldChoices(choices: readonly (PhiInstruction | SelectInstruction)[], layout: DataLayout): boolean {
  const plans = new Map<PhiInstruction | SelectInstruction, ChosenAccess[]>();
  for (const choice of choices) {
    const accesses = accessesThrough(choice, layout);
    if (accesses === undefined) return false;
    if (
      choice.kind === "phi" &&
      !(hasSplittableEdges(choice.block) && accesses.every(({ access }) => loadsOnEntry(access, choice)))
    )
      return false;
    plans.set(choice, accesses);
  }
  // Phis go first, because unfolding a select may split their blocks.
  for (const [choice, accesses] of [...plans].sort(([a], [b]) => Number(b.kind === "phi") - Number(a.kind === "phi"))) {
    if (choice.kind === "phi" && accesses.length > 0) {
      for (const source of new Set(choice.block.predecessors))
        if (source.terminator.kind !== "br") splitEdge(source, choice.block);
    }
    for (const chosen of accesses) {
      const result = choice.kind === "phi" ? unfoldPhi(choice, chosen) : unfoldSelect(choice, chosen, layout);
      chosen.access.replaceAllUsesWith(result);
      chosen.access.erase();
    }
    eraseAddresses(choice);
  }
  return true;
}

/** Erases a choice and the addresses computed from it, which nothing else uses any more. */
function eraseAddresses(choice: Instruction): void {
  const addresses = [choice];
  for (const address of addresses) addresses.push(...address.users);
  for (const address of addresses.reverse()) address.erase();
}
