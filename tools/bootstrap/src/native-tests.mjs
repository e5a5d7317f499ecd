// The tests that need a native program or library: the oracles, a shell, or what Ordo has compiled. They need x86-64
// Linux, and are known by what they import.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { root } from "./workspace.mjs";

/** Whether this host can run them. */
export const runsNativeTests = process.platform === "linux" && process.arch === "x64";

const NATIVE_IMPORT = /from "(?:node:child_process|@ordo\/difftest|koffi|playwright-core)"/;
/** A test of this name starts nothing but Node. */
const PORTABLE = "any-host.test.ts";

function needsNativeCode(test) {
  const files = new Set([test]);
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    if (NATIVE_IMPORT.test(text)) return true;
    for (const [, path] of text.matchAll(/^(?:import|export|\}) .*?from "(\.[^"]+\.ts)";/gm)) {
      files.add(join(dirname(file), path));
    }
  }
  return false;
}

/** Their files, as patterns from the top folder. */
export function nativeTests() {
  return ["packages", "plugins", "tools"]
    .flatMap((top) => readdirSync(join(root, top)).map((name) => join(root, top, name, "test")))
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => file.endsWith(".test.ts") && !file.endsWith(PORTABLE) && needsNativeCode(file))
    .map((file) => relative(root, file).replaceAll("\\", "/"));
}
