/**
 * ELF objects, unwind and line tables, and a linker, for any little-endian machine. Bytes go in and bytes come out.
 *
 * @module
 */
export { alignUp, ByteWriter, storeInteger, ulebSize } from "./byte-writer.ts";
export { LinkError, type LinkFile, type LinkRequest, type LinkTarget, type RelocationRule } from "./link/contract.ts";
export { findLibrary } from "./link/library-search.ts";
export { linkExecutable } from "./link/link.ts";
export * from "./object/model.ts";
export { readObject } from "./object/read.ts";
export { writeObject } from "./object/write.ts";
export { type GlibcMachine, glibcLinker } from "./system/glibc.ts";
export * from "./tables/lines.ts";
export * from "./tables/table.ts";
export * from "./tables/unwind.ts";
