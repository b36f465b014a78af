// SPDX-License-Identifier: GPL-2.0
/* Code that appears while `perfctr record` runs has its names. */
#include <signal.h>
#include <unistd.h>

#include "recording.h"

#define NEW_CODE workload_path("new_code")
#define KERNEL_INSTRUCTIONS "-e", "instructions:k", "-c", "100000"

static void need_bpf(void)
{
	need_pmu();
	need_root();
	set_setting("/proc/sys/net/core/bpf_jit_enable", "1");
}

/* For root, perf would lay /proc/kcore over the file's records, as it does with its own files. */
static const char *names_in_the_file(void)
{
	need_program("perf");
	return RUN_OK("perf", "script", "-F", "ip,sym", "--kallsyms", "/dev/null", "-i",
		      RECORDING_PATH)
		.out;
}

/* The program is gone again before perf reads the file. */
TEST(a_bpf_program_that_is_loaded_meanwhile_has_its_name, "slow")
{
	need_bpf();
	RECORD(KERNEL_INSTRUCTIONS, NEW_CODE, "bpf", "3000");
	assert_between(count_lines(names_in_the_file(), " bpf_prog_[0-9a-f]+_mine$"), 30, 70);
}

TEST(a_bpf_program_that_was_loaded_before_has_its_name, "slow")
{
	struct command workload, record;

	need_bpf();
	workload = start_command(ARGV(NEW_CODE, "await", format("%d", SIGUSR1), "bpf", "3000"),
				 NULL);
	await_ready(&workload);
	record = START_RECORD(KERNEL_INSTRUCTIONS, "-p", format("%d", workload.pid));
	await_recording(1);
	kill(workload.pid, SIGUSR1);
	finish_command(&workload);
	finish_command(&record);
	assert_status(record, 0);
	assert_between(count_lines(names_in_the_file(), " bpf_prog_[0-9a-f]+_mine$"), 30, 70);

	RECORD(KERNEL_INSTRUCTIONS, "--no-bpf-event", NEW_CODE, "bpf", "3000");
	ck_assert_uint_eq(count_lines(names_in_the_file(), "bpf_prog_.*_mine"), 0);
}

TEST(a_module_that_is_loaded_meanwhile_has_its_names_even_after_it_is_gone, "slow")
{
	need_pmu();
	need_root();
	need_rig("it unloads the msr driver");
	RUN_OK("modprobe", "-r", "msr");
	RECORD("-e", "instructions:k", "-c", "20011", "sh", "-c", "modprobe msr; \"$0\" msr 20000",
	       NEW_CODE);
	RUN_OK("modprobe", "-r", "msr");
	ck_assert_uint_gt(count_lines(names_in_the_file(), " msr_read \\[msr\\]$"), 10);
}

TEST(jitted_code_has_the_names_of_its_map_file, "")
{
	const char *map, *script;

	need_pmu();
	become_member();
	map = RECORD("-e", "instructions:u", "-c", "100000", NEW_CODE, "map", "10000000")
		      .command.out;
	script = SCRIPT("ip,sym");
	unlink(map);
	assert_between(count_lines(script, " jitted_loop$"), 99, 101);
}

TEST(perf_inject_names_jitted_code_from_its_dump, "slow")
{
	need_pmu();
	need_program("perf");
	become_member();
	SHELL("set -e; $perfctr record -k mono -e instructions:u -c 100000 -o raw $w/new_code dump 10000000\n"
	      "perf inject --jit -i raw -o perf.data");
	assert_between(count_lines(SCRIPT("ip,sym"), " jitted_loop$"), 99, 101);
}
