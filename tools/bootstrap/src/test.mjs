// `npm test` installs what the tests need, builds, and runs every check. `npm test -- ARGS` runs `vitest run ARGS`.
import { installSystemPackages } from "./system-packages.mjs";
import { buildWorkspace, run } from "./workspace.mjs";

const vitestArguments = process.argv.slice(2);

installSystemPackages();
buildWorkspace();
if (vitestArguments.length === 0) run(["pnpm", "run", "lint"]);
run(["vitest", "run", ...vitestArguments]);
