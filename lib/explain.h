/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files that put the module's refusals into words share. */
#ifndef PERFCTR_EXPLAIN_H
#define PERFCTR_EXPLAIN_H

#include <stdio.h>

#include "internal.h"

#define UNUSED __attribute__((unused))

#define RELOAD_MODULE "run 'sudo modprobe -r perfctr && sudo modprobe perfctr'"
#define LEASE_PARAMETER "/sys/module/perfctr/parameters/lease"

/* A refused request. perfctr_explain() knows only config->refusal, and leaves the rest zero. */
struct refused {
	const struct perfctr_config *config;
	const struct perfctr_events *events; /* or NULL */
	const struct perfctr_event *event;   /* the one at fault, or NULL */
	int detail;
};

/* The message will read "cannot count 'EVENT': CAUSE; STEP". */
struct words {
	char cause[160];
	char step[144];
};

#define set_cause(words, ...) snprintf((words)->cause, sizeof((words)->cause), __VA_ARGS__)
#define set_step(words, ...) snprintf((words)->step, sizeof((words)->step), __VA_ARGS__)

/* Each of these finds the cause and the next step for one reason. */

/* explain_request.c */
void pfc_explain_bad_request(const struct refused *refused, struct words *words);
void pfc_explain_reserved_bits(const struct refused *refused, struct words *words);
void pfc_explain_bad_period(const struct refused *refused, struct words *words);

/* explain_rights.c */
void pfc_explain_kernel_denied(const struct refused *refused, struct words *words);
void pfc_explain_target_denied(const struct refused *refused, struct words *words);

/* explain_counters.c */
void pfc_explain_pmu_busy(const struct refused *refused, struct words *words);
void pfc_explain_no_counter(const struct refused *refused, struct words *words);
void pfc_explain_extra_conflict(const struct refused *refused, struct words *words);

#endif
