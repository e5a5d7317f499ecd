// Plugins must share the host's copy of the libraries whose objects they exchange: types and constants are interned,
// and analyses are cached by identity. Before a plugin is imported, its version ranges are checked against that copy.
// If it would reach another copy, or none, a resolve hook redirects it. The hook may start a thread, which costs
// as much as a small compilation, so it is registered only then.
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { CompileError } from "@ordo/core";
import { redirectImports } from "./import-hooks.ts";
import { findPackage, readPackage, toPath } from "./packages.ts";

const SHARED = ["@ordo/core", "@ordo/analysis", "@ordo/transform", "@ordo/codegen"];

interface SharedCopy {
  readonly folder: string;
  readonly version: string;
  /** A folder from which an import reaches it. */
  readonly importer: string;
}

/** Where the host's copies are looked for: beside the driver, then beside the command and the targets. */
const hostFolders = new Set([realpathSync.native(dirname(toPath(import.meta.url)))]);
const copies = new Map<string, SharedCopy>();
const redirections = new Map<string, Promise<void>>();

/** Adds a place to look for the shared libraries that the driver does not depend on itself. */
export function addHostFolder(folder: string): void {
  hostFolders.add(folder);
}

function hostCopy(name: string): SharedCopy | undefined {
  for (const importer of copies.has(name) ? [] : hostFolders) {
    const folder = findPackage(name, importer);
    if (folder === undefined) continue;
    copies.set(name, { folder, importer, version: readPackage(folder).version ?? "0.0.0" });
    break;
  }
  return copies.get(name);
}

async function satisfies(version: string, range: string): Promise<boolean> {
  // A path or a workspace names a copy, not versions.
  if (range === `^${version}` || range.includes(":")) return true;
  // The common case is settled without loading semver.
  const [major, minor] = version.split(".").map(Number);
  const caret = /^\^([1-9]\d*)\.(\d+)\.0$/.exec(range);
  if (caret && Number(caret[1]) === major && Number(caret[2]) < minor) return true;
  const { default: semver } = await import("semver");
  return semver.satisfies(version, range, { includePrerelease: true });
}

function redirect(names: readonly string[]): Promise<void> {
  const importers = names.map((name) => [name, pathToFileURL(join(hostCopy(name)!.importer, "importer.js")).href]);
  return redirectImports(Object.fromEntries(importers));
}

/**
 * Makes sure that the plugin in `folder` will import the host's libraries, and that they suit it. `ranges` is what
 * it declares; one that declares none of them may import any.
 */
export async function shareLibraries(
  plugin: string,
  folder: string,
  ranges: Readonly<Record<string, string>>,
): Promise<void> {
  const declared = SHARED.filter((name) => name in ranges);
  let isAstray = false;
  for (const name of declared.length > 0 ? declared : SHARED) {
    const copy = hostCopy(name);
    if (copy === undefined) continue;
    if (name in ranges && !(await satisfies(copy.version, ranges[name]))) {
      throw new CompileError(`${plugin} needs ${name} ${ranges[name]}, but this Ordo has ${name} ${copy.version}`, {
        notes: [`update whichever is older (npm install ${plugin}@latest), or leave it out with --disable=${plugin}`],
      });
    }
    isAstray ||= findPackage(name, folder) !== copy.folder;
  }
  if (!isAstray) return;
  const names = SHARED.filter((name) => hostCopy(name) !== undefined);
  if (!redirections.has(`${names}`)) redirections.set(`${names}`, redirect(names));
  await redirections.get(`${names}`);
}
