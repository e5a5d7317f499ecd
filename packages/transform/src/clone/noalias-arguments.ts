// Keeping what `noalias` parameters promise once their function is inlined. Each becomes a scope: the accesses that are
// based on the parameter are in it, and those that cannot be are marked as apart from it. This is done only for a
// function with a loop, where the promise decides what can be hoisted and vectorized.
import { aliases, isIdentifiedObject, loops } from "@ordo/analysis";
import {
  type Analysis,
  type Argument,
  defineAnalysis,
  type Instruction,
  type IrFunction,
  MetadataNode,
} from "@ordo/core";
import { selfNamingNode } from "./scopes.ts";

/** The scopes for one function. Each inlining of it takes copies of them. */
export class ArgumentScopes {
  private readonly scopes: ReadonlyMap<Argument, MetadataNode>;

  constructor(
    private readonly fn: IrFunction,
    promised: readonly Argument[],
  ) {
    const domain = selfNamingNode([]);
    this.scopes = new Map(promised.map((argument) => [argument, selfNamingNode([domain])]));
  }

  /** One list for each scope, as its declaration takes it. */
  get declarations(): MetadataNode[] {
    return [...this.scopes.values()].map((scope) => new MetadataNode([scope]));
  }

  /** Puts the copy of a load or store in its scopes. */
  annotate(original: Instruction, copy: Instruction): void {
    if (original.kind !== "load" && original.kind !== "store") return;
    const analysis = this.fn.analysis(aliases);
    const objects = analysis.objectsOf(original.pointer);
    if (objects === undefined) return;
    const areAllNamed = objects.every((object) => object.kind === "argument" || isIdentifiedObject(object));
    const within: MetadataNode[] = [];
    const apart: MetadataNode[] = [];
    for (const [argument, scope] of this.scopes) {
      if (objects.includes(argument)) within.push(scope);
      else if (areAllNamed || !analysis.mayEscape(argument)) apart.push(scope);
    }
    if (within.length === objects.length) extend(copy, "alias.scope", within);
    extend(copy, "noalias", apart);
  }
}

function extend(copy: Instruction, name: string, scopes: readonly MetadataNode[]): void {
  if (scopes.length > 0)
    copy.setMetadata(name, new MetadataNode([...(copy.getMetadata(name)?.operands ?? []), ...scopes]));
}

/** The scopes of a function's `noalias` parameters, if it has any and they are worth keeping. */
export const argumentScopes: Analysis<ArgumentScopes | undefined> = defineAnalysis({
  name: "noalias-argument-scopes",
  dependsOn: "instructions",
  compute(fn) {
    const promised = fn.arguments.filter((argument) => argument.hasUses && argument.attributes.has("noalias"));
    return promised.length > 0 && fn.analysis(loops).all.length > 0 ? new ArgumentScopes(fn, promised) : undefined;
  },
});
