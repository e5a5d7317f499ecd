// Random loops over one buffer, as IR text. `@f(a, b, c, n)` is called with pointers that lie at random distances, so
// that arrays overlap in every way, and with counts round the multiples of the lanes.
import { Choices } from "@ordo/testkit";

const BUFFER_BYTES = 2560;
const WIDTHS = [8, 16, 32, 64];
const EXTREMA = ["smin", "smax", "umin", "umax"];
const PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "ult", "uge"];

class LoopWriter {
  lines = [];
  phis = [];
  results = [];
  values = [];
  block = "loop";
  count = 0;

  constructor(seed) {
    this.choices = new Choices(seed);
    this.index = this.choices.pick(["i32", "i64"]);
    this.usualBits = this.choices.pick(WIDTHS);
    this.direction = this.choices.oneIn(4) ? -1 : 1;
    this.values.push({ name: "%i", bits: Number(this.index.slice(1)) }, { name: "%seed", bits: 64 });
  }

  emit(text) {
    const name = `%v${this.count++}`;
    this.lines.push(`  ${name} = ${text}`);
    return name;
  }

  keep(text, bits) {
    this.values.push({ name: this.emit(text), bits });
  }

  width() {
    return this.choices.oneIn(3) ? this.choices.pick(WIDTHS) : this.usualBits;
  }

  operand(bits) {
    const { choices, values } = this;
    if (choices.oneIn(6)) return `${BigInt.asIntN(bits, choices.integer(bits))}`;
    const value = choices.oneIn(2) ? values.at(-1) : choices.pick(values);
    if (value.bits === bits) return value.name;
    return this.emit(
      `${value.bits > bits ? "trunc" : choices.pick(["zext", "sext"])} i${value.bits} ${value.name} to i${bits}`,
    );
  }

  address(bits, mayBeInvariant) {
    const { choices, index } = this;
    const stride = choices.oneIn(6) ? choices.pick(mayBeInvariant ? [0, 0, 2, -1] : [2, -1]) : this.direction;
    const factor = choices.oneIn(12) ? "%step" : stride;
    const flags = choices.oneIn(6) ? "" : "nsw ";
    const scaled = this.emit(`mul ${flags}${index} %i, ${factor}`);
    const shifted = this.emit(`add ${flags}${index} ${scaled}, ${choices.oneIn(2) ? 0 : choices.below(13) - 6}`);
    return this.emit(`getelementptr inbounds i${bits}, ptr ${choices.pick(["%a", "%b", "%c"])}, ${index} ${shifted}`);
  }

  condition() {
    const bits = this.choices.pick([this.width(), 32]);
    return this.emit(`icmp ${this.choices.pick(PREDICATES)} i${bits} ${this.operand(bits)}, ${this.operand(bits)}`);
  }

  combine(operation, bits, a, b) {
    const type = `i${bits}`;
    return EXTREMA.includes(operation)
      ? `call ${type} @llvm.${operation}.${type}(${type} ${a}, ${type} ${b})`
      : `${operation} ${type} ${a}, ${b}`;
  }

  arithmetic() {
    const { choices } = this;
    const bits = choices.pick([this.width(), 32]);
    const type = `i${bits}`;
    const [a, b] = [this.operand(bits), this.operand(bits)];
    const forms = [
      () => this.combine(choices.pick(["add", "sub", "mul", "and", "or", "xor"]), bits, a, b),
      () => this.combine(choices.pick(["add", "sub", ...EXTREMA]), bits, a, b),
      () => `${choices.pick(["shl", "lshr", "ashr"])} ${type} ${a}, ${choices.below(choices.pick([8, bits]))}`,
      () => `${choices.pick(["udiv", "sdiv", "urem"])} ${type} ${a}, ${1 + choices.below(9)}`,
      () => `select i1 ${this.condition()}, ${type} ${a}, ${type} ${b}`,
      () => `call ${type} @llvm.abs.${type}(${type} ${a}, i1 false)`,
      () => `${choices.pick(["zext", "sext"])} i1 ${this.condition()} to ${type}`,
    ];
    this.keep(choices.pick(forms)(), bits);
  }

  arm(label, join, bits, depth, shared) {
    const { length } = this.values;
    this.lines.push(`${label}:`);
    this.block = label;
    if (depth === 0 && this.choices.oneIn(3)) this.diamond(1);
    else this.arithmetic();
    const { choices } = this;
    const place = () => (shared !== undefined && !choices.oneIn(4) ? shared : this.address(bits, false));
    if (choices.oneIn(shared ? 2 : 6)) this.keep(`load i${bits}, ptr ${place()}, align 1`, bits);
    if (shared || choices.oneIn(4)) this.lines.push(`  store i${bits} ${this.operand(bits)}, ptr ${place()}, align 1`);
    const entry = `[ ${this.operand(bits)}, %${this.block} ]`;
    this.lines.push(`  br label %${join}`);
    this.values.length = length;
    return entry;
  }

  diamond(depth) {
    const bits = this.width();
    const shared = this.choices.oneIn(3) ? this.address(bits, false) : undefined;
    const [yes, no, join] = ["yes", "no", "join"].map((name) => name + this.count);
    this.lines.push(`  br i1 ${this.condition()}, label %${yes}, label %${no}`);
    const entries = [this.arm(yes, join, bits, depth, shared), this.arm(no, join, bits, depth, shared)];
    this.lines.push(`${join}:`);
    this.block = join;
    this.keep(`phi i${bits} ${(this.choices.oneIn(2) ? entries : entries.reverse()).join(", ")}`, bits);
  }

  /** A header phi. `next` makes what it gets from the back edge. */
  carry(bits, next) {
    const name = `%carried${this.count++}`;
    const phi = { name, bits, start: this.choices.below(100) - 50, next: () => next(name) };
    this.phis.push(phi);
    return phi;
  }

  reduction() {
    const { choices } = this;
    const bits = this.width();
    this.carry(bits, (name) => {
      if (choices.oneIn(5)) {
        const mark =
          choices.oneIn(2) && `i${bits}` === this.index
            ? "%i"
            : choices.oneIn(6)
              ? this.operand(bits)
              : choices.below(9);
        const arms = [`i${bits} ${mark}`, `i${bits} ${name}`];
        const found = this.emit(
          `select i1 ${this.condition()}, ${(choices.oneIn(2) ? arms : arms.reverse()).join(", ")}`,
        );
        this.results.push({ name: found, bits });
        return found;
      }
      const operations = ["add", "add", "sub", "mul", "and", "or", "xor", ...EXTREMA];
      const step = (partial, operation) => this.emit(this.combine(operation, bits, partial, this.operand(bits)));
      let result = step(name, choices.pick(operations));
      if (choices.oneIn(4)) result = step(result, choices.pick(operations));
      if (choices.oneIn(4)) result = this.emit(`select i1 ${this.condition()}, i${bits} ${result}, i${bits} ${name}`);
      if (choices.oneIn(5)) this.lines.push(`  store i${bits} ${result}, ptr ${choices.pick(["%a", "%c"])}, align 1`);
      this.results.push({ name: result, bits });
      return result;
    });
  }

  /** Loads, arithmetic and a store, repeated for each channel of a record, with a slip now and then. */
  record() {
    const { choices, index } = this;
    const channels = choices.pick([2, 3, 4, 4]);
    const [bits, operation] = [this.width(), choices.pick(["add", "sub", "mul", "xor", "smax"])];
    const [from, to] = [0, 1].map(() => [choices.pick(["%a", "%b", "%c"]), choices.pick([0, 0, choices.below(9) - 4])]);
    const first = this.emit(`mul nsw ${index} %i, ${channels}`);
    const at = ([base, shift], channel) =>
      this.emit(
        `getelementptr inbounds i${bits}, ptr ${base}, ${index} ${this.emit(`add nsw ${index} ${first}, ${shift + channel}`)}`,
      );
    const shared = this.operand(bits);
    const other = choices.pick([() => shared, () => choices.below(9), () => this.operand(bits)]);
    const isSwapped = choices.oneIn(3);
    const alternates = operation === "add" && choices.oneIn(2);
    const compute = (channel) => {
      const loaded = this.emit(
        `load i${bits}, ptr ${at(from, isSwapped ? channels - 1 - channel : choices.oneIn(16) ? 0 : channel)}, align 1`,
      );
      return this.emit(
        this.combine(
          alternates && channel % 2 ? "sub" : operation,
          bits,
          ...(choices.oneIn(8) ? [other(), loaded] : [loaded, other()]),
        ),
      );
    };
    const order = Array.from({ length: channels }, (_, channel) => channel);
    if (choices.oneIn(4)) order.reverse();
    const early = choices.oneIn(2) ? order.map(compute) : [];
    for (const [i, channel] of order.entries()) {
      const value = early[i] ?? compute(channel);
      this.lines.push(`  store i${bits} ${value}, ptr ${at(to, channel)}, align 1`);
    }
  }

  /** A long sum of like terms, as an unrolled loop leaves it. */
  sum() {
    const { choices } = this;
    const [bits, operation] = [this.width(), choices.pick(["add", "add", "xor", "smax"])];
    let total = this.operand(bits);
    for (let i = 8 + choices.below(5); i > 0; i--) {
      const at = this.emit(`getelementptr i${bits}, ptr %b, i32 ${choices.oneIn(8) ? choices.below(12) : i}`);
      const term = this.emit(`mul i${bits} ${this.emit(`load i${bits}, ptr ${at}, align 1`)}, 3`);
      total = this.emit(this.combine(operation, bits, total, term));
      if (choices.oneIn(12)) this.lines.push(`  store i${bits} ${this.operand(bits)}, ptr %a, align 1`);
    }
    this.lines.push(`  store i${bits} ${total}, ptr ${this.address(bits, false)}, align 1`);
  }

  statement() {
    const bits = this.width();
    const load = () => this.keep(`load i${bits}, ptr ${this.address(bits, true)}, align 1`, bits);
    const store = () =>
      this.lines.push(
        `  store i${bits} ${this.operand(bits)}, ptr ${this.address(bits, this.choices.oneIn(3))}, align 1`,
      );
    const arithmetic = () => this.arithmetic();
    this.choices.pick([load, load, load, store, store, arithmetic, arithmetic, arithmetic, () => this.diamond(0)])();
  }

  function(hasRecords) {
    const { choices, index, usualBits } = this;
    if (choices.oneIn(4)) this.values.push(this.carry(usualBits, () => this.operand(usualBits)));
    if (choices.oneIn(4))
      this.values.push(this.carry(64, (name) => this.emit(`add i64 ${name}, ${choices.pick(["%seed", -3])}`)));
    for (let i = choices.below(3); i > 0; i--) this.reduction();
    for (let i = hasRecords ? choices.below(3) : 3 + choices.below(8); i > 0; i--) this.statement();
    for (let i = hasRecords ? 1 + choices.below(2) : 0; i > 0; i--) this.record();
    if (hasRecords && choices.oneIn(4)) this.sum();
    if (choices.oneIn(3)) this.statement();
    // A bound in the buffer, which stays small whatever overwrites it.
    const loadsBound = choices.oneIn(8);
    if (loadsBound)
      this.lines.push(
        "  %byte = load i8, ptr %bound.at",
        "  %small = udiv i8 %byte, 7",
        `  %bound = zext i8 %small to ${index}`,
      );
    const phis = this.phis.map(
      ({ name, bits, start, next }) => `  ${name} = phi i${bits} [ ${start}, %entry ], [ ${next()}, %${this.block} ]`,
    );
    if (choices.oneIn(4)) this.results.push(choices.pick(this.values));
    const reports = this.results.map(
      ({ name, bits }, i) => `  store i${bits} ${name}, ptr getelementptr (i64, ptr @results, i32 ${i})`,
    );
    return `define void @f(ptr %a, ptr %b, ptr %c, ${index} %n, ${index} %step, i64 %seed) noinline {
entry:
  %bound.at = getelementptr i8, ptr %c, i32 ${choices.pick([-300, 5, 40])}
  br label %loop
loop:
  %i = phi ${index} [ 0, %entry ], [ %next, %${this.block} ]
${[...phis, ...this.lines].join("\n")}
  %next = add nsw ${index} %i, 1
  %more = icmp slt ${index} %next, ${loadsBound ? "%bound" : choices.oneIn(4) ? choices.pick([3, 16, 19, 32]) : "%n"}
  br i1 %more, label %loop, label %exit
exit:
${reports.join("\n")}
  ret void
}`;
  }

  call() {
    const { choices } = this;
    const distance = () => choices.pick([0, choices.below(9), choices.below(140), choices.below(700)]);
    const pointers = [0, 1, 2].map(() => `ptr getelementptr (i8, ptr @buffer, i32 ${640 + distance()})`);
    return `  call void @f(${pointers.join(", ")}, ${this.index} ${choices.below(36)}, ${this.index} ${choices.pick([1, 1, 1, 0, 2, -1])}, i64 ${BigInt.asIntN(64, choices.integer(64))})
  call void @report()`;
  }
}

/** A program whose effects are in `@buffer` and in what it prints. With `hasRecords`, it stores to adjacent addresses. */
export function randomLoopProgram(seed, hasRecords) {
  const writer = new LoopWriter(seed);
  const bytes = Array.from(
    { length: BUFFER_BYTES },
    () => `\\${writer.choices.below(256).toString(16).padStart(2, "0")}`,
  );
  const declarations = WIDTHS.flatMap((bits) => [
    ...EXTREMA.map((name) => `declare i${bits} @llvm.${name}.i${bits}(i${bits}, i${bits})`),
    `declare i${bits} @llvm.abs.i${bits}(i${bits}, i1)`,
  ]);
  return `@buffer = global [${BUFFER_BYTES} x i8] c"${bytes.join("")}"
@results = global [3 x i64] zeroinitializer
@format = private constant [16 x i8] c"%llx %llx %llx\\0A\\00"
${declarations.join("\n")}
declare i32 @printf(ptr, ...)
${writer.function(hasRecords)}
define void @report() {
${[0, 1, 2].map((i) => `  %r${i} = load i64, ptr getelementptr (i64, ptr @results, i32 ${i})`).join("\n")}
  call i32 (ptr, ...) @printf(ptr @format, i64 %r0, i64 %r1, i64 %r2)
  ret void
}
define i32 @main() {
${Array.from({ length: 5 }, () => writer.call()).join("\n")}
  ret i32 0
}
`;
}
