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
  return operands.length > 0 && operands.length % 2 === 0 && (operands as IntConstant[]).every(isBound);
}

function hasWeights(node: MetadataNode, instruction: Instruction): boolean {
  if (node.get(0) !== "branch_weights") return true;
  const count = node.operands.filter((_, i) => node.number(i) !== undefined).length;
  if (instruction.isCall() && count === 1) return true;
  return count === (instruction.kind === "select" ? 2 : instruction.successors.length);
}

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
  ["range", ["a load or call, and pairs of different bounds of its type", isRange]],
  ["prof", ["one weight for each successor", hasWeights]],
  ["nonnull", ["a load of a pointer", (_, instruction) => loadsPointer(instruction)]],
  [
    "align",
    [
      "a load of a pointer, and a power of two",
      (node, instruction) => loadsPointer(instruction) && Number.isInteger(Math.log2(node.number(0) ?? 0)),
    ],
  ],
  ["tbaa", ["an access tag", (node) => node.operands.length > 0]],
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
