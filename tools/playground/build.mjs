// Builds the playground from a built checkout: a page and one script, which work from any server, and from a file.
// The worker is a string in that script, since a page that is opened as a file may not start one from another file.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { workspacePackages } from "../build/packages.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The source of a list of every first-party plugin, as the driver takes them. */
function pluginList() {
  const entries = workspacePackages(["plugins"]).map(({ folder, manifest: { name, ordo } }) => {
    const modules = new Set(
      Object.values(ordo).flatMap((list) => list.map(({ module = "./dist/index.js" }) => module)),
    );
    const loaders = [...modules].map(
      (module) => `${JSON.stringify(module)}: () => import(${JSON.stringify(join(folder, module))})`,
    );
    return `{ name: "${name}", manifest: ${JSON.stringify(ordo)}, load: (module) => ({ ${loaders} })[module]() }`;
  });
  return `[${entries}]`;
}

function examples() {
  const read = (file) => ({
    name: basename(file, ".ll").replace(/^\d+-/, "").replaceAll("-", " "),
    text: readFileSync(here(`examples/${file}`), "utf8"),
  });
  return readdirSync(here("examples")).sort().map(read);
}

/** Bundles an entry, in which the module `playground:NAME` exports each of `values` by default. */
function bundle(entry, values, options) {
  const setup = ({ onResolve, onLoad }) => {
    onResolve({ filter: /^playground:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "generated" }));
    onLoad({ filter: /./, namespace: "generated" }, ({ path }) => ({
      contents: `export default ${values[path]};`,
      resolveDir: here("."),
    }));
  };
  const shared = { bundle: true, platform: "browser", minifyWhitespace: true, logLevel: "warning" };
  return build({ entryPoints: [here(entry)], plugins: [{ name: "generated", setup }], ...shared, ...options });
}

/** Writes `index.html` and `playground.js` into a folder. */
export async function buildPlayground(folder) {
  const { outputFiles } = await bundle("src/worker.ts", { plugins: pluginList() }, { write: false });
  const values = { worker: JSON.stringify(outputFiles[0].text), examples: JSON.stringify(examples()) };
  await bundle("src/main.ts", values, { outfile: join(folder, "playground.js") });
  copyFileSync(here("index.html"), join(folder, "index.html"));
}
