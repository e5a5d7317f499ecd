// The intrinsics that only the target knows, and the nodes of its own. An SSE intrinsic is looked up in a table, which
// gives either a general node, so that it can be combined, or the one instruction that it stands for.
import type { Lowered } from "@ordo/codegen";
import { type Dag, type DagKind, type DagNode, type Type, types } from "@ordo/core";
import { selectLongJump, selectSetJump, selectUnwindInit } from "../abi/jumps.ts";
import { Condition } from "../machine/conditions.ts";
import { matchAddress } from "./addresses.ts";
import { PAIR_COMPARE_EXCHANGE, selectPairCompareExchange } from "./atomics.ts";
import type { Code, NodeSelector } from "./code.ts";
import { saveCondition } from "./comparisons.ts";
import { zeroExtend } from "./extensions.ts";
import { convertToInteger, emitSseBinary } from "./floats.ts";
import { selectGetRounding, selectSetRounding } from "./rounding.ts";
import { selectAddressOfReturnAddress, selectFrameAddress, selectReturnAddress } from "./stack.ts";
import { threadWord } from "./symbols.ts";
import { vectorOf, vectorSourceOf } from "./vectors/operands.ts";
import { FROM_PAIR, selectExtended, selectExtendedToInteger, TO_PAIR } from "./x87.ts";

/** Makes the selector of the instruction `stem`. */
type Pattern = (stem: string) => NodeSelector;

const binary: Pattern = (stem) => (code, node) =>
  emitSseBinary(code, stem, node, code.set.get(stem, "xx", 0).entry!.isCommutative);

const unary: Pattern = (stem) => (code, node) => {
  code.sseUnary(stem, vectorSourceOf(code, node.operand0), code.define(node));
};

/** The instruction computes the low lane from the last operand, and the others are those of the first. */
const lowLane: Pattern = (stem) => (code, node) => {
  const result = code.sseUnary(stem, vectorOf(code, node.operand(node.operandCount - 1)));
  code.sse("movss", vectorOf(code, node.operand0), result, code.define(node));
};

const compare: Pattern = (stem) => (code, node) => {
  code.sse(
    stem,
    vectorOf(code, node.operand0),
    vectorOf(code, node.operand1),
    code.define(node),
    node.operand2.small & 7,
  );
};

const shiftByScalar: Pattern = (stem) => (code, node) => {
  const [value, count] = node.operands;
  if (count.kind === "int")
    code.sseShift(stem, vectorOf(code, value), Math.min(count.small >>> 0, 255), code.define(node));
  else code.sse(stem, vectorOf(code, value), code.toVector(32, code.use(count)), code.define(node));
};

const toInteger: Pattern = (stem) => (code, node) => {
  convertToInteger(code, stem, node.type.bits, vectorOf(code, node.operand0), code.define(node));
};

const signBits: Pattern = (stem) => (code, node) => {
  code.emit(stem, "rx", 0, [code.define(node), vectorOf(code, node.operand0)]);
};

const bare: Pattern = (stem) => (code) => code.pin(code.emit(stem, "", 0, []));

const onMemory: Pattern = (stem) => (code, node) =>
  code.pin(code.emit(stem, "m", 0, [], matchAddress(code, node.operand1)));

const SCALAR_CONDITIONS: Readonly<Record<string, number>> = {
  eq: Condition.OrderedEqual,
  neq: Condition.UnorderedOrNotEqual,
  gt: Condition.Above,
  ge: Condition.AboveOrEqual,
  lt: Condition.Above,
  le: Condition.AboveOrEqual,
};

function compareScalars(stem: string, relation: string): NodeSelector {
  return (code, node) => {
    const operands = node.operands.map((operand) => vectorOf(code, operand));
    code.emit(stem, "xx", 0, relation[0] === "l" ? operands.reverse() : operands);
    zeroExtend(code, 8, saveCondition(code, SCALAR_CONDITIONS[relation]), code.define(node));
  };
}

/** For each pattern, the intrinsics after `x86.sse.` or `x86.sse2.`. The instruction is the name without its dots, or follows `=`. */
const SSE_OPERATIONS: readonly (readonly [Pattern, string])[] = [
  [binary, "min.ss min.ps min.sd min.pd max.ss max.ps max.sd max.pd pavg.b pavg.w pmadd.wd psad.bw"],
  [binary, "packsswb.128=packsswb packssdw.128=packssdw packuswb.128=packuswb"],
  [binary, "psll.w psll.d psll.q psrl.w psrl.d psrl.q psra.w psra.d"],
  [shiftByScalar, "pslli.w=psllw pslli.d=pslld pslli.q=psllq psrli.w=psrlw psrli.d=psrld psrli.q=psrlq"],
  [shiftByScalar, "psrai.w=psraw psrai.d=psrad"],
  [unary, "rcp.ps rsqrt.ps cvtps2dq cvttps2dq cvtpd2dq cvttpd2dq cvtpd2ps"],
  [lowLane, "rcp.ss rsqrt.ss cvtsd2ss"],
  [compare, "cmp.ss cmp.ps cmp.sd cmp.pd"],
  [toInteger, "cvtss2si cvttss2si cvtsd2si cvttsd2si"],
  [toInteger, "cvtss2si64=cvtss2si cvttss2si64=cvttss2si cvtsd2si64=cvtsd2si cvttsd2si64=cvttsd2si"],
  [signBits, "movmsk.ps movmsk.pd pmovmskb.128=pmovmskb"],
];

const SSE_EFFECTS: readonly (readonly [Pattern, string])[] = [
  [bare, "sfence lfence mfence pause"],
  [onMemory, "clflush ldmxcsr stmxcsr"],
];

/** The SSE intrinsics that are general nodes. */
const SSE_KINDS: Readonly<Record<string, DagKind>> = { "pmulh.w": "smulhi", "pmulhu.w": "umulhi" };

function selectPrefetch(code: Code, node: DagNode): void {
  const [, address, , locality, isData] = node.operands;
  const stem = ["prefetchnta", "prefetcht2", "prefetcht1", "prefetcht0"][locality.small];
  if (isData?.small !== 0) code.pin(code.emit(stem, "m", 0, [], matchAddress(code, address)));
}

function selectMaskedStore(code: Code, node: DagNode): void {
  const [, value, mask, address] = node.operands;
  code.pin(code.emit("maskmovdqu", "xx", 0, [vectorOf(code, value), vectorOf(code, mask), code.use(address)]));
}

function selectTimeStamp(code: Code, node: DagNode): void {
  code.pin(code.emit("rdtsc", "", 0, [code.defineResult(node, 0), code.defineResult(node, 1)]));
}

/** The nodes with effects that have a name, other than those of SSE. */
const EFFECTS: Readonly<Record<string, NodeSelector>> = {
  trap: bare("ud2"),
  ubsantrap: bare("ud2"),
  debugtrap: bare("int3"),
  prefetch: selectPrefetch,
  "get.rounding": selectGetRounding,
  "set.rounding": selectSetRounding,
  returnaddress: selectReturnAddress,
  addressofreturnaddress: selectAddressOfReturnAddress,
  frameaddress: selectFrameAddress,
  "eh.sjlj.setjmp": selectSetJump,
  "eh.sjlj.longjmp": selectLongJump,
  "eh.unwind.init": selectUnwindInit,
  "thread.pointer": (code, node) => code.unary("mov", code.wordBits, threadWord(code, 0), code.define(node)),
  "x86.sse2.maskmov.dqu": selectMaskedStore,
};

/** The nodes that only lowering makes. */
const LOWERED: Readonly<Record<string, NodeSelector>> = {
  [FROM_PAIR]: selectExtended,
  [TO_PAIR]: selectExtendedToInteger,
  [PAIR_COMPARE_EXCHANGE]: selectPairCompareExchange,
  rdtsc: selectTimeStamp,
};

interface Intrinsic {
  readonly select: NodeSelector;
  readonly hasEffects: boolean;
}

const SSE_PREFIX = /^x86\.sse2?\./;
let sseIntrinsics: Map<string, Intrinsic> | undefined;

function indexSseIntrinsics(): Map<string, Intrinsic> {
  const intrinsics = new Map<string, Intrinsic>();
  for (const row of [...SSE_OPERATIONS, ...SSE_EFFECTS]) {
    for (const [name, stem = name.replace(".", "")] of row[1].split(" ").map((entry) => entry.split("="))) {
      intrinsics.set(name, { select: row[0](stem), hasEffects: SSE_EFFECTS.includes(row) });
    }
  }
  for (const relation of Object.keys(SCALAR_CONDITIONS)) {
    for (const [stem, suffix] of ["comi", "ucomi"].flatMap((stem) => [
      [stem, "ss"],
      [stem, "sd"],
    ])) {
      intrinsics.set(`${stem}${relation}.${suffix}`, {
        select: compareScalars(stem + suffix, relation),
        hasEffects: false,
      });
    }
  }
  return intrinsics;
}

function findIntrinsic(name: string): Intrinsic | undefined {
  if (Object.hasOwn(EFFECTS, name)) return { select: EFFECTS[name], hasEffects: true };
  if (!SSE_PREFIX.test(name)) return undefined;
  sseIntrinsics ??= indexSseIntrinsics();
  return sseIntrinsics.get(name.replace(SSE_PREFIX, ""));
}

function buildTimeStamp(chain: DagNode, dag: Dag): Lowered {
  const counter = dag.nodeOf("targeteffect", types.i32, [chain], 0, "rdtsc");
  const [low, high] = [0, 1].map((half) => dag.cast("zext", dag.result(counter, half, types.i32), types.i64));
  return { results: [dag.binary("or", dag.binary("shl", high, 32), low)], chain: counter };
}

function buildCarryStep(isAddition: boolean, [carry, a, b]: readonly DagNode[], dag: Dag): Lowered {
  const step = dag.withCarry(isAddition ? "addcarry" : "subborrow", a, b, dag.icmp("ne", carry, 0));
  return { results: [dag.cast("zext", dag.carryOf(step), types.i8), step] };
}

/** Builds the node for an intrinsic of the target; `undefined` if there is no such intrinsic. */
export function buildIntrinsic(name: string, type: Type, args: readonly DagNode[], chain: DagNode, dag: Dag): Lowered {
  // The processor keeps its instruction cache coherent by itself.
  if (name === "clear_cache") return { results: [] };
  if (name === "readcyclecounter" || name === "x86.rdtsc") return buildTimeStamp(chain, dag);
  if (/^x86\.(addcarry|subborrow)\.(32|64)$/.test(name)) return buildCarryStep(name.includes("add"), args, dag);
  const kind = SSE_PREFIX.test(name) ? SSE_KINDS[name.replace(SSE_PREFIX, "")] : undefined;
  if (kind !== undefined) return dag.binary(kind, args[0], args[1]);
  const intrinsic = findIntrinsic(name);
  if (intrinsic === undefined || !dag.legality.isLegalType(type)) return undefined;
  return intrinsic.hasEffects ? dag.nodeOf("intrinsic", type, [chain, ...args], 0, name) : dag.target(name, type, args);
}

/** Selects `intrinsic`, `target` and `targeteffect`. */
export function selectNamed(code: Code, node: DagNode): void {
  (LOWERED[node.name] ?? findIntrinsic(node.name)!.select)(code, node);
}
