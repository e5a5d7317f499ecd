// What the toolchain's commands share.
const { existsSync } = require("node:fs");
const { dirname } = require("node:path");

// Resolving a package's exports takes a tenth of the time that a small command does.
const client = module.paths.map((modules) => `${modules}/@ordo/cli/dist/client.cjs`).find(existsSync);
const { runProcess } = require(client ?? "@ordo/cli/client");
const folder = dirname(__dirname);
let image;

function performQuickly(job, observer) {
  image ??= require("./image.js").loadImage(folder);
  return image?.perform(job, observer);
}

module.exports = (...command) => runProcess({ folder, performQuickly }, ...command);
