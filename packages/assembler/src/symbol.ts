// Symbols, and the expressions over them that a linker can finish.
import type { Global } from "@ordo/core";
import type { Section } from "./section.ts";

/** A name for an address or a number. */
export class AssemblySymbol {
  /** Empty for a label. */
  name: string;
  /** Unique within its output. */
  readonly id: number;
  /** Whether it is left out of the object's symbol table. */
  isTemporary: boolean;
  /** An `implicit` one becomes `local` when it is defined, and otherwise belongs to another module. */
  binding: "implicit" | "local" | "global" | "weak";
  visibility: "default" | "internal" | "hidden" | "protected" = "default";
  type: "none" | "object" | "function" | "tls" | "ifunc" = "none";
  isDefined = false;
  /** What it stands for in the IR, if anything. */
  global: Global | undefined = undefined;

  // Only the symbols of a finished object have these.
  section: Section | undefined = undefined;
  /** Its offset in `section`, or else the number that it stands for. */
  offset = 0;
  size = 0;
  /** Not zero for `size` zeros that the linker allocates, once for all modules. */
  commonAlign = 0;

  /** @internal Until layout, `offset` counts only fixed bytes, and this many variable parts come before it too. */
  part = 0;
  /** @internal What an alias stands for. */
  equals: Expression | undefined = undefined;
  /** @internal How assembly text writes it, once that has been asked. */
  spelling = "";

  /** @internal */
  constructor(name: string, id: number, isTemporary: boolean) {
    this.name = name;
    this.id = id;
    this.isTemporary = isTemporary;
    this.binding = isTemporary ? "local" : "implicit";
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

/** A symbol, as a message calls it. */
export function describeSymbol(symbol: AssemblySymbol | undefined): string {
  return symbol?.name ? JSON.stringify(symbol.name) : "a label";
}
