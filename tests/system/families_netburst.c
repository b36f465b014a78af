// SPDX-License-Identifier: GPL-2.0
/* NetBurst's ESCRs and tags, and the two threads that share them. */
#include <pthread.h>

#include "families_cpus.h"
#include "stat_helpers.h"

#define LOOP 4000000
#define RIG_LOOP_TURNS 1000000
#define STRING_STORES 12288

static void need_whole_cores(void)
{
	need_netburst();
	if (raw_info(0).features & PERFCTR_HAS_SMT)
		skip("each thread has only one side of its core");
}

static void need_siblings(void)
{
	need_netburst();
	need_cpus(2);
	if (!(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("the cores have one thread each");
}

static uint64_t count_of(const char *event)
{
	const char *name = format("%s:u", event);

	return stat_value(STAT_CSV("-e", name, "--", workload_path("rig_loop32")), name);
}

/* Each turn of the loop has four loads and two stores, and a few more come after it. */
TEST(tagged_events_count_loads_and_stores, "")
{
	need_netburst();
	assert_between(count_of("L1-dcache-loads"), 4 * RIG_LOOP_TURNS, 4 * RIG_LOOP_TURNS + 2);
	ck_assert_uint_eq(count_of("uops_type.TAGSTORES"), 2 * RIG_LOOP_TURNS + STRING_STORES + 1);
	ck_assert_uint_gt(count_of("L1-dcache-load-misses"), RIG_LOOP_TURNS);
	ck_assert_uint_ne(count_of("dTLB-store-misses"), count_of("L1-dcache-load-misses"));
}

TEST(two_tags_of_one_kind_never_count_together, "")
{
	struct perfctr_error error;

	need_whole_cores();
	ck_assert(!perfctr_open("L1-dcache-loads,L1-dcache-stores", NULL, &error));
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_EXTRA_CONFLICT);
	ck_assert(!perfctr_open("L1-dcache-load-misses,LLC-load-misses", NULL, &error));
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_EXTRA_CONFLICT);
}

TEST(a_whole_core_counts_on_both_sides_what_each_event_counts_alone, "")
{
	static const char *const events[] = {
		"instructions",
		"instr_retired",
		"cycles",
		"IOQ_active_entries.OWN",
		"cache-misses",
		"branches",
		"tc_ms_xfer",
		"TC_misc",
		"uop_queue_writes.FROM_ROM",
		"memory_complete.LSC",
		"packed_SP_uop.TAG0",
		"branch_retired.MMTP",
		"resource_stall",
	};
	const char *list = "task-clock", *csv;

	need_whole_cores();
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		list = format("%s,%s:u", list, events[i]);
	csv = STAT_CSV("--strict", "-e", list, "--", workload_path("rig_loop32"));
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		uint64_t alone = count_of(events[i]);

		ck_assert_uint_gt(alone, 0);
		ck_assert_msg(stat_value(csv, format("%s:u", events[i])) == alone,
			      "%s differs in %s", events[i], csv);
	}
}

struct sibling {
	int cpu;
	const char *events;
	const struct perfctr_options *options;
	unsigned long loop;
	pthread_barrier_t *barrier;
	struct perfctr_table *table;
};

/* Both sets are started before either loop begins, and until both have ended. */
static void *count_on_sibling(void *argument)
{
	struct sibling *sibling = argument;
	struct perfctr *set;

	pin_to_cpu(sibling->cpu);
	set = lib_open(sibling->events, sibling->options);
	perfctr_start(set);
	pthread_barrier_wait(sibling->barrier);
	spin(sibling->loop);
	pthread_barrier_wait(sibling->barrier);
	perfctr_stop(set);
	perfctr_read_table(set, PERFCTR_SPLIT_NONE, &sibling->table);
	return NULL;
}

/* The two need the same units, and the second one samples, so each must get its own interrupts. */
TEST_LOOP(siblings_count_their_own_events_at_the_same_time, "smt", 2)
{
	pthread_barrier_t barrier;
	struct sibling first = { _i, "cycles:u,branches:u", NULL, 50 * LOOP, .barrier = &barrier };
	struct sibling second = { !_i, "instructions:u,cycles:u", OPTIONS(.period = 10 * LOOP),
				  80 * LOOP, .barrier = &barrier };
	pthread_t thread;

	need_siblings();
	pthread_barrier_init(&barrier, NULL, 2);
	ck_assert_int_eq(pthread_create(&thread, NULL, count_on_sibling, &second), 0);
	count_on_sibling(&first);
	pthread_join(thread, NULL);
	assert_between(first.table->values[0].count, 50 * LOOP, 50 * LOOP + CALL_SLACK);
	assert_between(first.table->values[1].count, 25 * LOOP, 25 * LOOP + CALL_SLACK);
	for (int i = 0; i < 2; i++) {
		assert_between(second.table->values[i].count, 80 * LOOP, 80 * LOOP + CALL_SLACK);
		ck_assert_uint_eq(second.table->values[i].samples, 8);
	}
}

TEST(a_thread_keeps_its_count_when_it_moves_between_siblings, "smt")
{
	struct perfctr *set;

	need_siblings();
	set = lib_open("instructions:u", NULL);
	for (int i = 0; i < 6; i++) {
		pin_to_cpu(i % 2);
		lib_count_loop(set, LOOP);
	}
	assert_between(lib_first_value(set), 6 * LOOP, 6 * LOOP + CALL_SLACK);
}

TEST(events_that_see_both_threads_are_refused, "smt")
{
	struct perfctr_error error;

	need_siblings();
	ck_assert(!perfctr_open("x87_FP_uop", NULL, &error));
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_SMT_UNSAFE);
	ck_assert(!perfctr_open("packed_SP_uop.TAG0", NULL, &error));
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_SMT_UNSAFE);
}

TEST(a_sibling_that_comes_and_goes_leaves_our_registers_alone, "smt")
{
	struct perfctr *set;

	need_siblings();
	pin_to_cpu(0);
	set = lib_open("instructions:u", NULL);
	perfctr_start(set);
	for (int i = 0; i < 2; i++) {
		uint64_t before = lib_first_value(set);

		set_cpu_online(1, i);
		spin(LOOP);
		assert_between(lib_first_value(set) - before, LOOP, LOOP + LOOP / 10);
	}
}

TEST(a_set_that_has_the_whole_core_gives_way_to_a_sibling, "smt")
{
	struct perfctr_snapshot snapshot;
	struct perfctr *whole, *half;

	need_siblings();
	for (int cpu = online_cpus() - 1; cpu > 0; cpu -= 2)
		set_cpu_online(cpu, false);
	pin_to_cpu(0);
	whole = lib_open("instructions:u,instr_retired:u", NULL);
	lib_count_loop(whole, LOOP);
	ck_assert_int_eq(perfctr_read(whole, &snapshot), 0);
	ck_assert_uint_eq(snapshot.stamp.marks, 0);
	assert_between(snapshot.value[1], LOOP, LOOP + CALL_SLACK);

	perfctr_start(whole);
	set_cpu_online(1, true);
	half = lib_open("cycles:u", NULL);
	pin_to_cpu(1);
	lib_count_loop(half, LOOP);
	assert_between(lib_first_value(half), LOOP, LOOP + CALL_SLACK);
	ck_assert_int_eq(perfctr_read(whole, &snapshot), 0);
	ck_assert_uint_eq(snapshot.stamp.marks, PERFCTR_MARK_PARTIAL);
}
