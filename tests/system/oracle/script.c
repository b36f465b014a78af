// SPDX-License-Identifier: GPL-2.0
/*
 * One task runs at a time. It passes its turn on by waking the next and going to sleep, and the
 * next does nothing until it has seen it asleep: so no count moves while somebody else reads it.
 */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actors.h"
#include "interpreter.h"
#include "journal.h"

#define MOST_OPS 1024
#define BUFFER_BYTES (1 << 20)
#define PATIENCE_S 60 /* well below the timeout of the test, which would not tell the step */
#define NAP_US 20

/* A requeue onto the same futex counts its sleepers, and wakes none. */
#define COUNT_SLEEPERS(seat) SYS_futex, (long)(seat), FUTEX_REQUEUE, 0, 1, (long)(seat)
#define WAKE(seat) SYS_futex, (long)(seat), FUTEX_WAKE, 1

struct stage {
	char work_page[PAGE];
	struct op op[MOST_OPS];
	struct seat seat[NR_ACTORS], director;
	char buffer[BUFFER_BYTES];
};

static struct stage *stage;
static unsigned int nr_ops;
static size_t buffer_used;
static struct actor *acting;
static struct op *aim; /* tells the actor that was woken last where its operations begin */
static char *program;

static struct seat *seat_of(const struct actor *actor)
{
	return &stage->seat[actor->index];
}

static void await_sleep(struct seat *seat)
{
	while (syscall(COUNT_SLEEPERS(seat)) < 1)
		usleep(NAP_US);
}

static struct op *append(const struct op_type *type, struct arguments arguments)
{
	struct op *op = &stage->op[nr_ops++];

	if (nr_ops > MOST_OPS)
		walk_fail("the script is too long");
	*op = (struct op){ .code = type->code,
			   .type = type,
			   .actor = acting,
			   .step = journal_step() };
	memcpy(op->argument, arguments.word, sizeof(op->argument));
	return op;
}

#define APPEND(type, ...) append(type, ARGUMENTS(__VA_ARGS__))

static void begin(void)
{
	if (!nr_ops)
		APPEND(&op_retry, COUNT_SLEEPERS(&stage->director));
}

#define ADD(type, ...) (begin(), APPEND(type, __VA_ARGS__))

struct actor *script_actor(void)
{
	return acting;
}

void script_wake(struct actor *actor)
{
	aim = ADD(&op_store, 0, (long)&seat_of(actor)->next);
	ADD(&op_retry, WAKE(seat_of(actor)));
}

void script_go_on_as(struct actor *actor)
{
	ADD(&op_sleep, 0)->data = actor;
	acting = actor;
	aim->argument[0] = (long)&stage->op[nr_ops];
}

void script_await_sleep(struct actor *actor)
{
	ADD(&op_retry, COUNT_SLEEPERS(seat_of(actor)));
}

void script_pass_to(struct actor *actor)
{
	struct actor *from = acting;

	if (actor == acting || !nr_ops) {
		acting = actor;
		return;
	}
	script_wake(actor);
	script_go_on_as(actor);
	script_await_sleep(from);
}

void script_store(uint64_t *word, uint64_t value)
{
	ADD(&op_store, value, (long)word);
}

void script_spin_until(const uint64_t *word)
{
	ADD(&op_spin, (long)word);
}

struct op *script_count_writes(void)
{
	return ADD(&op_writes, 0);
}

void *script_buffer(size_t size)
{
	void *buffer = stage->buffer + buffer_used;

	buffer_used += (size + 7) & ~7UL;
	if (buffer_used > BUFFER_BYTES)
		walk_fail("the script's buffer is full");
	return buffer;
}

bool script_is_long(void)
{
	return nr_ops > MOST_OPS / 2 || buffer_used > BUFFER_BYTES / 2;
}

struct op *script_syscall(struct arguments number_and_arguments)
{
	begin();
	return append(&op_syscall, number_and_arguments);
}

void script_work(uint64_t rounds)
{
	ADD(&op_work, rounds, (long)stage->work_page);
}

void *script_work_page(void)
{
	return stage->work_page;
}

struct op *script_call(long (*function)(void *data), void *data, uint64_t most_instructions)
{
	struct op *op = ADD(&op_call, (long)function, (long)data, most_instructions);

	op->data = data;
	return op;
}

static void replay(const struct op *op)
{
	const struct op_type *type = op->type;
	struct actor *actor = op->actor, *next = op->data;

	journal_replaying(op->step);
	model_execute(actor, &type->before, 1);
	if (type == &op_work || op->retries)
		model_execute(actor, &type->repeat, op->retries ?: (uint64_t)op->argument[0]);
	if (type == &op_call)
		model_call(actor, op->argument[2]);
	if (op->effect)
		op->effect(op);
	else if (op->result < 0)
		walk_fail("system call %ld failed: %s", op->argument[0], strerror(-op->result));

	if (type != &op_sleep) {
		if (actor->tid)
			model_execute(actor, &type->after, 1);
	} else if (next) {
		if (next->cpu == actor->cpu)
			model_software(actor, SWITCHES);
		model_execute(next, &type->after, 1);
	}
}

static void await_end(pid_t tid, bool is_process)
{
	int status;

	if (!is_process) {
		while (!tgkill(getpid(), tid, 0))
			usleep(NAP_US);
	} else if (waitpid(tid, &status, __WALL) != tid || status) {
		walk_fail("the child did not exit with status 0");
	}
}

/* The script's last operations wake the director, and then put the actor to sleep or end it. */
static void perform(bool actor_ends)
{
	struct timespec patience = { PATIENCE_S, 0 };
	struct actor *first = stage->op[0].actor;

	seat_of(first)->next = stage->op;
	while (syscall(WAKE(seat_of(first))) < 1)
		usleep(NAP_US);
	if (syscall(SYS_futex, &stage->director, FUTEX_WAIT, 0, &patience))
		walk_fail("the actors never finished their script: %m");
	if (actor_ends)
		await_end(acting->tid, acting->is_process);
	else
		await_sleep(seat_of(acting));

	model_strangers_ran();
	model_execute(first, &op_sleep.after, 1);
	for (unsigned int i = 0; i < nr_ops; i++)
		replay(&stage->op[i]);
	journal_replaying(0);
	nr_ops = 0;
	buffer_used = 0;
}

void script_run(void)
{
	if (!nr_ops)
		return;
	ADD(&op_retry, WAKE(&stage->director));
	ADD(&op_sleep, 0);
	perform(false);
}

static void cloned(const struct op *op)
{
	struct actor *parent = op->actor, *child = op->data;

	if (op->result < 0)
		walk_fail("clone: %s", strerror(-op->result));
	*child = (struct actor){
		.index = child->index,
		.tid = op->result,
		.cpu = parent->cpu,
		.last_cpu = -1,
		.is_process = !(op->argument[1] & CLONE_THREAD),
		.born = ++model.serial,
	};
	child->can_call = child->is_process && parent->can_call;
	model_clone(parent, child);
	model_execute(child, &cost_of_birth, 1);
	model_execute(child, &op_sleep.before, 1);
}

/* A process shares the descriptors too, so that it can use sets that are opened after its birth. */
void script_clone(struct actor *child, bool process)
{
	long flags = CLONE_FILES | (process ? 0 : CLONE_VM | CLONE_SIGHAND | CLONE_THREAD);
	struct op *op = ADD(&op_clone, SYS_clone, flags, 0, 0, 0, 0, (long)seat_of(child));

	op->effect = cloned;
	op->data = child;
	script_await_sleep(child);
	script_run();
}

static void ended(const struct op *op)
{
	static const struct cost cost_of_program = { { 3, 0, 0, 0 } };

	if (op->argument[0] == SYS_execve) {
		model_exec(op->actor);
		model_execute(op->actor, &cost_of_program, 1);
	}
	model_exit(op->actor);
	op->actor->tid = 0;
}

static void end_with(struct arguments call)
{
	ADD(&op_retry, WAKE(&stage->director));
	script_syscall(call)->effect = ended;

	/* Only a failed exec comes to this operation, which is left out of the replay. */
	ADD(&op_syscall, SYS_exit, 1);
	nr_ops--;
	perform(true);
	acting = model.actor;
}

void script_exit(void)
{
	end_with(ARGUMENTS(SYS_exit, 0));
}

void script_exec(void)
{
	static const char *const argv[] = { "exit", NULL };

	end_with(ARGUMENTS(SYS_execve, (long)program, (long)argv, (long)&argv[1]));
}

static void *reside(void *argument)
{
	struct seat *seat = argument;

	seat->tid = gettid();
	interpret(seat);
}

void script_init(void)
{
	stage = shared_memory(sizeof(*stage));
	program = workload_path("exit");

	/* A task that is woken then seldom preempts the one that it has to wait for. */
	ck_assert_int_eq(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }), 0);
	pin_to_cpu(0);
	for (int i = 0; i < NR_ACTORS; i++)
		model.actor[i].index = i;
	for (int i = 0; i < NR_RESIDENTS; i++) {
		pthread_t thread;

		ck_assert_int_eq(pthread_create(&thread, NULL, reside, &stage->seat[i]), 0);
		await_sleep(&stage->seat[i]);
		model.actor[i].tid = stage->seat[i].tid;
		model.actor[i].can_call = true;
	}
	acting = model.actor;
}
