// How long a small function takes from the builder to its first call, in a process that has done that before.
import { Builder, Module, types } from "@ordo/core";
import { instantiate } from "@ordo/driver";
import { loadToolchain } from "@ordo/toolchain";
import { row } from "./processes.ts";

const ROUNDS = 200;

/** Each round builds another function, so that nothing can be kept from an earlier one. */
export async function measureInstantiate(): Promise<void> {
  const { plugins } = await loadToolchain();
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const module = new Module();
    const fn = module.addFunction("f", types.function(types.i32, [types.i32]));
    const builder = new Builder(fn.addBlock());
    builder.ret(builder.add(builder.mul(fn.arguments[0], fn.arguments[0]), round));
    const { exports } = await instantiate<{ f(x: number): number }>(module, { plugins });
    if (exports.f(3) !== 9 + round) throw new Error("the function gives a wrong result");
    times.push(performance.now() - start);
  }
  const later = times.slice(ROUNDS / 2).sort((a, b) => a - b);
  row(["From the builder to the first call", "Time"], true);
  row(["The first function of a process", `${times[0].toFixed(0)} ms`]);
  row(["A later one, median", `${later[later.length >> 1].toFixed(1)} ms`]);
}
