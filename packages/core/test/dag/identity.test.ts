import { expect, test } from "vitest";
import { NodeTable } from "../../src/dag/identity.ts";

const type = { id: 1 };
const leaf = (id) => ({
  id,
  kindIndex: 3,
  type,
  operand0: null,
  operand1: null,
  operand2: null,
  moreUses: null,
  detail: null,
  immediate: 0,
  isDead: false,
});
const find = (table, nodes) => table.find(nodes, 3, type, null, null, null, null, 0);

test("a node that dies and is made again does not lengthen its probe", () => {
  const table = new NodeTable();
  const nodes = [];
  for (let id = 0; id < 20; id++) {
    if (id > 0) nodes[id - 1].isDead = true;
    expect(find(table, nodes)).toBeUndefined();
    nodes.push(leaf(id));
    table.addMissing(id, nodes);
  }
  expect(find(table, nodes)).toBe(nodes[19]);
  expect(table.slots.filter((slot) => slot !== 0)).toHaveLength(1);
});

test("clearing forgets every node, though the next block uses the same ids", () => {
  const table = new NodeTable();
  const nodes = [leaf(0)];
  find(table, nodes);
  table.addMissing(0, nodes);
  table.clear(nodes.length);
  expect(find(table, [leaf(0)])).toBeUndefined();
});
