// The verifier checks what no single instruction shows: the shape of blocks, the agreement of phis with edges, that
// definitions dominate their uses, and the linkage of globals. It reports the first fault.
import type { Block } from "../ir/block.ts";
import { dominators } from "../ir/dominators.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Global } from "../ir/global.ts";
import type { Instruction, PhiInstruction } from "../ir/instruction-kinds.ts";
import type { Module } from "../ir/module.ts";
import { quoteName } from "../ir/names.ts";
import type { Type } from "../ir/type.ts";
import type { LocalValue, Use, Value } from "../ir/value.ts";
import { mustTailProblem } from "./calls.ts";
import { findErasedGlobal, globalProblem, moduleFlagsProblem } from "./globals.ts";
import { attachmentsProblem } from "./metadata.ts";
import { typingProblem } from "./typing.ts";

/** A fault in the IR. */
export interface IrFault {
  readonly message: string;
  readonly note?: string;
  /** The function or other global that has it; none for a fault in the module's flags. */
  readonly global?: Global;
  readonly instruction?: Instruction;
  /** The operand that is at fault, if one is. */
  readonly operand?: Value;
}

/** How the verifier works. */
export interface VerifyOptions {
  /** How a message spells a value or block. */
  readonly nameOf?: (subject: LocalValue | Block) => string;
  /** Skips the checks that a `Builder` makes, and those of metadata, for IR that no pass has touched. */
  readonly isFreshlyBuilt?: boolean;
}

type Fault = Omit<IrFault, "global">;

const defaultName = ({ name, id }: LocalValue | Block): string =>
  name === "" ? `<unnamed ${id}>` : `%${quoteName(name)}`;

/** How many blocks are searched for a definition before the dominator tree is built. */
const MAX_NEARBY_BLOCKS = 8;

/** Whether a definition stands in the entry block or on the one path to its use, as nearly all of a front end's do. */
function isDefinedNearby(definition: Instruction, { user, index }: Use): boolean {
  const isInvoke = definition.kind === "invoke";
  let block = user.kind === "phi" ? user.incomingBlocks[index] : user.block;
  if (block === definition.block) return !isInvoke && (user.kind === "phi" || definition.comesBefore(user));
  if (!isInvoke && definition.block === block.function.entry) return true;
  for (let steps = 0; steps < MAX_NEARBY_BLOCKS && block.predecessors.length === 1; steps++) {
    const above = block.predecessors[0];
    if (above === definition.block) return !isInvoke || block === definition.normalTarget;
    block = above;
  }
  return false;
}

/** Whether an instruction from a builder may stand anywhere, and uses only what is defined before it close by. */
function isPlainlySound(instruction: Instruction, entry: Block): boolean {
  const { kind, block, operandCount } = instruction;
  if (kind === "phi" || kind === "landingpad" || kind === "resume") return false;
  if (kind === "call" ? instruction.tail === "musttail" : instruction.next !== null && instruction.isTerminator())
    return false;
  for (let i = 0; i < operandCount; i++) {
    const operand = instruction.operand(i);
    if (operand.id < 0 || operand.kind === "argument") continue;
    const definition = operand as Instruction;
    if (definition.block === block ? !definition.comesBefore(instruction) : definition.block !== entry) return false;
    if (definition.kind === "invoke") return false;
  }
  return true;
}

class FunctionVerifier {
  private readonly fn: IrFunction;
  private readonly nameOf: (subject: LocalValue | Block) => string;
  private readonly checksTypes: boolean;
  private exceptionType: Type | undefined = undefined;

  constructor(fn: IrFunction, options: VerifyOptions) {
    this.fn = fn;
    this.nameOf = options.nameOf ?? defaultName;
    this.checksTypes = !options.isFreshlyBuilt;
  }

  run(): Fault | undefined {
    const { fn, checksTypes } = this;
    for (let block: Block | null = fn.entry; block !== null; block = block.next) {
      const fault = this.checkEdges(block);
      if (fault) return fault;
    }
    for (let block: Block | null = fn.entry; block !== null; block = block.next) {
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        if (!checksTypes && isPlainlySound(instruction, fn.entry)) continue;
        const message =
          this.placeProblem(instruction) ??
          (checksTypes ? (typingProblem(instruction, fn) ?? attachmentsProblem(instruction)) : undefined);
        const fault = message === undefined ? this.checkOperands(instruction) : { message, instruction };
        if (fault) return fault;
      }
    }
    return undefined;
  }

  private checkEdges(block: Block): Fault | undefined {
    const instruction = block.last ?? undefined;
    if (!instruction?.isTerminator()) {
      const note = "end it with ret, br, switch or unreachable";
      return { message: `the block ${this.nameOf(block)} has no terminator`, note, instruction };
    }
    const { successors } = instruction;
    for (let i = 0; i < successors.length; i++) {
      const target = successors[i];
      const unwinds = instruction.kind === "invoke" && i === 1;
      let message: string | undefined;
      if (!target.isAttached || target.function !== this.fn) message = "is not in the function";
      else if (target === this.fn.entry) message = "is the entry block, which nothing may branch to";
      else if (target.isLandingPad !== unwinds) {
        message = unwinds ? "must begin with a landingpad" : "is a landing pad, which only unwinding may reach";
      }
      if (message) return { message: `${this.nameOf(target)} ${message}`, instruction };
    }
    return undefined;
  }

  private placeProblem(instruction: Instruction): string | undefined {
    const { previous, next } = instruction;
    if (next !== null && instruction.isTerminator())
      return `${instruction.kind} must be the last instruction of its block`;
    if (instruction.kind === "phi" || instruction.kind === "landingpad") {
      if (previous !== null && previous.kind !== "phi") {
        return `a ${instruction.kind} must come before the other instructions of its block`;
      }
    }
    if (instruction.kind === "landingpad" && instruction.block === this.fn.entry)
      return "the entry block cannot be a landing pad";
    if (instruction.kind === "phi") return this.phiProblem(instruction);
    if (instruction.kind === "landingpad" || instruction.kind === "resume") {
      if (this.fn.personality === undefined) return `${instruction.kind} needs @${this.fn.name} to have a personality`;
      const { type } = instruction.kind === "resume" ? instruction.value : instruction;
      this.exceptionType ??= type;
      if (type !== this.exceptionType)
        return `the exceptions of one function cannot be both ${this.exceptionType} and ${type}`;
    }
    return instruction.kind === "call" && instruction.tail === "musttail" ? mustTailProblem(instruction) : undefined;
  }

  private phiProblem(phi: PhiInstruction): string | undefined {
    const { incomingBlocks } = phi;
    const { predecessors } = phi.block;
    if (incomingBlocks.length === 2 && predecessors.length === 2 && predecessors[0] !== predecessors[1]) {
      if (incomingBlocks.includes(predecessors[0]) && incomingBlocks.includes(predecessors[1])) return undefined;
    }
    const edges = new Map<Block, number>();
    for (const predecessor of predecessors) edges.set(predecessor, (edges.get(predecessor) ?? 0) + 1);
    const values = new Map<Block, Value>();
    for (let i = 0; i < incomingBlocks.length; i++) {
      const from = incomingBlocks[i];
      const left = edges.get(from);
      if (left === undefined)
        return `the phi names ${this.nameOf(from)}, which does not branch to ${this.nameOf(phi.block)}`;
      if (left === 0) return `the phi has more entries for ${this.nameOf(from)} than there are edges from it`;
      if ((values.get(from) ?? phi.operand(i)) !== phi.operand(i))
        return `the phi has two different values for ${this.nameOf(from)}`;
      edges.set(from, left - 1);
      values.set(from, phi.operand(i));
    }
    for (const [from, left] of edges) if (left > 0) return `the phi has no value for an edge from ${this.nameOf(from)}`;
    return undefined;
  }

  private checkOperands(instruction: Instruction): Fault | undefined {
    for (let i = 0; i < instruction.operandCount; i++) {
      const operand = instruction.operand(i);
      if (operand.isInstruction()) {
        if (!operand.isAttached)
          return { message: `${this.nameOf(operand)} is used but was erased`, instruction, operand };
        const use = instruction.operandUse(i);
        if (isDefinedNearby(operand, use) || this.fn.analysis(dominators).dominatesUse(operand, use)) continue;
        const message = `${this.nameOf(operand)} is not defined on every path to this use`;
        return { message, note: this.dominanceNote(operand, instruction), instruction, operand };
      }
      if (!this.checksTypes) continue;
      if (operand.kind === "argument" && operand.index < 0)
        return { message: "a placeholder is still in use", instruction, operand };
      const erased = operand.isConstant() ? findErasedGlobal(operand, this.fn.module) : undefined;
      if (erased) return { message: `@${erased.name} is used but is not in the module`, instruction, operand };
    }
    return undefined;
  }

  private dominanceNote(definition: Instruction, user: Instruction): string {
    if (definition.block === user.block && user.kind !== "phi") return "it is defined later in the same block";
    const [here, there] = [user.block, definition.block].map(this.nameOf);
    return `it is defined in ${there}, but ${here} can be reached without passing there; merge the paths with a phi`;
  }
}

/** The first fault in a function, or `undefined` if it is well formed. */
export function verifyFunction(fn: IrFunction, options: VerifyOptions = {}): IrFault | undefined {
  const fault = fn.isDeclaration ? undefined : new FunctionVerifier(fn, options).run();
  return fault && { ...fault, global: fn };
}

/** The first fault in a global apart from a function's body, or `undefined` if it is well formed. */
export function verifyGlobal(global: Global): IrFault | undefined {
  const problem = globalProblem(global);
  return problem === undefined ? undefined : { message: `@${quoteName(global.name)} ${problem}`, global };
}

/** The first fault in a module, or `undefined` if it is well formed. */
export function verifyModule(module: Module): IrFault | undefined {
  for (const global of module.globals) {
    const fault = verifyGlobal(global) ?? (global.kind === "function" ? verifyFunction(global) : undefined);
    if (fault) return fault;
  }
  const message = moduleFlagsProblem(module);
  return message === undefined ? undefined : { message };
}
