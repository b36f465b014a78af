// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
/*
 * Counter assignment. Counters and second MSRs don't constrain each other, so each is placed on
 * its own: counters by bipartite matching, the few MSRs by trying every way. NetBurst's counters
 * depend on its ESCRs, and escrs.c places the two together.
 */
#include "table.h"

#define ALL_SLOTS ((1ULL << NR_SLOTS) - 1)

/*
 * The slots where a pair may begin. AMD's CPUID can offer up to 15 counters, so there are 8 of them,
 * and place_counters() tries at most 70 choices (4 pairs out of 8).
 */
#define PAIR_SLOTS 0x5555ULL

struct matching {
	const struct hw_event *events;
	struct hw_place *places;
	__u64 for_pairs, for_singles;
	__u64 taken;
	__u8 owner[NR_SLOTS]; /* the event that has each taken slot */
};

/* The highest slot: fixed counters are used first, and the low ones, which some events need, last. */
static unsigned int best_slot(__u64 slots)
{
	return 63 - __builtin_clzll(slots);
}

static __u64 usable_slots(const struct matching *m, unsigned int event)
{
	const struct hw_event *hw = &m->events[event];

	return hw->slots & (hw->flags & HW_PAIR ? m->for_pairs : m->for_singles);
}

/* Finds a slot for one more event, moving others to make room: a search for an augmenting path. */
static bool match_event(struct matching *m, unsigned int added)
{
	__u8 wanted_by[NR_SLOTS];
	unsigned int event = added, slot;
	__u64 seen = 0, queued = 0, slots;

	while (!((slots = usable_slots(m, event) & ~seen) & ~m->taken)) {
		seen |= slots;
		queued |= slots;
		for (; slots; slots &= slots - 1)
			wanted_by[__builtin_ctzll(slots)] = event;
		if (!queued)
			return false;
		event = m->owner[__builtin_ctzll(queued)];
		queued &= queued - 1;
	}

	slot = best_slot(slots & ~m->taken);
	m->taken |= 1ULL << slot;
	while (event != added) {
		unsigned int vacated = m->places[event].slot;

		m->owner[slot] = event;
		m->places[event].slot = slot;
		slot = vacated;
		event = wanted_by[slot];
	}
	m->owner[slot] = added;
	m->places[added].slot = slot;
	return true;
}

static unsigned int count_bits(__u64 bits)
{
	unsigned int count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

/* Tries each way to set pairs of counters aside for HW_PAIR events, and matches the events to it. */
static bool place_counters(const struct hw_event *events, unsigned int nr, __u64 free,
			   struct hw_place *places)
{
	__u64 free_pairs = free & (free >> 1) & PAIR_SLOTS, chosen = 0;
	unsigned int i, nr_pairs = 0;
	struct matching m;

	m.events = events;
	m.places = places;
	for (i = 0; i < nr; i++)
		nr_pairs += !!(events[i].flags & HW_PAIR);
	do {
		if (count_bits(chosen) == nr_pairs) {
			m.for_pairs = chosen;
			m.for_singles = free & ~(chosen | chosen << 1);
			m.taken = 0;
			for (i = 0; i < nr && match_event(&m, i); i++)
				;
			if (i == nr)
				return true;
		}
		chosen = (chosen - free_pairs) & free_pairs; /* the next subset */
	} while (chosen);
	return false;
}

static int reg_holding(const struct hw_usage *usage, const struct hw_event *hw)
{
	unsigned int regs = hw->extra_regs & usage->extra_used & ~usage->extra_blocked;

	for (; regs; regs &= regs - 1)
		if (usage->extra[__builtin_ctz(regs)] == hw->extra)
			return __builtin_ctz(regs);
	return -1;
}

/* Each level of the recursion fills a register, so it is at most NR_EXTRA deep. */
static bool place_extras(const struct hw_event *events, unsigned int nr, struct hw_usage *usage)
{
	const struct hw_event *hw = events, *end = events + nr;
	unsigned int regs;

	while (hw < end && (!hw->extra_regs || reg_holding(usage, hw) >= 0))
		hw++;
	if (hw == end)
		return true;

	regs = hw->extra_regs & ~(usage->extra_used | usage->extra_blocked);
	for (; regs; regs &= regs - 1) {
		unsigned int reg = __builtin_ctz(regs);

		usage->extra[reg] = hw->extra;
		usage->extra_used |= 1U << reg;
		if (place_extras(hw + 1, end - hw - 1, usage))
			return true;
		usage->extra[reg] = 0;
		usage->extra_used &= ~(1U << reg);
	}
	return false;
}

static enum perfctr_reason place_events(const struct core_pmu *pmu, const struct hw_event *events,
					unsigned int nr, struct hw_usage *usage,
					struct hw_place *places)
{
	__u64 free = pmu->slots & ~usage->slots & ALL_SLOTS;

	if (pmu->has_escrs ? !escrs_place(pmu, events, nr, usage, places) :
			     !place_counters(events, nr, free, places))
		return PERFCTR_NO_COUNTER;
	return place_extras(events, nr, usage) ? PERFCTR_OK : PERFCTR_EXTRA_CONFLICT;
}

/* A list that fits still fits without its last event, so bisection finds the first that doesn't. */
static enum perfctr_reason find_first_misfit(const struct core_pmu *pmu,
					     const struct hw_event *events, unsigned int nr,
					     const struct hw_usage *usage, struct hw_place *places,
					     unsigned int *failed)
{
	unsigned int fitting = 0;
	struct hw_usage trial;

	while (nr - fitting > 1) {
		unsigned int middle = (fitting + nr) / 2;

		trial = *usage;
		if (place_events(pmu, events, middle, &trial, places))
			nr = middle;
		else
			fitting = middle;
	}
	*failed = fitting;
	trial = *usage;
	return place_events(pmu, events, nr, &trial, places);
}

enum perfctr_reason events_assign(const struct core_pmu *pmu, const struct hw_event *events,
				  unsigned int nr, struct hw_usage *usage, struct hw_place *places,
				  unsigned int *failed)
{
	struct hw_usage grown = *usage;
	unsigned int i;

	if (place_events(pmu, events, nr, &grown, places))
		return find_first_misfit(pmu, events, nr, usage, places, failed);

	for (i = 0; i < nr; i++) {
		int reg = reg_holding(&grown, &events[i]);

		grown.slots |= (events[i].flags & HW_PAIR ? 3ULL : 1ULL) << places[i].slot;
		places[i].extra_reg = reg;
		places[i].select = events[i].select;
		if (reg >= 0)
			places[i].select = event_table_redirect(pmu->table, events[i].select, reg);
	}
	*usage = grown;
	return PERFCTR_OK;
}
