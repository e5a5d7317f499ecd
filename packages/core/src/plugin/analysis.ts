// An analysis is a pure function of one IR function. `fn.analysis(a)` computes it on demand and caches it against the
// function's version counters, so changing the IR invalidates it and no pass can forget to.
import type { IrFunction } from "../ir/function.ts";

/** A cached question about a function. */
export interface Analysis<Result> {
  readonly name: string;
  /** `control-flow` if the result depends only on the blocks and the edges between them; it then lasts longer. */
  readonly dependsOn: "control-flow" | "instructions";
  compute(fn: IrFunction): Result;
  /** The result as text, for `-passes='print<NAME>'`. */
  print?(result: Result, fn: IrFunction): string;
}

/** Makes an analysis. A result that a pass holds while it changes the function is not updated. */
export function defineAnalysis<Result>(analysis: Analysis<Result>): Analysis<Result> {
  return analysis;
}
