// Under which types the legality table lists a node.
import { type DagKind, type DagNode, dagKindIndex, type Type } from "@ordo/core";
import type { LegalityTable } from "../description/table.ts";
import { isIrregularAccess } from "./accesses.ts";

/** Where the type that indexes the legality table comes from. */
const Keyed = { ByResult: 0, ByOperand: 1, ByBoth: 2, ByStoredValue: 3 } as const;

const KINDS = 256;
const KEYS = new Uint8Array(KINDS);
const HAS_CONDITIONS = new Uint8Array(KINDS);

function mark(table: Uint8Array, value: number, kinds: string): void {
  for (const kind of kinds.split(" ")) table[dagKindIndex(kind as DagKind)] = value;
}

mark(KEYS, Keyed.ByOperand, "icmp fcmp sborrow icmpmask fcmpmask extractelement maskbits");
mark(KEYS, Keyed.ByBoth, "trunc zext sext anyext bitcast fptrunc fpext fptoui fptosi uitofp sitofp");
mark(KEYS, Keyed.ByBoth, "zexthalf sexthalf fpexthalf sitofphalf truncpair fptruncpair fptosipair");
mark(KEYS, Keyed.ByStoredValue, "store");
mark(HAS_CONDITIONS, 1, "parts part load store udiv sdiv urem srem extractelement insertelement shufflevector");

/** Whether a row is not the whole story for the node's kind. */
export const hasConditions = (node: DagNode): boolean => HAS_CONDITIONS[node.kindIndex] === 1;

/** The type that the table lists the node under. */
export function keyTypeOf(node: DagNode): Type {
  const key = KEYS[node.kindIndex];
  return key === Keyed.ByOperand ? node.operand0.type : key === Keyed.ByStoredValue ? node.operand2.type : node.type;
}

/** The type that a conversion starts from. */
export function sourceTypeOf(node: DagNode): Type | undefined {
  return KEYS[node.kindIndex] === Keyed.ByBoth ? node.operand0.type : undefined;
}

/** Whether a node whose operands are legal is legal by a look at the table, as most are. */
export function isPlain(table: LegalityTable, node: DagNode): boolean {
  if (!table.isLegalType(node.type) || (hasConditions(node) && (!node.isChained || isIrregularAccess(table, node))))
    return false;
  const row = table.rowFor(node.kindIndex, keyTypeOf(node), sourceTypeOf(node));
  return row !== undefined && row.lower === undefined;
}
