// What one loop does to memory.
import {
  type AliasAnalysis,
  argumentLocation,
  Effect,
  everyInstruction,
  isOpaqueCall,
  type Loop,
  type MemoryLocation,
  type Timing,
} from "@ordo/analysis";
import {
  type CallInstruction,
  type Instruction,
  type LoadInstruction,
  MemoryEffect,
  type StoreInstruction,
  type Value,
} from "@ordo/core";

/** How many alias queries one loop may make. After that every answer is "yes". */
const QUERY_BUDGET = 6000;

/** Whether an instruction marks where the promise of some `noalias` metadata begins. */
export const declaresAliasScope = (instruction: Instruction): boolean =>
  instruction.kind === "call" && instruction.intrinsic === "experimental.noalias.scope.decl";

/** All that an access with a moving address may touch, in any iteration. */
export function sweptBy(access: LoadInstruction | StoreInstruction): MemoryLocation {
  return { pointer: access.pointer, size: Number.POSITIVE_INFINITY, access };
}

/** The instructions of a loop that touch memory. */
interface Accesses {
  readonly writers: Instruction[];
  readonly readers: Instruction[];
  /** Whether the loop may unwind to the caller, past its exit blocks. */
  mayThrow: boolean;
  timing: Timing;
}

function accessesOf({ blocks }: Loop): Accesses {
  const accesses: Accesses = { writers: [], readers: [], mayThrow: false, timing: "same-iteration" };
  for (let i = 0; i < blocks.length; i++) {
    for (let instruction = blocks[i].first; instruction !== null; instruction = instruction.next) {
      if (instruction.isPure) continue;
      if (instruction.mayWriteMemory) accesses.writers.push(instruction);
      else if (instruction.mayReadMemory) accesses.readers.push(instruction);
      if (instruction.kind !== "call") continue;
      accesses.mayThrow ||= instruction.mayThrow;
      // An invariant address is the same in all iterations, but a scope that is declared in the loop lasts only one.
      if (declaresAliasScope(instruction)) accesses.timing = "any-iterations";
    }
  }
  return accesses;
}

const isTransparent = (instruction: Instruction): boolean => !instruction.isCall() || !isOpaqueCall(instruction);

/** The instructions of a loop that touch memory, and whether they touch a location whose address is invariant. */
export class LoopMemory {
  readonly aliases: AliasAnalysis;
  private readonly loop: Loop;
  private listed: Accesses | undefined = undefined;
  private hasOpaqueCall: boolean | undefined = undefined;
  private budget = QUERY_BUDGET;

  constructor(loop: Loop, aliases: AliasAnalysis) {
    this.loop = loop;
    this.aliases = aliases;
  }

  get accesses(): Accesses {
    this.listed ??= accessesOf(this.loop);
    return this.listed;
  }

  /** Whether one of the instructions, the exempt ones aside, has one of the `Effect` bits on the location. */
  affects(
    instructions: Instruction[],
    location: MemoryLocation,
    effect: number,
    exempt?: ReadonlySet<Instruction>,
  ): boolean {
    const { timing } = this.accesses;
    for (let i = 0; i < instructions.length; i++) {
      const instruction = instructions[i];
      if (!instruction.isAttached || exempt?.has(instruction)) continue;
      if (--this.budget < 0) return true;
      if ((this.aliases.effectOn(instruction, location, timing) & effect) === 0) continue;
      // What clobbers one location tends to clobber the next, so it is asked first from now on.
      instructions[i] = instructions[0];
      instructions[0] = instruction;
      return true;
    }
    return false;
  }

  mayWrite(location: MemoryLocation): boolean {
    if (this.aliases.isReadOnly(location)) return false;
    return this.isExposed(location.pointer) || this.affects(this.accesses.writers, location, Effect.Write);
  }

  /** Whether a call of the loop may write there, whatever else does. */
  isExposed(pointer: Value): boolean {
    this.hasOpaqueCall ??= !everyInstruction(this.loop, isTransparent);
    return this.hasOpaqueCall && !this.aliases.isPrivate(pointer);
  }

  /** Whether the loop may change what a call that only reads memory sees. */
  mayChangeInputOf(call: CallInstruction): boolean {
    if (!call.mayReadMemory || this.accesses.writers.length === 0) return false;
    if ((call.memoryEffects & ~MemoryEffect.Arguments) !== 0) return true;
    return call.arguments.some(
      ({ type }, i) => type.scalar.kind === "pointer" && this.mayWrite(argumentLocation(call, i)),
    );
  }
}
