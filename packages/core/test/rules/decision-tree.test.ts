import { DecisionTree } from "@ordo/core";
import { expect, test } from "vitest";

let state = 1;
const below = (limit) => {
  state = (state * 48_271) % 0x7fffffff;
  return state % limit;
};

/** The tags 0 and 1 are leaves, and the others have two operands. */
function randomNode(depth) {
  const tag = below(depth === 0 ? 2 : 5);
  return { tag, operands: tag < 2 ? [] : [randomNode(depth - 1), randomNode(depth - 1)] };
}

function randomShape(depth) {
  if (depth === 0 || below(4) === 0) return { tags: below(2) === 0 ? undefined : [below(2)], operands: [] };
  return { tags: [2 + below(3), 2 + below(3)], operands: [randomShape(depth - 1), randomShape(depth - 1)] };
}

const fits = ({ tags, operands }, node) =>
  (tags?.includes(node.tag) ?? true) && operands.every((shape, i) => fits(shape, node.operands[i]));

test("finds exactly the patterns that fit, in order, and reads no value twice", () => {
  const patterns = Array.from({ length: 60 }, (_, item) => ({ shape: randomShape(3), item }));
  const tree = new DecisionTree(patterns);
  for (let i = 0; i < 500; i++) {
    const node = randomNode(4);
    const read = [];
    const found = tree.find(node, { tag: (each) => read.push(each) && each.tag, operand: (of, at) => of.operands[at] });
    expect(found).toEqual(patterns.filter(({ shape }) => fits(shape, node)).map(({ item }) => item));
    expect(new Set(read).size).toBe(read.length);
  }
});
