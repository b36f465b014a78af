// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

#include "families_cpus.h"

#define TRUTH_LEAF 0x40000f00
#define LONGEST_SPIN 1000000000
#define WHOLE (HAS_INTERRUPT | HAS_MODES | HAS_PERF)
#define FAST_ON_NETBURST "cpu/event=0xc02,umask=3,cmask=16,edge/"

static const struct old_cpu cpus[] = {
	{ "k7", "k7", 4, 48, WHOLE | HAS_RDPMC, "rffbf" },
	{ "ppro", "ppro", 2, 40, HAS_MODES | HAS_PERF | HAS_RDPMC, "rffbf" },
	{ "pentium3", "pentium3", 2, 40, WHOLE | HAS_RDPMC, "rffbf" },
	{ "pentiumm", "pentiumm", 2, 40, WHOLE, "rffbf" },
	{ "pentium4", "pentium4-northwood", 17, 40, WHOLE, FAST_ON_NETBURST },
	{ "nocona", "pentium4-prescott", 17, 40, WHOLE, FAST_ON_NETBURST },
	{ "p5", "p5", 2, 40, HAS_MODES, "r3f" },
	{ "p5mmx", "p5mmx", 2, 40, HAS_MODES | HAS_RDPMC, "r3f" },
	{ "mii", "mii", 2, 48, HAS_MODES | HAS_RDPMC, "r3f" },
	{ "winchip", "winchip", 2, 40, 0, "rbf" },
	{ "winchip2", "winchip2", 2, 40, 0, "rbf" },
	{ "c3", "c3", 1, 32, 0, "rbf" },
};

const struct old_cpu *need_old_cpu(unsigned int traits)
{
	const char *name = getenv("PERFCTR_RIG_CPU") ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		if (strcmp(cpus[i].rig_name, name))
			continue;
		if (traits & ~cpus[i].traits)
			skip("%s lacks what this test is about", name);
		need_root();
		return &cpus[i];
	}
	skip("this is none of the rig's older CPUs");
}

bool is_netburst(const struct old_cpu *cpu)
{
	return !strncmp(cpu->type, "pentium4", strlen("pentium4"));
}

const struct old_cpu *need_netburst(void)
{
	const struct old_cpu *cpu = need_old_cpu(0);

	if (!is_netburst(cpu))
		skip("%s is no NetBurst", cpu->rig_name);
	return cpu;
}

uint64_t fast_rate(const struct old_cpu *cpu)
{
	return 1ULL << (cpu->width - (cpu->traits & HAS_INTERRUPT ? 26 : 29));
}

const char *in_user_mode(const struct old_cpu *cpu, const char *event)
{
	if (!(cpu->traits & HAS_MODES))
		return event;
	return format(strchr(event, '/') ? "%su" : "%s:u", event);
}

uint64_t executed_here(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid_count(TRUTH_LEAF, 0, eax, ebx, ecx, edx);
	return (uint64_t)edx << 32 | eax;
}

void spin_long(uint64_t instructions)
{
	for (; instructions > LONGEST_SPIN; instructions -= LONGEST_SPIN)
		spin(LONGEST_SPIN);
	spin(instructions);
}
