/**
 * The small numbers by which the index of rules tells values apart. A value's tag is its operation, but for a compare
 * its predicate, and for the commonest constants their value. All that no pattern can name shares one tag.
 */
import { OPERATIONS } from "./operations.ts";
import { PREDICATES } from "./predicates.ts";

export const Tag = { Other: 0, Zero: 1, One: 2, MinusOne: 3, Integer: 4, FirstPredicate: 5 } as const;

/** What each tag from `Tag.FirstPredicate` on stands for. */
const NAMES: readonly string[] = [...PREDICATES.keys(), ...OPERATIONS.keys()];

/** Every tag is below this. */
export const TAG_LIMIT: number = Tag.FirstPredicate + NAMES.length;

/** The tags of predicates and operations, by name. */
export const TAGS: ReadonlyMap<string, number> = new Map(NAMES.map((name, i) => [name, Tag.FirstPredicate + i]));

export const nameOfTag = (tag: number): string => NAMES[tag - Tag.FirstPredicate];

export const isIntegerTag = (tag: number): boolean => tag !== Tag.Other && tag <= Tag.Integer;

export const isPredicateTag = (tag: number): boolean =>
  tag >= Tag.FirstPredicate && tag < Tag.FirstPredicate + PREDICATES.size;

/** The tag of an integer constant that reads as `small`. */
export function tagOfInteger(small: number): number {
  return small === 0 ? Tag.Zero : small === -1 ? Tag.MinusOne : small === 1 ? Tag.One : Tag.Integer;
}
