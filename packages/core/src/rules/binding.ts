/**
 * Lays a pattern out for the matcher and resolves names. The pattern's terms are numbered in preorder; a name refers
 * to the slot of its first occurrence. A constant expression in a pattern, as in `ashr(x, width(x) - 1)`, becomes a
 * fresh constant and a condition that the two are equal. Conditions are split at `&&`.
 */
import { operationTerm, type ParsedRule } from "./parser.ts";
import { PREDICATES } from "./predicates.ts";
import { RuleMistake, TermNode } from "./term.ts";

/** A rule whose names are resolved. */
export interface BoundRule extends ParsedRule {
  /** The terms of the pattern, by slot. */
  readonly slots: readonly TermNode[];
  /** The parts of the conditions, all of which must hold. */
  readonly tests: readonly TermNode[];
}

function conjunctsOf(condition: TermNode): TermNode[] {
  return condition.form === "operation" && condition.name === "and"
    ? condition.operands.flatMap(conjunctsOf)
    : [condition];
}

export function bindNames({ pattern, replacement, conditions: written }: ParsedRule): BoundRule {
  if (pattern.form !== "operation" || pattern.isConstant) {
    throw new RuleMistake("a pattern must be an operation on at least one value", pattern.column);
  }
  const slots: TermNode[] = [];
  const conditions: TermNode[] = [];
  const names = new Map<string, number>();
  const predicateNames = new Map<string, number>();

  const bind = (table: Map<string, number>, name: string, term: TermNode, slot: number): void => {
    term.binding = table.get(name) ?? -1;
    if (term.binding < 0) table.set(name, slot);
  };

  const place = (term: TermNode): TermNode => {
    if (term.isConstant && term.form !== "constant" && term.form !== "literal") {
      const name = `#${slots.length}`;
      conditions.push(operationTerm("eq", [new TermNode("constant", name, [], term.column), term], term.column));
      return place(new TermNode("constant", name, [], term.column));
    }
    term.slot = slots.push(term) - 1;
    if (term.annotation[0] === "i") term.width = Number(term.annotation.slice(1));
    if (term.form === "value" || term.form === "constant") bind(names, term.name, term, term.slot);
    else if (term.label !== "") bind(names, term.label, term, term.slot);
    const { predicate, operands } = term;
    if (predicate !== undefined && !PREDICATES.has(predicate.name)) {
      if (predicate.operands.length > 0)
        throw new RuleMistake("a pattern cannot compute a predicate", predicate.column);
      predicate.slot = term.slot;
      bind(predicateNames, predicate.name, predicate, term.slot);
    }
    for (let i = 0; i < operands.length; i++) operands[i] = place(operands[i]);
    return term;
  };

  const resolve = (term: TermNode): void => {
    if (term.label !== "" || term.needsOneUse) throw new RuleMistake("this belongs in the pattern", term.column);
    const isPredicateName = term.form === "predicate" && term.operands.length === 0 && !PREDICATES.has(term.name);
    if (isPredicateName || term.form === "value" || term.form === "constant") {
      term.binding = (isPredicateName ? predicateNames : names).get(term.name) ?? -1;
      if (term.binding < 0) throw new RuleMistake(`the pattern does not bind ${term.name}`, term.column);
    }
    if (term.predicate !== undefined) resolve(term.predicate);
    term.operands.forEach(resolve);
  };

  place(pattern);
  conditions.push(...written);
  for (const condition of conditions) {
    if (!condition.isConstant) throw new RuleMistake("a condition is made of constants and facts", condition.column);
    resolve(condition);
  }
  resolve(replacement);
  return { pattern, replacement, conditions, slots, tests: conditions.flatMap(conjunctsOf) };
}
