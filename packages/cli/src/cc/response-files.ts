// Response files, as GCC reads them: `@FILE` stands for the words in FILE, which may name further files.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { CompileError } from "@ordo/core";

const WORD = /(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s"'\\]+)+/gs;
const QUOTING = /\\(.)|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/gs;

function unquote(word: string): string {
  return word.replace(
    QUOTING,
    (_, escaped?: string, double?: string, single?: string) =>
      escaped ?? (double ?? single ?? "").replace(/\\(.)/gs, "$1"),
  );
}

/** The arguments with every `@FILE` replaced by its words. One that names no file stays as it is. */
export function expandResponseFiles(args: readonly string[], open: readonly string[] = []): string[] {
  return args.flatMap((arg) => {
    if (!arg.startsWith("@") || !existsSync(arg.slice(1))) return [arg];
    const path = resolve(arg.slice(1));
    if (open.includes(path)) throw new CompileError(`the response file ${arg.slice(1)} includes itself`);
    const words = new TextDecoder().decode(readFileSync(path)).match(WORD) ?? [];
    return expandResponseFiles(words.map(unquote), [...open, path]);
  });
}

/** The text of a response file that holds these arguments. */
export function quoteResponseFile(args: readonly string[]): string {
  return args.map((arg) => `"${arg.replace(/["\\]/g, "\\$&")}"\n`).join("");
}
