// Which definition of each name a linked module keeps, by the rules of an ELF linker: a strong one over a common one
// over a weak one, and otherwise the first. Of the comdats with one name, the first stays and the others go whole.
import { type Comdat, CompileError, type Global, type Linkage, type Module } from "@ordo/core";

const STRONG = 4;
const STRENGTHS: Partial<Record<Linkage, number>> = { available_externally: 1, common: 3, external: STRONG };

/** Whether a comdat is named after a local symbol, and so has nothing to do with those of other modules. */
export const isLocalComdat = (module: Module, comdat: Comdat): boolean =>
  comdat.selection === "nodeduplicate" || module.getGlobal(comdat.name)?.hasLocalLinkage === true;

/** The symbols of some modules. */
export class Resolution {
  /** For each name that is not local, the globals that have it, in the order of their modules. */
  readonly namesakes: Map<string, Global[]> = new Map();
  private readonly comdats = new Map<string, Comdat>();
  private readonly winners = new Map<string, Global>();

  constructor(modules: readonly Module[]) {
    const globals = modules.flatMap((module) => module.globals);
    for (const { comdat, module } of globals) {
      if (comdat && !isLocalComdat(module, comdat) && !this.comdats.has(comdat.name))
        this.comdats.set(comdat.name, comdat);
    }
    for (const global of globals) {
      if (global.hasLocalLinkage || global.isUnnamed) continue;
      if (!this.namesakes.get(global.name)?.push(global)) this.namesakes.set(global.name, [global]);
      const rival = this.winners.get(global.name);
      if (rival === undefined || this.beats(global, rival)) this.winners.set(global.name, global);
    }
  }

  /** Whether a global is in a comdat that another of the same name replaces. */
  isDiscarded({ comdat, module }: Global): boolean {
    return comdat !== undefined && !isLocalComdat(module, comdat) && this.comdats.get(comdat.name) !== comdat;
  }

  /** The global that stands for all of this one's name. A local one stands for itself. */
  winnerOf(global: Global): Global {
    return global.hasLocalLinkage || global.isUnnamed ? global : this.winners.get(global.name)!;
  }

  private strengthOf(global: Global): number {
    return global.isDeclaration || this.isDiscarded(global) ? 0 : (STRENGTHS[global.linkage] ?? 2);
  }

  private beats(global: Global, rival: Global): boolean {
    const conflict = (problem: string): CompileError =>
      new CompileError(`the symbol ${global.name} ${problem}`, {
        notes: [`in ${rival.module.sourceName || "a module"}, and in ${global.module.sourceName || "another module"}`],
      });
    if ((global.threadLocal === "none") !== (rival.threadLocal === "none")) throw conflict("is thread-local only once");
    if (global.type !== rival.type) throw conflict("is in two address spaces");
    if ((global.linkage === "appending") !== (rival.linkage === "appending")) throw conflict("is appending only once");
    if (global.kind === "function" && global.intrinsic !== "" && global.valueType !== rival.valueType)
      throw conflict("has the types of two versions of LLVM");
    const [ours, theirs] = [this.strengthOf(global), this.strengthOf(rival)];
    if (ours === STRONG && theirs === STRONG) throw conflict("is defined twice");
    if (global.linkage !== "common" || rival.linkage !== "common") return ours > theirs;
    const layout = global.module.dataLayout;
    return layout.sizeOf(global.valueType) > layout.sizeOf(rival.valueType);
  }
}
