// V8 keeps a small integer in a field itself, and any other number in a box. But `2 ** n`, a quotient, and what is read
// from a field that has held NaN or Infinity come in a box even if they are small. Storing one of those gives every
// object of that shape a box for that field, throws away all code that was optimized for the shape, and boxes what is
// computed from the field in turn. So the numbers that long-lived or common objects keep are unboxed first.

/** The same number, but for the sign of zero, in the form that is quickest to keep in a field. */
export function unboxed(number: number): number {
  return (number | 0) === number ? number | 0 : number;
}
