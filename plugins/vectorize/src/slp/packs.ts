// Packs: scalars that become the lanes of one vector. A pack of like operations leads to the packs of their operands,
// and ends at adjacent loads, or at values that must be put into their lanes one by one. No lane is ever extracted: a
// scalar that something else uses stays, and then saves nothing.
import type { AliasAnalysis } from "@ordo/analysis";
import {
  Builder,
  type Instruction,
  type LoadInstruction,
  type StoreInstruction,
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
} from "../lanes.ts";
import { operationCost, scalarCost, type Uniformity } from "../prices.ts";
import { lastOfMovable } from "./motion.ts";

const MAX_PACKS = 64;

interface Pack {
  readonly scalars: readonly Value[];
  readonly kind: "gather" | "load" | "operation";
  operands: readonly Pack[];
  /** Where a pack of loads reads. */
  readonly position: Instruction | undefined;
  vector: Value | undefined;
}

const isRepeated = (scalars: readonly Value[]): boolean => scalars.every((scalar) => scalar === scalars[0]);
const fitsLane = ({ type }: Value): boolean => type === types.i1 || isLaneType(type);

function hasLaneForm(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (kind === "call") return isLaneIntrinsic(instruction);
  return instruction.isBinary() || instruction.isCast() || ["icmp", "fcmp", "select", "fneg"].includes(kind);
}

function isAlike(first: Instruction, other: Instruction): boolean {
  if (first.kind !== other.kind || first.operand(0).type !== other.operand(0).type) return false;
  const [own, theirs] = [operationOf(first), operationOf(other)];
  return own.name === theirs.name && own.predicate === theirs.predicate && hasLaneForm(other);
}

function uniformityOf({ scalars }: Pack): Uniformity {
  return !isRepeated(scalars) ? "varying" : scalars[0].isConstant() ? "constant" : "uniform";
}

/** The packs that make the values of some stores. */
export class PackTree {
  /** What making the root's vector costs. */
  vectorCost = 0;
  private readonly stores: readonly StoreInstruction[];
  private readonly aliasing: AliasAnalysis;
  private readonly costs: TargetCosts;
  private readonly packs: Pack[] = [];
  private readonly byFirstLane = new Map<Value, Pack>();
  private readonly root: Pack;

  constructor(stores: readonly StoreInstruction[], aliasing: AliasAnalysis, costs: TargetCosts) {
    this.stores = stores;
    this.aliasing = aliasing;
    this.costs = costs;
    this.root = this.pack(stores.map(({ value }) => value));
  }

  /** What the stores cost, with the scalars that die with them. */
  savedCost(): number {
    const dying = new Set<Value>(this.stores);
    const gathered = new Set(this.packs.flatMap(({ kind, scalars }) => (kind === "gather" ? scalars : [])));
    const pending = this.stores.map(({ value }) => value);
    let cost = this.stores.length;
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

  private writeAnew(builder: Builder, { kind, scalars, operands, position }: Pack): Value {
    const type = this.vectorOf(scalars[0].type);
    if (kind === "load") {
      const { pointer, align } = scalars[0] as LoadInstruction;
      return new Builder(position!).load(type, pointer, { align });
    }
    if (kind === "operation") {
      const flags = (scalars as Instruction[]).reduce((shared, scalar) => shared & scalar.flags, -1);
      const inputs = operands.map((operand) => this.write(builder, operand));
      return applyOperation(builder, { ...operationOf(scalars[0] as Instruction), flags }, inputs, type);
    }
    return isRepeated(scalars) ? broadcast(builder, scalars[0], scalars.length) : gather(builder, scalars);
  }

  private vectorOf(type: Type): Type {
    return types.vector(type, this.stores.length);
  }

  private pack(scalars: readonly Value[]): Pack {
    const known = this.byFirstLane.get(scalars[0]);
    if (known?.scalars.every((scalar, lane) => scalar === scalars[lane])) return known;
    const members = this.likeInstructions(scalars);
    const position = members?.[0].kind === "load" ? this.positionOfLoads(members as LoadInstruction[]) : undefined;
    const kind =
      position !== undefined ? "load" : members !== undefined && hasLaneForm(members[0]) ? "operation" : "gather";
    const pack: Pack = { scalars, kind, operands: [], position, vector: undefined };
    this.packs.push(pack);
    if (known === undefined || known.kind === "gather") this.byFirstLane.set(scalars[0], pack);
    if (kind === "operation") pack.operands = this.operandsOf(members!).map((operands) => this.pack(operands));
    const cost = this.costOf(pack);
    this.vectorCost += cost;
    return pack;
  }

  private likeInstructions(scalars: readonly Value[]): readonly Instruction[] | undefined {
    const { block } = this.stores[0];
    if (this.packs.length >= MAX_PACKS || new Set(scalars).size < scalars.length) return undefined;
    if (!scalars.every((scalar): scalar is Instruction => scalar.isInstruction() && scalar.block === block))
      return undefined;
    const [first] = scalars;
    if (first.kind === "load")
      return scalars.every((scalar) => scalar.kind === "load" && scalar.isSimple) ? scalars : undefined;
    if (!hasLaneForm(first) || !inputsOf(first).every(fitsLane)) return undefined;
    return scalars.every((scalar) => isAlike(first, scalar)) ? scalars : undefined;
  }

  private positionOfLoads(loads: readonly LoadInstruction[]): Instruction | undefined {
    const [{ pointer, type }] = loads;
    const size = loads[0].function.module.dataLayout.storeSizeOf(type);
    const isAdjacent =
      isLaneType(type) && loads.every((load, lane) => this.aliasing.distance(pointer, load.pointer) === lane * size);
    return isAdjacent ? lastOfMovable(loads, this.aliasing, this.stores) : undefined;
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
    for (const row of members[0].isCommutative ? rows : []) {
      const straight = this.affinity(a, row[0]) + this.affinity(b, row[1]);
      if (this.affinity(a, row[1]) + this.affinity(b, row[0]) > straight) row.reverse();
    }
    return rows[0].map((_, i) => rows.map((row) => row[i]));
  }

  private costOf({ kind, scalars, operands }: Pack): number {
    const { costs } = this;
    const type = this.vectorOf(scalars[0].type);
    if (kind === "load") return costs.operationCost("load", type);
    if (kind === "operation") {
      const { name } = operationOf(scalars[0] as Instruction);
      const operandType = name === "select" ? type : this.vectorOf(operands[0].scalars[0].type);
      return operationCost(costs, name, type, operandType, uniformityOf(operands.at(-1)!));
    }
    const insertions = scalars.filter((scalar) => !isLiteral(scalar)).length;
    return costs.operationCost("insertelement", type) * (isRepeated(scalars) ? Math.min(insertions, 1) : insertions);
  }
}
