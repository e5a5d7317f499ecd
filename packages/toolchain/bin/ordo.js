#!/usr/bin/env node
// The `ordo` command. It is CommonJS because starting Node's ES module loader costs as much as a small compilation.
const { dirname } = require("node:path");
const { loadImage } = require("./image.js");

async function main(args, folder) {
  return (await loadImage(folder)?.run(args, folder)) ?? (await import("@ordo/cli")).main(args, { folder });
}

main(process.argv.slice(2), dirname(__dirname)).then((status) => {
  process.exitCode = status;
});
