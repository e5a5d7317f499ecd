// The DWARF expressions that find a variable. A debugger computes in words, and a register's bits above those of its
// value are arbitrary. So only the steps whose low bits depend on low bits alone are taken, and a variable that needs
// any other is optimized out.
import { addressOf, ByteWriter, type ValuePlace, type VariableRange } from "@ordo/assembler";
import type { DebugOperation } from "@ordo/core";
import { Op } from "./constants.ts";
import type { Program } from "./entries.ts";

/** What a range says, without its ends. */
export type Description = Omit<VariableRange, "from" | "to">;

/** The steps that are copied as they are, with the operand that each has. */
// biome-ignore format: a table
const PLAIN_STEPS: ReadonlyMap<DebugOperation, readonly [opcode: number, operand?: "uleb" | "sleb"]> = new Map(Object.entries({
  DW_OP_plus: [Op.plus], DW_OP_minus: [Op.minus], DW_OP_mul: [Op.mul], DW_OP_shl: [Op.shl], DW_OP_neg: [Op.neg],
  DW_OP_and: [Op.and], DW_OP_or: [Op.or], DW_OP_xor: [Op.xor], DW_OP_not: [Op.not], DW_OP_deref: [Op.deref],
  DW_OP_plus_uconst: [Op.plus_uconst, "uleb"], DW_OP_constu: [Op.constu, "uleb"], DW_OP_consts: [Op.consts, "sleb"],
} as const));

/** An opcode and its operand. */
export function step(opcode: number, operand: number | bigint, encoding: "uleb" | "sleb" = "uleb"): number[] {
  const bytes = [opcode];
  const isSigned = encoding === "sleb";
  let rest = BigInt(operand);
  for (; isSigned ? rest >= 64n || rest < -64n : rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  bytes.push(Number(rest & 127n));
  return bytes;
}

/** What leaves the value in a place on the stack. */
function push(place: ValuePlace, bytes: number): Program[number][] {
  switch (place.kind) {
    case "register":
      return place.register < 32 ? [Op.breg0 + place.register, 0] : [...step(Op.bregx, place.register), 0];
    case "constant":
      return step(Op.constu, place.value);
    case "symbol":
      return [Op.addr, addressOf(place.symbol, place.offset)];
    case "frame": {
      const { realigned, offset, isLoaded } = place;
      const program = step(Op.fbreg, realigned?.offset ?? offset, "sleb");
      if (realigned)
        program.push(...step(Op.consts, -realigned.align, "sleb"), Op.and, ...step(Op.plus_uconst, offset));
      if (isLoaded) program.push(Op.deref_size, bytes);
      return program;
    }
  }
}

/** What says that the variable is just the value in a place. */
function locate(place: ValuePlace, bytes: number): Program {
  if (place.kind === "register")
    return place.register < 32 ? [Op.reg0 + place.register] : step(Op.regx, place.register);
  if (place.kind === "frame" && place.isLoaded) return push({ ...place, isLoaded: false }, bytes);
  if (place.kind !== "constant") return [...push(place, bytes), Op.stack_value];
  const out = new ByteWriter();
  out.integer(place.value, bytes);
  return [...step(Op.implicit_value, bytes), ...out.bytes];
}

/** What extends the low bits of the top of the stack to a word. */
function extend(bits: number, isSigned: boolean, wordBits: number): number[] {
  if (bits === wordBits) return [];
  const shift = step(Op.constu, wordBits - bits);
  return isSigned ? [...shift, Op.shl, ...shift, Op.shra] : [...step(Op.constu, (1n << BigInt(bits)) - 1n), Op.and];
}

/** The program for each share of the variable, from the lowest up, with its size in bytes. */
export function piecesOf(description: Description, wordSize: number): [Program, number][] | undefined {
  const { places, operations } = description;
  const wordBits = 8 * wordSize;
  let { bits, isAddress } = description;
  const bytes = Math.ceil(bits / 8 / places.length);
  if (operations.length === 0 && !isAddress && bits % 8 === 0)
    return places.map((place) => [locate(place, bytes), bytes]);
  if (bits > wordBits || places.length > 1) return undefined;
  const program = push(places[0], bytes);
  if (bits % 8 !== 0) program.push(...extend(bits, false, wordBits));
  // A value whose last step is a load is in memory.
  const last = operations.at(-1);
  const count = operations.length - (last === "DW_OP_stack_value" || (last === "DW_OP_deref" && !isAddress) ? 1 : 0);
  isAddress = operations.length === 0 ? isAddress : last !== "DW_OP_stack_value";
  for (let i = 0; i < count; i++) {
    const [opcode, encoding] = PLAIN_STEPS.get(operations[i]) ?? [];
    const operand = operations[i + 1];
    if (opcode !== undefined && encoding === undefined) program.push(opcode);
    else if (typeof operand !== "bigint") return undefined;
    else if (opcode !== undefined) {
      program.push(
        ...step(opcode, encoding === "uleb" ? BigInt.asUintN(wordBits, operand) : BigInt.asIntN(64, operand), encoding),
      );
      i++;
    } else if (operations[i] === "DW_OP_LLVM_convert" && operand > 0 && operand <= wordBits) {
      bits = Number(operand);
      program.push(...extend(bits, operations[i + 2] === "DW_ATE_signed", wordBits));
      i += 2;
    } else return undefined;
  }
  if (isAddress) return [[program, Number.POSITIVE_INFINITY]];
  return [
    [[...program, ...(bits % 8 === 0 ? [] : extend(bits, false, wordBits)), Op.stack_value], Math.ceil(bits / 8)],
  ];
}
