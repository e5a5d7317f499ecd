// Loads, stores and addresses. An access adds its offset without wrapping, so only a sum that cannot wrap is folded in.
import { underlyingObject } from "@ordo/analysis";
import type { AssemblySymbol } from "@ordo/assembler";
import { type DagMemory, type DagNode, type DataLayout, decomposeGep, Flag, type Value } from "@ordo/core";
import { CONST, GET, op, valueTypeOf } from "../instructions.ts";
import type { Selector } from "./selector.ts";

/** What an access adds to the address on the stack. */
export interface Offset {
  readonly offset: number;
  readonly symbol?: AssemblySymbol;
}

/** What the IR says of an address, where the DAG's sums have no flags: it lies `distance` or more bytes past `base`. */
interface Floor {
  readonly base: Value | undefined;
  readonly distance: number;
}

const NO_FLOOR: Floor = { base: undefined, distance: 0 };
const MAX_OFFSET = 2 ** 31;
const MAX_STEPS = 8;

function floorOf({ pointer, offset }: DagMemory, layout: DataLayout): Floor {
  if (pointer === undefined || offset < 0) return NO_FLOOR;
  let [base, distance] = [pointer, offset];
  for (let steps = 0; base.kind === "getelementptr" && steps < MAX_STEPS; steps++) {
    const parts = decomposeGep(base, layout);
    const isForwards = base.hasFlags(Flag.NoUnsignedWrap) || (base.hasFlags(Flag.InBounds) && parts.terms.length === 0);
    if (!isForwards || parts.offset < 0) break;
    [base, distance] = [parts.base, distance + parts.offset];
  }
  return { base, distance };
}

/** Whether an address, less `offset`, is known not to lie below a place in a variable. */
function isPast({ global, immediate }: DagNode, { base, distance }: Floor, offset: number): boolean {
  // A linker may define what is only declared as the end of something.
  if (base === undefined || global.kind !== "variable" || global.isDeclaration) return false;
  return base === global
    ? immediate + offset <= distance
    : immediate + offset === 0 && underlyingObject(base) === global;
}

/** Leaves the address of a place in the frame. */
export function pushInFrame(selector: Selector, offset: number): void {
  selector.emit(GET, selector.frame.base);
  if (offset === 0) return;
  selector.emit(CONST, offset | 0);
  selector.emit(op("i32.add"));
}

/** The offset in the frame of a slot plus a constant, if that is what a node is. */
export function offsetInFrame(selector: Selector, node: DagNode): number | undefined {
  if (node.kind === "slot") return selector.frame.offsetOf(node.immediate);
  const isSum = node.kind === "add" || (node.kind === "or" && node.hasFlags(Flag.Disjoint));
  if (!isSum || node.operand0.kind !== "slot" || node.operand1.kind !== "int") return undefined;
  return selector.frame.offsetOf(node.operand0.immediate) + node.operand1.small;
}

/** Leaves as little of an address as it can, and returns the rest. */
export function pushAddress(selector: Selector, address: DagNode, floor = NO_FLOOR, offset = 0): Offset {
  const { kind, operand0, operand1 } = address;
  const inFrame = offsetInFrame(selector, address) ?? -1;
  const isData = (node: DagNode): boolean =>
    node.kind === "global" && node.global.valueType.kind !== "function" && node.immediate >= 0;
  const dataAt = (node: DagNode): Offset => ({
    offset: offset + node.immediate,
    symbol: selector.symbols.of(node.global),
  });
  if (inFrame >= 0 && inFrame + offset < MAX_OFFSET) {
    selector.emit(GET, selector.frame.base);
    return { offset: inFrame + offset };
  }
  if (isData(address) && offset < MAX_OFFSET / 2) {
    selector.emit(CONST, 0);
    return dataAt(address);
  }
  const isExact =
    (kind === "add" && address.hasFlags(Flag.NoUnsignedWrap)) || (kind === "or" && address.hasFlags(Flag.Disjoint));
  if (isExact || kind === "add") {
    const isField = isData(operand0) && operand1.small < MAX_OFFSET / 2;
    if (offset === 0 && operand1.small > 0 && (isExact || isField || operand1.small <= floor.distance))
      return pushAddress(selector, operand0, floor, operand1.small);
    const [data, rest] = isData(operand0) ? [operand0, operand1] : [operand1, operand0];
    if (isData(data) && address.hasOneUse && offset < MAX_OFFSET / 2 && (isExact || isPast(data, floor, offset))) {
      selector.push(rest);
      return dataAt(data);
    }
  }
  selector.push(address);
  return { offset };
}

/** Writes an access to the address on the stack. */
export function emitAccess(
  selector: Selector,
  name: string,
  { offset, symbol }: Offset,
  align: number,
  size: number,
): void {
  const access = selector.emit(op(name), offset);
  access.symbol = symbol;
  access.detail = 31 - Math.clz32(Math.min(align, size));
}

export function selectAccess(selector: Selector, node: DagNode): void {
  const { kind, memory, operand1: address, operand2: value } = node;
  const { type } = kind === "store" ? value : node;
  if (memory.addressSpace !== 0) throw selector.refuse(`the address space ${memory.addressSpace}`);
  const offset = pushAddress(selector, address, floorOf(memory, selector.source.module.dataLayout));
  if (kind === "store") selector.push(value);
  selector.follow(node);
  const isNarrow = type.kind === "int" && 8 * memory.size < Math.max(type.bits, 32);
  const suffix = !isNarrow ? "" : 8 * memory.size + (kind === "store" ? "" : memory.extension === "sext" ? "_s" : "_u");
  emitAccess(selector, `${valueTypeOf(type)}.${kind}${suffix}`, offset, memory.align, memory.size);
}

/** `alloca` of a size that is not known, `stacksave` and `stackrestore`. */
export function selectStackChange(selector: Selector, node: DagNode): void {
  const { kind, operand1, immediate: align } = node;
  const stackPointer = (name: string): void => {
    selector.emit(op(name)).symbol = selector.symbols.stackPointer;
  };
  if (kind !== "stacksave") selector.finish(operand1);
  selector.follow(node);
  selector.frame.isDynamic = true;
  if (kind === "stackrestore") selector.push(operand1);
  else stackPointer("global.get");
  if (kind === "alloca") {
    selector.apply("i32.sub", operand1);
    selector.emit(CONST, -Math.max(align, 1));
    selector.emit(op("i32.and"));
  }
  if (kind !== "stacksave") stackPointer("global.set");
  if (kind === "alloca") stackPointer("global.get");
}
