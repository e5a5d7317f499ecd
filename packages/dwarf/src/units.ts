// The debugging information of a module, in DWARF 5: a unit for each `!DICompileUnit`. No unit refers to another, so a
// type or an inlined function that two of them need is described in both.
import { type AssemblySymbol, addressOf, type CompiledFunction, type CompiledModule, Table } from "@ordo/assembler";
import { DebugExpression, type MetadataNode, sourcePathOf } from "@ordo/core";
import { Attribute, LANGUAGES, Op } from "./constants.ts";
import { Declarations, listOf } from "./declarations.ts";
import { type AttributeValue, EntryWriter, endOf } from "./entries.ts";
import { writeLineTable } from "./lines.ts";
import { Lists } from "./lists.ts";
import { piecesOf } from "./programs.ts";
import { copiedSubprograms, FunctionScopes } from "./scopes.ts";

/** `DW_INL_inlined`. */
const INLINED = 1;

/** The `.debug_` sections of a module. For text, the assembler makes the line table. */
export function debugTables(module: CompiledModule): Table[] {
  const units = functionsByUnit(module);
  if (units.size === 0) return [];
  const { wordSize } = module.machine;
  const files = new Map(module.files.map((path, index) => [path, index + 1]));
  const [lines, lists, writer] = [new Table(".debug_line"), new Lists(module), new EntryWriter(wordSize)];
  const symbols = symbolsByDescription(module);
  for (const [unit, functions] of units) {
    const declarations = new Declarations(writer.newUnit(), files);
    const { root } = declarations.unit;
    const file = unit?.node("file");
    root
      .set(Attribute.producer, unit?.text("producer") || "Ordo")
      .set(Attribute.language, LANGUAGES.get(unit?.text("language")) ?? unit?.number("language"))
      .set(Attribute.name, file?.text("filename") || sourcePathOf(file))
      .set(Attribute.comp_dir, file?.text("directory"))
      .set(Attribute.stmt_list, endOf(lines));
    if (functions.length > 0)
      lists.cover(
        root,
        functions.map(({ start, end }) => [start, end]),
      );
    describeFunctions(functions, declarations, lists);
    for (const global of listOf(unit, "globals")) {
      // String literals are listed too, without a name.
      if (!global.node("var")?.text("name")) continue;
      const location = locateGlobal(global, symbols.get(global), module);
      const entry = declarations.entryOf(global.node("var"));
      if (entry?.length === 0) entry.set(Attribute.location, location);
    }
    for (const field of ["enums", "retainedTypes", "imports"])
      for (const node of listOf(unit, field)) declarations.entryOf(node);
    declarations.finish();
    writer.writeUnit(declarations.unit);
    if (module.text === undefined) writeLineTable(lines, file, [...files.keys()], functions, wordSize);
    else if (!lines.files.has(0)) lines.files.set(0, sourcePathOf(file));
  }
  for (const [path, number] of files) if (number > module.files.length) lines.files.set(number, path);
  return [...writer.finish(), ...lists.finish(), lines];
}

function functionsByUnit({ source, functions }: CompiledModule): Map<MetadataNode | undefined, CompiledFunction[]> {
  const listed = source.namedMetadata.get("llvm.dbg.cu") ?? [];
  const units = new Map<MetadataNode | undefined, CompiledFunction[]>(listed.map((unit) => [unit, []]));
  for (const fn of functions) {
    const subprogram = fn.source?.getMetadata("dbg");
    const unit = subprogram?.node("unit") ?? listed[0];
    if (subprogram?.tag === "DISubprogram" && !units.get(unit)?.push(fn)) units.set(unit, [fn]);
  }
  // Such a unit gives locations only for the sake of remarks.
  for (const unit of listed) if (unit.text("emissionKind") === "NoDebug") units.delete(unit);
  return units;
}

function describeFunctions(functions: readonly CompiledFunction[], declarations: Declarations, lists: Lists): void {
  const copied = copiedSubprograms(functions);
  for (const subprogram of copied) declarations.entryOf(subprogram)!.set(Attribute.inline, INLINED);
  for (const fn of functions) {
    const subprogram = fn.source!.getMetadata("dbg")!;
    new FunctionScopes(fn, subprogram).describe(declarations, lists, !copied.has(subprogram));
  }
}

/** The symbol of each `!DIGlobalVariableExpression` that is attached to a definition. */
function symbolsByDescription({ symbols }: CompiledModule): Map<MetadataNode, AssemblySymbol> {
  const attached = symbols.flatMap((symbol) =>
    (symbol.global?.attachments ?? []).map(({ node }) => [node, symbol] as const),
  );
  return new Map(attached);
}

function locateGlobal(
  global: MetadataNode,
  symbol: AssemblySymbol | undefined,
  { machine }: CompiledModule,
): AttributeValue | undefined {
  const { operations, fragment } = DebugExpression.from(global.node("expr"));
  const { wordSize } = machine;
  const bits = 8 * wordSize;
  if (fragment !== undefined) return undefined;
  if (symbol === undefined) {
    const [opcode, value, last] = operations;
    if (opcode !== "DW_OP_constu" || typeof value !== "bigint" || last !== "DW_OP_stack_value") return undefined;
    return piecesOf(
      { places: [{ kind: "constant", value }], bits: 64, operations: [], isAddress: false },
      wordSize,
    )![0][0];
  }
  if (symbol.type !== "tls") {
    return piecesOf(
      { places: [{ kind: "symbol", symbol, offset: 0 }], bits, operations, isAddress: true },
      wordSize,
    )?.[0][0];
  }
  const offset = { ...addressOf(symbol), modifier: "DTPOFF" };
  if (operations.length > 0 || machine.dataFixup(wordSize, false, offset.modifier) === undefined) return undefined;
  return [wordSize === 8 ? Op.const8u : Op.const4u, offset, Op.form_tls_address];
}
