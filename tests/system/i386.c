// SPDX-License-Identifier: GPL-2.0
/* The 32-bit library and command, on a kernel of either width. */
#include <fcntl.h>
#include <perfctr.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "i386.h"
#include "raw.h"
#include "stat_helpers.h"

#define SPIN 1000000

struct perfctr *open_or_skip(const char *events, const struct perfctr_options *options)
{
	struct perfctr_error error;
	struct perfctr *set = perfctr_open(events, options, &error);

	if (!set && error.refusal.reason == PERFCTR_CANNOT_FILTER)
		skip("this CPU can't count user mode alone");
	ck_assert_msg(set, "%s: %s", events, error.message);
	return set;
}

struct perfctr *start_set(const char *events)
{
	struct perfctr *set = open_or_skip(events, NULL);
	struct perfctr_snapshot first;

	ck_assert_int_eq(perfctr_start(set), 0);
	/* The first read turns RDPMC on. */
	ck_assert_int_eq(perfctr_read(set, &first), 0);
	return set;
}

void need_rdpmc(struct perfctr *set)
{
	if (STATE_PAGE(set)->mode != PERFCTR_MODE_RDPMC)
		skip("this CPU or this mode has no RDPMC for programs");
}

static __attribute__((noinline)) struct perfctr_snapshot cost_of_spin(struct perfctr *set,
								      unsigned long instructions)
{
	struct perfctr_snapshot before, after, cost;
	int failed = perfctr_read(set, &before);

	spin(instructions);
	failed |= perfctr_read(set, &after);
	ck_assert(!failed && !perfctr_diff(&before, &after, &cost));
	return cost;
}

/* A switch in the middle of a read makes it start again, which costs more. */
static uint64_t least_cost(struct perfctr *set, unsigned int event, unsigned long instructions)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t cost = cost_of_spin(set, instructions).value[event];

		least = cost < least ? cost : least;
	}
	return least;
}

TEST(reads_count_a_loop_exactly, "cpu")
{
	struct perfctr *set;

	need_pmu();
	set = start_set("instructions:u,branches:u");
	assert_count(least_cost(set, 0, 2 + SPIN) - least_cost(set, 0, 2), SPIN);
	assert_count(least_cost(set, 1, 2 + SPIN) - least_cost(set, 1, 2), SPIN / 2);
}

TEST(the_inline_read_needs_no_call, "cpu")
{
	struct perfctr *set;
	uint64_t by_ioctl;
	struct perfctr_snapshot by_page;

	need_pmu();
	set = start_set("instructions:u");
	need_rdpmc(set);
	assert_count_between(least_cost(set, 0, 2), 3, 60);

	by_ioctl = raw_value(perfctr_fd(set), 0);
	perfctr_read(set, &by_page);
	assert_between(by_page.value[0], by_ioctl + 1, raw_value(perfctr_fd(set), 0));
}

/* The thread's own set takes the counter, so RDPMC would give this thread's counts. */
static void *read_twice(void *set)
{
	start_set("instructions:u");
	return (void *)(uintptr_t)cost_of_spin(set, SPIN).value[0];
}

TEST(another_thread_reads_the_owners_counts, "cpu")
{
	struct perfctr *set;
	pthread_t thread;
	void *cost;

	need_pmu();
	set = start_set("instructions:u");
	ck_assert_int_eq(pthread_create(&thread, NULL, read_twice, set), 0);
	ck_assert_int_eq(pthread_join(thread, &cost), 0);
	assert_between((uintptr_t)cost, 0, SPIN / 10);
}

/* The page scales the TSC with a product that is wider than any register. */
TEST(a_clock_on_the_page_agrees_with_the_kernel, "cpu")
{
	struct perfctr *set = start_set("task-clock");
	struct perfctr_snapshot by_page;

	for (int i = 0; i < 100; i++) {
		uint64_t before = raw_value(perfctr_fd(set), 0);

		perfctr_read(set, &by_page);
		assert_between(by_page.value[0], before, raw_value(perfctr_fd(set), 0));
		spin(SPIN / 10);
	}
	ck_assert_uint_gt(by_page.value[0], 0);
}

/* Before SSE2 there is no LFENCE, and the meter must serialise in another way. */
TEST(the_meter_measures_ten_instructions, "cpu")
{
	need_pmu();
	start_set("instructions:u");
	assert_contains(RUN_OK(example_path("microbench")).out, "10 multiplies  10 instructions");
}

TEST(a_serialized_read_works_without_a_pmu, "cpu")
{
	struct perfctr *set = start_set("context-switches");
	struct perfctr_snapshot snapshot;

	usleep(20000);
	ck_assert_int_eq(perfctr_read_serialized(set, &snapshot), 0);
	ck_assert_uint_gt(snapshot.value[0], 0);
}

TEST_LOOP(stat_counts_static_programs_exactly, "cpu", 3)
{
	static const char *const programs[] = { "loop32", "loop_threads", "loop_children" };

	need_pmu();
	perfctr_close(open_or_skip("instructions:u", NULL));
	assert_count(stat_value(STAT_CSV("-e", "instructions:u", "--", workload_path(programs[_i])),
				"instructions:u"),
		     _i ? LOOP_FAMILY_INSTRUCTIONS : LOOP_INSTRUCTIONS);
}

TEST(the_harness_counts_its_loop_exactly, "cpu")
{
	int fd;

	need_pmu();
	fd = perfctr_fd(open_or_skip("instructions:u", NULL));
	raw_count_loop(fd, SPIN);
	assert_count(raw_value(fd, 0), SPIN);
}

TEST(stat_appends_to_a_file_of_5_gib, "cpu")
{
	const off_t size = 5LL << 30;
	char *path = temp_path("large"), tail[512] = "";
	int fd = open(path, O_RDWR | O_CREAT, 0644);

	ck_assert_int_eq(ftruncate(fd, size), 0);
	assert_status(RUN_TOOL("stat", "--append", "-o", path, "-e", "page-faults", "--",
			       workload_path("exit")),
		      0);
	ck_assert_int_gt(pread(fd, tail, sizeof(tail) - 1, size), 0);
	assert_contains(tail, "page-faults");
}

TEST(record_samples_by_the_clock, "cpu")
{
	char *data = temp_path("perf.data");
	struct command record = RUN_TOOL("record", "-e", "cpu-clock", "-o", data, "--",
					 workload_path("hotspots"), "split", "400000000");

	assert_status(record, 0);
	assert_contains(record.err, " samples");
	ck_assert_ptr_null(strstr(record.err, " 0 samples"));
	need_program("perf");
	assert_contains(RUN_OK("perf", "report", "--stdio", "--sort", "sym", "-i", data).out,
			"heavy");
}
