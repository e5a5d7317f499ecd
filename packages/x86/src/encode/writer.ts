// Takes finished instructions. One subclass encodes them and the other prints them, and GNU as turns the second's
// text into the first's bytes.
import type { AssemblySymbol, Output } from "@ordo/assembler";
import { NO_REGISTER, op, RIP } from "../instructions/index.ts";
import type { Address, Immediate } from "./operands.ts";

const [AX, BX, DI] = [0, 3, 7];

/** The symbol at the start of the global offset table. */
export const GLOBAL_OFFSET_TABLE = "_GLOBAL_OFFSET_TABLE_";

/** Writes instructions to a module's output. */
export abstract class InstructionWriter {
  readonly output: Output;
  readonly bits: 32 | 64;

  constructor(output: Output) {
    this.output = output;
    this.bits = output.machine.wordSize === 8 ? 64 : 32;
  }

  /** Writes the shortest encoding of an instruction. The registers are those that its form names, in that order. */
  abstract emit(
    opcode: number,
    first?: number,
    second?: number,
    address?: Address | null,
    immediate?: Immediate,
    third?: number,
    fourth?: number,
  ): void;

  /** Writes a jump or call. A target that may be in another module is reached through the PLT. */
  branch(opcode: number, target: AssemblySymbol): void {
    this.branchTo(opcode, target, target.binding !== "local" || target.type === "ifunc");
  }

  abstract branchTo(opcode: number, target: AssemblySymbol, usesPlt: boolean): void;

  /** Adds to `register` the distance to the GOT from `base`, which is one byte before this instruction. */
  protected abstract addDistanceToTable(register: number, base: AssemblySymbol): void;

  /**
   * Puts the address of the GOT in a register, in 32-bit mode. It changes the flags, and the word below the stack
   * pointer. `adjustsFrame` says that frames are found from the stack pointer here.
   */
  loadGlobalOffsetTable(register: number, adjustsFrame: boolean): void {
    const { output } = this;
    const base = output.newLabel();
    // Processors know that a call to the next instruction never returns, and keep it off their return stack.
    this.branchTo(op("call", 0, "l"), base, false);
    output.label(base);
    if (adjustsFrame) output.frame("adjust_cfa_offset", 4);
    this.emit(op("pop", 32, "r"), register);
    if (adjustsFrame) output.frame("adjust_cfa_offset", -4);
    this.addDistanceToTable(register, base);
  }

  /**
   * Calls the loader for the address of a thread-local variable (`TLSGD`) or of its module's block (`TLSLD`). In
   * 32-bit mode, `%ebx` holds the GOT. Linkers rewrite these exact bytes, padding included.
   */
  threadLocalCall(symbol: AssemblySymbol, model: "TLSGD" | "TLSLD"): void {
    const isGeneral = model === "TLSGD";
    const address: Address = {
      base: RIP,
      index: NO_REGISTER,
      scale: 1,
      displacement: 0,
      segment: "",
      symbol,
      modifier: model,
    };
    if (this.bits === 64) {
      if (isGeneral) this.emit(op("data16", 0, ""));
      this.emit(op("lea", 64, "rm"), DI, 0, address);
      if (isGeneral) for (const padding of ["data16", "data16", "rex64"] as const) this.emit(op(padding, 0, ""));
    } else {
      const operand = isGeneral ? { base: NO_REGISTER, index: BX } : { base: BX, modifier: "TLSLDM" };
      this.emit(op("lea", 32, "rm"), AX, 0, { ...address, ...operand });
    }
    this.branchTo(
      op("call", 0, "l"),
      this.output.symbol(this.bits === 64 ? "__tls_get_addr" : "___tls_get_addr"),
      true,
    );
  }
}
