// Reading `call` and `invoke`.
import {
  AttributeList,
  AttributeSet,
  type Builder,
  type CallOptions,
  constants,
  DebugRecord,
  type FunctionType,
  type Instruction,
  type OperandBundle,
  type TailKind,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import type { Grammar } from "./grammar.ts";
import { Token } from "./lexer.ts";
import { debugRecordKind, droppedParameter, upgradeIntrinsic } from "./upgrade.ts";

/** A call up to where `call` and `invoke` differ. */
export interface CallParts {
  readonly callee: Value;
  readonly args: Value[];
  readonly options: CallOptions;
}

function readAssembly({ cursor }: Grammar): Value {
  const hasSideEffects = cursor.acceptKeyword("sideeffect");
  const alignsStack = cursor.acceptKeyword("alignstack");
  const isIntelDialect = cursor.acceptKeyword("inteldialect");
  const canUnwind = cursor.acceptKeyword("unwind");
  const text = cursor.readText();
  cursor.expect(Token.Comma);
  return constants.assembly({
    text,
    constraints: cursor.readText(),
    hasSideEffects,
    alignsStack,
    isIntelDialect,
    canUnwind,
  });
}

function readBundles({ cursor, values }: Grammar): OperandBundle[] | undefined {
  if (!cursor.is(Token.OpenBracket)) return undefined;
  return cursor.list(Token.OpenBracket, Token.CloseBracket, () => ({
    tag: cursor.readText(),
    operands: cursor.list(Token.OpenParen, Token.CloseParen, () => values.readTyped()),
  }));
}

/** Reads the arguments of `llvm.dbg.value` and its kin, as the record that they stand for. */
function readDebugCall({ cursor, metadata, attributes }: Grammar, kind: string): DebugRecord {
  cursor.advance();
  const operands = cursor.list(Token.OpenParen, Token.CloseParen, () => {
    cursor.expectKeyword("metadata");
    return metadata.readRecordOperand();
  });
  attributes.read(true);
  while (cursor.accept(Token.Comma)) {
    const { name, node } = metadata.readAttachment();
    if (name === "dbg") operands.push(node);
  }
  return new DebugRecord(kind, operands);
}

function signatureOf(written: Type, args: readonly Value[]): FunctionType {
  return written.kind === "function"
    ? written
    : types.function(
        written,
        args.map(({ type }) => type),
      );
}

/** Whether a direct call that spells only its result fits the callee's own signature, which saves interning one. */
function fits({ result, parameters, isVariadic }: FunctionType, written: Type, args: readonly Value[]): boolean {
  if (isVariadic || result !== written || parameters.length !== args.length) return false;
  for (let i = 0; i < args.length; i++) if (args[i].type !== parameters[i]) return false;
  return true;
}

/** Reads from after the opcode to after the operand bundles. */
export function readCallParts(grammar: Grammar, tail: TailKind): CallParts | DebugRecord {
  const { cursor, attributes, values, module } = grammar;
  const flags = cursor.readFlags("call");
  const callingConvention = attributes.readCallingConvention();
  const result = attributes.read();
  const addressSpace = cursor.readAddressSpace();
  const written = grammar.types.read();

  const name = cursor.is(Token.Global) && !cursor.isNumbered ? cursor.word.text : "";
  const recordKind = debugRecordKind(name);
  if (recordKind !== undefined) return readDebugCall(grammar, recordKind);
  let callee: Value | undefined;
  // An intrinsic needs no declaration.
  if (name.startsWith("llvm.") && values.findGlobal() === undefined) cursor.advance();
  else if (cursor.acceptKeyword("asm")) callee = readAssembly(grammar);
  else callee = values.read(addressSpace === 0 ? types.ptr : types.pointer(addressSpace));

  const args: Value[] = [];
  const parameters: AttributeSet[] = [];
  let hasAttributes = result.size > 0;
  cursor.expect(Token.OpenParen);
  while (!cursor.accept(Token.CloseParen)) {
    if (args.length > 0 && !cursor.accept(Token.Comma)) throw cursor.expected("',' or ')'");
    // A musttail call in a variadic function always passes the unnamed arguments on, so the mark says nothing more.
    if (tail === "musttail" && cursor.accept(Token.Ellipsis)) {
      cursor.expect(Token.CloseParen);
      break;
    }
    const type = grammar.types.read();
    const set = type === types.metadata ? AttributeSet.empty : attributes.read();
    hasAttributes ||= set.size > 0;
    parameters.push(set);
    args.push(type === types.metadata ? constants.metadata(grammar.metadata.read()) : values.read(type));
  }
  const dropped = droppedParameter(name, args.length);
  if (dropped >= 0) for (const list of [args, parameters]) list.splice(dropped, 1);
  const own = attributes.read(true);
  const declared = callee?.kind === "function" ? callee.functionType : undefined;
  const type = declared !== undefined && fits(declared, written, args) ? declared : signatureOf(written, args);
  callee ??= module.declareFunction(upgradeIntrinsic(name, type).name, type);
  const list = hasAttributes || own.size > 0 ? new AttributeList(own, result, parameters) : AttributeList.empty;
  return {
    callee,
    args,
    options: { type, attributes: list, callingConvention, tail, bundles: readBundles(grammar), flags },
  };
}

/** Reads a `call` from after its opcode. */
export function readCall(grammar: Grammar, builder: Builder, tail: TailKind): Instruction | DebugRecord {
  const parts = readCallParts(grammar, tail);
  return "callee" in parts ? builder.call(parts.callee, parts.args, parts.options) : parts;
}
