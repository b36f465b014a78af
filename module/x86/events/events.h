/* SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later */
/*
 * The event tables, as the module uses them. Everything in this directory is const
 * data or a pure function of its arguments, and compiles in the kernel and in user space.
 */
#ifndef PERFCTR_EVENTS_H
#define PERFCTR_EVENTS_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#else
#include <stdbool.h>
#include <stddef.h>
#endif
#include <perfctr_abi.h>

/*
 * A slot is the number of a counter, the same as its bit in Intel's global control: the general
 * counters are 0 and up, and the fixed ones 32 and up.
 */
#define SLOT_FIXED 32
#define NR_SLOTS 48

enum cpu_vendor {
	VENDOR_OTHER,
	VENDOR_INTEL,
	VENDOR_AMD,
	VENDOR_HYGON,
	VENDOR_CYRIX,
	VENDOR_CENTAUR /* and Zhaoxin, which has used both names for the same CPUs */
};

struct cpu_signature {
	enum cpu_vendor vendor;
	unsigned int family, model, stepping; /* with the extended fields added in */
	bool hybrid; /* CPUID.7:EDX[15]; only an unlisted model is judged by it */
	bool mmx;
};

/* The second MSRs that an event may need. */
enum extra_reg {
	EXTRA_OFFCORE_0,
	EXTRA_OFFCORE_1,
	EXTRA_LOAD_LATENCY,
	EXTRA_FRONTEND, /* on NetBurst, the µops that the front end tags */
	EXTRA_OFFCORE_2,
	EXTRA_OFFCORE_3,
	EXTRA_REPLAY, /* NetBurst's two MSRs for replay tagging */
	NR_EXTRA
};

#define OFFCORE_REGS                                                             \
	(1U << EXTRA_OFFCORE_0 | 1U << EXTRA_OFFCORE_1 | 1U << EXTRA_OFFCORE_2 | \
	 1U << EXTRA_OFFCORE_3)

/* The design of the counters and their registers. */
enum pmu_kind {
	PMU_NONE,
	PMU_INTEL, /* architectural */
	PMU_ZHAOXIN,
	PMU_AMD,
	PMU_P5,
	PMU_P6,
	PMU_NETBURST,
	PMU_WINCHIP,
	PMU_C3,
};

struct event_table;

struct cpu_type {
	const char *name;
	bool undriven; /* its PMU is of a family that we don't program, such as Knights Corner */
	const struct event_table *tables[PERFCTR_MAX_CORE_TYPES];
};

/* One core type's table, and what CPUID says of its PMU. */
struct core_pmu {
	const struct event_table *table;
	__u64 slots;
	__u32 arch_events;
	__u8 version; /* as in struct perfctr_core_info */
	__u8 pebs_format;
	bool smt;
	bool has_escrs;	      /* it is a NetBurst */
	__u8 select_features; /* EBX of Intel's CPUID leaf 0x23, or 0: SELECT_HAS_* */
};

#define SELECT_HAS_UMASK2 (1U << 0)
#define SELECT_HAS_EQUAL (1U << 1)

#define HW_PAIR (1U << 0) /* needs an even counter, and the next one for AMD's merge event */
#define HW_PEBS (1U << 1) /* sampled with PEBS, always on a general counter */
#define HW_LOAD_LATENCY (1U << 2)     /* its records give a load's address, latency and source */
#define HW_STORE (1U << 3)	      /* its records give a store's address and status */
#define HW_NEEDS_AUX (1U << 4)	      /* events_auxiliary() must run beside it */
#define HW_ENABLE_LATENCY (1U << 5)   /* needs bit 32 + counter of PEBS_ENABLE */
#define HW_ENABLE_STORE (1U << 6)     /* needs bit 63 of PEBS_ENABLE */
#define HW_CORRUPTS_SIBLING (1U << 7) /* its counts leak into the counters of an SMT sibling */

/* An event as one core type counts it. */
struct hw_event {
	__u64 select; /* without the mode, interrupt and enable bits */
	__u64 slots;  /* a bit for each slot that can count it */
	__u64 extra;  /* the value for its second MSR */
	__u32 min_period;
	__u8 least_distance; /* the fewest events between a write to its counter and the overflow */
	__u8 extra_regs;     /* bit per enum extra_reg: any one of these must hold `extra` */
	__u8 flags;
};

/* The counters and second MSRs in use. Events that need the same value may share an MSR. */
struct hw_usage {
	__u64 slots;
	__u64 extra[NR_EXTRA];
	__u32 escrs;	    /* NetBurst's: a bit for each unit on side 0, then for each on side 1 */
	__u8 extra_used;    /* a bit for each enum extra_reg */
	__u8 extra_blocked; /* likewise: its users need different values, so nobody can share it */
};

/* Where events_assign() has put an event. */
struct hw_place {
	__u64 select; /* changed, if need be, to read the offcore MSR that the event got */
	__u8 slot;
	__s8 extra_reg; /* or -1 */
};

/* Never NULL: an unlisted CPU gets its vendor's architectural type, or the generic one. */
const struct cpu_type *cpu_type_find(const struct cpu_signature *signature);

/* The type for a CPU with no PMU. */
const struct cpu_type *cpu_type_generic(void);

/* The index in type->tables for a CPU, from EAX of its CPUID leaf 0x1a. That table always exists. */
enum perfctr_core_type cpu_type_core(const struct cpu_type *type, __u32 leaf_1a);

const char *event_table_name(const struct event_table *table);
enum pmu_kind event_table_kind(const struct event_table *table);

/* The address of one of Intel's second MSRs on this model. */
__u32 event_table_extra_msr(const struct event_table *table, enum extra_reg reg);

/*
 * Masks with a bit for each enum extra_reg: the second MSRs that the model has, those that SMT
 * siblings share, and those that neighbouring cores share.
 */
unsigned int event_table_extra_regs(const struct event_table *table);
unsigned int event_table_shared_regs(const struct event_table *table);
unsigned int event_table_core_shared_regs(const struct event_table *table);

/* Whether the general counters must be cleared in a special way before one takes a new event. */
bool event_table_needs_scrub(const struct event_table *table);

/* Resolves a hardware event's code. `precise` asks for PEBS, which a memory event implies. */
enum perfctr_reason events_resolve(const struct core_pmu *pmu, __u32 type,
				   const struct perfctr_code *code, bool precise,
				   struct hw_event *hw);

/* The event that must run beside one with HW_NEEDS_AUX. */
void events_auxiliary(const struct core_pmu *pmu, struct hw_event *hw);

/*
 * Gives each event a counter and a second MSR that `usage` leaves free, and adds them to `usage`. It
 * finds an assignment if there is one, and prefers fixed counters. On failure `usage` is unchanged,
 * and *failed is the first event that doesn't fit with those before it. The kernel calls this, so it
 * is quick for any input and needs little stack.
 */
enum perfctr_reason events_assign(const struct core_pmu *pmu, const struct hw_event *events,
				  unsigned int nr, struct hw_usage *usage, struct hw_place *places,
				  unsigned int *failed);

/* A PEBS record's data source or store status as a union perf_mem_data_src. Safe in an NMI. */
__u64 events_data_source(const struct event_table *table, unsigned int hw_flags, __u64 raw);

/* The cycles in a PEBS record's latency field, whose layout varies. */
__u64 events_latency(const struct event_table *table, __u64 raw);

#endif
