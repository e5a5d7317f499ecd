// NEON, on whole registers of 128 bits. A shorter vector lies in the low lanes of one.
import { Pseudo, type Register } from "@ordo/codegen";
import { constants, type DagNode, elementCount, smallSplatOf, types } from "@ordo/core";
import type { Name } from "../instructions/table.ts";
import { type Code, type Input, type Rules, rule } from "./code.ts";
import { loadConstant } from "./memory.ts";

const lane = (node: DagNode): number => node.type.scalar.bits;
const halfOf = (node: DagNode): 0 | 1 => (node.immediate === 0 ? 0 : 1);

// biome-ignore format: opposites stand together
/** For each predicate: its instruction, and whether that takes the operands in the other order. */
const INTEGER_TESTS = {
  eq: ["cmeq", false], ne: ["cmeq", false],
  sgt: ["cmgt", false], slt: ["cmgt", true], sge: ["cmge", false], sle: ["cmge", true],
  ugt: ["cmhi", false], ult: ["cmhi", true], uge: ["cmhs", false], ule: ["cmhs", true],
} as const;

type Test = readonly [name: Name, isSwapped: boolean];
const [EQUAL, GREATER, LESS, AT_LEAST, AT_MOST]: readonly Test[] = [
  ["fcmeq", false],
  ["fcmgt", false],
  ["fcmgt", true],
  ["fcmge", false],
  ["fcmge", true],
];

// biome-ignore format: opposites stand together
/** An ordered predicate holds if one of its tests does, and any other if none does. */
const FLOAT_TESTS: Readonly<Record<string, readonly Test[]>> = {
  oeq: [EQUAL], une: [EQUAL], ogt: [GREATER], ule: [GREATER], olt: [LESS], uge: [LESS], oge: [AT_LEAST], ult: [AT_LEAST],
  ole: [AT_MOST], ugt: [AT_MOST], one: [GREATER, LESS], ueq: [GREATER, LESS], ord: [AT_LEAST, LESS], uno: [AT_LEAST, LESS],
  false: [], true: [],
};

function compare(code: Code, tests: readonly Test[], isInverted: boolean, x: DagNode, y: DagNode): Register {
  const masks = tests.map(([name, isSwapped]) => code.op(name, lane(x), isSwapped ? [y, x] : [x, y]));
  const mask = masks.length === 1 ? masks[0] : code.op(masks.length === 0 ? "zeros" : "v.or", 0, masks);
  return isInverted ? code.op("not", 0, [mask]) : mask;
}

const splat = (code: Code, x: DagNode): Register =>
  code.op(x.type.kind === "int" ? "dup" : "dup-lane", x.type.bits, [x]);
const insert = (code: Code, vector: Input, x: DagNode, index: number): Register =>
  code.op(x.type.kind === "int" ? "ins" : "ins-scalar", x.type.bits, [vector, x], index);

function build(code: Code, { operands }: DagNode): Register {
  const first = operands.find(({ kind }) => kind !== "undef");
  let vector = first === undefined ? code.produce(Pseudo.arbitrary, "V", []) : splat(code, first);
  operands.forEach((operand, i) => {
    if (operand !== first && operand.kind !== "undef") vector = insert(code, vector, operand, i);
  });
  return vector;
}

/** For each instruction, the lane of its two operands that lane `i` of `count` comes from. */
const PERMUTATIONS: readonly (readonly [Name, (i: number, count: number) => number])[] = [
  ["zip1", (i, count) => (i >> 1) + (i & 1) * count],
  ["zip2", (i, count) => (i >> 1) + (i & 1) * count + count / 2],
  ["uzp1", (i) => 2 * i],
  ["uzp2", (i) => 2 * i + 1],
  ["trn1", (i, count) => (i & ~1) + (i & 1) * count],
  ["trn2", (i, count) => (i | 1) + (i & 1) * count],
];

/** Any shuffle is a look-up of bytes in each operand. An index past the table leaves its byte to the other. */
function lookUp(code: Code, { mask }: DagNode, x: DagNode, y: DagNode): Register {
  const bytes = lane(x) / 8;
  const indices = (start: number): Register => {
    let value = 0n;
    for (let i = 15; i >= 0; i--)
      value = (value << 8n) | BigInt((mask[Math.floor(i / bytes)] * bytes + (i % bytes) - start) & 0xff);
    return loadConstant(code, constants.int(types.i128, value), 16);
  };
  const first = code.op("tbl", 0, [x, indices(0)]);
  return mask.every((source) => source < mask.length) ? first : code.op("tbx", 0, [first, y, indices(16)]);
}

function shuffle(code: Code, node: DagNode, x: DagNode, y: DagNode): Register {
  const { mask } = node;
  const count = elementCount(node.type);
  const known = Math.max(
    mask.findIndex((source) => source >= 0),
    0,
  );
  const source = Math.max(mask[known], 0);
  if (mask.every((each) => each < 0 || each === source))
    return code.op("dup-lane", lane(node), [source < count ? x : y], source % count);
  const isOfOne = mask.every((each) => each < count);
  const inputs = [x, isOfOne ? x : y];
  const fits = (sourceOf: (i: number, count: number) => number): boolean =>
    mask.every((each, i) => each < 0 || each === sourceOf(i, count) % (isOfOne ? count : 2 * count));
  const start = (source - known + count) % count;
  if (fits((i) => start + i)) return start === 0 ? code.use(x) : code.op("ext", 0, inputs, (start * lane(node)) / 8);
  const permutation = PERMUTATIONS.find(([, sourceOf]) => fits(sourceOf));
  return permutation === undefined ? lookUp(code, node, x, y) : code.op(permutation[0], lane(node), inputs);
}

/** The number from 0 to 255 that is in every lane, or else -1. */
function octetOf(node: DagNode): number {
  const value = smallSplatOf(node);
  const unsigned = lane(node) === 8 && value < 0 ? value + 256 : value;
  return unsigned >= 0 && unsigned < 256 ? unsigned : -1;
}

const isShiftAmount = (k: DagNode): boolean => smallSplatOf(k) > 0 && smallSplatOf(k) < lane(k);

// biome-ignore format: a rule reads best on one line
/** The rules that give vectors. */
export const VECTORS: Rules = { on: ["vector"], rules: {
  "zeros": rule("aggregate:vinteger", (_, { node }) => smallSplatOf(node) === 0, (code) => code.op("zeros", 0, [])),
  "ones": rule("aggregate:vinteger", (_, { node }) => smallSplatOf(node) === -1, (code) => code.op("ones", 0, [])),
  "small-splat": rule("aggregate:vi8|vi16|vi32", (_, { node }) => octetOf(node) >= 0, (code, { node }) => code.op("movi", lane(node), [], octetOf(node))),
  "vector-constant": rule("aggregate", (code, { node }) => loadConstant(code, node.constant, 16)),
  "vector-not": rule("xor(x, -1)", (code, { x }) => code.op("not", 0, [x])),
  "vector-clear": rule("and(x, xor(y, -1))", (code, { x, y }) => code.op("v.bic", 0, [x, y])),
  "vector-logic": rule("and|or|xor(x, y)", (code, { node, x, y }) => code.op(`v.${node.kind}`, 0, [x, y])),
  "vector-negate": rule("sub(0, x)", (code, { x }) => code.op("v.neg", lane(x), [x])),
  "widening-product": rule("mul(z@zexthalf|sexthalf(x), w@zexthalf|sexthalf(y))", (_, { z, w }) => z.kind === w.kind && z.immediate === w.immediate, (code, { x, y, z }) => code.op(`${z.kind === "zexthalf" ? "u" : "s"}mulhi-${halfOf(z)}`, lane(x), [x, y])),
  "widening-sum": rule("add(x, z@zexthalf|sexthalf:once(y))", (code, { x, y, z }) => code.op(`add-${z.kind}-${halfOf(z)}`, lane(y), [x, y])),
  "vector-multiply-add": rule("add(z, mul:once(x, y))", (code, { x, y, z }) => code.op("mla", lane(x), [z, x, y])),
  "vector-binary": rule("add|sub|mul|umin|umax|smin|smax|uadd.sat|sadd.sat|usub.sat|ssub.sat(x, y)", (code, { node, x, y }) => code.op(`v.${node.kind}`, lane(x), [x, y])),
  "vector-float-binary": rule("fadd|fsub|fmul|fdiv|minnum|maxnum(x, y)", (code, { node, x, y }) => code.op(`v.${node.kind}`, lane(x), [x, y])),
  "vector-unary": rule("abs|ctlz|fneg|fabs|sqrt|sitofp|uitofp|fptosi|fptoui(x)", (code, { node, x }) => code.op(`v.${node.kind}`, lane(x), [x])),
  "vector-round": rule("integral(x)", (code, { node, x }) => code.op(`v.${node.name}` as Name, lane(x), [x])),
  "vector-fused": rule("fma(x, y, z)", (code, { x, y, z }) => code.op("fmla", lane(x), [z, x, y])),
  "vector-high-product": rule("umulhi|smulhi(x, y)", (code, { node, x, y }) => code.op("uzp2", lane(x), [code.op(`${node.kind}-0`, lane(x), [x, y]), code.op(`${node.kind}-1`, lane(x), [x, y])])),
  "vector-count-bits": rule("ctpop(x)", (code, { x }) => code.op("cnt", 0, [x])),
  "vector-shift-by-constant": rule("shl|lshr|ashr(x, k)", (_, { k }) => isShiftAmount(k), (code, { node, x, k }) => code.op(`v.${node.kind}`, lane(x), [x], smallSplatOf(k))),
  "vector-shift-left": rule("shl(x, y)", (code, { x, y }) => code.op("ushl", lane(x), [x, y])),
  "vector-shift-right": rule("lshr|ashr(x, y)", (code, { node, x, y }) => code.op(node.kind === "lshr" ? "ushl" : "sshl", lane(x), [x, code.op("v.neg", lane(x), [y])])),
  "vector-compare": rule("icmpmask(x, y)", (code, { node, x, y }) => compare(code, [INTEGER_TESTS[node.predicate]], node.predicate === "ne", x, y)),
  "vector-compare-floats": rule("fcmpmask(x, y)", (code, { node, x, y }) => compare(code, FLOAT_TESTS[node.floatPredicate], /^[ut]/.test(node.floatPredicate), x, y)),
  "blend": rule("blend(c, x, y)", (code, { c, x, y }) => code.op("bsl", 0, [c, x, y])),
  "widen-half": rule("zexthalf|sexthalf(x)", (code, { node, x }) => code.op(`${node.kind}-${halfOf(node)}`, lane(x), [x])),
  "widen-floats": rule("fpexthalf(x)", (code, { node, x }) => code.op(`fpexthalf-${halfOf(node)}`, 0, [x])),
  "narrow-pair": rule("truncpair(x, y)", (code, { node, x, y }) => code.op("uzp1", lane(node), [x, y])),
  "narrow-floats": rule("fptruncpair(x, y)", (code, { x, y }) => code.op("fcvtn2", 0, [code.op("fcvtn", 0, [x]), y])),
  "splat": rule("splat(x)", (code, { x }) => splat(code, x)),
  "build": rule("buildvector", (code, { node }) => build(code, node)),
  "insert": rule("insertelement(x, y, k)", (code, { x, y, k }) => insert(code, x, y, Number(k.value))),
  "shuffle": rule("shufflevector(x, y)", (code, { node, x, y }) => shuffle(code, node, x, y)),
} };

// biome-ignore format: a rule reads best on one line
/** The rules that read vectors as something else. */
export const LANES: Rules = { on: ["any"], rules: {
  "same-bits": rule("bitcast:vector|f128(x:vector|f128)", (code, { x }) => code.use(x)),
  "extract": rule("extractelement(x, k)", (code, { node, x, k }) => code.op(node.type.kind === "int" ? "umov" : "dup-scalar", lane(x), [x], Number(k.value))),
} };
