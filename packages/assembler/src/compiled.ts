// What a code generator makes and an object format consumes. It is plain data, in which the machine has left only
// bytes and relocation numbers.
import type { DebugOperation, Fragment, IrFunction, MetadataNode, Module } from "@ordo/core";
import type { FrameDescription } from "./frame.ts";
import type { FixupKind, MachineEncoding } from "./machine.ts";
import type { Section } from "./section.ts";
import type { AssemblySymbol } from "./symbol.ts";

/** A place in the source. `file` counts from 1 in the module's `files`, and line 0 is code that belongs to no line. */
export interface SourcePosition {
  readonly file: number;
  readonly line: number;
  readonly column: number;
  /** Whether a breakpoint on the function goes here. */
  readonly endsPrologue: boolean;
}

/**
 * Where a value is: in a register, by its DWARF number; or nowhere, because it is a number or an address. An address in
 * the frame counts from the canonical frame address, or from that plus `realigned.offset` and rounded down.
 */
export type ValuePlace =
  | { readonly kind: "register"; readonly register: number }
  | { readonly kind: "constant"; readonly value: bigint }
  | { readonly kind: "symbol"; readonly symbol: AssemblySymbol; readonly offset: number }
  | {
      readonly kind: "frame";
      readonly realigned?: { readonly offset: number; readonly align: number };
      readonly offset: number;
      /** Whether the value is what the address holds. */
      readonly isLoaded: boolean;
    };

/** From one of a function's `places` to another or to its end, a variable is `operations` applied to a value. */
export interface VariableRange {
  readonly from: number;
  to: number | undefined;
  /** Equal shares of the value's `bits`, from the lowest up. */
  readonly places: readonly ValuePlace[];
  readonly bits: number;
  readonly operations: readonly DebugOperation[];
  /** Whether the result is the address of the variable. */
  readonly isAddress: boolean;
}

/** Where a `!DILocalVariable`, or a fragment of it, can be found. Outside its ranges it is optimized out. */
export interface VariableLocation {
  readonly variable: MetadataNode;
  readonly inlinedAt: MetadataNode | undefined;
  readonly fragment: Fragment | undefined;
  /** In order. */
  readonly ranges: readonly VariableRange[];
}

/** The code between two labels of a section, and what unwinders and debuggers are to know of it. */
export interface CompiledFunction {
  /** `undefined` for one that is written in assembly. */
  readonly source: IrFunction | undefined;
  readonly start: AssemblySymbol;
  readonly end: AssemblySymbol;
  readonly frame: FrameDescription;
  /** Each position, with the offset in the section at which it begins, in order. */
  readonly rows: (SourcePosition & { readonly offset: number })[];
  /** The labels that spans and variables know by number, in order. The first is `start`. */
  readonly places: AssemblySymbol[];
  /** The scope of the source that the code is in, each from a place up to that of the next. */
  readonly spans: {
    readonly from: number;
    readonly scope: MetadataNode | undefined;
    readonly inlinedAt: MetadataNode | undefined;
  }[];
  readonly variables: VariableLocation[];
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
 * The code and data of a module, as bytes or as assembly text. Text has no offsets: it lists no sections,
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
