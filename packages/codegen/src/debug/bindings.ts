// Which value of the IR each source variable has at each instruction: the debug records, carried forward along the
// edges. Where the predecessors of a block disagree, the variable has the phi that merges just their values, if there
// is one, and is otherwise not known.
//
// The result is a table for every instruction. It travels with the instruction's source location, so it stays true
// wherever the scheduler puts the code, and nothing has to stand among the instructions that could change them.
import {
  type Block,
  type DebugOperation,
  type DebugRecord,
  debugOperationsOf,
  type Fragment,
  type Instruction,
  type MetadataNode,
  type PhiInstruction,
  type Value,
} from "@ordo/core";
import { type SharedTable, SharedTables } from "./shared-table.ts";

/** A variable of one copy of a function, or a fragment of it. */
export interface Part {
  readonly index: number;
  readonly variable: MetadataNode;
  readonly inlinedAt: MetadataNode | undefined;
  readonly fragment: Fragment | undefined;
  /** All the parts of the variable. */
  readonly siblings: Part[];
  recordCount: number;
  /** In unoptimized code, the slot that it has for the whole function. */
  fixed: Binding | undefined;
}

/** The part is `operations` applied to `value`, or with `isAddress` is in memory there. Equal ones are one object. */
export interface Binding {
  readonly value: Value;
  readonly operations: readonly DebugOperation[];
  readonly isAddress: boolean;
  /** The same in terms of the operand of `value`, for where that is at hand and `value` is not. */
  readonly otherwise: Binding | undefined;
}

/** Stands for whatever a part has on entry to a block whose predecessors disagree. */
interface Join {
  readonly block: Block;
  binding: Binding | undefined;
}

/** By the index of a part. */
export type BindingTable = SharedTable<Binding | Join>;

type Assignment = readonly [part: Part, binding: Binding | undefined];

/** A variable in more fragments than this is not shown. */
const MAX_FRAGMENTS = 64;
const MAX_OPERANDS_DEEP = 3;
const MAX_ROUNDS = 32;
const MAX_PHIS_TRIED = 16;

const overlap = (a: Fragment | undefined, b: Fragment | undefined): boolean =>
  a === undefined || b === undefined || (a.offset < b.offset + b.size && b.offset < a.offset + a.size);

function keyOf(isAddress: boolean, operations: readonly DebugOperation[]): string {
  const kind = isAddress ? "address" : "value";
  return operations.length === 0 ? kind : `${kind} ${operations}`;
}

function slotDeclaredBy({ kind, value, expression: { operations } }: DebugRecord): Binding | undefined {
  const isSlot = kind === "declare" && value?.kind === "alloca" && value.isStatic;
  return isSlot ? { value, operations, isAddress: true, otherwise: undefined } : undefined;
}

/** What an entry of a table says. */
export function bindingOf(entry: Binding | Join | undefined): Binding | undefined {
  return entry !== undefined && "block" in entry ? entry.binding : entry;
}

/** The variables of one function. */
export class Bindings {
  readonly parts: Part[] = [];
  /** Every value that a variable has anywhere. */
  readonly byValue: Map<Value, Map<string, Binding>> = new Map();
  readonly tables: SharedTables<Binding | Join>;
  private readonly partsByCall = new Map<MetadataNode | undefined, Map<MetadataNode, Part[]>>();
  /** What the records before each instruction assign. */
  private readonly assignments = new Map<Instruction, Assignment[]>();
  private readonly onEntry = new Map<Block, BindingTable>();
  private readonly onExit = new Map<Block, BindingTable>();
  private readonly joins = new Map<Block, Map<number, Join>>();

  /** `blocks` are in reverse postorder. */
  constructor(blocks: readonly Block[], isOptimized: boolean) {
    this.readRecords(blocks, isOptimized);
    this.tables = new SharedTables(this.parts.length);
    if (this.isFixed) return;
    let rounds = 0;
    while (this.propagate(blocks) && rounds < MAX_ROUNDS) rounds++;
    if (rounds === MAX_ROUNDS) this.onEntry.clear();
    else for (const block of blocks) this.resolveJoins(block);
  }

  /** Whether every variable stays in one place. */
  get isFixed(): boolean {
    return this.parts.every(({ fixed }) => fixed !== undefined);
  }

  /** The table at an instruction, given that at the one before it in its block. */
  at(instruction: Instruction, previous: BindingTable): BindingTable {
    const { tables } = this;
    let table = instruction.previous === null ? this.onEntry.get(instruction.block) : previous;
    const assignments = this.assignments.get(instruction);
    if (assignments === undefined) return table;
    for (const [part, binding] of assignments) {
      if (part.siblings.length > MAX_FRAGMENTS) continue;
      for (const other of part.siblings) {
        if (overlap(part.fragment, other.fragment))
          table = tables.with(table, other.index, other === part ? binding : undefined);
      }
    }
    return table;
  }

  /** What the parameters are in the prologue, whatever the first statements assign to them. */
  onArrival(entry: Block): BindingTable {
    const seen = new Set<Part>();
    let table: BindingTable;
    for (const [part, binding] of [...entry].flatMap((instruction) => this.assignments.get(instruction) ?? [])) {
      const isArgument = binding?.value.kind === "argument" && part.variable.number("arg") && !part.inlinedAt;
      if (isArgument && !seen.has(part)) table = this.tables.with(table, part.index, binding);
      seen.add(part);
    }
    return table;
  }

  /** The variables of an inlined call end with its last instruction, which keeps the tables small. */
  private readRecords(blocks: readonly Block[], isOptimized: boolean): void {
    const records = blocks[0].function.debugRecords!;
    /** For each call that has code at or after the place in hand, the instruction after the last of that code. */
    const ends = new Map<MetadataNode | undefined, Instruction | null>().set(undefined, null);
    const found: { readonly part: Part; readonly record: DebugRecord; readonly instruction: Instruction }[] = [];
    let location: MetadataNode | undefined;
    for (let index = blocks.length - 1; index >= 0; index--) {
      for (let instruction = blocks[index].last; instruction !== null; instruction = instruction.previous) {
        let call = instruction.location === location ? undefined : instruction.location?.node("inlinedAt");
        for (; call !== undefined && !ends.has(call); call = call.node("inlinedAt")) ends.set(call, instruction.next);
        location = instruction.location;
        const before = records.before(instruction);
        for (let i = 0; i < before.length; i++) {
          const record = before[i];
          const inlinedAt = record.location?.node("inlinedAt");
          if (record.variable?.tag === "DILocalVariable" && ends.has(inlinedAt))
            found.push({ part: this.partOf(record, inlinedAt), record, instruction });
        }
      }
    }
    for (const { part, record, instruction } of found) {
      if (!isOptimized && part.recordCount === 1) part.fixed = slotDeclaredBy(record);
      if (part.fixed === undefined) this.assign(instruction, part, this.bindingFor(record, instruction));
    }
    for (const part of this.parts) {
      const end = part.fixed === undefined && ends.get(part.inlinedAt);
      if (end) this.assign(end, part, undefined);
    }
  }

  private assign(instruction: Instruction, part: Part, binding: Binding | undefined): void {
    if (!this.assignments.get(instruction)?.push([part, binding])) this.assignments.set(instruction, [[part, binding]]);
  }

  private partOf(record: DebugRecord, inlinedAt: MetadataNode | undefined): Part {
    const variable = record.variable!;
    const { fragment } = record.expression;
    if (!this.partsByCall.has(inlinedAt)) this.partsByCall.set(inlinedAt, new Map());
    const byVariable = this.partsByCall.get(inlinedAt)!;
    const siblings = byVariable.get(variable) ?? [];
    let part = siblings.find(
      (each) => each.fragment?.offset === fragment?.offset && each.fragment?.size === fragment?.size,
    );
    if (part === undefined && siblings.length > MAX_FRAGMENTS) return siblings[0];
    if (part === undefined) {
      part = { index: this.parts.length, variable, inlinedAt, fragment, siblings, recordCount: 0, fixed: undefined };
      if (siblings.push(part) === 1) byVariable.set(variable, siblings);
      this.parts.push(part);
    }
    part.recordCount++;
    return part;
  }

  private bindingFor(record: DebugRecord, { previous }: Instruction): Binding | undefined {
    const { kind, value, expression } = record;
    const [id, address, addressExpression] = record.operands.slice(3) as (MetadataNode | Value | undefined)[];
    if (kind === "assign" && address?.kind !== "node" && address?.isConstant() === false) {
      // The variable still has memory, which others may write to. That is right only if this assignment was made there.
      const isMade =
        previous?.getMetadata("DIAssignID") === id && (addressExpression as MetadataNode).operands?.length === 0;
      return isMade ? this.intern(address, [], true) : undefined;
    }
    return value && this.intern(value, expression.operations, kind === "declare");
  }

  private intern(value: Value, operations: readonly DebugOperation[], isAddress: boolean, depth = 0): Binding {
    if (!this.byValue.has(value)) this.byValue.set(value, new Map());
    const known = this.byValue.get(value)!;
    const key = keyOf(isAddress, operations);
    if (!known.has(key)) {
      const first = value.isInstruction() && depth < MAX_OPERANDS_DEEP ? debugOperationsOf(value) : undefined;
      const rest = operations.length > 0 || isAddress ? operations : ["DW_OP_stack_value"];
      const otherwise =
        first && this.intern((value as Instruction).operand(0), [...first, ...rest], isAddress, depth + 1);
      known.set(key, { value, operations, isAddress, otherwise });
    }
    return known.get(key)!;
  }

  /** Goes over the blocks once, and says whether anything changed. A part that has met a join there keeps it. */
  private propagate(blocks: readonly Block[]): boolean {
    const { tables, onEntry, onExit } = this;
    let hasChanged = false;
    for (const block of blocks) {
      const [first, ...others] = block.predecessors.filter((each) => onExit.has(each)).map((each) => onExit.get(each));
      let table = first;
      for (const other of others)
        table = tables.merge(table, other, (index, a, b) => a && b && this.joinOf(block, index));
      if (onEntry.has(block)) {
        const old = onEntry.get(block);
        table = tables.merge(old, table, (index, a, b) => a && b && (this.joins.get(block)?.get(index) ?? b));
        if (table === old) continue;
      }
      hasChanged = true;
      onEntry.set(block, table);
      for (const instruction of block) table = this.at(instruction, table);
      onExit.set(block, table);
    }
    return hasChanged;
  }

  private joinOf(block: Block, index: number): Join {
    if (!this.joins.has(block)) this.joins.set(block, new Map());
    const joins = this.joins.get(block)!;
    if (!joins.has(index)) joins.set(index, { block, binding: undefined });
    return joins.get(index)!;
  }

  private resolveJoins(block: Block): void {
    const joins = this.joins.get(block);
    if (joins === undefined) return;
    const { predecessors } = block;
    const phis = new Map<Value, PhiInstruction[]>();
    for (const phi of block.phis) {
      const first = phi.incomingFor(predecessors[0]);
      if (!phis.get(first)?.push(phi)) phis.set(first, [phi]);
    }
    for (const [index, join] of joins) {
      const incoming = predecessors.map((each) => bindingOf(this.tables.get(this.onExit.get(each), index)));
      const [first] = incoming;
      if (first === undefined || incoming.every((each) => each === first)) join.binding = first;
      else {
        const { operations, isAddress } = first;
        const gives = (phi: PhiInstruction, i: number): boolean =>
          incoming[i] !== undefined &&
          incoming[i] === this.byValue.get(phi.incomingFor(predecessors[i]))?.get(keyOf(isAddress, operations));
        const phi = phis
          .get(first.value)
          ?.slice(0, MAX_PHIS_TRIED)
          .find((each) => incoming.every((_, i) => gives(each, i)));
        join.binding = phi && this.intern(phi, operations, isAddress);
      }
    }
  }
}
