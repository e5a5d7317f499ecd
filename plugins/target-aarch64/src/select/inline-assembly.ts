// Inline assembly: operands get registers by their constraints, and are spelled into the text once they have them.
import { Constraint, type MachineInstruction, OpcodeTrait, type Register } from "@ordo/codegen";
import { type AssemblyOperand, type DagNode, type IrFunction, unsupported } from "@ordo/core";
import type { Writer } from "../encode/writer.ts";
import { SequenceOpcode } from "../instructions/sequences.ts";
import { GENERAL, LR, registers as registerFile, registerName, V0, VECTOR } from "../registers.ts";
import type { Code } from "./code.ts";

/** An operand: a constant, or the position of its register, which may hold its address. */
type Place = { readonly constant: bigint } | { readonly position: number; readonly isIndirect: boolean };

interface Statement {
  readonly text: string;
  readonly places: readonly Place[];
}

function spell(place: Place | undefined, modifier: string, registers: readonly Register[]): string | undefined {
  if (place === undefined) return undefined;
  if ("constant" in place) {
    if (place.constant === 0n && /^[wx]$/.test(modifier)) return `${modifier}zr`;
    return /^[cwx]?$/.test(modifier) ? `${place.constant}` : undefined;
  }
  const register = registers[place.position];
  if (place.isIndirect || modifier === "a") return `[x${register}]`;
  const banks = register < V0 ? "xw" : "vbhsdq";
  return banks.includes(modifier) ? registerName((modifier || banks[0]).toUpperCase(), register) : undefined;
}

function write({ emission }: Writer, { payload, registers }: MachineInstruction): void {
  const { text, places } = payload as Statement;
  const expanded = text.replace(
    /\$(?:(\d+)|\{(\d+)(?::(\w))?\}|\$|\{[^}]*\}|.)/gs,
    (whole, bare, braced, modifier = "") => {
      const spelled = whole === "$$" ? "$" : spell(places[bare ?? braced], modifier, registers);
      if (spelled === undefined) throw unsupported(`the operand ${whole} of inline assembly`, emission.function.source);
      return spelled;
    },
  );
  emission.emitter.assemble(expanded);
}

const { Loads, Stores, SideEffects, WritesFlags, Call } = OpcodeTrait;
const TRAITS = Loads | Stores | SideEffects | WritesFlags;
/** The immediate bounds its words. One that destroys the link register counts as a call, so that this is saved. */
const [ASSEMBLY, CALLING_ASSEMBLY] = [TRAITS, TRAITS | Call].map(
  (traits) => new SequenceOpcode("assembly", 0, traits, [], write),
);
/** What a statement is taken to need if it has directives, which can make any amount of code. */
const UNKNOWN_WORDS = 2 ** 18;

function registerNamed(name: string): Register | undefined {
  const match = /^([wxvbhsdq])(\d+)$/.exec(name === "lr" ? "x30" : name);
  return match === null || Number(match[2]) > 31 ? undefined : Number(match[2]) + ("wx".includes(match[1]) ? 0 : V0);
}

/** The registers that an operand may be in. */
function maskFor({ codes, types, isIndirect }: AssemblyOperand, fn: IrFunction): number {
  const isGeneral = types[0]?.kind === "int";
  for (const code of types.length === 1 ? codes : []) {
    if (isIndirect ? "mQo".includes(code) : code === (isGeneral ? "r" : "w")) return -1;
    const register = isIndirect || code[0] !== "{" ? undefined : registerNamed(code.slice(1, -1));
    const { order } = registerFile.classes[isGeneral ? GENERAL : VECTOR];
    if (register !== undefined && register < V0 === isGeneral && order.includes(register & 31))
      return 1 << (register & 31);
  }
  throw unsupported(`the constraint "${codes.join("")}" for (${types.join(", ")}) in inline assembly on AArch64`, fn);
}

/** Selects `asm`. */
export function selectInlineAssembly(code: Code, node: DagNode): void {
  const { selection } = code;
  const { source } = code.function;
  const { operands, clobbers, text } = node.assembly;
  const destroyed = [0, 0];
  for (const name of clobbers) {
    const register = registerNamed(name);
    if (name === "memory" || name === "cc") continue;
    if (register === undefined || register === LR - 1)
      throw unsupported(`inline assembly that destroys ${name}`, source);
    destroyed[register >> 5] |= 1 << (register & 31);
  }
  const registers: Register[] = [];
  const constraints: Constraint[] = [];
  const add = (register: Register, constraint: Constraint, isIndirect = false): Place => {
    registers.push(register);
    return { position: constraints.push(constraint) - 1, isIndirect };
  };
  /** No operand may be in a register that the statement destroys. */
  const allowed = (operand: AssemblyOperand): number => {
    const mask = maskFor(operand, source);
    return mask === -1 ? ~destroyed[operand.types[0].kind === "int" ? GENERAL : VECTOR] : mask;
  };
  const places: Place[] = [];
  operands.forEach((operand, i) => {
    if (operand.isOutput && !operand.isIndirect) return;
    const value = node.operand(operand.start);
    if (operand.tiedTo >= 0 && operand.types.length === 1)
      places[i] = add(code.use(value), Constraint.use({ mask: allowed(operands[operand.tiedTo]) }));
    else if (value.kind === "int" && !operand.isIndirect && operand.codes.some((each) => /^[inI-NZ]$/.test(each)))
      places[i] = { constant: value.signed };
    else places[i] = add(code.use(value), Constraint.use({ mask: allowed(operand) }), operand.isIndirect);
  });
  const hasEarlyTie = operands.some(({ tiedTo }) => operands[tiedTo]?.isEarlyClobber);
  // An input with the same value as a tied one must not share a register that is overwritten early.
  operands.forEach((operand, i) => {
    const place = places[i];
    if (hasEarlyTie && operand.tiedTo < 0 && place !== undefined && "position" in place)
      constraints[place.position] = Constraint.use({ mask: allowed(operand), isExclusive: true });
  });
  operands.forEach((operand, i) => {
    if (places[i] !== undefined) return;
    const mask = allowed(operand);
    const result = code.needs(node, operand.start)
      ? selection.define(node.result(operand.start)!)
      : selection.temporary(operand.types[0]);
    const tied = places[operands.findIndex(({ tiedTo }) => tiedTo === i)];
    places[i] = add(
      result,
      Constraint.def(
        tied && "position" in tied ? { tiedTo: tied.position } : { mask, isExclusive: operand.isEarlyClobber },
      ),
    );
  });
  const words = /(?:^|[\s;:])\.[a-z]/.test(text) ? UNKNOWN_WORDS : text.split(/[;\n]/).length;
  const instruction = selection.emit(
    destroyed[GENERAL] & (1 << LR) ? CALLING_ASSEMBLY : ASSEMBLY,
    registers,
    null,
    words,
  );
  instruction.constraints = constraints;
  instruction.clobbers = destroyed;
  instruction.payload = { text, places } satisfies Statement;
}
