// The test that every pass should have: random programs behave the same before and after it.
import { optimize } from "@ordo/driver";
import type { FileTestOptions } from "../files/index.ts";
import { interpret, runDifference } from "../interpreter/index.ts";
import { randomModule } from "./index.ts";

/**
 * Optimizes the random programs of the seeds 1 to `seeds` with the driver's `options`, verifying after each pass, and
 * rejects with the first seed whose behaviour changes. `ORDO_SEEDS` overrides `seeds`. It resolves to the passes'
 * summed statistics, by which a test can tell that its pass had work to do.
 */
export async function checkRandomPrograms(options: FileTestOptions, seeds = 40): Promise<Map<string, number>> {
  const statistics = new Map<string, number>();
  for (let seed = 1; seed <= Number(process.env.ORDO_SEEDS ?? seeds); seed++) {
    const module = randomModule(seed, { blocks: 20, hasUnusualTypes: seed % 3 === 0 });
    const before = interpret(module);
    try {
      const after = await optimize(module, { verifyEach: true, ...options, statistics });
      const difference = runDifference(before, interpret(after));
      if (difference !== undefined) throw new Error(difference);
    } catch (cause) {
      throw new Error(`the random program of seed ${seed} goes wrong: ${(cause as Error).message}`, { cause });
    }
  }
  return statistics;
}
