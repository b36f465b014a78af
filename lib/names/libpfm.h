/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that we ask of libpfm4. In a build without it, these functions know no event. */
#ifndef PERFCTR_NAMES_LIBPFM_H
#define PERFCTR_NAMES_LIBPFM_H

#include "catalog.h"
#include "symbols.h"

/*
 * Encodes a name for one core type; the select word keeps its SELECT_CONTROL bits. Returns 0,
 * -ENOENT for an unknown name, or -EINVAL with libpfm4's own words in *problem.
 */
int pfc_libpfm_encode(const struct cpu_type *type, unsigned int core, struct span name,
		      struct perfctr_code *code, const char **problem);

bool pfc_libpfm_has_unit_mask(const struct cpu_type *type, unsigned int core, struct span event,
			      struct span unit_mask);

/* Visits each event, and each pair of an event and a unit mask, with its name and description. */
int pfc_libpfm_each(const struct cpu_type *type, unsigned int core, symbol_visitor visit,
		    void *context);

#endif
