// The files that a command is given, and the names of what it makes from them.
import { statSync } from "node:fs";
import { extname, parse } from "node:path";
import { CompileError } from "@ordo/core";
import type { Linkable, Source } from "@ordo/driver";
import { readInput } from "@ordo/driver/node";
import type { Request } from "./flags.ts";

const C_EXTENSIONS = [".c", ".h", ".i", ".cc", ".cpp", ".cxx", ".hpp"];
const EXTENSIONS = { ir: ".ll", assembly: ".s", object: ".o" } as const;

/** The paths to read. None means standard input. */
export function inputPaths({ inputs }: Pick<Request, "inputs">): string[] {
  return inputs.length === 0 ? ["-"] : inputs;
}

/** The IR, object or archive in a file. */
export function readLinkable(path: string): Linkable {
  if (C_EXTENSIONS.includes(extname(path))) {
    throw new CompileError(`${path} is C or C++, and this command reads LLVM IR`, {
      notes: [`\`ordo cc ${path}\` compiles it, and \`clang -S -emit-llvm ${path}\` turns it into IR`],
    });
  }
  return readInput(path);
}

/** The IR in a file. */
export function readSource(path: string): Source {
  const input = readLinkable(path) as Source;
  if ("bytes" in input) throw new CompileError(`${path} is an object file or archive, not LLVM IR`);
  return input;
}

/** The name that a C compiler gives the output for an input: in the working directory, with a new extension. */
export function outputName(path: string, kind: keyof typeof EXTENSIONS): string {
  return path === "-" ? "-" : parse(path).name + EXTENSIONS[kind];
}

/** Refuses an output that would take the place of the IR or source that it is made from. */
export function protectInputs(inputs: readonly string[], output: string): void {
  const identity = (path: string): string | undefined => {
    try {
      const status = statSync(path, { bigint: true });
      return path !== "-" && status.isFile() ? `${status.dev} ${status.ino}` : undefined;
    } catch {
      // Reading or writing the file reports what is wrong with it.
      return undefined;
    }
  };
  const written = identity(output);
  if (written !== undefined && inputs.some((input) => identity(input) === written)) {
    throw new CompileError(`the output ${output} is also an input`, { notes: ["name another file with -o"] });
  }
}
