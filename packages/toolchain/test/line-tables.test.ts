import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { afterAll, expect, test } from "vitest";

const toolchain = await loadToolchain();
const cwd = mkdtempSync(join(tmpdir(), "ordo-lines-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const source = `
define i32 @main() !dbg !2 {
  ret i32 0, !dbg !3
}

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.c", directory: "/home/project")
!2 = distinct !DISubprogram(name: "main", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocation(line: 2, column: 3, scope: !2)
`;

test.each(["object", "assembly"])("the line table of an %s lists a file apart from its directory", async (emit) => {
  const output = await compile(source, { ...toolchain, triple: "x86_64-unknown-linux-gnu", level: 0, emit });
  writeFileSync(join(cwd, emit === "object" ? "main.o" : "main.s"), output);
  if (emit === "assembly") execFileSync("as", ["main.s", "-o", "main.o"], { cwd });
  const run = (...command) => execFileSync(command[0], command.slice(1), { cwd, encoding: "utf8" });
  expect(run("objdump", "--dwarf=decodedline", "main.o")).toMatch(/^main\.c\s+2\b/m);
  expect(run("addr2line", "-e", "main.o", "0")).toMatch(/^\/home\/project\/main\.c:2/);
});
