import { readObject } from "@ordo/elf";
import { describe, expect, test } from "vitest";
import { MACHINES } from "../../src/encode/format.ts";
import { op } from "../../src/instructions/index.ts";
import { assemble, emit, gnuAssemble, MODES, run, scratch, sectionOf } from "./binutils.ts";

const BOTH_MODES = {
  "other spellings": `
    mov %eax, %ebx; sal %ecx; shld %eax, %edx; imul $9, %esi; movzx %ah, %ecx; movsx %bx, %edi; cdq; cbw; rep; nop
    rep movsb; repz cmpsb; repnz scasb; lock incl 8; setnae %al; setzb %dh; cmovnzl %eax, %ecx; bswap %eax
    cmpltsd %xmm1, %xmm2; cvtsi2sd %eax, %xmm0; push $5; pushf; popf; xchg %bh, %bl; inb %dx, %al; MOVL $'a', %EAX
    fld1; faddp; fsubp; fsubrp %st(2); fdivp; fadd %st(3); fxch; fucomip %st(1); fstsw %ax; fistpq 16; fcomip`,
  "numeric labels":
    "1: dec %ecx; jnz 1b; jmp 1f; .zero 200; 1: jz 1b; jc 2f; loop 1b; 2: jmp .+2; call 1b; mov $2b-1b, %eax",
  "data and expressions": `
    .set n, 3; m = n * 2 + 1 | 8; .byte n, m, ~n, 010, 0b11, -(1 << 3) /* comment */; .set n, 4 # another
    .word n; .quad 0xfedcba9876543210; .ascii "a;#\\n\\101\\x42"; .asciz "é"; .fill 2, 2, 258; .skip 3, 7
    .uleb128 300; .sleb128 -300; a: .long b - a, other + 4, other - ., a; b:`,
  conditionals: `
    .if 1 == 1 && 2 < 3; .byte 1; .elseif 1; .byte 2; .else; .byte 3; .endif; .byte 1 > 0, 1 <> 1, !5, 1 || 0, 7%4, 1 + 2 == 3
    .ifeq 1; .if nonsense(; .byte 4; .else; .byte 5; .endif; .elseif 0; .byte 6; .else; .byte 7; .endif
    a: nop; .ifdef a; .byte 8; .endif; .ifndef b; .byte 9; .endif; .ifnb x; .byte 10; .endif; .ifb ; .byte 11; .endif
    .ifc %eax, %eax; .byte 12; .endif; .ifnc a,a; .byte 13; .endif; .ifeqs "a", "a"; .byte 14; .endif
    .iflt -1; .byte 15; .endif; .if . - a == 8; .byte 16; .endif`,
  repeats: `
    i = 0; .rept 3; .byte i; .rept i; nop; .endr; 1: i = i + 1; .endr; .rept 0; nonsense; .endr; jmp 1b
    .irp r, eax, ebx, ecx; inc %\\r; .endr; .irpc n, 135; .byte \\n\\()0; .endr; .irp none; .byte 1\\none; .endr`,
  macros: `
    .macro put a, b=7, rest:vararg; .byte \\a, \\b; .ifnb \\rest; put \\rest; .endif; .endm
    put 1; put 1, 2, 3, 4, 5; put 8 9; put b=3, a=2; put (1 + 2), "4"; put 6,; PUT 2*3
    .macro count n:req; .if \\n == 0; .exitm; .endif; .Lat\\@: jz .Lat\\@; count "(\\n - 1)"; .endm; count 3
    .macro load from, to; movl \\from, \\to; .endm; load %edx, %ecx; .purgem load
    .macro outer name; .macro \\name x; .byte \\x; .endm; .endm; outer load; load 5`,
  "padding and wide numbers": `
    .data; a: .byte 1; .balign 4, 0xcc; .float 1.5, -2e-3; .double 0.1; .org a + 40, 3; .skip 48 - (. - a), -1
    .uleb128 0xffffffffffffffff, b - a; .sleb128 -0x8000000000000000; .fill 1, 8, -1; .p2align 4, 1, 3; b: .ascii "a" "b"
    .set c, . - a; .byte c; .set d, .; .byte 0; .set d, .; .long d; .set e, other + 4; .long e`,
  sections: `.pushsection .notes,"a",@progbits; here: .long 1; .popsection; .data; .long 2; .previous; .long here`,
};

const ONE_MODE = {
  64: `movq x@GOTPCREL(%rip), %rax; call *x@GOTPCREL(%rip); cmpl $1, x+4(%rip); movq t@gottpoff(%rip), %r9; call f; jmp f@PLT
    movl %fs:t@tpoff, %eax; movq $x, %rax; movabs $x, %rax; movd %rax, %xmm0; movslq %eax, %rax; retq`,
  32: `movl x@GOT(%ebx), %eax; leal x@GOTOFF+4(%ebx), %eax; movl %gs:t@ntpoff, %eax; movl t@gotntpoff(%ebx), %ecx
    call f; call f@PLT; addl $_GLOBAL_OFFSET_TABLE_, %ebx; movl t@indntpoff, %eax; inc %si`,
};

describe.each(MODES)("in %i-bit mode", (bits) => {
  test.each([...Object.entries(BOTH_MODES), ["relocations", ONE_MODE[bits]]])("%s are as in GNU as", (_name, text) => {
    const section = text.trim().startsWith(".data") ? ".data" : ".text";
    expect(sectionOf(bits, assemble(bits, text), section)).toEqual(
      sectionOf(bits, gnuAssemble(bits, `${text}\n`), section),
    );
  });

  test("the fixed sequences are the same as bytes and as text", () => {
    const write = (writer, emitter) => {
      for (const model of ["TLSGD", "TLSLD"]) writer.threadLocalCall(emitter.output.symbol("t"), model);
      if (bits === 32) for (const register of [0, 3]) writer.loadGlobalOffsetTable(register, false);
    };
    const text = emit(bits, "assembly", "", write);
    expect(sectionOf(bits, emit(bits, "object", "", write))).toEqual(sectionOf(bits, gnuAssemble(bits, text)));
  });

  test("symbols and sections are as in GNU as", () => {
    const text = `.globl old, new, gone; .type old, @function; old: nop; new: call used; gone: ret; .size old, 1
      .symver old, f@V1; .symver new, f@@V2; .symver used, g@V3; .symver gone, h@@@V2; .set copy, old
      .local mine; .comm mine, 8, 4; .comm ours, 4, 4; .globl number; number = 1; number = 2
      .section a-b,"awo",@progbits,old; .byte 1; .section a-b,"aR",@note,unique,1; .section g,"axG",@progbits,new
      .section m,"aMSe",@progbits,1; .section t,"",@0x70000002\n`;
    const listing = (object) => {
      const { sections, symbols } = readObject(object, MACHINES[bits]);
      const isListed = ({ name }) => name !== "" && !/^\.(?:note|data|bss)/.test(name);
      return [
        ...sections
          .filter(isListed)
          .map(({ name, type, flags, linkedTo, group }) => [name, type, flags, linkedTo?.name, group?.isComdat]),
        ...symbols
          .filter(isListed)
          .map(({ name, binding, type, value, size, section }) => [name, binding, type, value, size, section?.name]),
      ]
        .map(String)
        .sort();
    };
    expect(listing(assemble(bits, text))).toEqual(listing(gnuAssemble(bits, text)));
  });

  test("unwind directives give the same rows as in GNU as", () => {
    const text = `f: .cfi_startproc; nop; .cfi_adjust_cfa_offset 16; .cfi_offset 3, -16; .zero 70; .cfi_remember_state
      .cfi_def_cfa 5, 32; jmp 1f; .zero 300; 1: .cfi_restore 3; .cfi_restore_state; .cfi_adjust_cfa_offset -8; .zero 70000
      .cfi_def_cfa_register 6; nop; .cfi_rel_offset 3, 0; nop; .cfi_register 3, 1; .cfi_val_offset 0, -16; nop
      .cfi_same_value 3; .cfi_undefined 1, 2; .cfi_offset %xmm1, 16; nop; .cfi_escape 0x0e, 64; nop; .cfi_endproc
      .cfi_startproc simple; .cfi_signal_frame; .cfi_personality 0x9b, p; .cfi_lsda 0, t; .cfi_return_column 3
      .cfi_def_cfa 6, 8; nop; .cfi_def_cfa_offset -16; nop; .cfi_endproc\n`;
    const rows = (object) =>
      run("readelf", "-wF", scratch("f.o", object))
        .split("\n")
        .flatMap((line) => /^\w+ [er]\w+[-+].*|CIE ".*/.exec(line)?.[0] ?? [])
        .filter((line) => !/^0+ /.test(line));
    expect(rows(assemble(bits, text))).toEqual(rows(gnuAssemble(bits, text)));
    expect(rows(assemble(bits, text)).length).toBeGreaterThan(4);
  });
});

test.each([
  ["vpternlogd $1, %xmm0, %xmm1, %xmm2", "'vpternlogd' is not supported"],
  ["inc (%rax)", "needs a suffix"],
  ["movl %rax, %ebx", "cannot have these operands"],
  ["movb %ah, %sil", "high byte"],
  ["mov (%rax,%rsp), %eax", "index"],
  ["jmp 3b", "no label 3"],
  ["jmp 3f", "never defined"],
  ["a: a:", "defined twice"],
  [".macro m", ".endm is missing"],
  [".macro m; m; .endm; m", "nested more than 100 deep"],
  [".macro m a:req; .endm; m", "needs the argument 'a'"],
  [".macro m a; .endm; m 1, 2", "too many arguments"],
  [".rept 1 << 20; .rept 1 << 20; nop; .endr; .endr", "come to more than"],
  [".if 1", ".if has no .endif"],
  [".else", ".else has no .if"],
  [".if a; .endif", "expected a number"],
  ['.if 2 > 1; .error "too big"; .endif', "too big"],
  ['.incbin "file"', ".incbin is not supported"],
  [".symver a, b@@V1", "does not define it"],
  [".cfi_startproc; .cfi_offset 3, -12; .cfi_endproc", "not a multiple of 8"],
  [".cfi_startproc", "no .cfi_endproc"],
  [".byte 256", "does not fit"],
  [".short -32769", "does not fit"],
  [".quad 0x10000000000000000", "does not fit"],
  [".skip 2, 300", "does not fit"],
  [".byte b - a; a: .zero 256; b:", "does not fit"],
  ["movb $n, %al; n = 256", "does not fit"],
  ["movq $n, (%rax); n = 0x80000000", "does not fit"],
  ["addb $-129, %al", "cannot have these operands"],
  ["movl $0x100000000, %eax", "too wide"],
  ["movl 0x80000000(%rax), %eax", "does not fit"],
  ["1: .zero 200; loop 1b", "does not fit"],
  [".long a - b", "no relocation can express"],
])("%s is refused", (text, message) => {
  expect(() => assemble(64, text)).toThrow(message);
});

describe("branch relaxation", () => {
  test("random branches get the sizes that GNU as gives them", () => {
    let seed = 1;
    const random = (limit) => {
      seed = (seed * 48271) % 0x7fffffff;
      return seed % limit;
    };
    const count = 3000;
    const target = (i) => Math.min(count - 1, Math.max(0, i + random(41) - 20));
    const text = Array.from(
      { length: count },
      (_, i) => `.L${i}: ${i % 3 ? "jne" : "jmp"} .L${target(i)}; .fill ${random(14)}\n`,
    ).join("");
    expect(sectionOf(64, assemble(64, text))).toEqual(sectionOf(64, gnuAssemble(64, text)));
  });

  test("a chain in which each branch pushes the one before out of reach ends with all of them long", () => {
    const count = 20000;
    const object = emit(64, "object", "", (writer, emitter) => {
      const labels = Array.from({ length: count }, () => emitter.output.newLabel());
      for (let i = 0; i < count; i++) {
        writer.branch(op("jmp", 0, "l"), labels[i]);
        if (i > 0) emitter.output.label(labels[i - 1]);
        emitter.output.zeros(i + 1 < count ? 125 : 128);
      }
      emitter.output.label(labels[count - 1]);
    });
    expect(sectionOf(64, object).bytes.length / 2).toBe(130 * count + 3);
  });
});
