/* SPDX-License-Identifier: GPL-2.0 */
#include "loops.inc"

/* CLONE_VM, FS, FILES, SIGHAND, THREAD and CHILD_CLEARTID. The threads use no stack. */
#define THREAD_FLAGS 0x210f00

	once	mov $THREAD_FLAGS, ARG1
	once	xor ARG2, ARG2
	once	mov $alive, CLONE_CHILD_TID
	.rept	LOOP_TASKS
	once	mov $__NR_clone, %eax
	once	SYSTEM_CALL
	once	test %eax, %eax
	once	jz thread
	once	add $4, CLONE_CHILD_TID
	.endr

	/* One FUTEX_WAIT for each thread, which returns at once if that has exited. */
	once	mov $alive, ARG1
	once	mov $1, ARG3
	once	xor ARG4, ARG4
	.rept	LOOP_TASKS
	once	mov $__NR_futex, %eax
	once	SYSTEM_CALL
	once	add $4, ARG1
	.endr
	exit_at	LOOP_TASK_INSTRUCTIONS

thread:
	.set	executed, 2
	exit_at	LOOP_TASK_INSTRUCTIONS

	.data
	.balign	4
alive:
	.fill	LOOP_TASKS, 4, 1
