// What is done through a pointer and those computed from it.
import { type Call, type Instruction, isZero, MemoryEffect, type Use, type Value } from "@ordo/core";

/** The bits of a summary of uses. */
export const Usage = {
  Read: 1,
  Written: 2,
  /** The address is compared, which reveals it but grants no access. */
  Compared: 4,
  Returned: 8,
  /** Anything may be done with it. */
  Escaped: 16,
} as const;

function usageByCall(call: Call, index: number): number {
  if (index >= call.argumentCount) return call.intrinsic === "assume" ? 0 : Usage.Escaped;
  const attributes = call.argumentAttributes(index);
  if (attributes.has("byval")) return Usage.Read;
  const isCompared = attributes.get("captures") === "address";
  const isVolatile = call.intrinsic.startsWith("mem") && !isZero(call.operand(3));
  if (isVolatile || (!attributes.isNotCaptured && !isCompared)) return Usage.Escaped;
  const effects = attributes.has("readnone") ? 0 : call.memoryEffects;
  const reads = (effects & MemoryEffect.ReadArguments) !== 0 && !attributes.has("writeonly");
  const writes = (effects & MemoryEffect.WriteArguments) !== 0 && !attributes.has("readonly");
  return (reads ? Usage.Read : 0) | (writes ? Usage.Written : 0) | (isCompared ? Usage.Compared : 0);
}

/** Whether an instruction's result is its pointer operand, moved or chosen. */
function passesPointerOn({ kind }: Instruction): boolean {
  return kind === "getelementptr" || kind === "phi" || kind === "select";
}

function usageOf({ user, index }: Use): number {
  if (user.isCall()) return usageByCall(user, index);
  if (user.kind === "load" && user.isSimple) return Usage.Read;
  if (user.kind === "store" && user.isSimple && index === 1) return Usage.Written;
  return user.kind === "icmp" ? Usage.Compared : user.kind === "ret" ? Usage.Returned : Usage.Escaped;
}

/** The {@link Usage} bits of some uses of a pointer. `visit` sees each final use, and may answer for it. */
export function summarizeUses(uses: readonly Use[], visit?: (use: Use) => number | undefined): number {
  const pending = uses.slice();
  const derived = new Set<Value>();
  let usage = 0;
  for (let use = pending.pop(); use !== undefined && usage < Usage.Escaped; use = pending.pop()) {
    const { user } = use;
    if (!passesPointerOn(user)) usage |= visit?.(use) ?? usageOf(use);
    else if (!derived.has(user)) {
      derived.add(user);
      for (let next = user.firstUse; next !== null; next = next.next) pending.push(next);
    }
  }
  return usage;
}
