/* SPDX-License-Identifier: GPL-2.0 */
/* What every file under x86/ knows of this machine's PMU. */
#ifndef PERFCTR_X86_CPU_H
#define PERFCTR_X86_CPU_H

#include <linux/static_call.h>

#include "x86/pmu.h"

struct pmu_family;

struct core_desc {
	struct core_pmu pmu;
	u8 general_width, fixed_width;
};

/* What the lease reserves of the kernel, to keep perf out. */
enum reservation {
	RESERVE_SELECTS,
	RESERVE_COUNTERS,
	RESERVE_NOTHING, /* perf has no driver */
};

/* Constant after load, but for `core`, which gains a type when its first CPU comes online. */
struct pmu_desc {
	const struct cpu_type *type;
	const struct pmu_family *family;
	enum pmu_kind kind;
	enum reservation reservation;
	enum perfctr_reason absent;		   /* why there is no PMU to use, or 0 */
	u32 select_base, counter_base, fixed_base; /* MSRs */
	u32 stride;				   /* between the MSRs of two counters */
	u32 global_ctrl, global_ack;		   /* MSRs, or 0 */
	u32 extra_msr[NR_EXTRA];
	s64 max_period;
	u8 test_event;	  /* one that must move, unless that is the usual one */
	bool polled;	  /* an overflow raises no interrupt */
	bool no_modes;	  /* the counters can't tell user from kernel mode */
	bool no_rdpmc;	  /* user mode never gets it */
	bool never_dirty; /* perf never clears counters at a switch, and CR4.PCE may be unsafe */
	bool guarded;	  /* the lease is a perf event on each CPU: see perf/guard.c */
	bool masks_lvt;	  /* each interrupt masks the next */
	bool unannounced; /* CPUID doesn't say whether a hypervisor provides the counters */
	bool hybrid;
	u8 pebs_format;	  /* as the CPU reports it */
	bool pebs_usable; /* in direct mode */
	bool bracketed;	  /* perf's NMI handler may be live during a lease: see perf/bracket.c */
	struct core_desc core[PERFCTR_MAX_CORE_TYPES]; /* those in pmu_core_types() */
};

extern struct pmu_desc pmu;

/* What taking the lease has found out. lease.c writes it, and it holds while the lease does. */
struct lease_findings {
	bool held;
	unsigned int faulty_extra_regs; /* bit per enum extra_reg */
	u64 unusable_slots[PERFCTR_MAX_CORE_TYPES];
};

extern struct lease_findings lease;

static inline bool lease_is_held(void)
{
	return READ_ONCE(lease.held);
}

static inline u64 lease_unusable_slots(unsigned int core_type)
{
	return READ_ONCE(lease.unusable_slots[core_type]);
}

static inline unsigned int lease_faulty_extra_regs(void)
{
	return READ_ONCE(lease.faulty_extra_regs);
}

/* The family's operations that run often; family/family.h describes them. */
typedef void family_context_fn(struct pmu_cpu *pc, struct pmu_context *context);
typedef void family_slots_fn(u64 slots);

DECLARE_STATIC_CALL(family_load, family_context_fn);
DECLARE_STATIC_CALL(family_start, family_context_fn);
DECLARE_STATIC_CALL(family_stop, family_context_fn);
DECLARE_STATIC_CALL(family_hold, family_slots_fn);
DECLARE_STATIC_CALL(family_acknowledge, family_slots_fn);

/* Lets the NMI handler accept one more interrupt that finds no overflow. */
void nmi_expect(struct pmu_cpu *pc);

#endif
