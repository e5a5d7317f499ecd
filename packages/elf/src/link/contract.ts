// What the linker is given, and what it must be told about a machine.
import type { ByteWriter } from "../byte-writer.ts";
import type { ElfMachine } from "../object/model.ts";

/** An object, an archive or a shared library. */
export interface LinkFile {
  /** Names it in errors. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** A fault in what the linker was given. */
export class LinkError extends Error {
  override readonly name: string = "LinkError";
  /** Further lines that explain the cause or give the remedy. */
  readonly notes: readonly string[];

  constructor(message: string, notes: readonly string[] = []) {
    super(message);
    this.notes = notes;
  }
}

/** What a slot of the global offset table (GOT) holds for a symbol. The last two are pairs for `__tls_get_addr`. */
export type SlotKind = "address" | "thread-offset" | "thread-variable" | "thread-block";

/** A relocation type: its field gets `quantity + addend - origin`. */
export interface RelocationRule {
  /**
   * The symbol's `address`; any address that will do to `call` it; its offset from the thread pointer, or from the
   * start of its module's thread-local block; the address of the GOT; or that of one of its slots there.
   */
  readonly quantity: "address" | "call" | "thread-offset" | "block-offset" | "table" | { readonly slot: SlotKind };
  readonly origin: "zero" | "field" | "table";
  /** The bytes of the field. */
  readonly size: number;
  /** Stores the value, and says whether it fits. */
  write(bytes: Uint8Array, offset: number, value: number): boolean;
}

/** The relocation types that the loader carries out. */
export interface DynamicRelocationTypes {
  readonly word: number;
  readonly slot: number;
  readonly jumpSlot: number;
  readonly copy: number;
  readonly indirect: number;
  readonly threadOffset: number;
  readonly module: number;
  readonly blockOffset: number;
}

/** A machine, as the linker sees it. */
export interface LinkTarget {
  readonly machine: ElfMachine;
  readonly baseAddress: number;
  readonly pageSize: number;
  readonly dynamic: DynamicRelocationTypes;
  /** The rule of the relocation whose field is at `offset`, if its type is known. */
  rule(type: number, bytes: Uint8Array, offset: number): RelocationRule | undefined;
  /** Where the executable's thread-local block starts, from the thread pointer. */
  threadBlockOffset(size: number, align: number): number;
  /** The bytes of an entry in the procedure linkage table (PLT). */
  readonly stubSize: number;
  /** Writes the entry at `address`, which jumps to what the word at `slot` holds. */
  writeStub(out: ByteWriter, address: number, slot: number): void;
}

/** What to link. */
export interface LinkRequest {
  /** The path of the loader. */
  readonly interpreter: string;
  /** Every object is linked. Archives and shared libraries are searched in order, wherever they stand. */
  readonly files: readonly LinkFile[];
  /**
   * Asked in turn, and again whenever new symbols are needed, for a file that defines any of those that are still
   * undefined. A shared library from here is loaded by the program only if it does.
   */
  readonly fallbacks?: readonly ((undefinedNames: readonly string[]) => LinkFile | undefined)[];
}

/** A name from a file, fit for a message. */
export function printable(name: string): string {
  const text = new TextDecoder().decode(Uint8Array.from(name, (character) => character.charCodeAt(0)));
  return `'${text.replace(/\p{Cc}/gu, "?")}'`;
}
