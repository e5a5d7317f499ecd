// Random C that the loop passes take to: nests over arrays of every element type, with affine subscripts, conditions,
// reductions and pointers that may overlap. Integers are computed as unsigned, so nothing is undefined.
import { Choices } from "@ordo/testkit";

const INTEGERS = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"];
const TYPES = [...INTEGERS, "float", "double"];
const KERNELS = 12;
const CALLS = 6;
/** Subscripts stay within a few places below a pointer, and a little more than the square of this above it. */
const LONGEST_LOOP = 44;
const CELLS = 2600;

const isFloat = (type: string): boolean => !type.endsWith("_t");
const bitsOf = (type: string): number => Number(/\d+/.exec(type)![0]);
const unsignedFor = (type: string): string => (bitsOf(type) > 32 ? "uint64_t" : "uint32_t");

/** A variable or an element, with its type. */
type Place = readonly [text: string, type: string];

class Kernel {
  /** The element types of the pointers `p0` and so on. */
  readonly types: string[];
  readonly areRestricted: boolean;
  private readonly choices: Choices;
  private readonly counters: string[] = [];
  private readonly locals: Place[];
  /** How unusual its parts may be. Most kernels keep to what can be vectorized. */
  private readonly isWild: boolean;

  constructor(choices: Choices) {
    this.choices = choices;
    const usual = choices.pick(TYPES);
    const anyType = (): string => (choices.oneIn(3) ? choices.pick(TYPES) : usual);
    this.types = [usual, anyType(), anyType()];
    this.locals = ["x", "y"].map((name) => [name, anyType()]);
    this.areRestricted = choices.oneIn(3);
    this.isWild = choices.oneIn(4);
  }

  get usedTypes(): string[] {
    return [...new Set([...this.types, ...this.locals.map(([, type]) => type)])];
  }

  define(name: string): string {
    const { types, locals, choices } = this;
    const pointers = types.map((type, i) => `${type} *${this.areRestricted ? "restrict " : ""}p${i}`);
    const nests = Array.from({ length: 1 + choices.below(2) }, () => this.loop(choices.pick([1, 1, 1, 1, 1, 2, 2, 3])));
    return `__attribute__((noinline)) void ${name}(${pointers.join(", ")}, int n, int m, int s) {
      ${locals.map(([local, type], i) => `${type} ${local} = ${type}s[0][${i}];`).join(" ")}
      ${nests.join("\n")}
      ${locals.map(([local, type], i) => `${type}s[1][${i}] = ${local};`).join(" ")}
    }`;
  }

  private loop(depth: number): string {
    const { choices, counters } = this;
    const i = "ijk"[counters.length];
    const type = choices.pick(["int", "int", "long", "unsigned"]);
    const bound = choices.pick(["n", "n", "m", `${2 + choices.below(32)}`, ...counters.slice(-1)]);
    const head = choices.pick([
      ...Array(4).fill(`${type} ${i} = 0; ${i} < ${bound}; ${i}++`),
      `${type} ${i} = 1; ${i} <= ${bound}; ${i} += ${1 + choices.below(2)}`,
      `${type} ${i} = ${bound}; ${i}-- > 0;`,
      `${type} ${i} = 0; ${i} < ${bound} && ${i} < m; ${i}++`,
    ]);
    counters.push(i);
    const count = depth === 1 ? choices.pick([1, 1, 1, 2, 3]) : Number(choices.oneIn(4));
    const body = Array.from({ length: count }, () => this.statement());
    if (depth > 1) body.splice(choices.below(count + 1), 0, this.loop(depth - 1));
    counters.pop();
    const lanes =
      depth === 1 && choices.oneIn(2) ? `#pragma clang loop vectorize_width(${2 << choices.below(4)})\n` : "";
    return `\n${lanes}for (${head}) {\n${body.join("\n")}\n}`;
  }

  private subscript(): string {
    const { choices, counters } = this;
    const [inner, other] = [counters.at(-1), choices.pick(counters)];
    const row = choices.pick(["n", "m", `${LONGEST_LOOP}`]);
    const forms =
      counters.length > 1
        ? [`${other} * ${row} + ${inner}`, `${counters[0]} * ${row} + ${other}`, `${inner} * ${row} + ${other}`, other]
        : [
            ...Array(12).fill(inner),
            `${LONGEST_LOOP} - ${inner}`,
            `${2 + choices.below(3)} * ${inner}`,
            `${inner} * s`,
          ];
    const index = this.isWild && choices.oneIn(8) ? "3" : choices.pick(forms);
    return choices.oneIn(5) ? `(long)(${index}) + ${choices.below(7) - 3}` : `${index}`;
  }

  private element(): Place {
    const pointer = this.choices.below(this.types.length);
    return [`p${pointer}[${this.subscript()}]`, this.types[pointer]];
  }

  private statement(): string {
    const { choices } = this;
    if (this.isWild && choices.oneIn(8)) return `if (${this.condition(1)}) break;`;
    if (choices.oneIn(6)) {
      const otherwise = choices.oneIn(2) ? ` else { ${this.statement()} }` : "";
      return `if (${this.condition(1)}) { ${this.statement()} }${otherwise}`;
    }
    const [place, type] = choices.oneIn(4) ? choices.pick(this.locals) : this.element();
    const value = this.value(type, choices.below(4));
    return `${place} = ${choices.oneIn(2) ? value : this.combine(type, place, value)};`;
  }

  private condition(depth: number): string {
    const { choices } = this;
    const type = choices.pick(this.types);
    if (depth > 0 && choices.oneIn(6))
      return `(${this.condition(0)}) ${choices.pick(["&&", "||", "&", "^"])} (${this.condition(0)})`;
    return `${this.value(type, depth)} ${choices.pick(["<", "<=", ">", "==", "!="])} ${this.value(type, 0)}`;
  }

  private value(type: string, depth: number): string {
    const { choices } = this;
    if (depth === 0) return this.leaf(type);
    const operand = (): string => this.value(type, choices.below(depth));
    if (choices.oneIn(8)) return `(${this.condition(depth - 1)} ? ${operand()} : ${operand()})`;
    if (choices.oneIn(8)) {
      const other = choices.pick(TYPES);
      return convert([this.value(other, depth - 1), other], type);
    }
    return choices.oneIn(3) ? this.transform(type, operand()) : this.combine(type, operand(), operand());
  }

  private leaf(type: string): string {
    const { choices } = this;
    if (choices.oneIn(6))
      return `(${type})(${isFloat(type) ? choices.below(9) - 4.5 : choices.integer(bitsOf(type) - 1)})`;
    if (choices.oneIn(8)) return `(${type})${choices.pick([...this.counters, "s"])}`;
    return convert(this.isWild && choices.oneIn(5) ? choices.pick(this.locals) : this.element(), type);
  }

  private combine(type: string, a: string, b: string): string {
    const { choices } = this;
    if (choices.oneIn(5)) return `PICK(${type}, ${a}, ${choices.pick(["<", ">"])}, ${b})`;
    if (isFloat(type)) return `(${a} ${choices.pick(["+", "+", "-", "*"])} ${b})`;
    const [unsigned, bits] = [unsignedFor(type), bitsOf(type)];
    const plain = ["+", "+", "+", "-", "*", "&", "|", "^"].map((operator) => `(${unsigned})${a} ${operator} ${b}`);
    const shifts = [`(${unsigned})${a} << (${b} & ${bits - 1})`, `${a} >> (${b} & ${bits - 1})`];
    const widened = [
      `((int64_t)${a} + ${b} + 1) >> 1`,
      `((uint64_t)${a} * ${b}) >> ${bits}`,
      `__builtin_llabs((int64_t)${a} - ${b})`,
      `CLAMP(${type.slice(0, -2).toUpperCase()}_MAX, ${type[0] === "u"}, (int64_t)${a} ${choices.pick(["+", "-"])} ${b})`,
    ];
    return `(${type})(${choices.pick([...plain, ...shifts, ...(bits < 64 ? widened : [])])})`;
  }

  private transform(type: string, a: string): string {
    const { choices } = this;
    if (isFloat(type)) return choices.pick([`(-${a})`, `(${type})__builtin_fabs(${a})`, `(${a} / 3)`]);
    const [unsigned, bits] = [unsignedFor(type), bitsOf(type)];
    const amount = choices.below(bits);
    const divisor = choices.pick([2, 3, 7, 10, 16, 100]);
    // biome-ignore format: a table
    const forms = [
      `${a} >> ${amount}`, `(${unsigned})${a} << ${amount}`, `${a} / ${divisor}`, `${a} % ${divisor}`, `~${a}`,
      `-(${unsigned})${a}`, `__builtin_rotateleft${bits}(${a}, ${amount})`, `__builtin_popcountll(${a})`,
      `__builtin_bswap${Math.max(bits, 16)}(${a})`,
    ];
    return `(${type})(${choices.pick(forms)})`;
  }
}

function convert([text, from]: Place, to: string): string {
  if (from === to) return text;
  return isFloat(from) && !isFloat(to) ? `(${to})small(${text})` : `(${to})${text}`;
}

const PRELUDE = `#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#define PICK(type, a, than, b) PICK_AS(type, a, than, b, __COUNTER__)
#define PICK_AS(type, a, than, b, id) ({ type NAME(l, id) = a, NAME(r, id) = b; (type)(NAME(l, id) than NAME(r, id) ? NAME(l, id) : NAME(r, id)); })
#define NAME(stem, id) stem##id
#define CLAMP(most, isUnsigned, a) PICK(int64_t, PICK(int64_t, a, <, most), >, (isUnsigned ? 0 : -(int64_t)most - 1))
static inline int small(double number) { return number > -1000 && number < 1000 ? (int)number : 7; }
static uint64_t state = 1, sum;
static int64_t next(void) {
  state = state * 6364136223846793005u + 1;
  return state >> 62 ? state ^ state >> 31 : (state >> 40) % 5 - 2;
}
static void mix(uint64_t word) { sum = (sum ^ sum >> 29) * 1000003 + word; }
static uint64_t bits(double number) { return number != number ? 1 : (union { double number; uint64_t word; }){number}.word; }`;

function arraysOf(type: string): string {
  const each = `for (int i = 0; i < 3; i++) for (int j = 0; j < ${CELLS}; j++)`;
  const cell = `${type}s[i][j]`;
  return `${type} ${type}s[3][${CELLS}];
    __attribute__((noinline)) void fill_${type}(void) { ${each} ${cell} = ${isFloat(type) ? "next() % 64 / 4.0" : "next()"}; }
    __attribute__((noinline)) void mix_${type}(void) { ${each} mix(${isFloat(type) ? `bits(${cell})` : cell}); }`;
}

function callsOf(kernel: Kernel, name: string, choices: Choices): string {
  const calls = Array.from({ length: CALLS }, () => {
    const arrays = kernel.types.map((type, i) => {
      const array = kernel.areRestricted || choices.oneIn(2) ? i : 0;
      return `${type}s[${array}] + ${16 + choices.below(choices.pick([3, 40]))}`;
    });
    const sizes = [0, 1].map(() => (choices.oneIn(6) ? choices.below(4) : LONGEST_LOOP - choices.below(30)));
    return `${name}(${[...arrays, ...sizes, choices.pick([0, 1, 1, 1, 2])].join(", ")});`;
  });
  const onEach = (verb: string): string => kernel.usedTypes.map((type) => `${verb}_${type}();`).join(" ");
  return `${onEach("fill")} ${calls.join(` ${onEach("mix")}\n`)} ${onEach("mix")}
    printf("${name} %llx\\n", (unsigned long long)sum); sum = 0;`;
}

/** The source of a program that prints a checksum for each of its kernels. */
export function randomLoops(seed: number): string {
  const choices = new Choices(seed);
  const kernels = Array.from({ length: KERNELS }, () => new Kernel(choices));
  return [
    PRELUDE,
    ...TYPES.map(arraysOf),
    ...kernels.map((kernel, i) => kernel.define(`kernel${i}`)),
    `int main(void) {\n${kernels.map((kernel, i) => callsOf(kernel, `kernel${i}`, choices)).join("\n")}\n}\n`,
  ].join("\n");
}
