// What the selector takes as it is. The legalizer expands everything else into these.
import { type Legality, type LegalityRow, type Lowered, lowerPairExchange } from "@ordo/codegen";
import { type Dag, type DagKind, type DagNode, type Type, types } from "@ordo/core";
import { lowerVaArg } from "./abi/varargs.ts";
import { UPDATES } from "./instructions/sequences.ts";
import { buildIntrinsic } from "./select/control.ts";

const { i1, i8, i16, i32, i64, i128, half, float, double, fp128 } = types;
const WORDS = [i32, i64];
const INTEGERS = [i8, i16, ...WORDS];
const FLOATS = [float, double];
const vectors = (...lanes: Type[]): Type[] => lanes.map((lane) => types.vector(lane, 128 / lane.bits));
const VECTORS = vectors(...INTEGERS, ...FLOATS);
const [TWO_WORDS] = vectors(i64);

function legal(kinds: string, at: readonly Type[], from?: readonly Type[]): LegalityRow {
  return { kinds: kinds.split(" ") as DagKind[], types: at, ...(from && { from }) };
}

/** A funnel shift is an instruction if it rotates, or if its amount is known. */
function lowerFunnel(node: DagNode): Lowered {
  const { small } = node.operand2;
  return node.operand0 === node.operand1 || (small > 0 && small < node.type.bits) ? node : undefined;
}

function lowerBitsOfQuad({ operand0 }: DagNode, dag: Dag): Lowered {
  const words = dag.node("bitcast", TWO_WORDS, operand0);
  return dag.nodeOf("parts", i128, [dag.extractElement(words, 0), dag.extractElement(words, 1)]);
}

const lowerQuadOfBits = ({ operand0 }: DagNode, dag: Dag): Lowered =>
  dag.node("bitcast", fp128, dag.buildVector(TWO_WORDS, operand0.operands));
const lowerFromHalf = ({ type, operand0 }: DagNode, dag: Dag): Lowered =>
  dag.target("from-half", type, [dag.cast("bitcast", operand0, i16)]);
const lowerToHalf = ({ operand0 }: DagNode, dag: Dag): Lowered =>
  dag.cast("bitcast", dag.target("to-half", i16, [operand0]), half);

const INTEGER_ROWS: readonly LegalityRow[] = [
  legal("add sub mul and or xor shl", INTEGERS),
  legal("lshr ashr udiv sdiv urem srem umulhi smulhi umin umax smin smax abs icmp", WORDS),
  legal("ctlz cttz bswap bitreverse addcarry subborrow sborrow saddoverflow ssuboverflow", WORDS),
  { ...legal("fshl fshr", WORDS), lower: lowerFunnel },
  legal("zext sext", INTEGERS, [i1, ...INTEGERS]),
  legal("select", [i1, ...INTEGERS]),
  { ...legal("cmpxchg", [i128]), lower: lowerPairExchange },
  { ...legal("vaarg", [i64]), lower: lowerVaArg },
];

const FLOAT_ROWS: readonly LegalityRow[] = [
  legal("ctpop", WORDS),
  legal("select", [...FLOATS, fp128, ...VECTORS]),
  legal("fadd fsub fmul fdiv fneg fabs sqrt minnum maxnum fma integral fcmp", FLOATS),
  legal("fpext fptrunc", FLOATS, FLOATS),
  legal("sitofp uitofp", FLOATS, WORDS),
  legal("fptosi fptoui", WORDS, FLOATS),
  legal("bitcast", WORDS, FLOATS),
  legal("bitcast", FLOATS, WORDS),
  legal("bitcast", [fp128], VECTORS),
  legal("bitcast", VECTORS, [fp128]),
  { ...legal("bitcast", [i128], [fp128]), lower: lowerBitsOfQuad },
  { ...legal("bitcast", [fp128], [i128]), lower: lowerQuadOfBits },
  { ...legal("fpext", FLOATS, [half]), lower: lowerFromHalf },
  { ...legal("fptrunc", [half], FLOATS), lower: lowerToHalf },
];

const VECTOR_ROWS: readonly LegalityRow[] = [
  legal("add sub and or xor shl lshr ashr abs uadd.sat sadd.sat usub.sat ssub.sat icmpmask", vectors(...INTEGERS)),
  legal("mul umulhi smulhi umin umax smin smax ctlz truncpair", vectors(i8, i16, i32)),
  legal("ctpop", vectors(i8)),
  legal("zexthalf sexthalf", vectors(i16, i32, i64)),
  legal("fadd fsub fmul fdiv fneg fabs sqrt minnum maxnum fma integral fcmpmask", vectors(...FLOATS)),
  legal("sitofp uitofp", vectors(float), vectors(i32)),
  legal("sitofp uitofp", vectors(double), vectors(i64)),
  legal("fptosi fptoui", vectors(i32), vectors(float)),
  legal("fptosi fptoui", vectors(i64), vectors(double)),
  legal("fpexthalf", vectors(double)),
  legal("fptruncpair", vectors(float)),
  legal("blend splat buildvector extractelement insertelement shufflevector", VECTORS),
];

/** What a function may forbid. */
export interface Restrictions {
  /** It touches no register for floats and vectors, as in a kernel. */
  readonly isGeneralOnly: boolean;
  /** It makes no misaligned access. */
  readonly isAlignedOnly: boolean;
}

/** Armv8.0-A. An `fp128` has a register, in which helpers take it, but no arithmetic. */
export function legalityOf({ isGeneralOnly, isAlignedOnly }: Restrictions): Legality {
  return {
    types: isGeneralOnly ? INTEGERS : [...INTEGERS, ...FLOATS, fp128, ...VECTORS],
    operations: isGeneralOnly ? INTEGER_ROWS : [...INTEGER_ROWS, ...FLOAT_ROWS, ...VECTOR_ROWS],
    labelStubs: { assign: (operand, value) => `mov ${operand}, #${value}`, jump: (label) => `b ${label}` },
    allowsMisalignedAccess: !isAlignedOnly,
    lacksIndexedOffset: true,
    widestAtomic: 64,
    widestExchange: 128,
    hasAtomicUpdate: (operation, type) => operation in UPDATES && type.kind === "int",
    buildIntrinsic,
  };
}
