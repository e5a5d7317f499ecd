// The code that the WebAssembly target makes, run under WASI. ORDO_OPERATIONS=all runs the whole catalogue.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { generate, irOf, randomNumbers } from "../native.ts";
import { catalogue } from "../operations/catalogue.ts";
import { programFor, randomSource } from "../operations/program.ts";
import { outputOf, WASI } from "./wasi.ts";

const ONE_IN = process.env.ORDO_OPERATIONS === "all" ? 1 : 48;
const SIMD = { features: "+simd128" };
const unoptimized = (source, ...flags) => irOf(source, WASI, "-O2", "-Xclang", "-disable-llvm-passes", ...flags);

describe("the programs that need no x86, thread or exception", () => {
  const folder = fileURLToPath(new URL("../programs/", import.meta.url));
  const NATIVE =
    /^x86-|^frames-|\.cpp$|x87|setjmp|thread|float-environment|strict-|atomic|narrow-ext|sret|freeze-|aggregates|library-calls|volatile|to-64/;
  test.each(readdirSync(folder).filter((name) => !NATIVE.test(name)))("%s", async (name) => {
    const source = readFileSync(folder + name, "utf8");
    const own = /^\/\/ cflags: (.*)/m.exec(source)?.[1].split(" ") ?? [];
    const flags = ["-mtail-call", ...own];
    const text = name.endsWith(".ll") ? source : unoptimized(source, "-ffp-contract=off", ...flags);
    const peer = source.includes("// peer:") ? ["-O1", "-DPEER", ...flags, folder + name] : ["-mtail-call"];
    await outputOf(text, { level: 0, passes: undefined }, ...peer);
    await outputOf(text, { passes: undefined, emit: name.includes("quoted") ? "object" : "assembly" }, ...peer);
  });
});

test.each([
  ["the first version", { cpu: "mvp" }, /^[^<]/],
  ["scalars", {}, /^[^<]/],
  ["vectors without SIMD", {}, /^</],
  ["vectors with SIMD", SIMD, /^</],
])("operations agree with the interpreter: %s", { timeout: 600_000 }, async (name, options, pattern) => {
  const random = randomSource(name.length);
  const isChosen = ({ type, body }) =>
    pattern.test(type) && !/x86_fp80|bfloat/.test(type + body) && random(ONE_IN) === 0;
  const operations = [...catalogue.values()].flat().filter(isChosen);
  const text = programFor(operations, 12, random).replace("@main()", "@__main_void()");
  const wrong = [...(await outputOf(text, options)).matchAll(/^(\d+) /gm)];
  expect(wrong.map(([, number]) => operations[number].body)).toEqual([]);
});

test("any graph of blocks keeps its paths, however many ways lead into its loops", async () => {
  const random = randomNumbers(1);
  const graphs = Array.from({ length: 60 }, (_, size) =>
    Array.from({ length: size + 2 }, () => Array.from({ length: 1 + (random() % 3) }, () => random() % (size + 2))),
  );
  const walk = (graph) => {
    let hash = 1;
    for (let [at, fuel] = [0, 200]; --fuel > 0; at = graph[at][(hash >>> 8) % graph[at].length])
      hash = (Math.imul(hash, 1103515245) + at + 1) >>> 0;
    return `${hash}\n`;
  };
  const block = (targets, at) => `b${at}: if (!--fuel) return hash; hash = hash * 1103515245 + ${at + 1};
    switch ((hash >> 8) % ${targets.length}) { ${targets.map((to, i) => `${i ? `case ${i}` : "default"}: goto b${to};`).join(" ")} }`;
  const source = `int printf(const char *, ...);
    ${graphs.map((graph, i) => `unsigned f${i}(unsigned hash, int fuel) { ${graph.map(block).join("\n")} }`).join("\n")}
    int main(void) { ${graphs.map((_, i) => `printf("%u\\n", f${i}(1, 200));`).join("")} }`;
  for (const passes of ["verify", "sroa,simplifycfg"])
    expect(await outputOf(unoptimized(source), { passes })).toBe(graphs.map(walk).join(""));
});

test.each([
  ["setjmp", "int setjmp(void *); int f(void *p) { return setjmp(p); }"],
  ["inline assembly", 'void f(void) { __asm__("nop"); }'],
])("%s is refused by name", async (name, source) => {
  await expect(generate(unoptimized(source), WASI, { emit: "assembly" })).rejects.toThrow(`${name} on WebAssembly`);
});
