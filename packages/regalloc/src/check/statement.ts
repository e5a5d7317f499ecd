/** A problem as its client stated it, by instruction. Nothing here depends on the allocator's working state. */
import { type Edge, instructionAt } from "../flow.ts";
import type { Clobber, Problem } from "../problem.ts";
import type { Use } from "../value.ts";

/** An operand, with the constraint that it must meet: its own, unless the instruction was commuted. */
export interface Operand {
  readonly index: number;
  readonly value: Use["stated"];
  mask: number;
  flags: number;
  /** For a tied use: the def. */
  tiedDef: Operand | null;
}

/** What one instruction does. */
export interface Instruction {
  readonly index: number;
  readonly operands: Operand[];
  readonly clobbers: Clobber[];
  /** The edges that leave from it. */
  readonly edges: Edge[];
}

/** The instructions of each block. `locations` tells which were commuted. */
export function readInstructions(problem: Problem, locations: Int32Array): Instruction[][] {
  const blocks = problem.blocks.map((block) =>
    Array.from({ length: (block.end - block.start) / 2 - 1 }, (_, offset): Instruction => {
      return { index: instructionAt(block, block.start) + 1 + offset, operands: [], clobbers: [], edges: [] };
    }),
  );
  const instructionOf = (early: number): Instruction => {
    const block = problem.blockAt[early >> 1];
    return blocks[block.index][(early - block.start) / 2 - 1];
  };
  const operands = problem.operands.map(({ index, stated, mask, flags, early }) => {
    const operand: Operand = { index, value: stated, mask, flags, tiedDef: null };
    instructionOf(early).operands.push(operand);
    return operand;
  });
  for (const { def, use, other } of problem.ties) {
    const tied = other !== null && locations[use.index] !== locations[def.index] ? other : use;
    operands[tied.index].tiedDef = operands[def.index];
    if (tied === use) continue;
    Object.assign(operands[use.index], { mask: tied.mask, flags: tied.flags });
    Object.assign(operands[tied.index], { mask: use.mask, flags: use.flags });
  }
  for (const clobber of problem.clobbers) instructionOf(clobber.early).clobbers.push(clobber);
  for (const edge of problem.edges) instructionOf(edge.exit >= 0 ? edge.exit : edge.source.end - 2).edges.push(edge);
  return blocks;
}
