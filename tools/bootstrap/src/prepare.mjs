// Makes the checkout installable from a git URL: the toolchain, with all that it depends on, is copied into the
// folder that the root manifest's `bin` and `files` name.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { buildWorkspace, root, run } from "./workspace.mjs";

// pnpm fires `prepare` on every install, the one below included.
if (basename(process.env.npm_execpath ?? "").startsWith("npm")) {
  const destination = join(root, "dist");
  buildWorkspace();
  rmSync(destination, { recursive: true, force: true });
  // npm packs no symbolic links and stalls on hard ones, so the copy is flat and holds real files.
  const layout = [
    "--config.node-linker=hoisted",
    "--config.inject-workspace-packages=true",
    "--config.package-import-method=copy",
  ];
  run(["pnpm", "--filter=@ordo/toolchain", "deploy", "--prod", ...layout, destination], { quiet: true });
}
