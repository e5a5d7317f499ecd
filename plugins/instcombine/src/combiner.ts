// What the combines that are ordinary code work with. Each looks at one instruction and returns its replacement, or the
// instruction itself if it changed that in place, or nothing.
import { simplifyBinary, simplifyCast, type ValueFacts } from "@ordo/analysis";
import {
  type BinaryOpcode,
  type Builder,
  type CastOpcode,
  type DataLayout,
  type DominatorTree,
  dominators,
  type FunctionEditor,
  type Instruction,
  type Type,
  type Value,
} from "@ordo/core";

/** The options of `instcombine`. */
export interface CombineOptions {
  readonly final: boolean;
  readonly sink: boolean;
}

/** The facts and the editor of one run. */
export class Combiner {
  readonly layout: DataLayout;
  editor: FunctionEditor = null!;
  private dominatorTree: DominatorTree | undefined = undefined;

  constructor(
    readonly facts: ValueFacts,
    readonly options: CombineOptions,
  ) {
    this.layout = facts.layout;
  }

  /** Stands before the instruction that is being visited. */
  get builder(): Builder {
    return this.editor.builder;
  }

  /** No combine changes which blocks lead to which, so one tree serves the whole run. */
  get tree(): DominatorTree {
    this.dominatorTree ??= this.facts.function.analysis(dominators);
    return this.dominatorTree;
  }

  /** Builds arithmetic, unless it comes to something simpler. */
  binary(opcode: BinaryOpcode, a: Value, b: Value, flags = 0): Value {
    return simplifyBinary(opcode, a, b, this.facts, flags) ?? this.builder.binary(opcode, a, b, flags);
  }

  /** Builds a cast, unless it comes to something simpler. */
  cast(opcode: CastOpcode, value: Value, type: Type): Value {
    return simplifyCast(opcode, value, type, this.facts) ?? this.builder.cast(opcode, value, type);
  }

  /** Brings an integer to another width. */
  resize(value: Value, type: Type, extension: "zext" | "sext"): Value {
    return this.cast(value.type.scalar.bits > type.scalar.bits ? "trunc" : extension, value, type);
  }

  /** Changes an operand, and returns the instruction as the result of a combine. */
  update(instruction: Instruction, index: number, value: Value): Instruction {
    this.editor.setOperand(instruction, index, value);
    return instruction;
  }

  /** Erases an instruction that has no uses, and returns it as the result of a combine. */
  erase(instruction: Instruction): Instruction {
    this.editor.erase(instruction);
    return instruction;
  }
}
