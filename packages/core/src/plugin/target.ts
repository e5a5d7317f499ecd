// What the driver asks of a target, and what it offers in return. `@ordo/codegen` makes a target from a description
// of a machine. The triples that a target serves are in its manifest, so that choosing one loads no code.
import type { CClassifier } from "../c-abi/passing.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Module } from "../ir/module.ts";
import type { Processors } from "./costs.ts";
import type { OptimizationLevel, Statistics } from "./pass.ts";
import type { DagStage, MachineStage } from "./stages.ts";

/** What the driver hands to {@link Target.emit}. */
export interface EmitContext {
  /** Assembly text is returned in UTF-8. */
  readonly format: "object" | "assembly";
  readonly level: OptimizationLevel;
  /** `pic` serves libraries and PIEs alike: a symbol is reached directly only if it is `dso_local`. */
  readonly relocationModel: "static" | "pic";
  /** Whether each function, and each variable, gets a section of its own, which a linker can drop if it is unused. */
  readonly functionSections?: boolean;
  readonly dataSections?: boolean;
  /** Whether to run the back end's own checks, such as the allocator's checker (`-verify-each`). */
  readonly verifies: boolean;
  /** Whether any pass or rule is contributed to the stage. */
  hasPasses(stage: DagStage | MachineStage): boolean;
  /**
   * Runs the stage's passes and rules, in order, on a DAG or a machine function of `fn`. The driver bisects, times
   * and prints them, with the unit's `toString`.
   */
  runStage(stage: DagStage | MachineStage, unit: object, fn: IrFunction): void;
  /** Runs one of the back end's own phases, under its name in `-time-passes`. */
  time<Result>(phase: string, run: () => Result): Result;
  /** The counters of one of the back end's own phases. */
  statistics(phase: string): Statistics;
  /** Present only if someone watches the back end (`-print-after`, `-view-dag`, `-print-html`). */
  readonly observer?: EmitObserver;
}

/** Is shown each DAG and machine function between the back end's own phases. */
export interface EmitObserver {
  /** `render` is called only if the phase is wanted. A DAG's `graphviz` form is in the DOT language. */
  show(phase: string, fn: IrFunction, unit: "dag" | "machine", render: (form: "text" | "graphviz") => string): void;
}

/** An object file or archive to link. */
export interface LinkInput {
  /** Names it in errors. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** What to link, besides the inputs. Each is named as the option of a C compiler. */
export interface LinkOptions {
  /** Libraries, as `-l` names them. */
  readonly libraries?: readonly string[];
  /** Folders to search for them, before the target's own. */
  readonly libraryPaths?: readonly string[];
  /** Makes a shared library, and not an executable. */
  readonly shared?: boolean;
  /** The name under which programs will ask for that library. By default it is the name of its file. */
  readonly soname?: string;
  /** Makes an executable that loads no library. */
  readonly static?: boolean;
  /** Leaves out the C library and the start-up code, so that a program starts at its own `_start`. */
  readonly nostdlib?: boolean;
  /** Folders in which the program looks for its libraries when it runs. */
  readonly rpath?: readonly string[];
  /** Exports an executable's symbols, for the libraries that it opens while it runs. */
  readonly rdynamic?: boolean;
}

/** What the driver hands to {@link Target.link}. */
export interface LinkContext extends LinkOptions {
  /** The triples of the modules among the inputs. */
  readonly triples: readonly string[];
  /** A file's contents, or `undefined` if there is no such file. */
  readFile(path: string): Uint8Array | undefined;
  /** The names in a folder; none if there is no such folder. */
  listFolder(path: string): readonly string[];
  /** Compiles a module that the target made itself, such as its run-time helpers, into an object. */
  compile(module: Module): Uint8Array;
}

/** The processor that the options ask for. */
export interface ProcessorChoice {
  /** A name that the target knows, or `native` for the host's. */
  readonly cpu?: string | undefined;
  /** Changes to its features, as in `+avx2,-fma`. */
  readonly features?: string | undefined;
  /** A file of the host, or `undefined` if there is no such file. */
  readFile(path: string): Uint8Array | undefined;
}

/** A machine that Ordo compiles for. */
export interface Target extends Processors {
  /** The data layout of modules that state none. */
  readonly dataLayout: string;
  /** How C's structs travel. Without it, `CSignature` refuses the target. */
  readonly classifyC?: CClassifier;
  /**
   * The requests that it honours, of those that only some targets do, by their names in `REQUESTS`. `NAME=VALUE`
   * stands for one value alone. The driver refuses a module that makes any other.
   */
  readonly honours?: readonly string[];
  /** Gives the module's functions the attributes for that choice, or refuses a name. Without it there is one processor. */
  chooseProcessor?(module: Module, choice: ProcessorChoice): void;
  /** Compiles a module into an object file or assembly text. */
  emit(module: Module, context: EmitContext): Uint8Array;
  /** Links objects into an executable or a shared library. A target without a linker leaves it out. */
  link?(inputs: readonly LinkInput[], context: LinkContext): Uint8Array;
}
