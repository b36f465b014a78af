/* SPDX-License-Identifier: GPL-2.0 */
/* Exits at once: three instructions, with no branch, load or store. */
#include <sys/syscall.h>

	.globl	_start
_start:
	mov	$SYS_exit_group, %eax
	xor	%edi, %edi
	syscall
