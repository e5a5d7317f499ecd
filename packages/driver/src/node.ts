export { compile, createModule, type NodeCompileOptions, optimize } from "./node/compile.ts";
export { readInput, writeOutput } from "./node/files.ts";
export { loadPlugin, loadPluginFile } from "./node/plugin.ts";
export { loadProject, type Project, type ProjectOptions, withProject } from "./node/project.ts";
