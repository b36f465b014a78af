/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Samples that hold their group's counts. The module gives the counts of the sample's own thread or
 * CPU, but perf subtracts from each count that of the sample before it, whichever thread took that.
 * So these samples are put in the order of time, and get running sums over all threads instead.
 */
#ifndef GROUP_READS_H
#define GROUP_READS_H

#include "perf_format.h"
#include "plan.h"

struct group_reads;

struct group_reads *group_reads_new(const struct plan *plan, bool by_cpu,
				    const struct record_sink *sink);
void group_reads_free(struct group_reads *reads);

/* Show it every record. It returns true if it keeps the record, to send it on later. */
bool group_reads_take(struct group_reads *reads, const struct perf_event_header *record);

/* Sends on the samples up to this time. No older one may still be in a ring. */
void group_reads_release(struct group_reads *reads, uint64_t time);

/* Starts the sums again, for a new file. */
void group_reads_restart(struct group_reads *reads);

#endif
