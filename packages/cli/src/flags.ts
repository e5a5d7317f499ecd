// Every flag of the compiling commands. One table serves both reading the command line and `--help`.
import { CompileError, type OptimizationLevel } from "@ordo/core";
import type { Options } from "@ordo/driver";

/** What a command line asks for. */
export interface Request {
  readonly options: { -readonly [Key in keyof Options]: Options[Key] };
  readonly inputs: string[];
  /** What follows `--`. */
  readonly rest: string[];
  readonly load: string[];
  output?: string;
  discardsOutput?: boolean;
  stopsAt?: "ir" | "assembly" | "object";
  printsPipeline?: boolean;
  statistics?: "text" | "json";
  infoFile?: string;
  htmlFile?: string;
  json?: boolean;
}

/** A flag. It is taken with one dash or two, and a value follows `=` or is the next word. */
export interface Flag {
  /** As the help spells it. */
  readonly name: string;
  /** What the help calls its value, if it takes one. */
  readonly value?: string;
  /** Whether the value may follow the name directly, as in `-lm`. */
  readonly isJoined?: boolean;
  readonly help: string;
  apply(request: Request, value: string): void;
}

type ListOption = "enable" | "disable" | "printBefore" | "printAfter" | "printFunctions" | "viewDag";

/** The effect of a flag that sets options. */
const sets =
  (options: (value: string) => Options): Flag["apply"] =>
  (request, value) =>
    Object.assign(request.options, options(value));

/** The effect of a flag that concerns the command itself. */
const asks =
  (fields: (value: string) => Partial<Request>): Flag["apply"] =>
  (request, value) =>
    Object.assign(request, fields(value));

/** The effect of a flag that may be repeated, and takes names between commas. */
const lists =
  (key: ListOption, fixed?: string): Flag["apply"] =>
  ({ options }, value) => {
    options[key] = [...(options[key] ?? []), ...(fixed ?? value).split(",")];
  };

function oneOf<Result>(flag: string, value: string, choices: Readonly<Record<string, Result>>): Result {
  if (Object.hasOwn(choices, value)) return choices[value];
  throw new CompileError(`${flag} takes one of ${Object.keys(choices).join(", ")}, not "${value}"`);
}

/** A regular expression from the command line. */
export function pattern(source: string): RegExp {
  try {
    return new RegExp(source);
  } catch {
    throw new CompileError(`"${source}" is not a regular expression`, { notes: [".* matches every pass"] });
  }
}

function bisectLimit(text: string): number {
  if (/^(\d+|-1)$/.test(text)) return Number(text);
  throw new CompileError(`-opt-bisect-limit takes a count, or -1, not "${text}"`);
}

function setOption({ options }: Request, text: string): void {
  const match = /^([^.=]+\.[^=]+)=(.*)$/s.exec(text);
  if (match === null) throw new CompileError(`--set takes PASS.OPTION=VALUE, not "${text}"`);
  options.set = { ...options.set, [match[1]]: match[2] };
}

/** To clang `-march` names a processor, and to llc a target. Only `x86` is one of llc's and none of clang's. */
const architecture = (name: string): Options => (name === "x86" ? { triple: "i386" } : { cpu: name });

function addFeatures({ options }: Request, text: string): void {
  options.features = options.features === undefined ? text : `${options.features},${text}`;
}

const LEVELS: Readonly<Record<string, OptimizationLevel>> = { 0: 0, 1: 1, 2: 2, 3: 3 };

/** `-O0` to `-O3`. */
export const LEVEL_FLAG: Flag = {
  name: "-O",
  value: "LEVEL",
  isJoined: true,
  help: "Optimize at level 0, 1, 2 or 3",
  apply: sets((value) => ({ level: oneOf("-O", value, LEVELS) })),
};

/** `-o`. */
export const OUTPUT_FLAG: Flag = {
  name: "-o",
  value: "FILE",
  help: "Write to FILE; - is standard output",
  apply: asks((output) => ({ output })),
};

/** `-passes`. */
export const PASSES_FLAG: Flag = {
  name: "-passes",
  value: "LIST",
  help: "Run these IR passes, such as 'sroa,gvn<option=value>'",
  apply: sets((passes) => ({ passes })),
};

/** `-relocation-model`. */
export const RELOCATION_FLAG: Flag = {
  name: "-relocation-model",
  value: "MODEL",
  help: "pic (the default) or static",
  apply: sets((value) => ({
    relocationModel: oneOf("-relocation-model", value, { static: "static", pic: "pic" } as const),
  })),
};

/** The flags that let a linker drop what is unused. */
// biome-ignore format: a table reads best with a row on each line
export const SECTION_FLAGS: readonly Flag[] = [
  { name: "-function-sections", help: "Give each function a section of its own", apply: sets(() => ({ functionSections: true })) },
  { name: "-data-sections", help: "Give each variable a section of its own", apply: sets(() => ({ dataSections: true })) },
];

/** `-filetype`. */
export const FILETYPE_FLAG: Flag = {
  name: "-filetype",
  value: "TYPE",
  help: "asm (the default) or obj",
  apply: asks((value) => ({ stopsAt: oneOf("-filetype", value, { asm: "assembly", obj: "object" } as const) })),
};

/** `-load-pass-plugin`. */
export const LOAD_FLAG: Flag = {
  name: "-load-pass-plugin",
  value: "PATH",
  help: "Add the plugin in a package's folder or a .mjs file",
  apply: ({ load }, path) => load.push(path),
};

/** The flags that say what to link a program with. */
export const LINK_FLAGS: readonly Flag[] = [
  {
    name: "-l",
    value: "NAME",
    isJoined: true,
    help: "Link a library, as in -lm",
    apply: ({ options }, name) => {
      options.libraries = [...(options.libraries ?? []), name];
    },
  },
  {
    name: "-L",
    value: "FOLDER",
    isJoined: true,
    help: "Look for libraries there first",
    apply: ({ options }, folder) => {
      options.libraryPaths = [...(options.libraryPaths ?? []), folder];
    },
  },
  {
    name: "-rpath",
    value: "FOLDER",
    help: "Look for shared libraries there when the program starts",
    apply: ({ options }, folder) => {
      options.rpath = [...(options.rpath ?? []), folder];
    },
  },
  { name: "-static", help: "Link archives only, and need no dynamic loader", apply: sets(() => ({ static: true })) },
  { name: "-nostdlib", help: "Link neither start-up code nor a C library", apply: sets(() => ({ nostdlib: true })) },
  { name: "-rdynamic", help: "Export every external symbol", apply: sets(() => ({ rdynamic: true })) },
];

/** The flags that say what kind of file to link. */
// biome-ignore format: a table reads best with a row on each line
export const LINKED_FILE_FLAGS: readonly Flag[] = [
  { name: "-shared", help: "Make a shared library", apply: sets(() => ({ shared: true })) },
  { name: "-soname", value: "NAME", help: "Give it the name that its users record", apply: sets((soname) => ({ soname })) },
];

/** The flags that every compiling command takes. */
// biome-ignore format: a table reads best with a row on each line
export const COMMON_FLAGS: readonly Flag[] = [
  { name: "-mtriple", value: "TRIPLE", help: "Compile for this target, whatever the module says", apply: sets((triple) => ({ triple })) },
  { name: "-march", value: "CPU", help: "Use the instructions of a processor or level, such as x86-64-v3 or native", apply: sets(architecture) },
  { name: "-mcpu", value: "CPU", help: "The same, as llc spells it", apply: sets((cpu) => ({ cpu })) },
  { name: "-mattr", value: "FEATURES", help: "Add or remove features, as in +avx2,-fma", apply: addFeatures },
  { name: "--set", value: "PASS.OPTION=VALUE", help: "Set an option of a pass", apply: setOption },
  { name: "--enable", value: "PASS", help: "Run a pass or package from -O1 up", apply: lists("enable") },
  { name: "--disable", value: "PASS", help: "Leave out a pass or package", apply: lists("disable") },
  LOAD_FLAG,
  { name: "-ignore-optnone", help: "Optimize optnone functions too", apply: sets(() => ({ ignoreOptnone: true })) },
  { name: "-print-pipeline-passes", help: "Print the pipeline and stop", apply: asks(() => ({ printsPipeline: true })) },
  { name: "-print-before", value: "PASS", help: "Print what a pass is given", apply: lists("printBefore") },
  { name: "-print-after", value: "PASS", help: "Print what a pass, or a phase of the back end, leaves", apply: lists("printAfter") },
  { name: "-print-before-all", help: "Print before every pass", apply: lists("printBefore", "*") },
  { name: "-print-after-all", help: "Print after every pass and phase", apply: lists("printAfter", "*") },
  { name: "-print-changed", help: "Print after each pass that changes something", apply: sets(() => ({ printChanged: true })) },
  { name: "-print-html", value: "FILE", help: "Write a page that shows each function after every pass", apply: asks((htmlFile) => ({ htmlFile })) },
  { name: "-filter-print-funcs", value: "NAME", help: "Print only these functions", apply: lists("printFunctions") },
  { name: "-view-dag", value: "STAGE", help: "Print each DAG at that stage, for Graphviz", apply: lists("viewDag") },
  { name: "-skip-nothing", help: "Run each pass even on code in which it has just found nothing to do", apply: sets(() => ({ skipNothing: true })) },
  { name: "-verify-each", help: "Check the result of every pass", apply: sets(() => ({ verifyEach: true })) },
  { name: "-opt-bisect-limit", value: "N", help: "Skip every optional pass after the first N runs", apply: sets((text) => ({ bisectLimit: bisectLimit(text) })) },
  { name: "-pass-remarks", value: "REGEX", help: "Report what the matching passes did", apply: sets((text) => ({ remarks: pattern(text) })) },
  { name: "-pass-remarks-missed", value: "REGEX", help: "Report what they could not do", apply: sets((text) => ({ missedRemarks: pattern(text) })) },
  { name: "-time-passes", help: "Report the time of each pass and phase", apply: sets(() => ({ timings: new Map() })) },
  { name: "-stats", help: "Report the counters of each pass", apply: (request) => { request.statistics ??= "text"; } },
  { name: "-stats-json", help: "Report them as one JSON object", apply: asks(() => ({ statistics: "json" })) },
  { name: "-info-output-file", value: "FILE", help: "Write counters and times there, not to standard error", apply: asks((infoFile) => ({ infoFile })) },
];
