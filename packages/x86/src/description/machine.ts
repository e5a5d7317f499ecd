// Puts the description of one mode together.
import { defineTarget, type MachineDescription, type Subtarget } from "@ordo/codegen";
import type { AttributeSet, IrFunction, Target } from "@ordo/core";
import { abiFor } from "../abi/index.ts";
import { encoding, linker, objectFormat } from "../encode/index.ts";
import { dwarfNumber } from "../instructions/index.ts";
import { X86Instructions } from "../machine/instructions.ts";
import { InstructionSet } from "../machine/opcodes.ts";
import { MachineWriter } from "../machine/writer.ts";
import { selectorsFor } from "../select/selector.ts";
import { costsFor } from "./costs.ts";
import { Features } from "./features.ts";
import { honouredRequests } from "./honours.ts";
import { canInline } from "./inlining.ts";
import { legalityFor } from "./legality.ts";
import { chooseProcessor } from "./processor-choice.ts";
import { registerFile, type WordBits } from "./registers.ts";

/** What sets one x86 target apart from another. */
export interface X86TargetOptions {
  /** The width of a general register: 64 for x86-64, and 32 for i386. */
  readonly wordBits: 32 | 64;
  /** The data layout of modules that state none. */
  readonly dataLayout: string;
}

function describeSubtarget(wordBits: WordBits, features: Features): Subtarget {
  const set = new InstructionSet(wordBits, features);
  return {
    costs: costsFor(wordBits, features),
    legality: legalityFor(wordBits, features),
    registers: registerFile(wordBits, features.has("avx") ? 32 : 16),
    instructions: new X86Instructions(set),
    abi: abiFor(set),
    newSelector: selectorsFor(set),
  };
}

function describeMachine(wordBits: WordBits, dataLayout: string): MachineDescription {
  const featuresByAttributes = new WeakMap<AttributeSet, Features>();
  const subtargets = new Map<string, Subtarget>();
  const featuresOf = (fn: IrFunction): Features => {
    const attributes = fn.attributes.function;
    if (!featuresByAttributes.has(attributes)) featuresByAttributes.set(attributes, Features.of(fn));
    return featuresByAttributes.get(attributes)!;
  };
  const subtargetFor = (features: Features): Subtarget => {
    if (!subtargets.has(features.key)) subtargets.set(features.key, describeSubtarget(wordBits, features));
    return subtargets.get(features.key)!;
  };
  return {
    ...subtargetFor(new Features()),
    subtargetOf: (fn) => subtargetFor(featuresOf(fn)),
    canInline: (caller, callee) => canInline(featuresOf(caller), featuresOf(callee), callee),
    chooseProcessor,
    dataLayout,
    honours: honouredRequests(wordBits),
    encoding: encoding(wordBits),
    objectFormat: objectFormat(wordBits),
    link: linker(wordBits, dataLayout),
    newWriter(emission) {
      const writer = new MachineWriter(emission);
      return (instruction) => writer.write(instruction);
    },
    dwarfNumber: (register) => dwarfNumber(register, wordBits),
    jumpTableEntries: ({ isPositionIndependent }) =>
      !isPositionIndependent ? "absolute" : wordBits === 64 ? "relative" : "GOTOFF",
  };
}

/** Makes a target for x86 Linux, whose baseline is SSE2 and `cmov`. */
export function defineX86Target({ wordBits, dataLayout }: X86TargetOptions): Target {
  return defineTarget(describeMachine(wordBits, dataLayout));
}
