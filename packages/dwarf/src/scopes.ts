// The entries for code: a function, its blocks and inlined calls, and the variables in each. A scope has an entry only
// if it has code. Each copy of a variable is described in full, so an inlined function's own entry is just its heading.
import type { CompiledFunction, VariableLocation } from "@ordo/assembler";
import type { MetadataNode } from "@ordo/core";
import { Attribute, Op, Tag } from "./constants.ts";
import { type Declarations, listOf, resultOf } from "./declarations.ts";
import type { Entry } from "./entries.ts";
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
  variables: Map<MetadataNode, VariableLocation[]> | undefined;
  entry: Entry | undefined;
}

/** A scope that only changes the file is part of the one around it. */
function properScope(node: MetadataNode | undefined): MetadataNode | undefined {
  let scope = node;
  for (let depth = 0; scope?.tag === "DILexicalBlockFile" && depth < MAX_DEPTH; depth++) scope = scope.node("scope");
  return scope;
}

const rankOf = (variable: MetadataNode): number => variable.number("arg") ?? 2 ** 20 + (variable.number("line") ?? 0);

/** The parameters of a scope, and then its other variables. */
function inSourceOrder({ variables }: Scope): MetadataNode[] {
  return variables === undefined ? [] : Array.from(variables.keys()).sort((a, b) => rankOf(a) - rankOf(b));
}

/** The functions of the source that have more copies in `functions` than one of their own. */
export function copiedSubprograms(functions: readonly CompiledFunction[]): Set<MetadataNode> {
  const [seen, copied] = [new Set<MetadataNode>(), new Set<MetadataNode>()];
  for (const fn of functions) {
    const subprogram = fn.source!.getMetadata("dbg")!;
    (seen.has(subprogram) ? copied : seen).add(subprogram);
    for (const span of fn.spans) {
      let { scope, inlinedAt } = span;
      // What is around a call that has been met before is known.
      for (; inlinedAt !== undefined; scope = inlinedAt.node("scope"), inlinedAt = inlinedAt.node("inlinedAt")) {
        for (let depth = 0; scope?.tag.startsWith("DILexicalBlock") && depth < MAX_DEPTH; depth++)
          scope = scope.node("scope");
        if (scope?.tag === "DISubprogram") copied.add(scope);
        if (seen.has(inlinedAt)) break;
        seen.add(inlinedAt);
      }
    }
  }
  return copied;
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
    for (let index = 0; index < spans.length; index++) {
      const { from, scope, inlinedAt } = spans[index];
      const to = index + 1 < spans.length ? spans[index + 1].from : places.length;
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

  /** Makes the entries. With `isOnlyCopy`, the function's code and heading share one. */
  describe(declarations: Declarations, lists: Lists, isOnlyCopy: boolean): void {
    const { fn, top } = this;
    const { result, isVariadic } = fn.source!.functionType;
    const heading = declarations.entryOf(top.node)!;
    const hasLostResult = result.kind === "void" && resultOf(top.node)?.tag === "DIBasicType";
    top.entry = isOnlyCopy
      ? heading
      : declarations.unit.root.addChild(Tag.subprogram).set(Attribute.abstract_origin, heading);
    top.entry
      .set(Attribute.frame_base, [Op.call_frame_cfa])
      .set(Attribute.calling_convention, hasLostResult ? NO_CALL : undefined);
    for (const scope of this.all) {
      const { node, inlinedAt, parent, ranges } = scope;
      scope.entry ??= parent!.entry!.addChild(node.tag === "DISubprogram" ? Tag.inlined_subroutine : Tag.lexical_block);
      const { entry } = scope;
      lists.cover(
        entry,
        ranges.map((range) => [fn.places[range[0]], fn.places[range[1]] ?? fn.end]),
      );
      if (entry.tag === Tag.inlined_subroutine) {
        entry
          .set(Attribute.abstract_origin, declarations.entryOf(node))
          .set(Attribute.call_file, declarations.fileOf(inlinedAt!.node("scope")))
          .set(Attribute.call_line, inlinedAt!.number("line") ?? 0)
          .set(Attribute.call_column, inlinedAt!.number("column"));
      }
      for (const variable of inSourceOrder(scope)) {
        const parts = scope.variables!.get(variable)!;
        const child = entry.addChild(variable.number("arg") ? Tag.formal_parameter : Tag.variable);
        declarations
          .name(child, variable)
          .set(Attribute.location, parts.length > 0 ? lists.locate(parts, fn) : undefined);
        if (isOnlyCopy && inlinedAt === undefined) declarations.locals.set(variable, child);
      }
    }
    if (isVariadic) top.entry.addChild(Tag.unspecified_parameters);
  }

  private partsOf(variable: MetadataNode, inlinedAt: MetadataNode | undefined): VariableLocation[] | undefined {
    const scope = this.byCall.get(inlinedAt)?.get(properScope(variable.node("scope"))!);
    if (scope === undefined || variable.tag !== "DILocalVariable") return undefined;
    scope.variables ??= new Map();
    if (!scope.variables.has(variable)) scope.variables.set(variable, []);
    return scope.variables.get(variable);
  }

  private add(node: MetadataNode, inlinedAt: MetadataNode | undefined): Scope {
    const scope: Scope = { node, inlinedAt, parent: undefined, ranges: [], variables: undefined, entry: undefined };
    if (!this.byCall.has(inlinedAt)) this.byCall.set(inlinedAt, new Map());
    this.byCall.get(inlinedAt)!.set(node, scope);
    return scope;
  }

  /** Makes a scope, and those around it. One that does not lead to the function counts as directly in it. */
  private scopeOf(innermost: MetadataNode | undefined, call: MetadataNode | undefined): Scope {
    const made: Scope[] = [];
    let node = properScope(innermost);
    let inlinedAt = call;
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
