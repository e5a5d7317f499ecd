// Recognizing a byte swap that is spelled with shifts, masks and ors, by tracing where each byte of the result is from.
import type { BinaryInstruction, Value } from "@ordo/core";
import type { Combiner } from "./combiner.ts";

const MAX_DEPTH = 12;
const ZERO = -1;

/** For each byte of a value, lowest first, the byte of `source` that it is, or {@link ZERO}. */
interface Origin {
  readonly source: Value;
  readonly bytes: readonly number[];
}

function merge(a: Origin, b: Origin): Origin | undefined {
  if (a.source !== b.source || a.bytes.some((byte, i) => byte !== ZERO && b.bytes[i] !== ZERO)) return undefined;
  return { source: a.source, bytes: a.bytes.map((byte, i) => Math.max(byte, b.bytes[i])) };
}

function traceOperation(value: BinaryInstruction, depth: number): Origin | undefined {
  const { kind, lhs, rhs } = value;
  if (kind === "or" && lhs.hasOneUse && rhs.hasOneUse) return merge(trace(lhs, depth), trace(rhs, depth));
  if (rhs.kind !== "int") return undefined;
  if ((kind === "shl" || kind === "lshr") && rhs.small % 8 === 0) {
    const { source, bytes } = trace(lhs, depth);
    return { source, bytes: bytes.map((_, i) => bytes[i + (kind === "shl" ? -rhs.small : rhs.small) / 8] ?? ZERO) };
  }
  if (kind !== "and") return undefined;
  const { source, bytes } = trace(lhs, depth);
  const masks = bytes.map((_, i) => Number((rhs.value >> BigInt(8 * i)) & 0xffn));
  if (masks.some((mask) => mask !== 0 && mask !== 0xff)) return undefined;
  return { source, bytes: bytes.map((byte, i) => (masks[i] === 0 ? ZERO : byte)) };
}

function trace(value: Value, depth: number): Origin {
  const traced = value.isBinary() && depth < MAX_DEPTH ? traceOperation(value, depth + 1) : undefined;
  return traced ?? { source: value, bytes: Array.from({ length: value.type.bits / 8 }, (_, i) => i) };
}

/** Replaces an `or` that completes a byte swap by `llvm.bswap`. */
export function recognizeByteSwap(root: BinaryInstruction, { builder }: Combiner): Value | undefined {
  const { bits } = root.type;
  const isRoot = !root.hasOneUse || root.firstUse!.user.kind !== "or";
  if ((bits !== 32 && bits !== 64) || (root.lhs.kind !== "or" && root.rhs.kind !== "or") || !isRoot) return undefined;
  const { source, bytes } = trace(root, 0);
  return bytes.every((byte, i) => byte === bytes.length - 1 - i) ? builder.intrinsic("bswap", [source]) : undefined;
}
