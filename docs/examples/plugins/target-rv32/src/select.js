// Instruction selection, as rules. Ordo hands over each node that is still needed, users first, and the first rule that
// fits gives its instructions. Folding a constant or a comparison is simply not asking for its register.
import { Address, selectionRule as rule, SelectionRules } from "@ordo/codegen";
import { constants, types, unsupported } from "@ordo/core";
import { receiveParameters, selectCall, selectReturn, variadicArguments } from "./calls.js";
import { fitsImmediate, op } from "./instructions.js";
import { SP, ZERO } from "./registers.js";

/** The instructions whose names are not those of their nodes. With an `i` after it, a name takes an immediate. */
const NAMES = { shl: "sll", lshr: "srl", ashr: "sra", umulhi: "mulhu", smulhi: "mulh" };
Object.assign(NAMES, { udiv: "divu", sdiv: "div", urem: "remu", srem: "rem" });
const named = ({ kind }, suffix = "") => op[(NAMES[kind] ?? kind) + suffix];

/** The branch for each predicate. Those that ask for "greater" or "at most" exchange their operands. */
const BRANCHES = { eq: op.beq, ne: op.bne, slt: op.blt, sge: op.bge, sgt: op.blt, sle: op.bge };
Object.assign(BRANCHES, { ult: op.bltu, uge: op.bgeu, ugt: op.bltu, ule: op.bgeu });
const ordered = ({ predicate, operands }) => (/gt|le/.test(predicate) ? operands.toReversed() : operands);
const less = ({ predicate }) => (predicate[0] === "s" ? op.slt : op.sltu);

/** By size in bytes. */
const SIGNED_LOADS = { 1: op.lb, 2: op.lh, 4: op.lw };
const UNSIGNED_LOADS = { 1: op.lbu, 2: op.lhu, 4: op.lw };
const loadFor = ({ extension, size }) => (extension === "sext" ? SIGNED_LOADS : UNSIGNED_LOADS)[size];
const STORES = { 1: op.sb, 2: op.sh, 4: op.sw };

const STACK_ALIGNMENT = 16;

/** A constant as a register holds it, where `true` is 1. It is NaN for any other node. */
const immediateOf = (node) => (node.type === types.i1 ? -node.small : node.small);

/** The register for an operand, which is a node or a register already. */
const use = (s, operand) => (typeof operand === "number" ? operand : operand.small === 0 ? ZERO : s.use(operand));

/** Emits an instruction that defines the register of `node`, or without one a temporary. Gives that register. */
function compute(s, node, opcode, operands, immediate = 0, address = null) {
  const target = node === null ? s.temporary(types.i32) : s.define(node);
  s.emit(opcode, [target, ...operands.map((operand) => use(s, operand))], address, immediate);
  return target;
}

function addressOf(s, node) {
  const hasOffset = node.kind === "add" && fitsImmediate(node.operand(1).small);
  const [base, offset] = hasOffset ? [node.operand(0), node.operand(1).small] : [node, 0];
  if (base.kind === "slot") return Address.inFrame(s.frameObject(base.immediate), offset);
  return new Address(use(s, base), offset);
}

const takeAddress = (s, node, address) => compute(s, node, op.la, [], 0, address);
const at = (symbol, offset = 0) => Object.assign(new Address(undefined, offset), { symbol });
const readStack = (s, node, address = new Address(SP)) => compute(s, node, op.readStack, [], 0, address);

function setStack(s, value) {
  s.function.frame.hasDynamicSize = true;
  s.emit(op.setStack, [use(s, value)]);
}

function branch(s, { targets }, opcode, operands) {
  const registers = operands.map((operand) => use(s, operand));
  s.emit(opcode, registers).target = s.blockOf(targets[0]);
  s.emit(op.j).target = s.blockOf(targets[1]);
}

// biome-ignore format: a rule reads best on one line
const rules = {
  "constant": rule("int", (s, { node }) => compute(s, node, op.li, [], immediateOf(node))),
  "with-immediate": rule("add|and|or|xor(x, k:imm)",
    (s, { node, x, k }) => compute(s, node, named(node, "i"), [x], immediateOf(k))),
  "shift-by-constant": rule("shl|lshr|ashr(x, k:imm)",
    (s, { node, x, k }) => compute(s, node, named(node, "i"), [x], k.small & 31)),
  "binary": rule("add|sub|and|or|xor|shl|lshr|ashr|mul|umulhi|smulhi|udiv|sdiv|urem|srem(x, y)",
    (s, { node, x, y }) => compute(s, node, named(node), [x, y])),
  "low-bit": rule("trunc(x)", (s, { node, x }) => compute(s, node, op.andi, [x], 1)),
  "extend-bit": rule("zext|anyext(x)", (s, { node, x }) => s.copy(s.define(node), s.use(x))),

  "equal": rule("icmp:eq(x, y)",
    (s, { node, x, y }) => compute(s, node, op.sltiu, [compute(s, null, op.xor, [x, y])], 1)),
  "unequal": rule("icmp:ne(x, y)",
    (s, { node, x, y }) => compute(s, node, op.sltu, [ZERO, compute(s, null, op.xor, [x, y])])),
  "less": rule("icmp:slt|sgt|ult|ugt", (s, { node }) => compute(s, node, less(node), ordered(node))),
  "not-less": rule("icmp",
    (s, { node }) => compute(s, node, op.xori, [compute(s, null, less(node), ordered(node))], 1)),

  "global": rule("global", (_, { node }) => node.global.threadLocal === "none",
    (s, { node }) => takeAddress(s, node, at(node.global, node.immediate))),
  "block-address": rule("blockaddress",
    (s, { node }) => takeAddress(s, node, at(constants.blockAddress(node.targets[0])))),
  "slot": rule("slot", (s, { node }) => takeAddress(s, node, addressOf(s, node))),
  "load": rule("load(p)", (s, { node, p }) => compute(s, node, loadFor(node.memory), [], 0, addressOf(s, p))),
  "store": rule("store(p, x)", (s, { node, p, x }) => s.emit(STORES[node.memory.size], [use(s, x)], addressOf(s, p))),
  "fence": rule("fence", (s) => s.emit(op.fence)),
  "trap": rule("intrinsic", (s) => s.emit(op.ebreak)),

  "allocate": rule("alloca(x)", (s, { node, x }) => {
    const slack = Math.max(node.immediate - STACK_ALIGNMENT, 0);
    const size = takeAddress(s, null, new Address(use(s, x), slack));
    setStack(s, compute(s, null, op.sub, [readStack(s, null), size]));
    const area = readStack(s, null, Address.inFrame(s.function.frame.dynamicArea, slack));
    compute(s, node, op.and, [area, compute(s, null, op.li, [], -node.immediate)]);
  }),
  "save-stack": rule("stacksave", (s, { node }) => readStack(s, node)),
  "restore-stack": rule("stackrestore(p)", (s, { p }) => setStack(s, p)),
  "start-list": rule("vastart(p)",
    (s, { p }) => s.emit(op.sw, [takeAddress(s, null, variadicArguments(s))], addressOf(s, p))),

  "call-library": rule("call(p@symbol)", (s, { node, p }) => selectCall(s, node, { kind: "external", name: p.name })),
  "call-global": rule("call(p@global)", (_, { p }) => p.immediate === 0,
    (s, { node, p }) => selectCall(s, node, p.global)),
  "call": rule("call", (s, { node }) => selectCall(s, node, undefined)),
  "return": rule("ret", (s, { node }) => selectReturn(s, node)),
  "compare-and-branch": rule("condbr(c@icmp)", (s, { node, c }) => branch(s, node, BRANCHES[c.predicate], ordered(c))),
  "branch": rule("condbr(c)", (s, { node, c }) => branch(s, node, op.bne, [c, ZERO])),
  "computed-jump": rule("indirectbr(p)", (s, { p }) => s.emit(op.jr, [use(s, p)])),
  "jump-table": rule("jumptable(x)", (s, { node, x }) => {
    const table = s.function.addJumpTable(s.block, node.targets.map((target) => s.blockOf(target)));
    const entry = compute(s, null, op.add, [compute(s, null, op.slli, [x], 2), takeAddress(s, null, at(table))]);
    s.emit(op.jr, [compute(s, null, op.lw, [], 0, new Address(entry))]);
  }),
};

const RULES = new SelectionRules([{ on: ["any"], rules }], {
  tests: { imm: (node) => fitsImmediate(immediateOf(node)) },
});

/** Makes the selector of one function. */
export function newSelector(selection) {
  return {
    enter: () => receiveParameters(selection),
    select(node) {
      if (RULES.apply(selection, node, selection.noteRule) !== null) return;
      throw unsupported(
        `${node.kind === "global" ? "a thread-local variable" : node.kind} on RV32`,
        selection.function.source,
      );
    },
  };
}
