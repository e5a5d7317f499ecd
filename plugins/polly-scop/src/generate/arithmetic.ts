// Writes affine forms, loop bounds and simple control flow as IR.
import { type Block, type Builder, constants, exactLog2, Flag, type Type, types, type Value } from "@ordo/core";
import type { Form } from "../form.ts";
import type { Range } from "./syntax.ts";

/** Signed integer arithmetic in one type, folding constants. It sets no wrap flags, so it makes no poison. */
export class Arithmetic {
  readonly builder: Builder;
  readonly type: Type;
  /** The value of each column. */
  readonly columns: Value[];

  constructor(builder: Builder, type: Type, columns: Value[]) {
    this.builder = builder;
    this.type = type;
    this.columns = columns;
  }

  constant(value: number): Value {
    return constants.int(this.type, value);
  }

  add(a: Value, b: Value): Value {
    if (a.kind === "int") return b.kind === "int" ? constants.int(this.type, a.signed + b.signed) : this.add(b, a);
    return b.kind === "int" && b.small === 0 ? a : this.builder.add(a, b);
  }

  multiply(a: Value, b: Value): Value {
    if (a.kind === "int") return b.kind === "int" ? constants.int(this.type, a.signed * b.signed) : this.multiply(b, a);
    if (b.kind !== "int") return this.builder.mul(a, b);
    const shift = exactLog2(b.value);
    if (b.small === 0 || shift === 0) return shift === 0 ? a : b;
    return shift > 0 ? this.builder.binary("shl", a, shift) : this.builder.mul(a, b);
  }

  evaluate(form: Form): Value {
    let sum = this.constant(0);
    for (let column = 1; column < form.length; column++) {
      if (form[column] === 0) continue;
      const variable = this.builder.resize(this.columns[column], this.type, "sext");
      if (form[column] === -1) sum = this.builder.sub(sum, variable);
      else sum = this.add(sum, this.multiply(variable, this.constant(form[column])));
    }
    return this.add(sum, this.constant(form[0]));
  }

  private floorDivide(form: Form, divisor: number): Value {
    const { builder } = this;
    const dividend = this.evaluate(form);
    if (divisor === 1) return dividend;
    if (dividend.kind === "int") return this.constant(Math.floor(dividend.small / divisor));
    const shift = exactLog2(BigInt(divisor));
    if (shift > 0) return builder.binary("ashr", dividend, shift);
    const lowered = builder.select(builder.icmp("slt", dividend, 0), builder.sub(dividend, divisor - 1), dividend);
    return builder.binary("sdiv", lowered, divisor);
  }

  extremum(kind: "smin" | "smax", values: readonly Value[]): Value {
    return values.reduce((a, b) => this.builder.intrinsic(kind, a.isConstant() ? [b, a] : [a, b]));
  }

  /** The least or greatest value of a column that one constraint allows. */
  private bound(constraint: Form, column: number): Value {
    const factor = constraint[column];
    const rest = constraint.with(column, 0);
    if (factor < 0) return this.floorDivide(rest, -factor);
    return this.floorDivide(
      rest.map((entry, i) => (i === 0 ? factor - 1 : 0) - entry),
      factor,
    );
  }

  /** The first and the last value of a range. */
  ends({ column, lower, upper }: Range): [Value, Value] {
    const bounds = (constraints: readonly Form[]): Value[] => constraints.map((each) => this.bound(each, column));
    return [
      this.extremum(
        "smin",
        lower.map((each) => this.extremum("smax", bounds(each))),
      ),
      this.extremum(
        "smax",
        upper.map((each) => this.extremum("smin", bounds(each))),
      ),
    ];
  }

  atMost(a: Value, b: Value): Value {
    if (a.kind === "int" && b.kind === "int") return constants.int(types.i1, Number(a.signed <= b.signed));
    return a.kind === "int" ? this.builder.icmp("sge", b, a) : this.builder.icmp("sle", a, b);
  }

  /** Whether each constraint holds. */
  tests(constraints: readonly Form[]): Value[] {
    return constraints.map((form) => this.atMost(this.constant(-form[0]), this.evaluate(form.with(0, 0))));
  }

  all(conditions: readonly Value[]): Value {
    const open = conditions.filter((each) => each.kind !== "int" || each.small === 0);
    return open.length === 0 ? constants.int(types.i1, 1) : open.reduce((a, b) => this.builder.binary("and", a, b));
  }

  /** A new block after the current one. */
  block(name: string): Block {
    return this.builder.function.addBlock(`polly.${name}`, this.builder.block.next);
  }

  /** A loop from `first` to `last`, which is not below it. Returns the latch. */
  count(first: Value, last: Value, body: (counter: Value, preheader: Block) => void): Block {
    const { builder } = this;
    const preheader = builder.block;
    const end = this.add(last, this.constant(1));
    const header = this.block("loop");
    builder.br(header);
    const counter = builder.moveTo(header).phi(this.type, [[first, preheader]]);
    body(counter, preheader);
    const latch = builder.block;
    const next = builder.add(counter, 1, Flag.NoSignedWrap);
    counter.addIncoming(next, latch);
    const exit = this.block("exit");
    builder.condBr(builder.icmp("ne", next, end), header, exit);
    builder.moveTo(exit);
    return latch;
  }

  /** Writes code that runs if all conditions hold. */
  when(conditions: readonly Value[], write: () => void): void {
    const condition = this.all(conditions);
    if (condition.kind === "int") {
      if (condition.small !== 0) write();
      return;
    }
    const after = this.block("endif");
    const then = this.block("then");
    this.builder.condBr(condition, then, after);
    this.builder.moveTo(then);
    write();
    this.builder.br(after);
    this.builder.moveTo(after);
  }
}
