// `once` compiles the job on standard input. `grow` compiles many modules, and prints the heap's size early and late.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";

const toolchain = await loadToolchain();

function moduleNumbered(number) {
  const lines = [`%record = type { [${number + 1} x i8], i64 }`, "@cell = global %record zeroinitializer"];
  const numbers = Array.from({ length: 600 }, (_, i) => `i64 ${number * 100_003 + i}`);
  lines.push(`@table = constant [600 x i64] [${numbers}]`);
  lines.push(`@pair = global { ptr, [2 x i32] } { ptr @f, [2 x i32] [i32 ${number}, i32 1] }`);
  lines.push(`define i64 @f(i64 range(i64 0, ${number + 9}) %x) {`, `%a = and i64 %x, ${number * 77 + 5}`);
  lines.push(
    `%b = mul i64 %a, ${number * 1021 + 3}`,
    "store i64 %b, ptr getelementptr (%record, ptr @cell, i64 0, i32 1)",
  );
  return [...lines, "ret i64 %b", "}"].join("\n");
}

async function heapAfter(from, to) {
  for (let number = from; number < to; number++)
    await compile(moduleNumbered(number), { ...toolchain, emit: "object" });
  // A table drops its entries in a task that follows the collection of their values.
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setTimeout(10);
  }
  return process.memoryUsage().heapUsed;
}

if (process.argv[2] === "grow") console.log(JSON.stringify([await heapAfter(0, 60), await heapAfter(60, 260)]));
else {
  const { text, options } = JSON.parse(readFileSync(0, "utf8"));
  process.stdout.write(await compile(text, { ...toolchain, ...options }));
}
