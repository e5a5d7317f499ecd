// Lowers a `switch` to a balanced tree of comparisons whose leaves are ranges, bit tests and jump tables. What remains
// as a `switch` is a jump table: its operand is a pointer-wide index, and it has a case for each from zero up.
import { type Block, Builder, constants, type SwitchInstruction, signBit, types, type Value } from "@ordo/core";
import { branchOnlyTo, branchWeights, setBranchWeights } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";

/** Consecutive values, read as signed, that lead to one block. */
interface Range {
  readonly low: bigint;
  high: bigint;
  readonly target: Block;
  weight: number;
}

/** Neighbouring ranges that one leaf decides between. */
interface Cluster {
  readonly form: "range" | "bits" | "table";
  readonly ranges: readonly Range[];
  readonly low: bigint;
  readonly high: bigint;
  readonly weight: number;
}

const LEAST_TABLE_RANGES = 4;
/** A table may have this many entries for each range that it replaces, besides those for cases. */
const TABLE_SLACK = 10;
const MOST_TESTS_IN_A_ROW = 3;

const weightOf = (items: readonly { weight: number }[]): number => items.reduce((sum, item) => sum + item.weight, 0);

/** Puts a block on the way to each target that has phis, so that any number of tests can lead there. */
function isolatePhiEdges(instruction: SwitchInstruction): void {
  const { block, successors } = instruction;
  const edges = new Map<Block, Block>();
  for (let i = 0; i < successors.length; i++) {
    const target = successors[i];
    if (target.first!.kind !== "phi") continue;
    if (edges.has(target)) target.removePhiEntries(block);
    else {
      edges.set(target, block.function.addBlock("", target));
      new Builder(edges.get(target)!).br(target).location = instruction.location;
    }
    instruction.setSuccessor(i, edges.get(target)!);
  }
  for (const [target, edge] of edges) target.renamePhiEntries(block, edge);
}

/** Replaces the instruction. */
export function lowerSwitch(instruction: SwitchInstruction, table: LegalityTable): void {
  const { block, cases } = instruction;
  const isUnreachable = (target: Block): boolean => target.firstNonPhi.kind === "unreachable";
  const hasDefault = !isUnreachable(instruction.defaultTarget);
  if (instruction.successors.every((target) => target === instruction.defaultTarget)) {
    branchOnlyTo(instruction, instruction.defaultTarget);
    return;
  }
  const weights = branchWeights(instruction);
  isolatePhiEdges(instruction);
  const { defaultTarget, successors } = instruction;
  const sorted = cases
    .map(
      ({ signed }, i): Range => ({
        low: signed,
        high: signed,
        target: successors[i + 1],
        weight: weights?.[i + 1] ?? 1,
      }),
    )
    .filter(({ target }) => target !== defaultTarget || !hasDefault)
    .sort((a, b) => (a.low < b.low ? -1 : 1));
  const ranges: Range[] = [];
  for (const range of sorted) {
    const last = ranges.at(-1);
    if (last?.target === range.target && last.high + 1n === range.low) {
      last.high = range.high;
      last.weight += range.weight;
    } else ranges.push(range);
  }
  const emitter = new SwitchEmitter(instruction, hasDefault, weights?.[0]);
  const limit = signBit(instruction.condition.type.bits);
  const mayUseTables = block.function.attributes.function.string("no-jump-tables") !== "true";
  instruction.erase();
  emitter.emitTree(block, formClusters(ranges, table.word.bits, mayUseTables), -limit, limit - 1n);
}

/** How many ranges from `start` on are dense enough for one table. It looks a little past the first gap that is not. */
function tableLength(ranges: readonly Range[], start: number): number {
  let best = 0;
  let allowed = 0n;
  for (let end = start; end < ranges.length && end - start <= 2 * best + 16; end++) {
    allowed += ranges[end].high - ranges[end].low + BigInt(TABLE_SLACK);
    if (ranges[end].high - ranges[start].low < allowed) best = end - start + 1;
  }
  return best;
}

/** How many ranges from `start` on fit in one word of bits, if that takes fewer tests than comparing. */
function bitTestLength(ranges: readonly Range[], start: number, wordBits: number): number {
  const targets = new Set<Block>();
  let best = 0;
  for (let end = start; end < ranges.length && ranges[end].high - ranges[start].low < wordBits; end++) {
    if (targets.add(ranges[end].target).size > MOST_TESTS_IN_A_ROW) break;
    if (end - start + 1 > 2 * targets.size) best = end - start + 1;
  }
  return best;
}

function formClusters(ranges: readonly Range[], wordBits: number, mayUseTables: boolean): Cluster[] {
  const clusters: Cluster[] = [];
  for (let start = 0; start < ranges.length; ) {
    const inBits = bitTestLength(ranges, start, wordBits);
    const inTable = mayUseTables ? tableLength(ranges, start) : 0;
    const form = inTable >= LEAST_TABLE_RANGES && inTable > inBits ? "table" : inBits > 0 ? "bits" : "range";
    const members = ranges.slice(start, start + (form === "table" ? inTable : form === "bits" ? inBits : 1));
    clusters.push({
      form,
      ranges: members,
      low: members[0].low,
      high: members.at(-1)!.high,
      weight: weightOf(members),
    });
    start += members.length;
  }
  return clusters;
}

class SwitchEmitter {
  private readonly value: Value;
  private readonly builder: Builder;
  /** Where other values go; `undefined` if there are none. */
  private readonly fallback: Block | undefined;
  private readonly fallbackWeight: number;
  private readonly isProfiled: boolean;
  private readonly following: Block | null;

  constructor(instruction: SwitchInstruction, hasDefault: boolean, fallbackWeight: number | undefined) {
    this.value = instruction.condition;
    this.builder = new Builder(instruction);
    this.fallback = hasDefault ? instruction.defaultTarget : undefined;
    this.fallbackWeight = fallbackWeight ?? 1;
    this.isProfiled = fallbackWeight !== undefined;
    this.following = instruction.block.next;
  }

  private newBlock(): Block {
    return this.builder.function.addBlock("", this.following);
  }

  private branch(
    condition: Value,
    ifTrue: Block,
    ifFalse: Block,
    weights: readonly number[],
    isTelling = this.isProfiled,
  ): void {
    const branch = this.builder.condBr(condition, ifTrue, ifFalse);
    if (isTelling) setBranchWeights(branch, weights);
  }

  /** Decides between the clusters in `block`, where the value is known to lie from `least` to `most`. */
  emitTree(block: Block, clusters: readonly Cluster[], least: bigint, most: bigint): void {
    this.builder.moveTo(block);
    if (clusters.length <= MOST_TESTS_IN_A_ROW) {
      this.emitRow(clusters, least, most);
      return;
    }
    // Balancing by weight, but never past a quarter, keeps the depth logarithmic.
    const total = weightOf(clusters);
    let middle = Math.ceil(clusters.length / 4);
    for (
      let below = weightOf(clusters.slice(0, middle));
      2 * below < total && 4 * (middle + 1) <= 3 * clusters.length;
      middle++
    ) {
      below += clusters[middle].weight;
    }
    const [lower, upper] = [clusters.slice(0, middle), clusters.slice(middle)];
    const [left, right] = [this.newBlock(), this.newBlock()];
    const pivot = upper[0].low;
    this.branch(this.builder.icmp("slt", this.value, pivot), left, right, [weightOf(lower), weightOf(upper)]);
    this.emitTree(left, lower, least, pivot - 1n);
    this.emitTree(right, upper, pivot, most);
  }

  private emitRow(clusters: readonly Cluster[], least: bigint, most: bigint): void {
    const { builder, value } = this;
    const isCovered =
      clusters.every((cluster, i) => cluster.low === (i === 0 ? least : clusters[i - 1].high + 1n)) &&
      clusters.at(-1)!.high === most;
    const ordered = clusters.toSorted((a, b) => b.weight - a.weight);
    ordered.forEach((cluster, i) => {
      const { form, low, high, ranges } = cluster;
      const isLast = i === ordered.length - 1;
      // Starting at zero saves a subtraction, but then the values below `low` must be known to be no case.
      const reach = form === "bits" ? high < builder.module.dataLayout.pointerBits : low <= 3n;
      const base = form !== "range" && low > 0n && reach && isLast && !isCovered ? 0n : low;
      const index = base === 0n || low === high ? value : builder.sub(value, base);
      let next: Block | undefined;
      if (!isLast || (this.fallback !== undefined && !isCovered)) {
        next = isLast ? this.fallback! : this.newBlock();
        const inside = form === "range" ? ranges[0].target : this.newBlock();
        const isInside = low === high ? builder.icmp("eq", value, low) : builder.icmp("ule", index, high - base);
        const weights = [cluster.weight, weightOf(ordered.slice(i + 1)) + this.fallbackWeight];
        this.branch(isInside, inside, next, weights, this.isProfiled || form === "table");
        if (form !== "range") builder.moveTo(inside);
      } else if (form === "range") builder.br(ranges[0].target);
      if (form === "table") this.emitTable(cluster, index, base);
      else if (form === "bits") this.emitBitTests(cluster, index, base);
      if (!isLast) builder.moveTo(next!);
    });
  }

  private emitTable({ ranges, high }: Cluster, index: Value, base: bigint): void {
    const { builder } = this;
    const targets: Block[] = new Array(Number(high - base) + 1).fill(this.fallback ?? ranges[0].target);
    const weights: number[] = targets.map(() => 0);
    for (const range of ranges) {
      targets.fill(range.target, Number(range.low - base), Number(range.high - base) + 1);
      weights[Number(range.low - base)] = range.weight;
    }
    const wide = builder.resize(index, builder.module.dataLayout.indexType, "zext");
    const table = builder.switch(
      wide,
      targets[0],
      targets.map((target, i) => [i, target]),
    );
    if (this.isProfiled) setBranchWeights(table, [0, ...weights]);
  }

  private emitBitTests({ ranges }: Cluster, index: Value, base: bigint): void {
    const { builder } = this;
    const groups = [...new Set(ranges.map(({ target }) => target))]
      .map((target) => ranges.filter((range) => range.target === target))
      .sort((a, b) => weightOf(b) - weightOf(a));
    const type = ranges.at(-1)!.high - base < 32n ? types.i32 : builder.module.dataLayout.indexType;
    const shift = builder.resize(index, type, "zext");
    groups.forEach((group, i) => {
      const next = i < groups.length - 1 ? this.newBlock() : this.fallback;
      if (next === undefined) {
        builder.br(group[0].target);
        return;
      }
      const mask = group.reduce((bits, { low, high }) => bits | ((2n << (high - base)) - (1n << (low - base))), 0n);
      const bit = builder.binary("and", builder.binary("lshr", constants.int(type, mask), shift), 1);
      const others = weightOf(groups.slice(i + 1).flat()) + this.fallbackWeight;
      this.branch(builder.icmp("ne", bit, 0), group[0].target, next, [weightOf(group), others]);
      builder.moveTo(next);
    });
  }
}
