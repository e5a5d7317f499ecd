// Machine IR as text, for people. Nothing reads it back.
import type { Address, Reference } from "./address.ts";
import type { Edge, MachineBlock } from "./block.ts";
import type { MachineFunction } from "./function.ts";
import type { CfiDirective, MachineInstruction } from "./instruction.ts";
import type { RegisterFile } from "./model.ts";
import { Pseudo } from "./opcode.ts";
import { classOfRegister, FIRST_VIRTUAL, indexOfRegister, isVirtual, NO_REGISTER, type Register } from "./register.ts";

/** The text of a function, before or after allocation. */
export function printMachineFunction(fn: MachineFunction, registers: RegisterFile): string {
  const printer = new Printer(fn, registers);
  return `machine function @${fn.source.name} {\n${fn.blocks.map((block) => printer.block(block)).join("")}}\n`;
}

function referenceText(reference: Reference, relocation = 0): string {
  const suffix = relocation === 0 ? "" : `:${relocation}`;
  switch (reference.kind) {
    case "block":
    case "label":
    case "jump-table":
      return `${reference.kind}${reference.id}${suffix}`;
    case "pool":
      return `pool(${reference.value.type})${suffix}`;
    case "blockaddress":
      return `blockaddress(%${reference.block.name})${suffix}`;
    default:
      return `@${reference.name}${suffix}`;
  }
}

class Printer {
  private readonly fn: MachineFunction;
  private readonly file: RegisterFile;

  constructor(fn: MachineFunction, file: RegisterFile) {
    this.fn = fn;
    this.file = file;
  }

  block(block: MachineBlock): string {
    const name = block.source?.name ? ` ${block.source.name},` : "";
    const frequency = Number(block.frequency.toPrecision(3));
    let text = `${referenceText(block)}${this.list(block.parameters)}: ;${name} frequency ${frequency}\n`;
    for (let at = block.first; at !== null; at = at.next) text += `  ${this.instruction(at)}\n`;
    const edges = block.successors.map((edge) => this.edge(edge));
    return edges.length === 0 ? text : `${text}  ; to ${edges.join(", ")}\n`;
  }

  private edge(edge: Edge): string {
    return `${edge.kind === "branch" ? "" : `${edge.kind} `}${referenceText(edge.target)}${this.list(edge.arguments)}`;
  }

  private list(registers: readonly Register[]): string {
    return registers.length === 0 ? "" : `(${registers.map((register) => this.register(register)).join(", ")})`;
  }

  private instruction(instruction: MachineInstruction): string {
    if (instruction.opcode === Pseudo.cfi) return this.directive(instruction.payload as CfiDirective);
    const defs: string[] = [];
    const uses: string[] = [];
    instruction.registers.forEach((register, position) => {
      const constraint = instruction.constraints[position];
      (constraint?.isDef ? defs : uses).push(this.operand(register, constraint?.mask ?? -1));
    });
    if (instruction.address !== null) uses.push(this.address(instruction.address));
    if (instruction.target !== null) uses.push(referenceText(instruction.target, instruction.relocation));
    if (instruction.immediate !== 0) uses.push(`${instruction.immediate}`);
    if (instruction.condition !== 0) uses.push(`condition ${instruction.condition}`);
    if (instruction.landingPad !== null) uses.push(`unwind ${referenceText(instruction.landingPad)}`);
    return `${defs.length === 0 ? "" : `${defs.join(", ")} = `}${instruction.opcode.name} ${uses.join(", ")}`.trimEnd();
  }

  private directive(directive: CfiDirective): string {
    const offset = directive.kind === "restored" ? "" : `, ${directive.offset}`;
    return `cfi ${directive.kind} ${this.register(directive.register)}${offset}`;
  }

  private operand(register: Register, mask: number): string {
    if (!isVirtual(register) || (mask & (mask - 1)) !== 0) return this.register(register);
    return `${this.register(register)}:${this.file.classes[this.fn.classOf(register)].names[31 - Math.clz32(mask)]}`;
  }

  private register(register: Register): string {
    if (register === NO_REGISTER) return "_";
    if (isVirtual(register)) return `%${register - FIRST_VIRTUAL}`;
    return this.file.classes[classOfRegister(register)].names[indexOfRegister(register)];
  }

  private address(address: Address): string {
    const terms: string[] = [];
    if (address.frameObject !== null) terms.push(`${address.frameObject.kind}${address.frameObject.id}`);
    if (address.symbol !== null) terms.push(referenceText(address.symbol, address.relocation));
    if (address.base !== NO_REGISTER) terms.push(this.register(address.base));
    if (address.index !== NO_REGISTER) terms.push(`${this.register(address.index)}*${address.scale}`);
    if (address.displacement !== 0 || terms.length === 0) terms.push(`${address.displacement}`);
    return `${address.segment === 0 ? "" : `segment${address.segment}:`}[${terms.join(" + ")}]`;
  }
}
