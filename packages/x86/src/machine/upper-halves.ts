// Places `vzeroupper`. While the upper halves of the vector registers are in use, code without VEX prefixes runs slowly,
// so they are cleared before control goes to code that may have none. That is safe at a call or an exit, since no
// vector register outlives one, unless it passes a vector of 256 bits itself.
//
// The halves are dirty at a point if some path leads there from an instruction of 256 bits without being cleared.
import { type MachineBlock, type MachineFunction, MachineInstruction, OpcodeTrait } from "@ordo/codegen";
import type { IrFunction, Type } from "@ordo/core";
import { VECTOR } from "../description/registers.ts";
import type { InstructionSet, X86Opcode } from "./opcodes.ts";
import { CALLING_ASSEMBLY, CallMark, VECTOR_ONES, VECTOR_SELECT } from "./pseudos.ts";

/** Whether the callers of `fn` expect it to keep all 256 bits of the vector registers. */
export function preservesUpperHalves({ features }: InstructionSet, fn: IrFunction): boolean {
  if (!features.has("avx")) return false;
  return fn.callingConvention === "preserve_allcc" || fn.hasAttribute('"no_caller_saved_registers"');
}

function holdsWideVector(type: Type): boolean {
  if (type.kind === "struct") return type.fields.some(holdsWideVector);
  if (type.kind === "array") return holdsWideVector(type.element);
  return type.kind === "vector" && type.length * (type.element.bits || 64) > 128;
}

function leavesFunction(instruction: MachineInstruction): boolean {
  if (instruction.has(OpcodeTrait.Exit)) return true;
  return (
    instruction.has(OpcodeTrait.Call) && instruction.opcode !== CALLING_ASSEMBLY && instruction.clobbers[VECTOR] > 0
  );
}

/** Whether the halves are dirty after a block. `clear` is called wherever they must be cleared. */
function walk(block: MachineBlock, wasDirty: boolean, clear?: (position: MachineInstruction) => void): boolean {
  let isDirty = wasDirty;
  for (let at = block.first; at !== null; at = at.next) {
    const { opcode, condition } = at;
    const { stem, width, entry } = opcode as X86Opcode;
    if (leavesFunction(at)) {
      if (isDirty && (condition & CallMark.TakesWideVector) === 0) clear?.(at);
      isDirty = (condition & (CallMark.TakesWideVector | CallMark.GivesWideVector)) !== 0;
    } else if (stem === "vzeroupper" || stem === "vzeroall") isDirty = false;
    else if (opcode === VECTOR_ONES || opcode === VECTOR_SELECT) isDirty ||= at.immediate === 256;
    else
      isDirty ||=
        width === 256 || (entry === null && at.payload !== null && (condition & CallMark.GivesWideVector) !== 0);
  }
  return isDirty;
}

/** Runs before pseudo-instructions are expanded, while calls still have their marks. */
export function clearUpperHalves(set: InstructionSet, fn: MachineFunction): void {
  const { blocks, source, frame } = fn;
  if (!set.features.has("avx") || frame.isNaked || preservesUpperHalves(set, source)) return;
  const dirtyOnEntry = new Set(source.functionType.parameters.some(holdsWideVector) ? [blocks[0]] : []);
  const pending = [...blocks];
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    if (!walk(block, dirtyOnEntry.has(block))) continue;
    for (const { target } of block.successors) {
      if (!dirtyOnEntry.has(target)) pending.push(target);
      dirtyOnEntry.add(target);
    }
  }
  for (const block of blocks) {
    walk(block, dirtyOnEntry.has(block), (position) => {
      const clear = new MachineInstruction(set.get("vzeroupper", "", 0));
      clear.location = position.location;
      block.insert(clear, position);
    });
  }
}
