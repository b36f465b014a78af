// SPDX-License-Identifier: GPL-2.0
/* Intel PT beside a lease. An open PT event wakes perf's NMI handler, which takes over the PMU. */
#include <cpuid.h>
#include <stdlib.h>
#include <unistd.h>

#include "actors.h"
#include "sampler.h"

#define PT_TYPE "/sys/bus/event_source/devices/intel_pt/type"
#define RIG_LEAF 0x40000f00
#define RAISE_PT_INTERRUPT 0x200
#define RELOAD "modprobe -r perfctr && " LOAD_MODULE

static int open_trace(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = atoi(read_file(PT_TYPE)) };
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	ck_assert_int_ge(fd, 0);
	return fd;
}

/* The module keeps its precautions until it is unloaded, so each test leaves a fresh one. */
static void need_trace(void)
{
	need_root();
	need_direct("registers of its own for perf's handler to disturb");
	if (access(PT_TYPE, F_OK))
		skip("no Intel PT");
	undo_with(RELOAD);
	pin_to_cpu(0);
}

static int kernel_counter(enum perfctr_generic event)
{
	return RAW_SELF(RAW_EVENT(PERFCTR_TYPE_GENERIC, event, BOTH_MODES));
}

/* PT is opened during the lease, before it, and before the module is loaded. */
TEST_LOOP(stopped_counters_stay_still_through_the_nmis_of_another_set, "", 3)
{
	int fixed, general, user;
	struct sampler sampler;
	uint64_t before[2];

	need_trace();
	if (_i)
		open_trace();
	if (_i == 2)
		RUN_OK("sh", "-c", RELOAD);
	fixed = kernel_counter(PERFCTR_INSTRUCTIONS);
	general = kernel_counter(PERFCTR_BRANCHES);
	user = RAW_SELF(USER_BRANCHES);
	sampler = sampler_open(SAMPLING(every(PERIOD, USER_BRANCHES)), RING_PAGES);
	if (!_i)
		open_trace();
	raw_count_loop(fixed, 1000);
	raw_count_loop(general, 1000);
	raw_count_loop(user, 1000);
	before[0] = raw_value(fixed, 0);
	before[1] = raw_value(general, 0);

	/* A counter that has moved shows when its set is next stopped. */
	sample_spin(&sampler, 400 * PERIOD);
	raw_count_loop(fixed, 1000);
	raw_count_loop(general, 1000);
	raw_count_loop(user, 1000);
	assert_count(raw_value(user, 0), 2 * RAW_LOOP_BRANCHES(1000));
	ck_assert_uint_lt(raw_value(fixed, 0) - before[0], 200 * 250);
	ck_assert_uint_lt(raw_value(general, 0) - before[1], 200 * 50);
	ck_assert_uint_ge(sampler.nr_samples, 200);
	assert_accounted(&sampler, 0, PERIOD);
}

/* Kernel-mode records gather inside our own handler, so perf's would find their interrupt. */
TEST(kernel_mode_pebs_goes_on_and_the_kernel_lives, "")
{
	struct perfctr_event event = flagged(PERFCTR_EVENT_PRECISE | PERFCTR_EVENT_KERNEL,
					     every(101, USER_BRANCHES));
	struct sampler sampler;

	need_trace();
	need_pebs(PERFCTR_MEM_LOADS);
	open_trace();
	sampler = sampler_open(with_fields(BASIC_FIELDS | PERFCTR_SAMPLE_CALLCHAIN,
					   RAW_CONFIG(event)),
			       RING_PAGES);
	raw_start(sampler.fd);
	while (sampler.nr_samples < 500) {
		spin_here(10000);
		sampler_drain(&sampler);
	}
	sampler_finish(&sampler);
	ck_assert_uint_eq(totals(&sampler, 0).samples, sampler.nr_samples);
}

/* The rig fails the run if the kernel logs an NMI that nobody claims. */
TEST(pts_own_interrupts_leave_a_running_count_exact, "")
{
	unsigned int eax, ebx, ecx, edx;
	int running, idle;

	need_trace();
	need_rig("only the emulator raises PT's interrupt on request");
	open_trace();
	idle = kernel_counter(PERFCTR_BRANCHES);
	raw_count_loop(idle, 1000);
	running = RAW_SELF(USER_INSTRUCTIONS);
	for (int i = 0; i < 20; i++) {
		__cpuid_count(RIG_LEAF, RAISE_PT_INTERRUPT, eax, ebx, ecx, edx);
		raw_count_loop(running, 1000000);
	}
	raw_count_loop(idle, 1000);
	assert_count(raw_value(running, 0), 20000000);
	ck_assert_uint_lt(raw_value(idle, 0), 1000000);
}
