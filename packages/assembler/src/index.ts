/**
 * The part of an assembler that is the same for every machine and every object format. What is written to an
 * {@link Output}, by a code generator or by an {@link AssemblyReader}, becomes a {@link CompiledModule}.
 *
 * @module
 */
export { Archive, isArchive, sampleOfArchive } from "./archive.ts";
export { alignUp, ByteWriter, storeInteger, storeWithin } from "./bytes.ts";
export type {
  CompiledFunction,
  CompiledModule,
  CompiledSection,
  Fixup,
  ObjectFormat,
  SourcePosition,
  ValuePlace,
  VariableLocation,
  VariableRange,
} from "./compiled.ts";
export { type EncodedPointer, type FrameDescription, type FrameDirective, PointerEncoding } from "./frame.ts";
export type { BranchForm, FixupKind, MachineEncoding, RelaxableBranch } from "./machine.ts";
export { newOutput, type Output } from "./new-output.ts";
export type { ObjectOutput } from "./object/output.ts";
export { type ExpressionReader, isAbsolute, type Sum, toExpression } from "./read/expressions.ts";
export { AssemblyReader, type InstructionParser } from "./read/reader.ts";
export type { Statement } from "./read/tokens.ts";
export type { Section } from "./section.ts";
export { type AssemblySymbol, addressOf, distance, type Expression } from "./symbol.ts";
export { Table, withTables } from "./table.ts";
export type { TextOutput } from "./text/output.ts";
