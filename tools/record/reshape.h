/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a record in the file differs from the one in the ring. */
#ifndef RESHAPE_H
#define RESHAPE_H

#include "perf_format.h"

/* Each returns the record itself, or a changed copy in `scratch`. The record may be that copy. */

/* Leaves out the stack's unused room, and the registers that are not in `kept_regs`. */
const struct perf_event_header *trim_sample(const struct perf_event_header *record,
					    const struct perfctr_sample *sample, uint64_t kept_regs,
					    uint64_t scratch[MAX_RECORD_WORDS]);

/* Each set numbers its own events from 1. This adds the index of the set's first event. */
const struct perf_event_header *renumber_record(const struct perf_event_header *record,
						unsigned int first_event,
						uint64_t scratch[MAX_RECORD_WORDS]);

/* A READ record holds all of a set's counts, but perf report -T wants a record for each event. */
void split_read_record(const struct perf_event_header *record, unsigned int first_event,
		       const struct record_sink *sink);

#endif
