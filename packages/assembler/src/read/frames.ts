// The directives that describe how to unwind a function.
import { CompileError } from "@ordo/core";
import { type EncodedPointer, FRAME_OPERANDS, type FrameDirective, PointerEncoding } from "../frame.ts";
import type { Arguments, Directive, Directives } from "./directive.ts";

function readRegister(args: Arguments): number {
  return args.parser.frameRegister(args.statement) ?? args.number();
}

function step(name: FrameDirective[0]): Directive {
  const kinds = FRAME_OPERANDS[name];
  return (args) => {
    const { statement, output } = args;
    const readOperand = (kind: string, index: number): number => {
      if (index > 0) statement.expect(",");
      return kind === "r" ? readRegister(args) : args.number(-(2 ** 31), 2 ** 31 - 1);
    };
    if (kinds === "*") for (const byte of statement.list(() => args.number(0, 255))) output.frame(name, byte);
    else if (kinds === "r")
      for (const register of statement.list(() => readRegister(args))) output.frame(name, register);
    else output.frame(name, ...[...kinds].map(readOperand));
  };
}

function readPointer(args: Arguments): EncodedPointer | undefined {
  const encoding = args.number(0, 255);
  if (encoding === PointerEncoding.Omitted) return undefined;
  // A word, or four or eight bytes; absolute or relative; direct or indirect.
  if (![0, 3, 4, 0xb, 0xc].includes(encoding & 0x6f))
    throw new CompileError(`the encoding ${encoding} is not supported`);
  return { encoding: args.beforeComma(encoding), symbol: args.symbol() };
}

const STEP_NAMES = Object.keys(FRAME_OPERANDS) as FrameDirective[0][];

export const FRAME_DIRECTIVES: Directives = {
  ...Object.fromEntries(STEP_NAMES.map((name) => [`.cfi_${name}`, step(name)])),
  ".cfi_startproc"({ output, statement }) {
    output.beginFunction(undefined).frame.isSimple = statement.accept("simple");
  },
  ".cfi_endproc"({ output }) {
    if (output.function.source !== undefined) throw new CompileError(".cfi_endproc has no .cfi_startproc before it");
    output.endFunction();
  },
  ".cfi_personality"(args) {
    args.output.function.frame.personality = readPointer(args);
  },
  ".cfi_lsda"(args) {
    args.output.function.frame.exceptionTable = readPointer(args);
  },
  ".cfi_return_column"(args) {
    args.output.function.frame.returnAddressRegister = readRegister(args);
  },
  ".cfi_signal_frame"({ output }) {
    output.function.frame.isSignalFrame = true;
  },
  // Debuggers read `.eh_frame` too, so it serves whichever table is asked for.
  ".cfi_sections": ({ statement }) => void statement.rawText(),
};
