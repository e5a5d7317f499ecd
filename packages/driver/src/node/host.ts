// The machine that this process runs on.

const ARCHITECTURES: Readonly<Record<string, string>> = { x64: "x86_64", ia32: "i386", arm64: "aarch64" };
const SYSTEMS: Readonly<Record<string, string>> = {
  linux: "unknown-linux-gnu",
  darwin: "apple-darwin",
  win32: "pc-windows-msvc",
};

/** Its triple, whether or not a target serves it. */
export const hostTriple: string = `${ARCHITECTURES[process.arch] ?? process.arch}-${SYSTEMS[process.platform] ?? `unknown-${process.platform}`}`;

/** Whether one of Ordo's own targets writes its programs. */
export const hasNativeTarget: boolean = process.platform === "linux" && process.arch in ARCHITECTURES;
