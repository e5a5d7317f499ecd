/** Seeded problems on arbitrary graphs, irreducible ones included, with every kind of constraint. */
import { ANY_REGISTER, OperandFlag } from "../src/index.ts";
import { GENERAL, MEMORY, narrow, newProblem, temporary, VECTOR } from "./machines.ts";

const tiny = [
  { order: [0, 1, 2, 3, 5], calleeSaved: 0b101000, size: 8, canSwap: false },
  { order: [0, 1, 2, 3, 31], calleeSaved: 0, size: 16, canSwap: false },
  narrow[MEMORY],
];
const SIZES = [[4, 8], [4, 8, 16], [16]];

export function randomSource(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return (bound: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 4) % bound;
  };
}

/** A graph in which every block is reachable, in an order that need not put dominators first. */
function randomGraph(random, count: number) {
  const order = [0];
  for (let block = 1; block < count; block++) order.splice(random(4) ? block : 1 + random(block), 0, block);
  const successors: number[][] = order.map(() => []);
  for (let index = 1; index < count; index++)
    successors[order[random(2) ? index - 1 : random(index)]].push(order[index]);
  for (let extra = random(count); extra > 0; extra--) successors[random(count)].push(1 + random(count - 1));
  return successors;
}

function strictDominators(successors: number[][]) {
  const reachableWithout = successors.map((_, removed) => {
    const reached = new Set(removed === 0 ? [] : [0]);
    for (const block of reached) for (const next of successors[block]) if (next !== removed) reached.add(next);
    return reached;
  });
  const blocks = [...successors.keys()];
  return blocks.map((block) => blocks.filter((other) => other !== block && !reachableWithout[other].has(block)));
}

export function randomProblem(seed: number, blockLimit = 12, lengthLimit = 10) {
  const random = randomSource(seed);
  const pick = (list) => list[random(list.length)];
  const problem = newProblem(random(2) ? tiny : narrow, random(8) > 0);
  const successors = randomGraph(random, 1 + random(blockLimit));
  const dominators = strictDominators(successors);
  const newValue = (kind = pick([GENERAL, GENERAL, GENERAL, GENERAL, VECTOR, MEMORY]), size = pick(SIZES[kind])) => ({
    id: problem.addValue(kind, size),
    kind,
    size,
  });
  const many = (limit) => Array.from({ length: random(limit + 1) }, () => newValue());
  const basics = [newValue(GENERAL, 8), newValue(VECTOR, 16), newValue(MEMORY, 16)];
  const blocks = successors.map((_, block) => ({
    isAbnormal: block > 0 && random(10) === 0,
    parameters: block === 0 ? [] : many(random(4) ? 2 : 9),
    first: block === 0 ? basics : random(2) ? [newValue(GENERAL)] : [],
    body: many(lengthLimit),
    last: many(1),
  }));
  const mask = (value) => (value.kind === GENERAL && random(5) === 0 ? 0b1111 : ANY_REGISTER);
  const orStack = () => (random(2) ? OperandFlag.OrStack : 0);
  const like = (available, value) =>
    pick(available.filter(({ kind, size }) => kind === value.kind && size >= value.size));

  function addCall(available, result) {
    for (let register = random(4) - 1; register >= 0; register--) problem.use(pick(available).id, 1 << register);
    if (random(3) === 0) problem.use(like(available, basics[GENERAL]).id, ANY_REGISTER, orStack());
    problem.clobber(GENERAL, random(4) ? 0b111 : -1);
    problem.clobber(VECTOR, -1);
    if (result) problem.define(result.id, 1 << random(2));
  }

  function addOperation(available, result) {
    problem.addInstruction();
    const style = random(8);
    if (style === 0) return addCall(available, result);
    if (style <= 3 && result) {
      const tied = problem.use(like(available, result).id, random(6) ? mask(result) : 1, orStack());
      const other = problem.use(like(available, result).id, random(6) ? mask(result) : 2, orStack());
      problem.defineTied(result.id, tied, random(2) ? other : -1);
    } else {
      for (let count = random(3); count > 0; count--) {
        const value = pick(available);
        problem.use(value.id, random(8) ? mask(value) : 1 << count, orStack() | (random(6) ? 0 : OperandFlag.Late));
      }
      if (result)
        problem.define(result.id, random(8) ? mask(result) : 1, orStack() | (random(6) ? 0 : OperandFlag.Early));
    }
    if (random(8) === 0) temporary(problem, random(2));
  }

  function addDefinition(available, value, mayCopy: boolean) {
    const style = random(10);
    if (style === 0 && mayCopy) problem.addCopy(value.id, pick(available.filter(({ kind }) => kind === value.kind)).id);
    else if (style <= 2) {
      problem.addInstruction();
      problem.define(value.id);
      if (style === 1 && value.kind !== MEMORY) problem.setRematerializable(value.id);
      else problem.setHome(value.id);
    } else if (style === 3) {
      problem.addInstruction();
      const use = problem.use(like(available, value).id);
      problem.preferSame(problem.define(value.id), use);
    } else addOperation(available, value);
  }

  blocks.forEach((block, index) => {
    problem.addBlock(index === 0 ? 1 : pick([0, 0.1, 1, 1, 8, 64]));
    const available = dominators[index].flatMap((other) => {
      const { parameters, first, body, last } = blocks[other];
      // What the last instruction defines does not exist on an abnormal edge.
      return [
        ...parameters,
        ...first,
        ...body,
        ...(successors[other].some((next) => blocks[next].isAbnormal) ? [] : last),
      ];
    });
    for (const { id } of block.parameters) problem.addParameter(id);
    problem.addInstruction();
    for (const { id } of block.first) problem.define(id, 1);
    available.push(...block.parameters, ...block.first);
    for (const value of block.body) {
      addDefinition(available, value, true);
      available.push(value);
      if (random(3) === 0) addOperation(available, undefined);
    }
    const pass = (target, values) => {
      for (const wanted of blocks[target].parameters) problem.addArgument(like(values, wanted).id);
    };
    const abnormal = [...new Set(successors[index])].filter((target) => blocks[target].isAbnormal && random(4) > 0);
    const leaveAbnormally = () => {
      for (const target of abnormal) {
        problem.addAbnormalEdge(target);
        pass(target, available);
      }
    };
    const leavesEarly = random(2) === 0;
    if (leavesEarly) {
      addOperation(available, undefined);
      leaveAbnormally();
    }
    addOperation(available, block.last[0]);
    if (!leavesEarly) leaveAbnormally();
    for (const target of successors[index].filter((next) => !abnormal.includes(next))) {
      problem.addEdge(target, random(2) ? -1 : random(10));
      pass(target, [...available, ...block.last]);
    }
  });
  return problem;
}
