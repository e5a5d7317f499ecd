// The command runs from the image, which is built from the sources in a way of its own. Most tests run the packages.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { expect, test } from "vitest";
import { irOf, run, scratch, TARGETS, toolchain } from "./native.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

test("the image is current, and V8 takes its flags and its code cache", () => {
  const script = `const { loadImage } = require(${JSON.stringify(here("../bin/image.js"))});
console.log(loadImage(${JSON.stringify(here(".."))}).script.cachedDataRejected);`;
  expect(spawnSync(process.execPath, ["-e", script], { encoding: "utf8" })).toMatchObject({
    stdout: "false\n",
    stderr: "",
  });
});

test.each(TARGETS)(
  "the image writes the same object for $name as the packages",
  async (target) => {
    const source = readFileSync(here("../../../tools/bench/corpus/sprintf.c"), "utf8");
    const name = scratch("sprintf.ll");
    writeFileSync(name, irOf(source, target, "-Xclang", "-disable-llvm-passes"));
    run(process.execPath, [here("../bin/ordo.js"), "build", "-c", name, "-o", scratch("image.o")]);
    const object = await compile({ name, text: readFileSync(name) }, { ...toolchain, emit: "object" });
    expect(readFileSync(scratch("image.o")).equals(object)).toBe(true);
  },
  60_000,
);
