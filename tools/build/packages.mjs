// The published packages of the workspace.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** The folder and the `package.json` of each package under these top folders, in order of name. */
export function workspacePackages(tops = ["packages", "plugins"]) {
  return tops
    .flatMap((top) =>
      readdirSync(join(root, top))
        .sort()
        .map((name) => join(root, top, name)),
    )
    .map((folder) => ({ folder, manifest: JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) }));
}

/** Each module that a package exports: how it is imported, and the file of its types. */
export function entryPoints({ folder, manifest }) {
  return Object.entries(manifest.exports)
    .filter(([, entry]) => entry.types !== undefined)
    .map(([path, entry]) => ({ specifier: manifest.name + path.slice(1), types: join(folder, entry.types) }));
}

/** The source that a package's `./dist/NAME.js` is made from. */
export function sourceOf(folder, module) {
  return join(folder, module.replace(/^\.\/dist\/(.*)\.c?js$/, "src/$1.ts"));
}

/** For each module that a package exports, its source. A bundle of those can leave out what it does not use. */
export function sourcesOfExports() {
  const modules = workspacePackages().flatMap(({ folder, manifest }) =>
    Object.entries(manifest.exports)
      .filter(([, target]) => target.default !== undefined)
      .map(([path, target]) => [manifest.name + path.slice(1), sourceOf(folder, target.default)]),
  );
  return Object.fromEntries(modules);
}
