// Every operation of the IR at types that make the legalizer work: odd and wide integers, soft floats, and vectors of
// awkward shapes. An operation computes `%r` from `%a`, `%b` and `%c`.

export interface Operation {
  readonly type: string;
  readonly result: string;
  readonly body: string;
}

const INTEGERS = [1, 7, 8, 16, 24, 32, 33, 64, 65, 96, 128, 200, 256].map((bits) => `i${bits}`);
const FLOATS = ["half", "bfloat", "float", "double", "x86_fp80", "fp128"];
const shapes = (text) => text.split(" ").map((shape) => `<${shape.replace("x", " x ")}>`);
const INTEGER_VECTORS = shapes(
  "16xi8 8xi16 4xi32 2xi64 3xi8 4xi8 32xi8 2xi16 16xi16 2xi32 8xi32 13xi32 1xi64 3xi64 4xi1 16xi1 5xi7 2xi128",
);
const FLOAT_VECTORS = shapes("4xfloat 2xdouble 2xfloat 7xfloat 3xdouble 4xdouble 4xhalf");
const FLOAT_BITS = { half: 16, bfloat: 16, float: 32, double: 64, x86_fp80: 80, fp128: 128 };

export const scalarOf = (type) => type.match(/x (\w+)>/)?.[1] ?? type;
export const lengthOf = (type) => Number(type.match(/^<(\d+)/)?.[1] ?? 1);
export const laneBitsOf = (type) => FLOAT_BITS[scalarOf(type)] ?? Number(scalarOf(type).slice(1));
export const isFloat = (type) => scalarOf(type) in FLOAT_BITS;
export const like = (type, scalar) => (type[0] === "<" ? `<${lengthOf(type)} x ${scalar}>` : scalar);
const constant = (type, value) => (type[0] === "<" ? `splat (${scalarOf(type)} ${value})` : `${value}`);
const wrapped = (type, value) => constant(type, BigInt.asIntN(laneBitsOf(type), BigInt(value)));
const call = (result, name, ...args) => `%r = call ${result} @llvm.${name}(${args.join(", ")})`;
const words = (text) => text.split(" ");

function* integerOperations(type) {
  const bits = laneBitsOf(type);
  const mask = like(type, "i1");
  const [a, b, c] = ["a", "b", "c"].map((name) => `${type} %${name}`);
  for (const kind of words("add sub mul and or xor udiv sdiv urem srem")) yield [type, `%r = ${kind} ${a}, %b`];
  for (const kind of words("mul udiv sdiv urem srem")) {
    for (const by of [1, 2, 3, 7, 14, 16, -1, -5, -8, 1000000007])
      yield [type, `%r = ${kind} ${a}, ${wrapped(type, by)}`];
  }
  for (const kind of words("urem srem").filter(() => bits > 6)) {
    for (const by of [3, 6, -12])
      yield [mask, `%m = ${kind} ${a}, ${wrapped(type, by)}\n%r = icmp eq ${type} %m, zeroinitializer`];
  }
  for (const [kind, shrink] of [
    ["udiv", "lshr"],
    ["sdiv", "ashr"],
  ].filter(() => bits > 6)) {
    yield [
      type,
      `%s = ${shrink} ${a}, ${constant(type, 5)}\n%m = mul ${type} %s, ${constant(type, 12)}\n%r = ${kind} exact ${type} %m, ${constant(type, 12)}`,
    ];
  }
  for (const kind of words("shl lshr ashr")) {
    yield [type, `%n = urem ${b}, ${wrapped(type, bits)}\n%r = ${kind} ${a}, %n`];
    for (const by of new Set([1, bits >> 1, bits - 1]))
      if (by < bits) yield [type, `%r = ${kind} ${a}, ${constant(type, by)}`];
  }
  for (const predicate of words("eq ne ult ule ugt uge slt sle sgt sge")) {
    yield [mask, `%r = icmp ${predicate} ${a}, %b`];
    for (const by of [0, -1, 5]) yield [mask, `%r = icmp ${predicate} ${a}, ${wrapped(type, by)}`];
  }
  yield [type, `%m = icmp slt ${a}, %b\n%r = select ${mask} %m, ${b}, ${c}`];
  for (const name of words("umin umax smin smax uadd.sat sadd.sat usub.sat ssub.sat"))
    yield [type, call(type, name, a, b)];
  for (const name of words("ushl.sat sshl.sat"))
    yield [type, `%n = urem ${b}, ${wrapped(type, bits)}\n${call(type, name, a, `${type} %n`)}`];
  for (const name of words("ucmp scmp")) yield [like(type, "i8"), call(like(type, "i8"), name, a, b)];
  for (const name of words("abs ctlz cttz")) yield [type, call(type, name, a, "i1 false")];
  for (const name of words(bits % 16 === 0 ? "ctpop bitreverse bswap" : "ctpop bitreverse"))
    yield [type, call(type, name, a)];
  for (const name of words("fshl fshr")) {
    for (const amount of [c, `${type} ${wrapped(type, 37)}`])
      for (const low of [a, b]) yield [type, call(type, name, a, low, amount)];
  }
  for (const name of words("uadd sadd usub ssub umul smul")) {
    const pair = `{ ${type}, ${mask} }`;
    const both = call(pair, `${name}.with.overflow`, a, b).replace("%r", "%p");
    for (const [i, result] of [type, mask].entries()) yield [result, `${both}\n%r = extractvalue ${pair} %p, ${i}`];
  }
  for (const to of [1, 8, 16, 32, 48, 64, 128, 136].filter((to) => to !== bits)) {
    const result = like(type, `i${to}`);
    for (const kind of words(to < bits ? "trunc" : "zext sext")) yield [result, `%r = ${kind} ${a} to ${result}`];
  }
  for (const result of (type[0] === "<" ? ["float", "double"] : FLOATS).map((float) => like(type, float))) {
    for (const kind of words("sitofp uitofp")) yield [result, `%r = ${kind} ${a} to ${result}`];
  }
}

function* floatOperations(type) {
  const mask = like(type, "i1");
  const [a, b, c] = ["a", "b", "c"].map((name) => `${type} %${name}`);
  for (const kind of words("fadd fsub fmul fdiv")) yield [type, `%r = ${kind} ${a}, %b`];
  yield [type, `%r = fneg ${a}`];
  for (const predicate of words("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une")) {
    yield [mask, `%r = fcmp ${predicate} ${a}, %b`];
    yield [type, `%m = fcmp ${predicate} ${a}, %b\n%r = select ${mask} %m, ${b}, ${c}`];
  }
  for (const name of words("fabs sqrt floor ceil trunc rint round")) yield [type, call(type, name, a)];
  for (const name of words("copysign minimum maximum minimumnum maximumnum")) yield [type, call(type, name, a, b)];
  for (const classes of [3, 96, 144, 264, 504, 516, 60, 960, 641, 338])
    yield [mask, call(mask, "is.fpclass", a, `i32 ${classes}`)];
  for (const float of FLOATS.filter((float) => FLOAT_BITS[float] !== laneBitsOf(type))) {
    const result = like(type, float);
    yield [result, `%r = ${FLOAT_BITS[float] > laneBitsOf(type) ? "fpext" : "fptrunc"} ${a} to ${result}`];
  }
  for (const result of [8, 16, 32, 48, 64, 128].map((bits) => like(type, `i${bits}`))) {
    for (const name of words("fptosi.sat fptoui.sat")) yield [result, call(result, name, a)];
  }
}

function* laneOperations(type) {
  const [length, scalar] = [lengthOf(type), scalarOf(type)];
  const whole = `i${length * laneBitsOf(type)}`;
  const [a, b] = ["a", "b"].map((name) => `${type} %${name}`);
  const index = `%w = bitcast ${type} %c to ${whole}\n%z = zext ${whole} %w to i1024\n%t = trunc i1024 %z to i16\n%i = urem i16 %t, ${length}`;
  for (const lane of new Set([0, length - 1, "%i"])) {
    yield [scalar, `${index}\n%r = extractelement ${a}, i16 ${lane}`];
    yield [type, `${index}\n%e = extractelement ${b}, i32 0\n%r = insertelement ${a}, ${scalar} %e, i16 ${lane}`];
  }
  yield [type, `${index}\n%m = icmp eq i16 %i, 0\n%r = select i1 %m, ${a}, ${b}`];
  yield [
    type,
    `${index}\n%m = icmp eq i16 %i, 0\nbr i1 %m, label %one, label %two\none:\nbr label %two\ntwo:\n%r = phi ${type} [%a, %entry], [%b, %one]`,
  ];
  for (const count of new Set([1, 3, length, 2 * length])) {
    for (const step of [0, 1, 3, 2 * length - 1]) {
      const lanes = Array.from({ length: count }, (_, i) => `i32 ${(1 + i * step) % (2 * length)}`);
      yield [`<${count} x ${scalar}>`, `%r = shufflevector ${a}, ${b}, <${count} x i32> <${lanes.join(", ")}>`];
    }
  }
  yield [whole, `%r = bitcast ${a} to ${whole}`];
  yield [type, `%w = bitcast ${a} to ${whole}\n%n = mul ${whole} %w, 3\n%r = bitcast ${whole} %n to ${type}`];
  if (isFloat(type)) return;
  for (const name of words("add mul and or xor umin umax smin smax"))
    yield [scalar, call(scalar, `vector.reduce.${name}`, a)];
  const mask = like(type, "i1");
  const wide = like(type, "i64");
  yield [
    wide,
    `%m = icmp ult ${a}, %b\n%x = trunc ${like(type, "i128")} ${constant(like(type, "i128"), 9)} to ${wide}\n%r = select ${mask} %m, ${wide} %x, ${wide} zeroinitializer`,
  ];
}

function operationsOf(type): Operation[] {
  const found = [
    ...(isFloat(type) ? floatOperations : integerOperations)(type),
    ...(type[0] === "<" ? laneOperations(type) : []),
  ];
  return found.map(([result, body]) => ({ type, result, body }));
}

export const catalogue = new Map(
  [...INTEGERS, ...FLOATS, ...INTEGER_VECTORS, ...FLOAT_VECTORS].map((type) => [type, operationsOf(type)]),
);
