// The cheap sibling of `gvn`, which asks nothing of alias analysis. It merges instructions that are spelled alike, and
// loads with nothing between them that writes, so that the inliner and the loop passes see less.
import {
  defineFunctionPass,
  dominators,
  type FunctionPass,
  type Instruction,
  type LoadInstruction,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { intersectPromises } from "@ordo/transform";
import { ExpressionTable, operation } from "./expression.ts";

/** How many accesses back a load looks. */
const MAX_ACCESSES = 16;

/** The accesses since memory was last written, the newest first. Only the oldest can be a store. */
interface Recent {
  readonly access: LoadInstruction | StoreInstruction;
  readonly pointer: Value;
  readonly earlier: Recent | undefined;
}

function repeatedValue(load: LoadInstruction, recent: Recent | undefined): Value | undefined {
  const { pointer } = load;
  if (pointer.hasOneUse) return undefined;
  for (let entry = recent, steps = 0; entry !== undefined && steps < MAX_ACCESSES; entry = entry.earlier, steps++) {
    if (entry.pointer !== pointer || entry.access.accessType !== load.type) continue;
    if (entry.access.kind === "store") return entry.access.value;
    intersectPromises(entry.access, load);
    return entry.access;
  }
  return undefined;
}

/** The pass. */
export const earlyCse: FunctionPass = defineFunctionPass((fn, context) => {
  const tree = fn.analysis(dominators);
  const { preorder } = tree;
  const table = new ExpressionTable(fn, tree);
  const recentAtEnd = new Array<Recent | undefined>(fn.blockIdLimit).fill(undefined);
  let eliminated = 0;
  for (let i = 0; i < preorder.length; i++) {
    const block = preorder[i];
    const { predecessors } = block;
    let recent = predecessors.length === 1 ? recentAtEnd[predecessors[0].id] : undefined;
    for (let instruction = block.first, next: Instruction | null; instruction !== null; instruction = next) {
      next = instruction.next;
      let value: Value | undefined;
      if (instruction.isPure) {
        const expression = operation(instruction, instruction.operands);
        value = table.find(expression, instruction);
        if (value === undefined) table.add(expression);
        else intersectPromises(value as Instruction, instruction);
      } else if (instruction.kind === "load" && instruction.isSimple) {
        value = repeatedValue(instruction, recent);
        if (value === undefined) recent = { access: instruction, pointer: instruction.pointer, earlier: recent };
      } else if (instruction.kind === "store" && instruction.isSimple) {
        recent = { access: instruction, pointer: instruction.pointer, earlier: undefined };
      } else if (recent !== undefined && instruction.mayWriteMemory) recent = undefined;
      if (value === undefined) continue;
      instruction.replaceWith(value);
      eliminated++;
    }
    recentAtEnd[block.id] = recent;
  }
  if (eliminated > 0) context.count("eliminated", eliminated);
});
