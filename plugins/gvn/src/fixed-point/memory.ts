// Which store a load sees. Each location has memory states of its own, so a store elsewhere changes nothing. Where the
// states of a location meet at a join, a merge node stands for the phi that the location would have as a variable.
import {
  type AliasAnalysis,
  argumentLocation,
  blockOperationOf,
  type LinearAddress,
  type LocationHistory,
  locationOf,
  type MemoryState,
} from "@ordo/analysis";
import {
  type Block,
  constants,
  type Instruction,
  type LoadInstruction,
  readConstant,
  type Type,
  type Value,
} from "@ordo/core";
import { canExtract, filledConstant } from "../coerce.ts";
import { areEqual, Expression, type ExpressionTable } from "./expression.ts";
import type { Graph, Node } from "./graph.ts";

/** A typed location, and the loads of it that have the same writers. */
interface Cell {
  readonly address: LinearAddress;
  readonly type: Type;
  readonly size: number;
  /** The offset and the scales of the address. */
  readonly numbers: readonly number[];
  readonly history: LocationHistory;
  readonly readings: Map<MemoryState, Reading>;
  /** Whether another load or a write names the same place. */
  isShared: boolean;
}

/** The contents of a cell in one memory state. */
export interface Reading {
  readonly cell: Cell;
  readonly state: MemoryState;
  /** The node of a join whose incoming contents are followed. */
  merge: Node | undefined;
  /** For such a join, the reading at the end of each predecessor. */
  incoming: Map<Block, Reading> | undefined;
  /** Leads the class of these contents if nothing else is known to equal them. */
  own: Node | undefined;
}

/** How many joins above a load are followed into. Those beyond still number the load, as a state like any other. */
const MAX_MERGE_DEPTH = 4;
const MAX_MERGED_EDGES = 32;

const isBlock = (state: MemoryState): state is Block => !("kind" in state);

/** Numbers the contents of memory. */
export class Contents {
  private readonly graph: Graph;
  private readonly aliases: AliasAnalysis;
  private readonly table: ExpressionTable;
  private readonly cells = new Map<LocationHistory, Map<number, Cell>>();

  constructor(graph: Graph, aliases: AliasAnalysis, table: ExpressionTable) {
    this.graph = graph;
    this.aliases = aliases;
    this.table = table;
  }

  /** Finds what each load reads, and adds the edges to it. */
  connect(loads: readonly Node[]): void {
    const cells = loads.map(({ value }) => this.cellOf(value as LoadInstruction));
    for (let i = 0; i < loads.length; i++) {
      const load = loads[i].value as LoadInstruction;
      const reading = this.readingOf(cells[i], cells[i].history.stateIn(load.block, load), 0);
      loads[i].reading = reading;
      this.dependOnReading(loads[i], reading);
    }
  }

  private cellOf(load: LoadInstruction): Cell {
    const location = locationOf(load);
    const address = this.aliases.addressOf(load.pointer);
    const history = this.graph.memory.historyOf(location);
    const { type } = load;
    let byOffset = this.cells.get(history);
    if (byOffset === undefined) {
      byOffset = new Map();
      this.cells.set(history, byOffset);
    }
    const last = byOffset.get(address.offset);
    // Memory that is never written has one history, whatever its address.
    if (last?.type === type && !history.isReadOnly) {
      last.isShared = true;
      return last;
    }
    const numbers = [address.offset].concat(scalesOf(address));
    const cell = {
      address,
      type,
      size: location.size,
      numbers,
      history,
      readings: new Map(),
      isShared: history.hasOwnWriters,
    };
    byOffset.set(address.offset, cell);
    return cell;
  }

  private readingOf(cell: Cell, state: MemoryState, depth: number): Reading {
    let reading = cell.readings.get(state);
    if (reading !== undefined) return reading;
    reading = { cell, state, merge: undefined, incoming: undefined, own: undefined };
    cell.readings.set(state, reading);
    if (
      !isBlock(state) ||
      depth >= MAX_MERGE_DEPTH ||
      !this.isWorthFollowing(cell, state, depth) ||
      !this.canFollow(cell.address, state)
    )
      return reading;
    const merge = this.graph.add("merge", undefined, state);
    merge.reading = reading;
    merge.inputs.push(this.graph.blockNode(state));
    reading.merge = merge;
    reading.incoming = new Map();
    for (const from of state.predecessors) {
      const incoming = this.readingOf(cell, cell.history.stateIn(from, undefined), depth + 1);
      reading.incoming.set(from, incoming);
      merge.inputs.push(this.graph.branchOf(from));
      this.dependOnReading(merge, incoming);
    }
    this.dependOnAddress(merge, cell.address);
    return reading;
  }

  /** A lone load can only meet its own value again, round a loop. */
  private isWorthFollowing({ isShared }: Cell, join: Block, depth: number): boolean {
    return isShared || (depth === 0 && join.predecessors.some((from) => this.graph.tree.dominates(join, from)));
  }

  /** The address must be the same on every edge into the join. */
  private canFollow({ base, terms }: LinearAddress, join: Block): boolean {
    const { length } = join.predecessors;
    const isFixed = (value: Value): boolean => this.graph.tree.isAvailableAt(value, join.first!);
    return length > 1 && length <= MAX_MERGED_EDGES && isFixed(base) && terms.every(({ index }) => isFixed(index));
  }

  private dependOnAddress(node: Node, { base, terms }: LinearAddress): void {
    this.graph.dependOn(node, base);
    for (const { index } of terms) this.graph.dependOn(node, index);
  }

  private dependOnReading(node: Node, { cell, state, merge }: Reading): void {
    if (merge !== undefined) node.inputs.push(merge);
    else this.dependOnAddress(node, cell.address);
    const written = isBlock(state) ? undefined : writtenPointer(state);
    if (written === undefined) return;
    this.dependOnAddress(node, this.aliases.addressOf(written));
    if ((state as Instruction).kind === "store") this.graph.dependOn(node, (state as Instruction).operand(0));
  }

  /** The classes of an address's base and indices; `undefined` if one is not numbered yet. */
  private classesOf({ base, terms }: LinearAddress): Node[] | undefined {
    const classes = [this.graph.nodeOf(base).leader];
    for (let i = 0; i < terms.length; i++) classes.push(this.graph.nodeOf(terms[i].index).leader);
    return classes.includes(undefined) ? undefined : (classes as Node[]);
  }

  /** The expression that names these contents by their address and state alone. */
  expressionOf({ cell, state }: Reading): Expression | undefined {
    const classes = this.classesOf(cell.address);
    return classes && new Expression("load", cell.type, classes, state, cell.numbers);
  }

  /** How far into what the state's writer wrote the cell lies, if it lies wholly within. */
  offsetInWrite({ cell, state }: Reading): number | undefined {
    const pointer = isBlock(state) ? undefined : writtenPointer(state);
    if (pointer === undefined) return undefined;
    const writer = state as Instruction;
    const written = this.aliases.addressOf(pointer);
    const offset = cell.address.offset - written.offset;
    if (offset < 0 || written.terms.length !== cell.address.terms.length) return undefined;
    if (this.graph.nodeOf(written.base).leader !== this.graph.nodeOf(cell.address.base).leader) return undefined;
    const { size } = writer.kind === "store" ? locationOf(writer) : argumentLocation(writer as never, 0);
    if (offset + cell.size > size || size === Number.POSITIVE_INFINITY) return undefined;
    const [ours, theirs] = [this.classesOf(cell.address), this.classesOf(written)];
    return ours && theirs && areEqual(ours, theirs) && areEqual(scalesOf(cell.address), scalesOf(written))
      ? offset
      : undefined;
  }

  /** The class of the contents; `undefined` while something that they depend on is not numbered. */
  classOf(reading: Reading): Node | undefined {
    const { cell, state, merge } = reading;
    if (merge !== undefined) return merge.leader;
    const offset = this.offsetInWrite(reading);
    if (offset !== undefined && !isBlock(state) && state.kind === "store") {
      const stored = this.graph.nodeOf(state.value).leader;
      if (stored === undefined || state.value.type === cell.type) return stored;
      const part = stored.value?.isConstant()
        ? readConstant(stored.value, offset, cell.type, this.graph.fn.module.dataLayout)
        : undefined;
      if (part !== undefined) return this.graph.nodeOf(part);
      if (canExtract(state.value.type, cell.type))
        return this.intern(new Expression("part", cell.type, [stored], undefined, [offset]), reading);
    }
    const constant = this.constantContents(reading, offset);
    if (constant !== undefined) return this.graph.nodeOf(constant);
    const expression = this.expressionOf(reading);
    return expression && this.intern(expression, reading);
  }

  private intern(expression: Expression, reading: Reading): Node {
    const known = this.table.find(expression);
    if (known !== undefined) return known;
    reading.own ??= this.graph.add("fixed", undefined, undefined);
    return this.table.intern(expression, reading.own);
  }

  private constantContents({ cell, state }: Reading, offset: number | undefined): Value | undefined {
    const { address, type } = cell;
    if (isBlock(state)) {
      if (state !== this.graph.fn.entry) return undefined;
      return address.base.kind === "alloca" ? constants.undef(type) : this.readInitializer(address, 0, type);
    }
    if (state.kind !== "call") return undefined;
    if (state.intrinsic === "lifetime.start" && state.operand(0) === address.base) return constants.undef(type);
    if (offset === undefined) return undefined;
    const source = state.operand(1);
    if (blockOperationOf(state) === "fill") return filledConstant(source, type, this.graph.fn.module.dataLayout);
    return source.isConstant() ? this.readInitializer(this.aliases.addressOf(source), offset, type) : undefined;
  }

  private readInitializer(address: LinearAddress, displacement: number, type: Type): Value | undefined {
    const variable = this.graph.nodeOf(address.base).leader?.value;
    if (variable?.kind !== "variable" || !variable.isReadOnly || variable.definiteInitializer === undefined)
      return undefined;
    let offset = address.offset + displacement;
    for (const { index, scale, isZeroExtended } of address.terms) {
      const known = this.graph.nodeOf(index).leader?.value;
      if (known?.kind !== "int") return undefined;
      offset += scale * (isZeroExtended ? Number(known.value) : known.small);
    }
    return Number.isSafeInteger(offset)
      ? readConstant(variable.definiteInitializer, offset, type, this.graph.fn.module.dataLayout)
      : undefined;
  }
}

const NO_SCALES: readonly number[] = [];

/** Each scale, doubled to make room for how its index is extended. */
function scalesOf({ terms }: LinearAddress): readonly number[] {
  return terms.length === 0 ? NO_SCALES : terms.map(({ scale, isZeroExtended }) => 2 * scale + Number(isZeroExtended));
}

/** Where a plain store, copy or fill begins. */
function writtenPointer(writer: Instruction): Value | undefined {
  if (writer.kind === "store") return writer.isSimple ? writer.pointer : undefined;
  return blockOperationOf(writer) !== undefined && writer.operand(3) === constants.false
    ? writer.operand(0)
    : undefined;
}
