// The pass: model a nest, find its dependences, choose a schedule, check it, and generate its loops.
import { defineFunctionPass, type FunctionPass, type PassContext } from "@ordo/core";
import { conflictsOf, type Dependence } from "./dependences/conflicts.ts";
import { restoreLatches } from "./detect/latches.ts";
import { planChecks } from "./generate/checks.ts";
import { replaceNest } from "./generate/replace.ts";
import { scanSchedule } from "./generate/scan.ts";
import type { Scop } from "./model/scop.ts";
import { describeScop } from "./print.ts";
import { reject } from "./rejection.ts";
import type { Machine } from "./schedule/blocking.ts";
import { withPanels, withSnapshot } from "./schedule/copies.ts";
import { isLegal } from "./schedule/legality.ts";
import { mayGain } from "./schedule/locality.ts";
import { type Plan, planSchedule } from "./schedule/scheduler.ts";
import { joinsNests } from "./schedule/tree.ts";
import { type ModelOptions, visitScops } from "./scops.ts";

interface Options extends ModelOptions {
  readonly "process-unprofitable": boolean;
  readonly "tile-bytes": number;
}

interface PrintOptions extends ModelOptions {
  readonly dependences: "value" | "memory";
}

/** A scop, perhaps changed to read from copies, with a schedule for it. */
interface Choice extends Plan {
  readonly scop: Scop;
  readonly dependences: readonly Dependence[];
}

/** Finds a schedule. Several nests are taken only if they are fused, and copies are made only if they serve. */
function choose(original: Scop, machine: Machine): Choice | undefined {
  const plan = (scop: Scop): Choice => {
    const dependences = conflictsOf(scop);
    return { scop, dependences, ...planSchedule(scop, dependences, machine) };
  };
  const { region, statements, space } = original;
  if (region.roots.length > 1) {
    const fuse = (scop: Scop | undefined): Choice | undefined => {
      const choice = scop && plan(scop);
      choice?.gains.add("fused");
      return choice && joinsNests(choice.schedule, region.roots) ? choice : undefined;
    };
    return fuse(original) ?? fuse(withSnapshot(original));
  }
  if (!machine.isEager && !statements.some((statement) => mayGain(space, statement))) return undefined;
  const packed = machine.hasVectors ? withPanels(original, machine) : undefined;
  const tried = packed && plan(packed);
  const choice = tried?.gains.has("packed") ? tried : plan(original);
  return machine.isEager || choice.gains.size > 0 ? choice : undefined;
}

function optimize(original: Scop, context: PassContext<Options>): boolean {
  const { options, costs } = context;
  const isEager = options["process-unprofitable"];
  const where = original.region.header.terminator;
  const isOneNest = original.region.roots.length === 1;
  if (isOneNest) context.count("scops");
  const hasVectors = isEager || costs.vectorBits > 0;
  const choice = choose(original, {
    tileBytes: options["tile-bytes"],
    registers: costs.vectorRegisters,
    hasVectors,
    isEager,
  });
  if (choice === undefined) {
    if (isOneNest) context.remarkMissed(where, "loop left as it is: no other order is likely to be faster");
    return false;
  }
  const { scop, schedule, dependences, gains } = choice;
  if (!isLegal(scop, schedule, dependences)) {
    context.count("illegal-schedules");
    reject("the schedule that was found breaks a dependence");
  }
  const syntax = scanSchedule(scop, schedule);
  const checks = planChecks(original, !isEager);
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
