// The rules of the attachments that passes draw conclusions from.
import type { IntConstant } from "../ir/constant.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import type { MetadataNode } from "../ir/metadata.ts";

type Rule = readonly [expected: string, holds: (node: MetadataNode, instruction: Instruction) => boolean];

function isRange({ operands }: MetadataNode, instruction: Instruction): boolean {
  if (instruction.kind !== "load" && !instruction.isCall()) return false;
  const { scalar } = instruction.type;
  const isBound = (bound: IntConstant | null, i: number): boolean =>
    bound?.kind === "int" && bound.type === scalar && bound !== operands[i ^ 1];
  const bounds = operands as IntConstant[];
  if (bounds.length === 0 || bounds.length % 2 !== 0 || !bounds.every(isBound)) return false;
  // Only the last interval may wrap, and it must end short of the first.
  const last = bounds.length - 1;
  for (let i = 1; i < last; i++) if (bounds[i - 1].signed >= bounds[i].signed) return false;
  return last === 1 || bounds[last].signed > bounds[last - 1].signed || bounds[last].signed < bounds[0].signed;
}

function hasWeights(node: MetadataNode, instruction: Instruction): boolean {
  if (node.get(0) !== "branch_weights") return typeof node.get(0) === "string";
  const count = node.operands.filter((_, i) => node.number(i) !== undefined).length;
  if (instruction.isCall() && count === 1) return true;
  return count === (instruction.kind === "select" ? 2 : instruction.successors.length);
}

/** A tag is two types and an offset. Before LLVM 4 it was one type, which begins with its name. */
const isAccessTag = (node: MetadataNode): boolean =>
  typeof node.get(0) === "string" ||
  (node.node(0) !== undefined &&
    (node.operands.length < 3 || (node.node(1) !== undefined && node.number(2) !== undefined)));

const loadsPointer = ({ kind, type }: Instruction): boolean => kind === "load" && type.kind === "pointer";

const SIZE: Rule = [
  "a load of a pointer, and one number",
  (node, instruction) => (loadsPointer(instruction) || instruction.kind === "inttoptr") && node.number(0) !== undefined,
];

const SCOPES: Rule = [
  "a list of scopes, each with its domain",
  (node) => node.operands.every((_, i) => node.node(i)?.node(1) !== undefined),
];

const RULES = new Map<string, Rule>([
  ["range", ["a load or call, and rising pairs of bounds of its type, for intervals that do not touch", isRange]],
  ["prof", ["one weight for each successor", hasWeights]],
  [
    "nonnull",
    ["a load of a pointer, and an empty node", ({ operands }, load) => loadsPointer(load) && operands.length === 0],
  ],
  [
    "align",
    [
      "a load of a pointer, and a power of two",
      (node, instruction) => loadsPointer(instruction) && Number.isInteger(Math.log2(node.number(0) ?? 0)),
    ],
  ],
  ["tbaa", ["an access tag", isAccessTag]],
  ["alias.scope", SCOPES],
  ["noalias", SCOPES],
  ["dereferenceable", SIZE],
  ["dereferenceable_or_null", SIZE],
]);

/** What is wrong with the attachments of an instruction, if anything. */
export function attachmentsProblem(instruction: Instruction): string | undefined {
  for (const { name, node } of instruction.attachments) {
    const rule = RULES.get(name);
    if (rule !== undefined && !rule[1](node, instruction)) return `!${name} needs ${rule[0]}`;
  }
  return undefined;
}
