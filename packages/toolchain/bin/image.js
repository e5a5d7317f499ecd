// The image is the compiler and every first-party plugin as one script, with V8's cache of its compiled code. It spares
// a process that performs one job from resolving, parsing and compiling dozens of modules. It is used only while the
// packages that it was made from are the ones installed; another V8 ignores the cache and compiles the script itself.
const { readFileSync, statSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { Script } = require("node:vm");

// A compilation is over before V8's optimizing compiler pays for deep inlining, peeled loops or lukewarm functions, and
// that compiler's threads take cores from it. The IR is long-lived, so a small young generation only copies it more.
// The code cache is valid only under the flags that it was made with, so they are set here, for both.
setFlagsFromString(
  [
    "--max-inlined-bytecode-size=30",
    "--max-inlined-bytecode-size-cumulative=100",
    // A value of the IR has one of six shapes, and V8 stops telling them apart at four.
    "--max-valid-polymorphic-map-count=10",
    "--no-turbo-loop-peeling",
    "--semi-space-growth-factor=16",
    "--no-incremental-marking-task",
    // Left to itself the heap grows fourfold between collections.
    "--heap-growing-percent=50",
    // Only the V8 of Node 20 has this one. Later ones count calls, and have a middle tier.
    ...(process.versions.v8.startsWith("11.") ? ["--interrupt-budget=200000"] : []),
  ].join(" "),
);

/** The size and time of a package's bundle, which lies within the toolchain's folder or beside it. */
function bundleOf(folder, name) {
  const options = { throwIfNoEntry: false };
  return (
    statSync(`${folder}/node_modules/${name}/dist/index.js`, options) ??
    statSync(`${folder}/../../${name}/dist/index.js`, options)
  );
}

function isCurrent(folder) {
  const record = `${folder}/dist/image/contents.json`;
  const made = statSync(record, { throwIfNoEntry: false });
  // Installing gives files any time, but in a checkout a newer bundle is a rebuilt one.
  const isCheckout = !folder.includes("node_modules");
  return (
    made !== undefined &&
    Object.entries(JSON.parse(readFileSync(record, "utf8"))).every(([name, size]) => {
      const bundle = bundleOf(folder, name);
      return bundle?.size === size && !(isCheckout && bundle.mtimeMs > made.mtimeMs);
    })
  );
}

/** Evaluates the image. `perform` resolves to the outcome of a job, or to `undefined` if that needs the packages. */
function evaluateImage(folder, cachedData) {
  const filename = `${folder}/dist/image/ordo.cjs`;
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  return { script, perform: script.runInThisContext()(require, filename).perform };
}

/** The image, or `undefined` if it is missing or out of date. */
function loadImage(folder) {
  return isCurrent(folder) ? evaluateImage(folder, readFileSync(`${folder}/dist/image/ordo.cache`)) : undefined;
}

module.exports = { bundleOf, evaluateImage, loadImage };
