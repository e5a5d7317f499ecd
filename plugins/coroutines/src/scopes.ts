// A function's debugging information belongs to it alone, so the continuation gets a copy of the coroutine's scopes.
import { type Metadata, MetadataNode } from "@ordo/core";

const LOCAL = /^DI(Location|LexicalBlock|LexicalBlockFile|LocalVariable|Label)$/;
const OF_THE_RAMP = new Set(["declaration", "retainedNodes"]);

/** Maps a subprogram to a copy for the function of that name, and each node within it to one within the copy. */
export function moveScopes(subprogram: MetadataNode, name: string): (node: MetadataNode) => MetadataNode {
  const fields = subprogram.fieldNames.filter((field) => !OF_THE_RAMP.has(field));
  const operands = fields.map((field): Metadata => (field === "linkageName" ? name : subprogram.get(field)!));
  const copies = new Map([[subprogram, new MetadataNode(operands, true, subprogram.tag, fields)]]);
  return function move(node: MetadataNode): MetadataNode {
    // The properties of a loop start with the node itself, and list where the loop is.
    if (!copies.has(node) && (LOCAL.test(node.tag) || node.get(0) === node)) {
      const copy = new MetadataNode([], node.isDistinct, node.tag, node.fieldNames);
      copies.set(node, copy);
      copy.operands = node.operands.map((operand) => (operand instanceof MetadataNode ? move(operand) : operand));
      if (copy.operands.every((operand, i) => operand === node.operands[i] || operand === copy)) copies.set(node, node);
    }
    return copies.get(node) ?? node;
  };
}
