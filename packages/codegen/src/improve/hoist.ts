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

const MOVABLE_TRAITS = OpcodeTrait.WritesFlags | OpcodeTrait.Loads | OpcodeTrait.PlainLoad;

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
  /** The position in the nest of the block that defines it; 0 if that is in no loop. */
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
    const { blocks } = this.nest;
    for (let position = 0; position < blocks.length; position++) {
      if (blocks[position].loop !== null) this.hoistFrom(blocks[position]);
    }
    return this.count;
  }

  private hoistFrom(block: MachineBlock): void {
    const { places } = this;
    const { parameters, position } = block;
    const { start } = block.loop!;
    let areReadsNoted = false;
    for (let i = 0; i < parameters.length; i++) places[parameters[i] - FIRST_VIRTUAL] = position;
    for (let at = block.first, next = at; at !== null; at = next) {
      next = at.next;
      const { registers, constraints } = at;
      let place = position;
      if ((at.opcode.traits & ~MOVABLE_TRAITS) === 0 && this.latestOperand(at) < start && isMovable(at)) {
        const isConstant = isRecomputable(at);
        if (isConstant && !areReadsNoted) for (let user = next; user !== null; user = user.next) this.noteReads(user);
        areReadsNoted ||= isConstant;
        if (!isConstant || this.isReadInPlace[registers[0] - FIRST_VIRTUAL] !== 0)
          place = this.hoist(at, block).position;
      }
      for (let i = 0; i < registers.length; i++) {
        if (constraints[i].isDef && registers[i] >= FIRST_VIRTUAL) places[registers[i] - FIRST_VIRTUAL] = place;
      }
    }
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

  /** Returns the block that the instruction ends up in. */
  private hoist(instruction: MachineInstruction, block: MachineBlock): MachineBlock {
    const latest = this.latestOperand(instruction);
    let best: Preheader | null = null;
    let twin: MachineInstruction | undefined;
    for (let loop = block.loop; loop !== null && latest < loop.start; loop = loop.parent ?? null) {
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
    // At its own line, a debugger would show the variables of the loop before they are set.
    instruction.location = undefined;
    if (twin !== undefined) {
      instruction.become(Pseudo.copy, [instruction.registers[0], twin.registers[0]]);
      instruction.address = instruction.target = null;
    } else if (instruction.opcode !== Pseudo.copy) best.hoisted.push(instruction);
    this.count++;
    return best.block;
  }

  /** Definitions dominate their uses, so one that is outside a loop stands before it in the nest. */
  private latestOperand({ registers, address }: MachineInstruction): number {
    let latest = address === null ? 0 : this.later(this.later(0, address.base), address.index);
    for (let i = 1; i < registers.length; i++) latest = this.later(latest, registers[i]);
    return latest;
  }

  private later(position: number, register: Register): number {
    const place = register < FIRST_VIRTUAL ? 0 : this.places[register - FIRST_VIRTUAL];
    return place > position ? place : position;
  }

  private preheaderOf(loop: MachineLoop): Preheader | null {
    let preheader = this.preheaders.get(loop);
    if (preheader === undefined) {
      const entering = loop.header.predecessors.filter((edge) => !loop.contains(edge.source));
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

/** For an instruction with none but the movable traits: whether it computes its first register from the rest alone. */
function isMovable({ registers, constraints, address, opcode, clobbers, payload }: MachineInstruction): boolean {
  if ((opcode.traits & ~OpcodeTrait.WritesFlags) !== 0 && !address?.isInvariant) return false;
  if (registers.length === 0 || opcode === Pseudo.undefined || clobbers.length > 0 || payload !== null) return false;
  for (let i = 0; i < registers.length; i++) {
    if (!isVirtual(registers[i]) || constraints[i].isDef !== (i === 0)) return false;
  }
  return address === null || !(isPhysical(address.base) || address.frameObject?.kind === "dynamic");
}

const isPhysical = (register: Register): boolean => register >= 0 && !isVirtual(register);
