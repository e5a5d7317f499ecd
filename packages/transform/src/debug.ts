// What a pass must do itself to keep debugging information true. The IR follows replaced and erased values on its own,
// but it cannot know that code has been copied, rewritten afresh or merged.
import { type Block, type Instruction, MetadataNode, type Value } from "@ordo/core";

const MAX_INLINE_DEPTH = 10_000;

/** Repeats the debug records that stand before `original` at `position`: before an instruction, or last in a block. */
export function copyDebugRecords(
  original: Instruction,
  position: Instruction | Block,
  copyOf: (value: Value) => Value,
): void {
  const records = original.function.debugRecords?.before(original) ?? [];
  for (const record of records) position.function.addDebugRecord(record.mapped(copyOf), position);
}

/** Says that the variables which `blocks` assign are not known from `position` on, where other code does their work. */
export function forgetVariables(blocks: readonly Block[], position: Instruction | Block): void {
  const fn = position.function;
  if (fn.debugRecords === undefined) return;
  const records = blocks.flatMap((block) => [...block].flatMap((instruction) => fn.debugRecords!.before(instruction)));
  for (const record of records) if (record.kind === "value") fn.addDebugRecord(record.holding(), position);
}

/**
 * Takes an instruction off its source line, because it stands for several or has left its place. A debugger shows no
 * variables there. It stays in its scope if `other` is in that too.
 */
export function dropSourceLine(instruction: Instruction, other?: Instruction): void {
  let { location } = instruction;
  // Only a call needs a scope, for the code that may be inlined in its place.
  instruction.location = undefined;
  if (location === undefined || (other === undefined && !instruction.isCall())) return;
  const isSameScope = ["scope", "inlinedAt"].every((field) => location!.get(field) === other?.location?.get(field));
  for (let steps = 0; !isSameScope && location.node("inlinedAt") && steps < MAX_INLINE_DEPTH; steps++)
    location = location.node("inlinedAt")!;
  const fields = ["line", "scope", "inlinedAt"].filter((field) => field === "line" || location.node(field));
  const operands = fields.map((field) => location.node(field) ?? 0);
  instruction.location = new MetadataNode(operands, false, "DILocation", fields);
}
