// What metadata says about two accesses: the front end's type rules (`tbaa`), and the scopes that stand for `noalias`
// arguments after inlining.
import { type Instruction, MetadataNode } from "@ordo/core";

/** Bounds the walks over a type graph that may be malformed. */
const MAX_TYPE_DEPTH = 64;

/** A tag is `{ base type, access type, offset }`. A type is `{ name, (field type, offset)... }`, or a bare root. */
function isTag(tag: MetadataNode): boolean {
  return typeof tag.node(0)?.get(0) === "string" && tag.node(1) !== undefined && tag.number(2) !== undefined;
}

function commonAncestor(a: MetadataNode, b: MetadataNode): MetadataNode | undefined {
  const chain = (start: MetadataNode): MetadataNode[] => {
    const nodes = [];
    for (let node: MetadataNode | undefined = start; node && nodes.length < MAX_TYPE_DEPTH; node = node.node(1))
      nodes.push(node);
    return nodes;
  };
  const ancestors = chain(a);
  return chain(b).find((node) => ancestors.includes(node));
}

/** Whether the two may overlap, if `inner` may access a part of what `outer` does; `undefined` if it cannot. */
function overlapAsPart(outer: MetadataNode, inner: MetadataNode, common: MetadataNode): boolean | undefined {
  if (outer.node(0) === outer.node(1) && outer.node(1) === common) return true;
  let type = outer.node(0);
  let offset = outer.number(2)!;
  for (let depth = 0; type !== undefined; depth++) {
    if (depth > MAX_TYPE_DEPTH) return true;
    if (type === inner.node(0))
      return offset === inner.number(2) || type === outer.node(1) || inner.node(0) === inner.node(1);
    let field = 1;
    while (field + 3 < type.operands.length && (type.number(field + 3) ?? 0) <= offset) field += 2;
    offset -= type.number(field + 1) ?? 0;
    type = type.node(field);
  }
  return undefined;
}

function tagsMayAlias(a: MetadataNode, b: MetadataNode): boolean {
  if (!isTag(a) || !isTag(b)) return true;
  const common = commonAncestor(a.node(1)!, b.node(1)!);
  return common === undefined || (overlapAsPart(a, b, common) ?? overlapAsPart(b, a, common) ?? false);
}

const answers = new WeakMap<MetadataNode, Map<MetadataNode, boolean>>();

function typesMayAlias(a: MetadataNode | undefined, b: MetadataNode | undefined): boolean {
  if (a === undefined || b === undefined || a === b) return true;
  let row = answers.get(a);
  if (row === undefined) {
    row = new Map();
    answers.set(a, row);
  }
  let answer = row.get(b);
  if (answer === undefined) {
    answer = tagsMayAlias(a, b);
    row.set(b, answer);
  }
  return answer;
}

const domainOf = (scope: unknown): MetadataNode | undefined =>
  scope instanceof MetadataNode ? scope.node(1) : undefined;

/** Whether, in some domain, every scope of `a` is one that `b` is said not to alias. */
function scopesExclude(a: Instruction, b: Instruction): boolean {
  const scopes = a.getMetadata("alias.scope")?.operands;
  const excluded = scopes && b.getMetadata("noalias")?.operands;
  if (scopes === undefined || excluded === undefined) return false;
  return scopes.some((scope) => {
    const domain = domainOf(scope);
    return domain !== undefined && scopes.every((other) => domainOf(other) !== domain || excluded.includes(other));
  });
}

/**
 * Whether metadata shows that the two instructions touch no memory in common. A scope holds for one run of the call
 * that it came from, so it says nothing about two iterations of a loop around that call.
 */
export function metadataSeparates(a: Instruction, b: Instruction, usesScopes: boolean): boolean {
  const ours = a.attachments;
  const theirs = b.attachments;
  if (ours.length === 0 || theirs.length === 0) return false;
  // Most accesses carry a type and nothing else.
  if (ours.length === 1 && ours[0].name === "tbaa") return !typesMayAlias(ours[0].node, b.getMetadata("tbaa"));
  if (!typesMayAlias(a.getMetadata("tbaa"), b.getMetadata("tbaa"))) return true;
  return usesScopes && (scopesExclude(a, b) || scopesExclude(b, a));
}
