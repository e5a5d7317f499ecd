// Conditionals, repeats and macros: turns the statements that are written into those that are assembled.
//
// A stack holds the text that is being read, and above it each repeat and macro that is being expanded. A body is
// kept as text, since an argument can be part of a token, and is split again once its arguments are filled in.
import { CompileError, nameFromBytes } from "@ordo/core";
import type { ObjectOutput } from "../object/output.ts";
import type { ExpressionReader } from "./expressions.ts";
import { bindArguments, type Parameter, readParameters, splitArguments, substitute } from "./macro-arguments.ts";
import { type Statement, splitStatements } from "./tokens.ts";

const MAX_NESTING = 100;
/** The most characters that the repeats and macros in one piece of assembly may come to. */
const MAX_EXPANSION = 2 ** 24;

const COMPARISONS: Readonly<Record<string, (value: bigint) => boolean>> = {
  ".if": (value) => value !== 0n,
  ".ifne": (value) => value !== 0n,
  ".ifeq": (value) => value === 0n,
  ".ifgt": (value) => value > 0n,
  ".ifge": (value) => value >= 0n,
  ".iflt": (value) => value < 0n,
  ".ifle": (value) => value <= 0n,
};

const CONDITIONAL = /^\.if(?:|ne|eq|[gl][te]|n?def|notdef|n?b|n?c|eqs|nes)$/;
const REPEAT = /^\.(?:rept?|irpc?)$/;

interface Source {
  readonly statements: readonly Statement[];
  next: number;
  /** How many more times it is read. */
  turns: number;
  readonly isMacro: boolean;
  /** How many conditionals were open when it began. */
  readonly depth: number;
}

/** A conditional is `taking` its current arm, `seeking` one to take, or `done`, as are all within a skipped arm. */
type Conditional = "taking" | "seeking" | "done";

/** Expands the pieces of assembly in one module. */
export class MacroExpander {
  /** The text of the latest statement. */
  current = "";
  private readonly output: ObjectOutput;
  private readonly expressions: ExpressionReader;
  private readonly comment: string;
  private readonly macros = new Map<string, { readonly parameters: readonly Parameter[]; readonly body: string }>();
  private readonly sources: Source[] = [];
  private readonly conditionals: Conditional[] = [];
  private expansions = 0;
  private allowance = 0;

  constructor(output: ObjectOutput, expressions: ExpressionReader, comment: string) {
    this.output = output;
    this.expressions = expressions;
    this.comment = comment;
  }

  /** Calls `assemble` with each statement that `text` comes to. */
  expand(text: string, assemble: (statement: Statement) => void): void {
    const { sources, conditionals } = this;
    this.allowance = MAX_EXPANSION;
    this.push(text, 1, false);
    for (let source = sources.at(-1); source !== undefined; source = sources.at(-1)) {
      if (source.next === source.statements.length) {
        source.next = 0;
        if (--source.turns === 0) sources.pop();
        continue;
      }
      const statement = source.statements[source.next++].again();
      const isDefinition = statement.peek(1) === ":" || statement.peek(1) === "=";
      const name = isDefinition && statement.peek()[0] !== "." ? "" : statement.peek().toLowerCase();
      this.current = statement.text;
      if (this.conditional(name, statement) || (conditionals.at(-1) ?? "taking") !== "taking") continue;
      if (!this.directive(name, statement)) assemble(statement.again());
    }
    if (conditionals.length > 0) throw new CompileError(".if has no .endif after it");
  }

  private push(text: string, turns: number, isMacro: boolean): void {
    if (this.sources.length > MAX_NESTING) throw new CompileError(`macros are nested more than ${MAX_NESTING} deep`);
    const statements = splitStatements(text, this.comment);
    if (turns === 0 || statements.length === 0) return;
    this.sources.push({ statements, next: 0, turns, isMacro, depth: this.conditionals.length });
  }

  private spend(characters: number): void {
    this.allowance -= characters;
    if (this.allowance < 0) throw new CompileError(`repeats and macros come to more than ${MAX_EXPANSION} characters`);
  }

  private conditional(name: string, statement: Statement): boolean {
    const { conditionals } = this;
    const state = conditionals.at(-1);
    const choose = (test: string): Conditional => {
      statement.next();
      const holds = this.holds(test, statement);
      statement.expectEnd();
      return holds ? "taking" : "seeking";
    };
    if (CONDITIONAL.test(name)) conditionals.push((state ?? "taking") === "taking" ? choose(name) : "done");
    else if (name !== ".else" && name !== ".elseif" && name !== ".endif") return false;
    else if (conditionals.pop() === undefined) throw new CompileError(`${name} has no .if before it`);
    else if (name !== ".endif")
      conditionals.push(state !== "seeking" ? "done" : name === ".else" ? "taking" : choose(".if"));
    return true;
  }

  private holds(test: string, statement: Statement): boolean {
    const { expressions } = this;
    if (Object.hasOwn(COMPARISONS, test)) return COMPARISONS[test](expressions.constant(statement));
    const isNegated = test.startsWith(".ifn");
    if (test.endsWith("b")) return (statement.rawText() === "") !== isNegated;
    if (test.endsWith("def")) {
      const name = expressions.name(statement);
      return (expressions.numbers.has(name) || this.output.symbols.get(name)?.isDefined === true) !== isNegated;
    }
    const read = (end: string): string => (test.endsWith("c") ? statement.rawText(end) : statement.string().join());
    const first = read(",");
    statement.expect(",");
    return (first === read("")) !== isNegated;
  }

  private directive(name: string, statement: Statement): boolean {
    const macro = this.macros.get(name);
    statement.next();
    if (macro !== undefined) {
      const values = bindArguments(macro.parameters, statement.rawText()).set("@", String(this.expansions++));
      this.push(this.fill(macro.body, values), 1, true);
    } else if (name[0] !== ".") return false;
    else if (REPEAT.test(name)) this.repeat(name, statement);
    else if (name === ".macro") this.define(statement);
    else if (name === ".purgem") statement.list(() => this.macros.delete(statement.next().toLowerCase()));
    else if (name === ".exitm") this.exit();
    else if (name === ".err") throw new CompileError("the assembly has reached .err");
    else if (name === ".error") throw new CompileError(statement.isAtEnd ? name : nameFromBytes(statement.string()));
    else if (name === ".endm" || name === ".endr") throw new CompileError(`${name} has nothing to end`);
    else return false;
    statement.expectEnd();
    return true;
  }

  private fill(body: string, values: ReadonlyMap<string, string>): string {
    this.spend(body.length);
    return substitute(body, values, (value) => this.spend(value.length));
  }

  private repeat(name: string, statement: Statement): void {
    const readBody = (): string => this.readBody((each) => REPEAT.test(each), ".endr");
    if (name.startsWith(".rep")) {
      const turns = this.expressions.number(statement);
      const body = readBody();
      this.spend(body.length * turns);
      this.push(body, turns, false);
      return;
    }
    const parameter = statement.next();
    statement.accept(",");
    const listed = splitArguments(statement.rawText());
    const values = name === ".irp" ? listed : [...listed.join("")];
    const body = readBody();
    const copies = (values.length > 0 ? values : [""]).map((value) => this.fill(body, new Map([[parameter, value]])));
    this.push(copies.join("\n"), 1, false);
  }

  private define(statement: Statement): void {
    const name = this.expressions.name(statement).toLowerCase();
    if (this.macros.has(name)) throw new CompileError(`the macro '${name}' is defined twice`);
    statement.accept(",");
    const parameters = readParameters(statement.rawText());
    this.macros.set(name, { parameters, body: this.readBody((each) => each === ".macro", ".endm") });
  }

  private exit(): void {
    const index = this.sources.findLastIndex(({ isMacro }) => isMacro);
    if (index < 0) throw new CompileError(".exitm stands outside a macro");
    this.conditionals.length = Math.min(this.conditionals.length, this.sources[index].depth);
    this.sources.length = index;
  }

  /** Takes the statements up to the `end` that matches the current one. */
  private readBody(opens: (name: string) => boolean, end: string): string {
    const source = this.sources.at(-1)!;
    const lines: string[] = [];
    for (let depth = 1; source.next < source.statements.length; ) {
      const statement = source.statements[source.next++];
      const name = statement.peek().toLowerCase();
      depth += opens(name) ? 1 : name === end ? -1 : 0;
      if (depth === 0) return lines.join("\n");
      lines.push(statement.text);
    }
    throw new CompileError(`${end} is missing`);
  }
}
