// Finds the static control parts of a function: the outermost nests that can be modelled, each under its own budget.
// Consecutive nests that sweep the same matrix are first tried together.
import { type Expression, everyInstruction, type Loop, loops, scalarEvolution } from "@ordo/analysis";
import type { Block, IrFunction, PassContext } from "@ordo/core";
import { Budget, BudgetExceeded } from "@ordo/presburger";
import { AffineTranslator } from "./detect/affine.ts";
import { detectNest } from "./detect/nest.ts";
import { Region } from "./detect/region.ts";
import { withRowLoops } from "./detect/rows.ts";
import { isTooLarge, objectionToShape } from "./detect/shape.ts";
import { attemptInPairs } from "./detect/swaps.ts";
import { buildScop } from "./model/build.ts";
import type { Scop } from "./model/scop.ts";
import { Rejection, reject } from "./rejection.ts";

/** The options that decide what is modelled. */
export interface ModelOptions {
  readonly "share-parameters": boolean;
  readonly "max-parameters": number;
  readonly budget: number;
}

/** Each change, even one that is undone, makes the function's analyses stale, so their number is bounded. */
const MAX_CHANGES = 64;
const MAX_FUSED_NESTS = 4;

function model(region: Region, context: PassContext<ModelOptions>): Scop {
  const { options } = context;
  const evolution = region.header.function.analysis(scalarEvolution);
  const nest = detectNest(new AffineTranslator(evolution, region, options["share-parameters"]));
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

/** The bases of the matrices that a nest of two loops sweeps. One that is loaded is known by where it is loaded from. */
function matricesOf(root: Loop): Set<Expression> {
  const matrices = new Set<Expression>();
  if (root.height !== 1 || objectionToShape(root) !== undefined) return matrices;
  const evolution = root.header.function.analysis(scalarEvolution);
  for (const access of root.children.flatMap(({ blocks }) => blocks.flatMap((block) => [...block]))) {
    if (access.kind !== "load" && access.kind !== "store") continue;
    const address = evolution.of(access.pointer);
    const base = evolution.baseOf(address);
    if (address.some(({ loop }) => loop === root))
      matrices.add(base.value?.kind === "load" ? evolution.of(base.value.pointer) : base);
  }
  return matrices;
}

/** The regions of several nests that begin with a given one, longest first. */
function runsFrom(root: Loop, following: readonly Loop[]): Region[] {
  const runs: Region[] = [];
  if (following[0]?.height !== 1) return runs;
  const swept = matricesOf(root);
  for (const next of following) {
    const matrices = next.parent === root.parent && swept.size > 0 ? [...matricesOf(next)] : [];
    const longer = matrices.some((each) => swept.has(each)) && (runs[0] ?? new Region([root])).followedBy(next);
    if (!longer) break;
    runs.unshift(longer);
    for (const matrix of matrices) swept.add(matrix);
  }
  return runs;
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
  const attempt = (region: Region): boolean | Rejection => {
    const budget = new Budget(context.options.budget);
    try {
      return budget.run(() => visit(model(region, context)));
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
  /** The headers of nests that have been fused. What is left of them runs if a check fails, and is tried alone. */
  const fused = new Set<Block>();
  const loopAt = (header: Block): Loop[] => {
    const loop = fn.analysis(loops).loopOf(header);
    return loop?.header === header ? [loop] : [];
  };
  const attemptNest = (header: Block): boolean | Rejection =>
    withRowLoops(loopAt(header)[0], () => {
      const [nest] = loopAt(header);
      return objectionToShape(nest) ?? attempt(new Region([nest]));
    });
  for (let changes = 0; pending.length > 0 && changes < MAX_CHANGES; ) {
    const header = pending.pop()!;
    const [root] = loopAt(header);
    if (root === undefined) continue;
    const following = fused.has(header) ? [] : pending.slice(1 - MAX_FUSED_NESTS).reverse();
    const run = runsFrom(root, following.flatMap(loopAt)).find((region) => attempt(region) === true);
    if (run !== undefined) {
      for (const each of run.roots) fused.add(each.header);
      pending.push(header);
      changes++;
      continue;
    }
    const objection = (wantsAll ? undefined : objectionToProfit(root)) ?? objectionToShape(root, true);
    const children = root.children.map((child) => child.header);
    const { controlFlowVersion } = fn;
    if (objection === undefined) attemptInPairs(root, (pairs) => attemptNest(pairs) === true);
    const outcome = objection ?? attemptNest(header);
    if (fn.controlFlowVersion !== controlFlowVersion) changes++;
    if (outcome instanceof Rejection) {
      context.remarkMissed(outcome.where ?? header.terminator, `loop left as it is: ${outcome.reason}`);
      pending.push(...children.reverse());
    }
  }
}
