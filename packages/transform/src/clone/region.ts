// Copying a set of blocks within their function.
import type { Block, Instruction, Value } from "@ordo/core";
import { declaredScopes, ScopeRenamer } from "./scopes.ts";

/** Which copy stands for which value or block. Whatever was not copied stands for itself. */
export class CloneMap {
  private readonly values = new Map<Value, Value>();
  private readonly blocks = new Map<Block, Block>();

  /** The copy of a value. It can be passed to `Instruction.clone` as it is. */
  readonly value = (original: Value): Value => (original.id < 0 ? original : (this.values.get(original) ?? original));

  block(original: Block): Block {
    return this.blocks.get(original) ?? original;
  }

  hasValue(original: Value): boolean {
    return this.values.has(original);
  }

  setValue(original: Value, copy: Value): void {
    this.values.set(original, copy);
  }

  setBlock(original: Block, copy: Block): void {
    this.blocks.set(original, copy);
  }
}

/** Whether an instruction may be copied within its function. */
export function isDuplicable(instruction: Instruction): boolean {
  if (instruction.kind === "indirectbr" || instruction.type.kind === "token") return false;
  return !instruction.isCall() || !(instruction.hasAttribute("noduplicate") || instruction.hasAttribute("convergent"));
}

function remap(copy: Instruction, map: CloneMap): void {
  if (copy.kind === "phi") {
    for (let i = 0; i < copy.operandCount; i++) copy.setIncomingBlock(i, map.block(copy.incomingBlocks[i]));
  }
  for (let i = 0; i < copy.operandCount; i++) copy.setOperand(i, map.value(copy.operand(i)));
}

/**
 * Copies blocks, in any order, placing the copies before `before` or else last. Uses, edges and phi entries within
 * the region lead to the copies, and all others where they did. An instruction that `map` already has a value for is
 * not copied. The caller adds the edges into the copy, and the entries that the phis of its exits now lack.
 */
export function cloneBlocks(blocks: readonly Block[], map: CloneMap, before: Block | null = null): Block[] {
  const copies = blocks.map((block) => block.function.addBlock(block.name, before));
  for (let i = 0; i < blocks.length; i++) map.setBlock(blocks[i], copies[i]);
  const made: Instruction[] = [];
  const scopes = new Set<unknown>();
  for (const block of blocks) {
    const target = map.block(block);
    for (let original = block.first; original !== null; original = original.next) {
      if (map.hasValue(original)) continue;
      const copy = original.clone();
      const { successors } = copy;
      for (let i = 0; i < successors.length; i++) copy.setSuccessor(i, map.block(successors[i]));
      copy.moveToEnd(target);
      if (copy.type.kind !== "void") map.setValue(original, copy);
      made.push(copy);
      for (const scope of declaredScopes(copy)?.operands ?? []) scopes.add(scope);
    }
  }
  const renamer = scopes.size > 0 ? new ScopeRenamer(scopes) : undefined;
  for (const copy of made) {
    remap(copy, map);
    renamer?.rename(copy);
  }
  return copies;
}
