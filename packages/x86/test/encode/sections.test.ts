import { readObject } from "@ordo/elf";
import { describe, expect, test } from "vitest";
import { MACHINES } from "../../src/encode/format.ts";
import { emit, gnuAssemble, MODES, run, scratch } from "./binutils.ts";

/** Gives every function of the module an empty body. */
function writeFunctions(_writer, emitter) {
  for (const fn of emitter.module.functions) {
    emitter.beginFunction(fn);
    emitter.assemble("ret");
    emitter.endFunction();
  }
}

describe.each(MODES.flatMap((bits) => ["object", "assembly"].map((format) => [bits, format])))(
  "%i-bit %s",
  (bits, format) => {
    const objectOf = (ir, options = {}) => {
      const bytes = emit(bits, format, ir, writeFunctions, options);
      return format === "object" ? bytes : gnuAssemble(bits, bytes);
    };
    /** For each symbol, the name, type and flags of its section, and the section that this is linked to. */
    const placesOf = (ir, options = {}) => {
      const { symbols } = readObject(objectOf(ir, options), MACHINES[bits]);
      const place = ({ name, type, flags, linkedTo }) =>
        `${name} ${type} ${flags.toString(16)} ${linkedTo?.name ?? ""}`.trim();
      return Object.fromEntries(
        symbols.filter(({ name, section }) => name && section).map(({ name, section }) => [name, place(section)]),
      );
    };

    test("each definition can have its own section, whose name never means something else", () => {
      const ir = `@a = global i32 1\n@b = global i32 0\n@rel.ro = global i32 1\n@cst4 = constant i64 1\n@t = thread_local global i32 1
      @p = constant ptr @a\n@named = global i32 1, section "mine"\ndefine void @f() { ret void }`;
      expect(placesOf(ir, { functionSections: true, dataSections: true })).toEqual({
        a: ".data.a 1 3",
        b: ".bss.b 8 3",
        "rel.ro": ".data..rel.ro 1 3",
        cst4: ".rodata..cst4 1 2",
        t: ".tdata.t 1 403",
        p: ".data.rel.ro.p 1 3",
        named: "mine 1 3",
        f: ".text.f 1 6",
      });
      expect(placesOf(ir, { dataSections: true }).f).toBe(".text 1 6");
    });

    test("what is retained, associated or excluded says so in a section of its own", () => {
      const ir = `@kept = global i32 1\n@plain = global i32 1, section "meta"\n@first = global i32 1, section "meta", !associated !0
      @second = global i32 1, section "meta", !associated !1\n@orphan = global i32 1, !associated !2\n@other = external global i32
      @hidden = constant i32 1, section "offload", !exclude !3
      @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"\ndefine void @f() { ret void }
      !0 = !{ptr @f}\n!1 = !{ptr @kept}\n!2 = !{ptr @other}\n!3 = !{}`;
      expect(placesOf(ir)).toMatchObject({
        kept: ".data.kept 1 200003",
        plain: "meta 1 3",
        first: "meta 1 83 .text",
        second: "meta 1 83 .data.kept",
        orphan: ".data.orphan 1 83",
        hidden: "offload 1 80000000",
      });
    });

    test("#pragma clang section names the section of each kind", () => {
      const ir = `@z = global i32 0 #0\n@d = global i32 1 #0\n@r = constant i32 1 #0\n@p = constant ptr @z #0\n@t = thread_local global i32 0 #0
      @blank = global i32 0 #1\n@given = global i32 1 #1\n@note = constant i32 1, section ".note.mine" #0
      attributes #0 = { "bss-section"="B" "data-section"="D" "rodata-section"="R" "relro-section"="P" }
      attributes #1 = { "bss-section"="both" "data-section"="both" }`;
      expect(placesOf(ir)).toEqual({
        z: "B 8 3",
        d: "D 1 3",
        r: "R 1 2",
        p: "P 1 3",
        t: ".tbss 8 403",
        blank: "both 1 3",
        given: "both 1 3",
        note: ".note.mine 7 2",
      });
    });

    test("a patchable prefix stands before the function, and is listed", () => {
      const { sections, symbols } = readObject(
        objectOf('define void @f() "patchable-function-prefix"="3" { ret void }'),
        MACHINES[bits],
      );
      const list = sections.find(({ name }) => name === "__patchable_function_entries");
      expect([...list.linkedTo.bytes]).toEqual([0x90, 0x90, 0x90, 0xc3]);
      expect(list.relocations.map(({ symbol, addend }) => [symbol.section.name, addend])).toEqual([[".text", 0]]);
      expect(symbols.find(({ name }) => name === "f").value).toBe(3);
    });

    test("notes say what the code needs and what it suits", () => {
      const listing = (ir) => run("readelf", "-nSW", scratch("notes.o", objectOf(ir)));
      const flagged = (name) => listing(`!llvm.module.flags = !{!0}\n!0 = !{i32 8, !"${name}", i32 1}`);
      const EXECUTABLE = /GNU-stack .* X /;
      expect(flagged("cf-protection-return")).toMatch(/x86 feature: SHSTK\n/);
      expect(listing("")).toContain("GNU-stack");
      expect(listing("")).not.toMatch(/property|GNU-stack .* X /);
      expect(flagged("executable-stack")).toMatch(EXECUTABLE);
      expect(listing(String.raw`module asm ".section .note.GNU-stack,\22x\22,@progbits"`)).toMatch(EXECUTABLE);
    });
  },
);
