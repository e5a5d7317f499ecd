// Instruction selection. Ordo hands over each node that is still needed, users first. Folding a constant or a
// comparison is simply not asking for its register.
import { Address } from "@ordo/codegen";
import { constants, types, unsupported } from "@ordo/core";
import { receiveParameters, selectCall, selectReturn, variadicArguments } from "./calls.js";
import { fitsImmediate, op } from "./instructions.js";
import { SP, ZERO } from "./registers.js";

/** For each operation: its instruction, and the one that takes an immediate. */
const ARITHMETIC = {
  add: [op.add, op.addi],
  sub: [op.sub],
  and: [op.and, op.andi],
  or: [op.or, op.ori],
  xor: [op.xor, op.xori],
  shl: [op.sll, op.slli],
  lshr: [op.srl, op.srli],
  ashr: [op.sra, op.srai],
  mul: [op.mul],
  umulhi: [op.mulhu],
  smulhi: [op.mulh],
  udiv: [op.divu],
  sdiv: [op.div],
  urem: [op.remu],
  srem: [op.rem],
};

/** For each predicate: its branch, and whether that takes the operands the other way round. */
const COMPARISONS = {
  eq: [op.beq, false],
  ne: [op.bne, false],
  slt: [op.blt, false],
  sge: [op.bge, false],
  sgt: [op.blt, true],
  sle: [op.bge, true],
  ult: [op.bltu, false],
  uge: [op.bgeu, false],
  ugt: [op.bltu, true],
  ule: [op.bgeu, true],
};

/** By size in bytes. */
const SIGNED_LOADS = { 1: op.lb, 2: op.lh, 4: op.lw };
const UNSIGNED_LOADS = { 1: op.lbu, 2: op.lhu, 4: op.lw };
const STORES = { 1: op.sb, 2: op.sh, 4: op.sw };

const STACK_ALIGNMENT = 16;

/** A constant as a register holds it, where `true` is 1. It is NaN for any other node. */
const immediateOf = (node) => (node.type === types.i1 ? -node.small : node.small);

function referenceOf(node) {
  if (node.kind === "symbol") return { kind: "external", name: node.name };
  return node.kind === "global" ? node.global : constants.blockAddress(node.targets[0]);
}

/** Selects the nodes of one function. Each kind of node has the method of its name. */
export class Selector {
  constructor(selection) {
    this.selection = selection;
  }

  enter() {
    receiveParameters(this.selection);
  }

  select(node) {
    if (node.kind in ARITHMETIC) this.arithmetic(node);
    else if (node.kind in this) this[node.kind](node);
    else throw unsupported(`${node.kind} on RV32`, this.selection.function.source);
  }

  use(node) {
    return node.small === 0 ? ZERO : this.selection.use(node);
  }

  /** Emits an instruction that defines the register of `node`, or without one a temporary. Gives that register. */
  compute(node, opcode, uses, immediate = 0, address = null) {
    const target = node === null ? this.selection.temporary(types.i32) : this.selection.define(node);
    this.selection.emit(opcode, [target, ...uses], address, immediate);
    return target;
  }

  addressOf(node) {
    const hasOffset = node.kind === "add" && fitsImmediate(node.operand(1).small);
    const [base, offset] = hasOffset ? [node.operand(0), node.operand(1).small] : [node, 0];
    if (base.kind === "slot") return Address.inFrame(this.selection.frameObject(base.immediate), offset);
    return new Address(this.use(base), offset);
  }

  symbolAddress(node, symbol, offset = 0) {
    return this.compute(node, op.la, [], 0, Object.assign(new Address(undefined, offset), { symbol }));
  }

  arithmetic(node) {
    const [withRegister, withImmediate] = ARITHMETIC[node.kind];
    const [a, b] = node.operands;
    const isShift = node.kind.includes("sh");
    if (withImmediate && fitsImmediate(immediateOf(b)))
      this.compute(node, withImmediate, [this.use(a)], isShift ? b.small & 31 : immediateOf(b));
    else this.compute(node, withRegister, [this.use(a), this.use(b)]);
  }

  int(node) {
    this.compute(node, op.li, [], immediateOf(node));
  }

  global(node) {
    if (node.global.threadLocal !== "none")
      throw unsupported("a thread-local variable on RV32", this.selection.function.source);
    this.symbolAddress(node, node.global, node.immediate);
  }

  blockaddress(node) {
    this.symbolAddress(node, referenceOf(node));
  }

  slot(node) {
    this.compute(node, op.la, [], 0, this.addressOf(node));
  }

  trunc(node) {
    this.compute(node, op.andi, [this.use(node.operand(0))], 1);
  }

  zext(node) {
    this.selection.copy(this.selection.define(node), this.selection.use(node.operand(0)));
  }

  anyext(node) {
    this.zext(node);
  }

  comparison(node) {
    const [branch, isReversed] = COMPARISONS[node.predicate];
    const operands = node.operands.map((operand) => this.use(operand));
    return { branch, operands: isReversed ? operands.reverse() : operands };
  }

  icmp(node) {
    const { branch, operands } = this.comparison(node);
    const less = branch === op.blt || branch === op.bge ? op.slt : op.sltu;
    if (branch === op.beq) this.compute(node, op.sltiu, [this.compute(null, op.xor, operands)], 1);
    else if (branch === op.bne) this.compute(node, op.sltu, [ZERO, this.compute(null, op.xor, operands)]);
    else if (branch === op.blt || branch === op.bltu) this.compute(node, less, operands);
    else this.compute(node, op.xori, [this.compute(null, less, operands)], 1);
  }

  load(node) {
    const { size, extension } = node.memory;
    this.compute(
      node,
      (extension === "sext" ? SIGNED_LOADS : UNSIGNED_LOADS)[size],
      [],
      0,
      this.addressOf(node.operand(1)),
    );
  }

  store(node) {
    this.selection.emit(STORES[node.memory.size], [this.use(node.operand(2))], this.addressOf(node.operand(1)));
  }

  fence() {
    this.selection.emit(op.fence);
  }

  intrinsic() {
    this.selection.emit(op.ebreak);
  }

  alloca(node) {
    const slack = Math.max(node.immediate - STACK_ALIGNMENT, 0);
    const size = this.compute(null, op.la, [], 0, new Address(this.use(node.operand(1)), slack));
    this.setStack(this.compute(null, op.sub, [this.compute(null, op.readStack, [], 0, new Address(SP)), size]));
    const area = this.compute(
      null,
      op.readStack,
      [],
      0,
      Address.inFrame(this.selection.function.frame.dynamicArea, slack),
    );
    this.compute(node, op.and, [area, this.compute(null, op.li, [], -node.immediate)]);
  }

  setStack(register) {
    this.selection.function.frame.hasDynamicSize = true;
    this.selection.emit(op.setStack, [register]);
  }

  stacksave(node) {
    this.compute(node, op.readStack, [], 0, new Address(SP));
  }

  stackrestore(node) {
    this.setStack(this.use(node.operand(1)));
  }

  vastart(node) {
    const start = this.compute(null, op.la, [], 0, variadicArguments(this.selection));
    this.selection.emit(op.sw, [start], this.addressOf(node.operand(1)));
  }

  call(node) {
    const callee = node.operand(1);
    const isDirect = callee.kind === "symbol" || (callee.kind === "global" && callee.immediate === 0);
    selectCall(this.selection, node, isDirect ? referenceOf(callee) : undefined);
  }

  ret(node) {
    selectReturn(this.selection, node);
  }

  condbr(node) {
    const { selection } = this;
    const condition = node.operand(1);
    const { branch, operands } =
      condition.kind === "icmp"
        ? this.comparison(condition)
        : { branch: op.bne, operands: [this.use(condition), ZERO] };
    selection.emit(branch, operands).target = selection.blockOf(node.targets[0]);
    selection.emit(op.j).target = selection.blockOf(node.targets[1]);
  }

  jumptable(node) {
    const { selection } = this;
    const table = selection.function.addJumpTable(
      selection.block,
      node.targets.map((target) => selection.blockOf(target)),
    );
    const offset = this.compute(null, op.slli, [this.use(node.operand(1))], 2);
    const entry = this.compute(null, op.add, [this.symbolAddress(null, table), offset]);
    selection.emit(op.jr, [this.compute(null, op.lw, [], 0, new Address(entry))]);
  }

  indirectbr(node) {
    this.selection.emit(op.jr, [this.use(node.operand(1))]);
  }
}
