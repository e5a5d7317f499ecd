// Shuffles of 256 bits. Most instructions work in each half alone, so a mask that does the same in both is planned as
// one of 128 bits. Across the halves, only lanes of 32 bits or more can move, so narrower ones take a step of each
// kind. Two vectors that fit no pattern are shuffled one at a time and blended.
import type { DagNode } from "@ordo/core";
import type { Code } from "../code.ts";
import { imm, type Vector } from "../operands.ts";
import { type Rules, rule } from "../rule.ts";
import { isZeroVector, pick, pooledVector, lane as suffixOf } from "./operands.ts";
import { byteIndices, exchange, lanesRead, type Mask, matches, narrow, Shuffler, widen } from "./shuffles.ts";

/** The mask of 128 bits that both halves of `mask` follow, if there is one. */
function repeatedMask(mask: Mask): Mask | undefined {
  const half = mask.length / 2;
  const local = mask.map((lane) => (lane < 0 ? lane : (lane % half) + (lane >= mask.length ? half : 0)));
  const repeated = local.slice(0, half).map((lane, i) => Math.max(lane, local[i + half]));
  const staysInHalf = mask.every((lane, i) => lane < 0 || (lane & half) === (i & half));
  return staysInHalf && matches(local, (i) => repeated[i % half]) ? repeated : undefined;
}

/** Whether each lane stays in its place, and comes from either vector. */
const isBlend = (mask: Mask): boolean => mask.every((lane, i) => lane < 0 || lane % mask.length === i);

/** The same shuffle on the widest lanes that it moves whole, up to the two halves. */
function widest(mask: Mask): Mask {
  const wide = mask.length > 2 ? widen(mask) : undefined;
  return wide === undefined ? mask : widest(wide);
}

/** Whether a shuffle of floats needs nothing of AVX2. */
export function isShuffleOfAvx(written: Mask): boolean {
  const mask = widest(written);
  return mask.length === 2 || isBlend(mask) || repeatedMask(mask) !== undefined;
}

const atLeast = (count: number, mask: Mask): Mask => (mask.length < count ? atLeast(count, narrow(mask)) : mask);

function blend(code: Code, a: Vector, b: Vector, mask: Mask): Vector {
  const chosen = atLeast(8, mask).map((lane, _, all): number => (lane >= all.length ? -1 : 0));
  if (chosen.length === 8)
    return code.sse("blendps", a, b, imm(chosen.reduce((all, lane, i) => all | (-lane << i), 0)));
  return code.sse("pblendvb", a, b, code.sse("movaps", pooledVector(code, 256 / chosen.length, chosen)));
}

function permuteBytes(code: Code, a: Vector, mask: Mask): Vector {
  const inHalves = (value: Vector, bytes: Mask): Vector =>
    code.sse("pshufb", value, pooledVector(code, 8, byteIndices(bytes, 32)));
  const isOwnHalf = (lane: number, i: number): boolean => (lane & 16) === (i & 16);
  if (mask.every((lane, i) => lane < 0 || isOwnHalf(lane, i))) return inHalves(a, mask);

  // Each half draws on at most two quadwords, which are brought there first.
  const sources = [0, 16].map((start) => lanesRead(mask.slice(start, start + 16).map((lane) => lane >> 3)));
  if (sources.every(({ length }) => length <= 2)) {
    const quadwords = sources.flatMap(([first = -1, second = -1]) => [first, second]);
    const moved = mask.map((lane, i) =>
      lane < 0 ? lane : 8 * quadwords.indexOf(lane >> 3, (i >> 4) * 2) + (lane & 7),
    );
    return inHalves(code.sse("vpermq", a, pick(...quadwords)), moved);
  }

  // Each quadword draws on one half, where it is made first.
  const origins = [0, 8, 16, 24].map((start) => lanesRead(mask.slice(start, start + 8).map((lane) => lane >> 4)));
  const free = [
    [0, 1],
    [2, 3],
  ];
  const places = origins.map((halves) =>
    halves.length === 0 ? -1 : halves.length > 1 ? undefined : free[halves[0]].shift(),
  );
  if (places.every((place) => place !== undefined)) {
    const made = mask.map((_, i) => (places.includes(i >> 3) ? mask[8 * places.indexOf(i >> 3) + (i & 7)] : -1));
    return code.sse("vpermq", inHalves(a, made), pick(...places));
  }

  const only = (isOwn: boolean): Mask => mask.map((lane, i) => (isOwnHalf(lane, i) === isOwn ? lane : -1));
  return code.sse("por", inHalves(a, only(true)), inHalves(code.sse("vpermq", a, pick(2, 3, 0, 1)), only(false)));
}

function permute(code: Code, a: Vector, mask: Mask): Vector {
  if (matches(mask, () => 0)) return code.sse(`vpbroadcast${suffixOf(256 / mask.length)}`, a);
  if (mask.length === 4) return code.sse("vpermq", a, pick(...mask));
  if (mask.length > 8) return permuteBytes(code, a, atLeast(32, mask));
  return code.sse("vpermd", code.sse("movaps", pooledVector(code, 32, mask)), a);
}

function shuffle(code: Code, shuffler: Shuffler, a: Vector, b: Vector, written: Mask): Vector {
  const mask = widest(written);
  const count = mask.length;
  if (matches(mask, (i) => i)) return a;
  if (mask.every((lane) => lane < 0 || lane >= count)) return shuffle(code, shuffler, b, a, exchange(mask));
  const repeated = count > 2 ? repeatedMask(mask) : undefined;
  if (repeated !== undefined) return shuffler.shuffle(a, b, repeated);
  if (isBlend(mask)) return blend(code, a, b, mask);
  if (count === 2) return code.sse("vperm2f128", a, b, imm(Math.max(mask[0], 0) | (Math.max(mask[1], 0) << 4)));
  if (mask.every((lane) => lane < count)) return permute(code, a, mask);
  const [first, second] = [a, b].map((source, which) => {
    const own = mask.map((lane) => (lane >= 0 && Math.floor(lane / count) === which ? lane % count : -1));
    return shuffle(code, shuffler, source, source, own);
  });
  return blend(
    code,
    first,
    second,
    mask.map((lane, i) => (lane < count ? i : count + i)),
  );
}

function selectShuffle(code: Code, node: DagNode, x: DagNode, y: DagNode): Vector {
  const a = code.use(x);
  const b = y.kind === "undef" ? a : code.use(y);
  const isWide = code.vectorWidth === 256;
  // Zeros are shifted in, which AVX alone cannot do at 256 bits.
  const zero = isWide && !code.has("avx2") ? undefined : [a, b][node.operands.findIndex(isZeroVector)];
  const shuffler = new Shuffler(code, node.type.scalar.kind === "float", zero);
  const mask = a === b ? node.mask.map((lane) => lane % node.mask.length) : node.mask;
  return isWide ? shuffle(code, shuffler, a, b, mask) : shuffler.shuffle(a, b, mask);
}

/** Shuffles of both sizes. */
export const SHUFFLES: Rules = {
  on: ["vector"],
  rules: { shuffle: rule("shufflevector(x, y)", (code, { node, x, y }) => selectShuffle(code, node, x, y)) },
};
