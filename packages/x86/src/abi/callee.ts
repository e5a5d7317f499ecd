// The callee's side: receiving parameters, starting a `va_list`, and returning.
import { Address, type FrameObject, type Register } from "@ordo/codegen";
import { type AbiPart, type DagNode, type IrFunction, types } from "@ordo/core";
import { AX, XMM0 } from "../description/registers.ts";
import { fixedUse } from "../machine/opcodes.ts";
import { CLOBBER, LONG_RETURN } from "../machine/pseudos.ts";
import { matchAddress } from "../select/addresses.ts";
import type { Code } from "../select/code.ts";
import { load } from "../select/memory.ts";
import { push } from "../select/x87.ts";
import { marksForVectors } from "./calls.ts";
import { callClobbers } from "./conventions.ts";
import {
  type ArgumentLayout,
  continuesRegister,
  isIndirect,
  ON_STACK,
  ON_X87,
  placeResults,
  stackTypeOf,
} from "./places.ts";
import { preservedBy } from "./preserved.ts";
import { checkGuard, placeGuard } from "./protector.ts";
import { layOutArguments, Operands, receiveParts, requireFloatUnits } from "./transfers.ts";
import { SAVED_INTEGER_BYTES, SAVED_REGISTER_BYTES, VaList } from "./varargs.ts";
import { checkWideVector, findWideVector, isPrivate } from "./wide-vectors.ts";

const MOST_POPPED_BY_RETURN = 0xffff;

function hasMustTailCall(fn: IrFunction): boolean {
  for (const { last } of fn.blocks) {
    const call = last?.kind === "ret" ? last.previous : null;
    if (call?.kind === "call" && call.tail === "musttail") return true;
  }
  return false;
}

/** The function being selected, as its callers see it. */
export class Callee {
  readonly layout: ArgumentLayout;
  /** For a variadic function on x86-64: the value on entry of each argument register that no parameter takes. */
  readonly unnamed: Map<Register, Register> = new Map();
  private readonly code: Code;
  private readonly results: readonly Register[];
  /** The address of the result, which the function is given and also returns. */
  private resultAddress: Register = -1;
  /** Where a variadic System V function on x86-64 keeps its argument registers. */
  private savedRegisters: FrameObject | null = null;
  /** A `swifterror` parameter points at this, which holds what comes and goes in the error register. */
  private error: FrameObject | null = null;

  constructor(code: Code) {
    const { callingConvention, functionType } = code.function.source;
    const { parameters, returns } = code.selection.lowering;
    this.code = code;
    this.layout = layOutArguments(code, callingConvention, functionType.isVariadic, parameters);
    this.results = placeResults(this.layout.convention, returns)!;
  }

  /** Defines the register of each parameter. */
  enter(): void {
    const { code, layout } = this;
    const { convention } = layout;
    const { source, frame } = code.function;
    const { parameters, parameterRegisters, returns } = code.selection.lowering;
    if (frame.isNaked) return;
    const wideVector = findWideVector(parameters, source.functionType.result);
    if (wideVector !== undefined && !isPrivate(source)) checkWideVector(wideVector, source);
    frame.preserved = preservedBy(source, convention, parameters, this.results);
    requireFloatUnits(code, parameters, returns, this.results);
    if (convention.isPositional) frame.redZone = 0;

    const direct = layout.registers.map((register, i) => (this.isSpecial(parameters[i]) ? ON_STACK : register));
    const arrive = (virtual: Register, physical: Register): void => code.selection.arrive(virtual, physical);
    for (const unpack of receiveParts(code, parameters, direct, parameterRegisters, arrive)) unpack();
    if (source.functionType.isVariadic && code.wordBits === 64) this.saveArgumentRegisters();
    placeGuard(code);
    this.loadParameters(direct);
    // The unwinder restores only what C preserves, so a function that catches must restore the rest itself.
    if (source.personality !== undefined) {
      const lost = callClobbers(code.wordBits).map((mask, number) => mask & frame.preserved[number]);
      if (lost.some((mask) => mask !== 0)) code.append(CLOBBER, []).clobbers = lost;
    }
  }

  /** Whether what arrives is not the parameter's value. The address of a `byval` copy is. */
  private isSpecial(part: AbiPart): boolean {
    const { convention } = this.layout;
    if (part.role === "swifterror") return convention.roleRegisters.swifterror !== undefined;
    return part.role !== "byval" && isIndirect(convention, part);
  }

  private loadParameters(direct: readonly Register[]): void {
    const { code, layout } = this;
    const { wordBits } = code;
    const { source, frame } = code.function;
    const { parameters, parameterRegisters } = code.selection.lowering;
    const { convention, stackSize, offsets, registers } = layout;
    const areConstant = stackSize > 0 && convention.pops !== "padded-arguments" && !hasMustTailCall(source);
    const incoming = (i: number, size: number): Address => Address.inFrame(frame.addIncoming(size, offsets[i]));
    let copy = new Address();
    parameters.forEach((part, i) => {
      const target = parameterRegisters[i];
      if (part.role === "sret") this.resultAddress = target;
      if (direct[i] !== ON_STACK) return;
      if (!this.isSpecial(part)) {
        if (part.role === "byval" && !convention.isPositional) {
          code.assign(target, code.op("lea", wordBits, incoming(i, part.byValueSize)));
          return;
        }
        const address = incoming(i, Math.max(code.function.sizeOf(target), wordBits / 8));
        address.isInvariant = areConstant && part.type !== types.x86_fp80;
        this.load(part, address, frame.entryAlignment, target);
      } else if (part.role === "swifterror") {
        this.error = frame.addLocal(8, 8);
        code.emit("mov", "mr", 64, [this.receive(registers[i])], Address.inFrame(this.error));
        code.assign(target, code.op("lea", 64, Address.inFrame(this.error)));
      } else {
        if (continuesRegister(part)) copy = copy.clone(part.type.bits / 8);
        else copy = new Address(registers[i] >= 0 ? this.receive(registers[i]) : code.op("mov", 64, incoming(i, 8)));
        this.load(part, copy, 1, target);
      }
    });
  }

  private load(part: AbiPart, address: Address, align: number, target: Register): void {
    this.code.assign(target, load(this.code, stackTypeOf(part), address, align));
  }

  private receive(physical: Register): Register {
    const { code } = this;
    const value = physical >= XMM0 ? code.freshVector() : code.fresh(64);
    code.selection.arrive(value, physical);
    return value;
  }

  private receiveUnnamed(physical: Register): Register {
    this.unnamed.set(physical, this.receive(physical));
    return this.unnamed.get(physical)!;
  }

  /** A positional convention has a place for each integer register, and a float comes in both classes. */
  private saveArgumentRegisters(): void {
    const { code, layout } = this;
    const { frame } = code.function;
    const { isPositional, integerRegisters, vectorRegisters, roleRegisters } = layout.convention;
    const area = isPositional
      ? frame.addIncoming(8 * integerRegisters.length, 0)
      : frame.addLocal(SAVED_REGISTER_BYTES, 16);
    if (!isPositional) this.savedRegisters = area;
    if (!isPositional && roleRegisters.sret !== AX) this.receiveUnnamed(AX);
    for (let i = layout.integerCount; i < integerRegisters.length; i++) {
      code.emit("mov", "mr", 64, [this.receiveUnnamed(integerRegisters[i])], Address.inFrame(area, 8 * i));
    }
    if (!code.set.features.lendsVectors) return;
    for (let i = isPositional ? layout.integerCount : layout.vectorCount; i < vectorRegisters; i++) {
      const value = this.receiveUnnamed(XMM0 + i);
      if (!isPositional) code.emit("movaps", "mx", 0, [value], Address.inFrame(area, SAVED_INTEGER_BYTES + 16 * i));
    }
  }

  /** Selects `vastart`. */
  startList(node: DagNode): void {
    const { code, layout, savedRegisters } = this;
    const { wordBits } = code;
    const list = matchAddress(code, node.operand1);
    const storeAddress = (object: FrameObject, offset: number): void => {
      code.emit("mov", "mr", wordBits, [code.op("lea", wordBits, Address.inFrame(object))], list.clone(offset));
    };
    const firstUnnamed = layout.convention.isPositional ? 8 * layout.integerCount : layout.stackSize;
    storeAddress(code.function.frame.addIncoming(0, firstUnnamed), savedRegisters === null ? 0 : VaList.Overflow);
    if (savedRegisters === null) return;
    storeAddress(savedRegisters, VaList.SavedRegisters);
    code.emit("mov", "mi", 32, [], list.clone(VaList.IntegerOffset), 8 * layout.integerCount);
    code.emit("mov", "mi", 32, [], list.clone(VaList.VectorOffset), SAVED_INTEGER_BYTES + 16 * layout.vectorCount);
  }

  /** Selects `ret`. */
  leave(node: DagNode): void {
    const { code, results, error } = this;
    const { popped, convention } = this.layout;
    checkGuard(code);
    for (let i = results.length - 1; i >= 0; i--) if (results[i] === ON_X87) push(code, node.operand(1 + i));
    const operands = new Operands();
    operands.addUses(code, node, 1, results);
    const returnsAddress = this.resultAddress >= 0 && (code.function.frame.preserved[0] & (1 << AX)) === 0;
    if (returnsAddress && results.length === 0) operands.add(this.resultAddress, fixedUse(AX));
    if (error !== null)
      operands.add(code.op("mov", 64, Address.inFrame(error)), fixedUse(convention.roleRegisters.swifterror!));
    const opcode = popped > MOST_POPPED_BY_RETURN ? LONG_RETURN : code.set.get("ret", popped === 0 ? "" : "i", 0);
    const exit = code.append(opcode, operands.registers, null, popped);
    exit.constraints = operands.constraints;
    exit.condition = marksForVectors(code.selection.lowering.returns, results, []);
  }
}
