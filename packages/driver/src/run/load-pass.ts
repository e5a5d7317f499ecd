// Turns a step of the plan into something that runs, by importing its module and whatever else it asks for.

import {
  type Analysis,
  CompileError,
  DAG_STAGES,
  defineFunctionPass,
  type IrFunction,
  type Pass,
  RuleSet,
} from "@ordo/core";
import { canonicalizeLoops } from "@ordo/transform";
import type { Step } from "../pipeline/plan.ts";
import type { PassContribution, Registry } from "../plugins/registry.ts";
import { dagPassFromRules, functionPassFromRules } from "./rule-pass.ts";

/** A pass over a unit of any kind. */
export type AnyPass = Pass<string, unknown>;

/** A step with its code. */
export interface LoadedStep extends Step {
  readonly code: AnyPass;
  readonly analyses: ReadonlyMap<string, Analysis<unknown>>;
  /** Puts a function in the form that the pass asks for. */
  readonly prepare: ((fn: IrFunction) => void) | undefined;
}

/** For each field of a manifest, the kinds of pass that it may list and how one is made. */
const EXPECTED: Readonly<Record<PassContribution["field"], { kinds: readonly string[]; maker: string }>> = {
  passes: { kinds: ["function", "module"], maker: "defineFunctionPass or defineModulePass" },
  printers: { kinds: ["function"], maker: "defineAnalysis" },
  rules: { kinds: ["function", "dag"], maker: "defineRules" },
  dagPasses: { kinds: ["dag"], maker: "defineDagPass" },
  machinePasses: { kinds: ["machine"], maker: "defineMachinePass" },
};

function printerOf(analysis: Analysis<unknown>, { plugin }: PassContribution): AnyPass {
  if (analysis.print === undefined) {
    throw new CompileError(`the analysis "${analysis.name}" of ${plugin.name} has no print function`);
  }
  return defineFunctionPass((fn, context) => context.print(analysis.print!(fn.analysis(analysis), fn)));
}

function passOfRules(rules: RuleSet, { stage }: Step): AnyPass {
  if (DAG_STAGES.some((dagStage) => dagStage === stage)) return dagPassFromRules(rules);
  return functionPassFromRules(rules);
}

async function loadAnalyses(registry: Registry, names: readonly string[]): Promise<Map<string, Analysis<unknown>>> {
  const analyses = new Map<string, Analysis<unknown>>();
  for (const name of names) {
    const contribution = registry.analyses.get(name);
    if (contribution === undefined) continue;
    const analysis = (await registry.load(contribution)) as Analysis<unknown>;
    if (typeof analysis?.compute !== "function") {
      throw new CompileError(`"${name}" of ${contribution.plugin.name} is not an analysis`, {
        notes: ["export the result of defineAnalysis"],
      });
    }
    analyses.set(name, analysis);
  }
  return analyses;
}

async function loadCode(registry: Registry, step: Step, analyses: LoadedStep["analyses"]): Promise<AnyPass> {
  const { pass } = step;
  if (pass.field === "printers") return printerOf(analyses.get(pass.entry.uses![0])!, pass);
  const exported = await registry.load(pass);
  const code = (
    pass.field === "rules" && exported instanceof RuleSet ? passOfRules(exported, step) : exported
  ) as AnyPass;
  const { kinds, maker } = EXPECTED[pass.field];
  if (typeof code?.run === "function" && kinds.includes(code.kind)) return code;
  throw new CompileError(
    `"${pass.entry.name}" of ${pass.plugin.name} is not what "${pass.field}" in a manifest lists`,
    {
      notes: [`its export must be the result of ${maker}`],
    },
  );
}

/** What establishes each form that a pass may ask for. */
const FORMS = { "canonical-loops": canonicalizeLoops } as const;

/** Imports what a step needs. */
export async function loadStep(registry: Registry, step: Step): Promise<LoadedStep> {
  const analyses = await loadAnalyses(registry, step.pass.entry.uses ?? []);
  return {
    ...step,
    analyses,
    code: await loadCode(registry, step, analyses),
    prepare: step.pass.entry.form && FORMS[step.pass.entry.form],
  };
}
