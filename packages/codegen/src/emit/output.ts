// The operations of an assembler. Everything above this interface is the same for objects and for text.
import type { CompilationUnit, FrameDirective, SourcePosition } from "@ordo/elf";
import type { AssemblySymbol, Expression } from "./symbol.ts";

/** A section to write to. `SectionTable` makes one of these for each, so `===` compares them. */
export interface Section {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  /** The size of the entries that the linker may merge; otherwise 0. */
  readonly entrySize: number;
  /** The signature of its comdat group. */
  readonly group: string | undefined;
}

/** Where code and data go. */
export interface OutputBase {
  /** The section being written. */
  readonly current: Section;
  switchTo(section: Section): void;
  /** Defines `symbol` as the current place. */
  label(symbol: AssemblySymbol): void;
  /** Defines `symbol` as another symbol plus a number, or as a number. */
  equate(symbol: AssemblySymbol, value: Expression): void;
  /** Defines `symbol` as zeros that the linker allocates, once for all modules. */
  common(symbol: AssemblySymbol, size: number, align: number): void;
  setSize(symbol: AssemblySymbol, size: Expression): void;
  /** Pads to a multiple of `align` bytes, unless that takes more than `maxPadding`. Code is padded with no-ops. */
  align(align: number, maxPadding?: number): void;
  bytes(bytes: Uint8Array): void;
  zeros(count: number): void;
  /** Writes the low `size` bytes of an integer. */
  integer(value: number | bigint, size: number): void;
  /** Writes a value that the linker may have to finish. */
  value(value: Expression, size: number): void;
  /** Writes the distance between two labels of one section as an unsigned LEB128 number. */
  ulebDistance(start: AssemblySymbol, end: AssemblySymbol): void;

  /** Starts the unwind information of a function. */
  beginFrame(): void;
  frame(directive: FrameDirective): void;
  /** Gives the current function a word that points at its personality routine, and its exception table. */
  setPersonality(pointer: AssemblySymbol, table: AssemblySymbol): void;
  endFrame(): void;
  /** Names the source file that positions call `file`. */
  declareFile(file: number, path: string): void;
  /** Says where the following instructions of the current function come from. */
  locate(position: SourcePosition): void;

  /** @internal */
  finish(unit: CompilationUnit): Uint8Array;
}
