// The quick test must pass over no node that a rule or a combine would change.
import { DagFacts, DagRewriter, dagMemory, types } from "@ordo/core";
import { expect, test } from "vitest";
import { isCandidate } from "../src/candidates.ts";
import { rewritesFor } from "../src/rewrites.ts";
import { emptyBlock, finish, randomness } from "./machine.ts";

const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const NUMBERS = [0, 1, -1, 2, 7, 8, 31, 63, 255, -128, 2 ** 31];
const BINARY = ["add", "sub", "mul", "and", "xor", "shl", "lshr"];

const loaded = (dag, type, stored) =>
  dag.load(dag.entry, dag.numbered("slot", dag.pointerType, 0), dagMemory(stored, { extension: "zext" }), type);
const LEAVES = [
  (dag, type) => dag.numbered("register", type, 0),
  (dag, type) => dag.numbered("register", type, 1),
  (dag, type) => loaded(dag, type, type),
  (dag, type) => loaded(dag, type, type.bits > 8 ? types.i8 : type),
];

function randomValue(dag, type, depth, random) {
  const { below, pick } = random;
  if (depth === 0 || below(4) === 0) return below(3) === 0 ? dag.int(type, pick(NUMBERS)) : pick(LEAVES)(dag, type);
  const other = types.int(pick([1, 8, 32, 64]));
  if (below(4) === 0) return dag.resize(randomValue(dag, other, depth - 1, random), type, pick(["zext", "sext"]));
  const operandType = type === types.i1 ? other : type;
  const left = randomValue(dag, operandType, depth - 1, random);
  const right = below(2) ? dag.int(operandType, pick(NUMBERS)) : randomValue(dag, operandType, depth - 1, random);
  if (type === types.i1 && (other !== type || below(2))) return dag.icmp(pick(PREDICATES), left, right);
  return dag.binary(pick(BINARY), left, right);
}

test("no rule or combine applies to a node that is passed over", () => {
  const random = randomness(1);
  const rewrites = rewritesFor(new DagFacts(), { count() {}, recordMaximum() {} });
  const filtered = new DagRewriter(rewrites);
  let passedOver = 0;
  const isPassedOver = (node) => !isCandidate(node) && ++passedOver > 0;
  const complementary = new DagRewriter({ ...rewrites, mayRewrite: isPassedOver });
  const dag = emptyBlock();
  for (let round = 0; round < 30_000; round++) {
    dag.reset(dag.block);
    const root = randomValue(dag, types.int(random.pick([1, 1, 8, 32, 64])), 1 + random.below(3), random);
    const isShared = root.operandCount > 0 && !root.isChained && random.below(4) === 0;
    filtered.run(finish(dag, isShared ? [root, root.operand0] : [root]));
    const text = `${dag}`;
    if (complementary.run(dag).rewrites > 0) expect.fail(`a node is wrongly passed over in\n${text}`);
  }
  expect(passedOver).toBeGreaterThan(30_000);
});
