// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A set's memory, and its owner: the one thread that may read it with RDPMC.
 *
 * A set takes two pages. The first holds struct perfctr. The second holds the owner word, which is
 * the owner's token less PERFCTR_UNROLLED, and fork zeroes that page in the child. A thread gets
 * its token when it first owns a set, and no token is ever used again.
 */
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "internal.h"

#define SET_BYTES (2 * PERFCTR_OWNER_OFFSET)

/*
 * The inline read adds the number of events to the difference of two tokens, so tokens lie further
 * apart than a set has events. No thread has token 0, which stands for a page that fork has zeroed.
 */
#define TOKEN_STEP 256ULL
#define TOKEN_NEW_THREAD (1 * TOKEN_STEP)
#define TOKEN_NOBODY (2 * TOKEN_STEP)

_Static_assert(sizeof(struct perfctr) <= PERFCTR_OWNER_OFFSET, "a set must fit its first page");

__thread uint64_t perfctr_thread_token = TOKEN_NEW_THREAD;
static _Atomic uint64_t next_token = TOKEN_NOBODY + TOKEN_STEP;

/* The last closed set is kept for the next open, which saves three system calls and two faults. */
static struct perfctr *_Atomic spare;

struct perfctr *pfc_alloc_set(void)
{
	struct perfctr *set = atomic_exchange(&spare, NULL);

	if (!set) {
		set = mmap(NULL, SET_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (set == MAP_FAILED)
			return NULL;
		if (madvise((char *)set + PERFCTR_OWNER_OFFSET, PERFCTR_OWNER_OFFSET,
			    MADV_WIPEONFORK)) {
			munmap(set, SET_BYTES);
			return NULL;
		}
	}
	memset(set, 0, sizeof(*set));
	pfc_set_owner(set, false);
	return set;
}

void pfc_free_set(struct perfctr *set)
{
	struct perfctr *older = atomic_exchange(&spare, set);

	if (older)
		munmap(older, SET_BYTES);
}

void pfc_set_owner(struct perfctr *set, bool caller)
{
	if (caller && perfctr_thread_token == TOKEN_NEW_THREAD)
		perfctr_thread_token = atomic_fetch_add(&next_token, TOKEN_STEP);
	*pfc_owner_word(set) = (caller ? perfctr_thread_token : TOKEN_NOBODY) - PERFCTR_UNROLLED;
}

bool pfc_set_is_forked(const struct perfctr *set)
{
	return !*pfc_owner_word(set);
}
