import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { Choices, interpret, runDifference, UndefinedBehaviour } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 400);
const TABLE = Array.from({ length: 251 }, (_, i) => `\\${i.toString(16).padStart(2, "0")}`)
  .join("")
  .repeat(16);

/** A loop that reads a table through a chain of steps. Its byte-wide indices often wrap, and have flags at random. */
function randomAddresses(seed) {
  const choices = new Choices(seed);
  const pointerBits = choices.pick([32, 64]);
  const lines = [];
  const emit = (text) => `%v${lines.push(`  %v${lines.length + 1} = ${text}`)}`;
  const index = (bits, depth) => {
    if (bits > 8 && (depth === 0 || choices.oneIn(2))) {
      return emit(`${choices.pick(["sext", "sext", "zext", "zext nneg"])} i8 ${index(8, depth)} to i${bits}`);
    }
    if (depth === 0) return choices.pick(["%i", "%k"]);
    const operation = choices.pick(["add", "add", "add", "sub", "mul", "shl", "or"]);
    const flag = operation === "or" ? choices.pick(["", "disjoint"]) : choices.pick(["", "nsw", "nsw", "nuw"]);
    const isScaling = operation === "mul" || operation === "shl";
    const other = isScaling ? choices.below(3) : choices.oneIn(2) ? choices.below(9) - 3 : index(bits, depth - 1);
    return emit(`${operation} ${flag} i${bits} ${index(bits, depth - 1)}, ${other}`);
  };
  let pointer = "getelementptr (i8, ptr @table, i32 2000)";
  for (let steps = 1 + choices.below(3); steps > 0; steps--) {
    const bits = choices.pick([8, 32, 64]);
    const count = choices.oneIn(4) ? choices.below(9) - 4 : index(bits, choices.below(3));
    const flag = choices.pick(["", "inbounds", "inbounds", "nusw"]);
    pointer = emit(`getelementptr ${flag} ${choices.pick(["i8", "i16", "i16"])}, ptr ${pointer}, i${bits} ${count}`);
  }
  const start = choices.pick([0, -2, 3, 125]);
  const text = `target datalayout = "e-p:${pointerBits}:${pointerBits}"
@table = constant [${251 * 16} x i8] c"${TABLE}"
define i8 @main(i8 %k) {
entry:
  br label %loop
loop:
  %i = phi i8 [ ${start}, %entry ], [ %next, %loop ]
  %hash = phi i8 [ 0, %entry ], [ %mixed, %loop ]
${lines.join("\n")}
  %byte = load i8, ptr ${pointer}
  %scaled = mul i8 %hash, 3
  %mixed = add i8 %scaled, %byte
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, ${BigInt.asIntN(8, BigInt(start + 4))}
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %mixed
}`;
  return { text, call: { args: [choices.pick([0, 1, 8, -3, 126])] } };
}

function definedRun(text, call) {
  try {
    return interpret(parseModule(text), call);
  } catch (error) {
    if (error instanceof UndefinedBehaviour) return undefined;
    throw error;
  }
}

test.each([
  ["instcombine-gep<merge=always>", "instcombine-gep.merged"],
  ["separate-const-offset-from-gep", "separate-const-offset-from-gep.offsets-separated"],
])("%s leaves random addresses where they were", { timeout: 600_000 }, async (passes, counter) => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { text, call } = randomAddresses(seed);
    const before = definedRun(text, call);
    if (before === undefined) continue;
    const after = await optimize(parseModule(text), { plugins, passes, verifyEach: true, statistics });
    expect(runDifference(before, interpret(after, call)), `seed ${seed}`).toBeUndefined();
  }
  expect(statistics.get(counter)).toBeGreaterThan(SEEDS / 10);
});
