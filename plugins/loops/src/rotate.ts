// Loop rotation turns `while (c) body` into `if (c) do body while (c)`: the header is copied into the preheader, and
// the original moves behind the latch. The body then runs whenever the loop is entered, so code can be hoisted from
// it, and each iteration takes one branch.
//
// Rotation leaves no new block behind, and touches no inner loop. Taking outer loops first, one forest serves them all.
import { isSafeToSpeculate, type Loop, simplifyInstruction, ValueFacts } from "@ordo/analysis";
import { type Block, defineFunctionPass, type FunctionPass, type Instruction, type Use, type Value } from "@ordo/core";
import {
  addPhi,
  blockOfUse,
  CloneMap,
  cloneBlocks,
  eraseIfDead,
  foldSingleEntryPhis,
  foldTerminator,
  isDuplicable,
  mergeIntoPredecessor,
  prepareToSpeculate,
  removeUnreachableBlocks,
  SsaUpdater,
} from "@ordo/transform";
import { declaresAliasScope } from "./licm/memory.ts";
import { loopsOf } from "./rounds.ts";
import { blockSize } from "./size.ts";

const MAX_FOLDED_LATCH_SIZE = 2;

function canRotate(loop: Loop, maxSize: number): boolean {
  const { header } = loop;
  if (header.terminator.kind !== "condbr" || !loop.isExiting(header) || header.isAddressTaken) return false;
  if (header.successors.some((successor) => loop.contains(successor) && successor.predecessors.length > 1))
    return false;
  for (const instruction of header) if (!isDuplicable(instruction) || instruction.kind === "alloca") return false;
  return blockSize(header) <= maxSize;
}

/** Makes the uses of a value of the old header see its copy when they are reached from the guard. */
function mergeWithCopy(original: Instruction, copy: Value, guard: Block, body: Block, loop: Loop): void {
  const { header } = loop;
  const inside: Use[] = [];
  const outside: Use[] = [];
  for (let use = original.firstUse; use !== null; use = use.next) {
    const block = blockOfUse(use);
    if (block !== header) (loop.contains(block) ? inside : outside).push(use);
  }
  if (inside.length + outside.length === 0) return;
  const phi = addPhi(body, original.type, original.name);
  phi.addIncoming(copy, guard);
  phi.addIncoming(original, header);
  for (const use of inside) use.set(phi);
  if (outside.length === 0) return;
  const updater = new SsaUpdater(original.type, original.name);
  updater.define(guard, copy);
  updater.define(header, original);
  updater.define(body, phi);
  for (const use of outside) updater.rewriteUse(use);
  if (!phi.hasUses) phi.erase();
}

/**
 * An alias scope holds within one run of the code that declares it. Once the header follows the body, the two belong
 * to different runs with no back edge between them to say so.
 */
function dropAliasScopes({ blocks }: Loop): void {
  for (const block of blocks) {
    for (const instruction of block) {
      instruction.setMetadata("alias.scope", undefined);
      instruction.setMetadata("noalias", undefined);
    }
  }
}

/** Rotates a loop, and returns the block that now guards it. */
function rotate(loop: Loop, preheader: Block, latch: Block, facts: ValueFacts): Block {
  const { header } = loop;
  const body = header.successors.find((successor) => loop.contains(successor))!;
  const exit = header.successors.find((successor) => successor !== body)!;
  foldSingleEntryPhis(body);
  const map = new CloneMap();
  for (const phi of header.phis) map.setValue(phi, phi.incomingFor(preheader));
  const [guard] = cloneBlocks([header], map, header);
  const copies = [...guard];
  if (copies.some(declaresAliasScope)) dropAliasScopes(loop);
  for (const phi of exit.phis) phi.addIncoming(map.value(phi.incomingFor(header)), guard);
  header.removePhiEntries(preheader);
  preheader.terminator.setSuccessor(0, guard);
  for (const original of header) if (original.hasUses) mergeWithCopy(original, map.value(original), guard, body, loop);

  header.terminator.setMetadata("llvm.loop", latch.terminator.getMetadata("llvm.loop"));
  latch.terminator.setMetadata("llvm.loop", undefined);
  foldSingleEntryPhis(header);
  if (!mergeIntoPredecessor(header)) header.moveAfter(latch);
  mergeIntoPredecessor(guard);
  for (const copy of copies) {
    const simpler = copy.hasSideEffects || !copy.isAttached ? undefined : simplifyInstruction(copy, facts);
    if (simpler !== undefined) copy.replaceWith(simpler);
  }
  for (const copy of copies) eraseIfDead(copy);
  return preheader;
}

/** Hoists a latch that only steps a counter into the exiting block before it, which becomes the latch. */
function foldLatch(loop: Loop, latch: Block): boolean {
  const exiting = latch.singlePredecessor;
  if (exiting?.terminator.kind !== "condbr" || !loop.isExiting(exiting) || latch.isAddressTaken) return false;
  if (latch.terminator.kind !== "br" || blockSize(latch) > MAX_FOLDED_LATCH_SIZE) return false;
  const steps = [...latch].slice(0, -1);
  const isCheap = (step: Instruction): boolean => step.isPure && step.kind !== "fdiv" && isSafeToSpeculate(step);
  if (!steps.every(isCheap)) return false;
  const { terminator } = exiting;
  for (const step of steps) {
    prepareToSpeculate(step);
    step.moveBefore(terminator);
  }
  terminator.setMetadata("llvm.loop", latch.terminator.getMetadata("llvm.loop"));
  loop.header.renamePhiEntries(latch, exiting);
  terminator.replaceSuccessor(latch, loop.header);
  latch.erase();
  return true;
}

/** The `loop-rotate` pass. */
export const loopRotate: FunctionPass<{ "header-size": number }> = defineFunctionPass((fn, context) => {
  const forest = loopsOf(fn);
  if (forest === undefined) return;
  const facts = new ValueFacts(fn);
  const maxSize = fn.hasAttribute("minsize") ? 2 : context.options["header-size"];
  const guards: Block[] = [];
  for (const loop of forest.all) {
    const { preheader, latch } = loop;
    if (preheader === undefined || latch === undefined || latch.terminator.kind !== "br") continue;
    if (canRotate(loop, maxSize)) {
      guards.push(rotate(loop, preheader, latch, facts));
      context.count("rotated");
    } else if (forest.loopOf(latch.predecessors[0]) === loop && foldLatch(loop, latch)) context.count("latches-folded");
  }
  let hasFolded = false;
  for (const guard of guards) if (guard.isAttached && foldTerminator(guard)) hasFolded = true;
  if (hasFolded) removeUnreachableBlocks(fn);
});
