// How arguments and results become parts, and parts become values again. Where each part then goes is the target's
// business. The same code serves calls in the IR and the calls of run-time helpers that the legalizer makes.
import { type AbiPart, AttributeSet, type DagCall, type DagNode, dagMemory, Flag, type Type, types } from "@ordo/core";
import { isLargeAggregate } from "../prepare/large-aggregates.ts";
import type { LoweringContext } from "./context.ts";
import { joinRegisters, splitIntoRegisters } from "./registers.ts";

/** What the attributes of an argument or result say about how it travels. */
export interface Passing {
  readonly extension: "zext" | "sext" | undefined;
  readonly role: AbiPart["role"];
  readonly isInRegister: boolean;
  readonly byValueType: Type | undefined;
  readonly align: number;
  readonly stackAlign: number;
}

/** A value without attributes. */
export const PLAIN: Passing = {
  extension: undefined,
  role: "",
  isInRegister: false,
  byValueType: undefined,
  align: 0,
  stackAlign: 0,
};
/** The address at which a callee leaves a result that registers cannot return. */
export const HIDDEN_RESULT: Passing = { ...PLAIN, role: "sret" };

const ROLES = ["byval", "sret", "nest", "swiftself", "swifterror", "swiftasync"] as const;
const passings = new WeakMap<AttributeSet, Passing>();
/** Most attributes say one of these, and calls that pass alike share their shape. */
const COMMON: readonly Passing[] = [
  PLAIN,
  HIDDEN_RESULT,
  { ...PLAIN, extension: "zext" },
  { ...PLAIN, extension: "sext" },
];

/** Reads the attributes at a call, or if they say nothing, those of the callee. */
export function passingOf(attributes: AttributeSet, fallback = AttributeSet.empty): Passing {
  let passing = attributes.size === 0 ? PLAIN : passings.get(attributes);
  if (passing === undefined) {
    const extension = attributes.has("signext") ? "sext" : attributes.has("zeroext") ? "zext" : undefined;
    const role = ROLES.find((name) => attributes.has(name)) ?? "";
    const isInRegister = attributes.has("inreg");
    const stackAlign = attributes.number("alignstack");
    const align = stackAlign || attributes.number("align");
    const isCommon = (each: Passing): boolean =>
      each.extension === extension && each.role === role && !isInRegister && stackAlign === 0;
    passing = COMMON.find(isCommon) ?? {
      extension,
      role,
      isInRegister,
      byValueType: attributes.type("byval"),
      align,
      stackAlign,
    };
    passings.set(attributes, passing);
  }
  return passing === PLAIN && fallback.size > 0 ? passingOf(fallback) : passing;
}

/** The integer that a narrow scalar travels as, or `undefined` if it travels as it is. */
function carrierOf(context: LoweringContext, type: Type, passing: Passing, isProduced: boolean): Type | undefined {
  if (type.kind !== "int" || type.bits >= 32) return undefined;
  if (isProduced && passing.extension !== undefined) return types.i32;
  return type.bits === 1 ? context.table.integers[0] : undefined;
}

/** Appends the parts of a value of any type of the IR, as its producer or its consumer sees them. */
export function describeParts(
  context: LoweringContext,
  type: Type,
  passing: Passing,
  side: "producer" | "consumer",
  isVariadic: boolean,
  parts: AbiPart[],
): AbiPart[] {
  const { layout } = context;
  const { role, isInRegister, byValueType, stackAlign } = passing;
  const leaves = context.leavesOf(type);
  for (let i = 0; i < leaves.length; i++) {
    const source = leaves[i].type;
    const carrier = carrierOf(context, source, passing, side === "producer") ?? context.nodeType(source);
    const registers = context.table.registerTypes(carrier);
    const count = registers.length;
    const byValueSize = byValueType === undefined ? 0 : layout.sizeOf(byValueType);
    const align = byValueType === undefined ? layout.alignOf(source) : passing.align || layout.alignOf(byValueType);
    for (let index = 0; index < count; index++) {
      parts.push({
        type: registers[index],
        source,
        index,
        count,
        isVariadic,
        role,
        isInRegister,
        byValueSize,
        align,
        whole: type,
        startsWhole: i + index === 0,
        stackAlign,
      });
    }
  }
  return parts;
}

/** The parts of a result, unless it goes through memory. */
export function returnedParts(
  context: LoweringContext,
  type: Type,
  passing: Passing,
  side: "producer" | "consumer",
  convention: string,
): AbiPart[] | undefined {
  if (isLargeAggregate(type, context.layout)) return undefined;
  const parts = describeParts(context, type, passing, side, false, []);
  return context.table.abi.canReturn(parts, convention) ? parts : undefined;
}

/** Appends the nodes for the parts of one leaf. */
export function produceParts(context: LoweringContext, leaf: DagNode, passing: Passing, nodes: DagNode[]): void {
  const carrier = carrierOf(context, leaf.type, passing, true);
  const carried = carrier === undefined ? leaf : context.dag.cast(passing.extension ?? "zext", leaf, carrier);
  splitIntoRegisters(context, carried, nodes);
}

/** The leaves of a value of `type` whose parts start at `nodes[start]`. */
export function consumeParts(
  context: LoweringContext,
  type: Type,
  passing: Passing,
  nodes: readonly DagNode[],
  start: number,
): DagNode[] {
  let next = start;
  return context.leavesOf(type).map((leaf) => {
    if (leaf.type === types.i1) {
      return context.dag.cast("trunc", nodes[next++], types.i1, passing.extension === "zext" ? Flag.NoUnsignedWrap : 0);
    }
    const nodeType = context.nodeType(leaf.type);
    const node = joinRegisters(context, nodeType, nodes, next);
    next += context.table.registerTypes(nodeType).length;
    return node;
  });
}

/** The nodes for the results of a `call`. */
export function resultsOfCall(context: LoweringContext, call: DagNode): DagNode[] {
  return call.call.results.map((part, i) => context.dag.result(call, i, part.type));
}

/** An empty list, to share. */
export const NONE: readonly never[] = [];

/** A call of a C function that never unwinds: its result, unless that is `void`, and the chain after it. */
export function callRuntime(
  context: LoweringContext,
  name: string,
  type: Type,
  args: readonly DagNode[],
  chain: DagNode = context.dag.entry,
): { value: DagNode; chain: DagNode } {
  const { dag, layout } = context;
  const operands = [chain, dag.node("symbol", dag.pointerType, null, null, null, 0, name)];
  const parts: AbiPart[] = [];
  const returned = returnedParts(context, type, PLAIN, "consumer", "ccc");
  const address = returned ? undefined : context.temporary(layout.sizeOf(type), layout.alignOf(type));
  if (address !== undefined) {
    describeParts(context, types.ptr, HIDDEN_RESULT, "producer", false, parts);
    operands.push(address);
  }
  for (const argument of args) {
    describeParts(context, argument.type, PLAIN, "producer", false, parts);
    produceParts(context, argument, PLAIN, operands);
  }
  const results = returned ?? NONE;
  const details: DagCall = {
    convention: "ccc",
    isVariadic: false,
    arguments: parts,
    results,
    resultRegisters: NONE,
    instruction: undefined,
    mustJump: false,
    targets: NONE,
  };
  const call = dag.nodeOf("call", results[0]?.type ?? types.void, operands, 0, details);
  if (address === undefined) {
    return { value: consumeParts(context, type, PLAIN, resultsOfCall(context, call), 0)[0] ?? call, chain: call };
  }
  return { value: dag.load(call, address, dagMemory(type, { align: layout.alignOf(type) })), chain: call };
}
