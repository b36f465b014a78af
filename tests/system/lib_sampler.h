/* SPDX-License-Identifier: GPL-2.0 */
/* Samples and records through the library's reader, for the tests of what they hold. */
#ifndef LIB_SAMPLER_H
#define LIB_SAMPLER_H

#include "lib_helpers.h"
#include "sampler.h"

struct lib_sampler {
	struct perfctr *set;
	struct perfctr_reader *reader;
};

/* A stopped set, with rings of the default size. */
struct lib_sampler lib_sampler_open(const char *events, const struct perfctr_options *options);

/* Skips other records. NULL once the rings are empty; fails the test if a sample is malformed. */
const struct perfctr_sample *next_sample(struct lib_sampler *sampler);

struct perfctr_value lib_totals(struct perfctr *set, unsigned int event);

#endif
