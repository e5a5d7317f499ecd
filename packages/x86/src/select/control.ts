// Branches, jump tables and landing pads.
import { Address, type MachineBlock } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { AX, DX } from "../description/registers.ts";
import { Condition } from "../machine/conditions.ts";
import type { Code } from "./code.ts";
import { setFlags } from "./comparisons.ts";
import { loadLocalAddress } from "./symbols.ts";

function branch(code: Code, condition: number, target: MachineBlock): void {
  const instruction = code.emit("j", "l", 0, []);
  instruction.condition = condition;
  instruction.target = target;
}

/** Selects `condbr`. */
export function selectBranch(code: Code, node: DagNode): void {
  const { selection } = code;
  const { targets } = node;
  const ifTrue = selection.blockOf(targets[0]);
  const ifFalse = selection.blockOf(targets[1]);
  const condition = setFlags(code, node.operand1);
  const isInverted = condition === Condition.OrderedEqual;
  if (condition < Condition.OrderedEqual) branch(code, condition, ifTrue);
  else {
    branch(code, Condition.NotEqual, isInverted ? ifFalse : ifTrue);
    branch(code, Condition.Parity, isInverted ? ifFalse : ifTrue);
  }
  code.emit("jmp", "l", 0, []).target = isInverted ? ifTrue : ifFalse;
}

/** Selects `jumptable`. In position-independent code an entry is 32 bits, from the table or from the offset table. */
export function selectJumpTable(code: Code, node: DagNode): void {
  const { selection, wordBits } = code;
  const targets = node.targets.map((target) => selection.blockOf(target));
  const table = code.function.addJumpTable(selection.block, targets);
  const isRelative = code.isPositionIndependent && wordBits === 64;
  const entry = isRelative ? new Address(loadLocalAddress(code, table)) : code.localAddress(table);
  entry.index = code.use(node.operand1);
  entry.scale = code.isPositionIndependent ? 4 : wordBits / 8;
  if (!code.isPositionIndependent) code.emit("jmp", "m", wordBits, [], entry);
  else {
    const offset = code.unary(isRelative ? "movsl" : "mov", wordBits, entry);
    code.emit("jmp", "r", wordBits, [code.binary("add", wordBits, offset, entry.base)]);
  }
}

/** Selects `indirectbr`. */
export function selectIndirectBranch(code: Code, node: DagNode): void {
  code.emit("jmp", "r", code.wordBits, [code.use(node.operand1)]);
}

/** Selects `landingpad`. */
export function selectLandingPad(code: Code, node: DagNode): void {
  if (code.needs(node, 0)) code.selection.arrive(code.define(node), AX);
  if (code.needs(node, 1)) code.selection.arrive(code.define(node.result(1)!), DX);
}
