// Reading operands: names, literals, aggregates and constant expressions. An expression that LLVM 22 no longer has is
// folded if its operands are integers, and otherwise becomes an instruction in the function's entry block.
import {
  Builder,
  type CastOpcode,
  type Constant,
  castProblem,
  compareIntegers,
  constants,
  type ExpressionOpcode,
  type ExpressionOptions,
  evaluateInteger,
  FLOAT_PREDICATES,
  type Global,
  gepProblem,
  type IntBinaryOpcode,
  type IntPredicate,
  type IrFunction,
  intPredicates,
  isBinaryOpcode,
  isCastOpcode,
  type Type,
  types,
  unsupported,
  type Value,
} from "@ordo/core";
import { nearestFloatLiteral, parseFloatLiteral } from "../float-literal.ts";
import type { Cursor } from "./cursor.ts";
import { Token } from "./lexer.ts";
import { Scope } from "./scope.ts";
import type { TypeReader } from "./types.ts";

const KEPT_EXPRESSIONS = [
  "add",
  "sub",
  "xor",
  "trunc",
  "ptrtoint",
  "ptrtoaddr",
  "inttoptr",
  "bitcast",
  "addrspacecast",
];

/** The predicates of `icmp`. */
export const INT_PREDICATES = Object.keys(intPredicates) as IntPredicate[];

const areConstant = (values: readonly Value[]): values is Constant[] => values.every((value) => value.isConstant());

/** Reads operands and constants. */
export class ValueReader {
  /** The function whose body is being read. */
  scope: Scope | undefined = undefined;
  readonly numberedGlobals: Map<number, Global> = new Map();
  readonly scopes: Map<IrFunction, Scope> = new Map();
  private readonly cursor: Cursor;
  private readonly types: TypeReader;

  constructor(cursor: Cursor, typeReader: TypeReader) {
    this.cursor = cursor;
    this.types = typeReader;
  }

  /** A function's names, which a `blockaddress` can need before or after its body is read. */
  scopeOf(fn: IrFunction): Scope {
    if (!this.scopes.has(fn)) this.scopes.set(fn, new Scope(this.cursor, fn));
    return this.scopes.get(fn)!;
  }

  readTyped(): Value {
    return this.read(this.types.read());
  }

  readConstant(type: Type = this.types.read()): Constant {
    const { start } = this.cursor;
    const value = this.read(type);
    if (!value.isConstant()) throw this.cursor.error("a constant is needed here", start);
    return value;
  }

  read(type: Type): Value {
    const { cursor } = this;
    if (cursor.is(Token.Local) && this.scope !== undefined) {
      const local = this.scope.use(cursor.key, type, cursor.start);
      cursor.advance();
      return local;
    }
    const { start } = cursor;
    const value = this.readLiteral(type);
    if (value.type !== type) throw cursor.error(`this has type ${value.type}, but ${type} is needed here`, start);
    return value;
  }

  /** The global that the current token names, if there is one. */
  findGlobal(): Global | undefined {
    const { cursor } = this;
    return cursor.isNumbered ? this.numberedGlobals.get(cursor.number) : cursor.word.global;
  }

  private take<T>(value: T): T {
    this.cursor.advance();
    return value;
  }

  private readLiteral(type: Type): Value {
    const { cursor } = this;
    switch (cursor.token) {
      case Token.Integer:
        if (type.kind !== "int") {
          const hint =
            type.kind === "float"
              ? [`write ${cursor.spelling}.0`]
              : type.kind === "pointer"
                ? ["the zero pointer is null"]
                : [];
          throw cursor.expected(`a value of type ${type}`, ...hint);
        }
        return this.take(constants.int(type, cursor.isLarge ? BigInt(cursor.spelling) : cursor.number));
      case Token.Global: {
        const global = this.findGlobal();
        if (global !== undefined) return this.take(global);
        const note = `something that another file defines needs a declaration, as in: declare i32 ${cursor.spelling}(ptr)`;
        throw cursor.error(`${cursor.spelling} is neither defined nor declared`, cursor.start, note);
      }
      case Token.Keyword:
        return this.readKeywordConstant(type);
      case Token.Float:
        return this.readFloat(type);
      case Token.OpenBracket:
        return this.readAggregate(type, type.kind === "array", Token.OpenBracket, Token.CloseBracket);
      case Token.OpenBrace:
        return this.readAggregate(type, type.kind === "struct" && !type.isPacked, Token.OpenBrace, Token.CloseBrace);
      case Token.Less: {
        if (type.kind !== "struct") return this.readAggregate(type, type.kind === "vector", Token.Less, Token.Greater);
        cursor.advance();
        const packed = this.readAggregate(type, type.isPacked, Token.OpenBrace, Token.CloseBrace);
        cursor.expect(Token.Greater);
        return packed;
      }
      default:
        throw cursor.expected(`a value of type ${type}`);
    }
  }

  private readFloat(type: Type): Constant {
    const { cursor } = this;
    const { spelling } = cursor;
    if (type.kind !== "float") throw cursor.expected(`a value of type ${type}`);
    const bits = parseFloatLiteral(spelling, type.format, type.bits);
    if (bits !== undefined) return this.take(constants.floatFromBits(type, bits));
    const notes = spelling.startsWith("0x")
      ? []
      : [`the nearest is ${nearestFloatLiteral(spelling, type.format, type.bits)}`];
    throw cursor.error(`${spelling} is not exactly a ${type}`, cursor.start, ...notes);
  }

  private readAggregate(type: Type, fits: boolean, open: Token, close: Token): Constant {
    const { cursor } = this;
    const { start } = cursor;
    if (!fits) throw cursor.expected(`a value of type ${type}`);
    const elements = cursor.list(open, close, () => this.readConstant());
    try {
      return constants.aggregate(type, elements);
    } catch (error) {
      throw cursor.error((error as Error).message, start);
    }
  }

  private readKeywordConstant(type: Type): Value {
    const { cursor } = this;
    const { keyword, start } = cursor;
    switch (keyword) {
      case "true":
      case "false":
        return this.take(constants.bool(keyword === "true"));
      case "null":
        return this.take(type.kind === "pointer" ? constants.zero(type) : constants.null);
      case "none":
        return this.take(constants.zero(types.token));
      case "zeroinitializer":
        return this.take(constants.zero(type));
      case "undef":
      case "poison":
        return this.take(constants[keyword](type));
      case "c":
        cursor.advance();
        if (!cursor.is(Token.String)) throw cursor.expected("a string");
        return this.take(constants.bytes(cursor.stringBytes.slice()));
      case "splat":
        cursor.advance();
        return constants.splat(type, this.readOperands(1)[0] as Constant);
      case "blockaddress":
        cursor.advance();
        return cursor.parenthesized(() => this.readBlockAddress());
      case "dso_local_equivalent":
      case "no_cfi":
        cursor.advance();
        if (!cursor.is(Token.Global)) throw cursor.expected("a function");
        return constants.expression(keyword, type, [this.readConstant(type)]);
    }
    if (/^[us]0x[\da-fA-F]+$/.test(keyword) && type.kind === "int") {
      const value = BigInt(keyword.slice(1));
      // As in LLVM, the sign of `s0x` is its highest set bit.
      return this.take(
        constants.int(type, keyword[0] === "u" ? value : BigInt.asIntN(value.toString(2).length, value)),
      );
    }
    const isExpression =
      /^(getelementptr|[if]cmp|select)$/.test(keyword) || isBinaryOpcode(keyword) || isCastOpcode(keyword);
    if (!isExpression) throw cursor.expected(`a value of type ${type}`);
    cursor.advance();
    const value = cursor.nested(() => this.readExpression(keyword, cursor.readFlags(keyword)));
    if (typeof value === "string") throw cursor.error(value, start);
    return value;
  }

  private readBlockAddress(): Constant {
    const { cursor } = this;
    const fn = cursor.is(Token.Global) ? this.findGlobal() : undefined;
    if (fn?.kind !== "function") throw cursor.expected("a function of this module");
    cursor.advance();
    cursor.expect(Token.Comma);
    if (!cursor.is(Token.Local)) throw cursor.expected("a block");
    return this.take(constants.blockAddress(this.scopeOf(fn).useBlock(cursor.key, cursor.start)));
  }

  private readOperands(count: number): Value[] {
    const { cursor } = this;
    const { start } = cursor;
    const operands = cursor.list(Token.OpenParen, Token.CloseParen, () => this.readInnerOperand());
    if (operands.length !== count)
      throw cursor.error(`expected ${count} operands, but found ${operands.length}`, start);
    return operands;
  }

  private readInnerOperand(): Value {
    const type = this.types.read();
    if (this.cursor.is(Token.Local)) throw this.cursor.error("a constant expression cannot use a local value");
    return this.read(type);
  }

  /** The expression's value, or what is wrong with it. */
  private readExpression(opcode: string, flags: number): Value | string {
    const { cursor } = this;
    if (opcode === "getelementptr") return this.readGep(flags);
    if (isCastOpcode(opcode)) return cursor.parenthesized(() => this.readCast(opcode));
    if (opcode === "select") {
      const [condition, ifTrue, ifFalse] = this.readOperands(3);
      if (condition.kind === "int") return condition.small === 0 ? ifFalse : ifTrue;
      return this.entryBuilder(opcode).select(condition, ifTrue, ifFalse);
    }
    if (opcode === "fcmp") {
      const predicate = cursor.expectOneOf(FLOAT_PREDICATES);
      const [lhs, rhs] = this.readOperands(2);
      return this.entryBuilder(opcode).fcmp(predicate, lhs, rhs);
    }
    const predicate = opcode === "icmp" ? cursor.expectOneOf(INT_PREDICATES) : undefined;
    const operands = this.readOperands(2);
    const [lhs, rhs] = operands;
    if (lhs.type !== rhs.type) return `the operands of ${opcode} must have one type`;
    if (lhs.kind === "int" && rhs.kind === "int" && opcode[0] !== "f") {
      if (predicate) return constants.bool(compareIntegers(predicate, lhs.type.bits, lhs.value, rhs.value));
      const result = evaluateInteger(opcode as IntBinaryOpcode, lhs.type.bits, lhs.value, rhs.value);
      return typeof result === "bigint" ? constants.int(lhs.type, result) : constants.poison(lhs.type);
    }
    if (predicate) return this.entryBuilder(opcode).icmp(predicate, lhs, rhs);
    if (KEPT_EXPRESSIONS.includes(opcode) && areConstant(operands) && lhs.type.scalar.kind === "int") {
      return constants.expression(opcode as ExpressionOpcode, lhs.type, operands, { flags });
    }
    if (/div|rem/.test(opcode) && (rhs.kind !== "int" || rhs.small === 0))
      throw unsupported("a constant division by an address");
    return this.entryBuilder(opcode).binary(opcode as IntBinaryOpcode, lhs, rhs, flags);
  }

  private readCast(opcode: CastOpcode): Value | string {
    const source = this.readInnerOperand();
    this.cursor.expectKeyword("to");
    const type = this.types.read();
    const problem = castProblem(opcode, source.type, type);
    if (problem !== undefined) return problem;
    if (source.type === type) return source;
    if (source.kind === "int" && type.kind === "int")
      return constants.int(type, opcode === "sext" ? source.signed : source.value);
    if (KEPT_EXPRESSIONS.includes(opcode) && source.isConstant()) return constants.expression(opcode, type, [source]);
    return this.entryBuilder(opcode).cast(opcode, source, type);
  }

  private readGep(flags: number): Value | string {
    const { cursor } = this;
    let inRange: ExpressionOptions["inRange"];
    if (cursor.acceptKeyword("inrange")) {
      const [low, high] = cursor.list(Token.OpenParen, Token.CloseParen, () =>
        Number((this.read(types.i64) as { signed: bigint }).signed),
      );
      inRange = [low, high];
    }
    cursor.expect(Token.OpenParen);
    const sourceType = this.types.read();
    const operands: Value[] = [];
    do {
      cursor.expect(Token.Comma);
      cursor.acceptKeyword("inrange");
      operands.push(this.readInnerOperand());
    } while (!cursor.accept(Token.CloseParen));
    const [base, ...indices] = operands;
    if (!areConstant(operands)) return this.entryBuilder("getelementptr").gep(sourceType, base, indices, flags);
    const shape = operands.find(({ type }) => type.kind === "vector")?.type ?? base.type;
    const problem = gepProblem(sourceType, operands);
    return (
      problem ??
      constants.expression("getelementptr", types.withScalar(shape, base.type.scalar), operands, {
        flags,
        sourceType,
        inRange,
      })
    );
  }

  private entryBuilder(opcode: string): Builder {
    if (this.scope === undefined) throw unsupported(`the constant expression ${opcode} outside a function`);
    const { entry } = this.scope.fn;
    return new Builder(entry.isTerminated ? entry.terminator : entry);
  }
}
