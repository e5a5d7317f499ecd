// The quick test must pass over no node that a rule or a combine would change.
import { DagFacts, DagRewriter, dagMemory, types } from "@ordo/core";
import { expect, test } from "vitest";
import { isCandidate } from "../src/candidates.ts";
import { rewritesFor } from "../src/rewrites.ts";
import { emptyBlock, finish } from "./machine.ts";

const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const NUMBERS = [0, 1, -1, 2, 7, 8, 31, 63, 255, -128, 2 ** 31];

const loaded = (dag, type, stored) =>
  dag.load(dag.entry, dag.numbered("slot", dag.pointerType, 0), dagMemory(stored, { extension: "zext" }), type);
const OPERANDS = [
  (dag, type) => dag.numbered("register", type, 0),
  (dag, type) => dag.numbered("register", type, 1),
  (dag, type) => loaded(dag, type, type),
  (dag, type) => loaded(dag, type, type.bits > 8 ? types.i8 : type),
  (dag, type) => dag.binary("shl", dag.numbered("register", type, 2), type.bits > 8 ? 8 : 0),
  ...NUMBERS.map((number) => (dag, type) => dag.int(type, number)),
];
const ROOTS = [
  ...["add", "and", "shl", "lshr"].map((kind) => (dag, a, b) => dag.node(kind, a.type, a, b)),
  ...PREDICATES.map((predicate) => (dag, a, b) => dag.node("icmp", types.i1, a, b, null, 0, predicate)),
  ...["zext", "sext"].map((kind) => (dag, a) => dag.node(kind, types.i128, a)),
  (dag, a) => dag.resize(a, types.i1, "zext"),
];

test.each([1, 8, 32, 64])("no rewrite applies to an i%i node that is passed over", (bits) => {
  const type = types.int(bits);
  const statistics = { count() {}, recordMaximum() {} };
  const rewriter = new DagRewriter({ ...rewritesFor(new DagFacts(), statistics), mayRewrite: undefined });
  const dag = emptyBlock();
  let passedOver = 0;
  for (const root of ROOTS) {
    for (const left of OPERANDS) {
      for (const right of OPERANDS) {
        dag.reset(dag.block);
        const nodes = finish(dag, [root(dag, left(dag, type), right(dag, type))]).sort();
        if (nodes.some((node) => node.operandCount > 0 && isCandidate(node))) continue;
        const text = `${dag}`;
        expect(rewriter.run(dag).rewrites, text).toBe(0);
        passedOver++;
      }
    }
  }
  expect(passedOver).toBeGreaterThan(50);
});
