// Makes a plugin of a package folder, which runs no code until a module is needed, or of a single file.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { CompileError, RuleSet } from "@ordo/core";
import type { Manifest, Plugin, Stage } from "../plugins/manifest.ts";
import { messageOf } from "../plugins/registry.ts";
import { addHostFolder, shareLibraries } from "./one-copy.ts";
import { type PackageJson, readPackage, toPath } from "./packages.ts";

/** Where a file without a manifest runs, by the kind of its default export. */
const DEFAULT_PLACES: Readonly<Record<string, readonly [keyof Manifest, Stage]>> = {
  function: ["passes", "cleanup"],
  module: ["passes", "late-module"],
  rules: ["rules", "cleanup"],
  dag: ["dagPasses", "before-legalize"],
  machine: ["machinePasses", "before-emission"],
};

/** The plugin that an installed package with a manifest is. */
export function pluginOfPackage(folder: string, json: PackageJson): Plugin {
  const name = json.name ?? basename(folder);
  const modules = new Map<string, Promise<object>>();
  const importModule = async (module: string): Promise<object> => {
    await shareLibraries(name, folder, { ...json.dependencies, ...json.peerDependencies });
    return import(pathToFileURL(join(folder, module)).href);
  };
  if (json.ordo?.targets) addHostFolder(folder);
  return {
    name,
    version: json.version,
    folder,
    manifest: json.ordo!,
    load(module) {
      if (!modules.has(module)) modules.set(module, importModule(module));
      return modules.get(module)!;
    },
  };
}

/** The plugin in a package's folder. */
export function loadPlugin(folder: string | URL): Plugin {
  const path = toPath(folder);
  if (!existsSync(join(path, "package.json"))) {
    throw new CompileError(
      `cannot load the plugin ${path}: ${existsSync(path) ? "it has no package.json" : "there is no such file or folder"}`,
      {
        notes: ["a plugin is a package's folder, or one .mjs file"],
      },
    );
  }
  const json = readPackage(path);
  if (json.ordo === undefined) {
    throw new CompileError(`${json.name ?? path} is not a plugin: its package.json has no "ordo" field`, {
      notes: ["`ordo plugins new DIR` makes a package that has one"],
    });
  }
  return pluginOfPackage(realpathSync.native(path), json);
}

function impliedManifest(file: string, pass: unknown): Manifest {
  const place =
    DEFAULT_PLACES[pass instanceof RuleSet ? "rules" : String((pass as { kind?: string } | undefined)?.kind)];
  if (place === undefined) {
    throw new CompileError(`${file} exports neither a manifest nor, as its default, a pass`, {
      notes: ["write: export default defineFunctionPass((fn, context) => { ... });"],
    });
  }
  const name = basename(file, extname(file)).replace(/[^\w-]/g, "-");
  return { [place[0]]: [{ name, description: `The default export of ${basename(file)}`, stages: [place[1]] }] };
}

/** The plugin in one module, which exports a `manifest`, or else as its default a pass that is named after the file. */
export async function loadPluginFile(file: string | URL): Promise<Plugin> {
  const path = toPath(file);
  const name = basename(path);
  if (!existsSync(path)) throw new CompileError(`cannot load the plugin ${path}: there is no such file`);
  const real = realpathSync.native(path);
  await shareLibraries(name, dirname(real), {});
  const exports: { manifest?: object; default?: unknown } = await import(pathToFileURL(path).href).catch((cause) => {
    throw new CompileError(`cannot load the plugin ${path}: ${messageOf(cause)}`, { cause });
  });
  return {
    name,
    file: real,
    manifest: exports.manifest ?? impliedManifest(path, exports.default),
    load: () => exports,
  };
}
