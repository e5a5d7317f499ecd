// The `bench` command. Every figure is a ratio to a peer that is measured in the same run.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { measureCorpus } from "./corpus.ts";
import { measureInstantiate } from "./instantiate.ts";
import { measureNests } from "./nests.ts";
import { TARGETS } from "./programs.ts";
import { measureResident } from "./resident.ts";
import { measureGrowth, measureGvnOrder, measureScaling, measureStartUp } from "./scaling.ts";
import { measureAddresses, measureCarries, measureWideBlocks } from "./signature-passes.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    target: { type: "string", multiple: true, default: ["x86_64", "i386"] },
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "2" },
  },
});

const [only, rounds] = [new RegExp(options.only), Number(options.rounds)];
const onTargets = (measure: (target: string, only: RegExp, rounds: number) => void): (() => void)[] =>
  options.target.map((target) => () => measure(target, only, rounds));

const BENCHMARKS: Readonly<Record<string, readonly (() => void | Promise<void>)[]>> = {
  resident: [() => measureResident(only, rounds)],
  optimized: onTargets((target) => measureCorpus(target, 2, only, rounds)),
  unoptimized: onTargets((target) => measureCorpus(target, 0, only, rounds)),
  nests: onTargets(measureNests),
  carries: onTargets(measureCarries),
  "wide-blocks": onTargets(measureWideBlocks),
  addresses: onTargets(measureAddresses),
  scaling: [measureScaling],
  growth: [() => measureGrowth(only)],
  "start-up": [measureStartUp],
  instantiate: [measureInstantiate],
  "gvn-order": [measureGvnOrder],
};

const names = positionals.length > 0 ? positionals : Object.keys(BENCHMARKS);
if (
  names.some((name) => !Object.hasOwn(BENCHMARKS, name)) ||
  options.target.some((target) => !Object.hasOwn(TARGETS, target))
) {
  console.error(
    `usage: npm run bench -- [${Object.keys(BENCHMARKS).join("|")}]... [--target ${Object.keys(TARGETS).join("|")}] [--only REGEX] [--rounds N]`,
  );
  process.exit(2);
}
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const measure of names.flatMap((name) => BENCHMARKS[name])) {
  console.log();
  await measure();
}
