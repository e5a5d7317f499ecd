// The table of generic intrinsics. One that is not here is offered to the target.
import {
  type Call,
  type Constant,
  type Dag,
  type DagKind,
  type DagNode,
  dagMemory,
  elementCount,
  Flag,
  type Type,
  types,
} from "@ordo/core";
import { mathFunctionName } from "../legalize/libcalls.ts";
import { overflowByComparison, withFlag } from "../legalize/overflow.ts";
import { callRuntime } from "./abi.ts";
import { buildBlockMemory } from "./block-memory.ts";
import type { BlockBuilder } from "./builder.ts";
import { buildClassTest, buildExtremum, buildSaturatingConversion, floatOfInteger } from "./float-intrinsics.ts";
import {
  activeLanes,
  countTrailingZeroLanes,
  deinterleave,
  interleave,
  laneRange,
  lanesOf,
  lastActiveLane,
  reduceInAnyOrder,
  reduceIntegers,
} from "./vector-intrinsics.ts";

/** A call of an intrinsic, as a row of the table sees it. */
class Site {
  readonly builder: BlockBuilder;
  readonly call: Call;
  readonly dag: Dag;

  constructor(builder: BlockBuilder, call: Call) {
    this.builder = builder;
    this.call = call;
    this.dag = builder.context.dag;
  }

  get type(): Type {
    return this.builder.context.nodeType(this.call.type);
  }

  get flags(): number {
    return this.call.flags;
  }

  arg(index: number): DagNode {
    return this.builder.operand(this.call, index);
  }

  get args(): DagNode[] {
    const args: DagNode[] = [];
    for (let i = 0; i < this.call.argumentCount; i++) args.push(this.arg(i));
    return args;
  }

  /** The machine's one instruction for the call, if it has one. */
  get asInstruction(): DagNode | undefined {
    const { table } = this.builder.context;
    const [type, from] = [this.type, this.arg(0).type];
    if (!table.isLegalType(type) || !table.isLegalType(from)) return undefined;
    const name = table.description.instructionFor?.(this.call.intrinsic, type, from);
    return name === undefined ? undefined : this.dag.target(name, type, this.args);
  }

  /** A node with effects, on the chain. */
  effect(kind: DagKind, type: Type, operand: DagNode | null = null): DagNode {
    const { memory } = this.builder;
    return memory.advance(this.dag.node(kind, type, memory.flush(), operand));
  }
}

/** Gives the result: one node, the leaves of a struct, or nothing. */
type Row = (site: Site) => DagNode | DagNode[] | undefined;

const ignored: Row = () => undefined;
const sameKind: Row = (s) => s.dag.nodeOf(s.call.intrinsic as DagKind, s.type, s.args, s.flags);
const firstArgument: Row = (s) => s.builder.values.get(s.call.operand(0));
const math = (s: Site, name: string, args = s.args, type = s.type): DagNode =>
  s.dag.nodeOf("math", type, args, s.flags, name);

/** Whether the machine has an operation for the registers that hold the result. */
function hasOperation({ builder, type }: Site, kind: DagKind): boolean {
  const { table } = builder.context;
  return table.has(kind, table.registerTypes(type)[0]);
}

function multiplyAndAdd(s: Site): DagNode {
  if (hasOperation(s, "fma")) return s.dag.nodeOf("fma", s.type, s.args, s.flags);
  if (s.call.intrinsic === "fma") return math(s, "fma");
  const { dag, flags } = s;
  const [x, y, z] = s.args;
  // This is how a front end writes a difference.
  if (x.kind === "fneg") return dag.binary("fsub", z, dag.binary("fmul", x.operand0, y, flags), flags);
  const product = dag.binary("fmul", x, y, flags);
  return z.kind === "fneg" ? dag.binary("fsub", product, z.operand0, flags) : dag.binary("fadd", product, z, flags);
}

const roundToIntegral: Row = (s) =>
  s.dag.nodeOf(hasOperation(s, "integral") ? "integral" : "math", s.type, s.args, s.flags, s.call.intrinsic);

const withOverflow =
  (kind: DagKind): Row =>
  (s) => {
    const [a, b] = s.args;
    return (a.type.kind === "vector" ? overflowByComparison : withFlag)(s.dag, kind, a, b);
  };

function threeWayCompare(s: Site): DagNode {
  const { dag, type } = s;
  const [a, b] = s.args;
  const isSigned = s.call.intrinsic === "scmp";
  const above = dag.cast("zext", dag.icmp(isSigned ? "sgt" : "ugt", a, b), type);
  return dag.binary("sub", above, dag.cast("zext", dag.icmp(isSigned ? "slt" : "ult", a, b), type));
}

function saturatingShift(s: Site): DagNode {
  const { dag, type } = s;
  const [a, amount] = s.args;
  const isSigned = s.call.intrinsic === "sshl.sat";
  const shifted = dag.binary("shl", a, amount);
  const top = type.scalar.bits - 1;
  const limit = isSigned ? dag.binary("xor", dag.binary("ashr", a, top), (1n << BigInt(top)) - 1n) : dag.int(type, -1);
  return dag.select(dag.icmp("eq", dag.binary(isSigned ? "ashr" : "lshr", shifted, amount), a), shifted, limit);
}

/** `lround` and its kin, whose C forms return `long` or `long long` whatever the IR asks for. */
function roundToInteger(s: Site): DagNode {
  const name = s.call.intrinsic;
  const returned = name.startsWith("ll") ? types.i64 : s.dag.pointerType;
  return s.dag.resize(math(s, name, s.args, types.withScalar(s.type, returned)), s.type, "sext");
}

/** `frexp` and `modf`, whose C forms store their second result. */
function withStoredResult(s: Site): DagNode[] {
  const { context, memory } = s.builder;
  const { dag } = s;
  const value = s.arg(0);
  const name = s.call.intrinsic;
  const [, second] = context.leavesOf(s.call.type);
  const computed = value.type.scalar.bits === 16 ? types.float : value.type.scalar;
  const stored = name === "frexp" ? types.i32 : computed;
  const pairs = (value.type.kind === "vector" ? lanesOf(dag, value) : [value]).map((lane) => {
    const address = context.temporary(16, 16);
    const args = [dag.cast("fpext", lane, computed), address];
    const called = callRuntime(context, mathFunctionName(name, computed), computed, args, memory.flush());
    memory.advance(called.chain);
    const loaded = memory.load(address, dagMemory(stored, { align: 16 }));
    const other =
      name === "frexp" ? dag.resize(loaded, second.type.scalar, "sext") : dag.cast("fptrunc", loaded, lane.type);
    return [dag.cast("fptrunc", called.value, lane.type), other];
  });
  if (value.type.kind !== "vector") return pairs[0];
  return [value.type, second.type].map((type, i) =>
    dag.buildVector(
      type,
      pairs.map((pair) => pair[i]),
    ),
  );
}

function extremum(s: Site, name: string, a: DagNode, b: DagNode): DagNode {
  const isMaximum = name.includes("max");
  if (!name.includes("imum")) return s.dag.binary(isMaximum ? "maxnum" : "minnum", a, b, s.flags);
  return buildExtremum(s.dag, isMaximum, !name.endsWith("num"), a, b, s.flags);
}

function reduceFloats(s: Site): DagNode {
  const kind = s.call.intrinsic.endsWith("fadd") ? "fadd" : "fmul";
  const combine = (a: DagNode, b: DagNode): DagNode => s.dag.binary(kind, a, b, s.flags);
  if (s.call.hasFlags(Flag.AllowReassociation)) return combine(s.arg(0), reduceInAnyOrder(s.dag, s.arg(1), combine));
  return lanesOf(s.dag, s.arg(1)).reduce((a, b) => combine(a, b), s.arg(0));
}

function insertVector(s: Site): DagNode {
  const [whole, piece, index] = s.args;
  const lanes = lanesOf(s.dag, whole);
  lanes.splice(index.small, elementCount(piece.type), ...lanesOf(s.dag, piece));
  return s.dag.buildVector(whole.type, lanes);
}

function copyVaList(s: Site): undefined {
  const { context, memory } = s.builder;
  const access = dagMemory(s.dag.pointerType, { align: s.dag.pointerType.bits / 8 });
  const size = context.table.abi.vaListSize(context.function.callingConvention);
  for (let offset = 0; offset < size; offset += access.size) {
    memory.store(s.dag.offset(s.arg(0), offset), memory.load(s.dag.offset(s.arg(1), offset), access), access);
  }
}

function loadRelative(s: Site): DagNode {
  const { dag, type } = s;
  const address = dag.binary("add", s.arg(0), dag.resize(s.arg(1), type, "sext"));
  const distance = s.builder.memory.load(address, dagMemory(types.i32, { align: 4 }));
  return dag.binary("add", s.arg(0), dag.cast("sext", distance, type));
}

/** `-ftrap-function` names a handler to call in place of the machine's trap. */
function buildTrap(s: Site): DagNode[] | undefined {
  const { context, memory } = s.builder;
  const handler = s.call.attributes.function.string("trap-func-name");
  if (!handler) return buildTargetIntrinsic(s);
  const args = s.args.map((code) => s.dag.cast("zext", code, types.i32));
  memory.advance(callRuntime(context, handler, types.void, args, memory.flush()).chain);
  return undefined;
}

const ROWS: readonly (readonly [string, Row])[] = [
  ["lifetime.start lifetime.end assume donothing sideeffect va_end invariant.end var.annotation", ignored],
  ["experimental.noalias.scope.decl codeview.annotation pseudoprobe  fake.use", ignored],
  ["invariant.start", (s) => s.dag.undef(s.type)],
  ["expect expect.with.probability threadlocal.address ssa.copy annotation ptr.annotation", firstArgument],
  ["launder.invariant.group strip.invariant.group arithmetic.fence", firstArgument],
  ["allow.runtime.check allow.ubsan.check experimental.widenable.condition", (s) => s.dag.bool(true)],
  ["eh.typeid.for", (s) => s.dag.int(s.type, s.builder.typeId(s.call.operand(0) as Constant))],

  ["memcpy memcpy.inline", (s) => buildBlockMemory(s.builder, s.call, "memcpy")],
  ["memmove", (s) => buildBlockMemory(s.builder, s.call, "memmove")],
  ["memset memset.inline", (s) => buildBlockMemory(s.builder, s.call, "memset")],
  ["trap debugtrap ubsantrap", buildTrap],
  ["stacksave", (s) => s.effect("stacksave", s.type)],
  ["stackrestore", (s) => void s.effect("stackrestore", types.void, s.arg(0))],
  ["va_start", (s) => void s.effect("vastart", types.void, s.arg(0))],
  ["va_copy", copyVaList],
  ["load.relative", loadRelative],
  ["ptrmask", (s) => s.dag.binary("and", s.arg(0), s.dag.resize(s.arg(1), s.type, "sext"))],

  ["umin umax smin smax ctpop bswap bitreverse fshl fshr uadd.sat sadd.sat usub.sat ssub.sat", sameKind],
  ["abs", (s) => s.dag.unary("abs", s.arg(0))],
  ["ctlz cttz", (s) => s.dag.unary(s.call.intrinsic as DagKind, s.arg(0), s.arg(1).small === 0 ? 0 : Flag.NonNegative)],
  ["ucmp scmp", threeWayCompare],
  ["ushl.sat sshl.sat", saturatingShift],
  ["uadd.with.overflow", withOverflow("addcarry")],
  ["usub.with.overflow", withOverflow("subborrow")],
  ["sadd.with.overflow", withOverflow("saddoverflow")],
  ["ssub.with.overflow", withOverflow("ssuboverflow")],
  ["umul.with.overflow", withOverflow("umuloverflow")],
  ["smul.with.overflow", withOverflow("smuloverflow")],

  ["fabs copysign sqrt minnum maxnum", sameKind],
  ["fma fmuladd", multiplyAndAdd],
  ["floor ceil trunc rint nearbyint roundeven", roundToIntegral],
  ["canonicalize", (s) => s.dag.binary("fmul", s.arg(0), floatOfInteger(s.dag, s.type, 1n))],
  ["minimum maximum", (s) => s.asInstruction ?? extremum(s, s.call.intrinsic, s.arg(0), s.arg(1))],
  ["minimumnum maximumnum", (s) => extremum(s, s.call.intrinsic, s.arg(0), s.arg(1))],
  ["round pow exp exp2 exp10 log log2 log10", (s) => math(s, s.call.intrinsic)],
  ["sin cos tan asin acos atan atan2 sinh cosh tanh", (s) => math(s, s.call.intrinsic)],
  ["sincos", (s) => ["sin", "cos"].map((name) => math(s, name, s.args, s.arg(0).type))],
  [
    "powi ldexp",
    (s) =>
      math(s, s.call.intrinsic, [s.arg(0), s.dag.resize(s.arg(1), types.withScalar(s.arg(1).type, types.i32), "sext")]),
  ],
  ["lround llround lrint llrint", roundToInteger],
  ["frexp modf", withStoredResult],
  [
    "fptosi.sat fptoui.sat",
    (s) => s.asInstruction ?? buildSaturatingConversion(s.dag, s.call.intrinsic === "fptosi.sat", s.arg(0), s.type),
  ],
  ["is.fpclass", (s) => buildClassTest(s.dag, s.arg(0), s.arg(1).small)],
  ["convert.from.fp16", (s) => s.dag.cast("fpext", s.dag.cast("bitcast", s.arg(0), types.half), s.type)],
  ["convert.to.fp16", (s) => s.dag.cast("bitcast", s.dag.cast("fptrunc", s.arg(0), types.half), s.type)],

  ...(["add", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax"] as const).map(
    (kind) => [`vector.reduce.${kind}`, (s: Site) => reduceIntegers(s.dag, kind, s.arg(0))] as const,
  ),
  ["vector.reduce.fadd vector.reduce.fmul", reduceFloats],
  [
    "vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum",
    (s) => reduceInAnyOrder(s.dag, s.arg(0), (a, b) => extremum(s, s.call.intrinsic, a, b)),
  ],
  ["vector.reverse", (s) => s.dag.shuffle(s.arg(0), s.arg(0), laneRange(0, elementCount(s.type)).reverse())],
  ["vector.extract", (s) => s.dag.shuffle(s.arg(0), s.arg(0), laneRange(s.arg(1).small, elementCount(s.type)))],
  ["vector.insert", insertVector],
  ["vector.interleave2", (s) => interleave(s.dag, s.arg(0), s.arg(1))],
  ["vector.deinterleave2", (s) => deinterleave(s.dag, s.arg(0))],
  ["get.active.lane.mask", (s) => activeLanes(s.dag, s.arg(0), s.arg(1), s.type)],
  ["experimental.vector.extract.last.active", (s) => lastActiveLane(s.dag, s.arg(0), s.arg(1), s.arg(2))],
  [
    "stepvector",
    (s) =>
      s.dag.buildVector(
        s.type,
        laneRange(0, elementCount(s.type)).map((i) => s.dag.int(s.type.scalar, i)),
      ),
  ],
  ["experimental.cttz.elts", (s) => countTrailingZeroLanes(s.dag, s.arg(0), s.type)],
];

const TABLE = new Map(ROWS.flatMap(([names, row]) => names.split(" ").map((name) => [name, row] as const)));

function buildTargetIntrinsic(s: Site): DagNode[] | undefined {
  const { context, memory } = s.builder;
  const { call, dag } = s;
  const resultTypes = context.leavesOf(call.type).map((leaf) => context.nodeType(leaf.type));
  const isKnown = call.arguments.every(({ type }) => context.leavesOf(type).length === 1);
  const build = isKnown ? context.table.description.buildIntrinsic : undefined;
  const built = build?.(call.intrinsic, resultTypes[0] ?? types.void, s.args, memory.flush(), dag);
  if (built === undefined) {
    // A hint may be dropped.
    if (call.intrinsic === "prefetch") return undefined;
    throw context.unsupported(`the intrinsic llvm.${call.intrinsic}`);
  }
  if (!("kind" in built)) {
    if (built.chain !== undefined) memory.advance(built.chain);
    return built.results as DagNode[];
  }
  if (built.isChained && built.id > memory.last.id && !s.args.includes(built)) memory.advance(built);
  return resultTypes.map((type, i) => dag.result(built, i, type));
}

/** Builds a call of an intrinsic. */
export function buildIntrinsic(builder: BlockBuilder, call: Call): void {
  const row = TABLE.get(call.intrinsic) ?? buildTargetIntrinsic;
  const result = row === ignored ? undefined : row(new Site(builder, call));
  if (result === undefined || !call.hasUses) return;
  if (Array.isArray(result)) builder.values.defineLeaves(call, result);
  else builder.values.define(call, result);
}
