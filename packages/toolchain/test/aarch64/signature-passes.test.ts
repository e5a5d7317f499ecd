// Carry chains, huge blocks and merged addresses come from passes that know no machine.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { irOf, objectOf, run, scratch } from "../native.ts";
import { ARM, emulate, irOfFile, linkWithLld, linkWithOrdo, pathOf, textOf } from "./emulator.ts";

vi.setConfig({ testTimeout: 300_000 });

const BENCH = pathOf("../../../../tools/bench");
const mnemonicsOf = (text) => [...text.matchAll(/^\t([a-z]\S*)/gm)].map(([, name]) => name);

test.each(readdirSync(`${BENCH}/carries`))("%s is one chain for each sum", async (name) => {
  const source = readFileSync(`${BENCH}/carries/${name}`, "utf8");
  const [, kind, chains, links] = /x86_64 (add|sub)=(\d+) \w+=(\d+)/.exec(source);
  const arithmetic = mnemonicsOf(await textOf(source, { passes: undefined })).filter(
    (each) => !/^(ld|st|mov|ret|cset)/.test(each),
  );
  const [first, next] = kind === "add" ? ["adds", "adcs"] : ["subs", "sbcs"];
  const chain = links === "0" ? [kind] : [first, ...new Array(links / chains).fill(next)];
  expect(arithmetic).toEqual(new Array(Number(chains)).fill(chain).flat());
});

test("limbs give what clang's unoptimized code gives", async () => {
  const path = pathOf("../selection/bignums.c");
  run("clang-22", [...ARM.flags, "-c", path, "-o", scratch("peer.o")]);
  run("clang-22", [...ARM.flags, "-DDRIVER", "-c", path, "-o", scratch("driver.o")]);
  const outputOf = (object) => emulate(linkWithLld(object, scratch("driver.o")));
  const ir = irOfFile(path, "-O2", "-fno-strict-aliasing", "-Xclang", "-disable-llvm-passes");
  expect(outputOf(await objectOf(ir, ARM, { passes: undefined }))).toBe(outputOf(scratch("peer.o")));
});

test("a quotient and a remainder are one call, however many share the divisor", async () => {
  const source = `void f(unsigned __int128 *p, unsigned __int128 d) {
    _Pragma("unroll") for (int i = 0; i < 32; i += 2) p[i + 1] = p[i] % d, p[i] /= d; }`;
  const text = await textOf(irOf(source, ARM, "-O2", "-Xclang", "-disable-llvm-passes"), { passes: undefined });
  expect(text.match(/bl __\w+/g)).toEqual(new Array(16).fill("bl __udivti3"));
});

/** Enough that offsets outgrow the instructions. */
const STEPS = 4500;

test.each([
  ["loads-then-stores", 2],
  ["strided-stores", 1],
  ["carry-chain", 4],
])("a huge block of %s takes %i instructions a step", async (shape, perStep) => {
  const source = run(process.execPath, [`${BENCH}/wide-block.mjs`, shape, `${STEPS}`]);
  const [hot] = (await textOf(source, { verifyEach: false })).split(".cfi_endproc");
  expect(mnemonicsOf(hot).length).toBeLessThan(perStep * STEPS + 50);
  run(
    "llc-22",
    ["-O0", `-mtriple=${ARM.triple}`, "-relocation-model=pic", "-filetype=obj", "-o", scratch("peer.o")],
    source,
  );
  const expected = emulate(linkWithLld(scratch("peer.o")));
  expect(emulate(await linkWithOrdo(source, { verifyEach: false }))).toBe(expected);
});

test("neighbouring addresses share one sum, since no access has both an index and an offset", async () => {
  const source = "int f(int *p, long i) { return p[i + 2] ^ p[i + 5] ^ p[i - 3]; }";
  const text = await textOf(irOf(source, ARM, "-O2", "-Xclang", "-disable-llvm-passes"), { passes: undefined });
  expect(mnemonicsOf(text).sort().join(" ")).toBe("add eor eor ldr ldr ldur ret");
});

test.each([
  ["a[i + 1] = b[i + 2];", 4],
  ["a[i] = b[i] + b[i + 1] + b[i + 2];", 9],
])("a loop of `%s` spends nothing on its addresses but their steps", async (body, most) => {
  const source = `void f(volatile int *a, volatile int *b, long n) { _Pragma("nounroll") for (long i = 0; i < n; i++) ${body} }`;
  const text = await textOf(irOf(source, ARM), { passes: undefined });
  const [loop] = /^(\.L\w+):\n(?:\t.*\n)*?\t.* \1$/m.exec(text);
  expect(mnemonicsOf(loop).length, loop).toBeLessThanOrEqual(most);
});
