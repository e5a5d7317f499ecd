// The front door under Node: as in the browser, but with the project's plugins, the host as target, and files.
import type { Module } from "@ordo/core";
import {
  type CompileOptions,
  compile as compileInMemory,
  createModule as createModuleInMemory,
  type Output,
  optimize as optimizeInMemory,
} from "../compile.ts";
import { checkOptions } from "../option-checks.ts";
import type { Input, Linkable, Options, OutputKind } from "../settings.ts";
import {
  type AnyExports,
  type Instance,
  type InstantiateOptions,
  instantiate as instantiateInMemory,
} from "../wasm/instantiate.ts";
import { writeExecutable } from "./executable.ts";
import { writeOutput } from "./files.ts";
import { hostOptions, loadProject, withProject } from "./project.ts";

/** The options of {@link compile}. */
export interface NodeCompileOptions<Kind extends OutputKind = OutputKind> extends CompileOptions<Kind> {
  /** A file to write the result to, besides returning it. */
  readonly output?: string;
}

async function complete<Given extends Options>(options: Given): Promise<Given> {
  const given = { ...options, output: undefined };
  // Merging would take a string for a list of its letters.
  checkOptions(given);
  return withProject(options.plugins === undefined ? await loadProject() : hostOptions, given);
}

/** An empty module with the triple and data layout of its target, which is the host unless `triple` names another. */
export async function createModule(name = "", options: Options = {}): Promise<Module> {
  return createModuleInMemory(name, await complete(options));
}

/** Runs the IR passes, and returns the module. Unless `plugins` are given, they are the working directory's project's. */
export async function optimize(input: Input, options: Options = {}): Promise<Module> {
  return optimizeInMemory(input, await complete(options));
}

/** Optimizes and compiles. Unless `plugins` are given, they and the configuration are the working directory's project's. */
export async function compile<Kind extends OutputKind = "executable">(
  input: Linkable | readonly Linkable[],
  options: NodeCompileOptions<Kind> = {},
): Promise<Output<Kind>> {
  const { output, emit = "executable" } = options;
  const result = await compileInMemory(input, await complete(options));
  if (output === undefined) return result;
  if (emit === "executable") writeExecutable(output, result as Uint8Array, options.triple);
  else writeOutput(output, result);
  return result;
}

/** Compiles for `wasm32`, and returns what the module exports. Unless `plugins` are given, they are the project's. */
export async function instantiate<Exports = AnyExports>(
  input: Linkable | readonly Linkable[],
  { imports, ...options }: InstantiateOptions = {},
): Promise<Instance<Exports>> {
  return instantiateInMemory(input, { ...(await complete(options)), imports });
}
