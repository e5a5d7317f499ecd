import { CompileError } from "@ordo/core";
import { parseModule, printModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

const PRELUDE = `
%pair = type { i32, i64 }
%wide = type { i64, i64 }
@a = global i32 0
@b = global i32 0
@far = addrspace(1) global i32 0
declare void @plain()
declare void @llvm.trap()
declare void @llvm.debugtrap()
declare i32 @personality(...)
!0 = !{}
!1 = !{i32 1}
`;

const inFunction = (body: string) =>
  `define void @f(i32 %x, i32 %y, i64 %z, ptr %p, i1 %c) personality ptr @personality {\n${body}\nret void\n}${PRELUDE}`;

function outcome(text: string) {
  try {
    return printModule(parseModule(text));
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return `${error.location?.line}:${error.location?.column}: ${error.message}`;
  }
}

/** A comment before each line break keeps every statement from having an outline. */
const withoutRepeats = (text: string) => text.replaceAll("\n", "/**/\n");

test.each([
  ["other operands", "%1 = sub i32 %x, %y\n%2 = sub i32 %y, %1", "%2 = sub i32 %y, %1"],
  ["one value in two holes", "%1 = sub i32 %x, %x\n%2 = sub i32 %x, %y\n%3 = sub i32 %y, %y", "%2 = sub i32 %x, %y"],
  ["another name", "%named = add i32 %x, 1\n%1 = add i32 %x, 1", "%1 = add i32 %x, 1"],
  ["another global", "store i32 1, ptr @a\nstore i32 1, ptr @b", "store i32 1, ptr @b"],
  ["another named type", "%1 = alloca %pair\n%2 = alloca %wide", "%2 = alloca %wide"],
  ["another intrinsic", "call void @llvm.trap()\ncall void @llvm.debugtrap()", "call void @llvm.debugtrap()"],
  ["another location", "call void @plain(), !dbg !0\ncall void @plain(), !dbg !1", "call void @plain(), !dbg !1"],
  ["a continued line", "%1 = load i32, ptr %p\n%2 = load i32, ptr %p\n, align 1", "%2 = load i32, ptr %p, align 1"],
  ["an attribute on the next line", "call void @plain()\ncall void @plain()\nnounwind", "call void @plain() #"],
  [
    "a global within an expression",
    "store i8 1, ptr getelementptr (i8, ptr @a, i64 1)\nstore i8 1, ptr getelementptr (i8, ptr @b, i64 1)",
    "(i8, ptr @b, i64 1)",
  ],
  [
    "other targets",
    "br i1 %c, label %l, label %m\nl:\nbr i1 %c, label %m, label %l\nm:",
    "br i1 %c, label %m, label %l",
  ],
  [
    "other phi entries",
    "e:\nbr label %l\nl:\n%0 = phi i32 [ %x, %e ], [ %1, %l ]\n%1 = phi i32 [ %0, %l ], [ %y, %e ]\nbr label %l\nm:",
    "%1 = phi i32 [ %0, %l ], [ %y, %e ]",
  ],
  ["a value of another type", "%1 = add i32 %x, 1\n%2 = add i32 %z, 1", "3:14: %z has type i64"],
  ["an undefined value", "%1 = add i32 %x, 1\n%2 = add i32 %w, 1", "3:14: @f has no value named %w"],
  ["an undefined block", "br label %l\nl:\nbr label %m\nn:", "4:10: @f has no block named %m"],
  ["an undeclared global", "store i32 1, ptr @a\nstore i32 1, ptr @none", "@none is neither defined nor declared"],
  ["a global in another address space", "store i32 1, ptr @a\nstore i32 1, ptr @far", "this has type ptr addrspace(1)"],
  ["an undefined location", "call void @plain(), !dbg !0\ncall void @plain(), !dbg !7", "3:26: !7 is not defined"],
  [
    "a misplaced phi",
    "e:\nbr label %l\nl:\n%0 = phi i32 [ %x, %e ]\ncall void @plain()\n%1 = phi i32 [ %x, %e ]",
    "a phi must come before",
  ],
  ["another result type", "ret void\n}\ndefine i32 @g() {", "@g returns i32, but this returns void"],
])("a statement that repeats one but for %s is read as it is written", (_, body, expected) => {
  const text = inFunction(body);
  expect(outcome(text)).toContain(expected);
  expect(outcome(text)).toBe(outcome(withoutRepeats(text)));
});

test("a node that is written in place is not shared between repeats", () => {
  const statement = "call void @plain(), !note distinct !{}\n";
  const { first } = parseModule(inFunction(statement.repeat(2))).getFunction("f")!.entry;
  expect(first!.getMetadata("note")).not.toBe(first!.next!.getMetadata("note"));
});

test("a fault in a repeated list of parameters is placed in its own function", () => {
  const text = "declare void @f(i8 %1, i8 %0)\ndefine void @longer(i8 %1, i8 %0) {\nret void\n}";
  expect(outcome(text)).toContain("2:31: %0 is already taken");
});

test("integers keep their value on both sides of 32 bits", () => {
  const values = "i64 2147483647, i64 2147483648, i64 -2147483649, i64 -9223372036854775807";
  const fields = "a: 2147483648, b: 18446744073709551615";
  const printed = outcome(`@g = global [4 x i64] [${values}]\n!named = !{!0}\n!0 = !DIThing(${fields})`);
  expect(printed).toContain(values);
  expect(printed).toContain(fields);
});
