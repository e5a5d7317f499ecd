// What surrounds a compilation under Node: the plugins that are installed, `ordo.config.json`, and the host.
//
// The plugins are those among the declared dependencies of the nearest package, and of the package that supplies the
// command. Where two have one name, the one nearer to the user wins.
import { realpathSync } from "node:fs";
import { passNamesOf } from "../plugins/disabling.ts";
import type { Plugin } from "../plugins/manifest.ts";
import { Registry } from "../plugins/registry.ts";
import type { Options } from "../settings.ts";
import { WASM_TRIPLE } from "../wasm/instantiate.ts";
import { readConfiguration } from "./configuration.ts";
import { hostFiles } from "./files.ts";
import { hostTriple } from "./host.ts";
import { addHostFolder } from "./one-copy.ts";
import { findPackage, findUpwards, readPackage, toPath } from "./packages.ts";
import { loadPlugin, loadPluginFile, pluginOfPackage } from "./plugin.ts";

/** Where to look for a project. */
export interface ProjectOptions {
  /** The project is the nearest package at or above this folder. By default it is the working directory. */
  readonly folder?: string | URL;
  /** The folder of the package that supplies the command, whose dependencies count as installed too. */
  readonly host?: string | URL;
  /** Further plugins: package folders or single modules. */
  readonly load?: readonly string[];
}

/** The options that a project implies. */
export interface Project extends Options {
  readonly plugins: readonly Plugin[];
  /** The front end that the configuration names. */
  readonly clang?: string;
}

/** Adds the plugins among a package's dependencies, and those of the collections among them. */
function discover(folder: string, isProject: boolean, plugins: Map<string, Plugin>, visited: Set<string>): void {
  if (visited.has(folder)) return;
  visited.add(folder);
  const { dependencies, optionalDependencies, devDependencies } = readPackage(folder);
  const collections: string[] = [];
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...(isProject && devDependencies) })) {
    const found = plugins.has(name) ? undefined : findPackage(name, folder);
    const json = found === undefined ? undefined : readPackage(found);
    if (json?.ordo === undefined) continue;
    if (json.ordo?.collection) collections.push(found!);
    if (!json.ordo?.collection || Object.keys(json.ordo).length > 1) {
      plugins.set(json.name ?? name, pluginOfPackage(found!, json));
    }
  }
  for (const collection of collections) discover(collection, false, plugins, visited);
}

/** Finds the installed plugins and reads the configuration. Only a plugin that is a single module is run for this. */
export async function loadProject({ folder = ".", host, load = [] }: ProjectOptions = {}): Promise<Project> {
  const start = toPath(folder);
  const { options = {}, enable, disable, clang, load: configured = [] } = readConfiguration(start);
  const plugins = new Map<string, Plugin>();
  const visited = new Set<string>();
  const hostFolder = host === undefined ? undefined : realpathSync.native(toPath(host));
  if (hostFolder !== undefined) addHostFolder(hostFolder);
  const project = findUpwards(start, "package.json");
  if (project !== undefined) discover(realpathSync.native(project), true, plugins, visited);
  if (hostFolder !== undefined) discover(hostFolder, false, plugins, visited);
  for (const path of [...configured, ...load]) {
    const plugin = /\.[cm]?js$/.test(path) ? await loadPluginFile(path) : loadPlugin(path);
    plugins.set(plugin.name, plugin);
  }
  const settings = Object.entries(options).flatMap(([pass, values]) =>
    Object.entries(values).map(([name, value]) => [`${pass}.${name}`, value]),
  );
  return { ...hostOptions, plugins: [...plugins.values()], set: Object.fromEntries(settings), enable, disable, clang };
}

/** The machine that this process runs on. */
export const hostOptions: Options = { defaultTriple: hostTriple, files: hostFiles };

/** What is left of `disabled` once some passes and packages are enabled. One may be named by way of the other. */
function stillDisabled(disabled: readonly string[], enabled: readonly string[], plugins: readonly Plugin[]): string[] {
  const passesOf = (name: string): string[] => plugins.filter((plugin) => plugin.name === name).flatMap(passNamesOf);
  const wanted = enabled.flatMap((name) => [name, ...passesOf(name)]);
  return disabled
    .flatMap((name) => (passesOf(name).some((pass) => wanted.includes(pass)) ? passesOf(name) : name))
    .filter((name) => !wanted.includes(name));
}

/** WebAssembly stands in for a host that no installed target serves. */
function servedDefault(host: string | undefined, plugins: readonly Plugin[]): string | undefined {
  const registry = new Registry(plugins, []);
  const isServed = (triple: string): boolean => registry.findTarget(triple) !== undefined;
  return host === undefined || isServed(host) || !isServed(WASM_TRIPLE) ? host : WASM_TRIPLE;
}

/** A project's options with others on top. What these enable or disable outranks the project's choice. */
export function withProject<Given extends Options>(project: Options, options: Given): Given {
  const { enable = [], disable = [], plugins = project.plugins } = options;
  return {
    ...project,
    defaultTriple: servedDefault(project.defaultTriple, plugins ?? []),
    ...options,
    plugins,
    set: { ...project.set, ...options.set },
    enable: [...(project.enable ?? []), ...enable],
    disable: [...stillDisabled(project.disable ?? [], enable, plugins ?? []), ...disable],
  };
}
