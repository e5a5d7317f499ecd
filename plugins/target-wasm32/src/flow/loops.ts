// Finds the loops of a function, and gives each one way in, as WebAssembly demands.
//
// A loop is a strongly connected set of blocks, and those within it are what is still connected once its header is
// taken away. A set with several entries gets a new header: every edge to an entry sets a local to the entry's number
// and goes to that header, which branches on it. No code is copied, and a block is an entry only once, so the function
// grows by at most one small block for each of its own.
import { CodeBlock, type CodeFunction } from "../function.ts";
import { CONST, GET, Instruction, SET } from "../instructions.ts";

export interface Loop {
  readonly header: CodeBlock;
  readonly parent: Loop | undefined;
  readonly depth: number;
}

/** The sets of `blocks` that are cycles, by Tarjan's algorithm. */
function cyclesOf(blocks: readonly CodeBlock[]): CodeBlock[][] {
  /** 0 before a block is met, and infinite once its set is found. */
  const numbers = new Map(blocks.map((block) => [block, 0]));
  const cycles: CodeBlock[][] = [];
  const open: CodeBlock[] = [];
  const path: { readonly block: CodeBlock; readonly number: number; least: number; next: number }[] = [];
  const enter = (block: CodeBlock): void => {
    const number = open.push(block);
    numbers.set(block, number);
    path.push({ block, number, least: number, next: 0 });
  };
  for (const root of blocks) {
    if (numbers.get(root) === 0) enter(root);
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const { block, number, least } = top;
      if (top.next < block.successors.length) {
        const successor = block.successors[top.next++];
        if (numbers.get(successor) === 0) enter(successor);
        else top.least = Math.min(least, numbers.get(successor) ?? least);
        continue;
      }
      path.pop();
      if (least < number) path.at(-1)!.least = Math.min(path.at(-1)!.least, least);
      else {
        const members = open.splice(number - 1);
        for (const member of members) numbers.set(member, Number.POSITIVE_INFINITY);
        if (members.length > 1 || block.successors.includes(block)) cycles.push(members);
      }
    }
  }
  return cycles;
}

/** The innermost loop of each block that is in one. It may add blocks, which `sortBlocks` then finds. */
export function makeReducible(fn: CodeFunction): Map<CodeBlock, Loop | undefined> {
  const loops = new Map<CodeBlock, Loop | undefined>();
  const sources = new Map(fn.blocks.map((block) => [block, new Set<CodeBlock>()]));
  for (const block of fn.blocks) for (const successor of block.successors) sources.get(successor)!.add(block);
  let label: number | undefined;

  /** Returns the new header. The blocks that set the label for an edge from within are added to `members`. */
  const joinEntries = (entries: readonly CodeBlock[], members: Set<CodeBlock>, outer: Loop | undefined): CodeBlock => {
    label ??= fn.newLocal("i32");
    const header = Object.assign(new CodeBlock(), {
      code: [new Instruction(GET, label)],
      exit: "table",
      successors: entries,
    });
    const numbers = new Map(entries.map((entry, number) => [entry, number]));
    const stubs = new Map<number, CodeBlock>();
    const stubFor = (number: number, isWithin: boolean): CodeBlock => {
      const key = 2 * number + Number(isWithin);
      if (!stubs.has(key)) {
        const code = [new Instruction(CONST, number), new Instruction(SET, label)];
        const stub = Object.assign(new CodeBlock(), { code, exit: "jump", successors: [header] });
        stubs.set(key, stub);
        sources.set(stub, new Set());
        if (isWithin) members.add(stub);
        else loops.set(stub, outer);
      }
      return stubs.get(key)!;
    };
    for (const source of new Set(entries.flatMap((entry) => [...sources.get(entry)!]))) {
      source.successors = source.successors.map((target) => {
        if (!numbers.has(target) || target === source) return target;
        const stub = stubFor(numbers.get(target)!, members.has(source));
        sources.get(stub)!.add(source);
        return stub;
      });
    }
    for (const entry of entries) sources.set(entry, new Set([header]));
    return header;
  };

  const pending: [readonly CodeBlock[], Loop | undefined][] = [[fn.blocks, undefined]];
  for (let region = pending.pop(); region !== undefined; region = pending.pop()) {
    const [blocks, parent] = region;
    for (const cycle of cyclesOf(blocks)) {
      const members = new Set(cycle);
      const entries = cycle.filter((block) => [...sources.get(block)!].some((source) => !members.has(source)));
      const header = entries.length === 1 ? entries[0] : joinEntries(entries, members, parent);
      const loop = { header, parent, depth: (parent?.depth ?? 0) + 1 };
      for (const member of members.add(header)) loops.set(member, loop);
      members.delete(header);
      pending.push([[...members], loop]);
    }
  }
  return loops;
}
