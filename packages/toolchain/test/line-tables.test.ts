import { compile } from "@ordo/driver/node";
import { expect, test } from "vitest";
import { run, scratch, toolchain } from "./native.ts";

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
  const object = scratch("main.o");
  const output = emit === "object" ? object : scratch("main.s");
  await compile(source, { ...toolchain, triple: "x86_64-unknown-linux-gnu", level: 0, emit, output });
  if (emit === "assembly") run("as", [output, "-o", object]);
  expect(run("objdump", ["--dwarf=decodedline", object])).toMatch(/^main\.c\s+2\b/m);
  expect(run("addr2line", ["-e", object, "0"])).toMatch(/^\/home\/project\/main\.c:2/);
});
