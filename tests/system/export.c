// SPDX-License-Identifier: GPL-2.0
/* `perfctr export`, as the collector sees its file. tests/fleet-check runs Prometheus itself. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <perfctr.h>

#include "stat_cgroup_tree.h"

#define FILE_PATH temp_path("out/perfctr.prom")
#define EXPORT_ARGV(...) ARGV(tool_path(), "export", "-I", "50", FILE_PATH, __VA_ARGS__)
#define START_EXPORT(...) start_export(EXPORT_ARGV("-e", "instructions:u", __VA_ARGS__))
#define MACHINE(metric) "perfctr_" metric "_total{event=\"instructions:u\"}"

static struct command start_export(const char *const argv[])
{
	need_pmu();
	need_root();
	mkdir(temp_path("out"), 0755);
	return stat_start(argv);
}

static char *stop_export(struct command *export)
{
	kill(export->pid, SIGTERM);
	finish_command(export);
	return assert_status(*export, 0).err;
}

/* A file for which the counters were read after this call began. */
static char *fresh_text(void)
{
	char *text = read_file(FILE_PATH), *next;

	for (int changes = 0; changes < 2; text = next) {
		usleep(20000);
		next = read_file(FILE_PATH);
		changes += !!strcmp(text, next);
	}
	return text;
}

static uint64_t value_of(const char *text, const char *series)
{
	char *start = format("\n%s ", series);

	assert_contains(text, start);
	return strtoull(strstr(text, start) + strlen(start), NULL, 10);
}

static uint64_t cgroup_value(const char *text, const char *metric, const char *name)
{
	return value_of(text, format("perfctr_cgroup_%s_total{cgroup=\"/" TREE
				     "%s\",depth=\"%u\",event=\"instructions:u\"}",
				     metric, name, 1 + stat_occurrences(name, "/")));
}

TEST(cgroups_are_found_to_the_depth_and_hold_the_counts_below_them, "")
{
	struct command export;
	char *text;

	tree_make("old old/deep");
	export = START_EXPORT("--depth", "2");
	tree_add("new");
	fresh_text();
	tree_run("old/deep", 1);
	tree_run("new", 2);
	text = fresh_text();
	ck_assert_uint_eq(cgroup_value(text, "events", "/old"), LOOPS(1));
	ck_assert_uint_eq(cgroup_value(text, "events", "/new"), LOOPS(2));
	ck_assert_uint_eq(cgroup_value(text, "events", ""), LOOPS(3));
	ck_assert_uint_gt(value_of(text, MACHINE("events")), LOOPS(3));
	ck_assert_uint_eq(cgroup_value(text, "marked_intervals", "/new"), 0);
	ck_assert_ptr_null(strstr(text, "deep"));

	ck_assert_str_eq(stop_export(&export), "");
	ck_assert_msg(!rmdir(temp_path("out")), "it has left a file behind");
}

TEST(a_total_outlives_its_cgroup_and_its_cpu_and_goes_on_under_the_same_name, "")
{
	struct command export;
	uint64_t machine;
	char *text;

	need_cpus(2);
	tree_make("a");
	export = START_EXPORT("--keep", "1000");
	pin_to_cpu(1);
	tree_run("a", 3);
	pin_to_cpu(0);
	tree_remove("a");
	machine = value_of(fresh_text(), MACHINE("events"));
	set_cpu_online(1, false);
	text = fresh_text();
	ck_assert_uint_gt(value_of(text, MACHINE("events")), machine);
	ck_assert_uint_eq(cgroup_value(text, "events", "/a"), LOOPS(3));
	ck_assert_uint_eq(cgroup_value(text, "marked_intervals", "/a"), 0);

	tree_add("a");
	set_cpu_online(1, true);
	fresh_text();
	pin_to_cpu(1);
	tree_run("a", 1);
	text = fresh_text();
	ck_assert_uint_eq(cgroup_value(text, "events", "/a"), LOOPS(4));
	ck_assert_uint_eq(cgroup_value(text, "marked_intervals", "/a"), 1);
	stop_export(&export);
}

TEST(the_deepest_cgroups_beyond_the_limit_are_left_out_until_there_is_room, "slow")
{
	struct command export;
	char *text;

	tree_make("a a/1 a/2 b");
	export = START_EXPORT("--depth", "3", "--max-cgroups", "3", "--keep", "0");
	text = fresh_text();
	ck_assert_uint_eq(value_of(text, "perfctr_export_cgroups_left_out"), 2);
	ck_assert_uint_eq(stat_occurrences(text, "\nperfctr_cgroup_events_total"), 3);
	assert_contains(text, "/pfc/b");

	tree_remove("b");
	fresh_text();
	text = fresh_text();
	ck_assert_uint_eq(value_of(text, "perfctr_export_cgroups_left_out"), 1);
	ck_assert_uint_eq(stat_occurrences(text, "\nperfctr_cgroup_events_total"), 3);
	ck_assert_ptr_null(strstr(text, "/pfc/b"));
	ck_assert_uint_eq(stat_occurrences(stop_export(&export), "--max-cgroups"), 1);
}

static uint64_t resident_pages(pid_t pid)
{
	return atoll(strchr(read_file(format("/proc/%d/statm", pid)), ' '));
}

/* More cgroups pass through than a set has rows. */
TEST(five_thousand_cgroups_come_and_go_in_the_same_memory, "slow")
{
	struct command export;
	uint64_t early_pages = 0;

	tree_make("");
	export = START_EXPORT("--keep", "0", "-I", "200");
	for (int round = 0; round < 10; round++) {
		for (int i = 0; i < 500; i++)
			tree_add(format("%d-%d", round, i));
		ck_assert_uint_eq(stat_occurrences(fresh_text(), "\nperfctr_cgroup_events_total"),
				  501);
		for (int i = 0; i < 500; i++)
			tree_remove(format("%d-%d", round, i));
		while (stat_occurrences(fresh_text(), "\nperfctr_cgroup_events_total") > 1)
			continue;
		early_pages = round == 2 ? resident_pages(export.pid) : early_pages;
	}
	assert_between(resident_pages(export.pid), 1, early_pages + 64);
	ck_assert_str_eq(stop_export(&export), "");
}

TEST(it_leaves_the_pmu_to_perf_and_the_watchdog_unless_it_is_told_to_take_it, "")
{
	struct perfctr *set;
	struct command export;

	need_direct("lease");
	ck_assert_int_eq(mkdir(temp_path("out"), 0755), 0);
	set_watchdog(true);
	/* start_export() asks the module about the lease, and that would pause the watchdog. */
	export = stat_start(EXPORT_ARGV("--depth", "0"));
	assert_contains(fresh_text(), "\nperfctr_events_total{event=\"cache-misses\"} ");
	ck_assert(watchdog_is_on());
	ck_assert(in_shared_mode());
	stop_export(&export);

	set_watchdog(false);
	export = START_EXPORT("--mode", "direct");
	set = perfctr_open("branches", NULL, NULL);
	ck_assert_int_eq(perfctr_is_shared(set), 0);
	ck_assert_uint_gt(value_of(fresh_text(), MACHINE("events")), 0);
	stop_export(&export);
}

TEST(it_waits_while_other_sets_have_the_other_mode, "")
{
	struct command export;
	struct perfctr *set;
	char *text;

	need_direct("lease");
	set = perfctr_open("branches", NULL, NULL);
	export = START_EXPORT("--depth", "0");
	text = fresh_text();
	ck_assert_uint_eq(value_of(text, "perfctr_export_counting"), 0);
	ck_assert_ptr_null(strstr(text, "events_total"));

	perfctr_close(set);
	ck_assert_uint_eq(value_of(fresh_text(), "perfctr_export_counting"), 1);
	ck_assert_uint_gt(value_of(fresh_text(), MACHINE("events")), 0);
	ck_assert_uint_eq(stat_occurrences(stop_export(&export), "count in direct mode"), 1);
}

TEST(only_the_intervals_in_which_perf_had_the_counter_are_marked, "slow")
{
	uint64_t marked, marked_in_cgroup;
	struct command export;
	char *text;

	need_program("perf");
	tree_make("a");
	export = START_EXPORT("--depth", "2");
	ck_assert_uint_eq(value_of(fresh_text(), MACHINE("marked_intervals")), 0);
	/* Pinned events come first, and these take every counter that can count instructions. */
	RUN_OK("perf", "stat", "-a", "-e", "instructions:D,r1c4:D,r2c4:D,r3c4:D,r4c4:D", "sh", "-c",
	       tree_script("a"));
	fresh_text();
	text = fresh_text();
	marked = value_of(text, MACHINE("marked_intervals"));
	marked_in_cgroup = cgroup_value(text, "marked_intervals", "/a");
	ck_assert(marked && marked_in_cgroup);

	tree_run("a", 2);
	text = fresh_text();
	ck_assert_uint_eq(cgroup_value(text, "events", "/a"), LOOPS(2));
	ck_assert_uint_eq(value_of(text, MACHINE("marked_intervals")), marked);
	ck_assert_uint_eq(cgroup_value(text, "marked_intervals", "/a"), marked_in_cgroup);
	stop_export(&export);
}

static void await_file(bool present)
{
	while (!access(FILE_PATH, F_OK) != present)
		usleep(20000);
}

TEST(while_the_disk_is_full_there_is_no_file_and_no_count_is_lost, "slow")
{
	struct command export;
	char *text;

	tree_make("a");
	ck_assert_int_eq(mkdir(temp_path("out"), 0755), 0);
	ck_assert_int_eq(mount("tmpfs", temp_path("out"), "tmpfs", 0, "size=64k"), 0);
	undo_with(format("umount -l %s", temp_path("out")));
	export = START_EXPORT("--keep", "0");

	/* The open file keeps its space when it is replaced, and the filler takes the rest. */
	kill(export.pid, SIGSTOP);
	waitpid(export.pid, NULL, WUNTRACED);
	ck_assert_int_ge(open(FILE_PATH, O_RDONLY), 0);
	open(format("%s.perfctr-next", FILE_PATH), O_RDONLY);
	RUN("cp", "/dev/zero", temp_path("out/filler"));
	kill(export.pid, SIGCONT);
	while (!strstr(read_file(format("/proc/self/fd/%d", export.err_fd)), "No space left"))
		usleep(20000);
	await_file(false);
	tree_run("a", 1);

	unlink(temp_path("out/filler"));
	await_file(true);
	text = fresh_text();
	ck_assert_uint_eq(cgroup_value(text, "events", "/a"), LOOPS(1));
	ck_assert_uint_gt(value_of(text, "perfctr_export_failed_writes_total"), 0);
	assert_contains(stop_export(&export), "can be written again");
}

TEST(a_second_exporter_is_refused_and_one_that_was_killed_is_replaced, "slow")
{
	struct command export = START_EXPORT("--depth", "0");

	assert_contains(assert_status(RUN_TOOL("export", FILE_PATH), 125).err,
			"another perfctr export");
	ck_assert_uint_eq(value_of(fresh_text(), "perfctr_export_counting"), 1);
	kill(export.pid, SIGKILL);
	finish_command(&export);
	export = START_EXPORT("--depth", "0");
	stop_export(&export);
	ck_assert_int_eq(rmdir(temp_path("out")), 0);
}

TEST(a_refusal_that_waiting_would_not_end_is_an_error, "slow")
{
	need_pmu();
	need_root();
	ck_assert_int_eq(mkdir(temp_path("out"), 0777), 0);
	assert_contains(assert_status(RUN_TOOL("export", "-e", stat_many_events(0, 20), FILE_PATH),
				      125)
				.err,
			"don't fit on the counters together");
	ck_assert_int_eq(chmod(temp_path("out"), 0777), 0);
	become_member();
	assert_contains(assert_status(RUN_TOOL("export", FILE_PATH), 125).err, "CAP_PERFMON");
}

TEST(with_no_pmu_it_fails_and_leaves_no_file, "cpu")
{
	need_no_pmu();
	need_root();
	ck_assert_int_eq(mkdir(temp_path("out"), 0755), 0);
	assert_contains(assert_status(RUN_TOOL("export", FILE_PATH), 125).err, "counters");
	ck_assert_int_eq(rmdir(temp_path("out")), 0);
}
