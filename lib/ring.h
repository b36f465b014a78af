/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading one mapped ring, and taking its samples apart. Nothing here needs the device. */
#ifndef PERFCTR_RING_H
#define PERFCTR_RING_H

#include <stdbool.h>
#include <linux/perf_event.h>

#include <perfctr.h>

/* The size in a record's header has 16 bits. */
#define RECORD_MAX_WORDS (65536 / sizeof(uint64_t))

/* Any code in the process can overwrite the mapping, so the positions and size are kept here. */
struct ring {
	struct perfctr_ring_control *control;
	const unsigned char *data;
	uint64_t size; /* a power of two */
	uint64_t head; /* where the present visit ends */
	uint64_t tail; /* past the record that was handed out last */
};

void pfc_ring_init(struct ring *ring, struct perfctr_ring_control *control, const void *data,
		   uint64_t size);

/* Starts a visit: pfc_ring_next() will hand out the records that the ring holds now. */
void pfc_ring_visit(struct ring *ring);

/* Lets the module reuse the room of every record that was handed out. */
void pfc_ring_release(struct ring *ring);

/*
 * Releases the last record, and returns 1 with the next one or 0 at the end of the visit. If the
 * ring is damaged, it drops the rest of the visit and returns -EBADMSG. A record that wraps around
 * the ring's end is copied to `spare`, which must hold RECORD_MAX_WORDS.
 */
int pfc_ring_next(struct ring *ring, uint64_t *spare, const struct perf_event_header **record);

struct decoded_sample {
	struct perfctr_sample sample;
	uint64_t values[PERFCTR_MAX_EVENTS];
};

/* False unless the record is a sample that holds exactly the fields of `sample_type`. */
bool pfc_decode_sample(const struct perf_event_header *record, uint64_t sample_type,
		       struct decoded_sample *decoded);

#endif
