// SPDX-License-Identifier: GPL-2.0
/* Everything at once, beside a witness whose count must be exact, or marked in shared mode. */
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "actors.h"
#include "chaos.h"
#include "probes.h"

#define SECOND 1000000000ULL
#define ROUND_SECONDS 10 /* between a load of the module and its unload */

struct witness {
	volatile bool leave;
	volatile unsigned int checks;
};

/* It lets go of the PMU now and then, so that the lease changes hands too. */
static void bear_witness(void *argument)
{
	struct witness *witness = argument;

	while (!witness->leave) {
		struct perfctr_config config = RAW_CONFIG(USER_INSTRUCTIONS);
		int fd = raw_open(), err = raw_ioctl(fd, PERFCTR_CONFIGURE, &config);

		ck_assert_msg(!err || err == -ENOSPC || err == -EMFILE, "error %d", err);
		for (uint64_t loops = 1; !err && loops <= 20 && !witness->leave; loops++) {
			struct perfctr_snapshot snapshot;

			raw_count_loop(fd, 10 * LOOP);
			snapshot = raw_read(fd);
			if (snapshot.stamp.marks && raw_is_shared(fd))
				break;
			assert_count(snapshot.value[0], loops * 10 * LOOP);
			witness->checks++;
		}
		close(fd);
		usleep(20000);
	}
}

/* It gets the PMU, which makes new sets shared for a while, or is told that the PMU is busy. */
static void try_perf(void)
{
	int fd = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);

	if (fd < 0) {
		ck_assert_int_eq(fd, -EBUSY);
		return;
	}
	close(fd);
}

static void disturb(struct chaos *chaos, struct dice *dice, int cpus)
{
	int index = roll(dice, CHAOS_WORKERS);
	char path[64];

	switch (roll(dice, 6)) {
	case 0:
		snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online",
			 1 + roll(dice, cpus - 1));
		write_file(path, "0");
		usleep(50000);
		write_file(path, "1");
		break;
	case 1:
		try_write_file(WATCHDOG, "0");
		try_write_file(WATCHDOG, "1");
		break;
	case 2:
		try_perf();
		break;
	case 3:
		chaos_kill_worker(chaos, index);
		chaos_start_worker(chaos, index);
		break;
	default:
		usleep(200000);
	}
}

/* A killed worker's child may hold the device for another moment. */
static void reload(void)
{
	for (int tries = 0; syscall(SYS_delete_module, "perfctr", 0); tries++) {
		ck_assert_msg(errno == EWOULDBLOCK && tries < 600, "rmmod: error %d", errno);
		usleep(100000);
	}
	ck_assert(watchdog_is_on());
	assert_perf_counts();
	RUN_OK("sh", "-c", LOAD_MODULE);
}

static void stress(unsigned int seconds)
{
	struct witness *witness = shared_memory(sizeof(*witness));
	uint64_t end = monotonic_ns() + seconds * SECOND;
	struct chaos *chaos = chaos_new(0, 3);
	struct dice dice = { chaos->seed, chaos };
	unsigned int rounds = 0;

	need_root();
	need_pmu();
	need_cpus(4);
	undo_with("for cpu in 1 2 3; do echo 1 >/sys/devices/system/cpu/cpu$cpu/online; done; "
		  "modprobe -r perfctr; " LOAD_MODULE);
	set_watchdog(true);
	do {
		uint64_t round_end = monotonic_ns() + ROUND_SECONDS * SECOND;
		unsigned int checks = witness->checks;

		witness->leave = false;
		chaos->bystander = fork_call(bear_witness, witness);
		for (int i = 0; i < CHAOS_WORKERS; i++)
			chaos_start_worker(chaos, i);
		while (monotonic_ns() < round_end ||
		       (witness->checks == checks && monotonic_ns() < round_end + 30 * SECOND))
			disturb(chaos, &dice, 4);
		for (int i = 0; i < CHAOS_WORKERS; i++)
			chaos_kill_worker(chaos, i);
		witness->leave = true;
		ck_assert_int_eq(wait_status(chaos->bystander), 0);
		ck_assert_uint_gt(witness->checks, checks);
		reload();
		rounds++;
	} while (monotonic_ns() < end);
	printf("stressed for %u s: %u loads, %lu calls, %lu sets, %u exact counts\n", seconds,
	       rounds, chaos->calls, chaos->configured, witness->checks);
	assert_watchdog_has_a_counter();
	assert_module_counts();
}

TEST(a_witness_stays_exact_amid_everything_else, "parallel smp4")
{
	stress(ROUND_SECONDS);
}

/* Ten minutes are for the kernel that can see a fault or a leak. */
TEST(ten_minutes_of_everything_leave_no_leak, "slow parallel smp4")
{
	if (access("/sys/kernel/debug/kmemleak", W_OK))
		skip("the kernel has no kmemleak");
	stress(600);
	assert_no_kernel_leak();
}
