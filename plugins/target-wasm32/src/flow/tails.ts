// Shares the equal ends of blocks that jump to one place, as the handlers of an interpreter do. It runs once locals are
// shared, so equal code is equal instruction by instruction, and it cuts only where the operand stack is empty.
import { CodeBlock, type CodeFunction } from "../function.ts";
import type { Instruction } from "../instructions.ts";

/** Saving fewer instructions does not pay for the label and the jump that sharing takes. */
const LEAST_SAVED = 4;

function areEqual(a: Instruction, b: Instruction | undefined): boolean {
  if (a.opcode !== b?.opcode || a.immediate !== b.immediate || a.symbol !== b.symbol) return false;
  return a.detail === b.detail || JSON.stringify(a.detail) === JSON.stringify(b.detail);
}

/** A hash of the last statement. */
function hashOfEnd({ code }: CodeBlock): number {
  let hash = 0;
  for (let i = code.length - 1; i >= 0; i--) {
    hash = (Math.imul(hash, 8191) + code[i].opcode.number + 257 * Number(code[i].immediate)) | 0;
    if (code[i].startsStatement) break;
  }
  return hash;
}

/** The number of instructions in the whole statements that end all the blocks. */
function sharedLength(blocks: readonly CodeBlock[]): number {
  const [{ code: first }] = blocks;
  let length = 0;
  for (let count = 1; count <= first.length; count++) {
    const instruction = first[first.length - count];
    if (!blocks.every(({ code }) => areEqual(instruction, code[code.length - count]))) break;
    if (instruction.startsStatement) length = count;
  }
  return length;
}

function groupBy(blocks: readonly CodeBlock[], keyOf: (block: CodeBlock) => number): CodeBlock[][] {
  const groups = new Map<number, CodeBlock[]>();
  for (const block of blocks) {
    const key = keyOf(block);
    if (!groups.get(key)?.push(block)) groups.set(key, [block]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** The blocks must be sorted. It adds some, which `sortBlocks` then finds. */
export function shareTails(fn: CodeFunction): void {
  const jumps = fn.blocks.filter(({ exit, code }) => exit === "jump" && code.length > 0);
  // A block that served both the way into a loop and the way round it could be a second entry.
  const pending = groupBy(jumps, ({ id, successors: [target] }) => 2 * target.id + Number(target.id <= id));
  for (let sources = pending.pop(); sources !== undefined; sources = pending.pop()) {
    for (const group of groupBy(sources, hashOfEnd)) {
      const length = sharedLength(group);
      if (length * (group.length - 1) < LEAST_SAVED) continue;
      const [{ code, successors }] = group;
      const tail = Object.assign(new CodeBlock(), { code: code.slice(-length), exit: "jump", successors });
      for (const source of group) {
        source.code.length -= length;
        source.successors = [tail];
      }
      pending.push(group);
    }
  }
}
