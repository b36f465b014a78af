/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's PMU, as data. Each list ends with an entry of zeros. */
#ifndef PMU_MODEL_H
#define PMU_MODEL_H

/* An encoding, as a select register holds it, that counts instructions of these kinds. */
struct pmu_exact_event {
	uint64_t encoding;
	unsigned int kinds;
};

/* The general counters that can count a range of event codes. The first match applies. */
struct pmu_constraint {
	uint16_t first, last;
	uint32_t counters;
	uint8_t umask; /* 0: any */
};

enum pmu_extra {
	PMU_OFFCORE_0,
	PMU_OFFCORE_1,
	PMU_LATENCY,
	PMU_FRONTEND,
	PMU_EXTRAS
};

/* A second MSR that qualifies an event. */
struct pmu_extra_msr {
	uint16_t encoding;
	uint64_t valid; /* 0: the core has no such MSR */
};

enum pmu_level {
	PMU_L1,
	PMU_L2,
	PMU_L3,
	PMU_RAM
};

/* How a PEBS record says where an access was served. */
struct pmu_sources {
	uint8_t level[PMU_RAM + 1];
	uint16_t tlb_miss, locked;
};

struct pmu_core {
	uint32_t general, fixed; /* masks of the counters that exist */
	uint32_t hybrid_id;	 /* CPUID 0x1a */
	bool metrics;
	const struct pmu_exact_event *exact; /* beyond those of all the family's cores */
	const struct pmu_constraint *constraints;
	struct pmu_extra_msr extra[PMU_EXTRAS];
	const struct pmu_sources *sources;
	uint16_t store_sample; /* the event that gives stores a latency and a source */
	bool needs_auxiliary_event;
};

enum pmu_family {
	PMU_NONE,
	PMU_INTEL, /* architectural, from the Core 2 on */
	PMU_AMD,
	PMU_P5, /* and the MII */
	PMU_WINCHIP,
	PMU_C3,
	PMU_P6,
	PMU_NETBURST
};

/* AMD numbers only the last of its three register sets. */
enum {
	AMD_LEGACY,
	AMD_CORE_EXTENSION,
	AMD_PERFMON_V2
};

struct pmu_model {
	const char *name;
	enum pmu_family family;
	int version; /* on NetBurst, the CPU's model */
	int width;
	int pebs_format;      /* 0: no PEBS */
	uint16_t select_bits; /* of a counter that has no interrupt */
	uint16_t fast_event;  /* where the usual code doesn't fit */
	bool no_rdpmc;
	bool ibs;
	bool trace; /* Intel PT's registers; nothing is traced */
	bool full_width_writes;
	bool extended_leaf; /* CPUID 0x23 lists each core's own counters */
	bool siblings_share_offcore;
	bool ignores_extra_msrs; /* they read as 0, whatever is written */
	bool masks_lvt;		 /* PMU_INTEL always does */
	bool level_interrupt;	 /* unmasking LVTPC with a status bit set interrupts again */
	bool late_interrupts;	 /* an overflow just before a WRMSR interrupts after it */
	bool late_records;	 /* stopping an armed counter leaves a PEBS record in flight */
	bool erratum_aak100;
	bool erratum_hsw11;
	int least_distance;	     /* from a counter's new value to its overflow */
	bool dead;		     /* the registers work, but no counter moves */
	bool faulty;		     /* CPUID offers registers that do not exist */
	const struct pmu_core *core; /* of even CPUs, on a hybrid */
	const struct pmu_core *odd_core;
	const struct pmu_core *low_power_core; /* of CPUs 3, 7 and so on, if there is one */
};

extern const struct pmu_model pmu_models[];
extern const struct pmu_exact_event pmu_intel_events[], pmu_amd_events[];

#endif
