/* SPDX-License-Identifier: GPL-2.0 */
#include "loops.inc"

	.rept	LOOP_TASKS
	once	mov $__NR_fork, %eax
	once	SYSTEM_CALL
	once	test %eax, %eax
	once	jz child
	.endr

	once	mov $-1, ARG1
	once	xor ARG2, ARG2
	once	xor ARG3, ARG3
	once	xor ARG4, ARG4
	.rept	LOOP_TASKS
	once	mov $__NR_wait4, %eax
	once	SYSTEM_CALL
	.endr
	exit_at	LOOP_TASK_INSTRUCTIONS

child:
	.set	executed, 2
	exit_at	LOOP_TASK_INSTRUCTIONS
