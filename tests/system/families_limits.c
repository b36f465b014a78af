// SPDX-License-Identifier: GPL-2.0
/* Sampling and perf on the older CPUs, and what their counters can't do. */
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "families_cpus.h"
#include "stat_helpers.h"

#define LOOP 4000000
#define PERIOD 100000

static struct perfctr_error refusal_of(const char *event, const struct perfctr_options *options)
{
	struct perfctr_error error;

	ck_assert_msg(!perfctr_open(event, options, &error), "%s was accepted", event);
	return error;
}

static struct perfctr_value value_of(struct perfctr *set)
{
	struct perfctr_table *table;

	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_NONE, &table), 0);
	return table->values[0];
}

TEST(one_mode_alone_is_refused_where_the_counters_have_no_modes, "")
{
	struct perfctr_error error;

	if (need_old_cpu(0)->traits & HAS_MODES)
		skip("these counters have modes");
	ck_assert_uint_eq(refusal_of("instructions:k", NULL).refusal.reason, PERFCTR_CANNOT_FILTER);
	become_member();
	error = refusal_of("instructions", NULL);
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_CANNOT_FILTER);
	assert_contains(error.message, "needs root or CAP_PERFMON");
}

TEST(hardware_events_sample_each_period_or_are_refused, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *event = in_user_mode(cpu, "instructions");
	struct perfctr_value value;
	struct perfctr *set;

	if (!(cpu->traits & HAS_INTERRUPT)) {
		struct perfctr_error error = refusal_of(event, OPTIONS(.period = PERIOD));

		ck_assert_uint_eq(error.refusal.reason, PERFCTR_CANNOT_SAMPLE);
		assert_contains(error.message, "raise no interrupt");
		return;
	}
	set = lib_open(event, OPTIONS(.period = PERIOD));
	lib_count_loop(set, LOOP);
	value = value_of(set);
	assert_between(value.count, LOOP, LOOP + CALL_SLACK);
	ck_assert_uint_eq(value.samples, LOOP / PERIOD);
}

/* The handler's own instructions overflow the counter while it is being reloaded or stopped. */
TEST(kernel_mode_samples_add_up_to_their_count, "")
{
	struct perfctr_value value;
	struct perfctr *set;
	uint64_t executed;

	need_old_cpu(HAS_INTERRUPT);
	pin_to_cpu(0);
	set = lib_open("instructions", OPTIONS(.period = 5003));
	executed = executed_here();
	for (int i = 0; i < 2000; i++)
		lib_count_loop(set, 100 + 2 * i);
	executed = executed_here() - executed;
	value = value_of(set);
	assert_between(value.count, 2000 * 2000, executed);
	assert_between(value.samples + value.throttled, value.count / 5003 - 1, value.count / 5003);
	ck_assert_uint_gt(value.samples, 0);
}

TEST(the_clock_samples_on_every_cpu, "")
{
	struct perfctr *set;

	need_old_cpu(0);
	set = lib_open("cpu-clock", OPTIONS(.period = 1000000));
	while (value_of(set).count < 100000000)
		lib_count_loop(set, 10 * LOOP);
	assert_between(value_of(set).samples, 3, value_of(set).count / 1000000);
}

TEST(record_falls_back_to_the_clock_with_no_interrupt, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	struct command record = RUN_OK(tool_path(), "record", "-o", temp_path("perf.data"), "--",
				       workload_path("loop_long"));

	ck_assert_int_eq(!strstr(record.err, "sampling cpu-clock instead"),
			 !!(cpu->traits & HAS_INTERRUPT));
	ck_assert(!strstr(record.err, ": 0 samples"));
}

static double share_of(const char *report, const char *symbol)
{
	const char *line = strstr(report, symbol);
	double share = 0;

	ck_assert_msg(line, "no %s in:\n%s", symbol, report);
	while (line > report && line[-1] != '\n')
		line--;
	ck_assert(sscanf(line, "%lf%%", &share) == 1);
	return share;
}

TEST(perf_reports_a_recording_rightly, "")
{
	const char *file = temp_path("perf.data");
	struct command report;

	need_old_cpu(HAS_INTERRUPT);
	assert_contains(RUN_OK(tool_path(), "record", "-o", file, "-e", "instructions:u", "-c",
			       "100000", "--", workload_path("hotspots"), "split", "40000000")
				.err,
			"0 lost, 0 throttled");
	report = RUN_OK("perf", "report", "--stdio", "--sort", "sym", "-i", file);
	assert_contains(report.out, "of event 'instructions:u'");
	ck_assert_double_eq_tol(share_of(report.out, "[.] heavy"), 74.5, 1.5);
	ck_assert_double_eq_tol(share_of(report.out, "[.] light"), 25, 1);
}

static int open_perf_event(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.exclude_kernel = true };

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static void assert_perf_counts(int fd)
{
	uint64_t before, after;

	ck_assert_int_ge(fd, 0);
	ck_assert_int_eq(read(fd, &before, sizeof(before)), sizeof(before));
	spin(LOOP);
	ck_assert_int_eq(read(fd, &after, sizeof(after)), sizeof(after));

	/* On NetBurst, perf's own counts are wrong after a switch. */
	ck_assert_uint_ge(after - before, is_netburst(need_old_cpu(0)) ? 1 : LOOP);
}

TEST(the_lease_keeps_perf_out_and_they_follow_each_other, "")
{
	struct perfctr *set;
	int fd;

	need_old_cpu(HAS_PERF);
	for (int i = 0; i < 2; i++) {
		set = lib_open("instructions:u,branches:u", OPTIONS(.flags = PERFCTR_SET_DIRECT));
		ck_assert_int_eq(open_perf_event(), -1);
		ck_assert_int_eq(errno, EBUSY);
		lib_count_loop(set, LOOP);
		assert_between(lib_first_value(set), LOOP, LOOP + CALL_SLACK);
		perfctr_close(set);

		fd = open_perf_event();
		assert_perf_counts(fd);
		close(fd);
	}
}

TEST(shared_mode_counts_through_perf_or_says_that_it_has_no_driver, "")
{
	const struct old_cpu *cpu = need_old_cpu(0);
	const char *csv;

	set_setting(LEASE_PARAMETER, "never");
	if (!(cpu->traits & HAS_PERF) || strstr(raw_info(0).cpu_type, "pentium4")) {
		struct perfctr_error error = refusal_of("instructions", NULL);

		ck_assert_uint_eq(error.refusal.reason, PERFCTR_NO_PERF_DRIVER);
		assert_contains(error.message, "driver for this CPU");
		return;
	}
	ck_assert(in_shared_mode());
	for (int i = 0; i < 2; i++) {
		csv = STAT_CSV("-e", "instructions:u,cycles:u", "--",
			       workload_path("loop_children"));
		ck_assert_uint_eq(stat_value(csv, "instructions:u"), LOOP_FAMILY_INSTRUCTIONS);
		ck_assert_uint_eq(stat_value(csv, "cycles:u"), LOOP_FAMILY_INSTRUCTIONS);
	}
}

/* perf follows only 32 bits of a P6's counter, and with no interrupt nothing else would read them. */
TEST(shared_mode_follows_a_wrapping_counter_with_no_interrupt, "")
{
	struct perfctr *set;
	uint64_t rate;

	if (need_old_cpu(HAS_PERF)->traits & HAS_INTERRUPT)
		skip("these counters interrupt");
	set = lib_open("UOPS_RETIRED:u", OPTIONS(.flags = PERFCTR_SET_SHARED));
	lib_count_loop(set, LOOP);
	rate = lib_first_value(set) / LOOP;
	ck_assert_uint_ge(rate, 2);
	perfctr_start(set);
	spin_long((5ULL << 30) / rate & ~1ULL);
	assert_between(lib_first_value(set), 5ULL << 30, (5ULL << 30) + 2 * rate * LOOP);
}

static int status_after_rdtsc(void)
{
	pid_t child = fork();

	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){});
		signal(SIGSEGV, _exit);
		asm volatile("rdtsc" : : : "eax", "edx");
		_exit(0);
	}
	return wait_status(child);
}

TEST(a_winchips_tsc_is_out_of_use_during_the_lease_and_whole_after_it, "")
{
	struct perfctr *set;

	if (strncmp(need_old_cpu(0)->type, "winchip", strlen("winchip")))
		skip("only a WinChip makes its TSC of the counters");
	ck_assert_uint_eq(refusal_of("tsc", NULL).refusal.reason, PERFCTR_UNSUPPORTED_EVENT);
	set = lib_open("cycles,instructions,task-clock", NULL);
	lib_count_loop(set, LOOP);
	ck_assert_uint_ge(lib_first_value(set), LOOP);
	ck_assert_int_eq(status_after_rdtsc(), SIGSEGV);
	perfctr_close(set);
	ck_assert_int_eq(status_after_rdtsc(), 0);
}
