// Functions of random signatures, in every calling convention, call and are called by the same ones as llc compiles
// them. Each callee destroys every register that it can, while its caller keeps as many values as it can.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generate, irOf, link, objectOf, randomNumbers, run, scratch, TARGETS } from "../native.ts";

const SEED = Number(process.env.ORDO_SEED ?? 1);
const SIGNATURES = Number(process.env.ORDO_SIGNATURES ?? 3);
const HOST_HAS_AVX2 = /\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8"));
const RING = 6;
// llc's own code crashes where these jump with arguments on the stack, and on i386 in plain calls too.
const TAIL_CONVENTIONS = ["tailcc", "swifttailcc"];
const SHARED = "ccc fastcc coldcc swiftcc";
const CONVENTIONS = {
  x86_64: `${SHARED} tailcc swifttailcc preserve_mostcc preserve_allcc preserve_nonecc win64cc`.split(" "),
  i386: `${SHARED} x86_stdcallcc x86_fastcallcc x86_thiscallcc`.split(" "),
};
const VECTOR = "<4 x i32>";
const WIDE = "<8 x i32>";
const SCALARS = ["i8", "i32", "i32", "i64", "i64", "i64", "float", "double", VECTOR];
const UNUSUAL = ["i1", "i16", "i128", "half", "x86_fp80", "fp128"];
/** With unusual types, and at some seeds without, llc's code for these crashes by itself. */
const FRAGILE = [...TAIL_CONVENTIONS, "x86_stdcallcc"];

const hex = (n) => n.toString(16).padStart(2, "0");

function literal(type, n) {
  if (type === VECTOR) return `<i32 ${n}, i32 1, i32 2, i32 ${-n}>`;
  if (type === WIDE) return `<${[n, 1, 2, 3, 4, 5, 6, -n].map((lane) => `i32 ${lane}`)}>`;
  if (type === "i1") return `${n % 2}`;
  if (type === "half") return `0xH3C${hex(n)}`;
  if (type === "x86_fp80") return `0xK3FFF80000000000000${hex(n)}`;
  if (type === "fp128") return `0xL00000000000000${hex(n)}3FFF0000000000${hex(n + 1)}`;
  if (type === "ptr") return `inttoptr (i32 ${n} to ptr)`;
  return type === "i64" ? `${n}000000007` : type[0] === "i" ? `${n}` : `${n}.5`;
}

/** Both sides' modules are this text, with `@own.` and `@other.` renamed. */
class Program {
  constructor(target, random) {
    this.usual = target.hasAvx ? [...SCALARS, WIDE, WIDE, WIDE, WIDE] : SCALARS;
    this.types = this.usual;
    this.kept = ["i32", target.hasAvx ? WIDE : "double"];
    this.attributes = `nounwind noinline "target-features"="${target.hasAvx ? "+avx2" : "+sse2"}"`;
    this.is64 = target.name === "x86_64";
    this.random = random;
    this.text = "";
    this.callers = [];
    this.names = 0;
    const general = ["ax", "bx", "cx", "dx", "si", "di"].map((name) => `e${name}`);
    const high = this.is64 ? [8, 9, 10, 11, 12, 13, 14, 15] : [];
    const vectors = [0, 1, 2, 3, 4, 5, 6, 7, ...high].map((n) => `xmm${n}`);
    const words = [...general, ...high.map((n) => `r${n}d`)];
    const lines = [
      ...words.map((name) => `movl $$-1, %${name}`),
      ...vectors.map((name) => (target.hasAvx ? `vpxor %${name}, %${name}, %${name}` : `pcmpeqd %${name}, %${name}`)),
    ];
    this.destroy = `call void asm sideeffect "${lines.join(";")}", "${[...words, ...vectors].map((name) => `~{${name}}`)}"()`;
  }

  pick(choices) {
    return choices[this.random() % choices.length];
  }

  parameters(most) {
    return Array.from({ length: this.random() % (most + 1) }, (_, i) => {
      const type = this.pick(this.types);
      return { type, written: type, name: `%a${i}`, value: literal(type, this.random() % 100) };
    });
  }

  /** Reports `id` unless two values have the same bits. */
  check(id, type, actual, expected) {
    const n = this.names++;
    const bits = { half: 16, x86_fp80: 80, fp128: 128, float: 32, double: 64, [VECTOR]: 128, [WIDE]: 256 }[type];
    const [a, b] = bits ? [`%x${n}`, `%y${n}`] : [actual, expected];
    const casts = bits
      ? `${a} = bitcast ${type} ${actual} to i${bits}\n${b} = bitcast ${type} ${expected} to i${bits}\n`
      : "";
    return `${casts}%c${n} = icmp eq ${bits ? `i${bits}` : type} ${a}, ${b}
%o${n} = load volatile i32, ptr @fault\n%f${n} = select i1 %c${n}, i32 %o${n}, i32 ${id}\nstore volatile i32 %f${n}, ptr @fault\n`;
  }

  addFunction(id, convention, result, parameters, body) {
    const list = parameters.map(({ written, name }) => `${written} ${name}`);
    const checks = parameters.map(({ type, name, value }) => (value ? this.check(id, type, name, value) : ""));
    this.text += `declare dso_local ${convention} ${result} @other.${id}(${list})
define dso_local ${convention} ${result} @own.${id}(${list}) ${this.attributes} {\n${this.destroy}\n${checks.join("")}${body}\n}\n`;
  }

  addCaller(id, call) {
    const kept = Array.from({ length: 22 }, (_, i) => this.kept[i % 2]);
    const loads = kept.map((type, i) => `%k${i} = load volatile ${type}, ptr @kept.${i % 2}\n`);
    const checks = kept.map((type, i) => this.check(id, type, `%k${i}`, literal(type, 7)));
    this.text += `define internal void @caller.${id}() ${this.attributes} {\n${loads.join("")}${call}\n${checks.join("")}ret void\n}\n`;
    this.callers.push(`call void @caller.${id}()`);
  }

  addPair(id, convention) {
    this.types = FRAGILE.includes(convention) ? this.usual : [...this.usual, ...UNUSUAL];
    const parameters = this.parameters(16);
    const isSwift = convention.startsWith("swift");
    if (isSwift) parameters.push({ type: "ptr", written: "ptr swiftself", name: "%self", value: literal("ptr", 64) });
    const throws = convention === "swiftcc" && this.is64;
    if (throws) parameters.push({ written: "ptr swifterror", name: "%error" });
    // LLVM's coldcc restores every register of a result but %rax.
    const members =
      convention === "coldcc" ? ["i32"] : [this.pick(this.types), ...this.parameters(4).map(({ type }) => type)];
    const result = `{ ${members} }`;
    const returned = members.map((type, i) => `${type} ${literal(type, i + 1)}`);
    const raise = throws ? `store ptr ${literal("ptr", 9)}, ptr %error\n` : "";
    this.addFunction(id, convention, result, parameters, `${raise}ret ${result} { ${returned} }`);
    const lines = [
      throws ? "%error = alloca swifterror ptr\nstore ptr null, ptr %error" : "",
      `%r = call ${convention} ${result} @other.${id}(${argumentsOf(parameters)})`,
      ...members.map(
        (type, i) =>
          `%r${i} = extractvalue ${result} %r, ${i}\n${this.check(id, type, `%r${i}`, literal(type, i + 1))}`,
      ),
      throws ? `%thrown = load ptr, ptr %error\n${this.check(id, "ptr", "%thrown", literal("ptr", 9))}` : "",
    ];
    this.addCaller(id, lines.join("\n"));
  }

  /** Functions that jump to each other for longer than the stack would last. */
  addRing(first, convention) {
    const lists = Array.from({ length: RING }, () => [{ written: "i32", name: "%left" }, ...this.parameters(14)]);
    lists.forEach((parameters, i) => {
      const next = (i + 1) % RING;
      const body = `%stop = icmp eq i32 %left, 0\nbr i1 %stop, label %end, label %more\nend:\nret i32 77\nmore:\n%left.next = sub i32 %left, 1
%r = ${this.pick(["tail", "musttail"])} call ${convention} i32 @other.${first + next}(${argumentsOf(lists[next]).replace("%left", "%left.next")})\nret i32 %r`;
      this.addFunction(first + i, convention, "i32", parameters, body);
    });
    const call = `%r = call ${convention} i32 @other.${first}(${argumentsOf(lists[0]).replace("%left", "1000001")})`;
    this.addCaller(first, `${call}\n${this.check(first, "i32", "%r", "77")}`);
  }

  side(own, other, attributes) {
    const text = `@fault = external dso_local global i32
${this.kept.map((type, i) => `@kept.${i} = internal global ${type} ${literal(type, 7)}`).join("\n")}
${this.text}define void @${own}() {\n${this.callers.join("\n")}\nret void\n}`;
    return text
      .replaceAll("@own.", `@${own}.`)
      .replaceAll("@other.", `@${other}.`)
      .replaceAll("noinline", `noinline ${attributes}`);
  }
}

const argumentsOf = (parameters) =>
  parameters.map(({ written, name, value }) => `${written} ${value ?? name}`).join(", ");

const MAIN = `int fault, printf(const char *, ...); void ordo(void), peer(void);
int main(void) { ordo(); peer(); printf("%d", fault); }`;

function generateProgram(target, conventions, hasRings) {
  const program = new Program(target, randomNumbers(SEED));
  conventions.forEach((convention, index) => {
    for (let i = 1; i <= SIGNATURES; i++) program.addPair(100 * index + i, convention);
    if (hasRings) program.addRing(100 * index + 50, convention);
  });
  run("gcc", [...target.flags, "-c", "-xc", "-", "-o", scratch("main.o")], MAIN);
  return program;
}

const HARDENED = '"stackrealign" sspreq "zero-call-used-regs"="all"';

describe.each(TARGETS)("$name", (target) => {
  const faultOf = (object) => run(link(target, "-Wl,--fatal-warnings", scratch("main.o"), scratch("peer.o"), object));
  const compilePeer = (program) => {
    const llc = ["-O1", `-mtriple=${target.triple}`, "-relocation-model=pic", "-filetype=obj", "-o", scratch("peer.o")];
    run("llc-22", llc, program.side("peer", "ordo", ""));
  };

  test("agrees with llc on every convention", async () => {
    const program = generateProgram(target, CONVENTIONS[target.name], false);
    compilePeer(program);
    expect(faultOf(await objectOf(program.side("ordo", "peer", ""), target))).toBe("0");
    expect(faultOf(await objectOf(program.side("ordo", "peer", HARDENED), target, { level: 0 }))).toBe("0");
  }, 120_000);

  test.skipIf(!HOST_HAS_AVX2)(
    "agrees with llc on vectors of 256 bits",
    async () => {
      const conventions = target.name === "i386" ? ["ccc", "fastcc"] : ["ccc", "coldcc", "preserve_allcc", "win64cc"];
      const program = generateProgram({ ...target, hasAvx: true }, conventions, false);
      compilePeer(program);
      expect(faultOf(await objectOf(program.side("ordo", "peer", ""), target))).toBe("0");
    },
    120_000,
  );

  test("guaranteed tail calls run in constant space, in any kind of frame", async () => {
    const program = generateProgram(target, TAIL_CONVENTIONS, true);
    await objectOf(program.side("peer", "ordo", '"frame-pointer"="all"'), target, {
      level: 0,
      output: scratch("peer.o"),
    });
    for (const attributes of ["", HARDENED])
      expect(faultOf(await objectOf(program.side("ordo", "peer", attributes), target))).toBe("0");
  }, 120_000);
});

const [X86_64] = TARGETS;

test.each([
  [
    "an argument in a register that the caller preserves",
    "define preserve_mostcc void @f(i64 %x) {\nmusttail call preserve_mostcc void @f(i64 1)\nret void\n}",
    "a musttail call with this signature under preserve_mostcc",
  ],
  [
    "an argument that goes by the address of a copy",
    "define win64cc void @f(<4 x i32> %x) {\nmusttail call win64cc void @f(<4 x i32> %x)\nret void\n}",
    "a musttail call with this signature under win64cc",
  ],
  [
    "variable arguments in other registers than C's",
    "define preserve_nonecc void @f(...) {\nret void\n}",
    "with variable arguments",
  ],
])("refuses %s", async (_, text, message) => {
  await expect(generate(text, X86_64, { emit: "assembly" })).rejects.toThrow(message);
});

test("a tail call is no jump if the callee preserves less than its caller must", async () => {
  const text = "declare void @g()\ndefine preserve_mostcc void @f() {\ntail call void @g()\nret void\n}";
  expect(await generate(text, X86_64, { emit: "assembly" })).toMatch(/pushq\s+%rdi.*call.*popq\s+%rdi/s);
});

test.each([
  ["before a return", "void f(V *p) { *p += *p; }", /vzeroupper\s+ret/],
  [
    "before a call, and not again",
    "void f(V *p) { *p += *p; g(); g(); }",
    /^(?!(.*vzeroupper){2}).*vzeroupper\s+call/s,
  ],
  [
    "after a call that gives a wide vector",
    "V h(void); void f(void) { h(); g(); }",
    /vzeroupper\s+(\S+\s+)*(jmp|call)\s+g/,
  ],
  ["not where a wide vector is returned", "V f(V *p) { return *p + *p; }", /^(?!.*vzeroupper)/s],
  ["not where one is passed", "void h(V); void f(V *p) { h(*p + *p); }", /^(?!.*vzeroupper)/s],
  ["not in narrow code", "void f(float *p) { *p += 1; g(); }", /^(?!.*vzeroupper)/s],
])("vzeroupper stands %s", async (_, source, pattern) => {
  const ir = irOf(`typedef float V __attribute__((vector_size(32))); void g(void); ${source}`, X86_64, "-mavx2");
  expect(await generate(ir, X86_64, { emit: "assembly" })).toMatch(pattern);
});
