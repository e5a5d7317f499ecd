// What a C toolchain's crt1.o, crtbegin.o and libc_nonshared.a give a glibc program: the entry point, and the
// functions that libc.so.6 leaves out because they need the handle of their caller's module.
import { ModuleEmitter } from "@ordo/codegen";
import { Module } from "@ordo/core";
import { objectFormat } from "./format.ts";

// Before version 2.34, glibc runs the constructors only through the function that it is handed, so one always is.
const CODE_64 = `
_start:
  .cfi_startproc
  .cfi_undefined %rip
  xorl %ebp, %ebp
  movq %rdx, %r9
  popq %rsi
  movq %rsp, %rdx
  andq $-16, %rsp
  pushq %rax
  pushq %rsp
  xorl %r8d, %r8d
  movl $run_constructors, %ecx
  movl $main, %edi
  call __libc_start_main@PLT
  hlt
  .cfi_endproc

run_constructors:
  pushq %rbx
  pushq %rdi
  pushq %rsi
  pushq %rdx
  pushq %rax
  movl $__init_array_start, %ebx
  jmp 2f
1:
  movq 24(%rsp), %rdi
  movq 16(%rsp), %rsi
  movq 8(%rsp), %rdx
  callq *(%rbx)
  addl $8, %ebx
2:
  cmpl $__init_array_end, %ebx
  jb 1b
  addq $32, %rsp
  popq %rbx
  ret

atexit:
  xorl %esi, %esi
  xorl %edx, %edx
  jmp __cxa_atexit@PLT
at_quick_exit:
  xorl %esi, %esi
  jmp __cxa_at_quick_exit@PLT
pthread_atfork:
  xorl %ecx, %ecx
  jmp __register_atfork@PLT
`;

/** A function that calls `callee` with its own `count` arguments, and zeros up to four. */
const forwarding32 = (name: string, callee: string, count: number): string => `
${name}:
  subl $12, %esp
  ${"pushl $0;".repeat(4 - count)}
  ${"pushl 28(%esp);".repeat(count)}
  call ${callee}@PLT
  addl $28, %esp
  ret
`;

const CODE_32 = `
_start:
  .cfi_startproc
  .cfi_undefined %eip
  xorl %ebp, %ebp
  popl %esi
  movl %esp, %ecx
  andl $-16, %esp
  pushl %eax
  pushl %esp
  pushl %edx
  pushl $0
  pushl $run_constructors
  pushl %ecx
  pushl %esi
  pushl $main
  call __libc_start_main@PLT
  hlt
  .cfi_endproc

run_constructors:
  pushl %ebx
  movl $__init_array_start, %ebx
  jmp 2f
1:
  subl $12, %esp
  pushl 28(%esp)
  pushl 28(%esp)
  pushl 28(%esp)
  calll *(%ebx)
  addl $24, %esp
  addl $4, %ebx
2:
  cmpl $__init_array_end, %ebx
  jb 1b
  popl %ebx
  ret
${forwarding32("atexit", "__cxa_atexit", 1)}
${forwarding32("at_quick_exit", "__cxa_at_quick_exit", 1)}
${forwarding32("pthread_atfork", "__register_atfork", 3)}
`;

// An executable's handle is null. Without `_IO_stdin_used`, 32-bit glibc falls back to the stdio of version 2.0.
const COMMON = `
__stack_chk_fail_local:
  jmp __stack_chk_fail@PLT

  .weak _start, atexit, at_quick_exit, pthread_atfork, __stack_chk_fail_local, __dso_handle, _IO_stdin_used
  .hidden atexit, at_quick_exit, pthread_atfork, __stack_chk_fail_local, __dso_handle
  .section .rodata
  .balign 8
__dso_handle:
  .quad 0
_IO_stdin_used:
  .long 0x20001
`;

/** The object that every executable of a mode starts with. The program's own definitions take the place of these. */
export function startupObject(bits: 32 | 64): Uint8Array {
  const module = new Module();
  module.assembly.push(bits === 64 ? CODE_64 : CODE_32, COMMON);
  return new ModuleEmitter(module, objectFormat(bits), { format: "object", isPic: false }).finish();
}
