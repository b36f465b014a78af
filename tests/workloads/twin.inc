/* SPDX-License-Identifier: GPL-2.0 */
/* Two builds of one program: 10,000,000 instructions at the same address, in a function `name`. */
.macro twin name
	.text
	.globl _start
_start:
	mov $5000000, %ecx
	.type \name, @function
\name:
	dec %ecx
	jnz \name
	mov $231, %eax
	xor %edi, %edi
	syscall
	.size \name, . - \name
.endm
