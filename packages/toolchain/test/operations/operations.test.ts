// Runs a seeded slice of the catalogue on both targets, against the interpreter. ORDO_OPERATIONS=all runs the whole.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { afterAll, expect, test } from "vitest";
import { catalogue } from "./catalogue.ts";
import { programFor, randomSource } from "./program.ts";

const ONE_IN = process.env.ORDO_OPERATIONS === "all" ? 1 : 32;
const SAMPLES = 16;

const toolchain = await loadToolchain();
const scratch = mkdtempSync(join(tmpdir(), "ordo-operations-"));
afterAll(() => rmSync(scratch, { recursive: true }));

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
  const output = join(scratch, "operations");
  for (const triple of ["x86_64-unknown-linux-gnu", "i386-unknown-linux-gnu"]) {
    for (const level of [0, 2]) {
      await compile(input, {
        ...toolchain,
        triple,
        level,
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
