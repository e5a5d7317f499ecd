// Writes nested control flow in its shortest form. It is told of `block`s and branches, and makes these of them:
//
//   block A (br_if) B end        ->  A if B end             where that is the first branch out of the block
//   if A (br) end B end          ->  if A else B end end    where the branch leaves the label around the `if`
//
// A branch to where control would go anyway is dropped, and so is a label that nothing branches to.
import { GET, Instruction, OPCODES, type Opcode, op, SET, TEE } from "../instructions.ts";

export const BLOCK: Opcode = op("block");
export const LOOP: Opcode = op("loop");
export const IF: Opcode = op("if");
const [ELSE, END, BR, BR_IF, BR_TABLE, EQZ] = "else end br br_if br_table i32.eqz".split(" ").map(op);

/** How many labels are looked through for a shorter form. */
const MAX_LOOKED_THROUGH = 16;

// biome-ignore format: pairs
const OPPOSITES: Readonly<Record<string, string>> = {
  eq: "ne", ne: "eq", lt_s: "ge_s", ge_s: "lt_s", lt_u: "ge_u", ge_u: "lt_u", gt_s: "le_s", le_s: "gt_s", gt_u: "le_u", le_u: "gt_u",
};

/** A `block`, `loop` or `if`. */
export class Label {
  opcode: Opcode;
  branches = 0;
  /** Where it starts. An earlier start that it has moved on from is not written. */
  opening: Control | undefined = undefined;
  /** Whether nothing had branched to the label around it when it started. */
  isFirstWithin = false;
  /** For an `if` with an `else`, the label that it ends together with. */
  endsWith: Label | undefined = undefined;
  /** The `if` within it that takes its branches. */
  standIn: Label | undefined = undefined;
  /** How many others are around it, once it is written. */
  level = 0;

  constructor(opcode: Opcode) {
    this.opcode = opcode;
  }

  get isWritten(): boolean {
    return this.opcode === IF || (this.branches > 0 && this.standIn === undefined);
  }
}

interface Control {
  readonly opcode: Opcode;
  readonly labels: readonly Label[];
}

/** The code of one function. The operand stack is empty at every label, but for a condition. */
export class Nesting {
  private readonly items: (Instruction | Control)[] = [];
  private readonly enclosing: Label[] = [];

  append(code: readonly Instruction[]): void {
    for (const instruction of code) this.items.push(instruction);
  }

  open(label: Label): void {
    label.isFirstWithin = this.enclosing.at(-1)?.branches === 0;
    label.opening = { opcode: label.opcode, labels: [label] };
    this.items.push(label.opening);
    this.enclosing.push(label);
  }

  close(label: Label): void {
    const { items, enclosing } = this;
    while (enclosing.at(-1) !== label) items.push({ opcode: END, labels: [enclosing.pop()!] });
    let index = items.length - 1;
    while (items[index].opcode === END && index > items.length - MAX_LOOKED_THROUGH) index--;
    if (label.opcode !== LOOP && this.jumpAt(index) === label) {
      items.splice(index, 1);
      label.branches--;
    }
    if (!this.startElse(label)) items.push({ opcode: END, labels: [enclosing.pop()!] });
  }

  jump(label: Label): void {
    this.branch(BR, [label]);
  }

  jumpByTable(labels: readonly Label[]): void {
    this.branch(BR_TABLE, labels);
  }

  /** Branches if the truth of the condition on top of the stack is `when`. */
  jumpIf(when: boolean, label: Label): void {
    const { enclosing } = this;
    let index = enclosing.length - 1;
    const isUnused = (): boolean => enclosing[index].opcode === BLOCK && enclosing[index].branches === 0;
    while (enclosing[index] !== label && isUnused() && index > enclosing.length - MAX_LOOKED_THROUGH) index--;
    const becomesIf = enclosing[index] === label && isUnused();
    if (when === becomesIf) this.negate();
    if (becomesIf) {
      label.opcode = IF;
      for (const moved of enclosing.splice(index)) this.open(moved);
    } else this.branch(BR_IF, [label]);
  }

  /** The instructions, with each label of a branch as a depth. */
  finish(): Instruction[] {
    const code: Instruction[] = [];
    let level = 0;
    const depthOf = (label: Label): number => level - (label.standIn ?? label).level;
    for (const item of this.items) {
      const { opcode } = item;
      if (item instanceof Instruction) {
        const last = code.at(-1);
        if (opcode === GET && last?.opcode === SET && last.immediate === item.immediate) last.opcode = TEE;
        else code.push(item);
        continue;
      }
      const [label] = item.labels;
      if (opcode === BR_TABLE) code.push(Object.assign(new Instruction(opcode), { detail: item.labels.map(depthOf) }));
      else if (opcode === BR || opcode === BR_IF) code.push(new Instruction(opcode, depthOf(label)));
      else if (label.isWritten && (opcode === END || opcode === ELSE || item === label.opening)) {
        if (opcode === END) level--;
        else if (opcode !== ELSE) label.level = ++level;
        code.push(new Instruction(opcode));
      }
    }
    return code;
  }

  private branch(opcode: Opcode, labels: readonly Label[]): void {
    for (const label of labels) label.branches++;
    this.items.push({ opcode, labels });
  }

  /** The label of an item that is a `br`. */
  private jumpAt(index: number): Label | undefined {
    const item = this.items[index];
    return item.opcode === BR ? (item as Control).labels[0] : undefined;
  }

  /** Leaves an `if` open as an `else`, if all that it does at its end is to skip the rest of the label around it. */
  private startElse(label: Label): boolean {
    const { items } = this;
    const around = this.enclosing.at(-2);
    const left = this.jumpAt(items.length - 1);
    if (label.opcode !== IF || label.branches > 0 || left === undefined || left.opcode === LOOP) return false;
    if (left !== (around?.endsWith ?? around)) return false;
    items[items.length - 1] = { opcode: ELSE, labels: [label] };
    left.branches--;
    label.endsWith = left;
    if (left === around && left.opcode === BLOCK && label.isFirstWithin) left.standIn = label;
    return true;
  }

  /** Makes the condition on top of the stack its opposite. */
  private negate(): void {
    const { items } = this;
    const { name } = items.at(-1)!.opcode;
    const opposite =
      name[0] === "i" || /^f..\.(?:eq|ne)$/.test(name)
        ? OPCODES.get(name.slice(0, 4) + OPPOSITES[name.slice(4)])
        : undefined;
    if (name === EQZ.name || opposite !== undefined) items.pop();
    if (name !== EQZ.name) items.push(new Instruction(opposite ?? EQZ));
  }
}
