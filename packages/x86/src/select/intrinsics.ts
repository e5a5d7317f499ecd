// The intrinsics that only the target knows. One becomes general nodes if it can, so that it can be combined, and
// otherwise a node that keeps its name until it is selected.
import { type Lowered, PAIR_COMPARE_EXCHANGE } from "@ordo/codegen";
import { type Dag, type DagKind, type DagNode, type Type, types, unsupported } from "@ordo/core";
import { selectLongJump, selectSetJump, selectUnwindInit } from "../abi/jumps.ts";
import { matchAddress } from "./addresses.ts";
import { selectPairCompareExchange } from "./atomics.ts";
import type { Code } from "./code.ts";
import { getRounding, setRounding } from "./rounding.ts";
import { type Rules, rule, type Selected } from "./rule.ts";
import { framePointerAt, ownReturnAddress, returnAddressAt } from "./stack.ts";
import { threadWord } from "./symbols.ts";
import { effectIntrinsics, type Intrinsic, keyOf, pinned, pureIntrinsics } from "./vectors/intrinsics.ts";
import { isZeroVector, widthOfVector } from "./vectors/operands.ts";

/** By the locality that `llvm.prefetch` asks for. */
const PREFETCHES = ["prefetchnta", "prefetcht2", "prefetcht1", "prefetcht0"] as const;

function prefetch(code: Code, _: DagNode, [address, , { small: locality }, isData]: readonly DagNode[]): void {
  if (!(locality in PREFETCHES)) throw unsupported(`a prefetch with the locality ${locality}`, code.function.source);
  if (isData?.small !== 0) code.pin(code.emit(PREFETCHES[locality], "m", 0, [], matchAddress(code, address)));
}

/** The nodes with effects that are no part of <immintrin.h>'s sets, by their whole names. */
const EFFECTS: ReadonlyMap<string, Intrinsic> = new Map<string, Intrinsic>([
  ["trap", (code) => code.op("ud2", 0)],
  ["ubsantrap", (code) => code.op("ud2", 0)],
  ["debugtrap", pinned("int3")],
  ["prefetch", prefetch],
  ["get.rounding", getRounding],
  ["set.rounding", setRounding],
  ["returnaddress", (code, _, [depth]) => code.op("mov", code.wordBits, returnAddressAt(code, depth.small))],
  ["addressofreturnaddress", (code) => code.op("lea", code.wordBits, ownReturnAddress(code))],
  ["frameaddress", (code, _, [depth]) => framePointerAt(code, depth.small)],
  ["eh.sjlj.setjmp", selectSetJump],
  ["eh.sjlj.longjmp", selectLongJump],
  ["eh.unwind.init", selectUnwindInit],
  ["thread.pointer", (code) => code.op("mov", code.wordBits, threadWord(code, 0))],
]);

/** The intrinsics that are general nodes, by their keys. */
const KINDS: ReadonlyMap<string | undefined, DagKind> = new Map([
  ["pmulhw", "smulhi"],
  ["pmulhuw", "umulhi"],
]);

/** Most modules have none of them, so their tables are made when the first is met. */
let tables: { readonly pure: Map<string, Intrinsic>; readonly effects: Map<string, Intrinsic> } | undefined;

function find(name: string, hasEffects: boolean): Intrinsic | undefined {
  const key = keyOf(name);
  if (key === undefined) return hasEffects ? EFFECTS.get(name) : undefined;
  tables ??= { pure: pureIntrinsics(), effects: effectIntrinsics() };
  return (hasEffects ? tables.effects : tables.pure).get(key);
}

/** An instruction that leaves 64 bits in %edx and %eax. */
function buildPair(name: "rdtsc" | "xgetbv", operands: readonly DagNode[], dag: Dag): Lowered {
  const pair = dag.nodeOf("targeteffect", types.i32, operands, 0, name);
  const [low, high] = [0, 1].map((half) => dag.cast("zext", dag.result(pair, half, types.i32), types.i64));
  return { results: [dag.binary("or", dag.binary("shl", high, 32), low)], chain: pair };
}

function buildCarryStep(isAddition: boolean, [carry, a, b]: readonly DagNode[], dag: Dag): Lowered {
  const step = dag.withCarry(isAddition ? "addcarry" : "subborrow", a, b, dag.icmp("ne", carry, 0));
  return { results: [dag.cast("zext", dag.carryOf(step), types.i8), step] };
}

/** `llvm.masked.load` and `llvm.masked.store`. A masked move gives zero in the lanes that it leaves out. */
function buildMaskedAccess(isLoad: boolean, args: readonly DagNode[], chain: DagNode, dag: Dag): Lowered {
  const vector = args.at(isLoad ? -1 : 0)!;
  const { type } = vector;
  const mask = dag.cast("sext", args.at(isLoad ? -2 : -1)!, types.withScalar(type, types.int(type.scalar.bits)));
  const name = `x86.avx.mask${isLoad ? "load" : "store"}.${type.scalar.bits === 64 ? "pd" : "ps"}`;
  if (!isLoad) return dag.nodeOf("intrinsic", types.void, [chain, args[1], mask, vector], 0, name);
  const loaded = dag.nodeOf("intrinsic", type, [chain, args[0], mask], 0, name);
  const isWhole = vector.kind === "undef" || isZeroVector(vector);
  return { results: [isWhole ? loaded : dag.node("blend", type, mask, loaded, vector)], chain: loaded };
}

/** Builds the node for an intrinsic of the target; `undefined` if there is no such intrinsic. */
export function buildIntrinsic(name: string, type: Type, args: readonly DagNode[], chain: DagNode, dag: Dag): Lowered {
  // The processor keeps its instruction cache coherent by itself.
  if (name === "clear_cache") return { results: [] };
  if (name === "readcyclecounter" || name === "x86.rdtsc") return buildPair("rdtsc", [chain], dag);
  if (name === "x86.xgetbv") return buildPair("xgetbv", [chain, ...args], dag);
  if (name === "masked.load" || name === "masked.store")
    return buildMaskedAccess(name === "masked.load", args, chain, dag);
  if (/^x86\.(addcarry|subborrow)\.(32|64)$/.test(name)) return buildCarryStep(name.includes("add"), args, dag);
  if (![type, ...args.map((argument) => argument.type)].every((each) => dag.legality.isLegalType(each)))
    return undefined;
  const kind = KINDS.get(keyOf(name));
  if (kind !== undefined) return dag.binary(kind, args[0], args[1]);
  if (find(name, true) !== undefined) return dag.nodeOf("intrinsic", type, [chain, ...args], 0, name);
  return find(name, false) && dag.target(name, type, args);
}

function selectIntrinsic(code: Code, node: DagNode): Selected {
  const args = node.operands.slice(node.isChained ? 1 : 0);
  if ([node, ...args].some(({ type }) => widthOfVector(type) === 256)) code.vectorWidth = 256;
  return find(node.name, node.isChained)!(code, node, args);
}

/** The nodes that go by a name. Those of the x87 come first. */
// biome-ignore format: a rule reads best on one line
export const NAMED: Rules = { on: ["any"], rules: {
  "intrinsic": rule("intrinsic|target", (code, { node }) => selectIntrinsic(code, node)),
  "exchange-pair": rule("targeteffect", (_, { node }) => node.name === PAIR_COMPARE_EXCHANGE,
    (code, { node }) => selectPairCompareExchange(code, node)),
  "read-pair": rule("targeteffect", (code, { node }) => {
    const inputs = node.operands.slice(1).map((x) => code.use(x));
    const registers = [code.defineResult(node, 0), code.defineResult(node, 1), ...inputs];
    code.pin(code.emit(node.name === "rdtsc" ? "rdtsc" : "xgetbv", "", 0, registers));
  }),
} };
