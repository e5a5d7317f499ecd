/**
 * The small numbers by which the decision tree tells values apart. A value's tag is its operation, but for a compare
 * its predicate, and for the commonest constants their value. All that no pattern can name shares one tag.
 */
import { OPERATIONS } from "./operations.ts";
import { PREDICATES } from "./predicates.ts";

export const Tag = { Other: 0, Zero: 1, One: 2, MinusOne: 3, Integer: 4, FirstName: 5 } as const;

export const INTEGER_TAGS: readonly number[] = [Tag.Zero, Tag.One, Tag.MinusOne, Tag.Integer];

/** The tags of predicates and operations, by name. */
export const TAGS: ReadonlyMap<string, number> = new Map(
  [...PREDICATES.keys(), ...OPERATIONS.keys()].map((name, i) => [name, Tag.FirstName + i]),
);

export const PREDICATE_TAGS: readonly number[] = [...PREDICATES.keys()].map((name) => TAGS.get(name)!);

/** The tag of an integer constant that reads as `small`. */
export function tagOfInteger(small: number): number {
  return small === 0 ? Tag.Zero : small === -1 ? Tag.MinusOne : small === 1 ? Tag.One : Tag.Integer;
}
