// A memory location: where an access begins, how long it is, and the instruction whose metadata describes it.
import { type Call, type Instruction, type MemoryAccess, MemoryEffect, type Value } from "@ordo/core";
import type { LinearAddress } from "./linear-address.ts";

/** A range of bytes. */
export interface MemoryLocation {
  readonly pointer: Value;
  /** In bytes. `Infinity` stands for any part of the pointer's object, before the pointer or after it. */
  readonly size: number;
  /** The access whose `tbaa` and scope metadata apply, if any do. */
  readonly access: Instruction | undefined;
  /** Where it begins, if no value holds that address. `pointer` is then its base. */
  readonly address?: LinearAddress;
}

/** What a load, store or atomic operation touches. */
export function locationOf(access: MemoryAccess & Instruction): MemoryLocation {
  const size = access.function.module.dataLayout.storeSizeOf(access.accessType);
  return { pointer: access.pointer, size, access };
}

/** Anything that can be reached through `pointer`. */
export function locationAround(pointer: Value): MemoryLocation {
  return { pointer, size: Number.POSITIVE_INFINITY, access: undefined };
}

/** For `memcpy`, `memmove` and `memset` in all their forms, whether the call copies or fills. */
export function blockOperationOf(instruction: Instruction): "copy" | "fill" | undefined {
  if (instruction.kind !== "call") return undefined;
  switch (instruction.intrinsic) {
    case "memcpy":
    case "memmove":
    case "memcpy.inline":
      return "copy";
    case "memset":
    case "memset.inline":
      return "fill";
    default:
      return undefined;
  }
}

/** Whether the only memory that a call writes, of what the module can name and does not hand it, is `errno`. */
export function writesOnlyErrno(call: Call): boolean {
  const text = call.attributes.function.get("memory") ?? call.calledFunction?.attributes.function.get("memory");
  return typeof text === "string" && text.includes("errnomem") && !/(^|,)\s*(read)?write\s*(,|$)/.test(text);
}

/** Whether a call may write any memory that has escaped, so that asking about one such location after another is futile. */
export function isOpaqueCall(call: Call): boolean {
  const writesAnywhere = call.intrinsic === "" && (call.memoryEffects & MemoryEffect.WriteOther) !== 0;
  return writesAnywhere && call.getMetadata("noalias") === undefined && !writesOnlyErrno(call);
}

/** What a call may touch through one of its pointer arguments. The size is known for a block operation's. */
export function argumentLocation(call: Call, index: number): MemoryLocation {
  const length = blockOperationOf(call) === undefined ? undefined : call.operand(2);
  const size = length?.kind === "int" && length.small >= 0 ? length.small : Number.POSITIVE_INFINITY;
  return { pointer: call.operand(index), size, access: call };
}
