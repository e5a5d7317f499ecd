// Decides which modules of a program are linked as IR, and so optimized together. Only neighbours are, which keeps the
// order of constructors and of weak definitions, and only where one object means what several would.
import { findRequest, type Module } from "@ordo/core";
import { linkModules } from "@ordo/transform";

/** Past this many instructions a group is closed, so that a large program needs no more memory than a large module. */
const MAX_INSTRUCTIONS = 500_000;

const NAMED_LABEL = /(^|[\n;])\s*[a-z_.][\w.]*:/i;

/** Assembly may define labels of its own, or name the module's local symbols, which linking may have to rename. */
function hasNamesInAssembly(module: Module): boolean {
  if (module.assembly.length > 0) return true;
  for (const fn of module.functions) {
    for (const instruction of fn.instructions) {
      const callee = instruction.operandCount > 0 ? instruction.operand(instruction.operandCount - 1) : undefined;
      if (callee?.kind !== "asm") continue;
      const { text } = callee.assembly;
      if (NAMED_LABEL.test(text) || text.split(/[^\w.]+/).some((word) => module.getGlobal(word)?.hasLocalLinkage))
        return true;
    }
  }
  return false;
}

/** What modules must share. A flag holds for all the code of its object, so those that change code are among it. */
function settingsOf(module: Module): string {
  const flags = (module.namedMetadata.get("llvm.module.flags") ?? []).flatMap((flag) => {
    const name = flag.text(1)!;
    const request = findRequest(`!"${name}"`);
    const value = String(flag.text(2) ?? flag.number(2));
    const isIdle = request?.effect === "hint" || request?.neutralValues?.includes(value) || /^PI[CE] Level$/.test(name);
    return isIdle ? [] : [`${name}=${value}`];
  });
  return JSON.stringify([module.triple.replace(/-(pc|unknown)(?=-)/, ""), module.dataLayout.text, flags.sort()]);
}

const sizeOf = (module: Module): number => module.functions.reduce((sum, fn) => sum + fn.valueIdLimit, 0);

/** A module of a program. */
export interface Member {
  /** Names it in errors. */
  readonly name: string;
  readonly module: Module;
  /** Whether only the compilation holds it. */
  readonly isOwned: boolean;
}

/** Neighbouring modules that can be linked into one. Each has its triple and layout. */
export class ModuleGroup {
  private readonly members: Member[] = [];
  private size = 0;

  get isEmpty(): boolean {
    return this.members.length === 0;
  }

  /** Whether a module can join those that are here. */
  admits(module: Module): boolean {
    const first = this.members[0].module;
    if (this.size + sizeOf(module) > MAX_INSTRUCTIONS || settingsOf(module) !== settingsOf(first)) return false;
    return !hasNamesInAssembly(module) && (this.members.length > 1 || !hasNamesInAssembly(first));
  }

  add(member: Member): void {
    this.members.push(member);
    this.size += sizeOf(member.module);
  }

  /** The one module for the group, which is empty afterwards. */
  link(): Member {
    const members = this.members.splice(0);
    this.size = 0;
    if (members.length === 1) return members[0];
    // The errors of linking name a module by its source.
    for (const { name, module, isOwned } of members) if (isOwned) module.sourceName = name;
    const module = linkModules(members.map((member) => member.module));
    return { name: members.map(({ name }) => name).join(", "), module, isOwned: true };
  }
}
