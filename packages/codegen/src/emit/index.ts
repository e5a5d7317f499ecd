export type { BranchForm, FixupKind, ObjectFormat, RelaxableBranch } from "./format.ts";
export { type EmitterOptions, ModuleEmitter, type Output } from "./module-emitter.ts";
export type { ObjectOutput } from "./object/output.ts";
export type { OutputBase, Section } from "./output.ts";
export type { SectionTable } from "./sections.ts";
export { type AssemblySymbol, addressOf, type Expression } from "./symbol.ts";
export { FRAME_DIRECTIVE_NAMES, SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES, type TextOutput } from "./text/output.ts";
