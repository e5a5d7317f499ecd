// The directives that write numbers, strings and padding. No number is cut to fit its field.
import { CompileError } from "@ordo/core";
import { addressOf } from "../symbol.ts";
import { type Arguments, type Directive, type Directives, spelled } from "./directive.ts";
import { isAbsolute, toExpression } from "./expressions.ts";

const MAX_ALIGN_LOG = 30;
const MAX_FILL = 2 ** 30;
const DECIMAL = /^(?:0[fdr])?([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)$/i;

function forEach(write: Directive): Directive {
  return (args) => void args.statement.list(() => write(args));
}

function requireFit(value: bigint, size: number): bigint {
  if (value === BigInt.asIntN(8 * size, value) || value === BigInt.asUintN(8 * size, value)) return value;
  throw new CompileError(`the value ${value} does not fit in ${8 * size} bits`);
}

function integers(size: number): Directive {
  return forEach((args) => {
    const value = args.sum();
    if (isAbsolute(value)) args.output.integer(requireFit(value.addend, size), size);
    else args.output.value(toExpression(value), size);
  });
}

function floats(format: typeof Float32Array | typeof Float64Array): Directive {
  return forEach(({ statement, output }) => {
    const text = statement.rawText(",");
    const value = format.of(Number(DECIMAL.exec(text)?.[1]));
    if (!Number.isFinite(value[0])) throw new CompileError(`expected a decimal number in range, but found '${text}'`);
    output.bytes(new Uint8Array(value.buffer));
  });
}

function strings(terminator: number): Directive {
  return forEach(({ statement, output }) => {
    do output.bytes(statement.string());
    while (statement.peek()[0] === '"');
    output.zeros(terminator);
  });
}

/** As in GNU as, a unit of more than four bytes has the value in its low four. */
function fill(args: Arguments, count: number, size: number): void {
  const value = requireFit(BigInt(args.optional(0, -(2 ** 31), 2 ** 32 - 1)), size || 4);
  if (count * size > MAX_FILL) throw new CompileError(`a directive can fill at most ${MAX_FILL} bytes`);
  if (value === 0n) args.output.zeros(count * size);
  else for (let i = 0, unit = Number(value) >>> 0; i < count; i++) args.output.integer(unit, size);
}

function align(args: Arguments, align: number): void {
  if ((align & (align - 1)) !== 0) throw new CompileError(`${align} is not an alignment`);
  const byte = args.optional(Number.NaN, -128, 255);
  args.output.align(align, args.optional(0) || align, Number.isNaN(byte) ? -1 : byte & 0xff);
}

function advanceTo(args: Arguments): void {
  const { output } = args;
  const { symbol, addend, minus } = toExpression(args.sum());
  const here = output.newLabel();
  output.label(here);
  const isKnown = minus === undefined && (symbol ?? here).section === here.section && here.part === (symbol?.part ?? 0);
  if (!isKnown) throw new CompileError(".org needs a place whose distance from here is known already");
  const count = (symbol?.offset ?? 0) + addend - here.offset;
  if (count < 0) throw new CompileError(".org cannot move backwards");
  fill(args, count, 1);
}

export const DATA_DIRECTIVES: Directives = {
  ".byte": integers(1),
  ...spelled(".short .hword .2byte", integers(2)),
  ...spelled(".long .int .word .4byte", integers(4)),
  ...spelled(".quad .8byte", integers(8)),
  ...spelled(".float .single", floats(Float32Array)),
  ".double": floats(Float64Array),
  ".ascii": strings(0),
  ...spelled(".asciz .string", strings(1)),
  ".sleb128": forEach(({ output, expressions, statement }) => output.code.sleb(expressions.constant(statement))),
  ".uleb128": forEach((args) => {
    const { output } = args;
    const { symbol, minus, addend } = args.sum();
    if (symbol === undefined && minus === undefined) return output.code.uleb(BigInt.asUintN(64, addend));
    if (symbol === undefined || minus === undefined) throw new CompileError("expected a number or a distance");
    const end = output.newLabel();
    output.equate(end, addressOf(symbol, Number(addend)));
    output.ulebDistance(minus, end);
  }),
  ...spelled(".zero .space .skip", (args) => fill(args, args.number(), 1)),
  ".fill": (args) => fill(args, args.number(), args.optional(1, 0, 8)),
  ".nops": (args) => args.output.machine.fillCode(args.output.code, args.number()),
  ".org": advanceTo,
  ".balign": (args) => align(args, args.number()),
  ...spelled(".p2align .align", (args) => align(args, 2 ** args.number(0, MAX_ALIGN_LOG))),
};
