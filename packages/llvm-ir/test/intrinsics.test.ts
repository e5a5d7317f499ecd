// Ordo's table of signatures against LLVM's own: each intrinsic is declared without a suffix.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

const run = (program, args, input) => execFileSync(program, args, { input, encoding: "utf8", maxBuffer: 2 ** 28 });
const headers = run("llvm-config-22", ["--includedir"]).trim();
const generic = readFileSync(`${headers}/llvm/IR/Intrinsics.td`, "utf8").replace(
  /^include "llvm.IR.Intrinsics(?!X86)[A-Z].*/gm,
  "",
);
const records = JSON.parse(run("llvm-tblgen-22", [`-I${headers}`, "--dump-json"], generic));

const FLOATS = { f16: "half", bf16: "bfloat", f32: "float", f64: "double" };
const spell = (plain) => plain.replace(/^v(\d+)(.*)/, (_, count, lane) => `<${count} x ${FLOATS[lane] ?? lane}>`);
const nameOf = (key) => records[key].LLVMName || `llvm.${key.slice("int_".length).replaceAll("_", ".")}`;

/** A declaration with some types that LLVM allows, or `undefined` if its signature has a form that is not needed here. */
function declare(name, { RetTypes, ParamTypes }) {
  const mask = name.includes("lane.mask") ? "i1" : "i32";
  const element = /\.f(add|mul|min|max)/.test(name) ? "float" : mask;
  const chosen = { anyint: "i32", anyfloat: "float", anyptr: "ptr", any: "ptr", anyvector: `<4 x ${element}>` };
  const all = [...RetTypes, ...ParamTypes].map(({ def }) => ({
    ...records[def],
    plain: /^llvm_(.*)_ty$/.exec(def)?.[1],
  }));
  const overloads = all.flatMap(({ plain }) => chosen[plain] ?? []);
  const spelled = all.map(({ plain, Number: index, "!superclasses": classes }) => {
    const form = classes.at(-1);
    if (plain !== undefined) return chosen[plain] ?? (plain === "vararg" ? "..." : spell(plain));
    if (form === "LLVMScalarOrSameVectorWidth") return overloads[index].replace(/\w+(?=>?$)/, "i1");
    return { LLVMMatchType: overloads[index], LLVMVectorElementType: element }[form];
  });
  if (spelled.includes(undefined)) return undefined;
  const results = spelled.slice(0, RetTypes.length);
  const result = results.length > 1 ? `{ ${results.join(", ")} }` : (results[0] ?? "void");
  return `declare ${result} @${name}(${spelled.slice(RetTypes.length).join(", ")})`;
}

test("every signature of LLVM is taken, and gets the name that LLVM gives it", () => {
  const declarations = records["!instanceof"].Intrinsic.flatMap((key) => {
    const name = nameOf(key);
    // Without its suffix, LLVM takes `extract.last.active` for an old name of `vector.extract`.
    return /^llvm\.(dbg|objc|x86)|extract\.last/.test(name) ? [] : (declare(name, records[key]) ?? []);
  });
  const text = declarations.join("\n");
  const theirs = new Set(run("opt-22", ["-S"], text).match(/(?<=@)llvm[\w.]+/g));
  const suffixed = parseModule(text).functions.filter(({ name }) => !text.includes(`@${name}(`));
  expect(suffixed.length).toBeGreaterThan(150);
  expect(suffixed.map(({ name }) => name).filter((name) => !theirs.has(name))).toEqual([]);
});

test("every signature of x86 is taken, and from SSE to AVX2 no other is", () => {
  const declarations = records["!instanceof"].Intrinsic.filter((key) => key.startsWith("int_x86_"))
    .flatMap((key) => declare(nameOf(key), records[key]) ?? [])
    .map((line) => line.replaceAll("x86mmx", "<1 x i64>"))
    .filter((line) => !line.includes("x86amx"));
  expect(parseModule(declarations.join("\n")).functions.length).toBe(declarations.length);
  const checked = declarations.filter(
    (line) => /x86\.(s?sse\d*|avx2?|aesni|bmi|fma)\./.test(line) && !/<1 x|512|vpdp/.test(line),
  );
  expect(checked.length).toBeGreaterThan(290);
  for (const line of checked) expect(() => parseModule(line.replace(/^declare .* @/, "declare i7 @")), line).toThrow();
});
