import { expect, test } from "vitest";
import { NodeTable } from "../../src/dag/identity.ts";

test("a node that dies and is made again does not lengthen its probe", () => {
  const table = new NodeTable();
  const nodes = [];
  for (let id = 0; id < 20; id++) {
    if (id > 0) nodes[id - 1].isDead = true;
    nodes.push({ id, isDead: false });
    table.add(5, nodes[id], nodes);
  }
  expect([table.probe(5, 0), table.probe(5, 1)]).toEqual([19, -1]);
});
