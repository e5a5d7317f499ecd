// The system's programs and libraries that the tests use as front ends and oracles. Ordo itself needs none of them.
import { spawnSync } from "node:child_process";
import { fail, run } from "./workspace.mjs";

/** Each Debian package, with a command that shows on other systems that its equivalent is there. */
const PACKAGES = {
  binutils: "objdump",
  ccache: "ccache",
  chromium: "chromium",
  "clang-22": "clang-22",
  cmake: "cmake",
  csmith: "csmith",
  distcc: "distccd",
  "g++-multilib": "g++",
  "gcc-multilib": "gcc",
  gdb: "gdb",
  "gdb-multiarch": "gdb-multiarch",
  "libclang-rt-22-dev-wasm32": undefined,
  "libc6-dev-arm64-cross": undefined,
  "libcsmith-dev": undefined,
  libisl23: undefined,
  "libstb-dev": undefined,
  "libstdc++-12-dev-arm64-cross": undefined,
  "lld-22": "wasm-ld-22",
  "llvm-22": "opt-22",
  "llvm-22-dev": undefined,
  make: "make",
  "qemu-user": "qemu-riscv32",
  "uthash-dev": undefined,
  "wasi-libc": undefined,
};

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;
const isOnPath = (command) => succeeds("sh", "-c", 'command -v "$1"', "sh", command);

function isInstalled(name) {
  if (!isOnPath("dpkg-query")) return PACKAGES[name] === undefined || isOnPath(PACKAGES[name]);
  const query = spawnSync("dpkg-query", ["--show", `--showformat=\${Status}\n`, name], { encoding: "utf8" });
  return query.stdout.includes("install ok installed");
}

/** The words that run a command as root without a prompt, or undefined when that is not allowed. */
function asRoot() {
  if (process.getuid?.() === 0) return [];
  return succeeds("sudo", "--non-interactive", "true") ? ["sudo", "--non-interactive"] : undefined;
}

/** Installs the missing packages where apt may be used. Anywhere else it names them and ends the process. */
export function installSystemPackages() {
  const missing = Object.keys(PACKAGES).filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  const privilege = isOnPath("apt-get") ? asRoot() : undefined;
  if (privilege === undefined) {
    fail(`the tests need these Debian packages, or their equivalents:\n  sudo apt-get install ${missing.join(" ")}`);
  }
  console.error(`Installing ${missing.join(" ")}...`);
  const apt = [...privilege, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
  // One unreachable source fails the update, though the others may hold all that is needed.
  succeeds(...apt, "update");
  run([...apt, "install", "--yes", "--no-install-recommends", ...missing], { quiet: true });
}
