// Bundles the packages in the folders named. Each `./dist/NAME.js` that a package exports comes from `src/NAME.ts`.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { firstPartyCatalogue } from "./catalogue.mjs";

/** Shared chunks are named by their contents, so those of earlier builds would pile up and be published. */
function removeStaleBundles(outdir, outputs) {
  const fresh = new Set(outputs.map((file) => resolve(file)));
  for (const name of readdirSync(outdir)) {
    if (name.endsWith(".js") && !fresh.has(resolve(outdir, name))) rmSync(join(outdir, name));
  }
}

async function bundle(folder) {
  const { name, exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const entries = Object.values(exports).flatMap((entry) => entry.default?.match(/^\.\/dist\/(.*)\.js$/)?.[1] ?? []);
  const outdir = join(folder, "dist");
  const { metafile } = await build({
    entryPoints: Object.fromEntries(entries.map((entry) => [entry, join(folder, "src", `${entry}.ts`)])),
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    packages: "external",
    target: "node20",
    define: name === "@ordo/driver" ? { FIRST_PARTY_CATALOGUE: JSON.stringify(firstPartyCatalogue()) } : {},
    metafile: true,
    logLevel: "warning",
  });
  removeStaleBundles(outdir, Object.keys(metafile.outputs));
}

for (const result of await Promise.allSettled(process.argv.slice(2).map(bundle))) {
  if (result.status === "fulfilled") continue;
  // esbuild has printed its own errors.
  if (!result.reason.errors) console.error(result.reason.message);
  process.exitCode = 1;
}
