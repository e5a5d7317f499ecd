import { expect, test } from "vitest";
import { allocate } from "../src/index.ts";
import { branch, call, compute, consume, newProblem, parameter, update } from "./machines.ts";

const shapes = {
  "one block whose values are all live at once"(problem, size) {
    problem.addBlock(1);
    const values = Array.from({ length: size }, () => compute(problem));
    consume(
      problem,
      values.reduce((sum, value) => update(problem, sum, value)),
    );
  },
  "one block that keeps updating more values than there are registers"(problem, size) {
    problem.addBlock(1);
    const state = Array.from({ length: 16 }, () => compute(problem));
    for (let step = 0; step < 4 * size; step++)
      state[step % 16] = update(problem, state[step % 16], state[(step * 7 + 3) % 16]);
  },
  "a chain of branches whose values all live to the end"(problem, size) {
    const values = [];
    for (let index = 0; index < size; index++) {
      const block = problem.addBlock(1);
      values.push(compute(problem));
      branch(problem, [block + 1, 0.5], [block + 2, 0.5]);
      problem.addBlock(0.5);
      call(problem);
      branch(problem, [block + 2, 0.5]);
    }
    problem.addBlock(1);
    for (const value of values) consume(problem, value);
  },
  "an interpreter loop"(problem, size) {
    problem.addBlock(1);
    const state = Array.from({ length: 20 }, () => compute(problem));
    branch(problem, [1, 1, compute(problem)]);
    problem.addBlock(size);
    const counter = parameter(problem);
    problem.addInstruction();
    for (let index = 0; index < size; index++) problem.addEdge(index + 2, 1);
    for (let index = 0; index < size; index++) {
      problem.addBlock(1);
      const result = compute(problem, state[index % 20], state[(index * 7) % 20]);
      if (index % 3 === 0) call(problem);
      branch(problem, [1, 1, update(problem, counter, result)]);
    }
  },
};

test.each(Object.keys(shapes))("the work grows linearly on %s", { timeout: 120_000 }, (name) => {
  const [small, large] = [1500, 12_000].map((size) => {
    const problem = newProblem();
    shapes[name](problem, size);
    return allocate(problem).statistics.steps;
  });
  expect(large / small).toBeLessThan(8 * 1.5);
});
