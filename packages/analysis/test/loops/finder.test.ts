// The loop finder against the definitions, on random graphs.
import { FoundLoop, findLoops } from "@ordo/analysis";
import { expect, test } from "vitest";

class Loop extends FoundLoop<{ id: number }> {}

function reachedFrom(start, next, isAllowed = (_) => true) {
  const reached = new Set([start]);
  for (const block of reached) for (const other of next(block)) if (isAllowed(other)) reached.add(other);
  return reached;
}

function randomGraph(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48_271 + 11) % 0x7fffffff;
    return state % limit;
  };
  const blocks = Array.from({ length: 3 + below(12) }, (_, id) => ({ id, successors: [], predecessors: [] }));
  for (const block of blocks) {
    for (let edges = 1 + below(2); edges > 0; edges--) {
      const target = blocks[1 + below(blocks.length - 1)];
      block.successors.push(target);
      target.predecessors.push(block);
    }
  }
  const [order, seen] = [[], new Set()];
  const visit = (block) => {
    seen.add(block);
    for (const target of block.successors) if (!seen.has(target)) visit(target);
    order.unshift(block);
  };
  visit(blocks[0]);
  return {
    reversePostorder: order,
    idLimit: blocks.length,
    edgesInto: (to) => to.predecessors,
    sourceOf: (from) => from,
  };
}

const ids = (blocks) => [...blocks].map(({ id }) => id).sort();

test("a cycle is all that reaches its header and is reached from it, without passing a block that comes earlier", () => {
  let irreducible = 0;
  for (let seed = 1; seed <= 300; seed++) {
    const graph = randomGraph(seed);
    const order = graph.reversePostorder;
    const layout = findLoops(graph, (header) => new Loop(header));
    expect(ids(layout.blocks)).toEqual(ids(order));
    if (!layout.isReducible) irreducible++;
    for (const [rank, header] of order.entries()) {
      const isLater = (block) => order.indexOf(block) >= rank;
      const ahead = reachedFrom(header, ({ successors }) => successors, isLater);
      const cycle = [
        ...reachedFrom(
          header,
          ({ predecessors }) => predecessors,
          (block) => ahead.has(block),
        ),
      ];
      const loop = layout.loops.find((each) => each.header === header);
      if (!header.predecessors.some((from) => ahead.has(from))) expect(loop).toBeUndefined();
      else expect(ids(layout.blocks.slice(loop.start, loop.end))).toEqual(ids(cycle));
    }
  }
  expect(irreducible).toBeGreaterThan(20);
});
