// The machine under each set of restrictions. Other features only allow instructions, which need not be used.
import type { Subtarget } from "@ordo/codegen";
import { type IrFunction, unsupported } from "@ordo/core";
import { classifyC } from "./abi/c-types.ts";
import { frame } from "./abi/frame.ts";
import { callingRules } from "./abi/places.ts";
import { costs } from "./costs.ts";
import { instructions } from "./instructions/hooks.ts";
import { legalityOf, type Restrictions } from "./legality.ts";
import { registers } from "./registers.ts";
import { newSelector } from "./select/selector.ts";

/** The features that are honoured. */
export const RESTRICTIONS = ["-fp-armv8", "-neon", "+strict-align"];

function subtarget(restrictions: Restrictions): Subtarget {
  return {
    // A vector whose lanes alone are aligned would be moved piece by piece.
    costs: restrictions.isGeneralOnly || restrictions.isAlignedOnly ? { ...costs, vectorBits: 0 } : costs,
    legality: legalityOf(restrictions),
    registers,
    instructions,
    abi: { ...callingRules, frame, classifyC },
    newSelector: (selection) => newSelector(selection, restrictions),
  };
}

const SUBTARGETS = [false, true].map((isGeneralOnly) =>
  [false, true].map((isAlignedOnly) => subtarget({ isGeneralOnly, isAlignedOnly })),
);

/** The machine without restrictions. */
export const baseline: Subtarget = SUBTARGETS[0][0];

/** The machine that a function's features ask for. */
export function subtargetOf(fn: IrFunction): Subtarget {
  const features = fn.attributes.function.string("target-features") ?? "";
  const [lacksFloats, lacksVectors, isAlignedOnly] = RESTRICTIONS.map(
    (name) => features.includes(name) && features.split(",").includes(name),
  );
  if (lacksVectors && !lacksFloats) throw unsupported("the target feature -neon without -fp-armv8", fn);
  return SUBTARGETS[Number(lacksFloats)][Number(isAlignedOnly)];
}
