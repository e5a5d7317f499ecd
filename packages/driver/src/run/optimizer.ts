// Runs the IR passes of a plan. Neighbouring function passes form a sweep, which takes one function through all of
// them before it starts the next, callees first: the inliner then sees finished callees, and analyses stay cached.
import type { Module } from "@ordo/core";
import { IR_STAGES } from "@ordo/core";
import { definitionsInCallOrder } from "./call-order.ts";
import type { ChangeRecord } from "./change-record.ts";
import type { Inspector } from "./inspector.ts";
import type { PassRunner } from "./pass-runner.ts";

/** A sweep ends before and after these stages, even if no pass is installed in them. */
const BARRIERS = [IR_STAGES.indexOf("module"), IR_STAGES.indexOf("late-module")];

/** Tables over ids cost time in the ids ever handed out, so a function is renumbered once this many more are. */
const RENUMBER_GROWTH = 2;

const NAMES_IN_WARNING = 3;

function sharesSweep(first: PassRunner, second: PassRunner): boolean {
  if (first.step.code.kind !== "function" || second.step.code.kind !== "function") return false;
  const [from, to] = [first, second].map(({ step }) => (IR_STAGES as readonly unknown[]).indexOf(step.stage));
  return from === to || (from < to && !BARRIERS.some((barrier) => from <= barrier && barrier <= to));
}

class Optimizer {
  private readonly module: Module;
  private readonly inspector: Inspector;
  private readonly changes: ChangeRecord;
  /** The `optnone` functions that a pass named by the user has passed over. */
  private readonly skipped = new Set<string>();

  constructor(module: Module, inspector: Inspector, changes: ChangeRecord) {
    this.changes = changes;
    this.module = module;
    this.inspector = inspector;
  }

  run(runners: readonly PassRunner[]): void {
    for (let start = 0, end = 1; start < runners.length; start = end++) {
      while (end < runners.length && sharesSweep(runners[end - 1], runners[end])) end++;
      if (runners[start].step.code.kind === "module") runners[start].run(this.module, undefined);
      else this.sweep(runners.slice(start, end));
    }
    if (this.skipped.size > 0) this.reportSkipped();
  }

  private sweep(runners: readonly PassRunner[]): void {
    this.changes.clear();
    const functions = definitionsInCallOrder(this.module);
    const { onProgress } = this.inspector.options;
    functions.forEach((fn, done) => {
      onProgress?.({ activity: "optimizing", functionName: fn.name, done, total: functions.length });
      const { version } = fn;
      const isOptnone = fn.hasAttribute("optnone");
      let idLimit = fn.valueIdLimit;
      for (let i = 0; i < runners.length && !fn.isDeclaration; i++) {
        if (!isOptnone || runners[i].step.isRequired) runners[i].run(fn, fn);
        else if (runners[i].step.stage === undefined) this.skipped.add(fn.name);
        if (fn.valueIdLimit <= RENUMBER_GROWTH * idLimit) continue;
        fn.compactIds();
        idLimit = fn.valueIdLimit;
      }
      if (fn.version === version) fn.forgetAnalyses();
      else fn.compactIds();
    });
  }

  private reportSkipped(): void {
    const names = [...this.skipped].slice(0, NAMES_IN_WARNING).map((name) => `@${name}`);
    const rest = this.skipped.size - names.length;
    this.inspector.log(
      `warning: the passes skipped ${names.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}, marked optnone\n` +
        "note: -ignore-optnone runs them anyway; clang leaves the mark out with -Xclang -disable-O0-optnone",
    );
  }
}

/** Runs IR passes on a module, in order. */
export function runIrPasses(
  module: Module,
  runners: readonly PassRunner[],
  inspector: Inspector,
  changes: ChangeRecord,
): void {
  inspector.snapshot("input", module);
  new Optimizer(module, inspector, changes).run(runners);
}
