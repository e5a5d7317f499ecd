import { types } from "@ordo/core";
import { describe, expect, test } from "vitest";
import { arithmeticOf, combine, emptyBlock, evaluate, finish, randomness } from "./machine.ts";
import { spellings } from "./spellings.ts";

const LIMBS = 3;

/** Three limbs with a carry in and a carry out. */
function chainOf(family, name, type) {
  const dag = emptyBlock();
  const limb = spellings(dag, type)[family][name];
  let carry = dag.numbered("register", types.i1, 2 * LIMBS);
  const results = [];
  for (let i = 0; i < LIMBS; i++) {
    const [result, next] = limb(dag.numbered("register", type, i), dag.numbered("register", type, LIMBS + i), carry);
    if (result !== undefined) results.push(result);
    carry = next;
  }
  return finish(dag, [...results, carry]);
}

function expectSameResults(dag, bits) {
  const random = randomness(bits);
  const cases = Array.from({ length: 60 }, () => Array.from({ length: 2 * LIMBS + 1 }, () => random.word(bits)));
  const before = cases.map((inputs) => evaluate(dag, inputs));
  combine(dag);
  expect(cases.map((inputs) => evaluate(dag, inputs))).toEqual(before);
}

describe.each(Object.entries(spellings(emptyBlock(), types.i32)))("%s", (family, limbs) => {
  test.each(Object.keys(limbs))("%s", (name) => {
    for (const type of [types.i32, types.i64]) {
      const dag = chainOf(family, name, type);
      expectSameResults(dag, type.bits);
      expect(arithmeticOf(dag), `${dag}`).toEqual(
        new Array(LIMBS).fill(family === "additions" ? "addcarry" : "subborrow"),
      );
    }
  });
});

function limbsOf(dag, first) {
  return Array.from({ length: LIMBS }, (_, i) => dag.numbered("register", types.i32, first + i));
}

/** Whole operations, written as an optimizer leaves them. */
const OPERATIONS = {
  "adding one": (dag, word) => {
    let carry = dag.bool(true);
    return limbsOf(dag, 0).map((a) => {
      const sum = dag.binary("add", a, word(carry));
      carry = carry.kind === "int" ? dag.icmp("eq", sum, 0) : dag.icmp("ult", sum, word(carry));
      return sum;
    });
  },
  "adding a constant": (dag, word) => {
    let carry = dag.bool(false);
    return limbsOf(dag, 0).map((a, i) => {
      const partial = dag.binary("add", a, 977 + i);
      const sum = dag.binary("add", partial, word(carry));
      carry = dag.binary(
        "or",
        dag.icmp("ugt", a, ~(977 + i)),
        carry.kind === "int" ? carry : dag.icmp("ult", sum, partial),
      );
      return sum;
    });
  },
  negating: (dag, word) => {
    let lower = dag.int(types.i32, 0);
    return limbsOf(dag, 0).map((a) => {
      const negated = dag.binary("sub", dag.binary("sub", 0, a), word(dag.icmp("ne", lower, 0)));
      lower = dag.binary("or", lower, a);
      return negated;
    });
  },
  "comparing from the top limb": (dag) => {
    let [less, equal] = [dag.bool(false), dag.bool(true)];
    for (const [i, a] of limbsOf(dag, 0).entries()) {
      less = dag.binary("or", less, dag.binary("and", equal, dag.icmp("ult", a, limbsOf(dag, LIMBS)[i])));
      equal = dag.binary("and", equal, dag.icmp("eq", a, limbsOf(dag, LIMBS)[i]));
    }
    return [less];
  },
};

test.each(Object.keys(OPERATIONS))("%s is one chain", (name) => {
  const dag = emptyBlock();
  finish(
    dag,
    OPERATIONS[name](dag, (bit) => dag.cast("zext", bit, types.i32)),
  );
  expectSameResults(dag, 32);
  expect(arithmeticOf(dag).join(" "), `${dag}`).toMatch(/^(addcarry addcarry addcarry|subborrow subborrow subborrow)$/);
});

test("tests that can both hold are not one carry", () => {
  const dag = emptyBlock();
  const [a, b, c] = [0, 1, 2].map((i) => dag.numbered("register", types.i32, i));
  const t = dag.binary("add", a, b);
  const s = dag.binary("add", t, c);
  const [j, k] = [dag.icmp("ult", t, a), dag.icmp("ult", s, t)].map((test) => dag.cast("zext", test, types.i32));
  finish(dag, [s, dag.binary("add", j, k)]);
  combine(dag);
  expect(evaluate(dag, [-1n, -1n, -1n])).toEqual([0xfffffffdn, 2n]);
});

test("a sum that is merely below its operand is not the carry of three terms", () => {
  const dag = emptyBlock();
  const [a, b] = [0, 1].map((i) => dag.numbered("register", types.i32, i));
  const s = dag.binary(
    "add",
    dag.binary("add", a, b),
    dag.cast("zext", dag.numbered("register", types.i1, 2), types.i32),
  );
  combine(finish(dag, [s, dag.icmp("ult", s, a)]));
  expect(evaluate(dag, [5n, -1n, 1n])).toEqual([5n, 0n]);
});
