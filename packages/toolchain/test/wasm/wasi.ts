// Builds and runs WASI commands: Ordo compiles, and clang links with `wasm-ld` and wasi-libc.
import { writeFileSync } from "node:fs";
import { generate, run, scratch } from "../native.ts";

export const WASI = {
  name: "wasm32",
  triple: "wasm32-unknown-wasi",
  flags: ["--target=wasm32-wasi", "-Wno-deprecated"],
};

/** Debian builds compiler-rt with a stack protector, which its wasi-libc lacks. */
const GUARD = "unsigned long __stack_chk_guard; void __stack_chk_fail(void) { __builtin_trap(); }";
const LAUNCHER = `const wasi = new (require("node:wasi").WASI)({ version: "preview1", args: ["program"] });
  const module = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
  process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));`;

/** What the program in `text` prints. It must succeed. `more` is for clang, when it links. */
export async function outputOf(text, options = {}, ...more) {
  const output = scratch(options.emit === "assembly" ? "ordo.s" : "ordo.o");
  const program = scratch("program.wasm");
  await generate(text, WASI, { emit: "object", ...options, output });
  writeFileSync(scratch("guard.c"), GUARD);
  const linking = ["-w", "--no-wasm-opt", "-Wl,-z,stack-size=1048576", scratch("guard.c")];
  run("clang-22", [...WASI.flags, ...linking, output, ...more, "-o", program]);
  return runCommand(program);
}

/** What a linked command prints. It must succeed. */
export const runCommand = (program) => run(process.execPath, ["--no-warnings", "-e", LAUNCHER, program]);
