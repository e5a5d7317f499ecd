// A plugin is a manifest and a way to import its modules. `manifest.schema.json` says the same as these types.
import type { DagStage, IrStage, MachineStage, OptimizationLevel } from "@ordo/core";

/** The value of an option. */
export type OptionValue = string | number | boolean;

/** Any stage of the pipeline. */
export type Stage = IrStage | DagStage | MachineStage;

/** An option of a pass. */
export interface OptionEntry {
  readonly type: "boolean" | "integer" | "number" | "string";
  readonly default: OptionValue;
  readonly description?: string;
  /** The strings that are allowed. */
  readonly values?: readonly string[];
  readonly minimum?: number;
  readonly maximum?: number;
}

/** What every contribution states. */
export interface ManifestEntry {
  readonly name: string;
  readonly description: string;
  /** `./dist/index.js` by default. */
  readonly module?: string;
  /** By default the name in camel case, or else the default export. */
  readonly export?: string;
}

/** When a pass runs within a stage. */
export interface Ordering {
  /** The lowest level that runs it, 1 by default. At 0 it also runs on `optnone` functions and is never bisected. */
  readonly level?: OptimizationLevel;
  readonly before?: readonly string[];
  readonly after?: readonly string[];
  /** Whether to run it again on a function that has not changed since its last run. */
  readonly revisit?: boolean;
}

/** A stage of a pass, with what differs there. */
export interface Placement extends Ordering {
  readonly stage: Stage;
  readonly options?: Readonly<Record<string, OptionValue>>;
}

/** A pass, or a set of rewrite rules. */
export interface PassEntry extends ManifestEntry, Ordering {
  /** Without any, it runs only when `-passes` names it. */
  readonly stages?: readonly (Stage | Placement)[];
  /** Whether it stays out of the pipeline until it is enabled. */
  readonly optIn?: boolean;
  /** The form that a function is put in before the pass runs. */
  readonly form?: "canonical-loops";
  /** The contributed analyses that it may ask for. */
  readonly uses?: readonly string[];
  readonly options?: Readonly<Record<string, OptionEntry>>;
}

/** A target. */
export interface TargetEntry extends ManifestEntry {
  /** `*` stands for anything. The first is spelled out, and is the target's default. */
  readonly triples: readonly string[];
}

/** The `ordo` field of a plugin's `package.json`. */
export interface Manifest {
  readonly passes?: readonly PassEntry[];
  readonly dagPasses?: readonly PassEntry[];
  readonly machinePasses?: readonly PassEntry[];
  readonly rules?: readonly PassEntry[];
  readonly analyses?: readonly ManifestEntry[];
  readonly targets?: readonly TargetEntry[];
  /** Whether the plugins among the package's dependencies count as installed wherever it is. */
  readonly collection?: boolean;
}

/** A package of contributions. */
export interface Plugin {
  readonly name: string;
  readonly version?: string;
  /** The real path of its package, if it is an installed one. */
  readonly folder?: string;
  /** The real path of its module, if it is a single one. */
  readonly file?: string;
  /** It is checked against the schema, so it may come straight from a JSON file. */
  readonly manifest: Manifest | object;
  /** The exports of a module that the manifest names. It is called when the pipeline first needs one of them. */
  load(module: string): object | Promise<object>;
}
