// The entries for code: a function, its blocks and inlined calls, and the variables in each. A scope has an entry only
// if it has code. Each copy of a variable is described in full, so an inlined function's own entry is just its heading.
import type { CompiledFunction, VariableLocation } from "@ordo/assembler";
import type { MetadataNode } from "@ordo/core";
import { Op, Tag } from "./constants.ts";
import { type Declarations, listOf, resultOf } from "./declarations.ts";
import { Entry } from "./entries.ts";
import type { Lists } from "./lists.ts";

const MAX_DEPTH = 10_000;
/** `DW_CC_nocall`: a debugger must not call the function, or look for its result. */
const NO_CALL = 3;

/** A function or block of the source, in one copy of that function. */
interface Scope {
  readonly node: MetadataNode;
  readonly inlinedAt: MetadataNode | undefined;
  parent: Scope | undefined;
  /** Pairs of places. */
  readonly ranges: [from: number, to: number][];
  readonly variables: Map<MetadataNode, VariableLocation[]>;
  readonly entry: Entry;
}

/** A scope that only changes the file is part of the one around it. */
function properScope(node: MetadataNode | undefined): MetadataNode | undefined {
  let scope = node;
  for (let depth = 0; scope?.tag === "DILexicalBlockFile" && depth < MAX_DEPTH; depth++) scope = scope.node("scope");
  return scope;
}

/** The scopes of one function. */
export class FunctionScopes {
  private readonly fn: CompiledFunction;
  private readonly top: Scope;
  /** The function is first, and no scope comes before the one around it. */
  private readonly all: Scope[] = [];
  private readonly byCall = new Map<MetadataNode | undefined, Map<MetadataNode, Scope>>();

  constructor(fn: CompiledFunction, subprogram: MetadataNode) {
    const { spans, places, variables } = fn;
    this.fn = fn;
    this.top = this.add(subprogram, undefined);
    this.all.push(this.top);
    for (const [index, { from, scope, inlinedAt }] of spans.entries()) {
      const to = spans[index + 1]?.from ?? places.length;
      for (let around = this.scopeOf(scope, inlinedAt); around !== this.top; around = around.parent!) {
        const last = around.ranges.at(-1);
        if (last?.[1] === from) last[1] = to;
        else around.ranges.push([from, to]);
      }
    }
    this.top.ranges.push([0, places.length]);
    for (const { node, inlinedAt } of this.all) {
      for (const variable of listOf(node, "retainedNodes")) this.partsOf(variable, inlinedAt);
    }
    for (const part of variables) this.partsOf(part.variable, part.inlinedAt)?.push(part);
  }

  /** The function, and each that is inlined into it, once for every copy. */
  get subprograms(): MetadataNode[] {
    return this.all.flatMap(({ node }) => (node.tag === "DISubprogram" ? node : []));
  }

  /** Makes the entries. With `isOnlyCopy`, the function's code and heading share one. */
  describe(declarations: Declarations, lists: Lists, isOnlyCopy: boolean): void {
    const { fn, top } = this;
    const heading = declarations.entryOf(top.node)!;
    const entryOf = (scope: Scope): Entry => (scope === top && isOnlyCopy ? heading : scope.entry);
    if (!isOnlyCopy) declarations.root.adopt(top.entry).set({ abstract_origin: heading });
    const hasLostResult = fn.source!.functionType.result.kind === "void" && resultOf(top.node)?.tag === "DIBasicType";
    entryOf(top).set({ frame_base: [Op.call_frame_cfa], calling_convention: hasLostResult ? NO_CALL : undefined });
    for (const scope of this.all) {
      const { node, inlinedAt, parent, ranges, variables } = scope;
      const entry = entryOf(scope);
      lists.cover(
        entry,
        ranges.map(([from, to]) => [fn.places[from], fn.places[to] ?? fn.end]),
      );
      if (parent !== undefined) entryOf(parent).adopt(entry);
      if (entry.tag === Tag.inlined_subroutine) {
        entry.set({
          abstract_origin: declarations.entryOf(node),
          call_file: declarations.fileOf(inlinedAt!.node("scope")),
          call_line: inlinedAt!.number("line") ?? 0,
          call_column: inlinedAt!.number("column"),
        });
      }
      const rank = (variable: MetadataNode): number =>
        variable.number("arg") ?? 2 ** 20 + (variable.number("line") ?? 0);
      for (const [variable, parts] of [...variables].sort(([a], [b]) => rank(a) - rank(b))) {
        const child = entry.adopt(new Entry(variable.number("arg") ? Tag.formal_parameter : Tag.variable));
        declarations.name(child, variable).set({ location: parts.length > 0 ? lists.locate(parts, fn) : undefined });
        if (isOnlyCopy && inlinedAt === undefined) declarations.locals.set(variable, child);
      }
    }
    if (fn.source!.functionType.isVariadic) entryOf(top).adopt(new Entry(Tag.unspecified_parameters));
  }

  private partsOf(variable: MetadataNode, inlinedAt: MetadataNode | undefined): VariableLocation[] | undefined {
    const scope = this.byCall.get(inlinedAt)?.get(properScope(variable.node("scope"))!);
    if (variable.tag === "DILocalVariable" && scope?.variables.has(variable) === false)
      scope.variables.set(variable, []);
    return scope?.variables.get(variable);
  }

  private add(node: MetadataNode, inlinedAt: MetadataNode | undefined): Scope {
    const tag = node.tag !== "DISubprogram" ? Tag.lexical_block : inlinedAt ? Tag.inlined_subroutine : Tag.subprogram;
    const scope: Scope = {
      node,
      inlinedAt,
      parent: undefined,
      ranges: [],
      variables: new Map(),
      entry: new Entry(tag),
    };
    if (!this.byCall.get(inlinedAt)?.set(node, scope)) this.byCall.set(inlinedAt, new Map([[node, scope]]));
    return scope;
  }

  /** Makes a scope, and those around it. One that does not lead to the function counts as directly in it. */
  private scopeOf(innermost: MetadataNode | undefined, call: MetadataNode | undefined): Scope {
    const made: Scope[] = [];
    let [node, inlinedAt] = [properScope(innermost), call];
    let known = node && this.byCall.get(inlinedAt)?.get(node);
    while (known === undefined && (node?.tag === "DILexicalBlock" || (node?.tag === "DISubprogram" && inlinedAt))) {
      made.push(this.add(node, inlinedAt));
      const outer: MetadataNode = node.tag === "DISubprogram" ? inlinedAt! : node;
      if (outer !== node) inlinedAt = outer.node("inlinedAt");
      node = properScope(outer.node("scope"));
      known = node && this.byCall.get(inlinedAt)?.get(node);
    }
    let parent = known?.parent === undefined ? this.top : known;
    for (const scope of made.reverse()) {
      scope.parent = parent;
      this.all.push(scope);
      parent = scope;
    }
    return parent;
  }
}
