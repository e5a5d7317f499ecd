// Branches, jump tables and landing pads.
import { Address, type MachineBlock } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { AX, DX } from "../description/registers.ts";
import { Condition } from "../machine/conditions.ts";
import type { Code } from "./code.ts";
import { setFlags } from "./comparisons.ts";
import type { General } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";
import { loadLocalAddress } from "./symbols.ts";

function branch(code: Code, condition: number, target: MachineBlock): void {
  const instruction = code.emit("j", "l", 0, []);
  instruction.condition = condition;
  instruction.target = target;
}

function branchOn(code: Code, { targets }: DagNode, condition: number): void {
  const ifTrue = code.selection.blockOf(targets[0]);
  const ifFalse = code.selection.blockOf(targets[1]);
  const isInverted = condition === Condition.OrderedEqual;
  if (condition < Condition.OrderedEqual) branch(code, condition, ifTrue);
  else {
    branch(code, Condition.NotEqual, isInverted ? ifFalse : ifTrue);
    branch(code, Condition.Parity, isInverted ? ifFalse : ifTrue);
  }
  code.emit("jmp", "l", 0, []).target = isInverted ? ifTrue : ifFalse;
}

/** In position-independent code an entry is 32 bits, from the table or from the offset table. */
function jumpThroughTable(code: Code, node: DagNode, index: DagNode): void {
  const { selection, wordBits } = code;
  const targets = node.targets.map((target) => selection.blockOf(target));
  const table = code.function.addJumpTable(selection.block, targets);
  const isRelative = code.isPositionIndependent && wordBits === 64;
  const entry = isRelative ? new Address(loadLocalAddress(code, table)) : code.localAddress(table);
  entry.index = code.use(index);
  entry.scale = code.isPositionIndependent ? 4 : wordBits / 8;
  if (!code.isPositionIndependent) code.op("jmp", wordBits, entry);
  else {
    const offset = isRelative ? code.op("movsl", 64, entry) : code.op("mov", 32, entry);
    code.op("jmp", wordBits, code.op("add", wordBits, offset, entry.base as General));
  }
}

/** The ways out of a block, and into a landing pad. */
// biome-ignore format: a rule reads best on one line
export const CONTROL: Rules = { on: ["any"], rules: {
  "branch": rule("condbr(c)", (code, { node, c }) => branchOn(code, node, setFlags(code, c))),
  "jump-table": rule("jumptable(x)", (code, { node, x }) => jumpThroughTable(code, node, x)),
  "computed-jump": rule("indirectbr(p)", (code, { p }) => code.op("jmp", code.wordBits, code.use(p))),
  "landing-pad": rule("landingpad", (code, { node }) => {
    if (code.needs(node, 0)) code.selection.arrive(code.define(node), AX);
    if (code.needs(node, 1)) code.selection.arrive(code.define(node.result(1)!), DX);
  }),
} };
