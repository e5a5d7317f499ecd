// The corpus: its programs, their IR as the front end writes it before any pass, and linking them.
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { asset, run, scratch } from "./processes.ts";

/** The machines that are measured, with what clang and gcc need to know of each. */
export const TARGETS: Readonly<Record<string, readonly string[]>> = {
  x86_64: ["-m64"],
  i386: ["-m32", "-msse2", "-mfpmath=sse"],
};

/** The kinds of IR that a front end is asked for. */
const FLAVOURS = {
  optimizable: {
    clang: ["-O2", "-Xclang", "-disable-llvm-passes"],
    rustc: ["-Copt-level=2", "-Cno-prepopulate-passes"],
  },
  debug: { clang: ["-O0", "-g"], rustc: ["-Copt-level=0", "-g"] },
};

/** A program of the corpus. */
export class Program {
  readonly name: string;
  private readonly path: string;

  constructor(name: string) {
    this.name = name;
    this.path = asset(`corpus/${name}`);
  }

  /** The programs for a target whose names match. */
  static all(target: string, only: RegExp): Program[] {
    const programs = readdirSync(asset("corpus"))
      .sort()
      .map((name) => new Program(name));
    return programs.filter(
      (program) => only.test(program.name) && (program.directive("targets")?.includes(target) ?? true),
    );
  }

  /** The words of a comment such as `// libs: -lm`. */
  private directive(key: string): string[] | undefined {
    return new RegExp(`^// ${key}: (.*)$`, "m").exec(readFileSync(this.path, "utf8"))?.[1].split(" ");
  }

  /** What clang needs to compile a C or C++ program. */
  sourceArguments(target: string): string[] {
    return [...TARGETS[target], ...(this.directive("cflags") ?? []), "-ffp-contract=off", "-w", this.path];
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

  /** Links an object of the program with gcc, and returns the executable's path. */
  link(object: string, target: string): string {
    run(["gcc", ...TARGETS[target], object, ...this.libraries(), "-o", `${object}.out`]);
    return `${object}.out`;
  }

  private libraries(): string[] {
    if (extname(this.name) === ".cpp") return ["-lstdc++", "-lm"];
    if (extname(this.name) !== ".rs") return this.directive("libs") ?? [];
    const folder = run(["rustc", "--print", "target-libdir"]).trim();
    const files = readdirSync(folder).filter((file) => /^libstd-.*\.so$/.test(file));
    return [...files.map((file) => join(folder, file)), `-Wl,-rpath,${folder}`, "-lm"];
  }
}
