// Writes a constant as the bytes that it is in memory.

import type { Section } from "@ordo/assembler";
import { CompileError, type Constant, type DataLayout, type Type } from "@ordo/core";
import { type Addressable, evaluate, isNumber, type LinkTimeValue } from "./link-time-value.ts";
import type { ModuleEmitter } from "./module-emitter.ts";
import { isEmitted } from "./sections.ts";

/** Writes `constant` and its padding to the current section. `owner` describes what holds it, for errors. */
export function writeInitializer(emitter: ModuleEmitter, constant: Constant, owner: string): void {
  const writer = new InitializerWriter(emitter, owner);
  writer.writePadded(constant, emitter.module.dataLayout.sizeOf(constant.type));
}

class InitializerWriter {
  private readonly emitter: ModuleEmitter;
  private readonly layout: DataLayout;
  private readonly owner: string;

  constructor(emitter: ModuleEmitter, owner: string) {
    this.emitter = emitter;
    this.layout = emitter.module.dataLayout;
    this.owner = owner;
  }

  writePadded(constant: Constant, size: number): void {
    this.emitter.output.zeros(size - this.write(constant));
  }

  /** Writes the start of a constant, up to where only zeros are left, and returns how many bytes that is. */
  private write(constant: Constant): number {
    const { output } = this.emitter;
    switch (constant.kind) {
      case "zero":
      case "null":
      case "undef":
      case "poison":
        return 0;
      case "bytes":
        output.bytes(constant.bytes);
        return constant.bytes.length;
      case "int": {
        const { small, type } = constant;
        const isExact = small >= 0 || (small < 0 && type.bits % 8 === 0);
        return this.writeNumber(isExact ? small : constant.value, type.bits);
      }
      case "float":
        return this.writeNumber(constant.bits, constant.type.bits);
      case "aggregate":
        return this.writeElements(constant.type, constant.elements);
      default:
        return this.writeLinkTimeValue(constant);
    }
  }

  private writeNumber(value: number | bigint, bits: number): number {
    const size = (bits + 7) >>> 3;
    this.emitter.output.integer(value, size);
    return size;
  }

  private writeElements(type: Type, elements: readonly Constant[]): number {
    const { layout } = this;
    if (type.kind === "struct") {
      const [offsets, size] = [layout.fieldOffsets(type), layout.sizeOf(type)];
      for (let i = 0; i < elements.length; i++) this.writePadded(elements[i], (offsets[i + 1] ?? size) - offsets[i]);
      return size;
    }
    // The lanes of a vector have no padding between them, even where they are not whole bytes.
    const element = elements[0].type;
    const stride = type.kind === "vector" ? layout.bitsOf(element) / 8 : layout.sizeOf(element);
    if (!Number.isInteger(stride)) return this.writePackedLanes(elements, element.bits);
    for (let i = 0; i < elements.length; i++) this.writePadded(elements[i], stride);
    return stride * elements.length;
  }

  private writePackedLanes(lanes: readonly Constant[], bits: number): number {
    let packed = 0n;
    lanes.forEach((lane, index) => {
      const value = evaluate(lane, this.layout);
      if (value === undefined || !isNumber(value)) throw this.inexpressible(lane);
      packed |= BigInt.asUintN(bits, value.addend) << BigInt(index * bits);
    });
    return this.writeNumber(packed, bits * lanes.length);
  }

  private writeLinkTimeValue(constant: Constant): number {
    const { emitter, layout } = this;
    const value = evaluate(constant, layout);
    const bits = layout.bitsOf(constant.type);
    if (value === undefined) throw this.inexpressible(constant);
    if (isNumber(value)) return this.writeNumber(BigInt.asUintN(bits, value.addend), bits);

    const { plus, minus } = value;
    const isKnownDistance = plus !== undefined && minus !== undefined && this.areInOneSection(plus, minus);
    const size = (isKnownDistance ? bits : Math.min(bits, layout.pointerBits)) / 8;
    const addend = Number(BigInt.asIntN(Math.min(bits, 64), value.addend));
    const isStub = value.allowsStub && minus !== undefined && !isKnownDistance && plus?.kind === "function";
    const modifier = isStub && emitter.output.machine.dataFixup(size, true, "PLT") ? "PLT" : "";
    const fits = isKnownDistance ? [1, 2, 4, 8].includes(size) : this.isRelocatable(value, size, bits);
    if (plus === undefined || !fits || !Number.isSafeInteger(addend)) throw this.inexpressible(constant);
    emitter.output.value(
      { symbol: emitter.symbolOf(plus), addend, modifier, minus: minus && emitter.symbolOf(minus) },
      size,
    );
    return size;
  }

  private isRelocatable({ plus, minus, addend }: LinkTimeValue, size: number, bits: number): boolean {
    const { output } = this.emitter;
    if (plus?.kind !== "blockaddress" && plus?.threadLocal !== "none") return false;
    if (size < 4 || output.machine.dataFixup(size, minus !== undefined, "") === undefined) return false;
    // In a field wider than an address, the high bytes are written as zeros.
    if (size * 8 < bits) return minus === undefined && addend >= 0n && addend < 2n ** 31n;
    return minus === undefined || this.sectionOf(minus) === output.current;
  }

  private areInOneSection(first: Addressable, second: Addressable): boolean {
    const section = this.sectionOf(first);
    return section !== undefined && section === this.sectionOf(second);
  }

  /** The section in which `target` has a fixed place, if there is one. */
  private sectionOf(target: Addressable): Section | undefined {
    const global = target.kind === "blockaddress" ? target.block.function : target;
    if (global.kind === "alias") {
      const aliasee = evaluate(global.target, this.layout)?.plus;
      return aliasee && this.sectionOf(aliasee);
    }
    if (global.kind !== "function" && global.kind !== "variable") return undefined;
    if (!isEmitted(global) || global.linkage === "common") return undefined;
    const section = this.emitter.sections.of(global);
    return section.flags.includes("M") ? undefined : section;
  }

  private inexpressible(constant: Constant): CompileError {
    const what = constant.kind === "expression" ? `'${constant.opcode}' expression` : "address";
    return new CompileError(
      `${this.owner} holds a constant ${what} of type ${constant.type} that no relocation can express`,
      {
        notes: ["data can hold an address plus a number, or the distance to an address from the data's own section"],
      },
    );
  }
}
