/* SPDX-License-Identifier: GPL-2.0 */
/* Checking a CONFIGURE request, and describing it in a set. */
#ifndef PERFCTR_API_REQUEST_H
#define PERFCTR_API_REQUEST_H

#include "core/set.h"

/* These three return a reason, and the last two may fill in the refusal's event and detail. */
enum perfctr_reason request_check(const struct perfctr_config *config);
enum perfctr_reason request_describe(struct set *set, const struct perfctr_config *config,
				     const struct perfctr_event *events,
				     struct perfctr_refusal *refusal);

/* Once the set has its plans. */
enum perfctr_reason request_check_plans(struct set *set, struct perfctr_refusal *refusal);

/* Also gives the least period, or the highest frequency, as `bound`. */
bool request_check_period(const struct set *set, unsigned int index, u64 period, s32 *bound);

/* The negative errno that goes with a reason, or 0. */
int request_errno(enum perfctr_reason reason);

#endif
