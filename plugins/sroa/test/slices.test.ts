// Random accesses, copies and fills at overlapping offsets, which programs in source languages seldom make.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 400);

const SIZE = 24;
const SLOTS = { "%a": "[24 x i8]", "%b": "{ i32, float, i64, double }", "%c": "[3 x <2 x i32>]" };
const TYPES = Object.entries({
  i8: 1,
  i16: 2,
  i24: 3,
  i32: 4,
  float: 4,
  i64: 8,
  double: 8,
  "<2 x float>": 8,
  "<4 x i16>": 8,
  "<4 x i32>": 16,
  i128: 16,
  "{ i32, i32 }": 8,
});

function randomProgram(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 12) % limit;
  };
  const slots = Object.keys(SLOTS);
  const lines = Object.entries(SLOTS).map(([name, type]) => `${name} = alloca ${type}`);
  const define = (text: string) => `%v${lines.push(`%v${lines.length} = ${text}`) - 1}`;
  const within = (object: string, size: number) =>
    define(`getelementptr i8, ptr ${object}, i64 ${below(SIZE - size + 1) & -(1 << below(4))}`);
  const copy = (to: string, from: string, size: number) =>
    lines.push(`call void @llvm.memcpy.p0.p0.i64(ptr ${to}, ptr ${from}, i64 ${size}, i1 false)`);
  for (const slot of slots) copy(slot, "@input", SIZE);
  for (let step = 0; step < 8; step++) {
    const [from, to] = [["@input", ...slots][below(4)], [...slots, "@output"][below(4)]];
    const [type, size] = TYPES[below(TYPES.length)];
    const length = 1 + below(SIZE);
    const form = below(6);
    lines.push(`br i1 ${below(4) > 0}, label %do${step}, label %next${step}`, `do${step}:`);
    if (form === 0)
      lines.push(
        `call void @llvm.memset.p0.i64(ptr ${within(to, length)}, i8 ${below(2) ? "%byte" : 7}, i64 ${length}, i1 false)`,
      );
    else if (form === 1 && from !== to) copy(within(to, length), within(from, length), length);
    else
      lines.push(
        `store ${type} ${define(`load ${type}, ptr ${within(from, size)}, align 1`)}, ptr ${within(to, size)}, align 1`,
      );
    lines.push(`br label %next${step}`, `next${step}:`);
  }
  copy("@last", slots[below(3)], SIZE);
  return `target datalayout = "e-i64:64"
    @input = global [24 x i8] c"abcdefghijklmnopqrstuvwx"
    @output = global [24 x i8] zeroinitializer
    @last = global [24 x i8] zeroinitializer
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    define void @main(i8 %byte) {\n${lines.join("\n")}\nret void\n}`;
}

test("split slots hold the same bytes", async () => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const text = randomProgram(seed);
    const after = await optimize(text, { plugins, passes: "sroa", verifyEach: true, statistics });
    expect(
      runDifference(interpret(parseModule(text), { args: [200] }), interpret(after, { args: [200] })),
      text,
    ).toBeUndefined();
  }
  expect(statistics.get("sroa.promoted")).toBeGreaterThan(SEEDS);
}, 600_000);
