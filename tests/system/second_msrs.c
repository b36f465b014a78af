// SPDX-License-Identifier: GPL-2.0
/* Events that need a second MSR. In the rig their rates follow from what that MSR holds. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actors.h"
#include "versus_perf.h"

#define MSR_OFFCORE_0 0x1a6
#define STALE 0x0404

#define LL(op, result) \
	user_event(PERFCTR_TYPE_CACHE, PERFCTR_CACHE_EVENT(PERFCTR_CACHE_LL, op, result), 0)
#define READS LL(PERFCTR_CACHE_READ, PERFCTR_CACHE_ACCESS)
#define READ_MISSES LL(PERFCTR_CACHE_READ, PERFCTR_CACHE_MISS)
#define WRITES LL(PERFCTR_CACHE_WRITE, PERFCTR_CACHE_ACCESS)

static bool is_nehalem(void)
{
	return !strcmp(raw_info(0).cpu_type, "nehalem");
}

static bool ignores_second_msrs(void)
{
	return !strcmp(getenv("PERFCTR_RIG_CPU") ?: "", "ignoremsrs");
}

/* Returns the number of offcore registers. */
static int need_offcore(void)
{
	struct perfctr_info info = raw_info(0);

	need_root();
	need_pmu();
	need_rig("real offcore events differ from run to run");
	if (is_amd() || strstr("core2 bonnell intel-unlisted", info.cpu_type) ||
	    ignores_second_msrs())
		skip("needs offcore events");
	pin_to_cpu(0);
	return is_nehalem() ? 1 : 2;
}

static uint64_t loop_value(int fd, unsigned int event)
{
	raw_reset(fd);
	run_mixed_loop(fd, PERFCTR_START, PERFCTR_STOP);
	return raw_value(fd, event);
}

TEST(stale_contents_are_replaced_and_then_restored, "cpu")
{
	int registers = need_offcore();
	uint64_t expected = perf_count(READS);

	need_direct("registers of its own");
	need_msr_driver();
	for (int i = 0; i < registers; i++)
		msr_write(0, MSR_OFFCORE_0 + i, STALE);
	ck_assert_uint_eq(module_count(READS), expected);
	for (int i = 0; i < registers; i++)
		ck_assert_uint_eq(msr_read(0, MSR_OFFCORE_0 + i), STALE);
}

TEST(events_whose_register_ignores_writes_are_refused_and_the_log_says_why, "cpu")
{
	struct perfctr_event front_end = user_event(PERFCTR_TYPE_RAW, 0x01c6, 0x11);
	struct perfctr_refusal refusal;
	struct command stat;
	char *log;

	need_root();
	if (!ignores_second_msrs())
		skip("needs the rig's CPU ignoremsrs");
	refusal = assert_refused(RAW_CONFIG(USER_INSTRUCTIONS, READS), EIO, PERFCTR_FAULTY_PMU);
	ck_assert_int_eq(refusal.event, 1);
	assert_refused(RAW_CONFIG(front_end), EIO, PERFCTR_FAULTY_PMU);
	assert_module_counts();

	stat = RUN_TOOL("stat", "--strict", "-e", "LLC-loads", "--", "true");
	ck_assert_int_ne(stat.status, 0);
	assert_contains(stat.err, "dmesg");
	stat = RUN_OK(tool_path(), "stat", "-e", "LLC-loads,instructions", "--", "true");
	assert_contains(stat.err, "<not supported>      LLC-loads");
	ck_assert_ptr_null(strstr(stat.err, "<not supported>      instructions"));
	log = RUN_OK("dmesg").out;
	assert_contains(log, "MSR 0x1a6 faults or ignores writes");
	assert_contains(log, "MSR 0x1a7 faults or ignores writes");
	assert_contains(log, "MSR 0x3f7 faults or ignores writes");
}

TEST(equal_values_share_a_register_and_one_value_too_many_is_refused, "cpu")
{
	int registers = need_offcore(), fd;
	struct perfctr_event last = registers > 1 ? READ_MISSES : READS;
	uint64_t reads = module_count(READS), lasts = module_count(last);
	struct perfctr_refusal refusal;

	ck_assert_uint_ne(reads, module_count(READ_MISSES));
	refusal = assert_refused(RAW_CONFIG(READS, last, WRITES), ENOSPC, PERFCTR_EXTRA_CONFLICT);
	ck_assert_int_eq(refusal.event, 2);

	fd = RAW_SELF(READS, last);
	ck_assert_uint_eq(loop_value(fd, 0), reads);
	ck_assert_uint_eq(raw_value(fd, 1), lasts);
	assert_refused(RAW_CONFIG(WRITES), ENOSPC, PERFCTR_EXTRA_CONFLICT);
	ck_assert_uint_eq(loop_value(RAW_SELF(READS), 0), reads);
}

struct rival {
	struct perfctr_event event;
	uint64_t alone;
	int fd;
};

static void rival_counts_as_if_alone(void *argument)
{
	struct rival *rival = argument;

	if (!rival->fd)
		rival->fd = RAW_SELF(rival->event);
	ck_assert_uint_eq(loop_value(rival->fd, 0), rival->alone);
}

static void threads_keep_their_values(int other_cpu)
{
	struct rival mine = { READS, module_count(READS), 0 };
	struct rival theirs = { READ_MISSES, module_count(READ_MISSES), 0 };
	struct puppet *other = puppet_thread();

	ck_assert_uint_ne(mine.alone, theirs.alone);
	puppet_pin(other, other_cpu);
	for (int round = 0; round < 3; round++) {
		rival_counts_as_if_alone(&mine);
		puppet_call(other, rival_counts_as_if_alone, &theirs);
	}
}

TEST(threads_that_take_turns_on_a_cpu_each_get_their_value, "cpu")
{
	if (need_offcore() == 1 && (raw_info(0).features & PERFCTR_HAS_SMT))
		skip("siblings share the register");
	threads_keep_their_values(0);
}

static void conflicts_with_the_sibling(void *unused __attribute__((unused)))
{
	assert_refused(RAW_CONFIG(READ_MISSES), ENOSPC, PERFCTR_EXTRA_CONFLICT);
}

TEST(a_register_that_siblings_share_holds_one_value_on_the_whole_machine, "smt")
{
	struct rival mine = { .event = READS }, theirs;
	struct puppet *sibling;

	need_offcore();
	if (!(raw_info(0).features & PERFCTR_HAS_SMT))
		skip("needs SMT");
	if (!is_nehalem()) {
		threads_keep_their_values(1);
		return;
	}
	mine.alone = module_count(READS);
	theirs = mine;
	sibling = puppet_thread();
	puppet_pin(sibling, 1);
	rival_counts_as_if_alone(&mine);
	puppet_call(sibling, conflicts_with_the_sibling, NULL);
	puppet_call(sibling, rival_counts_as_if_alone, &theirs);
	close(theirs.fd);
	rival_counts_as_if_alone(&mine);
	close(mine.fd);
	theirs = (struct rival){ READ_MISSES, perf_count(READ_MISSES), 0 };
	puppet_call(sibling, rival_counts_as_if_alone, &theirs);
}
