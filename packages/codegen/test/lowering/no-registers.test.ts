// A stack machine, from public exports alone: it takes the legal DAGs and the emitter, and has an object format of its own.
import { addressOf } from "@ordo/assembler";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { ModuleEmitter } from "../../src/index.ts";
import { CONTEXT, smallMachine } from "./machine.ts";

const ADDRESS = { type: 7, isRelative: false, needsSymbol: true, patch: () => true };
const ENCODING = {
  wordSize: 4,
  functionAlign: { least: 1, preferred: 1 },
  unwind: { returnAddressRegister: 0, onEntry: [] },
  dataFixup: () => ADDRESS,
  fillCode: (out, count) => out.zeros(count),
};

test("a machine without registers gets legal DAGs, and its code comes back as a plain value", () => {
  const module = parseModule(`target datalayout = "e-p:32:32-i64:64-n32-S128"
    @count = global i64 5
    @pointer = global ptr getelementptr (i8, ptr @count, i32 4)
    define i64 @f(i64 %x) { %old = load i64, ptr @count\n %new = xor i64 %old, %x\n ret i64 %new }`);
  const emitter = new ModuleEmitter(module, ENCODING, { ...CONTEXT, functionSections: true, dataSections: true });
  const { output } = emitter;
  const fn = module.getFunction("f");
  let locals = 0;
  const lowering = smallMachine().lower(fn, { newRegister: () => locals++, newSlot: () => 0 }, CONTEXT);
  const nodes = lowering.blocks.flatMap((block) => [...lowering.dagOf(block).sort()]);
  emitter.beginFunction(fn);
  for (const { global, immediate } of nodes.filter(({ kind }) => kind === "global")) {
    output.fixup(ADDRESS, addressOf(emitter.symbolOf(global), immediate));
    output.zeros(5);
  }
  emitter.endFunction();
  const { sections, functions } = emitter.finish();

  expect(nodes.filter(({ kind }) => kind === "xor").map(({ type }) => type.bits)).toEqual([32, 32]);
  expect(functions.map(({ source, start }) => [source, start.section.name])).toEqual([[fn, ".text.f"]]);
  const named = (name) => sections.find(({ section }) => section.name === name);
  expect(named(".text.f").fixups[0].symbol.global).toBe(module.getGlobal("count"));
  expect([...named(".data.count").bytes]).toEqual([5, 0, 0, 0, 0, 0, 0, 0]);
  expect(named(".data.pointer").fixups).toMatchObject([
    { offset: 0, kind: ADDRESS, symbol: { name: "count" }, addend: 4 },
  ]);
});
