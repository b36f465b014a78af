/* SPDX-License-Identifier: GPL-2.0 */
/* rig_loop.S as a 32-bit program, with the same counts. */
	.text
	.globl _start
_start:
	imul	$1000000, (%esp), %ecx
1:	mov	words, %eax
	add	words + 4, %eax
	add	%eax, words + 8
	call	leaf
	dec	%ecx
	jnz	1b

	mov	$pages, %edi
	mov	$12288, %ecx
	rep stosb
	rep stosb			/* of no bytes */
	lock incl (%edi)

	mov	$1, %eax		/* exit */
	xor	%ebx, %ebx
	int	$0x80

leaf:
	ret

	.bss
	.balign	4096
words:	.skip	4096
pages:	.skip	16384
