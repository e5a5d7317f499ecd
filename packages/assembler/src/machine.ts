// What an assembler must know about a machine.
import type { ByteWriter } from "./bytes.ts";
import type { FrameDirective } from "./frame.ts";
import type { ObjectOutput } from "./object/output.ts";
import type { ExpressionReader } from "./read/expressions.ts";
import type { InstructionParser } from "./read/reader.ts";

/** A way to fill in a field. The assembler does so itself where it knows the value, and leaves the rest to the linker. */
export interface FixupKind {
  /** The number that the object format knows it by. */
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

/** How a machine's code and addresses become bytes. All machines are little-endian. */
export interface MachineEncoding {
  /** The bytes in an address. */
  readonly wordSize: number;
  /** The alignment of functions, in bytes: what any instruction needs, and what makes a function fast. */
  readonly functionAlign: { readonly least: number; readonly preferred: number };
  readonly unwind: {
    readonly returnAddressRegister: number;
    /** The directives that hold at the first instruction of every function. */
    readonly onEntry: readonly FrameDirective[];
  };
  /** The fixup for `size` bytes of data, if the machine has one. */
  dataFixup(size: number, isRelative: boolean, modifier: string): FixupKind | undefined;
  /** Writes `count` bytes of instructions that do nothing. */
  fillCode(out: ByteWriter, count: number): void;
  /** Makes what reads instructions from text. Without it, assembly can hold only labels and directives. */
  newParser?(output: ObjectOutput, expressions: ExpressionReader): InstructionParser;
}
