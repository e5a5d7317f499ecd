// Links a program for GNU/Linux with nothing but the system's run-time libraries.
import { runtimeHelpers } from "@ordo/codegen";
import { CompileError, DataLayout, type LinkContext, type LinkInput, type Target } from "@ordo/core";
import { findLibrary, LinkError, type LinkFile, linkExecutable } from "@ordo/elf";
import { linkTarget } from "./link-target.ts";
import { startupObject } from "./startup.ts";

/** Where the distributions keep each mode's libraries. A library for the other mode is passed over. */
const SYSTEM_FOLDERS: Readonly<Record<32 | 64, readonly string[]>> = {
  64: [
    "/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/lib64",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/lib",
    "/lib",
  ],
  32: ["/lib/i386-linux-gnu", "/usr/lib/i386-linux-gnu", "/lib32", "/usr/lib32", "/usr/local/lib", "/usr/lib", "/lib"],
};

const TRIPLES = { 64: "x86_64-unknown-linux-gnu", 32: "i386-unknown-linux-gnu" } as const;

/** The `link` of a mode's target. */
export function linker(bits: 32 | 64, dataLayout: string): NonNullable<Target["link"]> {
  return (inputs, context) => {
    try {
      return link(bits, dataLayout, inputs, context);
    } catch (error) {
      throw error instanceof LinkError ? new CompileError(error.message, { notes: error.notes }) : error;
    }
  };
}

function link(bits: 32 | 64, dataLayout: string, inputs: readonly LinkInput[], context: LinkContext): Uint8Array {
  const target = linkTarget(bits);
  const folders = [...context.libraryPaths, ...SYSTEM_FOLDERS[bits]];
  const find = (name: string): LinkFile | undefined => findLibrary(name, folders, context, target.machine);
  const required = (name: string): LinkFile => {
    const library = find(name);
    if (library !== undefined) return library;
    const notes = [
      `searched ${folders.join(", ")}`,
      name[0] === ":" ? `install the ${bits}-bit glibc` : "add its folder with -L",
    ];
    throw new LinkError(`cannot find the ${bits}-bit library ${name[0] === ":" ? name.slice(1) : `-l${name}`}`, notes);
  };
  const helpers = (names: readonly string[]): LinkFile | undefined => {
    const module = runtimeHelpers(names, new DataLayout(dataLayout));
    if (module === undefined) return undefined;
    module.triple = TRIPLES[bits];
    return { name: "the run-time helpers", bytes: context.compile(module) };
  };
  const startup = { name: "the start-up code", bytes: startupObject(bits) };
  // Compiled code calls these without the source naming them: for thread-local variables, `frem` and unwinding.
  const implied = [target.interpreter.replace(/.*\//, ":"), ":libm.so.6", ":libgcc_s.so.1"];
  return linkExecutable(
    {
      files: [...inputs, startup, ...context.libraries.map(required), required(":libc.so.6")],
      fallbacks: [helpers, ...implied.map((name) => () => find(name))],
    },
    target,
  );
}
