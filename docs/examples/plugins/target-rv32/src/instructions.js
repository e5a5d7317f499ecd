// The instruction set, as one table. An opcode's `form` says which operands it has and how the writer spells it, and
// `bits` holds the fixed fields of its encoding.
import { Constraint, MachineInstruction, Opcode, OpcodeTrait } from "@ordo/codegen";

const [DEF, USE] = [Constraint.def(), Constraint.use()];
const { Loads, Stores, SideEffects, Call, Branch, Jump, IndirectJump, Exit } = OpcodeTrait;

/** For each form: its major opcode, its traits and its register operands. */
const FORMS = {
  register: [0x33, 0, [DEF, USE, USE]],
  immediate: [0x13, 0, [DEF, USE]],
  load: [0x03, Loads, [DEF]],
  store: [0x23, Stores, [USE]],
  branch: [0x63, Branch, [USE, USE]],
  upper: [0x37, 0, [DEF]],
  jump: [0x6f, Jump, []],
  indirectJump: [0x67, IndirectJump, [USE]],
  indirectCall: [0x67, Call, []],
  exit: [0x67, Exit, []],
  fixed: [0, SideEffects, []],
  // These become one to three instructions.
  constant: [0, 0, [DEF]],
  address: [0, 0, [DEF]],
  call: [0, Call, []],
  setStack: [0, SideEffects, [USE]],
  readStack: [0, SideEffects, [DEF]],
};

/** The opcodes, by name. */
export const op = {};

/** Defines opcodes from their `funct3` fields. */
function define(form, functions, otherBits = 0) {
  const [major, traits, constraints] = FORMS[form];
  for (const [name, funct3] of Object.entries(functions)) {
    op[name] = Object.assign(new Opcode(name, traits, constraints), { form, bits: major | (funct3 << 12) | otherBits });
  }
}

define("register", { add: 0, sll: 1, slt: 2, sltu: 3, xor: 4, srl: 5, or: 6, and: 7 });
define("register", { sub: 0, sra: 5 }, 1 << 30);
define("register", { mul: 0, mulh: 1, mulhu: 3, div: 4, divu: 5, rem: 6, remu: 7 }, 1 << 25);
define("immediate", { addi: 0, slli: 1, slti: 2, sltiu: 3, xori: 4, srli: 5, ori: 6, andi: 7 });
define("immediate", { srai: 5 }, 1 << 30);
define("load", { lb: 0, lh: 1, lw: 2, lbu: 4, lhu: 5 });
define("store", { sb: 0, sh: 1, sw: 2 });
define("branch", { beq: 0, bne: 1, blt: 4, bge: 5, bltu: 6, bgeu: 7 });
define("upper", { lui: 0 });
define("jump", { j: 0 });
define("indirectJump", { jr: 0 });
define("indirectCall", { jalr: 0 }, 1 << 7);
define("exit", { ret: 0 }, 1 << 15);
define("fixed", { fence: 0 }, 0x0ff0000f);
define("fixed", { ebreak: 0 }, 0x00100073);
define("constant", { li: 0 });
define("address", { la: 0 });
define("call", { call: 0 });
define("setStack", { setStack: 0 });
define("readStack", { readStack: 0 });

/** Whether a number fits the 12 signed bits of an immediate. */
export const fitsImmediate = (value) => value >= -2048 && value < 2048;

/** The branch that tests the opposite: its `funct3` differs in the lowest bit. */
export const oppositeOf = (branch) => Object.values(op).find(({ bits }) => bits === (branch.bits ^ (1 << 12)));

/** What the allocator and block layout need to make. */
export const instructions = {
  move: (target, source) => new MachineInstruction(op.addi, [target, source]),
  load: (target, address) => new MachineInstruction(op.lw, [target], address),
  store: (address, source) => new MachineInstruction(op.sw, [source], address),
  jump: (target) => Object.assign(new MachineInstruction(op.j), { target }),
  invertBranch: (branch) => branch.become(oppositeOf(branch.opcode)),
  loopAlignment: 1,
};
