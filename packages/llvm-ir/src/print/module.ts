// Printing modules and functions as LLVM 22 text.
import {
  type Comdat,
  type Global,
  type GlobalAlias,
  type GlobalVariable,
  type IrFunction,
  type Module,
  quoteName,
} from "@ordo/core";
import { quote } from "../spelling.ts";
import { instructionText, recordText } from "./instruction.ts";
import { LocalNames } from "./names.ts";
import { OperandPrinter, printMetadataName } from "./operands.ts";

type Part = string | false | undefined;

const join = (parts: readonly Part[], separator = " "): string => parts.filter(Boolean).join(separator);

function prefix(global: Global): string {
  const { linkage, visibility } = global;
  const spellsLinkage = linkage !== "external" || (global.kind === "variable" && global.isDeclaration);
  const isLocal = global.hasLocalLinkage;
  const spellsDsoLocal = global.isMarkedDsoLocal && !isLocal && visibility === "default";
  return join([
    spellsLinkage && linkage,
    spellsDsoLocal && "dso_local",
    !isLocal && visibility !== "default" && visibility,
    global.dllStorage,
  ]);
}

function storage(global: Global): string {
  const { threadLocal } = global;
  const model =
    threadLocal !== "none" && (threadLocal === "generaldynamic" ? "thread_local" : `thread_local(${threadLocal})`);
  const space = global.type.kind === "pointer" && global.type.addressSpace;
  return join([model, global.unnamedAddress, space !== 0 && `addrspace(${space})`]);
}

function placement({ section, partition, comdat, name, align, isUnnamed }: Global): Part[] {
  return [
    section !== undefined && `section ${quote(section)}`,
    partition !== undefined && `partition ${quote(partition)}`,
    comdat && (comdat.name === name && !isUnnamed ? "comdat" : `comdat($${quoteName(comdat.name)})`),
    align !== 0 && `align ${align}`,
  ];
}

function variableText(printer: OperandPrinter, variable: GlobalVariable): string {
  const { initializer } = variable;
  const head = join([
    `${printer.value(variable)} =`,
    prefix(variable),
    storage(variable),
    variable.isExternallyInitialized && "externally_initialized",
    variable.isReadOnly ? "constant" : "global",
    initializer ? printer.typed(initializer) : printer.type(variable.valueType),
  ]);
  const text = join([head, ...placement(variable), ...variable.annotations], ", ");
  return text + printer.attachments(variable.attachments, ", ") + printer.group(variable.attributes);
}

function aliasText(printer: OperandPrinter, alias: GlobalAlias): string {
  const { target, partition } = alias;
  const head = join([
    `${printer.value(alias)} =`,
    prefix(alias),
    storage(alias),
    alias.kind,
    printer.type(alias.valueType),
  ]);
  const subject = target.kind === "expression" ? printer.value(target) : printer.typed(target);
  return join([head, subject, partition !== undefined && `partition ${quote(partition)}`], ", ");
}

function functionText(printer: OperandPrinter, fn: IrFunction): string {
  const { attributes, functionType, isDeclaration, garbageCollector } = fn;
  printer.locals = new LocalNames(fn);
  const parameters = fn.arguments.map(
    (argument) =>
      `${printer.type(argument.type)}${printer.attributes(argument.attributes)}${isDeclaration ? "" : ` ${printer.value(argument)}`}`,
  );
  const attachments = printer.attachments(fn.attachments, " ").trim();
  const head = join([
    ...(isDeclaration ? ["declare", attachments] : ["define"]),
    prefix(fn),
    fn.callingConvention !== "ccc" && fn.callingConvention,
    printer.attributes(attributes.result).trim(),
    printer.type(functionType.result),
    `${printer.value(fn)}(${join([...parameters, functionType.isVariadic && "..."], ", ")})`,
    storage(fn),
    printer.group(attributes.function).trim(),
    ...placement(fn),
    garbageCollector !== undefined && `gc ${quote(garbageCollector)}`,
    ...(["prefix", "prologue", "personality"] as const).map((key) => fn[key] && `${key} ${printer.typed(fn[key])}`),
  ]);
  return isDeclaration ? head : `${join([head, attachments])} {\n${bodyLines(printer, fn).join("\n")}\n}`;
}

function bodyLines(printer: OperandPrinter, fn: IrFunction): string[] {
  const lines: string[] = [];
  const records = fn.debugRecords;
  for (const block of fn.blocks) {
    if (block !== fn.entry) lines.push("");
    if (block !== fn.entry || block.name !== "") lines.push(`${printer.locals.block(block)}:`);
    for (const instruction of block) {
      for (const record of records?.before(instruction) ?? []) lines.push(`    ${recordText(printer, record)}`);
      lines.push(`  ${instructionText(printer, instruction)}`);
    }
  }
  return lines;
}

/** Maps a `Map` that grows while it is being walked. */
function drain<K, V>(map: Map<K, V>, print: (key: K, value: V) => string): string[] {
  const lines: string[] = [];
  for (const [key, value] of map) lines.push(print(key, value));
  return lines;
}

function printerOf(module: Module): OperandPrinter {
  return new OperandPrinter(module, [...module.variables, ...module.aliases, ...module.functions]);
}

/** A module as LLVM 22 text. Reading it gives the same module again. */
export function printModule(module: Module): string {
  const printer = printerOf(module);
  const { sourceName, dataLayout, triple } = module;
  const comdats = new Set(module.globals.flatMap(({ comdat }): Comdat[] => (comdat ? [comdat] : [])));
  const variables = module.variables.map((variable) => variableText(printer, variable));
  const aliases = module.aliases.map((alias) => aliasText(printer, alias));
  const named = drain(
    module.namedMetadata,
    (name, nodes) => `${printMetadataName(name)} = !{${nodes.map((node) => printer.metadata(node)).join(", ")}}`,
  );
  const functions = module.functions.map((fn) => [functionText(printer, fn)]);
  const nodes = drain(printer.nodes, (node, number) => `!${number} = ${printer.nodeBody(node)}`);
  const sections: Part[][] = [
    [
      sourceName && `source_filename = ${quote(sourceName)}`,
      dataLayout.text && `target datalayout = ${quote(dataLayout.text)}`,
      triple && `target triple = ${quote(triple)}`,
    ],
    module.assembly.map((line) => `module asm ${quote(line)}`),
    drain(printer.structs, (type, name) => `${name} = type ${printer.structBody(type)}`),
    [...comdats].map(({ name, selection }) => `$${quoteName(name)} = comdat ${selection}`),
    variables,
    aliases,
    ...functions,
    drain(printer.groups, (text, number) => `attributes #${number} = {${text} }`),
    named,
    nodes,
  ];
  return `${join(
    sections.map((lines) => join(lines, "\n")),
    "\n\n",
  )}\n`;
}

/** One function as text, without the definitions of the types, attribute groups and metadata that it mentions. */
export function printFunction(fn: IrFunction): string {
  return `${functionText(printerOf(fn.module), fn)}\n`;
}
