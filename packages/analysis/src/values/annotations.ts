// What attributes and metadata promise about an argument, a load or the result of a call.
import { type AttributeSet, type IntConstant, IntegerRange, type MetadataNode, type Value } from "@ordo/core";

/** The bounds in the text of a `range(i32 0, 10)` attribute, or the range that the node of a `!range` describes. */
const parsedAttributes = new WeakMap<AttributeSet, IntegerRange>();
const parsedNodes = new WeakMap<MetadataNode, IntegerRange>();

function rangeOfAttributes(attributes: AttributeSet | undefined, width: number): IntegerRange | undefined {
  const text = attributes?.get("range");
  if (attributes === undefined || typeof text !== "string") return undefined;
  let range = parsedAttributes.get(attributes);
  if (range === undefined) {
    const match = /^\s*i\d+\s+(-?\d+)\s*,\s*(-?\d+)\s*$/.exec(text);
    range = match ? IntegerRange.halfOpen(width, BigInt(match[1]), BigInt(match[2])) : IntegerRange.full(width);
    parsedAttributes.set(attributes, range);
  }
  return range.width === width ? range : undefined;
}

function rangeOfNode(node: MetadataNode | undefined, width: number): IntegerRange | undefined {
  if (node === undefined) return undefined;
  let range = parsedNodes.get(node);
  if (range === undefined) {
    const bounds = node.operands as IntConstant[];
    range = IntegerRange.empty(width);
    for (let i = 0; i + 1 < bounds.length; i += 2) {
      range = range.union(IntegerRange.halfOpen(width, bounds[i].value, bounds[i + 1].value));
    }
    parsedNodes.set(node, range);
  }
  return range.width === width ? range : undefined;
}

/** The range that an integer is promised to lie in. */
export function annotatedRange(value: Value): IntegerRange | undefined {
  const width = value.type.scalar.bits;
  if (value.kind === "argument") return value.index < 0 ? undefined : rangeOfAttributes(value.attributes, width);
  if (value.kind === "load") return rangeOfNode(value.getMetadata("range"), width);
  if (!value.isCall()) return undefined;
  return (
    rangeOfAttributes(value.attributes.result, width) ??
    rangeOfAttributes(value.calledFunction?.attributes.result, width) ??
    rangeOfNode(value.getMetadata("range"), width)
  );
}

/** Whether a value has a promise that is spelled the same as an attribute and as metadata: `nonnull` or `noundef`. */
export function hasAnnotation(value: Value, name: "nonnull" | "noundef"): boolean {
  if (value.kind === "argument") return value.index >= 0 && value.attributes.has(name);
  if (value.kind === "load") return value.getMetadata(name) !== undefined;
  return (
    value.isCall() && (value.attributes.result.has(name) || value.calledFunction?.attributes.result.has(name) === true)
  );
}

/** The number that a pointer's `align` or `dereferenceable` promises, or 0. */
export function annotatedNumber(value: Value, name: "align" | "dereferenceable"): number {
  if (value.kind === "argument") return value.index < 0 ? 0 : value.attributes.number(name);
  if (value.kind === "load") return value.getMetadata(name)?.number(0) ?? 0;
  if (!value.isCall()) return 0;
  return Math.max(value.attributes.result.number(name), value.calledFunction?.attributes.result.number(name) ?? 0);
}
