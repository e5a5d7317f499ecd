/** The closed vocabulary of what a rule's conditions may ask about a value, and who answers. */
import { allOnes, bitLength, signBit } from "../arithmetic/integers.ts";

/**
 * What the caller of the rules knows about values. An answer must hold, in every lane of a vector, whenever the value
 * is not poison. Every method is optional: without it nothing is known. Constants are never asked about.
 */
export interface Facts<V> {
  /** A mask of bits that are zero. */
  zeros?(value: V): bigint;
  /** A mask of bits that are one. */
  ones?(value: V): bigint;
  /** A number of leading bits that all equal the sign bit, itself included. */
  signBits?(value: V): number;
  /** A bound on the value read as unsigned. It defaults to what `ones` implies. */
  lowest?(value: V): bigint;
  /** A bound on the value read as unsigned. It defaults to what `zeros` implies. */
  highest?(value: V): bigint;
  /** A bound on the value read as signed. It defaults to what the known bits imply. */
  signedLowest?(value: V): bigint;
  /** A bound on the value read as signed. It defaults to what the known bits imply. */
  signedHighest?(value: V): bigint;
  nonZero?(value: V): boolean;
  /** Whether exactly one bit is set. */
  powerOfTwo?(value: V): boolean;
  /** Whether the value is neither poison nor undef. */
  notPoison?(value: V): boolean;
}

/** The type of an answer: its operand's, `i1`, or whatever the context needs. */
export type Answer = "same" | "truth" | "count";

export interface Fact {
  readonly answer: Answer;
  ofConstant(value: bigint, bits: number): bigint | number | boolean;
  ofValue<V extends { readonly hasOneUse: boolean }>(
    facts: Facts<V>,
    value: V,
    bits: number,
  ): bigint | number | boolean;
}

const zeros = <V>(facts: Facts<V>, value: V): bigint => facts.zeros?.(value) ?? 0n;
const ones = <V>(facts: Facts<V>, value: V): bigint => facts.ones?.(value) ?? 0n;
const itself = (value: bigint): bigint => value;

function constantSignBits(value: bigint, bits: number): number {
  return bits - bitLength(value >= signBit(bits) ? value ^ allOnes(bits) : value);
}

function fact(answer: Answer, ofConstant: Fact["ofConstant"], ofValue: Fact["ofValue"]): Fact {
  return { answer, ofConstant, ofValue };
}

// biome-ignore format: a table, with one fact on each line
export const FACTS: ReadonlyMap<string, Fact> = new Map([
  ["width", fact("count", (_, bits) => bits, (_, __, bits) => bits)],
  ["oneUse", fact("truth", () => true, (_, x) => x.hasOneUse)],
  ["constant", fact("truth", () => true, () => false)],
  ["zeros", fact("same", (c) => ~c, zeros)],
  ["ones", fact("same", itself, ones)],
  ["signBits", fact("count", constantSignBits, (f, x) => f.signBits?.(x) ?? 1)],
  ["lowest", fact("same", itself, (f, x) => f.lowest?.(x) ?? ones(f, x))],
  ["highest", fact("same", itself, (f, x) => f.highest?.(x) ?? ~zeros(f, x))],
  ["signedLowest", fact("same", itself, (f, x, n) => f.signedLowest?.(x) ?? ones(f, x) | (signBit(n) & ~zeros(f, x)))],
  ["signedHighest", fact("same", itself, (f, x, n) => f.signedHighest?.(x) ?? ~zeros(f, x) & (~signBit(n) | ones(f, x)))],
  ["nonZero", fact("truth", (c) => c !== 0n, (f, x) => f.nonZero?.(x) ?? ones(f, x) !== 0n)],
  ["powerOfTwo", fact("truth", (c) => c !== 0n && (c & (c - 1n)) === 0n, (f, x) => f.powerOfTwo?.(x) ?? false)],
  ["notPoison", fact("truth", () => true, (f, x) => f.notPoison?.(x) ?? false)],
]);
