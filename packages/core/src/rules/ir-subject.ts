/** The IR as rules see it: calls of integer intrinsics are operations like any other. */
import type { Builder } from "../ir/builder.ts";
import { constants, type IntConstant, splatOf } from "../ir/constant.ts";
import type { Instruction, IntCompareInstruction } from "../ir/instruction-kinds.ts";
import { type IntPredicate, isBinaryOpcode, isCastOpcode } from "../ir/opcodes.ts";
import type { Type } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";
import type { Subject } from "./matcher.ts";
import { TAGS, Tag, tagOfInteger } from "./tags.ts";

const INTRINSICS =
  "umin umax smin smax abs ctpop ctlz cttz bswap bitreverse fshl fshr uadd.sat usub.sat sadd.sat ssub.sat";
const INTRINSIC_OF_OPERATION = new Map(INTRINSICS.split(" ").map((name) => [name.replace(".", ""), name]));
const TAG_OF_INTRINSIC = new Map([...INTRINSIC_OF_OPERATION].map(([operation, name]) => [name, TAGS.get(operation)!]));

/** These take a second operand that makes one input poison. Patterns ignore it, and replacements clear it. */
const HAS_POISON_SWITCH = ["abs", "ctlz", "cttz"];

export class IrSubject implements Subject<Value> {
  private readonly editor: { readonly builder: Builder };

  constructor(editor: { readonly builder: Builder }) {
    this.editor = editor;
  }

  tag(value: Value): number {
    const { kind } = value;
    if (kind === "int") return tagOfInteger(value.small);
    if (kind === "icmp") return TAGS.get(value.predicate)!;
    if (kind === "call") return TAG_OF_INTRINSIC.get(value.intrinsic) ?? Tag.Other;
    const lane = kind === "aggregate" ? this.integer(value) : undefined;
    return lane === undefined ? (TAGS.get(kind) ?? Tag.Other) : tagOfInteger(lane.small);
  }

  operand(value: Value, index: number): Value {
    return (value as Instruction).operand(index);
  }

  flags(value: Value): number {
    return (value as Instruction).flags;
  }

  predicate(value: Value): IntPredicate {
    return (value as IntCompareInstruction).predicate;
  }

  integer(value: Value): IntConstant | undefined {
    const lane = splatOf(value) ?? value;
    return lane.kind === "int" ? lane : undefined;
  }

  canBuild(operation: string): boolean {
    if (operation === "icmp" || operation === "select" || operation === "freeze") return true;
    return isBinaryOpcode(operation) || isCastOpcode(operation) || INTRINSIC_OF_OPERATION.has(operation);
  }

  constant(type: Type, value: bigint): Value {
    return constants.intOrSplat(type, value);
  }

  build(operation: string, type: Type, operands: Value[], flags: number, predicate: IntPredicate | undefined): Value {
    const { builder } = this.editor;
    const { 0: a, 1: b, 2: c } = operands;
    if (isBinaryOpcode(operation)) return builder.binary(operation, a, b, flags);
    if (isCastOpcode(operation)) return builder.cast(operation, a, type, flags);
    if (predicate !== undefined) return builder.icmp(predicate, a, b, flags);
    if (operation === "select") return builder.select(a, b, c);
    if (operation === "freeze") return builder.freeze(a);
    const args = HAS_POISON_SWITCH.includes(operation) ? [a, constants.false] : operands;
    return builder.intrinsic(INTRINSIC_OF_OPERATION.get(operation)!, args);
  }
}
