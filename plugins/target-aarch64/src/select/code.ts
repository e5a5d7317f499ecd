// What selection rules emit instructions with, and how they are written. `docs/machine-code.md` has the notation.
import {
  type Address,
  type FrameObject,
  type MachineFunction,
  type MachineInstruction,
  type Opcode,
  type Reference,
  type Register,
  type RuleFamily,
  type Selection,
  type SelectionRuleMaker,
  selectionRule,
} from "@ordo/codegen";
import type { DagNode, Type } from "@ordo/core";
import { encodeMask, isArithmeticImmediate } from "../instructions/fields.ts";
import { opcodeOf, type RealOpcode } from "../instructions/opcodes.ts";
import { ADDRESS, CONSTANT } from "../instructions/sequences.ts";
import type { Name } from "../instructions/table.ts";
import type { TransferOpcode } from "../instructions/transfers.ts";
import type { Restrictions } from "../legality.ts";
import { GENERAL, VECTOR, widthOf, ZERO } from "../registers.ts";

/** A node, or a register that is at hand. */
export type Input = DagNode | Register;

/** The width of the register that holds a node. */
export const width = (node: DagNode): number => widthOf(node.type);

/** The instruction for each kind of shift. */
export const SHIFTS = { shl: "lsl", lshr: "lsr", ashr: "asr" } as const;

/** A constant as the mask of a logical instruction, if it can be one. Above a narrow integer, any bits will do. */
export function maskOf(node: DagNode): bigint | undefined {
  if (node.kind !== "int") return undefined;
  const bits = width(node);
  if (encodeMask(node.value, bits) >= 0) return node.value;
  const extended = BigInt.asUintN(bits, node.signed);
  return node.type.bits > 1 && encodeMask(extended, bits) >= 0 ? extended : undefined;
}

/** The tests that patterns may use besides the common ones. */
export const NODE_TESTS = {
  /** `add` takes it; `negated` says the same of its negation. */
  number: (node: DagNode) => isArithmeticImmediate(node.small),
  negated: (node: DagNode) => node.small < 0 && isArithmeticImmediate(-node.small),
  mask: (node: DagNode) => maskOf(node) !== undefined,
  /** Some ones at the bottom, and zeros above. */
  ones: (node: DagNode) => node.kind === "int" && node.value > 0n && (node.value & (node.value + 1n)) === 0n,
  /** A constant by which its type can be shifted. */
  amount: (node: DagNode) => node.small >= 0 && node.small < node.type.bits,
};

/** The register that has the node's value. A rule that defines the node's registers itself gives nothing. */
// biome-ignore lint/suspicious/noConfusingVoidType: such a rule may simply call a function that returns nothing
export type Selected = Register | void;
/** Rules for the nodes of some types. */
export type Rules = RuleFamily<Code, Selected>;
/** Makes a rule that selects a node. */
export const rule = selectionRule as SelectionRuleMaker<Code, Selected, keyof typeof NODE_TESTS, never>;

const BANK_BYTES: Readonly<Record<string, number>> = { W: 4, X: 8, B: 4, H: 4, S: 4, D: 8, Q: 16, V: 16 };

/** Emits the instructions of one function. */
export class Code {
  readonly selection: Selection;
  readonly function: MachineFunction;
  readonly restrictions: Restrictions;
  /** Where a variadic function keeps its general and its vector argument registers. */
  unnamedAreas: readonly FrameObject[] = [];
  /** By each register that such a function has no parameter in, what that held on entry. */
  readonly unnamed = new Map<Register, Register>();
  /** The latest instruction that defined a new register. */
  private producer: MachineInstruction | null = null;

  constructor(selection: Selection, restrictions: Restrictions) {
    this.restrictions = restrictions;
    this.selection = selection;
    this.function = selection.function;
  }

  use(input: Input): Register {
    return typeof input === "number" ? input : this.selection.use(input);
  }

  /** For a place where register 31 is zero. */
  useOrZero(input: Input): Register {
    return typeof input !== "number" && input.small === 0 ? ZERO : this.use(input);
  }

  needs(node: DagNode, result: number): boolean {
    return this.selection.isNeeded(node.result(result));
  }

  /** The register for a result of the current node that is written whether or not it is wanted. */
  result(node: DagNode, index: number, type: Type): Register {
    return this.needs(node, index) ? this.selection.define(node.result(index)!) : this.selection.temporary(type);
  }

  /** Emits an instruction that defines a new register of a bank, and gives that. */
  produce(
    opcode: Opcode,
    bank: string,
    uses: readonly Register[],
    address: Address | null = null,
    immediate: number | bigint = 0,
    condition = 0,
  ): Register {
    const result = this.function.newRegister(bank === "W" || bank === "X" ? GENERAL : VECTOR, BANK_BYTES[bank]);
    this.producer = this.selection.emit(opcode, [result, ...uses], address, immediate);
    this.producer.condition = condition;
    return result;
  }

  private registersFor({ operands }: RealOpcode, inputs: readonly Input[], first: number): Register[] {
    return inputs.map((input, i) => {
      const { bank, allowsStackPointer } = operands[first + i];
      return (bank === "W" || bank === "X") && !allowsStackPointer ? this.useOrZero(input) : this.use(input);
    });
  }

  /** Emits a row of the table that has a result. */
  op(name: Name, size: number, inputs: readonly Input[], immediate: number | bigint = 0, condition = 0): Register {
    const opcode = opcodeOf(name, size);
    return this.produce(
      opcode,
      opcode.operands[0].bank,
      this.registersFor(opcode, inputs, 1),
      null,
      immediate,
      condition,
    );
  }

  /** Emits a row that has none. */
  effect(
    name: Name,
    size: number,
    inputs: readonly Input[],
    immediate: number | bigint = 0,
    condition = 0,
    target: Reference | null = null,
  ): void {
    const opcode = opcodeOf(name, size);
    const instruction = this.selection.emit(opcode, this.registersFor(opcode, inputs, 0), null, immediate);
    instruction.condition = condition;
    instruction.target = target;
  }

  /** Emits a sequence that computes a word. */
  sequence(opcode: Opcode, inputs: readonly Input[], target: Reference | null, payload: unknown = null): Register {
    const result = this.produce(
      opcode,
      "X",
      inputs.map((input) => this.use(input)),
    );
    Object.assign(this.producer!, { target, payload });
    return result;
  }

  integer(bits: number, value: bigint): Register {
    return this.produce(CONSTANT, bits === 64 ? "X" : "W", [], null, BigInt.asUintN(bits, value));
  }

  address(address: Address): Register {
    return this.produce(ADDRESS, "X", [], address);
  }

  load(opcode: TransferOpcode, address: Address, extension = 0): Register {
    return this.produce(opcode, opcode.bank, [], address, 0, extension);
  }

  /** Gives `target` the value, which no instruction of the current node has read since it was computed. */
  assign(target: Register, value: Register): void {
    const { producer } = this;
    this.producer = null;
    if (producer?.registers[0] !== value) this.selection.copy(target, value);
    else {
      producer.registers[0] = target;
      this.function.releaseRegister(value);
    }
  }
}
