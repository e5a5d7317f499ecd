import type { SymbolType, SymbolVisibility } from "@ordo/elf";
import type { ObjectSection } from "./object/section.ts";

/** A name for an address. One that stays local and is never defined is taken to be defined by another module. */
export class AssemblySymbol {
  /** Empty for a label. */
  readonly name: string;
  /** Dense within the module. */
  readonly id: number;
  /** Whether it is left out of the object's symbol table. */
  isTemporary: boolean;
  binding: "local" | "global" | "weak" = "local";
  visibility: keyof typeof SymbolVisibility = "default";
  type: keyof typeof SymbolType = "none";
  isDefined = false;

  /** @internal */ section: ObjectSection | undefined = undefined;
  /** @internal Where in the section's fixed bytes it stands. */ position = 0;
  /** @internal How many of the section's variable parts come before it. */ part = 0;
  /** @internal What an alias stands for. */ equals: Expression | undefined = undefined;
  /** @internal */ size: Expression | undefined = undefined;
  /** @internal Not zero for a common symbol. */ commonAlign = 0;

  /** @internal */
  constructor(name: string, id: number, isTemporary: boolean) {
    this.name = name;
    this.id = id;
    this.isTemporary = isTemporary;
  }
}

/** `symbol@modifier - minus + addend`. A modifier, such as `GOTOFF`, means something only to the machine. */
export interface Expression {
  readonly symbol: AssemblySymbol | undefined;
  readonly addend: number;
  readonly modifier: string;
  readonly minus?: AssemblySymbol | undefined;
}

/** The address of `symbol`, plus `addend`. */
export function addressOf(symbol: AssemblySymbol | undefined, addend = 0): Expression {
  return { symbol, addend, modifier: "", minus: undefined };
}

/** The distance from `start` to `end`. */
export function distance(start: AssemblySymbol, end: AssemblySymbol): Expression {
  return { symbol: end, addend: 0, modifier: "", minus: start };
}

/** The symbols of one module, in the order in which they were first wanted. */
export class SymbolTable {
  /** All but the labels. */
  readonly named: AssemblySymbol[] = [];
  /** Every `id` is below this. */
  count = 0;
  private readonly byName = new Map<string, AssemblySymbol>();

  find(name: string): AssemblySymbol | undefined {
    return this.byName.get(name);
  }

  /** Adds a symbol whose name is free. */
  add(name: string, isTemporary: boolean): AssemblySymbol {
    const symbol = new AssemblySymbol(name, this.count++, isTemporary);
    this.named.push(symbol);
    if (name !== "") this.byName.set(name, symbol);
    return symbol;
  }

  newLabel(): AssemblySymbol {
    return new AssemblySymbol("", this.count++, true);
  }
}
