/**
 * What a glance at a rule's text shows of its pattern, so that the many rules which never come near a program are never
 * parsed. Where the text is not plain, the answer is that anything may fit, and the parser decides.
 */
import { OPERATIONS } from "./operations.ts";
import { PREDICATES } from "./predicates.ts";
import { TAGS, Tag } from "./tags.ts";

/** What the root's first two operands must be, in either order. */
export interface Outline {
  /** An operation's tag, `Tag.Integer` for any constant, or `Tag.Other` for anything. */
  readonly first: number;
  readonly second: number;
}

const ROOT = /^\s*(\w+)[.(]/;
const CONSTANT = /\s*(?:[A-Z]\w*|-?\d+|true|false)[,)]/y;
/** The name of an operation, and what precedes its first operand, or its second if the first is a constant. */
const OPENING = /\s*(?:\w+ @ )?(?:oneUse\()?(\w+)[\w.?]*\((?:[A-Z\d-]\w*, )?/y;
const VALUE = /[a-z][,):]/y;

function operationNamed(name: string): string | undefined {
  if (PREDICATES.has(name)) return "icmp";
  return name === "not" ? "xor" : name === "neg" ? "sub" : OPERATIONS.get(name)?.name;
}

/** The operation at the root of a rule's pattern, or for a compare with a fixed predicate, that predicate. */
export function rootOf(text: string): string | undefined {
  const name = ROOT.exec(text)?.[1] ?? "";
  return PREDICATES.get(name) ?? operationNamed(name);
}

function matchAt(expression: RegExp, text: string, start: number): RegExpExecArray | null {
  expression.lastIndex = start;
  return expression.exec(text);
}

/** An operation counts only if operations lead down from it to a value, since otherwise it may be a constant. */
function tagAt(text: string, start: number): number {
  if (start < 0) return Tag.Other;
  if (matchAt(CONSTANT, text, start) !== null) return Tag.Integer;
  let outermost: string | undefined;
  for (let at = start; ; at = OPENING.lastIndex) {
    if (outermost !== undefined && matchAt(VALUE, text, at) !== null) return TAGS.get(outermost)!;
    const operation = operationNamed(matchAt(OPENING, text, at)?.[1] ?? "");
    if (operation === undefined) return Tag.Other;
    outermost ??= operation;
  }
}

/** Where the operand after the one at `start` begins, or -1. */
function nextOperand(text: string, start: number): number {
  for (let i = start, depth = 0; i >= 0 && i < text.length && depth >= 0; i++) {
    const character = text[i];
    if (character === "(") depth++;
    else if (character === ")") depth--;
    else if (character === "," && depth === 0) return i + 1;
  }
  return -1;
}

export function outlineOf(text: string): Outline {
  const root = rootOf(text);
  const open = root === undefined ? -1 : text.indexOf("(") + 1;
  const first = root === "icmp" ? nextOperand(text, open) : open;
  return { first: tagAt(text, first), second: tagAt(text, nextOperand(text, first)) };
}
