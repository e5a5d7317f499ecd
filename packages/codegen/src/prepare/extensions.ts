// Extends a narrow integer where it is made, if that is free there and its users want it wide: a load can extend as it
// loads, and a phi of loads and constants can merge wide values. The narrow value is then a `trunc`, which is free.
import {
  Builder,
  type CastInstruction,
  type Instruction,
  type LoadInstruction,
  type PhiInstruction,
  type Value,
} from "@ordo/core";
import { addPhi } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";

/** The widest extension among the users that fits a register, unless they disagree about its kind. */
function wantedExtension(value: Instruction, table: LegalityTable): CastInstruction | undefined {
  let widest: CastInstruction | undefined;
  let isElsewhere = value.kind === "phi";
  for (let use = value.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if ((user.kind !== "zext" && user.kind !== "sext") || !table.isLegalType(user.type)) continue;
    if (widest !== undefined && widest.kind !== user.kind) return undefined;
    if (widest === undefined || user.type.bits > widest.type.bits) widest = user;
    isElsewhere ||= user.block !== value.block;
  }
  return isElsewhere ? widest : undefined;
}

const extendsForFree = (value: Value): boolean =>
  value.kind === "int" || (value.kind === "load" && value.isSimple && value.hasOneUse);

function extendPhi(phi: PhiInstruction, { kind, type }: CastInstruction): Instruction {
  const wide = addPhi(phi.block, type);
  for (let i = 0; i < phi.operandCount; i++) {
    const value = phi.operand(i);
    const builder = new Builder(value.isInstruction() ? value.next! : phi);
    wide.addIncoming(builder.resize(value, type, kind as "zext" | "sext"), phi.incomingBlocks[i]);
  }
  return wide;
}

/** Moves the extensions of a load or phi to it, if that pays. Gives the `trunc` that the other users now have. */
export function extendAtSource(value: LoadInstruction | PhiInstruction, table: LegalityTable): Instruction | undefined {
  const { type } = value;
  if (type.kind !== "int" || type.bits < 8 || type.bits >= table.word.bits) return undefined;
  const wanted = wantedExtension(value, table);
  if (wanted === undefined || (value.kind === "phi" && !value.operands.every(extendsForFree))) return undefined;
  const { kind } = wanted;
  const { uses } = value;
  const builder = new Builder(value.kind === "phi" ? value.block.firstInsertionPoint : value.next!);
  const wide = value.kind === "phi" ? extendPhi(value, wanted) : builder.cast(kind, value, wanted.type);
  const narrow = builder.cast("trunc", wide, type);
  const replaced: Instruction[] = [];
  for (const use of uses) {
    if (use.user.kind === kind && use.user.type.bits <= wide.type.bits) replaced.push(use.user);
    else use.set(narrow);
  }
  for (const user of replaced) user.replaceWith(builder.moveTo(user).resize(wide, user.type, "zext"));
  if (value.kind === "phi") value.erase();
  return narrow;
}
