// Shows what sharing parameters saves, in operations on constraints. Run it in a built checkout, with node.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { offsetsKernel } from "./offsets.mjs";

const plugins = [loadPlugin(new URL("..", import.meta.url))];

async function measure(count, shares) {
  const statistics = new Map();
  const passes = `polly-scop<process-unprofitable=true;max-parameters=1000;share-parameters=${shares}>`;
  await optimize(parseModule(offsetsKernel(count)), { plugins, passes, statistics });
  const work = statistics.get("polly-scop.over-budget") ? "over budget" : statistics.get("polly-scop.operations");
  return `${statistics.get("polly-scop.max-parameters")} | ${work}`;
}

console.log("| Accesses | Parameters, shared | Operations | Parameters, not shared | Operations |");
console.log("| --- | --- | --- | --- | --- |");
for (const count of [3, 8, 16, 64]) {
  console.log(`| ${count} | ${await measure(count, true)} | ${await measure(count, false)} |`);
}
