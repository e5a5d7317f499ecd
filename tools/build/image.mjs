// Builds the toolchain's image, which `packages/toolchain/bin/image.js` describes, once every package is bundled.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { firstPartyCatalogue } from "./catalogue.mjs";
import { sourceOf, sourcesOfExports, workspacePackages } from "./packages.mjs";

const packages = workspacePackages();
const toolchain = packages.find(({ manifest }) => manifest.name === "@ordo/toolchain");
const contained = packages.filter(({ manifest }) => manifest.name in toolchain.manifest.dependencies);
const { bundleOf, evaluateImage } = createRequire(import.meta.url)(join(toolchain.folder, "bin/image.js"));
const output = (name) => join(toolchain.folder, "dist/image", name);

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
  return `import { performInImage } from "./src/image.ts";
export const perform = (job, observer) => performInImage({ ${lines.join(",\n")} }, job, observer);`;
}

async function bundle() {
  await build({
    stdin: { contents: entry(), resolveDir: toolchain.folder },
    outfile: output("ordo.cjs"),
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    alias: sourcesOfExports(),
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
  const { script, perform } = evaluateImage(toolchain.folder);
  const compile = async (path, emit, options) => {
    const name = fileURLToPath(new URL(path, import.meta.url));
    const task = { kind: "compile", inputs: [{ name, text: readFileSync(name) }], emit };
    const { failure } = await perform({ task, host: toolchain.folder, load: [], options }, console);
    if (failure !== undefined && emit !== "executable") throw new Error(failure);
  };
  for (const triple of ["x86_64-unknown-linux-gnu", "i386-unknown-linux-gnu", "aarch64-unknown-linux-gnu"]) {
    await compile("warm-up.ll", "object", { level: 3, triple });
  }
  await compile("../../docs/examples/primes.ll", "object", { triple: "wasm32-unknown-wasi" });
  // This fails on a host that has no target or no C library.
  await compile("../../docs/examples/primes.ll", "executable", {});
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
