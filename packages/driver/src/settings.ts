import type { LinkContext, LinkInput, LinkOptions, Module, OptimizationLevel } from "@ordo/core";
import type { OptionValue, Plugin } from "./plugins/manifest.ts";

/** LLVM IR as text, with the name that errors give it. */
export interface Source {
  readonly name: string;
  readonly text: string | Uint8Array;
}

/** What can be compiled. A `Module` is optimized in place. */
export type Input = Module | string | Source;

/** What can be linked: IR, and objects or archives. */
export type Linkable = Input | LinkInput;

/** What a compilation produces. `ir` and `assembly` are text, and the others bytes. */
export type OutputKind = "ir" | "assembly" | "object" | "executable";

/** What to run. */
export interface PipelineOptions {
  readonly plugins?: readonly Plugin[];
  /** 2 by default. */
  readonly level?: OptimizationLevel;
  /** IR passes to run in place of those that the level implies, such as `sroa,gvn<option=value>`. */
  readonly passes?: string;
  /** Options of passes, as `{ "PASS.OPTION": value }`. */
  readonly set?: Readonly<Record<string, OptionValue>>;
  /** Passes or packages to run from level 1 up, whatever their own level, opt-in ones included. */
  readonly enable?: readonly string[];
  /** Passes or packages to leave out. They need not be installed. */
  readonly disable?: readonly string[];
  /** Optimizes `optnone` functions like any other, and removes the attribute. */
  readonly ignoreOptnone?: boolean;
}

/** What to compile for. */
export interface TargetOptions extends LinkOptions {
  /** Overrides the module's triple. */
  readonly triple?: string;
  /** The triple of a module that has none. By default it is the host's under Node, and elsewhere the first target's. */
  readonly defaultTriple?: string;
  /** The processor of the functions that ask for no newer one than the baseline: `x86-64-v3`, `znver4`, `native`. */
  readonly cpu?: string;
  /** Features to add or remove in every function, as in `+avx2,-fma`. */
  readonly features?: string;
  /** `pic` by default. */
  readonly relocationModel?: "static" | "pic";
  /** Gives each function, and each variable, a section of its own, which a linker can drop if it is unused. */
  readonly functionSections?: boolean;
  readonly dataSections?: boolean;
  /** Where the linker reads libraries from, and `native` the host's features. Under Node it is the file system. */
  readonly files?: Pick<LinkContext, "readFile" | "listFolder">;
}

/** How far a compilation has come. */
export interface Progress {
  readonly activity: "optimizing" | "generating code";
  readonly functionName: string;
  /** How many of the module's functions this sweep has finished. */
  readonly done: number;
  readonly total: number;
}

/** A function, or a part of it, as one step of the compilation leaves it. */
export interface Snapshot {
  /** The pass or phase, or `input` for what the first pass is given. */
  readonly step: string;
  readonly functionName: string;
  readonly unit: "function" | "dag" | "machine";
  readonly text: string;
}

/** How to watch a compilation. In the lists of names, `*` stands for every pass or phase. */
export interface InspectionOptions {
  /** Verifies the IR after every pass, and runs the back end's own checks. */
  readonly verifyEach?: boolean;
  /** Runs each pass even where it has just found nothing to do. The output must be the same; this checks that it is. */
  readonly skipNothing?: boolean;
  /** Skips every optional run of a pass after this many, and logs each. -1 only logs. */
  readonly bisectLimit?: number;
  readonly printBefore?: readonly string[];
  readonly printAfter?: readonly string[];
  /** Prints what a pass ran on whenever it changed that. */
  readonly printChanged?: boolean;
  /** Logs each DAG in Graphviz's language after these phases of the back end. */
  readonly viewDag?: readonly string[];
  /** Restricts printing to these functions. */
  readonly printFunctions?: readonly string[];
  /** Logs what the passes whose names match have done. */
  readonly remarks?: RegExp;
  /** Logs what the passes whose names match could not do. */
  readonly missedRemarks?: RegExp;
  /** Receives the counters, as `PASS.counter`. */
  readonly statistics?: Map<string, number>;
  /** Receives the milliseconds spent in each pass and phase. */
  readonly timings?: Map<string, number>;
  /** Receives dumps, remarks and warnings, each without a final newline. `console.error` by default. */
  readonly log?: (text: string) => void;
  /** Is shown each function that `printFunctions` allows, after every IR pass and every phase of the back end. */
  readonly onSnapshot?: (snapshot: Snapshot) => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** Everything that can be said of a compilation. */
export interface Options extends PipelineOptions, TargetOptions, InspectionOptions {}
