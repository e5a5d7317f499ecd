// What the linker is given, and what it must be told about a machine.
import type { ByteWriter } from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import type { ElfMachine, ElfSymbol } from "../object/model.ts";
import { byteString } from "../object/reader.ts";

/** An object, an archive or a shared library. */
export interface LinkFile {
  /** Names it in errors. */
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Whether a shared library is loaded only if it defines something that is needed. */
  readonly isOptional?: boolean;
}

/** A fault in what the linker was given. */
export class LinkError extends CompileError {
  constructor(message: string, notes: readonly string[] = []) {
    super(message, { notes });
  }
}

/** What a slot of the global offset table (GOT) holds for a symbol. The last three are pairs of words. */
export type SlotKind = "address" | "thread-offset" | "thread-variable" | "thread-block" | "thread-descriptor";

/** A relocation type: its field gets `quantity + addend - origin`. */
export interface RelocationRule {
  /**
   * The symbol's `address`; any address that will do to `call` it; its offset from the thread pointer, or from the
   * start of its module's thread-local block; the address of the GOT; or that of one of its slots there. A relocation
   * that only marks an instruction has `none`.
   */
  readonly quantity:
    | "none"
    | "address"
    | "call"
    | "thread-offset"
    | "block-offset"
    | "table"
    | { readonly slot: SlotKind };
  /** `page` is the field's address rounded down to 4096, which suits the low 12 bits too. `table-page` is the GOT's. */
  readonly origin: "zero" | "field" | "page" | "table" | "table-page";
  /** The bytes of the field. */
  readonly size: number;
  /** Stores the value, and says whether it fits. */
  write(bytes: Uint8Array, offset: number, value: number): boolean;
}

/** The relocation types that the loader carries out. */
export interface DynamicRelocationTypes {
  readonly word: number;
  readonly relative: number;
  readonly slot: number;
  readonly jumpSlot: number;
  readonly copy: number;
  readonly indirect: number;
  readonly threadOffset: number;
  readonly module: number;
  readonly blockOffset: number;
  readonly descriptor: number;
}

/** How the linker leads control elsewhere, on a machine whose instructions have one size and whose jumps reach only so far. */
export interface Detours {
  /** The instruction of a jump. */
  readonly jump: Uint8Array;
  /** The type of its relocation, and then the others that may go through a veneer. All hold any distance below `reach`. */
  readonly types: readonly number[];
  readonly reach: number;
  /**
   * The offsets of the instructions that must run from somewhere else, when a section with these local symbols is at
   * `address`. Only the address within a page of 4096 bytes may matter.
   */
  findHazards(bytes: Uint8Array, address: number, symbols: readonly ElfSymbol[]): number[];
}

/** A GNU property whose bits the output has if all of its objects do. */
export interface Protections {
  readonly property: number;
  /** The bits that the linker's own code suits. */
  readonly features: number;
  /** The dynamic tags that say so of the PLT. */
  readonly tags: readonly number[];
}

/** A machine, as the linker sees it. */
export interface LinkTarget {
  readonly machine: ElfMachine;
  /** Where an executable starts that is not position-independent. */
  readonly baseAddress: number;
  readonly pageSize: number;
  readonly dynamic: DynamicRelocationTypes;
  /**
   * The rule of the relocation whose field is at `offset`, if its type is known. A static executable has no loader to
   * fill in a `thread-descriptor`, so there the rule rewrites the instructions that use one.
   */
  rule(type: number, bytes: Uint8Array, offset: number, isStatic: boolean): RelocationRule | undefined;
  /** Where the executable's thread-local block starts, from the thread pointer. */
  threadBlockOffset(size: number, align: number): number;
  /** The bytes of an entry in the procedure linkage table (PLT). */
  readonly stubSize: number;
  /** Whether a position-independent entry finds the GOT in a register, and so cannot stand for a function's address. */
  readonly stubsNeedTable: boolean;
  /** Writes the entry at `address`, which jumps to what the word at `slot` holds. With `table`, it works at any address. */
  writeStub(out: ByteWriter, address: number, slot: number, table: number | undefined): void;
  readonly detours?: Detours;
  readonly protections?: Protections;
}

/** What to link. */
export interface LinkRequest {
  /** An `executable` is position-independent if all of its code is. A `static` one has no loader, and a fixed address. */
  readonly kind: "executable" | "static" | "library";
  /** The path of the loader. */
  readonly interpreter: string;
  /** The folders in which the loader looks for libraries first. */
  readonly runPaths: readonly string[];
  /** Whether an executable exports every symbol, as a library does, and not only those that its libraries mention. */
  readonly exportsAll: boolean;
  /** The name under which programs ask for a library. */
  readonly soname: string | undefined;
  /** Every object is linked. Archives and shared libraries are searched in order, wherever they stand. */
  readonly files: readonly LinkFile[];
  /**
   * Asked in turn, and again whenever new symbols are needed, for files that define any of those that are still
   * undefined. A shared library from here is loaded by the program only if it does.
   */
  readonly fallbacks?: readonly ((undefinedNames: readonly string[]) => readonly LinkFile[])[];
}

/** A path as a file holds it: UTF-8, one byte a character. */
export const encodeName = (text: string): string => byteString(new TextEncoder().encode(text));

/** The inverse of {@link encodeName}. */
export const decodeName = (name: string): string =>
  new TextDecoder().decode(Uint8Array.from(name, (character) => character.charCodeAt(0)));

/** A name from a file, fit for a message. */
export const printable = (name: string): string => `'${decodeName(name).replace(/\p{Cc}/gu, "?")}'`;
