// Seeded random functions `void kernel(ptr out, ptr in)` that are defined for every input. They are small trees of
// operations, with operands in every form that selection tells apart: loaded, in a register, constant, shared, or with
// unspecified high bits. `driver.c` lays out the input.

const scalar = (name, bits, isFloat = false) => ({ name, element: name, bits, isFloat, lanes: 0 });
const int = (bits) => scalar(`i${bits}`, bits);
const shaped = (like, element) =>
  like.lanes === 0 ? element : { ...element, name: `<${like.lanes} x ${element.name}>`, lanes: like.lanes };
const vector = (lanes, element) => shaped({ lanes }, element);
const laneOf = (type) => scalar(type.element, type.bits, type.isFloat);
const suffix = (type) => (type.lanes ? `v${type.lanes}` : "") + (type.isFloat ? "f" : "i") + type.bits;

const [FLOAT, DOUBLE, EXTENDED] = [scalar("float", 32, true), scalar("double", 64, true), scalar("x86_fp80", 80, true)];
const INTEGERS = [8, 16, 32, 64].map(int);
const INPUT_OFFSETS = { float: 256, double: 512, x86_fp80: 768 };

/** The result types of each family of kernels. */
export const FAMILIES = {
  integer: [...INTEGERS, int(32), int(64), int(128)],
  float: [FLOAT, DOUBLE, EXTENDED, int(32), int(64)],
  vector: [...INTEGERS, FLOAT, DOUBLE].flatMap((lane) =>
    [128, 128, 64, 256, 256, 512].map((n) => vector(n / lane.bits, lane)),
  ),
};

const NUMBERS = [0, 1, -1, 2, 3, 4, 5, 7, 8, 9, 11, 15, 16, 17, 24, 31, 45, 127, 128, 255, 256, -128, -256, 65535];
const FLOAT_PREDICATES = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split(" ");
const PREDICATES = "eq ne eq ne ugt uge ult ule sgt sge slt sle".split(" ");

class Kernel {
  lines = [];
  values = [];

  constructor(random, family, declarations) {
    this.declarations = declarations;
    this.random = random;
    this.family = family;
  }

  below = (limit) => this.random() % limit;
  pick = (choices) => choices[this.below(choices.length)];

  emit(text) {
    this.lines.push(`  %v${this.lines.length} = ${text}`);
    return `%v${this.lines.length - 1}`;
  }

  binary = (operation, type, a, b) => this.emit(`${operation} ${type.name} ${a}, ${b}`);
  cast = (operation, from, a, to) => this.emit(`${operation} ${from.name} ${a} to ${to.name}`);
  select = (type, c, a, b) =>
    this.emit(`select ${shaped(type, int(1)).name} ${c}, ${type.name} ${a}, ${type.name} ${b}`);
  splat = (type, text) => (type.lanes ? `splat (${type.element} ${text})` : `${text}`);

  call(name, type, args, more = "", result = type.name) {
    const callee = `${result} @llvm.${name}.${suffix(type)}`;
    this.declarations.add(`declare ${callee}(${args.map(() => type.name)}${more && ", i1"})\n`);
    return this.emit(`call ${callee}(${args.map((a) => `${type.name} ${a}`)}${more})`);
  }

  number(type) {
    if (type.bits === 80) return this.pick(["0xK00000000000000000000", "0xK4000C000000000000000"]);
    if (type.isFloat) return this.pick(["0.0", "-0.0", "1.0", "-2.5", "1024.0"]);
    const bit = 1n << BigInt(this.below(type.bits));
    const any = BigInt(this.random()) * BigInt(this.random());
    return BigInt.asIntN(
      type.bits,
      this.below(3) ? BigInt(this.pick(NUMBERS)) : this.pick([bit, bit - 1n, ~bit, any, any & 0xffffffffn, bit * 255n]),
    );
  }

  constant(type) {
    if (!type.lanes || this.below(2)) return this.splat(type, this.number(type));
    return `<${Array.from({ length: type.lanes }, () => `${type.element} ${this.number(type)}`)}>`;
  }

  load(type) {
    const address = this.emit(
      `getelementptr i8, ptr %in, i32 ${(INPUT_OFFSETS[type.element] ?? 0) + 16 * this.below(6)}`,
    );
    return this.emit(
      `load ${this.pick(["", "", "volatile "])}${type.name}, ptr ${address}, align ${this.pick([1, 16])}`,
    );
  }

  leaf(type) {
    const earlier = this.values.filter((value) => value.type === type.name);
    if (earlier.length > 0 && this.below(3) === 0) return this.pick(earlier).name;
    if (type.isFloat || type.lanes || type.bits > 32 || this.below(3)) return this.load(type);
    return this.cast("trunc", int(type.bits * 2), this.load(int(type.bits * 2)), type);
  }

  value(type, depth) {
    const forms = [...(type.isFloat ? this.floatForms(type, depth - 1) : this.integerForms(type, depth - 1))];
    if (type.lanes) forms.push(...this.vectorForms(type, depth - 1));
    const name = depth <= 0 ? this.leaf(type) : this.pick(forms)();
    this.values.push({ type: type.name, name });
    return name;
  }

  operand = (type, depth) => (this.below(3) ? this.value(type, depth - this.below(2)) : this.constant(type));

  condition(shape, depth) {
    const flag = shaped(shape, int(1));
    if (depth > 0 && this.below(6) === 0) {
      const other = this.below(3) ? this.condition(shape, depth - 1) : this.splat(flag, "true");
      return this.binary(this.pick(["and", "or", "xor"]), flag, this.condition(shape, depth - 1), other);
    }
    const lane = this.below(2) ? laneOf(shape) : this.otherLane(shape);
    const type = shaped(shape, lane);
    if (!type.isFloat && this.below(12) === 0) return this.cast("trunc", type, this.value(type, depth), flag);
    if (!type.isFloat && !type.lanes && type.bits < 128 && this.below(6) === 0) return this.overflow(type, depth)[1];
    const operation = type.isFloat ? `fcmp ${this.pick(FLOAT_PREDICATES)}` : `icmp ${this.pick(PREDICATES)}`;
    const isTest = !type.isFloat && this.below(4) === 0;
    const lhs = isTest
      ? this.binary("and", type, this.value(type, depth), this.mask(type, depth))
      : this.value(type, depth);
    return this.binary(operation, type, lhs, isTest ? "zeroinitializer" : this.operand(type, depth));
  }

  otherLane(shape) {
    if (this.family === "integer" || this.below(2)) return this.pick(INTEGERS);
    return this.pick(shape.lanes ? [FLOAT, DOUBLE] : [FLOAT, DOUBLE, EXTENDED]);
  }

  mask(type, depth) {
    if (this.below(3)) return this.operand(type, depth);
    const bit = this.binary("shl", type, this.splat(type, 1), this.count(type, 0));
    return this.below(2) ? bit : this.binary("xor", type, bit, this.splat(type, -1));
  }

  count(type, depth) {
    if (this.below(2)) return this.splat(type, this.pick([1, 2, 3, this.below(type.bits), this.below(type.bits)]));
    if (type.lanes && this.below(2)) return this.broadcast(type, this.count(laneOf(type), 0));
    const source = type.lanes && this.below(2) ? this.constant(type) : this.value(type, depth);
    return this.binary("and", type, source, this.splat(type, type.bits - 1));
  }

  overflow(type, depth) {
    const name = `${this.pick(["uadd", "usub", "sadd", "ssub", "umul", "smul"])}.with.overflow`;
    const result = `{ ${type.name}, i1 }`;
    const pair = this.call(name, type, [this.value(type, depth), this.operand(type, depth)], "", result);
    const parts = [0, 1].map((index) => this.emit(`extractvalue ${result} ${pair}, ${index}`));
    this.values.push({ type: type.name, name: parts[0] });
    return parts;
  }

  /** Stores an operation on a cell of the output back into it, and reads another part of that cell. */
  update(type, depth) {
    const [operation, operand] = this.below(4)
      ? [this.pick(["add", "sub", "and", "or", "xor"]), this.operand(type, depth)]
      : [this.pick(["shl", "lshr", "ashr"]), this.count(type, 0)];
    const cell = this.emit("getelementptr i8, ptr %out, i32 64");
    const updated = this.binary(operation, type, this.emit(`load ${type.name}, ptr ${cell}`), operand);
    this.lines.push(`  store ${type.name} ${updated}, ptr ${cell}`);
    return operand;
  }

  /** A conversion is kept in range by replacing whatever is outside it, NaN included. */
  fromFloat(type, depth) {
    const from = shaped(type, this.pick(type.lanes ? [FLOAT, DOUBLE] : [FLOAT, DOUBLE, EXTENDED]));
    const isSigned = this.below(2) === 0;
    const source = isSigned ? this.value(from, depth) : this.call("fabs", from, [this.value(from, depth)]);
    const exponent = type.bits - (isSigned ? 1 : 0);
    const limit =
      from.bits === 80 ? `0xK${(0x3fff + exponent).toString(16)}8000000000000000` : `${1n << BigInt(exponent)}.0`;
    const fits = this.binary("fcmp olt", from, this.call("fabs", from, [source]), this.splat(from, limit));
    return this.cast(isSigned ? "fptosi" : "fptoui", from, this.select(from, fits, source, "zeroinitializer"), type);
  }

  /** Narrows with saturation, or with bounds that only look like it. */
  clamp(type, depth) {
    const from = shaped(type, int(this.pick([2 * type.bits, 32])));
    const half = 2 ** (type.bits - 1);
    const [least, most] = this.pick([
      [-half, half - 1],
      [0, 2 * half - 1],
      [0, 255],
      [-half, half],
    ]);
    const steps = [
      ["smax", least],
      [this.pick(["smin", "umin"]), most],
    ];
    let value = this.value(from, depth);
    for (const [name, bound] of this.below(2) ? steps : steps.reverse())
      value = this.call(name, from, [value, this.splat(from, bound)]);
    return this.cast("trunc", from, value, type);
  }

  widenedProduct(type, depth) {
    const factor = () => {
      const from = shaped(type, int(this.pick([8, 16])));
      return this.cast(this.pick(["zext", "sext"]), from, this.value(from, depth), type);
    };
    return this.binary("mul", type, factor(), this.below(3) ? factor() : this.constant(type));
  }

  integerForms(type, depth) {
    const [a, b] = [() => this.value(type, depth), () => this.operand(type, depth)];
    const arithmetic = () => this.binary(this.pick(["add", "add", "sub", "mul"]), type, this.below(6) ? a() : b(), b());
    const resize = () => {
      const from = shaped(type, this.pick(INTEGERS.filter(({ bits }) => bits !== type.bits)));
      return this.cast(
        from.bits > type.bits ? "trunc" : this.pick(["zext", "sext"]),
        from,
        this.value(from, depth),
        type,
      );
    };
    const divide = () => {
      const positive = this.binary(
        "or",
        type,
        this.binary("lshr", type, a(), this.splat(type, 1)),
        this.splat(type, 1),
      );
      const divisor = this.below(2) ? positive : this.splat(type, this.pick([3, 7, 8, 10, 100, -5]));
      return this.binary(this.pick(["udiv", "sdiv", "urem", "srem"]), type, a(), divisor);
    };
    const funnel = () => {
      const high = a();
      return this.call(this.pick(["fshl", "fshr"]), type, [high, this.below(2) ? high : a(), b()]);
    };
    const forms = [
      arithmetic,
      arithmetic,
      resize,
      resize,
      funnel,
      () => this.binary(this.pick(["and", "or", "xor"]), type, a(), this.mask(type, depth)),
      () => this.binary(this.pick(["shl", "lshr", "ashr"]), type, a(), this.count(type, depth)),
      () => this.select(type, this.condition(type, depth), b(), b()),
      () => this.cast(this.pick(["zext", "sext"]), shaped(type, int(1)), this.condition(type, depth), type),
      () =>
        this.call(this.pick("umin umax smin smax uadd.sat usub.sat sadd.sat ssub.sat".split(" ")), type, [a(), b()]),
      () => this.call(this.pick(["abs", "ctlz", "cttz"]), type, [a()], ", i1 false"),
      () => this.call(this.pick(type.bits > 8 ? ["bswap", "bswap", "ctpop", "bitreverse"] : ["ctpop"]), type, [a()]),
    ];
    if (type.bits < 128) forms.push(divide);
    if (this.family === "float") {
      const whole = vector(128 / type.bits, type);
      forms.push(() => this.emit(`extractelement ${whole.name} ${this.load(whole)}, i32 ${this.below(whole.lanes)}`));
    }
    if (type.bits < 32) forms.push(() => this.clamp(type, depth));
    if (type.bits === 32) forms.push(() => this.widenedProduct(type, depth));
    forms.push(() => {
      const kept = a();
      const pair = [kept, this.binary(this.pick(["add", "sub"]), type, kept, b())];
      return this.select(type, this.condition(type, depth), ...(this.below(2) ? pair : pair.reverse()));
    });
    if (type.bits < 128 && !type.lanes) forms.push(() => this.update(type, depth));
    if (type.bits < 128 && this.family !== "integer") forms.push(() => this.fromFloat(type, depth));
    return forms;
  }

  floatForms(type, depth) {
    const [a, b] = [() => this.value(type, depth), () => this.operand(type, depth)];
    const zero = "zeroinitializer";
    return [
      () => this.binary(this.pick(["fadd", "fsub", "fmul", "fdiv"]), type, b(), a()),
      () => this.binary(this.pick(["fadd", "fsub", "fmul", "fdiv"]), type, a(), b()),
      () =>
        this.below(2) ? this.emit(`fneg ${type.name} ${a()}`) : this.call(this.pick(["fabs", "sqrt"]), type, [a()]),
      () => this.call("copysign", type, [a(), this.load(type)]),
      // Either zero may be the lesser, and adding zero hides which.
      () => this.binary("fadd", type, this.call(this.pick(["minnum", "maxnum"]), type, [a(), b()]), zero),
      () => this.select(type, this.condition(type, depth), b(), b()),
      () => {
        const pair = [a(), b()];
        const holds = this.binary(`fcmp ${this.pick(FLOAT_PREDICATES)}`, type, ...pair);
        return this.select(type, holds, ...(this.below(2) ? pair : pair.reverse()));
      },
      () => {
        const from = shaped(type, this.pick(INTEGERS));
        return this.cast(this.pick(["sitofp", "uitofp"]), from, this.value(from, depth), type);
      },
      () => {
        const whole = shaped(type, this.pick(INTEGERS.filter(({ bits }) => bits === 32 || bits === 64)));
        return this.cast("sitofp", whole, this.fromFloat(whole, depth), type);
      },
      () => {
        const formats = type.lanes ? [FLOAT, DOUBLE] : [FLOAT, DOUBLE, EXTENDED];
        const from = shaped(type, this.pick(formats.filter(({ bits }) => bits !== type.bits)));
        return this.cast(from.bits > type.bits ? "fptrunc" : "fpext", from, this.value(from, depth), type);
      },
    ];
  }

  broadcast(type, lane) {
    const first = this.emit(`insertelement ${type.name} poison, ${type.element} ${lane}, i32 0`);
    return this.emit(`shufflevector ${type.name} ${first}, ${type.name} poison, <${type.lanes} x i32> zeroinitializer`);
  }

  shuffle(type, depth) {
    const n = type.lanes;
    const [k, group] = [this.below(n), this.pick([1, 2, 4].filter((size) => size <= n))];
    const groups = Array.from({ length: n }, () => this.below((2 * n) / group));
    const pattern = this.pick([
      () => this.below(2 * n),
      () => this.below(n),
      () => k,
      (i) => groups[Math.floor(i / group)] * group + (i % group),
      (i) => i + k,
      (i) => (i < k ? n : i - k),
      (i) => i ^ k,
      (i) => i + n * this.below(2),
      (i) => 2 * i + (k & 1),
      (i) => (i >> 1) + (k & 1) * (n >> 1) + (i & 1) * (k & 2 ? 0 : n),
      (i) => this.below(n) + (i & 1) * n,
    ]);
    const operands = [this.value(type, depth), this.below(4) ? this.value(type, 0) : "zeroinitializer"];
    const mask = Array.from({ length: n }, (_, i) => `i32 ${pattern(i)}`);
    return this.emit(`shufflevector ${operands.map((each) => `${type.name} ${each}`)}, <${n} x i32> <${mask}>`);
  }

  vectorForms(type, depth) {
    const lane = () => {
      if (this.below(2)) return this.operand(laneOf(type), 0);
      return this.emit(`extractelement ${type.name} ${this.value(type, 0)}, i32 ${this.below(type.lanes)}`);
    };
    const insert = (into, index) =>
      this.emit(`insertelement ${type.name} ${into}, ${type.element} ${lane()}, i32 ${index}`);
    const shuffle = () => this.shuffle(type, depth);
    return [
      shuffle,
      shuffle,
      shuffle,
      () => this.broadcast(type, lane()),
      () => insert(this.operand(type, depth), this.below(type.lanes)),
      () => [...Array(type.lanes).keys()].reduce(insert, "poison"),
    ];
  }

  /** Stores a value, or one that depends on a branch. The bits of a NaN are not defined, so it becomes zero. */
  body() {
    const type = this.pick(FAMILIES[this.family]);
    let result = this.value(type, 1 + this.below(3));
    if (type.isFloat)
      result = this.select(type, this.binary("fcmp ord", type, result, result), result, "zeroinitializer");
    this.lines.push(`  store ${type.name} ${result}, ptr %out, align 16`);
    if (!type.lanes && this.below(2)) {
      this.lines.push(`  br i1 ${this.condition(type, 1)}, label %taken, label %done`, "taken:");
      this.lines.push(
        `  store volatile i8 1, ptr ${this.emit("getelementptr i8, ptr %out, i32 48")}`,
        "  br label %done",
        "done:",
      );
    }
    return [...this.lines, "  ret void"].join("\n");
  }
}

/** The text of `count` kernels, each by itself, and of the module that lists them for the driver. */
export function generateKernels(family, random, count) {
  const declarations = new Set();
  const kernels = Array.from(
    { length: count },
    (_, i) =>
      `define void @kernel${i}(ptr %out, ptr %in) nounwind {\nentry:\n${new Kernel(random, family, declarations).body()}\n}\n`,
  );
  const table = `@kernels = constant [${count + 1} x ptr] [${kernels.map((_, i) => `ptr @kernel${i}`)}, ptr null]\n`;
  return { kernels, module: [table, ...declarations, ...kernels].join("") };
}
