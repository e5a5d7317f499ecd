// The caller's side. Arguments on the stack go into an area that the frame reserves, so the stack pointer stays put.
import { Address, Constraint, type MachineInstruction, type Reference, type Register } from "@ordo/codegen";
import { type AbiPart, type DagCall, type DagNode, type Type, types, type Value } from "@ordo/core";
import { AX, BX, R10, R11, SP, VECTOR, XMM0 } from "../description/registers.ts";
import { fixedDef, fixedUse } from "../machine/opcodes.ts";
import { CallMark, MARKED_CALL, tracksBranches } from "../machine/pseudos.ts";
import { addressOf, isFoldableLoad, matchAddress } from "../select/addresses.ts";
import type { Code } from "../select/code.ts";
import { load, store } from "../select/memory.ts";
import { exact } from "../select/operands.ts";
import { accessOf, tableEntryOf } from "../select/symbols.ts";
import { discardTop, pop } from "../select/x87.ts";
import { clobbersOf, clobbersOfEverything } from "./conventions.ts";
import {
  type ArgumentLayout,
  continuesRegister,
  isIndirect,
  isWide,
  ON_STACK,
  ON_X87,
  placeResults,
  sizeOf,
  stackTypeOf,
} from "./places.ts";
import { checkGuard } from "./protector.ts";
import { copyArgument, layOutArguments, Operands, receiveParts, requireFloatUnits } from "./transfers.ts";
import { checkWideVector, findWideVector, isPrivate } from "./wide-vectors.ts";

/** The operand of a call node that is its first argument. */
export const FIRST_ARGUMENT = 2;
const ANY_REGISTER = Constraint.use();

/** What a call names as its target, unless it must go through a register. */
export function directTarget(code: Code, callee: DagNode): Reference | null {
  if (callee.kind === "symbol") return code.externalSymbol(callee.name);
  const isDirect = callee.kind === "global" && callee.immediate === 0 && callee.global.threadLocal === "none";
  return isDirect ? callee.global : null;
}

/** Whether a direct call goes through i386's procedure linkage table, which expects the offset table in %ebx. */
export function needsOffsetTable(code: Code, callee: DagNode): boolean {
  if (code.wordBits === 64 || !code.isPositionIndependent) return false;
  return callee.kind === "symbol" || accessOf(code, callee.global) !== "direct";
}

/**
 * Whether a direct call takes its target from the offset table, and not from the linkage table: under `-fno-plt`, and
 * where binding it lazily would destroy a register that holds an argument or must be preserved.
 */
export function bindsEagerly(code: Code, callee: DagNode, { convention, registers }: ArgumentLayout): boolean {
  if (code.wordBits === 32 && !code.isPositionIndependent) return false;
  if (callee.kind === "symbol") return Boolean(code.function.source.module.flag("RtLibUseGOT"));
  const { global } = callee;
  if (accessOf(code, global) === "direct") return false;
  if (global.kind === "function" && global.hasAttribute("nonlazybind")) return true;
  return registers.includes(R10) || registers.includes(R11) || (convention.preserved[0] & (1 << R10)) !== 0;
}

/** Where the parts of a call go. */
export interface Places {
  readonly layout: ArgumentLayout;
  /** The register of each part that is passed as it is, and otherwise `ON_STACK`. */
  readonly direct: readonly Register[];
  /** The index of the part that points at what goes in and out in the error register, or -1. */
  readonly error: number;
  readonly results: readonly Register[];
  readonly clobbers: readonly number[];
  readonly marks: number;
  readonly wideVector: Type | undefined;
  /** With such a vector: the callees that have been found to be private. */
  privateCallees: Set<Value | undefined> | undefined;
}

/** Calls that share their list of arguments have one signature. */
const placesByArguments = new WeakMap<readonly AbiPart[], Places>();

/** The marks for the vectors of 256 bits that go to another function in `places`, and that come back from it. */
export function marksForVectors(
  given: readonly AbiPart[],
  places: readonly Register[],
  results: readonly AbiPart[],
): number {
  const takes = given.some((part, i) => places[i] >= XMM0 && isWide(part));
  return (takes ? CallMark.TakesWideVector : 0) | (results.some(isWide) ? CallMark.GivesWideVector : 0);
}

function findPlaces(code: Code, call: DagCall): Places {
  const { arguments: parts, instruction } = call;
  const layout = layOutArguments(code, call.convention, call.isVariadic, parts, instruction === undefined);
  const { convention } = layout;
  const error =
    convention.roleRegisters.swifterror === undefined ? -1 : parts.findIndex(({ role }) => role === "swifterror");
  const clobbers = clobbersOf(convention);
  // A callee may return the address of its result.
  if (parts.some(({ role }) => role === "sret")) clobbers[0] |= 1 << AX;
  // Most conventions that preserve a vector register preserve only its low half.
  if (code.set.features.has("avx")) clobbers[VECTOR] = clobbersOfEverything(code.wordBits)[VECTOR];
  const results = placeResults(convention, call.results)!;
  requireFloatUnits(code, parts, call.results, results);
  return {
    layout,
    direct: layout.registers.map((register, i) =>
      i === error || isIndirect(convention, parts[i]) ? ON_STACK : register,
    ),
    error,
    results,
    clobbers,
    marks: marksForVectors(parts, layout.registers, call.results),
    wideVector: findWideVector(parts, instruction?.type ?? types.void),
    privateCallees: undefined,
  };
}

/** The places of a call. */
export function placesOf(code: Code, call: DagCall): Places {
  let places = placesByArguments.get(call.arguments);
  if (places === undefined) {
    places = findPlaces(code, call);
    placesByArguments.set(call.arguments, places);
  }
  if (places.wideVector === undefined) return places;
  const callee = call.instruction?.calledFunction;
  places.privateCallees ??= new Set();
  if (places.privateCallees.has(callee) || isPrivate(callee)) places.privateCallees.add(callee);
  else checkWideVector(places.wideVector, code.function.source);
  return places;
}

/** Stores one argument. What is loaded or addressed only for it is computed here, so that few values wait at once. */
export function storeArgument(code: Code, part: AbiPart, value: DagNode, place: Address, align: number): void {
  const { type } = part;
  const stored = stackTypeOf(part);
  if (part.role === "byval") copyArgument(code, place, value, part.byValueSize);
  else if (type.kind === "int" && isFoldableLoad(code, value))
    code.emit("mov", "mr", exact({ type: stored }), [load(code, type, addressOf(code, value), 1)], place);
  else if (value.kind !== "undef") store(code, stored, place, align, value);
}

function storeArguments(code: Code, node: DagNode, layout: ArgumentLayout): void {
  const parts = node.call.arguments;
  const { frame } = code.function;
  frame.outgoingSize = Math.max(frame.outgoingSize, layout.stackSize);
  frame.callAlignment = Math.max(frame.callAlignment, layout.stackAlignment);
  // The last comes first, so that the stores can become pushes.
  for (let i = parts.length - 1; i >= 0; i--) {
    if (layout.registers[i] !== ON_STACK || isIndirect(layout.convention, parts[i])) continue;
    const place = new Address(SP, layout.offsets[i]);
    storeArgument(code, parts[i], node.operand(FIRST_ARGUMENT + i), place, frame.callAlignment);
  }
}

/** Copies each argument that does not fit a word into the frame, and passes the copy's address. */
function passCopies(
  code: Code,
  node: DagNode,
  { convention, registers, offsets }: ArgumentLayout,
  operands: Operands,
): void {
  let copy = new Address();
  node.call.arguments.forEach((part, i) => {
    if (!isIndirect(convention, part)) return;
    if (continuesRegister(part)) copy = copy.clone(part.type.bits / 8);
    else copy = Address.inFrame(code.function.frame.addLocal(Math.max(sizeOf(part), 16), Math.max(part.align, 16)));
    storeArgument(code, part, node.operand(FIRST_ARGUMENT + i), copy, 16);
    if (continuesRegister(part)) return;
    const address = code.op("lea", 64, copy.clone());
    if (registers[i] === ON_STACK) code.emit("mov", "mr", 64, [address], new Address(SP, offsets[i]));
    else operands.add(address, fixedUse(registers[i]));
  });
}

/** Adds the arguments that go in registers to `operands`. */
export function passInRegisters(
  code: Code,
  node: DagNode,
  { layout, direct, error }: Places,
  operands: Operands,
): void {
  operands.addUses(code, node, FIRST_ARGUMENT, direct);
  if (error < 0) return;
  const value = code.op("mov", 64, matchAddress(code, node.operand(FIRST_ARGUMENT + error)));
  operands.add(value, fixedUse(layout.registers[error]));
}

/** Tells a variadic callee on x86-64 where to find its floats. */
export function announceFloats(
  code: Code,
  node: DagNode,
  { convention, registers, vectorCount }: ArgumentLayout,
  operands: Operands,
): void {
  if (!convention.isPositional) {
    if (!registers.includes(AX)) operands.add(code.integer(32, vectorCount), fixedUse(AX));
    return;
  }
  registers.forEach((register, i) => {
    if (register < XMM0) return;
    const value = node.operand(FIRST_ARGUMENT + i);
    const bits = value.type.kind === "int" ? code.use(value) : code.fromVector(value.type.bits, code.use(value));
    operands.add(bits, fixedUse(convention.integerRegisters[register - XMM0]));
  });
}

/** The marks that `-fcf-protection` gives a call or a jump to another function. */
export function marksOf(code: Code, { instruction }: DagCall, isDirect: boolean): number {
  if (instruction === undefined || !tracksBranches(code.function)) return 0;
  const isUntracked = !isDirect && instruction.hasAttribute("nocf_check");
  return (isUntracked ? CallMark.Untracked : 0) | (instruction.hasAttribute("returns_twice") ? CallMark.Reentered : 0);
}

function emitCall(code: Code, node: DagNode, places: Places, operands: Operands): MachineInstruction {
  const { set, wordBits } = code;
  const callee = node.operand1;
  const { popped } = places.layout;
  let target = directTarget(code, callee);
  const marks = places.marks | marksOf(code, node.call, target !== null);
  let address: Address | null = null;
  if (target === null && isFoldableLoad(code, callee)) address = addressOf(code, callee);
  else if (target === null) {
    operands.registers.unshift(code.use(callee));
    operands.constraints.unshift(ANY_REGISTER);
  } else if (bindsEagerly(code, callee, places.layout)) {
    address = tableEntryOf(code, target);
    target = null;
  } else if (needsOffsetTable(code, callee)) operands.add(code.globalOffsetTable(), fixedUse(BX));
  const plain = target === null ? set.get("call", address === null ? "r" : "m", wordBits) : set.get("call", "l", 0);
  const call = code.append(popped === 0 && marks === 0 ? plain : MARKED_CALL, operands.registers, address, popped);
  call.target = target;
  call.condition = marks;
  return call;
}

/** Selects `call` and `invoke`. */
export function selectCall(code: Code, node: DagNode): void {
  const { call } = node;
  const { results, instruction } = call;
  const places = placesOf(code, call);
  const { layout, error } = places;
  // Throwing is a way out too.
  if (code.function.frame.guard !== null && instruction?.hasAttribute("noreturn") && instruction.mayThrow)
    checkGuard(code);
  const operands = new Operands();
  if (layout.convention.isPositional) passCopies(code, node, layout, operands);
  if (layout.stackSize > 0) storeArguments(code, node, layout);
  passInRegisters(code, node, places, operands);
  if (call.isVariadic && code.wordBits === 64) announceFloats(code, node, layout, operands);

  const isInvoke = node.kind === "invoke";
  const targets = isInvoke ? call.resultRegisters : results.map(({ type }, i) => code.defineResult(node, i, type));
  const receive = (virtual: Register, physical: Register): void => operands.add(virtual, fixedDef(physical));
  const unpacking = receiveParts(code, results, places.results, targets, receive);
  const thrown = error < 0 ? -1 : code.fresh(64);
  if (error >= 0) receive(thrown, layout.registers[error]);

  const made = emitCall(code, node, places, operands);
  made.constraints = operands.constraints;
  made.clobbers = places.clobbers;
  if (instruction?.hasAttribute('"no_callee_saved_registers"')) made.clobbers = clobbersOfEverything(code.wordBits);
  made.payload = layout.stackSize;

  for (const unpack of unpacking) unpack();
  if (error >= 0) code.emit("mov", "mr", 64, [thrown], matchAddress(code, node.operand(FIRST_ARGUMENT + error)));
  for (let i = 0; i < results.length; i++) {
    if (places.results[i] !== ON_X87) continue;
    if (isInvoke || code.needs(node, i)) code.assign(targets[i], pop(code, results[i].type));
    else discardTop(code);
  }
}
