// SPDX-License-Identifier: GPL-2.0
/* PERFCTR_MAKE_RINGS, which allocates all of a set's rings or none. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "probes.h"
#include "sampler.h"

static int make_rings(int fd, uint32_t pages)
{
	struct perfctr_rings rings = { .size = sizeof(rings), .pages = pages };

	return raw_ioctl(fd, PERFCTR_MAKE_RINGS, &rings);
}

static int set_with_per_cpu_rings(void)
{
	struct perfctr_config config = with_flags(PERFCTR_SET_INHERIT, RAW_CONFIG(TICKS));

	need_cpus(2);
	config.records = PERFCTR_RECORD_TASKS;
	return raw_create(config);
}

TEST(a_bad_size_and_a_set_without_rings_are_refused, "")
{
	static const uint32_t sizes[] = { 0, 3, 2 * PERFCTR_MAX_RING_PAGES, UINT32_MAX };
	int fd = set_with_per_cpu_rings();

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		ck_assert_int_eq(make_rings(fd, sizes[i]), -EINVAL);
	ck_assert_int_eq(make_rings(RAW_SELF(TICKS), 1), -EINVAL);
}

TEST(rings_take_records_before_they_are_mapped_and_keep_their_size, "")
{
	int fd = set_with_per_cpu_rings();
	struct perfctr_ring_control *control;

	pin_to_cpu(1);
	ck_assert_int_eq(make_rings(fd, 2), 0);
	RUN_OK(workload_path("loop"));
	ck_assert_int_eq(make_rings(fd, 2), 0);
	ck_assert_int_eq(make_rings(fd, 4), -EINVAL);
	ck_assert_ptr_eq(map_ring(fd, 1, 4), MAP_FAILED);
	control = map_ring(fd, 1, 2);
	ck_assert_ptr_ne(control, MAP_FAILED);
	ck_assert_uint_gt(control->head, 0);
	ck_assert_uint_eq(raw_read_rows(fd, PERFCTR_SPLIT_NONE).lost_records, 0);
}

TEST(a_failure_leaves_no_ring_and_no_charge_behind, "")
{
	const rlim_t limit = (8 + 1) * PAGE * raw_info(0).cpus_available;
	int fd;

	ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ limit, limit }), 0);
	become_member();
	fd = set_with_per_cpu_rings();
	ck_assert_int_eq(make_rings(fd, 16), -EPERM);
	ck_assert_int_eq(make_rings(fd, 8), 0);
}

TEST(a_mapped_ring_of_another_size_keeps_the_others_from_being_made, "")
{
	int fd = set_with_per_cpu_rings();

	ck_assert_ptr_ne(map_ring(fd, 1, 4), MAP_FAILED);
	ck_assert_int_eq(make_rings(fd, 2), -EINVAL);
	ck_assert_int_eq(make_rings(fd, 4), 0);
}
