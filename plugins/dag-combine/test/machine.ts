// A block under test: a DAG for a machine that has everything, and an evaluator that says what it computes.
import {
  compareIntegers,
  Dag,
  evaluateInteger,
  evaluateIntegerIntrinsic,
  isIntegerIntrinsic,
  Module,
  types,
} from "@ordo/core";
import { dagCombine } from "@ordo/dag-combine";

/** A seeded source of choices. */
export function randomness(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) % limit;
  };
  const pick = (items) => items[below(items.length)];
  const word = (bits) => {
    const uniform = Array.from({ length: 8 }).reduce((value) => (value << 16n) | BigInt(below(65536)), 0n);
    const landmark = pick([0n, 0n, 1n << BigInt(bits - 1), 1n << BigInt(below(bits))]);
    return BigInt.asUintN(bits, below(3) === 0 ? uniform : landmark + BigInt(below(5) - 2));
  };
  return { below, pick, word };
}

export function emptyBlock(widestRegister = 64) {
  const fn = new Module().addFunction("f", types.function(types.void, []));
  const dag = new Dag(fn, { isLegalType: (type) => type.bits <= widestRegister, isLegal: () => true });
  dag.reset(fn.addBlock());
  return dag;
}

/** Makes `values` the results of the block. */
export function finish(dag, values, chain = dag.entry) {
  dag.nodeOf("ret", types.void, [chain, ...values]);
  return dag;
}

export function combine(dag) {
  const counters = {};
  const count = (name, amount = 1) => {
    counters[name] = (counters[name] ?? 0) + amount;
  };
  dagCombine.run(dag, { count, wantsStatistics: true });
  return counters;
}

function exactLink(node, [a, b, c]) {
  return node.kind === "addcarry" ? a + b + c : a - b - c;
}

function compute(node, operands, inputs, operandsOf) {
  const [a, b, c] = operands;
  const { kind } = node;
  const width = node.operandCount > 0 ? node.operand(0).type.bits : 0;
  switch (kind) {
    case "int":
      return node.value;
    case "register":
      return inputs[node.immediate];
    case "entry":
    case "tokenfactor":
    case "ret":
      return 0n;
    case "load": {
      const bytes = Array.from({ length: node.memory.size }, (_, i) => BigInt.asUintN(8, (b + BigInt(i)) * 157n + 90n));
      const loaded = bytes.reduceRight((high, byte) => (high << 8n) | byte);
      const { extension, type } = node.memory;
      return extension === "zext"
        ? loaded
        : extension === "sext"
          ? BigInt.asIntN(type.bits, loaded)
          : loaded | (0x5an << BigInt(type.bits));
    }
    case "trunc":
    case "zext":
      return a;
    case "sext":
      return BigInt.asIntN(width, a);
    case "anyext":
      return a | (0xa5a5a5a5n << BigInt(width));
    case "icmp":
      return BigInt(compareIntegers(node.predicate, width, a, b));
    case "select":
      return a === 1n ? b : c;
    case "addcarry":
    case "subborrow":
      return exactLink(node, operands);
    case "sborrow":
      return BigInt(BigInt.asIntN(width, a) - BigInt.asIntN(width, b) - c < 0n);
    case "result":
      return exactLink(node.operand(0), operandsOf(node.operand(0))) >> BigInt(width);
    default:
      return isIntegerIntrinsic(kind)
        ? evaluateIntegerIntrinsic(kind, width, a, b, c)
        : evaluateInteger(kind, width, a, b);
  }
}

/** The results of the block, for these values of its registers. Memory holds a fixed pattern. */
export function evaluate(dag, inputs) {
  const values = new Map();
  const operandsOf = (node) => node.operands.map((operand) => values.get(operand));
  for (const node of dag.sort())
    values.set(node, BigInt.asUintN(node.type.bits, compute(node, operandsOf(node), inputs, operandsOf)));
  return operandsOf(dag.root).slice(1);
}

/** The kinds of the nodes that do arithmetic. */
export function arithmeticOf(dag) {
  const free = /^(int|register|entry|ret|result|zext|trunc)$/;
  return dag
    .sort()
    .map(({ kind }) => kind)
    .filter((kind) => !free.test(kind));
}
