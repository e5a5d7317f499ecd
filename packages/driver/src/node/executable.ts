// Writing a program so that the host can start it. Where WebAssembly stands in for a native target, the system cannot
// start a module, so the file is a script for both `sh` and Node that holds the module and needs nothing but Node.
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { writeOutput } from "./files.ts";
import { hasNativeTarget } from "./host.ts";
import { entryOf, isWebAssembly } from "./run-wasm.ts";

/** Node would judge a file by its extension and by the `package.json` above it, so it is given the text. */
const START = `node -e "eval(fs.readFileSync(process.argv[1], 'utf8'))" --`;

function scriptFor(program: Uint8Array): string {
  return `#!/bin/sh
":" //; exec ${START} "$0" "$@"
const PROGRAM = "${Buffer.from(program).toString("base64")}";
${readFileSync(createRequire(import.meta.url).resolve("@ordo/driver/launcher"), "utf8")}`;
}

/** Writes a linked program. `triple` is the one that was asked for, if any. */
export function writeExecutable(path: string, program: Uint8Array, triple: string | undefined): void {
  const standsIn = !hasNativeTarget && triple === undefined && path !== "-" && !/\.wasm$/i.test(path);
  const isScript = standsIn && isWebAssembly(program) && entryOf(new WebAssembly.Module(Uint8Array.from(program)));
  writeOutput(path, isScript ? scriptFor(program) : program, { executable: true });
  if (isScript && process.platform === "win32" && statSync(path, { throwIfNoEntry: false })?.isFile())
    writeOutput(`${path}.cmd`, `@${START} "%~dpn0" %*\r\n`);
}
