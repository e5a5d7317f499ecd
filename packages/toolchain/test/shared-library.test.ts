import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { afterAll, expect, test } from "vitest";

const toolchain = await loadToolchain();
const cwd = mkdtempSync(join(tmpdir(), "ordo-library-"));
afterAll(() => rmSync(cwd, { recursive: true }));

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

const program = "int answer(void); int step(void) { return 9; } int main(void) { return answer() != 42; }";

test.each([
  ["x86_64-unknown-linux-gnu", "-m64"],
  ["i386-unknown-linux-gnu", "-m32"],
])("a library for %s keeps to its own dso_local definitions", async (triple, mode) => {
  writeFileSync(join(cwd, "library.o"), await compile(library, { ...toolchain, triple, level: 0, emit: "object" }));
  writeFileSync(join(cwd, "main.c"), program);
  execFileSync("gcc", [mode, "-shared", "library.o", "-o", "library.so"], { cwd });
  execFileSync("gcc", [mode, "main.c", "./library.so", "-o", "main"], { cwd });
  expect(() => execFileSync("./main", { cwd })).not.toThrow();
});
