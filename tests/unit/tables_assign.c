// SPDX-License-Identifier: GPL-2.0
/* Counter assignment, against brute force. */
#include <stdlib.h>
#include <string.h>

#include "table_walk.h"

#define FIXED(n) (1ULL << (SLOT_FIXED + (n)))
#define MAX_RANDOM_EVENTS 8
#define MOST_EVENTS (PERFCTR_MAX_EVENTS + 1)

struct problem {
	struct core_pmu pmu;
	struct hw_usage usage;
	struct hw_event events[MOST_EVENTS];
	unsigned int nr;
};

static __u64 footprint(const struct hw_event *hw, unsigned int slot)
{
	return (hw->flags & HW_PAIR ? 3ULL : 1ULL) << slot;
}

static bool counters_exist(const struct hw_event *hw, unsigned int nr, __u64 free)
{
	if (!nr)
		return true;
	for (__u64 slots = hw->slots; slots; slots &= slots - 1) {
		__u64 needed = footprint(hw, __builtin_ctzll(slots));

		if ((free & needed) == needed && counters_exist(hw + 1, nr - 1, free & ~needed))
			return true;
	}
	return false;
}

static bool take_register(struct hw_usage *usage, const struct hw_event *hw, int reg)
{
	if (!((hw->extra_regs & ~usage->extra_blocked) >> reg & 1))
		return false;
	if ((usage->extra_used >> reg & 1) && usage->extra[reg] != hw->extra)
		return false;
	usage->extra_used |= 1U << reg;
	usage->extra[reg] = hw->extra;
	return true;
}

static bool registers_exist(const struct hw_event *hw, unsigned int nr, struct hw_usage usage)
{
	if (!nr)
		return true;
	if (!hw->extra_regs)
		return registers_exist(hw + 1, nr - 1, usage);
	for (int reg = 0; reg < NR_EXTRA; reg++) {
		struct hw_usage grown = usage;

		if (take_register(&grown, hw, reg) && registers_exist(hw + 1, nr - 1, grown))
			return true;
	}
	return false;
}

static enum perfctr_reason brute_force(const struct problem *p, unsigned int nr)
{
	if (!counters_exist(p->events, nr, p->pmu.slots & ~p->usage.slots))
		return PERFCTR_NO_COUNTER;
	return registers_exist(p->events, nr, p->usage) ? PERFCTR_OK : PERFCTR_EXTRA_CONFLICT;
}

static bool same_usage(const struct hw_usage *a, const struct hw_usage *b)
{
	return a->slots == b->slots && a->extra_used == b->extra_used &&
	       a->extra_blocked == b->extra_blocked &&
	       !memcmp(a->extra, b->extra, sizeof(a->extra));
}

static bool placement_is_sound(const struct problem *p, const struct hw_place *places,
			       const struct hw_usage *result)
{
	struct hw_usage usage = p->usage;

	for (unsigned int i = 0; i < p->nr; i++) {
		const struct hw_event *hw = &p->events[i];
		__u64 needed = footprint(hw, places[i].slot);

		if (!(hw->slots >> places[i].slot & 1) || (needed & (usage.slots | ~p->pmu.slots)))
			return false;
		usage.slots |= needed;
		if ((places[i].extra_reg >= 0) != !!hw->extra_regs)
			return false;
		if (hw->extra_regs && !take_register(&usage, hw, places[i].extra_reg))
			return false;
	}
	return same_usage(&usage, result);
}

static bool one_in(int n)
{
	return random() % n == 0;
}

static void invent(struct problem *p)
{
	bool pairs = one_in(2);

	p->pmu.slots = ((random() | random() | random()) & 0x3ff) | (random() & 7) << SLOT_FIXED;
	p->usage = (struct hw_usage){};
	if (one_in(2)) {
		p->usage.slots = p->pmu.slots & random() & random();
		p->usage.extra_used = random() & random() & 0xf;
		p->usage.extra_blocked = random() & random() & random() & 0xf;
		for (int reg = 0; reg < NR_EXTRA; reg++)
			p->usage.extra[reg] = p->usage.extra_used >> reg & 1 ? random() % 3 : 0;
	}
	p->nr = random() % (MAX_RANDOM_EVENTS + 1);
	for (struct hw_event *hw = p->events; hw < p->events + p->nr; hw++) {
		*hw = (struct hw_event){ .slots = random() & (one_in(2) ? random() : ~0) & 0x3ff };
		if (pairs && one_in(3)) {
			hw->flags = HW_PAIR;
			hw->slots = (random() | random()) & 0x155;
		} else if (one_in(4)) {
			hw->slots |= FIXED(random() % 3);
		}
		if (one_in(3)) {
			hw->extra_regs = 1 + random() % 15;
			hw->extra = random() % 3;
		}
	}
}

TEST(a_placement_is_found_whenever_brute_force_finds_one, "")
{
	struct problem p = { .pmu = typical_pmu("skylake", PERFCTR_CORE_MAIN) };
	unsigned int outcomes[PERFCTR_EXTRA_CONFLICT + 1] = {};
	struct hw_place places[MAX_RANDOM_EVENTS];

	srandom(1);
	for (int round = 0; round < 200000; round++) {
		enum perfctr_reason reason;
		struct hw_usage usage;
		unsigned int failed;
		bool right;

		invent(&p);
		usage = p.usage;
		reason = events_assign(&p.pmu, p.events, p.nr, &usage, places, &failed);
		if (reason)
			right = failed < p.nr && !brute_force(&p, failed) &&
				brute_force(&p, failed + 1) == reason &&
				same_usage(&usage, &p.usage);
		else
			right = placement_is_sound(&p, places, &usage);
		if (!right)
			ck_abort_msg("round %d: wrong answer %d", round, reason);
		outcomes[reason]++;
	}
	ck_assert_uint_gt(outcomes[PERFCTR_OK], 50000);
	ck_assert_uint_gt(outcomes[PERFCTR_NO_COUNTER], 20000);
	ck_assert_uint_gt(outcomes[PERFCTR_EXTRA_CONFLICT], 5000);
}

static void add(struct problem *p, __u64 select, __u64 extra)
{
	struct perfctr_code code = { select, extra };

	ck_assert(!events_resolve(&p->pmu, PERFCTR_TYPE_RAW, &code, false, &p->events[p->nr++]));
}

static enum perfctr_reason solve(struct problem *p, struct hw_place *places, unsigned int *failed)
{
	return events_assign(&p->pmu, p->events, p->nr, &p->usage, places, failed);
}

TEST(fixed_counters_are_used_first, "")
{
	struct problem p = { .pmu = typical_pmu("skylake", PERFCTR_CORE_MAIN) };
	struct hw_place places[2];
	unsigned int failed;

	add(&p, 0x003c, 0);
	add(&p, 0x00c0, 0);
	ck_assert_int_eq(solve(&p, places, &failed), PERFCTR_OK);
	ck_assert_uint_eq(p.usage.slots, FIXED(0) | FIXED(1));
}

TEST(an_offcore_event_is_recoded_for_the_register_that_it_gets, "")
{
	struct problem p = { .pmu = typical_pmu("sapphirerapids", PERFCTR_CORE_MAIN) };
	struct hw_place places[4];
	unsigned int failed;

	add(&p, 0x012b, 0x10001);
	add(&p, 0x0100012a, 0x10002);
	add(&p, 0x012a, 0x10001);
	add(&p, 0x012a, 0x10004);
	ck_assert_int_eq(solve(&p, places, &failed), PERFCTR_EXTRA_CONFLICT);
	ck_assert_uint_eq(failed, 3);
	p.nr = 3;
	ck_assert_int_eq(solve(&p, places, &failed), PERFCTR_OK);
	ck_assert_uint_eq(places[0].select, 0x012a);
	ck_assert_uint_eq(places[1].select, 0x0100012b);
	ck_assert_uint_eq(places[2].select, 0x012a);
	ck_assert_uint_eq(p.usage.extra[EXTRA_OFFCORE_1], 0x10002);
}

/* Backtracking would try about 40! ways before giving up, and so never end. */
TEST(the_hardest_refusal_ends, "")
{
	struct problem p = { .pmu = typical_pmu("zen4", PERFCTR_CORE_MAIN), .nr = MOST_EVENTS };
	struct hw_place places[MOST_EVENTS];
	unsigned int failed;

	p.pmu.slots = (1ULL << NR_SLOTS) - 1;
	for (int i = 0; i < MOST_EVENTS; i++)
		p.events[i] = (struct hw_event){ .slots = p.pmu.slots,
						 .extra_regs = 0xf,
						 .extra = i % 4 };
	for (int i = 0; i < 4; i++)
		p.events[i] = (struct hw_event){ .slots = 0x5555, .flags = HW_PAIR };
	ck_assert_int_eq(solve(&p, places, &failed), PERFCTR_NO_COUNTER);
	ck_assert_uint_eq(failed, NR_SLOTS - 4);
}
