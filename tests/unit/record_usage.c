// SPDX-License-Identifier: GPL-2.0
/* Each flag of perf record and perf mem is taken, or is refused by name with the reason. */
#include <string.h>

#include "harness.h"

struct flag {
	const char *name, *letter, *argument;
	const char *reason; /* part of the refusal, or NULL */
};

/* From perf 7.3, and the three that perf 6.1 still had. */
static const struct flag flags[] = {
	{ "affinity", NULL, "node", NULL },
	{ "aio", NULL, "2", NULL },
	{ "all-cgroups", NULL, NULL, NULL },
	{ "all-cpus", "a", NULL, NULL },
	{ "all-kernel", NULL, NULL, NULL },
	{ "all-user", NULL, NULL, NULL },
	{ "aux-sample", NULL, NULL, "Intel PT" },
	{ "branch-any", "b", NULL, "LBR" },
	{ "branch-filter", "j", "any_call", "LBR" },
	{ "buildid-all", NULL, NULL, NULL },
	{ "buildid-mmap", NULL, NULL, NULL },
	{ "call-graph", NULL, "dwarf,4096", NULL },
	{ "cgroup", "G", "/", NULL },
	{ "clang-opt", NULL, "-O2", "BPF" },
	{ "clang-path", NULL, "clang", "BPF" },
	{ "clockid", "k", "mono", NULL },
	{ "code-page-size", NULL, NULL, "page tables" },
	{ "compression-level", "z", "22", NULL },
	{ "control", NULL, "fd:0", NULL },
	{ "count", "c", "100000", NULL },
	{ "cpu", "C", "0", NULL },
	{ "data", "d", NULL, NULL },
	{ "data-mmap", NULL, NULL, NULL },
	{ "data-page-size", NULL, NULL, "page tables" },
	{ "debuginfod", NULL, NULL, "network" },
	{ "delay", "D", "10-20,30-40", NULL },
	{ "dry-run", NULL, NULL, NULL },
	{ "event", "e", "{cpu-clock,page-faults}:S", NULL },
	{ "exclude-perf", NULL, NULL, "tracepoints" },
	{ "filter", NULL, "period > 1", "tracepoints" },
	{ "freq", "F", "max", NULL },
	{ "group", NULL, NULL, NULL },
	{ "intr-regs", "I", NULL, "kernel's registers" },
	{ "kcore", NULL, NULL, "Intel PT" },
	{ "kernel-callchains", NULL, NULL, NULL },
	{ "latency", NULL, NULL, NULL },
	{ "max-size", NULL, "1G", NULL },
	{ "mmap-flush", NULL, "64K", NULL },
	{ "mmap-pages", "m", "16M", NULL },
	{ "namespaces", NULL, NULL, NULL },
	{ "no-bpf-event", NULL, NULL, NULL },
	{ "no-buffering", NULL, NULL, NULL },
	{ "no-buildid", "B", NULL, NULL },
	{ "no-buildid-cache", "N", NULL, NULL },
	{ "no-inherit", "i", NULL, NULL },
	{ "no-samples", "n", NULL, NULL },
	{ "num-thread-synthesize", NULL, "4", NULL },
	{ "off-cpu", NULL, NULL, "--switch-events" },
	{ "off-cpu-thresh", NULL, "500", "BPF" },
	{ "output", "o", "-", NULL },
	{ "overwrite", NULL, NULL, NULL },
	{ "per-thread", NULL, NULL, NULL },
	{ "period", "P", NULL, NULL },
	{ "pfm-events", NULL, "cycles", NULL },
	{ "phys-data", NULL, NULL, "physical addresses" },
	{ "pid", "p", "1", NULL },
	{ "proc-map-timeout", NULL, "500", NULL },
	{ "quiet", "q", NULL, NULL },
	{ "raw-samples", "R", NULL, "tracepoints" },
	{ "realtime", "r", "1", NULL },
	{ "running-time", NULL, NULL, NULL },
	{ "sample-cpu", NULL, NULL, NULL },
	{ "sample-identifier", NULL, NULL, NULL },
	{ "sample-mem-info", NULL, NULL, NULL },
	{ "setup-filter", NULL, "pin", "BPF" },
	{ "snapshot", "S", NULL, "Intel PT" },
	{ "stat", "s", NULL, NULL },
	{ "strict-freq", NULL, NULL, NULL },
	{ "switch-events", NULL, NULL, NULL },
	{ "switch-max-files", NULL, "3", NULL },
	{ "switch-output", NULL, "1m", NULL },
	{ "switch-output-event", NULL, "sched:sched_switch", "tracepoints" },
	{ "synth", NULL, "task,cgroup", NULL },
	{ "tail-synthesize", NULL, NULL, NULL },
	{ "threads", NULL, NULL, "reader for each ring" },
	{ "tid", "t", "1", NULL },
	{ "timestamp", "T", NULL, NULL },
	{ "timestamp-boundary", NULL, NULL, NULL },
	{ "timestamp-filename", NULL, NULL, NULL },
	{ "transaction", NULL, NULL, "TSX" },
	{ "uid", "u", "root", NULL },
	{ "user-callchains", NULL, NULL, NULL },
	{ "user-regs", NULL, "ax,r15", NULL },
	{ "verbose", "v", NULL, NULL },
	{ "vmlinux", NULL, "vmlinux", "perf report" },
	{ "weight", "W", NULL, NULL },
};

#define DRY_RUN(...) RUN_TOOL("record", "--dry-run", __VA_ARGS__)

static void check_flag(const struct flag *flag, const char *typed)
{
	bool is_cgroup = !strcmp(flag->name, "cgroup");
	struct command command = DRY_RUN(typed, is_cgroup ? "-a" : "-T", "true");

	if (is_cgroup && strstr(command.err, "not mounted"))
		return;
	assert_status(command, flag->reason ? 125 : 0);
	if (flag->reason) {
		assert_contains(command.err, format("'--%s' is not supported: ", flag->name));
		assert_contains(command.err, flag->reason);
	}
}

TEST(each_flag_is_taken_or_refused_by_name, "")
{
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		check_flag(flag, format("--%s%s%s", flag->name, flag->argument ? "=" : "",
					flag->argument ?: ""));
		if (flag->letter)
			check_flag(flag, format("-%s%s", flag->letter, flag->argument ?: ""));
	}
	assert_status(DRY_RUN("-g", "--no-no-buildid", "--no-no-buildid-cache", "--no-buildid-mmap",
			      "--no-switch-events", "--no-data-mmap", "--inherit"),
		      0);
}

TEST(the_table_has_each_flag_of_the_installed_perf, "")
{
	char *rest, *word;
	size_t nr = 0;

	need_program("perf");
	for (rest = RUN("perf", "record", "--list-opts").out; (word = strtok_r(rest, "\n ", &rest));
	     nr++) {
		size_t i = 0;

		while (i < ARRAY_SIZE(flags) && strcmp(flags[i].name, word + strlen("--")))
			i++;
		ck_assert_msg(i < ARRAY_SIZE(flags), "%s is missing", word);
	}
	ck_assert_uint_gt(nr, 70);
}

TEST(the_man_page_has_each_flag, "")
{
	const char *page = RUN_OK("sed", "s/\\\\-/-/g; s/\\\\f[BIP]//g; s/[][\",=.]/ /g; s/$/ /",
				  build_path("../man/perfctr-record.1"))
				   .out;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		ck_assert_msg(strstr(page, format("--%s ", flags[i].name)), "--%s is missing",
			      flags[i].name);
}

TEST(arguments_are_taken_as_people_type_them, "")
{
	static const char *const good[] = {
		"-k1",
		"-k CLOCK_BOOTTIME\r",
		"-kRaw",
		"-F MAX ",
		"-m 512 k",
		"-m0x1b",
		"-D -1",
		"-D 0-10, 20 - 30",
		"--call-graph=FP,32,defer",
		"-z",
		"--switch-output",
		"--switch-output=10M",
		"--synth=No",
		"--max-size=100000",
		"-e cycles:DWu, dummy\r\n",
		"--user-regs",
		"--aio",
	};

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		assert_status(DRY_RUN(good[i], "true"), 0);
	assert_contains(assert_status(DRY_RUN("--user-regs=?"), 0).out, " SP IP FLAGS ");
}

TEST(wrong_arguments_are_explained, "")
{
	static const char *const cases[][3] = {
		{ "--call-graph=lbr", "-T", "LBR" },
		{ "--call-graph=dwarf,65529", "-T", "65528" },
		{ "--call-graph=fp,128", "-T", "127" },
		{ "--call-graph=graph", "-T", "fp[,FRAMES]" },
		{ "-k2", "-T", "monotonic_raw" },
		{ "-m257M", "-T", "256M" },
		{ "-m99999999999999999999G", "-T", "65536" },
		{ "-m8,8", "-T", "Intel PT" },
		{ "-z23", "-T", "22" },
		{ "-D20-10", "-T", "must rise" },
		{ "-D10,20", "-T", "ranges" },
		{ "--max-size=big", "-T", "such as" },
		{ "--switch-output=10", "-T", "a time with" },
		{ "--switch-output=1M", "--overwrite", "doesn't grow" },
		{ "-ecycles:S", "--overwrite", "modifier S" },
		{ "--synth=tasks", "-T", "'tasks'" },
		{ "--user-regs=xmm0", "-T", "no register 'xmm0'" },
		{ "-uno such user", "-T", "no user" },
		{ "-uroot", "-p1", "leave out" },
		{ "-G/", "-T", "add -a or -C" },
		{ "-G/,/", "-a", "more cgroups" },
		{ "--latency", "-a", "not for CPUs" },
		{ "-ecycles:G", "-T", "guests" },
		{ "-ecyles", "-T", "cycles" },
		{ "-e,", "-T", "empty" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(assert_status(DRY_RUN(cases[i][0], cases[i][1], "true"), 125).err,
				cases[i][2]);
}

#define MEM(...) RUN_TOOL("mem", "--dry-run", __VA_ARGS__, "true")

TEST(each_flag_of_perf_mem_is_taken_or_refused_by_name, "")
{
	assert_status(MEM("-f", "-v", "-t", "load", "-C", "0", "rec", "-U", "--ldlat", "50"), 0);
	assert_status(MEM("--force", "--verbose", "--type=store", "--cpu=0", "record", "-K"), 0);
	assert_status(MEM("record", "--all-user", "--event", "ldlat-loads,ldlat-stores", "-z"), 0);
	assert_contains(assert_status(MEM("record", "-e", "list"), 0).out, "ldlat-loads\n");
	assert_contains(assert_status(MEM("record", "-e", "ldlat-stores", "--ldlat=9"), 125).err,
			"threshold for loads");
	assert_contains(assert_status(MEM("-p", "record"), 125).err, "'--phys-data' is not");
	assert_contains(assert_status(MEM("record", "--data-page-size"), 125).err, "page tables");
}
