// A function's stack frame. Offsets count from the canonical frame address (CFA): the caller's stack pointer.
//
//   incoming arguments                 offsets from 0 up
//   return address, if the call pushes one
//   room for the arguments of tail calls, where they take more than the incoming ones
//   saved registers                    the frame pointer first, which then points at its own slot
//   padding, if the frame is realigned
//   locals and spill slots
//   dynamic allocas
//   outgoing arguments                 from the stack pointer up
//
// In a frame that is both realigned and dynamic, neither pointer is at a known distance from the locals. They are then
// reached through a virtual register, and the spill slots lie above the padding, where the frame pointer reaches them.
import type { AllocaInstruction } from "@ordo/core";
import type { Register } from "./register.ts";

/** A piece of a frame. */
export interface FrameObject {
  readonly id: number;
  /** Frame layout places a `local` or `spill` object, and the caller an `incoming` one. See also `Frame.dynamicArea`. */
  readonly kind: "local" | "spill" | "incoming" | "dynamic";
  readonly size: number;
  readonly align: number;
  /** The alloca that it stands for, whose lifetime markers may let it share its place. */
  readonly alloca: AllocaInstruction | null;
  /** From the CFA for an incoming object; for the others, once laid out, from the stack pointer after the prologue. */
  offset: number;
  /** @internal Once the frame is laid out, how many addresses name it. A local or spill that none does has no place. */
  useCount: number;
}

/** A register that the prologue saves, at `CFA + offset`. */
export interface SavedRegister {
  readonly register: Register;
  readonly offset: number;
}

/** What selection asks of the frame, and then what layout makes of it. */
export class Frame {
  readonly objects: FrameObject[] = [];
  /** Stands for the first byte above the outgoing arguments, wherever the stack pointer is: the newest dynamic alloca. */
  readonly dynamicArea: FrameObject = this.add("dynamic", 0, 1, null, 0);
  /** The most bytes of arguments that any call passes on the stack. Selection raises it. */
  outgoingSize = 0;
  /** Selection sets it if the body moves the stack pointer, for a dynamic alloca or `stackrestore`. */
  hasDynamicSize = false;
  /** Selection may set it, as for `frameaddress`. It is final before allocation. */
  usesFramePointer = false;
  /** Selection sets it if offsets upwards reach further, so that the frame pointer is a base only where it must be. */
  prefersStackPointer = false;
  /** If the function asks for a stack protector: the place of its canary, which an overflowing buffer reaches first. */
  guard: FrameObject | null = null;
  /** For each class, the mask of the registers to preserve. Selection sets it for an unusual calling convention. */
  preserved: readonly number[] = [];
  /** What the CFA is known to be a multiple of. */
  entryAlignment = 1;
  /** What the stack pointer must be a multiple of at a call. Selection may raise it. */
  callAlignment = 1;
  /** How many more bytes of arguments than the function was given any tail call passes. Selection raises it. */
  tailCallRoom = 0;
  /** The bytes below the stack pointer that the function may use if it makes no calls. Selection may lower it. */
  redZone = 0;
  /** Whether the function is `naked`, so that it has no prologue, no epilogue and no memory. */
  isNaked = false;

  /** Whether the function makes any call but tail calls. */
  makesCalls = false;
  /** What the prologue rounds the stack pointer down to, after allocating; 0 if it need not. */
  realignment = 0;
  /** The frame pointer if it is used, and then the others in order of falling address. */
  savedRegisters: readonly SavedRegister[] = [];
  /** The bytes that the prologue allocates below the saved registers. */
  localSize = 0;
  /** The distance from the stack pointer to the CFA after the prologue, realignment aside. */
  size = 0;

  /** Reserves memory for the whole run of the function, or for the lifetime of `alloca`. */
  addLocal(size: number, align: number, alloca: AllocaInstruction | null = null): FrameObject {
    return this.add("local", size, align, alloca, 0);
  }

  /** The strictest alignment that a spill slot can have, once realignment is settled. */
  get spillAlignment(): number {
    return this.hasDynamicSize ? this.entryAlignment : Math.max(this.entryAlignment, this.realignment);
  }

  /** Reserves a spill slot, which is aligned to its size if the frame allows that. */
  addSpill(size: number): FrameObject {
    return this.add("spill", size, Math.min(size, this.spillAlignment), null, 0);
  }

  /** Names the caller's memory at `CFA + offset`. */
  addIncoming(size: number, offset: number): FrameObject {
    return this.add("incoming", size, 1, null, offset);
  }

  private add(
    kind: FrameObject["kind"],
    size: number,
    align: number,
    alloca: AllocaInstruction | null,
    offset: number,
  ): FrameObject {
    const object: FrameObject = { id: this.objects.length, kind, size, align, alloca, offset, useCount: 0 };
    this.objects.push(object);
    return object;
  }
}
