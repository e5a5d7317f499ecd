// The pass: model a nest, find its dependences, choose a schedule, check it, and generate its loops.
import { defineFunctionPass, type FunctionPass, type PassContext } from "@ordo/core";
import { conflictsOf } from "./dependences/conflicts.ts";
import { restoreLatches } from "./detect/latches.ts";
import { planChecks } from "./generate/checks.ts";
import { replaceNest } from "./generate/replace.ts";
import { scanSchedule } from "./generate/scan.ts";
import type { Scop } from "./model/scop.ts";
import { describeScop } from "./print.ts";
import { reject } from "./rejection.ts";
import { isLegal } from "./schedule/legality.ts";
import { mayGain } from "./schedule/locality.ts";
import { planSchedule } from "./schedule/scheduler.ts";
import { joinsNests } from "./schedule/tree.ts";
import { type ModelOptions, visitScops } from "./scops.ts";

interface Options extends ModelOptions {
  readonly "process-unprofitable": boolean;
  readonly "tile-bytes": number;
}

interface PrintOptions extends ModelOptions {
  readonly dependences: "value" | "memory";
}

function optimize(scop: Scop, context: PassContext<Options>): boolean {
  const { options, costs } = context;
  const isEager = options["process-unprofitable"];
  const where = scop.region.header.terminator;
  const leave = (): boolean => {
    context.remarkMissed(where, "loop left as it is: no other order is likely to be faster");
    return false;
  };
  const isOneNest = scop.region.roots.length === 1;
  if (isOneNest) context.count("scops");
  if (isOneNest && !isEager && !scop.statements.some((statement) => mayGain(scop.space, statement))) return leave();
  const dependences = conflictsOf(scop);
  const machine = { tileBytes: options["tile-bytes"], registers: costs.vectorRegisters, isEager };
  const { schedule, gains } = planSchedule(scop, dependences, machine);
  if (!isOneNest && !joinsNests(schedule)) return false;
  if (!isOneNest) gains.add("fused");
  if (!isEager && gains.size === 0) return leave();
  if (!isLegal(scop, schedule, dependences)) {
    context.count("illegal-schedules");
    reject("the schedule that was found breaks a dependence");
  }
  const syntax = scanSchedule(scop, schedule);
  const checks = planChecks(scop, !isEager);
  context.remark(where, `loop nest ${[...gains].join(", ") || "regenerated"}`);
  for (const counter of ["optimized", ...gains]) context.count(counter);
  replaceNest(scop, syntax, checks);
  return true;
}

/** Reorders, tiles and jams affine loop nests. */
export const pollyScop: FunctionPass<Options> = defineFunctionPass((fn, context) => {
  restoreLatches(fn);
  visitScops(fn, context, context.options["process-unprofitable"], (scop) => optimize(scop, context));
});

/** Prints the model and the dependences of each static control part, in isl's notation. */
export const printScops: FunctionPass<PrintOptions> = defineFunctionPass((fn, context) => {
  visitScops(fn, context, true, (scop) => {
    if (scop.region.roots.length === 1) context.print(describeScop(scop, context.options.dependences));
    return false;
  });
});
