import { expect, test } from "vitest";
import { MaskTree } from "../src/assign/mask-tree.ts";
import { randomSource } from "./random-problem.ts";

test("a mask tree answers as a plain array does, whatever it held before", () => {
  const tree = new MaskTree();
  const random = randomSource(1);
  for (const size of [5000, 2, 15, 16, 111, 112, 1008]) {
    const plain = new Array(size).fill(0);
    const range = () => {
      const from = random(size);
      return [from, from + 1 + random(random(2) ? size - from : Math.min(size - from, 4))];
    };
    tree.reset(size);
    for (let step = 0; step < 300; step++) {
      const bit = 1 << (28 + random(4));
      const adds = random(3) === 0;
      const [from, to] = range();
      tree[adds ? "add" : "remove"](from, to, bit);
      for (let at = from; at < to; at++) plain[at] = adds ? plain[at] | bit : plain[at] & ~bit;

      const [low, high] = range();
      const part = plain.slice(low, high);
      const found = part.findIndex((mask) => (mask & bit) !== 0);
      expect(tree.within(low, high)).toBe(part.reduce((union, mask) => union | mask));
      expect(Math.min(tree.find(low, high, bit), high)).toBe(found < 0 ? high : low + found);
    }
  }
});
