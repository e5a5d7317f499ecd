// Moves out of loops what selection, which sees one block at a time, left in them: constants, addresses, loads from
// memory that never changes, and arithmetic on those. Equal instructions that reach one preheader become one.
// This costs little even where registers are short, as the allocator recomputes a constant rather than spill it.
import { isRecomputable } from "../allocate/recomputation.ts";
import type { LoopNest, MachineLoop } from "../layout/loop-nest.ts";
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, isVirtual, type Register } from "../machine/register.ts";
import { areFlagsReadAfter } from "./dead-code.ts";

/** An instruction moves only to where it runs this many times less often. */
const LEAST_GAIN = 3;
/** More values than this, kept across one loop, would only be spilled. */
const MOST_PER_LOOP = 12;

/** Returns how many instructions left their loops. */
export function hoistInvariants(fn: MachineFunction, nest: LoopNest): number {
  // Under `strictfp`, arithmetic depends on a rounding mode that the loop may change.
  if (!nest.hasLoops || !nest.isReducible || fn.source.hasAttribute("strictfp")) return 0;
  return new Hoisting(fn, nest).run();
}

interface Preheader {
  readonly block: MachineBlock;
  readonly hoisted: MachineInstruction[];
}

class Hoisting {
  private readonly fn: MachineFunction;
  private readonly nest: LoopNest;
  private readonly preheaders = new Map<MachineLoop, Preheader | null>();
  // By virtual register.
  /** The position in the nest of the block that defines it. */
  private readonly places: Int32Array;
  /** Whether some instruction can read it where it is. Otherwise a hoisted constant would just be copied. */
  private readonly isReadInPlace: Uint8Array;
  private count = 0;

  constructor(fn: MachineFunction, nest: LoopNest) {
    this.fn = fn;
    this.nest = nest;
    this.places = new Int32Array(fn.registerLimit - FIRST_VIRTUAL);
    this.isReadInPlace = new Uint8Array(fn.registerLimit - FIRST_VIRTUAL);
  }

  run(): number {
    const { nest, places } = this;
    for (let position = 0; position < nest.blocks.length; position++) {
      const block = nest.blocks[position];
      const isInLoop = nest.loopOf(block) !== null;
      for (const parameter of block.parameters) places[parameter - FIRST_VIRTUAL] = position;
      if (isInLoop) for (let at = block.first; at !== null; at = at.next) this.noteReads(at);
      for (let at = block.first, next = at; at !== null; at = next) {
        next = at.next;
        const place = isInLoop && this.isCandidate(at) ? nest.positionOf(this.hoist(at, block)) : position;
        const { registers, constraints } = at;
        for (let i = 0; i < registers.length; i++) {
          if (constraints[i].isDef && isVirtual(registers[i])) places[registers[i] - FIRST_VIRTUAL] = place;
        }
      }
    }
    return this.count;
  }

  private noteReads({ registers, constraints, address }: MachineInstruction): void {
    for (let i = 0; i < registers.length; i++) {
      const { isDef, mask } = constraints[i];
      const isOverwritten = constraints[0].tiedTo === i && constraints[0].commutesWith < 0;
      if (!isDef && !isOverwritten && (mask & (mask - 1)) !== 0) this.noteRead(registers[i]);
    }
    if (address === null) return;
    this.noteRead(address.base);
    this.noteRead(address.index);
  }

  private noteRead(register: Register): void {
    if (isVirtual(register)) this.isReadInPlace[register - FIRST_VIRTUAL] = 1;
  }

  private isCandidate(instruction: MachineInstruction): boolean {
    const { registers, constraints, address, opcode } = instruction;
    const allowed = OpcodeTrait.WritesFlags | (address?.isInvariant ? OpcodeTrait.Loads | OpcodeTrait.PlainLoad : 0);
    if ((opcode.traits & ~allowed) !== 0 || registers.length === 0 || opcode === Pseudo.undefined) return false;
    if (instruction.clobbers.length > 0 || instruction.payload !== null) return false;
    for (let i = 0; i < registers.length; i++) {
      if (!isVirtual(registers[i]) || constraints[i].isDef !== (i === 0)) return false;
    }
    if (address !== null && (isPhysical(address.base) || address.frameObject?.kind === "dynamic")) return false;
    return !isRecomputable(instruction) || this.isReadInPlace[registers[0] - FIRST_VIRTUAL] !== 0;
  }

  /** Returns the block that the instruction ends up in. */
  private hoist(instruction: MachineInstruction, block: MachineBlock): MachineBlock {
    const latest = this.latestOperand(instruction);
    let best: Preheader | null = null;
    let twin: MachineInstruction | undefined;
    for (let loop = this.nest.loopOf(block); loop !== null && latest < loop.start; loop = loop.parent) {
      const preheader = this.preheaderOf(loop);
      if (preheader === null || preheader.block.frequency * LEAST_GAIN > (best?.block ?? block).frequency) continue;
      const equal = preheader.hoisted.find((other) => this.computesSame(other, instruction));
      if (equal === undefined && preheader.hoisted.length >= MOST_PER_LOOP) break;
      best = preheader;
      twin = equal;
    }
    if (best === null || (instruction.has(OpcodeTrait.WritesFlags) && areFlagsReadAfter(instruction))) return block;
    block.remove(instruction);
    best.block.insert(instruction, best.block.last);
    if (twin !== undefined) {
      instruction.become(Pseudo.copy, [instruction.registers[0], twin.registers[0]]);
      instruction.address = instruction.target = null;
    } else if (instruction.opcode !== Pseudo.copy) best.hoisted.push(instruction);
    this.count++;
    return best.block;
  }

  /** Definitions dominate their uses, so one that is outside a loop stands before it in the nest. */
  private latestOperand({ registers, address }: MachineInstruction): number {
    let latest = address === null ? 0 : Math.max(this.placeOf(address.base), this.placeOf(address.index));
    for (let i = 1; i < registers.length; i++) latest = Math.max(latest, this.placeOf(registers[i]));
    return latest;
  }

  private placeOf(register: Register): number {
    return isVirtual(register) ? this.places[register - FIRST_VIRTUAL] : 0;
  }

  private preheaderOf(loop: MachineLoop): Preheader | null {
    let preheader = this.preheaders.get(loop);
    if (preheader === undefined) {
      const entering = loop.header.predecessors.filter((edge) => !this.nest.contains(loop, edge.source));
      const { source } = entering[0];
      const isOnlyWay = entering.length === 1 && source.successors.length === 1 && source.last!.has(OpcodeTrait.Jump);
      preheader = isOnlyWay ? { block: source, hoisted: [] } : null;
      this.preheaders.set(loop, preheader);
    }
    return preheader;
  }

  private computesSame(a: MachineInstruction, b: MachineInstruction): boolean {
    if (!a.hasSameOperation(b) || this.fn.sizeOf(a.registers[0]) !== this.fn.sizeOf(b.registers[0])) return false;
    return a.registers.every((register, i) => i === 0 || register === b.registers[i]);
  }
}

const isPhysical = (register: Register): boolean => register >= 0 && !isVirtual(register);
