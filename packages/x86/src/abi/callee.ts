// The callee's side: receiving parameters, starting a `va_list`, and returning.
import { Address, type FrameObject, type Register } from "@ordo/codegen";
import { type AbiPart, type DagNode, type IrFunction, types } from "@ordo/core";
import { AX, XMM0 } from "../description/registers.ts";
import { fixedUse } from "../machine/opcodes.ts";
import { matchAddress } from "../select/addresses.ts";
import type { Code } from "../select/code.ts";
import { emitLoad } from "../select/memory.ts";
import { loadExtended, push } from "../select/x87.ts";
import { ArgumentLayout, type Convention, ON_STACK, ON_X87, placeResults, stackTypeOf } from "./convention.ts";
import { checkGuard, placeGuard } from "./protector.ts";
import { Operands, receiveParts, requireConvention } from "./transfers.ts";
import { SAVED_INTEGER_BYTES, SAVED_REGISTER_BYTES, VaList } from "./varargs.ts";
import { checkWideVector, findWideVector } from "./wide-vectors.ts";

function hasMustTailCall(fn: IrFunction): boolean {
  for (const { last } of fn.blocks) {
    const call = last?.kind === "ret" ? last.previous : null;
    if (call?.kind === "call" && call.tail === "musttail") return true;
  }
  return false;
}

/** The function being selected, as its callers see it. */
export class Callee {
  /** For a variadic function on x86-64: the value on entry of each argument register that no parameter takes. */
  readonly unnamed: Map<Register, Register> = new Map();
  private readonly code: Code;
  private readonly convention: Convention;
  private readonly layout: ArgumentLayout;
  /** The address of the result, which the function is given and also returns. */
  private resultAddress: Register = -1;
  /** Where a variadic function on x86-64 keeps its argument registers. */
  private savedRegisters: FrameObject | null = null;

  constructor(code: Code) {
    const { callingConvention, functionType } = code.function.source;
    this.code = code;
    this.convention = requireConvention(code, callingConvention, functionType.isVariadic);
    this.layout = new ArgumentLayout(this.convention, code.selection.lowering.parameters);
  }

  /** Defines the register of each parameter. */
  enter(): void {
    const { code, layout } = this;
    const { selection } = code;
    const { source } = code.function;
    const { parameters, parameterRegisters } = selection.lowering;
    const wideVector = findWideVector(source, parameters, source.functionType.result);
    if (wideVector !== undefined) checkWideVector(wideVector, source);
    const arrive = (virtual: Register, physical: Register): void => selection.arrive(virtual, physical);
    for (const unpack of receiveParts(code, parameters, layout.registers, parameterRegisters, arrive)) unpack();
    if (source.functionType.isVariadic && code.wordBits === 64) this.saveArgumentRegisters();
    placeGuard(code);
    const areConstant = layout.stackSize > 0 && !hasMustTailCall(source);
    parameters.forEach((part, i) => {
      if (part.role === "sret") this.resultAddress = parameterRegisters[i];
      if (layout.registers[i] === ON_STACK)
        this.loadParameter(part, layout.offsets[i], areConstant, parameterRegisters[i]);
    });
  }

  private loadParameter(part: AbiPart, offset: number, isConstant: boolean, target: Register): void {
    const { type, role, byValueSize } = part;
    const { code } = this;
    const size = role === "byval" ? byValueSize : Math.max(code.function.sizeOf(target), code.wordBits / 8);
    const address = Address.inFrame(code.function.frame.addIncoming(size, offset));
    if (role === "byval") code.unary("lea", code.wordBits, address, target);
    else if (type === types.x86_fp80) loadExtended(code, address, target);
    else {
      address.isInvariant = isConstant;
      emitLoad(code, stackTypeOf(part), address, 16, target);
    }
  }

  private receiveUnnamed(physical: Register): Register {
    const { code } = this;
    const value = physical >= XMM0 ? code.freshVector() : code.fresh(64);
    code.selection.arrive(value, physical);
    this.unnamed.set(physical, value);
    return value;
  }

  private saveArgumentRegisters(): void {
    const { code, layout, convention } = this;
    const area = code.function.frame.addLocal(SAVED_REGISTER_BYTES, 16);
    this.savedRegisters = area;
    this.receiveUnnamed(AX);
    for (let i = layout.integerCount; i < convention.integerRegisters.length; i++) {
      code.emit("mov", "mr", 64, [this.receiveUnnamed(convention.integerRegisters[i])], Address.inFrame(area, 8 * i));
    }
    for (let i = layout.vectorCount; i < convention.vectorRegisters; i++) {
      code.emit(
        "movaps",
        "mx",
        0,
        [this.receiveUnnamed(XMM0 + i)],
        Address.inFrame(area, SAVED_INTEGER_BYTES + 16 * i),
      );
    }
  }

  /** Selects `vastart`. */
  startList(node: DagNode): void {
    const { code, layout, savedRegisters } = this;
    const { wordBits } = code;
    const list = matchAddress(code, node.operand1);
    const storeAddress = (object: FrameObject, offset: number): void => {
      code.emit("mov", "mr", wordBits, [code.unary("lea", wordBits, Address.inFrame(object))], list.clone(offset));
    };
    storeAddress(code.function.frame.addIncoming(0, layout.stackSize), savedRegisters === null ? 0 : VaList.Overflow);
    if (savedRegisters === null) return;
    storeAddress(savedRegisters, VaList.SavedRegisters);
    code.emit("mov", "mi", 32, [], list.clone(VaList.IntegerOffset), 8 * layout.integerCount);
    code.emit("mov", "mi", 32, [], list.clone(VaList.VectorOffset), SAVED_INTEGER_BYTES + 16 * layout.vectorCount);
  }

  /** Selects `ret`. */
  leave(node: DagNode): void {
    const { code } = this;
    const { popped } = this.layout;
    checkGuard(code);
    const places = node.operandCount === 1 ? [] : placeResults(this.convention, code.selection.lowering.returns)!;
    for (let i = places.length - 1; i >= 0; i--) if (places[i] === ON_X87) push(code, node.operand(1 + i));
    const operands = new Operands();
    operands.addUses(code, node, 1, places);
    if (this.resultAddress >= 0 && places.length === 0) operands.add(this.resultAddress, fixedUse(AX));
    code.emit("ret", popped === 0 ? "" : "i", 0, operands.registers, null, popped).constraints = operands.constraints;
  }
}
