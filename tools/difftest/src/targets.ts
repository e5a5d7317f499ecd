// The machines that are tested.
import type { Options } from "@ordo/driver";

/** How programs are built and run for a machine. */
export interface Machine {
  /** For Ordo. */
  readonly options: Options;
  /** For clang, and those that it needs besides when it links. */
  readonly flags: readonly string[];
  readonly linkFlags?: readonly string[];
  /** The command that runs a program, if the host cannot. */
  readonly launcher?: readonly string[];
}

const RUN_WASI = `const wasi = new (require("node:wasi").WASI)({ version: "preview1", args: ["program"] });
  const module = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
  process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));`;

const WASI = {
  options: { triple: "wasm32-unknown-wasi", libraries: ["c"] },
  flags: ["--target=wasm32-wasi", "-Wno-deprecated"],
  // Debian builds compiler-rt with a stack protector, which its wasi-libc lacks. The guard is then at address zero.
  linkFlags: ["--no-wasm-opt", "-Wl,-z,stack-size=8388608,--no-stack-first,--unresolved-symbols=ignore-all"],
  launcher: [process.execPath, "--no-warnings", "-e", RUN_WASI],
};

/** By the name that the command takes. */
export const TARGETS: Readonly<Record<string, Machine>> = {
  x86_64: { options: { triple: "x86_64-unknown-linux-gnu" }, flags: ["-m64"] },
  i386: { options: { triple: "i386-unknown-linux-gnu" }, flags: ["-m32", "-msse2", "-mfpmath=sse"] },
  broadwell: {
    options: { triple: "x86_64-unknown-linux-gnu", cpu: "broadwell" },
    flags: ["-m64", "-march=broadwell"],
    launcher: ["qemu-x86_64", "-cpu", "Broadwell"],
  },
  aarch64: {
    options: { triple: "aarch64-unknown-linux-gnu" },
    flags: ["--target=aarch64-linux-gnu"],
    linkFlags: ["-fuse-ld=lld"],
    launcher: ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
  },
  wasm32: WASI,
  "wasm32-simd": {
    ...WASI,
    options: { ...WASI.options, features: "+simd128,+tail-call" },
    flags: [...WASI.flags, "-msimd128"],
  },
};
