// A function's stack frame. Offsets count from the canonical frame address (CFA): the caller's stack pointer.
//
//   incoming arguments                 offsets from 0 up
//   return address, if the call pushes one
//   saved registers                    the frame pointer first, which then points at its own slot
//   padding, if the frame is realigned
//   locals and spill slots
//   dynamic allocas
//   outgoing arguments                 from the stack pointer up
import type { AllocaInstruction } from "@ordo/core";
import type { Register } from "./register.ts";

/** A piece of a frame. */
export interface FrameObject {
  readonly id: number;
  /** A `local` is placed by frame layout, and an `incoming` object by the caller. See also `Frame.dynamicArea`. */
  readonly kind: "local" | "incoming" | "dynamic";
  readonly size: number;
  readonly align: number;
  /** The alloca that it stands for, whose lifetime markers may let it share its place. */
  readonly alloca: AllocaInstruction | null;
  /** From the CFA for an incoming object; for the others, once laid out, from the stack pointer after the prologue. */
  offset: number;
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
  /** A local that selection wants above all the others, where an overflowing buffer reaches it first. */
  guard: FrameObject | null = null;

  /** Whether the function makes any call but tail calls. */
  makesCalls = false;
  /** Whether the prologue copies the realigned stack pointer to the base pointer. */
  usesBasePointer = false;
  /** What the prologue rounds the stack pointer down to, after allocating; 0 if it need not. */
  realignment = 0;
  /** In order of falling address, the frame pointer first if it is used. */
  savedRegisters: readonly SavedRegister[] = [];
  /** The bytes that the prologue allocates below the saved registers. */
  localSize = 0;
  /** The distance from the stack pointer to the CFA after the prologue, realignment aside. */
  size = 0;

  /** Reserves memory for the whole run of the function, or for the lifetime of `alloca`. */
  addLocal(size: number, align: number, alloca: AllocaInstruction | null = null): FrameObject {
    return this.add("local", size, align, alloca, 0);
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
    const object: FrameObject = { id: this.objects.length, kind, size, align, alloca, offset };
    this.objects.push(object);
    return object;
  }
}
