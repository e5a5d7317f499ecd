// Variables that no other module can name, judged by all their uses: one that is never written is a constant, and the
// stores to one that is never read are dead.

import { underlyingObject } from "@ordo/analysis";
import {
  defineModulePass,
  foldLoad,
  type Global,
  type GlobalVariable,
  type Module,
  type ModulePass,
  type PassContext,
  stripConstantOffsets,
  type Use,
} from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";
import { summarizeUses, Usage } from "../attributes/pointer-uses.ts";
import { boundVariable } from "./ranges.ts";
import { forEachGlobalIn, forEachHiddenUse, heldConstants } from "./references.ts";

function isCandidate(variable: GlobalVariable): boolean {
  return (
    variable.hasLocalLinkage &&
    !variable.isReadOnly &&
    variable.definiteInitializer !== undefined &&
    variable.section === undefined
  );
}

/** The uses of each candidate, directly or at a constant offset. One whose address is in any other constant has none. */
function findUses(module: Module): Map<Global, Use[]> {
  const candidates = module.variables.filter(isCandidate);
  const uses = new Map<Global, Use[]>(candidates.map((variable) => [variable, variable.uses]));
  if (!candidates.some((variable) => variable.isUsedInConstant)) return uses;
  const giveUp = (global: Global): void => void uses.delete(global);
  for (const global of module.globals) {
    for (const constant of heldConstants(global)) forEachGlobalIn(constant, giveUp);
    if (global.kind !== "function") continue;
    forEachHiddenUse(global, (use, constant) => {
      const { base } = stripConstantOffsets(constant, module.dataLayout);
      if (base.isGlobal()) uses.get(base)?.push(use);
      else forEachGlobalIn(constant, giveUp);
    });
  }
  return uses;
}

function optimizeVariable(variable: GlobalVariable, uses: readonly Use[], context: PassContext): void {
  const ends: Use[] = [];
  const usage = summarizeUses(uses, (use) => void ends.push(use));
  if (usage >= Usage.Returned || ends.some(({ user }) => user.function.hasAttribute("optnone"))) return;
  if ((usage & Usage.Written) === 0) {
    variable.isReadOnly = true;
    context.count("constants");
    for (const { user } of ends) {
      const value =
        user.kind === "load" && user.pointer.isConstant()
          ? foldLoad(user.pointer, user.type, variable.module.dataLayout)
          : undefined;
      if (value !== undefined) user.replaceWith(value);
    }
  } else if ((usage & Usage.Read) === 0) {
    for (const { user } of ends) {
      // Through a phi or select, the store may go elsewhere.
      if (user.kind !== "store" || !user.isAttached || underlyingObject(user.pointer) !== variable) continue;
      eraseWithOperands(user);
      context.count("dead-stores");
    }
  } else if (boundVariable(variable, uses)) context.count("ranges");
}

/** Marks the local variables that are never written constant, and drops the stores to those never read. */
export const globalopt: ModulePass = defineModulePass((module, context) => {
  for (const [variable, uses] of findUses(module)) {
    if (variable.kind === "variable")
      optimizeVariable(
        variable,
        uses.filter(({ user }) => user.isAttached),
        context,
      );
  }
});
