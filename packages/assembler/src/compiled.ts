// What a code generator makes and an object format consumes. It is plain data, in which the machine has left only
// bytes and relocation numbers.
import type { IrFunction, Module } from "@ordo/core";
import type { FrameDescription } from "./frame.ts";
import type { FixupKind, MachineEncoding } from "./machine.ts";
import type { Section } from "./section.ts";
import type { AssemblySymbol } from "./symbol.ts";

/** A place in the source. `file` counts from 1 in the module's `files`, and line 0 is code that belongs to no line. */
export interface SourcePosition {
  readonly file: number;
  readonly line: number;
  readonly column: number;
}

/** The code between two labels of a section, and what unwinders and debuggers are to know of it. */
export interface CompiledFunction {
  /** `undefined` for one that is written in assembly. */
  readonly source: IrFunction | undefined;
  readonly start: AssemblySymbol;
  readonly end: AssemblySymbol;
  readonly frame: FrameDescription;
  /** Each position, with the offset in the section at which it begins, in order. */
  readonly rows: { readonly offset: number; readonly position: SourcePosition }[];
}

/** A field that the linker fills in with the address of `symbol`, plus `addend`. */
export interface Fixup {
  readonly offset: number;
  readonly kind: FixupKind;
  readonly symbol: AssemblySymbol;
  readonly addend: number;
}

/** The contents of a section. */
export interface CompiledSection {
  readonly section: Section;
  readonly align: number;
  readonly size: number;
  /** Empty in a section of type `nobits`. */
  readonly bytes: Uint8Array;
  /** In order. */
  readonly fixups: readonly Fixup[];
}

/**
 * The code and data of a module, as bytes or as assembly text. Text has no offsets: it lists no sections or symbols,
 * and the frame steps and line rows of its functions are directives within it.
 */
export interface CompiledModule {
  readonly source: Module;
  readonly machine: MachineEncoding;
  readonly text: string | undefined;
  readonly sections: readonly CompiledSection[];
  /** The definitions that have a name. A symbol of another module appears only in fixups. */
  readonly symbols: readonly AssemblySymbol[];
  readonly functions: readonly CompiledFunction[];
  /** The paths of the source files. */
  readonly files: readonly string[];
}

/** A kind of object file. */
export interface ObjectFormat {
  /** The object that holds the module; or if that is text, the text from which an assembler makes the object. */
  write(module: CompiledModule): Uint8Array;
}
