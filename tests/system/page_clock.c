// SPDX-License-Identifier: GPL-2.0
/* Reading cpu-clock and task-clock from the state page. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "actors.h"
#include "lib_helpers.h"
#include "shortcut_probes.h"

#define READS 30

static const char *const lists[] = {
	"task-clock",
	"instructions:u,task-clock",
	"instructions:u,branches:u,cycles:u,cpu-clock",
	"task-clock,instructions:u",
	"cpu-clock,instructions:u,tsc,task-clock",
};

struct readings {
	const char *list;
	struct perfctr *set;
	int made;
	struct perfctr_snapshot snapshot[READS + 2]; /* the first and the last are by ioctl */
};

static void need_clock_on_page(void)
{
	need_direct("RDPMC");
	if (strcmp(read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource"),
		   "tsc\n"))
		skip("the kernel doesn't keep its time by the TSC");
}

static struct perfctr *open_and_start(const char *list)
{
	struct perfctr *set = lib_open(list, NULL);

	ck_assert_int_eq(perfctr_start(set), 0);
	lib_first_value(set);
	return set;
}

/* From here on, any system call but exit ends the calling thread. */
static void forbid_system_calls(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		ck_abort_msg("seccomp: %m");
}

static void read_in_every_way(void *argument)
{
	struct readings *readings = argument;
	struct perfctr *set = open_and_start(readings->list);
	const volatile struct perfctr_state *state = raw_map_state(perfctr_fd(set));
	struct perfctr_snapshot *next = readings->snapshot;

	readings->set = set;
	*next++ = raw_read(perfctr_fd(set));
	forbid_system_calls();
	for (; readings->made < READS; readings->made += 3) {
		spin(LOOP);
		perfctr_read(set, next++);
		(perfctr_read)(set, next++);
		read_state_and_clocks(perfctr_fd(set), state, next++);
	}
	syscall(SYS_exit, 0);
}

static void assert_in_order(const struct perfctr_snapshot *before,
			    const struct perfctr_snapshot *after)
{
	ck_assert_uint_eq(after->stamp.nr_events, before->stamp.nr_events);
	ck_assert_uint_eq(after->stamp.marks, 0);
	for (unsigned int i = 0; i < after->stamp.nr_events; i++)
		ck_assert_uint_ge(after->value[i], before->value[i]);
}

TEST_LOOP(a_clock_is_read_with_no_system_call_and_lies_between_two_ioctls, "cpu", ARRAY_SIZE(lists))
{
	struct readings readings = { .list = lists[_i] };
	struct perfctr_snapshot *snapshot = readings.snapshot;

	need_clock_on_page();
	run_in_thread(read_in_every_way, &readings);
	ck_assert_int_eq(readings.made, READS);
	snapshot[READS + 1] = raw_read(perfctr_fd(readings.set));
	for (int i = 0; i <= READS; i++)
		assert_in_order(&snapshot[i], &snapshot[i + 1]);
	for (unsigned int i = 0; i < snapshot->stamp.nr_events; i++)
		ck_assert_uint_gt(snapshot[READS].value[i], snapshot[1].value[i]);
}

/* An inline read that called the function would cost more than the function. */
TEST(a_clock_that_is_the_last_event_is_read_inline, "")
{
	uint64_t least_inline = UINT64_MAX, least_called = UINT64_MAX;
	struct perfctr_snapshot at[4];
	struct perfctr *set;

	need_clock_on_page();
	set = open_and_start("instructions:u,task-clock");
	for (int i = 0; i < READS; i++) {
		perfctr_read(set, &at[0]);
		perfctr_read(set, &at[1]);
		(perfctr_read)(set, &at[2]);
		(perfctr_read)(set, &at[3]);
		if (at[1].value[0] - at[0].value[0] < least_inline)
			least_inline = at[1].value[0] - at[0].value[0];
		if (at[3].value[0] - at[2].value[0] < least_called)
			least_called = at[3].value[0] - at[2].value[0];
	}
	assert_between(least_inline, 1, least_called - 1);
}

static void forbid_rdtsc(void)
{
	ck_assert_int_eq(prctl(PR_SET_TSC, PR_TSC_SIGSEGV), 0);
}

static void assert_reads_by_ioctl(struct perfctr *set)
{
	struct perfctr_snapshot before, between, after;
	const volatile struct perfctr_state *state;

	ck_assert_int_eq(perfctr_read(set, &before), 0);
	between = raw_read(perfctr_fd(set));
	spin(LOOP);
	ck_assert_int_eq(perfctr_read(set, &after), 0);
	assert_in_order(&before, &between);
	assert_in_order(&between, &after);
	ck_assert_uint_gt(after.value[after.stamp.nr_events - 1],
			  before.value[after.stamp.nr_events - 1]);

	state = raw_map_state(perfctr_fd(set));
	ck_assert_uint_eq(state->mode, PERFCTR_MODE_IOCTL);
	ck_assert_uint_eq(state->clock_events, 0);
	ck_assert_uint_eq(state->nr_before_clock, 0);
}

static void forbid_rdtsc_and_start(void *list)
{
	struct perfctr *set = lib_open(list, NULL);

	forbid_rdtsc();
	ck_assert_int_eq(perfctr_start(set), 0);
	assert_reads_by_ioctl(set);
}

/* In a child, since libcheck itself reads the time when a test ends. */
TEST_LOOP(a_thread_that_may_not_use_rdtsc_reads_its_clock_by_ioctl, "", 2)
{
	need_clock_on_page();
	run_in_child(forbid_rdtsc_and_start, (void *)lists[_i]);
}

static void start_and_forbid_rdtsc(void *list)
{
	struct perfctr *set = open_and_start(list);

	forbid_rdtsc();
	assert_reads_by_ioctl(set);
}

TEST_LOOP(a_thread_that_gives_up_rdtsc_while_it_counts_reads_its_clock_by_ioctl, "", 2)
{
	need_clock_on_page();
	run_in_child(start_and_forbid_rdtsc, (void *)lists[_i]);
}
