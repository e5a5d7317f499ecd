// Merges the identical ends of blocks that go on to the same place, or that leave the function.
//
// The blocks are read backwards together, and split into groups wherever they differ, as in a trie. A group whose
// shared end is long enough moves it to a new block. Each instruction is hashed and compared once.
import { areFlagsReadAfter } from "../improve/dead-code.ts";
import type { Reference } from "../machine/address.ts";
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { InstructionHooks } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";

/** A shorter end is shared only by blocks that are nothing else, which costs them no jump. */
const SHORTEST_TAIL = 3;
/** Outside loops it is also shared if that saves this many instructions. */
const LEAST_SAVING = 8;
/** A block of a loop that takes at least this share of the way to its successor is not given another jump. */
const HOT_SHARE = 1 / 16;

/** A block, with the first instruction of the end that it shares with the rest of its group. */
interface Tail {
  readonly block: MachineBlock;
  first: MachineInstruction;
}

interface Group {
  readonly tails: Tail[];
  /** The instructions that are shared so far, a final jump aside. */
  readonly length: number;
}

/** Returns how many instructions it saved. Blocks may be left that only jump, and stale lists of predecessors. */
export function mergeTails(fn: MachineFunction, hooks: InstructionHooks): number {
  // A machine instruction does not know its call, so one call that must stay apart keeps all the function's ends apart.
  for (const instruction of fn.source.instructions)
    if (instruction.isCall() && instruction.hasAttribute("nomerge")) return 0;
  const merger = new TailMerger(fn, hooks);
  const exits: Tail[] = [];
  const { blocks } = fn;
  for (let index = 0, count = blocks.length; index < count; index++) {
    const block = blocks[index];
    const { predecessors } = block;
    if (block.successors.length === 0) exits.push({ block, first: block.last! });
    // The handlers of an interpreter are to get a dispatch each.
    if (predecessors.length < 2 || block.successors[0]?.kind === "computed") continue;
    const tails: Tail[] = [];
    for (let i = 0; i < predecessors.length; i++) {
      const { source, target } = predecessors[i];
      const jumpsHere = target === block && source.successors.length === 1 && source.last!.has(OpcodeTrait.Jump);
      if (jumpsHere && source !== block) tails.push({ block: source, first: source.last! });
    }
    const isHopeless = tails.length < 2 || (tails.length === 2 && !allContinueAlike(tails));
    if (!isHopeless) merger.merge({ tails, length: 0 });
  }
  // An exit stands for its epilogue too.
  for (const tails of exits.length > 1 ? partition(exits) : []) {
    merger.merge({ tails, length: tails[0].first.has(OpcodeTrait.Exit) ? SHORTEST_TAIL : 0 });
  }
  return merger.saved;
}

class TailMerger {
  saved = 0;
  private readonly fn: MachineFunction;
  private readonly hooks: InstructionHooks;

  constructor(fn: MachineFunction, hooks: InstructionHooks) {
    this.fn = fn;
    this.hooks = hooks;
  }

  merge(start: Group): void {
    const pending = [start];
    for (let group = pending.pop(); group !== undefined; group = pending.pop()) {
      let { tails, length } = group;
      for (; allContinueAlike(tails); length++) for (const tail of tails) tail.first = tail.first.previous!;
      const willing = length === 0 ? [] : tails.filter((tail) => isWorthSharing(tail, length, tails.length));
      if (willing.length > 1 && !readsEarlierFlags(willing[0].first)) {
        this.share(willing, length);
        tails = willing;
        length = 0;
      }
      const longer = tails.filter((tail) => tail.first.previous !== null);
      if (longer.length < 2) continue;
      for (const tail of longer) tail.first = tail.first.previous!;
      for (const subgroup of partition(longer)) pending.push({ tails: subgroup, length: length + 1 });
    }
  }

  private share(tails: readonly Tail[], length: number): void {
    const shared = this.fn.addBlock();
    shared.frequency = 0;
    for (const { block } of tails) shared.frequency += block.frequency;
    for (const { target } of tails[0].block.successors) shared.addEdge(target).frequency = shared.frequency;
    for (const tail of tails) {
      const { block } = tail;
      for (
        let at: MachineInstruction | null = tail.first, next = at.next;
        at !== null;
        at = next, next = at?.next ?? null
      ) {
        block.remove(at);
        if (tail === tails[0]) shared.insert(at);
        // It stands for several places in the source.
        at.location = undefined;
      }
      tail.first = this.hooks.jump(shared);
      block.insert(tail.first);
      if (block.successors.length === 0) block.addEdge(shared).frequency = block.frequency;
      else {
        block.successors[0].target = shared;
        shared.predecessors.push(block.successors[0]);
      }
    }
    this.saved += length * (tails.length - 1);
  }
}

function isWorthSharing({ block, first }: Tail, length: number, count: number): boolean {
  if (first.previous === null) return true;
  const joined = block.successors[0]?.target.frequency ?? 0;
  if (joined < 2 && length * (count - 1) >= LEAST_SAVING) return true;
  const isHot = block.frequency > 1 && block.frequency > HOT_SHARE * joined;
  return length >= SHORTEST_TAIL && !isHot;
}

/** The flags must not come to live from one block into another. */
function readsEarlierFlags(first: MachineInstruction): boolean {
  return (
    first.has(OpcodeTrait.ReadsFlags) ||
    (!first.has(OpcodeTrait.WritesFlags | OpcodeTrait.Call) && areFlagsReadAfter(first))
  );
}

function allContinueAlike(tails: readonly Tail[]): boolean {
  const model = tails[0].first.previous;
  if (model === null) return false;
  for (let i = 1; i < tails.length; i++) {
    const { previous } = tails[i].first;
    if (previous === null || !areAlike(model, previous)) return false;
  }
  return true;
}

/** The sets of two or more tails whose first instructions are alike. */
function partition(tails: readonly Tail[]): Tail[][] {
  if (tails.length === 2) return areAlike(tails[0].first, tails[1].first) ? [tails.slice()] : [];
  const groups = new Map<number, Tail[]>();
  for (const tail of tails) {
    const key = hashOf(tail.first);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [tail]);
    else if (areAlike(group[0].first, tail.first)) group.push(tail);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

function hashOf({ opcode, registers, immediate, target, address }: MachineInstruction): number {
  let hash = mix(mix(opcode.traits + opcode.name.length, Number(immediate)), hashOfReference(target));
  for (let i = 0; i < registers.length; i++) hash = mix(hash, registers[i]);
  if (address === null) return hash;
  return mix(
    mix(mix(hash, address.displacement), address.frameObject?.id ?? address.base),
    hashOfReference(address.symbol),
  );
}

const mix = (hash: number, value: number): number => (Math.imul(hash, 0x01000193) + value) & 0x3fffffff;

function hashOfReference(reference: Reference | null): number {
  if (reference === null || reference.kind === "pool") return 0;
  return reference.kind === "external" ? reference.name.length : reference.id;
}

function areAlike(a: MachineInstruction, b: MachineInstruction): boolean {
  if (!a.hasSameOperation(b) || a.registers.length !== b.registers.length) return false;
  for (let i = 0; i < a.registers.length; i++) if (a.registers[i] !== b.registers[i]) return false;
  return true;
}
