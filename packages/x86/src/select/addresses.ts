// Matches a tree of additions against `symbol + base + index * scale + displacement`. Matching only looks at nodes,
// and backtracks to a fixed depth; registers are asked for once the match is settled.
import { Address, NO_REGISTER } from "@ordo/codegen";
import { type DagNode, Flag, unboxed, unsupported } from "@ordo/core";
import { Relocation, Segment } from "../machine/relocations.ts";
import type { Code } from "./code.ts";
import { isExported } from "./operands.ts";
import { accessOf, isNearOffset, loadThreadOffset, threadOffsetRelocation, threadSegment } from "./symbols.ts";

const DEEPEST = 4;
/** Leaves room to add the offset of a frame object. */
const LARGEST_DISPLACEMENT = 2 ** 30;

const ADDRESS_SPACE_SEGMENTS: Readonly<Record<number, number>> = { 256: Segment.GS, 257: Segment.FS };

/** Whether `node` adds its operands. */
export function isAddition(node: DagNode): boolean {
  return node.kind === "add" || (node.kind === "or" && node.hasFlags(Flag.Disjoint));
}

/** Whether the sum `node` leaves the block and is all that its operand is for, as the step of a counter is. */
function isStep(node: DagNode): boolean {
  if (node.kind !== "add" || node.operand0.kind !== "register" || !node.operand0.hasOneUse) return false;
  return isExported(node);
}

/** Whether an address can only take the value from a register. */
const isWhole = (node: DagNode): boolean => node.kind === "register" || node.isChained;

class AddressMatch {
  private readonly code: Code;
  /** Whether the address is that of an access, and not a sum that `lea` computes. */
  private readonly isAccess: boolean;
  /** A `slot` or a `global`. */
  anchor: DagNode | null = null;
  /** How many registers the anchor leaves for the rest. */
  room = 2;
  base: DagNode | null = null;
  index: DagNode | null = null;
  scale = 1;
  displacement = 0;

  constructor(code: Code, isAccess: boolean) {
    this.code = code;
    this.isAccess = isAccess;
  }

  get registerCount(): number {
    return (this.base === null ? 0 : 1) + (this.index === null ? 0 : 1);
  }

  /** Adds `node` to the address. If that fails, nothing has changed. */
  add(node: DagNode, depth: number): boolean {
    if (node.kind === "int") return this.addDisplacement(node.small) || this.addRegister(node);
    if (node.kind === "slot" || node.kind === "global") return this.addAnchor(node) || this.addRegister(node);
    if (depth < DEEPEST && (depth === 0 || this.isWorthOpening(node))) {
      if (isAddition(node) && this.addBoth(node.operand0, node.operand1, depth + 1)) return true;
      if (node.kind === "shl" && this.addScaled(node.operand0, unboxed(2 ** node.operand1.small))) return true;
      if (node.kind === "mul" && this.addScaled(node.operand0, node.operand1.small)) return true;
    }
    return this.addRegister(node);
  }

  /** Opening a sum that is computed anyway would only keep its operands alive. */
  private isWorthOpening(node: DagNode): boolean {
    if (node.hasOneUse) return true;
    if (node.kind === "shl") return this.isAccess || !this.code.selection.isNeeded(node);
    return this.isAccess && !this.code.selection.isNeeded(node) && !isStep(node);
  }

  private addBoth(first: DagNode, second: DagNode, depth: number): boolean {
    const { anchor, room, base, index, scale, displacement } = this;
    for (let attempt = 0; attempt < 3; attempt++) {
      if (attempt === 0 && this.add(first, depth) && this.add(second, depth)) return true;
      if (attempt === 1 && this.add(second, depth) && this.add(first, depth)) return true;
      if (attempt === 2 && this.addRegister(first) && this.addRegister(second)) return true;
      this.anchor = anchor;
      this.room = room;
      this.base = base;
      this.index = index;
      this.scale = scale;
      this.displacement = displacement;
    }
    return false;
  }

  private addDisplacement(bytes: number): boolean {
    const sum = this.displacement + bytes;
    if (!(Math.abs(sum) < LARGEST_DISPLACEMENT)) return false;
    if (this.anchor?.kind === "global" && !isNearOffset(this.code, sum)) return false;
    this.displacement = unboxed(sum);
    return true;
  }

  private addAnchor(node: DagNode): boolean {
    const { code } = this;
    if (this.anchor !== null) return false;
    let room = 1;
    if (node.kind === "global") {
      const access = accessOf(code, node.global);
      // Each access loads an initial-exec offset afresh, so many had better share the whole address.
      const isInSegment = access === "localexec" || (access === "initialexec" && node.useCount <= 2);
      if (access !== "direct" && !(isInSegment && this.isAccess)) return false;
      if (access === "initialexec") room = 1;
      else if (access === "localexec" || !code.isPositionIndependent) room = 2;
      else if (code.wordBits === 64) room = 0;
      if (this.registerCount > room || !isNearOffset(code, this.displacement + node.immediate)) return false;
      if (!this.addDisplacement(node.immediate)) return false;
    } else if (this.registerCount > room) return false;
    this.anchor = node;
    this.room = room;
    return true;
  }

  private addRegister(node: DagNode): boolean {
    if (this.registerCount >= this.room) return false;
    if (this.base === null) this.base = node;
    else this.index = node;
    return true;
  }

  private addScaled(node: DagNode, factor: number): boolean {
    const takesBase = factor === 3 || factor === 5 || factor === 9;
    if (!takesBase && factor !== 2 && factor !== 4 && factor !== 8) return false;
    if (this.index !== null || this.registerCount + (takesBase ? 2 : 1) > this.room) return false;
    const hasOffset =
      isAddition(node) && this.isWorthOpening(node) && this.addDisplacement(node.operand1.small * factor);
    this.index = hasOffset ? node.operand0 : node;
    this.scale = takesBase ? factor - 1 : factor;
    if (takesBase) this.base = this.index;
    return true;
  }

  finish(): Address {
    const { code, anchor } = this;
    const address = new Address(this.base === null ? NO_REGISTER : code.use(this.base), this.displacement);
    if (this.index !== null) {
      address.index = code.use(this.index);
      address.scale = this.scale;
    }
    if (this.room === 1 && this.base !== null) {
      address.index = address.base;
      address.base = NO_REGISTER;
    } else if (this.room === 2 && this.base === null && this.scale === 2) {
      // Without a base, the displacement would take four bytes.
      address.base = address.index;
      address.scale = 1;
    }
    if (anchor?.kind === "slot") address.frameObject = code.selection.frameObject(anchor.immediate);
    else if (anchor !== null) this.placeGlobal(address, anchor);
    return address;
  }

  private placeGlobal(address: Address, { global }: DagNode): void {
    const { code } = this;
    const isThreadLocal = global.threadLocal !== "none";
    if (isThreadLocal) address.segment = threadSegment(code);
    if (isThreadLocal && this.room === 1) {
      address.base = loadThreadOffset(code, global);
      return;
    }
    address.symbol = global;
    if (isThreadLocal) address.relocation = threadOffsetRelocation(code);
    else if (this.room === 1) {
      address.base = code.globalOffsetTable();
      address.relocation = Relocation.GOTOFF;
    }
  }
}

/** The address operand for an access through `pointer`. */
export function matchAddress(code: Code, pointer: DagNode): Address {
  const hasOffset = pointer.kind === "add" && pointer.operand1.kind === "int";
  const base = hasOffset ? pointer.operand0 : pointer;
  // Most addresses are a field of what a register or a slot holds, and need no search.
  if (isWhole(base) || base.kind === "slot") {
    const offset = hasOffset ? pointer.operand1.small : 0;
    const isNear = offset > -LARGEST_DISPLACEMENT && offset < LARGEST_DISPLACEMENT;
    if (isNear && base.kind === "slot") return Address.inFrame(code.selection.frameObject(base.immediate), offset);
    if (isNear && (pointer.useCount === 1 || !isStep(pointer))) return new Address(code.selection.use(base), offset);
  }
  const match = new AddressMatch(code, true);
  // A constant offset costs nothing, so it is taken even from a sum that is computed anyway.
  const isShared = pointer.kind === "add" && !pointer.hasOneUse && (pointer.operand1.kind !== "int" || isStep(pointer));
  match.add(pointer, isShared ? 1 : 0);
  return match.finish();
}

/** The address that a load, store or atomic operation accesses. */
export function addressOf(code: Code, access: DagNode): Address {
  const address = matchAddress(code, access.operand1);
  const { addressSpace } = access.memory;
  if (addressSpace >= 256) {
    address.segment = ADDRESS_SPACE_SEGMENTS[addressSpace];
    if (address.segment === undefined) throw unsupported(`address space ${addressSpace}`, code.function.source);
  }
  return address;
}

/**
 * The address that equals the sum `node`, if `lea` would do the work of several instructions. With `isForced`, also
 * if it does the work of one.
 */
export function matchSum(code: Code, node: DagNode, isForced: boolean): Address | null {
  const { operand0: lhs, operand1: rhs } = node;
  if (!isForced && isWhole(lhs) && (rhs.kind === "int" || isWhole(rhs))) return null;
  const match = new AddressMatch(code, false);
  match.add(node, 0);
  if (match.base === node || match.index === node) return null;
  const terms = match.registerCount + (match.displacement === 0 ? 0 : 1) + (match.scale === 1 ? 0 : 1);
  return isForced || match.anchor !== null || terms > 2 ? match.finish() : null;
}

/** Whether `node` is a load of its whole type that the current instruction may do itself. */
export function isFoldableLoad(code: Code, node: DagNode): boolean {
  return node.kind === "load" && node.memory.type === node.type && code.selection.canFoldLoad(node);
}
