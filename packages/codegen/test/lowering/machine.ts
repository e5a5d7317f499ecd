// A 32-bit machine that has next to nothing, and lowering for it. It shows that the front half assumes no more.
import { DataLayout, types, verifyFunction } from "@ordo/core";
import { parseModule, printFunction } from "@ordo/llvm-ir";
import { loweringFor } from "../../src/index.ts";

const BASICS = ["add", "sub", "and", "or", "xor", "shl", "lshr", "ashr", "icmp"];

export const CONTEXT = {
  format: "object",
  level: 2,
  relocationModel: "static",
  runStage() {},
  time: (_phase, run) => run(),
};

export function smallMachine(moreKinds = [], changes = {}) {
  return loweringFor(
    {
      types: [types.i32],
      operations: [{ kinds: [...BASICS, ...moreKinds], types: [types.i32] }],
      allowsMisalignedAccess: false,
      widestAtomic: 32,
      hasAtomicUpdate: () => false,
      ...changes,
    },
    { vaListSize: () => 4, canReturn: (parts) => parts.length <= 2, ...changes },
  );
}

/** Lowers `@f`. It gives the prepared IR, and the legal nodes of all blocks. */
export function lower(text, machine = smallMachine()) {
  const module = parseModule(text);
  module.dataLayout = new DataLayout("e-p:32:32-i64:64-n32-S128");
  const fn = module.getFunction("f");
  let count = 0;
  const lowering = machine.lower(fn, { newRegister: () => count++, newSlot: () => count++ }, CONTEXT);
  const fault = verifyFunction(fn);
  if (fault) throw new Error(`the prepared IR is wrong: ${fault.message}`);
  const nodes = lowering.blocks.flatMap((block) => [...lowering.dagOf(block).sort()]);
  const ofKind = (kind) => nodes.filter((node) => node.kind === kind);
  return { ir: printFunction(fn), lowering, nodes, ofKind, called: ofKind("symbol").map((node) => node.name) };
}
