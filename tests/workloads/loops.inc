/* SPDX-License-Identifier: GPL-2.0 */
/* Assembler macros that keep count, so that a task can be padded to an exact total. */
#include "syscalls.inc"
#include "loops.h"

	.set	executed, 0

/* An instruction that the task executes once. */
	.macro	once instruction:vararg
	\instruction
	.set	executed, executed + 1
	.endm

/* Loops and exits, which brings the task to its total. */
	.macro	exit_at total
	.set	left, \total - executed - 4
	.if	left % 2
	nop
	.endif
	mov	$left / 2, %ecx
1:	dec	%ecx
	jnz	1b
	mov	$__NR_exit, %eax
	xor	ARG1, ARG1
	SYSTEM_CALL
	.endm

	.text
	.globl	_start
_start:
