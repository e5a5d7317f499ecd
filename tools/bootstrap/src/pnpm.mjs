// `npm run pnpm -- ARGS` runs the pinned pnpm in a built checkout.
import { buildWorkspace, run } from "./workspace.mjs";

buildWorkspace();
run(["pnpm", ...process.argv.slice(2)]);
