// SPDX-License-Identifier: GPL-2.0
/* What programs do with sets. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "checks.h"
#include "journal.h"
#include "requests.h"
#include "steps.h"

#define MOST_TO_OPEN 100000000 /* instructions; the first time, the library sets up libpfm4 */
#define PAGES_ADDRESS 0x200000000000L /* far from all that the kernel places by itself */

/* Mostly one that was opened for the acting task, since those have the fast paths. */
static struct set *some_set(void)
{
	struct set *set = NULL;

	for (int tries = 0; tries < 4; tries++) {
		struct set *other = &model.set[random_below(NR_SETS)];

		set = other->handle ? other : set;
		if (set && set->request.actor == script_actor())
			break;
	}
	return set;
}

/* Starting, stopping and resetting */

static void controlled(const struct op *op)
{
	step_must_succeed(op);
	if (op->argument[2] == PERFCTR_RESET)
		model_reset(op->set);
	else
		model_start(op->set, op->argument[2] == PERFCTR_START);
}

static void control(struct set *set, long request)
{
	struct op *op = SCRIPT_SYSCALL(SYS_ioctl, set->fd, request);

	op->effect = controlled;
	op->set = set;
}

static bool control_some_set(const char *what, long request)
{
	struct set *set = some_set();

	if (set) {
		note_step(what, set->index, 0);
		control(set, request);
	}
	return set;
}

void start_set(struct set *set)
{
	note_step("starts set %d", set->index, 0);
	control(set, PERFCTR_START);
}

void stop_set(struct set *set)
{
	note_step("stops set %d", set->index, 0);
	control(set, PERFCTR_STOP);
}

bool step_start(void)
{
	return control_some_set("starts set %d", PERFCTR_START);
}

bool step_stop(void)
{
	return control_some_set("stops set %d", PERFCTR_STOP);
}

bool step_reset(void)
{
	return control_some_set("resets set %d", PERFCTR_RESET);
}

/* The state page */

void map_page(struct set *set)
{
	long address = PAGES_ADDRESS + set->index * PAGE;

	if (mapped_page[set->index])
		return;
	SCRIPT_SYSCALL(SYS_mmap, address, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED_NOREPLACE,
		       set->fd, 0);
	mapped_page[set->index] = (void *)address;
}

static void unmap_page(struct set *set)
{
	if (mapped_page[set->index])
		SCRIPT_SYSCALL(SYS_munmap, (long)mapped_page[set->index], PAGE);
	mapped_page[set->index] = NULL;
}

bool step_map(void)
{
	struct set *set = some_set();

	if (!set || script_actor()->is_process || (mapped_page[set->index] && !one_in(4)))
		return false;
	if (mapped_page[set->index]) {
		note_step("unmaps the page of set %d", set->index, 0);
		unmap_page(set);
	} else {
		note_step("maps the page of set %d", set->index, 0);
		map_page(set);
	}
	return true;
}

/* Opening, configuring and closing, through the library */

struct configuration {
	struct perfctr *handle; /* NULL to open a set */
	struct request request;
	struct spelling spelling;
	struct perfctr_error error;
};

static long call_configure(void *data)
{
	struct configuration *c = data;

	if (c->handle)
		return perfctr_configure(c->handle, c->spelling.events, &c->spelling.options,
					 &c->error);
	c->handle = perfctr_open(c->spelling.events, &c->spelling.options, &c->error);
	return c->handle ? 0 : -errno;
}

static void configured(const struct op *op)
{
	struct configuration *c = op->data;

	if (!op->result) {
		op->set->handle = c->handle;
		op->set->fd = perfctr_fd(c->handle);
		model_configure(op->set, &c->request);
	} else if (c->error.refusal.reason != PERFCTR_NO_COUNTER ||
		   !request_may_not_fit(&c->request, op->set)) {
		walk_fail("refused: %s", c->error.message);
	}
}

void ask_for(struct set *set, const struct request *request)
{
	struct configuration *c = script_buffer(sizeof(*c));
	struct op *op;

	c->handle = set->handle;
	c->request = *request;
	spell_request(request, &c->spelling);
	journal_add(script_actor()->index,
		    set->handle ? "asks set %d for " : "asks a new set %d for ", set->index, 0,
		    describe_request(request));
	op = script_call(call_configure, c, MOST_TO_OPEN);
	op->effect = configured;
	op->set = set;
}

static void configure(struct set *set)
{
	struct request request = choose_request(script_actor(), SIGRTMIN + set->index);

	if (set->handle)
		stop_set(set);
	ask_for(set, &request);
	script_run();
}

bool step_open(void)
{
	struct set *set = &model.set[random_below(NR_SETS)];

	if (set->handle || !is_resident(script_actor()))
		return false;
	configure(set);
	if (set->handle && !one_in(4))
		map_page(set);
	return true;
}

bool step_configure(void)
{
	struct set *set = some_set();

	if (!set || !is_resident(script_actor()))
		return false;
	configure(set);
	return true;
}

static long call_close(void *handle)
{
	perfctr_close(handle);
	return 0;
}

static void closed(const struct op *op)
{
	op->set->handle = NULL;
}

void close_set(struct set *set)
{
	struct op *op;

	note_step("closes set %d", set->index, 0);
	unmap_page(set);
	op = script_call(call_close, set->handle, MOST_TO_OPEN);
	op->effect = closed;
	op->set = set;
	script_run();
}

bool step_close(void)
{
	struct set *set = &model.set[random_below(NR_SETS)];

	if (!set->handle || !is_resident(script_actor()))
		return false;
	close_set(set);
	return true;
}

/* Overflows */

static void ignore_result(const struct op *op)
{
	(void)op;
}

static void signal_was_awaited(const struct op *op)
{
	if (op->result != op->set->request.signal)
		walk_fail("set %d has overflowed, and sent no signal", op->set->index);
}

/* The signals are blocked, since a handler would be compiled code at an unknown moment. */
static struct op *take_signal(struct set *set, time_t patience)
{
	struct {
		uint64_t mask;
		struct timespec timeout;
	} *wait = script_buffer(sizeof(*wait));
	struct op *op;

	wait->mask = 1ULL << (set->request.signal - 1);
	wait->timeout = (struct timespec){ patience, 0 };
	op = SCRIPT_SYSCALL(SYS_rt_sigtimedwait, (long)&wait->mask, 0, (long)&wait->timeout,
			    sizeof(wait->mask));
	op->set = set;
	return op;
}

bool step_overflow(void)
{
	struct set *set = some_set();

	if (!set || !set->request.period || set->request.actor != script_actor())
		return false;
	if (set->lacks_e_cores) {
		script_run(); /* so that the model knows the actor's CPU */
		if (script_actor()->cpu % 2)
			return false;
	}
	note_step("starts set %d and makes it overflow", set->index, 0);
	if (set->request.signal) {
		take_signal(set, 0)->effect = ignore_result;
		SCRIPT_SYSCALL(SYS_ioctl, set->fd, PERFCTR_REARM);
	}
	control(set, PERFCTR_START);
	script_work(set->request.period / WORK_ROUND_INSTRUCTIONS + 100);
	if (set->request.signal)
		take_signal(set, 10)->effect = signal_was_awaited;
	return true;
}

void set_steps_init(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	for (int i = 0; i < NR_SETS; i++) {
		model.set[i].index = i;
		sigaddset(&signals, SIGRTMIN + i);
	}
	sigprocmask(SIG_BLOCK, &signals, NULL);
}
