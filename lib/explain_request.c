// SPDX-License-Identifier: LGPL-2.1-or-later
/* Words for a request that is wrong in itself: its options, an event's bits, or a period. */
#include <signal.h>

#include "explain.h"

/* In a select word: user, kernel, pin control, interrupt, any thread and enable. */
#define CONTROL_BITS 0x7b0000ULL

static void say(struct words *words, const char *cause, const char *step)
{
	set_cause(words, "%s", cause);
	set_step(words, "%s", step);
}

void pfc_explain_bad_request(const struct refused *refused, struct words *words)
{
	const struct perfctr_config *config = refused->config;
	bool self = config->target == PERFCTR_TARGET_SELF;
	bool cpus = pfc_counts_cpus(config->target);

	if (config->signal >= NSIG)
		say(words, "there is no signal of that number", "choose one that 'kill -l' lists");
	else if (config->signal && (!self || config->flags & PERFCTR_SET_INHERIT))
		say(words,
		    "an overflow signal needs a set that counts one thread alone: the caller, or one that it traces",
		    "leave out the signal, or open a set in each thread");
	else if (config->stack_size % 8 || config->stack_size > PERFCTR_MAX_STACK_SIZE)
		say(words, "a stack's size must be a multiple of 8, up to 65528",
		    "choose another, or 0 for the default");
	else if (config->max_frames > PERFCTR_MAX_STACK)
		say(words, "a call chain has at most 127 frames", "ask for fewer, or 0 for all");
	else if (config->clock)
		say(words, "this kernel can't give samples that clock",
		    "choose another of enum perfctr_clock");
	else if (config->flags & PERFCTR_SET_DIRECT && config->flags & PERFCTR_SET_SHARED)
		say(words, "a set counts in one mode",
		    "leave out PERFCTR_SET_DIRECT or PERFCTR_SET_SHARED");
	else if (config->pid && (self || cpus))
		say(words, "this target takes no pid",
		    "leave it 0, or choose PERFCTR_TARGET_THREAD or PERFCTR_TARGET_PROCESS");
	else if (cpus && (config->flags & (PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC) ||
			  config->records & PERFCTR_RECORD_READS))
		say(words, "a set of CPUs doesn't follow tasks",
		    "leave out PERFCTR_SET_INHERIT, PERFCTR_SET_START_ON_EXEC and PERFCTR_RECORD_READS");
	else
		say(words, "the module doesn't know this target, or one of these options",
		    "check them against perfctr_abi.h, or after an upgrade " RELOAD_MODULE);
}

void pfc_explain_reserved_bits(const struct refused *refused, struct words *words)
{
	const struct perfctr_event *event = refused->event;
	__u64 select = 0, extra = 0;

	for (int core = 0; event && core < PERFCTR_MAX_CORE_TYPES; core++) {
		select |= event->type == PERFCTR_TYPE_RAW ? event->code[core].config : 0;
		extra |= event->code[core].extra;
	}
	if (select & CONTROL_BITS)
		say(words, "it sets bits that are reserved or not allowed",
		    "leave out the enable, mode, pin, interrupt and any-thread bits");
	else if (extra)
		say(words, "it sets bits that are reserved, in its code or in its second register",
		    "check its offcore_rsp, ldlat or frontend term against the CPU's manual, or leave it out");
	else if (event && event->flags & PERFCTR_EVENT_PRECISE)
		say(words, "it sets bits that are reserved, or samples loads with no threshold",
		    "check its code against the CPU's manual, or add ldlat=3 or more");
	else
		say(words, "it sets bits that are reserved on this CPU",
		    "check its code against the CPU's manual");
}

void pfc_explain_bad_period(const struct refused *refused, struct words *words)
{
	unsigned int bits = refused->config->refusal.period_bits;
	const struct perfctr_event *event = refused->event;
	char most[48] = "2^62";

	if (bits && bits < 64)
		snprintf(most, sizeof(most), "%llu for precise samples", (1ULL << bits) - 1);
	if (!event)
		set_cause(words, "a period must be from %d to %s; for a frequency, %d is the most",
			  refused->detail, most, refused->detail);
	else if (event->flags & PERFCTR_EVENT_FREQUENCY)
		set_cause(words, "its frequency must be from 1 to %d a second", refused->detail);
	else
		set_cause(words, "its period must be from %d to %s", refused->detail, most);
	set_step(words, "choose one in that range");
}
