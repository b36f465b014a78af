// SPDX-License-Identifier: GPL-2.0
/* The event tables against the kernel's own, and what is particular to some models. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "versus_perf.h"

#define NR_GENERIC (PERFCTR_REF_CYCLES + 1)
#define NR_EVENTS (NR_GENERIC + (PERFCTR_CACHE_NODE + 1) * 6)
#define ZEN_FLOPS user_event(PERFCTR_TYPE_RAW, 0xff03, 0)

/* Linux's tables change. A difference must be there in this release, and may be in others. */
#define USUAL "6.12."

#define CLIENT_OFFCORE "perf has the server's offcore values; we have Intel's for this model"
#define TREMONT_OFFCORE "perf has Tremont's offcore values; we have Intel's for later models"
#define NO_NODES "perf has the server's offcore values; a client has one node"
#define BRANCH_UMASK "perf has unit mask 4, which Intel lists only until Skylake"
#define ITLB_WALKS "perf counts fills; we count walks, as on the P-cores"

static const struct difference {
	const char *table, *events, *release, *reason;
} differences[] = {
	{ "sapphirerapids", "BPU-read BPU-read-miss", USUAL, BRANCH_UMASK },
	{ "sapphirerapids", "node-read node-read-miss", USUAL, "Intel lists other offcore values" },
	{ "goldencove", "BPU-read BPU-read-miss", USUAL, BRANCH_UMASK },
	{ "goldencove", "LL-write LL-write-miss", USUAL, CLIENT_OFFCORE },
	{ "goldencove", "node-read node-read-miss", USUAL, NO_NODES },
	{ "lioncove", "BPU-read BPU-read-miss", USUAL, BRANCH_UMASK },
	{ "lioncove", "LL-read-miss LL-write LL-write-miss", USUAL, CLIENT_OFFCORE },
	{ "lioncove", "node-read node-read-miss", USUAL, NO_NODES },
	{ "gracemont", "LL-read-miss LL-write-miss", USUAL, TREMONT_OFFCORE },
	{ "gracemont", "iTLB-read-miss", USUAL, ITLB_WALKS },
	{ "skymont", "LL-read-miss LL-write-miss", USUAL, TREMONT_OFFCORE },
	{ "skymont", "iTLB-read-miss", USUAL, ITLB_WALKS },
	{ "k8", "L1D-read-miss dTLB-read-miss iTLB-read-miss", USUAL,
	  "perf has the unit masks of later families" },
	{ "k8", "L1I-prefetch", USUAL, "perf's event counts prefetches of data" },
	{ "k8", "node-read node-read-miss", USUAL, "the northbridge counts these for every core" },
	{ "zen2", "stalls-frontend stalls-backend", "6.1.", "perf has Zen 1's events" },
	{ "zen4", "stalls-frontend stalls-backend", "6.1.", "perf has Zen 1's events" },
	{ "zen4", "L1D-read L1I-read L1I-read-miss", USUAL, "AMD no longer lists perf's events" },
};

static struct perfctr_event nth_event(int n, const char **name)
{
	static const char *const generic[] = {
		"cycles",	 "instructions", "cache-references", "cache-misses",   "branches",
		"branch-misses", "bus-cycles",	 "stalls-frontend",  "stalls-backend", "ref-cycles",
	};
	static const char *const caches[] = { "L1D", "L1I", "LL", "dTLB", "iTLB", "BPU", "node" };
	static const char *const ops[] = { "read", "write", "prefetch" };
	int cell = n - NR_GENERIC, cache = cell / 6, op = cell / 2 % 3, miss = cell % 2;

	if (n < NR_GENERIC) {
		*name = generic[n];
		return user_event(PERFCTR_TYPE_GENERIC, n, 0);
	}
	*name = format("%s-%s%s", caches[cache], ops[op], miss ? "-miss" : "");
	return user_event(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(cache, op, miss), 0);
}

/* Returns the number of faults, having printed them. */
static int compare_on_this_cpu(void)
{
	struct perfctr_info info = raw_info(0);
	const char *table = info.core[this_core_type()].table, *name;
	int faults = 0, equal = 0;
	struct utsname kernel;

	uname(&kernel);
	for (int n = 0; n < NR_EVENTS; n++) {
		struct perfctr_event event = nth_event(n, &name);
		uint64_t theirs = perf_count(event), ours = module_count(event);
		bool differs = theirs != NOT_OFFERED && theirs != ours;
		bool listed = false, expected = false;

		for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
			const struct difference *d = &differences[i];

			if (strcmp(d->table, table) ||
			    !strstr(format(" %s ", d->events), format(" %s ", name)))
				continue;
			listed = true;
			expected |= !strncmp(kernel.release, d->release, strlen(d->release));
		}
		equal += ours == theirs && ours != NOT_OFFERED && ours;
		if (differs ? !listed : expected) {
			fprintf(stderr, "%s, %s: %s: perf %ld, perfctr %ld\n", table, name,
				differs ? "differs" : "stale difference", theirs, ours);
			faults++;
		}
	}
	ck_assert_int_ge(equal, 7);
	return faults;
}

TEST(every_event_that_perf_offers_counts_the_same_or_is_listed, "cpu")
{
	int faults;

	need_root();
	need_pmu();
	need_rig("real cache events differ from run to run");
	if (raw_info(0).features & PERFCTR_HAS_SMT)
		skip("with SMT some events are refused that perf offers");
	pin_to_cpu(0);
	faults = compare_on_this_cpu();
	if (raw_info(0).features & PERFCTR_HAS_HYBRID) {
		pin_to_cpu(1);
		faults += compare_on_this_cpu();
	}
	ck_assert_int_eq(faults, 0);
}

TEST(an_unlisted_model_counts_architectural_and_raw_events_and_no_others, "cpu")
{
	struct perfctr_info info = raw_info(0);
	const char *name;
	int fd;

	if (strcmp(info.cpu_type, "intel-unlisted"))
		skip("needs an unlisted Intel model");
	need_pmu();
	ck_assert_str_eq(info.core[0].table, "intel-architectural");
	fd = RAW_SELF(USER_INSTRUCTIONS, USER_BRANCHES, user_event(PERFCTR_TYPE_RAW, 0xc4, 0));
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), LOOP);
	assert_count(raw_value(fd, 1), RAW_LOOP_BRANCHES(LOOP));
	assert_count(raw_value(fd, 2), RAW_LOOP_BRANCHES(LOOP));

	for (int n = NR_GENERIC; n < NR_EVENTS; n++)
		assert_refused(RAW_CONFIG(nth_event(n, &name)), EOPNOTSUPP,
			       PERFCTR_UNSUPPORTED_EVENT);
	assert_refused(RAW_CONFIG(user_event(PERFCTR_TYPE_RAW, 0x01b7, 0x10001)), EINVAL,
		       PERFCTR_RESERVED_BITS);
}

/* In the rig an event on the wrong counter stays at 0. These four are choosy on some model. */
TEST(choosy_events_get_their_counters_though_they_come_last, "cpu")
{
	static const uint64_t choosy[] = { 0x0012, 0x0151, 0x01c0, 0x04a4 };

	need_root();
	need_pmu();
	need_rig("the events mean something else on each real model");
	if (is_amd())
		skip("needs Intel's events");
	pin_to_cpu(0);
	assert_module_counts(); /* the module now knows which counter a guard takes */
	for (size_t i = 0; i < ARRAY_SIZE(choosy); i++) {
		struct perfctr_event event = user_event(PERFCTR_TYPE_RAW, choosy[i], 0);
		unsigned int nr = general_counters();
		struct perfctr_event events[PERFCTR_MAX_EVENTS];
		uint64_t expected = perf_count(event);
		int fd;

		for (unsigned int n = 0; n < nr; n++)
			events[n] = n < nr - 1 ? USER_BRANCHES : event;
		fd = raw_create(raw_config(events, nr));
		run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
		ck_assert_uint_gt(expected, 0);
		ck_assert_uint_eq(raw_value(fd, nr - 1), expected);
		close(fd);
	}
}

TEST(an_amd_pair_takes_two_counters, "cpu")
{
	struct perfctr_refusal refusal;
	uint64_t expected;
	int fd;

	need_root();
	need_pmu();
	if (strncmp(raw_info(0).cpu_type, "zen", 3))
		skip("needs a Zen");
	need_rig("the loop has no FLOPs");
	pin_to_cpu(0);
	expected = perf_count(ZEN_FLOPS);
	ck_assert_uint_gt(expected, 0);

	fd = RAW_SELF(USER_BRANCHES, ZEN_FLOPS, USER_BRANCHES, ZEN_FLOPS);
	run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
	ck_assert_uint_eq(raw_value(fd, 1), expected);
	ck_assert_uint_eq(raw_value(fd, 3), expected);
	ck_assert_uint_eq(raw_value(fd, 0), 1000);
	ck_assert_uint_eq(raw_value(fd, 2), 1000);
	assert_refused(RAW_CONFIG(USER_BRANCH_MISSES), ENOSPC, PERFCTR_NO_COUNTER);
	close(fd);

	refusal = assert_refused(RAW_CONFIG(ZEN_FLOPS, USER_BRANCHES, ZEN_FLOPS, ZEN_FLOPS), ENOSPC,
				 PERFCTR_NO_COUNTER);
	ck_assert_int_eq(refusal.event, 3);
}

TEST(events_that_corrupt_a_sibling_are_refused_with_smt, "smt")
{
	if (strcmp(raw_info(0).cpu_type, "haswell") || !(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("needs a Haswell with SMT");
	assert_refused(RAW_CONFIG(user_event(PERFCTR_TYPE_RAW, 0x81d0, 0)), EOPNOTSUPP,
		       PERFCTR_SMT_UNSAFE);
	assert_refused(RAW_CONFIG(user_event(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_L1D, 0)), EOPNOTSUPP,
		       PERFCTR_SMT_UNSAFE);
	assert_module_counts();
}
