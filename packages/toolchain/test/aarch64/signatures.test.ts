// `CSignature` against clang: each type goes both ways, past the registers, and through `va_arg`.
import { writeFileSync } from "node:fs";
import { Builder, CSignature, types } from "@ordo/core";
import { compile, createModule } from "@ordo/driver/node";
import { test } from "vitest";
import { run, scratch, toolchain } from "../native.ts";
import { ARM, emulate, linkWithLld } from "./emulator.ts";

const { i8, i16, i32, i64, i128, half, float, double, fp128, struct, array, vector } = types;
const NAMES = new Map([
  [i8, "signed char"],
  [i16, "short"],
  [i32, "int"],
  [i64, "long"],
  [i128, "__int128"],
  [half, "_Float16"],
  [float, "float"],
  [double, "double"],
  [fp128, "long double"],
]);

// biome-ignore format: one class a line
const TYPES = [
  i64, i128, fp128, vector(float, 2), vector(i32, 4), vector(double, 4),
  ...[[i8], [i8, i16, i8], [i32, i32, i32], [double, i8], [float, double], [i128], [i64, i64, i64], [array(float, 5)]].map((fields) => struct(fields)),
  ...[[float], [array(float, 3)], [struct([double, double]), array(double, 2)], [fp128, fp128], [half, half, half]].map((fields) => struct(fields)),
  ...[[vector(float, 2), vector(i16, 4)], [array(vector(i32, 4), 3)], [vector(float, 2), double], [vector(float, 2), vector(float, 4)]].map((fields) => struct(fields)),
];

function spell(type) {
  if (type.kind === "struct") return `struct { ${type.fields.map((field, i) => `${spell(field)} f${i};`).join(" ")} }`;
  if (type.kind === "array") return `__typeof__(${spell(type.element)}[${type.length}])`;
  return type.kind === "vector"
    ? `__typeof__(${spell(type.element)} __attribute__((ext_vector_type(${type.length}))))`
    : NAMES.get(type);
}

/** The paths to its scalars. */
function leavesOf(type) {
  if (NAMES.has(type)) return [""];
  if (type.kind === "struct") return type.fields.flatMap((field, i) => leavesOf(field).map((path) => `.f${i}${path}`));
  return Array.from({ length: type.length }, (_, i) => leavesOf(type.element).map((path) => `[${i}]${path}`)).flat();
}

const COUNT = 9;
const each = (make) => Array.from({ length: COUNT }, (_, i) => make(i));

test("C signatures agree with clang's", async () => {
  const module = await createModule("signatures", { ...toolchain, triple: ARM.triple });
  const pieces = TYPES.map((type, n) => {
    const signature = new CSignature(module, type, [i8, float, ...each(() => type), i16]);
    const variadic = new CSignature(module, types.void, [i8], true);
    const builder = new Builder(signature.declare(`ours${n}`).addBlock());
    const received = signature.receive(builder);
    variadic.call(builder, variadic.declare(`listed${n}`), [received[0], ...received.slice(2, -1)]);
    signature.return(builder, signature.call(builder, signature.declare(`theirs${n}`), received));
    const parameters = `signed char k, float f, ${each((i) => `T${n} v${i}`)}, short s`;
    const leaves = leavesOf(type);
    return `typedef ${spell(type)} T${n};
      static T${n} make${n}(int i) { T${n} v; ${leaves.map((path, j) => `v${path} = 13 * i - ${j};`).join("")} return v; }
      static void check${n}(T${n} v, int i) { if (${leaves.map((path, j) => `v${path} != 13 * i - ${j}`).join("||")}) exit(${n + 1}); }
      T${n} ours${n}(${parameters});
      T${n} theirs${n}(${parameters}) {
        if (k != -3 || f != 2.5 || s != -7) exit(${n + 1});
        ${each((i) => `check${n}(v${i}, ${i});`).join("")}
        return v5;
      }
      void listed${n}(signed char k, ...) {
        va_list list;
        va_start(list, k);
        for (int i = 0; i < ${COUNT}; i++) check${n}(va_arg(list, T${n}), i);
      }
      __attribute__((constructor)) static void run${n}(void) { check${n}(ours${n}(-3, 2.5, ${each((i) => `make${n}(${i})`)}, -7), 5); }`;
  });
  await compile(module, { ...toolchain, emit: "object", output: scratch("ours.o") });
  writeFileSync(scratch("theirs.c"), `#include <stdarg.h>\nvoid exit(int);\n${pieces.join("\n")}\nint main(void) {}`);
  run("clang-22", [...ARM.flags, "-w", "-c", scratch("theirs.c"), "-o", scratch("theirs.o")]);
  emulate(linkWithLld(scratch("ours.o"), scratch("theirs.o")));
}, 120_000);
