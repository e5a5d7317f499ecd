// The caller's side. Arguments on the stack go into an area that the frame reserves, so the stack pointer stays put.
import { Address, Constraint, type MachineInstruction, type Reference, type Register } from "@ordo/codegen";
import { type AbiPart, type DagCall, type DagNode, type Type, types } from "@ordo/core";
import { AX, BX, SP, type WordBits } from "../description/registers.ts";
import { fixedDef, fixedUse } from "../machine/opcodes.ts";
import { POPPING_CALL, TAIL_CALL } from "../machine/pseudos.ts";
import { addressOf, isFoldableLoad, matchAddress } from "../select/addresses.ts";
import type { Code } from "../select/code.ts";
import { emitLoad, emitStore } from "../select/memory.ts";
import { accessOf, externalSymbol, loadFromTable } from "../select/symbols.ts";
import { discardTop, popInto } from "../select/x87.ts";
import {
  ArgumentLayout,
  callClobbers,
  conventionOf,
  ON_STACK,
  ON_X87,
  placeResults,
  stackTypeOf,
} from "./convention.ts";
import { checkGuard } from "./protector.ts";
import { copyBytes, Operands, receiveParts, requireConvention } from "./transfers.ts";
import { checkWideVector, findWideVector } from "./wide-vectors.ts";

/** The operand of a call node that is its first argument. */
const FIRST_ARGUMENT = 2;
const ANY_REGISTER = Constraint.use();

function directTarget(callee: DagNode): Reference | null {
  if (callee.kind === "symbol") return externalSymbol(callee.name);
  const isDirect = callee.kind === "global" && callee.immediate === 0 && callee.global.threadLocal === "none";
  return isDirect ? callee.global : null;
}

/** Whether a direct call goes through i386's procedure linkage table, which expects the offset table in %ebx. */
function needsOffsetTable(code: Code, callee: DagNode): boolean {
  if (code.wordBits === 64 || !code.isPositionIndependent) return false;
  return callee.kind === "symbol" || accessOf(code, callee.global) !== "direct";
}

/** Stores one argument. What is loaded or addressed only for it is computed here, so that few values wait at once. */
function storeArgument(code: Code, part: AbiPart, value: DagNode, place: Address): void {
  const { type } = part;
  const stored = stackTypeOf(part);
  if (part.role === "byval") copyBytes(code, place, matchAddress(code, value), part.byValueSize);
  else if (type.kind === "int" && isFoldableLoad(code, value)) {
    const loaded = code.fresh(type.bits);
    emitLoad(code, type, addressOf(code, value), 1, loaded);
    code.emit("mov", "mr", stored.bits, [loaded], place);
  } else if (value.kind !== "undef") emitStore(code, stored, place, 16, value);
}

function passInRegisters(code: Code, node: DagNode, layout: ArgumentLayout, operands: Operands): void {
  operands.addUses(code, node, FIRST_ARGUMENT, layout.registers);
  if (node.call.isVariadic && code.wordBits === 64) operands.add(code.integer(32, layout.vectorCount), fixedUse(AX));
}

function emitCall(code: Code, callee: DagNode, popped: number, operands: Operands): MachineInstruction {
  const target = directTarget(callee);
  if (target === null) {
    if (popped === 0 && isFoldableLoad(code, callee)) {
      return code.emit("call", "m", code.wordBits, operands.registers, addressOf(code, callee));
    }
    operands.registers.unshift(code.use(callee));
    operands.constraints.unshift(ANY_REGISTER);
  } else if (needsOffsetTable(code, callee)) operands.add(code.globalOffsetTable(), fixedUse(BX));
  const plain = target === null ? code.set.get("call", "r", code.wordBits) : code.set.get("call", "l", 0);
  const call = code.append(popped === 0 ? plain : POPPING_CALL, operands.registers, null, popped);
  call.target = target;
  return call;
}

/** Where the parts of a call go. */
interface Places {
  readonly layout: ArgumentLayout;
  readonly results: readonly Register[];
  readonly wideVector: Type | undefined;
}

/** Calls that share their list of arguments have one signature, and one callee if it is known. */
const placesByArguments = new WeakMap<readonly AbiPart[], Places>();

function placesOf(code: Code, call: DagCall): Places {
  let places = placesByArguments.get(call.arguments);
  if (places === undefined) {
    const convention = requireConvention(code, call.convention, call.isVariadic);
    places = {
      layout: new ArgumentLayout(convention, call.arguments),
      results: placeResults(convention, call.results)!,
      wideVector: findWideVector(
        call.instruction?.calledFunction,
        call.arguments,
        call.instruction?.type ?? types.void,
      ),
    };
    placesByArguments.set(call.arguments, places);
  }
  if (places.wideVector !== undefined) checkWideVector(places.wideVector, code.function.source);
  return places;
}

function storeArguments(code: Code, node: DagNode, layout: ArgumentLayout): void {
  const parts = node.call.arguments;
  const { frame } = code.function;
  frame.outgoingSize = Math.max(frame.outgoingSize, layout.stackSize);
  // The last comes first, so that the stores can become pushes.
  for (let i = parts.length - 1; i >= 0; i--) {
    if (layout.registers[i] !== ON_STACK) continue;
    // An object that is aligned more strictly than the stack has the whole frame realigned.
    if (parts[i].role === "byval" && parts[i].align > 16) frame.addLocal(0, parts[i].align);
    storeArgument(code, parts[i], node.operand(FIRST_ARGUMENT + i), new Address(SP, layout.offsets[i]));
  }
}

function finishCall(code: Code, node: DagNode, layout: ArgumentLayout, operands: Operands): void {
  const call = emitCall(code, node.operand1, layout.popped, operands);
  call.constraints = operands.constraints;
  call.clobbers = callClobbers(code.wordBits);
  call.payload = layout.stackSize;
}

/** Selects `call` and `invoke`. */
export function selectCall(code: Code, node: DagNode): void {
  const { call } = node;
  const { results } = call;
  const { layout, results: places } = placesOf(code, call);
  if (layout.stackSize > 0) storeArguments(code, node, layout);
  const operands = new Operands();
  passInRegisters(code, node, layout, operands);

  const isInvoke = node.kind === "invoke";
  const isWord = results.length === 1 && places[0] === AX;
  if (isWord) operands.add(isInvoke ? call.resultRegisters[0] : code.defineResult(node, 0), fixedDef(AX));
  if (isWord || results.length === 0) {
    finishCall(code, node, layout, operands);
    return;
  }
  const targets = isInvoke ? call.resultRegisters : results.map(({ type }, i) => code.defineResult(node, i, type));
  const unpacking = receiveParts(code, results, places, targets, (virtual, physical) =>
    operands.add(virtual, fixedDef(physical)),
  );
  finishCall(code, node, layout, operands);
  for (const unpack of unpacking) unpack();
  for (let i = 0; i < results.length; i++) {
    if (places[i] !== ON_X87) continue;
    if (isInvoke || code.needs(node, i)) popInto(code, results[i].type, targets[i]);
    else discardTop(code);
  }
}

function isMustTail({ instruction }: DagCall): boolean {
  return instruction?.kind === "call" && instruction.tail === "musttail";
}

/** Whether a call in tail position can be a jump. Only `musttail` may reuse the caller's arguments on the stack. */
export function canTailCall(
  wordBits: WordBits,
  call: DagCall,
  parameters: readonly AbiPart[],
  callerConvention: string,
): boolean {
  const { instruction } = call;
  if (isMustTail(call)) return true;
  const callee = conventionOf(wordBits, call.convention, call.isVariadic);
  const caller = conventionOf(wordBits, callerConvention, false);
  if (callee === undefined || caller === undefined) return false;
  const layout = new ArgumentLayout(callee, call.arguments);
  if (layout.stackSize > 0 || parameters.some(({ role }) => role === "sret")) return false;
  const places = placeResults(callee, call.results);
  if (places === undefined || places.includes(ON_X87) || `${places}` !== `${placeResults(caller, call.results)}`)
    return false;
  if (wordBits === 64) return true;
  // A jump to another library would need %ebx, and an indirect one a register that no argument takes.
  const isLocal = instruction?.callee.isGlobal() && instruction.callee.isDsoLocal;
  return (
    new ArgumentLayout(caller, parameters).popped === 0 &&
    (isLocal || (layout.integerCount < 3 && instruction !== undefined && !instruction.callee.isGlobal()))
  );
}

/** Overwrites the function's own arguments on the stack, having first read all that the new ones depend on. */
function replaceStackArguments(code: Code, node: DagNode, layout: ArgumentLayout): void {
  const { frame } = code.function;
  const staged = Address.inFrame(frame.addLocal(layout.stackSize, 16));
  node.call.arguments.forEach((part, i) => {
    if (layout.registers[i] !== ON_STACK) return;
    storeArgument(code, part, node.operand(FIRST_ARGUMENT + i), staged.clone(layout.offsets[i]));
  });
  copyBytes(code, Address.inFrame(frame.addIncoming(layout.stackSize, 0)), staged, layout.stackSize);
}

/** Selects `tailcall`. A `musttail` one hands on the `unnamed` registers that a variadic function was entered with. */
export function selectTailCall(code: Code, node: DagNode, unnamed: ReadonlyMap<Register, Register>): void {
  const { layout } = placesOf(code, node.call);
  checkGuard(code);
  if (layout.stackSize > 0) replaceStackArguments(code, node, layout);
  const callee = node.operand1;
  const target = directTarget(callee);
  const isDirect = target !== null && !needsOffsetTable(code, callee);
  const operands = new Operands();
  if (!isDirect) {
    // The epilogue comes first, and restores every register that a call preserves.
    const address: Register = target === null ? code.use(callee) : loadFromTable(code, target);
    operands.add(address, Constraint.use({ mask: callClobbers(code.wordBits)[0] }));
  }
  if (isMustTail(node.call) && unnamed.size > 0) {
    operands.addUses(code, node, FIRST_ARGUMENT, layout.registers);
    for (const [physical, virtual] of unnamed) operands.add(virtual, fixedUse(physical));
  } else passInRegisters(code, node, layout, operands);
  const jump = code.append(TAIL_CALL, operands.registers);
  jump.constraints = operands.constraints;
  jump.target = isDirect ? target : null;
}
