/* SPDX-License-Identifier: GPL-2.0 */
/* What the suites of the 32-bit library share. */
#ifndef I386_H
#define I386_H

#include <perfctr.h>

#include "harness.h"

/* A set starts with the address of its state page: see perfctr.h. */
#define STATE_PAGE(set) (*(const volatile struct perfctr_state **)(void *)(set))

/* These skip the test on a CPU that has no filter for the events' mode. */
struct perfctr *open_or_skip(const char *events, const struct perfctr_options *options);
struct perfctr *start_set(const char *events);

void need_rdpmc(struct perfctr *set);

#endif
