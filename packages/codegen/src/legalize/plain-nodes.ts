// Whether a node whose operands are legal is legal by a look at the table. Most blocks have no other nodes, so each
// answer is remembered under the node's kind and type.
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

/** Types with greater ids are rare, and are looked up each time. */
const REMEMBERED_TYPES = 128;
/** In place of a set of operand types. */
const ANY_OPERAND = -1;

/** The nodes that one machine selects as they are. */
export class PlainNodes {
  private readonly table: LegalityTable;
  /** By type id: a bit of its own for each legal type that has been seen, while bits last. */
  private readonly typeBits = new Int32Array(REMEMBERED_TYPES);
  private nextBit = 1;
  /** By type id and kind: the types of the deciding operand with which such a node is known to be legal. */
  private readonly known = new Int32Array(REMEMBERED_TYPES * KINDS);

  constructor(table: LegalityTable) {
    this.table = table;
  }

  /** The index of the first node that is not plainly legal, or else the length. */
  countLeading(nodes: readonly DagNode[]): number {
    const { known } = this;
    let count = 1;
    for (; count < nodes.length; count++) {
      const node = nodes[count];
      const { id } = node.type;
      if (id >= REMEMBERED_TYPES || known[id * KINDS + node.kindIndex] !== ANY_OPERAND) {
        if (!this.has(node)) break;
      }
    }
    return count;
  }

  has(node: DagNode): boolean {
    const { kindIndex, type, isChained } = node;
    const isAccess = isChained && HAS_CONDITIONS[kindIndex] === 1;
    if (isAccess && isIrregularAccess(this.table, node)) return false;
    const key = KEYS[kindIndex];
    const operandId = key === Keyed.ByResult ? type.id : (isAccess ? node.operand2 : node.operand0).type.id;
    if (type.id >= REMEMBERED_TYPES || operandId >= REMEMBERED_TYPES) return this.looksUp(node);
    const { known, typeBits } = this;
    const at = type.id * KINDS + kindIndex;
    if ((known[at] & typeBits[operandId]) !== 0) return true;
    if (!this.looksUp(node)) return false;
    if (typeBits[operandId] === 0 && this.nextBit < 2 ** 30) {
      typeBits[operandId] = this.nextBit;
      this.nextBit *= 2;
    }
    known[at] |= key === Keyed.ByResult && !isAccess ? ANY_OPERAND : typeBits[operandId];
    return true;
  }

  private looksUp(node: DagNode): boolean {
    const { table } = this;
    if (!table.isLegalType(node.type) || (hasConditions(node) && !node.isChained)) return false;
    const row = table.rowFor(node.kindIndex, keyTypeOf(node), sourceTypeOf(node));
    return row !== undefined && row.lower === undefined;
  }
}

const byTable = new WeakMap<LegalityTable, PlainNodes>();

/** Those of the table's machine. */
export function plainNodesOf(table: LegalityTable): PlainNodes {
  if (!byTable.has(table)) byTable.set(table, new PlainNodes(table));
  return byTable.get(table)!;
}
