// Erases the globals that nothing which must be kept can reach. The members of a comdat live or die together.
import { type Comdat, defineModulePass, type Global, type IrFunction, type Module, type ModulePass } from "@ordo/core";
import { forEachGlobalIn, forEachHiddenUse, heldConstants } from "./references.ts";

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
    fn.attachments = [];
  }
}

function append<Key>(lists: Map<Key, Global[]>, key: Key, global: Global): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [global]);
  else list.push(global);
}

function findLive(globals: readonly Global[]): Set<Global> {
  const live = new Set<Global>();
  /** What lives if a function or a comdat does. */
  const needs = new Map<Global | Comdat, Global[]>();
  let hiddenCount = 0;
  for (let i = 0; i < globals.length; i++) {
    const global = globals[i];
    if (global.isUsedInConstant) hiddenCount++;
    if (!global.isDeclaration && !global.isDiscardable) {
      live.add(global);
      continue;
    }
    if (global.comdat !== undefined) append(needs, global.comdat, global);
    let last: IrFunction | undefined;
    for (let use = global.firstUse; use !== null; use = use.next) {
      const user = use.user.block?.function;
      if (user !== last) append(needs, user, global);
      last = user;
    }
  }

  // Only a body shows the constants in it, so bodies are read last, and while some global in a constant may be dead.
  const keep = (global: Global): void => void live.add(global);
  const unread: IrFunction[] = [];
  let seen = 0;
  for (const global of live) {
    if (global.isUsedInConstant) hiddenCount--;
    needs.get(global)?.forEach(keep);
    if (global.comdat !== undefined) needs.get(global.comdat)?.forEach(keep);
    for (const constant of heldConstants(global)) forEachGlobalIn(constant, keep);
    if (global.kind === "function") unread.push(global);
    for (seen++; seen === live.size && hiddenCount > 0 && unread.length > 0; )
      forEachHiddenUse(unread.pop()!, (_, constant) => forEachGlobalIn(constant, keep));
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
