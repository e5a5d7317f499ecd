/**
 * ELF as an object format, a linker, and the glibc system, for any little-endian machine. Bytes go in and bytes come out.
 *
 * @module
 */
export { LinkError, type LinkRequest, type LinkTarget, type RelocationRule } from "./link/contract.ts";
export { findLibrary } from "./link/library-search.ts";
export { linkExecutable } from "./link/link.ts";
export { elfFormat } from "./object/format.ts";
export {
  type ElfMachine,
  type ElfObject,
  ElfSection,
  ElfSymbol,
  SectionFlag,
  SectionType,
  SpecialSection,
  SymbolBinding,
} from "./object/model.ts";
export { readObject } from "./object/read.ts";
export { writeObject } from "./object/write.ts";
export { type GlibcMachine, glibcLinker } from "./system/glibc.ts";
