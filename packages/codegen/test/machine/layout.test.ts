import { describe, expect, it } from "vitest";
import { bypassEmptyBlocks, duplicateExits } from "../../src/layout/branches.ts";
import { estimateFrequencies } from "../../src/layout/frequency.ts";
import { LoopNest } from "../../src/layout/loop-nest.ts";
import { dropFallThroughJumps, placeBlocks } from "../../src/layout/placement.ts";
import { functionFromEdges, opcodesOf, toyMachine } from "./toy-machine.ts";

function layOut(edges) {
  const made = functionFromEdges(edges);
  const nest = new LoopNest(made.fn);
  estimateFrequencies(nest);
  placeBlocks(made.fn, nest, 16);
  dropFallThroughJumps(made.fn, toyMachine.instructions);
  return { ...made, order: made.namesOf(made.fn.blocks) };
}

describe("the loop nest", () => {
  it("keeps each loop contiguous, and its exits after it", () => {
    const { fn, blocks, namesOf } = functionFromEdges({
      entry: ["outer"],
      outer: ["exit", "inner"],
      inner: ["latch", "body"],
      body: ["inner"],
      latch: ["outer"],
      exit: [],
    });
    const nest = new LoopNest(fn);
    expect(namesOf(nest.blocks)).toBe("entry outer inner body latch exit");
    expect(blocks.body.loop.parent.header).toBe(blocks.outer);
    expect(nest.isReducible).toBe(true);
    estimateFrequencies(nest);
    expect(blocks.inner.frequency).toBeGreaterThan(5 * blocks.outer.frequency);
    expect(blocks.exit.frequency).toBeCloseTo(1);
  });

  it("notices a cycle with two entries", () => {
    const { fn } = functionFromEdges({ entry: ["a", "b"], a: ["b"], b: ["a", "exit"], exit: [] });
    expect(new LoopNest(fn).isReducible).toBe(false);
  });

  it("takes a function of 50,000 blocks", () => {
    const edges = {};
    for (let i = 0; i < 50_000; i++) edges[`b${i}`] = i % 2 ? [`b${i + 1}`, `b${i}`] : [`b${i + 1}`];
    expect(layOut({ ...edges, b50000: [] }).fn.blocks).toHaveLength(50_001);
  });
});

describe("placement", () => {
  it("falls through to the likelier side, and puts a cold block last", () => {
    const { order, blocks } = layOut({ entry: ["rare:1", "usual:2000"], rare: ["join"], usual: ["join"], join: [] });
    expect(order).toBe("entry usual join rare");
    expect(opcodesOf(blocks.entry)).toEqual(["branch"]);
  });

  it("puts both arms of an even branch before their join", () => {
    expect(layOut({ entry: ["a", "b"], a: ["join"], b: ["join"], join: [] }).order).toBe("entry a b join");
  });

  it("rotates a loop that tests at its top", () => {
    const { order, blocks } = layOut({ entry: ["test"], test: ["exit", "body"], body: ["test"], exit: [] });
    expect(order).toBe("entry body test exit");
    expect(blocks.body.alignment).toBe(16);
    expect(blocks.test.last).toMatchObject({ target: blocks.body, condition: 1 });
  });

  it("moves a latch above the header when rarer blocks would follow it", () => {
    const edges = {
      entry: ["top"],
      top: ["test:20", "rare:1"],
      rare: ["test"],
      test: ["latch", "exit"],
      latch: ["top"],
      exit: [],
    };
    expect(layOut(edges).order).toBe("entry latch top test rare exit");
  });

  it("leaves a loop that tests at its bottom", () => {
    const edges = { entry: ["top"], top: ["exit", "latch"], latch: ["top", "exit"], exit: [] };
    expect(layOut(edges).order).toBe("entry top latch exit");
  });
});

describe("branches", () => {
  it("skip empty blocks, and vanish when both ways meet", () => {
    const { fn, blocks, namesOf } = functionFromEdges({
      entry: ["a", "b"],
      a: ["c"],
      b: ["exit"],
      c: ["exit"],
      exit: [],
    });
    bypassEmptyBlocks(fn, toyMachine.instructions);
    expect(namesOf(fn.blocks)).toBe("entry exit");
    expect(opcodesOf(blocks.entry)).toEqual(["jump"]);
  });

  it("keep one block of an endless empty cycle", () => {
    const { fn, blocks, namesOf } = functionFromEdges({ entry: ["a"], a: ["b"], b: ["a"] });
    bypassEmptyBlocks(fn, toyMachine.instructions);
    expect(namesOf(fn.blocks)).toBe("entry a");
    expect(blocks.a.last.target).toBe(blocks.a);
  });

  it("return at once instead of jumping to a return", () => {
    const { fn, blocks } = functionFromEdges({ entry: ["a", "exit"], a: ["exit"], exit: [] });
    duplicateExits(fn);
    expect(opcodesOf(blocks.a)).toEqual(["ret"]);
    expect(opcodesOf(blocks.entry)).toEqual(["branch", "jump"]);
  });
});
