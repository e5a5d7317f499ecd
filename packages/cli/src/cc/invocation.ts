// Reads a C compiler's command line. Ordo takes what decides its own work (the stage, level, output and inputs) and
// keeps every other word, in order, for clang, which ignores what does not concern the step it is asked for.
import { extname } from "node:path";
import { CompileError, type OptimizationLevel } from "@ordo/core";
import { findFlag } from "../arguments.ts";
import { COMMON_FLAGS } from "../flags.ts";

/** A file on the command line, with the language that `-x` or its name gives it. */
export interface InputFile {
  readonly path: string;
  /** As `-x` spells it. Objects and libraries have none. */
  readonly language: string | undefined;
}

/** What a command line asks for. */
export interface Invocation {
  /** `delegate` is a request that involves no code generation, such as `-E` or `--version`. */
  stage: "delegate" | "assembly" | "object" | "link";
  output: string | undefined;
  level: OptimizationLevel;
  emitsIr: boolean;
  /** Clang's flags and the inputs. The linker cares about their order. */
  readonly words: (string | InputFile)[];
  /** The names of clang's flags, without the values that follow some of them. */
  readonly flags: string[];
  readonly ordoFlags: string[];
}

/** Flags whose value is the next word. */
const TAKES_VALUE = new Set(
  `-A -B -D -I -L -MF -MJ -MQ -MT -T -U -Xassembler -Xclang -Xlinker -Xpreprocessor -dependency-file -e -idirafter
  -imacros -include -include-pch -iprefix -iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix
  -iwithprefixbefore -l -resource-dir -rpath -serialize-diagnostics -target -u -z --config --param
  --serialize-diagnostics --sysroot`.split(/\s+/),
);

const LANGUAGES: Readonly<Record<string, string>> = {
  ".c": "c",
  ".i": "cpp-output",
  ".C": "c++",
  ".c++": "c++",
  ".cc": "c++",
  ".cp": "c++",
  ".cpp": "c++",
  ".CPP": "c++",
  ".cxx": "c++",
  ".ii": "c++-cpp-output",
  ".h": "c-header",
  ".hh": "c++-header",
  ".hpp": "c++-header",
  ".hxx": "c++-header",
  ".s": "assembler",
  ".S": "assembler-with-cpp",
  ".sx": "assembler-with-cpp",
  ".ll": "ir",
  ".bc": "ir",
};

const LEVELS: Readonly<Record<string, OptimizationLevel>> = { "": 1, 0: 0, 1: 1, 2: 2, g: 1, s: 2, z: 2 };
const DELEGATED = /^(-E|-MM?|-fsyntax-only|-###|--version|-dump(full)?version|-dumpmachine|--?print-.*)$/;
const NEEDS_LLVM_PASSES = /^(-fsanitize=|--?coverage$|-fprofile-(arcs|generate|instr-generate)|-pg$|-fpass-plugin)/;
/** Link-time optimization would hand code generation back to LLVM. */
const IGNORED = /^-f(no-)?(lto|fat-lto-objects)\b/;

/** Whether a word is an input. */
export function isInput(word: string | InputFile): word is InputFile {
  return typeof word !== "string";
}

function takeFlag(invocation: Invocation, flag: string): void {
  if (NEEDS_LLVM_PASSES.test(flag)) {
    throw new CompileError(`${flag} is not supported: it needs one of LLVM's own passes`);
  }
  if (flag.startsWith("-O")) invocation.level = LEVELS[flag.slice(2)] ?? 3;
  if (flag === "-emit-llvm") invocation.emitsIr = true;
  else if (findFlag(COMMON_FLAGS, flag)) invocation.ordoFlags.push(flag);
  else if (!IGNORED.test(flag)) {
    invocation.flags.push(flag);
    if (flag !== "-c" && flag !== "-S") invocation.words.push(flag);
  }
}

function stageOf({ flags, words }: Invocation): Invocation["stage"] {
  if (flags.some((flag) => DELEGATED.test(flag)) || !words.some(isInput)) return "delegate";
  if (flags.includes("-S")) return "assembly";
  return flags.includes("-c") ? "object" : "link";
}

/** Reads arguments whose response files have been expanded. */
export function readInvocation(args: readonly string[]): Invocation {
  const invocation: Invocation = {
    stage: "link",
    output: undefined,
    level: 0,
    emitsIr: false,
    words: [],
    flags: [],
    ordoFlags: [],
  };
  let language = "none";
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    const next = (): string => {
      if (++i === args.length) throw new CompileError(`${arg} needs a value`);
      return args[i];
    };
    if (arg === "-" || !arg.startsWith("-")) {
      invocation.words.push({ path: arg, language: language === "none" ? LANGUAGES[extname(arg)] : language });
    } else if (TAKES_VALUE.has(arg)) {
      invocation.flags.push(arg);
      invocation.words.push(arg, next());
    } else if (arg === "-mllvm") invocation.ordoFlags.push(next());
    else if (arg.startsWith("-x")) language = arg.slice(2) || next();
    else if (arg.startsWith("-o") && !findFlag(COMMON_FLAGS, arg)) invocation.output = arg.slice(2) || next();
    else takeFlag(invocation, arg);
  }
  invocation.stage = stageOf(invocation);
  return invocation;
}
