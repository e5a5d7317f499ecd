// `npm test` installs what the tests need, builds, and runs every check. `npm test -- ARGS` runs `vitest run ARGS`.
import { nativeTests, runsNativeTests } from "./native-tests.mjs";
import { installSystemPackages } from "./system-packages.mjs";
import { buildWorkspace, run } from "./workspace.mjs";

const vitestArguments = process.argv.slice(2);

if (runsNativeTests) installSystemPackages();
else console.error(`Skipping the ${nativeTests().length} test files that need native programs of x86-64 Linux.`);
buildWorkspace();
if (vitestArguments.length === 0) run(["pnpm", "run", "lint"]);
run(["vitest", "run", ...vitestArguments]);
