// The loops of a function, and how each gets one way in, as WebAssembly demands.
//
// A loop with a side entry, together with those directly within it that have one too, becomes a single loop with a new
// header. Each edge that enters the whole, and each that leads back to one of the old headers, sets a local to the
// number of its target and goes to the new header, which branches on that. Every other edge among them leads forward or
// closes a loop that has one entry, so one round is enough. No code is copied, and the function grows by at most two
// small blocks for each of its own.
import { FoundLoop, findLoops } from "@ordo/analysis";
import { CodeBlock, type CodeFunction } from "../function.ts";
import { CONST, GET, Instruction, SET } from "../instructions.ts";

export class Loop extends FoundLoop<CodeBlock> {
  /** 1 for an outermost loop. */
  depth = 1;
}

export interface Loops {
  /** Outer before inner. */
  readonly loops: readonly Loop[];
  /** By block id, the innermost loop that holds it. */
  readonly innermost: readonly (Loop | undefined)[];
  /** In reverse postorder, but with each loop contiguous. */
  readonly blocks: readonly CodeBlock[];
  readonly isReducible: boolean;
}

/** Sorts the blocks, and finds their loops. */
export function loopsOf(fn: CodeFunction): Loops {
  fn.sortBlocks();
  const { blocks } = fn;
  const sources = blocks.map((): CodeBlock[] => []);
  for (const block of blocks) for (const { id } of block.successors) sources[id].push(block);
  const layout = findLoops<CodeBlock, CodeBlock, Loop>(
    {
      reversePostorder: blocks,
      idLimit: blocks.length,
      edgesInto: ({ id }) => sources[id],
      sourceOf: (block) => block,
    },
    (header) => new Loop(header),
  );
  for (const loop of layout.loops) loop.depth += loop.parent?.depth ?? 0;
  return layout;
}

/** The header that takes the place of several. */
class Dispatcher {
  /** The id of the first block of the loop. An edge from an earlier block enters it. */
  readonly first: number;
  private readonly label: number;
  private readonly header = new CodeBlock();
  private readonly numbers = new Map<CodeBlock, number>();
  private readonly stubs: CodeBlock[] = [];

  constructor(first: number, label: number) {
    this.first = first;
    this.label = label;
    this.header.code = [new Instruction(GET, label)];
    this.header.exit = "table";
  }

  /** The block through which `source` reaches `target`. One that served both sides would be another entry. */
  stubFor(source: CodeBlock, target: CodeBlock): CodeBlock {
    const { header, numbers, stubs } = this;
    if (!numbers.has(target)) numbers.set(target, header.successors.push(target) - 1);
    const number = numbers.get(target)!;
    const index = 2 * number + Number(source.id < this.first);
    const code = [new Instruction(CONST, number), new Instruction(SET, this.label)];
    stubs[index] ??= Object.assign(new CodeBlock(), { code, exit: "jump", successors: [header] });
    return stubs[index];
  }
}

/** The loops that some edge enters other than at their header. */
function loopsWithSideEntries(blocks: readonly CodeBlock[], { loops, innermost }: Loops): Loop[] {
  // For each loop, the earliest block with an edge to any block of it but the header.
  const earliest = new Map(loops.map((loop) => [loop, loop.header.id]));
  const note = (loop: Loop | undefined, id: number): unknown =>
    loop && id < earliest.get(loop)! && earliest.set(loop, id);
  for (const { id, successors } of blocks) {
    for (const target of successors) {
      const loop = innermost[target.id];
      note(loop?.header === target ? loop.parent : loop, id);
    }
  }
  for (const loop of loops.toReversed()) note(loop.parent, earliest.get(loop)!);
  return loops.filter((loop) => earliest.get(loop)! < loop.header.id);
}

/** Gives each loop one entry, and returns the loops. It may add blocks and a local. */
export function makeReducible(fn: CodeFunction): Loops {
  const found = loopsOf(fn);
  if (found.isReducible) return found;
  const label = fn.newLocal("i32");
  const dispatchers = new Map<Loop | undefined, Dispatcher>();
  for (const loop of loopsWithSideEntries(fn.blocks, found))
    dispatchers.set(loop, dispatchers.get(loop.parent) ?? new Dispatcher(loop.header.id, label));
  for (const source of fn.blocks) {
    source.successors = source.successors.map((target) => {
      const loop = found.innermost[target.id];
      if (target.id <= source.id) return dispatchers.get(loop)?.stubFor(source, target) ?? target;
      const around = dispatchers.get(loop) ?? (loop?.header === target ? dispatchers.get(loop.parent) : undefined);
      return around !== undefined && source.id < around.first ? around.stubFor(source, target) : target;
    });
  }
  return loopsOf(fn);
}
