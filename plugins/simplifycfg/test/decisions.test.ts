// Random graphs of tests on a small integer, with phis of constants: the shapes that switches, lookup tables, threading
// and ranges are about. Each is run on every value that the tests tell apart.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 400);
const PREDICATES = ["eq", "eq", "eq", "ne", "ult", "sgt", "slt"];
const PASSES = "correlated-propagation,simplifycfg,simplifycfg<move-common=true;lookup-tables=true>";
const BLOCKS = 12;

function randomFunction(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 22695477) + 1) >>> 0;
    return (state >>> 14) % limit;
  };
  const sources: number[][] = Array.from({ length: BLOCKS + 1 }, () => []);
  const lines: string[] = [];
  for (let i = 0; i <= BLOCKS; i++) {
    if (i > 0 && sources[i].length === 0) continue;
    const target = () => {
      const next = Math.min(BLOCKS, i + 1 + below(below(2) ? 3 : BLOCKS));
      sources[next].push(i);
      return `label %b${next}`;
    };
    lines.push(`b${i}:`);
    const hasPhi = i === BLOCKS || (i > 0 && below(3) === 0);
    const values = new Map(sources[i].map((source) => [source, below(6) === 0 ? "%x" : below(9) - 2]));
    if (hasPhi)
      lines.push(`%p${i} = phi i8 ${sources[i].map((source) => `[ ${values.get(source)}, %b${source} ]`).join(", ")}`);
    const tested = hasPhi ? `%p${i}` : "%x";
    if (below(6) === 0) lines.push(`store i8 ${below(2) ? tested : i}, ptr @seen`);
    const form = below(6);
    if (i === BLOCKS) lines.push(`ret i8 ${tested}`);
    else if (form < 2) lines.push(`br ${target()}`);
    else if (form === 2) {
      const cases = new Set(Array.from({ length: 1 + below(6) }, () => below(9) - 2));
      lines.push(
        `switch i8 ${tested}, ${target()} [ ${[...cases].map((value) => `i8 ${value}, ${target()}`).join(" ")} ]`,
      );
    } else
      lines.push(
        `%c${i} = icmp ${PREDICATES[below(7)]} i8 ${tested}, ${below(9) - 2}`,
        `br i1 %c${i}, ${target()}, ${target()}`,
      );
  }
  return `@seen = global i8 99\ndefine i8 @main(i8 %x) {\n${lines.join("\n")}\n}`;
}

test("every input takes an equivalent path", async () => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const text = randomFunction(seed);
    const before = parseModule(text);
    const after = await optimize(text, { plugins, passes: PASSES, verifyEach: true, statistics });
    for (let x = -4; x <= 8; x++) {
      const difference = runDifference(interpret(before, { args: [x] }), interpret(after, { args: [x] }));
      if (difference !== undefined) expect.fail(`${text}\non ${x}, ${difference}`);
    }
  }
  for (const counter of ["threaded", "formed-switches", "lookup-tables", "merged-conditions", "sunk"]) {
    expect(statistics.get(`simplifycfg.${counter}`), counter).toBeGreaterThan(0);
  }
}, 600_000);
