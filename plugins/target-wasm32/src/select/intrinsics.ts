// The intrinsics that only the target knows: traps, the size of memory, and those of `<wasm_simd128.h>`.
import type { Lowered } from "@ordo/codegen";
import { type Dag, type DagNode, type Type, types } from "@ordo/core";
import { OPCODES, prefixOf } from "../instructions.ts";

/** The instruction of each `llvm.wasm.` intrinsic on vectors. `%` is the shape of its result, and `@` of its operand. */
// biome-ignore format: one family a line
const ON_VECTORS: ReadonlyMap<string, string> = new Map(Object.entries({
  anytrue: "v128.any_true", alltrue: "@.all_true", bitmask: "@.bitmask", bitselect: "v128.bitselect", swizzle: "i8x16.swizzle",
  "avgr.unsigned": "%.avgr_u", "q15mulr.sat.signed": "%.q15mulr_sat_s", dot: "%.dot_@_s", pmin: "%.pmin", pmax: "%.pmax",
  "narrow.signed": "%.narrow_@_s", "narrow.unsigned": "%.narrow_@_u",
  "extadd.pairwise.signed": "%.extadd_pairwise_@_s", "extadd.pairwise.unsigned": "%.extadd_pairwise_@_u",
}));

export function buildIntrinsic(
  name: string,
  type: Type,
  args: readonly DagNode[],
  chain: DagNode,
  dag: Dag,
  hasVectors: boolean,
): Lowered {
  const effect = (instruction: string, ...operands: DagNode[]): DagNode =>
    dag.nodeOf("targeteffect", type, [chain, ...operands], 0, instruction);
  if (name === "frameaddress" && args[0].small === 0) return dag.nodeOf("stacksave", type, [chain]);
  // Nothing can read the stack of calls.
  if (name === "returnaddress" || name === "frameaddress") return { results: [dag.int(type, 0)] };
  if (name === "trap" || name === "debugtrap" || name === "ubsantrap") return effect("unreachable");
  if (/^wasm\.memory\.(?:size|grow)/.test(name) && args[0].small === 0)
    return effect(name.slice(5, 16), ...args.slice(1));
  if (!hasVectors || !name.startsWith("wasm.") || args[0]?.type.kind !== "vector") return undefined;
  const stem = name.slice("wasm.".length).replace(/(?:\.v\d+[if]\d+)+$/, "");
  if (stem === "shuffle")
    return dag.shuffle(
      args[0],
      args[1],
      args.slice(2).map(({ small }) => (small >= 0 && small < 32 ? small : -1)),
    );
  const instruction = ON_VECTORS.get(stem)?.replace("%", prefixOf(type)).replace("@", prefixOf(args[0].type)) ?? "";
  return OPCODES.has(instruction) && (type === types.i32 || type.kind === "vector")
    ? dag.target(instruction, type, args)
    : undefined;
}
