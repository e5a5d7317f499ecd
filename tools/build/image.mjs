// Builds the toolchain's image, which `packages/toolchain/bin/image.js` describes, once every package is bundled.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { firstPartyCatalogue } from "./catalogue.mjs";
import { constantTables } from "./constant-tables.mjs";
import { workspacePackages } from "./packages.mjs";

const packages = workspacePackages();
const toolchain = packages.find(({ manifest }) => manifest.name === "@ordo/toolchain");
const contained = packages.filter(({ manifest }) => manifest.name in toolchain.manifest.dependencies);
const { bundleOf, evaluateImage } = createRequire(import.meta.url)(join(toolchain.folder, "bin/image.js"));
const output = (name) => join(toolchain.folder, "dist/image", name);
const sourceOf = (folder, module) => join(folder, module.replace(/^\.\/dist\/(.*)\.js$/, "src/$1.ts"));

function entry() {
  const plugins = contained.filter(({ manifest }) => manifest.ordo !== undefined);
  const lines = plugins.map(({ folder, manifest }) => {
    const modules = new Set(
      Object.values(manifest.ordo)
        .flat()
        .map(({ module = "./dist/index.js" }) => module),
    );
    const loaders = [...modules].map(
      (module) => `"${module}": () => import(${JSON.stringify(sourceOf(folder, module))})`,
    );
    return `"${manifest.name}": { version: "${manifest.version}", modules: { ${loaders.join(", ")} } }`;
  });
  return `import { runFromImage } from "./src/image.ts";
export const run = (args, folder) => runFromImage({ ${lines.join(",\n")} }, args, folder);`;
}

/** Bundling from the sources lets constants and calls cross the borders of packages. */
function aliases() {
  const modules = contained.flatMap(({ folder, manifest }) =>
    Object.entries(manifest.exports)
      .filter(([, target]) => target.default !== undefined)
      .map(([path, target]) => [manifest.name + path.slice(1), sourceOf(folder, target.default)]),
  );
  return Object.fromEntries(modules);
}

async function bundle() {
  await build({
    stdin: { contents: entry(), resolveDir: toolchain.folder },
    outfile: output("ordo.cjs"),
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    alias: aliases(),
    plugins: [constantTables],
    external: ["semver", "@dagrejs/dagre", "diff"],
    charset: "ascii",
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
    define: { FIRST_PARTY_CATALOGUE: JSON.stringify(firstPartyCatalogue()), "import.meta.url": "imagePath" },
    banner: { js: '(function (require, imagePath) { "use strict"; const module = {};' },
    footer: { js: "return module.exports; })" },
    logLevel: "warning",
  });
}

/** V8 compiles a function when it is first called, so the cache is taken after compiling programs of every kind. */
async function writeCodeCache() {
  const { script, run } = evaluateImage(toolchain.folder);
  const sample = fileURLToPath(new URL("warm-up.ll", import.meta.url));
  for (const triple of ["x86_64-unknown-linux-gnu", "i386-unknown-linux-gnu"]) {
    const status = await run(
      ["build", "-O3", "-c", `-mtriple=${triple}`, sample, "-o", output("warm-up")],
      toolchain.folder,
    );
    if (status !== 0) throw new Error(`the image cannot compile ${sample}`);
  }
  if (process.platform === "linux" && process.arch === "x64") {
    const example = fileURLToPath(new URL("../../docs/examples/primes.ll", import.meta.url));
    await run(["build", example, "-o", output("warm-up")], toolchain.folder);
  }
  rmSync(output("warm-up"));
  writeFileSync(output("ordo.cache"), script.createCachedData());
}

const record = output("contents.json");
const sizes = JSON.stringify(
  Object.fromEntries(contained.map(({ manifest: { name } }) => [name, bundleOf(toolchain.folder, name).size])),
);
mkdirSync(output(""), { recursive: true });
rmSync(record, { force: true });
await bundle();
await writeCodeCache();
writeFileSync(record, sizes);
