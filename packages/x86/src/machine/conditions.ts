// Condition codes, by their hardware numbers. The low bit negates.

/** What a conditional instruction tests. */
export const Condition = {
  Overflow: 0,
  NoOverflow: 1,
  Below: 2,
  AboveOrEqual: 3,
  Equal: 4,
  NotEqual: 5,
  BelowOrEqual: 6,
  Above: 7,
  Sign: 8,
  NoSign: 9,
  Parity: 10,
  NoParity: 11,
  Less: 12,
  GreaterOrEqual: 13,
  LessOrEqual: 14,
  Greater: 15,
  /** After a floating-point comparison, equality takes two tests: equal and no parity. */
  OrderedEqual: 16,
  UnorderedOrNotEqual: 17,
} as const;

/** The condition that holds exactly when `condition` does not. */
export function negate(condition: number): number {
  return condition ^ 1;
}
