// The promises that an instruction must give up when it moves, or comes to stand for another.
import { AttributeList, type AttributeSet, type Instruction } from "@ordo/core";
import { dropSourceLine } from "../debug.ts";

/** Metadata that says something about the result, and at worst makes it poison. */
const SAFE_TO_SPECULATE = new Set(["range", "nonnull", "align", "prof", "fpmath", "annotation"]);

const withoutDemands = (set: AttributeSet): AttributeSet =>
  set.without("noundef", "dereferenceable", "dereferenceable_or_null");

/** Drops the metadata and attributes whose failure is undefined behaviour, before an instruction runs on more paths. */
export function prepareToSpeculate(instruction: Instruction): void {
  dropSourceLine(instruction);
  if (instruction.attachments.length > 0) {
    instruction.attachments = instruction.attachments.filter(({ name }) => SAFE_TO_SPECULATE.has(name));
  }
  if (instruction.kind !== "call" || instruction.attributes === AttributeList.empty) return;
  const { function: own, result, parameters } = instruction.attributes;
  instruction.attributes = new AttributeList(own, withoutDemands(result), parameters.map(withoutDemands));
}

/** Leaves `kept` only the flags, alignment and metadata that also hold for `other`, the same operation. */
export function intersectPromises(kept: Instruction, other: Instruction): void {
  kept.flags &= other.flags;
  if (
    (kept.kind === "load" || kept.kind === "store") &&
    (other.kind === "load" || other.kind === "store") &&
    other.align < kept.align
  ) {
    kept.align = other.align;
  }
  const { attachments } = kept;
  if (attachments === other.attachments || attachments.length === 0) return;
  const shared = attachments.filter(({ name, node }) => other.getMetadata(name) === node);
  if (shared.length < attachments.length) kept.attachments = shared;
}
