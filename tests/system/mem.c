// SPDX-License-Identifier: GPL-2.0
/* `perfctr mem record`, with perf as the reader and as the witness. */
#include <stdio.h>
#include <string.h>

#include "recording.h"
#include "sampler.h"

#define ARRAYS workload_path("arrays")
#define MEM_REPORT() PERF("mem", "report", "--stdio", "--sort", "mem,symbol_daddr")
#define SMALL_HITS "L1.* hit .*small_array"
#define LARGE_MISSES "RAM.* hit .*large_array"

static void need_modelled_cache(void)
{
	need_pebs(PERFCTR_MEM_LOADS);
	need_rig("a real last-level cache may hold the large array");
}

TEST(perf_mem_report_puts_the_misses_on_the_large_array_as_perf_does, "cpu")
{
	const char *ours, *theirs;

	need_modelled_cache();
	assert_contains(RECORD_MEM("-t", "load", "--ldlat", "3", "-U", "-c", "1009", ARRAYS)
				.command.err,
			"view with: perf mem report -i");
	ours = MEM_REPORT();
	assert_contains(ours, "of event 'cpu/mem-loads,ldlat=3/Pu'");
	assert_share(ours, LARGE_MISSES, 90, 102);
	assert_share(ours, "RAM.*small_array|L1.*large_array", 0, 0.5);

	RUN_OK("perf", "mem", "record", "-t", "load", "--ldlat", "3", "--all-user", "-c", "1009",
	       "-N", "-B", "--no-bpf-event", "-o", RECORDING_PATH, ARRAYS);
	theirs = MEM_REPORT();
	assert_share(theirs, LARGE_MISSES, share(ours, LARGE_MISSES) - 2,
		     share(ours, LARGE_MISSES) + 2);
	assert_between(count_lines(ours, SMALL_HITS), count_lines(theirs, SMALL_HITS) * 3 / 4 + 1,
		       4096 / 64);
}

static bool is_mapped(const char *maps, uint64_t address)
{
	for (const char *line = maps; *line; line = strchr(line, '\n') + 1) {
		uint64_t start, end;

		if (sscanf(line, "%lx-%lx", &start, &end) == 2 && address >= start && address < end)
			return true;
	}
	return false;
}

TEST(every_address_is_the_programs_own_for_an_unprivileged_user, "cpu")
{
	struct recording recording;
	char *rest, *line;
	uint64_t address;
	size_t nr = 0;

	need_pebs(PERFCTR_MEM_LOADS);
	become_member();
	recording = RECORD_MEM("--ldlat", "3", "-c", "1009", ARRAYS);
	rest = SCRIPT("addr,ip,dso");
	while ((line = strtok_r(rest, "\n", &rest))) {
		if (sscanf(line, "%lx", &address) != 1 || address >= KERNEL_SPACE)
			ck_abort_msg("a kernel address: %s", line);
		/* The loader reads its cache and then unmaps it. */
		if (!is_mapped(recording.command.out, address) && !strstr(line, "/ld-linux"))
			ck_abort_msg("outside the mappings: %s", line);
		nr++;
	}
	ck_assert_uint_eq(nr, recording.samples);
	ck_assert_uint_gt(nr, in_rig() ? 500 : 0);
}

TEST(raising_the_threshold_removes_the_faster_loads, "cpu")
{
	const char *report;

	need_modelled_cache();
	RECORD_MEM("-t", "load", "--ldlat", "100", "-U", "-c", "1009", ARRAYS);
	report = MEM_REPORT();
	assert_share(report, LARGE_MISSES, 94, 102);
	assert_share(report, "small_array", 0, 1); /* the first touch of a line is slow */
	ck_assert_uint_eq(count_lines(SCRIPT("weight"), "^ *[0-9]{1,2} *$"), 0);
}

TEST(stores_carry_their_address, "cpu")
{
	const char *report;

	need_pebs(PERFCTR_MEM_STORES);
	recorded(RUN_OK(tool_path(), "mem", "-t", " Store", "record", "-o", RECORDING_PATH, "-U",
			"-c", "1009", ARRAYS, "store"));
	report = MEM_REPORT();
	assert_contains(report, "of event 'cpu/mem-stores/Pu'");
	assert_share(report, "small_array", 42, 52);
	assert_share(report, "large_array", 42, 52);
}

TEST(the_defaults_take_what_the_cpu_has_in_both_modes, "cpu")
{
	struct recording recording;
	const char *header;

	need_pebs(PERFCTR_MEM_LOADS);
	need_root();
	/* The rings hold it all, however late a crowded host lets the reader run. */
	recording = RECORD_MEM("-a", "-g", "-m", "1024", ARRAYS);
	ck_assert_uint_gt(recording.samples, 10);
	header = PERF("report", "--header-only");
	assert_contains(header, "name = cpu/mem-loads,ldlat=30/P,");
	ck_assert_int_eq(!strstr(header, "name = cpu/mem-stores/P,"),
			 !!strstr(recording.command.err, "sampling loads alone"));
	ck_assert_uint_gt(count_lines(SCRIPT("ip,sym,dso"), " [a-z_]+ \\(.*(kallsyms|vmlinux)"), 0);
}

TEST(a_cpu_with_no_pebs_is_refused_with_the_reason, "cpu")
{
	struct command command;

	need_pmu();
	if (raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format)
		skip("needs a CPU with no PEBS");
	command = RUN_TOOL("mem", "record", "-o", RECORDING_PATH, "echo", "ran");
	assert_contains(assert_status(command, 125).err, "PEBS");
	ck_assert_str_eq(command.out, "");
}

TEST(bad_requests_are_explained, "")
{
	assert_contains(assert_status(RUN_TOOL("mem", "report"), 125).err, "perf mem report");
	assert_contains(assert_status(RUN_TOOL("mem", "record", "-t", "fetch", "true"), 125).err,
			"load, store");
	assert_contains(assert_status(RUN_TOOL("mem", "record", "--ldlat", "2", "true"), 125).err,
			"from 3 to 65535");
	assert_contains(assert_status(RUN_TOOL("mem", "record", "-tstore", "--ldlat=9", "true"),
				      125)
				.err,
			"threshold for loads");
}

TEST(the_mode_flags_apply_to_the_other_events_too, "")
{
	const char *events;

	need_pebs(PERFCTR_MEM_LOADS);
	need_root();
	RECORD_MEM("-U", "-t", "load", "-e", "instructions,branches:k", "true");
	events = PERF("evlist", "-v");
	ck_assert_uint_eq(count_lines(events, "^instructions.*exclude_kernel: 1"), 1);
	ck_assert_uint_eq(count_lines(events, "^branches.*exclude_user: 1"), 1);
}
