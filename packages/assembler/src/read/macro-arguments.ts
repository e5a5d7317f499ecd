// The parameters of a macro, and the text that a use of it gives them.
import { CompileError } from "@ordo/core";

/** `name`, `name=default`, `name:req` or `name:vararg`. */
export interface Parameter {
  readonly name: string;
  readonly qualifier: string;
  readonly otherwise: string;
}

/** A string, an operator with space on both sides, or any one character. */
const PIECE = /"(?:[^"\\]|\\.)*"| (?:[-+*/&|^]|<<|>>|[<>=!]?=) | ?[,=] ?|./gs;

const unquoted = (text: string): string => (/^"(?:[^"\\]|\\.)*"$/s.test(text) ? text.slice(1, -1) : text);

/** Arguments end at a comma or a space that is not within parentheses or quotes. Each comes with where it starts. */
function scanArguments(text: string): { value: string; readonly start: number }[] {
  const found = text === "" ? [] : [{ value: "", start: 0 }];
  let depth = 0;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    depth += piece === "(" || piece === "[" ? 1 : piece === ")" || piece === "]" ? -1 : 0;
    if (depth <= 0 && (piece === " " || piece.trim() === ",")) found.push({ value: "", start: index + piece.length });
    else found.at(-1)!.value += piece.trim() || piece;
  }
  return found;
}

/** The arguments in `text`, without their quotes. */
export function splitArguments(text: string): string[] {
  return scanArguments(text).map(({ value }) => unquoted(value));
}

export function readParameters(text: string): Parameter[] {
  return scanArguments(text).map(({ value }) => {
    const [, name, qualifier = "", otherwise = ""] = /^([\w.$]+)(?::(req|vararg))?(?:=(.*))?$/s.exec(value) ?? [];
    if (name === undefined) throw new CompileError(`expected the parameter of a macro, but found '${value}'`);
    return { name, qualifier, otherwise: unquoted(otherwise) };
  });
}

/** The value of each parameter. An argument is given by its position, or as `name=value`. */
export function bindArguments(parameters: readonly Parameter[], text: string): Map<string, string> {
  const values = new Map(parameters.map(({ name, otherwise }) => [name, otherwise]));
  for (const [position, { value, start }] of scanArguments(text).entries()) {
    const [, keyword, named] = /^([\w.$]+)=(?!=)(.*)$/s.exec(value) ?? [];
    const parameter = parameters[position];
    if (values.has(keyword)) values.set(keyword, unquoted(named));
    else if (parameter === undefined) throw new CompileError("the macro is given too many arguments");
    else if (parameter.qualifier === "vararg") {
      values.set(parameter.name, text.slice(start));
      break;
    } else if (value !== "") values.set(parameter.name, unquoted(value));
  }
  const missing = parameters.find(({ name, qualifier }) => qualifier === "req" && values.get(name) === "");
  if (missing !== undefined) throw new CompileError(`the macro needs the argument '${missing.name}'`);
  return values;
}

/** Replaces each `\name` in a body, and drops the `\()` that may end one. `count` is told of each value. */
export function substitute(body: string, values: ReadonlyMap<string, string>, count: (value: string) => void): string {
  return body.replace(/\\(?:\(\)|(@|[\w.$]+))/g, (whole, name?: string) => {
    const value = name === undefined ? "" : (values.get(name) ?? whole);
    count(value);
    return value;
  });
}
