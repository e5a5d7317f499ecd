// Multi-word arithmetic on lists of limbs, lowest first. Limbs that are constant zeros, as extensions leave them, cost
// nothing.
import { type Dag, type DagNode, Flag } from "@ordo/core";

/** A sum or difference, with its carry or borrow in and out. */
export function addLimbs(
  dag: Dag,
  kind: "addcarry" | "subborrow",
  a: readonly DagNode[],
  b: readonly DagNode[],
  carryIn: DagNode,
): { limbs: DagNode[]; carry: DagNode } {
  let carry = carryIn;
  const limbs = a.map((limb, i) => {
    const [left, right] = kind === "addcarry" && limb.kind === "int" ? [b[i], limb] : [limb, b[i]];
    if (carry.small === 0 && right.small === 0) return left;
    if (left.small === 0 && right.small === 0) {
      const onlyCarry = dag.cast(kind === "addcarry" ? "zext" : "sext", carry, limb.type);
      if (kind === "addcarry") carry = dag.bool(false);
      return onlyCarry;
    }
    const sum = dag.withCarry(kind, left, right, carry);
    carry = dag.carryOf(sum);
    return sum;
  });
  return { limbs, carry };
}

function funnel(dag: Dag, kind: "fshl" | "fshr", high: DagNode, low: DagNode, amount: DagNode): DagNode {
  if (amount.kind !== "int") return dag.node(kind, high.type, high, low, amount);
  const left = kind === "fshl" ? amount.small : high.type.bits - amount.small;
  if (high.kind !== "int" && low.kind !== "int")
    return dag.node("fshl", high.type, high, low, dag.int(high.type, left));
  return dag.binary("or", dag.binary("shl", high, left), dag.binary("lshr", low, high.type.bits - left));
}

/** The `count` limbs that start `start` bits into `limbs`. */
export function funnelLimbs(dag: Dag, limbs: readonly DagNode[], start: number, count: number): DagNode[] {
  const { type } = limbs[0];
  const first = Math.floor(start / type.bits);
  const window = limbs.slice(first, first + count);
  if (start % type.bits === 0) return window;
  return window.map((limb, i) => funnel(dag, "fshr", limbs[first + i + 1], limb, dag.int(type, start % type.bits)));
}

/** A shift: first within limbs, and then by whole limbs, one bit of the amount at a time. */
export function shiftLimbs(
  dag: Dag,
  kind: "shl" | "lshr" | "ashr",
  limbs: readonly DagNode[],
  amount: DagNode,
): DagNode[] {
  const { type } = amount;
  const count = limbs.length;
  const fill = kind === "ashr" ? dag.binary("ashr", limbs[count - 1], type.bits - 1) : dag.int(type, 0);
  // A left shift is a right shift seen from the other end.
  const source = kind === "shl" ? limbs.toReversed() : limbs;
  const within = dag.binary("and", amount, type.bits - 1);
  let result = source.map((limb, i) => {
    if (i === count - 1 || within.small === 0) return dag.binary(kind, limb, within);
    const distance = within.kind === "int" ? within : amount;
    return kind === "shl"
      ? funnel(dag, "fshl", limb, source[i + 1], distance)
      : funnel(dag, "fshr", source[i + 1], limb, distance);
  });
  for (let step = 1; step < count; step *= 2) {
    const moves = dag.icmp("ne", dag.binary("and", amount, step * type.bits), 0);
    result = result.map((limb, i, all) => dag.select(moves, all[i + step] ?? fill, limb));
  }
  return kind === "shl" ? result.reverse() : result;
}

function isSignExtension([low, high]: readonly DagNode[]): boolean {
  if (low.kind === "int") return high.small === (low.signed < 0n ? -1 : 0);
  return high.kind === "ashr" && high.operand0 === low && high.operand1.small === low.type.bits - 1;
}

/** The low half of a product, row by row as at school. */
export function multiplyLimbs(dag: Dag, a: readonly DagNode[], b: readonly DagNode[]): DagNode[] {
  const count = a.length;
  const { type } = a[0];
  if (count === 2 && isSignExtension(a) && isSignExtension(b)) {
    const product = dag.binary("smullohi", a[0], b[0]);
    return [product, dag.result(product, 1, type)];
  }
  const zero = dag.int(type, 0);
  const result = a.map(() => zero);
  for (let i = 0; i < count; i++) {
    if (b[i].small === 0) continue;
    let carried = zero;
    for (let j = 0; i + j < count - 1; j++) {
      let sum = fullProduct(dag, a[j], b[i]);
      // A product plus two limbs still fits in two limbs.
      for (const addend of [result[i + j], carried])
        sum = addLimbs(dag, "addcarry", sum, [addend, zero], dag.bool(false)).limbs;
      [result[i + j], carried] = sum;
    }
    const top = dag.binary("add", carried, dag.binary("mul", a[count - 1 - i], b[i]));
    result[count - 1] = dag.binary("add", result[count - 1], top);
  }
  return result;
}

function fullProduct(dag: Dag, a: DagNode, b: DagNode): DagNode[] {
  if (a.small === 0 || a.small === 1 || b.small === 1) return [dag.binary("mul", a, b), dag.int(a.type, 0)];
  const product = a.kind === "int" ? dag.binary("umullohi", b, a) : dag.binary("umullohi", a, b);
  return [product, dag.result(product, 1, a.type)];
}

/** `ctlz` or `cttz`, of limbs that are listed so that counting starts at the last. */
export function countZerosOfLimbs(dag: Dag, kind: "ctlz" | "cttz", limbs: readonly DagNode[], flags: number): DagNode {
  const { bits } = limbs[0].type;
  return limbs.reduce((beyond, limb, i) => {
    const count = dag.binary(
      "add",
      dag.unary(kind, limb, i === 0 ? flags : Flag.NonNegative),
      (limbs.length - 1 - i) * bits,
    );
    return i === 0 ? count : dag.select(dag.icmp("ne", limb, 0), count, beyond);
  }, limbs[0]);
}
