// Makes the node of an instruction from what a builder's caller gave. The caller may have no type checker, so whatever
// would otherwise pass for a default, such as a misspelt `isVolatile`, is refused here.
import { unboxed } from "../arithmetic/boxing.ts";
import { CompileError, refuseMisspeltKeys, requireOneOf } from "../diagnostics.ts";
import { AttributeList } from "./attributes.ts";
import type { IrFunction } from "./function.ts";
import type { OperandBundle, TailKind } from "./instruction-kinds.ts";
import { type AccessDetails, type CallDetails, InstructionNode, SIMPLE_ACCESS } from "./instruction-node.ts";
import { ATOMIC_ORDERINGS, type AtomicOrdering, INSTRUCTION_TRAITS } from "./opcodes.ts";
import { type Operand, requireValue, toValue, toVariadicValue } from "./operands.ts";
import { elementType, type FunctionType, requireType, type Type } from "./type.ts";
import type { Value } from "./value.ts";

/** How memory is accessed. The default is a plain access at the type's natural alignment. */
export interface AccessOptions {
  readonly align?: number;
  readonly isVolatile?: boolean;
  readonly ordering?: AtomicOrdering;
  readonly syncScope?: string;
}

/** How a `cmpxchg` accesses memory. Both orderings are `seq_cst` by default. */
export interface ExchangeOptions extends AccessOptions {
  readonly failureOrdering?: AtomicOrdering;
  readonly isWeak?: boolean;
}

/** The parts of a call besides callee and arguments. */
export interface CallOptions {
  /** The signature. A call of a function takes it from there; any other call must give it. */
  readonly type?: FunctionType;
  readonly attributes?: AttributeList;
  /** By default that of the called function, or `ccc`. */
  readonly callingConvention?: string;
  readonly tail?: TailKind;
  readonly bundles?: readonly OperandBundle[];
  readonly flags?: number;
}

/** @internal */
export const NO_OPTIONS = {};
const NO_BUNDLES: CallDetails["bundles"] = [];
const MISSPELT = new Map(
  Object.entries({ volatile: "isVolatile", alignment: "align", order: "ordering", atomic: "ordering", weak: "isWeak" }),
);
const TAIL_KINDS = ["", "tail", "musttail", "notail"];

/** @internal */
export function node(kind: string, type: Type, details?: InstructionNode["details"], subject?: Type): InstructionNode {
  const traits = INSTRUCTION_TRAITS.get(kind);
  if (traits === undefined) throw new CompileError(`there is no instruction named ${kind}`);
  return new InstructionNode(kind, requireType(type, "the type of an instruction"), traits, details, subject);
}

/** @internal */
export function withOperands(made: InstructionNode, operands: readonly Value[]): InstructionNode {
  for (let i = 0; i < operands.length; i++) requireValue(operands[i]);
  for (let i = 0; i < operands.length; i++) made.pushOperand(operands[i]);
  return made;
}

/** @internal An instruction that touches memory. `implied` is its ordering if the options give none. */
export function accessNode(
  kind: string,
  type: Type,
  options: ExchangeOptions,
  implied: AtomicOrdering,
  operation = "",
): InstructionNode {
  if (options !== NO_OPTIONS) refuseMisspeltKeys(options, MISSPELT, kind);
  const { align = 0, isVolatile = false, ordering = implied, syncScope = "", isWeak = false } = options;
  let details: AccessDetails = SIMPLE_ACCESS;
  if (isVolatile || ordering !== "none") {
    if (ordering !== "none") requireOneOf(ordering, ATOMIC_ORDERINGS, "an ordering");
    const { failureOrdering = implied } = options;
    details = { isVolatile, ordering, syncScope, failureOrdering, isWeak, operation };
  }
  const made = node(kind, type, details);
  made.alignment = unboxed(align);
  return made;
}

/** @internal A call with all its operands but the callee. */
export function callNode(kind: string, callee: Value, args: readonly Operand[], options: CallOptions): InstructionNode {
  const called = requireValue(callee).kind === "function" ? (callee as IrFunction) : undefined;
  const type = options.type ?? called?.functionType;
  if (type === undefined) throw new CompileError("a call through a pointer needs its signature: pass `{ type }`");
  if (!Array.isArray(args)) throw new CompileError("the arguments of a call must be an array");
  const operands = args.map((argument, i) =>
    i < type.parameters.length ? toValue(argument, type.parameters[i]) : toVariadicValue(argument),
  );
  for (const bundle of options.bundles ?? []) operands.push(...bundle.operands);
  const details: CallDetails = {
    attributes: options.attributes ?? AttributeList.empty,
    callingConvention: options.callingConvention ?? called?.callingConvention ?? "ccc",
    tail: requireOneOf(options.tail ?? "", TAIL_KINDS, "tail"),
    argumentCount: args.length,
    bundles: options.bundles?.map(({ tag, operands }) => ({ tag, count: operands.length })) ?? NO_BUNDLES,
  };
  return withOperands(node(kind, type.result, details, type), operands);
}

/** @internal */
export function memberType(aggregate: Type, indices: readonly number[]): Type {
  let type: Type | undefined = aggregate;
  for (const index of indices)
    type = type === undefined || type.kind === "vector" ? undefined : elementType(type, index);
  if (type === undefined || indices.length === 0) {
    throw new CompileError(`the type ${aggregate} has no member at the indices ${indices.join(", ")}`);
  }
  return type;
}
