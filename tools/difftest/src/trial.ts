// Compiling a subject with Ordo and judging the result, and finding the pass that is to blame for a wrong one.
import type { OptimizationLevel } from "@ordo/core";
import type { Options } from "@ordo/driver";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import type { Subject } from "./generators.ts";
import { observe, scratch } from "./processes.ts";
import { TARGETS } from "./targets.ts";

/** How a subject is compiled. */
export interface Setup {
  readonly target: string;
  readonly level: OptimizationLevel;
  /** Further options for the driver, such as `verifyEach` or other plugins. */
  readonly options?: Options;
}

/** The verdict on a program that compiles but misbehaves. */
export const WRONG_OUTPUT = "wrong output";
const RUN_SECONDS = 5;

const toolchain = loadToolchain();

/** What goes wrong with the subject: {@link WRONG_OUTPUT}, or the compiler's error; `undefined` if nothing does. */
export async function failureOf(
  { ir, expected }: Subject,
  { target, level, options }: Setup,
): Promise<string | undefined> {
  const executable = scratch("subject");
  const settings = { ...(await toolchain), ...TARGETS[target].options, level, ...options };
  try {
    await compile(ir, { ...settings, output: executable });
  } catch (error) {
    return (error as Error).message.split("\n")[0];
  }
  return observe(executable, TARGETS[target], RUN_SECONDS) === expected ? undefined : WRONG_OUTPUT;
}

/** The first run of a pass after which a failing subject fails, by bisection. */
export async function blame(subject: Subject, setup: Setup): Promise<string> {
  const failsWithin = async (bisectLimit: number, log: (line: string) => void = () => {}): Promise<boolean> =>
    (await failureOf(subject, { ...setup, options: { ...setup.options, bisectLimit, log } })) !== undefined;
  if (await failsWithin(0)) return "the back end, with no optional pass";
  const runs: string[] = [];
  await failsWithin(-1, (line) => runs.push(...(/^BISECT: running pass \(\d+\) (.*)/.exec(line)?.slice(1) ?? [])));
  let [good, bad] = [0, runs.length];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (await failsWithin(middle)) bad = middle;
    else good = middle;
  }
  return `${runs[bad - 1]} (-opt-bisect-limit=${bad})`;
}
