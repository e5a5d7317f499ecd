// Writes instructions, as words or as text. An offset that does not fit its field is built in the scratch register.
import { Pseudo } from "@ordo/codegen";
import { bytesOf, FAR_CALL, FIXUPS, immediate, word } from "./encoding.js";
import { fitsImmediate, op, oppositeOf } from "./instructions.js";
import { NAMES, RA, SCRATCH, SP, ZERO } from "./registers.js";

export const encoding = {
  wordSize: 4,
  unwind: { returnAddressRegister: RA, onEntry: [["def_cfa", SP, 0]] },
  functionAlign: { least: 4, preferred: 4 },
  dataFixup: (size, isRelative, modifier) =>
    size === 4 && modifier === "" ? FIXUPS[isRelative ? "32_PCREL" : 32] : undefined,
  fillCode(out, count) {
    for (let i = 0; i < count; i += 4) out.integer(word(op.addi), 4);
  },
};

/** A branch that does not reach skips over a jump on the opposite condition. */
function relaxable(opcode, first, second) {
  const skip = word(oppositeOf(opcode), 0, first, second) | immediate.B(8);
  return {
    short: { bytes: bytesOf(word(opcode, 0, first, second)), fixup: FIXUPS.BRANCH, fieldOffset: 0, addend: 0 },
    long: { bytes: bytesOf(skip, word(op.j)), fixup: FIXUPS.JAL, fieldOffset: 4, addend: 0 },
    reach: 2 ** 12,
  };
}

/** The part of a number that `addi` or an offset supplies after `lui`. */
const lowPartOf = (value) => (value << 20) >> 20;

/** Writes one module. Each form of opcode has the method of its name. */
class Writer {
  constructor(emission) {
    this.emission = emission;
    this.output = emission.emitter.output;
  }

  /** Writes one instruction. In `operands`, a number is a register, and `value` is spelled where `@` stands. */
  put(name, operands, words, fixup, value) {
    const { output } = this;
    if (output.kind === "assembly") {
      const text = operands.map((operand) => (typeof operand === "number" ? NAMES[operand] : operand)).join(", ");
      output.line(`${name}\t${text.replace("@", () => output.expression(value))}`.trimEnd());
      return;
    }
    if (fixup !== undefined) output.fixup(fixup, value);
    output.code.append(bytesOf(...words));
  }

  referenceOf(reference, addend = 0) {
    return { symbol: this.emission.symbolOf(reference), addend, modifier: "" };
  }

  /** A base and an offset that fits, for the same address. */
  reach({ base, displacement }) {
    if (fitsImmediate(displacement)) return [base, displacement];
    this.upper({ registers: [SCRATCH], immediate: displacement });
    this.register({ opcode: op.add, registers: [SCRATCH, SCRATCH, base] });
    return [SCRATCH, lowPartOf(displacement)];
  }

  addImmediate(target, source, value) {
    this.immediate({ opcode: op.addi, registers: [target, source], immediate: value });
  }

  register({ opcode, registers }) {
    this.put(opcode.name, registers, [word(opcode, ...registers)]);
  }

  immediate({ opcode, registers, immediate: value }) {
    this.put(opcode.name, [...registers, `${value}`], [word(opcode, ...registers) | immediate.I(value)]);
  }

  upper({ registers, immediate: value }) {
    this.put(
      "lui",
      [...registers, `0x${(immediate.U(value) >>> 12).toString(16)}`],
      [word(op.lui, ...registers) | immediate.U(value)],
    );
  }

  load({ opcode, registers: [target], address }) {
    const [base, offset] = this.reach(address);
    this.put(opcode.name, [target, `${offset}(${NAMES[base]})`], [word(opcode, target, base) | immediate.I(offset)]);
  }

  store({ opcode, registers: [source], address }) {
    const [base, offset] = this.reach(address);
    this.put(opcode.name, [source, `${offset}(${NAMES[base]})`], [word(opcode, 0, base, source) | immediate.S(offset)]);
  }

  constant({ registers: [target], immediate: value }) {
    if (!fitsImmediate(value)) this.upper({ registers: [target], immediate: value });
    this.addImmediate(target, fitsImmediate(value) ? ZERO : target, lowPartOf(value));
  }

  address({ registers: [target], address }) {
    if (address.symbol === null) {
      this.addImmediate(target, ...this.reach(address));
      return;
    }
    const value = this.referenceOf(address.symbol, address.displacement);
    this.put("lui", [target, "%hi(@)"], [word(op.lui, target)], FIXUPS.HI20, value);
    this.put("addi", [target, target, "%lo(@)"], [word(op.addi, target, target)], FIXUPS.LO12_I, value);
  }

  readStack(instruction) {
    this.address(instruction);
  }

  setStack({ registers: [source] }) {
    this.addImmediate(SP, source, 0);
  }

  branch({ opcode, registers, target }) {
    const value = this.referenceOf(target);
    if (this.output.kind === "assembly") this.put(opcode.name, [...registers, "@"], [], undefined, value);
    else this.output.branch(relaxable(opcode, ...registers), value.symbol);
  }

  jump({ target }) {
    this.put("j", ["@"], [word(op.j)], FIXUPS.JAL, this.referenceOf(target));
  }

  call({ target }) {
    this.put("call", ["@"], FAR_CALL, FIXUPS.CALL_PLT, this.referenceOf(target));
  }

  indirectJump({ opcode, registers: [address] }) {
    this.put(opcode.name, [address], [word(opcode, 0, address)]);
  }

  indirectCall(instruction) {
    this.indirectJump(instruction);
  }

  fixed({ opcode }) {
    this.put(opcode.name, [], [opcode.bits]);
  }

  exit(instruction) {
    this.fixed(instruction);
  }
}

/** Makes what writes each instruction of a module. */
export function newWriter(emission) {
  const writer = new Writer(emission);
  return (instruction) => {
    if (instruction.opcode !== Pseudo.unreachable) writer[instruction.opcode.form](instruction);
  };
}
