// A `cmpxchg` of two words, for the machines that have one.
import { type Dag, type DagNode, types, unsupported } from "@ordo/core";
import type { Lowered } from "../description/legality.ts";

/** A `targeteffect`: `chain, address, expected low and high, new low and high` -> old low and high, success. */
export const PAIR_COMPARE_EXCHANGE = "exchange-pair";

/** From here up, an address space says how to reach memory, which the node that is made would forget. */
const FIRST_SPECIAL_SPACE = 256;

/** The `lower` of such a row. The node that it makes must be selected as sequentially consistent. */
export function lowerPairExchange(node: DagNode, dag: Dag): Lowered {
  const [chain, address, ...values] = node.operands;
  const { addressSpace } = node.memory;
  if (addressSpace >= FIRST_SPECIAL_SPACE)
    throw unsupported(`a cmpxchg of two words in address space ${addressSpace}`, dag.function);
  const halves = values.flatMap((value) => value.operands);
  const { type } = halves[0];
  const exchange = dag.nodeOf("targeteffect", type, [chain, address, ...halves], 0, PAIR_COMPARE_EXCHANGE);
  const old = dag.nodeOf("parts", node.type, [exchange, dag.result(exchange, 1, type)]);
  return { results: [old, dag.result(exchange, 2, types.i1)], chain: exchange };
}
