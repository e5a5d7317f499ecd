// Names in the IR are hints. The printer makes them unique, and numbers what has none.
import { type Block, type IrFunction, type LocalValue, quoteName, types } from "@ordo/core";

/** Hands out distinct names in one namespace. */
export class Namespace {
  private readonly taken = new Set<string>();
  private nextNumber = 0;
  private nextSuffix = 0;

  /** A spelling, without its sigil, that is close to `hint` and not yet taken. */
  claim(hint: string): string {
    if (hint === "") return `${this.nextNumber++}`;
    let name = hint;
    while (this.taken.has(name)) name = `${hint}.${++this.nextSuffix}`;
    this.taken.add(name);
    return quoteName(name);
  }
}

/** The spellings of one function's values and blocks. */
export class LocalNames {
  private readonly fn: IrFunction;
  private readonly values: string[];
  private readonly blocks: string[];

  constructor(fn: IrFunction) {
    const namespace = new Namespace();
    this.fn = fn;
    this.values = new Array(fn.valueIdLimit).fill("");
    this.blocks = new Array(fn.blockIdLimit).fill("");
    for (const argument of fn.arguments) this.values[argument.id] = `%${namespace.claim(argument.name)}`;
    for (const block of fn.blocks) {
      this.blocks[block.id] = namespace.claim(block.name);
      for (const instruction of block) {
        if (instruction.type !== types.void) this.values[instruction.id] = `%${namespace.claim(instruction.name)}`;
      }
    }
  }

  /** With its sigil. IR that does not verify is still printed, so that its fault can be seen. */
  value(value: LocalValue): string {
    const isHere = (value.kind === "argument" ? value.index >= 0 : value.isAttached) && value.function === this.fn;
    return isHere ? this.values[value.id] : `<missing ${value.kind}${value.name && ` ${value.name}`}>`;
  }

  /** Without its sigil. */
  block(block: Block): string {
    return block.isAttached && block.function === this.fn ? this.blocks[block.id] : "<missing block>";
  }
}

/** Runs `describe` while each value and block of a function has the name or number that the function's text shows. */
export function withPrintedNames<Result>(fn: IrFunction, describe: () => Result): Result {
  const names = new LocalNames(fn);
  const locals = [...fn.arguments, ...fn.blocks, ...fn.instructions];
  const hints = locals.map(({ name }) => name);
  for (const local of locals) local.name = "type" in local ? names.value(local).slice(1) : names.block(local);
  try {
    return describe();
  } finally {
    for (const [i, local] of locals.entries()) local.name = hints[i];
  }
}
