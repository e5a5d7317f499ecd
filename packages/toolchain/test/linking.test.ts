import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { compile } from "@ordo/driver/node";
import { describe, expect, test } from "vitest";
import { irOf, run, scratch, TARGETS, toolchain } from "./native.ts";

describe.each(TARGETS)("the linker for $name", (target) => {
  const folder = scratch(target.name);
  mkdirSync(folder);
  const write = (name, text) => {
    writeFileSync(`${folder}/${name}`, text);
    return `${folder}/${name}`;
  };
  const gcc = (name, source, ...flags) => {
    run("gcc", [...target.flags, "-O1", "-w", "-xc", "-", ...flags, "-o", `${folder}/${name}`], source);
    return `${folder}/${name}`;
  };
  const object = (source, ...flags) => ({ name: "gcc.o", bytes: readFileSync(gcc("gcc.o", source, "-c", ...flags)) });
  const ir = (source, ...flags) => ({ name: "clang.ll", text: irOf(source, target, ...flags) });
  const link = async (inputs, options = {}, name = "program") => {
    const search = { libraryPaths: [folder], rpath: [folder], output: `${folder}/${name}` };
    await compile(inputs, { ...toolchain, triple: target.triple, level: 0, ...search, ...options });
    return search.output;
  };
  const headers = (file) => run("readelf", ["-hldsW", file]);
  const printsAnswer = object('int answer(void); int main(void) { printf("%d", answer()); }');

  test("an executable is position-independent if all its code is", async () => {
    const source = 'char *text = "moved"; int main(void) { puts(text); puts("!"); }';
    for (const [input, type] of [
      [ir(`int puts(char *); ${source}`), "DYN"],
      [object(source, "-fno-pic"), "EXEC"],
    ]) {
      const program = await link([input]);
      expect(run(program)).toBe("moved\n!\n");
      expect(headers(program)).toMatch(new RegExp(`Type: +${type}.*GNU_RELRO`, "s"));
    }
  });

  const threadLocal = `__thread int seen = 40; static __thread int one = 1, other = 1;
    int answer(void) { return ++seen + one++ * other++; }`;

  test.each(["-mtls-dialect=gnu", "-mtls-dialect=gnu2", "-ftls-model=initial-exec"])(
    "thread-local variables with %s work in each kind of output",
    async (flag) => {
      const answer = object(threadLocal, "-fPIC", flag);
      expect(run(await link([printsAnswer, answer]))).toBe("42");
      expect(run(await link([printsAnswer, answer], { static: true }))).toBe("42");
      await link([answer], { shared: true }, "libtls.so");
      expect(run(await link([printsAnswer], { libraries: ["tls"] }))).toBe("42");
    },
  );

  test("a library shares its variables, can be overridden, and cleans up when it is closed", async () => {
    const library = `#include <stdio.h>
      #include <stdlib.h>
      int count = 1, *where = &count, host(void);
      static __thread int turns;
      static void closed(void) { printf("closed "); }
      int step(void) { atexit(closed); return *where + count + host() + ++turns; }`;
    await link([ir(library)], { shared: true, soname: "libstep.so" }, "libstep.so");
    const user = 'extern int count; int host(void) { return 1; } int main(void) { count = 20; printf("%d ", step()); }';
    expect(run(await link([object(user)], { libraries: ["step"] }))).toBe("42 closed ");
    expect(run(gcc("from-gcc", user, `-L${folder}`, "-lstep", `-Wl,-rpath,${folder}`))).toBe("42 closed ");
    const opener = object(`#include <dlfcn.h>
      int host(void) { return 39; }
      int main(void) {
        void *library = dlopen("libstep.so", RTLD_NOW);
        if (library) printf("%d ", ((int (*)(void))dlsym(library, "step"))()), dlclose(library);
        printf("end");
      }`);
    expect(run(await link([opener], { rdynamic: true }))).toBe("42 closed end");
    expect(run(await link([opener]))).toBe("end");
  });

  test("a library refuses code that would miss the program's copy of a variable", async () => {
    const input = object("int count; int get(void) { return count; }", "-fno-pic");
    await expect(link([input], { shared: true })).rejects.toThrow("'count' is used by code that is not position-ind");
  });

  test("a static executable runs constructors, threads and exceptions", async () => {
    const source = `#include <iostream>
      #include <thread>
      int main() { std::thread([] { try { throw 42; } catch (int n) { std::cout << n; } }).join(); }`;
    run("g++", [...target.flags, "-c", "-xc++", "-", "-o", `${folder}/threads.o`], source);
    const input = { name: "threads.o", bytes: readFileSync(`${folder}/threads.o`) };
    const program = await link([input], { static: true, libraries: ["stdc++"] });
    expect(run(program)).toBe("42");
    expect(headers(program)).not.toContain("INTERP");
  });

  test("without the C library, a program has only what it defines", async () => {
    const exit = target.name === "i386" ? '"int $0x80" :: "a"(1), "b"(0)' : '"syscall" :: "a"(60), "D"(0)';
    const bare = ir(`void _start(void) { __asm__ volatile(${exit}); }`);
    expect(run(await link([bare], { static: true, nostdlib: true }))).toBe("");
    await expect(link([printsAnswer], { nostdlib: true })).rejects.toThrow("undefined symbol");
  });

  test("unused sections are dropped, but not those that a program finds by their bounds", async () => {
    const source = `int never_called(void) { return 1; }
      __attribute__((section("listed"), used)) static int entry = 42;
      extern int __start_listed[];
      int answer(void) { return __start_listed[0]; }`;
    const program = await link([printsAnswer, object(source, "-ffunction-sections")]);
    expect(run(program)).toBe("42");
    expect(headers(program)).not.toContain("never_called");
  });

  test("a linker script stands for a library and the archive that it needs", async () => {
    gcc("libpart.so.1", "int answer(void) { return helper() + 1; }", "-shared", "-fPIC");
    gcc("libidle.so", "int idle;", "-shared", "-fPIC");
    run("ar", ["rcs", `${folder}/libhelper.a`, gcc("helper.o", "int helper(void) { return 41; }", "-c")]);
    write("libwhole.so", "/* a script */\r\nGROUP ( libpart.so.1, -lhelper AS_NEEDED(libidle.so) )\r\n");
    const program = await link([printsAnswer], { libraries: ["whole"] });
    expect(run(program)).toBe("42");
    expect(headers(program)).not.toContain("libidle");
    write("libloop.so", "INPUT(-lloop)");
    await expect(link([printsAnswer], { libraries: ["loop"] })).rejects.toThrow("names itself");
    write("libempty.so", "");
    await expect(link([printsAnswer], { libraries: ["empty"] })).rejects.toThrow("libempty.so is no library");
    write("libplaced.so", "SECTIONS { }");
    await expect(link([printsAnswer], { libraries: ["placed"] })).rejects.toThrow("SECTIONS in the linker script");
  });

  test("an archive for the other word size is passed over", async () => {
    const other = TARGETS.find((each) => each !== target);
    mkdirSync(`${folder}/other`);
    for (const [place, flags] of [
      [`${folder}/other`, other.flags],
      [folder, []],
    ])
      run("ar", [
        "rcs",
        `${place}/libboth.a`,
        gcc("both.o", "int answer(void) { return 42; }", "-c", flags[0] ?? "-w"),
      ]);
    const options = { libraries: ["both"], libraryPaths: [`${folder}/other`, folder] };
    expect(run(await link([printsAnswer], options))).toBe("42");
  });

  test("a symbol binds to the version that it names, or else to the default", async () => {
    const versions = write("versions", "V1 { global: value; local: *; }; V2 { global: value; } V1;");
    const source = `int old(void) { return 4; } int new(void) { return 2; }
      __asm__(".symver old, value@V1; .symver new, value@@V2");`;
    gcc("libversions.so", source, "-shared", "-fPIC", `-Wl,--version-script=${versions}`);
    const user = object('__asm__(".symver old, value@V1"); int answer(void) { return 10 * old() + value(); }');
    expect(run(await link([printsAnswer, user], { libraries: ["versions"] }))).toBe("42");
  });

  test("the stack is executable only for an object that asks", async () => {
    const nested = `__attribute__((noinline)) int apply(int (*f)(int)) { return f(2); }
      int answer(void) { volatile int base = 40; int add(int x) { return x + base; } return apply(add); }`;
    expect(run(await link([printsAnswer, object(nested)]))).toBe("42");
    expect(headers(await link([printsAnswer, object(threadLocal)]))).toMatch(/GNU_STACK.* RW /);
  });

  test("a program can ask what its processor has", async () => {
    const source = 'int answer(void) { __builtin_cpu_init(); return __builtin_cpu_supports("sse2") ? 42 : 0; }';
    expect(run(await link([printsAnswer, ir(source)]))).toBe("42");
  });

  test("a large, aligned variable of zeros survives strip", async () => {
    const source =
      "_Alignas(65536) volatile char big[1 << 26]; int answer(void) { char *volatile p = big; return 42 + (long)p % 65536; }";
    const program = await link([printsAnswer, object(source)]);
    run("llvm-strip-22", [program]);
    expect(run(program)).toBe("42");
  });

  test("code for another C library is not linked against glibc", async () => {
    const triple = target.triple.replace("gnu", "musl");
    await expect(link([ir("int main(void) {}")], { triple })).rejects.toThrow("not musl");
  });
});
