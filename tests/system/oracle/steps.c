// SPDX-License-Identifier: GPL-2.0
/*
 * The model lags behind the script until that has run. A step which changes what later steps choose
 * from (the sets, the actors, the CPUs) therefore runs the script at once.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "checks.h"
#include "journal.h"
#include "requests.h"
#include "script.h"
#include "steps.h"

#define MOST_TO_OPEN 100000000 /* instructions; the first time, the library sets up libpfm4 */
#define PAGE 4096
#define PAGES_ADDRESS 0x200000000000L /* far from all that the kernel places by itself */

static int online_fd[MOST_CPUS];

static void note(const char *what, int first, int second)
{
	journal_add(script_actor()->index, what, first, second, NULL);
}

static bool is_resident(const struct actor *actor)
{
	return actor->index < NR_RESIDENTS;
}

static struct actor *some_actor(void)
{
	struct actor *actor = &model.actor[random_below(NR_ACTORS)];

	return actor->tid ? actor : NULL;
}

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

static int some_online_cpu(void)
{
	int cpu = random_below(model.nr_cpus);

	return model.offline >> cpu & 1 ? 0 : cpu;
}

static void demand_success(const struct op *op)
{
	if (op->result < 0)
		walk_fail("the step failed: %s", strerror(-op->result));
}

/* Starting, stopping and resetting */

static void controlled(const struct op *op)
{
	demand_success(op);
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
		note(what, set->index, 0);
		control(set, request);
	}
	return set;
}

static bool step_start(void)
{
	return control_some_set("starts set %d", PERFCTR_START);
}

static bool step_stop(void)
{
	return control_some_set("stops set %d", PERFCTR_STOP);
}

static bool step_reset(void)
{
	return control_some_set("resets set %d", PERFCTR_RESET);
}

/* The state page */

static void map_page(struct set *set)
{
	long address = PAGES_ADDRESS + set->index * PAGE;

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

static bool step_map(void)
{
	struct set *set = some_set();

	if (!set || script_actor()->is_process || (mapped_page[set->index] && !one_in(4)))
		return false;
	if (mapped_page[set->index]) {
		note("unmaps the page of set %d", set->index, 0);
		unmap_page(set);
	} else {
		note("maps the page of set %d", set->index, 0);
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

static void configure(struct set *set)
{
	struct configuration *c = script_buffer(sizeof(*c));
	struct op *op;

	c->handle = set->handle;
	c->request = choose_request(script_actor(), SIGRTMIN + set->index);
	spell_request(&c->request, &c->spelling);
	journal_add(script_actor()->index,
		    set->handle ? "stops set %d and asks it for " : "asks a new set %d for ",
		    set->index, 0, describe_request(&c->request));
	if (set->handle)
		control(set, PERFCTR_STOP);
	op = script_call(call_configure, c, MOST_TO_OPEN);
	op->effect = configured;
	op->set = set;
	script_run();
}

static bool step_open(void)
{
	struct set *set = &model.set[random_below(NR_SETS)];

	if (set->handle || !is_resident(script_actor()))
		return false;
	configure(set);
	if (set->handle && !one_in(4))
		map_page(set);
	return true;
}

static bool step_configure(void)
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

static bool step_close(void)
{
	struct set *set = &model.set[random_below(NR_SETS)];
	struct op *op;

	if (!set->handle || !is_resident(script_actor()))
		return false;
	note("closes set %d", set->index, 0);
	unmap_page(set);
	op = script_call(call_close, set->handle, MOST_TO_OPEN);
	op->effect = closed;
	op->set = set;
	script_run();
	return true;
}

/* Work */

static void faulted(const struct op *op)
{
	demand_success(op);
	model_software(op->actor, FAULTS);
}

static void time_passed(const struct op *op)
{
	model_software(op->actor, CLOCK);
	model_software(op->actor, TSC);
}

static bool step_work(void)
{
	int rounds = 1 + random_below(one_in(16) ? 20000 : 1000);

	note("works for %d instructions", rounds * WORK_ROUND_INSTRUCTIONS, 0);
	script_work(rounds);
	SCRIPT_SYSCALL(SYS_getpid)->effect = time_passed;
	return true;
}

static bool step_fault(void)
{
	note("takes a page fault", 0, 0);
	SCRIPT_SYSCALL(SYS_madvise, (long)script_work_page(), PAGE, MADV_DONTNEED)->effect =
		faulted;
	script_work(1);
	return true;
}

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

static bool step_overflow(void)
{
	struct set *set = some_set();

	if (!set || !set->request.period || set->request.actor != script_actor())
		return false;
	note("starts set %d and makes it overflow", set->index, 0);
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

/* Tasks */

static void moved(const struct op *op)
{
	struct actor *actor = op->data;
	int cpu = __builtin_ctzl(*(unsigned long *)op->argument[3]);

	demand_success(op);
	if (actor == op->actor && cpu != actor->cpu)
		model_software(actor, SWITCHES);
	actor->cpu = cpu;
}

static void move(struct actor *actor, int cpu)
{
	unsigned long *mask = script_buffer(sizeof(*mask));
	struct op *op = SCRIPT_SYSCALL(SYS_sched_setaffinity, actor->tid, sizeof(*mask),
				       (long)mask);

	*mask = 1UL << cpu;
	op->effect = moved;
	op->data = actor;
}

static bool step_migrate(void)
{
	struct actor *actor = one_in(4) ? some_actor() : script_actor();
	int cpu = some_online_cpu();

	if (actor) {
		note("moves task %d to CPU %d", actor->index, cpu);
		move(actor, cpu);
	}
	return actor;
}

static bool step_yield(void)
{
	struct actor *actor = some_actor();

	if (!actor || actor == script_actor())
		return false;
	note("yields to task %d", actor->index, 0);
	script_pass_to(actor);
	return true;
}

static bool step_nap(void)
{
	static const struct timespec moment = { 0, 50000 };

	note("sleeps for a moment", 0, 0);
	SCRIPT_SYSCALL(SYS_nanosleep, (long)&moment);
	return true;
}

static bool step_clone(void)
{
	struct actor *child = &model.actor[NR_RESIDENTS + random_below(NR_ACTORS - NR_RESIDENTS)];
	bool process = one_in(2);

	if (child->tid || script_actor()->is_process)
		return false;
	note(process ? "forks task %d" : "creates task %d, a thread", child->index, 0);
	script_clone(child, process);
	return true;
}

static bool step_end(void)
{
	if (is_resident(script_actor()))
		return false;
	if (script_actor()->is_process && one_in(2)) {
		note("executes a program, which exits", 0, 0);
		script_exec();
	} else {
		note("exits", 0, 0);
		script_exit();
	}
	return true;
}

/* The machine */

static void plugged(const struct op *op)
{
	int cpu = (int *)op->data - online_fd;

	demand_success(op);
	model_strangers_ran();
	model.offline ^= 1U << cpu;
	model_strangers_ran();
}

/* Sleeping tasks leave the CPU afterwards, so their sets were last loaded on one that is gone. */
static void plug(int cpu, bool online)
{
	struct op *op;

	note(online ? "brings CPU %d online" : "takes CPU %d offline", cpu, 0);
	script_run();
	if (script_actor()->cpu == cpu)
		move(script_actor(), 0);
	op = SCRIPT_SYSCALL(SYS_pwrite64, online_fd[cpu], (long)(online ? "1" : "0"), 1, 0);
	op->effect = plugged;
	op->data = &online_fd[cpu];
	for_each_actor(actor)
		if (actor->cpu == cpu)
			move(actor, 0);
	script_run();
}

static bool step_offline(void)
{
	if (geteuid() || model.offline)
		return false;
	plug(1 + random_below(model.nr_cpus - 1), false);
	return true;
}

static bool step_online(void)
{
	if (!model.offline)
		return false;
	plug(__builtin_ctz(model.offline), true);
	return true;
}

static void resumed(const struct op *op)
{
	demand_success(op);
	model_suspend();
}

/* From CPU 0, which is the one that stays, and where the actor would otherwise end up unseen. */
void take_suspend_step(void)
{
	int fd = open("/sys/power/state", O_WRONLY | O_CLOEXEC);

	note("moves to CPU 0 and suspends the machine", 0, 0);
	script_run();
	RUN_OK("rtcwake", "-m", "no", "-s", "60");
	move(script_actor(), 0);
	SCRIPT_SYSCALL(SYS_write, fd, (long)"mem", 3)->effect = resumed;
	script_run();
	close(fd);
}

/* A step returns false if it can't be taken now, and another is then drawn. */
static const struct {
	bool (*take)(void);
	unsigned int weight;
} steps[] = {
	{ step_start, 400 }, { step_stop, 280 },    { step_reset, 60 },	   { step_work, 240 },
	{ step_fault, 30 },  { step_overflow, 80 }, { step_migrate, 400 }, { step_yield, 320 },
	{ step_nap, 30 },    { step_map, 50 },	    { step_open, 70 },	   { step_configure, 24 },
	{ step_close, 30 },  { step_clone, 24 },    { step_end, 30 },	   { step_offline, 1 },
	{ step_online, 20 },
};

static unsigned int total_weight;

void take_random_step(void)
{
	unsigned int i;

	do {
		unsigned int ticket = random_below(total_weight);

		for (i = 0; ticket >= steps[i].weight; i++)
			ticket -= steps[i].weight;
	} while (!steps[i].take());
}

/* Before the actors start, which inherit the blocked signals. */
void steps_init(void)
{
	sigset_t signals;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		total_weight += steps[i].weight;
	sigemptyset(&signals);
	for (int i = 0; i < NR_SETS; i++) {
		model.set[i].index = i;
		sigaddset(&signals, SIGRTMIN + i);
	}
	sigprocmask(SIG_BLOCK, &signals, NULL);
	for (int cpu = 1; cpu < model.nr_cpus && !geteuid(); cpu++) {
		set_cpu_online(cpu, true); /* so that it is put back, however the walk ends */
		online_fd[cpu] = open(format("/sys/devices/system/cpu/cpu%d/online", cpu),
				      O_WRONLY | O_CLOEXEC);
		ck_assert_int_ge(online_fd[cpu], 0);
	}
}
