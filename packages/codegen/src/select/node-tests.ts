// The tests that the patterns of every machine may use. A target adds its own.
import {
  type DagNode,
  Flag,
  type FloatPredicate,
  floatPredicates,
  type IntPredicate,
  intPredicates,
  type Type,
} from "@ordo/core";

type Scalar = "i1" | "i8" | "i16" | "i32" | "i64" | "f16" | "f32" | "f64" | "f80" | "f128";

/** A test of a node's type: `i32` or `f64` for that scalar, `vi32` for a vector of them, `v128` for one of that size. */
export type TypeTest =
  "any" | "integer" | "float" | "vector" | "vinteger" | "vfloat" | Scalar | `v${Scalar}` | `v${64 | 128 | 256}`;

/** The tests of types that `type` passes. */
export function typeTestsOf(type: Type): string[] {
  const { kind, bits } = type.scalar;
  const names = kind === "int" ? ["integer", `i${bits}`] : kind === "float" ? ["float", `f${bits}`] : [];
  if (type.kind !== "vector") return ["any", ...names];
  return ["any", "vector", `v${bits * type.length}`, ...names.map((name) => `v${name}`)];
}

const NAMED_TESTS = {
  /** Nothing else uses it, so a rule that looks through it saves its instructions. */
  once: (node: DagNode) => node.hasOneUse,
  variable: (node: DagNode) => !node.isConstant(),
  simple: (node: DagNode) => node.isSimpleAccess,
  nuw: (node: DagNode) => node.hasFlags(Flag.NoUnsignedWrap),
  nneg: (node: DagNode) => node.hasFlags(Flag.NonNegative),
  nnan: (node: DagNode) => node.hasFlags(Flag.NoNaNs),
  contract: (node: DagNode) => node.hasFlags(Flag.AllowContraction),
  /** Of the kinds that take one half of a vector. */
  low: (node: DagNode) => node.immediate === 0,
};

/** A test that every target has. A predicate, such as `ult`, tests a comparison. */
export type CommonTest = TypeTest | keyof typeof NAMED_TESTS | IntPredicate | FloatPredicate;

/** The common test of that name, unless it is one of types. */
export function commonTest(name: string): ((node: DagNode) => boolean) | undefined {
  if (Object.hasOwn(intPredicates, name) || Object.hasOwn(floatPredicates, name)) return (node) => node.detail === name;
  return Object.hasOwn(NAMED_TESTS, name) ? NAMED_TESTS[name as keyof typeof NAMED_TESTS] : undefined;
}
