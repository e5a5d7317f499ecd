// Hands finished machine instructions to the encoder or the assembly printer.
import type { Address, AssemblyText, Emission, MachineInstruction } from "@ordo/codegen";
import { createWriter, type Address as EncodedAddress, type InstructionWriter } from "../encode/index.ts";
import { NO_REGISTER, RIP } from "../instructions/index.ts";
import type { X86Opcode } from "./opcodes.ts";
import { CALLING_ASSEMBLY, INLINE_ASSEMBLY, LOAD_GLOBAL_OFFSET_TABLE, PATCH_SITE } from "./pseudos.ts";
import { MODIFIERS, SEGMENT_NAMES } from "./relocations.ts";

/** Writes the instructions of one module. */
export class MachineWriter {
  private readonly emission: Emission;
  private readonly writer: InstructionWriter;
  private readonly encoded: EncodedAddress = {
    base: NO_REGISTER,
    index: NO_REGISTER,
    scale: 1,
    displacement: 0,
    segment: "",
    symbol: undefined,
    modifier: "",
  };

  constructor(emission: Emission) {
    this.emission = emission;
    this.writer = createWriter(emission.emitter.output);
  }

  write(instruction: MachineInstruction): void {
    const { writer, emission } = this;
    const { entry, isConditional, form, encoded } = instruction.opcode as X86Opcode;
    if (entry === null) {
      this.writePseudo(instruction);
      return;
    }
    const { registers, address, target, immediate } = instruction;
    const opcode = isConditional ? entry.opcode + instruction.condition : entry.opcode;
    if (form === "l") writer.branch(opcode, emission.symbolOf(target!));
    else {
      writer.emit(
        opcode,
        // An x87 instruction keeps the number of its stack register in place of a condition.
        encoded.length > 0 ? registers[encoded[0]] & 15 : instruction.condition,
        encoded.length > 1 ? registers[encoded[1]] & 15 : 0,
        address === null ? null : this.encode(address),
        target === null ? immediate : { symbol: emission.symbolOf(target), addend: immediate as number, modifier: "" },
        encoded.length > 2 ? registers[encoded[2]] & 15 : 0,
        encoded.length > 3 ? registers[encoded[3]] & 15 : 0,
      );
    }
  }

  private writePseudo(instruction: MachineInstruction): void {
    const { writer, emission } = this;
    const { opcode, registers, payload, target } = instruction;
    if (opcode === INLINE_ASSEMBLY || opcode === CALLING_ASSEMBLY)
      emission.emitter.assemble((payload as AssemblyText)(instruction, emission));
    else if (opcode === PATCH_SITE) emission.emitter.listPatchSite();
    else if (opcode !== LOAD_GLOBAL_OFFSET_TABLE) writer.threadLocalCall(emission.symbolOf(target!), "TLSGD");
    else writer.loadGlobalOffsetTable(registers[0], !emission.function.frame.usesFramePointer);
  }

  private encode(address: Address): EncodedAddress {
    const { encoded } = this;
    const { base, index, symbol, segment } = address;
    const isRelative = symbol !== null && base < 0 && index < 0 && segment === 0 && this.writer.bits === 64;
    encoded.base = isRelative ? RIP : base;
    encoded.index = index < 0 ? index : index & 15;
    encoded.scale = address.scale;
    encoded.displacement = address.displacement;
    encoded.segment = SEGMENT_NAMES[segment];
    encoded.symbol = symbol === null ? undefined : this.emission.symbolOf(symbol);
    encoded.modifier = MODIFIERS[address.relocation];
    return encoded;
  }
}
