// What a directive works with: the rest of its statement, the output, and what earlier directives have left behind.
import type { ObjectOutput } from "../object/output.ts";
import type { Section } from "../section.ts";
import type { AssemblySymbol } from "../symbol.ts";
import type { ExpressionReader, Sum } from "./expressions.ts";
import type { InstructionParser } from "./reader.ts";
import type { Statement } from "./tokens.ts";

/** Reads its arguments and carries itself out. */
export type Directive = (args: Arguments) => void;

/** Directives by name. */
export type Directives = Readonly<Record<string, Directive>>;

/** The same directive under several names, which spaces separate. */
export function spelled(names: string, directive: Directive): Directives {
  return Object.fromEntries(names.split(" ").map((name) => [name, directive]));
}

/** Reads the arguments of the current statement. */
export class Arguments {
  readonly output: ObjectOutput;
  readonly expressions: ExpressionReader;
  readonly parser: InstructionParser;
  statement: Statement = null!;
  /** The section that `.previous` goes back to, and what each `.pushsection` has put aside. */
  previousSection: Section;
  readonly pushedSections: (readonly [current: Section, previous: Section])[] = [];
  /** What `.local` has named, so that `.comm` allocates it here. */
  readonly locals: Set<AssemblySymbol> = new Set();
  readonly versions: (readonly [symbol: AssemblySymbol, name: string, option: string])[] = [];

  constructor(output: ObjectOutput, expressions: ExpressionReader, parser: InstructionParser) {
    this.output = output;
    this.expressions = expressions;
    this.parser = parser;
    this.previousSection = output.current;
  }

  sum(): Sum {
    return this.expressions.sum(this.statement);
  }

  number(least?: number, most?: number): number {
    return this.expressions.number(this.statement, least, most);
  }

  symbol(): AssemblySymbol {
    return this.expressions.symbol(this.statement);
  }

  /** Takes the comma that must follow `argument`. */
  beforeComma<Argument>(argument: Argument): Argument {
    this.statement.expect(",");
    return argument;
  }

  /** Reads a further number, which may be left out or empty. */
  optional(otherwise: number, least?: number, most?: number): number {
    const { statement } = this;
    return statement.accept(",") && statement.peek() !== "," ? this.number(least, most) : otherwise;
  }

  /** Reads `@name`, `%name`, `"name"` or `name`. */
  typeName(): string {
    return this.statement.rawText(",").replace(/^[@%]|"/g, "");
  }
}
