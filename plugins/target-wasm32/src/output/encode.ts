// The bytes of a function. A number that the linker fills in takes five bytes, whatever it turns out to be.
import { addressOf, type FixupKind, type MachineEncoding, type ObjectOutput, storeWithin } from "@ordo/assembler";
import type { ModuleEmitter } from "@ordo/codegen";
import type { IrFunction } from "@ordo/core";
import { GET, type Instruction, SET, type Signature, TEE, VALUE_TYPES, type ValueType } from "../instructions.ts";
import type { Symbols } from "../symbols.ts";

/** A finished function. */
export interface Body {
  readonly signature: Signature;
  /** Those after the parameters. */
  locals: readonly ValueType[];
  readonly code: readonly Instruction[];
}

/** The `R_WASM_` types. */
// biome-ignore format: one family a line
export const Relocation = {
  FunctionIndex: 0, TableIndexSleb: 1, TableIndexI32: 2, TypeIndex: 6, GlobalIndex: 7,
  AddressLeb: 3, AddressSleb: 4, AddressI32: 5, RelativeAddressI32: 23,
} as const;

/** The fixup of a `call_indirect` stands for a signature, and for no symbol. */
export interface WasmFixupKind extends FixupKind {
  readonly signature?: Signature;
}

const PADDED_SIZE = 5;
const EMPTY_BLOCK_TYPE = 0x40;
const END = 0x0b;

export const codeOfType = (type: ValueType): number => 0x7f - VALUE_TYPES.indexOf(type);

const inCode = (type: number): FixupKind => ({ type, isRelative: false, needsSymbol: true, patch: () => false });
const inData = (type: number, isRelative: boolean): FixupKind => ({
  type,
  isRelative,
  needsSymbol: true,
  patch: (bytes, offset, value) => storeWithin(bytes, offset, 4, value, false),
});
const [ABSOLUTE, RELATIVE] = [inData(Relocation.AddressI32, false), inData(Relocation.RelativeAddressI32, true)];

export const ENCODING: MachineEncoding = {
  wordSize: 4,
  functionAlign: { least: 1, preferred: 1 },
  unwind: { returnAddressRegister: 0, onEntry: [] },
  dataFixup: (size, isRelative, modifier) =>
    size !== 4 || modifier !== "" ? undefined : isRelative ? RELATIVE : ABSOLUTE,
  fillCode: (out, count) => out.zeros(count),
};

/** Numbers the locals so that those of a type are together, which makes their declaration short. */
function groupLocals(body: Body): void {
  const { locals, signature, code } = body;
  const first = signature.parameters.length;
  const order = [...locals.keys()].sort((a, b) => codeOfType(locals[b]) - codeOfType(locals[a]));
  const numbers: number[] = [];
  for (const [index, old] of order.entries()) numbers[old] = first + index;
  for (const instruction of code) {
    const { opcode, immediate } = instruction;
    if ((opcode === GET || opcode === SET || opcode === TEE) && immediate >= first)
      instruction.immediate = numbers[(immediate as number) - first];
  }
  body.locals = order.map((old) => locals[old]);
}

export function encode(source: IrFunction, body: Body, emitter: ModuleEmitter, symbols: Symbols): void {
  const output = emitter.output as ObjectOutput;
  groupLocals(body);
  emitter.beginFunction(source);
  const { code: out, function: compiled } = output;
  const field = (kind: WasmFixupKind, { symbol = compiled.start, immediate }: Instruction): void => {
    output.fixup(kind, addressOf(symbol, Number(immediate)));
    out.uleb(0, PADDED_SIZE);
  };
  const types = [...new Set(body.locals)];
  out.uleb(types.length);
  for (const type of types) {
    out.uleb(body.locals.lastIndexOf(type) + 1 - body.locals.indexOf(type));
    out.byte(codeOfType(type));
  }
  for (const instruction of body.code) {
    const { opcode, immediate, symbol, detail } = instruction;
    if (opcode.prefix === 0) out.byte(opcode.number);
    else {
      out.byte(opcode.prefix);
      out.uleb(opcode.number);
    }
    switch (opcode.operands) {
      case "index":
      case "lane":
        out.uleb(immediate);
        break;
      case "integer":
        if (symbol === undefined) out.sleb(immediate);
        else
          field(inCode(symbols.signatureOf(symbol) ? Relocation.TableIndexSleb : Relocation.AddressSleb), instruction);
        break;
      case "memory":
        out.byte(detail as number);
        if (symbol === undefined) out.uleb(immediate);
        else field(inCode(Relocation.AddressLeb), instruction);
        break;
      case "block":
        out.byte(EMPTY_BLOCK_TYPE);
        break;
      case "table":
        for (const number of [(detail as number[]).length - 1, ...(detail as number[])]) out.uleb(number);
        break;
      case "function":
      case "global":
        field(inCode(opcode.operands === "global" ? Relocation.GlobalIndex : Relocation.FunctionIndex), instruction);
        break;
      case "signature":
        field({ ...inCode(Relocation.TypeIndex), signature: detail as Signature }, instruction);
        out.byte(0);
        break;
      case "bytes":
        out.append(detail as number[]);
        break;
      case "memories":
        out.zeros(2);
        break;
    }
  }
  out.byte(END);
  emitter.endFunction();
}
