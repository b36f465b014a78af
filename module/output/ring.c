// SPDX-License-Identifier: GPL-2.0
/* Writing to the rings that carry records to user space. api/rings.c allocates and maps them. */
#include <linux/string.h>
#include <linux/uaccess.h>

#include "output/ring.h"

/* Shows the reader the new head. The outermost writer does it, also for an NMI's records. */
static __always_inline void publish_head(struct ring *ring)
{
	u64 head;

	if (ring->writers > 1) {
		WRITE_ONCE(ring->writers, 1);
		return;
	}
	for (;;) {
		head = local64_read(&ring->head);
		ring_show_head(ring, head);
		WRITE_ONCE(ring->writers, 0);
		barrier();
		if (likely(head == local64_read(&ring->head)))
			return;
		WRITE_ONCE(ring->writers, 1);
		barrier();
	}
}

/* A writer's share of the ring. */
struct reservation {
	u64 at, before; /* its place, and the unread bytes before it */
	bool fits;
};

static __always_inline struct reservation reserve(struct ring *ring, unsigned int size)
{
	struct reservation got;

	WRITE_ONCE(ring->writers, ring->writers + 1);
	barrier(); /* with an NMI on this CPU */
	do {
		got.at = local64_read(&ring->head);
		got.before = ring_used(ring, got.at);
		got.fits = size <= ring->size && got.before <= ring->size - size;
	} while (got.fits && local64_cmpxchg(&ring->head, got.at, got.at + size) != got.at);
	return got;
}

static __always_inline bool finish_writing(struct set *set, struct ring *ring,
					   struct reservation got, unsigned int size)
{
	publish_head(ring);

	/* A wake-up that races with rings_poll() is made up for at the next record. */
	if (unlikely(!got.fits || got.before + size >= ring->watermark) &&
	    READ_ONCE(ring->wanted)) {
		WRITE_ONCE(ring->wanted, false);
		irq_work_queue(&set->wake);
	}
	return got.fits;
}

static __always_inline void put_bytes(struct ring *ring, u64 at, const void *bytes,
				      unsigned int size)
{
	unsigned long offset = at & (ring->size - 1);

	if (likely(offset + size <= ring->size)) {
		memcpy(ring->data + offset, bytes, size);
	} else {
		memcpy(ring->data + offset, bytes, ring->size - offset);
		memcpy(ring->data, bytes + (ring->size - offset), offset + size - ring->size);
	}
}

bool ring_write(struct set *set, struct ring *ring, const void *record, unsigned int size)
{
	struct reservation got = reserve(ring, size);

	if (likely(got.fits))
		put_bytes(ring, got.at, record, size);
	return finish_writing(set, ring, got, size);
}

/* Returns the bytes copied. The rest is zeroed, since an older record may hold another task's. */
static unsigned long put_user_bytes(void *to, unsigned long address, unsigned long room)
{
	unsigned long size = address < TASK_SIZE_MAX ? min(room, TASK_SIZE_MAX - address) : 0;

	if (size)
		size -= copy_from_user_nmi(to, (const void __user *)address, size);
	if (size < room)
		memset(to + size, 0, room - size);
	return size;
}

static unsigned long put_insert(struct ring *ring, u64 at, const struct ring_insert *insert)
{
	unsigned long offset = at & (ring->size - 1);
	unsigned long first = min_t(unsigned long, insert->room, ring->size - offset);
	unsigned long copied = put_user_bytes(ring->data + offset, insert->address, first);

	if (likely(first == insert->room))
		return copied;
	return copied + put_user_bytes(ring->data,
				       copied == first ? insert->address + first : ULONG_MAX,
				       insert->room - first);
}

bool ring_write_inserting(struct set *set, struct ring *ring, void *record, unsigned int size,
			  const struct ring_insert *insert)
{
	struct reservation got = reserve(ring, size);
	unsigned int behind = insert->at + insert->room;
	u64 *rest = record + insert->at;

	if (likely(got.fits)) {
		put_bytes(ring, got.at, record, insert->at);
		*rest = put_insert(ring, got.at + insert->at, insert);
		put_bytes(ring, got.at + behind, rest, size - behind);
	}
	return finish_writing(set, ring, got, size);
}

void ring_urge(struct set *set)
{
	struct ring *ring = ring_here(set);

	if (!ring)
		return;
	WRITE_ONCE(ring->urgent_end, local64_read(&ring->head));
	irq_work_queue(&set->wake);
}
