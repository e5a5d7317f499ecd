// What the table's inlining rules make of the attributes of a caller and its callee.
import type { AttributeSet, AttributeValue } from "../ir/attributes.ts";
import type { InliningRule } from "./request.ts";
import { findRequest, isActive } from "./table.ts";

/** The stack protector's levels, weakest first. */
const PROTECTORS = ["ssp", "sspstrong", "sspreq"];

type Ruled = ReadonlyMap<string, { readonly rule: InliningRule; readonly value: AttributeValue }>;

const ruledBySet = new WeakMap<AttributeSet, Ruled>();

/** The attributes of a set that have a rule and ask for something. */
function ruledIn(set: AttributeSet): Ruled {
  let ruled = ruledBySet.get(set);
  if (ruled === undefined) {
    ruled = new Map(
      [...set].flatMap(([name, value]) => {
        const request = findRequest(name);
        return request?.inlining && isActive(request, value)
          ? [[name, { rule: request.inlining, value }] as const]
          : [];
      }),
    );
    ruledBySet.set(set, ruled);
  }
  return ruled;
}

const protectorLevel = (set: AttributeSet): number => PROTECTORS.findLastIndex((name) => set.has(name));

/**
 * Why the function attributes of a callee forbid inlining it into a caller, said of the callee; `undefined` if they do
 * not. `isForced` says that `alwaysinline` demands it.
 */
export function inliningConflict(caller: AttributeSet, callee: AttributeSet, isForced: boolean): string | undefined {
  const [ours, theirs] = [ruledIn(caller), ruledIn(callee)];
  for (const side of [theirs, ours]) {
    for (const [name, { rule }] of side) {
      if (rule === "blocks" && side === theirs) return `it is ${name}`;
      const mustMatch = rule === "must match" || (rule === "should match" && !isForced);
      if (mustMatch && ours.get(name)?.value !== theirs.get(name)?.value)
        return `it differs from its caller in ${name}`;
    }
  }
  const losesProtector = !isForced && protectorLevel(caller) < 0 && protectorLevel(callee) >= 0;
  return losesProtector ? "it has a stack protector, and its caller has none" : undefined;
}

/** The function attributes of a caller once a callee is inlined into it. */
export function attributesAfterInlining(caller: AttributeSet, callee: AttributeSet): AttributeSet {
  if (caller === callee) return caller;
  const [ours, theirs] = [ruledIn(caller), ruledIn(callee)];
  let merged = caller;
  for (const [name, { rule, value }] of theirs) {
    const own = ours.get(name)?.value;
    if (own === value) continue;
    const isTaken =
      rule === "stronger wins"
        ? own === undefined || Number(value) < Number(own)
        : rule === "weaker wins" && Number(value) > Number(own);
    if (isTaken) merged = merged.with(name, value);
  }
  for (const [name, { rule }] of ours) {
    // A function that is sure to return makes progress.
    const isImplied = name === "mustprogress" && callee.willReturn;
    if (rule === "weaker wins" && !theirs.has(name) && !isImplied) merged = merged.without(name);
  }
  const [level, wanted] = [protectorLevel(caller), protectorLevel(callee)];
  return level >= 0 && wanted > level ? merged.without(...PROTECTORS).with(PROTECTORS[wanted]) : merged;
}
