// Packs: scalars that become the lanes of one vector. A pack of like operations leads to the packs of their operands,
// and ends at neighbouring loads in any order, or at values that must be put into their lanes one by one. No lane is ever
// extracted: a scalar that something else uses stays, and then saves nothing.
import type { AliasAnalysis } from "@ordo/analysis";
import {
  Builder,
  type Instruction,
  type LoadInstruction,
  type TargetCosts,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import {
  applyOperation,
  broadcast,
  gather,
  inputsOf,
  isLaneIntrinsic,
  isLaneType,
  isLiteral,
  operationOf,
  shuffle,
} from "../lanes.ts";
import { operationCost, permutationCost, scalarCost, type Uniformity } from "../prices.ts";
import { lastOfMovable } from "./motion.ts";

const MAX_PACKS = 64;
/** Costs are rough, and a vector load waits if its lanes were stored one by one just before. */
export const MARGIN_OVER_SCALAR = 0.75;

/** How a pack of loads is read: as one or two vectors of `width` elements, which cover the lanes and end with them. */
interface Window {
  readonly position: Instruction;
  readonly lowest: LoadInstruction;
  /** For each lane, how many elements it lies past the lowest. */
  readonly indices: readonly number[];
  readonly width: number;
  /** The index at which the second vector begins, or 0 if there is none. */
  readonly second: number;
}

interface Pack {
  readonly scalars: readonly Value[];
  readonly kind: "gather" | "load" | "operation";
  operands: readonly Pack[];
  readonly window: Window | undefined;
  vector: Value | undefined;
}

/** Operations that may share a pack, as in a butterfly or a complex product. Both are then done in all lanes. */
const OPPOSITES: Readonly<Record<string, string>> = { add: "sub", sub: "add", fadd: "fsub", fsub: "fadd" };

/** Whether two values are of kinds that may share a pack. */
export const areAkin = (a: Value, b: Value): boolean =>
  a.type === b.type && (a.kind === b.kind || OPPOSITES[a.kind] === b.kind);

const isInOrder = ({ indices }: Window): boolean => indices.every((index, lane) => index === lane);
const isRepeated = (scalars: readonly Value[]): boolean => scalars.every((scalar) => scalar === scalars[0]);
const fitsLane = ({ type }: Value): boolean => type === types.i1 || isLaneType(type);

function hasLaneForm(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (kind === "call") return isLaneIntrinsic(instruction);
  return instruction.isBinary() || instruction.isCast() || ["icmp", "fcmp", "select", "fneg"].includes(kind);
}

function isAlike(first: Instruction, other: Instruction): boolean {
  if (OPPOSITES[first.kind] === other.kind) return first.type === other.type;
  if (first.kind !== other.kind || first.operand(0).type !== other.operand(0).type) return false;
  const [own, theirs] = [operationOf(first), operationOf(other)];
  return own.name === theirs.name && own.predicate === theirs.predicate && hasLaneForm(other);
}

function uniformityOf({ scalars }: Pack): Uniformity {
  return !isRepeated(scalars) ? "varying" : scalars[0].isConstant() ? "constant" : "uniform";
}

/** One instruction for each kind in a pack of operations. */
function variantsOf(scalars: readonly Value[]): Instruction[] {
  const other = scalars.find(({ kind }) => kind !== scalars[0].kind);
  return (other === undefined ? [scalars[0]] : [scalars[0], other]) as Instruction[];
}

function readWindow(window: Window): Value {
  const { position, lowest, indices, width, second } = window;
  const builder = new Builder(position);
  const type = types.vector(lowest.type, width);
  const low = builder.load(type, lowest.pointer, { align: lowest.align });
  if (isInOrder(window)) return low;
  const bytes = second * builder.module.dataLayout.storeSizeOf(lowest.type);
  const high = second > 0 ? builder.load(type, builder.offset(lowest.pointer, bytes), { align: 1 }) : undefined;
  const source = (lane: number): number => (indices[lane] < width ? indices[lane] : indices[lane] - second + width);
  return shuffle(builder, indices.length, source, low, high);
}

/** The packs that make one vector of some values, which `consumers` use and need not use any more. */
export class PackTree {
  /** What making the root's vector costs. */
  vectorCost = 0;
  private readonly consumers: readonly Instruction[];
  private readonly lanes: number;
  private readonly aliasing: AliasAnalysis;
  private readonly costs: TargetCosts;
  private readonly packs: Pack[] = [];
  private readonly byFirstLane = new Map<Value, Pack>();
  private attempts = 0;
  private readonly root: Pack;

  constructor(
    values: readonly Value[],
    consumers: readonly Instruction[],
    aliasing: AliasAnalysis,
    costs: TargetCosts,
  ) {
    this.consumers = consumers;
    this.lanes = values.length;
    this.aliasing = aliasing;
    this.costs = costs;
    this.root = this.pack(values);
  }

  /** Whether the values are only loaded, in no other order. */
  get isPlainCopy(): boolean {
    const { scalars, window } = this.root;
    return scalars[0].kind === "load" && (window === undefined || isInOrder(window));
  }

  /** What the scalars cost that die with the consumers. */
  savedCost(): number {
    const dying = new Set<Value>(this.consumers);
    const gathered = new Set(this.packs.flatMap(({ kind, scalars }) => (kind === "gather" ? scalars : [])));
    const pending = [...this.root.scalars];
    let cost = 0;
    for (const value of pending) {
      if (!value.isInstruction() || dying.has(value) || gathered.has(value)) continue;
      let use = value.firstUse;
      while (use !== null && dying.has(use.user)) use = use.next;
      if (use !== null) continue;
      dying.add(value);
      cost += scalarCost(value, this.costs);
      if (value.kind !== "load") pending.push(...inputsOf(value));
    }
    return cost;
  }

  /** Makes the root's vector. */
  write(builder: Builder, pack: Pack = this.root): Value {
    pack.vector ??= this.writeAnew(builder, pack);
    return pack.vector;
  }

  private writeAnew(builder: Builder, { kind, scalars, operands, window }: Pack): Value {
    const type = this.vectorOf(scalars[0].type);
    if (window !== undefined) return readWindow(window);
    if (kind === "operation") {
      const flags = (scalars as Instruction[]).reduce((shared, scalar) => shared & scalar.flags, -1);
      const inputs = operands.map((operand) => this.write(builder, operand));
      const [first, other] = variantsOf(scalars).map((each) =>
        applyOperation(builder, { ...operationOf(each), flags }, inputs, type),
      );
      const source = (lane: number): number => lane + (scalars[lane].kind === scalars[0].kind ? 0 : scalars.length);
      return other === undefined ? first : shuffle(builder, scalars.length, source, first, other);
    }
    return isRepeated(scalars) ? broadcast(builder, scalars[0], scalars.length) : gather(builder, scalars);
  }

  private vectorOf(type: Type): Type {
    return types.vector(type, this.lanes);
  }

  private pack(scalars: readonly Value[]): Pack {
    const known = this.byFirstLane.get(scalars[0]);
    if (known?.scalars.every((scalar, lane) => scalar === scalars[lane])) return known;
    const members = this.likeInstructions(scalars);
    const window = members?.[0].kind === "load" ? this.windowOf(members as LoadInstruction[]) : undefined;
    const kind =
      window !== undefined ? "load" : members !== undefined && hasLaneForm(members[0]) ? "operation" : "gather";
    const [count, costBefore] = [this.packs.length, this.vectorCost];
    const pack = this.add({ scalars, kind, operands: [], window, vector: undefined }, members);
    if (kind !== "operation" || pack.operands.some((operand) => operand.kind !== "gather")) return pack;
    // Putting the results into their lanes may cost less than putting the operands there.
    const gathered: Pack = { ...pack, kind: "gather", operands: [] };
    const scalarWork = members!.reduce((sum, member) => sum + scalarCost(member, this.costs), 0);
    if (this.vectorCost - costBefore <= this.costOf(gathered) + scalarWork) return pack;
    for (const undone of this.packs.splice(count)) {
      if (this.byFirstLane.get(undone.scalars[0]) === undone) this.byFirstLane.delete(undone.scalars[0]);
    }
    this.vectorCost = costBefore;
    return this.add(gathered, members);
  }

  private add(pack: Pack, members: readonly Instruction[] | undefined): Pack {
    const [first] = pack.scalars;
    this.packs.push(pack);
    this.attempts++;
    if ((this.byFirstLane.get(first)?.kind ?? "gather") === "gather") this.byFirstLane.set(first, pack);
    if (pack.kind === "operation") pack.operands = this.operandsOf(members!).map((operands) => this.pack(operands));
    const cost = this.costOf(pack);
    this.vectorCost += cost;
    return pack;
  }

  private likeInstructions(scalars: readonly Value[]): readonly Instruction[] | undefined {
    const { block } = this.consumers[0];
    if (this.attempts >= MAX_PACKS || isRepeated(scalars)) return undefined;
    if (!scalars.every((scalar): scalar is Instruction => scalar.isInstruction() && scalar.block === block))
      return undefined;
    const [first] = scalars;
    if (first.kind === "load")
      return scalars.every((scalar) => scalar.kind === "load" && scalar.isSimple) ? scalars : undefined;
    if (new Set(scalars).size < scalars.length) return undefined;
    if (!hasLaneForm(first) || !inputsOf(first).every(fitsLane)) return undefined;
    return scalars.every((scalar) => isAlike(first, scalar)) ? scalars : undefined;
  }

  /** The elements between two that are loaded belong to the same object, so they can be read too. */
  private windowOf(loads: readonly LoadInstruction[]): Window | undefined {
    const [{ pointer, type }] = loads;
    if (!isLaneType(type)) return undefined;
    const size = loads[0].function.module.dataLayout.storeSizeOf(type);
    const places = loads.map((load) => (this.aliasing.distance(pointer, load.pointer) ?? Number.NaN) / size);
    const indices = places.map((place) => place - Math.min(...places));
    const span = Math.max(...indices) + 1;
    if (!indices.every(Number.isInteger) || span < 2 || span > 2 * loads.length) return undefined;
    const width = Math.min(loads.length, 2 ** Math.floor(Math.log2(span)));
    const position = lastOfMovable([...new Set(loads)], this.aliasing, this.consumers);
    return position && { position, lowest: loads[indices.indexOf(0)], indices, width, second: span - width };
  }

  /** How well two values would do in one pack. */
  private affinity(a: Value, b: Value): number {
    if (a === b) return 2;
    if (a.kind !== b.kind) return 0;
    return a.kind === "load" && b.kind === "load" && this.aliasing.distance(a.pointer, b.pointer) !== undefined ? 2 : 1;
  }

  /** For each operand, its value in every lane. A commutative operation takes the order that suits the first lane. */
  private operandsOf(members: readonly Instruction[]): Value[][] {
    const rows = members.map(inputsOf);
    const [a, b] = rows[0];
    for (const row of rows.filter((_, lane) => members[lane].isCommutative)) {
      const straight = this.affinity(a, row[0]) + this.affinity(b, row[1]);
      if (this.affinity(a, row[1]) + this.affinity(b, row[0]) > straight) row.reverse();
    }
    return rows[0].map((_, i) => rows.map((row) => row[i]));
  }

  private costOf({ kind, scalars, operands, window }: Pack): number {
    const { costs } = this;
    const type = this.vectorOf(scalars[0].type);
    if (window !== undefined) {
      const loads = (window.second > 0 ? 2 : 1) * costs.operationCost("load", type);
      return isInOrder(window) ? loads : loads * (1 + permutationCost(costs, type));
    }
    if (kind === "operation") {
      const { name } = operationOf(scalars[0] as Instruction);
      const operandType = name === "select" ? type : this.vectorOf(operands[0].scalars[0].type);
      const cost = operationCost(costs, name, type, operandType, uniformityOf(operands.at(-1)!));
      return variantsOf(scalars).length > 1 ? 2 * cost + permutationCost(costs, type) : cost;
    }
    const insertions = scalars.filter((scalar) => !isLiteral(scalar)).length;
    return costs.operationCost("insertelement", type) * (isRepeated(scalars) ? Math.min(insertions, 1) : insertions);
  }
}
