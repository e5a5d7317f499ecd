import { expect, test } from "vitest";
import { allocate, checkAllocation, OperandFlag } from "../src/index.ts";
import { branch, call, compute, consume, GENERAL, newProblem, parameter, temporary } from "./machines.ts";

const SLOT = 32;
const edit = (kind, from, to, at, size = 4) => ({ kind, registerClass: GENERAL, size, from, to, at, value: 0 });

function checking(problem, locations: number[], changes = {}) {
  const blank = {
    edits: [],
    edgeEdits: [],
    slotSizes: [4, 4],
    homeCount: 0,
    usedRegisters: [-1, -1, 0],
    statistics: {},
  };
  return () => checkAllocation(problem, { ...blank, locations: Int32Array.from(locations), ...changes });
}

/** One block: two definitions, then one instruction that `addOperands` fills. */
function afterTwoValues(addOperands) {
  const problem = newProblem();
  problem.addBlock(1);
  const [a, b] = [compute(problem), compute(problem)];
  problem.addInstruction();
  addOperands(problem, a, b, problem.addValue(GENERAL, 4));
  return problem;
}

const { Early, Late, OrStack } = OperandFlag;
test.each([
  ["an overwritten value", (p, a) => p.use(a), [0, 1, 0], [0, 0, 0], "is not in register 0"],
  ["a reserved register", (p, a) => p.use(a), [0, 1, 0], [4, 1, 4], "not allocatable"],
  ["a broken mask", (p, a) => p.use(a, 0b1111), [3, 1, 3], [6, 1, 6], "may not be in"],
  ["a broken tie", (p, a, _, c) => p.defineTied(c, p.use(a)), [0, 1, 0, 0], [0, 1, 0, 2], "tied operands differ"],
  ["an early def on a use", (p, a, _, c) => [p.use(a), p.define(c, -1, Early)], [0, 1, 0, 1], [0, 1, 0, 0], "shares"],
  ["a def on a late use", (p, a, _, c) => [p.use(a, -1, Late), p.define(c)], [0, 1, 0, 1], [0, 1, 0, 0], "is not in"],
])("the checker rejects %s", (_, addOperands, right, wrong, message) => {
  const problem = afterTwoValues(addOperands);
  expect(checking(problem, right)).not.toThrow();
  expect(checking(problem, wrong)).toThrow(message);
});

test("the checker rejects two operands in memory", () => {
  const problem = afterTwoValues((p, a, b) => [p.use(a, -1, OrStack), p.use(b, -1, OrStack)]);
  const edits = [edit("spill", 0, SLOT, 2), edit("spill", 1, SLOT + 1, 2)];
  expect(checking(problem, [0, 1, SLOT, 1], { edits })).not.toThrow();
  expect(checking(problem, [0, 1, SLOT, SLOT + 1], { edits })).toThrow("more than one");
});

test("the checker follows a value through a call", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const value = compute(problem);
  call(problem);
  consume(problem, value);
  const saved = (size) => ({ edits: [edit("spill", 0, SLOT, 1, size), edit("reload", SLOT, 0, 2)] });
  expect(checking(problem, [0, 0], saved(4))).not.toThrow();
  expect(checking(problem, [0, 0])).toThrow("is not in register 0");
  expect(checking(problem, [0, 0], saved(2))).toThrow("is not in register 0");
  expect(checking(problem, [0, 0], saved(8))).toThrow("too small");
  expect(checking(problem, [6, 6], { usedRegisters: [0b111, 0, 0] })).toThrow("not reported");
});

test("the checker rejects parameters that are exchanged one at a time, or not at all", () => {
  const problem = newProblem();
  problem.addBlock(1);
  branch(problem, [1, 1, compute(problem), compute(problem)]);
  problem.addBlock(10);
  const [a, b] = [parameter(problem), parameter(problem)];
  consume(problem, a, b);
  branch(problem, [1, 9, b, a]);
  const withEdge = (...edgeEdits) => checking(problem, [0, 1, 0, 1], { edgeEdits });
  expect(withEdge(edit("swap", 0, 1, 1))).not.toThrow();
  expect(withEdge(edit("move", 0, 1, 1), edit("move", 1, 0, 1))).toThrow("is not in");
  expect(withEdge()).toThrow("is not in");
});

test("a problem without a solution is refused", () => {
  expect(() => allocate(afterTwoValues((p, _a, _b, c) => p.use(c)))).toThrow("never defined");
  const crowded = afterTwoValues((p) => Array.from({ length: 8 }, () => temporary(p, GENERAL)));
  expect(() => allocate(crowded)).toThrow("more registers than there are");
  const clashing = afterTwoValues((p, a, b) => [p.use(a, 1), p.use(b, 1)]);
  expect(() => allocate(clashing)).toThrow("two values to one register");
});
