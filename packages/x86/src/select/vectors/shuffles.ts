// Shuffles of 128 bits. A mask is first widened to the largest lanes that it moves whole, and then tried against the
// patterns that take an instruction or two. Failing those, 32-bit lanes need at most three `shufps`, and narrower ones
// `pshufb`. Without that, words are gathered through `pshufd`, `pshuflw` and `pshufhw`, and bytes are widened to words,
// shuffled and packed again.
import type { Code } from "../code.ts";
import { imm, type Vector } from "../operands.ts";
import { pick, pooledLanes, pooledSplat, lane as suffixOf, unpack, zeros } from "./operands.ts";

/** For each lane of the result, one of the first vector followed by the second, or -1 for any value. */
export type Mask = readonly number[];

/** Whether each lane that matters is the expected one. */
export function matches(mask: Mask, expected: (position: number) => number): boolean {
  return mask.every((lane, position) => lane < 0 || lane === expected(position));
}

/** The same shuffle on lanes twice as wide, if it moves aligned pairs. */
export function widen(mask: Mask): Mask | undefined {
  const wide: number[] = [];
  for (let i = 0; i < mask.length; i += 2) {
    const lane = Math.max(mask[i], mask[i + 1]) >> 1;
    if (!matches(mask.slice(i, i + 2), (half) => 2 * lane + half)) return undefined;
    wide.push(lane);
  }
  return wide;
}

/** The same shuffle on lanes half as wide. */
export function narrow(mask: Mask): Mask {
  return mask.flatMap((lane) => (lane < 0 ? [-1, -1] : [2 * lane, 2 * lane + 1]));
}

/** The same shuffle of the two vectors in the other order. */
export function exchange(mask: Mask): Mask {
  return mask.map((lane) => (lane < 0 ? lane : lane ^ mask.length));
}

/** The distinct lanes that a mask reads. */
export function lanesRead(mask: Mask): number[] {
  return [...new Set(mask)].filter((lane) => lane >= 0);
}

/** Plans the shuffles of 128 bits, or the same in both halves of 256. */
export class Shuffler {
  private readonly code: Code;
  private readonly isFloat: boolean;
  /** The operand that is all zeros, if one is. */
  private readonly zero: Vector | undefined;

  constructor(code: Code, isFloat: boolean, zero: Vector | undefined) {
    this.code = code;
    this.isFloat = isFloat;
    this.zero = zero;
  }

  shuffle(a: Vector, b: Vector, mask: Mask): Vector {
    const count = mask.length;
    if (matches(mask, (i) => i)) return a;
    const usesFirst = mask.some((lane) => lane >= 0 && lane < count);
    const usesSecond = mask.some((lane) => lane >= count);
    if (!usesFirst || (a === this.zero && b !== a && usesSecond)) return this.shuffle(b, a, exchange(mask));
    const wide = count > 2 ? widen(mask) : undefined;
    if (wide !== undefined) return this.shuffle(a, b, wide);
    if (!usesSecond) return this.permute(a, mask);
    const simple =
      (b === this.zero ? this.withZeros(a, mask) : undefined) ??
      this.blend(a, b, mask) ??
      this.interleave(a, b, mask) ??
      this.interleave(b, a, exchange(mask));
    if (simple !== undefined) return simple;
    if (count === 2) {
      const [low, high] = mask[0] < 2 ? [a, b] : [b, a];
      const picked = (mask[0] & 1) | ((mask[1] & 1) << 1);
      return this.code.sse("shufpd", low, high, imm(this.code.vectorWidth === 256 ? picked * 0b101 : picked));
    }
    if (count === 4) return this.combineDoublewords(a, b, mask);
    return (
      this.rotate(a, b, mask) ?? this.rotate(b, a, exchange(mask)) ?? this.pack(a, b, mask) ?? this.merge(a, b, mask)
    );
  }

  /** Clears the lanes of `value` where `mask` is -1. */
  private keeping(value: Vector, mask: Mask): Vector {
    const kept = mask.map((lane) => (lane < 0 ? 0 : -1));
    return this.code.sse("pand", value, pooledLanes(this.code, kept));
  }

  /** Shuffles one vector. */
  private permute(a: Vector, mask: Mask): Vector {
    const { code } = this;
    const count = mask.length;
    const stem = this.isFloat && code.has("avx") ? "vpermilps" : "pshufd";
    if (count <= 4) return code.sse(stem, a, pick(...(count === 2 ? narrow(mask) : mask)));
    const shifted = this.withZeros(a, mask);
    if (shifted !== undefined) return shifted;
    for (const half of [0, count / 2]) {
      if (matches(mask, (i) => half + (i >> 1))) return code.sse(unpack(half > 0, 128 / count), a, a);
    }
    const staysInHalf = (lane: number, i: number): boolean => lane < 0 || lane === i || (lane | i) < 4;
    if (code.has("ssse3") && !(count === 8 && mask.every(staysInHalf)))
      return code.sse("pshufb", a, pooledLanes(code, byteIndices(mask)));
    return count === 8 ? this.permuteWords(a, mask) : this.permuteBytes(a, mask);
  }

  /** A shift or a mask, where the lanes of the second vector are zeros. */
  private withZeros(a: Vector, mask: Mask): Vector | undefined {
    const { code } = this;
    const count = mask.length;
    const bits = 128 / count;
    const lanes = mask.map((lane) => Math.min(lane, count));
    const position = lanes.findIndex((lane) => lane >= 0 && lane < count);
    const distance = lanes[position] - position;
    if (distance === 0 && matches(lanes, (i) => (lanes[i] === count ? count : i))) {
      return this.keeping(
        a,
        lanes.map((lane) => (lane === count ? -1 : 0)),
      );
    }
    for (let group = 2; group <= count; group *= 2) {
      const staysInGroup = (i: number): boolean => (i % group) + distance >= 0 && (i % group) + distance < group;
      if (!matches(lanes, (i) => (staysInGroup(i) ? i + distance : count))) continue;
      const unit = group === count ? "dq" : suffixOf<"w" | "d" | "q">(group * bits);
      return code.sse(
        `ps${distance > 0 ? "r" : "l"}l${unit}`,
        a,
        imm((Math.abs(distance) * bits) / (group === count ? 8 : 1)),
      );
    }
    return undefined;
  }

  /** Each lane stays in its place, and comes from either vector. */
  private blend(a: Vector, b: Vector, mask: Mask): Vector | undefined {
    const { code } = this;
    const count = mask.length;
    if (!code.has("sse4.1") || mask.some((lane, i) => lane >= 0 && lane % count !== i)) return undefined;
    if (count === 2) return this.blend(a, b, narrow(mask));
    const chosen = mask.map((lane) => (lane >= count ? -1 : 0));
    if (count === 16) return code.sse("pblendvb", a, b, code.sse("movaps", pooledLanes(code, chosen)));
    const bits = chosen.reduce((all: number, lane, i) => all | (-lane << i), 0);
    if (count === 8) return code.sse("pblendw", a, b, imm(bits));
    return code.sse("blendps", a, b, imm(code.vectorWidth === 256 ? bits * 0x11 : bits));
  }

  private interleave(a: Vector, b: Vector, mask: Mask): Vector | undefined {
    const { code } = this;
    const count = mask.length;
    for (const half of [0, count / 2]) {
      if (!matches(mask, (i) => half + (i >> 1) + (i & 1) * count)) continue;
      const onFloats = `unpck${half > 0 ? "h" : "l"}${count === 2 ? "pd" : "ps"}` as const;
      return code.sse(this.isFloat && count <= 4 ? onFloats : unpack(half > 0, 128 / count), a, b);
    }
    const replacesFirst = count <= 4 && matches(mask, (i) => (i === 0 ? count : i));
    return replacesFirst ? code.sse(count === 2 ? "movsd" : "movss", a, b) : undefined;
  }

  /** `shufps` takes its low half from one vector and its high half from another. */
  private combineDoublewords(a: Vector, b: Vector, mask: Mask): Vector {
    const { code } = this;
    const [fromA, fromB] = [lanesRead(mask).filter((lane) => lane < 4), lanesRead(mask).filter((lane) => lane >= 4)];
    const halves = [mask.slice(0, 2), mask.slice(2)];
    const isMixed = (half: Mask): boolean => Math.min(...half) >= 0 && half[0] >> 2 !== half[1] >> 2;
    if (halves.every(isMixed)) {
      const gathered = [fromA[0], fromA.at(-1)!, fromB[0], fromB.at(-1)!];
      const together = code.sse("shufps", a, b, pick(...gathered));
      return this.shuffle(
        together,
        together,
        mask.map((lane) => gathered.indexOf(lane)),
      );
    }
    const [low, high] = halves.map((half) => {
      if (!isMixed(half)) return { source: Math.max(...half) < 4 ? a : b, lanes: half };
      const [first, second] = half[0] < 4 ? [a, b] : [b, a];
      return {
        source: code.sse("shufps", first, second, pick(half[0], half[0], half[1], half[1])),
        lanes: [0, 2],
      };
    });
    return code.sse("shufps", low.source, high.source, pick(...low.lanes, ...high.lanes));
  }

  /** The end of `a` followed by the start of `b`. */
  private rotate(a: Vector, b: Vector, mask: Mask): Vector | undefined {
    const { code } = this;
    const position = mask.findIndex((lane) => lane >= 0);
    const distance = mask[position] - position;
    if (distance <= 0 || distance >= mask.length || !matches(mask, (i) => i + distance)) return undefined;
    const bytes = (distance * 16) / mask.length;
    if (code.has("ssse3")) return code.sse("palignr", b, a, imm(bytes));
    return code.sse("por", code.sse("psrldq", a, imm(bytes)), code.sse("pslldq", b, imm(16 - bytes)));
  }

  /** Every other lane of both vectors. */
  private pack(a: Vector, b: Vector, mask: Mask): Vector | undefined {
    const { code } = this;
    const isOdd = matches(mask, (i) => 2 * i + 1);
    if (!isOdd && !matches(mask, (i) => 2 * i)) return undefined;
    const isBytes = mask.length === 16;
    const [low, high = low] = [...new Set([a, b])].map((value) => {
      if (isBytes)
        return isOdd ? code.sse("psrlw", value, imm(8)) : code.sse("pand", value, pooledSplat(code, 16, 0xff));
      return code.sse("psrad", isOdd ? value : code.sse("pslld", value, imm(16)), imm(16));
    });
    return code.sse(isBytes ? "packuswb" : "packssdw", low, high);
  }

  /** Shuffles each vector alone, and then interleaves or blends the two. */
  private merge(a: Vector, b: Vector, mask: Mask): Vector {
    const { code } = this;
    const count = mask.length;
    const own = (lanes: Mask, which: number): Mask =>
      lanes.map((lane) => (lane >= 0 && (lane < count ? 0 : 1) === which ? lane % count : -1));
    const shuffled = (which: number, lanes: Mask): Vector =>
      this.shuffle([a, b][which], [a, b][which], own(lanes, which));
    for (const first of [0, 1]) {
      if (!mask.every((lane, i) => lane < 0 || (lane < count ? 0 : 1) === ((i & 1) ^ first))) continue;
      const [even, odd] = [0, 1].map((parity) =>
        shuffled(
          parity ^ first,
          mask.map((_, i) => mask[2 * i + parity] ?? -1),
        ),
      );
      return code.sse(unpack(false, 128 / count), even, odd);
    }
    const masked = (which: number): Vector => {
      const lanes = own(mask, which);
      if (code.has("ssse3")) return code.sse("pshufb", [a, b][which], pooledLanes(code, byteIndices(lanes)));
      return this.keeping(shuffled(which, mask), lanes);
    };
    return b === this.zero ? masked(0) : code.sse("por", masked(0), masked(1));
  }

  private shuffleHalves(a: Vector, mask: Mask): Vector {
    const { code } = this;
    const [low, high] = [mask.slice(0, 4), mask.slice(4)];
    const partly = matches(low, (i) => i) ? a : code.sse("pshuflw", a, pick(...low));
    return matches(high, (i) => i + 4) ? partly : code.sse("pshufhw", partly, pick(...high));
  }

  /** Words, if each half of the result draws on at most two doublewords. */
  private gatherWords(a: Vector, mask: Mask): Vector | undefined {
    if (mask.every((lane, i) => lane < 0 || lane >> 2 === i >> 2)) return this.shuffleHalves(a, mask);
    const sources = [mask.slice(0, 4), mask.slice(4)].map((half) => lanesRead(half.map((lane) => lane >> 1)));
    if (sources.some(({ length }) => length > 2)) return undefined;
    const doublewords = sources.flatMap(([first = -1, second = -1]) => [first, second]);
    const gathered = this.code.sse("pshufd", a, pick(...doublewords));
    return this.shuffleHalves(
      gathered,
      mask.map((lane, i) => (lane < 0 ? lane : 2 * doublewords.indexOf(lane >> 1, (i >> 2) * 2) + (lane & 1))),
    );
  }

  private permuteWords(a: Vector, mask: Mask): Vector {
    const { code } = this;
    const [only, other] = lanesRead(mask);
    if (other === undefined && mask.slice(4).some((lane) => lane >= 0) && mask.slice(0, 4).some((lane) => lane >= 0)) {
      const spread = code.sse(only < 4 ? "pshuflw" : "pshufhw", a, pick(only, only, only, only));
      return code.sse("pshufd", spread, only < 4 ? pick(0, 0, 0, 0) : pick(2, 2, 2, 2));
    }
    const direct = this.gatherWords(a, mask) ?? this.pack(a, a, mask);
    if (direct !== undefined) return direct;
    // The words that come from one half lie in two doublewords.
    const [low, high] = [0, 1].map((half) => {
      const part = mask.map((lane) => (lane >> 2 === half ? lane : -1));
      return this.keeping(this.gatherWords(a, part)!, part);
    });
    return code.sse("por", low, high);
  }

  private permuteBytes(a: Vector, mask: Mask): Vector {
    const { code } = this;
    const packed = this.pack(a, a, mask);
    if (packed !== undefined) return packed;
    const read = lanesRead(mask);
    const isPaired = mask.every((lane, i) => lane < 0 || mask[i ^ 1] < 0 || lane === mask[i ^ 1]);
    if (isPaired && read.every((lane) => lane >> 3 === read[0] >> 3)) {
      const doubled = code.sse(unpack(read[0] >= 8, 8), a, a);
      const words = mask.slice(0, 8).map((_, i) => Math.max(mask[2 * i], mask[2 * i + 1]));
      return this.shuffle(
        doubled,
        doubled,
        words.map((lane) => (lane < 0 ? lane : lane & 7)),
      );
    }
    if (mask.every((lane, i) => lane < 0 || (lane & 1) !== (i & 1))) {
      const exchanged = mask.map((lane) => (lane < 0 ? lane : lane ^ 1));
      if (widen(exchanged) !== undefined) {
        const swapped = code.sse("por", code.sse("psllw", a, imm(8)), code.sse("psrlw", a, imm(8)));
        return this.shuffle(swapped, swapped, exchanged);
      }
    }
    const [low, high] = [0, 1].map((half) =>
      read.some((lane) => lane >> 3 === half) ? code.sse(unpack(half === 1, 8), a, zeros(code)) : a,
    );
    // Packing saturates each word by itself, so those that may be anything do no harm.
    const [first, second] = [mask.slice(0, 8), mask.slice(8)].map((words) => this.shuffle(low, high, words));
    return code.sse("packuswb", first, second);
  }
}

/** The indices with which `pshufb` does `mask` on 16 bytes, giving zero for a lane that may be anything. */
export function byteIndices(mask: Mask, bytes = 16): number[] {
  return mask.length < bytes ? byteIndices(narrow(mask), bytes) : mask.map((lane) => (lane < 0 ? 0x80 : lane & 15));
}
