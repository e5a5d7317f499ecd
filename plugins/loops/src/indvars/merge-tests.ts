// A latch that tests several counters at once, as in `i < n && i < 258`, needs only one test: of the least count.
import { isNeverPoison, type Loop, type ScalarEvolution } from "@ordo/analysis";
import { Builder, constants } from "@ordo/core";
import { addCounter, canExpand, type Expander, expansionCost } from "@ordo/transform";

const MAX_COST = 6;

/** Replaces the latch's tests by one, if there are several and all are counted. Returns whether it did. */
export function mergeLatchTests(loop: Loop, evolution: ScalarEvolution, expander: Expander): boolean {
  const { terminator } = loop.latch!;
  if (terminator.kind !== "condbr" || terminator.condition.kind === "icmp" || loop.height > 0) return false;
  const type = evolution.layout.indexType;
  const tests = evolution.exitCounts(loop).filter(({ block }) => block === terminator.block);
  if (tests.length < 2 || !tests.every(({ exact }) => exact && exact.type.bits <= type.bits && canExpand(exact)))
    return false;
  const counts = tests.map(({ exact }) => evolution.resize(exact!, type, false, loop.header));
  if (counts.reduce((cost, count) => cost + expansionCost(count), 0) > MAX_COST) return false;

  const entry = loop.preheader!.terminator;
  const builder = new Builder(entry);
  const least = counts
    .map((count) => expander.expand(count, entry))
    .reduce((earlier, count) =>
      // A later bound may be poison in a run that the first test ends at once.
      builder.intrinsic("umin", [earlier, isNeverPoison(count) ? count : builder.freeze(count)]),
    );
  const trips = builder.add(least, 1);
  const counter = addCounter(loop, constants.int(type, 0), constants.int(type, 1));
  const predicate = loop.contains(terminator.trueTarget) ? "ne" : "eq";
  terminator.setOperand(0, builder.moveTo(terminator).icmp(predicate, counter.incomingFor(terminator.block), trips));
  return true;
}
