import { types } from "@ordo/core";
import { describe, expect, test } from "vitest";
import { Block, follows, POINTERS, randomness } from "./block.ts";

const SEEDS = Number(process.env.SEEDS ?? 400);
const range = (length) => Array.from({ length }, (_, i) => i);

function copy(order) {
  const block = new Block();
  for (const i of order) block.store(0, 4 * i, block.load(1, 4 * i));
  return block.finish();
}

function randomBlock(seed) {
  const below = randomness(seed);
  const block = new Block();
  const { dag } = block;
  const pointers = [1, 3, 5, POINTERS][below(4)];
  const values = [dag.numbered("register", dag.pointerType, 1)];
  for (let steps = 2 + below(pointers === POINTERS ? 50 : 20); steps > 0; steps--) {
    const [pointer, type] = [below(pointers), types.int(8 << below(3))];
    const offset = below(4) ? (below(4) * type.bits) / 8 : below(12);
    const source = values[below(values.length)];
    const choice = below(12);
    if (choice < 5) values.push(dag.resize(block.load(pointer, offset, type), dag.pointerType, "zext"));
    else if (choice < 8) block.store(pointer, offset, dag.int(type, below(1000)));
    else if (choice < 11) block.store(pointer, offset, dag.resize(source, type, "zext"), below(6) === 0);
    else
      for (const i of below(2) ? [0, 1, 2, 3] : [3, 2, 1, 0])
        block.store(
          pointer,
          offset + (seed % 2 ? i : 3 - i),
          dag.cast("trunc", dag.binary("lshr", source, 8 * i), types.i8),
        );
  }
  return block.finish(values);
}

test("every order that the new chains allow does what the block did", () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const below = randomness(seed);
    const expected = randomBlock(seed).run(below);
    const block = randomBlock(seed).relax({ shape: ["tree", "chain", "flat"][seed % 3], "max-operands": 2 + below(4) });
    for (let run = 0; run < 3; run++) expect(block.run(below), `seed ${seed}\n${block.dag}`).toEqual(expected);
  }
});

test("an access follows only what it may overlap", () => {
  const block = new Block();
  const value = block.dag.numbered("register", types.i32, 0);
  const stores = [
    [0, 0],
    [0, 4],
    [2, 0],
  ].map(([pointer, offset]) => block.store(pointer, offset, value));
  const loads = [
    [0, 4],
    [0, 2],
    [0, 8],
    [1, 0],
    [3, 64],
  ].map(([pointer, offset]) => block.load(pointer, offset));
  block.finish(loads).relax();
  const followed = loads.map((load) => range(3).filter((i) => follows(load, stores[i])));
  expect(followed).toEqual([[1], [0, 1], [], [], [2]]);
});

test("nothing crosses a volatile access", () => {
  const block = new Block();
  const first = block.load(0, 0);
  const barrier = block.store(2, 0, first, true);
  const second = block.load(1, 0);
  block.store(0, 8, second);
  block.finish().relax();
  expect([follows(barrier, first), follows(second, barrier)]).toEqual([true, true]);
});

test("a shuffled copy becomes the same DAG as a straight one", () => {
  const shuffled = range(200).map((i) => (i * 77) % 200);
  expect(`${copy(shuffled).relax().dag}`).toBe(`${copy(range(200)).relax().dag}`);
});

describe("shapes", () => {
  const depths = (node) =>
    node.kind === "tokenfactor" ? node.operands.flatMap(depths).map((depth) => depth + 1) : [0];
  const relaxed = (shape) => copy(range(500)).relax({ shape, "max-operands": 8 });
  const widest = (block) => Math.max(...block.nodes("tokenfactor").map((factor) => factor.operandCount));

  test("a tree has every access at one depth", () => {
    const block = relaxed("tree");
    expect([widest(block), new Set(depths(block.dag.root.operand(0)))]).toEqual([8, new Set([4])]);
  });

  test("in a chain each factor feeds the next", () => {
    const block = relaxed("chain");
    expect([widest(block), Math.max(...depths(block.dag.root.operand(0)))]).toEqual([
      8,
      block.nodes("tokenfactor").length,
    ]);
  });

  test("flat is one factor", () => {
    expect(
      relaxed("flat")
        .nodes("tokenfactor")
        .map((factor) => factor.operandCount),
    ).toEqual([1000]);
  });
});

test("accesses that may all alias take a linear number of edges", () => {
  const block = new Block();
  const loads = range(10_000).map((i) => block.load(2, 4 * i));
  for (const [i, load] of loads.entries()) block.store(3, 4 * i, load);
  const edges = block
    .finish()
    .relax()
    .nodes("tokenfactor")
    .reduce((sum, factor) => sum + factor.operandCount, 0);
  expect(edges).toBeLessThan(21_000);
});

describe("merging stores", () => {
  const stored = (block) =>
    block
      .finish()
      .relax()
      .nodes("store")
      .map((store) => store.operand(2));

  test("joins constants, in whatever order they were stored", () => {
    const block = new Block();
    for (const i of [2, 0, 3, 1]) block.store(2, i, block.dag.int(types.i8, i + 1));
    expect(stored(block).map(({ value }) => value)).toEqual([0x04030201n]);
  });

  test("turns the bytes of a value in reverse into a byte swap", () => {
    const block = new Block();
    const { dag } = block;
    for (const i of range(4))
      block.store(
        2,
        3 - i,
        dag.cast("trunc", dag.binary("lshr", dag.numbered("register", types.i32, 0), 8 * i), types.i8),
      );
    expect(stored(block).map(({ kind }) => kind)).toEqual(["bswap"]);
  });

  test("refuses when a load that may alias lies between", () => {
    const block = new Block();
    block.store(2, 0, block.dag.int(types.i8, 1));
    const between = block.load(3, 0);
    block.store(2, 1, block.dag.int(types.i8, 2));
    block.store(0, 0, between);
    expect(stored(block)).toHaveLength(3);
  });
});
