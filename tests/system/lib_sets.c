// SPDX-License-Identifier: GPL-2.0
/* The life of a set in the library: opening, configuring again, tables, and what is left behind. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"
#include "probes.h"

#define N 1000000

TEST(a_difference_across_a_reset_or_a_new_configuration_is_an_error, "")
{
	struct perfctr_snapshot first, second, third, difference;
	struct perfctr *set;

	need_pmu();
	set = lib_open("instructions:u", NULL);
	lib_count_loop(set, N);
	perfctr_read(set, &first);
	ck_assert_int_eq(perfctr_reset(set), 0);
	lib_count_loop(set, 2 * N);
	perfctr_read(set, &second);
	ck_assert_int_eq(perfctr_diff(&first, &second, &difference), -ESTALE);

	ck_assert_int_eq(perfctr_configure(set, "branches:u", NULL, NULL), 0);
	lib_count_loop(set, 6 * N);
	perfctr_read(set, &third);
	ck_assert_int_eq(perfctr_diff(&second, &third, &difference), -ESTALE);
	assert_count_between(third.value[0], 3 * N, 3 * N + CALL_SLACK);
}

TEST(snapshots_of_two_sets_do_not_subtract, "")
{
	struct perfctr_snapshot first, second, difference;

	perfctr_read(lib_open("page-faults", NULL), &first);
	perfctr_read(lib_open("task-clock", NULL), &second);
	ck_assert_int_eq(perfctr_diff(&first, &second, &difference), -ESTALE);
}

TEST(a_refused_configuration_leaves_the_set_as_it_was, "")
{
	struct perfctr_error error;
	struct perfctr *set;

	need_pmu();
	set = lib_open("instructions:u", NULL);
	lib_count_loop(set, N);
	ck_assert_int_lt(perfctr_configure(set, "cyles", NULL, &error), 0);
	ck_assert_int_eq(perfctr_configure(set, "cycles,tsc:u", NULL, &error), -EOPNOTSUPP);
	assert_contains(error.message, "'tsc:u'");
	perfctr_start(set);
	ck_assert_int_eq(perfctr_configure(set, "cycles", NULL, &error), -EBUSY);
	assert_contains(error.message, "stop it first");
	ck_assert_str_eq(perfctr_set_events(set)->name[0], "instructions:u");
	assert_count_between(lib_first_value(set), N, 2 * N);
}

TEST(a_forked_child_may_not_configure_its_parents_set, "")
{
	struct perfctr *set = lib_open("page-faults", NULL);
	pid_t child = fork();

	if (!child)
		_exit(-perfctr_configure(set, "task-clock", NULL, NULL));
	ck_assert_int_eq(wait_status(child), EPERM);
}

static bool device_is_mapped(void)
{
	return strstr(read_file("/proc/self/maps"), PERFCTR_DEVICE);
}

TEST(only_a_set_that_can_use_the_state_page_maps_it, "")
{
	struct perfctr *set = lib_open("tsc", OPTIONS(.flags = PERFCTR_SET_INHERIT));

	ck_assert(!device_is_mapped());
	ck_assert_int_eq(perfctr_configure(set, "tsc", NULL, NULL), 0);
	ck_assert(device_is_mapped());
	ck_assert_int_eq(perfctr_configure(set, "tsc", OPTIONS(.flags = PERFCTR_SET_INHERIT), NULL),
			 0);
	ck_assert(!device_is_mapped());
}

TEST(closing_leaves_no_descriptor_mapping_or_lease, "")
{
	struct perfctr_info info = { .size = sizeof(info) };
	struct perfctr *set;
	int fd;

	need_pmu();
	set = lib_open("instructions:u", NULL);
	fd = perfctr_fd(set);
	ck_assert_int_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
	perfctr_start(set);
	perfctr_close(set);
	perfctr_close(NULL);
	ck_assert_ptr_null(perfctr_open("tsc:u", NULL, NULL));

	ck_assert_int_eq(fcntl(fd, F_GETFD), -1);
	ck_assert(!device_is_mapped());
	ck_assert_int_eq(perfctr_get_info(&info, NULL), 0);
	ck_assert(!(info.features & PERFCTR_HAS_LEASE));
}

static void read_a_partial_value_and_close(void *set)
{
	struct perfctr_snapshot snapshot;

	ck_assert_int_eq(perfctr_read(set, &snapshot), 0);
	ck_assert_uint_ge(snapshot.value[0], N);
	ck_assert_uint_eq(snapshot.stamp.marks, PERFCTR_MARK_PARTIAL);
	ck_assert_int_eq(perfctr_start(set), -ENODATA);
	perfctr_close(set);
}

TEST_LOOP(closing_gives_the_pmu_back_although_a_forked_child_holds_the_set, "", 3)
{
	const struct perfctr_options *options[] = {
		NULL,
		OPTIONS(.flags = PERFCTR_SET_INHERIT),
		OPTIONS(.target = PERFCTR_TARGET_CPUS),
	};
	struct puppet *child;
	struct perfctr *set;

	need_root();
	need_pmu();
	set = lib_open("instructions:u", options[_i]);
	perfctr_start(set);
	spin(N);
	child = puppet_process();
	perfctr_close(set);
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
	assert_perf_counts();
	puppet_call(child, read_a_partial_value_and_close, set);
}

TEST(structs_are_accepted_from_their_first_size_up_and_not_touched_beyond, "")
{
	for (size_t extra = 0; extra <= 64; extra += 8) {
		struct perfctr_options *options = at_end_of_page(PERFCTR_OPTIONS_SIZE_V1 + extra);
		struct perfctr_info *info = at_end_of_page(PERFCTR_INFO_SIZE_V1 + extra);

		options->size = PERFCTR_OPTIONS_SIZE_V1 + extra;
		options->flags = PERFCTR_SET_INHERIT;
		perfctr_close(lib_open("cs", options));
		info->size = PERFCTR_INFO_SIZE_V1 + extra;
		ck_assert_int_eq(perfctr_get_info(info, NULL), 0);
		ck_assert_uint_eq(info->cpus_online, online_cpus());
	}
}

TEST(a_table_has_a_row_for_each_cpu_in_the_list, "")
{
	struct perfctr_table *table;
	struct perfctr *set;

	need_root();
	need_pmu();
	need_cpus(2);
	pin_to_cpu(1);
	set = lib_open("cpu-clock,instructions:u",
		       OPTIONS(.target = PERFCTR_TARGET_CPUS, .cpus = "0-1"));
	lib_count_loop(set, 10 * N);
	ck_assert_int_eq(perfctr_read_table(set, PERFCTR_SPLIT_TARGETS, &table), 0);
	ck_assert(table->nr_rows == 2 && table->rows[0].id == 0 && table->rows[1].id == 1);
	ck_assert_uint_ge(table->values[1 * table->nr_events + 1].value, 10 * N);
	perfctr_table_free(table);
}

TEST(a_member_gets_user_mode_and_is_shown_so, "")
{
	const struct perfctr_events *events;
	struct perfctr_error error;

	need_pmu();
	become_member();
	events = perfctr_set_events(lib_open("instructions,cs,branches:u", NULL));
	ck_assert_str_eq(events->name[0], "instructions:u");
	ck_assert_str_eq(events->name[1], "cs");
	ck_assert_str_eq(events->name[2], "branches:u");

	ck_assert_ptr_null(perfctr_open("cycles,instructions:k", NULL, &error));
	ck_assert_int_eq(error.refusal.reason, PERFCTR_KERNEL_DENIED);
	assert_contains(error.message, "'instructions:k': kernel mode needs CAP_PERFMON");
}
