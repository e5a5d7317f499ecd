// What later processors do to floats in one instruction: fused multiplication and addition, and rounding to an integer.
import type { DagNode } from "@ordo/core";
import { isFoldableLoad } from "./addresses.ts";
import type { Code } from "./code.ts";
import { suffix } from "./floats.ts";
import { imm, type Vector } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** `x * y + z`, with either term negated if asked. One operand is overwritten, and one may be in memory. */
function fuse(code: Code, x: DagNode, y: DagNode, z: DagNode, negatesProduct = false, negatesAddend = false): Vector {
  if (x.kind === "fneg") return fuse(code, x.operand0, y, z, !negatesProduct, negatesAddend);
  if (y.kind === "fneg") return fuse(code, x, y.operand0, z, !negatesProduct, negatesAddend);
  if (z.kind === "fneg") return fuse(code, x, y, z.operand0, negatesProduct, !negatesAddend);
  const stem = `vf${negatesProduct ? "n" : ""}m${negatesAddend ? "sub" : "add"}` as const;
  const isInMemory = (node: DagNode): boolean => (node.isConstant() && node.hasOneUse) || isFoldableLoad(code, node);
  const [first, second] = isInMemory(x) ? [y, x] : [x, y];
  // A sum that is carried along is the addend, and is best overwritten in place.
  const endsHere = z.hasOneUse && !z.isConstant() && (isInMemory(second) || !isInMemory(z));
  if (endsHere) return code.sse(`${stem}231${suffix(x)}`, z, code.use(first), second);
  if (isInMemory(second)) return code.sse(`${stem}132${suffix(x)}`, first, code.use(z), second);
  return code.sse(`${stem}213${suffix(x)}`, first, code.use(second), z);
}

/** The immediate of `roundsd` for each function. 8 keeps it from signalling an inexact result, and 4 takes the mode. */
const ROUNDINGS: Readonly<Record<string, number>> = {
  roundeven: 8,
  floor: 9,
  ceil: 10,
  trunc: 11,
  rint: 4,
  nearbyint: 12,
};

/** Whether nothing can see the sign of a zero that the node gives. */
function isOnlyCompared(_: Code, { node }: { node: DagNode }): boolean {
  for (let use = node.firstUse; use !== null; use = use.next) {
    if (use.user.kind !== "fcmp" && use.user.kind !== "fcmpmask") return false;
  }
  return true;
}

const wholePart = (code: Code, { x }: { x: DagNode }): Vector => code.sse(`round${suffix(x)}`, x, imm(ROUNDINGS.trunc));

/** They come before the rules for the plain operations. A product is fused only where the IR allows contraction. */
// biome-ignore format: a rule reads best on one line
export const FUSED: Rules = { on: ["f32", "f64", "vfloat"], rules: {
  "fused": rule("fma(x, y, z) if fma", (code, { x, y, z }) => fuse(code, x, y, z)),
  "contract-sum": rule("fadd:contract(fmul:contract:once(x, y), z) if fma", (code, { x, y, z }) => fuse(code, x, y, z)),
  "contract-difference": rule("fsub:contract(fmul:contract:once(x, y), z) if fma",
    (code, { x, y, z }) => fuse(code, x, y, z, false, true)),
  "contract-negated-product": rule("fsub:contract(z, fmul:contract:once(x, y)) if fma",
    (code, { x, y, z }) => fuse(code, x, y, z, true)),
  "round-to-integer": rule("integral(x) if sse4.1",
    (code, { node, x }) => code.sse(`round${suffix(x)}`, x, imm(ROUNDINGS[node.name]))),
  "compared-whole-float": rule("sitofp:f32(fptosi(x:f32)) if sse4.1", isOnlyCompared, wholePart),
  "compared-whole-double": rule("sitofp:f64(fptosi(x:f64)) if sse4.1", isOnlyCompared, wholePart),
} };
