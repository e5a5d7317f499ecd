import { dagMemory, types } from "@ordo/core";
import { expect, test } from "vitest";
import { combine, emptyBlock, evaluate, finish, randomness } from "./machine.ts";
import { spellings } from "./spellings.ts";

const SEEDS = Number(process.env.SEEDS ?? 1500);
const WIDTHS = [1, 8, 16, 32, 64, 128];
const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const REGISTERS = 4;

/**
 * A random program, as steps that each make one value from earlier ones. A step is a function of its own seed and its
 * operands, so the steps can run in any order that respects the dataflow.
 */
function randomProgram(seed) {
  const { below, pick } = randomness(seed);
  const main = pick([8, 32, 32, 64]);
  const steps = Array.from({ length: REGISTERS }, (_, i) => ({
    operands: [],
    make: (dag) => dag.numbered("register", types.int(i === 3 ? 1 : main), i),
  }));
  for (let count = 3 + below(14); count > 0; count--) {
    const operands = [0, 1, 2].map(() => (below(2) ? below(steps.length) : steps.length - 1 - below(3)));
    const own = below(1 << 24);
    const type = types.int(below(3) ? main : pick(WIDTHS));
    steps.push({ operands, make: (dag, values) => randomStep(dag, values, type, randomness(own)) });
  }
  return { steps, results: [steps.length - 1, steps.length - 2, below(steps.length)], main };
}

function randomStep(dag, values, type, { below, pick, word }) {
  const { bits } = type;
  const [a, b] = values.map((value) => dag.resize(value, type, below(4) ? "zext" : "sext"));
  const right = below(3) ? b : dag.int(type, word(bits));
  const flag = values[2].type === types.i1 ? values[2] : dag.icmp(pick(PREDICATES), values[2], 0);
  const amount = () => pick([below(bits), bits - 1, bits >> 1, below(bits) & ~7]);
  const load = (size, offset) =>
    dag.resize(
      dag.load(
        dag.entry,
        dag.offset(dag.numbered("register", dag.pointerType, REGISTERS), offset),
        dagMemory(types.int(size), {}),
      ),
      type,
      "zext",
    );
  const limb = () => pick(Object.values(pick(Object.values(spellings(dag, type)))))(a, right, flag);
  const mutated = (test) =>
    test.kind === "icmp" ? dag.icmp(pick(PREDICATES), test.operand(0), test.operand(1)) : test;
  const ordinary = [
    () => dag.binary(pick(["add", "sub"]), a, right),
    () => dag.binary(pick(["add", "sub"]), right, a),
    () => dag.binary(pick(["and", "or", "xor", "mul"]), a, right),
    () => dag.binary("and", a, (1n << BigInt(amount())) - 1n),
    () => dag.binary(pick(["shl", "lshr", "ashr"]), a, amount()),
    () => dag.not(a),
    () => dag.binary("sub", 0, a),
    () => dag.binary(pick(["add", "sub", "or", "and"]), a, dag.resize(flag, type, pick(["zext", "sext"]))),
    () => dag.icmp(pick(PREDICATES), a, below(3) - 1),
    () => dag.icmp(pick(PREDICATES), a, right),
    () => dag.select(flag, below(2) ? a : dag.int(type, word(bits)), right),
    () => load(pick([8, 16, 32, 64]), below(8)),
  ];
  const carrying = [
    () => pick(limb()) ?? a,
    () => dag.binary("add", limb()[0] ?? a, dag.resize(limb()[1], type, "zext")),
    // A carry with one test changed is the likeliest thing to be mistaken for one.
    () =>
      ((out) =>
        out.operandCount > 1 && out.kind !== "icmp"
          ? dag.copy(
              out,
              out.operands.map((test) => (below(2) ? mutated(test) : test)),
            )
          : out)(limb()[1]),
    () =>
      ((link) => (below(2) ? link : dag.carryOf(link)))(
        dag.withCarry(pick(["addcarry", "subborrow"]), a, right, below(2) ? flag : dag.bool(below(4) === 0)),
      ),
    () => dag.binary("or", dag.binary("shl", load(8, below(2)), 8 % bits), load(8, below(2))),
  ];
  return pick(bits >= 8 && bits <= 64 && below(3) === 0 ? carrying : ordinary)();
}

function build({ steps, results }, choose = () => 0, widestRegister = 64) {
  const dag = emptyBlock(widestRegister);
  const values = [];
  for (let left = steps.length; left > 0; left--) {
    const ready = steps.filter(
      (step, i) => values[i] === undefined && step.operands.every((operand) => values[operand]),
    );
    const step = ready[choose(ready.length)];
    values[steps.indexOf(step)] = step.make(
      dag,
      step.operands.map((operand) => values[operand]),
    );
  }
  return finish(
    dag,
    results.map((result) => values[result]),
  );
}

test("random DAGs keep their values", () => {
  let nodes = 0;
  let visits = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const program = randomProgram(seed);
    const dag = build(program, undefined, seed % 2 ? 32 : 64);
    const { word } = randomness(seed);
    const cases = Array.from({ length: 12 }, () => Array.from({ length: REGISTERS + 1 }, () => word(program.main)));
    const before = cases.map((inputs) => evaluate(dag, inputs));
    const original = `${dag}`;
    const counters = combine(dag);
    const story = `seed ${seed}\n${original}\nbecame\n${dag}\n${JSON.stringify(counters)}`;
    expect(
      cases.map((inputs) => evaluate(dag, inputs)),
      story,
    ).toEqual(before);
    expect(counters.unfinished, story).toBeUndefined();
    nodes += counters.nodes;
    visits += counters.visits;
  }
  expect(visits).toBeLessThan(2 * nodes);
});

test("the order of construction does not matter", () => {
  for (let seed = 1; seed <= SEEDS / 3; seed++) {
    const program = randomProgram(seed);
    const [first, second] = [1, 2].map((order) => build(program, randomness(order).below));
    combine(first);
    combine(second);
    expect(`${second}`, `seed ${seed}`).toBe(`${first}`);
  }
});
