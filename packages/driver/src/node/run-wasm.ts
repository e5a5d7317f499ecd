// Runs a `wasm32` program in this process: through WASI if it has a C library, and otherwise with Ordo's few functions.
import { constants } from "node:os";
import { runProgram } from "../wasm/run.ts";

/** Whether an executable is a WebAssembly module. */
export const isWebAssembly = (program: Uint8Array): boolean => Buffer.from("\0asm").equals(program.subarray(0, 4));

/** The name of the export that a program starts at; `undefined` for a module that only has functions to call. */
export function entryOf(module: WebAssembly.Module): string | undefined {
  const names = WebAssembly.Module.exports(module).map(({ name }) => name);
  return ["_start", "main", "__main_argc_argv", "__main_void"].find((name) => names.includes(name));
}

async function runCommand(module: WebAssembly.Module, args: readonly string[]): Promise<number> {
  // Node's warning that its WASI is experimental would be mixed with the program's output.
  process.removeAllListeners("warning");
  const { WASI } = await import("node:wasi");
  const wasi = new WASI({ version: "preview1", args: [...args], env: process.env, preopens: { ".": "." } });
  return wasi.start(await WebAssembly.instantiate(module, wasi.getImportObject() as WebAssembly.Imports));
}

/** Runs a `wasm32` executable on this process's streams, and resolves to its exit status. A trap gives that of `abort`. */
export async function runWebAssembly(program: Uint8Array, args: readonly string[]): Promise<number> {
  try {
    const module = await WebAssembly.compile(program as Uint8Array<ArrayBuffer>);
    if (entryOf(module) === "_start") return await runCommand(module, args);
    return await runProgram(program, { args, write: (bytes) => process.stdout.write(bytes) });
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    const frames = error.stack?.split("\n").filter((line) => line.includes("wasm://")) ?? [];
    console.error([`the program was ended by a trap: ${error.message}`, ...frames].join("\n"));
    return 128 + constants.signals.SIGABRT;
  }
}
