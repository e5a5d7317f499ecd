// Runs a seeded slice of the catalogue on both targets, against the interpreter. ORDO_OPERATIONS=all runs the whole,
// and ORDO_CPU names a processor that the host can stand for.
import { spawnSync } from "node:child_process";
import { compile } from "@ordo/driver/node";
import { expect, test } from "vitest";
import { scratch, TARGETS, toolchain } from "../native.ts";
import { catalogue } from "./catalogue.ts";
import { programFor, randomSource } from "./program.ts";

const ONE_IN = process.env.ORDO_OPERATIONS === "all" ? 1 : 32;
const SAMPLES = 16;

const groups = {
  integers: (type) => /^i\d/.test(type),
  floats: (type) => !/^[i<]/.test(type),
  "vectors of integers": (type) => /x i\d/.test(type),
  "vectors of floats": (type) => /x [^i]/.test(type),
};

test.each(Object.keys(groups))("operations on %s agree with the interpreter", { timeout: 600_000 }, async (group) => {
  const random = randomSource(group.length);
  const operations = [...catalogue.values()].flat().filter(({ type }) => groups[group](type) && random(ONE_IN) === 0);
  const input = { name: "operations.ll", text: programFor(operations, SAMPLES, random) };
  const output = scratch("operations");
  for (const { triple } of TARGETS) {
    for (const level of [0, 2]) {
      await compile(input, {
        ...toolchain,
        triple,
        level,
        cpu: process.env.ORDO_CPU,
        passes: "verify",
        libraries: ["m"],
        verifyEach: true,
        output,
      });
      const { status, signal, stdout } = spawnSync(output, { encoding: "utf8", timeout: 30_000 });
      const wrong = [...stdout.matchAll(/^(\d+) /gm)].map(([, number]) => operations[number].body);
      expect({ wrong, status: signal ?? status }, `${triple} -O${level}`).toEqual({ wrong: [], status: 0 });
    }
  }
});
