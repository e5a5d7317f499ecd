import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { CompileError } from "@ordo/core";
import { parseModule, printModule } from "@ordo/llvm-ir";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const filesIn = (folder) =>
  readdirSync(new URL(folder, import.meta.url)).map((name) => [
    name,
    readFileSync(new URL(`${folder}/${name}`, import.meta.url)),
  ]);
const reprint = (input) => printModule(parseModule(input));
const underLlvm = (input) =>
  execFileSync("opt-22", ["-S"], { input, encoding: "latin1" }).replace(/\s*; preds = .*$/gm, "");

function errorOf(input) {
  try {
    parseModule(input);
  } catch (error) {
    expect(error).toBeInstanceOf(CompileError);
    return error;
  }
  throw new Error("the input was accepted");
}

describe.each(filesIn("cases"))("%s", (_, bytes) => {
  const printed = reprint(bytes);
  const text = `${bytes}`;

  test("means to LLVM what it meant before printing", () => expect(underLlvm(printed)).toBe(underLlvm(bytes)));
  test("prints the same a second time", () => expect(reprint(printed)).toBe(printed));

  test.each([
    ["CRLF", text.replace(/\r?\n/g, "\r\n")],
    ["a byte-order mark", `\uFEFF${text}`],
    ["UTF-16LE", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ])("reads the same with %s", (_, variant) => expect(reprint(variant)).toBe(printed));

  test("survives mutation: every result is a located error, or a module that prints and reads again", () => {
    const tokens = printed.match(/"[^"]*"|[-\w$.%@!#]+|\s+|./g);
    const position = fc.nat(tokens.length - 1);
    const edits = fc.array(fc.tuple(position, fc.option(position)), { minLength: 1, maxLength: 3 });
    const property = fc.property(edits, (changes) => {
      const mutated = [...tokens];
      for (const [at, from] of changes) mutated[at] = from === null ? "" : ` ${tokens[from]} `;
      let module: ReturnType<typeof parseModule>;
      try {
        module = parseModule(mutated.join(""));
      } catch (error) {
        if (error instanceof CompileError && error.location !== undefined) return;
        throw error;
      }
      parseModule(printModule(module));
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.ORDO_SEEDS ?? 500) });
  });
});

test.each(filesIn("invalid"))("%s is refused at its line", (_, bytes) => {
  expect(errorOf(bytes).location.line).toBe(Number(/error-line: (\d+)/.exec(`${bytes}`)[1]));
});

test.each([
  ["bitcode", Uint8Array.of(0x42, 0x43, 0xc0, 0xde, 1), /bitcode/],
  ["C", "#include <stdio.h>\nint main(void) { return 0; }\n", /C or C\+\+ source/],
  [
    "deep nesting",
    `@g = global ${"[1 x ".repeat(100_000)}i8${"]".repeat(100_000)} zeroinitializer`,
    /nests more than 256/,
  ],
  ["a struct that holds itself", "%a = type { %b }\n%b = type { [1 x %a] }", /holds itself/],
  ["an alias of itself", "@a = alias i8, ptr @a", /alias of itself/],
  ["a huge integer", "@g = global i8000000 0", /1 to 65536 bits/],
  ["a scalable vector", "declare <vscale x 2 x i8> @f()", /scalable vector/],
])("%s is refused by name", (_, input, message) => expect(errorOf(input).message).toMatch(message));

test("an empty file is an empty module", () => expect(parseModule("").globals).toEqual([]));

test("a masked access with an alignment meets one without, as when the vectorizer adds to older IR", () => {
  const printed = reprint(`
    declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32 immarg, <2 x i1>, <2 x i8>)
    define void @f(ptr %p, <2 x i1> %m) {
      %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr nonnull %p, i32 1, <2 x i1> %m, <2 x i8> poison)
      call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr %p, i32 1, <2 x i1> %m)
      call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr %p, <2 x i1> %m)
      ret void
    }`);
  expect(printed).toContain("@llvm.masked.load.v2i8.p0(ptr nonnull %p, <2 x i1> %m, <2 x i8> poison)");
  expect(printed.split("@llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr %p, <2 x i1> %m)")).toHaveLength(3);
});

test("the forms of LLVM 14 are upgraded", () => {
  const printed = reprint(`
    @g = global i32 0
    declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
    declare void @llvm.dbg.value(metadata, metadata, metadata)
    define i64 @f(i32 %x) {
      %p = alloca i8
      call void @llvm.lifetime.start.p0i8(i64 1, i8* %p)
      call void @llvm.dbg.value(metadata i32 %x, metadata !0, metadata !DIExpression()), !dbg !0
      ret i64 and (i64 ptrtoint (i32* @g to i64), i64 zext (i8 mul (i8 3, i8 5) to i64))
    }
    !0 = !{}`);
  expect(printed).toContain("call void @llvm.lifetime.start.p0(ptr %p)");
  expect(printed).toContain("#dbg_value(i32 %x, !0, !DIExpression(), !0)");
  expect(printed).toContain("= and i64 ptrtoint (ptr @g to i64), 15");
});
