/* SPDX-License-Identifier: GPL-2.0 */
/* The code that the actors execute, and what each piece of it costs. */
#ifndef ORACLE_INTERPRETER_H
#define ORACLE_INTERPRETER_H

#include "script.h"

/* Where a task sleeps until it is its turn. */
struct seat {
	uint32_t futex; /* always 0 */
	pid_t tid;
	struct op *next;
};

/* A system call instruction is counted before the call has its effect. */
struct op_type {
	const void *code;
	struct cost before, after;
	struct cost repeat; /* for each round of work, or each retry */
};

extern const struct op_type op_work;	/* rounds, the address to store to */
extern const struct op_type op_syscall; /* the number, six arguments */
extern const struct op_type op_retry;  /* the same, again after a nap until the result is above 0 */
extern const struct op_type op_clone;  /* the same; the child sleeps on the last argument, a seat */
extern const struct op_type op_call;   /* the function, its argument */
extern const struct op_type op_store;  /* the value, the address */
extern const struct op_type op_spin;   /* the address of a word to wait for, until it isn't 0 */
extern const struct op_type op_writes; /* the result is the CPU's writes of PMU registers */
extern const struct op_type op_sleep;  /* `after` is spent on waking, before the seat's next op */

/* What a new child executes before its op_sleep. */
extern const struct cost cost_of_birth;

/* Labels in the assembly. */
extern const char oracle_work[], oracle_syscall[], oracle_retry[], oracle_clone[], oracle_call[],
	oracle_store[], oracle_spin[], oracle_writes[], oracle_sleep[];

/* Sleeps on the seat, and executes operations from then on. */
void interpret(struct seat *seat) __attribute__((noreturn));

#endif
