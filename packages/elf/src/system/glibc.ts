// The system part of a GNU/Linux target: where its libraries and its loader are, which of them a program gets without
// asking, and its start-up code. It needs only the system's run-time libraries, and no development package.
import { CompileError, DataLayout, type LinkContext, type LinkInput, type Module, type Target } from "@ordo/core";
import { LinkError, type LinkFile, type LinkTarget } from "../link/contract.ts";
import { findLibrary } from "../link/library-search.ts";
import { linkExecutable } from "../link/link.ts";
import { startupModule } from "./startup.ts";

/** The loader of each port of glibc, by the first word of its triple. */
const LOADERS = {
  x86_64: "/lib64/ld-linux-x86-64.so.2",
  i386: "/lib/ld-linux.so.2",
  aarch64: "/lib/ld-linux-aarch64.so.1",
} as const;

/** What {@link glibcLinker} must be told about a machine. */
export interface GlibcMachine {
  readonly architecture: keyof typeof LOADERS;
  readonly dataLayout: string;
  readonly target: LinkTarget;
  /**
   * The assembly text of the entry point. It calls `start_program` with two arguments: the stack pointer that the
   * process began with, and the function that the loader wants called at exit.
   */
  readonly entry: string;
  /** A module that defines those of `names` that compiled code takes from libgcc, if there are any. */
  helpers(names: readonly string[], layout: DataLayout): Module | undefined;
}

/** The `link` of a target whose programs use glibc. */
export function glibcLinker(machine: GlibcMachine): NonNullable<Target["link"]> {
  return (inputs, context) => {
    try {
      return link(machine, inputs, context);
    } catch (error) {
      throw error instanceof LinkError ? new CompileError(error.message, { notes: error.notes }) : error;
    }
  };
}

/** Where the distributions keep a machine's libraries. A library for another machine is passed over. */
function systemFolders({ architecture, target }: GlibcMachine): string[] {
  const folders = [`/lib/${architecture}-linux-gnu`, `/lib${target.machine.bits}`];
  return [...folders.flatMap((folder) => [folder, `/usr${folder}`]), "/usr/local/lib", "/usr/lib", "/lib"];
}

function link(machine: GlibcMachine, inputs: readonly LinkInput[], context: LinkContext): Uint8Array {
  const { architecture, target } = machine;
  const { bits } = target.machine;
  const layout = new DataLayout(machine.dataLayout);
  const interpreter = LOADERS[architecture];
  const folders = [...context.libraryPaths, ...systemFolders(machine)];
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
  const compile = (name: string, module: Module): LinkFile => {
    module.triple = `${architecture}-unknown-linux-gnu`;
    return { name, bytes: context.compile(module) };
  };
  const helpers = (names: readonly string[]): LinkFile | undefined => {
    const module = machine.helpers(names, layout);
    return module && compile("the run-time helpers", module);
  };
  const startup = compile("the start-up code", startupModule(machine.entry, layout));
  // Compiled code calls these without the source naming them: for thread-local variables, `frem` and unwinding.
  const implied = [interpreter.replace(/.*\//, ":"), ":libm.so.6", ":libgcc_s.so.1"];
  return linkExecutable(
    {
      interpreter,
      files: [...inputs, startup, ...context.libraries.map(required), required(":libc.so.6")],
      fallbacks: [helpers, ...implied.map((name) => () => find(name))],
    },
    target,
  );
}
