// Derives the pipeline from the manifests and the options. No plugin's code is loaded for this.
import {
  CompileError,
  DAG_STAGES,
  IR_STAGES,
  MACHINE_STAGES,
  type OptimizationLevel,
  type PassOptions,
} from "@ordo/core";
import { placementsOf } from "../plugins/check-manifest.ts";
import type { OptionValue, PassEntry, Stage } from "../plugins/manifest.ts";
import { optionValue } from "../plugins/options.ts";
import type { PassContribution, Registry } from "../plugins/registry.ts";
import type { PipelineOptions } from "../settings.ts";
import { orderStage, type Placed } from "./order.ts";
import { type NamedPass, parsePasses } from "./parse.ts";

/** One place of one pass in the pipeline. */
export interface Step {
  readonly pass: PassContribution;
  /** `undefined` if the user named it. */
  readonly stage: Stage | undefined;
  readonly level: OptimizationLevel;
  readonly options: PassOptions;
  /** Whether it runs on `optnone` functions and past the bisection limit. */
  readonly isRequired: boolean;
  /** Whether it runs on a unit in which it has just found nothing to do. */
  readonly revisits: boolean;
}

/** The steps of a compilation. */
export interface Plan {
  readonly ir: readonly Step[];
  /** The steps on DAGs and machine functions, by stage and then in order. */
  readonly backEnd: readonly Step[];
}

type OptionValues = Record<string, OptionValue>;

const OPTIMIZING_STAGES = IR_STAGES.filter((stage) => stage !== "lower");

function isListed(names: readonly string[] | undefined, { plugin, entry }: PassContribution): boolean {
  return names !== undefined && (names.includes(entry.name) || names.includes(plugin.name));
}

function defaultsOf(entry: PassEntry): OptionValues {
  return Object.fromEntries(Object.entries(entry.options ?? {}).map(([name, option]) => [name, option.default]));
}

function parseParameters({ plugin, entry }: PassContribution, text: string): OptionValues {
  const values: OptionValues = {};
  for (const parameter of text.split(/[;,]/).filter((part) => part.trim() !== "")) {
    const [, key, given] = /^\s*([^=]*?)\s*(?:=(.*))?$/s.exec(parameter)!;
    const isNegated = given === undefined && key.startsWith("no-") && entry.options?.[key] === undefined;
    const name = isNegated ? key.slice("no-".length) : key;
    values[name] = optionValue(entry, plugin.name, name, given ?? !isNegated);
  }
  return values;
}

class Planner {
  private readonly registry: Registry;
  private readonly options: PipelineOptions;
  private readonly placed: Placed[];
  private readonly settings = new Map<PassContribution, OptionValues>();

  constructor(registry: Registry, options: PipelineOptions) {
    this.registry = registry;
    this.options = options;
    const passes = [...registry.passes.values()];
    this.placed = passes
      .filter((pass) => !isListed(options.disable, pass))
      .flatMap((pass) => placementsOf(pass.entry).map((placement) => ({ pass, placement })));
    for (const name of options.enable ?? []) {
      if (!registry.isDisabled(name) && !passes.some((pass) => isListed([name], pass))) registry.pass(name);
    }
    for (const [key, value] of Object.entries(options.set ?? {})) this.set(key, value);
  }

  private set(key: string, value: OptionValue): void {
    const dot = key.indexOf(".");
    if (dot < 0) throw new CompileError(`"${key}" names no option: expected PASS.OPTION`);
    if (this.registry.isDisabled(key.slice(0, dot))) return;
    const pass = this.registry.pass(key.slice(0, dot));
    const name = key.slice(dot + 1);
    this.settings.set(pass, {
      ...this.settings.get(pass),
      [name]: optionValue(pass.entry, pass.plugin.name, name, value),
    });
  }

  private runsAt(level: OptimizationLevel, { pass, placement }: Placed): boolean {
    const lowest = placement.level ?? 1;
    return isListed(this.options.enable, pass) ? level >= Math.min(lowest, 1) : !pass.entry.optIn && level >= lowest;
  }

  /** The steps that a level implies in these stages. */
  derive(stages: readonly Stage[], level: OptimizationLevel): Step[] {
    const running = this.placed.filter((placed) => this.runsAt(level, placed));
    return stages
      .flatMap((stage) => orderStage(running.filter(({ placement }) => placement.stage === stage)))
      .map(({ pass, placement }) => ({
        pass,
        stage: placement.stage,
        level,
        options: { ...defaultsOf(pass.entry), ...placement.options, ...this.settings.get(pass) },
        isRequired: placement.level === 0,
        revisits: placement.revisit ?? false,
      }));
  }

  /** The steps for one element of `-passes`. */
  named({ name, parameters = "" }: NamedPass): Step[] {
    if (name === "default") {
      if (!/^O[0-3]$/.test(parameters)) throw new CompileError("default takes a level: default<O0> to default<O3>");
      return this.derive(OPTIMIZING_STAGES, Number(parameters[1]) as OptimizationLevel);
    }
    if (this.registry.isDisabled(name)) return [];
    const whole = `${name}<${parameters}>`;
    const isWhole = name === "print" || this.registry.passes.has(whole);
    const pass = this.registry.pass(isWhole ? whole : name);
    const isForIr = placementsOf(pass.entry).some(({ stage }) => (IR_STAGES as readonly Stage[]).includes(stage));
    if (pass.field === "dagPasses" || pass.field === "machinePasses" || (pass.entry.stages?.length && !isForIr)) {
      throw new CompileError(
        `the pass "${name}" of ${pass.plugin.name} is part of the back end, and -passes takes IR passes`,
        {
          notes: [`ordo llc and ordo build run it; --set=${name}.OPTION=VALUE and --disable=${name} control it`],
        },
      );
    }
    if (isListed(this.options.disable, pass)) return [];
    const given = isWhole ? {} : parseParameters(pass, parameters);
    const options = { ...defaultsOf(pass.entry), ...this.settings.get(pass), ...given };
    return [{ pass, stage: undefined, level: 2, options, isRequired: pass.entry.level === 0, revisits: true }];
  }
}

/** The steps that the options ask for, up to IR or up to machine code. */
export function planPipeline(registry: Registry, options: PipelineOptions, generatesCode: boolean): Plan {
  const { level = 2, passes } = options;
  const planner = new Planner(registry, options);
  const ir =
    passes === undefined
      ? planner.derive(OPTIMIZING_STAGES, level)
      : parsePasses(passes).flatMap((pass) => planner.named(pass));
  if (!generatesCode) return { ir, backEnd: [] };
  return {
    ir: [...ir, ...planner.derive(["lower"], level)],
    backEnd: planner.derive([...DAG_STAGES, ...MACHINE_STAGES], level),
  };
}

function spell({ pass: { entry }, options }: Step): string {
  const changed = Object.entries(options).filter(([name, value]) => value !== entry.options![name].default);
  return changed.length === 0 ? entry.name : `${entry.name}<${changed.map((pair) => pair.join("=")).join(";")}>`;
}

/** The IR passes in the syntax of `-passes`, then a line for each stage of the back end that has passes. */
export function spellPlan({ ir, backEnd }: Plan): string {
  const stages = [...new Set(backEnd.map(({ stage }) => stage))];
  const lines = stages.map((stage) => `${stage}: ${backEnd.filter((step) => step.stage === stage).map(spell)}`);
  return [ir.map(spell).join(","), ...lines].join("\n");
}
