// Finds the static control parts of a function: the outermost nests that can be modelled, each under its own budget.
import { everyInstruction, type Loop, loops, scalarEvolution } from "@ordo/analysis";
import type { IrFunction, PassContext } from "@ordo/core";
import { Budget, BudgetExceeded } from "@ordo/presburger";
import { AffineTranslator } from "./detect/affine.ts";
import { detectNest } from "./detect/nest.ts";
import { isTooLarge, objectionToShape } from "./detect/shape.ts";
import { buildScop } from "./model/build.ts";
import type { Scop } from "./model/scop.ts";
import { Rejection, reject } from "./rejection.ts";

/** The options that decide what is modelled. */
export interface ModelOptions {
  readonly "share-parameters": boolean;
  readonly "max-parameters": number;
  readonly budget: number;
}

/** Each change makes the function's analyses stale, so their number is bounded. */
const MAX_CHANGES = 64;

function model(root: Loop, context: PassContext<ModelOptions>): Scop {
  const { options } = context;
  const evolution = root.header.function.analysis(scalarEvolution);
  const nest = detectNest(new AffineTranslator(evolution, root, options["share-parameters"]));
  const { length } = nest.affine.parameters;
  context.recordMaximum("max-parameters", length);
  if (length > options["max-parameters"]) reject(`the nest has ${length} parameters`);
  return buildScop(nest);
}

function objectionToProfit(root: Loop): Rejection | undefined {
  if (root.height === 0) return new Rejection("a single loop has no better order");
  const storesNothing = !isTooLarge(root) && everyInstruction(root, ({ kind }) => kind !== "store");
  return storesNothing ? new Rejection("the nest writes no array") : undefined;
}

/**
 * Hands each scop to `visit`, which returns whether it changed the function. If a nest is rejected,
 * there or before, the loops within it are tried. Unless `wantsAll`, nests that plainly cannot gain are not modelled.
 */
export function visitScops(
  fn: IrFunction,
  context: PassContext<ModelOptions>,
  wantsAll: boolean,
  visit: (scop: Scop) => boolean,
): void {
  const attempt = (root: Loop): boolean | Rejection => {
    const budget = new Budget(context.options.budget);
    try {
      return budget.run(() => visit(model(root, context)));
    } catch (error) {
      if (error instanceof Rejection) return error;
      if (!(error instanceof BudgetExceeded)) throw error;
      context.count("over-budget");
      return new Rejection(`its analysis takes more than ${budget.limit} operations`);
    } finally {
      context.count("operations", budget.spent);
    }
  };
  const pending = fn
    .analysis(loops)
    .roots.map(({ header }) => header)
    .reverse();
  for (let changes = 0; pending.length > 0 && changes < MAX_CHANGES; ) {
    const header = pending.pop()!;
    const root = fn.analysis(loops).loopOf(header);
    if (root?.header !== header) continue;
    const outcome = (wantsAll ? undefined : objectionToProfit(root)) ?? objectionToShape(root) ?? attempt(root);
    if (outcome instanceof Rejection) {
      context.remarkMissed(outcome.where ?? header.terminator, `loop left as it is: ${outcome.reason}`);
      pending.push(...root.children.map((child) => child.header).reverse());
    } else if (outcome) {
      changes++;
    }
  }
}
