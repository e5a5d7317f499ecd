// Makes a C program from clang's own headers, which calls every intrinsic of the sets that Ordo uses and prints a hash
// of what each returns and writes. Those that take immediates are macros, whose casts give the types of their arguments.
import { spawnSync } from "node:child_process";
import { run } from "../native.ts";

export const FLAGS = ["-march=x86-64-v3", "-maes", "-msha", "-mpclmul", "-madx"];

const HEADER = /\/([xepts]mm|avx2?|fma|f16c|bmi2?|lzcnt|popcnt|crc32|sha|ad[cx])intrin\.h|wmmintrin_/;
const FUNCTION = /^static __inline(?:__)? ([\w ]+?)\s+__attribute__\(\(.*\)\)\s+(_\w+) ?\(([^)]*)\)/gm;
const MACRO = /^#define (_mm\w+|_cvtss_sh)\((.*?)\) (.*)$/gm;
/** They leave lanes undefined, need privileges, or change the state that the others run in. */
const LEFT_OUT = /undefined|128_[ps][sdi]256|monitor|mwait|setcsr|getcsr|prefetch/;
/** Each macro gets those that clang accepts for it. */
const IMMEDIATES = [1, 2, 4, 11, 30, 0x4e, 0xb1];

const PRELUDE = `#include <immintrin.h>
#include <stdio.h>
static unsigned state, hash;
static _Alignas(32) char memory[512];
static unsigned next(void) { return (state = state * 1664525 + 1013904223) >> 8; }
/* Floats are small multiples of a quarter, so that no NaN depends on the order of operands. Indices stay in memory. */
__attribute__((noinline)) static void fill(void *to, unsigned size, char kind) {
  if (kind == 'f') for (unsigned i = 0; i < size / 4; i++) ((float *)to)[i] = ((int)(next() % 400) - 100.5f) / 4;
  else if (kind == 'd') for (unsigned i = 0; i < size / 8; i++) ((double *)to)[i] = ((int)(next() % 400) - 100.5) / 4;
  else for (unsigned i = 0, few = kind == 'n' || next() % 2; i < size; i++) ((char *)to)[i] = few ? (i % 8 ? 0 : next() % 16) : next();
}
__attribute__((noinline)) static void mix(const void *from, unsigned size) {
  for (unsigned i = 0; i < size; i++) hash = hash * 31 + ((const unsigned char *)from)[i];
}
__attribute__((noinline)) static void try(const char *name, void (*call)(void), char kind) {
  state = hash = 1;
  for (int round = 0; round < 20; round++) fill(memory, sizeof memory, kind), call(), mix(memory, 64);
  printf("%s %08x\\n", name, hash);
}
`;

const kindOf = (type) => (/float|__m\d+\b|sf\b/.test(type) ? "f" : /double|__m\d+d|df\b/.test(type) ? "d" : "i");

/** The declarations of the wanted headers, with their macros. */
function declarations(target) {
  const text = run("clang-22", [...target.flags, ...FLAGS, "-E", "-dD", "-xc", "-"], "#include <immintrin.h>");
  const sections = text
    .split(/^(?=# \d+ ")/m)
    .filter((section) => HEADER.test(section.slice(0, section.indexOf("\n"))));
  return sections.map((section) => section.slice(section.indexOf("\n") + 1)).join("");
}

/** The type that the body of a macro casts a parameter to, or `int` for a number. */
function typeIn(body, parameter) {
  const cast = new RegExp(`\\(([\\w *]+)\\) ?\\(${parameter}\\)`).exec(body)?.[1] ?? "int";
  return /__[mv]\d|\*|float/.test(cast) ? cast : "int";
}

/** One line of C, which defines a function that makes one call. An `int` is `immediate`, if there is one. */
function caller(index, { name, types, isVoid, immediate }) {
  const args = types.map((type, i) =>
    type.includes("*") ? `(void *)memory` : (type === "int" && immediate) || `a${i}`,
  );
  const locals = types.flatMap((type, i) => {
    const isIndex = name.includes("gather") && types[i - 1]?.includes("*");
    return args[i] === `a${i}` ? `${type} a${i}; fill(&a${i}, sizeof a${i}, '${isIndex ? "n" : kindOf(type)}');` : [];
  });
  const call = `${name}(${args})`;
  const use = isVoid ? `${call};` : `__auto_type r = ${call}; mix(&r, sizeof r);`;
  return `static void call${index}(void) { ${locals.join(" ")} ${use} }`;
}

/** The text of the program. */
export function programOfIntrinsics(target) {
  const text = declarations(target);
  const functions = [...text.matchAll(FUNCTION)].map(([, result, name, list]) => ({
    name,
    isVoid: result === "void",
    types: list === "void" ? [] : list.split(",").map((parameter) => parameter.trim().replace(/\w+$/, "").trim()),
  }));
  const macros = [...text.matchAll(MACRO)].flatMap(([, name, list, body]) => {
    const types = list.split(",").map((parameter) => typeIn(body, parameter));
    return (types.includes("int") ? IMMEDIATES : [undefined]).map((immediate) => ({ name, types, immediate }));
  });
  const all = [...functions, ...macros].filter(({ name }) => !LEFT_OUT.test(name));
  const lines = all.map((intrinsic, index) => caller(index, intrinsic));
  const check = [
    ...target.flags,
    ...FLAGS,
    "-fsyntax-only",
    "-ferror-limit=0",
    "-w",
    "-fno-caret-diagnostics",
    "-xc",
    "-",
  ];
  const input = `${PRELUDE}#line 1\n${lines.join("\n")}`;
  const { stderr } = spawnSync("clang-22", check, { input, encoding: "utf8", maxBuffer: 2 ** 26 });
  const refused = new Set([...stderr.matchAll(/^<stdin>:(\d+):\d+: error/gm)].map(([, line]) => line - 1));
  const kept = [...all.keys()].filter((index) => !refused.has(index));
  const calls = kept.map((index) => {
    const { name, immediate = "", types } = all[index];
    return `try("${name} ${immediate}", call${index}, '${kindOf(types.find((type) => type.includes("*")) ?? "")}');`;
  });
  return `${PRELUDE}${kept.map((index) => lines[index]).join("\n")}\nint main(void) {\n${calls.join("\n")}\n}\n`;
}
