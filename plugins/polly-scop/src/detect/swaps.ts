// A stencil often swaps two pointers after each step, so that no access has one base. Two steps together leave them as
// they were. While such a nest is modelled, a loop over pairs of steps stands before it, and leaves it the last one or two.
import { type Loop, scalarEvolution } from "@ordo/analysis";
import { type Block, Builder, constants, type PhiInstruction, type Value } from "@ordo/core";
import {
  addPhi,
  CloneMap,
  canCopyLoop,
  canExpand,
  cloneBlocks,
  Expander,
  foldTerminator,
  removeUnreachableBlocks,
  splitBlock,
} from "@ordo/transform";

function isSwapped(phi: PhiInstruction, { header, latch }: Loop): boolean {
  const other = phi.incomingFor(latch!);
  return other.kind === "phi" && other !== phi && other.block === header && other.incomingFor(latch!) === phi;
}

/** Writes one step with the given values of the header's phis, and returns those of the next. */
function writeStep(builder: Builder, loop: Loop, phis: readonly PhiInstruction[], values: readonly Value[]): Value[] {
  const copy = new CloneMap();
  for (const [i, phi] of phis.entries()) copy.setValue(phi, values[i]);
  cloneBlocks(loop.blocks, copy, loop.preheader!);
  builder.br(copy.block(loop.header));
  const latch = copy.block(loop.latch!);
  latch.terminator.erase();
  builder.moveTo(latch);
  return phis.map((phi) => copy.value(phi.incomingFor(loop.latch!)));
}

/**
 * If a nest swaps pointers, offers the header of a loop over pairs of its steps to `attempt`. That loop stays only if
 * the attempt succeeds. The loops of the function may be found anew.
 */
export function attemptInPairs(root: Loop, attempt: (header: Block) => boolean): void {
  const phis = [...root.header.phis];
  if (!phis.some((phi) => phi.type.kind === "pointer" && isSwapped(phi, root)) || !canCopyLoop(root)) return;
  const fn = root.header.function;
  const evolution = fn.analysis(scalarEvolution);
  const count = evolution.backedgeCount(root);
  if (count === undefined || count.type.bits < 2 || !canExpand(count)) return;
  const entry = root.preheader!;
  const pairs = new Expander(evolution).expand(
    evolution.divide(count, evolution.constant(count.type, 2)),
    entry.terminator,
  );
  const initials = phis.map((phi) => phi.incomingFor(entry));

  const rest = splitBlock(entry.terminator, "steps.rest");
  const [preheader, header] = ["steps.entry", "steps.pair"].map((name) => fn.addBlock(name, rest));
  entry.terminator.erase();
  const builder = new Builder(entry);
  const guard = builder.condBr(builder.icmp("sgt", pairs, 0), preheader, rest);
  builder.moveTo(preheader).br(header);
  const done = builder.moveTo(header).phi(pairs.type, [[0, preheader]]);
  const carried = phis.map((phi, i) =>
    isSwapped(phi, root) ? undefined : builder.phi(phi.type, [[initials[i], preheader]]),
  );
  const firsts = carried.map((phi, i) => phi ?? initials[i]);
  const lasts = writeStep(builder, root, phis, writeStep(builder, root, phis, firsts));
  const latch = builder.block;
  const next = builder.add(done, 1);
  done.addIncoming(next, latch);
  const exit = fn.addBlock("steps.exit", rest);
  builder.condBr(builder.icmp("ne", next, pairs), header, exit);
  builder.moveTo(exit).br(rest);
  for (const [i, phi] of phis.entries()) {
    if (carried[i] === undefined) continue;
    carried[i].addIncoming(lasts[i], latch);
    const resumed = addPhi(rest, phi.type, phi.name);
    resumed.addIncoming(initials[i], entry);
    resumed.addIncoming(lasts[i], exit);
    phi.setOperand(phi.incomingBlocks.indexOf(rest), resumed);
  }

  if (attempt(header)) return;
  guard.setOperand(0, constants.false);
  foldTerminator(entry);
  removeUnreachableBlocks(fn);
}
