// The `difftest` command.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { OptimizationLevel } from "@ordo/core";
import { GENERATORS, type Subject } from "./generators.ts";
import { reduce } from "./reduce.ts";
import { TARGETS } from "./targets.ts";
import { blame, failureOf, type Setup, WRONG_OUTPUT } from "./trial.ts";

const USAGE = `usage: npm run difftest -- ${Object.keys(GENERATORS).join("|")} [--seeds 1-100]
       [--target ${Object.keys(TARGETS).join("|")}]...
       [--level 0|1|2|3]... [--verify] [--reduce] [--out FOLDER]`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: "string", default: "1-100" },
    target: { type: "string", multiple: true, default: Object.keys(TARGETS) },
    level: { type: "string", multiple: true, default: ["0", "2"] },
    verify: { type: "boolean", default: false },
    reduce: { type: "boolean", default: false },
    out: { type: "string", default: "difftest-failures" },
  },
});
const [name] = positionals;
if (!Object.hasOwn(GENERATORS, name) || options.target.some((target) => !Object.hasOwn(TARGETS, target))) {
  console.error(USAGE);
  process.exit(2);
}

async function report(label: string, failure: string, subject: Subject, setup: Setup): Promise<void> {
  const file = join(options.out, `${label}.ll`);
  const cause = failure === WRONG_OUTPUT ? `${failure} after ${await blame(subject, setup)}` : failure;
  const { ir, expected } = options.reduce ? await reduce(subject, setup) : subject;
  mkdirSync(options.out, { recursive: true });
  writeFileSync(file, `; It must print ${JSON.stringify(expected)}\n${ir}`);
  console.log(`${file}: ${cause}`);
}

const [first, last = first] = options.seeds.split("-").map(Number);
const tally = { passed: 0, failed: 0, skipped: 0 };
for (let seed = first; seed <= last; seed++) {
  for (const target of options.target) {
    const subject = GENERATORS[name](seed, target);
    if (subject === undefined) tally.skipped += options.level.length;
    for (const level of subject === undefined ? [] : options.level) {
      const setup = { target, level: Number(level) as OptimizationLevel, options: { verifyEach: options.verify } };
      const failure = await failureOf(subject!, setup);
      tally[failure === undefined ? "passed" : "failed"]++;
      if (failure !== undefined) await report(`${name}-${seed}-${target}-O${level}`, failure, subject!, setup);
    }
  }
  if (seed % 50 === 0) console.error(`seed ${seed}: ${tally.failed} failed so far`);
}
console.log(`${tally.passed} passed, ${tally.failed} failed, ${tally.skipped} skipped`);
process.exitCode = tally.failed === 0 && tally.passed > 0 ? 0 : 1;
