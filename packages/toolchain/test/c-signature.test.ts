// `CSignature` knows no machine. `library.test.ts` holds it against gcc for the real ones.
import { Builder, CSignature, Module, types } from "@ordo/core";
import { printModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

test("a C signature follows whatever its target says", () => {
  const module = new Module();
  const pair = types.struct([types.float, types.float]);
  module.classifyC = () => ({ result: "reference", parameters: ["reference", [types.float, types.float]] });
  const signature = new CSignature(module, pair, [pair, pair]);
  const fn = signature.declare("f");
  const builder = new Builder(fn.addBlock());
  signature.return(builder, signature.call(builder, fn, signature.receive(builder)));
  expect(fn.functionType).toBe(types.function(types.void, [types.ptr, types.ptr, types.float, types.float]));
  expect(printModule(module)).toMatch(/sret\(.*getelementptr.*i64 4\n/s);
  expect(printModule(module)).not.toContain("byval");
});
