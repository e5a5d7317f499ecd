// The frame on the shadow stack: the memory, below the global `__stack_pointer`, for whatever needs an address. A slot
// gets its place when code first mentions it, and the prologue and epilogues are added once all of it is selected.
import { type AssemblySymbol, alignUp } from "@ordo/assembler";
import { STACK_ALIGNMENT } from "../abi.ts";
import type { CodeBlock, CodeFunction } from "../function.ts";
import { CONST, GET, Instruction, op, SET, TEE } from "../instructions.ts";

/** A function that makes no call may use this much without moving the stack pointer. */
const RED_ZONE = 128;

export class Frame {
  /** The local that holds its lowest address. */
  readonly base: number;
  makesCalls = false;
  /** Whether the body moves the stack pointer itself. */
  isDynamic = false;
  size = 0;
  /** The blocks whose last instruction leaves the function. */
  readonly exits: CodeBlock[] = [];
  private readonly fn: CodeFunction;
  private readonly slots: { readonly size: number; readonly align: number; offset?: number }[] = [];
  private align = STACK_ALIGNMENT;

  constructor(fn: CodeFunction) {
    this.fn = fn;
    this.base = fn.newLocal("i32");
  }

  newSlot(size: number, align: number): number {
    return this.slots.push({ size, align }) - 1;
  }

  offsetOf(index: number): number {
    const slot = this.slots[index];
    slot.offset ??= this.reserve(slot.size, slot.align);
    return slot.offset;
  }

  /** The offset of fresh memory. */
  reserve(size: number, align: number): number {
    const offset = alignUp(this.size, align);
    this.size = offset + Math.max(size, 1);
    this.align = Math.max(this.align, align);
    return offset;
  }

  build(stackPointer: () => AssemblySymbol, hasRedZone: boolean): void {
    if (this.size === 0 && !this.isDynamic) return;
    const { fn, base, align } = this;
    const size = alignUp(this.size, STACK_ALIGNMENT);
    const moves = this.makesCalls || this.isDynamic || size + align - STACK_ALIGNMENT > RED_ZONE || !hasRedZone;
    const global = (name: string): Instruction => new Instruction(op(name), 0, stackPointer());
    const arithmetic = (name: string, value: number): Instruction[] => [
      new Instruction(CONST, value),
      new Instruction(op(name)),
    ];
    const original = align > STACK_ALIGNMENT ? fn.newLocal("i32") : undefined;
    const prologue = [global("global.get"), new Instruction(TEE, original ?? -1), ...arithmetic("i32.sub", size)];
    if (original !== undefined) prologue.push(...arithmetic("i32.and", -align));
    prologue.push(new Instruction(moves ? TEE : SET, base));
    fn.blocks[0].code = [...prologue, ...(moves ? [global("global.set")] : []), ...fn.blocks[0].code];
    for (const { code } of moves ? this.exits : []) {
      const top =
        original === undefined
          ? [new Instruction(GET, base), ...arithmetic("i32.add", size)]
          : [new Instruction(GET, original)];
      code.splice(-1, 0, ...top, global("global.set"));
    }
  }
}
