// Each utility of `@ordo/transform`, by itself, on random programs: the IR stays valid, the program behaves the same,
// and the result has the form that the utility promises. These live here because the test kit depends on the package.
import { loops, scalarEvolution } from "@ordo/analysis";
import { Builder, constants, dominators, verifyModule } from "@ordo/core";
import { interpret, randomModule, runDifference } from "@ordo/testkit";
import {
  blockOfUse,
  canCopyLoop,
  canExpand,
  canonicalizeLoops,
  closeLoop,
  Expander,
  foldTerminator,
  inlineCall,
  inliningObstacle,
  mergeIntoPredecessor,
  promoteSlots,
  removeDeadCode,
  removeUnreachableBlocks,
  SsaUpdater,
  splitBlock,
  splitEdge,
  splitPredecessors,
  versionLoop,
} from "@ordo/transform";
import { expect, test } from "vitest";

/** `change` returns how many times it did its work on a function, so that a test cannot pass by doing nothing. */
function onRandomPrograms(name, change) {
  test(name, () => {
    let work = 0;
    for (let seed = 1; seed <= Number(process.env.ORDO_SEEDS ?? 25); seed++) {
      const module = randomModule(seed, { blocks: 20 });
      const before = interpret(module);
      for (const fn of module.functions) {
        if (fn.isDeclaration) continue;
        removeUnreachableBlocks(fn);
        work += change(fn, seed);
      }
      expect(verifyModule(module)?.message, `seed ${seed}`).toBeUndefined();
      expect(runDifference(before, interpret(module)), `seed ${seed}`).toBeUndefined();
    }
    expect(work).toBeGreaterThan(10);
  });
}

const sizeOf = (fn) => [...fn.instructions].length;

function canonicalLoopsOf(fn) {
  canonicalizeLoops(fn);
  return fn.analysis(loops).all;
}

/** Sends a value through a stack slot, so that there is SSA form to rebuild. */
function demote(phi) {
  const slot = new Builder(phi.function.entry.first).alloca(phi.type);
  for (const source of phi.incomingBlocks) new Builder(source.terminator).store(phi.incomingFor(source), slot);
  phi.replaceWith(new Builder(phi.block.firstInsertionPoint).load(phi.type, slot));
  return slot;
}

function splitAllEdges(fn) {
  const edges = [...fn.blocks].flatMap((from) => [...new Set(from.successors)].map((to) => [from, to]));
  return edges.filter(([from, to]) => splitEdge(from, to) !== undefined).length;
}

const phisOf = (fn) => [...fn.instructions].filter(({ kind }) => kind === "phi");

onRandomPrograms("splitting every edge leaves none that is critical", (fn) => {
  const count = splitAllEdges(fn);
  for (const { successors } of fn.blocks) {
    if (new Set(successors).size > 1)
      for (const target of successors) expect(new Set(target.predecessors).size).toBe(1);
  }
  return count;
});

onRandomPrograms("half the edges into each join can go through a block of their own", (fn) => {
  const joins = [...fn.blocks].filter(({ predecessors }) => predecessors.length > 2);
  for (const join of joins) {
    const sources = join.predecessors.filter((_, i) => i % 2 === 0);
    expect(new Set(splitPredecessors(join, sources).predecessors)).toEqual(new Set(sources));
  }
  return joins.length;
});

onRandomPrograms("merging undoes splitting", (fn) => {
  const size = sizeOf(fn);
  const points = [...fn.instructions].filter(({ kind, id }) => kind !== "phi" && kind !== "alloca" && id % 3 === 0);
  for (const tail of points.map((point) => splitBlock(point))) expect(mergeIntoPredecessor(tail)).toBe(true);
  expect(sizeOf(fn)).toBe(size);
  return points.length;
});

onRandomPrograms("a branch on a constant becomes a jump, and takes its dead arm with it", (fn, seed) => {
  const jumps = [...fn.blocks].filter(({ terminator }) => terminator.kind === "br");
  for (const block of jumps) {
    const { terminator } = block;
    const decoy = fn.addBlock();
    new Builder(decoy).unreachable();
    const [taken] = terminator.successors;
    new Builder(terminator).condBr(
      constants.bool(seed % 2 === 0),
      ...(seed % 2 === 0 ? [taken, decoy] : [decoy, taken]),
    );
    terminator.erase();
    expect(foldTerminator(block)).toBe(true);
  }
  expect(removeUnreachableBlocks(fn)).toBe(jumps.length);
  return jumps.length;
});

onRandomPrograms("removing dead code leaves only what an effect needs", (fn) => {
  const needed = new Set([...fn.instructions].filter(({ hasSideEffects }) => hasSideEffects));
  for (const { operands } of needed) for (const operand of operands) if (operand.isInstruction()) needed.add(operand);
  const count = removeDeadCode(fn);
  expect(sizeOf(fn)).toBe(needed.size);
  return count;
});

onRandomPrograms("slots that stand for phis are promoted with no more phis than there were", (fn) => {
  splitAllEdges(fn);
  const phis = phisOf(fn).filter(({ block }) => block.predecessors.length > 1);
  const count = phisOf(fn).length;
  const slots = phis.map(demote);
  expect(promoteSlots(fn, slots)).toBe(slots.length);
  expect(phisOf(fn).length).toBeLessThanOrEqual(count);
  return slots.length;
});

onRandomPrograms("the SSA updater finds again each phi from its entries", (fn) => {
  splitAllEdges(fn);
  const phis = phisOf(fn).filter((phi) => phi.block.predecessors.length > 1 && !phi.operands.includes(phi));
  for (const phi of phis) {
    const updater = new SsaUpdater(phi.type);
    for (const source of phi.incomingBlocks) updater.define(source, phi.incomingFor(source));
    phi.replaceWith(updater.valueAtStart(phi.block));
  }
  return phis.length;
});

onRandomPrograms("every loop becomes canonical, and none is gained or lost", (fn) => {
  const headers = fn.analysis(loops).all.map(({ header }) => header.id);
  const all = canonicalLoopsOf(fn);
  expect(all.map(({ header }) => header.id).sort()).toEqual(headers.sort());
  expect(all.filter((loop) => !loop.isCanonical).length).toBe(0);
  return all.length;
});

onRandomPrograms("the values of a closed loop are used only within it", (fn) => {
  const all = canonicalLoopsOf(fn);
  for (const loop of all) {
    closeLoop(loop);
    const uses = loop.blocks.flatMap((block) => [...block]).flatMap((instruction) => instruction.uses);
    expect(uses.filter((use) => !loop.contains(blockOfUse(use))).length).toBe(0);
  }
  return all.length;
});

onRandomPrograms("either version of a loop does what the loop did", (fn, seed) => {
  const all = canonicalLoopsOf(fn);
  const loop = all[seed % all.length];
  if (loop === undefined || !canCopyLoop(loop)) return 0;
  const copied = all.filter((other) => loop.containsLoop(other)).length;
  versionLoop(loop, constants.bool(seed % 3 === 0));
  expect(fn.analysis(loops).all.length).toBe(all.length + copied);
  return 1;
});

onRandomPrograms("the expansion of a value's evolution is that value", (fn) => {
  canonicalizeLoops(fn);
  const evolution = fn.analysis(scalarEvolution);
  const tree = fn.analysis(dominators);
  const expander = new Expander(evolution);
  const described = [...fn.instructions]
    .filter((value) => value.type.kind === "int" && value.isBinary())
    .map((value) => [value, evolution.of(value)])
    .filter(([, expression]) => expression.value === undefined && canExpand(expression));
  const expansions = described.map(([value, expression]) => [value, expander.expand(expression, value)]);
  for (const [value, expansion] of expansions) {
    expect(tree.isAvailableAt(expansion, value)).toBe(true);
    value.replaceAllUsesWith(expansion);
  }
  return expansions.length;
});

onRandomPrograms("every call can be inlined", (fn) => {
  const calls = [...fn.instructions].filter((call) => call.isCall() && inliningObstacle(call) === undefined);
  for (const call of calls) inlineCall(call);
  return calls.length;
});
