// `npm start` builds the checkout, then compiles and runs an example. `npm start -- ARGS` is `ordo ARGS`.
import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import { join } from "node:path";
import { buildWorkspace, root } from "./workspace.mjs";

const EXAMPLE = join("docs", "examples", "primes.ll");

function ordo(args, cwd) {
  const command = join(root, "packages", "toolchain", "bin", "ordo.js");
  const { status, signal } = spawnSync(process.execPath, [command, ...args], { cwd, stdio: "inherit" });
  process.exitCode = status ?? 128 + constants.signals[signal];
}

buildWorkspace();
if (process.argv.length > 2) {
  // npm runs scripts in the top folder, but the user's paths are relative to where they typed the command.
  ordo(process.argv.slice(2), process.env.INIT_CWD);
} else {
  console.error(`$ ordo run -O2 ${EXAMPLE}`);
  ordo(["run", "-O2", EXAMPLE], root);
}
