/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An emulated PMU for QEMU's software CPU; docs/rig.md says what it promises.
 *
 * Translated code keeps tallies of instructions. A counter is its last value plus the growth of
 * the tallies that it selects, so nothing runs per counter until the guest touches a register or
 * an overflow is due. Only PEBS and IBS follow the instructions one by one.
 */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include "model.h"
#include "netburst.h"

/* Counters are numbered by their bit in the global registers. */
enum {
	PMU_FIXED = 32,
	PMU_MAX_GENERAL = 10,
	PMU_MAX_FIXED = 7
};
#define PMU_COUNTERS (PMU_FIXED + PMU_MAX_FIXED)

#define SELECT_EVENT 0xf000000ffULL
#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_PIN BIT(19)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_ADAPTIVE BIT(34)
#define SELECT_EQUAL BIT(36)
#define SELECT_UMASK2 (0xffULL << 40)
#define SELECT_AMD_GUEST BIT(40)
#define SELECT_AMD_HOST BIT(41)

#define FIXED_KERNEL BIT(0)
#define FIXED_USER BIT(1)
#define FIXED_ANY_THREAD BIT(2)
#define FIXED_INTERRUPT BIT(3)
#define FIXED_ADAPTIVE BIT(32)

#define GLOBAL_METRICS BIT(48)
#define GLOBAL_TRACE BIT(55)
#define GLOBAL_PEBS_BUFFER BIT(62)

#define PEBS_ADAPTIVE_FORMAT 4
#define LOAD_AUXILIARY_EVENT 0x8203 /* counts nothing; load latency needs it for its sources */
#define PEBS_GROUP_MEMORY BIT(0)
#define PEBS_GROUP_REGISTERS BIT(1)
#define PEBS_GROUP_XMM BIT(2)

#define TRACE_LEAF 0x14

/* The MSRs of IBS, in their order. */
#define IBS_FIRST_MSR 0xc0011030
enum {
	IBS_FETCH_CTL,
	IBS_FETCH_LINEAR,
	IBS_FETCH_PHYSICAL,
	IBS_OP_CTL,
	IBS_OP_IP,
	IBS_OP_DATA,
	IBS_OP_DATA2,
	IBS_OP_DATA3,
	IBS_DATA_LINEAR,
	IBS_DATA_PHYSICAL,
	IBS_CTL
};

#define EXTENDED_LVTS 4

/* An hflag that QEMU leaves free: blocks translated under it report each instruction. */
#define HF_STEP_MASK (1U << 30)

/* Flags that travel with an instruction's kinds. */
#define PMU_MEMORY (BIT(PMU_LOAD) | BIT(PMU_STORE))
#define PMU_LOCKED BIT(PMU_KINDS)
#define PMU_REPEATS BIT(PMU_KINDS + 1)
#define PMU_AMEND BIT(PMU_KINDS + 2) /* toggle these kinds of the running instruction */

/* The totals of the truth leaf, by subleaf. */
enum {
	TRUTH_INSN,
	TRUTH_WRMSR,
	TRUTH_RDMSR,
	TRUTH_RDPMC,
	TRUTH_TOTALS
};

/* What the control registers make a counter do. */
struct pmu_plan {
	uint64_t encoding;
	unsigned int kinds;    /* each of these kinds of instruction, */
	unsigned int contexts; /* in each of these contexts, */
	uint64_t rate;	       /* adds this much */
	unsigned int min_latency;
	bool interrupt, pebs, adaptive;
	bool paired; /* the next counter holds 16 more bits */
};

/* Everything that a reset clears. */
struct pmu_registers {
	uint64_t counter[PMU_COUNTERS];
	uint64_t select[PMU_FIXED];
	uint64_t extra[PMU_EXTRAS];
	uint64_t fixed_ctrl, global_ctrl, status, metrics;
	uint64_t pebs_enable, pebs_groups, ds_area;
	uint64_t pebs_armed;		      /* overflowed, and waiting for the event to record */
	uint64_t pebs_late;		      /* stopped with a record in flight */
	uint64_t last_event[PMU_MAX_GENERAL]; /* since the counter was scrubbed, or 0 */
	bool interrupt_in_flight;
	uint64_t trace_ctl, trace_status, trace_base, trace_position;
	uint64_t ibs[IBS_CTL];
	uint64_t ibs_fetches, ibs_tags;
	unsigned int ibs_delay; /* ops between the end of this period and its tag */
	uint32_t extended_lvt[EXTENDED_LVTS];
	struct netburst_registers netburst;
};

/* Only the vCPU's own thread uses this, but for what siblings share. */
struct pmu {
	CPUX86State *env;
	const struct pmu_model *model;
	const struct pmu_core *core;
	struct pmu_registers *regs;

	/* On NetBurst: which thread of its core this is, and the other, which has the same @regs. */
	int thread;
	struct pmu *sibling;
	const uint64_t *last_written;

	uint64_t running, precise; /* the counters that follow tallies, and those with PEBS */
	struct pmu_plan plan[PMU_COUNTERS];
	uint64_t seen[PMU_COUNTERS]; /* the selected tallies when the counter was last settled */

	unsigned int insn_kinds; /* the instruction that is running, while PEBS or IBS is on */
	int insn_context;
	uint64_t insn_ip;
	struct pmu_cache *cache;

	uint64_t truth[TRUTH_TOTALS];
};

struct pmu_access {
	uint64_t address;
	enum pmu_level level;
	unsigned int latency;
	bool tlb_miss;
};

#define for_each_counter(i, mask) \
	for (uint64_t left = (mask), i; left && (i = ctz64(left), true); left &= left - 1)

static inline int pmu_context(uint32_t hflags)
{
	return (hflags & HF_CPL_MASK ? PMU_USER : 0) | (hflags & HF_GUEST_MASK ? PMU_GUEST : 0);
}

static inline unsigned int pmu_ring_contexts(bool kernel, bool user)
{
	return (kernel ? BIT(0) | BIT(PMU_GUEST) : 0) |
	       (user ? BIT(PMU_USER) | BIT(PMU_GUEST | PMU_USER) : 0);
}

static inline uint64_t pmu_counters(const struct pmu *pmu)
{
	return pmu->core->general | (uint64_t)pmu->core->fixed << PMU_FIXED;
}

static inline uint64_t pmu_counter_max(const struct pmu *pmu)
{
	return BIT(pmu->model->width) - 1;
}

static inline bool pmu_adaptive(const struct pmu *pmu)
{
	return pmu->model->pebs_format >= PEBS_ADAPTIVE_FORMAT;
}

/* cache.c */
struct pmu_cache *pmu_cache_new(void);
struct pmu_access pmu_cache_access(struct pmu_cache *cache, uint64_t address);

/* counters.c */
bool pmu_advance(struct pmu *pmu, int counter, uint64_t events);
uint64_t pmu_take_events(struct pmu *pmu, int counter);
void pmu_set_deadlines(struct pmu *pmu);
void pmu_settle(struct pmu *pmu);
void pmu_settle_for_write(struct pmu *pmu);
void pmu_replan(struct pmu *pmu);

/* cpu.c */
uint64_t *pmu_extra(struct pmu *pmu, enum pmu_extra which);
uint64_t pmu_tsc(struct pmu *pmu);
bool pmu_can_interrupt(const struct pmu *pmu);
void pmu_interrupt(struct pmu *pmu);
uint32_t *pmu_extended_lvt(X86CPU *cpu, int apic_register);
void pmu_extended_interrupt(struct pmu *pmu, int offset);

/* errata.c */
bool pmu_select_write_is_unsafe(const struct pmu *pmu, int counter, uint64_t value);
bool pmu_counter_write_is_unsafe(const struct pmu *pmu, int counter, uint64_t value);
bool pmu_status_interrupts(const struct pmu *pmu);
uint64_t pmu_stuck_counters(struct pmu *pmu, uint64_t counters);

/* events.c */
uint64_t pmu_fast_rate(const struct pmu *pmu);
uint64_t pmu_hashed_rate(const struct pmu *pmu, uint64_t encoding, uint64_t qualifier);
bool pmu_plan_counter(struct pmu *pmu, int counter, struct pmu_plan *plan);

/* ibs.c */
bool pmu_ibs_counts(const struct pmu *pmu);
void pmu_ibs_retire(struct pmu *pmu, unsigned int kinds, const struct pmu_access access[PMU_KINDS]);

/* netburst.c and netburst_events.c */
void pmu_netburst_settle(struct pmu *pmu);
bool pmu_netburst_interrupts(const struct pmu *pmu);
bool pmu_netburst_plan(struct pmu *pmu, int counter, struct pmu_plan *plan);

/* p5.c */
void pmu_p5_decode(const struct pmu *pmu, int counter, struct pmu_plan *plan);
void pmu_centaur_decode(const struct pmu *pmu, int counter, struct pmu_plan *plan);
bool pmu_p5_changes_a_running_event(const struct pmu *pmu, uint64_t selects);
void pmu_check_rdpmc(CPUX86State *env, uintptr_t ra);
void pmu_check_rdtsc(CPUX86State *env, uintptr_t ra);

/* pebs.c */
void pmu_pebs_retire(struct pmu *pmu, unsigned int kinds, const struct pmu_access access[PMU_KINDS],
		     uint64_t next_ip);
void pmu_follow_late_records(struct pmu *pmu);

/* retire.c */
void pmu_retire(struct pmu *pmu, uint64_t next_ip);

#endif
