// Runs the WASI command that is named first.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const system = new WASI({ version: "preview1" });
const program = new WebAssembly.Module(readFileSync(process.argv[2]));
process.exitCode = system.start(new WebAssembly.Instance(program, system.getImportObject()));
