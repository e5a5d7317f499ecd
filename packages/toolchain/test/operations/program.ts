// A program that applies operations to tables of inputs, and prints each result that differs from the interpreter's.
import { floatFromNumber, floatInfinity, floatNaN } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, UndefinedBehaviour } from "@ordo/testkit";
import { isFloat, laneBitsOf, lengthOf, like, type Operation, scalarOf } from "./catalogue.ts";

export function randomSource(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return (limit: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
}

function randomBits(random, bits) {
  let value = 0n;
  for (let i = 0; i < bits; i += 16) value = (value << 16n) | BigInt(random(1 << 16));
  return BigInt.asUintN(bits, value);
}

function randomInteger(random, bits) {
  const near = BigInt(random(3) - 1);
  const choices = [near, (1n << BigInt(random(bits))) + near, (1n << BigInt(bits - 1)) + near];
  const value = choices[random(8)] ?? randomBits(random, random(2) ? bits : 1 + random(bits));
  return BigInt.asUintN(bits, random(4) === 0 ? -value : value);
}

function randomFloat(random, format, bits) {
  const sign = BigInt(random(2)) << BigInt(bits - 1);
  const special = [0n, floatInfinity(format), floatNaN(format), randomBits(random, 7)][random(16)];
  if (special !== undefined) return special | sign;
  const exponent = [random(8), random(70) - 4, random(300) - 150][random(3)];
  const value = floatFromNumber(format, random(3) === 0 ? 2 ** exponent : (random(2 ** 30) / 2 ** 30) * 2 ** exponent);
  const isOrdinary = value !== 0n && value < floatInfinity(format);
  return sign | (isOrdinary && random(2) ? value ^ randomBits(random, bits >> 1) : value);
}

function randomValue(random, type) {
  const bits = laneBitsOf(type);
  let value = 0n;
  for (let i = 0; i < lengthOf(type); i++) {
    value =
      (value << BigInt(bits)) |
      (isFloat(type) ? randomFloat(random, scalarOf(type), bits) : randomInteger(random, bits));
  }
  return value;
}

const bitsOf = (type) => lengthOf(type) * laneBitsOf(type);
const sizeOf = (type) => Math.ceil(bitsOf(type) / 8);
const bytes = (value, size) =>
  Array.from({ length: size }, (_, i) => `\\${((value >> BigInt(8 * i)) & 255n).toString(16).padStart(2, "0")}`).join(
    "",
  );

/** The body, ending in `%v`: the result, with zero for NaN since its bits may differ. */
function canonicalBody({ result, body }: Operation) {
  if (!isFloat(result)) return `${body}\n%v = bitcast ${result} %r to ${result}`;
  return `${body}\n%nan = fcmp uno ${result} %r, %r\n%v = select ${like(result, "i1")} %nan, ${result} zeroinitializer, ${result} %r`;
}

/** Intrinsics are declared under names that tell their overloads apart. */
function declareIntrinsics(text) {
  const declarations = new Map();
  const renamed = text.replace(/call (.*) @(llvm\.[\w.]+)\((.*)\)/g, (_, result, name, args) => {
    const parameters = args.split(", ").map((argument) => argument.match(/^(<.*?>|\w+)/)[0]);
    const suffixes = [result.match(/<.*?>|\w+/)[0], parameters[0]].map(
      (type) => `v${type[0] === "<" ? lengthOf(type) : 0}${scalarOf(type)}`,
    );
    const full = [name, ...suffixes].join(".");
    declarations.set(full, `declare ${result} @${full}(${parameters.join(", ")})`);
    return `call ${result} @${full}(${args})`;
  });
  return `${renamed}\n${[...declarations.values()].join("\n")}\n`;
}

function samplesOf(operation: Operation, count, random) {
  const { type, result } = operation;
  const [input, output] = [type, result].map((each) => `i${bitsOf(each)}`);
  const module = parseModule(
    declareIntrinsics(`define ${output} @main(${input} %a0, ${input} %b0, ${input} %c0) {\nentry:
      ${["a", "b", "c"].map((name) => `%${name} = bitcast ${input} %${name}0 to ${type}`).join("\n")}
      ${canonicalBody(operation)}\n%bits = bitcast ${result} %v to ${output}\nret ${output} %bits\n}`),
  );
  return Array.from({ length: count }).flatMap(() => {
    const args = [0, 1, 2].map(() => randomValue(random, type));
    if (random(6) === 0) args[1] = args[0] ^ BigInt(isFloat(type) ? 0 : random(2));
    try {
      const expected = interpret(module, { args }).result;
      return typeof expected === "bigint"
        ? [args.map((value) => bytes(value, sizeOf(type))).join("") + bytes(expected, sizeOf(result))]
        : [];
    } catch (error) {
      if (error instanceof UndefinedBehaviour) return [];
      throw error;
    }
  });
}

const DRIVER = `
@format = private constant [7 x i8] c"%d %d\\0A\\00"
declare i32 @printf(ptr, ...)
declare i32 @bcmp(ptr, ptr, ptr)
define internal void @check(i32 %number, ptr %operation, ptr %samples, i32 %count, i32 %input, i32 %output) noinline {
entry:
  %result = alloca [2048 x i8]
  %size = inttoptr i32 %output to ptr
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %following, %run ]
  %a = phi ptr [ %samples, %entry ], [ %next, %run ]
  %more = icmp ult i32 %i, %count
  br i1 %more, label %run, label %done
run:
  %b = getelementptr i8, ptr %a, i32 %input
  %c = getelementptr i8, ptr %b, i32 %input
  %expected = getelementptr i8, ptr %c, i32 %input
  %next = getelementptr i8, ptr %expected, i32 %output
  %following = add i32 %i, 1
  call void %operation(ptr %a, ptr %b, ptr %c, ptr %result)
  %order = call i32 @bcmp(ptr %result, ptr %expected, ptr %size)
  %same = icmp eq i32 %order, 0
  br i1 %same, label %test, label %report
report:
  %printed = call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %i)
  br label %done
done:
  ret void
}`;

/** The program's text. It prints the number of each operation that fails, and that of the sample. */
export function programFor(operations: readonly Operation[], samplesEach: number, random): string {
  const calls = [];
  const definitions = operations.map((operation, i) => {
    const { type, result } = operation;
    const samples = samplesOf(operation, samplesEach, random);
    const length = samples.length * (3 * sizeOf(type) + sizeOf(result));
    calls.push(
      `call void @check(i32 ${i}, ptr @f${i}, ptr @samples${i}, i32 ${samples.length}, i32 ${sizeOf(type)}, i32 ${sizeOf(result)})`,
    );
    const [exact, padded] = [bitsOf(result), 8 * sizeOf(result)].map((bits) => `i${bits}`);
    const store =
      exact === padded
        ? `store ${result} %v`
        : `%bits = bitcast ${result} %v to ${exact}\n%padded = zext ${exact} %bits to ${padded}\nstore ${padded} %padded`;
    return `@samples${i} = private constant [${length} x i8] c"${samples.join("")}"
define void @f${i}(ptr %pa, ptr %pb, ptr %pc, ptr %out) {\nentry:
${["a", "b", "c"].map((name) => `%${name} = load ${type}, ptr %p${name}, align 1`).join("\n")}
${canonicalBody(operation)}\n${store}, ptr %out, align 1\nret void\n}`;
  });
  return declareIntrinsics(
    `${DRIVER}\n${definitions.join("\n")}\ndefine i32 @main() {\n${calls.join("\n")}\nret i32 0\n}`,
  );
}
