// SPDX-License-Identifier: GPL-2.0
/*
 * Some shortcuts need a state that random steps seldom make: a task with only one set, or one that
 * was never counted before. A tour clears the stage and makes each such state, with one set. Random
 * steps go on from each, and every step is checked like the rest of the walk.
 */
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "checks.h"
#include "journal.h"
#include "requests.h"
#include "shortcuts.h"
#include "steps.h"

#define RANDOM_STEPS 10
#define SWITCHES_IN_A_ROW 4
#define MORE_ATTACHES 10

static struct set *const set = model.set;
static struct actor *const guide = model.actor, *const child = &model.actor[NR_RESIDENTS];

static void check(void)
{
	check_sets();
	if (script_is_long())
		script_run();
}

/* These leave the sets, the tasks and the CPUs as they are. */
static void wander(void)
{
	static bool (*const steps[])(void) = { step_start, step_stop,	 step_reset, step_work,
					       step_fault, step_migrate, step_nap,   step_yield };

	for (int i = 0; i < RANDOM_STEPS; i++)
		if (steps[random_below(ARRAY_SIZE(steps))]())
			check();
}

static void end_children(void)
{
	script_run();
	for_each_actor(actor) {
		if (is_resident(actor))
			continue;
		yield_to(actor);
		step_end();
		check();
		script_run();
	}
	yield_to(guide);
}

static void clear_stage(void)
{
	script_run();
	step_online();
	end_children();
	for_each_set(other)
		close_set(other);
}

static void place(struct actor *actor, int cpu)
{
	migrate(actor, cpu);
	check();
}

static void start_and_work(void)
{
	start_set(set);
	step_work();
}

/* Attaches */

struct rendezvous {
	uint64_t is_running, may_go_on;
	struct rusage before, after;
	enum shortcut state;
};

static void stopped_spinning(const struct op *op)
{
	const struct rendezvous *r = op->data;

	step_must_succeed(op);
	if (r->state == ATTACH_TO_WAITING || r->after.ru_nivcsw == r->before.ru_nivcsw)
		shortcut_reached(r->state);
}

/*
 * The child spins during the attach, so on the guide's own CPU it waits, and on another it runs.
 * The set is stopped meanwhile, and the child starts it without having slept.
 */
static void attach_to_spinner(const struct request *request, enum shortcut state)
{
	struct rendezvous *r;
	struct op *op;

	stop_set(set);
	r = script_buffer(sizeof(*r));
	*r = (struct rendezvous){ .state = state };
	note_step("wakes task %d, which spins", child->index, 0);
	script_wake(child);
	if (state == ATTACH_TO_RUNNING)
		script_spin_until(&r->is_running);
	ask_for(set, request);
	script_store(&r->may_go_on, 1);

	script_go_on_as(child);
	SCRIPT_SYSCALL(SYS_getrusage, RUSAGE_THREAD, (long)&r->before);
	script_store(&r->is_running, 1);
	script_spin_until(&r->may_go_on);
	op = SCRIPT_SYSCALL(SYS_getrusage, RUSAGE_THREAD, (long)&r->after);
	op->effect = stopped_spinning;
	op->data = r;
	script_await_sleep(guide);
	start_and_work();
	script_run();
}

static void visit_attach(enum shortcut state)
{
	struct request request = plain_request(child, 0);
	int cpu = random_below(model.nr_cpus);

	request.target = PERFCTR_TARGET_THREAD;
	if (one_in(2))
		add_software(&request, one_in(2) ? SWITCHES : MIGRATIONS);
	place(guide, cpu);
	create_task(child, !geteuid() && one_in(2));
	if (state == ATTACH_TO_RUNNING)
		place(child, (cpu + 1) % model.nr_cpus);
	script_run();

	if (state == ATTACH_TO_SLEEPING) {
		ask_for(set, &request);
		script_run();
		shortcut_reached(state);
		yield_to(child);
		start_and_work();
	} else {
		attach_to_spinner(&request, state);
	}
	check();
	wander();
	end_children();
}

/* Handovers */

static void switch_on_one_cpu(void)
{
	int cpu = random_below(model.nr_cpus);

	place(guide, cpu);
	place(child, cpu);
	start_set(set);
	for (int i = 0; i < SWITCHES_IN_A_ROW; i++) {
		yield_to(script_actor() == child ? guide : child);
		check();
		step_work();
		check();
		step_nap();
		check();
	}
}

static void visit_handover(enum shortcut kind, bool processes)
{
	struct request request = plain_request(guide, PERFCTR_SET_INHERIT);

	if (kind == HANDOVER_WITH_TIMES || (kind != HANDOVER && one_in(2)))
		request.flags |= PERFCTR_SET_TIMES;
	if (kind == HANDOVER_WITH_FREQUENCY)
		request.frequency = FREQUENCY;
	if (kind == HANDOVER_WITH_SOFTWARE) {
		add_software(&request, CLOCK);
		add_software(&request, SWITCHES);
		add_software(&request, MIGRATIONS);
		add_software(&request, FAULTS);
	}
	stop_set(set);
	ask_for(set, &request);
	script_run();
	create_task(child, processes);
	switch_on_one_cpu();
	wander();
	switch_on_one_cpu();
	end_children();
}

/* Clocks */

static void visit_clock(bool is_last)
{
	struct request request = plain_request(guide, 0);

	add_software(&request, CLOCK);
	if (!is_last)
		add_software(&request, one_in(2) ? CLOCK : TSC);
	yield_to(guide);
	stop_set(set);
	ask_for(set, &request);
	script_run();
	map_page(set);
	for (int i = 0; i < 3; i++) {
		start_and_work();
		check();
	}
	wander();
}

void take_tour(void)
{
	static unsigned int tours;

	clear_stage();
	for (enum shortcut state = ATTACH_TO_SLEEPING; state <= ATTACH_TO_WAITING; state++)
		visit_attach(state);
	/* A kernel thread may happen to preempt the spinner. */
	for (int i = 0; i < MORE_ATTACHES && !shortcut_was_reached(ATTACH_TO_RUNNING); i++)
		visit_attach(ATTACH_TO_RUNNING);
	for (enum shortcut kind = HANDOVER; kind <= HANDOVER_WITH_FREQUENCY; kind++)
		visit_handover(kind, (kind + tours) % 2);
	visit_clock(false);
	visit_clock(true);
	script_run();
	tours++;
}
