/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moves itself into the cgroup whose cgroup.procs is its standard output. There it executes
 * CGROUP_LOOP_INSTRUCTIONS for each word of its command line, its own name included.
 */
#include "loop_in_cgroup.h"

	.text
	.globl	_start
_start:
#ifdef __x86_64__
	imul	$CGROUP_LOOP_INSTRUCTIONS / 2, (%rsp), %ebp
	sub	$2, %ebp
	mov	$1, %eax	/* write */
	mov	$1, %edi
	lea	itself(%rip), %rsi
	mov	$1, %edx
	syscall
#else
	imul	$CGROUP_LOOP_INSTRUCTIONS / 2, (%esp), %ebp
	sub	$2, %ebp
	mov	$4, %eax	/* write */
	mov	$1, %ebx
	mov	$itself, %ecx
	mov	$1, %edx
	int	$0x80
#endif
	dec	%eax		/* the status: 0 if the byte was written */
1:	dec	%ebp
	jnz	1b
#ifdef __x86_64__
	mov	%eax, %edi
	mov	$60, %eax	/* exit */
	syscall
#else
	mov	%eax, %ebx
	mov	$1, %eax	/* exit */
	int	$0x80
#endif

itself:	.ascii	"0"
