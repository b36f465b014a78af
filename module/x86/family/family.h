/* SPDX-License-Identifier: GPL-2.0 */
/* A family is one way of programming counters. A vendor's file detects the PMU and chooses one. */
#ifndef PERFCTR_X86_FAMILY_FAMILY_H
#define PERFCTR_X86_FAMILY_FAMILY_H

#include "x86/cpu.h"

#define COMPANION 0xff /* in place of an event's index: a counter that only has to run */
#define MAX_PLACED (PERFCTR_MAX_EVENTS + 1) /* with the auxiliary event */

#define TEST_SPINS 100 /* of an empty loop, to see whether a counter moves */

/* The counters that one round's events have got on one core type. Companions come last. */
struct placed_events {
	const struct plan_request *request;
	const struct core_desc *core;
	unsigned int thread; /* of its core that the plan is for, if the family splits the core */
	unsigned int nr;
	u8 event[MAX_PLACED];
	struct hw_event hw[MAX_PLACED];
	struct hw_place places[MAX_PLACED];
};

/* What was found when one CPU's registers were claimed for the lease. */
struct claim_result {
	enum perfctr_reason fault;
	u64 unusable;	    /* slots that firmware or the guard occupies */
	u8 extra_faults;    /* bit per enum extra_reg */
	bool perf_was_here; /* so it may have dirty counters */
};

/* All but `encode` run on the CPU concerned, with interrupts off. A simple plan needs none. */
struct pmu_family {
	/* Fills in a zeroed plan, at configure time. */
	void (*encode)(struct plan *plan, const struct placed_events *placed);

	/* Takes the counters outside result->unusable, and leaves them stopped and zero. */
	void (*claim)(struct pmu_cpu *pc, struct claim_result *result);

	/* Puts the registers back as they were found. No counter is running. */
	void (*release)(struct pmu_cpu *pc);

	/* Makes the registers hold a stopped context, unless they do already. */
	family_context_fn *load;

	/* Starts the counters of a loaded context, and adds them to pc->active. */
	family_context_fn *start;

	/* Stops them, and leaves pc->active alone. */
	family_context_fn *stop;

	/* In an NMI, stops slots until `acknowledge`. NULL where a running counter can be written. */
	family_slots_fn *hold;

	/* Clears the overflow status of some slots. NULL where the PMU keeps none. */
	family_slots_fn *acknowledge;

	bool splits_core; /* the two threads of a core divide its registers, and each has its plans */
	bool one_owner;	  /* two sets can't share a counter */
};

struct pmu_vendor {
	/* Fills in the registers and the family in `pmu`, or says why the PMU is of no use. */
	enum perfctr_reason (*detect)(void);

	/* Runs on a CPU of the core type. */
	void (*describe_core)(struct core_desc *core);

	/* EAX of CPUID leaf 0x1a. NULL where the vendor has no such leaf. */
	u32 (*core_id)(void);

	/* Which thread of its core this CPU is, 0 or 1. Only for a family that splits the core. */
	unsigned int (*thread)(void);
};

#endif
