// The description of the machine. Whatever the legality table leaves out, from `select` to 200-bit division and floats,
// Ordo expands into what it lists.
import { defineTarget } from "@ordo/codegen";
import { neutralCosts, types } from "@ordo/core";
import { elfFormat } from "@ordo/elf";
import { frame } from "./frame.js";
import { fitsImmediate, instructions } from "./instructions.js";
import { link, MACHINE } from "./link.js";
import { registers } from "./registers.js";
import { newSelector } from "./select.js";
import { encoding, newWriter } from "./write.js";

const DATA_LAYOUT = "e-m:e-p:32:32-i64:64-n32-S128";
const OPERATIONS = "add sub and or xor shl lshr ashr icmp mul umulhi smulhi udiv sdiv urem srem".split(" ");

/** The target that the manifest names. */
export const target = defineTarget({
  dataLayout: DATA_LAYOUT,
  costs: {
    ...neutralCosts,
    integerRegisters: registers.classes[0].order.length,
    isLegalAddress: ({ hasGlobal, scale, offset }) => !hasGlobal && scale === 0 && fitsImmediate(offset),
  },
  legality: {
    types: [types.i32],
    operations: [{ kinds: OPERATIONS, types: [types.i32] }],
    allowsMisalignedAccess: false,
    widestAtomic: 0,
    hasAtomicUpdate: () => false,
    buildIntrinsic: (name, type, _args, chain, dag) =>
      name === "trap" ? dag.nodeOf("intrinsic", type, [chain], 0, name) : undefined,
  },
  registers,
  instructions,
  abi: { frame, canReturn: (parts) => parts.length <= 2, vaListSize: () => 4 },
  encoding,
  objectFormat: elfFormat(MACHINE),
  newSelector,
  newWriter,
  dwarfNumber: (register) => register,
  link: (inputs, context) => link(inputs, context, DATA_LAYOUT),
});
