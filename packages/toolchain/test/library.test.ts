// Ordo as a language author meets it: the tutorial's compiler, C signatures, a bundle without Node, and the HTML page.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { Builder, CSignature, constants, Module, types } from "@ordo/core";
import { compile, createModule } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { buildSync } from "esbuild";
import { afterAll, expect, test } from "vitest";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const toolchain = await loadToolchain();
const scratch = mkdtempSync(join(tmpdir(), "ordo-library-"));
afterAll(() => rmSync(scratch, { recursive: true }));
const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, encoding: "utf8" });

test("the tutorial's language compiles a program, from a project of its own", () => {
  cpSync(here("../../../docs/examples/pebble"), scratch, { recursive: true });
  writeFileSync(join(scratch, "package.json"), JSON.stringify({ dependencies: { "@ordo/toolchain": "*" } }));
  mkdirSync(join(scratch, "node_modules/@ordo"), { recursive: true });
  for (const name of ["core", "driver", "toolchain"])
    symlinkSync(here(`../../${name}`), join(scratch, "node_modules/@ordo", name));
  run(process.execPath, "pebble.mjs", "collatz.pebble", "collatz");
  expect(run("./collatz")).toBe("6171\n832040\n");
  run(process.execPath, "pebble.mjs", "collatz.pebble", "collatz", "0");
  const session = run(
    "gdb",
    "-batch",
    "-nx",
    "-ex",
    "break collatz.pebble:8",
    "-ex",
    "run",
    "-ex",
    "print count",
    "collatz",
  );
  expect(session).toContain("Breakpoint 1, steps (n=1) at collatz.pebble:8\n8\t  return count;\n$1 = 1\n");
});

const STRUCTS = [
  ["int a; int b;", [types.i32, types.i32]],
  ["float a; float b; float c;", [types.float, types.float, types.float]],
  ["double a; char b;", [types.double, types.i8]],
  ["char a; float b; short c;", [types.i8, types.float, types.i16]],
  ["long long a; long long b; long long c;", [types.i64, types.i64, types.i64]],
  ["long double a;", [types.x86_fp80]],
];

test.each([
  ["x86_64-unknown-linux-gnu", "-m64"],
  ["i386-unknown-linux-gnu", "-m32"],
])("C signatures agree with gcc's on %s, both ways and past the registers", async (triple, flag) => {
  const module = await createModule("signatures", { ...toolchain, triple });
  const pieces = STRUCTS.map(([members, fields], n) => {
    const type = types.struct(fields);
    const signature = new CSignature(module, type, [types.i8, ...new Array(5).fill(type)]);
    const builder = new Builder(signature.declare(`ours${n}`).addBlock());
    const [small, ...structs] = signature.receive(builder);
    signature.return(builder, signature.call(builder, signature.declare(`theirs${n}`), [small, ...structs.reverse()]));
    const last = "abc"[fields.length - 1];
    const values = [1, 2, 3, 4, 5].map((i) => `(S${n}){ ${fields.map((_, field) => 10 * i + field)} }`);
    return {
      definition: `typedef struct { ${members} } S${n};
        S${n} ours${n}(signed char, S${n}, S${n}, S${n}, S${n}, S${n});
        S${n} theirs${n}(signed char k, S${n} v, S${n} w, S${n} x, S${n} y, S${n} z) { z.${last} += v.${last} + w.a - x.a + y.a + k; return z; }`,
      check: `if (ours${n}(-3, ${values}).${last} != theirs${n}(-3, ${values.toReversed()}).${last}) return ${n + 1};`,
    };
  });
  const printf = new CSignature(module, types.i32, [types.ptr], true);
  const builder = new Builder(module.addFunction("greet", types.function(types.void, [])).addBlock());
  printf.call(builder, printf.declare("printf"), [
    builder.string("%.1f %d"),
    constants.float(types.float, 2.5),
    constants.int(types.i8, -4),
  ]);
  builder.ret();
  await compile(module, { ...toolchain, emit: "object", output: join(scratch, "ours.o") });
  const main = `void greet(void); int main(void) { ${pieces.map(({ check }) => check).join("\n")} greet(); }`;
  writeFileSync(join(scratch, "theirs.c"), `${pieces.map(({ definition }) => definition).join("\n")}\n${main}`);
  run("gcc", flag, "-O1", "theirs.c", "ours.o", "-o", "both");
  expect(run("./both")).toBe("2.5 -4");
});

test("a C signature needs a module that knows its target", () => {
  expect(() => new CSignature(new Module(), types.void, [])).toThrow(/createModule/);
});

test("a bundle compiles where there is no Node", async () => {
  const { outputFiles } = buildSync({
    entryPoints: [here("browser/entry.mjs")],
    bundle: true,
    platform: "browser",
    write: false,
  });
  const page = { TextEncoder, TextDecoder, performance, console };
  runInNewContext(outputFiles[0].text, page);
  expect(await page.compiled).toMatch(/twice:.*leal\s+\(%rdi,%rdi,1\), %eax/s);
});

test("-print-html shows every stage, and names stay text", () => {
  const name = '"<script>alert(1)</script>"';
  const body = `%slot = alloca i32\nstore i32 %x, ptr %slot\nbr label %${name}\n${name}:\n%y = load i32, ptr %slot\nret i32 %y`;
  writeFileSync(join(scratch, "page.ll"), `define i32 @"<b>"(i32 %x) {\n${body}\n}`);
  run(process.execPath, here("../bin/ordo.js"), "build", "-c", "page.ll", "-print-html=page.html", "-o", "page.o");
  const page = readFileSync(join(scratch, "page.html"), "utf8");
  for (const part of ["<summary>sroa<", "<del>", "<rect", "<summary>DAG: ", "<summary>assembly<", "&#60;script"])
    expect(page).toContain(part);
  expect(page).not.toMatch(/<script|<b>|https?:/);
});

test("plugins share one core when standard error is a pipe", () => {
  const command = `"${process.execPath}" "${here("../bin/ordo.js")}" llc -print-html=piped.html 2>&1 | cat`;
  const input = "define i64 @f(i64 %x, i64 %y) {\n%z = add i64 %x, %y\nret i64 %z\n}";
  expect(execFileSync("sh", ["-c", command], { cwd: scratch, input, encoding: "utf8" })).toContain("leaq");
});

test("-print-html lists the functions, draws back edges whole, and ignores the numbers of metadata", () => {
  const body = `entry:\n%dead = load i32, ptr %p, !a !0\nbr label %loop\nloop:\nstore volatile i32 0, ptr %p, !a !1\nbr label %loop`;
  const text = `define void @f(ptr %p) {\n${body}\n}\ndefine void @g() {\nret void\n}\n!0 = !{i32 0}\n!1 = !{i32 1}`;
  writeFileSync(join(scratch, "loop.ll"), text);
  run(process.execPath, here("../bin/ordo.js"), "opt", "-passes=dce", "loop.ll", "-print-html=loop.html");
  const page = readFileSync(join(scratch, "loop.html"), "utf8");
  expect(page).toContain('<nav><a href="#function-0">@f</a><a href="#function-1">@g</a></nav>');
  expect(page.match(/<(ins|del)>.*/g)).toEqual([expect.stringMatching(/^<del> +%dead/)]);
  const [, box, drawing] = /<svg viewBox="([^"]*)"(.*?)<\/svg>/s.exec(page);
  const [left, top, width, height] = box.split(" ").map(Number);
  for (const [, x, y] of drawing.matchAll(/(-?\d+),(-?\d+)/g))
    expect([x > left, x < left + width, y > top, y < top + height]).toEqual([true, true, true, true]);
});
