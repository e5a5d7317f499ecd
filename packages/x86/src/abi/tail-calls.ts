// Calls that become jumps. The callee takes over the caller's promises, so it must preserve at least the same registers
// and return in the same ones. The epilogue runs between passing the arguments and the jump, so nothing that the jump
// needs may be in a register that it restores.
//
// Only a call that must be a jump overwrites the caller's arguments on the stack. Under `tailcc` their size may change,
// and the return address then moves with their lower end: the upper end stays where the first caller put it.
import { Address, Constraint, classOfRegister, indexOfRegister, type Register } from "@ordo/codegen";
import type { AbiPart, Call, DagCall, DagNode } from "@ordo/core";
import { everyRegister, GENERAL, maskOf, XMM0 } from "../description/registers.ts";
import { fixedUse } from "../machine/opcodes.ts";
import { TAIL_CALL } from "../machine/pseudos.ts";
import type { Code } from "../select/code.ts";
import { loadFromTable, tableEntryOf } from "../select/symbols.ts";
import type { Callee } from "./callee.ts";
import {
  announceFloats,
  bindsEagerly,
  directTarget,
  FIRST_ARGUMENT,
  marksOf,
  needsOffsetTable,
  passInRegisters,
  placesOf,
  storeArgument,
} from "./calls.ts";
import { conventionOf, type Mode } from "./conventions.ts";
import { ArgumentLayout, isIndirect, ON_STACK, ON_X87, placeResults } from "./places.ts";
import { preservedBy } from "./preserved.ts";
import { checkGuard } from "./protector.ts";
import { copyBytes, Operands } from "./transfers.ts";

const hasRole = (parts: readonly AbiPart[], role: AbiPart["role"]): boolean => parts.some((part) => part.role === role);

/** Whether a call hands on the caller's own argument that has this attribute. */
function handsOn(call: Call, role: string): boolean {
  if (!role.startsWith("swift")) return false;
  const passed = call.arguments.find((_, i) => call.argumentAttributes(i).has(role));
  return passed?.kind === "argument" && passed.attributes.has(role);
}

/** Whether a call in tail position can be a jump from a function with these parameters. */
export function canTailCall(mode: Mode, call: DagCall, parameters: readonly AbiPart[]): boolean {
  const { wordBits } = mode;
  const { arguments: parts, mustJump } = call;
  const instruction = call.instruction!;
  const fn = instruction.function;
  const theirs = conventionOf(mode, call.convention, call.isVariadic);
  const ours = conventionOf(mode, fn.callingConvention, fn.functionType.isVariadic);
  if (theirs === undefined || ours === undefined || parts.some((part) => isIndirect(theirs, part))) return false;
  const layout = new ArgumentLayout(theirs, parts, fn.module);
  const results = placeResults(theirs, call.results);
  if (results === undefined || `${results}` !== `${placeResults(ours, call.results)}`) return false;

  const dropsResult = fn.functionType.result.kind === "void";
  if (dropsResult && results.includes(ON_X87)) return false;
  const preserved = preservedBy(fn, ours, parameters, dropsResult ? [] : results);
  const isPreserved = (register: Register): boolean =>
    register >= 0 && (preserved[classOfRegister(register)] & (1 << indexOfRegister(register))) !== 0;
  if (preserved.some((mask, number) => (mask & ~theirs.preserved[number]) !== 0) || results.some(isPreserved))
    return false;
  if (layout.registers.some((register, i) => isPreserved(register) && !handsOn(instruction, parts[i].role)))
    return false;
  if (hasRole(parameters, "swifterror") && !handsOn(instruction, "swifterror")) return false;
  if (call.isVariadic && isPreserved(ours.integerResults[0])) return false;
  if (instruction.hasAttribute('"no_callee_saved_registers"') && !fn.hasAttribute('"no_callee_saved_registers"'))
    return false;

  // On i386 a jump to another library cannot use the linkage table, which needs %ebx.
  const { callee } = instruction;
  const isNamed = callee.isGlobal() && (wordBits === 64 || callee.isDsoLocal);
  const taken = maskOf(layout.registers.filter((register) => register >= 0 && register < XMM0));
  if (!isNamed && (everyRegister(wordBits) & ~preserved[GENERAL] & ~taken) === 0) return false;
  if (mustJump) return true;
  const own = new ArgumentLayout(ours, parameters, fn.module);
  if (layout.registers.includes(ON_STACK) || layout.stackSize > own.stackSize || layout.popped !== own.popped)
    return false;
  return !hasRole(parameters, "sret") && !results.includes(ON_X87) && (isNamed || !callee.isGlobal());
}

/** Overwrites the function's own arguments on the stack with those of the call, whose lowest byte is at `CFA + shift`. */
function replaceStackArguments(
  code: Code,
  node: DagNode,
  { registers, offsets, stackSize }: ArgumentLayout,
  shift: number,
): void {
  const { frame, source } = code.function;
  const parts = node.call.arguments;
  const start = offsets[registers.indexOf(ON_STACK)];
  const incoming = Address.inFrame(frame.addIncoming(stackSize, shift));
  // Other parameters are in registers by now, but these may be read while the new arguments are made.
  const isStaged = source.functionType.isVariadic || hasRole(code.selection.lowering.parameters, "byval");
  const area = isStaged ? Address.inFrame(frame.addLocal(stackSize, 16)) : incoming;
  parts.forEach((part, i) => {
    if (registers[i] !== ON_STACK) return;
    storeArgument(
      code,
      part,
      node.operand(FIRST_ARGUMENT + i),
      area.clone(offsets[i]),
      isStaged ? 16 : frame.entryAlignment,
    );
  });
  if (isStaged) copyBytes(code, incoming.clone(start), area.clone(start), stackSize - start);
}

/** Selects `tailcall`. A `musttail` one hands on the unnamed registers that a variadic function was entered with. */
export function selectTailCall(code: Code, node: DagNode, caller: Callee): void {
  const { wordBits } = code;
  const { frame } = code.function;
  const { call, operand1: callee } = node;
  const places = placesOf(code, call);
  const { layout } = places;
  checkGuard(code);
  const target = directTarget(code, callee);
  const isDirect = target !== null && !needsOffsetTable(code, callee);
  const entry = isDirect && bindsEagerly(code, callee, layout) ? tableEntryOf(code, target) : null;
  const operands = new Operands();
  if (!isDirect) {
    const address = target === null ? code.use(callee) : loadFromTable(code, target);
    operands.add(address, Constraint.use({ mask: everyRegister(wordBits) & ~frame.preserved[GENERAL] }));
  }

  const word = wordBits / 8;
  const shift = caller.layout.popped - layout.popped;
  const returnAddressAt = (offset: number): Address => Address.inFrame(frame.addIncoming(word, offset - word));
  const returnAddress = shift === 0 ? -1 : code.op("mov", wordBits, returnAddressAt(0));
  if (layout.registers.includes(ON_STACK)) replaceStackArguments(code, node, layout, shift);
  if (shift !== 0) code.emit("mov", "mr", wordBits, [returnAddress], returnAddressAt(shift));
  frame.tailCallRoom = Math.max(frame.tailCallRoom, -shift);

  passInRegisters(code, node, places, operands);
  if (call.mustJump && caller.unnamed.size > 0) {
    for (const [physical, virtual] of caller.unnamed) operands.add(virtual, fixedUse(physical));
  } else if (call.isVariadic && wordBits === 64) announceFloats(code, node, layout, operands);
  const jump = code.append(TAIL_CALL, operands.registers, entry, shift);
  jump.constraints = operands.constraints;
  jump.target = isDirect && entry === null ? target : null;
  jump.condition = places.marks | marksOf(code, call, isDirect);
}
