// How large the tiles of a complete band are, for the cache, and how far its loops are unrolled, for the registers.
import { LEAST_USEFUL_TRIPS } from "../model/domains.ts";
import type { Access, Statement } from "../model/scop.ts";
import type { Member } from "./band.ts";
import type { Graph } from "./graph.ts";
import { extentOf, motion } from "./locality.ts";
import type { Strip } from "./tree.ts";

/** What blocking aims at. */
export interface Machine {
  /** How many bytes of a cache one tile may fill. */
  readonly tileBytes: number;
  readonly registers: number;
  /** Whether to block loops however short they are. */
  readonly isEager: boolean;
}

/** The innermost side of a tile is this share of it, since long rows suit prefetchers and vector loops. */
const ROWS_IN_TILE = 64;
/** A loop that opens a cache line in each iteration finds this many still there the next time round. */
const STRIDED_ROW = 128;
const MAX_JAMMED_SIZE = 200;

/** The largest of the statements that every member advances. It decides for the group. */
function leaderOf({ statements }: Graph, band: readonly Member[]): Statement | undefined {
  const deepest = statements.filter((statement) => band.every(({ iterators }) => iterators.has(statement)));
  return deepest.sort((a, b) => b.size - a.size)[0];
}

const powerOfTwoBelow = (limit: number): number => 2 ** Math.max(1, Math.floor(Math.log2(limit)));

/**
 * The strips of a band's tiles. The outermost member is never cut: its iterations reuse the tile of the others, which
 * for a skewed band slides a little each time.
 */
export function tileStrips(graph: Graph, band: readonly Member[], { tileBytes }: Machine): Strip[] {
  const leader = leaderOf(graph, band);
  if (leader === undefined || band.length < 2) return [];
  const columns = band.map(({ iterators }) => iterators.get(leader)!);
  const streams = leader.accesses.filter((access) => motion(access, columns.at(-1)!) !== "fixed");
  const isStrided = streams.some((access) => motion(access, columns.at(-1)!) === "far");
  const reused = streams.filter((access) => motion(access, columns[0]) === "fixed").map(({ first }) => first.array);
  if (reused.length === 0 && !isStrided) return [];
  const bytes = [...new Set(reused)].reduce((sum, { elementSize }) => sum + elementSize, 0) || 8;
  const extents = columns.slice(1).map((column) => extentOf(graph.space, leader, column));
  // Two loops reuse only a vector, which fits unless it is known to be long.
  if (band.length === 2 && !isStrided && !band[1].isSkewed && !Number.isFinite(extents[0])) return [];
  let room = tileBytes / bytes;
  if (isStrided ? extents.at(-1)! <= 2 * STRIDED_ROW : extents.reduce((a, b) => a * b) <= 2 * room) return [];
  const strips: Strip[] = [];
  for (let i = extents.length - 1; i >= 0; i--) {
    const row = isStrided ? STRIDED_ROW : i === 0 ? room / 8 : tileBytes / 8 / ROWS_IN_TILE;
    const size = powerOfTwoBelow(i === extents.length - 1 ? row : Math.min(room ** (1 / (i + 1)), ROWS_IN_TILE));
    const isCut = extents[i] > 2 * size;
    if (isCut) strips.unshift({ hyperplane: band[i + 1].hyperplane, size });
    room /= isCut ? size : extents[i];
  }
  return strips;
}

/**
 * How many copies of each outer member of a band to jam into its innermost loop. Copies pay if they share a stream of
 * loads or stores, or if they give a loop that waits on its own results several independent chains.
 */
export function jamFactors(graph: Graph, band: readonly Member[], { registers, isEager }: Machine): number[] {
  const factors = band.slice(0, -1).map(() => 1);
  const leader = leaderOf(graph, band);
  if (leader === undefined || band.length < 2) return factors;
  if (graph.statements.some(({ steps }) => steps.some(({ kind }) => kind === "test"))) return factors;
  const columns = band.map(({ iterators }) => iterators.get(leader)!);
  const inner = columns.at(-1)!;
  const isLong = (column: number): boolean =>
    isEager || extentOf(graph.space, leader, column) >= 2 * LEAST_USEFUL_TRIPS;
  if (!isLong(inner)) return factors;
  const candidates = [...factors.keys()]
    .slice(-2)
    .filter((i) => isLong(columns[i]))
    .reverse();
  const isShared = (access: Access, i: number): boolean =>
    !band.some(({ isSkewed }) => isSkewed) &&
    motion(access, inner) !== "fixed" &&
    motion(access, columns[i]) === "fixed";
  const savesStores = (i: number): boolean => leader.accesses.some((each) => each.kind !== "read" && isShared(each, i));
  const chosen = candidates.filter((i) => leader.accesses.some((access) => isShared(access, i)));
  chosen.sort((a, b) => Number(savesStores(b)) - Number(savesStores(a)));
  if (chosen.length === 0) {
    const innermost = band.slice(0, -1).reduce((outer, { hyperplane }) => outer.within(hyperplane), graph);
    const movesOn = (i: number): boolean =>
      leader.accesses.every((each) => each.kind === "read" || motion(each, columns[i]) !== "fixed");
    if (innermost.isCarriedBy(band.at(-1)!.hyperplane)) chosen.push(...candidates.filter(movesOn).slice(0, 1));
  }
  const size = graph.statements.reduce((sum, statement) => sum + statement.size, 0);
  // Each copy keeps about one value in a register throughout the loop, and half of them are left for the rest.
  let copies = Math.min(MAX_JAMMED_SIZE / size, registers / 2);
  for (const i of chosen) {
    factors[i] = copies >= 4 ? 4 : copies >= 2 ? 2 : 1;
    copies /= factors[i];
  }
  return factors;
}
