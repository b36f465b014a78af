// SPDX-License-Identifier: GPL-2.0
/* The stacks, registers and switches in `perfctr record`'s files, as perf shows them. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "recording.h"

#define INSTRUCTIONS "-e", "instructions:u", "-c", "100000"
#define HEAVY_FROM_THE_START " heavy\\s+\\w+ outer\\s+\\w+ main\\s.* _start\\s*$"

/* A line for each sample, with all its frames. */
static const char *chains(const char *fields)
{
	char *script = PERF("script", "--no-inline", "-F", fields);

	for (char *to = script; (to = strstr(to, "\n\t"));)
		*to = ' ';
	return script;
}

/* libc has no frame pointers, so only DWARF leads from main back to _start. */
TEST(dwarf_stacks_lead_back_to_the_start_of_a_program_and_of_a_thread, "")
{
	struct recording recording;
	const char *script;
	struct stat file;

	need_pmu();
	become_member();
	recording = RECORD(INSTRUCTIONS, "--call-graph", "dwarf", HOTSPOTS, "split", "4000000",
			   "thread", "1000000");
	ck_assert_uint_eq(recording.lost, 0);
	script = chains("ip,sym");
	assert_between(count_lines(script, HEAVY_FROM_THE_START), 29, 31);
	assert_between(count_lines(script, " in_thread\\s+\\w+ \\S+\\s+\\w+ \\S+\\s*$"), 9, 11);

	/* The file leaves out the room that these shallow stacks don't fill. */
	stat(RECORDING_PATH, &file);
	if (in_rig())
		ck_assert_uint_lt(file.st_size, recording.samples * PERFCTR_DEFAULT_STACK_SIZE);
}

TEST(the_clock_and_faults_have_dwarf_stacks_too, "slow")
{
	const char *script;

	RECORD("-e", "cpu-clock:u,page-faults/period=1/u", "-F", "200", "--call-graph", "dwarf",
	       HOTSPOTS, "split", "400000000", "touch", "20");
	script = chains("event,ip,sym");
	ck_assert_uint_gt(count_lines(script, "cpu-clock.*" HEAVY_FROM_THE_START), 0);
	ck_assert_uint_ge(count_lines(script, "page-faults.* main\\s.* _start\\s*$"), 20);
}

TEST(a_sample_in_the_kernel_has_both_parts_of_its_chain_unless_one_is_left_out, "slow")
{
	static const struct {
		const char *flag;
		bool kernel, user;
	} cases[] = {
		{ "-T", true, true },
		{ "--kernel-callchains", true, false },
		{ "--user-callchains", false, true },
	};

	need_pmu();
	need_root();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *script;

		RECORD("-e", "instructions:k", "-c", "100003", "--call-graph=dwarf", cases[i].flag,
		       HOTSPOTS, "syscalls", "30000");
		script = chains("ip,sym");
		ck_assert_int_eq(count_lines(script, " entry_SYSCALL") > 10, cases[i].kernel);
		ck_assert_int_eq(count_lines(script, " main\\s.* _start\\s*$") > 10, cases[i].user);
	}
}

TEST(the_size_of_a_stack_and_the_depth_of_a_chain_can_be_chosen, "slow")
{
	need_pmu();
	RECORD(INSTRUCTIONS, "--call-graph", " DWARF, 60", HOTSPOTS, "split", "1000000");
	ck_assert_uint_ge(count_lines(PERF("report", "-D"), "ustack: size 64,"), 10);
	RECORD(INSTRUCTIONS, "-z", "--call-graph", "dwarf,65528", HOTSPOTS, "split", "4000000");
	assert_between(count_lines(chains("ip,sym"), HEAVY_FROM_THE_START), 29, 31);
	RECORD(INSTRUCTIONS, "--call-graph", "fp,2", HOTSPOTS, "split", "4000000");
	assert_between(count_lines(chains("ip,sym"), " heavy\\s+\\w+ outer\\s*$"), 29, 31);
}

TEST(each_event_can_have_a_call_graph_of_its_own, "slow")
{
	const char *script;

	need_pmu();
	RECORD("-e", "instructions/call-graph=no/u,branches/call-graph=dwarf,period=10000/u", "-c",
	       "100000", "-g", HOTSPOTS, "split", "4000000");
	script = chains("event,ip,sym");
	assert_between(count_lines(script, "instructions/call-graph=no/u: .* heavy$"), 29, 31);
	assert_between(count_lines(script, "branches.*" HEAVY_FROM_THE_START), 29, 31);
}

TEST(perfs_configuration_can_make_dwarf_the_default, "slow")
{
	SHELL("printf '[call-graph]\\r\\n record-mode = dwarf\\r\\n dump-size = 512\\r\\n' >.perfconfig\n"
	      "$perfctr record -e cpu-clock:u -g true");
	assert_contains(PERF("evlist", "-v"), "sample_stack_user: 512");
}

TEST(the_named_registers_of_a_32_bit_program_are_recorded, "slow")
{
	char *rest, *line;
	uint64_t ip, reg;
	size_t nr = 0;

	need_pmu();
	RECORD(INSTRUCTIONS, "--user-regs=ip,CX", workload_path("frames32"));
	for (rest = SCRIPT("ip,uregs"); (line = strtok_r(rest, "\n", &rest)); nr++)
		if (sscanf(line, "%" SCNx64 " ABI:1 CX:%*x IP:%" SCNx64, &ip, &reg) != 2 ||
		    ip != reg)
			ck_abort_msg("%s", line);
	assert_between(nr, 199, 201);
}

/* Of a task, and of CPUs. Each sleep is a switch that is no preemption. */
TEST_LOOP(switch_records_show_each_sleep, "", 2)
{
	const char *script;

	if (_i)
		need_root();
	RECORD("-e", "dummy", "--switch-events", _i ? "-a" : "-T", HOTSPOTS, "sleep", "20", "sleep",
	       "20", "sleep", "20");
	script = PERF("script", "--show-switch-events", "-F", "comm");
	ck_assert_uint_ge(count_lines(script, _i ? "hotspots .*SWITCH_CPU_WIDE OUT +next" :
						   "hotspots .*SWITCH OUT *$"),
			  3);
	ck_assert_uint_ge(count_lines(script, "hotspots .*SWITCH(_CPU_WIDE)? IN"), 3);
}

TEST(switch_records_tell_a_preemption, "slow")
{
	RECORD("-e", "dummy", "--switch-events", "sh", "-c",
	       "for i in 1 2; do \"$0\" cpu 0 split 500000000 & done; wait", HOTSPOTS);
	ck_assert_uint_ge(count_lines(PERF("script", "--show-switch-events", "-F", "comm"),
				      "hotspots .*SWITCH OUT preempt"),
			  2);
}

TEST(samples_of_switches_show_where_a_thread_waits, "slow")
{
	const char *script;

	become_member();
	ck_assert_ptr_null(strstr(RECORD("-e", "context-switches", "-c", "1", "--call-graph",
					 "dwarf", HOTSPOTS, "sleep", "20", "sleep", "20")
					  .command.err,
				  "kallsyms"));
	script = chains("ip,sym");
	ck_assert_uint_ge(count_lines(script, "nanosleep.* main\\s.* _start\\s*$"), 2);
	ck_assert_uint_eq(count_lines(script, "ffff[0-9a-f]{12} [a-z_]"), 0);
}
