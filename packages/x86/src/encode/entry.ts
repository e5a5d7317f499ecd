// The first instructions of a process, as the System V ABIs set it up: no caller, and in `%edx` what to call at exit.

const ENTRIES = {
  64: ".cfi_undefined %rip; xorl %ebp, %ebp; movq %rsp, %rdi; movq %rdx, %rsi; andq $-16, %rsp",
  32: ".cfi_undefined %eip; xorl %ebp, %ebp; movl %esp, %eax; andl $-16, %esp; subl $8, %esp; pushl %edx; pushl %eax",
};

/** The assembly text of a mode's entry point. */
export function entryPoint(bits: 32 | 64): string {
  return `.cfi_startproc; ${ENTRIES[bits]}; call start_program; hlt; .cfi_endproc`;
}
