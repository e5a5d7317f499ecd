// Integer arithmetic, lane by lane.
import type { Address } from "@ordo/codegen";
import { type DagNode, smallSplatOf } from "@ordo/core";
import type { Code } from "../code.ts";
import { imm, type Vector } from "../operands.ts";
import { type Rules, rule } from "../rule.ts";
import { facts, lane, leadingZeros, pick, pooledLanes, pooledSplat, signMask, unpack, zeros } from "./operands.ts";

const SATURATING = { "uadd.sat": "paddus", "sadd.sat": "padds", "usub.sat": "psubus", "ssub.sat": "psubs" } as const;

/** The low (0) or high (1) halves of the unsigned 64-bit products of 32-bit lanes. */
function halvesOfProducts(code: Code, x: DagNode, y: DagNode, half: number): Vector {
  const [oddX, oddY] = [x, y].map((factor) => {
    const isUniform = factor.kind === "splat" || !Number.isNaN(smallSplatOf(factor));
    return isUniform ? code.use(factor) : code.sse("pshufd", code.use(factor), pick(1, 1, 3, 3));
  });
  const products = [code.sse("pmuludq", code.use(x), code.use(y)), code.sse("pmuludq", oddX, oddY)];
  const [even, odd] = products.map((each) => code.sse("pshufd", each, pick(half, half + 2, 2, 3)));
  return code.sse("punpckldq", even, odd);
}

/** Read as unsigned, a negative factor is 2^32 too large, which adds the other factor to the high half. */
function signedHighProducts(code: Code, x: DagNode, y: DagNode): Vector {
  const unsigned = halvesOfProducts(code, x, y, 1);
  const excess = (a: DagNode, b: DagNode): Vector => code.sse("pand", signMask(code, 32, code.use(a)), code.use(b));
  return code.sse("psubd", unsigned, code.sse("paddd", excess(x, y), excess(y, x)));
}

function multiplyBytes(code: Code, a: Vector, b: Vector): Vector {
  const even = code.sse("pand", code.sse("pmullw", a, b), pooledSplat(code, 16, 0xff));
  const odd = code.sse("pmullw", code.sse("psrlw", a, imm(8)), code.sse("pand", b, pooledSplat(code, 16, 0xff00)));
  return code.sse("por", even, odd);
}

const fitsSigned = (node: DagNode, bits: number): boolean =>
  node.kind === "sexthalf" || node.kind === "sext" || facts.signBits(node) > bits;

/** The words that `node` extends, in the low halves of 32-bit lanes, if nothing else needs them extended. */
function unextended(code: Code, node: DagNode, clearsHigh: boolean): Vector | null {
  if (!node.hasOneUse || (node.kind !== "sext" && node.kind !== "sexthalf")) return null;
  if (node.kind === "sext") return code.sse("pmovzxwd", node.operand0);
  const words = code.use(node.operand0);
  return code.sse(unpack(node.immediate === 1, 16), words, clearsHigh ? zeros(code) : words);
}

function withoutHighWords(code: Code, node: DagNode): Vector | DagNode | Address {
  if (leadingZeros(node) >= 16) return node;
  const constant = smallSplatOf(node);
  if (!Number.isNaN(constant)) return pooledSplat(code, 32, constant & 0xffff);
  return unextended(code, node, true) ?? code.sse("pand", node, pooledSplat(code, 32, 0xffff));
}

/** Multiplies 32-bit lanes that fit in 16 signed bits. `pmaddwd` adds the product of the high words, made 0 here. */
function multiplySignedWords(code: Code, x: DagNode, y: DagNode): Vector {
  const [kept, cleared] = leadingZeros(x) >= 16 ? [y, x] : [x, y];
  return code.sse("pmaddwd", unextended(code, kept, false) ?? kept, withoutHighWords(code, cleared));
}

/** A product of 64-bit lanes reads only their low halves, so it needs nothing that only extends those. */
function lowHalves(code: Code, node: DagNode): Vector {
  const { kind, operand0: inner } = node;
  if (kind === "and" && smallSplatOf(node.operand1) === 0xffffffff) return code.use(inner);
  const isExtension =
    kind === "ashr" && inner.kind === "shl" && [node, inner].every((each) => smallSplatOf(each.operand1) === 32);
  return code.use(isExtension ? inner.operand0 : node);
}

function multiplyQuadwords(code: Code, x: DagNode, y: DagNode): Vector {
  const crossed = [
    [x, y],
    [y, x],
  ]
    .filter(([a]) => leadingZeros(a) < 32)
    .map(([a, b]) => code.sse("pmuludq", code.sse("psrlq", code.use(a), imm(32)), lowHalves(code, b)));
  const low = code.sse("pmuludq", lowHalves(code, x), lowHalves(code, y));
  if (crossed.length === 0) return low;
  const high = crossed.length === 1 ? crossed[0] : code.sse("paddq", crossed[0], crossed[1]);
  return code.sse("paddq", low, code.sse("psllq", high, imm(32)));
}

const SIXTEEN = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const ONES_IN_NIBBLE = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/** Looks up each nibble, and then adds the bytes of each lane. */
function countOnes(code: Code, value: Vector, bits: number): Vector {
  const table = code.sse("movaps", pooledLanes(code, ONES_IN_NIBBLE));
  const count = (nibbles: Vector): Vector =>
    code.sse("pshufb", table, code.sse("pand", nibbles, pooledSplat(code, 8, 15)));
  const bytes = code.sse("paddb", count(value), count(code.sse("psrlw", value, imm(4))));
  if (bits === 8) return bytes;
  if (bits === 64) return code.sse("psadbw", bytes, zeros(code));
  const words = code.sse("pmaddubsw", bytes, pooledSplat(code, 8, 1));
  return bits === 16 ? words : code.sse("pmaddwd", words, pooledSplat(code, 16, 1));
}

/** What SSE2 lacks is a short sequence. */
// biome-ignore format: a rule reads best on one line
export const VECTOR_ARITHMETIC: Rules = { on: ["vinteger"], rules: {
  "vector-and-not": rule("and(xor(x, -1), y)", (code, { x, y }) => code.sse("pandn", x, y)),
  "vector-logic": rule("and|or|xor(x, y)", (code, { node, x, y }) => code.sse(`p${node.kind}`, x, y)),
  "vector-sum": rule("add|sub(x, y)", (code, { node, x, y }) => code.sse(`p${node.kind}${lane(x)}`, x, y)),
  "saturating-sum": rule("uadd.sat|sadd.sat|usub.sat|ssub.sat:vi8|vi16(x, y)",
    (code, { node, x, y }) => code.sse(`${SATURATING[node.kind]}${lane<"b" | "w">(x)}`, x, y)),

  "multiply-bytes": rule("mul:vi8(x, y)", (code, { x, y }) => multiplyBytes(code, code.use(x), code.use(y))),
  "multiply-words": rule("mul:vi16(x, y)", (code, { x, y }) => code.sse("pmullw", x, y)),
  "multiply-signed-words": rule("mul:vi32(x, y)", (_, { x, y }) => fitsSigned(x, 16) && fitsSigned(y, 16),
    (code, { x, y }) => multiplySignedWords(code, x, y)),
  "multiply-doublewords-sse4": rule("mul:vi32(x, y) if sse4.1", (code, { x, y }) => code.sse("pmulld", x, y)),
  "multiply-unsigned-words": rule("mul:vi32(x, y)", (_, { x, y }) => leadingZeros(x) >= 16 && leadingZeros(y) >= 16,
    (code, { x, y }) => {
      const [a, b] = [code.use(x), code.use(y)];
      return code.sse("por", code.sse("pslld", code.sse("pmulhuw", a, b), imm(16)), code.sse("pmullw", a, b));
    }),
  "multiply-doublewords": rule("mul:vi32(x, y)", (code, { x, y }) => halvesOfProducts(code, x, y, 0)),
  "multiply-signed-doublewords": rule("mul:vi64(x, y) if sse4.1",
    (_, { x, y }) => fitsSigned(x, 32) && fitsSigned(y, 32),
    (code, { x, y }) => code.sse("pmuldq", lowHalves(code, x), lowHalves(code, y))),
  "multiply-quadwords": rule("mul:vi64(x, y)", (code, { x, y }) => multiplyQuadwords(code, x, y)),
  "high-words": rule("umulhi:vi16(x, y)", (code, { x, y }) => code.sse("pmulhuw", x, y)),
  "signed-high-words": rule("smulhi:vi16(x, y)", (code, { x, y }) => code.sse("pmulhw", x, y)),
  "high-doublewords": rule("umulhi:vi32(x, y)", (code, { x, y }) => halvesOfProducts(code, x, y, 1)),
  "signed-high-doublewords": rule("smulhi:vi32(x, y)", (code, { x, y }) => signedHighProducts(code, x, y)),

  "swap-bytes-of-lanes": rule("bswap(x) if ssse3", (code, { x }) => {
    const reversed = SIXTEEN.map((byte) => byte ^ (x.type.scalar.bits / 8 - 1));
    return code.sse("pshufb", x, pooledLanes(code, reversed));
  }),
  "count-ones-of-lanes": rule("ctpop(x) if ssse3", (code, { x }) => countOnes(code, code.use(x), x.type.scalar.bits)),

  "absolute-ssse3": rule("abs:vi8|vi16|vi32(x) if ssse3",
    (code, { x }) => code.sse(`pabs${lane<"b" | "w" | "d">(x)}`, x)),
  "absolute-bytes": rule("abs:vi8(x)",
    (code, { x }) => code.sse("pminub", code.sse("psubb", zeros(code), code.use(x)), x)),
  "absolute-words": rule("abs:vi16(x)",
    (code, { x }) => code.sse("pmaxsw", code.sse("psubw", zeros(code), code.use(x)), x)),
  "absolute-by-sign": rule("abs(x)", (code, { x }) => {
    const sign = signMask(code, x.type.scalar.bits, code.use(x));
    return code.sse(`psub${lane(x)}`, code.sse("pxor", code.use(x), sign), sign);
  }),
} };
