// The pure computations that take more than one node: addresses and conversions of pointers.
import {
  type CastOpcode,
  type DagNode,
  decomposeGep,
  type ExpressionConstant,
  type Extension,
  Flag,
  type GepInstruction,
  type Type,
} from "@ordo/core";
import type { LoweringContext } from "./context.ts";
import type { Values } from "./values.ts";

/** A `getelementptr` as `(base + scaled indices) + offset`, the shape that addressing modes have. */
export function buildAddress(values: Values, gep: GepInstruction | ExpressionConstant): DagNode {
  const { context } = values;
  const { dag } = context;
  const type = context.nodeType(gep.type);
  const { base, offset, terms } = decomposeGep(gep, context.layout);
  let address = values.get(base);
  if (address.type !== type) address = broadcast(context, address, type);
  const flags = gep.kind === "expression" || type.kind === "vector" ? 0 : gep.flags;
  const isInBounds = (flags & Flag.InBounds) !== 0;
  // From the start of a variable, the only way within it is forwards.
  const isFromStart =
    isInBounds && base.kind === "variable" && !base.isDeclaration && offset === 0 && terms.length === 1;
  const noWrap = isFromStart ? Flag.NoUnsignedWrap : flags & Flag.NoUnsignedWrap;
  for (let i = 0; i < terms.length; i++) {
    const { index, scale } = terms[i];
    const node = values.get(index);
    const wide =
      node.type === type
        ? node
        : broadcast(context, dag.resize(node, node.type.kind === "vector" ? type : type.scalar, "sext"), type);
    const isPowerOfTwo = scale < 2 ** 31 && (scale & (scale - 1)) === 0;
    const scaled =
      scale === 1
        ? wide
        : isPowerOfTwo
          ? dag.binary("shl", wide, 31 - Math.clz32(scale))
          : dag.binary("mul", wide, scale);
    address = dag.binary("add", address, scaled, noWrap);
  }
  // Each step of an address within an object stays within it, so constant steps forwards that come last do not wrap.
  const isLast =
    terms.length === 0 || (terms.length === 1 && gep.kind !== "expression" && terms[0].index === gep.operand(1));
  const folds =
    address.isConstant() || address.kind === "global" || (address.kind === "add" && address.operand1.kind === "int");
  const isExact = offset > 0 && !folds && (noWrap !== 0 || (isInBounds && isLast));
  return isExact ? dag.binary("add", address, offset, Flag.NoUnsignedWrap) : dag.offset(address, offset);
}

function broadcast(context: LoweringContext, node: DagNode, type: Type): DagNode {
  if (type.kind !== "vector" || node.type.kind === "vector") return node;
  return context.dag.buildVector(type, new Array(type.length).fill(node));
}

/** How a narrow pointer becomes a wider one. Only `__uptr`, which is in address space 271, is unsigned. */
export const pointerExtension = (addressSpace: number): Extension => (addressSpace === 271 ? "zext" : "sext");

/** How a conversion to or from a pointer extends an operand of this type of the IR. */
export const castExtension = (kind: string, { scalar }: Type): Extension =>
  kind === "addrspacecast" && scalar.kind === "pointer" ? pointerExtension(scalar.addressSpace) : "zext";

/** A conversion between types of the IR. */
export function buildCast(
  context: LoweringContext,
  kind: CastOpcode,
  source: DagNode,
  from: Type,
  to: Type,
  flags: number,
): DagNode {
  const type = context.nodeType(to);
  if (kind === "ptrtoint" || kind === "ptrtoaddr" || kind === "inttoptr" || kind === "addrspacecast") {
    return context.dag.resize(source, type, castExtension(kind, from));
  }
  return context.dag.cast(kind, source, type, flags);
}
