/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the older CPUs expect of each one in the rig. */
#ifndef FAMILIES_CPUS_H
#define FAMILIES_CPUS_H

#include "lib_helpers.h"
#include "raw.h"

#define HAS_INTERRUPT (1U << 0)
#define HAS_MODES (1U << 1)
#define HAS_RDPMC (1U << 2) /* in user mode */
#define HAS_PERF (1U << 3)

struct old_cpu {
	const char *rig_name, *type;
	unsigned int counters, width, traits;
	const char *fast_event; /* the rig's, for wrapping a counter */
};

/* Skips the test unless the rig is one of them, and has all of `traits`. It needs root too. */
const struct old_cpu *need_old_cpu(unsigned int traits);
const struct old_cpu *need_netburst(void);

bool is_netburst(const struct old_cpu *cpu);

/* What the fast event adds for each instruction. */
uint64_t fast_rate(const struct old_cpu *cpu);

/* The event in user mode, or in both where the CPU can't tell them apart. */
const char *in_user_mode(const struct old_cpu *cpu, const char *event);

/* The instructions that this CPU has executed in either mode, by the rig's truth leaf. */
uint64_t executed_here(void);

/* Executes this many user instructions, and a few more for each billion. */
void spin_long(uint64_t instructions);

static inline bool has_modes(const struct old_cpu *cpu)
{
	return cpu->traits & HAS_MODES;
}

/*
 * For a count of `least` user instructions and a few library calls. Where the kernel is counted too,
 * the bound is `executed`: all that the CPU did meanwhile.
 */
#define assert_own_count(cpu, count, least, executed) \
	assert_between(count, least, has_modes(cpu) ? (least) + CALL_SLACK : (executed))

#endif
