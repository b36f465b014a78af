// SPDX-License-Identifier: GPL-2.0
/* Counting on the older CPUs, from the Pentium to NetBurst. */
#include <pthread.h>
#include <unistd.h>

#include "families_cpus.h"
#include "stat_helpers.h"

#define LOOP 4000000
#define WRAPS 3

TEST(info_names_the_cpu_and_what_its_counters_lack, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	struct perfctr_info info = raw_info(PERFCTR_INFO_PROBE);
	const char *out = RUN_OK(tool_path(), "info").out;

	ck_assert_str_eq(info.cpu_type, cpu->type);
	ck_assert_str_eq(perfctr_find_cpu_type(NULL, NULL), cpu->type);
	ck_assert_uint_eq(info.lease.reason, PERFCTR_OK);
	ck_assert_int_eq(!(info.features & PERFCTR_LACKS_INTERRUPT),
			 !!(cpu->traits & HAS_INTERRUPT));
	ck_assert_int_eq(!(info.features & PERFCTR_LACKS_MODES), !!(cpu->traits & HAS_MODES));
	assert_contains(out, format("CPU type:         %s\n", cpu->type));
	assert_contains(out, format("General counters: %u of %u bits", cpu->counters, cpu->width));
	assert_contains(out, cpu->traits & HAS_RDPMC ? "RDPMC:            available" :
						       "this CPU lacks it, or it isn't safe here");
}

TEST(stat_counts_a_static_32_bit_loop, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *event = in_user_mode(cpu, "instructions");
	uint64_t before, count;

	pin_to_cpu(0);
	before = executed_here();
	count = stat_value(STAT_CSV("-e", event, "--", workload_path("loop32")), event);
	if (cpu->traits & HAS_MODES)
		ck_assert_uint_eq(count, LOOP_INSTRUCTIONS);
	else
		assert_between(count, LOOP_INSTRUCTIONS + 1, executed_here() - before);
}

TEST(stat_works_with_its_default_events, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *csv = STAT_CSV("--", workload_path("loop_long"));

	/* With few counters, stat may leave instructions out or let them take turns. */
	ck_assert_uint_gt(stat_value(csv, "page-faults"), 0);
	if (cpu->counters > 1)
		ck_assert_uint_gt(stat_value(csv, "instructions"), LOOP_LONG_INSTRUCTIONS / 2);
}

/* The count lies between the truth inside the two reads and the truth around them. */
TEST(both_modes_together_are_all_that_the_cpu_did, "")
{
	uint64_t counted, inside, around;
	struct perfctr *set;

	need_old_cpu(0);
	pin_to_cpu(0);
	set = lib_open("instructions", OPTIONS(.target = PERFCTR_TARGET_CPUS, .cpus = "0"));
	lib_count_loop(set, 2);
	ck_assert_int_eq(perfctr_start(set), 0);
	around = executed_here();
	counted = lib_first_value(set);
	inside = executed_here();
	spin(20 * LOOP);
	inside = executed_here() - inside;
	counted = lib_first_value(set) - counted;
	around = executed_here() - around;
	assert_between(counted, inside, around);
}

TEST(a_total_that_passes_the_counters_width_several_times_is_right, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	uint64_t rate = fast_rate(cpu), loop = (WRAPS * (1ULL << cpu->width)) / rate + LOOP;
	struct perfctr *set = lib_open(in_user_mode(cpu, cpu->fast_event), NULL);
	uint64_t before, total;

	pin_to_cpu(0);
	before = executed_here();
	perfctr_start(set);
	spin_long(loop);
	perfctr_stop(set);
	total = lib_first_value(set);
	ck_assert_uint_eq(total % rate, 0);
	assert_own_count(cpu, total / rate, loop, executed_here() - before);
}

#define TURNS 20

struct worker {
	const char *event;
	unsigned long each_turn;
	uint64_t count;
	pthread_barrier_t *barrier;
};

/* The barrier makes the two take turns with their sets started. */
static void *work(void *argument)
{
	struct worker *worker = argument;
	struct perfctr *set = lib_open(worker->event, NULL);

	perfctr_start(set);
	for (int turn = 0; turn < TURNS; turn++) {
		spin(worker->each_turn);
		pthread_barrier_wait(worker->barrier);
	}
	perfctr_stop(set);
	worker->count = lib_first_value(set);
	return NULL;
}

TEST(two_threads_on_one_cpu_count_their_own_events, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	pthread_barrier_t barrier;
	struct worker first = { in_user_mode(cpu, "instructions"), LOOP / 4, .barrier = &barrier };
	struct worker second = { in_user_mode(cpu, cpu->fast_event), LOOP, .barrier = &barrier };
	uint64_t executed, others;
	pthread_t thread;

	pin_to_cpu(0);
	pthread_barrier_init(&barrier, NULL, 2);
	executed = executed_here();
	ck_assert_int_eq(pthread_create(&thread, NULL, work, &second), 0);
	work(&first);
	pthread_join(thread, NULL);
	executed = executed_here() - executed;

	ck_assert_uint_eq(second.count % fast_rate(cpu), 0);
	second.count /= fast_rate(cpu);
	others = cpu->traits & HAS_MODES ? TURNS * CALL_SLACK :
					   executed - TURNS * (LOOP + LOOP / 4);
	assert_between(first.count, TURNS * LOOP / 4, TURNS * LOOP / 4 + others);
	assert_between(second.count, TURNS * LOOP, TURNS * LOOP + others);
	ck_assert_uint_le(first.count + second.count, executed);
}

TEST_LOOP(threads_and_children_are_counted, "", 2)
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *event = in_user_mode(cpu, "instructions");
	const char *program = workload_path(_i ? "loop_children" : "loop_threads");
	uint64_t before = executed_here();
	uint64_t count = stat_value(STAT_CSV("-e", event, "--", program), event);

	assert_between(count, LOOP_FAMILY_INSTRUCTIONS,
		       cpu->traits & HAS_MODES ? LOOP_FAMILY_INSTRUCTIONS :
						 executed_here() - before);
}

/* A NetBurst thread has one ESCR for instructions. In the rig, cycles count the same. */
static const char *beside_instructions(const struct old_cpu *cpu)
{
	return is_netburst(cpu) ? "cycles" : "instructions";
}

TEST(each_mode_is_counted_by_itself, "")
{
	const struct old_cpu *cpu = need_old_cpu(HAS_MODES);
	struct perfctr_snapshot snapshot;
	struct perfctr *set;
	uint64_t executed;

	pin_to_cpu(0);
	set = lib_open(format("instructions:u,%s:k", beside_instructions(cpu)), NULL);
	executed = executed_here();
	perfctr_start(set);
	spin(LOOP);
	for (int i = 0; i < 100; i++)
		syscall(SYS_getppid);
	perfctr_stop(set);
	executed = executed_here() - executed;
	ck_assert_int_eq(perfctr_read(set, &snapshot), 0);
	assert_between(snapshot.value[0], LOOP, LOOP + 2 * CALL_SLACK);
	assert_between(snapshot.value[1], 100 * 20, executed - snapshot.value[0]);
}

TEST(events_that_dont_fit_take_turns, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *event = in_user_mode(cpu, "instructions"), *list = event;
	unsigned int nr = (is_netburst(cpu) ? 2 : cpu->counters) * 2;
	struct perfctr_table *table;
	struct perfctr *set;
	uint64_t executed;

	for (unsigned int i = 1; i < nr; i++)
		list = format("%s,%s", list, event);
	pin_to_cpu(0);
	set = lib_open(list, OPTIONS(.flags = PERFCTR_SET_MULTIPLEX));
	executed = executed_here();
	lib_count_loop(set, 50 * LOOP);
	executed = executed_here() - executed;
	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_NONE, &table), 0);
	for (unsigned int i = 0; i < nr; i++) {
		ck_assert_uint_eq(table->values[i].marks, PERFCTR_MARK_ESTIMATED);
		assert_between(table->values[i].count, 1, 50 * LOOP - 1);
	}

	/* The first event and the last are in different rounds, so they add up to the loop. */
	if (!(raw_info(0).features & PERFCTR_HAS_SMT))
		assert_own_count(cpu, table->values[0].count + table->values[nr - 1].count,
				 50 * LOOP, executed);
}

TEST(a_threads_set_and_a_cpus_count_side_by_side, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *event = in_user_mode(cpu, "instructions");
	struct perfctr *wide, *own;
	uint64_t executed;

	pin_to_cpu(0);
	wide = lib_open(event, OPTIONS(.target = PERFCTR_TARGET_CPUS, .cpus = "0"));
	own = lib_open(in_user_mode(cpu, beside_instructions(cpu)), NULL);
	executed = executed_here();
	perfctr_start(wide);
	spin(LOOP);
	lib_count_loop(own, 2 * LOOP);
	spin(LOOP);
	perfctr_stop(wide);
	executed = executed_here() - executed;
	assert_own_count(cpu, lib_first_value(own), 2 * LOOP, executed - 2 * LOOP);
	assert_between(lib_first_value(wide), 4 * LOOP, executed);
}

TEST(a_running_set_is_read_by_rdpmc_only_where_that_is_safe, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	struct perfctr *set = lib_open(in_user_mode(cpu, "instructions"), NULL);
	const volatile struct perfctr_state *page = raw_map_state(perfctr_fd(set));
	struct perfctr_snapshot before, after;
	uint64_t executed;

	pin_to_cpu(0);
	perfctr_start(set);
	lib_first_value(set);
	executed = executed_here();
	perfctr_read(set, &before);
	spin(LOOP);
	perfctr_read(set, &after);
	executed = executed_here() - executed;
	assert_own_count(cpu, after.value[0] - before.value[0], LOOP, executed);
	ck_assert_uint_eq(page->mode,
			  cpu->traits & HAS_RDPMC ? PERFCTR_MODE_RDPMC : PERFCTR_MODE_IOCTL);
}
