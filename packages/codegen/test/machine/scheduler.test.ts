import { Dag, dagMemory, types } from "@ordo/core";
import { describe, expect, it } from "vitest";
import { NO_REGISTER } from "../../src/index.ts";
import { Scheduler } from "../../src/schedule/scheduler.ts";
import { SelectionDriver } from "../../src/select/driver.ts";
import { instructionsOf, newFunction, toyMachine } from "./toy-machine.ts";

const word = dagMemory(types.i32, { align: 4 });
const range = (length) => Array.from({ length }, (_, i) => i);

/** Selects the block that `build` makes from two pointers. It returns the chains that the block ends with. */
function select(build) {
  const fn = newFunction();
  const dag = new Dag(fn.source, { isLegal: () => true, isLegalType: () => true });
  dag.reset(fn.source.entry);
  const [from, to] = range(2).map(() => dag.numbered("register", dag.pointerType, fn.newRegister(0, 4)));
  const load = (index, chain = dag.entry) => dag.load(chain, dag.offset(from, 4 * index), word);
  const store = (index, value, chain = dag.entry) => dag.store(chain, dag.offset(to, 4 * index), value, word);
  dag.node("ret", types.void, dag.tokenFactor(build({ dag, load, store })), null, null, 0, []);
  new SelectionDriver(fn, {}, [fn.source.entry], toyMachine, new Scheduler()).selectBlock(dag);
  return instructionsOf(fn.blocks[0]);
}

/** The most values that are live at once, the two pointers included. */
function pressure(instructions) {
  const live = new Set();
  let most = 0;
  for (const { registers, constraints, address } of instructions.toReversed()) {
    registers.forEach((register, i) => void (constraints[i].isDef ? live.delete(register) : live.add(register)));
    if (address !== null && address.base !== NO_REGISTER) live.add(address.base);
    most = Math.max(most, live.size);
  }
  expect(live.size, "values that are used but never defined").toBeLessThanOrEqual(2);
  return most;
}

const names = (instructions) => instructions.map(({ opcode }) => opcode.name);
const count = (instructions, name) => names(instructions).filter((other) => other === name).length;

function addLimbs(dag, left, right) {
  let carry = dag.bool(false);
  return left.map((limb, i) => {
    const sum = dag.withCarry("addcarry", limb, right[i], carry);
    carry = dag.carryOf(sum);
    return sum;
  });
}

describe("register pressure", () => {
  const groupings = {
    flat: (_, chains) => chains,
    chain: (dag, chains) => [chains.reduce((all, chain) => dag.tokenFactor([all, chain]))],
    tree: (dag, chains) => range(chains.length / 50).map((i) => dag.tokenFactor(chains.slice(50 * i, 50 * i + 50))),
  };

  it.each(Object.keys(groupings))("pairs each load with its store through %s token factors", (shape) => {
    const code = select(({ dag, load, store }) => {
      const values = range(20_000).map((i) => load(i));
      const stores = values.map((value, i) => store(values.length - i, value));
      return groupings[shape](dag, stores);
    });
    expect(code).toHaveLength(40_001);
    expect(pressure(code)).toBe(3);
  });

  it("computes the deeper operand first, on whichever side it is", () => {
    for (const isDeepOnLeft of [true, false]) {
      const code = select(({ dag, load, store }) => {
        const step = (deep, i) => {
          const shallow = dag.binary("xor", load(2 * i + 1), load(2 * i + 2));
          return isDeepOnLeft ? dag.binary("xor", deep, shallow) : dag.binary("xor", shallow, deep);
        };
        return [store(0, range(100).reduce(step, load(0)))];
      });
      expect(pressure(code)).toBeLessThanOrEqual(5);
    }
  });

  it("stores a running value as it goes, though the stores are listed backwards", () => {
    const code = select(({ dag, load, store }) => {
      let value = load(0);
      const stores = range(100).map((i) => {
        value = dag.binary("xor", value, load(i + 1));
        return store(i, value);
      });
      return stores.reverse();
    });
    expect(pressure(code)).toBe(4);
  });
});

describe("folding loads", () => {
  it("folds every pending load into the sum that a store waits for", () => {
    const code = select(({ dag, load, store }) => {
      const values = range(100).map((i) => load(i));
      const sum = values.reduce((a, b) => dag.binary("add", a, b));
      return [store(0, sum, dag.tokenFactor(values))];
    });
    expect(count(code, "addmemory")).toBe(99);
  });

  it("refuses to carry a load past a store that follows it", () => {
    const code = select(({ dag, load, store }) => {
      const early = load(0);
      const overwrite = store(0, dag.int(types.i32, 7), early);
      return [store(1, dag.binary("add", load(1, overwrite), early), overwrite)];
    });
    expect(names(code)).toEqual(["load", "constant", "store", "load", "add", "store", "ret"]);
  });
});

describe("the flags", () => {
  const loads = (load, first, length) => range(length).map((i) => load(first + i));

  it("hold a carry across the loads and stores between its links", () => {
    const code = select(({ dag, load, store }) =>
      addLimbs(dag, loads(load, 0, 500), loads(load, 500, 500)).map((sum, i) => store(i, sum)),
    );
    expect(count(code, "saveflags")).toBe(0);
    expect(pressure(code)).toBe(4);
  });

  it("serve two interleaved chains one after the other", () => {
    const code = select(({ dag, load, store }) => {
      const partial = addLimbs(dag, loads(load, 0, 4), loads(load, 4, 4));
      return addLimbs(dag, partial, loads(load, 8, 4)).map((sum, i) => store(i, sum));
    });
    const chain = ["add", "addcarry", "addcarry", "addcarry"];
    expect(names(code).filter((name) => !["load", "store", "ret"].includes(name))).toEqual([...chain, ...chain]);
  });

  it("wait for the arithmetic that reads the sums", () => {
    const code = select(({ dag, load, store }) =>
      addLimbs(dag, loads(load, 0, 4), loads(load, 4, 4)).map((sum, i) =>
        store(i, i === 3 ? sum : dag.binary("xor", sum, load(8))),
      ),
    );
    expect(count(code, "saveflags")).toBe(0);
  });

  it("are saved and restored around arithmetic that must come between two links", () => {
    const code = select(({ dag, load, store }) => {
      const low = dag.withCarry("addcarry", load(0), load(1));
      return [store(0, dag.withCarry("addcarry", dag.binary("xor", low, load(2)), load(3), dag.carryOf(low)))];
    });
    const arithmetic = names(code).filter((name) => name !== "load");
    expect(arithmetic).toEqual(["add", "saveflags", "add", "restoreflags", "addcarry", "store", "ret"]);
  });
});
