// Prints an object in the assembly syntax of LLVM, which `clang -c` and `llvm-mc` read.
import type { AssemblySymbol } from "@ordo/assembler";
import { CompileError, type IrFunction, quoteName } from "@ordo/core";
import { type Instruction, type Signature, spellSignature, VALUE_TYPES } from "../instructions.ts";
import { STACK_POINTER } from "../symbols.ts";
import type { ObjectContents, Segment } from "./contents.ts";
import type { Body } from "./encode.ts";

type Speller = (symbol: AssemblySymbol) => string;

const BYTES_A_LINE = 64;

function quote(bytes: Uint8Array): string {
  const spell = (byte: number): string =>
    byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c
      ? String.fromCharCode(byte)
      : `\\${byte.toString(8).padStart(3, "0")}`;
  return `"${Array.from(bytes, spell).join("")}"`;
}

function spellName(name: string): string {
  if (/^[A-Za-z_.][\w.$]*$/.test(name)) return name;
  if (!/[\p{Cc}\p{Surrogate}"\\]/u.test(name)) return `"${name}"`;
  throw new CompileError(`the name @${quoteName(name)} cannot be written in assembly text`, {
    notes: ["an object file can hold it: use -filetype=obj or -c"],
  });
}

const sum = (name: string, addend: number | bigint): string =>
  name + (addend > 0 ? `+${addend}` : addend < 0 ? addend : "");

/** A hexadecimal float, which is exact. */
function spellFloat(bytes: readonly number[]): string {
  const bits = bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
  const [width, bias] = bytes.length === 4 ? [23, 127] : [52, 1023];
  const sign = bytes.at(-1)! >= 0x80 ? "-" : "";
  const [exponent, fraction] = [Number(bits >> BigInt(width)) & (2 * bias + 1), BigInt.asUintN(width, bits)];
  if (exponent > 2 * bias)
    return (
      sign +
      (fraction === 0n ? "infinity" : fraction === 1n << BigInt(width - 1) ? "nan" : `nan:0x${fraction.toString(16)}`)
    );
  const digits = (fraction << BigInt(-width & 3))
    .toString(16)
    .padStart(Math.ceil(width / 4), "0")
    .replace(/0+$/, "");
  return `${sign}0x${exponent === 0 ? 0 : 1}${digits && "."}${digits}p${exponent === 0 && fraction === 0n ? 0 : Math.max(exponent, 1) - bias}`;
}

function spellOperands({ opcode, immediate, symbol, detail }: Instruction, spell: Speller): string {
  const value = symbol === undefined ? String(immediate) : sum(spell(symbol), immediate);
  switch (opcode.operands) {
    case "none":
    case "block":
      return "";
    case "table":
      return `{${(detail as number[]).join(", ")}}`;
    case "signature":
      return spellSignature(detail as Signature);
    case "bytes":
      return opcode.name[0] === "f" ? spellFloat(detail as number[]) : (detail as number[]).join(", ");
    case "memory":
      return `${value}:p2align=${detail}`;
    case "memories":
      return "0, 0";
    default:
      return value;
  }
}

/** The lines of a function, indented by their nesting up to a limit. */
export function printBody({ locals, code }: Body, spell: Speller): string[] {
  const MAX_INDENT = 32;
  const open: string[] = [];
  const lines = code.map((instruction) => {
    const { name, operands } = instruction.opcode;
    const spelled =
      name === "end"
        ? `end_${open.pop()}`
        : name === "select"
          ? `${VALUE_TYPES[Number(instruction.immediate)]}.select`
          : name;
    const indent = " ".repeat(Math.min(open.length - Number(name === "else"), MAX_INDENT));
    if (operands === "block") open.push(name);
    return `\t${indent}${spelled} ${spellOperands(instruction, spell)}`.trimEnd();
  });
  return [...(locals.length > 0 ? [`\t.local ${locals.join(", ")}`] : []), ...lines, "\tend_function"];
}

/** The whole text. */
export function printObject(contents: ObjectContents, bodies: ReadonlyMap<IrFunction, Body>): string {
  const lines: string[] = [];
  const directive = (text: string): unknown => lines.push(`\t${text}`);
  const spell: Speller = (symbol) => spellName(contents.nameOf(symbol));
  const enter = (name: string, flags: string, group: string | undefined): unknown =>
    directive(
      `.section ${spellName(name)},"${flags}${group ? "G" : ""}",@${group ? `,${spellName(group)},comdat` : ""}`,
    );
  const labels: AssemblySymbol[][] = contents.segments.map(() => []);
  const aliases: string[] = [];
  for (const symbol of contents.symbols.keys()) {
    const [name, signature] = [spell(symbol), contents.signatureOf(symbol)];
    if (symbol.binding === "weak" || symbol.binding === "global")
      directive(`${symbol.binding === "weak" ? ".weak" : ".globl"} ${name}`);
    if (symbol.visibility === "hidden") directive(`.hidden ${name}`);
    if (contents.isRetained(symbol)) directive(`.no_dead_strip ${name}`);
    if (signature !== undefined) directive(`.functype ${name} ${spellSignature(signature)}`);
    else if (symbol.name === STACK_POINTER) directive(`.globaltype ${name}, i32`);
    else if (symbol.isDefined) labels[contents.segmentOf(symbol)!].push(symbol);
    for (const attribute of ["export-name", "import-module", "import-name"] as const) {
      const value = contents.attributeOf(symbol, attribute);
      if (value !== undefined) directive(`.${attribute.replace("-", "_")} ${name}, ${spellName(value)}`);
    }
    const defined = signature && contents.functions[contents.functionOf(symbol) ?? -1]?.symbol;
    if (defined !== undefined && defined !== symbol) aliases.push(`\t.set ${name}, ${spell(defined)}`);
  }
  for (const { symbol, compiled } of contents.functions) {
    const body = bodies.get(compiled.source!)!;
    lines.push("");
    enter(`.text.${contents.nameOf(symbol)}`, "", symbol.section!.group);
    lines.push(
      `${spell(symbol)}:`,
      `\t.functype ${spell(symbol)} ${spellSignature(body.signature)}`,
      printBody(body, spell).join("\n"),
    );
  }
  for (const [index, segment] of contents.segments.entries()) {
    lines.push("");
    enter(segment.name, segment.align === 1 && segment.section.flags.includes("S") ? "S" : "", segment.section.group);
    directive(`.p2align ${Math.log2(segment.align)}`);
    lines.push(printData(segment, labels[index], spell).join("\n"));
  }
  for (const { priority, symbol } of contents.constructors) {
    enter(`.init_array.${priority}`, "", undefined);
    lines.push("\t.p2align 2", `\t.int32 ${spell(symbol)}`);
  }
  return `${[...lines, ...aliases].join("\n")}\n`;
}

function printData({ bytes, size, fixups }: Segment, labels: readonly AssemblySymbol[], spell: Speller): string[] {
  const items = [
    ...labels.map((symbol) => ({
      offset: symbol.offset,
      size: 0,
      text: `${spell(symbol)}:\n\t.size ${spell(symbol)}, ${symbol.size}`,
    })),
    ...fixups.map(({ offset, kind, symbol, addend }) => ({
      offset,
      size: 4,
      text: `\t.int32 ${sum(spell(symbol), addend)}${kind.isRelative ? "-." : ""}`,
    })),
    { offset: size, size: 0, text: "" },
  ];
  const lines: string[] = [];
  let done = 0;
  for (const item of items.sort((a, b) => a.offset - b.offset)) {
    if (bytes.length === 0 && item.offset > done) lines.push(`\t.skip ${item.offset - done}`);
    for (let at = done; bytes.length > 0 && at < item.offset; at += BYTES_A_LINE)
      lines.push(`\t.ascii ${quote(bytes.subarray(at, Math.min(at + BYTES_A_LINE, item.offset)))}`);
    if (item.text !== "") lines.push(item.text);
    done = Math.max(done, item.offset + item.size);
  }
  return lines;
}
