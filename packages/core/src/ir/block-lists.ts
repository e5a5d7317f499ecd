// Finding a block among a phi's incoming blocks or a block's predecessors. Nearly all such lists are short, and are
// searched. A long one gets an index at its first search, so that visiting every edge of a huge join takes linear time.
import type { Block } from "./block.ts";

const LONGEST_SEARCHED = 64;

/** Where each block stands in a list. */
type Index = Map<Block, number[]>;

const indexes = new WeakMap<readonly Block[], Index>();

function enter(index: Index, block: Block, position: number): void {
  const positions = index.get(block);
  if (positions === undefined) index.set(block, [position]);
  else positions.push(position);
}

function withdraw(index: Index, block: Block, position: number): void {
  const positions = index.get(block)!;
  positions[positions.lastIndexOf(position)] = positions[positions.length - 1];
  positions.pop();
}

/** @internal A position at which `block` stands in `list`, or -1. */
export function positionIn(list: readonly Block[], block: Block): number {
  if (list.length <= LONGEST_SEARCHED) return list.indexOf(block);
  let index = indexes.get(list);
  if (index === undefined) {
    index = new Map();
    for (let position = 0; position < list.length; position++) enter(index, list[position], position);
    indexes.set(list, index);
  }
  return index.get(block)?.at(-1) ?? -1;
}

/** @internal Puts `block` at a position of `list`, which may be its end. */
export function putAt(list: Block[], position: number, block: Block): void {
  const index = list.length > LONGEST_SEARCHED ? indexes.get(list) : undefined;
  if (index !== undefined) {
    if (position < list.length) withdraw(index, list[position], position);
    enter(index, block, position);
  }
  list[position] = block;
}

/** @internal Removes an entry, by moving the last one into its place. */
export function removeAt(list: Block[], position: number): void {
  const last = list.length - 1;
  if (position < last) putAt(list, position, list[last]);
  const index = last >= LONGEST_SEARCHED ? indexes.get(list) : undefined;
  if (index !== undefined) {
    if (last === LONGEST_SEARCHED) indexes.delete(list);
    else withdraw(index, list[last], last);
  }
  list.pop();
}
