// What a source variable holds from some place in a function on: `#dbg_value(...)` and its kin.
import { constants } from "../ir/constant.ts";
import { type Metadata, MetadataNode } from "../ir/metadata.ts";
import { types } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";

/** An operand of a record. An array stands for `!DIArgList(...)`. */
export type DebugOperand = Metadata | Value | readonly Value[];

/** A step of a `!DIExpression`, or an operand of the step before: `"DW_OP_plus_uconst", 8n`. */
export type DebugOperation = string | bigint;

/** A part of a variable, in bits. */
export interface Fragment {
  readonly offset: number;
  readonly size: number;
}

const FRAGMENT = "DW_OP_LLVM_fragment";
const MAX_TYPE_CHAIN = 100;

const isValue = (operand: DebugOperand | undefined): operand is Value =>
  typeof operand === "object" && operand !== null && "type" in operand;

const asNode = (operand: DebugOperand | undefined): MetadataNode | undefined =>
  operand instanceof MetadataNode ? operand : undefined;

/** A `!DIExpression`, taken apart. */
export class DebugExpression {
  /** All the steps but the fragment. */
  readonly operations: readonly DebugOperation[];
  readonly fragment: Fragment | undefined;

  constructor(operations: readonly DebugOperation[] = [], fragment?: Fragment) {
    this.operations = operations;
    this.fragment = fragment;
  }

  static from(node: MetadataNode | undefined): DebugExpression {
    if (node === undefined || node.operands.length === 0) return NO_OPERATIONS;
    const all = node.operands.map((_, index): DebugOperation => {
      const text = node.text(index) ?? String(node.number(index));
      return /^-?\d+$/.test(text) ? BigInt(text) : text;
    });
    if (all.at(-3) !== FRAGMENT) return new DebugExpression(all);
    return new DebugExpression(all.slice(0, -3), { offset: Number(all.at(-2)), size: Number(all.at(-1)) });
  }

  toNode(): MetadataNode {
    const { operations, fragment } = this;
    const operands = operations.map((each): Metadata => {
      return Number.isSafeInteger(Number(each)) ? Number(each) : { kind: "literal", text: String(each) };
    });
    if (fragment !== undefined) operands.push({ kind: "literal", text: FRAGMENT }, fragment.offset, fragment.size);
    return new MetadataNode(operands, false, "DIExpression");
  }
}

const NO_OPERATIONS = new DebugExpression();

/** The bits in a `!DILocalVariable`, or in a type; 0 if that is not stated. */
export function debugSizeOf(subject: MetadataNode | undefined): number {
  let type = subject?.node("type") ?? subject;
  for (let steps = 0; type !== undefined && steps < MAX_TYPE_CHAIN; steps++) {
    if (type.number("size") || type.tag !== "DIDerivedType") return type.number("size") ?? 0;
    type = type.node("baseType");
  }
  return 0;
}

/** The whole path of a `!DIFile`. */
export function sourcePathOf(file: MetadataNode | undefined): string {
  const [directory, name] = [file?.text("directory") ?? "", file?.text("filename") || "<unknown>"];
  return (name.startsWith("/") || directory === "" ? name : `${directory}/${name}`).replaceAll("\0", "");
}

/** One statement about a source variable. It never changes, and it is no use of its values. */
export class DebugRecord {
  /** With `value` the variable equals the first operand, and with `declare` it is at that address; or `assign`, `label`. */
  readonly kind: string;
  /** As the text has them: the value, the variable, the expression, and last the location. */
  readonly operands: readonly DebugOperand[];

  constructor(kind: string, operands: readonly DebugOperand[]) {
    this.kind = kind;
    this.operands = operands;
  }

  /** `undefined` if the variable has no known value, or one that is made of several. */
  get value(): Value | undefined {
    const [first] = this.operands;
    return isValue(first) && first.kind !== "poison" && first.kind !== "undef" ? first : undefined;
  }

  /** Its `!DILocalVariable`. Each inlined copy of a function has its own variables, which `location` tells apart. */
  get variable(): MetadataNode | undefined {
    return this.kind === "label" ? undefined : asNode(this.operands[1]);
  }

  get expression(): DebugExpression {
    return DebugExpression.from(asNode(this.operands[2]));
  }

  get location(): MetadataNode | undefined {
    return asNode(this.operands.at(-1));
  }

  /** The record that the same part of the variable equals `value`, or without one that it is not known. */
  holding(value: Value = constants.poison(types.i32)): DebugRecord {
    const expression = new DebugExpression([], this.expression.fragment).toNode();
    return new DebugRecord("value", [value, this.operands[1], expression, this.operands.at(-1)!]);
  }

  /** For a `declare`: the one that says that `bytes` bytes from `offset` on have moved to `address`, if any are its own. */
  movedTo(address: Value, offset: number, bytes: number): DebugRecord | undefined {
    const whole = debugSizeOf(this.variable);
    const { operations, fragment = { offset: 0, size: whole } } = this.expression;
    const part = { offset: fragment.offset + 8 * offset, size: Math.min(8 * bytes, fragment.size - 8 * offset) };
    if (operations.length > 0 || part.size <= 0) return undefined;
    const expression = new DebugExpression([], part.size === whole ? undefined : part).toNode();
    return new DebugRecord("declare", [address, this.operands[1], expression, this.operands.at(-1)!]);
  }

  /** The record for a copy of the code. A value that has no copy is not known there. */
  mapped(copyOf: (value: Value) => Value | undefined, location: MetadataNode | undefined = this.location): DebugRecord {
    const mapValue = (value: Value): Value => copyOf(value) ?? constants.poison(value.type);
    const operands = this.operands.map((operand) =>
      Array.isArray(operand) ? operand.map(mapValue) : isValue(operand) ? mapValue(operand) : operand,
    );
    return new DebugRecord(this.kind, location === undefined ? operands : operands.with(-1, location));
  }
}
