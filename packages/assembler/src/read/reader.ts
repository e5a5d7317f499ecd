// Reads the assembly text of GNU as into an object. Labels, expressions, macros and directives are the same for every
// machine, and a machine's parser is handed the statements that remain. Whatever neither knows is an error.
import { CompileError, escapeBytes, nameToBytes } from "@ordo/core";
import type { ObjectOutput } from "../object/output.ts";
import { DATA_DIRECTIVES } from "./data.ts";
import { Arguments, type Directive } from "./directive.ts";
import { ExpressionReader } from "./expressions.ts";
import { FRAME_DIRECTIVES } from "./frames.ts";
import { MacroExpander } from "./macros.ts";
import { SECTION_DIRECTIVES } from "./sections.ts";
import { assign, nameVersions, SYMBOL_DIRECTIVES } from "./symbols.ts";
import type { Statement } from "./tokens.ts";

/** The part of reading assembly that is a machine's own. */
export interface InstructionParser {
  /** The character that starts a comment, if anything does besides `//`. */
  readonly comment?: string;
  /** Directives that stand for others. By default `.word` is `.long`, and `.align` is `.p2align`. */
  readonly synonyms?: Readonly<Record<string, string>>;
  /** Writes the instruction `name`, or carries out a directive of the machine. Says whether it knows the name. */
  parse(name: string, statement: Statement): boolean;
  /** Reads the name of a register if one comes next, and returns the number that unwind tables know it by. */
  frameRegister(statement: Statement): number | undefined;
}

const NO_INSTRUCTIONS: InstructionParser = { parse: () => false, frameRegister: () => undefined };
const DIRECTIVES: ReadonlyMap<string, Directive> = new Map(
  Object.entries({ ...DATA_DIRECTIVES, ...SECTION_DIRECTIVES, ...SYMBOL_DIRECTIVES, ...FRAME_DIRECTIVES }),
);

/** Reads the pieces of assembly in one module. Each sees the macros, numbers and labels of those before it. */
export class AssemblyReader {
  private readonly arguments: Arguments;
  private readonly macros: MacroExpander;

  constructor(output: ObjectOutput) {
    const expressions = new ExpressionReader(output);
    const parser = output.machine.newParser?.(output, expressions) ?? NO_INSTRUCTIONS;
    this.arguments = new Arguments(output, expressions, parser);
    this.macros = new MacroExpander(output, expressions, parser.comment ?? "");
  }

  /** Assembles `text`, and returns to the section in which it began. `place` says where the text is, for errors. */
  read(text: string, place: string): void {
    const { output } = this.arguments;
    const section = output.current;
    try {
      this.macros.expand(text, (statement) => this.run(statement));
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const quoted = escapeBytes(nameToBytes(this.macros.current.slice(0, 200)));
      throw new CompileError(`${error.message} (in ${place})`, { notes: [`the statement is: ${quoted}`] });
    }
    output.switchTo(section);
  }

  /** Does what must wait until every symbol of the module is defined. */
  finish(): void {
    nameVersions(this.arguments);
  }

  private run(statement: Statement): void {
    const { output, expressions, parser } = this.arguments;
    this.arguments.statement = statement;
    if (statement.peek(1) === ":") {
      const isNumeric = /^\d+$/.test(statement.peek());
      output.label(isNumeric ? expressions.nextNumericLabel(statement.next()) : expressions.symbol(statement));
      statement.next();
    } else if (statement.peek(1) === "=") {
      const name = expressions.name(statement);
      statement.next();
      assign(name, this.arguments);
    } else {
      const name = statement.next().toLowerCase();
      const directive = name[0] === "." ? DIRECTIVES.get(parser.synonyms?.[name] ?? name) : undefined;
      if (directive !== undefined) directive(this.arguments);
      else if (!parser.parse(name, statement)) {
        throw new CompileError(
          `the ${name[0] === "." ? `directive ${name}` : `instruction '${name}'`} is not supported`,
        );
      }
    }
    statement.expectEnd();
  }
}
