export type { Integer } from "./arithmetic/integer.ts";
export type { Row } from "./arithmetic/row.ts";
export { Budget, BudgetExceeded, spend } from "./budget.ts";
export type { Family, Piece, Tuple } from "./family.ts";
export { Parameter } from "./parameter.ts";
export { Polyhedron } from "./polyhedra/polyhedron.ts";
export { Relation } from "./relation.ts";
export { IntegerSet } from "./set.ts";
