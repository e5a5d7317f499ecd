// Bundles the packages in the folders named. Each `./dist/NAME.js` that a package exports comes from `src/NAME.ts`,
// as does each `./dist/NAME.cjs` among its exports and imports.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { firstPartyCatalogue } from "./catalogue.mjs";
import { sourceOf, sourcesOfExports } from "./packages.mjs";

/** Shared chunks are named by their contents, so those of earlier builds would pile up and be published. */
function removeStaleBundles(outdir, outputs) {
  const fresh = new Set(outputs.map((file) => resolve(file)));
  for (const name of readdirSync(outdir)) {
    if (name.endsWith(".js") && !fresh.has(resolve(outdir, name))) rmSync(join(outdir, name));
  }
}

/**
 * A script starts at once, because it imports no package: it holds the few functions of others that it uses. Only the
 * modules that its own package exports stay outside it.
 */
function bundleScripts(folder, scripts, modules) {
  const sources = sourcesOfExports();
  const own = modules.map((module) => resolve(folder, "src", `${module}.ts`));
  const fromSources = ({ onResolve }) =>
    onResolve({ filter: /^@ordo\/|^\..*\.(ts|json)$/ }, ({ path, resolveDir, kind }) => {
      const file = sources[path] ?? resolve(resolveDir, path);
      if (own.includes(file)) return { path: `./${basename(file, ".ts")}.js`, external: true };
      return kind === "entry-point" ? undefined : { path: file, sideEffects: false };
    });
  // Importing one of Node's modules would start its loader of ES modules.
  const requireBuiltIns = ({ onResolve, onLoad }) => {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path, namespace: "lazy" } : null,
    );
    onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({ contents: `module.exports = require("${path}");` }));
  };
  return build({
    entryPoints: scripts.map((script) => sourceOf(folder, script)),
    outdir: join(folder, "dist"),
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    packages: "external",
    target: "node20",
    minifyWhitespace: true,
    lineLimit: 160,
    plugins: [fromSources, requireBuiltIns].map((setup) => ({ name: setup.name, setup })),
    define: { "import.meta.url": "importMeta.url" },
    banner: {
      js: '"use strict";\nconst importMeta = { get url() { return require("node:url").pathToFileURL(__filename).href; } };',
    },
    logLevel: "warning",
  });
}

/** What a cached proof depends on besides its rule. Line endings do not count, as a checkout may change them. */
function proverDigest(folder) {
  const { version } = JSON.parse(readFileSync(join(folder, "node_modules/z3-solver/package.json"), "utf8"));
  const sources = ["prove", "query", "semantics", "solver"].map((name) =>
    readFileSync(join(folder, `src/prover/${name}.ts`), "utf8"),
  );
  return createHash("sha256")
    .update([version, ...sources].join().replaceAll("\r", ""))
    .digest("hex");
}

function definitionsFor(name, folder) {
  if (name === "@ordo/driver") return { FIRST_PARTY_CATALOGUE: JSON.stringify(firstPartyCatalogue()) };
  return name === "@ordo/testkit" ? { PROVER_DIGEST: JSON.stringify(proverDigest(folder)) } : {};
}

async function bundle(folder) {
  const { name, exports, imports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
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
    define: definitionsFor(name, folder),
    metafile: true,
    logLevel: "warning",
  });
  removeStaleBundles(outdir, Object.keys(metafile.outputs));
  const scripts = Object.values({ ...exports, ...imports }).filter((target) => `${target}`.endsWith(".cjs"));
  if (scripts.length > 0) await bundleScripts(folder, scripts, entries);
}

for (const result of await Promise.allSettled(process.argv.slice(2).map(bundle))) {
  if (result.status === "fulfilled") continue;
  // esbuild has printed its own errors.
  if (!result.reason.errors) console.error(result.reason.message);
  process.exitCode = 1;
}
