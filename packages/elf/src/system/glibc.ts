// The system part of a GNU/Linux target: where its libraries and its loader are, which of them a program gets without
// asking, and its start-up code. It needs only the system's run-time libraries, and no development package, unless the
// executable is static.
import {
  constants,
  DataLayout,
  type LinkContext,
  type LinkInput,
  MetadataNode,
  type Module,
  type Target,
  types,
} from "@ordo/core";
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
  /** The module flags with which the linker's own modules suit the target's `protections`. */
  readonly flags?: readonly string[];
  /** A module that defines those of `names` that compiled code takes from libgcc, if there are any. */
  helpers(names: readonly string[], layout: DataLayout): Module | undefined;
}

/** The `link` of a target whose programs use glibc. */
export function glibcLinker(machine: GlibcMachine): NonNullable<Target["link"]> {
  return (inputs, context) => link(machine, inputs, context);
}

/** Where the distributions keep a machine's libraries, and then GCC's own, newest first. */
function systemFolders({ architecture, target }: GlibcMachine, context: LinkContext): string[] {
  const { bits } = target.machine;
  const own = [`/lib/${architecture}-linux-gnu`, `/lib${bits}`].flatMap((folder) => [folder, `/usr${folder}`]);
  const within = (folder: string): string[] =>
    context
      .listFolder(folder)
      .toSorted((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10) || (a < b ? -1 : 1))
      .map((name) => `${folder}/${name}`);
  const gcc = ["/usr/lib/gcc", "/usr/lib/gcc-cross"]
    .flatMap(within)
    .filter((folder) => folder.includes("linux"))
    .flatMap(within);
  const cross = `/usr/${architecture}-linux-gnu/lib`;
  return [
    ...own,
    cross,
    "/usr/local/lib",
    "/usr/lib",
    "/lib",
    ...gcc.flatMap((folder) => [folder, `${folder}/${bits}`]),
  ];
}

/** Other C libraries have other structures and symbols, so code that was compiled for one must not meet glibc. */
function requireGlibc(triple: string): void {
  const environment = /-linux-(.+)$/.exec(triple)?.[1] ?? "gnu";
  if (environment === "gnu" || environment === "unknown") return;
  throw new LinkError(`cannot link for ${triple}: Ordo links against glibc, not ${environment}`, [
    "make objects with -c and link them with that system's compiler, or name its libraries after -nostdlib",
  ]);
}

function link(machine: GlibcMachine, inputs: readonly LinkInput[], context: LinkContext): Uint8Array {
  const { architecture, target } = machine;
  const { bits } = target.machine;
  const { libraries = [], libraryPaths = [], rpath: runPaths = [], rdynamic: exportsAll = false, soname } = context;
  const kind = context.shared ? "library" : context.static ? "static" : "executable";
  const layout = new DataLayout(machine.dataLayout);
  const interpreter = LOADERS[architecture];
  const folders = [...libraryPaths, ...systemFolders(machine, context)];
  const find = (name: string): LinkFile[] | undefined =>
    findLibrary(name, folders, context, target.machine, kind === "static");
  const required = (name: string, remedy = "add its folder with -L"): LinkFile[] => {
    const found = find(name);
    if (found !== undefined) return found;
    const library = name[0] === ":" ? name.slice(1) : `-l${name}`;
    throw new LinkError(`cannot find the ${bits}-bit library ${library}`, [`searched ${folders.join(", ")}`, remedy]);
  };
  const compile = (name: string, module: Module | undefined): LinkFile[] => {
    if (module === undefined) return [];
    module.triple = `${architecture}-unknown-linux-gnu`;
    const one = constants.int(types.i32, 1);
    if (machine.flags)
      module.namedMetadata.set(
        "llvm.module.flags",
        machine.flags.map((flag) => new MetadataNode([one, flag, one])),
      );
    return [{ name, bytes: context.compile(module) }];
  };
  const files = [...inputs, ...libraries.flatMap((name) => required(name))];
  const fallbacks = [(names: readonly string[]) => compile("the run-time helpers", machine.helpers(names, layout))];
  if (!context.nostdlib) {
    context.triples.forEach(requireGlibc);
    files.push(...compile("the start-up code", startupModule(kind, machine.entry, layout)));
    files.push(
      ...(kind === "static"
        ? required(":libc.a", `install the development package of the ${bits}-bit glibc`)
        : required(":libc.so.6", `install the ${bits}-bit glibc`)),
    );
    // Compiled code calls these without the source naming them: for thread-local variables, `frem`, unwinding, and
    // `__builtin_cpu_supports`.
    const loader = interpreter.replace(/.*\//, ":");
    const implied = kind === "static" ? ["m", "gcc_eh", "gcc"] : [loader, ":libm.so.6", ":libgcc_s.so.1", "gcc"];
    for (const name of implied) fallbacks.push(once(() => find(name) ?? []));
  }
  return linkExecutable({ kind, interpreter, runPaths, exportsAll, soname, files, fallbacks }, target);
}

/** A library that has been found is searched from then on. */
function once(find: () => LinkFile[]): () => LinkFile[] {
  let isFound = false;
  return () => {
    const files = isFound ? [] : find();
    isFound = true;
    return files;
  };
}
