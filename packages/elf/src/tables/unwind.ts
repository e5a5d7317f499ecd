// `.eh_frame`: how to find each function's caller at any instruction. Functions that have the same personality share
// one common information entry (CIE), and each has a frame description entry (FDE). Every pointer is relative and four
// bytes wide, so the section needs no relocation when the program is loaded.
import { Table } from "./table.ts";

/**
 * A change in how to unwind. The canonical frame address (CFA) is the stack pointer as it was before the call, and
 * registers go by their DWARF numbers.
 *
 * - `cfa`, `cfa-register`, `cfa-offset`: the CFA is now `register` plus `offset`, of which the last two change one.
 * - `adjust`: that offset grows by `offset`.
 * - `saved`: `register` is at the CFA plus `offset`. `restored`: it is as on entry. `undefined`: it is lost.
 * - `remember`, `restore-state`: all of the above is pushed on a stack, or popped from it.
 */
export type FrameDirective =
  | { readonly kind: "cfa" | "saved"; readonly register: number; readonly offset: number }
  | { readonly kind: "cfa-offset" | "adjust"; readonly offset: number }
  | { readonly kind: "cfa-register" | "restored" | "undefined"; readonly register: number }
  | { readonly kind: "remember" | "restore-state" };

/** How a machine's frames start out. */
export interface UnwindConvention {
  readonly returnAddressRegister: number;
  /** The directives that hold at the first instruction of every function. */
  readonly onEntry: readonly FrameDirective[];
}

/** How to unwind one function. */
export interface FrameDescription<Target> {
  readonly start: Target;
  readonly size: number;
  /** Each directive, with the offset from `start` at which it takes effect, in order. */
  readonly steps: readonly { readonly offset: number; readonly directive: FrameDirective }[];
  /** A word that holds the address of the personality routine. */
  readonly personality: Target | undefined;
  /** The function's exception table, if it has a personality. */
  readonly exceptionTable: Target | undefined;
}

/** The pointer encodings of exception handling. */
export const PointerEncoding = { Uleb: 0x01, Relative: 0x1b, IndirectRelative: 0x9b, Omitted: 0xff } as const;

const Cfa = {
  AdvanceLoc: 0x40,
  Offset: 0x80,
  Restore: 0xc0,
  AdvanceLoc1: 0x02,
  AdvanceLoc2: 0x03,
  AdvanceLoc4: 0x04,
  RestoreExtended: 0x06,
  Undefined: 0x07,
  RememberState: 0x0a,
  RestoreState: 0x0b,
  DefCfa: 0x0c,
  DefCfaRegister: 0x0d,
  DefCfaOffset: 0x0e,
  OffsetExtendedSf: 0x11,
} as const;

/** The contents of `.eh_frame`, for a machine whose addresses take `wordSize` bytes. */
export function unwindTable<Target>(
  frames: readonly FrameDescription<Target>[],
  convention: UnwindConvention,
  wordSize: number,
): Table<Target> {
  const writer = new UnwindWriter<Target>(convention, wordSize);
  for (const frame of frames) writer.describe(frame);
  return writer.table;
}

class UnwindWriter<Target> {
  readonly table = new Table<Target>();
  private readonly convention: UnwindConvention;
  private readonly wordSize: number;
  private readonly commonEntries = new Map<Target | undefined, number>();
  private readonly remembered: number[] = [];
  private cfaOffset = 0;
  private cfaOffsetOnEntry = 0;

  constructor(convention: UnwindConvention, wordSize: number) {
    this.convention = convention;
    this.wordSize = wordSize;
  }

  describe({ start, size, steps, personality, exceptionTable }: FrameDescription<Target>): void {
    const { table } = this;
    const common = this.commonEntries.get(personality) ?? this.addCommonEntry(personality);
    table.record(() => {
      table.integer(table.length - common, 4);
      table.reference(start, 4, true);
      table.integer(size, 4);
      table.uleb(personality === undefined ? 0 : 4);
      if (exceptionTable !== undefined) table.reference(exceptionTable, 4, true);
      else if (personality !== undefined) table.zeros(4);
      this.cfaOffset = this.cfaOffsetOnEntry;
      let position = 0;
      for (let i = 0; i < steps.length; i++) {
        const { offset, directive } = steps[i];
        this.advance(offset - position);
        this.apply(directive);
        position = offset;
      }
      table.align(4);
    });
  }

  private addCommonEntry(personality: Target | undefined): number {
    const { table } = this;
    const start = table.length;
    table.record(() => {
      table.integer(0, 4);
      table.byte(1);
      table.string(personality === undefined ? "zR" : "zPLR");
      table.uleb(1);
      table.sleb(-this.wordSize);
      table.byte(this.convention.returnAddressRegister);
      table.uleb(personality === undefined ? 1 : 7);
      if (personality !== undefined) {
        table.byte(PointerEncoding.IndirectRelative);
        table.reference(personality, 4, true);
        table.byte(PointerEncoding.Relative);
      }
      table.byte(PointerEncoding.Relative);
      for (const directive of this.convention.onEntry) this.apply(directive);
      this.cfaOffsetOnEntry = this.cfaOffset;
      table.align(4);
    });
    this.commonEntries.set(personality, start);
    return start;
  }

  private advance(distance: number): void {
    if (distance >= 0x40) {
      const size = distance < 0x100 ? 1 : distance < 0x10000 ? 2 : 4;
      this.table.byte(size === 1 ? Cfa.AdvanceLoc1 : size === 2 ? Cfa.AdvanceLoc2 : Cfa.AdvanceLoc4);
      this.table.integer(distance, size);
    } else if (distance > 0) this.table.byte(Cfa.AdvanceLoc | distance);
  }

  private operation(opcode: number, operand: number): void {
    this.table.byte(opcode);
    this.table.uleb(operand);
  }

  private apply(directive: FrameDirective): void {
    switch (directive.kind) {
      case "cfa":
        this.cfaOffset = directive.offset;
        this.operation(Cfa.DefCfa, directive.register);
        this.table.uleb(directive.offset);
        break;
      case "cfa-offset":
      case "adjust":
        this.cfaOffset = directive.offset + (directive.kind === "adjust" ? this.cfaOffset : 0);
        this.operation(Cfa.DefCfaOffset, this.cfaOffset);
        break;
      case "cfa-register":
        this.operation(Cfa.DefCfaRegister, directive.register);
        break;
      case "saved":
        this.save(directive.register, -directive.offset / this.wordSize);
        break;
      case "restored":
        if (directive.register < 0x40) this.table.byte(Cfa.Restore | directive.register);
        else this.operation(Cfa.RestoreExtended, directive.register);
        break;
      case "undefined":
        this.operation(Cfa.Undefined, directive.register);
        break;
      case "remember":
        this.remembered.push(this.cfaOffset);
        this.table.byte(Cfa.RememberState);
        break;
      case "restore-state":
        this.cfaOffset = this.remembered.pop() ?? this.cfaOffset;
        this.table.byte(Cfa.RestoreState);
        break;
    }
  }

  private save(register: number, wordsBelow: number): void {
    if (register < 0x40 && wordsBelow >= 0) this.operation(Cfa.Offset | register, wordsBelow);
    else {
      this.operation(Cfa.OffsetExtendedSf, register);
      this.table.sleb(wordsBelow);
    }
  }
}
