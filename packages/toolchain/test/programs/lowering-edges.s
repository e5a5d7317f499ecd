	.section .text,"ax",@progbits
	.balign 16
	.globl run
	.type run, @function
run:
.LB1:
	.cfi_startproc
	testb	$1, %dil
	je	.LB2
.LB3:
	movl	$7, %ecx
	jmp	.LB4
.LB2:
	leaq	program(%rip), %rdx
	movl	$1, %ecx
.LB6:
	addl	$3, %ecx
	leaq	1(%rdx), %rsi
	movsbq	1(%rdx), %rdx
	leaq	targets(%rip), %rax
	movq	(%rax,%rdx,8), %rax
	jmpq	*%rax
.LB8:
.LB9:
	movq	%rsi, %rdx
	jmp	.LB6
.LB10:
	movq	%rdx, %rsi
.LB11:
.LB12:
	addl	%ecx, %ecx
	leaq	1(%rsi), %rdx
	movsbq	1(%rsi), %rsi
	leaq	targets(%rip), %rax
	movq	(%rax,%rsi,8), %rsi
	leaq	.LB9(%rip), %rax
	cmpq	%rax, %rsi
	je	.LB6
.LB13:
	leaq	.LB14(%rip), %rax
	cmpq	%rax, %rsi
	je	.LB10
.LB15:
	leaq	.LB16(%rip), %rax
	cmpq	%rax, %rsi
	jne	.LB17
.LB18:
.LB4:
	movl	%ecx, %eax
	ret
.LB17:
.LB19:
	.size run, .LB19-.LB1
	.cfi_endproc
	.balign 16
	.globl main
	.type main, @function
main:
.LB21:
	.cfi_startproc
	pushq	%rbx
	.cfi_def_cfa 7, 16
	.cfi_offset 3, -16
	movl	$1, %edi
	call	run@PLT
	movl	%eax, %ebx
	xorl	%edi, %edi
	call	run@PLT
	addl	%eax, %ebx
	cmpl	$45, %ebx
	setne	%al
	movzbl	%al, %eax
	popq	%rbx
	.cfi_def_cfa 7, 8
	ret
.LB22:
	.size main, .LB22-.LB21
	.cfi_endproc
	.section .data.rel.ro,"aw",@progbits
	.balign 16
	.type targets, @object
targets:
	.quad .LB8
	.quad .LB11
	.quad .LB18
	.size targets, 24
	.section .rodata,"a",@progbits
	.type program, @object
program:
	.ascii "\000\001\001\000\001\002"
	.size program, 6
	.section ".note.GNU-stack","",@progbits
