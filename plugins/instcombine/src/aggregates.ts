// Phis of structs. One that is only taken apart becomes a phi for each member, which other combines can see through.
// An exception is the opposite case: it is only ever passed on, so the phis of its two members become one.
import { simplifyInstruction } from "@ordo/analysis";
import { type Block, Builder, type ExtractValueInstruction, type PhiInstruction, type Value } from "@ordo/core";
import { addPhi } from "@ordo/transform";
import type { Combiner } from "./combiner.ts";
import { extractOnlyMember } from "./intrinsics.ts";

const MAX_PHIS_FOLLOWED = 64;

function isException(value: Value): boolean {
  let origin = value;
  for (let steps = 0; origin.kind === "phi" && steps < MAX_PHIS_FOLLOWED; steps++) origin = origin.operand(0);
  return origin.kind === "landingpad" || origin.kind === "phi";
}

function splitPhi(extract: ExtractValueInstruction, phi: PhiInstruction, combiner: Combiner): Value | undefined {
  if (isException(phi)) return undefined;
  for (let use = phi.firstUse; use !== null; use = use.next) if (use.user.kind !== "extractvalue") return undefined;
  const { users, incomingBlocks } = phi;
  // The result of an invoke exists only on its edge, where no instruction can stand.
  if (incomingBlocks.some((source, i) => phi.operand(i) === source.terminator)) return undefined;
  const member = addPhi(phi.block, extract.type, extract.name);
  // All the edges from one block must bring the same value.
  const brought = new Map<Block, Value>();
  incomingBlocks.forEach((source, i) => {
    const incoming = phi.operand(i);
    const value =
      brought.get(source) ??
      (incoming === phi ? member : simplifyInstruction(extract, combiner.facts, [incoming])) ??
      new Builder(source.terminator).extractValue(incoming, extract.indices);
    brought.set(source, value);
    member.addIncoming(value, source);
  });
  for (const user of users)
    if (user !== extract && user.isSameOperationAs(extract)) combiner.editor.replace(user, member);
  return member;
}

/** Takes a member from further back, or from a phi of its own. */
export function combineExtraction(extract: ExtractValueInstruction, combiner: Combiner): Value | undefined {
  const { aggregate } = extract;
  if (aggregate.kind === "insertvalue" && aggregate.indices[0] !== extract.indices[0])
    return combiner.update(extract, 0, aggregate.aggregate);
  if (aggregate.kind === "phi") return splitPhi(extract, aggregate, combiner);
  return aggregate.kind === "call" ? extractOnlyMember(extract, aggregate, combiner) : undefined;
}

/** Makes a phi of the same member of several exceptions that member of a phi of the exceptions. */
export function mergeExceptionPhi(phi: PhiInstruction): Value | undefined {
  const first = phi.operand(0);
  if (first.kind !== "extractvalue" || !isException(first.aggregate)) return undefined;
  const exceptions: Value[] = [];
  for (const incoming of phi.operands) {
    if (incoming.kind !== "extractvalue" || !incoming.isSameOperationAs(first) || !isException(incoming.aggregate))
      return undefined;
    exceptions.push(incoming.aggregate);
  }
  const { block, incomingBlocks } = phi;
  let merged = [...block.phis].find(
    (other) =>
      other.type === exceptions[0].type &&
      incomingBlocks.every((source, i) => other.incomingFor(source) === exceptions[i]),
  );
  if (merged === undefined) {
    merged = addPhi(block, exceptions[0].type);
    for (let i = 0; i < exceptions.length; i++) merged.addIncoming(exceptions[i], incomingBlocks[i]);
  }
  return new Builder(block.firstInsertionPoint).extractValue(merged, first.indices);
}
