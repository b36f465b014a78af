// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "journal.h"
#include "probes.h"
#include "requests.h"

#define LEAST_PERIOD 40000 /* so that the throttle leaves the samples alone */

/* In the order of their kinds. */
static const struct event software[] = {
	{ "task-clock", CLOCK, 1, false },	    { "tsc", TSC, 1, false },
	{ "context-switches", SWITCHES, 1, false }, { "cpu-migrations", MIGRATIONS, 1, false },
	{ "page-faults:u", FAULTS, 1, false },
};

static const struct event p_core_instructions = { "cpu_core/instructions/u", INSTRUCTIONS, 1,
						  true };

/* The first is "instructions:u". Every model has the first NR_PLAIN. */
#define NR_PLAIN 3
static struct event hardware[8];
static unsigned int nr_hardware, nr_general;

static void offer(const char *name, enum kind kind, uint64_t rate)
{
	hardware[nr_hardware++] = (struct event){ name, kind, rate, false };
}

static bool rig_is_one_of(const char *names)
{
	return strstr(names, format(" %s ", getenv("PERFCTR_RIG_CPU") ?: "?"));
}

void requests_init(void)
{
	nr_general = general_counters();
	offer("instructions:u", INSTRUCTIONS, 1);
	offer("branches:u", BRANCHES, 1);
	offer("cycles:u", INSTRUCTIONS, 1);
	if (rig_is_one_of(" haswell skylake sapphirerapids alderlake ")) {
		offer("r81d0:u", LOADS, 1);
		offer("r82d0:u", STORES, 1);
	} else if (rig_is_one_of(" nehalem ")) {
		offer("r010b:u", LOADS, 1);
		offer("r020b:u", STORES, 1);
	} else if (rig_is_one_of(" zen2 zen4 ")) {
		offer("r0129:u", LOADS, 1);
		offer("r0229:u", STORES, 1);
	}

	/* Where a write takes 32 bits, this event would interrupt every few hundred instructions. */
	if (!rig_is_one_of(" core2 atom nehalem "))
		offer("rffbf:u", INSTRUCTIONS, rig_fast_rate());
}

static struct actor *random_actor(void)
{
	struct actor *actor;

	do
		actor = &model.actor[random_below(NR_ACTORS)];
	while (!actor->tid);
	return actor;
}

/* An ordinary user counts no CPU, and no other process. */
static void choose_target(struct request *request, struct actor *actor)
{
	static const uint32_t inherits[] = { PERFCTR_SET_INHERIT, PERFCTR_SET_INHERIT_THREADS,
					     PERFCTR_SET_INHERIT_PROCESSES,
					     PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC };
	unsigned int choice = random_below(geteuid() ? 18 : 20);

	request->actor = actor;
	if (choice >= 18) {
		request->target = PERFCTR_TARGET_CPUS;
		request->actor = NULL;
		request->cpus = 1 + random_below((1 << model.nr_cpus) - 1);
	} else if (choice >= 16) {
		do
			request->actor = random_actor();
		while (geteuid() && request->actor->is_process);
		request->target = request->actor->is_process && one_in(2) ? PERFCTR_TARGET_PROCESS :
									    PERFCTR_TARGET_THREAD;
	}
	if (request->actor && one_in(4))
		request->flags = inherits[random_below(ARRAY_SIZE(inherits))];
}

static void add_event(struct request *request, const struct event *event)
{
	request->event[request->nr_events++] = event;
}

static void add_hardware(struct request *request, unsigned int count)
{
	while (count--)
		add_event(request, &hardware[random_below(nr_hardware)]);
}

void add_software(struct request *request, enum kind kind)
{
	add_event(request, &software[kind - NR_HARDWARE_KINDS]);
}

struct request plain_request(struct actor *actor, uint32_t flags)
{
	struct request request = { .target = PERFCTR_TARGET_SELF, .actor = actor, .flags = flags };

	add_event(&request, hardware);
	if (!one_in(4))
		add_event(&request, &hardware[random_below(NR_PLAIN)]);
	return request;
}

static void choose_events(struct request *request, int signal)
{
	unsigned int choice = random_below(20);

	/* In shared mode a multiplexed set makes every other take turns, which the model can't foresee. */
	if (choice == 0 && !model.shared) {
		request->flags |= PERFCTR_SET_MULTIPLEX;
		add_hardware(request, MOST_EVENTS - 2);
	} else if (choice == 1) {
		add_hardware(request, 4 + random_below(3));
	} else if (choice < 5 && request->actor) {
		add_event(request, hardware);
		add_hardware(request, random_below(2));
		request->period = LEAST_PERIOD + random_below(LEAST_PERIOD);
		if (request->target == PERFCTR_TARGET_SELF && !request->flags)
			request->signal = signal;
	} else if (choice == 5 && request->actor && model.hybrid) {
		add_event(request, &p_core_instructions);
		add_hardware(request, random_below(2));
	} else if (choice == 6 && request->actor) {
		add_event(request, hardware);
		add_hardware(request, random_below(2));
		request->frequency = FREQUENCY;
	} else if (choice < 19) {
		add_hardware(request, 1 + random_below(3));
	}
	if (!request->nr_events || one_in(4))
		for (int count = 1 + random_below(2); count--;)
			add_event(request, &software[random_below(ARRAY_SIZE(software))]);
}

/* The same events as another set, in the same order. */
static bool copy_events(struct request *request)
{
	const struct set *twin = &model.set[random_below(NR_SETS)];

	if (!twin->handle || twin->request.flags & PERFCTR_SET_MULTIPLEX ||
	    (!request->actor && twin->request.event[0]->p_cores_only))
		return false;
	request->nr_events = twin->request.nr_events;
	memcpy(request->event, twin->request.event, sizeof(request->event));
	return true;
}

struct request choose_request(struct actor *actor, int signal)
{
	struct request request = { .target = PERFCTR_TARGET_SELF };

	choose_target(&request, actor);
	if (!one_in(3) || !copy_events(&request))
		choose_events(&request, signal);
	if (one_in(5))
		request.flags |= PERFCTR_SET_TIMES;
	return request;
}

void spell_request(const struct request *request, struct spelling *spelling)
{
	char *end = spelling->events;

	for (unsigned int i = 0; i < request->nr_events; i++) {
		if (!i && request->period)
			end += sprintf(end, "instructions/period=%lu/u", request->period);
		else if (!i && request->frequency)
			end += sprintf(end, "instructions/freq=%u/u", request->frequency);
		else
			end += sprintf(end, "%s%s", i ? "," : "", request->event[i]->name);
	}
	end = spelling->cpus;
	*end = 0;
	for (int cpu = 0; cpu < model.nr_cpus; cpu++)
		if (request->cpus >> cpu & 1)
			end += sprintf(end, "%s%d", end > spelling->cpus ? "," : "", cpu);

	spelling->options = (struct perfctr_options){
		.size = sizeof(spelling->options),
		.target = request->target,
		.pid = request->actor && request->target != PERFCTR_TARGET_SELF ?
			       request->actor->tid :
			       0,
		.cpus = request->cpus ? spelling->cpus : NULL,
		.flags = request->flags,
		.signal = request->signal,
	};
}

char *describe_request(const struct request *request)
{
	static const char *const targets[] = { "itself, task", "task", "the process of task" };
	struct spelling spelling;

	spell_request(request, &spelling);
	if (!request->actor)
		return format("%s on CPUs %s, flags %#x", spelling.events, spelling.cpus,
			      request->flags);
	return format("%s on %s %d, flags %#x", spelling.events, targets[request->target],
		      request->actor->index, request->flags);
}

static unsigned int counters_for(const struct request *request)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < request->nr_events; i++)
		count += request->event[i]->kind < NR_HARDWARE_KINDS;
	return count;
}

static bool may_meet(const struct request *request, const struct set *set)
{
	if (!request->actor || counts_cpus(set))
		return true;
	for (int i = 0; i < MOST_UNITS; i++)
		if (set->unit[i].used && set->unit[i].actor == request->actor)
			return true;
	return false;
}

/* A set that was placed around others may hold the only counters that an event can use. */
bool request_may_not_fit(const struct request *request, const struct set *replaced)
{
	unsigned int taken = 0;

	for_each_set(set)
		if (set != replaced && may_meet(request, set))
			taken += counters_for(&set->request);
	if (!taken && request->flags & PERFCTR_SET_MULTIPLEX)
		return false;
	return taken + counters_for(request) > (nr_general < 4 ? nr_general : 4);
}
