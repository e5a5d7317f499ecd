// Seeded random nests of counted loops: narrow counters that wrap, every predicate, early exits, arrays and calls.
// Wrap flags are set at random, so some runs are undefined, and the tests pass over those.
import { parseModule } from "@ordo/llvm-ir";
import { promoteSlots } from "@ordo/transform";

const LAYOUTS = { 64: "e-p:64:64-i64:64-n8:16:32:64", 32: "e-p:32:32-i64:32:64-n8:16:32" };
const VARIABLES = 3;

class Writer {
  slots = [];
  lines = [];
  counters = [];
  names = 0;

  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1) | 1;
    this.index = seed % 3 === 0 ? 32 : 64;
  }

  below(limit) {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) % limit;
  }

  pick(...choices) {
    return choices[this.below(choices.length)];
  }

  value(text) {
    const name = `%t${this.names++}`;
    this.lines.push(`${name} = ${text}`);
    return name;
  }

  label() {
    return `b${this.names++}`;
  }

  enter(label) {
    this.lines.push(`${label}:`);
  }

  resize(value, from, to, extension = this.pick("sext", "sext", "zext")) {
    return from === to ? value : this.value(`${from > to ? "trunc" : extension} i${from} ${value} to i${to}`);
  }

  /** A value that is usually small. */
  bound(bits) {
    const choice = this.below(12);
    if (choice < 4) return `${this.pick(0, 0, 1, 2, 3, 4, 7, 8, 16, 24, -1, -5)}`;
    if (choice === 4) return `${(1n << BigInt(bits - 1)) - BigInt(1 + this.below(6))}`;
    if (choice === 5 && this.counters.length > 0) return this.counter(bits);
    return this.resize(this.pick("%a", "%b", "%c"), 32, bits);
  }

  counter(bits) {
    const { slot, bits: width } = this.pick(...this.counters, this.counters.at(-1));
    return this.resize(this.value(`load i${width}, ptr ${slot}`), width, bits);
  }

  address(bits) {
    const array = this.pick("@x", "@y", "%p", "%q", "%local");
    const base = array === "%p" || array === "%q" ? array : this.value(`getelementptr i8, ptr ${array}, i32 2048`);
    let index = this.counters.length > 0 && this.below(5) > 0 ? this.counter(32) : this.pick("0", "1", "%a");
    if (this.below(4) === 0)
      index = this.value(`${this.pick("mul nsw", "mul", "shl nsw")} i32 ${index}, ${this.pick(1, 2, 3)}`);
    if (this.below(3) === 0)
      index = this.value(`${this.pick("add nsw", "add", "sub nsw")} i32 ${index}, ${this.pick(1, -1, 2, "%b")}`);
    if (this.below(8) === 0) index = this.value(`and i32 ${index}, 63`);
    return this.value(
      `getelementptr inbounds i${bits}, ptr ${base}, i${this.index} ${this.resize(index, 32, this.index, "sext")}`,
    );
  }

  expression(depth = 0) {
    const choice = this.below(depth > 1 ? 5 : 9);
    if (choice === 0) return this.bound(32);
    if (choice === 1) return this.value(`load i32, ptr %v${this.below(VARIABLES)}`);
    if (choice === 2) return this.value(`load i32, ptr ${this.pick("@s", this.address(32))}`);
    if (choice < 5) return this.counters.length > 0 ? this.counter(32) : "%c";
    if (choice === 5)
      return this.value(
        `${this.pick("sdiv", "srem", "udiv")} i32 ${this.expression(depth + 1)}, ${this.pick(3, 4, 4, "%c")}`,
      );
    return this.value(
      `${this.pick("add", "add", "sub", "mul", "xor")} i32 ${this.expression(depth + 1)}, ${this.expression(depth + 1)}`,
    );
  }

  condition() {
    if (this.counters.length > 0 && this.below(4) === 0) {
      return this.value(`icmp ${this.pick("eq", "sgt", "ugt")} i32 ${this.counter(32)}, ${this.below(2)}`);
    }
    const predicate = this.pick("eq", "ne", "slt", "sle", "sgt", "ult", "uge");
    return this.value(`icmp ${predicate} i32 ${this.pick(this.bound(32), this.expression(1))}, ${this.bound(32)}`);
  }

  statements(jumps) {
    for (let count = 1 + this.below(this.pick(1, 3)); count > 0; count--) this.statement(jumps);
  }

  statement(jumps, choice = this.below(14)) {
    const variable = `%v${this.below(VARIABLES)}`;
    if (choice < 3) {
      const slot = this.pick(variable, variable, "@s");
      const sum = this.value(`add i32 ${this.value(`load i32, ptr ${slot}`)}, ${this.expression(1)}`);
      this.lines.push(`store i32 ${sum}, ptr ${slot}`);
    } else if (choice < 5)
      this.lines.push(`store i32 ${this.expression()}, ptr ${this.pick(variable, this.address(32))}`);
    else if (choice === 5)
      this.lines.push(
        `store i8 ${this.pick(7, this.value(`load i8, ptr ${this.address(8)}`))}, ptr ${this.address(8)}`,
      );
    else if (choice === 6)
      this.lines.push(
        `store i32 ${this.pick(0, -1, this.value(`load i32, ptr ${this.address(32)}`))}, ptr ${this.address(32)}`,
      );
    else if (choice === 14) this.carryThroughMemory();
    else if (choice === 7) this.lines.push(`call void @note(i32 ${this.expression(1)})`);
    else if (choice < 11 && this.names < 200) {
      const [then, join] = [this.label(), this.label()];
      this.lines.push(`br i1 ${this.condition()}, label %${then}, label %${join}`);
      this.enter(then);
      if (this.below(2) === 0) this.statements(jumps);
      this.lines.push(`br label %${this.below(2) === 0 ? join : this.pick(...jumps)}`);
      this.enter(join);
    } else if (this.counters.length < 3 && this.names < 200) {
      if (this.below(3) === 0) this.pointerLoop(jumps);
      else this.loop(jumps);
    }
  }

  carryThroughMemory() {
    const at = this.address(32);
    const neighbour = this.value(
      `load i32, ptr ${this.value(`getelementptr i32, ptr ${at}, i32 ${this.pick(-1, -1, 1, -2)}`)}`,
    );
    this.lines.push(`store i32 ${this.value(`add i32 ${neighbour}, ${this.expression(2)}`)}, ptr ${at}`);
  }

  loop(jumps) {
    const bits = this.pick(8, 8, 16, 32, 32, 32, 64);
    const slot = `%i${this.names++}`;
    const [test, body, next, exit] = [this.label(), this.label(), this.label(), this.label()];
    // A plain loop is likely to be counted, and to have a body of one block.
    const isPlain = this.below(2) === 0;
    const step = isPlain ? this.pick(1, 1, -1, 2) : this.pick(1, 1, -1, 2, 3, -2, 4, 100);
    const predicate = this.pick(
      "ne",
      ...(step > 0 ? ["slt", "slt", "ult", "sle", "ule"] : ["sgt", "ugt", "sge", "uge"]),
    );
    const flags = isPlain ? "nsw" : this.pick("", "", "nsw", "nsw", step > 0 ? "nuw" : "");
    const [near, far] = [this.pick(0, 1, this.bound(bits)), this.bound(bits)];
    const amount = step > 0 && this.below(6) === 0 ? this.resize("%c", 32, bits) : step;
    this.slots.push(`${slot} = alloca i${bits}`);
    this.lines.push(
      `store i${bits} ${step > 0 ? near : far}, ptr ${slot}`,
      `br label %${isPlain ? test : this.pick(test, test, body)}`,
    );
    this.counters.push({ slot, bits });
    this.enter(test);
    let counter = this.value(`load i${bits}, ptr ${slot}`);
    let stays = this.value(`icmp ${predicate} i${bits} ${counter}, ${step > 0 ? far : near}`);
    if (this.below(8) === 0) stays = this.value(`select i1 ${stays}, i1 ${this.condition()}, i1 false`);
    this.lines.push(`br i1 ${stays}, label %${body}, label %${exit}`);
    this.enter(body);
    if (isPlain)
      for (let count = this.pick(1, 1, 2); count > 0; count--)
        this.statement([next], this.pick(0, 3, 5, 6, 6, 8, 13, 14));
    else this.statements([next, exit, exit, ...jumps]);
    this.lines.push(`br label %${next}`);
    this.enter(next);
    counter = this.value(`add ${flags} i${bits} ${this.value(`load i${bits}, ptr ${slot}`)}, ${amount}`);
    this.lines.push(`store i${bits} ${counter}, ptr ${slot}`, `br label %${test}`);
    this.enter(exit);
    if (this.below(3) === 0) this.lines.push(`store i32 ${this.counter(32)}, ptr %v${this.below(VARIABLES)}`);
    this.counters.pop();
  }

  /** Walks a pointer to an end, which it may step over, beside a second pointer. */
  pointerLoop(jumps) {
    const [slot, follower] = [`%i${this.names++}`, `%i${this.names++}`];
    const [test, body, next, exit] = [this.label(), this.label(), this.label(), this.label()];
    const step = this.pick(1, 1, 1, 2, 3, -1, -1, -2);
    const move = (pointer, by) =>
      this.value(`getelementptr ${this.pick("inbounds", "")} i32, ptr ${pointer}, i32 ${by}`);
    const near = this.address(32);
    const far = move(near, this.value(`mul i32 ${this.pick("%a", "%b", 6, 24)}, ${this.pick(1, Math.abs(step))}`));
    this.slots.push(`${slot} = alloca ptr`, `${follower} = alloca ptr`);
    this.lines.push(
      `store ptr ${step > 0 ? near : far}, ptr ${slot}`,
      `store ptr ${this.address(32)}, ptr ${follower}`,
      `br label %${test}`,
    );
    this.enter(test);
    const at = this.value(`load ptr, ptr ${slot}`);
    const predicate = this.pick("ne", ...(step > 0 ? ["ult", "ule"] : ["ugt", "uge"]));
    this.lines.push(
      `br i1 ${this.value(`icmp ${predicate} ptr ${at}, ${step > 0 ? far : near}`)}, label %${body}, label %${exit}`,
    );
    this.enter(body);
    const other = this.value(`load ptr, ptr ${follower}`);
    const source = this.value(`load i32, ptr ${this.pick(other, other, move(at, -step))}`);
    this.lines.push(`store i32 ${this.pick(0, source, this.value(`add i32 ${source}, 5`))}, ptr ${at}`);
    if (this.below(3) === 0) this.statements([next, exit, ...jumps]);
    this.lines.push(`br label %${next}`);
    this.enter(next);
    this.lines.push(
      `store ptr ${move(at, step)}, ptr ${slot}`,
      `store ptr ${move(other, this.pick(step, step, 1, "%c"))}, ptr ${follower}`,
      `br label %${test}`,
    );
    this.enter(exit);
    if (this.below(2) === 0)
      this.lines.push(`store i32 77, ptr ${this.value(`load ptr, ptr ${this.pick(slot, follower)}`)}`);
  }

  module() {
    if (this.below(3) === 0) this.pointerLoop(["done"]);
    else this.loop(["done"]);
    this.statements(["done"]);
    const variables = Array.from({ length: VARIABLES }, (_, i) => `%v${i}`);
    const contents = (factor) => Array.from({ length: 1024 }, (_, i) => `i32 ${(i * factor) % 23}`).join();
    return `target datalayout = "${LAYOUTS[this.index]}"
      @x = global [1024 x i32] [${contents(7)}]
      @y = global [1024 x i32] [${contents(11)}]
      @s = global i32 1
      @log = global i32 0
      declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
      define void @note(i32 %value) {
        %old = load i32, ptr @log
        %scaled = mul i32 %old, 31
        %new = add i32 %scaled, %value
        store i32 %new, ptr @log
        ret void
      }
      define void @f(i32 %a, i32 %b, i32 %c, ptr %first, ptr %second) {
        %local = alloca [1024 x i32]
        ${this.slots.join("\n")}
        ${variables.map((name) => `${name} = alloca i32\n store i32 0, ptr ${name}`).join("\n")}
        call void @llvm.memset.p0.i32(ptr %local, i8 0, i32 4096, i1 false)
        %p = getelementptr i8, ptr %first, i32 2048
        %q = getelementptr i8, ptr %second, i32 2052
        ${this.lines.join("\n")}
        br label %done
      done:
        ${variables.map((name) => `${name}.end = load i32, ptr ${name}\n call void @note(i32 ${name}.end)`).join("\n")}
        ret void
      }`;
  }
}

/** A module whose `@f(a, b, c, array, array)` runs the loops. */
export function randomLoops(seed) {
  const module = parseModule(new Writer(seed).module());
  const fn = module.getFunction("f");
  promoteSlots(
    fn,
    [...fn.entry].filter(({ kind, name }) => kind === "alloca" && name !== "local"),
  );
  return module;
}
