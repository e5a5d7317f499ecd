// A block under test: loads and stores through four pointers, chained as the DAG builder chains them, and a machine
// that runs a DAG in any order that its edges allow.
import { Dag, dagMemory, evaluateInteger, evaluateIntegerIntrinsic, types } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { tokenfactor } from "@ordo/tokenfactor";

/** A seeded source of numbers below a limit. */
export function randomness(seed) {
  let state = seed;
  return (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) % limit;
  };
}

/** Pointers 0 and 1 are `noalias`. All the others may overlap, and do. */
export const POINTERS = 24;
const ADDRESSES = Array.from({ length: POINTERS }, (_, i) => (i < 2 ? 1_000_000 * (i + 1) : 3 * (i % 5)));
const parameters = ADDRESSES.map((_, i) => (i < 2 ? "ptr noalias" : "ptr"));
const fn = parseModule(`define void @f(${parameters}) {\n  ret void\n}`).getFunction("f");

export class Block {
  dag = new Dag(fn, { isLegalType: (type) => type.kind === "int", isLegal: () => true });
  loads = [];

  constructor() {
    this.dag.reset(fn.entry);
    this.last = this.dag.entry;
  }

  access(pointer, offset, type, isVolatile) {
    const { dag } = this;
    const address = dag.offset(dag.numbered("register", dag.pointerType, pointer), offset);
    return [address, dagMemory(type, { pointer: fn.arguments[pointer], offset, isVolatile })];
  }

  flush() {
    return this.loads.length > 0 ? this.dag.tokenFactor(this.loads.splice(0)) : this.last;
  }

  load(pointer, offset, type = types.i32) {
    this.loads.push(this.dag.load(this.last, ...this.access(pointer, offset, type, false)));
    return this.loads.at(-1);
  }

  store(pointer, offset, value, isVolatile = false) {
    const [address, memory] = this.access(pointer, offset, value.type, isVolatile);
    this.last = this.dag.store(this.flush(), address, value, memory);
    return this.last;
  }

  finish(results = []) {
    this.dag.nodeOf("ret", types.void, [this.flush(), ...results]);
    return this;
  }

  relax(options = {}) {
    tokenfactor.run(this.dag, {
      options: { "max-operands": 64, shape: "tree", ...options },
      count() {},
      recordMaximum() {},
    });
    return this;
  }

  nodes(kind) {
    return this.dag.sort().filter((node) => node.kind === kind);
  }

  /** The results, the memory that each volatile store saw, and the memory at the end. */
  run(below) {
    const bytes = new Map();
    const values = new Map();
    const snapshots = [];
    const snapshot = () => snapshots.push([...bytes].sort(([a], [b]) => a - b).join(" "));
    const byteAt = (address) => bytes.get(address) ?? BigInt((address * 37) & 255);
    const compute = (node, [a, b, c]) => {
      if (node.kind === "int") return node.value;
      if (node.kind === "register") return BigInt(ADDRESSES[node.immediate]);
      if (node.kind === "trunc" || node.kind === "zext") return a;
      if (node.kind === "bswap") return evaluateIntegerIntrinsic("bswap", node.type.bits, a);
      if (node.kind !== "load" && node.kind !== "store")
        return node.type.bits ? evaluateInteger(node.kind, node.type.bits, a, b) : 0n;
      const addresses = Array.from({ length: node.memory.size }, (_, i) => Number(b) + i);
      if (node.kind === "load") return addresses.reduceRight((high, address) => (high << 8n) | byteAt(address), 0n);
      if (node.memory.isVolatile) snapshot();
      for (const [i, address] of addresses.entries()) bytes.set(address, BigInt.asUintN(8, c >> BigInt(8 * i)));
      return 0n;
    };
    for (const waiting = [...this.dag.sort()]; waiting.length > 0; ) {
      const ready = waiting.filter((node) => node.operands.every((operand) => values.has(operand)));
      const [node] = waiting.splice(waiting.indexOf(ready[below(2) ? below(ready.length) : ready.length - 1]), 1);
      values.set(
        node,
        BigInt.asUintN(
          node.type.bits,
          compute(
            node,
            node.operands.map((operand) => values.get(operand)),
          ),
        ),
      );
    }
    snapshot();
    return { results: this.dag.root.operands.map((operand, i) => (i > 0 ? values.get(operand) : 0n)), snapshots };
  }
}

/** Whether the chains force `node` to come after `earlier`. */
export function follows(node, earlier) {
  const chains = node.kind === "tokenfactor" ? node.operands : node.isChained ? [node.operand(0)] : [];
  return chains.some((chain) => chain === earlier || follows(chain, earlier));
}
