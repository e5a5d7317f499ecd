// Starts a linked module in this process. It needs nothing of the compiler, so an executable can hold a copy.
import { CompileError } from "@ordo/core";
import { CLibrary, Exit, type HostFunction } from "./c-library.ts";

/** The exports of a module whose constructors have run. `remedy` says what to do about a missing function. */
export async function start(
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
