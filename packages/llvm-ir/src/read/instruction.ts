// Reading one instruction, from its opcode to before its metadata. The builder checks the types.
import {
  type AccessOptions,
  ATOMIC_OPERATIONS,
  ATOMIC_ORDERINGS,
  type Block,
  type Builder,
  CompileError,
  type Constant,
  constantElement,
  type DebugRecord,
  elementCount,
  FLOAT_PREDICATES,
  type Instruction,
  type IntConstant,
  isBinaryOpcode,
  isCastOpcode,
  types,
  unsupported,
  type Value,
} from "@ordo/core";
import { readCall, readCallParts } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import type { Grammar } from "./grammar.ts";
import { Token } from "./lexer.ts";
import type { Scope } from "./scope.ts";
import { INT_PREDICATES, type ValueReader } from "./values.ts";

const FOREIGN_OPCODES = ["catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret"];

/** Reads the instructions of one function. */
export class InstructionReader {
  /** Whether the last instruction consumed the comma before its metadata. */
  tookComma = false;
  private readonly grammar: Grammar;
  private readonly cursor: Cursor;
  private readonly values: ValueReader;
  private readonly scope: Scope;
  private readonly builder: Builder;

  constructor(grammar: Grammar, scope: Scope, builder: Builder) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
    this.values = grammar.values;
    this.scope = scope;
    this.builder = builder;
  }

  /** Accepts a comma that leads to more of the instruction, and not to its metadata. */
  private acceptMore(): boolean {
    if (this.tookComma || !this.cursor.accept(Token.Comma)) return false;
    this.tookComma = this.cursor.is(Token.Metadata);
    return !this.tookComma;
  }

  private nextTyped(): Value {
    this.cursor.expect(Token.Comma);
    return this.values.readTyped();
  }

  private nextLike(first: Value): Value {
    this.cursor.expect(Token.Comma);
    return this.values.read(first.type);
  }

  private readBlock(): Block {
    if (!this.cursor.is(Token.Local)) throw this.cursor.expected("a block, such as %entry");
    const block = this.scope.useBlock(this.cursor.key, this.cursor.start);
    this.cursor.advance();
    return block;
  }

  private readLabel(): Block {
    this.cursor.expectKeyword("label");
    return this.readBlock();
  }

  private nextLabel(): Block {
    this.cursor.expect(Token.Comma);
    return this.readLabel();
  }

  read(): Instruction | DebugRecord {
    const { cursor, values, builder, grammar } = this;
    const { keyword: opcode, start } = cursor;
    if (opcode === "") throw cursor.expected("an instruction");
    cursor.advance();
    this.tookComma = false;
    switch (opcode) {
      case "load":
      case "store":
        return this.readAccess(opcode);
      case "br": {
        if (cursor.acceptKeyword("label")) return builder.br(this.readBlock());
        const condition = values.readTyped();
        return builder.condBr(condition, this.nextLabel(), this.nextLabel());
      }
      case "call":
        return readCall(grammar, builder, "");
      case "getelementptr": {
        const flags = cursor.readFlags(opcode);
        const sourceType = grammar.types.read();
        const pointer = this.nextTyped();
        const indices: Value[] = [];
        while (this.acceptMore()) indices.push(values.readTyped());
        return builder.gep(sourceType, pointer, indices, flags);
      }
      case "alloca":
        return this.readAlloca();
      case "icmp":
      case "fcmp": {
        const flags = cursor.readFlags(opcode);
        const predicate = cursor.expectOneOf<string>(opcode === "icmp" ? INT_PREDICATES : FLOAT_PREDICATES);
        const lhs = values.readTyped();
        return builder[opcode](predicate as "ult", lhs, this.nextLike(lhs), flags);
      }
      case "ret": {
        const type = grammar.types.read();
        return builder.ret(type === types.void ? undefined : values.read(type));
      }
      case "phi":
        return this.readPhi();
      case "tail":
      case "musttail":
      case "notail":
        cursor.expectKeyword("call");
        return readCall(grammar, builder, opcode);
    }
    const flags = cursor.readFlags(opcode);
    if (isBinaryOpcode(opcode)) {
      const lhs = values.readTyped();
      return builder.binary(opcode, lhs, this.nextLike(lhs), flags);
    }
    if (isCastOpcode(opcode)) {
      const source = values.readTyped();
      cursor.expectKeyword("to");
      return builder.cast(opcode, source, grammar.types.read(), flags);
    }
    return this.readRare(opcode, flags, start);
  }

  private readRare(opcode: string, flags: number, start: number): Instruction {
    const { cursor, values, builder } = this;
    switch (opcode) {
      case "select":
        return builder.select(values.readTyped(), this.nextTyped(), this.nextTyped(), flags);
      case "switch":
        return this.readSwitch();
      case "unreachable":
        return builder.unreachable();
      case "invoke":
        return this.readInvoke();
      case "callbr":
        return this.readCallBranch();
      case "landingpad":
        return this.readLandingPad();
      case "resume":
        return builder.resume(values.readTyped());
      case "extractvalue":
        return builder.extractValue(values.readTyped(), this.readIndices());
      case "insertvalue":
        return builder.insertValue(values.readTyped(), this.nextTyped(), this.readIndices());
      case "extractelement":
        return builder.extractElement(values.readTyped(), this.nextTyped());
      case "insertelement":
        return builder.insertElement(values.readTyped(), this.nextTyped(), this.nextTyped());
      case "shufflevector":
        return builder.shuffle(values.readTyped(), this.nextTyped(), this.readMask());
      case "fneg":
        return builder.fneg(values.readTyped(), flags);
      case "freeze":
        return builder.freeze(values.readTyped());
      case "va_arg": {
        const list = values.readTyped();
        cursor.expect(Token.Comma);
        return builder.vaArg(this.grammar.types.read(), list);
      }
      case "indirectbr": {
        const address = values.readTyped();
        cursor.expect(Token.Comma);
        return builder.indirectBr(
          address,
          cursor.list(Token.OpenBracket, Token.CloseBracket, () => this.readLabel()),
        );
      }
      case "fence": {
        const syncScope = this.readSyncScope();
        return builder.fence(cursor.expectOneOf(ATOMIC_ORDERINGS), syncScope);
      }
      case "atomicrmw": {
        const isVolatile = cursor.acceptKeyword("volatile");
        const operation = cursor.expectOneOf(ATOMIC_OPERATIONS);
        return builder.atomicrmw(
          operation,
          values.readTyped(),
          this.nextTyped(),
          this.readAccessOptions(isVolatile, true),
        );
      }
      case "cmpxchg":
        return this.readExchange();
    }
    if (FOREIGN_OPCODES.includes(opcode)) throw unsupported(`the instruction ${opcode}`, this.scope.fn);
    throw cursor.error(`there is no instruction named '${opcode}'`, start);
  }

  private readSyncScope(): string {
    const { cursor } = this;
    return cursor.acceptKeyword("syncscope") ? cursor.parenthesized(() => cursor.readText()) : "";
  }

  private readAlign(): number {
    if (!this.acceptMore()) return 0;
    this.cursor.expectKeyword("align");
    return this.cursor.readAlignment();
  }

  private readAccessOptions(isVolatile: boolean, isAtomic: boolean): AccessOptions {
    const syncScope = isAtomic ? this.readSyncScope() : "";
    const ordering = isAtomic ? this.cursor.expectOneOf(ATOMIC_ORDERINGS) : "none";
    return { isVolatile, syncScope, ordering, align: this.readAlign() };
  }

  private readAccess(opcode: "load" | "store"): Instruction {
    const { cursor, builder } = this;
    const isAtomic = cursor.acceptKeyword("atomic");
    const isVolatile = cursor.acceptKeyword("volatile");
    const type = this.grammar.types.read();
    const value = opcode === "store" ? this.values.read(type) : undefined;
    const pointer = this.nextTyped();
    const options = this.readAccessOptions(isVolatile, isAtomic);
    if (isAtomic && options.align === 0)
      throw new CompileError(`an atomic ${opcode} must state its alignment, as in ", align 4"`);
    return value === undefined ? builder.load(type, pointer, options) : builder.store(value, pointer, options);
  }

  private readExchange(): Instruction {
    const { cursor } = this;
    const isWeak = cursor.acceptKeyword("weak");
    const isVolatile = cursor.acceptKeyword("volatile");
    const [pointer, expected, replacement] = [this.values.readTyped(), this.nextTyped(), this.nextTyped()];
    const syncScope = this.readSyncScope();
    const [ordering, failureOrdering] = [cursor.expectOneOf(ATOMIC_ORDERINGS), cursor.expectOneOf(ATOMIC_ORDERINGS)];
    const options = { isWeak, isVolatile, syncScope, ordering, failureOrdering, align: this.readAlign() };
    return this.builder.cmpxchg(pointer, expected, replacement, options);
  }

  private readAlloca(): Instruction {
    const { cursor } = this;
    if (cursor.keyword === "inalloca") throw unsupported("alloca inalloca", this.scope.fn);
    const isSwiftError = cursor.acceptKeyword("swifterror");
    const type = this.grammar.types.read();
    let count: Value | number = 1;
    let align = 0;
    while (this.acceptMore()) {
      if (cursor.acceptKeyword("align")) align = cursor.readAlignment();
      else if (cursor.keyword !== "addrspace") count = this.values.readTyped();
      else if (cursor.readAddressSpace() !== 0) throw unsupported("an alloca in another address space", this.scope.fn);
    }
    if (isSwiftError && (type.kind !== "pointer" || count !== 1))
      throw new CompileError("a swifterror alloca must hold one pointer");
    const alloca = this.builder.alloca(type, count, align);
    if (isSwiftError) alloca.isSwiftError = true;
    return alloca;
  }

  private readPhi(): Instruction {
    const { cursor } = this;
    const flags = cursor.readFlags("phi");
    const phi = this.builder.phi(this.grammar.types.read());
    phi.flags = flags;
    for (let isMore = cursor.is(Token.OpenBracket); isMore; isMore = this.acceptMore()) {
      cursor.expect(Token.OpenBracket);
      const value = this.values.read(phi.type);
      cursor.expect(Token.Comma);
      phi.addIncoming(value, this.readBlock());
      cursor.expect(Token.CloseBracket);
    }
    return phi;
  }

  private readSwitch(): Instruction {
    const { cursor } = this;
    const condition = this.values.readTyped();
    const defaultTarget = this.nextLabel();
    const cases: [IntConstant, Block][] = [];
    cursor.expect(Token.OpenBracket);
    while (!cursor.accept(Token.CloseBracket))
      cases.push([this.values.readConstant() as IntConstant, this.nextLabel()]);
    return this.builder.switch(condition, defaultTarget, cases);
  }

  private readInvoke(): Instruction {
    const { cursor } = this;
    const parts = readCallParts(this.grammar, "");
    if (!("callee" in parts)) throw cursor.error("a debug intrinsic cannot be invoked");
    cursor.expectKeyword("to");
    const normal = this.readLabel();
    cursor.expectKeyword("unwind");
    return this.builder.invoke(parts.callee, parts.args, normal, this.readLabel(), parts.options);
  }

  private readCallBranch(): Instruction {
    const { cursor } = this;
    const parts = readCallParts(this.grammar, "");
    if (!("callee" in parts)) throw cursor.error("callbr must call inline assembly");
    cursor.expectKeyword("to");
    const next = this.readLabel();
    const labels = cursor.list(Token.OpenBracket, Token.CloseBracket, () => this.readLabel());
    return this.builder.callBr(parts.callee, parts.args, [next, ...labels], parts.options);
  }

  private readLandingPad(): Instruction {
    const { cursor } = this;
    const type = this.grammar.types.read();
    const isCleanup = cursor.acceptKeyword("cleanup");
    const clauses: Constant[] = [];
    while (cursor.acceptOneOf(["catch", "filter"])) clauses.push(this.values.readConstant());
    return this.builder.landingPad(type, clauses, isCleanup);
  }

  private readIndices(): number[] {
    const indices: number[] = [];
    while (this.acceptMore()) indices.push(this.cursor.readCount());
    return indices;
  }

  private readMask(): number[] {
    const { cursor } = this;
    cursor.expect(Token.Comma);
    const { start } = cursor;
    const mask = this.values.readConstant();
    if (mask.type.kind !== "vector" || mask.type.element !== types.i32)
      throw cursor.error("a mask must be a vector of i32", start);
    return Array.from({ length: elementCount(mask.type) }, (_, index) => {
      const lane = constantElement(mask, index);
      if (lane?.kind === "undef" || lane?.kind === "poison") return -1;
      if (lane?.kind !== "int" || lane.small < 0)
        throw cursor.error("each lane of a mask must be an index or poison", start);
      return lane.small;
    });
  }
}
