// How a call passes its arguments and gets its result, apart from the values. Most calls of a module agree in that with
// many others, so shapes are shared, and a target can in turn keep what it derives from `arguments`.
import { type AbiPart, type AttributeList, type Call, type Type, types } from "@ordo/core";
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

  constructor(context: LoweringContext, call: Call) {
    const { attributes, functionType } = call;
    const calleeAttributes = call.calledFunction?.attributes;
    this.functionType = functionType;
    this.convention = call.callingConvention;
    this.attributes = attributes;
    this.calleeAttributes = calleeAttributes;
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

  /** Whether it is the shape of a call of its function type. */
  fits(call: Call, calleeAttributes: AttributeList | undefined): boolean {
    const { attributes, argumentCount } = call;
    if (call.callingConvention !== this.convention || argumentCount !== this.types.length) return false;
    for (let i = this.functionType.parameters.length; i < argumentCount; i++) {
      if (call.operand(i).type !== this.types[i]) return false;
    }
    if (attributes === this.attributes && calleeAttributes === this.calleeAttributes) return true;
    for (let i = 0; i < argumentCount; i++) {
      if (passingOf(attributes.parameter(i), calleeAttributes?.parameter(i)) !== this.passings[i]) return false;
    }
    return passingOf(attributes.result, calleeAttributes?.result) === this.resultPassing;
  }
}

const MOST_SHAPES_OF_TYPE = 8;

/** The shapes of the calls in one module, for one machine. */
export class CallShapes {
  /** The newest first. */
  private readonly byType = new Map<Type, readonly CallShape[]>();

  of(context: LoweringContext, call: Call): CallShape {
    const known = this.byType.get(call.functionType) ?? NONE;
    const calleeAttributes = call.calledFunction?.attributes;
    for (let i = 0; i < known.length; i++) if (known[i].fits(call, calleeAttributes)) return known[i];
    const shape = new CallShape(context, call);
    this.byType.set(call.functionType, [shape, ...known.slice(0, MOST_SHAPES_OF_TYPE - 1)]);
    return shape;
  }
}
