// Calls, parameters and returns. Arguments on the stack go into an area that the frame reserves, and those of a tail
// call over the function's own, which are in registers by then. The immediate of a call is the bytes that its callee
// takes off the stack, and that of an exit is how far above the CFA it leaves the stack pointer.
import {
  Address,
  Constraint,
  type FrameObject,
  type MachineFunction,
  OpcodeTrait,
  type Reference,
  type Register,
} from "@ordo/codegen";
import { type AbiPart, type DagNode, type IrFunction, types, unsupported } from "@ordo/core";
import { opcodeOf } from "../instructions/opcodes.ts";
import { FAIL_UNLESS_EQUAL, FROM_TABLE } from "../instructions/sequences.ts";
import type { Name } from "../instructions/table.ts";
import { loadOf, storeOf } from "../instructions/transfers.ts";
import { CALL_CLOBBERS, GENERAL, SP, V0, VECTOR, widthOf } from "../registers.ts";
import type { Code } from "../select/code.ts";
import { STACK_ALIGNMENT } from "./frame.ts";
import {
  ARGUMENT_REGISTERS,
  bytesOf,
  isUnusualVector,
  ON_STACK,
  place,
  poppedBy,
  RESULT_ADDRESS,
  VaList,
} from "./places.ts";

const FIRST_ARGUMENT = 2;
const fixed = (make: typeof Constraint.use): Constraint[] =>
  Array.from({ length: 2 * V0 }, (_, register) => make({ fixed: register }));
const [FIXED_USES, FIXED_DEFS] = [fixed(Constraint.use), fixed(Constraint.def)];
/** The epilogue comes before a tail call, and restores all the others. */
const TAIL_TARGET = Constraint.use({ mask: CALL_CLOBBERS[GENERAL] });
const ANY_TARGET = Constraint.use();

type Operand = readonly [Register, Constraint];

const crossesClasses = ({ type }: AbiPart, register: Register): boolean => type.kind === "int" && register >= V0;

function passIn(code: Code, part: AbiPart, value: DagNode, register: Register): Operand {
  const source = crossesClasses(part, register) ? code.op("fmov-in", widthOf(part.type), [value]) : code.use(value);
  return [source, FIXED_USES[register]];
}

/** The register in which a part arrives. `later` gets what then moves it to `target`, if that is another. */
function receiveIn(code: Code, part: AbiPart, target: Register, register: Register, later: (() => void)[]): Register {
  if (!crossesClasses(part, register)) return target;
  const arrived = code.selection.temporary(types.double);
  later.push(() => code.assign(target, code.op("fmov-out", widthOf(part.type), [arrived])));
  return arrived;
}

function emitWith(
  code: Code,
  name: Name,
  operands: readonly Operand[],
  target: Reference | null = null,
  popped = 0,
): void {
  const instruction = code.selection.emit(
    opcodeOf(name, 0),
    operands.map(([register]) => register),
  );
  instruction.constraints = operands.map(([, constraint]) => constraint);
  instruction.target = target;
  instruction.immediate = popped;
  if (instruction.has(OpcodeTrait.Call)) instruction.clobbers = CALL_CLOBBERS;
}

const incoming = (code: Code, size: number, offset: number): Address =>
  Address.inFrame(code.function.frame.addIncoming(size, offset));
const external = (name: string): Reference => ({ kind: "external", name });
const loadSecret = (code: Code): Register =>
  code.load(loadOf(false, 8).pinned, new Address(code.sequence(FROM_TABLE, [], external("__stack_chk_guard"))));

function checkGuard(code: Code): void {
  const { guard } = code.function.frame;
  if (guard === null) return;
  code.effect("cmp", 64, [code.load(loadOf(false, 8).pinned, Address.inFrame(guard)), loadSecret(code)]);
  code.selection.emit(FAIL_UNLESS_EQUAL).target = external("__stack_chk_fail");
}

/** Within a module any convention will do, as long as both sides have it. */
function requireSharedConvention(code: Code, callee: IrFunction | undefined, parts: readonly AbiPart[]): void {
  const needsVectorRegister = ({ source }: AbiPart): boolean => source.kind === "float" || source.kind === "vector";
  if (code.restrictions.isGeneralOnly && parts.some(needsVectorRegister))
    throw unsupported(
      "a call with floats or vectors, or arithmetic on floats, under -mgeneral-regs-only",
      code.function.source,
    );
  const unusual = callee?.hasLocalLinkage ? undefined : parts.find(isUnusualVector);
  if (unusual !== undefined)
    throw unsupported(
      `passing ${unusual.source} to or from a function that is not internal, on AArch64,`,
      code.function.source,
    );
}

function receiveUnnamed(code: Code, physical: Register): Register {
  const value = physical >= V0 ? code.function.newRegister(VECTOR, 16) : code.function.newRegister(GENERAL, 8);
  code.selection.arrive(value, physical);
  code.unnamed.set(physical, value);
  return value;
}

/** Stores the argument registers of one class that no parameter takes, so that they end where the area does. */
function saveUnnamed(code: Code, first: Register, taken: number): FrameObject {
  const isVector = first === V0;
  const size = isVector ? 16 : 8;
  const count = isVector && code.restrictions.isGeneralOnly ? 0 : ARGUMENT_REGISTERS - taken;
  const area = code.function.frame.addLocal(size * count, size);
  for (let i = 0; i < count; i++)
    code.selection.emit(
      storeOf(isVector, size),
      [receiveUnnamed(code, first + taken + i)],
      Address.inFrame(area, size * i),
    );
  return area;
}

/** Defines the register of each parameter. */
export function enter(code: Code): void {
  const { selection } = code;
  const { frame, source } = code.function;
  const { parameters, parameterRegisters } = selection.lowering;
  const { registers, offsets, counts } = place(parameters);
  const later: (() => void)[] = [];
  frame.prefersStackPointer = true;
  requireSharedConvention(code, source, [...parameters, ...selection.lowering.returns]);
  parameters.forEach((part, i) => {
    const target = parameterRegisters[i];
    if (registers[i] !== ON_STACK) selection.arrive(receiveIn(code, part, target, registers[i], later), registers[i]);
    else if (part.role === "byval") code.assign(target, code.address(incoming(code, part.byValueSize, offsets[i])));
    else
      selection.emit(
        loadOf(part.type.kind !== "int", bytesOf(part)),
        [target],
        incoming(code, bytesOf(part), offsets[i]),
      );
  });
  for (const move of later) move();
  if (source.functionType.isVariadic) {
    code.unnamedAreas = [saveUnnamed(code, 0, counts[0]), saveUnnamed(code, V0, counts[1])];
    if (!registers.includes(RESULT_ADDRESS)) receiveUnnamed(code, RESULT_ADDRESS);
  }
  if (frame.guard !== null) selection.emit(storeOf(false, 8), [loadSecret(code)], Address.inFrame(frame.guard));
}

/** Selects `vastart`. */
export function startList(code: Code, list: DagNode): void {
  const { stackSize } = place(code.selection.lowering.parameters);
  const [general, vector] = code.unnamedAreas;
  if (general === undefined) throw unsupported("va_start in a function that is not variadic", code.function.source);
  const set = (field: number, bytes: number, value: Register): void =>
    void code.selection.emit(storeOf(false, bytes), [value], new Address(code.use(list), field));
  set(VaList.Stack, 8, code.address(incoming(code, 0, stackSize)));
  set(VaList.GeneralTop, 8, code.address(Address.inFrame(general, general.size)));
  set(VaList.VectorTop, 8, code.address(Address.inFrame(vector, vector.size)));
  set(VaList.GeneralOffset, 4, code.integer(32, BigInt(-general.size)));
  set(VaList.VectorOffset, 4, code.integer(32, BigInt(-vector.size)));
}

const poppedOnReturn = (code: Code): number =>
  poppedBy(code.function.source.callingConvention, code.selection.lowering.parameters);

/** Selects `ret`. */
export function leave(code: Code, node: DagNode): void {
  const { returns } = code.selection.lowering;
  checkGuard(code);
  emitWith(
    code,
    "ret",
    place(returns).registers.map((register, i) => passIn(code, returns[i], node.operand(1 + i), register)),
    null,
    poppedOnReturn(code),
  );
}

function storeArgument(code: Code, part: AbiPart, value: DagNode, slot: Address): void {
  const { selection } = code;
  if (part.role !== "byval") {
    selection.emit(storeOf(part.type.kind !== "int", bytesOf(part)), [code.useOrZero(value)], slot);
    return;
  }
  if (part.align > STACK_ALIGNMENT)
    throw unsupported(`a byval argument aligned to ${part.align} bytes`, code.function.source);
  const widest = code.restrictions.isAlignedOnly ? Math.min(part.align, 8) || 1 : 8;
  for (let done = 0, size = widest; done < part.byValueSize; done += size) {
    while (done + size > part.byValueSize) size /= 2;
    const piece = code.load(loadOf(false, size), new Address(code.use(value), done));
    selection.emit(storeOf(false, size), [piece], slot.clone(done));
  }
}

/** Calls a function of the library that takes words and gives nothing. */
export function callLibrary(code: Code, name: string, args: readonly DagNode[]): void {
  emitWith(
    code,
    "bl",
    args.map((value, i) => [code.use(value), FIXED_USES[i]]),
    external(name),
  );
}

function directTarget(callee: DagNode): Reference | null {
  if (callee.kind === "symbol") return external(callee.name);
  return callee.kind === "global" && callee.immediate === 0 && callee.global.threadLocal === "none"
    ? callee.global
    : null;
}

/** Selects `call`, `invoke` and `tailcall`. */
export function selectCall(code: Code, node: DagNode): void {
  const { call, operand1: callee } = node;
  const { frame } = code.function;
  const { registers, offsets, stackSize } = place(call.arguments);
  requireSharedConvention(code, call.instruction?.calledFunction, [...call.arguments, ...call.results]);
  const isTail = node.kind === "tailcall";
  // Throwing is a way out too.
  if (isTail || (frame.guard !== null && call.instruction?.hasAttribute("noreturn") && call.instruction.mayThrow))
    checkGuard(code);
  if (callee.type !== types.i64) throw unsupported("a call through a pointer of 32 bits", code.function.source);
  const popped = poppedBy(call.convention, call.arguments);
  // The arguments of a tail call end where the function's own do, if its callee is to take them off the stack.
  const shift = isTail ? poppedOnReturn(code) - popped : 0;
  if (isTail) frame.tailCallRoom = Math.max(frame.tailCallRoom, -shift);
  else frame.outgoingSize = Math.max(frame.outgoingSize, stackSize, popped);
  const slotAt = (offset: number): Address =>
    isTail ? incoming(code, stackSize - offset, shift + offset) : new Address(SP, offset);
  const target = directTarget(callee);
  const operands: Operand[] = target === null ? [[code.use(callee), isTail ? TAIL_TARGET : ANY_TARGET]] : [];
  call.arguments.forEach((part, i) => {
    const value = node.operand(FIRST_ARGUMENT + i);
    if (registers[i] === ON_STACK) storeArgument(code, part, value, slotAt(offsets[i]));
    else operands.push(passIn(code, part, value, registers[i]));
  });
  if (isTail) {
    if (call.mustJump)
      for (const [physical, value] of code.unnamed)
        if (!registers.includes(physical)) operands.push([value, FIXED_USES[physical]]);
    emitWith(code, target === null ? "tail-indirect" : "tail", operands, target, shift);
    return;
  }
  const later: (() => void)[] = [];
  place(call.results).registers.forEach((register, i) => {
    if (node.kind === "call" && !code.needs(node, i)) return;
    const result = node.kind === "call" ? code.selection.define(node.result(i)!) : call.resultRegisters[i];
    operands.push([receiveIn(code, call.results[i], result, register, later), FIXED_DEFS[register]]);
  });
  emitWith(code, target === null ? "blr" : "bl", operands, target, popped);
  for (const move of later) move();
}

/** Whether a value of 16 bytes is read in another block than its own, or after a call that follows its definition. */
function mayHoldVectorAcrossCall(fn: MachineFunction): boolean {
  const isWide = (register: Register): boolean => register >= 2 * V0 && fn.sizeOf(register) === 16;
  const defined = new Set<Register>();
  for (const block of fn.blocks) {
    defined.clear();
    for (let at = block.first; at !== null; at = at.next) {
      const { registers, constraints } = at;
      if (registers.some((each, i) => !constraints[i].isDef && isWide(each) && !defined.has(each))) return true;
      if (at.has(OpcodeTrait.Call)) defined.clear();
      for (let i = 0; i < registers.length; i++)
        if (constraints[i].isDef && isWide(registers[i])) defined.add(registers[i]);
    }
    if (block.successors.some((edge) => edge.arguments.some(isWide))) return true;
  }
  return false;
}

/** A callee preserves only the low halves of v8 to v15. Where that may not do, calls are taken to destroy them. */
export function protectVectors(fn: MachineFunction): void {
  if (!mayHoldVectorAcrossCall(fn)) return;
  for (const block of fn.blocks) {
    for (let at = block.first; at !== null; at = at.next)
      if (at.has(OpcodeTrait.Call)) at.clobbers = [at.clobbers[GENERAL] ?? 0, -1];
  }
}
