// Brings a fresh checkout to a built one with nothing but Node and npm. The pinned pnpm is installed into an
// ignored folder and put on PATH, because turbo cannot find a pnpm that corepack supplies.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The top folder of the checkout. */
export const root = fileURLToPath(new URL("../../..", import.meta.url));

const toolFolder = join(root, ".bootstrap");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

// npm describes itself and the running script in these variables, and pnpm would take them for its own settings.
const NPM_STATE = /^npm_(config_(user_agent|global|prefix|local_prefix)$|execpath$|command$|package_|lifecycle_)/;
// On Windows the variable is `Path`, and a child that is given both spellings gets either.
const isKept = (name) => !NPM_STATE.test(name) && name.toUpperCase() !== "PATH";
const environment = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name))),
  PATH: [join(toolFolder, "node_modules", ".bin"), join(root, "node_modules", ".bin"), process.env.PATH].join(
    delimiter,
  ),
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
};

/** Ends the process with a message. */
export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** Runs a command in the checkout, and ends the process if it fails. A quiet command is heard only then. */
export function run([program, ...args], { quiet = false } = {}) {
  const stdio = quiet ? ["ignore", "pipe", "pipe"] : "inherit";
  const options = { cwd: root, env: environment, stdio, encoding: "utf8", maxBuffer: 2 ** 28 };
  // On Windows a package's command is a batch file, which only the shell can start.
  const result =
    process.platform === "win32"
      ? spawnSync([program, ...args.map((word) => `"${word.replaceAll('"', '""')}"`)].join(" "), {
          ...options,
          shell: true,
        })
      : spawnSync(program, args, options);
  if (result.status === 0) return;
  if (quiet) process.stderr.write(`${result.stdout ?? ""}${result.stderr ?? ""}`);
  fail(`\`${[program, ...args].join(" ")}\` failed${result.error ? `: ${result.error.message}` : ""}`);
}

function requireNode() {
  const least = manifest.engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(least, "en", { numeric: true }) < 0) {
    fail(`Ordo needs Node ${least} or later, and this is ${process.versions.node}`);
  }
}

function installPnpm() {
  const installed = join(toolFolder, "node_modules", "pnpm", "package.json");
  const version = existsSync(installed) && JSON.parse(readFileSync(installed, "utf8")).version;
  if (`pnpm@${version}` === manifest.packageManager) return;
  console.error(`Installing ${manifest.packageManager} and the workspace's dependencies, then building...`);
  const flags = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"];
  run(["npm", "install", "--prefix", toolFolder, ...flags, manifest.packageManager], { quiet: true });
}

/** Installs the dependencies and builds every package, skipping what is up to date. Standard output stays empty. */
export function buildWorkspace() {
  requireNode();
  installPnpm();
  run(["pnpm", "install", "--frozen-lockfile", "--config.confirm-modules-purge=false"], { quiet: true });
  run(["turbo", "run", "build", "//#types", "--output-logs=errors-only"], { quiet: true });
}
