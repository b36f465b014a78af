// SPDX-License-Identifier: GPL-2.0
/* NetBurst's assignment, against brute force over the registers as Intel's manual wires them. */
#include <stdlib.h>
#include <string.h>

#include "perfctr.h"
#include "table_walk.h"

#define MAX_EVENTS 12
#define NR_COUNTERS 18
#define BROKEN_COUNTER 1
#define NONE (-1)

/* The ESCR that an event takes on each counter, written down apart from the product's tables. */
struct wiring {
	int escr[2];	    /* MSRs; 0 where a side lacks the event */
	int counters[2][3]; /* that each of those reaches */
};

/* clang-format off */
#define BPU(even, odd) { { even, odd }, { { 0, 1, NONE }, { 2, 3, NONE } } }
#define MS(even) { { even, even + 1 }, { { 4, 5, NONE }, { 6, 7, NONE } } }
#define FLAME(even) { { even, even + 1 }, { { 8, 9, NONE }, { 10, 11, NONE } } }
#define IQ(even, odd) { { even, odd }, { { 12, 13, 16 }, { 14, 15, 17 } } }

static const struct kind {
	const char *name;
	struct wiring wiring;
	int tagger;	      /* the MSR of its tagging ESCR on side 0, or 0 */
	int front_end, replay; /* the tag that it needs, of which there is one each at a time */
	bool whole_core;
} kinds[] = {
	{ "global_power_events", .wiring = BPU(0x3a2, 0x3a3) },
	{ "IOQ_active_entries.OWN", .wiring = BPU(0, 0x3a3), .whole_core = true },
	{ "BSQ_cache_reference.RD_2ndL_MISS", .wiring = BPU(0x3a0, 0x3a1) },
	{ "BSQ_allocation.REQ_LEN0", .wiring = BPU(0x3a0, 0), .whole_core = true },
	{ "MOB_load_replay.NO_STA", .wiring = BPU(0x3aa, 0x3ab) },
	{ "ITLB_reference.MISS", .wiring = BPU(0x3b6, 0x3b7) },
	{ "retired_branch_type.CALL", .wiring = MS(0x3c2) },
	{ "tc_ms_xfer", .wiring = MS(0x3c0) },
	{ "TC_misc", .wiring = MS(0x3c4) },
	{ "x87_FP_uop", .wiring = FLAME(0x3a4), .whole_core = true },
	{ "memory_cancel.64K_CONF", .wiring = FLAME(0x3a8) },
	{ "memory_complete.LSC", .wiring = FLAME(0x3ae) },
	{ "instr_retired", .wiring = IQ(0x3b8, 0x3b9) },
	{ "uops_retired", .wiring = IQ(0x3b8, 0x3b9) },
	{ "branch_retired.MMTM", .wiring = IQ(0x3cc, 0x3cd) },
	{ "resource_stall", .wiring = IQ(0x3ca, 0x3cb) },
	{ "front_end_event.TAGLOADS", IQ(0x3cc, 0x3cd), 0x3bc, .front_end = 1 },
	{ "uops_type.TAGSTORES", IQ(0x3cc, 0x3cd), 0x3bc, .front_end = 2 },
	{ "packed_SP_uop.TAG0", IQ(0x3cc, 0x3cd), 0x3a4, .whole_core = true },
	{ "replay_event.L1_LD_MISS", IQ(0x3cc, 0x3cd), .replay = 1 },
	{ "replay_event.MOB_LD_REPLAY", IQ(0x3cc, 0x3cd), 0x3aa, .replay = 2 },
	{ "replay_event.SP_LD_RET", IQ(0, 0x3cd), 0x3ae, .replay = 3, .whole_core = true },
	{ "replay_event.SP_ST_RET", IQ(0x3cc, 0), 0x3ae, .replay = 4, .whole_core = true },
};
/* clang-format on */

struct core {
	bool counter[NR_COUNTERS], escr[0x40];
	int front_end, replay;
};

static bool take(bool *resource)
{
	return !*resource && (*resource = true);
}

static bool agree(int *tag, int wanted)
{
	if (!*tag)
		*tag = wanted;
	return !wanted || *tag == wanted;
}

static bool put_on(struct core *core, const struct kind *kind, int side, int counter)
{
	int escr = kind->wiring.escr[side];

	return escr && counter != NONE && counter != BROKEN_COUNTER &&
	       take(&core->counter[counter]) && take(&core->escr[escr - 0x3a0]) &&
	       (!kind->tagger || take(&core->escr[kind->tagger + side - 0x3a0])) &&
	       agree(&core->front_end, kind->front_end) && agree(&core->replay, kind->replay);
}

static bool fits(const struct core *core, const struct kind **events, unsigned int nr, int sides)
{
	if (!nr)
		return true;
	for (int side = 0; side < sides; side++) {
		for (int i = 0; i < 3; i++) {
			struct core grown = *core;

			if (put_on(&grown, *events, side, (*events)->wiring.counters[side][i]) &&
			    fits(&grown, events + 1, nr - 1, sides))
				return true;
		}
	}
	return false;
}

static bool put_as_placed(struct core *core, const struct kind *kind, int counter, int sides)
{
	for (int side = 0; side < sides; side++)
		for (int i = 0; i < 3; i++)
			if (kind->wiring.counters[side][i] == counter)
				return put_on(core, kind, side, counter);
	return false;
}

static enum perfctr_reason resolve_kind(const struct core_pmu *pmu, const struct kind *kind,
					struct hw_event *hw)
{
	struct perfctr_events *events = perfctr_parse(kind->name, "pentium4", 0, NULL);
	enum perfctr_reason reason;

	ck_assert_msg(events, "%s doesn't parse", kind->name);
	reason = events_resolve(pmu, PERFCTR_TYPE_RAW, events->event[0].code, false, hw);
	perfctr_events_free(events);
	return reason;
}

/* Places some events beside those in `usage`, which `core` has too. Returns whether they fit. */
static bool check_one_set(const struct core_pmu *pmu, const struct hw_event *resolved,
			  struct hw_usage *usage, struct core *core)
{
	unsigned int nr = 1 + random() % (pmu->smt ? MAX_EVENTS / 3 : MAX_EVENTS * 2 / 3), failed;
	const struct kind *events[MAX_EVENTS];
	struct hw_place places[MAX_EVENTS];
	struct hw_event hw[MAX_EVENTS];
	int sides = pmu->smt ? 1 : 2;

	for (unsigned int i = 0; i < nr; i++) {
		do
			events[i] = &kinds[random() % ARRAY_SIZE(kinds)];
		while (pmu->smt && events[i]->whole_core);
		hw[i] = resolved[events[i] - kinds];
	}
	if (events_assign(pmu, hw, nr, usage, places, &failed)) {
		if (!fits(core, events, failed, sides) || fits(core, events, failed + 1, sides))
			ck_abort_msg("%s was refused wrongly", events[failed]->name);
		return false;
	}
	for (unsigned int i = 0; i < nr; i++)
		if (!put_as_placed(core, events[i], places[i].slot, sides))
			ck_abort_msg("%s can't be on counter %u", events[i]->name, places[i].slot);
	return true;
}

TEST_LOOP(two_sets_are_placed_whenever_brute_force_places_them, "", 2)
{
	struct core_pmu pmu = typical_pmu("pentium4", PERFCTR_CORE_MAIN);
	struct hw_event resolved[ARRAY_SIZE(kinds)];
	unsigned int placed[3] = {};

	pmu.smt = _i;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		ck_assert_int_eq(resolve_kind(&pmu, &kinds[i], &resolved[i]),
				 pmu.smt && kinds[i].whole_core ? PERFCTR_SMT_UNSAFE : PERFCTR_OK);
	srandom(1);
	for (int round = 0; round < 30000; round++) {
		struct hw_usage usage = {};
		struct core core = {};
		unsigned int sets = 0;

		while (sets < 2 && check_one_set(&pmu, resolved, &usage, &core))
			sets++;
		placed[sets]++;
	}
	for (int sets = 0; sets <= 2; sets++)
		ck_assert_uint_gt(placed[sets], 2000);
}

TEST(a_set_for_two_threads_keeps_off_both_sides_of_one_for_a_whole_core, "")
{
	struct core_pmu pmu = typical_pmu("pentium4", PERFCTR_CORE_MAIN);
	struct hw_usage usage = {};
	struct hw_place place;
	unsigned int failed;
	struct hw_event hw;

	ck_assert(!resolve_kind(&pmu, &kinds[1], &hw));
	ck_assert(!events_assign(&pmu, &hw, 1, &usage, &place, &failed));
	ck_assert_uint_eq(place.slot, 2);
	pmu.smt = true;
	ck_assert(!resolve_kind(&pmu, &kinds[2], &hw));
	ck_assert_int_eq(events_assign(&pmu, &hw, 1, &usage, &place, &failed), PERFCTR_NO_COUNTER);
}

static enum perfctr_reason resolve_raw(const char *type, __u64 select, __u64 extra)
{
	struct core_pmu pmu = typical_pmu(type, PERFCTR_CORE_MAIN);
	struct hw_event hw;

	return events_resolve(&pmu, PERFCTR_TYPE_RAW, &(struct perfctr_code){ select, extra },
			      false, &hw);
}

TEST(a_tagged_event_needs_one_of_its_own_tags_and_others_take_none, "")
{
	__u64 replay = NETBURST_REPLAY | NETBURST_MASK(1);

	ck_assert_int_eq(resolve_raw("pentium4", replay, TAG_DTLB_MISS), PERFCTR_OK);
	ck_assert_int_eq(resolve_raw("pentium4", replay, 0), PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_int_eq(resolve_raw("pentium4", replay, TAG_LOADS), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve_raw("pentium4", replay, 0x101), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve_raw("pentium4", NETBURST(CRU, 2, 3), 1), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve_raw("pentium4", NETBURST(RAT, 2, 2), 0),
			 PERFCTR_UNSUPPORTED_EVENT);
}

TEST(raw_codes_are_kept_to_the_model_and_to_our_layout, "")
{
	ck_assert_int_eq(resolve_raw("pentium4-prescott", NETBURST(CRU, 7, 1), 0), PERFCTR_OK);
	ck_assert_int_eq(resolve_raw("pentium4-northwood", NETBURST(CRU, 7, 1), 0),
			 PERFCTR_UNSUPPORTED_EVENT);
	ck_assert_int_eq(resolve_raw("pentium4", NETBURST(CRU, 2, 3) | 16 << 24, 0), PERFCTR_OK);
	ck_assert_int_eq(resolve_raw("pentium4", NETBURST(CRU, 2, 3) | 17 << 24, 0),
			 PERFCTR_RESERVED_BITS);

	/* perf's codes for instr_retired and for its event 0. */
	ck_assert_int_eq(resolve_raw("pentium4", 0x4c00060000000000, 0), PERFCTR_RESERVED_BITS);
	ck_assert_int_eq(resolve_raw("pentium4", 0x0000020000000000, 0), PERFCTR_UNSUPPORTED_EVENT);
}
