/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERFCTR_OUTPUT_RING_H
#define PERFCTR_OUTPUT_RING_H

#include <asm/local.h>
#include <asm/local64.h>

#include "core/set.h"

/*
 * One CPU at a time writes to a ring, with interrupts off, so the only writer that can interrupt
 * another is an NMI. The reader can write anything to the control page: only its tail is ever read.
 */
struct ring {
	struct perfctr_ring_control *control;
	u8 *data;
	unsigned long size, watermark;
	local64_t head;		  /* the end of what writers have reserved */
	local_t lost;		  /* records that no LOST record has told of yet */
	unsigned long urgent_end; /* poll wakes until the reader has passed this place */
	unsigned int writers;
	bool wanted;		  /* poll waits for the watermark */
	const struct cred *payer; /* whose user's locked memory it counts against, or NULL */
};

/* Writes a record whole, or not at all. */
bool ring_write(struct set *set, struct ring *ring, const void *record, unsigned int size);

/* User memory that goes into a record, straight from the task's pages. */
struct ring_insert {
	unsigned int at; /* the offset in the record, whose bytes from there on follow the insert */
	unsigned int room; /* what can't be copied is zeroed */
	unsigned long address;
};

/* The same with an insert, which `size` includes. The word at insert->at gets the bytes copied. */
bool ring_write_inserting(struct set *set, struct ring *ring, void *record, unsigned int size,
			  const struct ring_insert *insert);

/* Has poll wake for what this CPU's ring holds now, although it may be below the watermark. */
void ring_urge(struct set *set);

/* The ring that this CPU writes the set's records to, or NULL if it was never allocated. */
static __always_inline struct ring *ring_here(const struct set *set)
{
	unsigned int index = set->nr_rings == 1 ? 0 : smp_processor_id();

	return smp_load_acquire(&set->rings[index]); /* pairs with ring_mmap() */
}

/* If the tail is garbage, the ring looks full or the reader's own records get overwritten. */
static __always_inline u64 ring_used(const struct ring *ring, u64 head)
{
	/* Pairs with the reader's release: it is done with the bytes before the tail. */
	return head - atomic64_read_acquire((atomic64_t *)&ring->control->tail);
}

/* Pairs with the reader's acquire. The atomic keeps the two halves together on i386. */
static __always_inline void ring_show_head(struct ring *ring, u64 head)
{
	atomic64_set_release((atomic64_t *)&ring->control->head, head);
}

/*
 * Where the NMI handler, which nothing interrupts, can build a record in place; ring_commit()
 * follows. NULL if the record would wrap, wake a reader or come after lost ones: use ring_write().
 */
static __always_inline u64 *ring_room(struct ring *ring, unsigned int size)
{
	u64 head = local64_read(&ring->head), used = ring_used(ring, head);
	unsigned long offset = head & (ring->size - 1);

	if (ring->writers || local_read(&ring->lost) || offset + size > ring->size ||
	    used > ring->size - size || (used + size >= ring->watermark && READ_ONCE(ring->wanted)))
		return NULL;
	return (u64 *)(ring->data + offset);
}

static __always_inline void ring_commit(struct ring *ring, unsigned int size)
{
	u64 head = local64_read(&ring->head) + size;

	local64_set(&ring->head, head);
	ring_show_head(ring, head);
}

#endif
