// Turning expressions back into instructions. Each part is computed in the outermost preheader where it is invariant,
// a recurrence becomes a phi, and an instruction that already computes a part is reused. The new code has no wrap
// flags, so it is poison only if one of the expression's unknowns is. No edge changes.
import { controlsLatch, type Expression, isNeverPoison, type Loop, type ScalarEvolution } from "@ordo/analysis";
import {
  Builder,
  type CastOpcode,
  constants,
  exactLog2,
  type Instruction,
  type IntBinaryOpcode,
  type IntConstant,
  type PhiInstruction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { addPhi } from "../cfg/split.ts";

/** How many uses of an operand are searched for an instruction to reuse. */
const MAX_SEARCHED_USES = 16;
const DIVISION_COST = 4;

const isNegated = (term: Expression): boolean => term.kind === "product" && term.operands[0].small < 0;

/** Whether an expression can be computed anywhere without a trap, and its loops have a preheader and one latch. */
export function canExpand({ kind, operands, loop }: Expression): boolean {
  if (loop !== undefined && (loop.preheader === undefined || loop.latch === undefined)) return false;
  if (kind === "udiv" && (operands[1].kind !== "constant" || operands[1].small === 0)) return false;
  for (let i = 0; i < operands.length; i++) if (!canExpand(operands[i])) return false;
  return true;
}

function costOfUnseen(expression: Expression, seen: Expression[]): number {
  const { kind, operands } = expression;
  if (kind === "recurrence" || seen.includes(expression)) return 0;
  seen.push(expression);
  let cost = kind === "trunc" || kind === "ptrtoint" ? 0 : Math.max(1, operands.length - 1);
  if (kind === "product" && operands[0].small === -1) cost--;
  if (kind === "udiv" && exactLog2(operands[1].constant?.value ?? 0n) < 0) cost = DIVISION_COST;
  for (let i = 0; i < operands.length; i++) if (operands[i].size > 1) cost += costOfUnseen(operands[i], seen);
  return cost;
}

/** Roughly how many instructions an expression takes, if its recurrences exist already. */
export function expansionCost(expression: Expression): number {
  return expression.size === 1 ? 0 : costOfUnseen(expression, []);
}

/** Writes the expressions of one scalar evolution as IR, while its control flow stays as it was. */
export class Expander {
  private readonly evolution: ScalarEvolution;
  private readonly mayDropFlags: boolean;
  private readonly made = new Map<Expression, Value>();

  /** With `mayDropFlags`, an instruction is reused even at the price of its flags, which suits the last passes. */
  constructor(evolution: ScalarEvolution, mayDropFlags = false) {
    this.evolution = evolution;
    this.mayDropFlags = mayDropFlags;
  }

  /** A value of the expression that is available before `position`, which is no phi. See {@link canExpand}. */
  expand(expression: Expression, position: Instruction): Value {
    if (expression.value !== undefined) return expression.value;
    const known = this.made.get(expression);
    if (known !== undefined && this.isUsable(known, position)) return known;
    const value = this.compute(expression, this.hoisted(expression, position));
    this.made.set(expression, value);
    return value;
  }

  /** A value of another loop is not used after that loop, which may be closed. */
  private isUsable(value: Value, position: Instruction): boolean {
    if (!value.isInstruction()) return true;
    const { forest, tree } = this.evolution;
    if (!value.isAttached || !tree.isAvailableAt(value, position)) return false;
    return forest.loopOf(value.block)?.contains(position.block) ?? true;
  }

  private hoisted(expression: Expression, position: Instruction): Instruction {
    const { evolution } = this;
    let best = position;
    for (
      let loop = evolution.forest.loopOf(position.block);
      loop && evolution.isInvariant(expression, loop);
      loop = loop.parent
    ) {
      best = loop.preheader?.terminator ?? best;
    }
    return best;
  }

  private compute(expression: Expression, position: Instruction): Value {
    const { kind, operands, type } = expression;
    switch (kind) {
      case "recurrence":
        return this.counter(expression);
      case "sum":
        return this.sum(operands, position);
      case "product": {
        const factor = operands[0].constant;
        const split = factor === undefined ? operands.length - 1 : 1;
        const head = this.expand(this.evolution.product(operands.slice(0, split)), position);
        const tail = this.expand(this.evolution.product(operands.slice(split)), position);
        return factor === undefined ? this.binary("mul", head, tail, position) : this.scaled(tail, factor, position);
      }
      case "udiv": {
        const dividend = this.expand(operands[0], position);
        const divisor = operands[1].constant!;
        const shift = exactLog2(divisor.value);
        return this.binary(
          shift < 0 ? "udiv" : "lshr",
          dividend,
          shift < 0 ? divisor : constants.int(type, shift),
          position,
        );
      }
      case "zext":
      case "sext":
      case "trunc":
      case "ptrtoint":
        return this.cast(kind, this.expand(operands[0], position), type, position);
      default: {
        const values = operands.map((operand) => this.expand(operand, position));
        return new Builder(position).intrinsic(kind, values[0].isConstant() ? values.reverse() : values);
      }
    }
  }

  private scaled(value: Value, factor: IntConstant, position: Instruction): Value {
    if (factor.small === -1) return this.binary("sub", constants.int(value.type, 0), value, position);
    const shift = exactLog2(factor.value);
    return this.binary(
      shift < 0 ? "mul" : "shl",
      value,
      shift < 0 ? factor : constants.int(value.type, shift),
      position,
    );
  }

  /** Adds the terms of outer loops first, so that their partial sums leave the inner ones. */
  private sum(terms: readonly Expression[], position: Instruction): Value {
    const { evolution } = this;
    const rank = (term: Expression): number => {
      const depth = term.definedIn === undefined ? 0 : evolution.forest.depthOf(term.definedIn);
      return 4 * depth + (term.type.kind === "pointer" ? 0 : isNegated(term) ? 3 : term.kind === "constant" ? 2 : 1);
    };
    const ordered = terms.toSorted((a, b) => rank(a) - rank(b));
    const last = ordered.pop()!;
    const rest = this.expand(evolution.sum(ordered), position);
    if (rest.type.kind !== "pointer" && isNegated(last)) {
      return this.binary("sub", rest, this.expand(evolution.scale(last, -1), position), position);
    }
    return this.plus(rest, this.expand(last, position), position);
  }

  /** `a + b` before `position`, where one of them may be a pointer and the other counts bytes. */
  plus(a: Value, b: Value, position: Instruction): Value {
    if (b.type.kind === "pointer" || (a.kind === "int" && b.kind !== "int")) return this.plus(b, a, position);
    if (b.kind === "int" && b.small === 0) return a;
    if (a.type.kind !== "pointer") return this.binary("add", a, b, position);
    const known = this.find("getelementptr", a, b, a.type, position);
    return known ?? new Builder(position).offset(a, b);
  }

  private find(
    kind: string,
    a: Value,
    b: Value | undefined,
    type: Type,
    position: Instruction,
  ): Instruction | undefined {
    let use = (a.isConstant() ? b : a)?.firstUse ?? null;
    for (let searched = 0; use !== null && searched < MAX_SEARCHED_USES; use = use.next, searched++) {
      const { user } = use;
      if (user.kind !== kind || user.type !== type || user.operandCount !== (b === undefined ? 1 : 2)) continue;
      if (!user.isAttached || user.function !== position.function) continue;
      if (user.kind === "getelementptr" && user.sourceType !== types.i8) continue;
      const isSame = user.operand(0) === a && (b === undefined || user.operand(1) === b);
      if (!isSame && !(user.isCommutative && user.operand(0) === b && user.operand(1) === a)) continue;
      if ((user.flags !== 0 && !this.mayDropFlags) || !this.isUsable(user, position)) continue;
      user.flags = 0;
      return user;
    }
    return undefined;
  }

  private binary(kind: IntBinaryOpcode, a: Value, b: Value, position: Instruction): Value {
    return this.find(kind, a, b, a.type, position) ?? new Builder(position).binary(kind, a, b);
  }

  private cast(kind: CastOpcode, value: Value, type: Type, position: Instruction): Value {
    return this.find(kind, value, undefined, type, position) ?? new Builder(position).cast(kind, value, type);
  }

  /** A phi of the loop that has the recurrence and is poison no more often. */
  private existingCounter(recurrence: Expression, loop: Loop): PhiInstruction | undefined {
    for (let phi = loop.header.first; phi?.kind === "phi"; phi = phi.next) {
      if (phi.type !== recurrence.type || this.evolution.of(phi) !== recurrence) continue;
      if (controlsLatch(phi, loop)) return phi;
      const initial = phi.incomingFor(loop.preheader!);
      const next = phi.incomingFor(loop.latch!);
      const isPlain =
        (next.kind === "add" || next.kind === "getelementptr") && next.operandCount === 2 && next.operand(0) === phi;
      if (!isPlain || (next.flags !== 0 && !this.mayDropFlags) || !isNeverPoison(next.operand(1))) continue;
      if (initial !== recurrence.start.value && !isNeverPoison(initial)) continue;
      next.flags = 0;
      return phi;
    }
    return undefined;
  }

  private counter(recurrence: Expression): Value {
    const loop = recurrence.loop!;
    const existing = this.existingCounter(recurrence, loop);
    if (existing !== undefined) return existing;
    const entry = loop.preheader!.terminator;
    return addCounter(loop, this.expand(recurrence.start, entry), this.expand(recurrence.step, entry));
  }
}

/** Adds a phi to a loop with a preheader and one latch. Its increment stands in the latch, before the exit test. */
export function addCounter(loop: Loop, start: Value, step: Value): PhiInstruction {
  const { terminator } = loop.latch!;
  const test =
    terminator.kind === "condbr" && terminator.previous === terminator.condition ? terminator.previous : undefined;
  const builder = new Builder(test?.kind === "icmp" ? test : terminator);
  const phi = addPhi(loop.header, start.type, "counter");
  const next = start.type.kind === "pointer" ? builder.gep(types.i8, phi, [step]) : builder.add(phi, step);
  next.name = "counter.next";
  phi.addIncoming(start, loop.preheader!);
  phi.addIncoming(next, loop.latch!);
  return phi;
}
