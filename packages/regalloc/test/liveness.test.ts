import { expect, test } from "vitest";
import { allocate, checkAllocation } from "../src/index.ts";
import { branch, compute, consume, newProblem } from "./machines.ts";

test("a value from far away stays live around a loop that reads it only in its header", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const value = compute(problem);
  const header = 100;
  for (let block = 1; block <= header; block++) {
    branch(problem, [block, 1]);
    problem.addBlock(1);
  }
  consume(problem, value);
  branch(problem, [header + 1, 1]);
  problem.addBlock(1);
  const others = Array.from({ length: 40 }, () => compute(problem));
  for (const other of others) consume(problem, other);
  branch(problem, [header, 1]);
  expect(() => checkAllocation(problem, allocate(problem))).not.toThrow();
});
