// Runs WebAssembly in the process that compiled it: as functions for a program to call, or as a whole program.
import { CompileError, Module } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { compile } from "../compile.ts";
import type { Input, Linkable, Options } from "../settings.ts";
import { CLibrary, Exit, type HostFunction } from "./c-library.ts";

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

async function start(
  bytes: Uint8Array,
  functions: Readonly<Record<string, HostFunction>>,
  library: CLibrary,
  remedy: string,
): Promise<WebAssembly.Exports> {
  const module = await WebAssembly.compile(bytes as Uint8Array<ArrayBuffer>);
  const wanted = WebAssembly.Module.imports(module);
  const missing = wanted.filter(({ name }) => !Object.hasOwn(functions, name) || typeof functions[name] !== "function");
  if (missing.length > 0) {
    const names = missing.map(({ name }) => `'${name}'`).join(", ");
    throw new CompileError(`nothing defines the function${missing.length > 1 ? "s" : ""} ${names}`, {
      notes: [remedy],
    });
  }
  const { exports } = await WebAssembly.instantiate(
    module,
    Object.fromEntries(wanted.map((each) => [each.module, functions])),
  );
  library.attach(exports);
  (exports._initialize as (() => void) | undefined)?.();
  return exports;
}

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

/** The options of {@link runProgram}. */
export interface RunOptions {
  /** What `main` gets, the program's name first. */
  readonly args?: readonly string[];
  /** Is given the standard output, piece by piece. */
  write(bytes: Uint8Array): void;
}

/** Runs the `main` of a `wasm32` executable that has no C library, and resolves to its exit status. A trap rejects. */
export async function runProgram(executable: Uint8Array, { args = ["a.out"], write }: RunOptions): Promise<number> {
  const library = new CLibrary();
  try {
    const exports = await start(
      executable,
      library.all(write),
      library,
      "link a C library, such as wasi-libc with -lc",
    );
    const main = exports.__main_argc_argv ?? exports.main ?? exports.__main_void;
    if (typeof main !== "function") throw new CompileError("undefined symbol 'main'");
    return main(args.length, library.argumentVector(args)) ?? 0;
  } catch (error) {
    if (error instanceof Exit) return error.status;
    throw error;
  }
}
