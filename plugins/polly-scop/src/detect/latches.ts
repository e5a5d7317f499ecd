// Gives an outer loop its exit at the latch again. In a triangular nest, the guard of the last inner loop is often the
// outer loop's own test, and jump threading then leaves the outer loop from that guard. Sending that edge to a latch
// that repeats the test changes no behaviour.
import { type Loop, loops } from "@ordo/analysis";
import { type Block, Builder, constants, dominators, type IrFunction, type Value } from "@ordo/core";
import { addPhi } from "@ordo/transform";
import { isTooLarge, objectionToContents } from "./shape.ts";

const MAX_RESTORED = 16;

/** The block that leaves the loop early, by a test whose outcome the latch shares. */
function earlyExitOf(loop: Loop): Block | undefined {
  if (loop.height === 0 || isTooLarge(loop)) return undefined;
  const { latch, header, children } = loop;
  const early = loop.exitingBlocks.filter((block) => block !== latch);
  if (latch === undefined || early.length !== 1 || loop.exitBlocks.length !== 1) return undefined;
  const [test, last] = [early[0].terminator, latch.terminator];
  if (test.kind !== "condbr" || children.some((child) => child.contains(early[0]) || child.contains(latch)))
    return undefined;
  const isRepeated =
    last.kind === "condbr" &&
    last.condition === test.condition &&
    (last.trueTarget === header) === loop.contains(test.trueTarget);
  if (last.kind !== "br" && !(isRepeated && loop.isExiting(latch))) return undefined;
  if (!header.function.analysis(dominators).dominates(early[0], latch)) return undefined;
  return objectionToContents(loop) === undefined ? early[0] : undefined;
}

function restore(loop: Loop, early: Block): void {
  const { header } = loop;
  const fn = header.function;
  const [latch, exit, test] = [loop.latch!, loop.exitBlocks[0], early.terminator];
  const tree = fn.analysis(dominators);
  const merged = fn.addBlock("loop.latch", latch.next);
  const isLatchExiting = loop.isExiting(latch);
  const join = (leaving: Value, staying: Value): Value => {
    if (leaving === staying) return leaving;
    const phi = addPhi(merged, leaving.type);
    phi.addIncoming(leaving, early);
    phi.addIncoming(staying, latch);
    return phi;
  };
  for (const phi of header.phis) {
    const next = phi.incomingFor(latch);
    phi.addIncoming(tree.isAvailableAt(next, test) ? next : join(constants.poison(next.type), next), merged);
  }
  for (const phi of exit.phis) {
    phi.addIncoming(join(phi.incomingFor(early), phi.incomingFor(isLatchExiting ? latch : early)), merged);
  }
  header.removePhiEntries(latch);
  exit.removePhiEntries(early);
  if (isLatchExiting) exit.removePhiEntries(latch);
  const [ifTrue, ifFalse] = test.successors.map((next) => (next === exit ? exit : header));
  const old = latch.terminator;
  new Builder(merged).condBr(test.operand(0), ifTrue, ifFalse).setMetadata("llvm.loop", old.getMetadata("llvm.loop"));
  new Builder(old).br(merged);
  old.erase();
  test.replaceSuccessor(exit, merged);
}

/** Moves the exits of the function's outer loops to their latches, where that is possible. */
export function restoreLatches(fn: IrFunction): void {
  for (let restored = 0; restored < MAX_RESTORED; restored++) {
    const loop = fn.analysis(loops).all.find((each) => earlyExitOf(each) !== undefined);
    if (loop === undefined) return;
    restore(loop, earlyExitOf(loop)!);
  }
}
