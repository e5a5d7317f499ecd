// Every small counted loop over four bits, against counting by hand.
import { compareIntegers, types } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { scalarEvolution } from "../../src/index.ts";

const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const signed = (value) => (value << 28) >> 28;
const holds = (predicate, a, b) => compareIntegers(predicate, 4, BigInt(a & 15), BigInt(b & 15));

function text({ predicate, step, flag, shape }) {
  return `define void @f(i4 %start, i4 %bound) ${flag === "mustprogress" ? flag : ""} {
    entry:
      %enter = icmp ${predicate} i4 %start, %bound
      br ${shape === "rotated" ? "i1 %enter, label %loop, label %exit" : "label %loop"}
    loop:
      %i = phi i4 [ %start, %entry ], [ %next, %loop ]
      %next = add ${flag === "mustprogress" ? "" : flag} i4 %i, ${step}
      %go = icmp ${predicate} i4 ${shape === "before" ? "%i" : "%next"}, %bound
      br i1 %go, label %loop, label %exit
    exit:
      ret void
  }`;
}

/** The values of `%i`; `undefined` if the run is undefined or skips the loop, and empty if it never ends. */
function run({ predicate, step, flag, shape }, start, bound) {
  if (shape === "rotated" && !holds(predicate, start, bound)) return undefined;
  const values = [];
  let isPoison = false;
  for (let i = start; values.length <= 16; i = (i + step) & 15) {
    values.push(i);
    if (isPoison) return undefined;
    isPoison = flag === "nsw" ? signed(i) + step !== signed(i + step) : flag === "nuw" && i + (step & 15) > 15;
    if (isPoison && shape !== "before") return undefined;
    if (!holds(predicate, shape === "before" ? i : i + step, bound)) return values;
  }
  return flag === "mustprogress" ? undefined : [];
}

function problemsOf(form) {
  const fn = parseModule(text(form)).getFunction("f");
  const evolution = fn.analysis(scalarEvolution);
  const [loop] = evolution.forest.all;
  const counter = evolution.of(loop.header.first);
  const count = evolution.backedgeCount(loop);
  const range = evolution.range(counter);
  const problems = [];
  for (let inputs = 0; inputs < 256; inputs++) {
    const given = [inputs & 15, inputs >> 4];
    const values = run(form, ...given);
    if (values === undefined) continue;
    const fail = (what) => problems.push(`${what} for ${JSON.stringify(form)} from ${given.join(" to ")}`);
    const argument = ({ value }) =>
      value?.kind === "argument" ? evolution.constant(types.int(4), given[value.index]) : undefined;
    if (count && Number(evolution.substitute(count, argument).constant.value) !== values.length - 1)
      fail(`count ${count}`);
    if (evolution.maximumBackedgeCount(loop) < values.length - 1) fail("maximum");
    if (!values.every((value) => range.has(BigInt(value)))) fail("range");
    for (const read of [signed, Number]) {
      const wraps = values.length === 0 || read(values.at(-1)) !== read(values[0]) + form.step * (values.length - 1);
      if (wraps && evolution.neverWraps(counter, read === signed)) fail("wrap flag");
    }
  }
  return { problems, isCounted: count !== undefined };
}

test.each(["rotated", "after", "before"])(
  "counts, ranges and wrap flags are right in loops of the shape %s",
  { timeout: 60_000 },
  (shape) => {
    const results = PREDICATES.flatMap((predicate) =>
      [1, -1, 2, -2, 3, -4, 6].flatMap((step) =>
        ["", "nsw", "nuw", "mustprogress"].map((flag) => problemsOf({ predicate, step, flag, shape })),
      ),
    );
    expect(results.flatMap(({ problems }) => problems.slice(0, 1))).toEqual([]);
    expect(results.filter(({ isCounted }) => isCounted).length).toBeGreaterThan(60);
  },
);
