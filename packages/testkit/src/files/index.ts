// File tests. Each is a `.ll` file whose comments say which passes to run, what must and must not come out, and which
// calls must behave the same before and after. They work under any test runner: a failure is a thrown error.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Module } from "@ordo/core";
import { optimize } from "@ordo/driver";
import { parseModule, printFunction, printModule } from "@ordo/llvm-ir";
import { interpret, type RunOptions, runDifference } from "../interpreter/index.ts";

/** How the files of a folder are compiled: the driver's options. A file's `; passes:` line overrides `passes`. */
export type FileTestOptions = NonNullable<Parameters<typeof optimize>[1]>;

/** One file's test. */
export interface FileTest {
  readonly name: string;
  /** Rejects with what went wrong. */
  run(): Promise<void>;
}

const EXPECTED = ".expected.ll";
const DIRECTIVE = /^\s*; (passes|run|snapshot|check|check-not|check-count)(?: @([^\s:]+))?:[ \t]*(.*?)\s*$/gm;

/** A pattern is plain text, apart from regular expressions between double braces. */
function occurrences(pattern: string, text: string): number {
  const parts = pattern
    .split(/\{\{(.*?)\}\}/)
    .map((part, i) => (i % 2 ? `(?:${part})` : part.replace(/[^\w\s]/g, "\\$&")));
  return text.match(new RegExp(parts.join(""), "gm"))?.length ?? 0;
}

function patternProblem(directive: string, argument: string, text: string): string | undefined {
  if (directive === "check") return occurrences(argument, text) > 0 ? undefined : `lacks '${argument}'`;
  const [, count, pattern] = directive === "check-not" ? ["", "0", argument] : (/^(\d+) (.+)$/.exec(argument) ?? []);
  if (pattern === undefined) return `cannot be checked: write 'check-count: N PATTERN'`;
  const found = occurrences(pattern, text);
  return found === Number(count) ? undefined : `has '${pattern}' ${found} times, not ${count}`;
}

function runProblem(argument: string, before: Module, after: Module): string | undefined {
  const match = /^@(\S+?)\((.*)\)(?: = (-?\d+))?$/.exec(argument);
  if (match === null) return `cannot be run: write 'run: @f(1, @global) = 2', not '${argument}'`;
  const parse = (word: string): number | bigint | string =>
    word[0] === "@" ? word.slice(1) : /^-?\d+$/.test(word) ? BigInt(word) : Number(word);
  const call: RunOptions = { entry: match[1], args: match[2].split(/,\s*/).filter(Boolean).map(parse) };
  const original = interpret(before, call);
  if (match[3] !== undefined) {
    const expected = BigInt.asUintN(before.getFunction(match[1])!.functionType.result.bits, BigInt(match[3]));
    if (original.result !== expected) return `is not to blame: before any pass, ${argument} gives ${original.result}`;
  }
  const difference = runDifference(original, interpret(after, call));
  return difference && `is wrong for ${argument}: ${difference}`;
}

function snapshotProblem(path: string, printed: string): string | undefined {
  const file = path.replace(/\.ll$/, EXPECTED);
  if (process.env.ORDO_UPDATE) writeFileSync(file, printed);
  if (existsSync(file) && readFileSync(file, "utf8") === printed) return undefined;
  return `differs from ${file}; if it is right, run the tests with ORDO_UPDATE=1`;
}

async function runFile(path: string, options: FileTestOptions): Promise<void> {
  const source = readFileSync(path, "utf8");
  const directives = [...source.matchAll(DIRECTIVE)];
  const passes = directives.find(([, directive]) => directive === "passes")?.[3];
  const checks = directives.filter(([, directive]) => directive !== "passes");
  if (checks.length === 0) throw new Error(`${path} checks nothing`);
  const read = (): Module => parseModule(source, { fileName: path });
  const after = await optimize(read(), { verifyEach: true, ...options, ...(passes === undefined ? {} : { passes }) });
  const before = Object.assign(read(), { dataLayout: after.dataLayout });
  const printed = printModule(after);
  for (const [, directive, name, argument] of checks) {
    const fn = name === undefined ? undefined : after.getFunction(name);
    const text = fn ? printFunction(fn) : printed;
    let problem: string | undefined;
    if (name !== undefined && fn === undefined) problem = "is gone";
    else if (directive === "run") problem = runProblem(argument, before, after);
    else if (directive === "snapshot") problem = snapshotProblem(path, printed);
    else problem = patternProblem(directive, argument, text);
    if (problem !== undefined) throw new Error(`${path}: ${name ? `@${name}` : "the output"} ${problem}\n\n${text}`);
  }
}

/**
 * The tests of the `.ll` files in a folder. A file's directives are comments:
 *
 * - `; passes: gvn,dce` names the pipeline.
 * - `; check: TEXT`, `; check-not: TEXT` and `; check-count: N TEXT` search the output. `; check @f: TEXT` searches one
 *   function. `{{...}}` holds a regular expression.
 * - `; run: @f(1, 2.5, @global) = 3` interprets the call before and after. The expected result may be left out.
 * - `; snapshot:` compares the output with `NAME.expected.ll`, which `ORDO_UPDATE=1` rewrites.
 */
export function fileTests(folder: string | URL, options: FileTestOptions): FileTest[] {
  const path = typeof folder === "string" ? folder : fileURLToPath(folder);
  const names = readdirSync(path).filter((name) => name.endsWith(".ll") && !name.endsWith(EXPECTED));
  if (names.length === 0) throw new Error(`${path} holds no .ll file`);
  return names.sort().map((name) => ({ name, run: () => runFile(join(path, name), options) }));
}
