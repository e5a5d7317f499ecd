export { compile, createModule, instantiate, type NodeCompileOptions, optimize } from "./node/compile.ts";
export { type Configuration, findProjectFiles, readConfiguration } from "./node/configuration.ts";
export { writeExecutable } from "./node/executable.ts";
export { readInput, writeOutput } from "./node/files.ts";
export { type ResolvedImport, watchImports } from "./node/import-hooks.ts";
export { loadPlugin, loadPluginFile } from "./node/plugin.ts";
export { loadProject, type Project, type ProjectOptions, withProject } from "./node/project.ts";
export { isWebAssembly, runWebAssembly } from "./node/run-wasm.ts";
