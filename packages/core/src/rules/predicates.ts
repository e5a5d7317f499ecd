/** The predicates of compares, and the functions of them that a rule may use. */
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";

/** Each predicate by its name. The values are interned strings, which a token of a rule is not. */
export const PREDICATES: ReadonlyMap<string, IntPredicate> = new Map(
  Object.keys(intPredicates).map((name) => [name, name as IntPredicate]),
);

const isEquality = (predicate: IntPredicate): boolean => predicate === "eq" || predicate === "ne";

function withSign(sign: "s" | "u", predicate: IntPredicate): IntPredicate {
  return isEquality(predicate) ? predicate : PREDICATES.get(sign + predicate.slice(1))!;
}

export const PREDICATE_FUNCTIONS = new Map<string, (predicate: IntPredicate) => IntPredicate>([
  ["inverse", (predicate) => intPredicates[predicate].inverse],
  ["swapped", (predicate) => intPredicates[predicate].swapped],
  ["signed", (predicate) => withSign("s", predicate)],
  ["unsigned", (predicate) => withSign("u", predicate)],
]);

export const PREDICATE_TESTS = new Map<string, (predicate: IntPredicate) => boolean>([
  ["isEquality", isEquality],
  ["isSigned", (predicate) => predicate[0] === "s"],
  ["isUnsigned", (predicate) => predicate[0] === "u"],
]);
