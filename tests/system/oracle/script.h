/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A script of operations, which the actors execute in turns with an interpreter whose every
 * instruction is known. The test's own thread, the director, is never counted by a thread's set. It
 * writes some steps, sleeps while they run, and then replays them on the model with their results.
 */
#ifndef ORACLE_SCRIPT_H
#define ORACLE_SCRIPT_H

#include "model.h"

#define PAGE 4096

struct op;

/* Called in the replay, with the model at the moment of the operation's system call or function. */
typedef void op_effect(const struct op *op);

struct op {
	/* The interpreter knows these offsets. */
	const void *code;
	long argument[7];
	long result;
	uint64_t retries;

	const struct op_type *type;
	struct actor *actor;
	unsigned long step;
	op_effect *effect; /* without one, a negative result fails the test */
	struct set *set;   /* this and the next are for the effect */
	void *data;
};

/* Starts the resident actors. */
void script_init(void);

/* The actor that executes the operations which are added next. */
struct actor *script_actor(void);
void script_pass_to(struct actor *actor);

/*
 * The three parts of script_pass_to(). What is added between them runs in both actors at once, but
 * is replayed in its order. So no set may count either actor meanwhile.
 */
void script_wake(struct actor *actor);
void script_go_on_as(struct actor *actor); /* the acting one goes to sleep */
void script_await_sleep(struct actor *actor);

void script_store(uint64_t *word, uint64_t value);
void script_spin_until(const uint64_t *word); /* until it isn't 0 */

/* The result is how often the actor's CPU has written a register of its PMU, in 32 bits. */
struct op *script_count_writes(void);

/* Memory that every actor shares. It isn't cleared, and lasts until the next script is begun. */
void *script_buffer(size_t size);

struct arguments {
	long word[7];
};

#define ARGUMENTS(...) ((struct arguments){ { __VA_ARGS__ } })
#define SCRIPT_SYSCALL(...) script_syscall(ARGUMENTS(__VA_ARGS__))
struct op *script_syscall(struct arguments number_and_arguments);

/* A loop that also stores to the page. */
#define WORK_ROUND_INSTRUCTIONS 7
void script_work(uint64_t rounds);
void *script_work_page(void);

/* Compiled code, which may only be called by an actor that `can_call`. */
struct op *script_call(long (*function)(void *data), void *data, uint64_t most_instructions);

/* Runs what has been added, and replays it. The other three end in that too. */
void script_run(void);
void script_clone(struct actor *child, bool process);
void script_exit(void);
void script_exec(void);

bool script_is_long(void);

#endif
