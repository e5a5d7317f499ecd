// A 32-bit machine that has next to nothing, and lowering for it. It shows that the front half assumes no more.
import { DataLayout, types, verifyFunction } from "@ordo/core";
import { parseModule, printFunction } from "@ordo/llvm-ir";
import { FunctionLowering } from "../../src/build/index.ts";
import { LegalityTable } from "../../src/description/index.ts";

const BASICS = ["add", "sub", "and", "or", "xor", "shl", "lshr", "ashr", "icmp"];

export function smallMachine(moreKinds = [], changes = {}) {
  return new LegalityTable({
    types: [types.i32],
    operations: [{ kinds: [...BASICS, ...moreKinds], types: [types.i32] }],
    allowsMisalignedAccess: false,
    vaListSize: () => 4,
    widestAtomic: 32,
    hasAtomicUpdate: () => false,
    canReturn: (parts) => parts.length <= 2,
    ...changes,
  });
}

/** Lowers `@f`. It gives the prepared IR, and the legal nodes of all blocks. */
export function lower(text, table = smallMachine()) {
  const module = parseModule(text);
  module.dataLayout = new DataLayout("e-p:32:32-i64:64-n32-S128");
  const fn = module.getFunction("f");
  let count = 0;
  const lowering = new FunctionLowering(
    fn,
    table,
    { newRegister: () => count++, newSlot: () => count++ },
    { optimize: true },
  );
  const fault = verifyFunction(fn);
  if (fault) throw new Error(`the prepared IR is wrong: ${fault.message}`);
  const nodes = lowering.blocks.flatMap((block) => {
    const dag = lowering.build(block);
    lowering.legalize(dag);
    return [...dag.sort()];
  });
  const ofKind = (kind) => nodes.filter((node) => node.kind === kind);
  return { ir: printFunction(fn), lowering, nodes, ofKind, called: ofKind("symbol").map((node) => node.name) };
}
