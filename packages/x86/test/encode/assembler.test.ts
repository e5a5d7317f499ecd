import { describe, expect, test } from "vitest";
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
    expect(sectionOf(bits, assemble(bits, text))).toEqual(sectionOf(bits, gnuAssemble(bits, `${text}\n`)));
  });

  test("the fixed sequences are the same as bytes and as text", () => {
    const write = (writer, emitter) => {
      for (const model of ["TLSGD", "TLSLD"]) writer.threadLocalCall(emitter.symbol("t"), model);
      if (bits === 32) for (const register of [0, 3]) writer.loadGlobalOffsetTable(register, false);
    };
    const text = emit(bits, "assembly", "", write);
    expect(sectionOf(bits, emit(bits, "object", "", write))).toEqual(sectionOf(bits, gnuAssemble(bits, text)));
  });

  test("unwind directives give the same rows as in GNU as", () => {
    const text = `f: .cfi_startproc; nop; .cfi_adjust_cfa_offset 16; .cfi_offset 3, -16; .zero 70; .cfi_remember_state
      .cfi_def_cfa 5, 32; jmp 1f; .zero 300; 1: .cfi_restore 3; .cfi_restore_state; .cfi_adjust_cfa_offset -8; .zero 70000
      .cfi_def_cfa_register 6; nop; .cfi_endproc\n`;
    const rows = (object) =>
      run("readelf", "-wF", scratch("f.o", object))
        .split("\n")
        .filter((line) => /^\w+ [er]\w+\+/.test(line));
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
  [".macro m", ".macro is not supported"],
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
      const labels = Array.from({ length: count }, () => emitter.newLabel());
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
