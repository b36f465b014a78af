// SPDX-License-Identifier: GPL-2.0
/* `perfctr mem record`, with perf as the reader and as the witness. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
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
	pin_to_cpu(0); /* on a hybrid, perf would report on each core type by itself */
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

	/* A share adds up some 270 lines that are rounded to 0.01%, so each can be 1.4 off. */
	assert_share(theirs, LARGE_MISSES, share(ours, LARGE_MISSES) - 4,
		     share(ours, LARGE_MISSES) + 4);
	/* Through perf the period is one longer, and an even one meets only every other line. */
	assert_between(count_lines(ours, SMALL_HITS), 4096 / 64 / 2, 4096 / 64);
}

/* Any word of the file that could be one. perf's marks in call chains lie above them. */
static size_t kernel_addresses_in_file(void)
{
	FILE *in = fopen(RECORDING_PATH, "r");
	uint64_t header[7], word;
	size_t nr = 0;

	/* The header's last two words here are where the records start, and their size. */
	ck_assert_uint_eq(fread(header, sizeof(header), 1, in), 1);
	ck_assert_uint_gt(header[6], 1000);
	fseek(in, header[5], SEEK_SET);
	for (uint64_t left = header[6]; left && fread(&word, sizeof(word), 1, in); left -= 8)
		nr += word >= 0xffff800000000000 && word < (uint64_t)PERF_CONTEXT_MAX;
	fclose(in);
	return nr;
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
	/* perf mem report would weigh the stores by their latency, where the CPU gives one. */
	report = PERF("report", "--mem-mode", "--stdio", "-F", "sample,symbol_daddr");
	assert_contains(report, "of event 'cpu/mem-stores/Pu'");
	assert_share(report, "small_array", 250, 270);
	assert_share(report, "large_array", 250, 270);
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

static bool has_ibs(void)
{
	return raw_info(0).features & PERFCTR_HAS_IBS;
}

static uint64_t walk_symbol(const char *name)
{
	return strtoull(SHELL("nm $w/rig_walk | grep \" $1$\"", name).out, NULL, 16);
}

/* Each of the walk's three accesses has a label, and an array that it steps through by lines. */
TEST(with_ibs_each_address_of_a_known_walk_is_right_and_none_is_the_kernels, "cpu")
{
	static const char *const labels[] = { "load_small", "load_large", "store_small" };
	uint64_t ips[3], small, large, end, address, ip;
	size_t nr[3] = { 0 };
	char *rest, *line, event[64];

	if (!has_ibs())
		skip("needs IBS");
	become_member();
	for (size_t i = 0; i < 3; i++)
		ips[i] = walk_symbol(labels[i]);
	small = walk_symbol("small");
	large = walk_symbol("large");
	end = walk_symbol("large_end");
	RECORD_MEM("-c", "2048", "-g", workload_path("rig_walk"));
	rest = PERF("script", "-G", "-F", "event,addr,ip");
	while ((line = strtok_r(rest, "\n", &rest))) {
		size_t i = 0;

		if (sscanf(line, "%63s %" SCNx64 " %" SCNx64, event, &address, &ip) != 3)
			ck_abort_msg("no sample: %s", line);
		while (i < 3 && ips[i] != ip)
			i++;
		if (i == 3 || address % 64 || address < (i == 1 ? large : small) ||
		    address >= (i == 1 ? end : large) ||
		    !strstr(event, i == 2 ? "stores" : "loads"))
			ck_abort_msg("not of the walk: %s", line);
		nr[i]++;
	}
	for (size_t i = 0; i < 3; i++)
		ck_assert_uint_gt(nr[i], 30);
	ck_assert_uint_eq(kernel_addresses_in_file(), 0);
}

TEST(with_ibs_precise_cycles_of_an_ordinary_user_hold_no_kernel_address, "cpu")
{
	if (!has_ibs())
		skip("needs IBS");
	become_member();
	ck_assert_uint_gt(RECORD("-e", "cycles:p", "-c", "4096", "-d", "-g", "--user-regs=ip,sp,cx",
				 HOTSPOTS, "syscalls", "20000")
				  .samples,
			  20);
	ck_assert_uint_eq(kernel_addresses_in_file(), 0);
}

TEST(a_cpu_with_no_precise_sampling_is_refused_with_the_reason, "cpu")
{
	struct command command;

	need_pmu();
	if (raw_info(0).core[PERFCTR_CORE_MAIN].pebs_format || has_ibs())
		skip("needs a CPU with no PEBS and no IBS");
	command = RUN_TOOL("mem", "record", "-o", RECORDING_PATH, "echo", "ran");
	assert_contains(assert_status(command, 125).err, is_amd() ? "IBS" : "PEBS");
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
