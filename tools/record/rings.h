/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rings of all of a run's sets, which share one limit on locked memory. */
#ifndef RINGS_H
#define RINGS_H

#include "plan.h"

/* The pages in each ring where memory is no concern. The library has the same. */
static inline unsigned int rings_usual_pages(const struct plan *plan)
{
	return plan->sample_types & PERFCTR_SAMPLE_STACK_USER ? 1024 : 128;
}

/* The fewest that hold a sample. */
unsigned int rings_least_pages(const struct plan *plan);

/* The default pages in each ring. For one set it is 0, which leaves the choice to the library. */
unsigned int rings_default_pages(const struct target *target, const struct plan *plan,
				 const struct perfctr_info *info);

/* Returns a reader for each set, or NULL. Rings that were made stay until their set is closed. */
struct perfctr_reader **rings_open(const struct run *run, unsigned int pages,
				   struct perfctr_error *error);

void rings_close(struct perfctr_reader **readers);

#endif
