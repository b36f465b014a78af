/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the library keeps for a thread. Only that thread touches it.
 *
 * The thread's time is cut into stretches of the program's own code, from the end of one call of
 * ours to the start of the next. A stretch's counts, less the overhead, go to the innermost open
 * region. What the library does between stretches is in no count, however long it takes.
 */
#ifndef REGIONS_THREAD_H
#define REGIONS_THREAD_H

#include "process.h"
#include "reading.h"

#define NR_RECENT 64
#define NR_OVERHEAD_LISTS 32
#define MAX_DEPTH (1U << 20)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum phase {
	COUNTING, /* in a stretch; `start` has been read */
	PAUSED,	  /* after a stretch; `stop` has been read too */
	IDLE,	  /* no region is open */
	BUSY,	  /* in the bookkeeping */
	INERT,	  /* the thread counts nothing */
};

/* What an empty stretch counts, if it ends in this caller's code and with such a read. */
struct overhead {
	struct overhead *next;
	void (*empty)(void);
	enum read_path path;
	unsigned int retries;
	unsigned int retakes; /* how often it was measured again */
	uint64_t value[];
};

/* The region that a name at some address stood for when it was last seen. */
struct recent {
	struct regions_region *region;
	const char *constant; /* the address, if the text there can never change */
};

struct thread {
	volatile enum phase phase; /* a signal handler may look at it */
	bool calibrating;
	uint32_t generation; /* differs from *process_generation in a forked child */
	const volatile uint32_t *process_generation;
	struct regions_thread *record;
	struct reader reader;
	struct reading start, stop;

	/* The open regions. Those below `inherited` were open at a fork, and are an ancestor's. */
	struct regions_region **stack;
	unsigned int depth, inherited, stack_room;
	struct regions_region *innermost; /* NULL if none of the thread's own is open */

	size_t name_offset;
	struct regions_region *
		*table; /* by a hash of the name; a power of two, at most half full */
	size_t nr_regions, table_size;
	struct recent recent[NR_RECENT]; /* by a hash of the name's address */

	struct overhead *overheads[NR_OVERHEAD_LISTS]; /* by a hash of `empty` */
};

/* NULL before the thread's first call. */
extern __thread struct thread *pfr_self
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

static inline bool thread_is_of_this_process(const struct thread *thread)
{
	return thread->generation == *thread->process_generation;
}

static inline const char *name_of(const struct thread *thread, const struct regions_region *region)
{
	return (const char *)region + thread->name_offset;
}

void pfr_start_at_load(void);

/* Sets pfr_self, which is then IDLE or INERT. `at_exit` runs if the thread ends before the process. */
void pfr_thread_start(void (*at_exit)(void *unused));

/* Gives the counters back, and frees the thread. pfr_self is INERT afterwards. */
void pfr_thread_end(struct thread *thread);

/* Returns false after it has reported a failure. */
bool pfr_thread_grow_stack(struct thread *thread);

#endif
