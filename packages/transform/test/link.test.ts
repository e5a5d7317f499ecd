import { verifyModule } from "@ordo/core";
import { parseModule, printModule } from "@ordo/llvm-ir";
import { linkModules } from "@ordo/transform";
import { expect, test } from "vitest";

/** The text of the linked module, which must be valid, and must have left its sources alone. */
function link(...texts) {
  const sources = texts.map((text) => parseModule(text));
  const before = sources.map((source) => printModule(source));
  const linked = linkModules(sources);
  expect(verifyModule(linked)).toBeUndefined();
  expect(sources.map((source) => printModule(source))).toEqual(before);
  return printModule(parseModule(printModule(linked)));
}

const returning = (prefix, value, suffix = "") => `define ${prefix} i32 @f() ${suffix} {\nret i32 ${value}\n}`;
const flag = (text) => `!llvm.module.flags = !{!0}\n!0 = !{${text}}`;
const constructors = (key) =>
  `@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr ${key} }]
define internal void @init() {\nret void\n}`;

test.each([
  [
    "a definition meets its declaration",
    ["declare i32 @f()\n@p = global ptr @f", returning("", 1)],
    /@p = global ptr @f\n[\s\S]*define i32 @f/,
  ],
  ["a strong definition beats a weak one", [returning("weak", 1), returning("", 2)], /define i32 @f\(\) {\s+ret i32 2/],
  ["the first weak one wins", [returning("weak", 1), returning("weak", 2)], /ret i32 1/],
  ["what one module must keep is kept", [returning("linkonce_odr", 1), returning("weak_odr", 1)], /define weak_odr/],
  [
    "the larger common variable wins",
    ["@c = common global i8 0, align 8", "@c = common global i32 0"],
    /@c = common global i32 0, align 8/,
  ],
  ["the least visibility holds", ["@g = external hidden global i8", "@g = global i8 0"], /@g = hidden global/],
  [
    "one firm reference makes a weak one firm",
    ["@g = extern_weak global i8", "@g = external global i8"],
    /@g = external/,
  ],
  [
    "a local gives way to a later global",
    ["@g = internal global i8 1\n@p = global ptr @g", "@g = global i8 2"],
    /@p = global ptr @g\.1/,
  ],
  ["a local does not capture library calls", ["@floor = internal global i8 1", ""], /@floor\.1 =/],
  ["arrays are appended", [constructors("null"), constructors("null")], /\[2 x .*@init,.*@init\.1,/],
  [
    "a comdat goes whole, with its constructor",
    [1, 2].map((n) => `$v = comdat any\n@v = linkonce_odr global i8 ${n}, comdat\n${constructors("@v")}`),
    /@v = linkonce_odr global i8 1, comdat\n@llvm.global_ctors = appending global \[1 x/,
  ],
  [
    "an alias keeps a body that has lost its name",
    [`@a = alias i32 (), ptr @f\n${returning("weak", 1)}`, returning("", 2)],
    /@a = alias i32 \(\), ptr @f\.1[\s\S]*define private i32 @f\.1\(\) {\s+ret i32 1/,
  ],
  [
    "blocks, cycles and metadata are copied",
    [
      "@g = internal global i8 0",
      `@g = internal global ptr blockaddress(@f, %loop)\n@h = global i8 0, !associated !{ptr @g}
define void @f(i32 %n) {\nentry:\nbr label %loop\nloop:\n%i = phi i32 [ %n, %entry ], [ %j, %loop ]\n%j = add i32 %i, 1\nbr label %loop\n}`,
    ],
    /@g\.1 = internal global ptr blockaddress\(@f, %loop\)[\s\S]*\[ %j, %loop \][\s\S]*!{ptr @g\.1}/,
  ],
  ["flags merge by their behaviour", [flag('i32 7, !"a", i32 1'), flag('i32 7, !"a", i32 2')], /!"a", i32 2/],
])("%s", (_, texts, pattern) => {
  expect(link(...texts)).toMatch(pattern);
});

test("a flag that needs every module goes if one lacks it", () => {
  expect(link(flag('i32 8, !"cf-protection-branch", i32 1'), "")).not.toContain("cf-protection");
});

test.each([
  ["the symbol f is defined twice", [returning("", 1), returning("", 2)]],
  ["thread-local", ["@g = thread_local global i8 0", "@g = external global i8"]],
  ["cannot be linked", ['target triple = "i386-pc-linux-gnu"', 'target triple = "x86_64-pc-linux-gnu"']],
  ['differ in the flag "Code Model"', [flag('i32 1, !"Code Model", i32 1'), flag('i32 1, !"Code Model", i32 4')]],
  ["assembly", ["@g = global i8 0", 'module asm ".quad g"\n@g = internal global i8 0']],
])("%s", (message, texts) => {
  expect(() => link(...texts)).toThrow(message);
});
