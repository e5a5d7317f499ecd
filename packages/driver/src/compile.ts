// The front door: one call from IR to IR, assembly, an object or an executable. The calls are asynchronous only
// because plugins are imported when they are first needed.
import { CompileError, type Module } from "@ordo/core";
import { spellPlan } from "./pipeline/plan.ts";
import { Compilation } from "./run/compilation.ts";
import type { Input, Linkable, Options, OutputKind } from "./settings.ts";

/** The options of {@link compile}. */
export interface CompileOptions<Kind extends OutputKind = OutputKind> extends Options {
  /** `executable` by default. */
  readonly emit?: Kind;
}

/** What {@link compile} returns for each kind of output. */
export type Output<Kind extends OutputKind> = Kind extends "ir" | "assembly" ? string : Uint8Array;

/** An empty module with the triple and data layout of its target, so that sizes and C signatures can be asked of it. */
export async function createModule(name = "", options: Options = {}): Promise<Module> {
  return new Compilation(options, false).createModule(name);
}

/** Runs the IR passes, and returns the module. */
export async function optimize(input: Input, options: Options = {}): Promise<Module> {
  return new Compilation(options, false).optimize(input);
}

async function produce(inputs: readonly Linkable[], options: CompileOptions): Promise<string | Uint8Array> {
  const { emit = "executable" } = options;
  const compilation = new Compilation(options, emit !== "ir");
  if (emit === "executable") return compilation.link(inputs);
  const [input] = inputs;
  if (inputs.length !== 1 || (typeof input === "object" && "bytes" in input)) {
    throw new CompileError("only an executable is made from objects, or from several inputs");
  }
  if (emit === "ir") return compilation.print(input);
  const bytes = await compilation.emit(input, emit);
  return emit === "assembly" ? new TextDecoder().decode(bytes) : bytes;
}

/** Optimizes and compiles. An executable may be made from several inputs, objects among them. */
export function compile<Kind extends OutputKind = "executable">(
  input: Linkable | readonly Linkable[],
  options: CompileOptions<Kind> = {},
): Promise<Output<Kind>> {
  return produce([input].flat(), options) as Promise<Output<Kind>>;
}

/** The passes that {@link compile} would run: those on IR as `passes` spells them, then the back end's by stage. */
export function describePipeline(options: CompileOptions = {}): string {
  return spellPlan(new Compilation(options, options.emit !== "ir").plan);
}
