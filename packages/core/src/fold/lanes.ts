// Folding a vector operation lane by lane.
import { type Constant, constantElement, constants } from "../ir/constant.ts";
import type { VectorType } from "../ir/type.ts";

/** The vector of `foldLane`'s results, if every lane folds. An operand that is not a vector stands in every lane. */
export function foldLanes(
  type: VectorType,
  operands: readonly Constant[],
  foldLane: (lanes: Constant[]) => Constant | undefined,
): Constant | undefined {
  const results: Constant[] = [];
  for (let lane = 0; lane < type.length; lane++) {
    const lanes = operands.map((operand) =>
      operand.type.kind === "vector" ? constantElement(operand, lane) : operand,
    );
    const result = lanes.includes(undefined) ? undefined : foldLane(lanes as Constant[]);
    if (result === undefined) return undefined;
    results.push(result);
  }
  return constants.aggregate(type, results);
}

/** Zero in place of `undef`, which may be taken as any value. */
export function settleUndef(constant: Constant): Constant {
  return constant.kind === "undef" ? constants.zero(constant.type) : constant;
}
