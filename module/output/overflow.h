/* SPDX-License-Identifier: GPL-2.0 */
/* All that x86/ may call outside itself. Each runs in our NMI handler or with interrupts off. */
#ifndef PERFCTR_OUTPUT_OVERFLOW_H
#define PERFCTR_OUTPUT_OVERFLOW_H

#include <linux/types.h>

struct pmu_context;
struct pt_regs;

/* What the CPU tells of an overflow. */
struct pmu_sample {
	struct pt_regs *regs; /* NULL for a PEBS record that is delivered outside an interrupt */
	bool precise;	      /* the CPU wrote a record, and the fields below are filled in */
	bool exact_ip;	      /* false where the record names the instruction after the event */
	u64 ip, time, address, latency, data_source;
};

/* An event has reached its next sample at `total`. This is the common case, and the quick one. */
void sample_interrupt(struct pmu_context *context, unsigned int event, u64 total,
		      struct pt_regs *regs);

/* The same for any sample. Returns false if the CPU is throttled, which leaves the period open. */
bool sample_overflow(struct pmu_context *context, unsigned int event, u64 total,
		     const struct pmu_sample *sample);

/* A running counter was reloaded, so the event's count has a new base. */
void sample_reloaded(struct pmu_context *context, unsigned int event);

#endif
