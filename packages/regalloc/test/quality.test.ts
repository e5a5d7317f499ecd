import { expect, test } from "vitest";
import { NOWHERE } from "../src/allocation.ts";
import { isRegister, OperandFlag, slotOf } from "../src/index.ts";
import {
  branch,
  call,
  compute,
  consume,
  GENERAL,
  narrow,
  newProblem,
  parameter,
  solve,
  update,
  VECTOR,
} from "./machines.ts";

const values = (problem, count) => Array.from({ length: count }, () => compute(problem));
const consumeEach = (problem, list) => list.map((value) => consume(problem, value));
const kinds = ({ edits, edgeEdits }) => [...edits, ...edgeEdits].map((edit) => edit.kind);

/** The edits in `blocks` and on the edges between them. */
function editsWithin(problem, { edits, edgeEdits }, ...blocks: number[]) {
  const blockOfInstruction = problem.blockAt.filter((block, half) => 2 * half !== block.start);
  return [
    ...edits.filter(({ at }) => blocks.includes(blockOfInstruction[at].index)),
    ...edgeEdits.filter(
      ({ at }) => blocks.includes(problem.edges[at].source.index) && blocks.includes(problem.edges[at].targetIndex),
    ),
  ];
}

/** Adds a block that counts and reads `inputs`, repeating `frequency` times. */
function addLoop(problem, inputs: number[], frequency: number) {
  const block = problem.addBlock(frequency);
  let counter = parameter(problem);
  for (const input of inputs) counter = update(problem, input, counter);
  branch(problem, [block, frequency - 1, counter], [block + 1, 1]);
}

test("a loop variable keeps one register, by commuting", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const [start, ...inputs] = values(problem, 4);
  branch(problem, [1, 1, start]);
  addLoop(problem, inputs, 10);
  problem.addBlock(1);
  branch(problem);
  expect(kinds(solve(problem))).toEqual([]);
});

test("a sum that also leaves its loop is still updated in place", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const start = compute(problem);
  branch(problem, [1, 1, start], [2, 1, start]);
  problem.addBlock(100);
  const sum = parameter(problem);
  const next = update(problem, compute(problem), sum);
  branch(problem, [1, 99, next], [2, 1, next]);
  problem.addBlock(2);
  consume(problem, parameter(problem));
  branch(problem);
  expect(editsWithin(problem, solve(problem), 1)).toEqual([]);
});

test.each([
  [10, 10, 10],
  [8, 1000, 30],
  [1000, 8, 1000],
])("loops of frequency %i, %i and %i that each fit hold no spill code", (...frequencies) => {
  const problem = newProblem();
  problem.addBlock(1);
  const groups = frequencies.map(() => values(problem, 6));
  groups.forEach((group, index) => {
    branch(problem, [2 * index + 1, 1, compute(problem)]);
    addLoop(problem, group, frequencies[index]);
    problem.addBlock(1);
  });
  consumeEach(problem, groups.flat());
  const allocation = solve(problem);
  for (const loop of [1, 3, 5]) expect(editsWithin(problem, allocation, loop)).toEqual([]);
});

test("values are saved around a rare call, not in the loop that contains it", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const [start, ...inputs] = values(problem, 7);
  branch(problem, [1, 1, start]);
  problem.addBlock(100);
  const sum = inputs.reduce((total, input) => update(problem, total, input), parameter(problem));
  branch(problem, [2, 2], [3, 98]);
  problem.addBlock(2);
  call(problem);
  branch(problem, [3, 2]);
  problem.addBlock(100);
  branch(problem, [1, 99, sum], [4, 1]);
  problem.addBlock(1);
  consume(problem, sum);
  expect(editsWithin(problem, solve(problem), 1, 3)).toEqual([]);
});

test("a value that no register keeps across calls is stored once, and loaded once between them", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const value = problem.addValue(VECTOR, 16);
  problem.addInstruction();
  problem.define(value);
  for (let round = 0; round < 2; round++) {
    call(problem);
    consumeEach(problem, [value, value, value]);
  }
  expect(kinds(solve(problem))).toEqual(["spill", "reload", "reload"]);
});

test("only a value that crosses a call takes a callee-saved register", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const [kept, ...others] = values(problem, 3);
  consume(problem, ...others);
  call(problem);
  consume(problem, kept);
  const allocation = solve(problem);
  expect(kinds(allocation)).toEqual([]);
  expect(allocation.usedRegisters[GENERAL] & narrow[GENERAL].calleeSaved).toBe(1 << 6);
});

test("a value follows its fixed operands, and stays in a register that a use fixes", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const count = problem.addValue(GENERAL, 4);
  problem.addInstruction();
  problem.define(count, 1 << 1);
  for (let round = 0; round < 3; round++) {
    problem.addInstruction();
    problem.use(count, 1 << 1);
  }
  expect(kinds(solve(problem))).toEqual([]);
});

test("constants are recomputed and arguments read in place, with no slot of their own", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const [constant, argument] = values(problem, 2);
  problem.setRematerializable(constant);
  const home = problem.setHome(argument);
  problem.addInstruction();
  problem.clobber(GENERAL, -1);
  consume(problem, constant);
  const folded = problem.use(argument, -1, OperandFlag.OrStack);
  const allocation = solve(problem);
  expect(kinds(allocation)).toEqual(["rematerialize"]);
  expect(allocation.locations[0]).toBe(NOWHERE);
  expect(slotOf(allocation.locations[folded])).toBe(home);
  expect(allocation.slotSizes).toHaveLength(allocation.homeCount);
});

test("a counter that gets no register is updated in its slot", () => {
  const problem = newProblem();
  problem.addBlock(1);
  branch(problem, [1, 1, compute(problem)]);
  problem.addBlock(10);
  const counter = parameter(problem);
  problem.addInstruction();
  problem.clobber(GENERAL, -1);
  problem.addInstruction();
  const next = problem.addValue(GENERAL, 4);
  const def = problem.defineTied(next, problem.use(counter, -1, OperandFlag.OrStack));
  branch(problem, [1, 9, next], [2, 1]);
  problem.addBlock(1);
  branch(problem);
  const allocation = solve(problem);
  expect(isRegister(allocation.locations[def])).toBe(false);
  expect(editsWithin(problem, allocation, 1)).toEqual([]);
});

test.each([
  { sharesSlots: true, slots: 1 },
  { sharesSlots: false, slots: 3 },
])("values that are spilled in turn take $slots slots when sharesSlots is $sharesSlots", ({ sharesSlots, slots }) => {
  const problem = newProblem(narrow, sharesSlots);
  problem.addBlock(1);
  for (let round = 0; round < 3; round++) {
    const value = compute(problem);
    problem.addInstruction();
    problem.clobber(GENERAL, -1);
    consume(problem, value);
  }
  expect(solve(problem).slotSizes).toHaveLength(slots);
});

test("a value that many calls separate from its loop is loaded once, before the loop", () => {
  const problem = newProblem();
  problem.addBlock(1);
  const value = compute(problem);
  const loop = 200;
  for (let block = 1; block < loop; block++) {
    branch(problem, [block, 1]);
    problem.addBlock(1);
    problem.addInstruction();
    problem.clobber(GENERAL, -1);
  }
  branch(problem, [loop, 1, compute(problem)]);
  addLoop(problem, [value], 100);
  problem.addBlock(1);
  branch(problem);
  const allocation = solve(problem);
  expect(kinds(allocation)).toEqual(["spill", "reload"]);
  expect(editsWithin(problem, allocation, loop)).toEqual([]);
});
