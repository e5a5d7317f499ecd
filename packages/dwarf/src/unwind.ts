// `.eh_frame`: how to find each function's caller at any instruction. Functions that start alike and have the same
// personality share one common information entry (CIE), and each has a frame description entry (FDE). A function's
// address is relative and four bytes wide, so the section needs no relocation when the program is loaded.
import {
  type CompiledFunction,
  type CompiledModule,
  type EncodedPointer,
  type FrameDescription,
  type FrameDirective,
  type MachineEncoding,
  PointerEncoding,
  Table,
} from "@ordo/assembler";
import { CompileError } from "@ordo/core";

// biome-ignore format: one family a line
const Cfa = {
  AdvanceLoc: 0x40, AdvanceLoc1: 0x02, AdvanceLoc2: 0x03, AdvanceLoc4: 0x04,
  Offset: 0x80, OffsetExtendedSf: 0x11, ValOffsetSf: 0x15, Restore: 0xc0,
  DefCfa: 0x0c, DefCfaOffset: 0x0e, DefCfaSf: 0x12, DefCfaOffsetSf: 0x13,
} as const;

/** The directives that are an opcode and their registers. */
// biome-ignore format: a table
const PLAIN_OPCODES = {
  restore: 0x06, undefined: 0x07, same_value: 0x08, register: 0x09, remember_state: 0x0a, restore_state: 0x0b,
  def_cfa_register: 0x0d,
} as const;

/** The opcodes that have room for a small operand in their own low bits hold one below this. */
const SMALL = 0x40;

/** The contents of `.eh_frame` for a module of bytes. */
export function unwindTable({ functions, machine }: CompiledModule): Table {
  const writer = new UnwindWriter(machine);
  for (const fn of functions) writer.describe(fn);
  return writer.table;
}

class UnwindWriter {
  readonly table: Table;
  private readonly machine: MachineEncoding;
  private readonly commonEntries = new Map<string, { readonly start: number; readonly cfaOffset: number }>();
  private readonly remembered: number[] = [];
  private cfaOffset = 0;

  constructor(machine: MachineEncoding) {
    this.machine = machine;
    this.table = new Table(".eh_frame", "a", machine.wordSize);
  }

  describe({ start, end, frame }: CompiledFunction): void {
    const { table, commonEntries } = this;
    const { steps, personality, exceptionTable, returnAddressRegister, isSimple, isSignalFrame } = frame;
    const pointers = `${personality?.symbol.id} ${personality?.encoding} ${exceptionTable?.encoding}`;
    const key = `${pointers} ${returnAddressRegister} ${isSimple} ${isSignalFrame}`;
    if (!commonEntries.has(key)) commonEntries.set(key, this.addCommonEntry(frame));
    const common = commonEntries.get(key)!;
    table.record(() => {
      table.integer(table.length - common.start, 4);
      table.reference(start, 4, true);
      table.integer(end.offset - start.offset, 4);
      table.uleb(this.sizeOf(exceptionTable));
      if (exceptionTable !== undefined) this.pointer(exceptionTable);
      this.cfaOffset = common.cfaOffset;
      for (let i = 0; i < steps.length; i++) {
        this.advance(steps[i].offset - (i > 0 ? steps[i - 1] : start).offset);
        this.apply(steps[i].directive);
      }
      table.align(4);
    });
  }

  private addCommonEntry(frame: FrameDescription): { start: number; cfaOffset: number } {
    const { table, machine } = this;
    const { personality, exceptionTable } = frame;
    const start = table.length;
    this.cfaOffset = 0;
    table.record(() => {
      table.integer(0, 4);
      table.byte(frame.returnAddressRegister < 0x80 ? 1 : 3);
      table.string(`z${personality ? "P" : ""}${exceptionTable ? "L" : ""}R${frame.isSignalFrame ? "S" : ""}`);
      table.uleb(1);
      table.sleb(-machine.wordSize);
      table.uleb(frame.returnAddressRegister);
      table.uleb((personality ? 1 + this.sizeOf(personality) : 0) + (exceptionTable ? 2 : 1));
      if (personality !== undefined) {
        table.byte(personality.encoding);
        this.pointer(personality);
      }
      if (exceptionTable !== undefined) table.byte(exceptionTable.encoding);
      table.byte(PointerEncoding.Relative);
      if (!frame.isSimple) for (const directive of machine.unwind.onEntry) this.apply(directive);
      table.align(4);
    });
    return { start, cfaOffset: this.cfaOffset };
  }

  private sizeOf(pointer: EncodedPointer | undefined): number {
    return pointer === undefined ? 0 : [this.machine.wordSize, 0, 2, 4, 8][pointer.encoding & 7];
  }

  private pointer(pointer: EncodedPointer): void {
    this.table.reference(pointer.symbol, this.sizeOf(pointer), (pointer.encoding & 0x10) !== 0);
  }

  private advance(distance: number): void {
    if (distance >= SMALL) {
      const size = distance < 0x100 ? 1 : distance < 0x10000 ? 2 : 4;
      this.table.byte(size === 1 ? Cfa.AdvanceLoc1 : size === 2 ? Cfa.AdvanceLoc2 : Cfa.AdvanceLoc4);
      this.table.integer(distance, size);
    } else if (distance > 0) this.table.byte(Cfa.AdvanceLoc | distance);
  }

  private operation(opcode: number, operand?: number): void {
    this.table.byte(opcode);
    if (operand !== undefined) this.table.uleb(operand);
  }

  /** An offset as the table counts it: in words, downwards. */
  private inWords(offset: number): number {
    const { wordSize } = this.machine;
    if (offset % wordSize === 0) return -offset / wordSize;
    throw new CompileError(`the offset ${offset} in an unwind directive is not a multiple of ${wordSize}`);
  }

  private apply([name, first, second]: FrameDirective): void {
    if (name === "def_cfa") this.defineCfa(first, second);
    else if (name === "def_cfa_offset") this.defineCfa(undefined, first);
    else if (name === "adjust_cfa_offset") this.defineCfa(undefined, this.cfaOffset + first);
    else if (name === "offset" || name === "val_offset") this.save(first, second, name === "val_offset");
    else if (name === "rel_offset") this.save(first, second - this.cfaOffset, false);
    else if (name === "restore" && first < SMALL) this.table.byte(Cfa.Restore | first);
    else if (name === "escape") this.table.byte(first);
    else {
      this.operation(PLAIN_OPCODES[name], first);
      if (name === "register") this.table.uleb(second);
      else if (name === "remember_state") this.remembered.push(this.cfaOffset);
      else if (name === "restore_state") {
        if (this.remembered.length === 0) throw new CompileError(".cfi_restore_state has no state to restore");
        this.cfaOffset = this.remembered.pop()!;
      }
    }
  }

  /** Says that the caller's `register` is kept at the CFA plus `offset`, or with `isValue` that it is that sum. */
  private save(register: number, offset: number, isValue: boolean): void {
    const words = this.inWords(offset);
    if (!isValue && register < SMALL && words >= 0) this.operation(Cfa.Offset | register, words);
    else {
      this.operation(isValue ? Cfa.ValOffsetSf : Cfa.OffsetExtendedSf, register);
      this.table.sleb(words);
    }
  }

  private defineCfa(register: number | undefined, offset: number): void {
    this.cfaOffset = offset;
    if (register === undefined) this.operation(offset < 0 ? Cfa.DefCfaOffsetSf : Cfa.DefCfaOffset);
    else this.operation(offset < 0 ? Cfa.DefCfaSf : Cfa.DefCfa, register);
    if (offset < 0) this.table.sleb(this.inWords(offset));
    else this.table.uleb(offset);
  }
}
