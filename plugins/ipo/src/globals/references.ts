// Finding every mention of a global. Use lists show only instructions that have it as an operand, and not the constants
// that hold its address.
import { type Block, type Constant, constantParts, type Global, type IrFunction, type Use } from "@ordo/core";

/** Calls `visit` on each global in a constant. */
export function forEachGlobalIn(constant: Constant, visit: (global: Global) => void): void {
  if (constant.isGlobal()) visit(constant);
  else if (constant.kind === "blockaddress") visit(constant.block.function);
  else for (const part of constantParts(constant)) if (part.kind !== "int") forEachGlobalIn(part, visit);
}

/** The constants that a global holds outside any body. */
export function heldConstants(global: Global): Constant[] {
  if (global.kind === "function")
    return [global.personality, global.prefix, global.prologue].filter((held) => held !== undefined);
  const held = global.kind === "variable" ? global.initializer : global.target;
  return held === undefined ? [] : [held];
}

/** Calls `visit` on each operand of a body that may hold the address of a global without being in its use list. */
export function forEachHiddenUse(fn: IrFunction, visit: (use: Use, constant: Constant) => void): void {
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      for (let i = 0, count = instruction.operandCount; i < count; i++) {
        const operand = instruction.operand(i);
        const { kind } = operand;
        if (kind === "expression" || kind === "aggregate" || kind === "blockaddress")
          visit(instruction.operandUse(i), operand);
      }
    }
  }
}
