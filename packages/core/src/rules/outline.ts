/**
 * What a glance at a rule's text shows of its pattern, so that the many rules which never come near a program are never
 * parsed. Where the text is not plain, the answer is that anything may fit, and the parser decides.
 */
import { OPERATIONS, SHORTHANDS } from "./operations.ts";
import { PREDICATES } from "./predicates.ts";
import { TAGS, Tag } from "./tags.ts";

const ROOT = /^\s*(\w+)[.(]/;

/** The start of an operation whose first or second operand is plainly a value, so that it is not a constant. */
const OPERATION_ON_VALUE = /\s*(?:\w+ @ )?(?:oneUse\()?(\w+)[\w.?]*\((?:[\w-]+, )?(?:(?:oneUse|not)\()*[a-z][,):]/y;

function operationNamed(name: string): string | undefined {
  if (PREDICATES.has(name)) return "icmp";
  return SHORTHANDS.has(name) ? rootOperation(SHORTHANDS.get(name)!) : OPERATIONS.get(name)?.name;
}

/** The operation at the root of a rule's pattern. */
export function rootOperation(text: string): string | undefined {
  return operationNamed(ROOT.exec(text)?.[1] ?? "");
}

function tagAt(text: string, start: number): number {
  OPERATION_ON_VALUE.lastIndex = start;
  return TAGS.get(operationNamed(OPERATION_ON_VALUE.exec(text)?.[1] ?? "") ?? "") ?? Tag.Other;
}

/** Where the operand after the one at `start` begins, or -1. */
function nextOperand(text: string, start: number): number {
  for (let i = start, depth = 0; i < text.length && depth >= 0; i++) {
    const character = text[i];
    if (character === "(") depth++;
    else if (character === ")") depth--;
    else if (character === "," && depth === 0) return i + 1;
  }
  return -1;
}

/** The operations that a pattern demands as the root's first two operands, in either order; `Tag.Other` for any. */
export function operandOutlines(text: string): readonly [number, number] {
  const root = ROOT.exec(text)?.[1] ?? "";
  if (operationNamed(root) === undefined) return [Tag.Other, Tag.Other];
  const open = text.indexOf("(") + 1;
  const first = root === "icmp" ? nextOperand(text, open) : open;
  const second = first < 0 ? -1 : nextOperand(text, first);
  return [first < 0 ? Tag.Other : tagAt(text, first), second < 0 ? Tag.Other : tagAt(text, second)];
}
