// Instructions that are written as several. They stay whole until then, so that the allocator can recompute them, and
// so that no spill comes between an exclusive load and its store.
import { Constraint, type MachineInstruction, Opcode, OpcodeTrait } from "@ordo/codegen";
import type { DagMemory } from "@ordo/core";
import { RELOCATIONS as R } from "../encode/relocations.ts";
import type { Writer } from "../encode/writer.ts";
import { SCRATCH, SECOND_SCRATCH } from "../registers.ts";
import { Condition, extensionOf } from "./fields.ts";
import { opcodeOf } from "./opcodes.ts";

const { Loads, Stores, SideEffects, ReadsFlags, WritesFlags, Call } = OpcodeTrait;
const [DEF, EARLY_DEF, USE] = [Constraint.def(), Constraint.def({ isExclusive: true }), Constraint.use()];

type Write = (writer: Writer, instruction: MachineInstruction) => void;

/** An instruction that writes itself, in at most `words` words. */
export class SequenceOpcode extends Opcode {
  readonly words: number;
  readonly write: Write;

  constructor(name: string, words: number, traits: number, constraints: readonly Constraint[], write: Write) {
    super(name, traits, constraints);
    this.words = words;
    this.write = write;
  }
}

/** Its immediate is unsigned. */
export const CONSTANT = new SequenceOpcode("constant", 4, 0, [DEF], (writer, { registers, immediate }) =>
  writer.constant(registers[0], BigInt(immediate), immediate < 2 ** 32 ? 32 : 64),
);

const writeAddress: Write = (writer, { registers: [target], address }) => {
  const { symbol, base, displacement } = address!;
  if (symbol === null) return writer.sum(target, base, displacement);
  const value = writer.addressOf(symbol, displacement);
  writer.putSymbol("adrp", [target], R.ADR_PREL_PG_HI21, value);
  writer.putSymbol("add@", [target, target], R.ADD_LO12, value);
};

/** Computes its address. */
export const ADDRESS = new SequenceOpcode("address", 5, 0, [DEF], writeAddress);
/** The same, for one that depends on where the stack pointer is. */
export const STACK_ADDRESS = new SequenceOpcode("stack-address", 5, SideEffects, [DEF], writeAddress);

/** Loads the address of its target from the global offset table. */
export const FROM_TABLE = new SequenceOpcode("from-table", 2, 0, [DEF], (writer, { registers: [result], target }) => {
  writer.putSymbol("adrp", [result], R.GOT_PAGE, writer.addressOf(target!));
  writer.putSymbol("ldr@", [result, result], R.GOT_LO12, writer.addressOf(target!));
});

/** Adds the offset of the executable's own thread-local variable to the thread pointer. */
export const LOCAL_EXEC = new SequenceOpcode("local-exec", 2, 0, [DEF, USE], (writer, { registers, target }) => {
  writer.putSymbol("add@high", registers, R.TPREL_HI12, writer.addressOf(target!));
  writer.putSymbol("add@", [registers[0], registers[0]], R.TPREL_LO12_NC, writer.addressOf(target!));
});

/** Loads a variable's offset from the thread pointer. */
export const INITIAL_EXEC = new SequenceOpcode(
  "initial-exec",
  2,
  0,
  [DEF],
  (writer, { registers: [result], target }) => {
    writer.putSymbol("adrp", [result], R.GOTTPREL_PAGE, writer.addressOf(target!));
    writer.putSymbol("ldr@", [result, result], R.GOTTPREL_LO12, writer.addressOf(target!));
  },
);

/** Asks a descriptor for that offset. Its function preserves all other registers. */
export const DESCRIPTOR_CALL = new SequenceOpcode(
  "descriptor-call",
  4,
  Call,
  [Constraint.def({ fixed: 0 })],
  (writer, { target }) => {
    const value = writer.addressOf(target!);
    writer.putSymbol("adrp", [0], R.TLSDESC_PAGE, value);
    writer.putSymbol("ldr@", [SCRATCH, 0], R.TLSDESC_LD_LO12, value);
    writer.putSymbol("add@", [0, 0], R.TLSDESC_ADD_LO12, value);
    const symbol = writer.relocate(R.TLSDESC_CALL, value);
    if (writer.output.kind === "assembly") writer.output.line(`.tlsdesccall ${symbol}`);
    writer.put("blr", 0, [SCRATCH]);
  },
);

/** Unless the flags say "equal", calls its target, which never returns. */
export const FAIL_UNLESS_EQUAL = new SequenceOpcode(
  "fail-unless-equal",
  2,
  Call | ReadsFlags,
  [],
  (writer, { target }) => {
    const intact = writer.output.newLabel();
    writer.branch(opcodeOf("b.if", 0), [], 0, Condition.eq, intact);
    writer.putSymbol("bl", [], R.CALL26, writer.addressOf(target!));
    writer.output.label(intact);
  },
);

/** Whether later accesses must stay after this one. */
export const acquires = ({ ordering }: DagMemory): boolean => ["acquire", "acq_rel", "seq_cst"].includes(ordering);
/** Whether earlier accesses must stay before this one. */
export const releases = ({ ordering }: DagMemory): boolean => ["release", "acq_rel", "seq_cst"].includes(ordering);

/** The instruction for each `atomicrmw` that is one loop. */
export const UPDATES = { xchg: undefined, add: "add", sub: "sub", and: "and", or: "orr", xor: "eor" } as const;

const ATOMIC = Loads | Stores | SideEffects;

/** `old, address, value`, with the access as its payload. */
export const ATOMIC_UPDATE = new SequenceOpcode(
  "atomic-update",
  4,
  ATOMIC,
  [EARLY_DEF, USE, USE],
  (writer, { registers, payload }) => {
    const [old, address, value] = registers;
    const memory = payload as DagMemory;
    const bits = 8 * memory.size;
    const update = UPDATES[memory.operation as keyof typeof UPDATES];
    const again = writer.output.newLabel();
    writer.output.label(again);
    writer.put(acquires(memory) ? "ldaxr" : "ldxr", bits, [old, address]);
    if (update !== undefined) writer.put(update, Math.max(bits, 32), [SCRATCH, old, value]);
    writer.put(releases(memory) ? "stlxr" : "stxr", bits, [
      SECOND_SCRATCH,
      update === undefined ? value : SCRATCH,
      address,
    ]);
    writer.branch(opcodeOf("cbz", 32), [SECOND_SCRATCH], 0, Condition.ne, again);
  },
);

/** `old, address, expected, replacement`. It leaves "equal" in the flags if it succeeds. */
export const COMPARE_EXCHANGE = new SequenceOpcode(
  "compare-exchange",
  5,
  ATOMIC | WritesFlags,
  [EARLY_DEF, USE, USE, USE],
  (writer, { registers, payload }) => {
    const [old, address, expected, replacement] = registers;
    const memory = payload as DagMemory;
    const bits = 8 * memory.size;
    const [again, done] = [writer.output.newLabel(), writer.output.newLabel()];
    writer.output.label(again);
    // A failure may have to acquire even where a success need not.
    writer.put("ldaxr", bits, [old, address]);
    if (bits < 32) writer.put("cmp-extended", 32, [old, expected], extensionOf(false, bits) << 3);
    else writer.put("cmp", bits, [old, expected]);
    writer.branch(opcodeOf("b.if", 0), [], 0, Condition.ne, done);
    writer.put(releases(memory) ? "stlxr" : "stxr", bits, [SECOND_SCRATCH, replacement, address]);
    writer.branch(opcodeOf("cbz", 32), [SECOND_SCRATCH], 0, Condition.ne, again);
    writer.output.label(done);
  },
);

/** `old low and high, a temporary, address, expected low and high, new low and high`. It leaves the flags likewise. */
export const EXCHANGE_PAIR = new SequenceOpcode(
  "exchange-pair",
  7,
  ATOMIC | WritesFlags,
  [EARLY_DEF, EARLY_DEF, EARLY_DEF, USE, USE, USE, USE, USE],
  (writer, { registers: [low, high, status, address, expectedLow, expectedHigh, newLow, newHigh] }) => {
    const again = writer.output.newLabel();
    writer.output.label(again);
    writer.put("ldaxp", 64, [low, high, address]);
    writer.put("cmp", 64, [low, expectedLow]);
    writer.put("ccmp", 64, [high, expectedHigh], 0, Condition.eq);
    // The two words were read at one time only if a store succeeds, so a failure stores them back.
    writer.put("csel", 64, [SCRATCH, newLow, low], 0, Condition.eq);
    writer.put("csel", 64, [SECOND_SCRATCH, newHigh, high], 0, Condition.eq);
    writer.put("stlxp", 64, [status, SCRATCH, SECOND_SCRATCH, address]);
    writer.branch(opcodeOf("cbz", 32), [status], 0, Condition.ne, again);
  },
);
