// What the scheduler expects of a node before it is selected. A wrong guess costs speed, never correctness.
import { type DagKind, type DagNode, dagKindIndex } from "@ordo/core";

/** The bits of {@link ROLES}. */
export const Role = {
  /** It can be made anywhere from nothing, and mostly becomes part of its user. */
  Constant: 1,
  /** Its instructions leave the flags alone. */
  KeepsFlags: 2,
  /** Its third operand is a carry, which it takes from the flags. */
  Link: 4,
} as const;

/** By `kindIndex`. */
export const ROLES: Uint8Array = new Uint8Array(256);

function assign(roles: number, kinds: readonly DagKind[]): void {
  for (const kind of kinds) ROLES[dagKindIndex(kind)] = roles;
}

assign(Role.Constant | Role.KeepsFlags, [
  "int",
  "float",
  "aggregate",
  "undef",
  "global",
  "symbol",
  "slot",
  "blockaddress",
]);
assign(Role.KeepsFlags, [
  "load",
  "store",
  "trunc",
  "zext",
  "sext",
  "anyext",
  "bitcast",
  "result",
  "export",
  "tokenfactor",
]);
assign(Role.Link, ["addcarry", "subborrow", "sborrow", "mulcarry"]);

/** Whether it costs no register until just before its user. */
export function isConstantLike(node: DagNode): boolean {
  return (ROLES[node.kindIndex] & Role.Constant) !== 0;
}

/** Whether it may stand between two links of a carry chain. */
export function keepsFlags(node: DagNode): boolean {
  return (ROLES[node.kindIndex] & Role.KeepsFlags) !== 0;
}

/** Whether it is a link of a carry chain. */
export function isLink(node: DagNode): boolean {
  return (ROLES[node.kindIndex] & Role.Link) !== 0;
}

/** The node that computes a value, which may be one of its further results. */
export function producerOf(value: DagNode): DagNode {
  return value.kind === "result" ? value.operand0 : value;
}

/** The link whose carry a link takes, if any. */
export function previousLink(link: DagNode): DagNode | null {
  const carry = link.operand2;
  return carry.kind === "result" && isLink(carry.operand0) ? carry.operand0 : null;
}
