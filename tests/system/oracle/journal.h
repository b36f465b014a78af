/* SPDX-License-Identifier: GPL-2.0 */
/* The walk's random numbers, and the record of its steps that a failure prints. */
#ifndef ORACLE_JOURNAL_H
#define ORACLE_JOURNAL_H

#include "harness.h"

void journal_init(unsigned long seed);

unsigned int random_below(unsigned int limit);

static inline bool one_in(unsigned int cases)
{
	return !random_below(cases);
}

/* Adds a step. The format must last, and takes up to two ints; `detail` may be NULL. */
void journal_add(int actor, const char *what, int first, int second, const char *detail);
unsigned long journal_step(void); /* the number of the last one, from 1 */

/* The step that a failure belongs to, or 0 for the last one. */
void journal_replaying(unsigned long step);

void walk_fail(const char *fmt, ...) PRINTF_LIKE(1) __attribute__((noreturn));

#endif
