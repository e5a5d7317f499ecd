// Writes everything in a module that is not code: variables, aliases, and the lists of constructors and destructors.

import { addressOf } from "@ordo/assembler";
import {
  CompileError,
  type Constant,
  constantElement,
  constantParts,
  type Global,
  type GlobalAlias,
  type GlobalVariable,
  quoteName,
  unsupported,
} from "@ordo/core";
import { isFarData } from "./code-model.ts";
import { writeInitializer } from "./initializer.ts";
import { evaluate } from "./link-time-value.ts";
import type { ModuleEmitter } from "./module-emitter.ts";
import { alignOfVariable, isBlank, isEmitted } from "./sections.ts";

const DEFAULT_PRIORITY = 65535;

/** Writes the module's variables and aliases. */
export function writeGlobals(emitter: ModuleEmitter): void {
  for (const global of emitter.module.globals) {
    if (global.kind === "function" || !isEmitted(global)) continue;
    if (global.kind !== "variable") writeAlias(emitter, global);
    else if (global.name === "llvm.global_ctors") writeCallList(emitter, global, ".init_array");
    else if (global.name === "llvm.global_dtors") writeCallList(emitter, global, ".fini_array");
    else if (!isOnlyForCompilers(global)) writeVariable(emitter, global);
  }
}

function isOnlyForCompilers({ name, section }: GlobalVariable): boolean {
  return section === "llvm.metadata" || name === "llvm.used" || name === "llvm.compiler.used";
}

/** Whether the linker allocates the variable. It cannot do so for a thread-local one, or in a given section. */
export function isCommon(global: Global): boolean {
  return global.linkage === "common" && global.threadLocal === "none" && global.section === undefined;
}

function writeVariable(emitter: ModuleEmitter, variable: GlobalVariable): void {
  if (variable.linkage === "appending") throw unsupported("appending linkage on an ordinary variable", variable);
  const { output } = emitter;
  const symbol = emitter.symbolOf(variable);
  const size = emitter.module.dataLayout.sizeOf(variable.valueType);
  if (isCommon(variable)) {
    if (isFarData(variable)) throw unsupported("a large common variable under -mcmodel=medium", variable);
    output.common(symbol, Math.max(size, 1), alignOfVariable(variable));
    return;
  }
  output.switchTo(emitter.sections.of(variable));
  output.align(alignOfVariable(variable));
  emitter.define(variable);
  if (isBlank(variable.initializer!)) output.zeros(size);
  else writeInitializer(emitter, variable.initializer!, `@${quoteName(variable.name)}`);
  // Empty variables still have different addresses, except in a section that the program lays out itself.
  if (size === 0 && variable.section === undefined) output.zeros(1);
  output.setSize(symbol, addressOf(undefined, size));
}

function writeAlias(emitter: ModuleEmitter, alias: GlobalAlias): void {
  const { dataLayout } = emitter.module;
  const seen = new Set<Constant>();
  let target: Constant = alias;
  let offset = 0;
  while (target === alias || target.kind === "alias") {
    const value = evaluate((target as GlobalAlias).target, dataLayout);
    if (value?.plus === undefined || value.minus !== undefined || seen.has(value.plus)) {
      throw new CompileError(`the ${alias.kind} @${quoteName(alias.name)} does not name a place in this module`);
    }
    seen.add(value.plus);
    target = value.plus;
    offset += Number(BigInt.asIntN(dataLayout.pointerBits, value.addend));
  }
  const symbol = emitter.symbolOf(alias);
  if (target.kind === "ifunc") symbol.type = "ifunc";
  emitter.output.equate(symbol, addressOf(emitter.symbolOf(target as Global), offset));
  if (target.kind === "variable" && alias.valueType.kind !== "function") {
    emitter.output.setSize(symbol, addressOf(undefined, dataLayout.sizeOf(alias.valueType)));
  }
}

// The linker orders the sections by the priorities in their names.
function writeCallList(emitter: ModuleEmitter, list: GlobalVariable, sectionName: string): void {
  for (const entry of constantParts(list.initializer!)) {
    const [priority, callee, key] = [0, 1, 2].map((index) => constantElement(entry, index));
    if (priority?.kind !== "int" || callee === undefined || isBlank(callee)) continue;
    const owner = key?.isGlobal() ? key : undefined;
    // Whoever defines the key also initializes it.
    if (owner !== undefined && !isEmitted(owner)) continue;
    const suffix = priority.value >= DEFAULT_PRIORITY ? "" : `.${String(priority.value).padStart(5, "0")}`;
    emitter.output.switchTo(emitter.sections.beside(owner, sectionName + suffix));
    emitter.output.align(emitter.output.machine.wordSize);
    writeInitializer(emitter, callee, `@${list.name}`);
  }
}
