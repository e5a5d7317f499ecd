import { expect, test } from "vitest";
import { link, objectOf, run, scratch, TARGETS } from "./native.ts";

const library = `
@count = dso_local global i32 40

define dso_local i32 @step() noinline {
  ret i32 2
}

define dso_local i32 @answer() {
  %count = load volatile i32, ptr @count
  %step = call i32 @step()
  %sum = add i32 %count, %step
  ret i32 %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
`;

const program = `#include <stdio.h>
int answer(void);
int step(void) { return 9; }
int main(void) { printf("%d", answer()); }`;

test.each(TARGETS)("a library for $name keeps to its own dso_local definitions", async (target) => {
  const object = await objectOf(library, target, { level: 0 });
  run("gcc", [...target.flags, "-shared", object, "-o", scratch("library.so")]);
  run("gcc", [...target.flags, "-c", "-xc", "-", "-o", scratch("main.o")], program);
  expect(run(link(target, scratch("main.o"), scratch("library.so")))).toBe("42");
});
