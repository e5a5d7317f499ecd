// The assembler directives that inline and module assembly use in practice.
import {
  type AssemblySymbol,
  FRAME_DIRECTIVE_NAMES,
  type ModuleEmitter,
  type Output,
  SECTION_FLAG_LETTERS,
  SECTION_TYPE_NAMES,
  type Section,
} from "@ordo/codegen";
import { CompileError, nameFromBytes } from "@ordo/core";
import { ByteWriter, type FrameDirective, SectionFlag } from "@ordo/elf";
import { dwarfNumber, RIP } from "../instructions/registers.ts";
import { type ExpressionReader, isAbsolute, toExpression } from "./expressions.ts";
import { readRegister } from "./operands.ts";
import { isString, type Statement } from "./tokens.ts";

// biome-ignore format: one size a group
const DATA_SIZES = new Map(Object.entries({
  ".byte": 1,
  ".short": 2, ".word": 2, ".value": 2, ".hword": 2, ".2byte": 2,
  ".long": 4, ".int": 4, ".4byte": 4,
  ".quad": 8, ".8byte": 8,
}));

const SYMBOL_TYPES = new Map<string, AssemblySymbol["type"]>([
  ["function", "function"],
  ["STT_FUNC", "function"],
  ["object", "object"],
  ["STT_OBJECT", "object"],
  ["tls_object", "tls"],
  ["gnu_indirect_function", "ifunc"],
  ["notype", "none"],
]);

const MAX_COUNT = 2 ** 30;

/** Carries out directives. */
export class Directives {
  /** The symbols that a directive has made global or weak. */
  readonly exported = new Set<AssemblySymbol>();
  private readonly emitter: ModuleEmitter;
  private readonly output: Output;
  private readonly expressions: ExpressionReader;
  private readonly pushed: (readonly [current: Section, previous: Section])[] = [];
  private previous: Section;
  private statement: Statement = null!;

  constructor(emitter: ModuleEmitter, expressions: ExpressionReader) {
    this.emitter = emitter;
    this.output = emitter.output;
    this.expressions = expressions;
    this.previous = emitter.output.current;
  }

  /** Carries out the directive `name`, whose arguments are the rest of `statement`. */
  run(name: string, statement: Statement): void {
    this.statement = statement;
    const isKnown = this.data(name) || this.section(name) || this.attribute(name) || this.unwind(name);
    if (!isKnown) throw new CompileError(`the directive ${name} is not supported`);
  }

  /** Sets a name to the expression that comes next. */
  assign(name: string, statement: Statement): void {
    const value = this.expressions.sum(statement);
    const symbol = this.emitter.symbol(name, "local");
    // A number may be set again, and is then what later statements see.
    const isSetAgain = isAbsolute(value) && symbol.isDefined;
    if (isAbsolute(value)) this.expressions.numbers.set(name, value.addend);
    if (!isSetAgain) this.output.equate(symbol, toExpression(value));
  }

  private data(name: string): boolean {
    const { output, statement } = this;
    const size = DATA_SIZES.get(name);
    if (size !== undefined) statement.list(() => this.value(size));
    else if (name === ".ascii" || name === ".asciz" || name === ".string") {
      for (const bytes of statement.list(() => statement.string())) {
        output.bytes(bytes);
        if (name !== ".ascii") output.zeros(1);
      }
    } else if (name === ".uleb128" || name === ".sleb128") {
      const out = new ByteWriter();
      statement.list(() =>
        name === ".uleb128" ? out.uleb(this.count()) : out.sleb(this.expressions.number(statement)),
      );
      output.bytes(out.bytes);
    } else if (name === ".zero" || name === ".space" || name === ".skip") this.fill(this.count(), 1, this.optional(0));
    else if (name === ".fill") this.fill(this.count(), this.optional(1), this.optional(0));
    else if (name === ".align" || name === ".balign") this.align(this.count());
    else if (name === ".p2align") this.align(2 ** this.count());
    else return false;
    return true;
  }

  private value(size: number): void {
    const value = this.expressions.sum(this.statement);
    if (isAbsolute(value)) this.output.integer(value.addend, size);
    else this.output.value(toExpression(value), size);
  }

  private fill(count: number, size: number, value: number): void {
    if (size < 0 || size > 8) throw new CompileError(`a size is from 0 to 8, not ${size}`);
    if (value === 0) this.output.zeros(count * size);
    else for (let i = 0; i < count; i++) this.output.integer(value >>> 0, size);
  }

  private align(align: number): void {
    if (align > MAX_COUNT || (align & (align - 1)) !== 0) throw new CompileError(`${align} is not an alignment`);
    const usual = this.output.current.flags & SectionFlag.Execute ? 0x90 : 0;
    if (this.optional(usual) !== usual) throw new CompileError("padding with a chosen byte is not supported");
    this.output.align(align, this.optional(align));
  }

  private section(name: string): boolean {
    const { output } = this;
    if (name === ".text" || name === ".data" || name === ".bss") this.switchTo(this.emitter.sections.named(name));
    else if (name === ".previous") this.switchTo(this.previous);
    else if (name === ".section" || name === ".pushsection") {
      if (name === ".pushsection") this.pushed.push([output.current, this.previous]);
      this.switchTo(this.readSection());
    } else if (name === ".popsection") {
      const saved = this.pushed.pop();
      if (saved === undefined) throw new CompileError(".popsection has no .pushsection before it");
      output.switchTo(saved[0]);
      this.previous = saved[1];
    } else if (name === ".file" || name === ".ident" || name === ".att_syntax") this.statement.skipRest();
    else return name === `.code${this.emitter.format.machine.bits}`;
    return true;
  }

  private switchTo(section: Section): void {
    this.previous = this.output.current;
    this.output.switchTo(section);
  }

  private readSection(): Section {
    const { statement } = this;
    const name = this.sectionName();
    const letters = statement.accept(",") ? nameFromBytes(statement.string()) : "";
    let flags = 0;
    for (const letter of letters.replace(/[G?]/g, "")) {
      if (!Object.hasOwn(SECTION_FLAG_LETTERS, letter))
        throw new CompileError(`the section flag '${letter}' is not supported`);
      flags |= SECTION_FLAG_LETTERS[letter];
    }
    const typeName = statement.accept(",") ? this.typeName() : undefined;
    const type = Object.keys(SECTION_TYPE_NAMES)
      .map(Number)
      .find((each) => SECTION_TYPE_NAMES[each] === typeName);
    if (typeName !== undefined && type === undefined)
      throw new CompileError(`the section type '${typeName}' is not supported`);
    const entrySize = flags & SectionFlag.Merge ? this.optional(1) : 0;
    let group = letters.includes("?") ? this.output.current.group : undefined;
    if (letters.includes("G")) {
      statement.expect(",");
      group = this.sectionName();
      statement.expect(",");
      statement.expect("comdat");
    }
    return this.emitter.sections.named(name, { flags, type, entrySize, group });
  }

  private sectionName(): string {
    const { statement } = this;
    let name = this.expressions.name(statement);
    while (statement.peek() === "-") name += statement.next() + statement.next();
    return name;
  }

  /** Reads `@name`, `%name`, `"name"` or `name`. */
  private typeName(): string {
    const { statement } = this;
    statement.accept("@");
    return isString(statement.peek()) ? nameFromBytes(statement.string()) : statement.next().replace("%", "");
  }

  private attribute(name: string): boolean {
    const { statement, expressions, output } = this;
    const symbols = (): AssemblySymbol[] => statement.list(() => expressions.symbol(statement));
    const subject = (): string => {
      const subjectName = expressions.name(statement);
      statement.expect(",");
      return subjectName;
    };
    const subjectSymbol = (): AssemblySymbol => this.emitter.symbol(subject(), "local");
    if (name === ".globl" || name === ".global" || name === ".weak") {
      for (const symbol of symbols()) {
        if (symbol.binding !== "weak") symbol.binding = name === ".weak" ? "weak" : "global";
        this.exported.add(symbol);
      }
    } else if (name === ".hidden" || name === ".protected" || name === ".internal") {
      for (const symbol of symbols()) symbol.visibility = name.slice(1) as AssemblySymbol["visibility"];
    } else if (name === ".type") {
      const symbol = subjectSymbol();
      const type = SYMBOL_TYPES.get(this.typeName());
      if (type === undefined) throw new CompileError("the symbol type is not supported");
      symbol.type = type;
    } else if (name === ".size") output.setSize(subjectSymbol(), toExpression(expressions.sum(statement)));
    else if (name === ".set" || name === ".equ" || name === ".equiv") this.assign(subject(), statement);
    else if (name === ".comm") {
      const symbol = subjectSymbol();
      symbol.binding = "global";
      symbol.type = "object";
      output.common(symbol, this.count(), this.optional(16) || 1);
    } else return false;
    return true;
  }

  private unwind(name: string): boolean {
    const { output, statement } = this;
    const kind = (Object.keys(FRAME_DIRECTIVE_NAMES) as FrameDirective["kind"][]).find(
      (each) => FRAME_DIRECTIVE_NAMES[each] === name,
    );
    if (name === ".cfi_startproc" && this.emitter.function === undefined) output.beginFrame();
    else if (name === ".cfi_endproc" && this.emitter.function === undefined) output.endFrame();
    else if (kind === undefined) return false;
    else if (kind === "remember" || kind === "restore-state") output.frame({ kind });
    else if (kind === "cfa-offset" || kind === "adjust")
      output.frame({ kind, offset: this.expressions.number(statement) });
    else if (kind === "cfa" || kind === "saved")
      output.frame({ kind, register: this.frameRegister(), offset: this.optional(0) });
    else output.frame({ kind, register: this.frameRegister() });
    return true;
  }

  private frameRegister(): number {
    const { machine, unwind } = this.emitter.format;
    if (this.statement.accept("%eip")) return unwind.returnAddressRegister;
    if (this.statement.peek()[0] !== "%") return this.count();
    const { kind, number, size } = readRegister(this.statement);
    if (kind !== "r" || size * 8 !== machine.bits)
      throw new CompileError("unwind directives take whole general registers");
    return number === RIP ? unwind.returnAddressRegister : dwarfNumber(number, machine.bits);
  }

  private count(): number {
    const count = this.expressions.number(this.statement);
    if (count < 0 || count > MAX_COUNT)
      throw new CompileError(`expected a number from 0 to ${MAX_COUNT}, but found ${count}`);
    return count;
  }

  /** Reads a further argument, which may be left out or empty. */
  private optional(otherwise: number): number {
    const { statement } = this;
    return statement.accept(",") && statement.peek() !== "," ? this.expressions.number(statement) : otherwise;
  }
}
