// SPDX-License-Identifier: GPL-2.0
/* Writing to the rings that carry records to user space. api/rings.c allocates and maps them. */
#include <linux/string.h>

#include "output/ring.h"

/* Shows the reader the new head. The outermost writer does it, also for an NMI's records. */
static __always_inline void publish_head(struct ring *ring)
{
	unsigned long head;

	if (ring->writers > 1) {
		WRITE_ONCE(ring->writers, 1);
		return;
	}
	for (;;) {
		head = local_read(&ring->head);
		smp_store_release(&ring->control->head, head); /* pairs with the reader's acquire */
		WRITE_ONCE(ring->writers, 0);
		barrier();
		if (likely(head == local_read(&ring->head)))
			return;
		WRITE_ONCE(ring->writers, 1);
		barrier();
	}
}

bool ring_write(struct set *set, struct ring *ring, const void *record, unsigned int size)
{
	unsigned long head, before, offset;
	bool fits;

	WRITE_ONCE(ring->writers, ring->writers + 1);
	barrier(); /* with an NMI on this CPU */
	do {
		head = local_read(&ring->head);
		before = ring_used(ring, head);
		fits = size <= ring->size && before <= ring->size - size;
	} while (fits && local_cmpxchg(&ring->head, head, head + size) != head);

	if (likely(fits)) {
		offset = head & (ring->size - 1);
		if (likely(offset + size <= ring->size)) {
			memcpy(ring->data + offset, record, size);
		} else {
			memcpy(ring->data + offset, record, ring->size - offset);
			memcpy(ring->data, record + (ring->size - offset),
			       offset + size - ring->size);
		}
	}
	publish_head(ring);

	/* A wake-up that races with rings_poll() is made up for at the next record. */
	if (unlikely(!fits || before + size >= ring->watermark) && READ_ONCE(ring->wanted)) {
		WRITE_ONCE(ring->wanted, false);
		irq_work_queue(&set->wake);
	}
	return fits;
}

void ring_urge(struct set *set)
{
	struct ring *ring = ring_here(set);

	if (!ring)
		return;
	WRITE_ONCE(ring->urgent_end, local_read(&ring->head));
	irq_work_queue(&set->wake);
}
