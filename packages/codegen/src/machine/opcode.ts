// What the machine-independent passes know of an instruction's kind. A target extends `Opcode` with its encoding.
import { Constraint } from "./constraint.ts";

/** The properties of an opcode, as bits. One with none computes its defs from its uses and does nothing else. */
export const OpcodeTrait = {
  Loads: 1,
  Stores: 2,
  /** It stays where it is, whether or not its results are used. */
  SideEffects: 4,
  ReadsFlags: 8,
  WritesFlags: 16,
  /** A call that comes back. It destroys the flags and may touch any memory. */
  Call: 32,
  /** Goes to the block `target` if its condition holds. */
  Branch: 64,
  /** Goes to the block `target`. */
  Jump: 128,
  /** Goes to a computed address, which is that of one of its block's successors. */
  IndirectJump: 256,
  /** A return or a tail call. The epilogue goes before it. */
  Exit: 512,
  /** With `Loads`: its one def is the bytes at its address, so users may read that address instead. */
  PlainLoad: 1024,
  /** It may fault, as division does, so it never moves to where it would not have run. */
  MayTrap: 2048,
  /** It reads the registers of its address after it has written a def or a clobber. */
  ReadsAddressLate: 4096,
  /** Any of the instructions that end a block. */
  Terminator: 64 | 128 | 256 | 512,
} as const;

const NO_CLOBBERS: readonly number[] = [];

/** A kind of machine instruction. */
export class Opcode {
  readonly name: string;
  /** A set of {@link OpcodeTrait} bits. */
  readonly traits: number;
  /** The register operands, implicit ones included. Those of an address are not among them. */
  readonly constraints: readonly Constraint[];
  /** For each register class, the mask of the registers that it destroys. It may be shorter than the classes. */
  readonly clobbers: readonly number[];

  constructor(name: string, traits = 0, constraints: readonly Constraint[] = [], clobbers = NO_CLOBBERS) {
    this.name = name;
    this.traits = traits;
    this.constraints = constraints;
    this.clobbers = clobbers;
  }
}

/** The opcodes of every machine. Only `label` and `cfi` reach the encoder. */
export const Pseudo = {
  /** `target, source`, of one class. It is free if the target is no wider, and is then the source's low bytes. */
  copy: new Opcode("copy", 0, [Constraint.def(), Constraint.use()]),
  /** Defines a register with whatever it holds. */
  undefined: new Opcode("undefined", 0, [Constraint.def()]),
  /** As `undefined`, but every use sees the same. */
  arbitrary: new Opcode("arbitrary", OpcodeTrait.SideEffects, [Constraint.def()]),
  /** Opens the entry block or a landing pad, and defines the registers that are set on arrival. */
  arrive: new Opcode("arrive", OpcodeTrait.SideEffects),
  /** Ends a block whose end is never reached. */
  unreachable: new Opcode("unreachable", OpcodeTrait.IndirectJump),
  /** Marks the place of the `Label` that is its `target`. */
  label: new Opcode("label", OpcodeTrait.SideEffects),
  /** Its `payload` is a `CfiDirective`, which holds from here on. */
  cfi: new Opcode("cfi", OpcodeTrait.SideEffects),
} as const;
