// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <unistd.h>

#include "shortcut_probes.h"

#define MOMENT_US 300

static uint64_t value_of(const volatile struct perfctr_state_counter *counter)
{
	const int unused_bits = 64 - PERFCTR_RDPMC_BITS;
	uint32_t index = counter->index;

	if (index == PERFCTR_INDEX_NONE)
		return counter->base;
	if (index == PERFCTR_INDEX_TSC)
		return counter->base + __builtin_ia32_rdtsc();
	return counter->base + ((int64_t)(read_counter(index) << unused_bits) >> unused_bits);
}

bool read_state_and_clocks(int fd, const volatile struct perfctr_state *state,
			   struct perfctr_snapshot *snapshot)
{
	uint32_t sequence;

	do {
		uint64_t clocks, time;

		sequence = state->sequence;
		clocks = state->clock_events;
		if (!clocks)
			return read_state(fd, state, snapshot);
		time = (__uint128_t)__builtin_ia32_rdtsc() * state->clock_scale >>
		       PERFCTR_CLOCK_SHIFT;
		snapshot->stamp = state->stamp;
		for (unsigned int i = 0; i < snapshot->stamp.nr_events; i++)
			snapshot->value[i] = value_of(&state->counter[i]) +
					     (clocks >> i & 1) * time;
	} while (state->sequence != sequence);
	return true;
}

/* Requeueing the sleepers onto their own futex counts them and wakes none. */
void await_sleepers(uint32_t *futex, int count)
{
	while (syscall(SYS_futex, futex, FUTEX_REQUEUE, 0, count, futex) < count)
		usleep(MOMENT_US);
}

void wake_sleepers(uint32_t *futex)
{
	ck_assert_int_gt(syscall(SYS_futex, futex, FUTEX_WAKE, INT_MAX), 0);
}

void run_at_priority(pid_t tid, int priority)
{
	need_root();
	ck_assert_int_eq(sched_setscheduler(tid, SCHED_FIFO, &(struct sched_param){ priority }), 0);
}

/* clang-format off */
asm(".pushsection .rodata\n"
	".globl yielding_loop, yielding_loop_end\n"
	"yielding_loop: mov %rsi, %rcx\n"
	"1: dec %rcx; jnz 1b\n"
	"mov $24, %eax; syscall\n" /* sched_yield */
	"dec %rdi; jnz yielding_loop; ret\n"
	"yielding_loop_end:\n"
	".popsection");
/* clang-format on */
