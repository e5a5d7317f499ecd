// SIMD128: what is legal beyond the operations that go lane by lane, and the instructions for it. A lane of 8 or 16
// bits travels in an `i32`.
import type { LegalityRow, Lowered } from "@ordo/codegen";
import { type Constant, constantElement, type Dag, type DagNode, type Type, types } from "@ordo/core";
import { op, prefixOf } from "../instructions.ts";
import { COMPARISONS, LANE_OPERATIONS, withoutMask } from "./operations.ts";
import type { Selector } from "./selector.ts";

const { i8, i16, i32, i64, float, double } = types;
const vectorOf = (lane: Type): Type => types.vector(lane, 128 / lane.bits);
const INTEGER_VECTORS = [i8, i16, i32, i64].map(vectorOf);
const [I8X16, I16X8, I32X4, I64X2] = INTEGER_VECTORS;
const [F32X4, F64X2] = [float, double].map(vectorOf);
export const VECTORS: readonly Type[] = [...INTEGER_VECTORS, F32X4, F64X2];

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** The bytes of a float, or of a vector of numbers. */
export function bytesOf(constant: Constant): number[] {
  const { type } = constant;
  if (type.kind === "vector") return range(type.length).flatMap((index) => bytesOf(constantElement(constant, index)!));
  const bits = constant.kind === "int" ? constant.value : constant.kind === "float" ? constant.bits : 0n;
  return range(type.bits / 8).map((index) => Number((bits >> BigInt(8 * index)) & 0xffn));
}

/** A scalar as the lane instructions take it. */
const carried = (dag: Dag, scalar: DagNode): DagNode =>
  scalar.type.bits < 32 ? dag.cast("anyext", scalar, i32) : scalar;

/** The count of a shift, if every lane has the same. */
function commonCount(counts: DagNode, dag: Dag): DagNode | undefined {
  if (counts.kind === "target" && counts.name.endsWith(".splat"))
    return dag.resize(withoutMask(counts.operand0, counts.type.scalar.bits), i32, "zext");
  if (counts.kind !== "aggregate" || counts.type.kind !== "vector") return undefined;
  const [first, ...others] = range(counts.type.length).map((index) => constantElement(counts.constant, index));
  return first?.kind === "int" && others.every((each) => each === first) ? dag.int(i32, first.value & 63n) : undefined;
}

function lowerShift({ kind, type, operand0, operand1 }: DagNode, dag: Dag): Lowered {
  const count = commonCount(operand1, dag);
  return count && dag.target(`${prefixOf(type)}.${LANE_OPERATIONS.get(kind)}`, type, [operand0, count]);
}

/** Lanes of 64 bits are compared only as signed. */
function lowerComparison({ type, predicate, operand0, operand1 }: DagNode, dag: Dag): Lowered {
  const isFlipped = type === I64X2 && predicate[0] === "u";
  const operands = [operand0, operand1].map((each) => (isFlipped ? dag.binary("xor", each, -(2n ** 63n)) : each));
  return dag.target(
    `${prefixOf(type)}.${COMPARISONS.get(isFlipped ? `s${predicate.slice(1)}` : predicate)}`,
    type,
    operands,
  );
}

function lowerLanes(node: DagNode, dag: Dag): Lowered {
  const { kind, type, operand0, operand1, operand2 } = node;
  const splat = (scalar: DagNode): DagNode => dag.target(`${prefixOf(type)}.splat`, type, [carried(dag, scalar)]);
  const replace = (vector: DagNode, scalar: DagNode, lane: number): DagNode =>
    dag.target(`${prefixOf(type)}.replace_lane`, type, [vector, carried(dag, scalar)], lane);
  if (kind === "splat") return splat(operand0);
  if (kind === "insertelement")
    return operand0.kind === "undef" ? splat(operand1) : replace(operand0, operand1, operand2.small);
  if (kind === "buildvector") {
    const first = node.operands.find((lane) => lane.kind !== "undef") ?? operand0;
    const isSet = (lane: DagNode): boolean => lane === first || lane.kind === "undef";
    return node.operands.reduce(
      (vector, lane, index) => (isSet(lane) ? vector : replace(vector, lane, index)),
      splat(first),
    );
  }
  const isNarrow = type.bits < 32;
  const name = `${prefixOf(operand0.type)}.extract_lane${isNarrow ? "_u" : ""}`;
  return dag.cast("trunc", dag.target(name, isNarrow ? i32 : type, [operand0], operand1.small), type);
}

function lowerConversion({ kind, type, operand0, operand1, immediate }: DagNode, dag: Dag): Lowered {
  const apply = (name: string, operand: DagNode): DagNode => dag.target(`${prefixOf(type)}.${name}`, type, [operand]);
  const from = prefixOf(operand0.type);
  const lanes = type.kind === "vector" ? type.length : 0;
  const joinHalves = (name: string): DagNode => dag.shuffle(apply(name, operand0), apply(name, operand1), [0, 1, 4, 5]);
  const half = (): DagNode => (immediate === 0 ? operand0 : dag.shuffle(operand0, operand0, [2, 3, 2, 3]));
  switch (kind) {
    case "zexthalf":
    case "sexthalf":
      return apply(`extend_${immediate === 0 ? "low" : "high"}_${from}_${kind === "zexthalf" ? "u" : "s"}`, operand0);
    case "fpexthalf":
      return apply("promote_low_f32x4", half());
    case "sitofphalf":
      return apply("convert_low_i32x4_s", half());
    case "truncpair":
      return dag.shuffle(
        dag.cast("bitcast", operand0, type),
        dag.cast("bitcast", operand1, type),
        range(lanes).map((lane) => 2 * lane),
      );
    case "fptruncpair":
      return joinHalves("demote_f64x2_zero");
    case "fptosipair":
      return joinHalves("trunc_sat_f64x2_s_zero");
    default:
      return apply(`${type === F32X4 ? "convert" : "trunc_sat"}_${from}_${kind.includes("si") ? "s" : "u"}`, operand0);
  }
}

export function vectorRows(
  row: (kinds: string, at: readonly Type[], rest?: Partial<LegalityRow>) => LegalityRow,
): LegalityRow[] {
  const converts = { lower: lowerConversion };
  return [
    row("and or xor", INTEGER_VECTORS),
    row("shufflevector blend maskbits", VECTORS),
    row("shl lshr ashr", INTEGER_VECTORS, { lower: lowerShift }),
    row("icmpmask", INTEGER_VECTORS, { lower: lowerComparison }),
    row("splat buildvector insertelement extractelement", VECTORS, { lower: lowerLanes }),
    row("zexthalf sexthalf", [I16X8, I32X4, I64X2], converts),
    row("fpexthalf sitofphalf", [F64X2], converts),
    row("truncpair", [I8X16, I16X8, I32X4], converts),
    row("fptruncpair", [F32X4], converts),
    row("fptosipair", [I32X4], converts),
    row("sitofp uitofp", [F32X4], { from: [I32X4], ...converts }),
    row("fptosi fptoui", [I32X4], { from: [F32X4], ...converts }),
  ];
}

const isFilledWith = (node: DagNode, byte: number): boolean =>
  node.kind === "aggregate" && bytesOf(node.constant).every((each) => each === byte);
const isComplement = (node: DagNode): boolean => node.kind === "xor" && isFilledWith(node.operand1, 0xff);

/** `b < a ? b : a` is `pmin`, and `a < b ? b : a` is `pmax`. */
function selectBlend(selector: Selector, { type, operand0: mask, operand1: ifTrue, operand2: ifFalse }: DagNode): void {
  const prefix = prefixOf(type);
  const order = mask.kind === "target" && type.scalar.kind === "float" ? mask.name.replace(prefix, "") : "";
  const [less, greater] = order === ".lt" ? mask.operands : order === ".gt" ? mask.operands.toReversed() : [];
  if (less === ifTrue && greater === ifFalse) selector.apply(`${prefix}.pmin`, ifFalse, ifTrue);
  else if (less === ifFalse && greater === ifTrue) selector.apply(`${prefix}.pmax`, ifFalse, ifTrue);
  else if (isComplement(mask)) selector.apply("v128.bitselect", ifFalse, ifTrue, mask.operand0);
  else selector.apply("v128.bitselect", ifTrue, ifFalse, mask);
}

/** Writes a node that works on vectors, unless it is written as for scalars. */
export function selectVector(selector: Selector, node: DagNode): boolean {
  const { kind, type, operand0, operand1 } = node;
  if (kind === "maskbits") selector.apply(`${prefixOf(operand0.type).replace("f", "i")}.bitmask`, operand0);
  else if (type.kind !== "vector") return false;
  else if (isComplement(node)) selector.apply("v128.not", operand0);
  else if (kind === "and" && isComplement(operand1)) selector.apply("v128.andnot", operand0, operand1.operand0);
  else if (kind === "and" && isComplement(operand0)) selector.apply("v128.andnot", operand1, operand0.operand0);
  else if (kind === "sub" && isFilledWith(operand0, 0)) selector.apply(`${prefixOf(type)}.neg`, operand1);
  else if (kind === "and" || kind === "or" || kind === "xor") selector.apply(`v128.${kind}`, operand0, operand1);
  else if (kind === "blend") selectBlend(selector, node);
  else if (LANE_OPERATIONS.has(kind))
    selector.apply(`${prefixOf(type)}.${LANE_OPERATIONS.get(kind)}`, ...node.operands);
  else if (kind === "shufflevector") {
    const width = type.element.bits / 8;
    selector.push(operand0);
    selector.push(operand1.kind === "undef" ? operand0 : operand1);
    const lanes = node.mask.map((lane, index) => (lane < 0 ? index : lane));
    selector.emit(op("i8x16.shuffle")).detail = lanes.flatMap((lane) =>
      range(width).map((byte) => lane * width + byte),
    );
  } else return false;
  return true;
}
