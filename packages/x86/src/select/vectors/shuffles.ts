// Shuffles, without `pshufb`. A mask is first widened to the largest lanes that it moves whole, and then tried against
// the patterns that take an instruction or two. Failing those, 32-bit lanes need at most three `shufps`; words are
// gathered through `pshufd`, `pshuflw` and `pshufhw`; and bytes are widened to words, shuffled and packed again.
// In a mask, -1 is any value, and the lanes of the second vector follow those of the first.
import type { Register } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import type { Code } from "../code.ts";
import { pooledSplat } from "../floats.ts";
import { isZeroVector, pick, pooledLanes, unpack, vectorOf, zeros } from "./operands.ts";

type Mask = readonly number[];

function matches(mask: Mask, expected: (position: number) => number): boolean {
  return mask.every((lane, position) => lane < 0 || lane === expected(position));
}

/** The same shuffle on lanes twice as wide, if it moves aligned pairs. */
function widen(mask: Mask): Mask | undefined {
  const wide: number[] = [];
  for (let i = 0; i < mask.length; i += 2) {
    const lane = Math.max(mask[i], mask[i + 1]) >> 1;
    if (!matches(mask.slice(i, i + 2), (half) => 2 * lane + half)) return undefined;
    wide.push(lane);
  }
  return wide;
}

function narrow(mask: Mask): Mask {
  return mask.flatMap((lane) => (lane < 0 ? [-1, -1] : [2 * lane, 2 * lane + 1]));
}

function exchange(mask: Mask): Mask {
  return mask.map((lane) => (lane < 0 ? lane : lane ^ mask.length));
}

/** The distinct lanes that a mask reads. */
function lanesRead(mask: Mask): number[] {
  return [...new Set(mask)].filter((lane) => lane >= 0);
}

class Shuffler {
  private readonly code: Code;
  private readonly isFloat: boolean;
  /** The operand that is all zeros, or -1. */
  private readonly zero: Register;

  constructor(code: Code, isFloat: boolean, zero: Register) {
    this.code = code;
    this.isFloat = isFloat;
    this.zero = zero;
  }

  shuffle(a: Register, b: Register, mask: Mask): Register {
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
      this.interleave(a, b, mask) ??
      this.interleave(b, a, exchange(mask));
    if (simple !== undefined) return simple;
    if (count === 2) {
      const [low, high] = mask[0] < 2 ? [a, b] : [b, a];
      return this.code.sse("shufpd", low, high, undefined, (mask[0] & 1) | ((mask[1] & 1) << 1));
    }
    if (count === 4) return this.combineDoublewords(a, b, mask);
    return (
      this.rotate(a, b, mask) ?? this.rotate(b, a, exchange(mask)) ?? this.pack(a, b, mask) ?? this.merge(a, b, mask)
    );
  }

  /** Shuffles one vector. */
  private permute(a: Register, mask: Mask): Register {
    const { code } = this;
    const count = mask.length;
    if (count <= 4) return code.sseUnary("pshufd", a, undefined, pick(...(count === 2 ? narrow(mask) : mask)));
    const shifted = this.withZeros(a, mask);
    if (shifted !== undefined) return shifted;
    for (const half of [0, count / 2]) {
      if (matches(mask, (i) => half + (i >> 1))) return code.sse(unpack(half > 0, 128 / count), a, a);
    }
    return count === 8 ? this.permuteWords(a, mask) : this.permuteBytes(a, mask);
  }

  /** A shift or a mask, where the lanes of the second vector are zeros. */
  private withZeros(a: Register, mask: Mask): Register | undefined {
    const { code } = this;
    const count = mask.length;
    const bits = 128 / count;
    const lanes = mask.map((lane) => Math.min(lane, count));
    const position = lanes.findIndex((lane) => lane >= 0 && lane < count);
    const distance = lanes[position] - position;
    if (distance === 0 && matches(lanes, (i) => (lanes[i] === count ? count : i))) {
      return code.sse(
        "pand",
        a,
        pooledLanes(
          code,
          lanes.map((lane) => (lane === count ? 0 : -1)),
        ),
      );
    }
    for (let group = 2; group <= count; group *= 2) {
      const staysInGroup = (i: number): boolean => (i % group) + distance >= 0 && (i % group) + distance < group;
      if (!matches(lanes, (i) => (staysInGroup(i) ? i + distance : count))) continue;
      const stem = (distance > 0 ? "psrl" : "psll") + { 16: "w", 32: "d", 64: "q", 128: "dq" }[group * bits];
      return code.sseShift(stem, a, (Math.abs(distance) * bits) / (group === count ? 8 : 1));
    }
    return undefined;
  }

  private interleave(a: Register, b: Register, mask: Mask): Register | undefined {
    const { code } = this;
    const count = mask.length;
    for (const half of [0, count / 2]) {
      if (!matches(mask, (i) => half + (i >> 1) + (i & 1) * count)) continue;
      const onFloats = (half > 0 ? "unpckh" : "unpckl") + (count === 2 ? "pd" : "ps");
      return code.sse(this.isFloat && count <= 4 ? onFloats : unpack(half > 0, 128 / count), a, b);
    }
    const replacesFirst = count <= 4 && matches(mask, (i) => (i === 0 ? count : i));
    return replacesFirst ? code.sse(count === 2 ? "movsd" : "movss", a, b) : undefined;
  }

  /** `shufps` takes its low half from one vector and its high half from another. */
  private combineDoublewords(a: Register, b: Register, mask: Mask): Register {
    const { code } = this;
    const [fromA, fromB] = [lanesRead(mask).filter((lane) => lane < 4), lanesRead(mask).filter((lane) => lane >= 4)];
    const halves = [mask.slice(0, 2), mask.slice(2)];
    const isMixed = (half: Mask): boolean => Math.min(...half) >= 0 && half[0] >> 2 !== half[1] >> 2;
    if (halves.every(isMixed)) {
      const gathered = [fromA[0], fromA.at(-1)!, fromB[0], fromB.at(-1)!];
      const together = code.sse("shufps", a, b, undefined, pick(...gathered));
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
        source: code.sse("shufps", first, second, undefined, pick(half[0], half[0], half[1], half[1])),
        lanes: [0, 2],
      };
    });
    return code.sse("shufps", low.source, high.source, undefined, pick(...low.lanes, ...high.lanes));
  }

  /** The end of `a` followed by the start of `b`. */
  private rotate(a: Register, b: Register, mask: Mask): Register | undefined {
    const { code } = this;
    const position = mask.findIndex((lane) => lane >= 0);
    const distance = mask[position] - position;
    if (distance <= 0 || distance >= mask.length || !matches(mask, (i) => i + distance)) return undefined;
    const bytes = (distance * 16) / mask.length;
    return code.sse("por", code.sseShift("psrldq", a, bytes), code.sseShift("pslldq", b, 16 - bytes));
  }

  /** Every other lane of both vectors. */
  private pack(a: Register, b: Register, mask: Mask): Register | undefined {
    const { code } = this;
    const isOdd = matches(mask, (i) => 2 * i + 1);
    if (!isOdd && !matches(mask, (i) => 2 * i)) return undefined;
    const isBytes = mask.length === 16;
    const [low, high = low] = [...new Set([a, b])].map((value) => {
      if (isBytes)
        return isOdd ? code.sseShift("psrlw", value, 8) : code.sse("pand", value, pooledSplat(code, 16, 0xff));
      return code.sseShift("psrad", isOdd ? value : code.sseShift("pslld", value, 16), 16);
    });
    return code.sse(isBytes ? "packuswb" : "packssdw", low, high);
  }

  /** Shuffles each vector alone, and then interleaves or blends the two. */
  private merge(a: Register, b: Register, mask: Mask): Register {
    const { code } = this;
    const count = mask.length;
    const own = (lanes: Mask, which: number): Mask =>
      lanes.map((lane) => (lane >= 0 && (lane < count ? 0 : 1) === which ? lane % count : -1));
    const shuffled = (which: number, lanes: Mask): Register =>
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
    const masked = (which: number): Register =>
      code.sse(
        "pand",
        shuffled(which, mask),
        pooledLanes(
          code,
          own(mask, which).map((lane) => (lane < 0 ? 0 : -1)),
        ),
      );
    return b === this.zero ? masked(0) : code.sse("por", masked(0), masked(1));
  }

  private shuffleHalves(a: Register, mask: Mask): Register {
    const { code } = this;
    const [low, high] = [mask.slice(0, 4), mask.slice(4)];
    const partly = matches(low, (i) => i) ? a : code.sseUnary("pshuflw", a, undefined, pick(...low));
    return matches(high, (i) => i + 4) ? partly : code.sseUnary("pshufhw", partly, undefined, pick(...high));
  }

  /** Words, if each half of the result draws on at most two doublewords. */
  private gatherWords(a: Register, mask: Mask): Register | undefined {
    if (mask.every((lane, i) => lane < 0 || lane >> 2 === i >> 2)) return this.shuffleHalves(a, mask);
    const sources = [mask.slice(0, 4), mask.slice(4)].map((half) => lanesRead(half.map((lane) => lane >> 1)));
    if (sources.some(({ length }) => length > 2)) return undefined;
    const doublewords = sources.flatMap(([first = -1, second = -1]) => [first, second]);
    const gathered = this.code.sseUnary("pshufd", a, undefined, pick(...doublewords));
    return this.shuffleHalves(
      gathered,
      mask.map((lane, i) => (lane < 0 ? lane : 2 * doublewords.indexOf(lane >> 1, (i >> 2) * 2) + (lane & 1))),
    );
  }

  private permuteWords(a: Register, mask: Mask): Register {
    const { code } = this;
    const [only, other] = lanesRead(mask);
    if (other === undefined && mask.slice(4).some((lane) => lane >= 0) && mask.slice(0, 4).some((lane) => lane >= 0)) {
      const spread = code.sseUnary(only < 4 ? "pshuflw" : "pshufhw", a, undefined, pick(only, only, only, only));
      return code.sseUnary("pshufd", spread, undefined, only < 4 ? pick(0, 0, 0, 0) : pick(2, 2, 2, 2));
    }
    const direct = this.gatherWords(a, mask) ?? this.pack(a, a, mask);
    if (direct !== undefined) return direct;
    // The words that come from one half lie in two doublewords.
    const [low, high] = [0, 1].map((half) => {
      const part = mask.map((lane) => (lane >> 2 === half ? lane : -1));
      return code.sse(
        "pand",
        this.gatherWords(a, part)!,
        pooledLanes(
          code,
          part.map((lane) => (lane < 0 ? 0 : -1)),
        ),
      );
    });
    return code.sse("por", low, high);
  }

  private permuteBytes(a: Register, mask: Mask): Register {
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
        const swapped = code.sse("por", code.sseShift("psllw", a, 8), code.sseShift("psrlw", a, 8));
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

/** Selects `shufflevector`. */
export function selectShuffle(code: Code, node: DagNode): void {
  const [first, second] = node.operands;
  const a = vectorOf(code, first);
  const b = second.kind === "undef" ? a : vectorOf(code, second);
  const zero = node.operands.findIndex(isZeroVector);
  const shuffler = new Shuffler(code, node.type.scalar.kind === "float", [a, b][zero] ?? -1);
  const mask = a === b ? node.mask.map((lane) => lane % node.mask.length) : node.mask;
  code.copy(shuffler.shuffle(a, b, mask), code.define(node));
}
