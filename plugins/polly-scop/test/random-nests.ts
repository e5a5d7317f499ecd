// Random affine nests, as a front end would write them. `@f(a, b, c, n, m, width)` works on three matrices whose
// pointers lie at random distances in one buffer, so they may overlap, with bounds that make loops empty or one trip long.
//
// The spelling varies too. Subscripts are signed or unsigned, and wide or so narrow that they wrap. Sizes may be loaded
// from that same buffer, bases from a struct, and rows from a table. What a run does not need may be a null pointer.
import { Choices } from "@ordo/testkit";

const ROW = 16;
const MATRIX = ROW * ROW;
const CELLS = 4 * MATRIX;

class NestWriter {
  lines = [];
  variables = ["%s0", "%s1"];
  counters = [];
  count = 0;
  pick = (items) => this.choices.pick(items);
  oneIn = (n) => this.choices.oneIn(n);

  constructor(seed, indexType) {
    this.indexType = indexType;
    this.choices = new Choices(seed);
    this.row = this.choices.pick([`${ROW}`, "%width"]);
    // Regular nests have few dependences, so they are the ones that get tiled and jammed.
    this.isRegular = this.choices.oneIn(2);
    this.indexing = this.choices.pick(["signed", "signed", "unsigned", "unsigned", "wrapping", "narrow"]);
    this.storage = this.choices.pick(["arguments", "arguments", "struct", "struct", "rows"]);
    this.flags = this.indexing === "signed" ? "nsw " : "";
  }

  /** A constant or an argument as it is, or a size from memory, which stays in range whatever overwrites it. */
  size(name) {
    if (this.storage !== "struct" || !["%n", "%m", "%width"].includes(name)) return name;
    return this.emit(`urem i32 ${this.emit(`load i32, ptr ${name}.at`)}, ${name === "%width" ? ROW + 1 : 12}`);
  }

  element(array, row, column) {
    const { flags, storage, indexing } = this;
    const widened = (index) => {
      if (indexing === "narrow") return this.emit(`zext i8 ${this.emit(`trunc i32 ${index} to i8`)} to i64`);
      return this.emit(`${indexing === "unsigned" ? "zext" : "sext"} i32 ${index} to i64`);
    };
    const at = (type, base, index) => this.emit(`getelementptr inbounds ${type}, ptr ${base}, i64 ${widened(index)}`);
    if (storage === "rows") return at("i32", this.emit(`load ptr, ptr ${at("ptr", `${array}.rows`, row)}`), column);
    const skipped = this.emit(`mul ${flags}i32 ${row}, ${this.size(this.row)}`);
    const base = storage === "struct" ? this.emit(`load ptr, ptr ${array}.at`) : array;
    return at("i32", base, this.emit(`add ${flags}i32 ${skipped}, ${column}`));
  }

  emit(text) {
    const name = `%v${this.count++}`;
    this.lines.push(`  ${name} = ${text}`);
    return name;
  }

  counter(from = this.counters) {
    return this.emit(`load i32, ptr ${this.choices.pick(from)}`);
  }

  /** Counters stay within 0 to 11, and subscripts within 0 to 15. */
  subscript(from) {
    const { pick, oneIn } = this;
    if (from.length === 0 || oneIn(this.isRegular ? 30 : 8)) return this.size(pick(["2", "3", "%m"]));
    if (!this.isRegular && oneIn(8)) return this.emit(`sub ${this.flags}i32 13, ${this.counter(from)}`);
    return this.emit(
      `add ${this.flags}i32 ${this.counter(from)}, ${pick(this.isRegular && !oneIn(4) ? [2] : [1, 2, 2, 3])}`,
    );
  }

  address(array = this.choices.pick(["%a", "%b", "%c"]), counters = this.counters) {
    const first = this.choices.pick([...counters, undefined]);
    const [outer, inner] = [[first].filter(Boolean), counters.filter((each) => each !== first || !this.isRegular)];
    return this.element(array, this.subscript(outer), this.subscript(inner));
  }

  /** No two operations commute or associate, so any change of order shows. */
  expression(first) {
    const { pick, oneIn } = this;
    let value = first ?? "7";
    for (let left = pick([1, 1, 2]); left > 0; left--) {
      const source = oneIn(this.isRegular ? 20 : 6) ? pick([...this.counters, "%s0", "%s1"]) : this.source();
      value = this.emit(
        `${pick(["add", "xor"])} i32 ${this.emit(`mul i32 ${value}, 5`)}, ${this.emit(`load i32, ptr ${source}`)}`,
      );
    }
    return value;
  }

  source() {
    return this.isRegular && !this.choices.oneIn(5) ? this.address(this.choices.pick(["%b", "%c"])) : this.address();
  }

  assign(target) {
    const old = this.choices.oneIn(3) ? undefined : this.emit(`load i32, ptr ${target}`);
    this.lines.push(`  store i32 ${this.expression(old)}, ptr ${target}`);
  }

  stencil() {
    const [row, column] = this.counters.slice(-2).map((counter) => this.counter([counter]));
    const at = (array, down, right) =>
      this.element(
        array,
        this.emit(`add ${this.flags}i32 ${row}, ${down}`),
        this.emit(`add ${this.flags}i32 ${column}, ${right}`),
      );
    const { pick } = this;
    const [x, y] = [0, 1].map(() =>
      this.emit(`load i32, ptr ${at(pick(["%a", "%b"]), pick([1, 2, 3]), pick([1, 2, 3]))}`),
    );
    const value = this.emit(`add i32 ${this.emit(`mul i32 ${x}, 3`)}, ${y}`);
    this.lines.push(`  store i32 ${value}, ptr ${at(pick(["%a", "%b"]), 2, 2)}`);
  }

  /** A fill or a copy of part of a row. */
  rowOperation() {
    const { indexType } = this;
    const [target, source] = ["%a", "%b"].map((array) =>
      this.element(array, this.counter(this.counters.slice(-1)), "2"),
    );
    const count = this.size("%n");
    const length = this.emit(
      `shl ${indexType} ${indexType === "i32" ? count : this.emit(`zext i32 ${count} to i64`)}, 2`,
    );
    const [name, from] = this.oneIn(2) ? ["memset.p0", "i8 0"] : ["memcpy.p0.p0", `ptr ${source}`];
    this.lines.push(`  call void @llvm.${name}.${indexType}(ptr ${target}, ${from}, ${indexType} ${length}, i1 false)`);
  }

  /** An update of a row from one of its own elements. */
  pivot() {
    const [pivot, row, column] = [0, -2, -1].map((depth) => this.counter([this.counters.at(depth)]));
    const value = this.expression(this.emit(`load i32, ptr ${this.element("%a", row, pivot)}`));
    this.lines.push(`  store i32 ${value}, ptr ${this.element("%a", row, column)}`);
  }

  branch(condition, ...arms) {
    const label = `if${this.count++}`;
    this.lines.push(`  br i1 ${condition}, label %${label}.0, label %${label}.${arms.length > 1 ? 1 : "end"}`);
    for (const [i, arm] of arms.entries()) {
      this.lines.push(`${label}.${i}:`);
      arm();
      this.lines.push(`  br label %${label}.end`);
    }
    this.lines.push(`${label}.end:`);
  }

  loop(body) {
    const { pick, oneIn } = this;
    const label = `loop${this.count++}`;
    const outer = () => this.counters.length > 0 && oneIn(4) && this.counter();
    const low = outer() || pick(["0", "0", "1"]);
    const high = outer() || pick(["%n", "%n", "%m", "9", "11"]);
    const step = pick(this.isRegular ? [1, 1, 1, 1, -1] : [1, 1, 1, -1, 2]);
    const upwards = this.indexing === "unsigned" ? ["ult", "ule"] : ["slt", "sle"];
    const [first, end, test] = step > 0 ? [low, high, pick(upwards)] : [high, low, pick(["sgt", "sge"])];
    const start = this.size(first);
    const variable = `%${label}.counter`;
    this.variables.push(variable);
    this.lines.push(`  store i32 ${start}, ptr ${variable}`);
    this.branch(this.emit(`icmp ${test} i32 ${start}, ${this.size(end)}`), () => {
      this.lines.push(`  br label %${label}`, `${label}:`);
      this.counters.push(variable);
      body();
      this.counters.pop();
      const next = this.emit(`add ${this.flags}i32 ${this.counter([variable])}, ${step}`);
      this.lines.push(`  store i32 ${next}, ptr ${variable}`);
      this.lines.push(
        `  br i1 ${this.emit(`icmp ${test} i32 ${next}, ${this.size(end)}`)}, label %${label}, label %${label}.end`,
        `${label}.end:`,
      );
    });
  }

  statement() {
    const { pick, oneIn } = this;
    const depth = this.counters.length;
    const arms = (arm) => (oneIn(3) ? [arm, arm] : [arm]);
    if (depth < 3 && !oneIn(depth === 1 ? 5 : 2)) {
      if (!oneIn(5)) return this.loop(() => this.block());
      this.lines.push(`  store i32 ${oneIn(2) ? 0 : this.expression()}, ptr %s0`);
      this.loop(() => this.assign("%s0"));
      const [target, sum] = [this.address("%a"), this.emit("load i32, ptr %s0")];
      const result = oneIn(2) ? sum : this.emit(`sub i32 ${sum}, ${this.emit(`load i32, ptr ${target}`)}`);
      return this.lines.push(`  store i32 ${result}, ptr ${target}`);
    }
    const unusual = this.isRegular ? 25 : 6;
    if (oneIn(unusual)) {
      const test = this.emit(
        `icmp ${pick(["slt", "ne", "eq", "uge"])} i32 ${this.counter()}, ${oneIn(2) ? this.counter() : this.size("%m")}`,
      );
      return this.branch(test, ...arms(() => this.statement()));
    }
    if (oneIn(unusual))
      return this.branch(this.emit(`icmp slt i32 ${this.expression()}, 0`), ...arms(() => this.assign(this.address())));
    if (oneIn(unusual)) return this.assign(pick(["%s0", "%s1"]));
    if (depth < 3 && oneIn(6)) return this.rowOperation();
    if (depth >= 2 && oneIn(10)) return this.pivot();
    if (depth >= 2 && oneIn(4)) return this.stencil();
    return this.assign(this.address(this.isRegular ? "%a" : undefined));
  }

  /** A product in which a factor may be transposed. */
  product() {
    const update = () => {
      const [i, j, k] = this.counters.map((counter) => this.counter([counter]));
      const target = this.element("%a", i, j);
      const factors = [
        this.element("%b", i, k),
        this.element("%c", j, k),
        this.element(this.pick(["%a", "%b", "%b"]), j, k),
      ];
      const values = [target, ...factors.slice(0, this.pick([2, 2, 3]))].map((at) => this.emit(`load i32, ptr ${at}`));
      const result = values.reduce((a, b) => this.emit(`xor i32 ${this.emit(`mul i32 ${a}, 5`)}, ${b}`));
      this.lines.push(`  store i32 ${result}, ptr ${target}`);
    };
    this.loop(() => this.loop(() => this.loop(update)));
  }

  /** A nest of two loops, of the kind that is fused with its neighbours. */
  sweep() {
    const body = () => (this.oneIn(2) ? this.stencil() : this.assign(this.address()));
    this.loop(() => this.loop(body));
  }

  block() {
    for (let left = this.choices.pick([1, 1, 1, 2]); left > 0; left--) this.statement();
  }
}

/** A module, and the functions in it that each call the nest in a different way. */
export function randomNest(seed, indexType) {
  const writer = new NestWriter(seed, indexType);
  const { pick, oneIn } = writer;
  if (oneIn(4)) for (let left = pick([2, 2, 3]); left > 0; left--) writer.sweep();
  else if (oneIn(5)) writer.product();
  else writer.loop(() => writer.block());
  const result = oneIn(4) ? writer.emit("load i32, ptr %s1") : "0";
  const entries = ["apart", "small", "overlapping"];
  const cell = (index) => `ptr getelementptr (i32, ptr @memory, i64 ${index})`;
  const callers = entries.map((name) => {
    const isOverlapping = name === "overlapping";
    const starts = [0, 1, 2].map((i) => (isOverlapping ? pick([0, 0, 1, ROW, 150, MATRIX, 2 * MATRIX]) : i * MATRIX));
    const sizes = [0, 1].map(() => pick(name === "small" ? [0, 0, 1, 1, 2, 4] : [5, 8, 10, 11]));
    sizes.push(name === "apart" ? ROW : pick([ROW, ROW, 3, 9, writer.storage === "arguments" ? 19 : ROW]));
    const places = sizes.map((_, i) =>
      isOverlapping && oneIn(2) ? starts[0] + pick([2, 3, 4]) * ROW + 3 + i : CELLS - 1 - i,
    );
    const isMissing = () => name === "small" && oneIn(3);
    const tables = starts.map((start, i) => {
      const rows = Array.from({ length: ROW }, (_, row) => (isOverlapping && oneIn(20) ? 5 : (row * 7) % ROW));
      return `@${name}.rows${i} = global [${ROW} x ptr] [${rows.map((row) => cell(start + row * ROW)).join(", ")}]`;
    });
    const values = [
      ...starts.map(cell),
      ...sizes.map((size) => `i32 ${size}`),
      ...starts.map((_, i) => (isMissing() ? "ptr null" : `ptr @${name}.base${i}`)),
      ...places.map((place, i) => (i > 0 && isMissing() ? "ptr null" : cell(place))),
      ...starts.map((_, i) => (isMissing() ? "ptr null" : `ptr @${name}.rows${i}`)),
    ];
    return [
      ...tables,
      ...starts.map((start, i) => `@${name}.base${i} = global ${cell(start)}`),
      `define i32 @${name}() {`,
      ...sizes.map((size, i) => `  store i32 ${size}, ${cell(places[i])}`),
      `  %r = call i32 @f(${values.join(", ")})\n  ret i32 %r\n}`,
    ].join("\n");
  });
  const contents = Array.from({ length: CELLS }, (_, i) => `i32 ${Math.imul(i + seed, 2654435761)}`);
  const parameters = [
    "ptr %a, ptr %b, ptr %c, i32 %n, i32 %m, i32 %width",
    ...["a", "b", "c", "n", "m", "width"].map((name) => `ptr %${name}.at`),
    ...["a", "b", "c"].map((name) => `ptr noalias %${name}.rows`),
  ];
  const text = [
    `@memory = global [${CELLS} x i32] [${contents.join(", ")}]`,
    `declare void @llvm.memset.p0.${indexType}(ptr, i8, ${indexType}, i1)`,
    `declare void @llvm.memcpy.p0.p0.${indexType}(ptr, ptr, ${indexType}, i1)`,
    `define i32 @f(${parameters.join(", ")}) noinline {`,
    ...writer.variables.flatMap((variable) => [`  ${variable} = alloca i32`, `  store i32 1, ptr ${variable}`]),
    ...writer.lines,
    `  ret i32 ${result}\n}`,
    ...callers,
  ].join("\n");
  return { text, entries };
}
