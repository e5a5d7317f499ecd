// The debug records of a function. They are kept beside the code, so no pass meets them and none can act on them. The
// IR's own methods tell this class of every change, and it keeps the records true:
//
// | When | Then |
// | --- | --- |
// | A value is replaced | Its records follow |
// | A value is erased | They describe it by its operand, or say that it is not known |
// | An operand of arithmetic is set | They say that it is not known, since it may have changed |
// | An instruction moves or goes | The records around it stay where they were |
// | An instruction moves to another block | It leaves its source line, at which the variables had other values |
// | A store to a declared variable moves or goes | From there on that variable is not known |
// | A block is erased | What it assigned is not known in its successors, since it may have been bypassed |
//
// Records stand in runs. A run hangs on the instruction before it, or on its block if only phis and a landing pad
// come first. To keep each change constant-time, a run may hold other runs, and is flattened when it is read.
import type { Block } from "../ir/block.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import type { MetadataNode } from "../ir/metadata.ts";
import type { Value } from "../ir/value.ts";
import { DebugExpression, DebugRecord } from "./record.ts";
import { debugOperationsOf, TrackedValue } from "./tracked-value.ts";

/** A record as it was added, and for each value that it mentions, what that has become. */
interface Entry {
  readonly record: DebugRecord;
  readonly tracked: readonly TrackedValue[];
  isRemoved: boolean;
}

interface Run {
  readonly parts: (Entry | Run)[];
  /** Whether it was in a block that is erased. */
  readonly isLost: boolean;
}

const NO_RECORDS: readonly DebugRecord[] = [];
const MAX_ADDRESS_STEPS = 32;

const isHead = (instruction: Instruction): boolean => instruction.kind === "phi" || instruction.kind === "landingpad";

const anchorAfter = (previous: Instruction | null, block: Block): Instruction | Block =>
  previous === null || isHead(previous) ? block : previous;

function baseOf(pointer: Value): Value {
  let base = pointer;
  for (let steps = 0; base.kind === "getelementptr" && steps < MAX_ADDRESS_STEPS; steps++) base = base.operand(0);
  return base;
}

/** The object that a store, or a block move or fill, writes to. */
function objectWrittenBy(instruction: Instruction | null): Value | undefined {
  if (instruction?.kind === "store") return baseOf(instruction.pointer);
  return instruction?.kind === "call" && instruction.intrinsic.startsWith("mem")
    ? baseOf(instruction.operand(0))
    : undefined;
}

/** Such a record is what a parameter is on entry, however soon it is overruled. */
const namesArgument = ({ value, location }: DebugRecord): boolean =>
  value?.kind === "argument" && !location?.node("inlinedAt");

/** The debug records of one function. `IrFunction.addDebugRecord` makes it. */
export class DebugRecords {
  /** @internal */
  owner: IrFunction;
  private readonly runs = new Map<Instruction | Block, Run>();
  private readonly tracked = new Map<Value, TrackedValue>();
  /** By the object in memory. */
  private readonly declarations = new Map<Value, Entry[]>();
  /** Where a block without a terminator last led. */
  private readonly formerSuccessors = new Map<Block, readonly Block[]>();

  /** @internal */
  constructor(owner: IrFunction) {
    this.owner = owner;
  }

  /** The records that stand just before an instruction, in order. */
  before(instruction: Instruction): readonly DebugRecord[] {
    const run = isHead(instruction) ? undefined : this.runs.get(anchorAfter(instruction.previous, instruction.block));
    return run === undefined ? NO_RECORDS : this.entriesOf(run).map((entry) => this.current(entry));
  }

  /** As {@link before}, and removes them. */
  take(instruction: Instruction): readonly DebugRecord[] {
    const records = this.before(instruction);
    if (records.length === 0) return records;
    const anchor = anchorAfter(instruction.previous, instruction.block);
    for (const entry of this.entriesOf(this.runs.get(anchor)!)) entry.isRemoved = true;
    this.runs.delete(anchor);
    return records;
  }

  /** Removes and returns the `declare` records of a stack slot, for a pass that gives its variables another home. */
  takeDeclarations(slot: Value): readonly DebugRecord[] {
    const entries = this.declarations.get(slot)?.filter(({ isRemoved }) => !isRemoved) ?? [];
    this.declarations.delete(slot);
    for (const entry of entries) entry.isRemoved = true;
    return entries.map((entry) => this.current(entry)).filter(({ value }) => value === slot);
  }

  /** Makes the records that mention a value say that it is not known. A pass that changes its meaning calls this. */
  forget(value: Value): void {
    const tracked = this.tracked.get(value);
    if (tracked !== undefined) tracked.source = undefined;
    this.tracked.delete(value);
  }

  /** @internal */
  add(record: DebugRecord, block: Block, previous: Instruction | null): void {
    const entry = this.entryFor(record);
    this.append(anchorAfter(previous, block), entry);
    if (record.kind !== "declare" || record.value === undefined) return;
    const object = baseOf(record.value);
    if (!this.declarations.get(object)?.push(entry)) this.declarations.set(object, [entry]);
  }

  /** @internal */
  noteReplacement(value: Value, replacement: Value): void {
    const tracked = this.tracked.get(value);
    const declarations = this.declarations.get(value);
    if (tracked === undefined) return;
    this.forget(value);
    // A slot that two variables share holds neither of them all the time.
    if (value.kind === "alloca" && !replacement.isConstant()) return;
    tracked.source = this.track(replacement);
    if (declarations !== undefined && !this.declarations.has(replacement))
      this.declarations.set(replacement, declarations);
  }

  /** @internal */
  noteErasure(instruction: Instruction): void {
    const tracked = this.tracked.get(instruction);
    if (tracked === undefined) return;
    this.forget(instruction);
    const operations = debugOperationsOf(instruction);
    if (operations === undefined) return;
    tracked.source = this.track(instruction.operand(0));
    tracked.operations = operations;
  }

  /** @internal A call keeps its location, which whatever is inlined there needs. */
  noteMove(instruction: Instruction, target: Block): void {
    if (target !== instruction.block && !instruction.isCall() && !instruction.isTerminator())
      instruction.location = undefined;
  }

  /** @internal It is about to leave its block. */
  noteRemoval(instruction: Instruction): void {
    const { block, previous } = instruction;
    const anchor = anchorAfter(previous, block);
    if (instruction.isTerminator()) this.formerSuccessors.set(block, instruction.successors.slice());
    const object = objectWrittenBy(instruction);
    const isReplaced = objectWrittenBy(previous) === object && previous?.location === instruction.location;
    // A block without a terminator is being erased, stores and all, so it never ran.
    if (object !== undefined && !isReplaced && block.isTerminated) {
      for (const { record, isRemoved } of this.declarations.get(object) ?? [])
        if (!isRemoved) this.append(anchor, this.entryFor(record.holding()));
    }
    this.moveRun(instruction, anchor);
  }

  /** @internal The records at the start of `source` come to follow `previous` in `target`. */
  noteMovedStart(source: Block, target: Block, previous: Instruction | null): void {
    this.moveRun(source, anchorAfter(previous, target));
  }

  /** @internal It is empty. Its run stays, because it is shared with the successors, and erased blocks may lead to it. */
  noteErasedBlock(block: Block): void {
    const run = this.runs.get(block);
    const lost: Run = { parts: run === undefined ? [] : [run], isLost: true };
    this.runs.set(block, lost);
    for (const successor of new Set(this.formerSuccessors.get(block))) {
      const own = this.runs.get(successor);
      if (own?.isLost) own.parts.push(lost);
      else this.runs.set(successor, { parts: own === undefined ? [lost] : [lost, own], isLost: false });
    }
    this.formerSuccessors.delete(block);
  }

  private moveRun(from: Instruction | Block, to: Instruction | Block): void {
    const run = this.runs.get(from);
    this.runs.delete(from);
    if (run !== undefined) this.append(to, run);
  }

  private append(anchor: Instruction | Block, part: Entry | Run): void {
    if (!this.runs.get(anchor)?.parts.push(part)) this.runs.set(anchor, { parts: [part], isLost: false });
  }

  private track(value: Value): TrackedValue {
    if (value.isConstant()) return new TrackedValue(value);
    if (!this.tracked.has(value)) this.tracked.set(value, new TrackedValue(value));
    return this.tracked.get(value)!;
  }

  private entryFor(record: DebugRecord): Entry {
    const { kind, value } = record;
    if (kind !== "assign" && value !== undefined) return { record, tracked: [this.track(value)], isRemoved: false };
    const tracked: TrackedValue[] = [];
    record.mapped((value) => void tracked.push(this.track(value)));
    return { record, tracked, isRemoved: false };
  }

  /** What an entry says now. Arithmetic can be added only to a first operand that stands alone. */
  private current({ record, tracked }: Entry): DebugRecord {
    const { owner } = this;
    const isAlone = record.value !== undefined;
    const [only] = tracked;
    if (isAlone && tracked.length === 1 && only.resolve(owner) === record.value && only.operations.length === 0)
      return record;
    let next = 0;
    const result = record.mapped(() => {
      const value = tracked[next].resolve(owner);
      return tracked[next++].operations.length === 0 || (next === 1 && isAlone) ? value : undefined;
    });
    if (result.value === undefined || tracked[0].operations.length === 0) return result;
    const { operations, fragment } = record.expression;
    const rest = operations.length > 0 || record.kind === "declare" ? operations : ["DW_OP_stack_value"];
    const expression = new DebugExpression([...tracked[0].operations, ...rest], fragment);
    return new DebugRecord(record.kind, result.operands.with(2, expression.toNode()));
  }

  private entriesOf(run: Run): Entry[] {
    const { parts } = run;
    if (parts.every((part) => "record" in part)) return parts.filter(({ isRemoved }) => !isRemoved);
    // From the last back, so that what a later record overrules can be left out.
    const entries: Entry[] = [];
    const seen = new Set<Run>();
    const assigned = new AssignedParts();
    const pending = parts.map((part): [Entry | Run, boolean] => [part, false]);
    for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
      const [part, isLost] = item;
      if ("parts" in part) {
        if (!seen.has(part)) for (const inner of part.parts) pending.push([inner, isLost || part.isLost]);
        seen.add(part);
      } else if (part.isRemoved || (isLost && part.record.variable === undefined)) continue;
      // A variable that is declared stays where it is, whichever way control comes.
      else if (part.record.kind === "declare" || part.record.variable === undefined) entries.push(part);
      else if (assigned.add(part.record) || (!isLost && namesArgument(part.record)))
        entries.push(isLost ? this.entryFor(part.record.holding()) : part);
    }
    parts.length = 0;
    for (const entry of entries.reverse()) parts.push(entry);
    return entries;
  }
}

/** A set of parts of variables. */
class AssignedParts {
  private readonly numbers = new Map<MetadataNode | undefined, number>();
  private readonly keys = new Set<string>();

  /** Says whether the record's part is new. */
  add({ variable, location, expression: { fragment } }: DebugRecord): boolean {
    const { keys } = this;
    const key = [this.numberOf(variable), this.numberOf(location?.node("inlinedAt")), fragment?.offset, fragment?.size];
    return keys.size < keys.add(key.join()).size;
  }

  private numberOf(node: MetadataNode | undefined): number {
    if (!this.numbers.has(node)) this.numbers.set(node, this.numbers.size);
    return this.numbers.get(node)!;
  }
}
