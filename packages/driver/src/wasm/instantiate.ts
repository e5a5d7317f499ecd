// Compiles to WebAssembly, for the program that asks to call.
import { CompileError, Module } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { compile } from "../compile.ts";
import type { Input, Linkable, Options } from "../settings.ts";
import { CLibrary, type HostFunction } from "./c-library.ts";
import { start } from "./run.ts";

/** The triple that serves wherever Ordo runs. */
export const WASM_TRIPLE = "wasm32-unknown-unknown";

/** The options of {@link instantiate}. */
export interface InstantiateOptions extends Options {
  /** By name, the functions that the module only declares. */
  readonly imports?: Readonly<Record<string, HostFunction>>;
}

/** Compiled code that is ready to call. */
export interface Instance<Exports> {
  /** The externally visible functions, and for each such variable a `WebAssembly.Global` that holds its address. */
  readonly exports: Exports & { readonly memory: WebAssembly.Memory };
}

/** What {@link instantiate} takes the exports to be, unless it is told. An `i64` is a `bigint`. */
export type AnyExports = Record<string, ((...args: (number | bigint)[]) => unknown) & { readonly value: number }>;

/** What the host supplies under a name of the C library, such as `printf`, need not do what C says. */
function withOwnMeanings(input: Input, names: readonly string[]): Module {
  const module =
    input instanceof Module
      ? input
      : typeof input === "string"
        ? parseModule(input)
        : parseModule(input.text, { fileName: input.name });
  for (const fn of names.flatMap((name) => module.getFunction(name) ?? []))
    fn.attributes = fn.attributes.withFunction(fn.attributes.function.with("nobuiltin"));
  return module;
}

/** Compiles for `wasm32`, and returns what the module exports. `Exports` states the types of those. */
export async function instantiate<Exports = AnyExports>(
  input: Linkable | readonly Linkable[],
  { imports = {}, ...options }: InstantiateOptions = {},
): Promise<Instance<Exports>> {
  const inputs = [input]
    .flat()
    .map((each) => (typeof each === "object" && "bytes" in each ? each : withOwnMeanings(each, Object.keys(imports))));
  const foreign = [
    options.triple,
    ...inputs.map((each) => (each instanceof Module && !options.triple ? each.triple : "")),
  ].find((triple) => triple && !triple.startsWith("wasm32"));
  if (foreign !== undefined) {
    const notes = [
      `make the module with createModule(name, { triple: "wasm32" }), or with a front end's --target=wasm32`,
    ];
    throw new CompileError(`only code for wasm32 can be instantiated, and this is for ${foreign}`, { notes });
  }
  const bytes = await compile(inputs, { ...options, defaultTriple: WASM_TRIPLE, rdynamic: true });
  const library = new CLibrary();
  const exports = await start(
    bytes,
    { ...library.implied, ...imports },
    library,
    "give each in `imports`, under its name",
  );
  return { exports: exports as Instance<Exports>["exports"] };
}
