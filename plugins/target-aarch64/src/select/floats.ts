// Scalar floating point. A `half` is an integer of its bits, and an `fp128` is only moved.
import type { Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { encodeFloat } from "../instructions/fields.ts";
import type { Name } from "../instructions/table.ts";
import { type Code, type Rules, rule, width } from "./code.ts";
import { loadConstant } from "./memory.ts";

function constant(code: Code, node: DagNode): Register {
  const { constant } = node;
  const bits = constant.kind === "float" ? constant.bits : -1n;
  if (bits === 0n) return code.op("zeros", 0, []);
  const small = width(node) < 128 ? encodeFloat(bits, width(node)) : undefined;
  return small === undefined ? loadConstant(code, constant, width(node) / 8) : code.op("fmov#", width(node), [], small);
}

const bitsOf = (node: DagNode): 32 | 64 => (width(node) === 64 ? 64 : 32);
const named =
  (name: string) =>
  (_: Code, { node }: { readonly node: DagNode }): boolean =>
    node.name === name;

// biome-ignore format: a rule reads best on one line
/** The rules for floats, and for conversions to and from them. */
export const FLOATS: Rules = { on: ["float", "integer"], rules: {
  "float-constant": rule("float", (code, { node }) => constant(code, node)),
  "float-binary": rule("fadd|fsub|fmul|fdiv|minnum|maxnum(x, y)", (code, { node, x, y }) => code.op(node.kind, width(node), [x, y])),
  "float-unary": rule("fneg|fabs|sqrt(x)", (code, { node, x }) => code.op(node.kind, width(node), [x])),
  "fused-subtract": rule("fma(fneg(x), y, z)", (code, { node, x, y, z }) => code.op("fmsub", width(node), [x, y, z])),
  "fused-add": rule("fma(x, y, z)", (code, { node, x, y, z }) => code.op("fmadd", width(node), [x, y, z])),
  "round": rule("integral(x)", (code, { node, x }) => code.op(node.name as Name, width(node), [x])),
  "change-format": rule("fpext|fptrunc(x)", (code, { node, x }) => code.op(node.kind, 0, [x])),
  "to-float": rule("sitofp|uitofp(x)", (code, { node, x }) => code.op(`${node.kind}-${bitsOf(x)}`, width(node), [x])),
  "to-integer": rule("fptosi|fptoui(x)", (code, { node, x }) => code.op(`${node.kind}-${bitsOf(node)}`, width(x), [x])),
  "float-of-bits": rule("bitcast:f32|f64(x:integer)", (code, { x }) => code.op("fmov-in", width(x), [x])),
  "bits-of-float": rule("bitcast:integer(x:f32|f64)", (code, { x }) => code.op("fmov-out", width(x), [x])),
  "from-half": rule("target(x)", named("from-half"), (code, { node, x }) => code.op("from-half", width(node), [code.op("fmov-in", 32, [x])])),
  "to-half": rule("target(x)", named("to-half"), (code, { x }) => code.op("fmov-out", 32, [code.op("to-half", width(x), [x])])),
} };
