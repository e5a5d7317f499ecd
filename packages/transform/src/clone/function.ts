// Copying the body of a function into another function, of the same module or of a different one.
import type { Constant, Instruction, IrFunction, MetadataNode, Value } from "@ordo/core";
import { DebugRecord } from "@ordo/core";
import { CloneMap } from "./region.ts";

/** What stands, in the copy, for what the body mentions outside itself. By default each stands for itself. */
export interface Surroundings {
  constant?(original: Constant): Constant;
  node?(original: MetadataNode): MetadataNode;
}

/** Gives `target` an empty block for each of `source`, after any that it has. */
export function cloneBlockList(source: IrFunction, target: IrFunction): CloneMap {
  const map = new CloneMap();
  for (const block of source.blocks) map.setBlock(block, target.addBlock(block.name));
  return map;
}

/** Fills the blocks of {@link cloneBlockList}. `map` must have a value for each argument that is used. */
export function cloneBody(source: IrFunction, map: CloneMap, { constant, node }: Surroundings = {}): void {
  const mapValue = (value: Value): Value => (value.isConstant() ? (constant?.(value) ?? value) : map.value(value));
  const unfinished: Instruction[] = [];
  for (const original of source.instructions) {
    const copy = original.clone(mapValue);
    map.setValue(original, copy);
    if (copy.operands.some((operand) => operand.isInstruction() && operand.function === source)) unfinished.push(copy);
    if (copy.kind === "phi")
      for (const [i, block] of copy.incomingBlocks.entries()) copy.setIncomingBlock(i, map.block(block));
    else for (const [i, block] of copy.successors.entries()) copy.setSuccessor(i, map.block(block));
    if (node !== undefined) {
      copy.location &&= node(copy.location);
      if (copy.attachments.length > 0)
        copy.attachments = copy.attachments.map((each) => ({ ...each, node: node(each.node) }));
    }
    copy.moveToEnd(map.block(original.block));
  }
  for (const copy of unfinished)
    for (const [i, operand] of copy.operands.entries()) copy.setOperand(i, map.value(operand));
  if (source.debugRecords === undefined) return;
  const mapNode = (operand: DebugRecord["operands"][number]): typeof operand =>
    node !== undefined && (operand as MetadataNode | null)?.kind === "node" ? node(operand as MetadataNode) : operand;
  for (const original of source.instructions) {
    const copy = map.value(original) as Instruction;
    for (const record of source.debugRecords.before(original))
      copy.function.addDebugRecord(new DebugRecord(record.kind, record.mapped(mapValue).operands.map(mapNode)), copy);
  }
}
