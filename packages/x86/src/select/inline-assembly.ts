// Inline assembly. Each operand is bound to a register, an address or an immediate by its constraint. After allocation
// the template is filled in, and goes to the assembler as text.
import { type Address, Constraint, fillInAssembly, type OperandSpelling, type Register } from "@ordo/codegen";
import { type AssemblyOperand, type DagNode, unsupported } from "@ordo/core";
import {
  AX,
  BP,
  BX,
  CX,
  DI,
  DX,
  GENERAL,
  LEGACY_BYTE_REGISTERS,
  SI,
  SP,
  VECTOR,
  XMM0,
} from "../description/registers.ts";
import { CONDITIONS, registerName } from "../instructions/index.ts";
import { CALLING_ASSEMBLY, CallMark, INLINE_ASSEMBLY } from "../machine/pseudos.ts";
import { matchAddress } from "./addresses.ts";
import { spellImmediate, spellRegister } from "./assembly-operands.ts";
import type { Code } from "./code.ts";
import { saveCondition } from "./comparisons.ts";
import { zeroExtend } from "./extensions.ts";
import { store } from "./memory.ts";
import type { General } from "./operands.ts";
import { widthOfVector } from "./vectors/operands.ts";
import { discardTop, pop, push } from "./x87.ts";

const FIXED_REGISTERS: Readonly<Record<string, Register>> = { a: AX, b: BX, c: CX, d: DX, S: SI, D: DI, Yz: XMM0 };
/** The numbers that each constraint for an immediate takes. Those that start below zero read a number as signed. */
// biome-ignore format: one line
const IMMEDIATE_RANGES: Readonly<Record<string, readonly [number, number]>> = {
  I: [0, 31], J: [0, 63], K: [-128, 127], M: [0, 3], N: [0, 255], O: [0, 127], e: [-(2 ** 31), 2 ** 31 - 1], Z: [0, 2 ** 32 - 1],
};
const MEMORY_CODES = new Set("m o V g X".split(" "));
const X87_CODES = new Set(["{st}", "{st(0)}", "{st(1)}", "t", "u"]);

// biome-ignore format: one family a line
const CONDITION_ALIASES: Readonly<Record<string, string>> = {
  c: "b", nc: "ae", z: "e", nz: "ne", na: "be", nae: "b", nb: "ae", nbe: "a",
  ng: "le", nge: "l", nl: "ge", nle: "g", pe: "p", po: "np",
};

/** The register that has this name at any size, or -1. */
function registerNamed(name: string): Register {
  const vector = /^[xyz]mm(\d+)$/.exec(name);
  if (vector !== null) return Number(vector[1]) < 16 ? XMM0 + Number(vector[1]) : -1;
  for (let register = 0; register < 16; register++) {
    if ([1, 2, 4, 8].some((size) => registerName(register, size) === name)) return register;
  }
  return /^[abcd]h$/.test(name) ? "acdb".indexOf(name[0]) : -1;
}

/** Whether a constraint takes this `int` or `global` as an immediate. */
function takesImmediate(letter: string, node: DagNode): boolean {
  if (letter === "i" || letter === "n" || letter === "s" || letter === "X") return true;
  if (node.kind !== "int") return letter === "e" || letter === "Z";
  if (letter === "L") return [0xffn, 0xffffn, 0xffffffffn].includes(node.value);
  if (!Object.hasOwn(IMMEDIATE_RANGES, letter)) return false;
  const [least, most] = IMMEDIATE_RANGES[letter];
  const value = least < 0 ? node.signed : node.value;
  return value >= least && value <= most;
}

/** Binds the operands of one statement. */
class Binding {
  private readonly code: Code;
  private readonly node: DagNode;
  private readonly registers: Register[] = [];
  private readonly constraints: Constraint[] = [];
  private readonly clobbers = [0, 0];
  /** By operand: the position of its first register, and how it is spelled. */
  private readonly positions: number[] = [];
  private readonly spellings: OperandSpelling[] = [];
  /** What takes the outputs from where the statement leaves them. Those in the flags come first. */
  private readonly afterwards: (() => void)[] = [];
  /** The one operand in the frame that takes no register. */
  private address: Address | null = null;
  private readonly x87Inputs: DagNode[] = [];

  constructor(code: Code, node: DagNode) {
    this.code = code;
    this.node = node;
  }

  emit(): void {
    const { code, node } = this;
    const { operands, clobbers, text, isIntelDialect, canUnwind } = node.assembly;
    if (isIntelDialect || canUnwind) this.refuse(isIntelDialect ? "Intel syntax" : "unwinding");
    for (const name of clobbers) this.clobber(name);
    operands.forEach((operand, index) => {
      this.positions.push(this.registers.length);
      this.spellings.push(this.bind(operand, index));
    });
    for (const input of this.x87Inputs.toReversed()) push(code, input);
    const instruction = code.append(
      node.assembly.alignsStack ? CALLING_ASSEMBLY : INLINE_ASSEMBLY,
      this.registers,
      this.address,
    );
    instruction.constraints = this.constraints;
    instruction.clobbers = this.clobbers;
    if (
      operands.some((operand) => operand.types.some(widthOfVector)) ||
      clobbers.some((name) => name.startsWith("ymm"))
    )
      instruction.condition = CallMark.GivesWideVector;
    if ((this.clobbers[GENERAL] & (1 << BP)) !== 0) code.function.frame.redZone = 0;
    instruction.payload = fillInAssembly(text, this.spellings, code.function.source, "#");
    for (const step of this.afterwards) step();
    // An input stays on the x87 stack unless the statement overwrites or pops it.
    const taken = operands.filter((operand) => operand.isOutput && X87_CODES.has(operand.codes[0])).length;
    const popped = clobbers.filter((name) => /^st(\([01]\))?$/.test(name)).length;
    for (let left = this.x87Inputs.length - taken - popped; left > 0; left--) discardTop(code);
  }

  private refuse(what: string): never {
    throw unsupported(`${what} in inline assembly`, this.code.function.source);
  }

  private clobber(name: string): void {
    const register = registerNamed(name);
    if (register < 0 || register === SP || (this.code.wordBits === 32 && (register & 31) >= 8)) return;
    this.clobbers[register >> 5] |= 1 << (register & 31);
  }

  private bind(operand: AssemblyOperand, index: number): OperandSpelling {
    const { code, node } = this;
    const { codes, isOutput, tiedTo, start } = operand;
    if (operand.isIndirect) {
      if (codes.some((each) => MEMORY_CODES.has(each))) return this.bindAddress(node.operand(start));
      this.refuse(`the constraint '*${codes.join("")}'`);
    }
    if (tiedTo >= 0) return this.bindTied(operand);
    if (X87_CODES.has(codes[0])) return this.bindX87(operand);
    if (isOutput && codes[0].startsWith("{@cc")) return this.bindFlag(operand);
    const value = isOutput ? undefined : node.operand(start);
    const isSymbol =
      value?.kind === "global" && (!code.isPositionIndependent || !codes.some((each) => this.maskOf(each) !== 0));
    if (
      (value?.kind === "int" || isSymbol) &&
      operand.types.length === 1 &&
      codes.some((each) => takesImmediate(each, value!))
    ) {
      return spellImmediate(value!);
    }
    const letter = codes.find((each) => this.maskOf(each) !== 0);
    if (letter !== undefined) return this.bindRegisters(operand, letter, index);
    if (value !== undefined && codes.includes("p")) return this.bindAddress(value);
    const what =
      value?.kind === "int" && codes.some((each) => /^[I-OeZ]$/.test(each))
        ? `${operand.source} ${value.signed}`
        : operand.source;
    return this.refuse(`the constraint '${codes.join("")}' for ${what}`);
  }

  /** The registers that a constraint code allows, or 0 if it is not about registers. */
  private maskOf(letter: string): number {
    const fixed = letter[0] === "{" ? registerNamed(letter.slice(1, -1)) : (FIXED_REGISTERS[letter] ?? -1);
    if (fixed >= 0) return 1 << (fixed & 31);
    if (letter === "q") return this.code.set.byteRegisters;
    if (letter === "Q") return LEGACY_BYTE_REGISTERS;
    if (letter === "A") return 1 << AX;
    return letter === "R" ? 0xff : ["r", "l", "g", "X", "x", "v"].includes(letter) ? -1 : 0;
  }

  private bindRegisters(operand: AssemblyOperand, letter: string, index: number): OperandSpelling {
    const { code, node } = this;
    const isVector = /^(x|v|Yz|\{[xyz]mm\d+\})$/.test(letter) || (letter === "X" && operand.types[0].kind !== "int");
    // A value of two words takes any two registers, and the text names the low one.
    const allowsPair = !isVector && (letter === "A" || isChoice(this.maskOf(letter)));
    if (operand.types.length > (allowsPair ? 2 : 1)) this.refuse(`${operand.source} under the constraint '${letter}'`);
    if (letter === "{esp}" || letter === "{rsp}" || letter === "{sp}") this.refuse("the stack pointer as an operand");
    operand.types.forEach((type, part) => {
      const isByte = type.bits <= 8 && !isVector;
      let mask = part === 1 && letter === "A" ? 1 << DX : this.maskOf(letter);
      if (isChoice(mask)) mask &= ~this.clobbers[isVector ? VECTOR : GENERAL] & (isByte ? code.set.byteRegisters : -1);
      const changesClass = isVector === (type.kind === "int");
      const width = type.bits === 64 ? 64 : 32;
      if (changesClass && (type.kind === "vector" || type.bits > code.wordBits))
        this.refuse(`${type} under the constraint '${letter}'`);
      if (operand.isOutput) {
        const result = code.defineResult(node, operand.start + part, type);
        const written = !changesClass ? result : isVector ? code.freshVector() : code.fresh(width);
        if (changesClass)
          this.afterwards.push(() =>
            code.assign(result, isVector ? code.fromVector(width, written) : code.toVector(width, written)),
          );
        this.add(written, Constraint.def({ mask, isExclusive: operand.isEarlyClobber }));
      } else this.add(this.inClass(node.operand(operand.start + part), isVector), Constraint.use({ mask }));
    });
    const size = Math.max((widthOfVector(operand.types[0]) || operand.types[0].bits) >> 3, 1);
    return (modifier, { registers }) => spellRegister(registers[this.positions[index]], size, modifier, code.wordBits);
  }

  private inClass(value: DagNode, isVector: boolean): Register {
    const { code } = this;
    const width = value.type.bits === 64 ? 64 : 32;
    if (isVector !== (value.type.kind === "int")) return code.use(value);
    return isVector ? code.toVector(width, code.use(value)) : code.fromVector(width, code.use(value));
  }

  private add(register: Register, constraint: Constraint): number {
    this.constraints.push(constraint);
    return this.registers.push(register) - 1;
  }

  private bindTied({ tiedTo, start, types: parts }: AssemblyOperand): OperandSpelling {
    const { code, node } = this;
    const output = node.assembly.operands[tiedTo];
    if (X87_CODES.has(output.codes[0])) this.x87Inputs[isSecondOnX87(output) ? 1 : 0] = node.operand(start);
    else if (output.isIndirect && parts.length === 1) {
      store(code, parts[0], matchAddress(code, node.operand(output.start)), 1, node.operand(start));
    } else if (parts.length > output.types.length) this.refuse("an input tied to a narrower output");
    else {
      parts.forEach((_, part) => {
        const def = this.positions[tiedTo] + part;
        const { mask, isExclusive } = this.constraints[def];
        let input = this.inClass(node.operand(start + part), code.function.classOf(this.registers[def]) === VECTOR);
        // An early clobber may share its register with no other input, even one of the same value.
        if (isExclusive && code.function.classOf(input) === GENERAL)
          input = code.op("mov", code.wordBits, input as General);
        this.constraints[def] = Constraint.def({ mask, tiedTo: this.add(input, Constraint.use({ mask })) });
      });
    }
    return this.spellings[tiedTo];
  }

  private bindX87(operand: AssemblyOperand): OperandSpelling {
    const { code, node } = this;
    const [type] = operand.types;
    if (type.kind !== "float") this.refuse(`${operand.source} on the x87 stack`);
    if (operand.isOutput)
      this.afterwards.push(() => code.assign(code.defineResult(node, operand.start, type), pop(code, type)));
    else this.x87Inputs[isSecondOnX87(operand) ? 1 : 0] = node.operand(operand.start);
    return () => (isSecondOnX87(operand) ? "%st(1)" : "%st");
  }

  private bindFlag({ codes, start, types: [type] }: AssemblyOperand): OperandSpelling {
    const { code, node } = this;
    const name = codes[0].slice("{@cc".length, -1);
    const condition = CONDITIONS.indexOf(CONDITION_ALIASES[name] ?? name);
    if (condition < 0) this.refuse(`the constraint '${codes[0]}'`);
    this.afterwards.unshift(() =>
      code.assign(code.defineResult(node, start, type), zeroExtend(code, 8, saveCondition(code, condition))),
    );
    return () => this.refuse("naming a flag output");
  }

  /** Any other address is in a register, which no output may take, since the statement may use it last. */
  private bindAddress(pointer: DagNode): OperandSpelling {
    const { code } = this;
    const spell = (modifier: string, displacement: number, base: Register): string =>
      `${displacement + (modifier === "H" ? 8 : 0) || ""}(%${registerName(base, code.wordBits / 8)})`;
    if (pointer.kind === "slot" && this.address === null) {
      this.address = matchAddress(code, pointer);
      return (modifier, { address }) => spell(modifier, address!.displacement, address!.base);
    }
    const position = this.add(code.use(pointer), Constraint.use({ isExclusive: true }));
    return (modifier, { registers }) => spell(modifier, 0, registers[position]);
  }
}

const isChoice = (mask: number): boolean => (mask & (mask - 1)) !== 0;

function isSecondOnX87({ codes }: AssemblyOperand): boolean {
  return codes[0] === "u" || codes[0] === "{st(1)}";
}

/** Selects `asm`. */
export function selectInlineAssembly(code: Code, node: DagNode): void {
  new Binding(code, node).emit();
}
