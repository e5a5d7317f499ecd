// Calls, invokes, parameters and returns. Each is one node whose operands are legal parts. A result that registers
// cannot return goes through memory whose address is a hidden first argument.
import {
  type AbiPart,
  type Call,
  type CallInstruction,
  type DagCall,
  type DagMemory,
  type DagNode,
  dagMemory,
  type Instruction,
  isTailConvention,
  type ReturnInstruction,
  type Type,
  types,
} from "@ordo/core";
import {
  consumeParts,
  describeParts,
  HIDDEN_RESULT,
  NONE,
  passingOf,
  produceParts,
  resultsOfCall,
  returnedParts,
} from "./abi.ts";
import type { BlockBuilder } from "./builder.ts";
import type { CallShape } from "./call-shapes.ts";
import type { LoweringContext } from "./context.ts";
import { copyWhole, isCopiedWhole } from "./whole-copies.ts";

/** How a function receives its arguments and returns its result. */
export class Signature {
  readonly parameters: AbiPart[] = [];
  readonly registers: readonly number[];
  readonly returns: readonly AbiPart[];
  /** Whether the result goes to the memory that the first parameter points to. */
  readonly returnsInMemory: boolean;
  /** Where the parts of each argument start. */
  readonly starts: readonly number[];

  constructor(context: LoweringContext) {
    const fn = context.function;
    const passing = passingOf(fn.attributes.result);
    const returns = returnedParts(context, fn.functionType.result, passing, "producer", fn.callingConvention);
    this.returnsInMemory = returns === undefined;
    this.returns = returns ?? NONE;
    if (this.returnsInMemory) describeParts(context, types.ptr, HIDDEN_RESULT, "consumer", false, this.parameters);
    this.starts = fn.arguments.map(({ type, attributes }) => {
      const start = this.parameters.length;
      describeParts(context, type, passingOf(attributes), "consumer", false, this.parameters);
      return start;
    });
    this.registers = this.parameters.map((part) => context.host.newRegister(part.type));
  }
}

/** Gives the arguments their values, in the entry block. */
export function buildArguments({ context, values, signature }: BlockBuilder): void {
  const nodes = signature.parameters.map((part, i) =>
    context.dag.numbered("register", part.type, signature.registers[i]),
  );
  for (const argument of context.function.arguments) {
    if (!argument.hasUses) continue;
    const passing = passingOf(argument.attributes);
    values.defineLeaves(
      argument,
      consumeParts(context, argument.type, passing, nodes, signature.starts[argument.index]),
    );
  }
}

const resultMemory = (context: LoweringContext, type: Type): DagMemory =>
  dagMemory(types.i8, { align: context.layout.alignOf(type) });

/** Builds a `ret`. */
export function buildReturn({ context, values, memory, signature }: BlockBuilder, { value }: ReturnInstruction): void {
  const { dag } = context;
  const parts: DagNode[] = [];
  if (value !== undefined && signature.returnsInMemory) {
    const address = dag.numbered("register", dag.pointerType, signature.registers[0]);
    if (!isCopiedWhole(context, value))
      memory.storeLeaves(address, value.type, values.leaves(value), resultMemory(context, value.type));
  } else if (value !== undefined) {
    const passing = passingOf(context.function.attributes.result);
    for (const leaf of values.leaves(value)) produceParts(context, leaf, passing, parts);
  }
  dag.nodeOf("ret", types.void, [memory.last, ...parts], 0, NONE);
}

/** Builds a `call` or `invoke` of a function. Returns whether it became a tail call, which ends the block. */
export function buildCall(builder: BlockBuilder, call: Call): boolean {
  const { context, values, memory } = builder;
  const { dag, table } = context;
  const shape = builder.callShapes.of(context, call);
  const { passings, results, returnsInMemory } = shape;

  const operands = [dag.entry, values.get(call.callee)];
  const tail = call.kind === "call" ? call.tail : "none";
  const isLast = call.kind === "call" && tail === "tail" && isInTailPosition(context, call, shape);
  const mustJump = tail === "musttail" || (isLast && isGuaranteedTailCall(call));
  let address: DagNode | undefined;
  if (returnsInMemory) {
    address = mustJump
      ? dag.numbered("register", dag.pointerType, builder.signature.registers[0])
      : context.temporary(context.layout.sizeOf(call.type), context.layout.alignOf(call.type));
    operands.push(address);
  }
  for (let i = 0; i < passings.length; i++) {
    const argument = call.operand(i);
    const { type } = argument;
    if (type === types.ptr) operands.push(values.get(argument));
    else if (type.bits > 0) produceParts(context, values.get(argument), passings[i], operands);
    else for (const leaf of values.leaves(argument)) produceParts(context, leaf, passings[i], operands);
  }
  operands[0] = memory.flush();

  const details: DagCall = {
    convention: shape.convention,
    isVariadic: shape.functionType.isVariadic,
    mustJump,
    arguments: shape.arguments,
    results,
    resultRegisters: call.kind === "invoke" ? results.map((part) => context.host.newRegister(part.type)) : NONE,
    instruction: call,
    targets: call.successors,
  };
  if (call.kind === "invoke") {
    dag.nodeOf("invoke", types.void, operands, 0, details);
    if (call.hasUses) values.defineByRecipe(call, () => invokeResult(builder, shape, details, address?.immediate));
    return false;
  }
  if (mustJump || (isLast && !returnsInMemory)) {
    const { parameters } = builder.signature;
    // The function's own unnamed arguments are passed on in their places, which leaves none for others.
    const lacksRoom = mustJump && details.arguments.some(({ isVariadic }) => isVariadic);
    if (!lacksRoom && table.abi.canTailCall?.(details, parameters)) {
      dag.nodeOf("tailcall", types.void, operands, 0, details);
      return true;
    }
    if (mustJump) throw context.unsupported(`a ${tail} call with this signature under ${shape.convention}`);
  }
  const type = results.length === 0 ? types.void : results[0].type;
  const node = memory.advance(dag.nodeOf("call", type, operands, 0, details));
  if (call.firstUse === null) return false;
  if (type === context.nodeType(call.type)) values.define(call, node);
  else if (isCopiedWhole(context, call)) copyWhole(builder, call, address!);
  else values.defineLeaves(call, receiveResult(builder, shape, resultsOfCall(context, node), address));
  return false;
}

/** The value of an `invoke`, in a later block: from its registers, or from the slot that holds it. */
function invokeResult(builder: BlockBuilder, shape: CallShape, details: DagCall, slot: number | undefined): DagNode[] {
  const { dag } = builder.context;
  const parts = details.results.map((part, i) => dag.numbered("register", part.type, details.resultRegisters[i]));
  const address = slot === undefined ? undefined : dag.numbered("slot", dag.pointerType, slot);
  return receiveResult(builder, shape, parts, address);
}

function receiveResult(
  { context, memory }: BlockBuilder,
  { functionType: { result }, resultPassing }: CallShape,
  parts: readonly DagNode[],
  address: DagNode | undefined,
): DagNode[] {
  return address === undefined
    ? consumeParts(context, result, resultPassing, parts, 0)
    : memory.loadLeaves(address, result, resultMemory(context, result));
}

const MARKERS = new Set(["lifetime.end", "assume", "stackrestore"]);

/** Whether the instruction means nothing once the function returns, so that it may stand between a tail call and its `ret`. */
export const isMarker = (instruction: Instruction): boolean =>
  instruction.kind === "call" && MARKERS.has(instruction.intrinsic);

/** Whether a call that is marked `tail` must be a jump wherever it is in tail position. */
export function isGuaranteedTailCall({ callingConvention, functionType, function: caller }: Call): boolean {
  if (!isTailConvention(callingConvention)) return false;
  return callingConvention === caller.callingConvention && !functionType.isVariadic && !caller.functionType.isVariadic;
}

function isInTailPosition(context: LoweringContext, call: CallInstruction, shape: CallShape): boolean {
  const fn = context.function;
  const isGuaranteed = isGuaranteedTailCall(call);
  if (!isGuaranteed && (!context.optimizes || fn.attributes.function.string("disable-tail-calls") === "true"))
    return false;
  let next = call.next!;
  while (isMarker(next)) next = next.next!;
  // The optimizer drops the `ret` after a call that never returns, as in an endless loop of tail calls.
  if (next.kind === "unreachable") return isGuaranteed && call.type === fn.functionType.result;
  if (next.kind !== "ret" || call.hasAttribute("returns_twice")) return false;
  if (next.value === undefined) return !shape.returnsInMemory;
  const promised = passingOf(fn.attributes.result);
  const given = shape.resultPassing;
  const isExtended = promised.extension === undefined || promised.extension === given.extension;
  return next.value === call && isExtended && promised.isInRegister === given.isInRegister;
}
