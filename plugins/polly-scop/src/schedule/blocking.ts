// How large the tiles of a complete band are, for the cache, and how far its loops are unrolled, for the registers.
import { plus } from "../form.ts";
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
  readonly hasVectors: boolean;
  /** Whether to block loops however short they are. */
  readonly isEager: boolean;
}

/** The innermost side of a tile is this share of it, since long rows suit prefetchers and vector loops. */
const ROWS_IN_TILE = 64;
/** A loop that opens a cache line in each iteration finds this many still there the next time round. */
const STRIDED_ROW = 128;
const MAX_JAMMED_SIZE = 200;
const MAX_JAM_FACTOR = 4;
const MAX_WAVEFRONT = 8;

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

/** The outer members of a band that are worth jamming into its innermost loop, best first, and why. */
interface Jamming {
  readonly members: readonly number[];
  /** Whether copies pay only because a loop that waits on its own results gets several independent chains. */
  readonly hidesLatency: boolean;
}

function jammingOf(graph: Graph, band: readonly Member[], { isEager }: Machine): Jamming {
  const none = { members: [], hidesLatency: false };
  const leader = leaderOf(graph, band);
  if (leader === undefined || band.length < 2) return none;
  if (graph.statements.some(({ steps }) => steps.some(({ kind }) => kind === "test"))) return none;
  const columns = band.map(({ iterators }) => iterators.get(leader)!);
  const inner = columns.at(-1)!;
  const isLong = (column: number): boolean =>
    isEager || extentOf(graph.space, leader, column) >= 2 * LEAST_USEFUL_TRIPS;
  if (!isLong(inner)) return none;
  const candidates = [band.length - 2, band.length - 3].filter((i) => i >= 0 && isLong(columns[i]));
  const isShared = (access: Access, i: number): boolean =>
    !band.some(({ isSkewed }) => isSkewed) &&
    motion(access, inner) !== "fixed" &&
    motion(access, columns[i]) === "fixed";
  const savesStores = (i: number): boolean => leader.accesses.some((each) => each.kind !== "read" && isShared(each, i));
  const sharing = candidates.filter((i) => leader.accesses.some((access) => isShared(access, i)));
  if (sharing.length > 0)
    return { members: sharing.sort((a, b) => Number(savesStores(b)) - Number(savesStores(a))), hidesLatency: false };
  const movesOn = (i: number): boolean =>
    leader.accesses.every((each) => each.kind === "read" || motion(each, columns[i]) !== "fixed");
  const innermost = within(graph, band.slice(0, -1)).components();
  if (!innermost.some((part) => part.isCarriedBy(band.at(-1)!.hyperplane))) return none;
  return { members: candidates.filter(movesOn).slice(0, 1), hidesLatency: true };
}

/** What remains of a graph within one iteration of each of some members. */
export function within(graph: Graph, members: readonly Member[]): Graph {
  return members.reduce((outer, { hyperplane }) => outer.within(hyperplane), graph);
}

/**
 * The band with its innermost member skewed, if the rows that are jammed to hide latency would wait for one another.
 * Each row then runs one step behind the row before, so that the copies of one iteration are independent.
 */
export function asWavefront(graph: Graph, band: readonly Member[], machine: Machine): readonly Member[] {
  const { members, hidesLatency } = jammingOf(graph, band, machine);
  if (!hidesLatency || members[0] !== band.length - 2) return band;
  const [rows, inner] = band.slice(-2);
  if (!within(graph, [...band.slice(0, -2), inner]).isCarriedBy(rows.hyperplane)) return band;
  const forms = [...inner.hyperplane].map(([each, form]) => [each, plus(form, rows.hyperplane.get(each)!)] as const);
  return band.with(-1, { ...inner, hyperplane: new Map(forms), isSkewed: true });
}

/** How many copies of each outer member of a band to jam into its innermost loop. */
export function jamFactors(graph: Graph, band: readonly Member[], machine: Machine): number[] {
  const factors = band.slice(0, -1).map(() => 1);
  const { members, hidesLatency } = jammingOf(graph, band, machine);
  const size = graph.statements.reduce((sum, statement) => sum + statement.size, 0);
  // Each copy keeps about one value throughout the loop. Those that it carries round must fit half of the registers.
  // One that it only reads can come from the stack, which costs less than streaming rows from the outer caches.
  const isCarried = members.length > 0 && within(graph, band.slice(0, -1)).isCarriedBy(band.at(-1)!.hyperplane);
  let copies = Math.min(MAX_JAMMED_SIZE / size, isCarried ? machine.registers / 2 : machine.registers);
  const most = hidesLatency && band.at(-1)!.isSkewed ? MAX_WAVEFRONT : MAX_JAM_FACTOR;
  for (const i of members) {
    factors[i] = copies < 2 ? 1 : powerOfTwoBelow(Math.min(copies, most));
    copies /= factors[i];
  }
  return factors;
}
