// SPDX-License-Identifier: GPL-2.0
/* SMT comes on under open sets, which were planned for a whole core. */
#include <string.h>
#include <unistd.h>

#include "actors.h"
#include "versus_perf.h"

#define SMT_CONTROL "/sys/devices/system/cpu/smt/control"

/* Nehalem's siblings share the one offcore register. On Haswell, counts of loads leak across. */
static struct perfctr_event event_that_needs_a_whole_core(int variant)
{
	if (!strcmp(raw_info(0).cpu_type, "nehalem"))
		return user_event(PERFCTR_TYPE_RAW, 0x01b7, variant ? 0x4033 : 0x0101);
	if (strcmp(raw_info(0).cpu_type, "haswell"))
		skip("needs Nehalem or Haswell");
	return user_event(PERFCTR_TYPE_RAW, variant ? 0x82d0 : 0x81d0, 0);
}

static void open_rival(void *fd)
{
	*(int *)fd = RAW_SELF(event_that_needs_a_whole_core(1));
	raw_start(*(int *)fd);
}

static struct raw_rows measure(int fd)
{
	raw_reset(fd);
	run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
	return raw_read_rows(fd, PERFCTR_SPLIT_NONE);
}

TEST_LOOP(a_set_that_needs_a_whole_core_is_marked_once_the_sibling_is_up, "smt", 2)
{
	struct perfctr_event event = event_that_needs_a_whole_core(0);
	const volatile struct perfctr_state *state;
	struct perfctr_snapshot snapshot;
	int fd, plain, rivals_fd;
	struct puppet *rival;
	uint64_t alone;

	need_rig("real offcore events differ from run to run");
	if (!(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("needs SMT");
	set_setting(SMT_CONTROL, "off");
	pin_to_cpu(0);
	rival = puppet_thread();
	puppet_call(rival, open_rival, &rivals_fd);
	plain = RAW_SELF(USER_INSTRUCTIONS);
	fd = RAW_SELF(event);
	state = raw_map_state(fd);
	alone = measure(fd).value[0].value;
	ck_assert_uint_gt(alone, 0);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);

	/* In the second round the set runs while the sibling comes up. */
	if (_i)
		raw_start(fd);
	set_setting(SMT_CONTROL, "on");
	puppet_pin(rival, 1);
	puppet_run(rival, LOOP);
	if (!_i)
		run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
	read_state(fd, state, &snapshot);
	ck_assert_uint_eq(snapshot.stamp.marks, PERFCTR_MARK_PARTIAL);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, PERFCTR_MARK_PARTIAL);
	ck_assert_uint_eq(raw_read(rivals_fd).stamp.marks, PERFCTR_MARK_PARTIAL);
	raw_count_loop(plain, LOOP);
	assert_count(raw_value(plain, 0), LOOP);
	ck_assert_uint_eq(raw_read(plain).stamp.marks, 0);

	set_setting(SMT_CONTROL, "off");
	raw_stop(fd);
	ck_assert_uint_eq(measure(fd).value[0].value, alone);
	ck_assert_uint_eq(raw_read(fd).stamp.marks, 0);
}
