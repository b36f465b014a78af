/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts of PEBS records. */
#ifndef PERFCTR_X86_PEBS_RECORD_H
#define PERFCTR_X86_PEBS_RECORD_H

#include "output/overflow.h"
#include "x86/cpu.h"

/* Format 1 ends before exact_ip, and format 2 before tsc. */
struct fixed_record {
	u64 flags, ip, registers[16];
	u64 status, address, source, latency;
	u64 exact_ip, tsx;
	u64 tsc;
};

struct adaptive_record {
	u64 format, ip, counters, tsc;
	u64 address, source, latency, tsx;
};

static __always_inline unsigned int pebs_record_size(void)
{
	switch (pmu.pebs_format) {
	case 1:
		return offsetof(struct fixed_record, exact_ip);
	case 2:
		return offsetof(struct fixed_record, tsc);
	case 3:
		return sizeof(struct fixed_record);
	default:
		return sizeof(struct adaptive_record);
	}
}

/* One reading of both clocks, by which the records of a batch get their times. */
struct batch {
	u64 now, now_tsc;
	u32 tsc_to_ns; /* times 2^24 */
};

/* Fills in the sample from a record, and returns the counters that the record is for. */
static __always_inline u64 parse_record(const void *at, const struct batch *batch,
					struct pmu_sample *sample)
{
	const struct adaptive_record *adaptive = at;
	const struct fixed_record *fixed = at;
	u64 tsc = batch->now_tsc, counters;

	if (pmu.pebs_format >= 4) {
		counters = adaptive->counters;
		tsc = adaptive->tsc;
		sample->ip = adaptive->ip;
		sample->address = adaptive->address;
		sample->data_source = adaptive->source;
		sample->latency = adaptive->latency;
	} else {
		counters = fixed->status;
		if (pmu.pebs_format == 3)
			tsc = fixed->tsc;
		sample->ip = pmu.pebs_format == 1 ? fixed->ip : fixed->exact_ip;
		sample->address = fixed->address;
		sample->data_source = fixed->source;
		sample->latency = fixed->latency;
	}
	sample->exact_ip = pmu.pebs_format > 1;
	sample->time = batch->now;
	if ((s64)(batch->now_tsc - tsc) > 0)
		sample->time -= mul_u64_u32_shr(batch->now_tsc - tsc, batch->tsc_to_ns, 24);
	return counters;
}

#endif
