// Splits an address into a base and a constant offset. Two addresses with one base are as far apart as their offsets.
import type { Global } from "../ir/index.ts";
import type { DagNode } from "./node.ts";

/** The constant part of an address. */
export function addressOffset(address: DagNode): number {
  const { kind } = address;
  const offset = kind === "add" ? address.operand1.small : kind === "global" ? address.immediate : 0;
  return Number.isNaN(offset) ? 0 : offset;
}

/** What is left of an address without `offset`, which is its constant part or 0. */
export function addressBase(address: DagNode, offset: number = addressOffset(address)): DagNode | Global {
  if (address.kind === "global") return offset === address.immediate ? address.global : address;
  return offset === 0 ? address : addressBase(address.operand0, 0);
}
