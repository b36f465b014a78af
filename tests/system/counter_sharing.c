// SPDX-License-Identifier: GPL-2.0
/* Sets that would not fit otherwise use one counter for an event that they count alike. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"
#include "sampler.h"
#include "stat_helpers.h"

#define SETS 3

static void need_sharing(void)
{
	const char *type = raw_info(0).cpu_type;

	need_direct("counters of its own to share");
	if (strstr(type, "nehalem") || strstr(type, "westmere"))
		skip("sets share no counters on Nehalem and Westmere");
}

/* Each such set takes every general counter, so a second one can only share them. */
static struct perfctr_config filling(struct perfctr_event event)
{
	return copies_of(event, general_counters());
}

static void assert_totals(int fd, uint64_t expected)
{
	struct perfctr_snapshot snapshot = raw_read(fd);

	ck_assert_uint_eq(snapshot.stamp.marks, 0);
	for (unsigned int i = 0; i < snapshot.stamp.nr_events; i++)
		assert_count(snapshot.value[i], expected);
}

/*
 * Each character toggles set 0, 1 or 2, resets it (a to c), or closes it and opens another (A to
 * C). After each, the puppet runs, and every set must have exactly what it was started for.
 */
static void follow_script(const char *script, struct perfctr_event event, uint64_t instructions)
{
	struct puppet *puppet = puppet_process();
	struct perfctr_config config = on_thread(puppet->tid, 0, filling(event));
	uint64_t expected[SETS] = {}, each;
	bool started[SETS] = {};
	int fd[SETS];

	fd[0] = raw_create(config);
	raw_start(fd[0]);
	puppet_run(puppet, instructions);
	each = raw_value(fd[0], 0);
	ck_assert_uint_ge(each, instructions / 2 - 10);
	close(fd[0]);

	for (int set = 0; set < SETS; set++)
		fd[set] = raw_create(config);
	for (; *script; script++) {
		int set = *script - (*script >= 'a' ? 'a' : *script >= 'A' ? 'A' : '0');

		if (*script >= 'a') {
			raw_reset(fd[set]);
			expected[set] = 0;
		} else if (*script >= 'A') {
			close(fd[set]);
			fd[set] = raw_create(config);
			expected[set] = started[set] = 0;
		} else {
			(started[set] ? raw_stop : raw_start)(fd[set]);
			started[set] = !started[set];
		}
		puppet_run(puppet, instructions);
		for (set = 0; set < SETS; set++) {
			expected[set] += started[set] * each;
			assert_totals(fd[set], expected[set]);
		}
	}
}

TEST(each_has_its_exact_total_as_the_others_start_stop_reset_and_close, "cpu")
{
	need_rig("every run of the loop must count the same");
	need_sharing();
	follow_script("01201a0b2A0B12cC2A1", USER_BRANCHES, LOOP);
}

/* A counter interrupts after 2^39 events at most. */
TEST(each_has_its_exact_total_across_overflows, "cpu")
{
	const uint64_t events_in_a_step = 3ULL << 39;

	need_sharing();
	if (raw_info(0).core[0].general_width < 48)
		skip("with counters of 40 bits, the fast event is too slow for this");
	follow_script("0120a0B1A", RIG_FAST_EVENT, events_in_a_step / rig_fast_rate());
}

TEST_LOOP(a_thread_and_a_cpu_share_whichever_comes_first, "cpu", 2)
{
	int cpus = -1, thread;

	need_root();
	need_sharing();
	if (_i)
		cpus = raw_create(on_cpus(0, filling(USER_BRANCHES)));
	thread = raw_create(filling(USER_BRANCHES));
	if (!_i)
		cpus = raw_create(on_cpus(0, filling(USER_BRANCHES)));
	raw_start(cpus);
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		pin_to_cpu(cpu);
		raw_reset(thread);
		raw_count_loop(thread, 10 * LOOP);
		assert_totals(thread, RAW_LOOP_BRANCHES(10 * LOOP));
	}
	raw_stop(cpus);
	ck_assert_uint_ge(raw_value(cpus, 0), online_cpus() * RAW_LOOP_BRANCHES(10 * LOOP));
	ck_assert_uint_eq(raw_read(cpus).stamp.marks, 0);
}

TEST(the_page_of_a_set_that_shares_gives_its_own_total, "cpu")
{
	const volatile struct perfctr_state *state;
	struct perfctr_snapshot snapshot;
	int outer, inner;

	need_sharing();
	outer = raw_create(filling(USER_BRANCHES));
	inner = raw_create(filling(USER_BRANCHES));
	state = raw_map_state(inner);
	raw_start(outer);
	spin(10 * LOOP);
	raw_start(inner);
	raw_read(inner);
	spin(2 * LOOP);
	raw_stop(outer);
	spin(2 * LOOP);
	read_state(inner, state, &snapshot);
	assert_count_between(snapshot.value[0], 2 * LOOP, 2 * LOOP + 1000);
	assert_count_between(raw_value(outer, 0), 6 * LOOP, 6 * LOOP + 1000);
}

static void count_and_find_no_rdpmc(void *unused __attribute__((unused)))
{
	struct perfctr_snapshot snapshot;
	const volatile struct perfctr_state *state;
	int fd;

	become_member();
	fd = raw_create(filling(USER_BRANCHES));
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	ck_assert(!read_state(fd, state, &snapshot) && !rdpmc_is_allowed());
	assert_between(snapshot.value[0], 1, LOOP);
}

TEST(a_member_who_shares_with_a_cpu_set_gets_no_rdpmc, "")
{
	need_root();
	need_sharing();
	if (rdpmc_is_allowed())
		skip("RDPMC is on for everybody");
	raw_start(raw_create(on_cpus(0, filling(USER_BRANCHES))));
	spin(10 * LOOP);
	run_in_child(count_and_find_no_rdpmc, NULL);
}

TEST(another_mode_a_period_or_another_event_is_refused_with_the_holder, "cpu")
{
	struct perfctr_event others[] = {
		flagged(PERFCTR_EVENT_KERNEL, USER_BRANCHES),
		every(PERIOD, USER_BRANCHES),
		USER_BRANCH_MISSES,
	};

	need_root();
	need_sharing();
	raw_create(filling(USER_BRANCHES));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		ck_assert_int_eq(assert_refused(raw_config(&others[i], 1), ENOSPC,
						PERFCTR_NO_COUNTER)
					 .detail,
				 getpid());
}

TEST(stat_of_the_machine_and_of_two_commands_count_the_default_events_together, "")
{
	char *outputs[3] = { temp_path("machine"), temp_path("outer"), temp_path("inner") };

	need_root();
	need_sharing();
	RUN_OK(tool_path(), "stat", "-x,", "-o", outputs[0], "-a", tool_path(), "stat", "-x,", "-o",
	       outputs[1], tool_path(), "stat", "-x,", "-o", outputs[2], workload_path("loop"));
	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		char *csv = read_file(outputs[i]);

		ck_assert_msg(!strstr(csv, "not counted") && !strstr(csv, "estimated"), "%s", csv);
		ck_assert_uint_ge(stat_value(csv, "instructions"), LOOP_INSTRUCTIONS);
		ck_assert_uint_ge(stat_value(csv, "branches"), LOOP_INSTRUCTIONS / 2 - 10);
	}
}
