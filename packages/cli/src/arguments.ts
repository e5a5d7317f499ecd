// Reads a command line against a table of flags, in LLVM's manner: one dash or two, `-name=value` or `-name value`.
import { CompileError } from "@ordo/core";
import { nearestName } from "@ordo/driver";
import type { Flag, Request } from "./flags.ts";

const withoutDashes = (word: string): string => word.replace(/^--?/, "");

/** The flag that a word is, with the value that the word itself holds. */
export function findFlag(flags: readonly Flag[], word: string): { flag: Flag; value: string | undefined } | undefined {
  const text = withoutDashes(word);
  const equals = text.indexOf("=");
  const name = equals < 0 ? text : text.slice(0, equals);
  const flag = flags.find((candidate) => withoutDashes(candidate.name) === name);
  if (flag !== undefined) return { flag, value: equals < 0 ? undefined : text.slice(equals + 1) };
  const joined = flags.find((candidate) => candidate.isJoined && word.startsWith(candidate.name));
  // A misspelt long flag such as `-load-plugin=x` is no library.
  return joined && equals < 0 ? { flag: joined, value: word.slice(joined.name.length) } : undefined;
}

function unknownFlag(command: string, flags: readonly Flag[], word: string): CompileError {
  const [given] = word.split("=");
  const nearest =
    given.length > 3
      ? nearestName(
          given,
          flags.map(({ name }) => name),
        )
      : undefined;
  const hint = nearest ? `did you mean ${nearest}?` : `\`ordo ${command} --help\` lists its flags`;
  return new CompileError(`ordo ${command} has no flag ${given}`, { notes: [hint] });
}

/** What the arguments of a command ask for. */
export function readArguments(command: string, flags: readonly Flag[], args: readonly string[]): Request {
  const request: Request = { options: {}, inputs: [], rest: [], load: [] };
  for (let i = 0; i < args.length; i++) {
    const word = args[i];
    if (word === "--") {
      request.rest.push(...args.slice(i + 1));
      break;
    }
    if (word === "-" || !word.startsWith("-")) {
      request.inputs.push(word);
      continue;
    }
    const found = findFlag(flags, word);
    if (found === undefined) throw unknownFlag(command, flags, word);
    const { flag } = found;
    if (flag.value === undefined && found.value !== undefined) throw new CompileError(`${flag.name} takes no value`);
    const value = flag.value === undefined ? "" : (found.value ?? args[++i]);
    if (value === undefined) throw new CompileError(`${flag.name} needs a value: ${flag.value}`);
    flag.apply(request, value);
  }
  return request;
}
