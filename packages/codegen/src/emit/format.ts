// What the emitter must know about a machine.
import type { ByteWriter, ElfMachine, UnwindConvention } from "@ordo/elf";
import type { ModuleEmitter } from "./module-emitter.ts";

/** A way to fill in a field. The emitter does so itself where it knows the value, and leaves the rest to the linker. */
export interface FixupKind {
  /** The ELF relocation type. */
  readonly type: number;
  /** Whether the value is the target less the field's own address, so that it is known within one section. */
  readonly isRelative: boolean;
  /** Whether the linker needs the very symbol, and not only its address, as it does for a GOT entry. */
  readonly needsSymbol: boolean;
  /** Stores `value` in the field at `offset`, and says whether it fits. */
  patch(bytes: Uint8Array, offset: number, value: number): boolean;
}

/** One way to encode a branch. */
export interface BranchForm {
  readonly bytes: readonly number[];
  readonly fixup: FixupKind;
  /** Where in `bytes` the fixup applies. */
  readonly fieldOffset: number;
  /** What the fixup adds to the target. */
  readonly addend: number;
}

/** A branch that has a short form for a near target. */
export interface RelaxableBranch {
  readonly short: BranchForm;
  readonly long: BranchForm;
  /** The short form holds values from `-reach` up to `reach - 1`. */
  readonly reach: number;
}

/** A machine's objects and assembly text. */
export interface ObjectFormat {
  readonly machine: ElfMachine;
  readonly unwind: UnwindConvention;
  /** The alignment of functions, in bytes: what the machine needs, and what makes it fast. */
  readonly functionAlign: { readonly least: number; readonly preferred: number };
  /** The fixup for `size` bytes of data, if the machine has one. */
  dataFixup(size: number, isRelative: boolean, modifier: string): FixupKind | undefined;
  /** Writes `count` bytes of instructions that do nothing. */
  fillCode(out: ByteWriter, count: number): void;
  /** Emits module-level assembly. A machine that has no assembler leaves it out. */
  assemble?(text: string, emitter: ModuleEmitter): void;
}
