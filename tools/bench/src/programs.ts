// The corpus: its programs, their IR as the front end writes it before any pass, and linking them.
import { readdirSync, readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { asset, type Command, run, scratch } from "./processes.ts";

/** How programs are built and run for a machine. */
interface Target {
  /** The name that a program's `// targets:` comment uses. */
  readonly machine: string;
  readonly flags: readonly string[];
  readonly linker?: Command;
  /** Runs what the host cannot. */
  readonly launcher?: Command;
}

/** The machines that are measured. */
export const TARGETS: Readonly<Record<string, Target>> = {
  x86_64: { machine: "x86_64", flags: ["-m64"] },
  i386: { machine: "i386", flags: ["-m32", "-msse2", "-mfpmath=sse"] },
  v3: { machine: "x86_64", flags: ["-m64", "-march=x86-64-v3"] },
  aarch64: {
    machine: "aarch64",
    flags: ["--target=aarch64-linux-gnu"],
    linker: ["clang-22", "-fuse-ld=lld"],
    launcher: ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
  },
  wasm32: {
    machine: "wasm32",
    flags: ["--target=wasm32-wasi", "-Wno-deprecated"],
    linker: ["clang-22", "--no-wasm-opt", "-Wl,-z,stack-size=8388608", asset("support/stack-guard.c")],
    launcher: ["env", process.execPath, "--no-warnings", "--no-liftoff", asset("support/wasi.mjs")],
  },
};

/** The kinds of IR that a front end is asked for. */
const FLAVOURS = {
  optimizable: {
    clang: ["-O2", "-Xclang", "-disable-llvm-passes"],
    rustc: ["-Copt-level=2", "-Cno-prepopulate-passes"],
  },
  debug: { clang: ["-O0", "-g"], rustc: ["-Copt-level=0", "-g"] },
};

/** A program that is measured. */
export class Program {
  readonly name: string;
  private readonly path: string;

  /** `path` is from the root of this package. */
  constructor(path: string) {
    this.name = basename(path);
    this.path = asset(path);
  }

  /** The programs for a target whose names match. */
  static all(target: string, only: RegExp, folder = "corpus"): Program[] {
    const programs = readdirSync(asset(folder))
      .sort()
      .map((name) => new Program(`${folder}/${name}`));
    return programs.filter(
      (program) => only.test(program.name) && (program.directive("targets")?.includes(TARGETS[target].machine) ?? true),
    );
  }

  /** The words of a comment such as `// libs: -lm`. */
  private directive(key: string): string[] | undefined {
    return new RegExp(`^// ${key}: (.*)$`, "m").exec(readFileSync(this.path, "utf8"))?.[1].split(" ");
  }

  /** What clang needs to compile a C or C++ program. */
  sourceArguments(target: string): string[] {
    return [...TARGETS[target].flags, ...(this.directive("cflags") ?? []), "-ffp-contract=off", "-w", this.path];
  }

  /** Writes the IR, and returns its path. */
  emitIr(target: string, flavour: keyof typeof FLAVOURS = "optimizable"): string {
    const ir = scratch("input.ll");
    const { clang, rustc } = FLAVOURS[flavour];
    if (extname(this.name) === ".rs") {
      run(["rustc", "--edition=2021", "-Ccodegen-units=1", "--emit=llvm-ir", ...rustc, this.path, "-o", ir]);
    } else run(["clang-22", ...this.sourceArguments(target), ...clang, "-S", "-emit-llvm", "-o", ir]);
    return ir;
  }

  /** Links an object of the program with the system's tools, and returns the command that runs it. */
  link(object: string, target: string): Command {
    const { flags, linker = ["gcc"], launcher = [] } = TARGETS[target];
    run([...linker, ...flags, object, ...this.libraries(), "-o", `${object}.out`]);
    return [...launcher, `${object}.out`];
  }

  /** Throws unless Ordo's build prints what LLVM's does. */
  requireSameOutput(ours: Command, theirs: Command): void {
    if (run(ours) !== run(theirs)) throw new Error(`${this.name} prints something else than under LLVM`);
  }

  private libraries(): string[] {
    if (extname(this.name) === ".cpp") return ["-lstdc++", "-lm"];
    if (extname(this.name) !== ".rs") return this.directive("libs") ?? [];
    const folder = run(["rustc", "--print", "target-libdir"]).trim();
    const files = readdirSync(folder).filter((file) => /^libstd-.*\.so$/.test(file));
    return [...files.map((file) => join(folder, file)), `-Wl,-rpath,${folder}`, "-lm"];
  }
}
