// SPDX-License-Identifier: GPL-2.0
/* The target that is some cgroups. */
#include <errno.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "actors.h"
#include "lib_sampler.h"

#define ROOT "/sys/fs/cgroup"
#define TOP ROOT "/perfctr-rows"
#define WORK 1000000

static void prepare(void)
{
	need_root();
	need_pmu();
	need_rig("it changes the machine's cgroups");
	ck_assert(!mkdir(TOP, 0755));
	undo_with("echo 1 >" TOP "/cgroup.kill; while grep -q 'populated 1' " TOP
		  "/cgroup.events; do sleep 0.01; done; "
		  "find " TOP " -type d -delete");
}

static char *make_cgroup(const char *name)
{
	char *path = format(TOP "/%s", name);

	ck_assert(!mkdir(path, 0755));
	return path;
}

static void move_to(const char *cgroup, pid_t pid)
{
	write_file(format("%s/cgroup.procs", cgroup), format("%d", pid));
}

static struct puppet *puppet_in(const char *cgroup)
{
	struct puppet *puppet = puppet_process();

	move_to(cgroup, puppet->tid);
	return puppet;
}

static struct perfctr *open_cgroups(const char *events, uint32_t flags)
{
	struct perfctr *set = lib_open(events,
				       OPTIONS(.target = PERFCTR_TARGET_CGROUPS, .flags = flags));

	ck_assert_int_eq(perfctr_start(set), 0);
	return set;
}

static int add(struct perfctr *set, const char *cgroup)
{
	struct perfctr_error error;
	int id = perfctr_add_cgroup(set, cgroup, &error);

	ck_assert_msg(id >= 0, "%s", error.message);
	return id;
}

static struct perfctr_table *read_rows(struct perfctr *set)
{
	struct perfctr_table *table;

	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_TARGETS, &table), 0);
	return table;
}

/* The rows are in the order of their ids. */
static uint64_t exact_count(struct perfctr *set, unsigned int row)
{
	struct perfctr_table *table = read_rows(set);

	ck_assert_uint_lt(row, table->nr_rows);
	ck_assert_uint_eq(table->values[row * table->nr_events].marks, 0);
	return table->values[row * table->nr_events].value;
}

TEST(a_row_has_its_cgroup_and_all_below_it_and_the_total_has_that_once, "cpu")
{
	struct puppet *inner, *deep, *other, *outside;
	struct perfctr *set;

	prepare();
	inner = puppet_in(make_cgroup("a"));
	make_cgroup("a/b");
	deep = puppet_in(make_cgroup("a/b/c"));
	other = puppet_in(make_cgroup("d"));
	outside = puppet_process();
	set = open_cgroups("instructions:u", 0);
	add(set, TOP "/a/b");
	add(set, TOP);
	add(set, TOP "/a");
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		perfctr_stop(set);
		puppet_pin(deep, cpu);
		perfctr_reset(set);
		perfctr_start(set);
		puppet_run(inner, WORK);
		puppet_run(deep, 2 * WORK);
		puppet_run(other, 4 * WORK);
		puppet_run(outside, 8 * WORK);
		assert_count(exact_count(set, 0), 2 * WORK);
		assert_count(exact_count(set, 1), 7 * WORK);
		assert_count(exact_count(set, 2), 3 * WORK);
		assert_count(lib_first_value(set), 7 * WORK);
	}
}

TEST(rows_come_and_go_while_the_set_counts, "")
{
	struct puppet *puppet;
	struct perfctr *set;
	int first, second;

	prepare();
	puppet = puppet_in(make_cgroup("a"));
	set = open_cgroups("instructions:u", 0);
	ck_assert_uint_eq(read_rows(set)->nr_rows, 0);
	puppet_run(puppet, WORK);
	first = add(set, TOP "/a");
	puppet_run(puppet, 2 * WORK);
	second = add(set, TOP);
	puppet_run(puppet, 4 * WORK);
	assert_count(exact_count(set, 0), 6 * WORK);
	ck_assert_int_eq(perfctr_remove_cgroup(set, first), 0);
	ck_assert_int_eq(perfctr_remove_cgroup(set, first), -ENOENT);
	puppet_run(puppet, 8 * WORK);
	ck_assert_int_eq(read_rows(set)->rows[0].id, second);
	assert_count(exact_count(set, 0), 12 * WORK);
	assert_count(lib_first_value(set), 14 * WORK);
	ck_assert_int_gt(add(set, TOP "/a"), second);

	perfctr_reset(set);
	puppet_run(puppet, WORK);
	assert_count(exact_count(set, 0), WORK);
	assert_count(lib_first_value(set), WORK);
}

TEST(a_new_row_has_nothing_that_a_running_task_did_before, "")
{
	struct perfctr *set;

	prepare();
	move_to(make_cgroup("a"), 0);
	set = open_cgroups("instructions:u", 0);
	add(set, TOP "/a");
	spin(WORK);
	add(set, TOP);
	ck_assert_uint_lt(exact_count(set, 1), WORK / 10);
	ck_assert_uint_ge(exact_count(set, 0), WORK);
}

/* The task stays on its CPU throughout, so no switch tells of the move. */
static void spin_when_told(void *told)
{
	volatile int *step = told;

	pin_to_cpu(1);
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	for (*step = 1; *step != 2;)
		sched_yield();
	spin(10 * WORK);
	_exit(0);
}

TEST_LOOP(a_task_that_moves_as_it_runs_counts_for_its_new_cgroup_at_once, "", 2)
{
	volatile int *step = shared_memory(sizeof(*step));
	struct perfctr *set;
	pid_t child;

	prepare();
	need_cpus(2);
	pin_to_cpu(0);
	set = open_cgroups("instructions:u", 0);
	add(set, make_cgroup("a"));
	if (_i) {
		child = fork_call(spin_when_told, (void *)step);
		while (!*step)
			usleep(1000);
		move_to(TOP "/a", child);
		*step = 2;
		ck_assert_int_eq(wait_status(child), 0);
	} else {
		move_to(TOP "/a", 0);
		spin(10 * WORK);
		move_to(ROOT, 0);
		spin(10 * WORK);
	}
	assert_between(exact_count(set, 0), 10 * WORK, 11 * WORK);
}

TEST(a_removed_cgroup_and_an_offline_cpu_keep_their_counts, "")
{
	struct puppet *puppet;
	struct perfctr *set;

	prepare();
	need_cpus(2);
	puppet = puppet_in(make_cgroup("a"));
	puppet_pin(puppet, 1);
	set = open_cgroups("instructions:u", 0);
	add(set, TOP "/a");
	puppet_run(puppet, WORK);
	set_cpu_online(1, false);
	assert_count(exact_count(set, 0), WORK);
	add(set, TOP);
	set_cpu_online(1, true);
	puppet_pin(puppet, 1);
	puppet_run(puppet, 2 * WORK);
	puppet_kill(puppet);
	ck_assert(!rmdir(TOP "/a"));
	ck_assert_uint_eq(read_rows(set)->rows[0].flags, PERFCTR_ROW_GONE);
	assert_count(exact_count(set, 0), 3 * WORK);
	assert_count(exact_count(set, 1), 2 * WORK);
}

TEST(software_events_belong_to_the_task_that_had_them, "")
{
	struct perfctr_value *values;
	struct puppet *puppet;
	struct perfctr *set, *own;
	struct perfctr_snapshot expected;

	prepare();
	need_cpus(2);
	puppet = puppet_in(make_cgroup("a"));
	puppet_pin(puppet, 0);
	puppet_run(puppet, WORK);
	set = open_cgroups("cpu-migrations,context-switches,page-faults,cpu-clock", 0);
	own = lib_open("cpu-migrations,context-switches,page-faults",
		       OPTIONS(.target = PERFCTR_TARGET_THREAD, .pid = puppet->tid));
	perfctr_start(own);
	add(set, TOP "/a");
	add(set, make_cgroup("empty"));
	for (int i = 1; i <= 6; i++) {
		puppet_pin(puppet, i % 2);
		puppet_run(puppet, WORK);
	}
	usleep(10000); /* it is asleep, but may not have left its CPU yet */
	values = read_rows(set)->values;
	perfctr_read(own, &expected);
	ck_assert_uint_eq(expected.value[0], 6);
	for (int event = 0; event < 3; event++)
		ck_assert_uint_eq(values[event].value, expected.value[event]);
	ck_assert_uint_gt(values[3].value, 0);
	for (int event = 4; event < 8; event++)
		ck_assert(!values[event].value && !values[event].marks);
}

TEST(multiplexed_rows_are_estimates_from_their_own_time, "icount")
{
	const char *four = "branches:u,branches:u,branches:u,branches:u";
	struct perfctr_value *values;
	struct puppet *puppet;
	struct perfctr *set;

	prepare();
	puppet = puppet_in(make_cgroup("a"));
	set = open_cgroups(format("%s,%s,%s", four, four, four), PERFCTR_SET_MULTIPLEX);
	add(set, TOP "/a");
	spin(50 * WORK);
	puppet_run(puppet, 200 * WORK);
	values = read_rows(set)->values;
	for (int event = 0; event < 12; event++) {
		ck_assert(values[event].time_running == values[event].time_enabled ||
			  values[event].marks == PERFCTR_MARK_ESTIMATED);
		assert_between(values[event].value, 95 * WORK, 105 * WORK);
	}
	ck_assert_uint_eq(values[11].marks, PERFCTR_MARK_ESTIMATED);
}

TEST(only_the_tasks_in_the_cgroups_are_sampled_and_a_sample_names_its_cgroup, "")
{
	const struct perfctr_sample *sample;
	struct lib_sampler sampler;
	struct puppet *puppet;
	struct stat folder;
	uint64_t seen = 0;

	prepare();
	puppet = puppet_in(make_cgroup("a"));
	sampler = lib_sampler_open("instructions:u",
				   OPTIONS(.target = PERFCTR_TARGET_CGROUPS, .period = PERIOD,
					   .sample_type = PERFCTR_SAMPLE_TID |
							  PERFCTR_SAMPLE_CGROUP));
	add(sampler.set, TOP);
	perfctr_start(sampler.set);
	pin_to_cpu(0);
	puppet_pin(puppet, 0);
	puppet_run(puppet, 20 * PERIOD);
	spin(20 * PERIOD);
	perfctr_stop(sampler.set);
	ck_assert(!stat(TOP "/a", &folder));
	for (; (sample = next_sample(&sampler)); seen++)
		ck_assert(sample->tid == puppet->tid && sample->cgroup == folder.st_ino);
	assert_between(seen, 18, 22);
	ck_assert_uint_eq(lib_totals(sampler.set, 0).samples, seen);
	assert_count(lib_totals(sampler.set, 0).count, 20 * PERIOD);
}

TEST(a_set_takes_cgroups_up_to_its_limit, "slow")
{
	struct perfctr_error error;
	struct perfctr *set;

	prepare();
	set = open_cgroups("instructions:u", 0);
	for (int i = 0; i < PERFCTR_MAX_CGROUPS; i++)
		add(set, make_cgroup(format("%d", i)));
	ck_assert_int_eq(perfctr_add_cgroup(set, TOP, &error), -E2BIG);
	assert_contains(error.message, "at most 4096 cgroups");
	puppet_run(puppet_in(TOP "/4000"), WORK);
	assert_count(exact_count(set, 4000), WORK);
	assert_count(lib_first_value(set), WORK);
}

TEST(what_is_no_cgroup_or_not_allowed_is_refused, "")
{
	struct perfctr_error error;
	struct perfctr *set;

	prepare();
	set = open_cgroups("instructions:u", 0);
	add(set, TOP);
	ck_assert_int_eq(perfctr_add_cgroup(set, TOP "/.", &error), -EEXIST);
	ck_assert_int_eq(perfctr_add_cgroup(set, TOP "/missing", &error), -ENOENT);
	ck_assert_int_eq(perfctr_add_cgroup(set, "/proc", &error), -EBADF);
	assert_contains(error.message, "'/proc' is not a cgroup v2 folder");
	ck_assert_int_eq(perfctr_add_cgroup(lib_open("task-clock", NULL), TOP, &error), -EINVAL);
	become_member();
	ck_assert(
		!perfctr_open("instructions:u", OPTIONS(.target = PERFCTR_TARGET_CGROUPS), &error));
	ck_assert_uint_eq(error.refusal.reason, PERFCTR_TARGET_DENIED);
}
