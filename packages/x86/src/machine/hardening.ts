// What hardening flags add to finished code: marks where indirect branches land, cleared registers and traps at the ways
// out, and room at the entry for tracers. Nothing moves afterwards, so each addition stays next to what it guards.
import {
  classOfRegister,
  indexOfRegister,
  type MachineBlock,
  type MachineFunction,
  MachineInstruction,
  OpcodeTrait,
  Pseudo,
  physicalRegister,
} from "@ordo/codegen";
import { type IrFunction, unsupported } from "@ordo/core";
import { conventionOf } from "../abi/conventions.ts";
import { everyRegister, GENERAL, maskOf, VECTOR } from "../description/registers.ts";
import type { InstructionSet, X86Opcode } from "./opcodes.ts";
import { markBranchTarget, PATCH_SITE, tracksBranches } from "./pseudos.ts";
import { Sequence } from "./sequence.ts";

const MOST_PATCH_BYTES = 0xffff;
const RETURN_THUNK = { kind: "external", name: "__x86_return_thunk" } as const;
const ENTRY_HOOK = { kind: "external", name: "__fentry__" } as const;

function insert(
  set: InstructionSet,
  fn: MachineFunction,
  block: MachineBlock,
  position: MachineInstruction | null,
  write: (code: Sequence) => void,
): void {
  const code = new Sequence(set, fn);
  write(code);
  for (const instruction of code.instructions) block.insert(instruction, position);
}

/** For each class, the mask of the registers that `instruction` names or destroys. */
function addRegisters({ registers, clobbers, address }: MachineInstruction, masks: number[]): number[] {
  for (const register of [...registers, address?.base ?? -1, address?.index ?? -1])
    if (register >= 0) masks[classOfRegister(register)] |= 1 << indexOfRegister(register);
  return masks.map((mask, number) => mask | (clobbers[number] ?? 0));
}

/** Honours "zero-call-used-regs". It runs before expansion, while an exit still lists the registers that it reads. */
export function clearRegistersAtExits(set: InstructionSet, fn: MachineFunction): void {
  const { source, frame, blocks } = fn;
  const policy = source.attributes.function.string("zero-call-used-regs") ?? "skip";
  if (policy === "skip" || frame.isNaked) return;
  const [, scope, isGeneral, isArgument] = /^(all|used)(-gpr)?(-arg)?$/.exec(policy) ?? [];
  if (scope === undefined) throw unsupported(`"zero-call-used-regs"="${policy}"`, source);
  const { wordBits, features } = set;
  const { integerRegisters, vectorRegisters } = conventionOf(set, source.callingConvention, false)!;
  const wanted = isArgument
    ? [maskOf(integerRegisters), (1 << vectorRegisters) - 1]
    : [everyRegister(wordBits), (1 << (wordBits / 4)) - 1];
  if (isGeneral || !features.has("sse2")) wanted[VECTOR] = 0;
  let used = scope === "all" ? wanted : [0, 0];
  for (const block of scope === "all" ? [] : blocks) {
    for (let at = block.first; at !== null; at = at.next) used = addRegisters(at, used);
  }
  for (const block of blocks) {
    const exit = block.last;
    if (!exit?.has(OpcodeTrait.Exit)) continue;
    const live = addRegisters(exit, [0, 0]);
    insert(set, fn, block, exit, (code) => {
      for (const number of [GENERAL, VECTOR]) {
        for (
          let mask = wanted[number] & used[number] & ~live[number] & ~frame.preserved[number];
          mask !== 0;
          mask &= mask - 1
        ) {
          const register = physicalRegister(number, 31 - Math.clz32(mask & -mask));
          if (number === GENERAL) code.emit("xor", "rr", 32, [register, register]);
          else code.emit("xorps", "xx", 0, [register, register]);
        }
      }
    });
  }
}

function mayBeCalledIndirectly(fn: IrFunction): boolean {
  if (!fn.hasLocalLinkage || fn.isUsedInConstant) return true;
  return fn.uses.some(({ user, index }) => !user.isCall() || index !== user.operandCount - 1);
}

/** Marks computed targets and landing pads. A jump table is read-only, so its jump is exempt instead. */
function markBlocks(set: InstructionSet, fn: MachineFunction): void {
  for (const block of fn.blocks) {
    if (block.addresses.length > 0 || block.predecessors.some(({ kind }) => kind === "unwind")) {
      let first = block.first;
      while (first?.opcode === Pseudo.cfi) first = first.next;
      insert(set, fn, block, first, markBranchTarget);
    }
    if (block.jumpTable !== null && block.last?.has(OpcodeTrait.IndirectJump))
      insert(set, fn, block, block.last, (code) => code.emit("notrack", "", 0));
  }
}

function guardExits(set: InstructionSet, fn: MachineFunction): void {
  const { source } = fn;
  const features = source.attributes.function.string("target-features") ?? "";
  const trapsReturns = features.includes("+harden-sls-ret");
  const trapsJumps = features.includes("+harden-sls-ijmp");
  const usesThunk = source.hasAttribute("fn_ret_thunk_extern") && source.name !== RETURN_THUNK.name;
  for (const block of trapsReturns || trapsJumps || usesThunk ? fn.blocks : []) {
    const { last } = block;
    if (last === null) continue;
    const { stem, form } = last.opcode as X86Opcode;
    if (stem === "ret" && usesThunk) {
      if (form !== "") throw unsupported("fn_ret_thunk_extern on a function that pops its arguments", source);
      last.become(set.get("jmp", "l", 0), []);
      last.target = RETURN_THUNK;
    } else if (stem === "ret" ? trapsReturns : stem === "jmp" && form !== "l" && trapsJumps) {
      insert(set, fn, block, null, (code) => code.emit("int3", "", 0));
    }
  }
}

/** Adds all but the clearing of registers, once every pseudo-instruction is expanded. */
export function harden(set: InstructionSet, fn: MachineFunction): void {
  const { source } = fn;
  const [entry] = fn.blocks;
  const isTracked = tracksBranches(fn);
  if (isTracked) markBlocks(set, fn);
  guardExits(set, fn);
  insert(set, fn, entry, entry.first, (code) => {
    if (isTracked && !source.hasAttribute("nocf_check") && mayBeCalledIndirectly(source)) markBranchTarget(code);
    const room = Number(source.attributes.function.string("patchable-function-entry") ?? 0);
    if (!(room >= 0 && room <= MOST_PATCH_BYTES))
      throw unsupported(`"patchable-function-entry" of ${room} bytes`, source);
    if (room > 0) code.instructions.push(new MachineInstruction(PATCH_SITE));
    for (let i = 0; i < room; i++) code.emit("nop", "", 0);
    if (source.attributes.function.string("fentry-call") === "true") code.emit("call", "l", 0).target = ENTRY_HOOK;
  });
}
