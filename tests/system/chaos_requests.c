// SPDX-License-Identifier: GPL-2.0
/* Random configure requests: mostly sound, so that they get far, and then damaged by chance. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "chaos.h"

#define PICK(dice, ...) \
	((const uint64_t[]){ __VA_ARGS__ })[roll(dice, ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })))]

#define ALL_SAMPLE_FIELDS 0x21f1ffULL

unsigned int roll(struct dice *dice, unsigned int sides)
{
	return rand_r(&dice->state) % sides;
}

bool chance(struct dice *dice, unsigned int percent)
{
	return roll(dice, 100) < percent;
}

uint64_t random_period(struct dice *dice)
{
	return PICK(dice, 1, PERFCTR_MIN_PERIOD, 1000, 4000, 20000, 50000, 100000, 1000003,
		    1ULL << 31, 1ULL << 40, PERFCTR_MAX_PERIOD);
}

void garble(struct dice *dice, void *bytes, size_t size)
{
	while (chance(dice, dice->chaos->garble_percent)) {
		uint32_t *word = (uint32_t *)bytes + roll(dice, size / sizeof(*word));

		if (chance(dice, 50))
			*word ^= 1U << roll(dice, 32);
		else
			*word = PICK(dice, 0, 1, 2, 63, 64, 65, 4096, 4097, INT32_MAX, UINT32_MAX);
	}
}

static struct perfctr_event random_kind(struct dice *dice)
{
	struct perfctr_event event = { .type = PERFCTR_TYPE_GENERIC };
	struct perfctr_code *code = event.code;

	switch (roll(dice, 12)) {
	case 0 ... 3:
		code->config = PICK(dice, PERFCTR_CYCLES, PERFCTR_INSTRUCTIONS, PERFCTR_BRANCHES,
				    PERFCTR_BRANCH_MISSES, roll(dice, 10));
		break;
	case 4 ... 7:
		event.type = PERFCTR_TYPE_SOFTWARE;
		code->config = chance(dice, 10) ? PERFCTR_TSC : roll(dice, 7);
		break;
	case 8:
		event.type = PERFCTR_TYPE_CACHE;
		code->config = PERFCTR_CACHE_EVENT(roll(dice, 7), roll(dice, 2), roll(dice, 2));
		break;
	case 9:
		event.type = PERFCTR_TYPE_RAW;
		code->config = PICK(dice, 0xc0, 0xc4, 0x01b7, 0x0f03, roll(dice, 1 << 16));
		code->extra = code->config == 0x01b7 ? PICK(dice, 0x10001, 0x10002, 0x10004) : 0;
		break;
	case 10:
		event.type = PERFCTR_TYPE_MEMORY;
		code->config = roll(dice, 2);
		code->extra = code->config == PERFCTR_MEM_LOADS ? 3 + roll(dice, 50) : 0;
		break;
	default:
		event.type = PERFCTR_TYPE_TOPDOWN;
		code->config = roll(dice, 4);
	}
	return event;
}

static struct perfctr_event random_event(struct dice *dice, const struct perfctr_config *config)
{
	struct perfctr_event event = random_kind(dice);
	bool software = event.type == PERFCTR_TYPE_SOFTWARE;

	event.flags = PICK(dice, PERFCTR_EVENT_USER, PERFCTR_EVENT_USER, BOTH_MODES, BOTH_MODES,
			   PERFCTR_EVENT_KERNEL);
	if (!software && chance(dice, 5))
		event.cores = 1;
	if (config->nr_events && chance(dice, 10))
		event.flags |= PERFCTR_EVENT_GROUPED;
	if (software && event.code[0].config > PERFCTR_CONTEXT_SWITCHES)
		return event;
	if (event.type == PERFCTR_TYPE_MEMORY || (config->sample_type && chance(dice, 60))) {
		event.period = random_period(dice);
		if (event.period <= 4000 && chance(dice, 50))
			event.flags |= PERFCTR_EVENT_FREQUENCY;
		if (!software && chance(dice, 20))
			event.flags |= PERFCTR_EVENT_PRECISE;
		if (config->signal)
			event.flags |= PERFCTR_EVENT_SIGNAL;
	}
	return event;
}

/* Only the test's own tasks, or none. */
static pid_t random_task(struct dice *dice)
{
	const struct chaos *chaos = dice->chaos;

	return PICK(dice, gettid(), getpid(), chaos->bystander,
		    chaos->worker[roll(dice, CHAOS_WORKERS)],
		    chaos->worker[roll(dice, CHAOS_WORKERS)], -1);
}

static void choose_target(struct dice *dice, struct request *request)
{
	struct perfctr_config *config = &request->config;

	config->target = PICK(dice, PERFCTR_TARGET_SELF, PERFCTR_TARGET_SELF, PERFCTR_TARGET_SELF,
			      PERFCTR_TARGET_THREAD, PERFCTR_TARGET_PROCESS, PERFCTR_TARGET_CPUS,
			      PERFCTR_TARGET_CGROUPS);
	config->flags = PICK(dice, 0, 0, PERFCTR_SET_TIMES, PERFCTR_SET_MULTIPLEX);
	if (chance(dice, 50))
		config->flags |= PERFCTR_SET_IF_TRACEABLE;
	if (config->target >= PERFCTR_TARGET_CPUS) {
		request->cpus = roll(dice, 16);
		config->cpus_size = request->cpus ? sizeof(request->cpus) : 0;
		config->records &= ~PERFCTR_RECORD_READS;
		return;
	}
	if (chance(dice, 50))
		config->flags |= roll(dice, 8);
	else if (config->target == PERFCTR_TARGET_SELF && chance(dice, 30))
		config->signal = SIGURG;
}

static uint64_t random_address(struct dice *dice, const void *right)
{
	if (!chance(dice, dice->chaos->garble_percent / 5))
		return (uintptr_t)right;
	return PICK(dice, 0, 1, -4096ULL, 0x7ffffffffff0, (uintptr_t)right + 1);
}

void random_request(struct dice *dice, struct request *request)
{
	unsigned int nr = chance(dice, 90) ? 1 + roll(dice, 3) : 1 + roll(dice, PERFCTR_MAX_EVENTS);
	struct perfctr_config *config = &request->config;
	bool repeats = chance(dice, 50);

	memset(request, 0, sizeof(*request));
	*config = raw_config(request->event, 0);
	if (chance(dice, 40)) {
		config->sample_type = roll(dice, 1 << 22) & ALL_SAMPLE_FIELDS;
		config->records = chance(dice, 30) ? roll(dice, PERFCTR_RECORD_SWITCHES << 1) : 0;
		config->stack_size = PICK(dice, 8, 512, 3000, 0);
		config->max_frames = PICK(dice, 0, 0, 1, 5);
		config->clock = chance(dice, 20) ? roll(dice, PERFCTR_CLOCK_TAI + 1) : 0;
		config->watermark = PICK(dice, 0, 1, 1000, UINT32_MAX);
	}
	choose_target(dice, request);
	for (; config->nr_events < nr; config->nr_events++)
		request->event[config->nr_events] = config->nr_events > 1 && repeats ?
							    request->event[1] :
							    random_event(dice, config);
	garble(dice, request->event, nr * sizeof(*request->event));
	garble(dice, config, sizeof(*config));

	/* These could reach beyond the test, or end it. */
	if (config->signal && config->signal < NSIG)
		config->signal = SIGURG;
	if (config->target == PERFCTR_TARGET_THREAD || config->target == PERFCTR_TARGET_PROCESS)
		config->pid = random_task(dice);
	config->events = random_address(dice, request->event);
	config->cpus = config->cpus_size ? random_address(dice, &request->cpus) : 0;
}
