// How a call passes its arguments and gets its result, apart from the values. Most calls of a function agree in that,
// so the last shape of each callee is kept, and a target can in turn keep what it derives from `arguments`.
import { type AbiPart, type AttributeList, type Call, type DataLayout, type Type, types } from "@ordo/core";
import type { LegalityTable } from "../description/table.ts";
import { describeParts, HIDDEN_RESULT, NONE, type Passing, passingOf, returnedParts } from "./abi.ts";
import type { LoweringContext } from "./context.ts";

/** The parts of a call. */
export class CallShape {
  readonly arguments: AbiPart[] = [];
  readonly results: readonly AbiPart[];
  /** Whether the result comes through memory, whose address is the first part. */
  readonly returnsInMemory: boolean;
  /** For each argument. */
  readonly passings: Passing[] = [];
  readonly resultPassing: Passing;
  readonly functionType: Call["functionType"];
  readonly convention: string;
  private readonly types: Type[] = [];
  private readonly attributes: AttributeList;
  private readonly calleeAttributes: AttributeList | undefined;
  private readonly table: LegalityTable;
  private readonly layout: DataLayout;

  constructor(context: LoweringContext, call: Call) {
    const { attributes, functionType } = call;
    const calleeAttributes = call.calledFunction?.attributes;
    this.functionType = functionType;
    this.convention = call.callingConvention;
    this.attributes = attributes;
    this.calleeAttributes = calleeAttributes;
    this.table = context.table;
    this.layout = context.layout;
    this.resultPassing = passingOf(attributes.result, calleeAttributes?.result);
    const returned = returnedParts(context, call.type, this.resultPassing, "consumer", this.convention);
    this.returnsInMemory = returned === undefined;
    this.results = returned ?? NONE;
    if (this.returnsInMemory) describeParts(context, types.ptr, HIDDEN_RESULT, "producer", false, this.arguments);
    for (let i = 0; i < call.argumentCount; i++) {
      const { type } = call.operand(i);
      const passing = passingOf(attributes.parameter(i), calleeAttributes?.parameter(i));
      describeParts(context, type, passing, "producer", i >= functionType.parameters.length, this.arguments);
      this.types.push(type);
      this.passings.push(passing);
    }
  }

  fits(context: LoweringContext, call: Call, calleeAttributes: AttributeList | undefined): boolean {
    const { attributes, functionType, argumentCount } = call;
    if (context.table !== this.table || context.layout !== this.layout) return false;
    if (functionType !== this.functionType || calleeAttributes !== this.calleeAttributes) return false;
    if (call.callingConvention !== this.convention || argumentCount !== this.types.length) return false;
    for (let i = functionType.parameters.length; i < argumentCount; i++) {
      if (call.operand(i).type !== this.types[i]) return false;
    }
    if (attributes === this.attributes) return true;
    for (let i = 0; i < argumentCount; i++) {
      const own = attributes.parameter(i);
      if (own === this.attributes.parameter(i)) continue;
      if (passingOf(own, calleeAttributes?.parameter(i)) !== this.passings[i]) return false;
    }
    const { result } = attributes;
    return result === this.attributes.result || passingOf(result, calleeAttributes?.result) === this.resultPassing;
  }
}

/** By the callee, or for an indirect call by its type. */
const lastShapes = new WeakMap<object, CallShape>();

/** The shape of a call. */
export function shapeOfCall(context: LoweringContext, call: Call): CallShape {
  const callee = call.calledFunction;
  const key = callee ?? call.functionType;
  let shape = lastShapes.get(key);
  if (shape === undefined || !shape.fits(context, call, callee?.attributes)) {
    shape = new CallShape(context, call);
    lastShapes.set(key, shape);
  }
  return shape;
}
