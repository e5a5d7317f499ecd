// Integer arithmetic, lane by lane.
import type { Register } from "@ordo/codegen";
import { type DagNode, smallSplatOf } from "@ordo/core";
import type { Code, Source } from "../code.ts";
import { emitSseBinary, pooledSplat } from "../floats.ts";
import { facts, forLanes, leadingZeros, pick, signMask, unpack, vectorOf, vectorSourceOf, zeros } from "./operands.ts";

const LOGIC_STEMS: Readonly<Record<string, string>> = { and: "pand", or: "por", xor: "pxor" };
const ARITHMETIC_STEMS: Readonly<Record<string, string>> = {
  add: "padd",
  sub: "psub",
  "uadd.sat": "paddus",
  "sadd.sat": "padds",
  "usub.sat": "psubus",
  "ssub.sat": "psubs",
};

function isComplement(node: DagNode): boolean {
  return node.kind === "xor" && smallSplatOf(node.operand1) === -1;
}

/** Selects the operations that are one instruction at every width that has them. */
export function selectLanewise(code: Code, node: DagNode): void {
  const complement = node.kind === "and" ? node.operands.findIndex(isComplement) : -1;
  if (complement >= 0) {
    const inverted = vectorOf(code, node.operand(complement).operand0);
    code.sse("pandn", inverted, vectorSourceOf(code, node.operand(1 - complement)), code.define(node));
  } else
    emitSseBinary(code, LOGIC_STEMS[node.kind] ?? forLanes(ARITHMETIC_STEMS[node.kind], node.type.scalar.bits), node);
}

/** The 64-bit products of the even and of the odd 32-bit lanes. */
function wideProducts(code: Code, node: DagNode): [even: Register, odd: Register] {
  const [a, b] = node.operands.map((operand) => vectorOf(code, operand));
  const [oddA, oddB] = node.operands.map((operand, i) => {
    const isUniform = operand.kind === "splat" || !Number.isNaN(smallSplatOf(operand));
    return isUniform ? [a, b][i] : code.sseUnary("pshufd", [a, b][i], undefined, pick(1, 1, 3, 3));
  });
  return [code.sse("pmuludq", a, b), code.sse("pmuludq", oddA, oddB)];
}

/** Gathers the low (0) or high (1) halves of {@link wideProducts}, in the order of their lanes. */
function gatherHalves(code: Code, products: readonly Register[], half: number, target?: Register): Register {
  const [even, odd] = products.map((each) => code.sseUnary("pshufd", each, undefined, pick(half, half + 2, 2, 3)));
  return code.sse("punpckldq", even, odd, target);
}

function multiplyBytes(code: Code, node: DagNode): void {
  const [a, b] = node.operands.map((operand) => vectorOf(code, operand));
  const even = code.sse("pand", code.sse("pmullw", a, b), pooledSplat(code, 16, 0xff));
  const odd = code.sse("pmullw", code.sseShift("psrlw", a, 8), code.sse("pand", b, pooledSplat(code, 16, 0xff00)));
  code.sse("por", even, odd, code.define(node));
}

function fitsSignedWord(node: DagNode): boolean {
  return node.kind === "sexthalf" || facts.signBits(node) > 16;
}

/** A vector of 32-bit lanes whose low words are those of `node`. The high words are zero if asked, else anything. */
function lowWords(code: Code, node: DagNode, clearsHigh: boolean): Source {
  if (node.kind === "sexthalf" && node.hasOneUse) {
    const words = vectorOf(code, node.operand0);
    return code.sse(unpack(node.immediate === 1, 16), words, clearsHigh ? zeros(code) : words);
  }
  if (!clearsHigh || leadingZeros(node) >= 16) return vectorSourceOf(code, node);
  const constant = smallSplatOf(node);
  if (!Number.isNaN(constant)) return pooledSplat(code, 32, constant & 0xffff);
  return code.sse("pand", vectorOf(code, node), pooledSplat(code, 32, 0xffff));
}

/** Multiplies 32-bit lanes that fit in 16 signed bits. `pmaddwd` adds the product of the high words, which is made 0. */
function multiplySignedWords(code: Code, node: DagNode): void {
  const cleared = leadingZeros(node.operand0) >= 16 ? 0 : 1;
  const [a, b] = node.operands.map((operand, i) => lowWords(code, operand, i === cleared));
  code.sse("pmaddwd", typeof a === "number" ? a : code.sseUnary("movaps", a), b, code.define(node));
}

function multiplyUnsignedWords(code: Code, node: DagNode): void {
  const [a, b] = node.operands.map((operand) => vectorOf(code, operand));
  code.sse("por", code.sseShift("pslld", code.sse("pmulhuw", a, b), 16), code.sse("pmullw", a, b), code.define(node));
}

/** `pmuludq` reads only the low half of each lane, so it needs no mask that clears the other. */
function withoutLowMask(node: DagNode): DagNode {
  return node.kind === "and" && smallSplatOf(node.operand1) === 0xffffffff ? node.operand0 : node;
}

function multiplyQuadwords(code: Code, node: DagNode): void {
  const values = node.operands.map((operand) => vectorOf(code, withoutLowMask(operand)));
  const crossed = [0, 1]
    .filter((i) => leadingZeros(node.operand(i)) < 32)
    .map((i) => code.sse("pmuludq", code.sseShift("psrlq", values[i], 32), values[1 - i]));
  const low = code.sse("pmuludq", values[0], values[1], crossed.length === 0 ? code.define(node) : undefined);
  if (crossed.length === 0) return;
  const high = crossed.length === 1 ? crossed[0] : code.sse("paddq", crossed[0], crossed[1]);
  code.sse("paddq", low, code.sseShift("psllq", high, 32), code.define(node));
}

/** Selects `mul`. */
export function selectMultiply(code: Code, node: DagNode): void {
  const { bits } = node.type.scalar;
  const [a, b] = node.operands;
  if (bits === 8) multiplyBytes(code, node);
  else if (bits === 16) emitSseBinary(code, "pmullw", node);
  else if (bits === 64) multiplyQuadwords(code, node);
  else if (fitsSignedWord(a) && fitsSignedWord(b)) multiplySignedWords(code, node);
  else if (leadingZeros(a) >= 16 && leadingZeros(b) >= 16) multiplyUnsignedWords(code, node);
  else gatherHalves(code, wideProducts(code, node), 0, code.define(node));
}

/** Selects `umulhi` and `smulhi`. */
export function selectHighProduct(code: Code, node: DagNode): void {
  const isSigned = node.kind === "smulhi";
  if (node.type.scalar.bits === 16) {
    emitSseBinary(code, isSigned ? "pmulhw" : "pmulhuw", node);
    return;
  }
  const unsigned = gatherHalves(code, wideProducts(code, node), 1, isSigned ? undefined : code.define(node));
  if (!isSigned) return;
  // Read as unsigned, a negative factor is 2^32 too large, which adds the other factor to the high half.
  const [a, b] = node.operands.map((operand) => vectorOf(code, operand));
  const excess = code.sse(
    "paddd",
    code.sse("pand", signMask(code, 32, a), b),
    code.sse("pand", signMask(code, 32, b), a),
  );
  code.sse("psubd", unsigned, excess, code.define(node));
}

/** Selects `abs`. */
export function selectAbsolute(code: Code, node: DagNode): void {
  const { bits } = node.type.scalar;
  const value = vectorOf(code, node.operand0);
  const subtract = forLanes("psub", bits);
  if (bits <= 16)
    code.sse(bits === 8 ? "pminub" : "pmaxsw", code.sse(subtract, zeros(code), value), value, code.define(node));
  else {
    const sign = signMask(code, bits, value);
    code.sse(subtract, code.sse("pxor", value, sign), sign, code.define(node));
  }
}
