/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A read of the counters that says which way it took.
 *
 * To take the cost of a read off exactly, one must know which instructions it ran. perfctr_read()
 * doesn't tell, and runs more of them if the thread is switched out in the middle. So this follows
 * the state page's protocol, from perfctr_abi.h, by itself. Each try costs the same, and is counted.
 */
#ifndef REGIONS_READING_H
#define REGIONS_READING_H

#include <stdbool.h>

#include <perfctr.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define MAX_TRIES 16

enum read_path {
	BY_RDPMC,
	BY_PAGE, /* with clocks or the TSC */
	BY_SYSTEM_CALL,
	UNSTEADY, /* the page changed during every try, so the cost is unknown */
	READ_FAILED,
};

struct reading {
	enum read_path path;
	volatile unsigned int retries; /* in memory, so that no compiler treats the first apart */
	struct perfctr_snapshot snapshot; /* its stamp is set from BY_SYSTEM_CALL up */
};

struct reader {
	struct perfctr *set;
	const volatile struct perfctr_state *page;
	unsigned int nr_events;
	uint32_t epoch;	  /* of the set; no other set has it */
	uint32_t spoiler; /* with N low bits set, a read's first N tries fail */
	bool has_lfence;
};

/* Waits for earlier instructions, and holds later ones back. LFENCE came with SSE2. */
ALWAYS_INLINE void fence(const struct reader *reader __attribute__((unused)))
{
#ifdef __i386__
	if (!reader->has_lfence) {
		unsigned int leaf = 0;

		asm volatile("cpuid" : "+a"(leaf) : : "ebx", "ecx", "edx", "memory");
		return;
	}
#endif
	asm volatile("lfence" : : : "memory");
}

ALWAYS_INLINE uint64_t read_counter(uint32_t index)
{
	uint32_t high;
	size_t low;

	_Static_assert(PERFCTR_RDPMC_BITS == 32 + 8, "the sign is taken from the low byte of EDX");
	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
	return ((uint64_t)(int8_t)high << 32) + low;
}

ALWAYS_INLINE uint64_t read_clock(uint64_t scale)
{
	uint64_t ticks = __builtin_ia32_rdtsc();

	return ((ticks >> 32) * scale << (32 - PERFCTR_CLOCK_SHIFT)) +
	       ((uint32_t)ticks * scale >> PERFCTR_CLOCK_SHIFT);
}

/* Returns false if the page doesn't serve. */
ALWAYS_INLINE bool read_page(const struct reader *reader, __u64 *value)
{
	const volatile struct perfctr_state *page = reader->page;
	const volatile struct perfctr_state_counter *counter = page->counter;
	const __u64 *end = value + reader->nr_events;
	uint64_t clocks = page->clock_events, time;

	if (page->mode == PERFCTR_MODE_IOCTL && !clocks)
		return false;
	time = clocks ? read_clock(page->clock_scale) : 0;
	for (; value != end; value++, counter++, clocks >>= 1) {
		uint32_t index = counter->index;

		if (index < PERFCTR_INDEX_TSC)
			*value = counter->base + read_counter(index);
		else if (index == PERFCTR_INDEX_TSC)
			*value = counter->base + __builtin_ia32_rdtsc();
		else
			*value = counter->base + (clocks & 1 ? time : 0);
	}
	return true;
}

/* The same, in fewer instructions. Returns false unless RDPMC can read every event. */
#ifdef __x86_64__
ALWAYS_INLINE bool read_all_counters(const volatile struct perfctr_state *page,
				     struct perfctr_snapshot *snapshot)
{
	size_t nr = page->nr_rdpmc;

	if (!nr)
		return false;
	/* From the last event down. The index is twice its number, from 1. */
	nr *= 2;
	asm volatile(
		"1: movl %c[rdpmc](%[page],%[nr],8), %%ecx; rdpmc\n"
		"movsbq %%dl, %%rdx; shlq $32, %%rdx; addq %%rdx, %%rax\n"
		"addq %c[base](%[page],%[nr],8), %%rax; movq %%rax, %c[value](%[out],%[nr],4)\n"
		"subq $2, %[nr]; jnz 1b"
		: [nr] "+r"(nr)
		: [page] "r"(page), [out] "r"(snapshot),
		  [rdpmc] "i"(offsetof(struct perfctr_state, counter[0].rdpmc) - 16),
		  [base] "i"(offsetof(struct perfctr_state, counter[0].base) - 16),
		  [value] "i"(offsetof(struct perfctr_snapshot, value) - 8)
		: "rax", "rcx", "rdx", "cc", "memory");
	return true;
}
#else
ALWAYS_INLINE bool read_all_counters(const volatile void *page __attribute__((unused)),
				     void *snapshot __attribute__((unused)))
{
	return false;
}
#endif

/* Starts a reading. It finishes it too, and returns true, if RDPMC can read every event. */
ALWAYS_INLINE bool read_by_rdpmc(const struct reader *reader, struct reading *reading)
{
	const volatile struct perfctr_state *page = reader->page;
	uint32_t spoiler = reader->spoiler;

	reading->retries = 0;
	fence(reader);
	for (;; spoiler >>= 1) {
		uint32_t sequence = page->sequence - spoiler;

		if (!read_all_counters(page, &reading->snapshot))
			return false;
		if (__builtin_expect(page->sequence == sequence, 1))
			break;
		if (++reading->retries == MAX_TRIES)
			return false;
	}
	reading->path = BY_RDPMC;
	fence(reader);
	return true;
}

/* Finishes any other reading. */
ALWAYS_INLINE void read_otherwise(const struct reader *reader, struct reading *reading)
{
	enum read_path path = UNSTEADY;

	for (uint32_t spoiler = reader->spoiler; reading->retries < MAX_TRIES; spoiler >>= 1) {
		uint32_t sequence = reader->page->sequence - spoiler;

		if (!read_page(reader, reading->snapshot.value)) {
			path = BY_SYSTEM_CALL;
			break;
		}
		if (reader->page->sequence == sequence) {
			path = BY_PAGE;
			break;
		}
		reading->retries++;
	}
	/* The program may have closed the descriptor, and another set may have got its number. */
	if (path != BY_PAGE && ((perfctr_read)(reader->set, &reading->snapshot) ||
				reading->snapshot.stamp.epoch != reader->epoch))
		path = READ_FAILED;
	reading->path = path;
	fence(reader);
}

#endif
