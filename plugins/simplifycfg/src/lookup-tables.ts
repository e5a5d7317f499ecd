// Replacing a switch that only picks constants by arithmetic, a bit mask or a load from a table.
import {
  type Block,
  Builder,
  type Constant,
  constants,
  Flag,
  type IntConstant,
  type PhiInstruction,
  type SwitchInstruction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import type { Simplifier } from "./simplifier.ts";
import { isDeadEnd } from "./switches.ts";

const MIN_CASES = 3;
const MIN_DENSITY = 0.4;
const MAX_TABLES = 4;

/** The block that an edge of the switch comes to, and the block from which it does, passing one that only jumps. */
function arrival(head: Block, target: Block): { join: Block; from: Block } {
  const { first } = target;
  return first?.kind === "br" ? { join: first.target, from: target } : { join: target, from: head };
}

function fitsInTable(value: Value): value is Constant {
  if (value.kind === "variable" || value.kind === "function") return value.threadLocal === "none";
  return (
    value.kind === "int" ||
    value.kind === "float" ||
    value.kind === "null" ||
    value.kind === "undef" ||
    value.kind === "poison"
  );
}

/** What the phis of `join` take when the switch goes to `target`, if that leads there. */
function resultsOf(head: Block, target: Block, join: Block, phis: readonly PhiInstruction[]): Value[] | undefined {
  const edge = arrival(head, target);
  return edge.join === join ? phis.map((phi) => phi.incomingFor(edge.from)) : undefined;
}

function linearLookup(builder: Builder, index: Value, column: readonly IntConstant[]): Value | undefined {
  const { type, value: first } = column[0];
  const step = column[1].value - first;
  if (column.some((entry, i) => entry.value !== BigInt.asUintN(type.bits, first + step * BigInt(i)))) return undefined;
  return builder.add(builder.mul(builder.resize(index, type, "zext"), constants.int(type, step)), first);
}

function maskLookup(builder: Builder, index: Value, column: readonly IntConstant[]): Value | undefined {
  const { type } = column[0];
  const bits = type.bits * column.length;
  if (bits > builder.module.dataLayout.pointerBits) return undefined;
  const word = types.int(bits <= 32 ? 32 : 64);
  const mask = column.reduceRight((packed, entry) => (packed << BigInt(type.bits)) | entry.value, 0n);
  const shift = builder.mul(builder.resize(index, word, "zext"), type.bits);
  return builder.resize(builder.binary("lshr", constants.int(word, mask), shift), type, "zext");
}

function tableLookup(builder: Builder, index: Value, column: readonly Constant[], type: Type): Value {
  const { module } = builder;
  const isOddWidth = type.kind === "int" && type.bits < 8;
  const element = isOddWidth ? types.i8 : type;
  const entries = column.map((entry) =>
    isOddWidth && entry.kind === "int" ? constants.int(element, entry.value) : entry,
  );
  const initializer = constants.aggregate(types.array(element, column.length), entries);
  const name = module.uniqueName(`switch.table.${builder.function.name}`);
  const table = module.addVariable(name, initializer.type, { initializer, linkage: "private", isReadOnly: true });
  table.unnamedAddress = "unnamed_addr";
  table.align = module.dataLayout.alignOf(element);
  const address = builder.gep(
    element,
    table,
    [builder.resize(index, module.dataLayout.indexType, "zext")],
    Flag.InBounds,
  );
  const loaded = builder.load(element, address);
  return isOddWidth ? builder.cast("trunc", loaded, type) : loaded;
}

function lookUp(builder: Builder, index: Value, entries: readonly Value[], type: Type): Value {
  if (entries.every((entry) => entry === entries[0])) return entries[0];
  const column = (entries as Constant[]).map((entry) =>
    entry.kind === "undef" || entry.kind === "poison" ? constants.zero(type) : entry,
  );
  const integers = column.every((entry) => entry.kind === "int") ? column : undefined;
  return (
    (integers && (linearLookup(builder, index, integers) ?? maskLookup(builder, index, integers))) ??
    tableLookup(builder, index, column, type)
  );
}

/** One row of results for each value from the least case up, or `undefined` if the switch does not suit a table. */
function tabulate(
  instruction: SwitchInstruction,
  least: bigint,
  size: number,
  join: Block,
  phis: readonly PhiInstruction[],
): Value[][] | undefined {
  const { block, cases, successors, defaultTarget } = instruction;
  const hole = resultsOf(block, isDeadEnd(defaultTarget) ? successors[1] : defaultTarget, join, phis);
  const rows: (Value[] | undefined)[] = new Array(size).fill(hole);
  for (let i = 0; i < cases.length; i++)
    rows[Number(cases[i].signed - least)] = resultsOf(block, successors[i + 1], join, phis);
  if (!rows.every((row) => row !== undefined)) return undefined;
  const varying = phis
    .map((_, column) => column)
    .filter((column) => rows.some((row) => row[column] !== rows[0][column]));
  const isConstant = varying.every((column) => rows.every((row) => fitsInTable(row[column])));
  return isConstant && varying.length > 0 && varying.length <= MAX_TABLES ? rows : undefined;
}

/** Replaces the switch that ends a block by a range check and a lookup. */
export function formLookupTable(head: Block, simplifier: Simplifier): boolean {
  const instruction = head.terminator as SwitchInstruction;
  const { cases, condition, defaultTarget, successors } = instruction;
  if (!simplifier.options["lookup-tables"] || cases.length < MIN_CASES) return false;
  const { join } = arrival(head, successors[1]);
  if (join.first!.kind !== "phi" || head.function.attributes.function.string("no-jump-tables") === "true") return false;
  const values = cases.map((value) => value.signed).sort((a, b) => (a < b ? -1 : 1));
  const size = Number(values[values.length - 1] - values[0]) + 1;
  const phis = [...join.phis];
  const isCompact =
    size * MIN_DENSITY <= cases.length ||
    (phis.length === 1 && size * (phis[0].type.bits || 64) <= head.function.module.dataLayout.pointerBits);
  const rows = isCompact ? tabulate(instruction, values[0], size, join, phis) : undefined;
  if (rows === undefined) return false;

  const builder = new Builder(instruction);
  const index = values[0] === 0n ? condition : builder.add(condition, -values[0]);
  const isInRange =
    isDeadEnd(defaultTarget) || size >= 2 ** condition.type.bits ? constants.true : builder.icmp("ult", index, size);
  const lookup = head.function.addBlock("switch.lookup", head.next);
  builder.moveTo(lookup);
  phis.forEach((phi, column) => {
    phi.addIncoming(
      lookUp(
        builder,
        index,
        rows.map((row) => row[column]),
        phi.type,
      ),
      lookup,
    );
  });
  builder.br(join);
  simplifier.revisitAll([...successors, lookup, join]);
  for (const target of successors.slice(1)) target.removePhiEntries(head);
  instruction.erase();
  builder.moveTo(head).condBr(isInRange, lookup, defaultTarget);
  return true;
}
