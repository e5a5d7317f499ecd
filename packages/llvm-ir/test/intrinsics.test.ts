// Ordo's table of signatures against LLVM's own: each intrinsic of no machine is declared without a suffix.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

const run = (program, args, input) => execFileSync(program, args, { input, encoding: "utf8", maxBuffer: 2 ** 28 });
const headers = run("llvm-config-22", ["--includedir"]).trim();
const generic = readFileSync(`${headers}/llvm/IR/Intrinsics.td`, "utf8").replace(
  /^include "llvm.IR.Intrinsics[A-Z].*/gm,
  "",
);
const records = JSON.parse(run("llvm-tblgen-22", [`-I${headers}`, "--dump-json"], generic));

/** A declaration with some types that LLVM allows, or `undefined` if its signature has a form that is not needed here. */
function declare(name, { RetTypes, ParamTypes }) {
  const element = /\.f(add|mul|min|max)/.test(name) ? "float" : "i32";
  const chosen = { anyint: "i32", anyfloat: "float", anyptr: "ptr", any: "ptr", anyvector: `<4 x ${element}>` };
  const all = [...RetTypes, ...ParamTypes].map(({ def }) => ({
    ...records[def],
    plain: /^llvm_(.*)_ty$/.exec(def)?.[1],
  }));
  const overloads = all.flatMap(({ plain }) => chosen[plain] ?? []);
  const spelled = all.map(({ plain, Number: index, "!superclasses": classes }) => {
    const form = classes.at(-1);
    if (plain !== undefined) return chosen[plain] ?? (plain === "vararg" ? "..." : plain);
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
    const name = records[key].LLVMName || `llvm.${key.slice("int_".length).replaceAll("_", ".")}`;
    // Without its suffix, LLVM takes `extract.last.active` for an old name of `vector.extract`.
    return /^llvm\.(dbg|objc)|extract\.last/.test(name) ? [] : (declare(name, records[key]) ?? []);
  });
  const text = declarations.join("\n");
  const theirs = new Set(run("opt-22", ["-S"], text).match(/(?<=@)llvm[\w.]+/g));
  const suffixed = parseModule(text).functions.filter(({ name }) => !text.includes(`@${name}(`));
  expect(suffixed.length).toBeGreaterThan(150);
  expect(suffixed.map(({ name }) => name).filter((name) => !theirs.has(name))).toEqual([]);
});
