// Stack probes. Under "probe-stack" the stack is touched at each page on the way down, so that no frame steps over a
// guard page. The ABI lets a function leave its last 1024 bytes untouched.
import { Constraint, type MachineFunction, OpcodeTrait } from "@ordo/codegen";
import { Condition } from "../instructions/fields.ts";
import { opcodeOf } from "../instructions/opcodes.ts";
import { SequenceOpcode } from "../instructions/sequences.ts";
import { loadOf } from "../instructions/transfers.ts";
import { SECOND_SCRATCH, SP, ZERO } from "../registers.ts";

const PAGE_SIZE = 4096;
/** How far the stack pointer may go without a probe. */
export const UNPROBED_BYTES = 1024;
/** A probe is a load into the zero register. */
export const PROBE = loadOf(false, 8).pinned;

/** The distance between probes, or `Infinity` if the function asks for none. */
export function probeIntervalOf({ source }: MachineFunction): number {
  const attributes = source.attributes.function;
  if (attributes.string("probe-stack") === undefined) return Infinity;
  return Math.max(Math.min(Number(attributes.string("stack-probe-size")) || PAGE_SIZE, PAGE_SIZE) & -16, 16);
}

/** Lowers the stack pointer to its operand, in steps of its immediate. The unwinder needs a frame pointer meanwhile. */
export const PROBE_DOWN_TO = new SequenceOpcode(
  "probe-down-to",
  6,
  OpcodeTrait.SideEffects | OpcodeTrait.WritesFlags,
  [Constraint.use()],
  (writer, { registers: [goal], immediate }) => {
    const again = writer.output.newLabel();
    writer.output.label(again);
    writer.put("sub#", 64, [SECOND_SCRATCH, SP], immediate);
    writer.put("cmp", 64, [SECOND_SCRATCH, goal]);
    writer.put("csel", 64, [SECOND_SCRATCH, SECOND_SCRATCH, goal], 0, Condition.hi);
    writer.put("set-stack", 0, [SP, SECOND_SCRATCH]);
    writer.accessAt(PROBE, ZERO, SP, 0);
    writer.branch(opcodeOf("b.if", 0), [], 0, Condition.hi, again);
  },
);
