// What an instruction does with each of its register operands, and which registers will do.
import { indexOfRegister, type Register } from "./register.ts";

/** What may be said of an operand besides its role. */
export interface ConstraintOptions {
  /** The registers allowed, by their index in the operand's class. All of them by default. */
  readonly mask?: number;
  /** The one physical register allowed. */
  readonly fixed?: Register;
  /** A def is written before the uses are read, or a use is read after the defs and clobbers are written. */
  readonly isExclusive?: boolean;
  /** For a def: the position of the use whose register it overwrites. */
  readonly tiedTo?: number;
  /** For a tied def: the position of a use that may trade places with the tied one. */
  readonly commutesWith?: number;
  /** For an untied def: the position of a use whose register it had best share. */
  readonly prefers?: number;
  /** How many bytes the instruction accesses if this operand is folded into memory. On a tied pair, the use says. */
  readonly memoryBytes?: number;
  /** How that memory must be aligned; by default, to its size. */
  readonly memoryAlignment?: number;
}

/** The role of one register operand. Constraints are immutable, and shared between instructions. */
export class Constraint {
  readonly isDef: boolean;
  readonly mask: number;
  readonly isExclusive: boolean;
  /** A position, or -1; so are the next two. */
  readonly tiedTo: number;
  readonly commutesWith: number;
  readonly prefers: number;
  /** 0 if the operand must be a register. */
  readonly memoryBytes: number;
  readonly memoryAlignment: number;

  private constructor(isDef: boolean, options: ConstraintOptions) {
    this.isDef = isDef;
    this.mask = options.fixed === undefined ? (options.mask ?? -1) : 1 << indexOfRegister(options.fixed);
    this.isExclusive = options.isExclusive ?? false;
    this.tiedTo = options.tiedTo ?? -1;
    this.commutesWith = options.commutesWith ?? -1;
    this.prefers = options.prefers ?? -1;
    this.memoryBytes = options.memoryBytes ?? 0;
    this.memoryAlignment = options.memoryAlignment ?? this.memoryBytes;
  }

  /** An operand that is read. */
  static use(options: ConstraintOptions = {}): Constraint {
    return new Constraint(false, options);
  }

  /** An operand that is written. A scratch register is an exclusive def of a virtual register that nothing reads. */
  static def(options: ConstraintOptions = {}): Constraint {
    return new Constraint(true, options);
  }
}
