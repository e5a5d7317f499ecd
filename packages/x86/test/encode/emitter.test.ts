import { readObject } from "@ordo/elf";
import { describe, expect, test } from "vitest";
import { MACHINES } from "../../src/encode/format.ts";
import { op } from "../../src/instructions/index.ts";
import { emit, emitObject, gccLink, gccObject, MODES, ownLink, run, sectionOf } from "./binutils.ts";

const GLOBALS = (word) => String.raw`
$blank = comdat any
@record = constant { i1, <3 x i3>, i16, float, <2 x i24> }
  { i1 true, <3 x i3> <i3 1, i3 2, i3 3>, i16 -2, float 1.0, <2 x i24> <i24 1, i24 -1> }
@numbers = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@pointer = constant ptr getelementptr (i32, ptr @numbers, i32 2)
@second = alias i32, getelementptr (i32, ptr @numbers, i32 1)
@"a \22b\0A" = private unnamed_addr constant [3 x i8] c"hi\00"
@text = global ptr @"a \22b\0A"
@shared = common global i32 0
@blank = linkonce_odr global [100000 x i32] zeroinitializer, comdat
@function = global ptr @puts
@distances = constant [2 x i32] [
  i32 ${word("sub (i64 ptrtoint (ptr @numbers to i64), i64 ptrtoint (ptr @distances to i64))")},
  i32 ${word("sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @numbers to i64))")}]
@counter = thread_local global i32 9
@empty = thread_local global i32 0
@nothing = extern_weak global i32
@absent = global ptr @nothing
@one = internal constant i32 1, section "mine"
@two = internal global i32 2, section "mine"
@llvm.used = appending global [1 x ptr] [ptr @one], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr @blank }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }]
@chosen = ifunc i32 (), ptr @resolver
define internal ptr @resolver() { ret ptr null }
declare i32 @puts(ptr)
declare void @early()
declare void @late()
declare void @last()`;

const GUARDED = `
@_ZTIi = external constant ptr
@_ZTId = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare void @fail(i32)
define i32 @guarded(i32 %kind) personality ptr @__gxx_personality_v0 !dbg !3 {
  invoke void @fail(i32 %kind) to label %done unwind label %pad, !dbg !4
done:
  ret i32 0
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @_ZTIi catch ptr @_ZTId filter [1 x ptr] [ptr @_ZTIi]
  ret i32 0
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "guarded.c", directory: "/source")
!3 = distinct !DISubprogram(name: "guarded", file: !2, line: 10, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 42, column: 3, scope: !3)`;

/** Writes `guarded`, which returns the selector of what its call throws. */
function writeGuarded(writer, emitter) {
  const { output, module } = emitter;
  const fn = module.getFunction("guarded");
  const [begin, end, pad] = [emitter.output.newLabel(), emitter.output.newLabel(), emitter.output.newLabel()];
  emitter.beginFunction(fn);
  if (writer.bits === 64) emitter.assemble("push %rax; .cfi_adjust_cfa_offset 8");
  else emitter.assemble("sub $12, %esp; .cfi_adjust_cfa_offset 12; mov 16(%esp), %eax; mov %eax, (%esp)");
  emitter.locate(fn.entry.first.location);
  output.label(begin);
  writer.branch(op("call", 0, "l"), emitter.output.symbol("fail"));
  output.label(end);
  emitter.assemble("xor %edx, %edx");
  output.label(pad);
  emitter.assemble(`mov %edx, %eax; ${writer.bits === 64 ? "pop %rcx" : "add $12, %esp"}; ret`);
  emitter.addCallSite({ begin, end, pad, landingPad: fn.lastBlock.first });
  emitter.endFunction([module.getGlobal("_ZTId")]);
}

describe.each(MODES.flatMap((bits) => ["object", "assembly"].map((format) => [bits, format])))(
  "%i-bit %s",
  (bits, format) => {
    test("variables hold what their initializers say, under both linkers", () => {
      const ir = GLOBALS((difference) =>
        bits === 64 ? `trunc (i64 ${difference} to i32)` : difference.replaceAll("i64", "i32"),
      );
      const data = emitObject(bits, format, ir, (writer, emitter) => {
        emitter.beginFunction(emitter.module.getFunction("resolver"));
        writer.branch(op("jmp", 0, "l"), emitter.output.symbol("pick"));
        emitter.endFunction();
      });
      const objects = [data, gccObject(bits, "globals.c")];
      const expected = "early late 0100d100feff00000000803f00000000010000ffffff0000 3 2 hi 0 1 1 4 9 0 1 2 7 last";
      for (const link of [gccLink, ownLink]) expect(run(link(bits, objects))).toBe(expected);
    });

    test("exceptions reach their pad with their selector, and a backtrace shows the line", () => {
      const objects = [emitObject(bits, format, GUARDED, writeGuarded), gccObject(bits, "throw.cpp")];
      for (const link of [gccLink, ownLink]) {
        const executable = link(bits, objects, ["stdc++"]);
        expect(run(executable)).toBe("0 2 1 -1 ");
        const session = run("sh", "-c", 'gdb -batch -nx -ex "break fail" -ex run -ex bt "$0" 2>&1', executable);
        expect(session).toMatch(/#1 .* guarded \(\) at .*guarded\.c:42\n#2 .* main/);
      }
    });

    test("any name reaches the symbol table unchanged", () => {
      const names = [
        "rax",
        "a%b",
        "$1",
        "a b",
        "b(c)",
        "(a",
        "b#c",
        "größe",
        "1f",
        "a+b",
        "a:b",
        "/*",
        "it's",
        ".Lx",
        "*p",
        "{x}",
      ];
      const ir = names.map((name) => `@"${name}" = weak global i32 1, section "s\\22\\0A${name}"`).join("\n");
      const write = (writer, emitter) => {
        for (const symbol of names.map((name) => emitter.output.symbol(name))) {
          const address = { base: 3, index: -1, scale: 1, displacement: 4, segment: "", symbol, modifier: "" };
          writer.emit(op("mov", 32, "mi"), 0, 0, address, { symbol, addend: 0, modifier: "" });
          writer.emit(op("mov", 32, "rm"), 0, 0, {
            ...address,
            base: bits === 64 ? -2 : 3,
            displacement: 0,
            modifier: bits === 64 ? "GOTPCREL" : "GOT",
          });
          writer.branch(op("call", 0, "l"), symbol);
        }
      };
      const object = emitObject(bits, format, ir, write);
      const { symbols } = readObject(object, MACHINES[bits]);
      const defined = symbols
        .filter((symbol) => symbol.name && symbol.section)
        .map(({ name, section }) => `${name} ${section.name}`);
      expect(defined.map((line) => Buffer.from(line, "latin1").toString()).sort()).toEqual(
        names.map((name) => `${name} s"\n${name}`).sort(),
      );
      expect(sectionOf(bits, object)).toEqual(sectionOf(bits, emit(bits, "object", ir, write)));
    });
  },
);

test.each([
  ["assembly", '@"a\\0A.byte 1" = global i32 0', "cannot be written in assembly text"],
  ["assembly", '@"%rax" = global i32 0', "cannot be written in assembly text"],
  ["assembly", '@a = global i32 0, section "a"', "cannot be written in assembly text"],
  ["assembly", '@"a;b" = global i32 0', "cannot be written in assembly text"],
  [
    "object",
    "@a = external global i8\n@b = global i64 xor (i64 ptrtoint (ptr @a to i64), i64 1)",
    "@b holds a constant 'xor'",
  ],
  [
    "assembly",
    "@a = external global i8\n@b = global i64 sub (i64 0, i64 ptrtoint (ptr @a to i64))",
    "no relocation can express",
  ],
  ["object", "@a = thread_local global i8 0\n@b = global ptr @a", "no relocation can express"],
  ["object", "$a = comdat largest\n@a = global i8 0, comdat", "comdat $a of kind largest"],
])("%s output refuses %s", (format, ir, message) => {
  expect(() => emit(64, format, ir)).toThrow(message);
});
