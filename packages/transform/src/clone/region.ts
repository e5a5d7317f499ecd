// Copying a set of blocks within their function.
import type { Block, DebugRecord, Instruction, Value } from "@ordo/core";
import { declaredScopes, ScopeRenamer } from "./scopes.ts";

/** Which copy stands for which value or block. Whatever was not copied stands for itself. */
export class CloneMap {
  private readonly values = new Map<Value, Value>();
  private readonly blocks = new Map<Block, Block>();

  /** The copy of a value. It can be passed to `Instruction.clone` as it is. */
  readonly value: (original: Value) => Value = this.lookUp.bind(this);

  private lookUp(original: Value): Value {
    return original.id < 0 ? original : (this.values.get(original) ?? original);
  }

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
  if (instruction.kind === "indirectbr" || instruction.kind === "callbr" || instruction.type.kind === "token")
    return false;
  return !instruction.isCall() || !(instruction.hasAttribute("noduplicate") || instruction.hasAttribute("convergent"));
}

/**
 * Copies blocks, in any order, placing the copies before `before` or else last. Uses, edges and phi entries within
 * the region lead to the copies, and all others where they did. An instruction that `map` already has a value for is
 * not copied. The caller adds the edges into the copy, and the entries that the phis of its exits now lack.
 */
export function cloneBlocks(blocks: readonly Block[], map: CloneMap, before: Block | null = null): Block[] {
  const copies = blocks.map((block) => block.function.addBlock(block.name, before));
  for (let i = 0; i < blocks.length; i++) map.setBlock(blocks[i], copies[i]);
  /** Pairs of an original and its copy, whose operands may have had no copies yet. */
  const unfinished: Instruction[] = [];
  let isFinished = true;
  const mapOperand = (operand: Value): Value => {
    const copy = map.value(operand);
    if (copy === operand && operand.id >= 0) isFinished = false;
    return copy;
  };
  const records = blocks[0]?.function.debugRecords;
  /** The copy of every instruction, if there are debug records to place before them. */
  const places = records && new Map<Instruction, Instruction>();
  let scopes: Set<unknown> | undefined;
  for (let b = 0; b < blocks.length; b++) {
    for (let original = blocks[b].first; original !== null; original = original.next) {
      if (map.hasValue(original)) continue;
      isFinished = true;
      const copy = original.clone(mapOperand);
      if (!isFinished) unfinished.push(original, copy);
      if (copy.kind === "phi") {
        for (let i = 0; i < copy.operandCount; i++) copy.setIncomingBlock(i, map.block(copy.incomingBlocks[i]));
      } else if (original.next === null) {
        const { successors } = copy;
        for (let i = 0; i < successors.length; i++) copy.setSuccessor(i, map.block(successors[i]));
      }
      copy.moveToEnd(copies[b]);
      places?.set(original, copy);
      if (copy.type.kind !== "void") map.setValue(original, copy);
      const declared = declaredScopes(copy);
      if (declared !== undefined) for (const scope of declared.operands) scopes = (scopes ?? new Set()).add(scope);
    }
  }
  for (let u = 0; u < unfinished.length; u += 2) {
    const original = unfinished[u];
    for (let i = 0; i < original.operandCount; i++) unfinished[u + 1].setOperand(i, map.value(original.operand(i)));
  }
  if (scopes !== undefined) {
    const renamer = new ScopeRenamer(scopes);
    for (const block of copies) for (const copy of block) renamer.rename(copy);
  }
  if (places !== undefined) copyRecords(blocks, map, places);
  return copies;
}

/** A record outside the region cannot say which copy of a value it means, so only those inside keep their values. */
function copyRecords(blocks: readonly Block[], map: CloneMap, copies: ReadonlyMap<Instruction, Instruction>): void {
  const fn = blocks[0].function;
  const originals = blocks.flatMap((block) => [...block]);
  const taken = originals.map((original) => fn.debugRecords!.take(original));
  for (const original of originals) fn.debugRecords!.forget(original);
  let uncopied: DebugRecord[] = [];
  for (const [index, original] of originals.entries()) {
    for (const record of taken[index]) {
      fn.addDebugRecord(record, original);
      uncopied.push(record);
    }
    if (!copies.has(original)) continue;
    for (const record of uncopied) fn.addDebugRecord(record.mapped(map.value), copies.get(original)!);
    uncopied = [];
  }
}
