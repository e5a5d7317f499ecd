import { allocate, checkAllocation, OperandFlag, Problem } from "../src/index.ts";

export const GENERAL = 0;
export const VECTOR = 1;
export const MEMORY = 2;

/** Like i386: seven general registers, of which three are lost in calls. */
export const narrow = [
  { order: [0, 1, 2, 6, 7, 3, 5], calleeSaved: 0b11101000, size: 8, canSwap: true },
  { order: [0, 1, 2, 3, 4, 5, 6, 31], calleeSaved: 0, size: 16, canSwap: false },
  { order: [], calleeSaved: 0, size: 16, canSwap: false },
];

export function newProblem(classes = narrow, sharesSlots = true) {
  return new Problem(classes, sharesSlots);
}

/** Gives the current instruction a register that none of its other operands has. */
export function temporary(problem: Problem, registerClass: number) {
  return problem.define(problem.addValue(registerClass, 8), -1, OperandFlag.Early);
}

export function solve(problem: Problem) {
  const allocation = allocate(problem);
  checkAllocation(problem, allocation);
  return allocation;
}

/** Adds an instruction that reads `inputs` and defines a general value. */
export function compute(problem: Problem, ...inputs: number[]) {
  problem.addInstruction();
  for (const input of inputs) problem.use(input);
  const value = problem.addValue(GENERAL, 4);
  problem.define(value);
  return value;
}

/** Adds an instruction that only reads. */
export function consume(problem: Problem, ...inputs: number[]) {
  const instruction = problem.addInstruction();
  for (const input of inputs) problem.use(input);
  return instruction;
}

/** Adds a two-address instruction, which may commute. */
export function update(problem: Problem, first: number, second: number) {
  problem.addInstruction();
  const value = problem.addValue(GENERAL, 4);
  problem.defineTied(value, problem.use(first), problem.use(second));
  return value;
}

export function call(problem: Problem) {
  const instruction = problem.addInstruction();
  problem.clobber(GENERAL, 0b111);
  problem.clobber(VECTOR, -1);
  return instruction;
}

/** Ends a block with edges given as target, frequency and arguments. */
export function branch(problem: Problem, ...edges: number[][]) {
  problem.addInstruction();
  for (const [target, frequency, ...values] of edges) {
    problem.addEdge(target, frequency);
    for (const value of values) problem.addArgument(value);
  }
}

export function parameter(problem: Problem) {
  const value = problem.addValue(GENERAL, 4);
  problem.addParameter(value);
  return value;
}
