// The script in an executable for a host that has no native target. It is bundled with all that it needs.
import { runWebAssembly } from "./node/run-wasm.ts";

/** The module in base64, which `writeExecutable` defines above this script. */
declare const PROGRAM: string;

runWebAssembly(Buffer.from(PROGRAM, "base64"), process.argv.slice(1)).then(
  (status) => {
    process.exitCode = status;
  },
  (error: Error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  },
);
