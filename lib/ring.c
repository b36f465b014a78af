// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading the records of one ring, which the module writes. */
#include <errno.h>
#include <string.h>

#include "ring.h"

#define RECORD_ALIGN sizeof(uint64_t)

/* The module takes no lock for the head and the tail, so each access must be one instruction. */
#if defined(__i386__) && !defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8)
#error "the library needs 64-bit atomics: compile it with -march=i586 or later"
#endif

void pfc_ring_init(struct ring *ring, struct perfctr_ring_control *control, const void *data,
		   uint64_t size)
{
	/* An earlier reader may have moved the tail; go on from there. */
	uint64_t tail = __atomic_load_n(&control->tail, __ATOMIC_RELAXED);

	*ring = (struct ring){ .control = control,
			       .data = data,
			       .size = size,
			       .head = tail,
			       .tail = tail };
}

void pfc_ring_visit(struct ring *ring)
{
	/* Pairs with the module's release of head, which follows the records' contents. */
	ring->head = __atomic_load_n(&ring->control->head, __ATOMIC_ACQUIRE);
}

void pfc_ring_release(struct ring *ring)
{
	/* Pairs with the module's load of tail, which comes before it reuses the room. */
	__atomic_store_n(&ring->control->tail, ring->tail, __ATOMIC_RELEASE);
}

/* The size of the record at the tail, or 0 if the positions or the header make no sense. */
static size_t next_record_size(const struct ring *ring)
{
	uint64_t unread = ring->head - ring->tail;
	const struct perf_event_header *header;
	size_t size;

	if (unread > ring->size || ring->tail % RECORD_ALIGN)
		return 0;
	header = (const void *)(ring->data + (ring->tail & (ring->size - 1)));
	size = header->size;
	return size <= unread && size % RECORD_ALIGN == 0 ? size : 0;
}

int pfc_ring_next(struct ring *ring, uint64_t *spare, const struct perf_event_header **record)
{
	size_t offset = ring->tail & (ring->size - 1), before_end = ring->size - offset, size;

	pfc_ring_release(ring);
	if (ring->tail == ring->head)
		return 0;

	size = next_record_size(ring);
	if (!size) {
		/* The next record can't be found, so skip to the head, where one is known to start. */
		ring->tail = ring->head;
		pfc_ring_release(ring);
		return -EBADMSG;
	}

	if (size <= before_end) {
		*record = (const void *)(ring->data + offset);
	} else {
		memcpy(spare, ring->data + offset, before_end);
		memcpy((char *)spare + before_end, ring->data, size - before_end);
		*record = (const void *)spare;
	}
	ring->tail += size;
	return 1;
}
