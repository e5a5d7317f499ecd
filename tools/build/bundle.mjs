// Bundles the packages in the folders named. Each `./dist/NAME.js` that a package exports comes from `src/NAME.ts`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

function bundle(folder) {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const names = Object.values(exports).flatMap((entry) => entry.default?.match(/^\.\/dist\/(.*)\.js$/)?.[1] ?? []);
  return build({
    entryPoints: Object.fromEntries(names.map((name) => [name, join(folder, "src", `${name}.ts`)])),
    outdir: join(folder, "dist"),
    bundle: true,
    splitting: true,
    format: "esm",
    packages: "external",
    target: "node20",
    logLevel: "warning",
  });
}

const results = await Promise.allSettled(process.argv.slice(2).map(bundle));
if (results.some(({ status }) => status === "rejected")) process.exitCode = 1;
