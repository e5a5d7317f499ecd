// Erases the globals that nothing which must be kept can reach. The members of a comdat live or die together.
import { type Comdat, defineModulePass, type Global, type Module, type ModulePass } from "@ordo/core";
import { forEachAddressUse, forEachGlobalIn, heldConstants } from "./references.ts";

/** The options of `globaldce`. */
export interface DeadGlobalOptions {
  readonly "drop-available": boolean;
}

/** An `available_externally` body is there only to be inlined. */
function dropAvailableBodies(module: Module): void {
  for (const fn of module.functions) {
    if (fn.linkage !== "available_externally") continue;
    fn.eraseBody();
    fn.linkage = "external";
    fn.personality = undefined;
    fn.attachments = [];
  }
}

function findLive(globals: readonly Global[]): Set<Global> {
  const members = new Map<Comdat | undefined, Global[]>();
  for (const global of globals) {
    if (global.comdat === undefined) continue;
    if (!members.has(global.comdat)) members.set(global.comdat, []);
    members.get(global.comdat)!.push(global);
  }
  const live = new Set(globals.filter((global) => !global.isDeclaration && !global.isDiscardable));
  const keep = (global: Global): void => void live.add(global);
  for (const global of live) {
    members.get(global.comdat)?.forEach(keep);
    for (const constant of heldConstants(global)) forEachGlobalIn(constant, keep);
    if (global.kind === "function") forEachAddressUse(global, (_, constant) => forEachGlobalIn(constant, keep));
  }
  return live;
}

/** Erases unused functions, variables and declarations. */
export const globaldce: ModulePass<DeadGlobalOptions> = defineModulePass((module, context) => {
  if (context.options["drop-available"]) dropAvailableBodies(module);
  const { globals } = module;
  const live = findLive(globals);
  for (const global of globals) if (!live.has(global)) module.erase(global);
  context.count("erased", globals.length - live.size);
});
