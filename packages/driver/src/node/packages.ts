// Finds installed packages as Node does, by looking in each `node_modules` on the way up. Folders are real paths,
// which makes the walk right under pnpm's links too. Nothing here runs a package's code.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CompileError } from "@ordo/core";
import type { Manifest } from "../plugins/manifest.ts";
import { messageOf } from "../plugins/registry.ts";

type Ranges = Readonly<Record<string, string>>;

/** What is read of a `package.json`. */
export interface PackageJson {
  readonly name?: string;
  readonly version?: string;
  readonly dependencies?: Ranges;
  readonly devDependencies?: Ranges;
  readonly optionalDependencies?: Ranges;
  readonly peerDependencies?: Ranges;
  readonly ordo?: Manifest;
}

/** An absolute path, from a relative one or a `file:` URL. */
export function toPath(place: string | URL): string {
  return resolve(typeof place === "string" && !place.startsWith("file:") ? place : fileURLToPath(place));
}

/** The contents of a JSON file that holds an object. */
export function readJson(path: string): object {
  try {
    const value: unknown = JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
    if (typeof value !== "object" || value === null) throw new Error("it must hold an object");
    return value;
  } catch (error) {
    throw new CompileError(`cannot read ${path}: ${messageOf(error)}`);
  }
}

/** The `package.json` in a folder. */
export function readPackage(folder: string): PackageJson {
  return readJson(join(folder, "package.json"));
}

/** The nearest folder, from `start` upwards, that holds `file`. */
export function findUpwards(start: string, file: string): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(`${folder}/${file}`)) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The folder of the package that an import of `name` in `from` would reach. */
export function findPackage(name: string, from: string): string | undefined {
  const holder = findUpwards(from, `node_modules/${name}/package.json`);
  return holder === undefined ? undefined : realpathSync.native(`${holder}/node_modules/${name}`);
}
