// Inline assembly: operands get registers by their constraints, and are spelled into the text once they have them.
import {
  Address,
  type AssemblyText,
  Constraint,
  fillInAssembly,
  OpcodeTrait,
  type OperandSpelling,
  type Register,
  spellSymbol,
} from "@ordo/codegen";
import { type AssemblyOperand, type DagNode, type Type, types, unsupported } from "@ordo/core";
import { encodeMask, isArithmeticImmediate, isOneMove, NAMED_CONDITIONS } from "../instructions/fields.ts";
import { SequenceOpcode } from "../instructions/sequences.ts";
import { storeOf } from "../instructions/transfers.ts";
import {
  classOf,
  FP,
  GENERAL,
  LR,
  registers as registerFile,
  registerName,
  V0,
  VECTOR,
  widthOf,
} from "../registers.ts";
import type { Code } from "./code.ts";

const { Loads, Stores, SideEffects, WritesFlags, Call } = OpcodeTrait;
const TRAITS = Loads | Stores | SideEffects | WritesFlags;
/** The immediate bounds its words. One that destroys the link register counts as a call, so that this is saved. */
const [ASSEMBLY, CALLING_ASSEMBLY] = [TRAITS, TRAITS | Call].map(
  (traits) =>
    new SequenceOpcode("assembly", 0, traits, [], ({ emission }, instruction) =>
      emission.emitter.assemble((instruction.payload as AssemblyText)(instruction, emission)),
    ),
);
/** What a statement is taken to need if it has directives, which can make any amount of code. */
const UNKNOWN_WORDS = 2 ** 18;

const isWord = ({ value }: DagNode): boolean => value < 2n ** 32n;
/** The constants that each constraint takes. */
const IMMEDIATES = new Map<string, (node: DagNode) => boolean>([
  ...[..."inX"].map((code) => [code, () => true] as const),
  ...[..."Zz"].map((code) => [code, ({ small }: DagNode) => small === 0] as const),
  ["I", ({ small }) => isArithmeticImmediate(small)],
  ["J", ({ small }) => isArithmeticImmediate(-small)],
  ["K", (node) => isWord(node) && encodeMask(node.value, 32) >= 0],
  ["L", ({ value }) => encodeMask(value, 64) >= 0],
  ["M", (node) => isWord(node) && isOneMove(node.value, 32)],
  ["N", ({ value }) => isOneMove(value, 64)],
]);

/** A class, and those of its registers that will do. */
type Choice = readonly [registerClass: number, mask: number];
const CHOICES = new Map<string, Choice>([
  ["r", [GENERAL, -1]],
  ["w", [VECTOR, -1]],
  ["x", [VECTOR, 0xffff]],
  ["y", [VECTOR, 0xff]],
]);
/** What a statement may destroy that holds no value. */
const STATE = new Set(["memory", "cc", "nzcv", "fpsr", "fpcr"]);

function registerNamed(name: string): Register | undefined {
  const match = /^([wxrvbhsdq])(\d+)$/.exec(name === "lr" ? "x30" : name);
  return match === null || Number(match[2]) > 31 ? undefined : Number(match[2]) + ("wxr".includes(match[1]) ? 0 : V0);
}

function spellRegister(register: Register, modifier: string): string | undefined {
  if (modifier === "a") return `[x${register}]`;
  const banks = register < V0 ? "xw" : "vbhsdq";
  return banks.includes(modifier) ? registerName((modifier || banks[0]).toUpperCase(), register) : undefined;
}

function spellConstant(value: DagNode, code: string): OperandSpelling {
  const number = /[K-N]/.test(code) || value.type === types.i1 ? value.value : value.signed;
  return (modifier) => {
    if (number === 0n && /^[wx]$/.test(modifier || (code === "z" ? "x" : ""))) return `${modifier || "x"}zr`;
    return /^[cnwx]?$/.test(modifier) ? `${modifier === "n" ? -number : number}` : undefined;
  };
}

/** Binds the operands of one statement. */
class Binding {
  private readonly code: Code;
  private readonly node: DagNode;
  private readonly registers: Register[] = [];
  private readonly constraints: Constraint[] = [];
  private readonly clobbers = [0, 0];
  /** What takes the outputs from where the statement leaves them. */
  private readonly afterwards: (() => void)[] = [];

  constructor(code: Code, node: DagNode) {
    this.code = code;
    this.node = node;
  }

  emit(): void {
    const { code, clobbers } = this;
    const { assembly } = this.node;
    const { text } = assembly;
    if (assembly.canUnwind) this.refuse("unwinding");
    for (const name of assembly.clobbers) {
      const register = registerNamed(name);
      if (register !== undefined && register !== FP) clobbers[register >> 5] |= 1 << (register & 31);
      else if (!STATE.has(name)) this.refuse(`destroying ${name}`);
    }
    const spellings: OperandSpelling[] = [];
    for (const operand of assembly.operands) {
      if (assembly.operands[operand.tiedTo]?.isIndirect) this.storeTied(operand);
      spellings.push(operand.tiedTo >= 0 ? spellings[operand.tiedTo] : this.bind(operand));
    }
    const words = /(?:^|[\s;:])\.[a-z]/.test(text) ? UNKNOWN_WORDS : text.split(/[;\n]/).length;
    const instruction = code.selection.emit(
      clobbers[GENERAL] & (1 << LR) ? CALLING_ASSEMBLY : ASSEMBLY,
      this.registers,
      null,
      words,
    );
    instruction.constraints = this.constraints;
    instruction.clobbers = clobbers;
    instruction.payload = fillInAssembly(text, spellings, code.function.source, "//");
    for (const step of this.afterwards) step();
  }

  private refuse(what: string): never {
    throw unsupported(`${what} in inline assembly on AArch64`, this.code.function.source);
  }

  private add(register: Register, constraint: Constraint): number {
    this.constraints.push(constraint);
    return this.registers.push(register) - 1;
  }

  /** An input that is tied to an output in memory, as for `"+rm"`, goes there first. */
  private storeTied({ tiedTo, start, types: parts, source }: AssemblyOperand): void {
    const { code, node } = this;
    const bytes = code.function.source.module.dataLayout.storeSizeOf(source) / parts.length;
    if (![1, 2, 4, 8, 16].includes(bytes) || (parts.length > 1 && source !== types.i128))
      this.refuse(`an input of ${source} tied to memory`);
    const base = code.use(node.operand(node.assembly.operands[tiedTo].start));
    parts.forEach((type, i) => {
      const value = code.use(node.operand(start + i));
      code.selection.emit(storeOf(classOf(type) === VECTOR, bytes), [value], new Address(base, i * bytes));
    });
  }

  private bind(operand: AssemblyOperand): OperandSpelling {
    const { codes, isOutput, isIndirect, start } = operand;
    if (isOutput && !isIndirect) return codes[0].startsWith("{@cc") ? this.bindFlag(operand) : this.bindOutput(operand);
    const value = this.node.operand(start);
    if (operand.types.length === 1 && !isIndirect) {
      const immediate = value.kind === "int" ? codes.find((each) => IMMEDIATES.get(each)?.(value)) : undefined;
      if (immediate !== undefined) return spellConstant(value, immediate);
      if (value.kind === "global" && codes.some((each) => /^[iSsX]$/.test(each)))
        return (_, __, emission) => spellSymbol(value, emission);
    }
    const [registerClass, mask] = this.choose(operand);
    // An output may be written before an address is used. An input must not share the register of a tied one that has the same value.
    const isExclusive =
      isIndirect || this.node.assembly.operands.some(({ tiedTo }, _, all) => all[tiedTo]?.isEarlyClobber);
    const position = this.add(this.inClass(value, registerClass), Constraint.use({ mask, isExclusive }));
    return (modifier, { registers }) => spellRegister(registers[position], isIndirect ? "a" : modifier);
  }

  /** No operand may be in a register that the statement destroys, unless it names that. */
  private choose({ codes, types: parts, isIndirect, source }: AssemblyOperand): Choice {
    for (const code of parts.length === 1 ? codes : []) {
      const register = code[0] === "{" ? registerNamed(code.slice(1, -1)) : undefined;
      const isAllocated = register !== undefined && registerFile.classes[register >> 5].order.includes(register & 31);
      const isAddress = /^(?:[mQo]|Ump)$/.test(code) && parts[0] === types.i64;
      const choice = isIndirect
        ? CHOICES.get(isAddress ? "r" : "")
        : isAllocated
          ? [register >> 5, 1 << (register & 31)]
          : CHOICES.get(code === "X" ? "r" : code);
      if (choice === undefined) continue;
      const [registerClass, mask] = choice;
      if (registerClass === GENERAL ? widthOf(parts[0]) > 64 : this.code.restrictions.isGeneralOnly) continue;
      return [registerClass, isAllocated ? mask : mask & ~this.clobbers[registerClass]];
    }
    return this.refuse(`the constraint "${codes.join("")}" for ${source}`);
  }

  private inClass(value: DagNode, registerClass: number): Register {
    if (classOf(value.type) === registerClass) return this.code.use(value);
    return this.code.op(registerClass === VECTOR ? "fmov-in" : "fmov-out", widthOf(value.type), [value]);
  }

  /** The register that the statement writes for an output. */
  private written(start: number, type: Type, registerClass: number): Register {
    const { code } = this;
    const result = code.result(this.node, start, type);
    if (classOf(type) === registerClass) return result;
    const other = code.function.newRegister(registerClass, 8);
    this.afterwards.push(() =>
      code.assign(result, code.op(registerClass === VECTOR ? "fmov-out" : "fmov-in", widthOf(type), [other])),
    );
    return other;
  }

  private bindOutput(operand: AssemblyOperand): OperandSpelling {
    const { node } = this;
    const { operands } = node.assembly;
    const [registerClass, mask] = this.choose(operand);
    const tied = operands.find(({ tiedTo }) => operands[tiedTo] === operand);
    if (tied !== undefined && tied.types.length !== 1) this.refuse("an input tied to a narrower output");
    const position = this.add(
      this.written(operand.start, operand.types[0], registerClass),
      Constraint.def({ mask, isExclusive: operand.isEarlyClobber }),
    );
    if (tied !== undefined) {
      const tiedTo = this.add(this.inClass(node.operand(tied.start), registerClass), Constraint.use({ mask }));
      this.constraints[position] = Constraint.def({ mask, tiedTo });
    }
    return (modifier, { registers }) => spellRegister(registers[position], modifier);
  }

  private bindFlag({ codes: [name], start, types: [type] }: AssemblyOperand): OperandSpelling {
    const { code } = this;
    const condition = NAMED_CONDITIONS.get(name.slice("{@cc".length, -1));
    if (condition === undefined || type.kind !== "int") this.refuse(`the constraint "${name}"`);
    this.afterwards.push(() =>
      code.assign(code.result(this.node, start, type), code.op("cset", widthOf(type), [], 0, condition)),
    );
    return () => undefined;
  }
}

/** Selects `asm`. */
export function selectInlineAssembly(code: Code, node: DagNode): void {
  new Binding(code, node).emit();
}
