/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names that libpfm4 encodes as something other than what the vendor's list says. */
#ifndef PERFCTR_NAMES_CORRECTIONS_H
#define PERFCTR_NAMES_CORRECTIONS_H

#include "catalog.h"
#include "span.h"

enum verdict {
	VERDICT_UNCHANGED,
	VERDICT_CORRECTED,
	VERDICT_REFUSED,
};

/*
 * Judges the select word that libpfm4 gave for `name`, which is EVENT.MASK.MASK with no attribute.
 * VERDICT_CORRECTED comes with the vendor's encoding in *right.
 */
enum verdict pfc_correction_find(const struct event_table *table, struct span name, __u64 select,
				 struct perfctr_code *right);

#endif
