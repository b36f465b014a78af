// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "journal.h"

#define STEPS_KEPT 1024
#define STEPS_SHOWN 60

static struct entry {
	int actor;
	const char *what;
	int first, second;
	const char *detail;
} entries[STEPS_KEPT];

static unsigned long walk_seed, last_step, replayed_step;
static unsigned short random_state[3];

static void crashed(int number)
{
	walk_fail("a task got signal %d in one of the last steps", number);
}

void journal_init(unsigned long seed)
{
	walk_seed = seed;
	random_state[1] = seed;
	random_state[2] = seed >> 16;
	signal(SIGSEGV, crashed); /* as from an RDPMC that the page should not have asked for */
}

unsigned int random_below(unsigned int limit)
{
	return (uint64_t)nrand48(random_state) * limit >> 31;
}

void journal_add(int actor, const char *what, int first, int second, const char *detail)
{
	entries[++last_step % STEPS_KEPT] = (struct entry){ actor, what, first, second, detail };
}

unsigned long journal_step(void)
{
	return last_step;
}

void journal_replaying(unsigned long step)
{
	replayed_step = step;
}

void walk_fail(const char *fmt, ...)
{
	unsigned long failed = replayed_step ?: last_step;
	char message[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);

	for (unsigned long step = failed > STEPS_SHOWN ? failed - STEPS_SHOWN + 1 : 1;
	     step <= failed; step++) {
		const struct entry *entry = &entries[step % STEPS_KEPT];

		printf("     step %lu: task %d ", step, entry->actor);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
		printf(entry->what, entry->first, entry->second);
#pragma GCC diagnostic pop
		printf("%s\n", entry->detail ?: "");
	}
	fflush(stdout);
	ck_abort_msg("PERFCTR_TEST_SEED=%lu, step %lu: %s", walk_seed, failed, message);
}
