// Long sums, such as a loop leaves that is unrolled fully. A sum is a tree of one associative and commutative operation.
// Its like terms are packed a vector at a time, the vectors are added up, and the lanes of the total are combined.
import type { AliasAnalysis } from "@ordo/analysis";
import { Builder, constants, Flag, type Instruction, type TargetCosts, types, type Value } from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";
import { applyOperation, inputsOf, isLaneType, operationOf } from "../lanes.ts";
import { MARGIN_OVER_SCALAR, PackTree } from "./packs.ts";

const ASSOCIATIVE: ReadonlySet<string> = new Set(["add", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd"]);
const LEAST_TERMS = 8;
const MAX_TERMS = 128;

const nameOf = (instruction: Instruction): string =>
  instruction.kind === "call" ? instruction.intrinsic : instruction.kind;

/** Whether a value is a partial sum that only the given instruction adds to. */
function isPartOf(value: Value, whole: Instruction): value is Instruction {
  if (value.kind !== whole.kind || !value.isInstruction() || !value.hasOneUse || value.block !== whole.block)
    return false;
  const mayReorder = value.kind !== "fadd" || (value.flags & whole.flags & Flag.AllowReassociation) !== 0;
  return mayReorder && nameOf(value) === nameOf(whole);
}

/** Whether an instruction ends a sum of three terms or more. */
export function isRootOfSum(instruction: Instruction): boolean {
  if (!ASSOCIATIVE.has(nameOf(instruction)) || !isLaneType(instruction.type)) return false;
  if (!isPartOf(instruction.operand(0), instruction) && !isPartOf(instruction.operand(1), instruction)) return false;
  return instruction.hasUses && !isPartOf(instruction, instruction.firstUse!.user);
}

/** Replaces a sum by vector code, if that pays or is forced. */
export function packSum(root: Instruction, aliasing: AliasAnalysis, costs: TargetCosts, isForced: boolean): boolean {
  const { type, block } = root;
  const sums = [root];
  const terms: Value[] = [];
  for (const sum of sums) {
    for (const input of inputsOf(sum)) {
      if (sums.length < MAX_TERMS && isPartOf(input, sum)) sums.push(input);
      else terms.push(input);
    }
  }
  if (terms.length < LEAST_TERMS) return false;
  const own = terms.filter((term): term is Instruction => term.isInstruction() && term.block === block);
  const usual = own[own.length >> 1]?.kind;
  const alike = own.filter(({ kind }) => kind === usual).sort((a, b) => (a.comesBefore(b) ? -1 : 1));
  const most = Math.max(2, costs.vectorBits / type.bits);
  const lanes = 2 ** Math.floor(Math.log2(Math.min(most, alike.length)));
  const packed = alike.slice(0, alike.length - (alike.length % lanes));
  if (packed.length < LEAST_TERMS || new Set(packed).size < packed.length) return false;

  const name = nameOf(root);
  const vector = types.vector(type, lanes);
  const trees = Array.from(
    { length: packed.length / lanes },
    (_, i) => new PackTree(packed.slice(i * lanes, (i + 1) * lanes), sums, aliasing, costs),
  );
  let vectorCost = costs.operationCost(`vector.reduce.${name}`, vector);
  let scalarCost = packed.length * costs.operationCost(name, type);
  for (const tree of trees) {
    vectorCost += tree.vectorCost + costs.operationCost(name, vector);
    scalarCost += tree.savedCost();
  }
  if (!isForced && vectorCost >= MARGIN_OVER_SCALAR * scalarCost) return false;

  const builder = new Builder(root);
  const flags = sums.reduce((shared, sum) => shared & sum.flags, ~Flag.PoisonGenerating);
  const add = (a: Value, b: Value): Value => applyOperation(builder, { ...operationOf(root), flags }, [a, b], a.type);
  const partials = trees.map((tree) => tree.write(builder)).reduce(add);
  const start = type.kind === "float" ? [constants.float(type, -0)] : [];
  const total = builder.intrinsic(`vector.reduce.${name}`, [...start, partials], type, [vector]);
  if (type.kind === "float") total.flags = flags;
  const isPacked = new Set<Value>(packed);
  root.replaceAllUsesWith(terms.filter((term) => !isPacked.delete(term)).reduce(add, total));
  eraseWithOperands(root);
  return true;
}
