// SPDX-License-Identifier: GPL-2.0
/* The profiles that perf shows of `perfctr record`'s files. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording.h"

#define INSTRUCTIONS "-e", "instructions:u", "-c", "100000"

TEST(perf_report_shows_a_pie_split_75_to_25_within_a_point, "")
{
	struct recording recording;
	const char *report;

	need_pmu();
	become_member();
	recording = RECORD("-e", "instructions", "-c", "100000", HOTSPOTS, "split", "100000000");
	ck_assert_str_eq(
		recording.command.err,
		format("perfctr: %lu samples, 0 lost, 0 throttled; view with: perf report -i %s\n",
		       recording.samples, recording.path));
	report = REPORT("comm,dso,sym");
	assert_contains(report, "of event 'instructions:u'");
	assert_share(report, "hotspots +hotspots +\\[.\\] heavy", 74, 76);
	assert_share(report, "hotspots +hotspots +\\[.\\] light", 24, 26);
}

TEST(a_period_of_100000_over_100_million_instructions_records_1000_samples, "cpu")
{
	need_pmu();
	assert_between(RECORD(INSTRUCTIONS, workload_path("loop_long")).samples, 999, 1001);
}

TEST(the_default_event_is_cycles_or_with_no_pmu_the_clock, "cpu")
{
	bool pmu = raw_info(PERFCTR_INFO_PROBE).lease.reason == PERFCTR_OK;
	struct recording recording = RECORD(HOTSPOTS, "split", "1000000000");
	const char *report = REPORT("sym");

	ck_assert_int_eq(!strstr(recording.command.err, "sampling cpu-clock instead"), pmu);
	assert_contains(report, pmu ? "of event 'cycles" : "of event 'cpu-clock");
	ck_assert_double_eq_tol(share(report, "heavy") / share(report, "heavy|light"), 0.75, 0.15);
}

TEST(symbols_resolve_in_a_closed_library_a_thread_and_short_lived_children, "")
{
	const char *report;

	need_pmu();
	RECORD(INSTRUCTIONS, HOTSPOTS, "plugin", "4000000", "thread", "2000000", "child", "2000000",
	       "exec", "2000000");
	report = REPORT("comm,dso,sym");
	assert_share(report, "hotspots +libplugin.so +\\[.\\] plugin_work", 35, 42);
	assert_share(report, "worker +hotspots +\\[.\\] in_thread", 17, 22);
	assert_share(report, "hotspots +hotspots +\\[.\\] in_child", 17, 22);
	assert_share(report, "hotspots +hotspots +\\[.\\] (heavy|light)", 17, 22);
	assert_share(report, "unknown", 0, 0);
}

TEST(symbols_resolve_in_a_program_that_a_shell_runs_for_a_millisecond, "")
{
	need_pmu();
	RECORD(INSTRUCTIONS, "sh", "-c", "for i in 1 2 3 4 5; do \"$0\" split 1000000; done",
	       HOTSPOTS);
	assert_between(count_lines(SCRIPT("comm,ip,sym"), "hotspots .* (heavy|light)$"), 45, 55);
}

static size_t functions_of_the_module(const char *script)
{
	char *rest = RUN_OK("sed", "-n", "s/^[^ ]* [tT] \\(.*\\)\t\\[perfctr\\]$/\\1/p",
			    "/proc/kallsyms")
			     .out;
	const char *name;
	size_t nr = 0;

	while ((name = strtok_r(rest, "\n", &rest)))
		nr += !!strstr(script, format(" %s\n", name));
	return nr;
}

TEST(symbols_resolve_in_the_kernel_and_its_modules, "")
{
	const char *script;

	need_pmu();
	need_root();
	/* With a period shorter than the handler, every sample of a burst would hit one place. */
	RECORD("-e", "instructions:k", "-c", "50021", "-g", HOTSPOTS, "syscalls", "60000");
	script = PERF("script", "--show-mmap-events", "-F", "ip,sym,dso");
	ck_assert_uint_gt(count_lines(script, "_sys_getppid.* \\(.*(kallsyms|vmlinux)"), 10);
	ck_assert_uint_gt(count_lines(script, "getppid.* \\(.*libc"), 100);
	ck_assert_uint_eq(count_lines(script, "PERF_RECORD_MMAP .*\\[perfctr\\]"), 1);

	/* This command spends some of its time in the module. */
	RECORD("-e", "instructions:k", "-c", "10007", tool_path(), "stat", "-r", "10", "-e",
	       "task-clock", "true");
	ck_assert_uint_ge(functions_of_the_module(SCRIPT("ip,sym")), 2);
}

TEST(call_graphs_show_the_right_stacks, "")
{
	const char *report;

	need_pmu();
	RECORD(INSTRUCTIONS, "-g", HOTSPOTS, "split", "40000000");
	report = PERF("report", "--stdio", "--no-children", "-g", "folded,0,caller");
	assert_share(report, "main;outer;heavy$", 73, 76);
	assert_share(report, "main;outer;light$", 23, 26);
	assert_share(PERF("report", "--stdio", "--children", "-g", "none"), "\\[.\\] outer", 98,
		     100);
}

TEST(perf_script_shows_the_stacks_of_a_32_bit_program, "")
{
	char *script, *to;

	need_pmu();
	RECORD(INSTRUCTIONS, "--call-graph", "fp", workload_path("frames32"));
	script = SCRIPT("ip,sym");
	/* A frame's line starts with a tab: join each sample's. */
	for (to = script; (to = strstr(to, "\n\t"));)
		*to = ' ';
	assert_between(count_lines(script,
				   " inner\\s+\\w+ middle\\s+\\w+ outer\\s+\\w+ _start\\s*$"),
		       199, 201);
}

TEST(two_events_on_two_cpus_come_out_in_time_order_under_their_names, "")
{
	size_t nr[2][2] = { { 0 } }, total = 0;
	struct recording recording;
	double time, last = 0;
	char *rest, *line, name[64];
	unsigned int cpu;

	need_pmu();
	need_cpus(2);
	recording = RECORD(
		"-e", "instructions:u,branches:u", "-c", "100000", "-m", "16", "sh", "-c",
		"for c in 0 1; do \"$0\" cpu $c split 200000000 sleep 600 split 4000000 & done; wait",
		HOTSPOTS);
	rest = PERF("script", "--ns", "-F", "cpu,time,event");
	while ((line = strtok_r(rest, "\n", &rest))) {
		if (sscanf(line, " [%u] %lf: %63s", &cpu, &time, name) != 3 || time < last)
			ck_abort_msg("after %.9f: %s", last, line);
		if (cpu < 2 && !strcmp(name, "instructions:u:"))
			nr[cpu][0]++;
		if (cpu < 2 && !strcmp(name, "branches:u:"))
			nr[cpu][1]++;
		last = time;
		total++;
	}
	ck_assert_uint_eq(total, recording.samples);
	for (cpu = 0; cpu < 2; cpu++) {
		assert_between(nr[cpu][0] + recording.lost, 2030, 2060 + recording.lost);
		assert_between(nr[cpu][1] + recording.lost, 200, 210 + recording.lost);
	}
	ck_assert_uint_eq(count_lines(PERF("report", "--stats"), "FINISHED_ROUND events: +1 "), 0);
}

/* By process, by thread and by CPU, with what was mapped before and what is mapped later. */
TEST_LOOP(a_program_that_already_runs_has_its_names, "", 3)
{
	static const char *const flags[] = { "-p", "-t", "-C" };
	struct command workload, record;
	const char *script;

	need_pmu();
	if (_i == 2)
		need_root();
	else
		become_member();
	workload = start_command(ARGV(HOTSPOTS, "cpu", "0", "await", format("%d", SIGUSR1), "split",
				      "8000000", "plugin", "4000000"),
				 NULL);
	await_ready(&workload);
	record = start_command(ARGV(tool_path(), "record", "-o", RECORDING_PATH, INSTRUCTIONS,
				    flags[_i], format("%d", _i == 2 ? 0 : workload.pid)),
			       NULL);
	await_recording(1);
	kill(workload.pid, SIGUSR1);
	finish_command(&workload);
	if (_i == 2)
		kill(record.pid, SIGINT);
	finish_command(&record);
	recorded(assert_status(record, 0));

	script = SCRIPT("comm,ip,sym");
	assert_between(count_lines(script, "hotspots .* heavy$"), 58, 62);
	assert_between(count_lines(script, "hotspots .* plugin_work$"), 38, 42);
}

TEST(all_cpus_are_sampled_while_a_command_runs, "")
{
	const char *script;

	need_pmu();
	need_root();
	need_cpus(2);
	RECORD(INSTRUCTIONS, "-a", HOTSPOTS, "cpu", "0", "split", "4000000", "cpu", "1", "plugin",
	       "2000000");
	script = SCRIPT("comm,cpu,ip,sym");
	assert_between(count_lines(script, "hotspots +\\[000\\] .* heavy$"), 29, 31);
	assert_between(count_lines(script, "hotspots +\\[001\\] .* plugin_work$"), 19, 21);
}

TEST(no_inherit_leaves_children_out, "")
{
	need_pmu();
	assert_between(RECORD(INSTRUCTIONS, "-i", HOTSPOTS, "child", "9000000", "split", "2000000")
			       .samples,
		       20, 25);
}

TEST(page_faults_are_recorded_with_their_addresses, "")
{
	struct recording recording = RECORD("-e", "page-faults:u", "-c", "1", "-d", HOTSPOTS,
					    "touch", "100");
	uint64_t area = strtoull(recording.command.out, NULL, 16);
	const char *script = SCRIPT("addr");

	for (uint64_t page = 0; page < 100; page++)
		assert_contains(script, format(" %lx\n", area + page * 4096));
}

TEST(an_unprivileged_recording_holds_no_kernel_address, "")
{
	const char *dump;

	need_pmu();
	become_member();
	ck_assert_uint_gt(RECORD("-c", "1009", "-g", HOTSPOTS, "syscalls", "20000").samples, 50);
	dump = PERF("script", "--show-mmap-events", "-G", "-F", "ip");
	ck_assert_uint_eq(count_lines(dump, "ffff[0-9a-f]{12}"), 0);
}
