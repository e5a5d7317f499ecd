// The instructions for arithmetic, comparisons and conversions: the nodes that only compute.
import { type DagNode, Flag, type Type } from "@ordo/core";
import { CONST, op, prefixOf, VALUE_TYPES, valueTypeOf } from "../instructions.ts";
import type { Selector } from "./selector.ts";

const pairs = (text: string): Map<string, string> =>
  new Map(text.split(/\s+/).map((word) => [word.split(":")[0], word.split(":").at(-1)!]));

const FLOAT_ARITHMETIC = "fadd:add fsub:sub fmul:mul fdiv:div fneg:neg fabs:abs sqrt";

/** The instruction of each kind of node whose operands are its own, without the type. */
export const SCALAR_OPERATIONS: ReadonlyMap<string, string> = pairs(`add sub mul and or xor shl lshr:shr_u ashr:shr_s
  udiv:div_u sdiv:div_s urem:rem_u srem:rem_s ctlz:clz cttz:ctz ctpop:popcnt copysign ${FLOAT_ARITHMETIC}`);

/** The same for vectors. A shift has one count for all lanes, so it is lowered first. */
export const LANE_OPERATIONS: ReadonlyMap<string, string> =
  pairs(`add sub mul abs ctpop:popcnt shl lshr:shr_u ashr:shr_s
  umin:min_u smin:min_s umax:max_u smax:max_s uadd.sat:add_sat_u sadd.sat:add_sat_s usub.sat:sub_sat_u ssub.sat:sub_sat_s
  ${FLOAT_ARITHMETIC}`);

export const COMPARISONS: ReadonlyMap<string, string> = pairs(
  "eq ne slt:lt_s ult:lt_u sgt:gt_s ugt:gt_u sle:le_s ule:le_u sge:ge_s uge:ge_u",
);
export const FLOAT_COMPARISONS: ReadonlyMap<string, string> = pairs("oeq:eq une:ne olt:lt ogt:gt ole:le oge:ge");
const ROUNDINGS = pairs("floor ceil trunc rint:nearest nearbyint:nearest roundeven:nearest");

/** The instruction for a conversion of scalars, or `undefined` if the value stays as it is. */
function conversionOf(kind: string, to: Type, from: Type): string | undefined {
  const [result, source] = [valueTypeOf(to), valueTypeOf(from)];
  const sign = kind === "sext" || kind === "sitofp" || kind === "fptosi" ? "s" : "u";
  if (result === source) return undefined;
  if (kind === "bitcast") return `${result}.reinterpret_${source}`;
  if (to.kind === "float")
    return from.kind === "int"
      ? `${result}.convert_${source}_${sign}`
      : `${result}.${result === "f32" ? "demote" : "promote"}_${source}`;
  if (from.kind === "float") return `${result}.trunc_sat_${source}_${sign}`;
  return result === "i32" ? "i32.wrap_i64" : `i64.extend_i32_${sign}`;
}

/** Whether a condition that is yet to be written compares an `i32` with zero, which any `i32` can stand for. */
function testsZero(selector: Selector, condition: DagNode, predicate: "eq" | "ne"): boolean {
  const { kind, operand0, operand1 } = condition;
  const isTest = kind === "icmp" && condition.predicate === predicate && operand1.small === 0;
  return isTest && operand0.type.bits === 32 && !selector.isWritten(condition);
}

/** Leaves what is not zero just when `condition` holds. */
export function pushCondition(selector: Selector, condition: DagNode): void {
  selector.push(testsZero(selector, condition, "ne") ? condition.operand0 : condition);
}

/** Writes `(x >> a & mask) << b`, a field that serves as an index, with one shift. */
function selectScaledField(selector: Selector, { type, operand0: field, operand1: scale }: DagNode): boolean {
  if (type.bits !== 32 || field.kind !== "and" || !field.hasOneUse || field.operand1.kind !== "int") return false;
  const { kind, hasOneUse, operand0: word, operand1: start } = field.operand0;
  if (kind !== "lshr" || !hasOneUse || !(scale.small >= 0 && scale.small <= start.small && start.small < 32))
    return false;
  selector.push(word);
  if (start.small > scale.small) {
    selector.emit(CONST, start.small - scale.small);
    selector.emit(op("i32.shr_u"));
  }
  selector.emit(CONST, field.operand1.small << scale.small);
  selector.emit(op("i32.and"));
  return true;
}

/** What may stand for the count of a shift, which takes it modulo the width. */
export function withoutMask(count: DagNode, width: number): DagNode {
  return count.kind === "and" && count.operand1.small === width - 1 ? count.operand0 : count;
}

/** For an instruction that takes some bits out of a vector and clears the rest, the mask of those bits. */
function highestValueOf(node: DagNode): number | undefined {
  const { kind, operand0 } = node;
  if (kind === "maskbits" && operand0.type.kind === "vector") return 2 ** operand0.type.length - 1;
  return kind === "target" && node.name.endsWith("extract_lane_u") ? 2 ** operand0.type.scalar.bits - 1 : undefined;
}

/** Writes a shorter form of a binary operation on scalars, if there is one. */
function selectShortForm(selector: Selector, node: DagNode): boolean {
  const { kind, type, operand0, operand1 } = node;
  const prefix = valueTypeOf(type);
  const kept = type.bits - operand1.small;
  if (kind === "xor" && type.bits === 1 && operand1.kind === "int" && operand1.small !== 0)
    selector.apply("i32.eqz", operand0);
  else if (
    kind === "ashr" &&
    operand0.kind === "shl" &&
    operand0.operand1 === operand1 &&
    (kept === 8 || kept === 16 || kept === 32) &&
    kept < type.bits &&
    selector.features.has("sign-ext")
  ) {
    selector.apply(`${prefix}.extend${kept}_s`, operand0.operand0);
  } else if (kind === "and" && operand1.small === highestValueOf(operand0)) selector.push(operand0);
  else if (kind !== "shl" && kind !== "lshr" && kind !== "ashr") return false;
  else if (kind !== "shl" || !selectScaledField(selector, node)) {
    const isWidened = operand1.kind === "zext" && operand1.operand0.type.bits === 32 && !selector.isWritten(operand1);
    selector.push(operand0);
    selector.push(withoutMask(isWidened ? operand1.operand0 : operand1, type.bits));
    if (isWidened) selector.emit(op("i64.extend_i32_u"));
    selector.emit(op(`${prefix}.${SCALAR_OPERATIONS.get(kind)}`));
  }
  return true;
}

/** Writes a pure node of a scalar type. */
export function selectOperation(selector: Selector, node: DagNode): void {
  const { kind, type, operand0, operand1, operand2 } = node;
  const name = SCALAR_OPERATIONS.get(kind);
  if (name !== undefined) {
    if (node.operandCount === 1) selector.apply(`${prefixOf(type)}.${name}`, operand0);
    else if (!selectShortForm(selector, node)) selector.apply(`${prefixOf(type)}.${name}`, operand0, operand1);
  } else if (kind === "icmp") {
    const prefix = prefixOf(operand0.type);
    if (operand1.small === 0 && (node.predicate === "eq" || node.predicate === "ne")) {
      selector.apply(`${prefix}.eqz`, operand0);
      if (node.predicate === "ne") selector.emit(op("i32.eqz"));
    } else selector.apply(`${prefix}.${COMPARISONS.get(node.predicate)}`, operand0, operand1);
  } else if (kind === "select") {
    const isSwapped = testsZero(selector, operand0, "eq");
    selector.push(isSwapped ? operand2 : operand1);
    selector.push(isSwapped ? operand1 : operand2);
    if (isSwapped) selector.push(operand0.operand0);
    else pushCondition(selector, operand0);
    selector.emit(op("select"), VALUE_TYPES.indexOf(valueTypeOf(type)));
  } else if (kind === "integral") selector.apply(`${prefixOf(type)}.${ROUNDINGS.get(node.name)}`, operand0);
  else if (CONVERSIONS.has(kind)) {
    const conversion = conversionOf(kind, type, operand0.type);
    selector.push(operand0);
    if (conversion !== undefined) selector.emit(op(conversion));
    if (type.bits !== 1 || node.hasFlags(Flag.NoUnsignedWrap)) return;
    selector.emit(CONST, 1);
    selector.emit(op("i32.and"));
  } else throw selector.refuse(`the operation ${kind}`);
}

const CONVERSIONS = new Set("trunc zext sext anyext bitcast fptrunc fpext fptoui fptosi uitofp sitofp".split(" "));
