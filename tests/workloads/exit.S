/* SPDX-License-Identifier: GPL-2.0 */
/* Exits at once: three instructions, with no branch, load or store. */
#include "syscalls.inc"

	.globl	_start
_start:
	mov	$__NR_exit_group, %eax
	xor	ARG1, ARG1
	SYSTEM_CALL
