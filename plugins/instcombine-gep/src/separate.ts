// Brings addresses to the form `invariant base + scaled index + constant`, which is one addressing mode. Once their
// constants are set apart, neighbouring addresses are the same sum, and the expander computes that once, with each
// partial sum in the outermost loop where it is invariant. A partial sum may lie outside the object, so the new steps
// have no flags.
import { type Expression, type ScalarEvolution, scalarEvolution } from "@ordo/analysis";
import {
  Builder,
  defineFunctionPass,
  type FunctionPass,
  type GepInstruction,
  type Instruction,
  reversePostorder,
} from "@ordo/core";
import { Expander, eraseIfDead } from "@ordo/transform";
import { isAccessThrough, SplitAddress } from "./summands.ts";

/** Whether an instruction adds a variable to a pointer, on the way to a load or store. */
function isIndexedAddress(instruction: Instruction): instruction is GepInstruction {
  if (instruction.kind !== "getelementptr" || instruction.type.kind !== "pointer") return false;
  let isIndexed = false;
  for (let i = 1; i < instruction.operandCount; i++) isIndexed ||= !instruction.operand(i).isConstant();
  for (let use = instruction.firstUse; isIndexed && use !== null; use = use.next) {
    if (use.user.kind === "getelementptr" || isAccessThrough(use.user, instruction)) return true;
  }
  return false;
}

/** The parts stay opaque, so that the expander adds them up as they are and makes no counter. */
function variablePart({ base, summands }: SplitAddress, evolution: ScalarEvolution): Expression {
  const { indexType } = evolution.layout;
  const terms = summands.map(({ index, isSigned, scale }) =>
    evolution.scale(evolution.resize(evolution.unknown(index), indexType, isSigned), scale),
  );
  return evolution.sum([evolution.unknown(base), ...terms]);
}

/** The `separate-const-offset-from-gep` pass. */
export const separateConstOffsetFromGep: FunctionPass = defineFunctionPass((fn, context) => {
  const addresses: GepInstruction[] = [];
  const blocks = fn.analysis(reversePostorder);
  for (let i = 0; i < blocks.length; i++) {
    for (let instruction = blocks[i].first; instruction !== null; instruction = instruction.next) {
      if (isIndexedAddress(instruction)) addresses.push(instruction);
    }
  }
  if (addresses.length === 0) return;
  const evolution = fn.analysis(scalarEvolution);
  const expander = new Expander(evolution);
  for (const gep of addresses) {
    const address = new SplitAddress(gep, evolution.forest);
    const { offset, hasInvariantPart } = address;
    if ((offset === 0 && !hasInvariantPart) || !address.isExact) continue;
    if (!context.costs.isLegalAddress({ hasGlobal: false, hasBase: true, scale: 0, offset })) continue;
    const shared = expander.expand(variablePart(address, evolution), gep);
    gep.replaceAllUsesWith(new Builder(gep).offset(shared, offset));
    if (offset !== 0) context.count("offsets-separated");
    if (hasInvariantPart) context.count("bases-hoisted");
  }
  for (const gep of addresses) if (gep.isAttached) eraseIfDead(gep);
});
