// Reducing a failing program. Each step simplifies a range of instructions, in halving ranges. The interpreter says what
// the smaller program must print, and rejects one that has gained undefined behaviour or no longer ends.
import { Builder, constants, type Instruction, type Module, reversePostorder } from "@ordo/core";
import { parseModule, printModule } from "@ordo/llvm-ir";
import { interpret } from "@ordo/testkit";
import type { Subject } from "./generators.ts";
import { failureOf, type Setup } from "./trial.ts";

const MAX_STEPS = 300_000;

function chooseSuccessor(instruction: Instruction, index: number): void {
  const { block, successors } = instruction;
  if (instruction.kind !== "condbr" && instruction.kind !== "switch") return;
  successors.forEach((successor, i) => {
    if (i !== index) successor.removePhiEntries(block);
  });
  new Builder(instruction).br(successors[index]);
  instruction.erase();
}

/** The ways of making an instruction simpler. */
const SIMPLIFICATIONS: readonly ((instruction: Instruction) => void)[] = [
  (instruction) => {
    if (instruction.isTerminator() || instruction.type.kind === "pointer") return;
    if (instruction.hasUses) instruction.replaceAllUsesWith(constants.zero(instruction.type));
    instruction.erase();
  },
  (instruction) => chooseSuccessor(instruction, 1),
  (instruction) => chooseSuccessor(instruction, 0),
  (instruction) => {
    const operand = instruction.isPure ? instruction.operands.find(({ type }) => type === instruction.type) : undefined;
    if (operand !== undefined) instruction.replaceWith(operand);
  },
];

function sweep(module: Module): void {
  for (const fn of module.functions) {
    if (fn.isDeclaration) continue;
    const reachable = new Set(fn.analysis(reversePostorder));
    const dead = [...fn.blocks].filter((block) => !reachable.has(block));
    for (const block of dead) for (const successor of block.successors) successor.removePhiEntries(block);
    for (const block of dead) block.erase();
    for (const instruction of [...fn.instructions].reverse())
      if (!instruction.hasUses && !instruction.hasSideEffects) instruction.erase();
  }
  for (const global of module.globals)
    if (!global.hasUses && !global.isUsedInConstant && global.name !== "main") module.erase(global);
}

const instructionsOf = (module: Module): Instruction[] => module.functions.flatMap((fn) => [...fn.instructions]);

function candidate(
  ir: string,
  simplify: (instruction: Instruction) => void,
  start: number,
  end: number,
): Subject | undefined {
  try {
    const module = parseModule(ir);
    instructionsOf(module).slice(start, end).forEach(simplify);
    sweep(module);
    const smaller = printModule(module);
    if (smaller.length >= ir.length) return undefined;
    const { output, result } = interpret(parseModule(smaller), { maxSteps: MAX_STEPS });
    return result === 0n ? { ir: smaller, expected: output } : undefined;
  } catch {
    // The candidate is not a valid program.
    return undefined;
  }
}

/** A smaller subject that fails in the same way, found with at most `budget` compilations. */
export async function reduce(subject: Subject, setup: Setup, budget = 400): Promise<Subject> {
  const kindOf = (failure: string | undefined): string | undefined => failure?.replace(/\d+/g, "");
  const failure = kindOf(await failureOf(subject, setup));
  let best = subject;
  let left = budget;
  const count = (): number => instructionsOf(parseModule(best.ir)).length;
  for (let width = count() >> 1; width >= 1; width >>= 1) {
    for (const simplify of SIMPLIFICATIONS) {
      for (let end = count(); end > 0 && left > 0; end -= width) {
        const next = candidate(best.ir, simplify, Math.max(0, end - width), end);
        if (next === undefined) continue;
        left--;
        if (kindOf(await failureOf(next, setup)) === failure) best = next;
      }
    }
  }
  return best;
}
